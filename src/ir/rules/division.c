/* Division and remainder by constants, as a multiply by a scaled reciprocal (after Granlund and
 * Montgomery). The reciprocal needs only the precision that the dividend's known range asks for. */
#include "ir/rules/match.h"

typedef unsigned __int128 Wide;

/* x * factor >> shift is the quotient. */
typedef struct {
    Wide factor;
    unsigned shift;
} Reciprocal;

/* The least shift from `shift` on whose rounding error cannot show in a dividend below `limit`. */
static Reciprocal find_reciprocal(uint64_t divisor, Wide limit, unsigned shift)
{
    for (;; shift++) {
        Wide power = (Wide)1 << shift;
        uint64_t error = divisor - (uint64_t)(power % divisor);
        if (error * limit <= power)
            return (Reciprocal){power / divisor + 1, shift};
    }
}

static IrRef unsigned_quotient(IrBuilder *b, IrRef x, uint64_t max, uint64_t divisor)
{
    unsigned bits = ir_bits(b, x);
    if (is_power_of_two(divisor))
        return ir_op_constant(b, IR_USHR, x, lowest_bit(divisor));
    if (divisor > max / 2)
        return bool_to_integer(b, ir_op_constant(b, IR_UGE, x, divisor), bits);
    if (bits == 32 && max <= UINT16_MAX) {
        Reciprocal small = find_reciprocal(divisor, max + 1, 0);
        if (small.factor * max <= UINT32_MAX)
            return ir_op_constant(b, IR_USHR, ir_op_constant(b, IR_IMUL, x, small.factor),
                                  small.shift);
    }
    Reciprocal reciprocal = find_reciprocal(divisor, (Wide)max + 1, bits);
    bool fits = !(reciprocal.factor >> bits);
    unsigned twos = lowest_bit(divisor);
    if (!fits && twos)
        return unsigned_quotient(b, ir_op_constant(b, IR_USHR, x, twos), max >> twos,
                                 divisor >> twos);
    IrRef high = ir_op_constant(b, IR_UMUL_HIGH, x, (uint64_t)reciprocal.factor);
    if (fits)
        return ir_op_constant(b, IR_USHR, high, reciprocal.shift - bits);
    /* The factor's top bit adds x. Halving first keeps the sum in range. */
    IrRef half = ir_op_constant(b, IR_USHR, ir_op2(b, IR_ISUB, x, high), 1);
    return ir_op_constant(b, IR_USHR, ir_op2(b, IR_IADD, half, high), reciprocal.shift - bits - 1);
}

/* Rounds toward zero. The divisor is a magnitude. */
static IrRef signed_quotient(IrBuilder *b, IrRef x, uint64_t divisor)
{
    unsigned bits = ir_bits(b, x);
    if (divisor == 1)
        return x;
    if (is_power_of_two(divisor)) {
        unsigned twos = lowest_bit(divisor);
        IrRef sign = twos == 1 ? x : ir_op_constant(b, IR_ISHR, x, bits - 1);
        IrRef biased = ir_op2(b, IR_IADD, x, ir_op_constant(b, IR_USHR, sign, bits - twos));
        return ir_op_constant(b, IR_ISHR, biased, twos);
    }
    Reciprocal reciprocal = find_reciprocal(divisor, sign_bit(bits), bits);
    IrRef high = ir_op_constant(b, IR_IMUL_HIGH, x, (uint64_t)reciprocal.factor);
    if (reciprocal.factor >= sign_bit(bits))
        high = ir_op2(b, IR_IADD, high, x);
    IrRef floor = ir_op_constant(b, IR_ISHR, high, reciprocal.shift - bits);
    return ir_op2(b, IR_IADD, floor, ir_op_constant(b, IR_USHR, x, bits - 1));
}

static bool is_remainder(const Match *m)
{
    return m->op == IR_UREM || m->op == IR_IREM;
}

static bool is_signed_division(const Match *m)
{
    return m->op == IR_IDIV || m->op == IR_IREM;
}

/* x / A  ->  high(x * (2^n / A)) >> k        x % A  ->  x - x / A * A
 * Narrow values are divided as words, in which their range makes a plain multiply enough. */
static IrRef divide_by_constant(const Match *m)
{
    IrBuilder *b = m->b;
    if (!m->by_constant || !m->c)
        return 0;
    bool negative_divisor = is_signed_division(m) && m->c >= sign_bit(m->bits);
    bool signed_dividend = is_signed_division(m) && !is_non_negative(m, m->x);
    uint64_t divisor = negative_divisor ? -m->c & low_mask(m->bits) : m->c;
    uint64_t max = bounds_of(m, m->x).max;
    if (is_remainder(m) && !signed_dividend && is_power_of_two(divisor))
        return ir_op_constant(b, IR_AND, m->x, divisor - 1);

    IrRef x = ir_resize(b, m->x, max_u32(m->bits, 32), signed_dividend);
    IrRef result =
        signed_dividend ? signed_quotient(b, x, divisor) : unsigned_quotient(b, x, max, divisor);
    if (is_remainder(m))
        result = ir_op2(b, IR_ISUB, x, ir_op_constant(b, IR_IMUL, result, divisor));
    else if (negative_divisor)
        result = integer_negate(m->b, result);
    return ir_resize(b, result, m->bits, false);
}

/* x / (1 << n)  ->  x >> n        x % (1 << n)  ->  x & ((1 << n) - 1) */
static IrRef divide_by_shift(const Match *m)
{
    if (is_signed_division(m) || m->second->op != IR_SHL ||
        !ir_is_value(m->b, m->second->src[0], 1))
        return 0;
    if (m->op == IR_UDIV)
        return ir_op2(m->b, IR_USHR, m->x, m->second->src[1]);
    return ir_op2(m->b, IR_AND, m->x, ir_op_constant(m->b, IR_IADD, m->y, UINT64_MAX));
}

/* 0 / y, 0 % y  ->  0        signed x / y  ->  unsigned x / y, where neither is negative */
static IrRef known_division(const Match *m)
{
    if (ir_is_value(m->b, m->x, 0))
        return constant(m, 0);
    if (!is_signed_division(m) || is_legalised(m) || !is_non_negative(m, m->x) ||
        !is_non_negative(m, m->y))
        return 0;
    return ir_op2(m->b, is_remainder(m) ? IR_UREM : IR_UDIV, m->x, m->y);
}

IrRef rules_divide(const Match *m)
{
    if (!may_build_integers(m, m->bits))
        return 0;
    RULE(m, NARROW_SOURCES, rule_narrow_sources(m));
    RULE(m, DIVIDE_BY_CONSTANT, divide_by_constant(m));
    RULE(m, DIVIDE_BY_SHIFT, divide_by_shift(m));
    RULE(m, KNOWN_DIVISION, known_division(m));
    return 0;
}
