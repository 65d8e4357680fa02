/* Integer arithmetic. The multiplier takes 32 bits by 16. */
#include "intel/select/selector.h"

#include "ir/known.h"

/* A factor as 16 bits, if that is all it has. A product of 16 bits needs no more of any. */
static Operand short_factor(const Selector *s, IrRef ref)
{
    const IrInstr *def = definition(s, ref);
    Operand whole = xe_get_integer(s, ref, INTEL_D);
    if (def->bits <= 16 || ir_known_of(def).max <= UINT16_MAX || whole.type == INTEL_UB ||
        whole.type == INTEL_UW)
        return xe_get_part(s, ref, 0, INTEL_UW);
    if (type_size(whole.type) < 4 ||
        (is_immediate(whole) && whole.immediate >= (uint32_t)INT16_MIN))
        return xe_get_part(s, ref, 0, INTEL_W);
    return no_operand();
}

static Operand multiply_by_short(Selector *s, Operand wide, Operand narrow, Operand addend)
{
    if (!is_given(addend))
        return xe_alu2(s, INTEL_MUL, INTEL_D, wide, narrow);
    if (is_immediate(addend) && addend.immediate + 0x8000 <= 0x17fff)
        addend = retyped(addend, addend.immediate > INT16_MAX && addend.immediate <= UINT16_MAX
                                     ? INTEL_UW
                                     : INTEL_W);
    return xe_alu3(s, INTEL_MAD, INTEL_D, addend, wide, narrow);
}

/* Bytes would be the second source of a multiply-add. */
static Operand wide_factor(const Selector *s, IrRef ref, Operand addend)
{
    Operand factor = xe_get_integer(s, ref, INTEL_D);
    return is_given(addend) && type_size(factor.type) == 1 ? retyped(xe_get(s, ref), INTEL_D)
                                                           : factor;
}

/* `addend` may be absent. */
static Operand multiply(Selector *s, IrRef x, IrRef y, Operand addend)
{
    if (is_given(short_factor(s, y)))
        return multiply_by_short(s, wide_factor(s, x, addend), short_factor(s, y), addend);
    if (is_given(short_factor(s, x)))
        return multiply_by_short(s, wide_factor(s, y, addend), short_factor(s, x), addend);

    Operand a = retyped(xe_get(s, x), INTEL_D);
    Operand b = xe_get(s, y);
    Operand upper = xe_alu2(s, INTEL_MUL, INTEL_D, a, part_of(b, 2, INTEL_UW));
    Operand lower = multiply_by_short(s, a, part_of(b, 0, INTEL_UW), addend);
    xe_begin(s, 0);
    Operand product = xe_define_over(s, lower);
    Operand half = part_of(product, 2, INTEL_UW);
    xe_add(s, INTEL_ADD, half, half, part_of(upper, 0, INTEL_UW), no_operand());
    return product;
}

/* The accumulator holds the products of eight channels. */
static Operand multiply_high(Selector *s, const IrInstr *instr, IntelType type)
{
    Operand a = xe_in_register(s, retyped(xe_get(s, instr->src[0]), type));
    Operand b = retyped(xe_get(s, instr->src[1]), type);
    Operand accumulator = architecture_register(INTEL_ACCUMULATOR, 0, type);
    MirFile file = xe_file_for(s, a, b, no_operand());
    unsigned size = file == MIR_VECTOR ? 8 : 1;
    xe_begin(s, 0);
    Operand result = xe_define(s, file, 1, 0, type);
    for (unsigned first = 0; first < (file == MIR_VECTOR ? s->width : 1); first += size) {
        IntelTemplate *low =
            xe_add(s, INTEL_MUL, accumulator, a, part_of(b, 0, INTEL_UW), no_operand());
        xe_once(low, size, first)->no_mask = file == MIR_SCALAR;
        xe_once(xe_add(s, INTEL_MACH, result, a, b, no_operand()), size, first)
            ->writes_accumulator = true;
    }
    return result;
}

