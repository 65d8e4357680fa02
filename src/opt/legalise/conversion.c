/* Conversions that the hardware has no single instruction for. Each still rounds only once. */
#include "opt/legalise/legalise.h"

/* The hardware has one rounding mode for 16 and 64 bits, or one for all sizes. */
static bool mode_truncates(const IrShader *shader, unsigned bits)
{
    unsigned alike = !shader->target->has_rounding_choice ? 16 | 32 | 64
                     : bits == 32                         ? 32
                                                          : 16 | 64;
    return shader->float_mode.round_toward_zero & alike;
}

bool conversion_is_legal(const IrTarget *target, const IrInstr *instr, unsigned from)
{
    unsigned to = instr->bits;
    switch (instr->op) {
    case IR_U2F:
    case IR_I2F: return from == 32 && to >= 32;
    case IR_F2U:
    case IR_F2I: return to == 32 && from >= 32;
    case IR_F2F: return from == 32 || to == 32;
    case IR_F2F_RTZ: return from == 32 && target->has_rounding_choice;
    case IR_F2F_RTE: return false;
    default: return true;
    }
}

/* Shifts the leading one to the top, and lets the lowest bit stand for all that is cut off. */
static IrRef u64_to_float(IrBuilder *b, IrRef x)
{
    IrRef shift = ir_op2(b, IR_ISUB, ir_word(b, 31), ir_op1(b, IR_FIND_MSB, high_word(b, x)));
    IrRef normal = ir_op2(b, IR_SHL, x, shift);
    IrRef sticky = ir_op_constant(b, IR_UMIN, low_word(b, normal), 1);
    IrRef real = ir_convert(b, IR_U2F, 32, ir_op2(b, IR_OR, high_word(b, normal), sticky));
    return ir_op2(b, IR_FLDEXP, real, ir_op2(b, IR_ISUB, ir_word(b, 32), shift));
}

static IrRef integer_to_float(IrBuilder *b, IrOp op, unsigned to, IrRef x)
{
    /* Any integer that a half can hold is exact in 32 bits. */
    if (to == 16)
        return ir_convert(b, IR_F2F, 16, ir_convert(b, op, 32, x));
    if (ir_bits(b, x) < 32)
        return ir_convert(b, op, to, ir_resize(b, x, 32, op == IR_I2F));
    if (to == 64) {
        IrRef high = ir_convert(b, op, 64, high_word(b, x));
        IrRef low = ir_convert(b, IR_U2F, 64, low_word(b, x));
        return ir_op3(b, IR_FFMA, high, ir_float(b, 64, 0x1p32), low);
    }
    if (op == IR_U2F)
        return u64_to_float(b, x);
    IrRef magnitude = u64_to_float(b, ir_op1(b, IR_IABS, x));
    return ir_op2(b, IR_OR, magnitude, ir_op_constant(b, IR_AND, high_word(b, x), 1U << 31));
}

static IrRef float_to_integer(IrBuilder *b, IrOp op, unsigned to, IrRef x)
{
    if (ir_bits(b, x) == 16)
        return ir_resize(b, ir_convert(b, op, 32, ir_convert(b, IR_F2F, 32, x)), to, op == IR_F2I);
    if (to < 32)
        return ir_resize(b, ir_convert(b, op, 32, x), to, false);
    IrRef whole = float_resize(b, ir_op1(b, IR_FTRUNC, x), 64);
    IrRef high = ir_op1(b, IR_FFLOOR, float_op(b, IR_FMUL, whole, 0x1p-32));
    IrRef low =
        ir_convert(b, IR_F2U, 32, ir_op3(b, IR_FFMA, high, ir_float(b, 64, -0x1p32), whole));
    return ir_op2(b, IR_JOIN, low, ir_convert(b, op, 32, high));
}

static IrRef magnitude_in(IrBuilder *b, unsigned bits, IrRef x)
{
    return ir_op1(b, IR_FABS, float_resize(b, x, bits));
}

/* Neighbouring floats have neighbouring bits. */
static IrRef step_if(IrBuilder *b, IrOp direction, IrRef x, IrRef condition)
{
    return ir_select(b, condition, ir_op_constant(b, direction, x, 1), x);
}

static IrRef halve_toward_zero(IrBuilder *b, IrRef x)
{
    unsigned from = ir_bits(b, x);
    IrRef rounded = ir_convert(b, IR_F2F, from / 2, x);
    IrRef exact = magnitude_in(b, from, x);
    return step_if(b, IR_ISUB, rounded, ir_op2(b, IR_FLT, exact, magnitude_in(b, from, rounded)));
}

/* An inexact result is odd, so a second rounding to far fewer bits cannot take it for a tie. */
static IrRef double_to_odd_float(IrBuilder *b, IrRef x)
{
    IrRef truncated = halve_toward_zero(b, x);
    IrRef inexact = ir_op2(b, IR_FNE, ir_convert(b, IR_F2F, 64, truncated), x);
    return ir_select(b, inexact, ir_op_constant(b, IR_OR, truncated, 1), truncated);
}

/* To nearest even, where the mode rounds toward zero. */
static IrRef narrow_to_nearest(IrBuilder *b, unsigned to, IrRef x)
{
    unsigned from = ir_bits(b, x);
    IrRef truncated = ir_convert(b, IR_F2F, to, x);
    IrRef odd = ir_op_constant(b, IR_OR, truncated, 1);
    IrRef even =
        ir_op1(b, IR_FNEG, magnitude_in(b, from, ir_op_constant(b, IR_AND, truncated, ~1ULL)));
    IrRef half_step =
        float_op(b, IR_FMUL, ir_op2(b, IR_FADD, magnitude_in(b, from, odd), even), 0.5);
    IrRef middle = ir_op2(b, IR_FADD, magnitude_in(b, from, truncated), half_step);
    IrRef exact = magnitude_in(b, from, x);
    IrRef above = ir_op2(b, IR_FLT, middle, exact);
    IrRef tie = ir_op2(b, IR_FEQ, middle, exact);
    tie = ir_op2(b, IR_AND, tie, ir_op2(b, IR_IEQ, odd, truncated));
    return step_if(b, IR_IADD, truncated, ir_op2(b, IR_OR, above, tie));
}

IrRef lower_conversion(IrBuilder *b, const IrInstr *instr)
{
    IrRef x = instr->src[0];
    IrOp op = instr->op;
    unsigned to = instr->bits;
    if (op == IR_U2F || op == IR_I2F)
        return integer_to_float(b, op, to, x);
    if (op == IR_F2U || op == IR_F2I)
        return float_to_integer(b, op, to, x);
    if (to == 64)
        return ir_convert(b, IR_F2F, 64, ir_convert(b, IR_F2F, 32, x));
    if (to == 16 && ir_bits(b, x) == 64)
        return ir_convert(b, op, 16, double_to_odd_float(b, x));
    if (op == IR_F2F_RTZ)
        return halve_toward_zero(b, x);
    return mode_truncates(b->shader, to) ? narrow_to_nearest(b, to, x)
                                         : ir_convert(b, IR_F2F, to, x);
}
