/* Floats. A NaN or an infinity may come anywhere, so x * 0 and x - x stay as they are. */
#include "ir/rules/match.h"

#include <math.h>

#include "base/float.h"

enum { MAX_CHAIN = 8, MAX_CHAIN_SPAN = 32 };

static double number(const Match *m, IrRef constant)
{
    return float_to_double(ir_value(m->b, constant), ir_bits(m->b, constant));
}

static bool is_number(const Match *m, IrRef ref, double value)
{
    return ir_is_constant(ref) && number(m, ref) == value;
}

static bool is_normal(const Match *m, IrRef ref)
{
    uint64_t exponent_field = float_from_double(INFINITY, m->bits, ROUND_NEAREST_EVEN);
    uint64_t exponent = ir_is_constant(ref) ? ir_value(m->b, ref) & exponent_field : 0;
    return exponent && exponent != exponent_field;
}

/* Then even an operation that changes no number has to run. */
static bool must_flush(const Match *m)
{
    return m->b->shader->float_mode.flush_denormals & m->bits;
}

/* Whether the rounding between a source's producer and the matched instruction may go. */
static bool may_fuse(const Match *m, const IrInstr *def)
{
    return !((m->instr->flags | def->flags) & IR_EXACT);
}

static IrRef float_negate(const Match *m, IrRef x)
{
    return ir_op1(m->b, IR_FNEG, x);
}

static bool is_from_integer(const IrInstr *def)
{
    return def->op == IR_U2F || def->op == IR_I2F || def->op == IR_BYTE2F;
}

/* ---- Signs ---- */

/* --x  ->  x        |-x|, ||x||  ->  |x|        |u2f(x)|  ->  u2f(x) */
static IrRef sign_chain(const Match *m)
{
    IrOp inner = m->first->op;
    if (inner == IR_FNEG)
        return m->op == IR_FNEG ? m->first->src[0] : again(m, m->first->src[0], 0);
    return m->op == IR_FABS && (inner == IR_FABS || inner == IR_U2F) ? m->x : 0;
}

/* -(x * y)  ->  x * -y        -(x + y)  ->  -x - y        -min(x, y)  ->  max(-x, -y)
 * There the negation is a free modifier. x + y and -x - y give the same zero, not opposite ones. */
static IrRef negate_producer(const Match *m)
{
    const IrInstr *def = m->first;
    const IrRef *src = def->src;
    if (m->op != IR_FNEG || !has_one_use(def) || def->flags & IR_EXACT ||
        !target(m)->has_source_modifiers)
        return 0;
    if ((def->op == IR_FADD || def->op == IR_FFMA) && !zero_may_change_sign(m, m->bits))
        return 0;
    IrOp op = def->op == IR_FMIN ? IR_FMAX : def->op == IR_FMAX ? IR_FMIN : def->op;
    switch (op) {
    case IR_FMUL: return ir_op2(m->b, op, src[0], float_negate(m, src[1]));
    case IR_FFMA: return ir_op3(m->b, op, src[0], float_negate(m, src[1]), float_negate(m, src[2]));
    case IR_FADD:
    case IR_FMIN:
    case IR_FMAX: return ir_op2(m->b, op, float_negate(m, src[0]), float_negate(m, src[1]));
    case IR_FRCP:
    case IR_FTRUNC:
    case IR_FROUND: return ir_op1(m->b, op, float_negate(m, src[0]));
    default: return 0;
    }
}

IrRef rules_float_sign(const Match *m)
{
    RULE(m, SIGN_CHAIN, sign_chain(m));
    RULE(m, NEGATE_PRODUCER, negate_producer(m));
    return 0;
}

/* -x * -y  ->  x * y        -x * A  ->  x * -A */
static IrRef negated_factors(const Match *m)
{
    if (m->first->op != IR_FNEG || !(m->by_constant || m->second->op == IR_FNEG))
        return 0;
    return again(m, m->first->src[0], float_negate(m, m->y));
}

/* ---- Sums and products ---- */

/* Adding -0 changes nothing. Adding +0 turns -0 into +0. */
static bool adds_nothing(const Match *m, IrRef term)
{
    return ir_is_value(m->b, term, sign_bit(m->bits)) ||
           (ir_is_value(m->b, term, 0) && zero_may_change_sign(m, m->bits));
}

