/* Arithmetic on doubles, in integer code without branches. Every result is correctly rounded, but
 * for `frsq`, which rounds the root and then its reciprocal. */
#include "opt/legalise/real.h"

/* Room for a sum's carry and its sign. */
enum { HEADROOM = 2 };

static IrRef is_special(IrBuilder *b, IrRef summary)
{
    return ir_op_constant(b, IR_UGE, summary, DOUBLE_INFINITY);
}

static IrRef nan_if(IrBuilder *b, IrRef first, IrRef second, IrRef summary)
{
    return ir_select(b, ir_op2(b, IR_AND, first, second), ir_word(b, DOUBLE_NAN), summary);
}

/* ---- Sums ---- */

/* Of `x + y`, or of `x - y` where `subtracts` is all ones. That is ~(~x + y), unless y is the
 * larger, for which `*flips` is all ones. */
static Words add_magnitudes(IrBuilder *b, Words x, Words y, IrRef subtracts, IrRef *flips)
{
    Words total = words_add(b, words_apply(b, IR_XOR, x, subtracts), y);
    IrRef negative = sign_mask(b, top_word(total));
    *flips = ir_op2(b, IR_XOR, subtracts, negative);
    total = words_apply(b, IR_XOR, total, negative);
    return words_add(b, total, words_from(b, ir_op_constant(b, IR_AND, *flips, 1), total.count));
}

/* Both have headroom, and one an exponent of 1 or more. What alignment shifts out is too far down
 * for any cancellation to bring it near the rounding. */
static Real add(IrBuilder *b, Real x, Real y)
{
    IrRef swaps = ir_op2(b, IR_ILT, x.exponent, y.exponent);
    Words larger = words_select(b, swaps, y.mantissa, x.mantissa);
    Words smaller = words_select(b, swaps, x.mantissa, y.mantissa);
    IrRef gap = ir_op1(b, IR_IABS, ir_op2(b, IR_ISUB, x.exponent, y.exponent));
    gap = ir_op_constant(b, IR_UMIN, gap, 32 * smaller.count - 1);
    smaller = words_shift_right(b, smaller, gap, SHIFT_STICKY);

    IrRef opposite = ir_op2(b, IR_XOR, x.sign, y.sign);
    IrRef flips;
    Real sum = {.mantissa = add_magnitudes(b, larger, smaller, sign_mask(b, opposite), &flips)};
    sum.exponent = ir_op2(b, IR_IMAX, x.exponent, y.exponent);
    IrRef sign = ir_op2(b, IR_XOR, ir_select(b, swaps, y.sign, x.sign), flips);
    IrRef is_zero = ir_op_constant(b, IR_ILT, words_leading_zeros(b, sum.mantissa), 0);
    sum.sign = ir_select(b, is_zero, ir_op2(b, IR_AND, x.sign, y.sign), sign);

    IrRef both_special = is_special(b, ir_op2(b, IR_UMIN, x.summary, y.summary));
    IrRef subtracts = ir_op_constant(b, IR_ILT, opposite, 0);
    sum.summary = nan_if(b, both_special, subtracts, ir_op2(b, IR_UMAX, x.summary, y.summary));
    return real_normalise(b, sum);
}

/* ---- Products ---- */

static IrRef summary_of_product(IrBuilder *b, IrRef x, IrRef y)
{
    IrRef larger = ir_op2(b, IR_UMAX, x, y);
    IrRef has_zero = ir_op_constant(b, IR_IEQ, ir_op2(b, IR_UMIN, x, y), 0);
    return nan_if(b, has_zero, is_special(b, larger), larger);
}

/* Exact, in four words. */
static Real multiply(IrBuilder *b, Real x, Real y)
{
    Words low = words_multiply(b, IR_IMUL, x.mantissa, y.mantissa);
    Words high = words_multiply(b, IR_UMUL_HIGH, x.mantissa, y.mantissa);
    Real product = {.mantissa = {{low.at[0], low.at[1], high.at[0], high.at[1]}, 4}};
    product.sign = ir_op2(b, IR_XOR, x.sign, y.sign);
    product.exponent = ir_op2(b, IR_IADD, x.exponent, y.exponent);
    product.exponent = ir_op_constant(b, IR_ISUB, product.exponent, DOUBLE_BIAS - 1);
    product.summary = summary_of_product(b, x.summary, y.summary);
    return product;
}

/* For a product or a quotient of normal mantissas, whose first or second bit is set. */
static IrRef pack_near_normal(IrBuilder *b, Real x)
{
    x.mantissa = words_keep_top(b, x.mantissa, 2);
    IrRef lacks_top = ir_op_constant(b, IR_USHR, ir_op1(b, IR_NOT, x.mantissa.at[1]), 31);
    return real_pack(b, real_denormalise(b, real_shift_up(b, x, lacks_top)));
}

