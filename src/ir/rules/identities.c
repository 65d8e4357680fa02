/* The laws that integer operations of two sources share. */
#include "ir/rules/match.h"

static bool is_lattice(IrOp op)
{
    return op == IR_AND || op == IR_OR || (op >= IR_IMIN && op <= IR_UMAX);
}

static IrOp dual(IrOp op)
{
    switch (op) {
    case IR_AND: return IR_OR;
    case IR_OR: return IR_AND;
    case IR_IMIN: return IR_IMAX;
    case IR_IMAX: return IR_IMIN;
    case IR_UMIN: return IR_UMAX;
    default: return IR_UMIN;
    }
}

/* x + 0, x * 1, x & ~0, umin(x, ~0)  ->  x */
static IrRef identity(const Match *m)
{
    return m->c == ir_identity(m->op, m->bits) ? m->x : 0;
}

/* x * 0, x & 0, x | ~0, umin(x, 0)  ->  the constant */
static IrRef absorbing_constant(const Match *m)
{
    bool absorbs =
        is_lattice(m->op) ? m->c == ir_identity(dual(m->op), m->bits) : m->op == IR_IMUL && !m->c;
    return absorbs ? constant(m, m->c) : 0;
}

/* (x op A) op B  ->  x op (A op B) */
static IrRef merge_constants(const Match *m)
{
    if (!is_by_constant(m->first, m->op) || m->op == IR_ISUB || !may_build_integers(m, m->bits))
        return 0;
    return again(m, m->first->src[0], again(m, m->first->src[1], m->y));
}

/* x & x, min(x, x)  ->  x        x - x, x ^ x  ->  0 */
static IrRef same_sources(const Match *m)
{
    return is_lattice(m->op) ? m->x : m->op == IR_ISUB || m->op == IR_XOR ? constant(m, 0) : 0;
}

/* (x | y) & x, min(max(x, y), x)  ->  x        (x & y) & x  ->  x & y        (x ^ y) ^ x  ->  y */
static IrRef absorption(const Match *m, const IrInstr *inner, IrRef other)
{
    IrRef rest = other_source(inner, other);
    if (!rest)
        return 0;
    if (is_lattice(m->op))
        return inner->op == m->op ? m->x ^ m->y ^ other : inner->op == dual(m->op) ? other : 0;
    return m->op == IR_XOR && inner->op == IR_XOR ? rest : 0;
}

IrRef rules_binary(const Match *m)
{
    if (m->by_constant) {
        RULE(m, IDENTITY, identity(m));
        RULE(m, ABSORBING_CONSTANT, absorbing_constant(m));
        RULE(m, MERGE_CONSTANTS, merge_constants(m));
    } else if (m->x == m->y) {
        RULE(m, SAME_SOURCES, same_sources(m));
    } else {
        RULE_EITHER_WAY(m, ABSORPTION, absorption);
    }
    return 0;
}