/* A product or a shift that the sum can take with it, or nothing. */
static Operand fuse_into_sum(Selector *s, IrRef term, IrRef other)
{
    const IrInstr *product = only_use_of(s, term, IR_IMUL);
    const IrInstr *shift = only_use_of(s, term, IR_SHL);
    Operand addend = xe_get_integer(s, other, INTEL_D);
    const IrInstr *made = product ? product : shift;
    /* A uniform term is cheaper by itself, and a wide constant would need a register. */
    if (!made || (is_per_channel(addend) && !is_per_channel(xe_get(s, term))) ||
        (is_immediate(addend) && ir_is_constant(made->src[1])))
        return no_operand();
    if (product)
        return multiply(s, product->src[0], product->src[1], addend);
    if (!ir_is_constant(shift->src[1]) || constant_value(s, shift->src[1]) >= 16)
        return no_operand();
    return multiply_by_short(s, wide_factor(s, shift->src[0], addend),
                             immediate(INTEL_UW, 1U << constant_value(s, shift->src[1])), addend);
}

static Operand add(Selector *s, IrRef x, IrRef y)
{
    Operand sum = fuse_into_sum(s, x, y);
    sum = is_given(sum) ? sum : fuse_into_sum(s, y, x);
    return is_given(sum) ? sum
                         : xe_alu2(s, INTEL_ADD, INTEL_D, xe_get_addend(s, x), xe_get_addend(s, y));
}

static void subtract(Selector *s, IrRef x, IrRef y)
{
    Operand subtrahend = xe_get_addend(s, y);
    bool is_negation = ir_is_constant(x) && !constant_value(s, x);
    if (is_negation || !intel_types[subtrahend.type].is_signed)
        subtrahend = retyped(xe_get(s, y), INTEL_D);
    if (is_negation)
        xe_set_view(s, negated(subtrahend));
    else
        xe_set(s, xe_alu2(s, INTEL_ADD, INTEL_D, xe_get_addend(s, x), negated(subtrahend)));
}

static Operand whole(const Selector *s, IrRef ref, bool is_signed)
{
    return retyped(xe_get(s, ref), is_signed ? INTEL_D : INTEL_UD);
}

static Operand choose(Selector *s, const IrInstr *instr, IntelType type, IntelCondition condition)
{
    Operand result = xe_alu2(s, INTEL_SEL, type, xe_get_integer(s, instr->src[0], type),
                             xe_get_integer(s, instr->src[1], type));
    last_template(s)->instr.condition = condition;
    return result;
}

static Operand compute(Selector *s, const IrInstr *instr)
{
    const IrRef *src = instr->src;
    IrOp op = instr->op;
    switch (op) {
    case IR_IADD: return add(s, src[0], src[1]);
    case IR_IMUL: return multiply(s, src[0], src[1], no_operand());
    case IR_UMUL_HIGH: return multiply_high(s, instr, INTEL_UD);
    case IR_IMUL_HIGH: return multiply_high(s, instr, INTEL_D);
    case IR_IABS: {
        Operand magnitude = xe_in_register(s, whole(s, src[0], true));
        magnitude.absolute = true;
        return xe_alu1(s, INTEL_MOV, INTEL_D, magnitude);
    }
    case IR_UDIV ... IR_IREM: {
        bool is_signed = op == IR_IDIV || op == IR_IREM;
        return xe_math(s, op <= IR_IDIV ? INTEL_QUOTIENT : INTEL_REMAINDER,
                       whole(s, src[0], is_signed), whole(s, src[1], is_signed));
    }
    case IR_IMIN: return choose(s, instr, INTEL_D, INTEL_LT);
    case IR_IMAX: return choose(s, instr, INTEL_D, INTEL_GE);
    case IR_UMIN: return choose(s, instr, INTEL_UD, INTEL_LT);
    case IR_UMAX: return choose(s, instr, INTEL_UD, INTEL_GE);
    default:
        return xe_alu3(s, INTEL_DP4A, op == IR_UDOT ? INTEL_UD : INTEL_D,
                       whole(s, src[2], op != IR_UDOT), whole(s, src[0], op != IR_UDOT),
                       whole(s, src[1], op == IR_SDOT));
    }
}

void xe_select_integer(Selector *s, const IrInstr *instr)
{
    if (instr->op == IR_ISUB)
        subtract(s, instr->src[0], instr->src[1]);
    else
        xe_set(s, compute(s, instr));
}
