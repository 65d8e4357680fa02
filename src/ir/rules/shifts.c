/* Shifts and funnels. The IR takes a count modulo the size, as the hardware does for words. */
#include "ir/rules/match.h"

static unsigned count(const Match *m)
{
    return m->c & (m->bits - 1);
}

/* x << 0  ->  x        0 << n  ->  0        x >> A  ->  0, where x is small */
static IrRef known_shift(const Match *m)
{
    if (m->by_constant && !count(m))
        return m->x;
    uint64_t possible = bounds_of(m, m->x).possible;
    if (m->by_constant)
        possible = m->op == IR_SHL ? possible << count(m) : possible >> count(m);
    return possible & low_mask(m->bits) ? 0 : constant(m, 0);
}

/* x << (n & 31)  ->  x << n, but only if the mask keeps every bit that the shift reads */
static IrRef count_mask(const Match *m)
{
    if (m->by_constant)
        return m->c == count(m) ? 0 : again(m, m->x, ir_word(m->b, count(m)));
    IrRef source = rule_bypass(m, m->y, m->bits - 1);
    return source ? again(m, m->x, source) : 0;
}

/* (x << A) << B  ->  x << (A + B)        (x >> A) << A, (x << A) >> A  ->  x & mask */
static IrRef shift_chain(const Match *m)
{
    const IrInstr *inner = m->first;
    if (!ir_is_constant(inner->src[1]))
        return 0;
    if (inner->op == m->op) {
        unsigned total = count_of(m, inner) + count(m);
        if (total >= m->bits && m->op != IR_ISHR)
            return constant(m, 0);
        return again(m, inner->src[0], ir_word(m->b, min_u32(total, m->bits - 1)));
    }
    if (count_of(m, inner) != count(m))
        return 0;
    if (m->op == IR_SHL)
        return ir_op_constant(m->b, IR_AND, inner->src[0], ~low_mask(count(m)));
    bool clears_top = m->op == IR_USHR && inner->op == IR_SHL;
    return clears_top ? ir_op_constant(m->b, IR_AND, inner->src[0], low_mask(m->bits - count(m)))
                      : 0;
}

/* (x >> A) << B  ->  one shift, where the first drops only zeros; so too (x << A) >> B */
static IrRef lossless_shift(const Match *m)
{
    const IrInstr *inner = m->first;
    if (m->op == IR_ISHR || !is_by_constant(inner, m->op == IR_SHL ? IR_USHR : IR_SHL))
        return 0;
    unsigned back = count_of(m, inner);
    uint64_t dropped = inner->op == IR_USHR ? low_mask(back) : ~low_mask(m->bits - back);
    if (bounds_of(m, inner->src[0]).possible & dropped)
        return 0;
    return back > count(m) ? ir_op_constant(m->b, inner->op, inner->src[0], back - count(m))
                           : ir_op_constant(m->b, m->op, inner->src[0], count(m) - back);
}

/* (x * A) << B  ->  x * (A << B) */
static IrRef shift_product(const Match *m)
{
    if (!is_by_constant(m->first, IR_IMUL) || !has_one_use(m->first))
        return 0;
    return ir_op_constant(m->b, IR_IMUL, m->first->src[0], constant_of(m, m->first) << count(m));
}

/* (x & A) << B  ->  x << B, where the shift drops all that A clears */
static IrRef shifted_source(const Match *m)
{
    IrRef source = rule_bypass(m, m->x, low_mask(m->bits - count(m)));
    return source ? again(m, source, m->y) : 0;
}

/* (x + A) >> B  ->  (x >> B) + (A >> B), where the sum does not wrap and its low bits do not carry.
 * The copies of an unrolled loop then share the shift, and the constant can become an offset. */
