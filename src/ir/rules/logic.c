/* Bitwise and boolean operations. */
#include "ir/rules/match.h"

/* x & y  ->  0, where they share no bit        x & A  ->  x and x | A  ->  A, where A covers x */
static IrRef known_mask(const Match *m)
{
    uint64_t x = bounds_of(m, m->x).possible;
    if (m->op == IR_AND && !(x & bounds_of(m, m->y).possible))
        return constant(m, 0);
    if (!m->by_constant || x & ~m->c)
        return 0;
    return m->op == IR_AND ? m->x : m->op == IR_OR ? m->y : 0;
}

/* (x | y) & A, (x + y) & A  ->  x & A, where y cannot reach the bits of A */
static IrRef masked_source(const Match *m)
{
    IrRef source = rule_bypass(m, m->x, m->c);
    return source ? again(m, source, m->y) : 0;
}

/* x & ~x  ->  0        x | ~x, x ^ ~x  ->  ~0 */
static IrRef complement(const Match *m)
{
    return rule_are_inverse(m, m->x, m->y) ? constant(m, m->op == IR_AND ? 0 : UINT64_MAX) : 0;
}

/* ~x & ~y  ->  ~(x | y)        ~x | ~y  ->  ~(x & y)        ~x ^ ~y  ->  x ^ y */
static IrRef de_morgan(const Match *m)
{
    if (m->first->op != IR_NOT || m->second->op != IR_NOT)
        return 0;
    IrRef x = m->first->src[0];
    IrRef y = m->second->src[0];
    if (m->op == IR_XOR)
        return again(m, x, y);
    if (!has_one_use(m->first) || !has_one_use(m->second))
        return 0;
    return ir_op1(m->b, IR_NOT, ir_op2(m->b, m->op == IR_AND ? IR_OR : IR_AND, x, y));
}

/* x ^ ~0  ->  ~x */
static IrRef xor_to_not(const Match *m)
{
    return m->op == IR_XOR && m->c == low_mask(m->bits) ? ir_op1(m->b, IR_NOT, m->x) : 0;
}

static bool are_masks(const Match *m)
{
    return m->first->op == IR_AND && m->second->op == IR_AND && has_one_use(m->first) &&
           has_one_use(m->second);
}

/* (x & y) | (x & z)  ->  x & (y | z) */
static IrRef common_mask(const Match *m)
{
    for (unsigned i = 0; i < 2 && are_masks(m); i++) {
        IrRef shared = m->first->src[i];
        IrRef rest = other_source(m->second, shared);
        if (rest)
            return ir_op2(m->b, IR_AND, shared, again(m, m->first->src[!i], rest));
    }
    return 0;
}

/* (x & mask) | (y & ~mask)  ->  bitselect(mask, x, y) */
static IrRef bit_select(const Match *m, const IrInstr *kept, IrRef other)
{
    if (!are_masks(m) || m->bits != 32 || !target(m)->has_bit_fields ||
        !(seems_divergent(m, m->x) || seems_divergent(m, m->y)))
        return 0;
    const IrInstr *rest = producer(m->b, other);
    for (unsigned i = 0; i < 2; i++)
        for (unsigned k = 0; k < 2; k++)
            if (rule_are_inverse(m, rest->src[k], kept->src[i]))
                return ir_op3(m->b, IR_BITSELECT, kept->src[i], kept->src[!i], rest->src[!k]);
    return 0;
}

static IrRef rules_logic(const Match *m)
{
    RULE(m, KNOWN_MASK, known_mask(m));
    RULES(rules_binary(m));
    if (!m->by_constant)
        RULE(m, COMPLEMENT, complement(m));
    if (!may_build_integers(m, m->bits))
        return 0;
    RULE(m, DE_MORGAN, de_morgan(m));
    if (m->bits == 64)
        RULE(m, SPLIT_HALVES, rule_split_halves(m));
    return 0;
}

IrRef rules_and(const Match *m)
{
    RULES(rules_logic(m));
    if (!m->by_constant || !may_build_integers(m, m->bits))
        return 0;
    RULE(m, UNUSED_BITS, masked_source(m));
    RULE(m, FIELD_CHAIN, rule_field_chain(m));
    RULE(m, VARIABLE_FIELD, rule_variable_field(m));
    RULE(m, MERGE_MOVES, rule_merge_moves(m));
    return 0;
}

IrRef rules_or_xor(const Match *m)
{
    RULES(rules_logic(m));
    if (!may_build_integers(m, m->bits))
        return 0;
    if (m->by_constant) {
        RULE(m, XOR_TO_NOT, xor_to_not(m));
        return 0;
    }
    RULE(m, COMMON_MASK, common_mask(m));
    if (m->op == IR_OR)
        RULE(m, REUNITE, rule_reunite(m));
    RULE_EITHER_WAY(m, BIT_SELECT, bit_select);
    RULE_EITHER_WAY(m, FUNNEL, rule_funnel);
    RULE_EITHER_WAY(m, JOIN_HALVES, rule_join_halves);
    return 0;
}

/* !(x < y)  ->  x >= y, with the float compare that is true for a NaN where the first was not.
 * A branch that swaps its arms comes here too. */
static IrRef invert_compare(const Match *m)
{
    const IrInstr *compare = m->first;
    if (compare->op < IR_IEQ || compare->op > IR_FLTU)
        return 0;
    if (compare->op < IR_FEQ && !may_build_integers(m, ir_bits(m->b, compare->src[0])))
        return 0;
    return ir_op2(m->b, inverse_compare(compare->op), compare->src[0], compare->src[1]);
}

IrRef rules_not(const Match *m)
{
    /* ~~x  ->  x */
    RULE(m, DOUBLE_NOT, m->first->op == IR_NOT ? m->first->src[0] : 0);
    RULE(m, INVERT_COMPARE, invert_compare(m));
    return 0;
}
