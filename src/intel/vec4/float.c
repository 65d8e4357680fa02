/* Floats and conversions. Haswell has no arithmetic on halves: they are widened and narrowed. */
#include "intel/vec4/selector.h"

Operand vec4_float_source(Vec4Selector *s, IrRef ref)
{
    if (definition_of(s, ref)->bits == 32)
        return vec4_source(s, ref, INTEL_F);
    Operand half = vec4_step(s, INTEL_AND, INTEL_UD, vec4_source(s, ref, INTEL_UD), dword(0xffff));
    return vec4_step(s, INTEL_F16TO32, INTEL_F, half, no_operand());
}

typedef struct {
    uint8_t opcode, function, condition;
    bool saturates;
} Form;

static const Form forms[] = {
    [IR_FADD] = {.opcode = INTEL_ADD},
    [IR_FMUL] = {.opcode = INTEL_MUL},
    [IR_FFMA] = {.opcode = INTEL_MAD},
    [IR_FMIN] = {INTEL_SEL, .condition = INTEL_LT},
    [IR_FMAX] = {INTEL_SEL, .condition = INTEL_GE},
    [IR_FSAT] = {INTEL_MOV, .saturates = true},
    [IR_FFLOOR] = {.opcode = INTEL_RNDD},
    [IR_FCEIL] = {.opcode = INTEL_RNDU},
    [IR_FTRUNC] = {.opcode = INTEL_RNDZ},
    [IR_FROUND] = {.opcode = INTEL_RNDE},
    [IR_FFRACT] = {.opcode = INTEL_FRC},
    [IR_FDOT2] = {.opcode = INTEL_DP2},
    [IR_FDOT3] = {.opcode = INTEL_DP3},
    [IR_FDOT4] = {.opcode = INTEL_DP4},
    [IR_FDOT_AFFINE] = {.opcode = INTEL_DPH},
    [IR_FRCP] = {INTEL_MATH, .function = INTEL_INV},
    [IR_FSQRT] = {INTEL_MATH, .function = INTEL_SQRT},
    [IR_FRSQ] = {INTEL_MATH, .function = INTEL_RSQRT},
    [IR_FEXP2] = {INTEL_MATH, .function = INTEL_EXP},
    [IR_FLOG2] = {INTEL_MATH, .function = INTEL_LOG},
    [IR_FSIN] = {INTEL_MATH, .function = INTEL_SIN},
    [IR_FCOS] = {INTEL_MATH, .function = INTEL_COS},
};

static void apply_form(IntelInstr *instr, const Form *form)
{
    instr->function = form->function;
    instr->condition = form->condition;
    instr->saturate |= form->saturates;
}

static void select_half(Vec4Selector *s, const IrInstr *instr)
{
    enum { JUST_BELOW_ONE = 0x3f7fe000 };
    Operand sources[3] = {0};
    for (unsigned i = 0; i < instr->source_count; i++)
        sources[i] = vec4_float_source(s, instr->src[i]);
    const Form *form = &forms[instr->op == IR_FFMA ? IR_FMUL : instr->op];
    Operand wide = vec4_step(s, form->opcode, INTEL_F, sources[0], sources[1]);
    apply_form(last_added(s), form);
    if (instr->op == IR_FFMA)
        wide = vec4_step(s, INTEL_ADD, INTEL_F, wide, sources[2]);
    if (instr->op == IR_FFRACT) {
        wide = vec4_step(s, INTEL_SEL, INTEL_F, wide, immediate(INTEL_F, JUST_BELOW_ONE));
        apply_form(last_added(s), &forms[IR_FMIN]);
    }
    vec4_finish(s, INTEL_F32TO16, INTEL_UD, wide, no_operand());
}

/* `mad` has its addend first. */
static void select_arithmetic(Vec4Selector *s, const IrInstr *instr)
{
    Operand sources[3] = {0};
    for (unsigned i = 0; i < instr->source_count; i++)
        sources[instr->op == IR_FFMA ? (i + 1) % 3 : i] = vec4_source(s, instr->src[i], INTEL_F);
    const Form *form = &forms[instr->op];
    apply_form(vec4_finish_from(s, form->opcode, INTEL_F, sources), form);
}

static void select_dot(Vec4Selector *s, const IrInstr *instr)
{
    Operand sources[3] = {0};
    for (unsigned i = 0; i < 2; i++)
        sources[i] =
            vec4_source_in(s, instr->src[i], plain_shape(ir_source_components(instr, i)), INTEL_F);
    vec4_finish_from(s, forms[instr->op].opcode, INTEL_F, sources);
}

static void convert(Vec4Selector *s, IntelOpcode opcode, IntelType to, IrRef ref, IntelType from)
{
    vec4_finish(s, opcode, to, vec4_source(s, ref, from), no_operand());
}

void vec4_select_float(Vec4Selector *s, const IrInstr *instr)
{
    enum { HALF_SIGN = 0x8000 };
    IrRef x = instr->src[0];
    if (instr->op == IR_FSAT && absorbed(s, x)) {
        s->shape = shape_through(s->shape, x);
        s->saturates = true;
        instr = absorbed(s, x);
    }
    switch (instr->op) {
    case IR_FNEG:
        vec4_finish(s, INTEL_XOR, INTEL_UD, vec4_source(s, x, INTEL_UD), dword(HALF_SIGN));
        break;
    case IR_FABS:
        vec4_finish(s, INTEL_AND, INTEL_UD, vec4_source(s, x, INTEL_UD), dword(HALF_SIGN - 1));
        break;
    case IR_FDOT2 ... IR_FDOT_AFFINE: select_dot(s, instr); break;
    case IR_U2F: convert(s, INTEL_MOV, INTEL_F, x, INTEL_UD); break;
    case IR_I2F: convert(s, INTEL_MOV, INTEL_F, x, INTEL_D); break;
    case IR_F2U: convert(s, INTEL_MOV, INTEL_UD, x, INTEL_F); break;
    case IR_F2I: convert(s, INTEL_MOV, INTEL_D, x, INTEL_F); break;
    case IR_F2F:
        if (instr->bits == 16)
            convert(s, INTEL_F32TO16, INTEL_UD, x, INTEL_F);
        else
            vec4_finish(
                s, INTEL_F16TO32, INTEL_F,
                vec4_step(s, INTEL_AND, INTEL_UD, vec4_source(s, x, INTEL_UD), dword(0xffff)),
                no_operand());
        break;
    default: (instr->bits == 16 ? select_half : select_arithmetic)(s, instr); break;
    }
}
