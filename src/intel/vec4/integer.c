/* Integers, logic, bit fields and changes of size. */
#include "intel/vec4/selector.h"

#include "ir/known.h"

static Operand bits_of(Vec4Selector *s, IrRef ref)
{
    return vec4_source(s, ref, INTEL_UD);
}

static Operand signed_of(Vec4Selector *s, IrRef ref)
{
    return vec4_source(s, ref, INTEL_D);
}

static bool fits_in_word(const Vec4Selector *s, IrRef ref)
{
    const IrInstr *def = definition_of(s, ref);
    return def->bits <= 16 || ir_known_of(def).max <= UINT16_MAX;
}

/* `mul` takes only the low word of its second source. `mach` then adds the rest in the accumulator,
 * and gives the high half. */
static void select_product(Vec4Selector *s, const IrInstr *instr)
{
    IntelType type = instr->op == IR_IMUL_HIGH ? INTEL_D : INTEL_UD;
    bool swaps =
        instr->op == IR_IMUL && fits_in_word(s, instr->src[0]) && !fits_in_word(s, instr->src[1]);
    Operand a = vec4_source(s, instr->src[swaps], type);
    Operand b = vec4_source(s, instr->src[!swaps], type);
    a = is_immediate(a) ? vec4_in_temporary(s, a) : a;
    if (instr->op == IR_IMUL && fits_in_word(s, instr->src[!swaps])) {
        vec4_finish(s, INTEL_MUL, type, a, b);
        return;
    }
    vec4_begin(s, 0);
    Operand dst = vec4_define_result(s, type);
    vec4_add(s, INTEL_MUL, masked(accumulator(type), INTEL_ALL_CHANNELS), a, b);
    vec4_add(s, INTEL_MACH, instr->op == IR_IMUL ? nowhere(type, INTEL_ALL_CHANNELS) : dst, a, b)
        ->writes_accumulator = true;
    if (instr->op == IR_IMUL)
        vec4_add(s, INTEL_MOV, dst, accumulator(type), no_operand());
}

/* Two shifts need no registers for their counts. */
static void extract_known(Vec4Selector *s, IrRef ref, unsigned offset, unsigned width,
                          bool is_signed)
{
    IntelType type = is_signed ? INTEL_D : INTEL_UD;
    Operand x = vec4_source(s, ref, type);
    if (!width || (!offset && !is_signed)) {
        vec4_finish(s, INTEL_AND, type, x, immediate(type, low_mask(width)));
        return;
    }
    if (offset + width < 32) {
        x = vec4_step(s, INTEL_SHL, type, x, immediate(type, 32 - offset - width));
        offset = 32 - width;
    }
    vec4_finish(s, is_signed ? INTEL_ASR : INTEL_SHR, type, x, immediate(type, offset));
}

static void select_field(Vec4Selector *s, const IrInstr *instr)
{
    const IrRef *src = instr->src;
    if (ir_is_constant(src[1] & src[2])) {
        extract_known(s, src[0], constant_of(s, src[1]) % 32, constant_of(s, src[2]) % 32,
                      instr->op == IR_IBFE);
        return;
    }
    Operand sources[3];
    for (unsigned i = 0; i < 3; i++)
        sources[2 - i] = vec4_source(s, src[i], instr->op == IR_IBFE ? INTEL_D : INTEL_UD);
    vec4_finish_from(s, INTEL_BFE, sources->type, sources);
}

static void select_bits(Vec4Selector *s, const IrInstr *instr)
{
    Operand clear = bits_of(s, instr->src[2]);
    Operand changes = vec4_step(s, INTEL_XOR, INTEL_UD, bits_of(s, instr->src[1]), clear);
    changes = vec4_step(s, INTEL_AND, INTEL_UD, changes, bits_of(s, instr->src[0]));
    vec4_finish(s, INTEL_XOR, INTEL_UD, changes, clear);
}

static void select_join(Vec4Selector *s, const IrInstr *instr)
{
    unsigned half = instr->bits / 2U;
    Operand low =
        vec4_step(s, INTEL_AND, INTEL_UD, bits_of(s, instr->src[0]), dword(low_mask(half)));
    Operand high = vec4_step(s, INTEL_SHL, INTEL_UD, bits_of(s, instr->src[1]), dword(half));
    vec4_finish(s, INTEL_OR, INTEL_UD, low, high);
}

