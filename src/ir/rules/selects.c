/* Selects. In a Match, x is the condition, and y and z are the values for true and false. */
#include "ir/rules/match.h"

#include <math.h>

#include "base/float.h"

static IrRef choose(const Match *m, IrRef condition, IrRef if_true, IrRef if_false)
{
    return ir_select(m->b, condition, if_true, if_false);
}

/* p ? x : undef  ->  x */
static IrRef undefined_arm(const Match *m)
{
    return m->second->op == IR_UNDEF ? m->z : ir_def(m->b, m->z)->op == IR_UNDEF ? m->y : 0;
}

/* !p ? x : y  ->  p ? y : x */
static IrRef select_not(const Match *m)
{
    return m->first->op == IR_NOT ? choose(m, m->first->src[0], m->z, m->y) : 0;
}

/* p ? (p ? x : y) : z  ->  p ? x : z        p ? (q ? x : z) : z  ->  p & q ? x : z */
static IrRef nested_select(const Match *m)
{
    const IrInstr *upper = m->second;
    const IrInstr *lower = producer(m->b, m->z);
    if (upper->op == IR_SELECT && upper->src[0] == m->x)
        return choose(m, m->x, upper->src[1], m->z);
    if (lower->op == IR_SELECT && lower->src[0] == m->x)
        return choose(m, m->x, m->y, lower->src[2]);
    if (upper->op == IR_SELECT && upper->src[2] == m->z && has_one_use(upper))
        return choose(m, ir_op2(m->b, IR_AND, m->x, upper->src[0]), upper->src[1], m->z);
    if (lower->op == IR_SELECT && lower->src[1] == m->y && has_one_use(lower))
        return choose(m, ir_op2(m->b, IR_OR, m->x, lower->src[0]), m->y, lower->src[2]);
    return 0;
}

/* p ? q : false, p ? q : p  ->  p & q        p ? true : q  ->  p | q        and so on, with !p */
static IrRef boolean_select(const Match *m)
{
    IrBuilder *b = m->b;
    if (m->z == m->x || ir_is_value(b, m->z, 0))
        return ir_op2(b, IR_AND, m->x, m->y);
    if (m->y == m->x || ir_is_value(b, m->y, 1))
        return ir_op2(b, IR_OR, m->x, m->z);
    if (m->by_constant || rule_are_inverse(m, m->x, m->y))
        return ir_op2(b, IR_AND, ir_op1(b, IR_NOT, m->x), m->z);
    if (ir_is_constant(m->z) || rule_are_inverse(m, m->x, m->z))
        return ir_op2(b, IR_OR, ir_op1(b, IR_NOT, m->x), m->y);
    return 0;
}

static bool compares_arms(const Match *m)
{
    return other_source(m->first, m->y) == m->z;
}

/* x == y ? x : y  ->  y        x < y ? x : y  ->  min(x, y) */
static IrRef select_to_min_max(const Match *m)
{
    IrOp compare = m->first->op;
    if (compare < IR_IEQ || compare > IR_UGE || !compares_arms(m))
        return 0;
    if (compare <= IR_INE)
        return compare == IR_IEQ ? m->z : m->y;
    bool takes_less = (compare == IR_ILT || compare == IR_ULT) == (m->first->src[0] == m->y);
    IrOp minimum = compare <= IR_IGE ? IR_IMIN : IR_UMIN;
    return ir_op2(m->b, takes_less ? minimum : minimum + 1, m->y, m->z);
}

/* x < 0 ? -x : x  ->  abs(x); so too with 0 < x, and the inverses */
static IrRef select_to_abs(const Match *m)
{
    const IrInstr *compare = m->first;
    if (compare->op != IR_ILT && compare->op != IR_IGE)
        return 0;
    bool zero_first = ir_is_value(m->b, compare->src[0], 0);
    if (!ir_is_value(m->b, compare->src[!zero_first], 0))
        return 0;
    IrRef x = compare->src[zero_first];
    bool true_if_negative = (compare->op == IR_ILT) != zero_first;
    const IrInstr *negative_arm = producer(m->b, true_if_negative ? m->y : m->z);
    bool is_abs = (true_if_negative ? m->z : m->y) == x && is_negation(m, negative_arm) &&
                  negative_arm->src[1] == x;
    return is_abs ? ir_op1(m->b, IR_IABS, x) : 0;
}

