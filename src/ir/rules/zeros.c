/* Products with zero, which matrices that are written out are full of. x * 0 is a NaN unless x is
 * finite, so it has to stay. But it only tells that one thing, and need not tell it twice. Here a
 * "probe" is such a product, or a sum of them: a zero or a NaN. */
#include "ir/rules/match.h"

enum { DEPTH = 4 };

static bool is_zero_product(const Match *m, const IrInstr *def)
{
    return is_by_constant(def, IR_FMUL) && !(constant_of(m, def) & ~sign_bit(def->bits));
}

static bool is_probe(const Match *m, const IrInstr *def, unsigned depth)
{
    return is_zero_product(m, def) ||
           (depth && def->op == IR_FADD && is_probe(m, producer(m->b, def->src[1]), depth - 1) &&
            is_probe(m, producer(m->b, def->src[0]), depth - 1));
}

static bool is_wave(const IrInstr *def)
{
    return def->op == IR_FSIN || def->op == IR_FCOS;
}

/* Whether the value is a NaN whenever x is not finite. */
static bool shows(const Match *m, IrRef value, IrRef x, unsigned depth)
{
    const IrInstr *def = producer(m->b, value);
    if ((is_wave(def) || is_zero_product(m, def)) && def->src[0] == x)
        return true;
    bool passes_nan = def->op >= IR_FNEG && def->op <= IR_FFMA;
    for (uint32_t i = 0; passes_nan && depth && i < def->source_count; i++)
        if (shows(m, def->src[i], x, depth - 1))
            return true;
    return false;
}

static IrRef probe_of(const Match *m, IrRef x)
{
    return ir_op2(m->b, IR_FMUL, x, constant(m, 0));
}

/* -x * 0, |x| * 0, sin(x) * 0, cos(x) * 0, x * -0  ->  x * 0        probe * 0  ->  probe */
IrRef rule_zero_product(const Match *m)
{
    const IrInstr *def = m->first;
    if (!m->by_constant || m->c & ~sign_bit(m->bits) || !zero_may_change_sign(m, m->bits))
        return 0;
    if (is_probe(m, def, DEPTH))
        return m->x;
    if (is_wave(def) || def->op == IR_FNEG || def->op == IR_FABS)
        return probe_of(m, def->src[0]);
    return m->c ? probe_of(m, m->x) : 0;
}

/* y + x * 0  ->  y, where y is already a NaN unless x is finite
 * y + (p + q)  ->  y + q, where the probe p is such a term */
IrRef rule_zero_term(const Match *m, const IrInstr *term, IrRef other)
{
    if (term->op != IR_FMUL && term->op != IR_FADD)
        return 0;
    if (!zero_may_change_sign(m, m->bits) || m->b->shader->float_mode.flush_denormals & m->bits)
        return 0;
    if (is_zero_product(m, term))
        return shows(m, other, term->src[0], DEPTH) ? other : 0;
    for (unsigned i = 0; i < 2 && term->op == IR_FADD; i++) {
        const IrInstr *part = producer(m->b, term->src[i]);
        if (is_zero_product(m, part) && shows(m, other, part->src[0], DEPTH))
            return again(m, other, term->src[!i]);
    }
    return 0;
}