static IrRef shift_sum(const Match *m)
{
    const IrInstr *sum = m->first;
    if (!is_by_constant(sum, IR_IADD) || !(sum->flags & IR_NO_WRAP))
        return 0;
    uint64_t low = low_mask(count(m));
    if ((constant_of(m, sum) & low) > low - (bounds_of(m, sum->src[0]).possible & low))
        return 0;
    return ir_op_constant(m->b, IR_IADD, again(m, sum->src[0], m->y),
                          constant_of(m, sum) >> count(m));
}

/* signed x >> n  ->  unsigned x >> n, where x is not negative */
static IrRef known_sign(const Match *m)
{
    return is_non_negative(m, m->x) ? ir_op2(m->b, IR_USHR, m->x, m->y) : 0;
}

static IrRef rules_left_by_constant(const Match *m)
{
    switch (m->first->op) {
    case IR_IADD: RULE(m, CONSTANT_OUTWARD, rule_scale_sum(m)); break;
    case IR_IMUL: RULE(m, MERGE_FACTORS, shift_product(m)); break;
    case IR_AND:
    case IR_OR:
    case IR_UBFE:
        RULE(m, UNUSED_BITS, shifted_source(m));
        RULE(m, PIECE_IN_PLACE, rule_piece_in_place(m));
        break;
    default: break;
    }
    return 0;
}

static IrRef rules_shift_by_constant(const Match *m)
{
    if (m->first->op >= IR_SHL && m->first->op <= IR_ISHR) {
        RULE(m, LOSSLESS_SHIFT, lossless_shift(m));
        RULE(m, SHIFT_CHAIN, shift_chain(m));
    }
    if (m->bits == 64)
        RULE(m, SPLIT_HALVES, rule_split_halves(m));
    if (m->op == IR_SHL)
        return rules_left_by_constant(m);
    RULE(m, FIELD_CHAIN, rule_field_chain(m));
    if (m->op == IR_USHR)
        RULE(m, SHIFT_SUM, shift_sum(m));
    return 0;
}

IrRef rules_shift(const Match *m)
{
    RULE(m, KNOWN_SHIFT, known_shift(m));
    if (!may_build_integers(m, m->bits))
        return 0;
    RULE(m, COUNT_MASK, count_mask(m));
    if (m->op == IR_ISHR)
        RULE(m, KNOWN_SIGN, known_sign(m));
    if (m->by_constant)
        RULES(rules_shift_by_constant(m));
    return m->op == IR_SHL ? rule_no_wrap(m) : 0;
}

/* Whether `rest` is 32 - n, or another multiple of 32 less n. */
static bool completes_word(const Match *m, IrRef rest, IrRef n)
{
    const IrInstr *def = producer(m->b, rest);
    return def->op == IR_ISUB && def->src[1] == n && ir_is_constant(def->src[0]) &&
           ir_value(m->b, def->src[0]) % 32 == 0;
}

/* x << A | y >> (32 - A)  ->  funnel(x, y, 32 - A)        x << n | x >> (32 - n)  ->  a rotate
 * With n = 0 both shifts give their whole source, so a variable count needs `|` and one source. */
IrRef rule_funnel(const Match *m, const IrInstr *left, IrRef other)
{
    if (left->op != IR_SHL || m->bits != 32)
        return 0;
    const IrInstr *right = producer(m->b, other);
    if (!target(m)->has_funnel && !(target(m)->has_rotate && left->src[0] == right->src[0]))
        return 0;
    if (right->op != IR_USHR || !(seems_divergent(m, m->x) || seems_divergent(m, m->y)))
        return 0;
    IrRef up = left->src[1];
    IrRef down = right->src[1];
    bool meet = ir_is_constant(up & down)
                    ? count_of(m, left) + count_of(m, right) == 32
                    : m->op == IR_OR && left->src[0] == right->src[0] &&
                          (completes_word(m, up, down) || completes_word(m, down, up));
    return meet ? ir_op3(m->b, IR_FUNNEL, left->src[0], right->src[0], down) : 0;
}