/* x * y + z  ->  fma(x, y, z)        z - x * y  ->  fma(x, -y, z) */
static IrRef contract(const Match *m, const IrInstr *term, IrRef other)
{
    bool negated = term->op == IR_FNEG && has_one_use(term);
    const IrInstr *product = negated ? producer(m->b, term->src[0]) : term;
    if (product->op != IR_FMUL || !has_one_use(product) || !may_fuse(m, product))
        return 0;
    IrRef factor = negated ? float_negate(m, product->src[1]) : product->src[1];
    return ir_op3(m->b, IR_FFMA, product->src[0], factor, other);
}

/* fma(a, b, c * d) + z  ->  fma(a, b, fma(c, d, z))
 * Only for a recent chain, so that the factors live little longer than they did. */
static IrRef accumulate(const Match *m, IrRef sum)
{
    const IrInstr *chain[MAX_CHAIN];
    const IrInstr *def = producer(m->b, sum);
    unsigned length = 0;
    for (; def->op == IR_FFMA && has_one_use(def) && may_fuse(m, def) && length < MAX_CHAIN;
         def = producer(m->b, def->src[2]))
        chain[length++] = def;
    if (!length || def->op != IR_FMUL || !has_one_use(def) || !may_fuse(m, def) ||
        ir_id(chain[length - 1]->src[2]) + MAX_CHAIN_SPAN < m->b->code.instrs.count)
        return 0;
    sum = ir_op3(m->b, IR_FFMA, def->src[0], def->src[1], m->x ^ m->y ^ sum);
    while (length--)
        sum = ir_op3(m->b, IR_FFMA, chain[length]->src[0], chain[length]->src[1], sum);
    return sum;
}

IrRef rules_float_add(const Match *m)
{
    /* x + 0  ->  x */
    RULE(m, FLOAT_IDENTITY, adds_nothing(m, m->y) && !must_flush(m) ? m->x : 0);
    RULE_EITHER_WAY(m, ZERO_TERM, rule_zero_term);
    RULE_EITHER_WAY(m, CONTRACT, contract);
    RULE(m, ACCUMULATE, accumulate(m, m->y));
    RULE(m, ACCUMULATE, accumulate(m, m->x));
    return 0;
}

/* x * 1  ->  x        x * -1  ->  -x */
static IrRef multiply_by_one(const Match *m)
{
    if (!m->by_constant || fabs(number(m, m->y)) != 1 || must_flush(m))
        return 0;
    return number(m, m->y) > 0 ? m->x : float_negate(m, m->x);
}

/* (x * A) * B  ->  x * (A * B), unless A * B leaves the range of normal numbers */
static IrRef merge_float_factors(const Match *m)
{
    if (!m->by_constant || !is_by_constant(m->first, IR_FMUL) || !may_fuse(m, m->first))
        return 0;
    double product = number(m, m->first->src[1]) * number(m, m->y);
    IrRef factor = ir_float(m->b, m->bits, product);
    bool in_range = is_normal(m, factor) && is_normal(m, m->y) && is_normal(m, m->first->src[1]);
    return in_range ? again(m, m->first->src[0], factor) : 0;
}

/* x * (p ? -1 : 1)  ->  p ? -x : x */
static IrRef multiply_by_sign(const Match *m, const IrInstr *select, IrRef other)
{
    if (select->op != IR_SELECT || !ir_is_constant(select->src[1]) || must_flush(m) ||
        !target(m)->has_source_modifiers)
        return 0;
    double sign = number(m, select->src[1]);
    if (fabs(sign) != 1 || !is_number(m, select->src[2], -sign))
        return 0;
    IrRef negated = float_negate(m, other);
    return ir_op3(m->b, IR_SELECT, select->src[0], sign < 0 ? negated : other,
                  sign < 0 ? other : negated);
}

