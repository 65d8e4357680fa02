/* Sums and products. In a sum the constant ends up outermost, where it meets other constants and
 * address offsets, and uniform terms end up together, where the scalar unit adds them. */
#include "ir/rules/match.h"

/* ---- Sums ---- */

static bool subtracts(const IrInstr *def, IrRef ref)
{
    return def->op == IR_ISUB && def->src[1] == ref;
}

/* (x - y) + y  ->  x        (z + (x - y)) + y  ->  z + x */
static IrRef add_cancel(const Match *m, const IrInstr *term, IrRef other)
{
    if (subtracts(term, other))
        return term->src[0];
    for (unsigned i = 0; i < 2 && term->op == IR_IADD; i++) {
        const IrInstr *inner = producer(m->b, term->src[i]);
        if (subtracts(inner, other))
            return again(m, term->src[!i], inner->src[0]);
    }
    return 0;
}

/* (x + y) - y  ->  x        x - (x + y), (x - y) - x  ->  -y        x - (x - y)  ->  y
 * (x + y) - (x + z)  ->  y - z */
static IrRef subtract_cancel(const Match *m)
{
    const IrInstr *left = m->first;
    const IrInstr *right = m->second;
    if (left->op == IR_IADD && other_source(left, m->y))
        return other_source(left, m->y);
    if (right->op == IR_IADD && other_source(right, m->x))
        return integer_negate(m->b, other_source(right, m->x));
    if (left->op == IR_ISUB && left->src[0] == m->y)
        return integer_negate(m->b, left->src[1]);
    if (right->op == IR_ISUB && right->src[0] == m->x)
        return right->src[1];
    for (unsigned i = 0; i < 2 && left->op == IR_IADD && right->op == IR_IADD; i++)
        if (other_source(right, left->src[i]))
            return again(m, left->src[!i], other_source(right, left->src[i]));
    return 0;
}

/* x + -y  ->  x - y        x - -y  ->  x + y */
static IrRef add_negation(const Match *m, const IrInstr *term, IrRef other)
{
    IrOp opposite = m->op == IR_IADD ? IR_ISUB : IR_IADD;
    return is_negation(m, term) ? ir_op2(m->b, opposite, other, term->src[1]) : 0;
}

/* x - A  ->  x + -A        A - (x + B)  ->  (A - B) - x        (A - x) + B  ->  (A + B) - x */
static IrRef subtract_constant(const Match *m)
{
    if (m->op == IR_IADD)
        return m->first->op == IR_ISUB && ir_is_constant(m->first->src[0])
                   ? ir_op2(m->b, IR_ISUB, again(m, m->first->src[0], m->y), m->first->src[1])
                   : 0;
    if (m->by_constant)
        return ir_op_constant(m->b, IR_IADD, m->x, -m->c);
    return ir_is_constant(m->x) && is_by_constant(m->second, IR_IADD)
               ? again(m, again(m, m->x, m->second->src[1]), m->second->src[0])
               : 0;
}

/* (x + A) + y  ->  (x + y) + A */
static IrRef constant_outward(const Match *m, const IrInstr *sum, IrRef other)
{
    if (!is_by_constant(sum, IR_IADD) || !has_one_use(sum))
        return 0;
    return again(m, again(m, sum->src[0], other), sum->src[1]);
}

/* (x + u) + v  ->  x + (u + v), where only x is divergent; so too products */
static IrRef group_uniform(const Match *m, const IrInstr *sum, IrRef other)
{
    if (sum->op != m->op || !has_one_use(sum) || seems_divergent(m, other) ||
        (m->op == IR_IADD && ir_is_constant(sum->src[1])))
        return 0;
    unsigned divergent = seems_divergent(m, sum->src[1]);
    if (seems_divergent(m, sum->src[0]) == divergent)
        return 0;
    return again(m, sum->src[divergent], again(m, sum->src[!divergent], other));
}

typedef struct {
    IrRef base;
    uint64_t factor;
} Multiple;

static Multiple as_multiple(const Match *m, IrRef ref, const IrInstr *def)
{
    if (is_by_constant(def, IR_IMUL))
        return (Multiple){def->src[0], constant_of(m, def)};
    if (is_by_constant(def, IR_SHL))
        return (Multiple){def->src[0], 1ULL << count_of(m, def)};
    return (Multiple){ref, 1};
}

