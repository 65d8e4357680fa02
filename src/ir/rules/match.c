/* The questions about a value that look into its producer. */
#include "ir/rules/match.h"

Bounds rule_wide_bounds(const Match *m, const IrInstr *def)
{
    return def->op == IR_ZEXT ? bounds_of(m, def->src[0]) : (Bounds){UINT64_MAX, UINT64_MAX};
}

static unsigned sign_bits_of_constant(uint64_t value, unsigned bits)
{
    int64_t extended = sign_extend(value, bits);
    return bits - highest_bit(2 * (uint64_t)(extended < 0 ? ~extended : extended) + 1);
}

unsigned rule_sign_bits(const Match *m, IrRef ref)
{
    const IrInstr *def = producer(m->b, ref);
    unsigned bits = ir_bits(m->b, ref);
    if (def->op == IR_SEXT)
        return bits - ir_bits(m->b, def->src[0]) + 1;
    if (is_by_constant(def, IR_ISHR))
        return count_of(m, def) + 1;
    if (def->op == IR_IBFE && ir_is_constant(def->src[2]))
        return min_u32(33 - (ir_value(m->b, def->src[2]) & 31), 32);
    if (def->op == IR_IMED3 && ir_is_constant(def->src[1] & def->src[2]))
        return min_u32(rule_sign_bits(m, def->src[1]), rule_sign_bits(m, def->src[2]));
    bool bounded = ir_is_constant(ref) || is_non_negative(m, ref);
    return bounded ? sign_bits_of_constant(bounds_of(m, ref).max, bits) : 1;
}

/* In a sum the bits below the wanted ones matter too, unless they cannot carry. */
static uint64_t bits_that_reach(const Match *m, const IrInstr *sum, uint64_t wanted)
{
    uint64_t below = (wanted & -wanted) - 1;
    uint64_t x = bounds_of(m, sum->src[0]).possible;
    uint64_t y = bounds_of(m, sum->src[1]).possible;
    bool carries = sum->op == IR_ISUB || x & y & below;
    return low_mask(highest_bit(wanted | 1) + 1) & (carries ? UINT64_MAX : ~below);
}

IrRef rule_bypass(const Match *m, IrRef ref, uint64_t wanted)
{
    const IrInstr *def = producer(m->b, ref);
    switch (def->op) {
    case IR_AND:
        return ir_is_constant(def->src[1]) && !(wanted & ~constant_of(m, def)) ? def->src[0] : 0;
    case IR_IADD:
    case IR_ISUB: wanted = bits_that_reach(m, def, wanted); break;
    case IR_OR:
    case IR_XOR: break;
    default: return 0;
    }
    if (!(bounds_of(m, def->src[1]).possible & wanted))
        return def->src[0];
    return def->op != IR_ISUB && !(bounds_of(m, def->src[0]).possible & wanted) ? def->src[1] : 0;
}

bool rule_are_inverse(const Match *m, IrRef x, IrRef y)
{
    const IrInstr *first = producer(m->b, x);
    const IrInstr *second = producer(m->b, y);
    if (ir_is_constant(x & y))
        return (first->constant ^ second->constant) == low_mask(first->bits);
    if (first->op >= IR_IEQ && first->op <= IR_FLTU && second->op == inverse_compare(first->op))
        return first->src[0] == second->src[0] && first->src[1] == second->src[1];
    return (first->op == IR_NOT && first->src[0] == y) ||
           (second->op == IR_NOT && second->src[0] == x);
}