/* x * (p ? 2^A : 2^B)  ->  ldexp(x, p ? A : B), as small integers need no literal */
static IrRef multiply_to_ldexp(const Match *m, const IrInstr *select, IrRef other)
{
    if (select->op != IR_SELECT || !has_one_use(select) || !is_normal(m, select->src[1]) ||
        !is_normal(m, select->src[2]) || !target(m)->has_exponents)
        return 0;
    int first;
    int second;
    double fraction = frexp(number(m, select->src[1]), &first);
    if (fabs(fraction) != 0.5 || frexp(number(m, select->src[2]), &second) != fraction)
        return 0;
    /* From 0.5 to 4 the floats need none either, and a multiply may yet contract. */
    if (m->bits < 64 && (unsigned)first <= 3 && (unsigned)second <= 3)
        return 0;
    IrBuilder *b = m->b;
    IrRef power =
        ir_op3(b, IR_SELECT, select->src[0], ir_word(b, first - 1), ir_word(b, second - 1));
    return ir_op2(b, IR_FLDEXP, fraction < 0 ? float_negate(m, other) : other, power);
}

/* Products are most of a shader, and most need no Match: each rule of the next two tables asks for
 * a constant, a negated first factor or a select. */
bool rules_pass_over_product(const IrBuilder *b, const IrInstr *instr)
{
    if ((instr->op != IR_FMUL && instr->op != IR_FFMA) ||
        ir_is_constant(instr->src[0] | instr->src[1] | instr->src[2]))
        return false;
    IrOp first = ir_def(b, instr->src[0])->op;
    IrOp second = ir_def(b, instr->src[1])->op;
    return first != IR_FNEG && first != IR_SELECT && second != IR_SELECT;
}

IrRef rules_float_multiply(const Match *m)
{
    RULE(m, FLOAT_IDENTITY, multiply_by_one(m));
    RULE(m, NEGATED_FACTORS, negated_factors(m));
    RULE(m, ZERO_PRODUCT, rule_zero_product(m));
    RULE(m, MERGE_FLOAT_FACTORS, merge_float_factors(m));
    RULE_EITHER_WAY(m, MULTIPLY_BY_SIGN, multiply_by_sign);
    RULE_EITHER_WAY(m, MULTIPLY_TO_LDEXP, multiply_to_ldexp);
    return 0;
}

/* fma(x, y, 0)  ->  x * y        fma(x, 1, z)  ->  x + z        fma(x, -1, z)  ->  z - x */
static IrRef plain_fma(const Match *m)
{
    if (adds_nothing(m, m->z))
        return ir_op2(m->b, IR_FMUL, m->x, m->y);
    if (!m->by_constant || fabs(number(m, m->y)) != 1)
        return 0;
    return ir_op2(m->b, IR_FADD, number(m, m->y) > 0 ? m->x : float_negate(m, m->x), m->z);
}

IrRef rules_float_fma(const Match *m)
{
    RULE(m, FLOAT_IDENTITY, plain_fma(m));
    RULE(m, NEGATED_FACTORS, negated_factors(m));
    return 0;
}

/* x + y < 0  ->  x < -y. Not so `<=`: opposite infinities add up to a NaN. */
static IrRef compare_sum(const Match *m)
{
    bool sum_first = m->by_constant;
    const IrInstr *sum = sum_first ? m->first : m->second;
    if (sum->op != IR_FADD || !is_number(m, sum_first ? m->y : m->x, 0) || !has_one_use(sum) ||
        m->b->shader->float_mode.flush_denormals & sum->bits)
        return 0;
    IrRef opposite = float_negate(m, sum->src[1]);
    return sum_first ? again(m, sum->src[0], opposite) : again(m, opposite, sum->src[0]);
}

IrRef rules_float_less(const Match *m)
{
    RULE(m, COMPARE_SUM, compare_sum(m));
    return 0;
}

/* ---- Clamps ---- */

typedef struct {
    IrRef value, low, high;
} FloatClamp;

/* min(max(x, A), B) gives A for a NaN, as fsat and fmed3 do. max(min(x, B), A) gives B, so that
 * nesting counts only where x is surely a number. */
static FloatClamp as_float_clamp(const Match *m)
{
    const IrInstr *inner = m->first;
    bool outer_is_min = m->op == IR_FMIN;
    if (!m->by_constant || !is_by_constant(inner, outer_is_min ? IR_FMAX : IR_FMIN))
        return (FloatClamp){0};
    FloatClamp clamp = {inner->src[0], outer_is_min ? inner->src[1] : m->y,
                        outer_is_min ? m->y : inner->src[1]};
    bool same_for_nan = outer_is_min || is_from_integer(producer(m->b, clamp.value));
    return same_for_nan && number(m, clamp.low) < number(m, clamp.high) ? clamp : (FloatClamp){0};
}