/* x * A + x * B  ->  x * (A + B), where that takes no more multiplies */
static IrRef collect_multiples(const Match *m)
{
    IrRef base = m->first->src[0];
    if (base != m->second->src[0] && base != m->y && m->x != m->second->src[0])
        return 0;
    Multiple left = as_multiple(m, m->x, m->first);
    Multiple right = as_multiple(m, m->y, m->second);
    if (left.base != right.base || m->x == m->y)
        return 0;
    uint64_t factor = m->op == IR_IADD ? left.factor + right.factor : left.factor - right.factor;
    bool multiply_dies = (m->first->op == IR_IMUL && has_one_use(m->first)) ||
                         (m->second->op == IR_IMUL && has_one_use(m->second));
    if (!multiply_dies && !is_power_of_two(factor & low_mask(m->bits)))
        return 0;
    return ir_op_constant(m->b, IR_IMUL, left.base, factor);
}

/* x - (x & A)  ->  x & ~A */
static IrRef subtract_masked(const Match *m)
{
    if (!is_by_constant(m->second, IR_AND) || m->second->src[0] != m->x)
        return 0;
    return ir_op_constant(m->b, IR_AND, m->x, ~constant_of(m, m->second));
}

/* dot(x, y, 0) + z  ->  dot(x, y, z) */
static IrRef dot_accumulate(const Match *m, const IrInstr *dot, IrRef other)
{
    if (!has_one_use(dot) || !ir_is_value(m->b, dot->src[2], 0))
        return 0;
    return ir_op3(m->b, dot->op, dot->src[0], dot->src[1], other);
}

/* (p ? x : 0) + (p ? 0 : y)  ->  p ? x : y */
static IrRef add_selects(const Match *m, const IrInstr *select, IrRef other)
{
    const IrInstr *twin = producer(m->b, other);
    if (twin->op != IR_SELECT || twin->src[0] != select->src[0] ||
        !ir_is_value(m->b, select->src[2], 0) || !ir_is_value(m->b, twin->src[1], 0))
        return 0;
    return ir_select(m->b, select->src[0], select->src[1], twin->src[2]);
}

/* Promises IR_NO_WRAP where the sources' ranges prove it. */
IrRef rule_no_wrap(const Match *m)
{
    if (m->bits > 32 || m->instr->flags & IR_NO_WRAP || !is_on(m, SWITCH_NO_WRAP))
        return 0;
    uint64_t x = bounds_of(m, m->x).max;
    if (x == UINT32_MAX)
        return 0;
    uint64_t y = bounds_of(m, m->y).max;
    uint64_t max = m->op == IR_IADD   ? x + y
                   : m->op == IR_IMUL ? x * y
                                      : x << min_u32(y, m->bits - 1);
    if (!(max >> m->bits)) {
        m->instr->flags |= IR_NO_WRAP;
        count_rule(m, SWITCH_NO_WRAP);
    }
    return 0;
}

/* The rules for one term of a sum. */
static inline IrRef rules_term(const Match *m, const IrInstr *term, IrRef other)
{
    switch (term->op) {
    case IR_ISUB:
        RULE(m, ADD_CANCEL, add_cancel(m, term, other));
        RULE(m, ADD_NEGATION, add_negation(m, term, other));
        break;
    case IR_IADD:
        RULE(m, ADD_CANCEL, add_cancel(m, term, other));
        RULE(m, CONSTANT_OUTWARD, constant_outward(m, term, other));
        RULE(m, GROUP_UNIFORM, group_uniform(m, term, other));
        break;
    case IR_SELECT: RULE(m, ADD_SELECTS, add_selects(m, term, other)); break;
    case IR_UDOT:
    case IR_SDOT:
    case IR_SUDOT: RULE(m, DOT_ACCUMULATE, dot_accumulate(m, term, other)); break;
    default: break;
    }
    return 0;
}

IrRef rules_add(const Match *m)
{
    if (m->by_constant)
        RULES(rules_binary(m));
    if (!may_build_integers(m, m->bits))
        return 0;
    if (m->by_constant) {
        RULE(m, SUBTRACT_CONSTANT, subtract_constant(m));
    } else {
        RULES(rules_term(m, m->first, m->y));
        RULES(rules_term(m, m->second, m->x));
        RULE(m, COLLECT_MULTIPLES, collect_multiples(m));
    }
    return rule_no_wrap(m);
}

IrRef rules_subtract(const Match *m)
{
    RULES(rules_binary(m));
    if (!may_build_integers(m, m->bits))
        return 0;
    RULE(m, SUBTRACT_CONSTANT, subtract_constant(m));
    RULE(m, ADD_CANCEL, subtract_cancel(m));
    RULE(m, ADD_NEGATION, add_negation(m, m->second, m->x));
    RULE(m, SUBTRACT_MASKED, subtract_masked(m));
    RULE(m, COLLECT_MULTIPLES, collect_multiples(m));
    return 0;
}

