/* Exponents and medians, for targets that have no instructions for them. */
#include "opt/legalise/legalise.h"

enum { FRACTION_BITS = 23, BIAS = 127, INFINITE = 2 * BIAS + 1 };

static IrRef times_power_of_two(IrBuilder *b, IrRef x, IrRef power)
{
    IrRef biased = ir_op_constant(b, IR_IADD, power, BIAS);
    return ir_op2(b, IR_FMUL, x, ir_op_constant(b, IR_SHL, biased, FRACTION_BITS));
}

/* Three factors span the whole range. The last takes all that it can, so that if an earlier one
 * makes a denormal, the result is 0 anyway: nothing is rounded twice. */
static IrRef scale(IrBuilder *b, IrRef x, IrRef power)
{
    IrRef last = clamp_signed(b, power, 1 - BIAS, BIAS);
    IrRef rest = clamp_signed(b, ir_op2(b, IR_ISUB, power, last), 2 * (1 - BIAS), 2 * BIAS);
    IrRef first = ir_op_constant(b, IR_ISHR, rest, 1);
    x = times_power_of_two(b, x, first);
    x = times_power_of_two(b, x, ir_op2(b, IR_ISUB, rest, first));
    return times_power_of_two(b, x, last);
}

static IrRef exponent_field(IrBuilder *b, IrRef x)
{
    return ir_op_constant(b, IR_AND, ir_op_constant(b, IR_USHR, x, FRACTION_BITS), INFINITE);
}

/* A multiply makes a denormal normal, or flushes it if the mode says so. */
static IrRef split_exponent(IrBuilder *b, IrOp op, IrRef x)
{
    enum { LIFT = 32 };
    IrRef is_tiny = ir_op_constant(b, IR_IEQ, exponent_field(b, x), 0);
    x = ir_select(b, is_tiny, times_power_of_two(b, x, ir_word(b, LIFT)), x);
    IrRef field = exponent_field(b, x);
    IrRef is_number = ir_op_constant(b, IR_ULT, ir_op_constant(b, IR_ISUB, field, 1), INFINITE - 1);
    if (op == IR_FREXP_FRACTION) {
        IrRef rest = ir_op_constant(b, IR_AND, x, ~(INFINITE << FRACTION_BITS));
        return ir_select(b, is_number, ir_op2(b, IR_OR, rest, ir_float(b, 32, 0.5)), x);
    }
    IrRef offset = ir_select(b, is_tiny, ir_word(b, 1 - BIAS - LIFT), ir_word(b, 1 - BIAS));
    return ir_select(b, is_number, ir_op2(b, IR_IADD, field, offset), ir_word(b, 0));
}

IrRef lower_exponent(IrBuilder *b, const IrInstr *instr)
{
    return instr->op == IR_FLDEXP ? scale(b, instr->src[0], instr->src[1])
                                  : split_exponent(b, instr->op, instr->src[0]);
}

/* Single precision holds every half with room to spare. AMD's 16-bit instructions would not do:
 * their exponents have 16 bits too. */
IrRef lower_narrow_exponent(IrBuilder *b, const IrInstr *instr)
{
    IrRef wide = ir_op2(b, instr->op, ir_convert(b, IR_F2F, 32, instr->src[0]), instr->src[1]);
    return instr->op == IR_FREXP_EXPONENT ? wide : ir_convert(b, IR_F2F, 16, wide);
}

IrRef lower_median(IrBuilder *b, const IrInstr *instr)
{
    const IrRef *src = instr->src;
    IrOp minimum = instr->op == IR_FMED3 ? IR_FMIN : instr->op == IR_IMED3 ? IR_IMIN : IR_UMIN;
    IrOp maximum = minimum + 1;
    IrRef low = ir_op2(b, minimum, src[0], src[1]);
    IrRef high = ir_op2(b, minimum, ir_op2(b, maximum, src[0], src[1]), src[2]);
    IrRef median = ir_op2(b, maximum, low, high);
    if (instr->op != IR_FMED3)
        return median;
    IrRef least = ir_op2(b, minimum, low, src[2]);
    for (unsigned i = 0; i < 3; i++)
        median = ir_select(b, ir_op2(b, IR_FNEU, src[i], src[i]), least, median);
    return median;
}