/* min(max(x, 0), 1)  ->  fsat(x) */
static IrRef saturate(const Match *m, FloatClamp clamp)
{
    bool unit = ir_is_value(m->b, clamp.low, 0) && is_number(m, clamp.high, 1);
    return unit ? ir_op1(m->b, IR_FSAT, clamp.value) : 0;
}

/* min(max(x, A), B)  ->  fmed3(x, A, B), where A < B */
static IrRef float_median(const Match *m, FloatClamp clamp)
{
    if (!clamp.value || m->bits == 64 || !target(m)->has_median || !has_one_use(m->first))
        return 0;
    return ir_op3(m->b, IR_FMED3, clamp.value, clamp.low, clamp.high);
}

IrRef rules_float_min_max(const Match *m)
{
    FloatClamp clamp = as_float_clamp(m);
    RULE(m, SAME_SOURCES, m->x == m->y && !must_flush(m) ? m->x : 0);
    RULE(m, SATURATE, saturate(m, clamp));
    RULE(m, FLOAT_MEDIAN, float_median(m, clamp));
    return 0;
}

/* ---- One source ---- */

static bool rounds_to_whole(IrOp op)
{
    return op >= IR_FFLOOR && op <= IR_FROUND;
}

/* floor(ceil(x))  ->  ceil(x)        floor(i2f(x))  ->  i2f(x)        fsat(fsat(x))  ->  fsat(x)
 * f2i(trunc(x))  ->  f2i(x) */
static IrRef needless_rounding(const Match *m)
{
    if (m->op == IR_F2I || m->op == IR_F2U)
        return m->first->op == IR_FTRUNC ? again(m, m->first->src[0], 0) : 0;
    if (rounds_to_whole(m->op))
        return rounds_to_whole(m->first->op) || is_from_integer(m->first) ? m->x : 0;
    return m->op == IR_FSAT && m->first->op == IR_FSAT ? m->x : 0;
}

/* 1 / sqrt(x)  ->  rsq(x)        1 / rsq(x)  ->  sqrt(x) */
static IrRef reciprocal_root(const Match *m)
{
    const IrInstr *root = m->first;
    if (m->op != IR_FRCP || (root->op != IR_FSQRT && root->op != IR_FRSQ) || !may_fuse(m, root) ||
        (m->bits == 64 && is_legalised(m)))
        return 0;
    return ir_op1(m->b, root->op == IR_FSQRT ? IR_FRSQ : IR_FSQRT, root->src[0]);
}

/* f2f16(f2f32(x16))  ->  x16 */
static IrRef float_round_trip(const Match *m)
{
    if (m->op < IR_F2F || m->first->op != IR_F2F || m->first->bits < m->bits || must_flush(m))
        return 0;
    return ir_bits(m->b, m->first->src[0]) == m->bits ? m->first->src[0] : 0;
}

IrRef rules_float_unary(const Match *m)
{
    RULE(m, NEEDLESS_ROUNDING, needless_rounding(m));
    RULE(m, RECIPROCAL_ROOT, reciprocal_root(m));
    RULE(m, FLOAT_ROUND_TRIP, float_round_trip(m));
    return 0;
}

/* ---- From integers ---- */

/* u2f(zext64(x))  ->  u2f(x) */
static IrRef convert_word(const Match *m)
{
    if (m->first->bits != 64 || m->first->op != (m->op == IR_U2F ? IR_ZEXT : IR_SEXT))
        return 0;
    return again(m, ir_resize(m->b, m->x, 32, false), 0);
}

IrRef rules_to_float(const Match *m)
{
    /* i2f(x)  ->  u2f(x), where x is not negative */
    if (m->op == IR_I2F)
        RULE(m, KNOWN_SIGN, is_non_negative(m, m->x) ? ir_convert(m->b, IR_U2F, m->bits, m->x) : 0);
    else
        RULE(m, BYTE_TO_FLOAT, rule_byte_to_float(m));
    RULE(m, NARROW_SOURCES, convert_word(m));
    return 0;
}