/* The factors need no normalising: even with a denormal, the product has 53 bits and more. */
static IrRef multiply_add(IrBuilder *b, const IrRef sources[3])
{
    Real x = real_unpack(b, sources[0], HEADROOM);
    Real y = real_unpack(b, sources[1], HEADROOM);
    Real z = real_unpack(b, sources[2], HEADROOM);
    Real product = multiply(b, x, y);
    IrRef is_zero = ir_op_constant(b, IR_IEQ, ir_op2(b, IR_UMIN, x.summary, y.summary), 0);
    product.exponent = ir_select(b, is_zero, ir_word(b, 0), product.exponent);
    z.mantissa = words_keep_top(b, z.mantissa, 4);
    Real sum = add(b, product, z);
    /* A product's exponent does not tell which term is the infinite one. */
    sum.sign = ir_select(b, is_special(b, product.summary), product.sign, sum.sign);
    sum.sign = ir_select(b, is_special(b, z.summary), z.sign, sum.sign);
    return real_pack(b, sum);
}

/* ---- Quotients and roots ---- */

/* Long division in two digits of 27 bits. Each falls short by less than 2, so a remainder is below
 * twice the divisor, and only its low 64 bits need be worked out. */
static Words divide_mantissas(IrBuilder *b, Words x, Words y)
{
    enum { DIGIT_BITS = 27, SPARE_BITS = 63 - 2 * DIGIT_BITS };
    IrRef inverse = words_reciprocal(b, y);
    Words rest = words_shift_right(b, x, ir_word(b, 2), SHIFT_UNSIGNED);
    Words divisor = words_shift_right(b, y, ir_word(b, 2), SHIFT_UNSIGNED);
    IrRef digits[2];
    for (unsigned i = 0; i < 2; i++) {
        digits[i] = ir_op_constant(b, IR_USHR, ir_op2(b, IR_UMUL_HIGH, rest.at[1], inverse), 2);
        Words taken = words_multiply(b, IR_IMUL, divisor, words_from(b, digits[i], 2));
        rest = words_subtract(b, words_shift_left(b, rest, ir_word(b, DIGIT_BITS)), taken);
    }
    IrRef is_short = words_compare(b, IR_UGE, rest, divisor);
    Words if_exact = words_select(b, is_short, divisor, words_from(b, ir_word(b, 0), 2));
    IrRef last = ir_op2(b, IR_IADD, digits[1], one_if(b, is_short));
    Words quotient = words_shift_left(b, words_from(b, last, 2), ir_word(b, SPARE_BITS));
    IrRef first = ir_op_constant(b, IR_SHL, digits[0], 31 - DIGIT_BITS);
    quotient.at[1] = ir_op2(b, IR_IADD, quotient.at[1], first);
    IrRef inexact = one_if(b, words_compare(b, IR_INE, rest, if_exact));
    quotient.at[0] = ir_op2(b, IR_IADD, quotient.at[0], inexact);
    return quotient;
}

static IrRef divide(IrBuilder *b, IrRef dividend, IrRef divisor)
{
    Real x = real_unpack_normal(b, dividend);
    Real y = real_unpack_normal(b, divisor);
    Real quotient = {.mantissa = divide_mantissas(b, x.mantissa, y.mantissa)};
    quotient.sign = ir_op2(b, IR_XOR, x.sign, y.sign);
    IrRef by_infinity = ir_op_constant(b, IR_IEQ, y.summary, DOUBLE_INFINITY);
    IrRef exponent = ir_select(b, by_infinity, ir_word(b, REAL_DEPTH), y.exponent);
    exponent = ir_op2(b, IR_ISUB, x.exponent, exponent);
    quotient.exponent = ir_op_constant(b, IR_IADD, exponent, DOUBLE_BIAS);
    IrRef inverse = ir_select(b, by_infinity, ir_word(b, 0), y.summary);
    IrRef by_zero = ir_op_constant(b, IR_IEQ, y.summary, 0);
    inverse = ir_select(b, by_zero, ir_word(b, DOUBLE_INFINITY), inverse);
    quotient.summary = summary_of_product(b, x.summary, inverse);
    return pack_near_normal(b, quotient);
}

/* For x from 1 to 4, with 30 bits of fraction: 2^32 / sqrt(x), too small by up to a part in 2^29.
 * The error in Newton's step gives up 3 for what the words cut off. */
static IrRef reciprocal_root(IrBuilder *b, IrRef x)
{
    IrRef real = ir_op1(b, IR_FRSQ, ir_convert(b, IR_U2F, 32, x));
    real = ir_op2(b, IR_FMUL, real, ir_float(b, 32, 0x1p47 * (1 - 0x1p-20)));
    IrRef guess = ir_convert(b, IR_F2U, 32, real);
    IrRef product = ir_op2(b, IR_UMUL_HIGH, ir_op2(b, IR_UMUL_HIGH, x, guess), guess);
    IrRef error = ir_op2(b, IR_ISUB, ir_word(b, (1U << 30) - 3), product);
    error = ir_op_constant(b, IR_SHL, error, 1);
    return ir_op2(b, IR_IADD, guess, ir_op2(b, IR_UMUL_HIGH, guess, error));
}

