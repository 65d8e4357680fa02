/* Integer operations of 64 bits, as pairs of words, and of 8 and 16 bits, as one word. */
#include "opt/legalise/legalise.h"

static IrRef widen(IrBuilder *b, IrRef x)
{
    return ir_resize(b, x, 64, false);
}

static IrRef multiply_words(IrBuilder *b, IrRef x, IrRef y)
{
    IrRef low = ir_op2(b, IR_IMUL, x, y);
    return ir_op2(b, IR_JOIN, low, ir_op2(b, IR_UMUL_HIGH, x, y));
}

/* Whether `high` only repeats the sign of `low`. */
static bool is_sign_of(const IrBuilder *b, IrRef high, IrRef low)
{
    const IrInstr *def = ir_def(b, high);
    if (ir_is_constant(high) && ir_is_constant(low))
        return ir_value(b, high) == (ir_value(b, low) >> 31 ? UINT32_MAX : 0);
    return def->op == IR_ISHR && def->src[0] == low && ir_is_value(b, def->src[1], 31);
}

static IrRef multiply(IrBuilder *b, const IrRef x[2], const IrRef y[2])
{
    IrRef low = ir_op2(b, IR_IMUL, x[0], y[0]);
    if (is_sign_of(b, x[1], x[0]) && is_sign_of(b, y[1], y[0]))
        return ir_op2(b, IR_JOIN, low, ir_op2(b, IR_IMUL_HIGH, x[0], y[0]));
    IrRef high = ir_op2(b, IR_UMUL_HIGH, x[0], y[0]);
    high = ir_op2(b, IR_IADD, high, ir_op2(b, IR_IMUL, x[0], y[1]));
    high = ir_op2(b, IR_IADD, high, ir_op2(b, IR_IMUL, x[1], y[0]));
    return ir_op2(b, IR_JOIN, low, high);
}

/* Long multiplication, arranged so that no partial sum overflows. */
static IrRef multiply_high(IrBuilder *b, const IrRef x[2], const IrRef y[2])
{
    IrRef carry = widen(b, ir_op2(b, IR_UMUL_HIGH, x[0], y[0]));
    IrRef first = ir_op2(b, IR_IADD, multiply_words(b, x[1], y[0]), carry);
    carry = widen(b, low_word(b, first));
    IrRef second = ir_op2(b, IR_IADD, multiply_words(b, x[0], y[1]), carry);
    carry = widen(b, high_word(b, first));
    IrRef top = ir_op2(b, IR_IADD, multiply_words(b, x[1], y[1]), carry);
    return ir_op2(b, IR_IADD, top, widen(b, high_word(b, second)));
}

/* Read as unsigned, a negative factor adds the other one to the high half. */
static IrRef correct_for_sign(IrBuilder *b, IrRef product, IrRef top_word, IrRef other)
{
    IrRef sign = ir_op_constant(b, IR_ISHR, top_word, 31);
    return ir_op2(b, IR_ISUB, product, ir_op2(b, IR_AND, ir_op2(b, IR_JOIN, sign, sign), other));
}

static IrRef lower_bits(IrBuilder *b, IrOp op, const IrRef x[2])
{
    IrRef low = ir_op1(b, op, x[0]);
    IrRef high = ir_op1(b, op, x[1]);
    switch (op) {
    case IR_NOT: return ir_op2(b, IR_JOIN, low, high);
    case IR_BIT_REVERSE: return ir_op2(b, IR_JOIN, high, low);
    case IR_BIT_COUNT: return ir_op2(b, IR_IADD, low, high);
    /* Setting bit 5 adds 32 to a position, and leaves -1 as it is. */
    default:
        return ir_op2(b, op == IR_FIND_LSB ? IR_UMIN : IR_IMAX, low,
                      ir_op_constant(b, IR_OR, high, 32));
    }
}

static IrRef lower_by_words(IrBuilder *b, const IrInstr *instr)
{
    const IrRef *src = instr->src + (instr->op == IR_SELECT);
    IrRef x[2];
    IrRef y[2];
    x[0] = low_word(b, src[0]);
    x[1] = high_word(b, src[0]);
    if (instr->source_count == 1)
        return lower_bits(b, instr->op, x);
    y[0] = low_word(b, src[1]);
    y[1] = high_word(b, src[1]);
    if (instr->op == IR_IMUL)
        return multiply(b, x, y);
    if (instr->op == IR_UMUL_HIGH)
        return multiply_high(b, x, y);
    if (instr->op == IR_IMUL_HIGH)
        return correct_for_sign(b, correct_for_sign(b, multiply_high(b, x, y), x[1], src[1]), y[1],
                                src[0]);
    for (unsigned i = 0; i < 2; i++)
        x[i] = instr->op == IR_SELECT ? ir_select(b, instr->src[0], x[i], y[i])
                                      : ir_op2(b, instr->op, x[i], y[i]);
    return ir_op2(b, IR_JOIN, x[0], x[1]);
}

IrRef lower_wide_integer(IrBuilder *b, const IrInstr *instr)
{
    IrRef x = instr->src[0];
    IrRef y = instr->src[1];
    switch (instr->op) {
    case IR_ZEXT: return ir_op2(b, IR_JOIN, ir_resize(b, x, 32, false), ir_word(b, 0));
    case IR_SEXT:
        x = ir_resize(b, x, 32, true);
        return ir_op2(b, IR_JOIN, x, ir_op_constant(b, IR_ISHR, x, 31));
    case IR_TRUNC: return ir_convert(b, IR_TRUNC, instr->bits, low_word(b, x));
    case IR_IABS:
        y = integer_negate(b, x);
        return ir_select(b, ir_op_constant(b, IR_ILT, high_word(b, x), 0), y, x);
    case IR_IMIN: return ir_select(b, ir_op2(b, IR_ILT, x, y), x, y);
    case IR_IMAX: return ir_select(b, ir_op2(b, IR_ILT, x, y), y, x);
    case IR_UMIN: return ir_select(b, ir_op2(b, IR_ULT, x, y), x, y);
    case IR_UMAX: return ir_select(b, ir_op2(b, IR_ULT, x, y), y, x);
    default: return lower_by_words(b, instr);
    }
}

static bool is_signed(IrOp op)
{
    return op == IR_IMUL_HIGH || op == IR_IABS || op == IR_IDIV || op == IR_IREM || op == IR_IMIN ||
           op == IR_IMAX || op == IR_ISHR || op == IR_ILT || op == IR_IGE;
}

IrRef lower_narrow_integer(IrBuilder *b, const IrInstr *instr)
{
    IrOp op = instr->op;
    unsigned bits = ir_bits(b, instr->src[0]);
    IrRef x = ir_resize(b, instr->src[0], 32, is_signed(op));
    IrRef y = 0;
    if (op >= IR_SHL && op <= IR_ISHR)
        y = ir_op_constant(b, IR_AND, instr->src[1], bits - 1);
    else if (instr->source_count > 1)
        y = ir_resize(b, instr->src[1], 32, is_signed(op));

    IrRef result;
    if (op == IR_UMUL_HIGH || op == IR_IMUL_HIGH)
        result = ir_op_constant(b, IR_USHR, ir_op2(b, IR_IMUL, x, y), bits);
    else if (op == IR_BIT_REVERSE)
        result = ir_op_constant(b, IR_USHR, ir_op1(b, op, x), 32 - bits);
    else
        result = ir_op2(b, op, x, y);
    return instr->bits == 1 ? result : ir_resize(b, result, instr->bits, false);
}
