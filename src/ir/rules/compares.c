/* Integer compares. Each opcode is followed by its inverse, so rules speak of `==` and `<`. */
#include "ir/rules/match.h"

static bool is_inverted(const Match *m)
{
    return (m->op - IR_IEQ) & 1;
}

static bool is_equality(const Match *m)
{
    return m->op <= IR_INE;
}

/* The result, given that of `==` or `<`. */
static IrRef decided(const Match *m, bool holds)
{
    return constant(m, holds != is_inverted(m));
}

typedef struct {
    uint64_t low, high;
} Range;

/* In the compare's order: a signed range is moved up by half, which makes it an unsigned one. */
static Range range_of(const Match *m, IrRef ref)
{
    unsigned bits = ir_bits(m->b, ref);
    uint64_t flip = m->op == IR_ILT || m->op == IR_IGE ? sign_bit(bits) : 0;
    uint64_t max = bounds_of(m, ref).max;
    if (ir_is_constant(ref))
        return (Range){max ^ flip, max ^ flip};
    return max & flip ? (Range){0, low_mask(bits)} : (Range){flip, max ^ flip};
}

/* x < y, x == A  ->  true or false, where the known bits and ranges decide it */
static IrRef known_compare(const Match *m)
{
    if (is_equality(m)) {
        Bounds x = bounds_of(m, m->x);
        return m->by_constant && (m->c > x.max || m->c & ~x.possible) ? decided(m, false) : 0;
    }
    Range x = range_of(m, m->x);
    Range y = range_of(m, m->y);
    return x.high < y.low ? decided(m, true) : x.low >= y.high ? decided(m, false) : 0;
}

/* x < 1  ->  x == 0        0 < x  ->  x != 0, unsigned */
static IrRef compare_to_zero(const Match *m)
{
    if (m->op != IR_ULT && m->op != IR_UGE)
        return 0;
    if (m->by_constant && m->c == 1)
        return ir_op_constant(m->b, is_inverted(m) ? IR_INE : IR_IEQ, m->x, 0);
    return ir_is_value(m->b, m->x, 0) ? ir_op2(m->b, is_inverted(m) ? IR_IEQ : IR_INE, m->y, m->x)
                                      : 0;
}

/* x - y == 0, (x ^ y) == 0  ->  x == y        x + A == B  ->  x == B - A
 * Sums wrap, so an order does not survive this. */
static IrRef compare_difference(const Match *m)
{
    const IrInstr *def = m->first;
    if (!is_equality(m) || !m->by_constant || !has_one_use(def))
        return 0;
    if (is_by_constant(def, IR_IADD))
        return ir_op_constant(m->b, m->op, def->src[0], m->c - constant_of(m, def));
    bool is_difference = def->op == IR_ISUB || def->op == IR_XOR;
    return is_difference && !m->c ? again(m, def->src[0], def->src[1]) : 0;
}

/* A < (p ? B : C)  ->  p ? A < B : A < C; fold-select has the other order */
static IrRef compare_select(const Match *m)
{
    const IrInstr *select = m->second;
    if (select->op != IR_SELECT || !ir_is_constant(m->x & select->src[1] & select->src[2]))
        return 0;
    return ir_select(m->b, select->src[0], again(m, m->x, select->src[1]),
                     again(m, m->x, select->src[2]));
}

IrRef rules_compare(const Match *m)
{
    RULE(m, SAME_SOURCES, m->x == m->y ? decided(m, is_equality(m)) : 0);
    RULE(m, KNOWN_COMPARE, known_compare(m));
    RULE(m, FOLD_SELECT, compare_select(m));
    if (!may_build_integers(m, ir_bits(m->b, m->x)))
        return 0;
    RULE(m, COMPARE_TO_ZERO, compare_to_zero(m));
    RULE(m, COMPARE_DIFFERENCE, compare_difference(m));
    if (is_equality(m))
        RULE(m, TEST_IN_PLACE, rule_test_in_place(m));
    RULE(m, NARROW_SOURCES, rule_narrow_sources(m));
    return 0;
}
