/* Integer minima, maxima and clamps. */
#include "ir/rules/match.h"

static bool is_signed_bound(IrOp op)
{
    return op == IR_IMIN || op == IR_IMAX;
}

static bool is_minimum(IrOp op)
{
    return op == IR_IMIN || op == IR_UMIN;
}

/* A minimum and a maximum with constant bounds, in either nesting. */
typedef struct {
    IrRef value, low, high;
    bool inverted; /* `low` is above `high`, so the outer bound is the result */
} Clamp;

static Clamp as_clamp(const Match *m, const IrInstr *outer)
{
    if (outer->op < IR_IMIN || outer->op > IR_UMAX || !ir_is_constant(outer->src[1]))
        return (Clamp){0};
    const IrInstr *inner = producer(m->b, outer->src[0]);
    if (!is_by_constant(inner, is_minimum(outer->op) ? outer->op + 1 : outer->op - 1))
        return (Clamp){0};
    IrRef low = (is_minimum(outer->op) ? inner : outer)->src[1];
    IrRef high = (is_minimum(outer->op) ? outer : inner)->src[1];
    uint64_t flip = is_signed_bound(outer->op) ? sign_bit(outer->bits) : 0;
    bool inverted = (ir_value(m->b, low) ^ flip) > (ir_value(m->b, high) ^ flip);
    return (Clamp){inner->src[0], low, high, inverted};
}

/* min(x, A)  ->  x and max(x, A)  ->  A, where x is at most A
 * max(x, -A)  ->  x, where x is not negative */
static IrRef known_bound(const Match *m)
{
    bool x_is_less = bounds_of(m, m->x).max <= m->c;
    if (is_signed_bound(m->op)) {
        if (!is_non_negative(m, m->x))
            return 0;
        if (sign_extend(m->c, m->bits) <= 0)
            return is_minimum(m->op) ? m->y : m->x;
    }
    return !x_is_less ? 0 : is_minimum(m->op) ? m->x : m->y;
}

/* min(max(x, 100), 10)  ->  10 */
static IrRef inverted_bounds(const Match *m)
{
    Clamp clamp = as_clamp(m, m->instr);
    return clamp.value && (clamp.inverted || clamp.low == clamp.high) ? m->y : 0;
}

/* min(max(x, A), B)  ->  med3(x, A, B), where A <= B */
static IrRef median(const Match *m)
{
    Clamp clamp = as_clamp(m, m->instr);
    if (!clamp.value || clamp.inverted || m->bits != 32 || !target(m)->has_median ||
        !has_one_use(m->first) || !seems_divergent(m, m->x))
        return 0;
    IrOp op = is_signed_bound(m->op) ? IR_IMED3 : IR_UMED3;
    return ir_op3(m->b, op, clamp.value, clamp.low, clamp.high);
}

IrRef rules_min_max(const Match *m)
{
    RULES(rules_binary(m));
    if (m->by_constant) {
        RULE(m, KNOWN_BOUND, known_bound(m));
        RULE(m, INVERTED_BOUNDS, inverted_bounds(m));
        RULE(m, MEDIAN, median(m));
    }
    if (!is_legalised(m))
        RULE(m, NARROW_SOURCES, rule_narrow_sources(m));
    return 0;
}

/* trunc16(min(max(x64, A), B))  ->  trunc16(med3(pack_sat_i16(low word, high word), A, B))
 *
 * The packed word equals x where x fits 16 bits. Otherwise it lies beyond that range on x's side,
 * or at its very end. */
IrRef rule_clamp_i64_to_i16(const Match *m)
{
    IrBuilder *b = m->b;
    if (m->bits != 16 || m->first->bits != 64 || !is_signed_bound(m->first->op) ||
        !target(m)->has_pack_saturate || !target(m)->has_median)
        return 0;
    Clamp clamp = as_clamp(m, m->first);
    if (!clamp.value || clamp.inverted)
        return 0;
    int64_t low = (int64_t)ir_value(b, clamp.low);
    int64_t high = (int64_t)ir_value(b, clamp.high);
    /* The range comes first: the difference of any two bounds may overflow. */
    if (low < INT16_MIN || high > INT16_MAX || high - low <= 1)
        return 0;
    IrRef packed = ir_op2(b, IR_PACK_SAT_I16, ir_convert(b, IR_TRUNC, 32, clamp.value),
                          ir_op1(b, IR_HIGH_HALF, clamp.value));
    IrRef middle = ir_op3(b, IR_IMED3, packed, ir_word(b, low), ir_word(b, high));
    return ir_convert(b, IR_TRUNC, 16, middle);
}

/* The word that a 16-bit value is the signed saturation of, or 0. */
static IrRef saturated_word(const Match *m, const IrInstr *half)
{
    if (half->op != IR_TRUNC)
        return 0;
    const IrInstr *def = producer(m->b, half->src[0]);
    Clamp clamp = is_signed_bound(def->op) ? as_clamp(m, def) : (Clamp){0};
    if (def->op == IR_IMED3)
        clamp = (Clamp){def->src[0], def->src[1], def->src[2], false};
    bool saturates = def->bits == 32 && ir_is_value(m->b, clamp.low, (uint32_t)INT16_MIN) &&
                     ir_is_value(m->b, clamp.high, INT16_MAX);
    return saturates ? clamp.value : 0;
}

/* join(trunc(clamp(x, -32768, 32767)), trunc(clamp(y, ...)))  ->  pack_sat_i16(x, y) */
IrRef rule_saturating_truncation(const Match *m)
{
    if (m->bits != 32 || !target(m)->has_pack_saturate)
        return 0;
    IrRef low = saturated_word(m, m->first);
    IrRef high = low ? saturated_word(m, m->second) : 0;
    if (!high || !(seems_divergent(m, low) || seems_divergent(m, high)))
        return 0;
    return ir_op2(m->b, IR_PACK_SAT_I16, low, high);
}