/* x & 8 ? 1 : 0  ->  ubfe(x, 3, 1)        x & 8 ? -1 : 0  ->  ibfe(x, 3, 1)
 * x & 8 ? 8 : 0  ->  x & 8 */
static IrRef select_bit(const Match *m)
{
    const IrInstr *compare = m->first;
    if ((compare->op != IR_INE && compare->op != IR_IEQ) || m->bits != 32 ||
        !ir_is_constant(compare->src[1] & m->y & m->z) || constant_of(m, compare))
        return 0;
    IrRef tested = compare->src[0];
    uint64_t bit = bounds_of(m, tested).possible;
    uint64_t if_set = ir_value(m->b, compare->op == IR_INE ? m->y : m->z);
    if (!is_power_of_two(bit) || ir_bits(m->b, tested) != 32 ||
        ir_value(m->b, compare->op == IR_INE ? m->z : m->y))
        return 0;
    if (if_set == bit)
        return tested;
    if ((if_set != 1 && if_set != UINT32_MAX) || !target(m)->has_bit_fields)
        return 0;
    return ir_op3(m->b, if_set == 1 ? IR_UBFE : IR_IBFE, tested, ir_word(m->b, lowest_bit(bit)),
                  ir_word(m->b, 1));
}

/* p ? x + y : x + z  ->  x + (p ? y : z) */
static IrRef factor_select(const Match *m)
{
    const IrInstr *upper = m->second;
    const IrInstr *lower = producer(m->b, m->z);
    if (upper->op != lower->op || upper->source_count != 2 ||
        !ir_op_is(upper->op, IR_IS_COMMUTES) || ir_ops[upper->op].result != 'n' ||
        !has_one_use(upper) || !has_one_use(lower) || (upper->flags | lower->flags) & IR_EXACT)
        return 0;
    for (unsigned i = 0; i < 2; i++) {
        IrRef rest = other_source(lower, upper->src[i]);
        if (rest)
            return ir_op2(m->b, upper->op, upper->src[i], choose(m, m->x, upper->src[!i], rest));
    }
    return 0;
}

/* x < A ? x : A  ->  fmin(x, A). A NaN must choose the constant, as it does in fmin. */
static IrRef select_to_float_bound(const Match *m)
{
    IrOp compare = m->first->op;
    if (compare < IR_FLT || compare > IR_FLTU || !compares_arms(m) ||
        !zero_may_change_sign(m, m->bits))
        return 0;
    IrRef if_unordered = compare == IR_FGEU || compare == IR_FLTU ? m->y : m->z;
    if (!ir_is_constant(if_unordered) || m->b->shader->float_mode.flush_denormals & m->bits ||
        isnan(float_to_double(ir_value(m->b, if_unordered), m->bits)))
        return 0;
    bool takes_less = (compare == IR_FLT || compare == IR_FLTU) == (m->first->src[0] == m->y);
    return ir_op2(m->b, takes_less ? IR_FMIN : IR_FMAX, m->y, m->z);
}

IrRef rules_select(const Match *m)
{
    RULE(m, SAME_SOURCES, m->y == m->z ? m->y : 0);
    RULE(m, UNDEFINED_ARM, undefined_arm(m));
    RULE(m, SELECT_TO_FLOAT_BOUND, select_to_float_bound(m));
    if (m->bits == 1)
        RULE(m, BOOLEAN_SELECT, boolean_select(m));
    if (!may_build_integers(m, m->bits))
        return 0;
    RULE(m, SELECT_NOT, select_not(m));
    RULE(m, SELECT_TO_MIN_MAX, select_to_min_max(m));
    RULE(m, SELECT_TO_ABS, select_to_abs(m));
    RULE(m, SELECT_BIT, select_bit(m));
    RULE(m, NESTED_SELECT, nested_select(m));
    RULE(m, FACTOR_SELECT, factor_select(m));
    return 0;
}