typedef struct {
    uint8_t opcode, type, function, condition;
} Form;

static const Form forms[] = {
    [IR_IADD] = {INTEL_ADD, .type = INTEL_D},
    [IR_UDIV] = {INTEL_MATH, INTEL_UD, .function = INTEL_QUOTIENT},
    [IR_IDIV] = {INTEL_MATH, INTEL_D, .function = INTEL_QUOTIENT},
    [IR_UREM] = {INTEL_MATH, INTEL_UD, .function = INTEL_REMAINDER},
    [IR_IREM] = {INTEL_MATH, INTEL_D, .function = INTEL_REMAINDER},
    [IR_IMIN] = {INTEL_SEL, INTEL_D, .condition = INTEL_LT},
    [IR_IMAX] = {INTEL_SEL, INTEL_D, .condition = INTEL_GE},
    [IR_UMIN] = {INTEL_SEL, INTEL_UD, .condition = INTEL_LT},
    [IR_UMAX] = {INTEL_SEL, INTEL_UD, .condition = INTEL_GE},
    [IR_AND] = {INTEL_AND, .type = INTEL_UD},
    [IR_OR] = {INTEL_OR, .type = INTEL_UD},
    [IR_XOR] = {INTEL_XOR, .type = INTEL_UD},
    [IR_NOT] = {INTEL_NOT, .type = INTEL_UD},
    [IR_SHL] = {INTEL_SHL, .type = INTEL_UD},
    [IR_USHR] = {INTEL_SHR, .type = INTEL_UD},
    [IR_ISHR] = {INTEL_ASR, .type = INTEL_D},
    [IR_BIT_REVERSE] = {INTEL_BFREV, .type = INTEL_UD},
    [IR_BIT_COUNT] = {INTEL_CBIT, .type = INTEL_UD},
    [IR_FIND_LSB] = {INTEL_FBL, .type = INTEL_UD},
};

static void select_plain(Vec4Selector *s, const IrInstr *instr)
{
    const Form *form = &forms[instr->op];
    Operand a = vec4_source(s, instr->src[0], form->type);
    Operand b = instr->source_count > 1 ? vec4_source(s, instr->src[1], form->type) : no_operand();
    IntelInstr *made = vec4_finish(s, form->opcode, form->type, a, b);
    made->function = form->function;
    made->condition = form->condition;
}

void vec4_select_integer(Vec4Selector *s, const IrInstr *instr)
{
    IrRef x = instr->src[0];
    Operand a;
    switch (instr->op) {
    case IR_ISUB:
        a = signed_of(s, x);
        vec4_finish(s, INTEL_ADD, INTEL_D, a, negated(signed_of(s, instr->src[1])));
        break;
    case IR_IMUL ... IR_IMUL_HIGH: select_product(s, instr); break;
    case IR_IABS:
        a = signed_of(s, x);
        a = is_immediate(a) ? vec4_in_temporary(s, a) : a;
        a.absolute = true;
        vec4_finish(s, INTEL_MOV, INTEL_D, a, no_operand());
        break;
    case IR_UBFE:
    case IR_IBFE: select_field(s, instr); break;
    case IR_BITSELECT: select_bits(s, instr); break;
    case IR_FIND_MSB:
        a = vec4_step(s, INTEL_LZD, INTEL_UD, bits_of(s, x), no_operand());
        vec4_finish(s, INTEL_ADD, INTEL_D, negated(retyped(a, INTEL_D)), immediate(INTEL_D, 31));
        break;
    case IR_ZEXT:
    case IR_SEXT: extract_known(s, x, 0, definition_of(s, x)->bits, instr->op == IR_SEXT); break;
    case IR_HIGH_HALF:
        vec4_finish(s, INTEL_SHR, INTEL_UD, bits_of(s, x), dword(instr->bits));
        break;
    case IR_JOIN: select_join(s, instr); break;
    /* A subgroup is one vertex. */
    case IR_BALLOT: vec4_finish(s, INTEL_AND, INTEL_UD, bits_of(s, x), dword(1)); break;
    case IR_LANE_ID ... IR_SUBGROUP_ID:
    case IR_COUNT_BELOW: vec4_finish(s, INTEL_MOV, INTEL_UD, dword(0), no_operand()); break;
    default: select_plain(s, instr); break;
    }
}