/* ---- Products ---- */

/* x * 2^A  ->  x << A        x * -1  ->  -x */
static IrRef multiply_to_shift(const Match *m)
{
    if (is_power_of_two(m->c))
        return ir_op_constant(m->b, IR_SHL, m->x, lowest_bit(m->c));
    return m->c == low_mask(m->bits) ? integer_negate(m->b, m->x) : 0;
}

/* (x << A) * B  ->  x * (B << A) */
static IrRef multiply_shifted(const Match *m)
{
    if (!is_by_constant(m->first, IR_SHL))
        return 0;
    return again(m, m->first->src[0], constant(m, m->c << count_of(m, m->first)));
}

/* x * (2^A + 1)  ->  (x << A) + x: one fast vector instruction, where x is too wide for a 24-bit
 * multiply. It waits until the factors that SPIR-V spells out have merged. */
static IrRef multiply_to_add(const Match *m)
{
    if (m->bits != 32 || m->c < 3 || !is_power_of_two(m->c - 1) || !seems_divergent(m, m->x) ||
        !(bounds_of(m, m->x).max >> 24) || m->b->shader->phase == IR_PHASE_READ)
        return 0;
    return ir_op2(m->b, IR_IADD, ir_op_constant(m->b, IR_SHL, m->x, highest_bit(m->c)), m->x);
}

/* (x + A) * B  ->  x * B + A * B; so too a shift */
IrRef rule_scale_sum(const Match *m)
{
    const IrInstr *sum = m->first;
    if (!is_by_constant(sum, IR_IADD) || !has_one_use(sum) || m->bits != 32)
        return 0;
    return ir_op2(m->b, IR_IADD, again(m, sum->src[0], m->y), again(m, sum->src[1], m->y));
}

/* x * (p ? 1 : 0)  ->  p ? x : 0 */
static IrRef multiply_boolean(const Match *m, const IrInstr *select, IrRef other)
{
    if (select->op != IR_SELECT || !ir_is_constant(select->src[1] & select->src[2]) ||
        (ir_value(m->b, select->src[1]) | ir_value(m->b, select->src[2])) != 1)
        return 0;
    return ir_select(m->b, select->src[0], again(m, other, select->src[1]),
                     again(m, other, select->src[2]));
}

IrRef rules_multiply(const Match *m)
{
    if (m->by_constant)
        RULES(rules_binary(m));
    if (!may_build_integers(m, m->bits))
        return 0;
    if (m->by_constant) {
        RULE(m, MULTIPLY_TO_SHIFT, multiply_to_shift(m));
        RULE(m, MERGE_FACTORS, multiply_shifted(m));
        RULE(m, CONSTANT_OUTWARD, rule_scale_sum(m));
    } else {
        RULE_EITHER_WAY(m, MULTIPLY_BOOLEAN, multiply_boolean);
    }
    RULE_EITHER_WAY(m, GROUP_UNIFORM, group_uniform);
    if (m->by_constant)
        RULE(m, MULTIPLY_TO_ADD, multiply_to_add(m));
    return rule_no_wrap(m);
}

/* high(x * y)  ->  0, where the product is small        high(x * 2^A)  ->  x >> (size - A) */
static IrRef known_high_product(const Match *m)
{
    bool is_signed = m->op == IR_IMUL_HIGH;
    unsigned __int128 max = (unsigned __int128)bounds_of(m, m->x).max * bounds_of(m, m->y).max;
    if (!max || (!(max >> m->bits) &&
                 (!is_signed || (is_non_negative(m, m->x) && is_non_negative(m, m->y)))))
        return constant(m, 0);
    if (is_signed || !m->by_constant || !is_power_of_two(m->c) || !may_build_integers(m, m->bits))
        return 0;
    return ir_op_constant(m->b, IR_USHR, m->x, m->bits - lowest_bit(m->c));
}

IrRef rules_multiply_high(const Match *m)
{
    RULE(m, KNOWN_HIGH_PRODUCT, known_high_product(m));
    return 0;
}

/* abs(abs(x)), abs(-x)  ->  abs(x)        abs(x)  ->  x, where x is not negative */
static IrRef needless_abs(const Match *m)
{
    if (m->first->op == IR_IABS || is_non_negative(m, m->x))
        return m->x;
    return is_negation(m, m->first) && may_build_integers(m, m->bits)
               ? again(m, m->first->src[1], 0)
               : 0;
}

IrRef rules_abs(const Match *m)
{
    RULE(m, NEEDLESS_ABS, needless_abs(m));
    return 0;
}