/* For x from 1 to 4, with 62 bits of fraction. A first root has 28 bits of fraction, and what its
 * square leaves gives 25 more, short by less than 2. Squaring the next number settles the last. */
static Words root_of_mantissa(IrBuilder *b, Words x)
{
    IrRef inverse = reciprocal_root(b, x.at[1]);
    IrRef first = ir_op_constant(b, IR_USHR, ir_op2(b, IR_UMUL_HIGH, x.at[1], inverse), 2);
    IrRef rest = words_shift_right(b, x, ir_word(b, 62 - 2 * 28), SHIFT_UNSIGNED).at[0];
    rest = ir_op2(b, IR_ISUB, rest, ir_op2(b, IR_IMUL, first, first));
    IrRef second = ir_op_constant(b, IR_USHR, ir_op2(b, IR_UMUL_HIGH, rest, inverse), 4);
    Words root = words_shift_left(b, words_from(b, first, 2), ir_word(b, 25));
    root = words_add(b, root, words_from(b, ir_op_constant(b, IR_IADD, second, 1), 2));

    Words square = words_multiply(b, IR_IMUL, root, root);
    Words left = words_subtract(b, words_shift_left(b, x, ir_word(b, 2 * 53 - 62)), square);
    IrRef too_large = sign_mask(b, left.at[1]);
    root = words_shift_left(b, words_add(b, root, two_words(too_large, too_large)), ir_word(b, 10));
    /* No root lies halfway between two doubles. */
    root.at[0] = ir_op_constant(b, IR_OR, root.at[0], 1);
    return root;
}

static IrRef square_root(IrBuilder *b, IrRef source)
{
    Real x = real_unpack_normal(b, source);
    IrRef is_even_power = ir_op_constant(b, IR_AND, x.exponent, 1);
    x.mantissa = words_shift_right(b, x.mantissa, is_even_power, SHIFT_UNSIGNED);
    IrRef is_number = ir_op_constant(b, IR_INE, x.summary, 0);
    Words zero = words_from(b, ir_word(b, 0), 2);
    x.mantissa = words_select(b, is_number, root_of_mantissa(b, x.mantissa), zero);
    x.exponent = ir_op_constant(b, IR_IADD, x.exponent, DOUBLE_BIAS);
    x.exponent = ir_op_constant(b, IR_IMAX, ir_op_constant(b, IR_ISHR, x.exponent, 1), 1);
    x.summary = nan_if(b, is_number, ir_op_constant(b, IR_ILT, x.sign, 0), x.summary);
    return real_pack(b, x);
}

/* ---- Exponents ---- */

static IrRef scale(IrBuilder *b, IrRef source, IrRef power)
{
    Real x = real_unpack_normal(b, source);
    power = clamp_signed(b, power, -REAL_DEPTH / 2, REAL_DEPTH / 2);
    x.exponent = ir_op2(b, IR_IADD, x.exponent, power);
    return real_pack(b, real_denormalise(b, x));
}

static IrRef split_exponent(IrBuilder *b, IrOp op, IrRef source)
{
    Real x = real_unpack_normal(b, source);
    IrRef below = ir_op_constant(b, IR_ISUB, x.summary, 1);
    IrRef is_number = ir_op_constant(b, IR_ULT, below, DOUBLE_INFINITY - 1);
    if (op == IR_FREXP_EXPONENT)
        return ir_select(b, is_number, ir_op_constant(b, IR_ISUB, x.exponent, DOUBLE_BIAS - 1),
                         ir_word(b, 0));
    x.exponent = ir_select(b, is_number, ir_word(b, DOUBLE_BIAS - 1), ir_word(b, 1));
    return real_pack(b, x);
}

IrRef lower_double_arithmetic(IrBuilder *b, const IrInstr *instr)
{
    IrRef x = instr->src[0];
    IrRef y = instr->src[1];
    /* Most values here have several uses. */
    b->flags = IR_EXACT;
    switch (instr->op) {
    case IR_FADD: {
        Real first = real_unpack(b, x, HEADROOM);
        return real_pack(b, add(b, first, real_unpack(b, y, HEADROOM)));
    }
    case IR_FMUL: {
        Real first = real_unpack_normal(b, x);
        return pack_near_normal(b, multiply(b, first, real_unpack_normal(b, y)));
    }
    case IR_FFMA: return multiply_add(b, instr->src);
    case IR_FDIV: return divide(b, x, y);
    case IR_FRCP: return divide(b, ir_float(b, 64, 1), x);
    case IR_FSQRT: return square_root(b, x);
    case IR_FRSQ: return divide(b, ir_float(b, 64, 1), square_root(b, x));
    case IR_FLDEXP: return scale(b, x, y);
    default: return split_exponent(b, instr->op, x);
    }
}
