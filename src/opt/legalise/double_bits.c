/* What can be done to a double without unpacking it: signs, order and whole numbers. */
#include "opt/legalise/real.h"

/* ---- Order ---- */

static IrRef is_nan(IrBuilder *b, IrRef summary)
{
    return ir_op2(b, IR_ULT, ir_word(b, DOUBLE_INFINITY), summary);
}

/* A signed integer in the same order, in which -0 is below 0. */
static Words order_of(IrBuilder *b, Words x)
{
    IrRef negative = sign_mask(b, x.at[1]);
    IrRef low = ir_op2(b, IR_XOR, x.at[0], negative);
    return two_words(low, ir_op2(b, IR_XOR, x.at[1], ir_op_constant(b, IR_USHR, negative, 1)));
}

static IrRef precedes(IrBuilder *b, Words x, Words y)
{
    Words first = order_of(b, x);
    return words_compare(b, IR_ILT, first, order_of(b, y));
}

/* Only for the compares that are false for a NaN. */
static IrRef compare_ordered(IrBuilder *b, IrOp op, Words x, Words y)
{
    IrRef larger = real_summary(b, x);
    larger = ir_op2(b, IR_UMAX, larger, real_summary(b, y));
    IrRef holds = op == IR_FEQ || op == IR_FNE ? words_compare(b, IR_INE, x, y) : precedes(b, x, y);
    holds = ir_op2(b, IR_AND, holds, ir_op_constant(b, IR_INE, larger, 0));
    if (op == IR_FEQ || op == IR_FGE)
        holds = ir_op1(b, IR_NOT, holds);
    return ir_op2(b, IR_AND, holds, ir_op1(b, IR_NOT, is_nan(b, larger)));
}

static IrRef choose(IrBuilder *b, IrOp op, Words x, Words y)
{
    IrRef takes_y = op == IR_FMIN ? precedes(b, y, x) : precedes(b, x, y);
    takes_y = ir_op2(b, IR_AND, takes_y, ir_op1(b, IR_NOT, is_nan(b, real_summary(b, y))));
    takes_y = ir_op2(b, IR_OR, takes_y, is_nan(b, real_summary(b, x)));
    return words_join(b, words_select(b, takes_y, y, x));
}

/* ---- Whole numbers ---- */

/* Of `ffloor` and `fceil`: whether the magnitude rounds up. */
static IrRef rounds_outward(IrBuilder *b, IrOp op, Words x)
{
    return ir_op_constant(b, op == IR_FFLOOR ? IR_ILT : IR_IGE, x.at[1], 0);
}

/* What to add to a magnitude of 1 or more before its `fraction` is cleared. */
static Words increment(IrBuilder *b, IrOp op, Words x, Words fraction)
{
    if (op != IR_FROUND)
        return words_select(b, rounds_outward(b, op, x), fraction, words_from(b, ir_word(b, 0), 2));
    /* Just under a half, or for an odd number a half. */
    Words halved = words_shift_right(b, x, ir_word(b, 1), SHIFT_UNSIGNED);
    Words step = words_shift_right(b, fraction, ir_word(b, 1), SHIFT_UNSIGNED);
    IrRef odd = ir_word(b, 0);
    for (unsigned i = 0; i < 2; i++) {
        IrRef half = ir_op2(b, IR_XOR, fraction.at[i], step.at[i]);
        odd = ir_op2(b, IR_OR, odd, ir_op2(b, IR_AND, half, halved.at[i]));
    }
    return words_add(b, step, words_from(b, ir_op_constant(b, IR_UMIN, odd, 1), 2));
}

/* The top word for a magnitude below 1. */
static IrRef round_small(IrBuilder *b, IrOp op, Words x)
{
    enum { HALF = DOUBLE_ONE - (1 << DOUBLE_FRACTION_BITS) };
    IrRef zero = ir_op_constant(b, IR_AND, x.at[1], SIGN_BIT);
    if (op == IR_FTRUNC)
        return zero;
    IrRef up = ir_op2(b, IR_ULT, ir_word(b, op == IR_FROUND ? HALF : 0), real_summary(b, x));
    if (op != IR_FROUND)
        up = ir_op2(b, IR_AND, up, rounds_outward(b, op, x));
    return ir_select(b, up, ir_op_constant(b, IR_OR, zero, DOUBLE_ONE), zero);
}

static IrRef round_to_whole(IrBuilder *b, IrOp op, Words x)
{
    IrRef magnitude = ir_op_constant(b, IR_AND, x.at[1], ~SIGN_BIT);
    IrRef power = ir_op_constant(b, IR_USHR, magnitude, DOUBLE_FRACTION_BITS);
    power = ir_op_constant(b, IR_ISUB, power, DOUBLE_BIAS);
    Words fraction = words_of(b, ir_constant(b, 64, low_mask(32 + DOUBLE_FRACTION_BITS)));
    fraction =
        words_shift_right(b, fraction, ir_op_constant(b, IR_UMIN, power, 63), SHIFT_UNSIGNED);
    Words whole = op == IR_FTRUNC ? x : words_add(b, x, increment(b, op, x, fraction));
    for (unsigned i = 0; i < 2; i++)
        whole.at[i] = ir_op2(b, IR_AND, whole.at[i], ir_op1(b, IR_NOT, fraction.at[i]));
    Words small = two_words(ir_word(b, 0), round_small(b, op, x));
    return words_join(b, words_select(b, ir_op_constant(b, IR_ILT, power, 0), small, whole));
}

/* That of a tiny negative number rounds to 1, which is one step too far. */
static IrRef fraction_of(IrBuilder *b, IrRef x)
{
    IrRef floor = ir_op1(b, IR_FFLOOR, x);
    Words part = words_of(b, ir_op2(b, IR_FADD, x, ir_op1(b, IR_FNEG, floor)));
    Words largest = two_words(ir_word(b, UINT32_MAX), ir_word(b, DOUBLE_ONE - 1));
    IrRef is_one = ir_op_constant(b, IR_IEQ, part.at[1], DOUBLE_ONE);
    return words_join(b, words_select(b, is_one, largest, part));
}

static IrRef change_sign(IrBuilder *b, IrOp op, IrRef source, uint32_t mask)
{
    Words x = words_of(b, source);
    x.at[1] = ir_op_constant(b, op, x.at[1], mask);
    return words_join(b, x);
}

IrRef lower_double_bits(IrBuilder *b, const IrInstr *instr)
{
    IrOp op = instr->op;
    IrRef source = instr->src[0];
    switch (op) {
    case IR_FNEG: return change_sign(b, IR_XOR, source, SIGN_BIT);
    case IR_FABS: return change_sign(b, IR_AND, source, ~SIGN_BIT);
    case IR_FFRACT: return fraction_of(b, source);
    case IR_FFLOOR ... IR_FROUND: return round_to_whole(b, op, real_bits(b, source));
    case IR_FSAT:
        source = choose(b, IR_FMAX, real_bits(b, source), words_from(b, ir_word(b, 0), 2));
        return choose(b, IR_FMIN, words_of(b, source), words_of(b, ir_float(b, 64, 1)));
    default: break;
    }
    Words x = real_bits(b, source);
    Words y = real_bits(b, instr->src[1]);
    if (op == IR_FMIN || op == IR_FMAX)
        return choose(b, op, x, y);
    bool is_inverse = (op - IR_FEQ) & 1;
    IrRef holds = compare_ordered(b, op - is_inverse, x, y);
    return is_inverse ? ir_op1(b, IR_NOT, holds) : holds;
}
