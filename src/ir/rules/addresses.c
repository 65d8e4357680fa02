/* Addresses. Constants move into the access's offset, so that neighbouring accesses share one
 * address. These rules improve the instruction where it stands. */
#include "ir/rules/match.h"

enum { MAX_ADDRESS_DEPTH = 6, MAX_ALIGN = 16, MAX_OFFSET = INT32_MAX };

/* A value as `rest + constant`. The rest is 0 where nothing is left. */
typedef struct {
    IrRef rest;
    uint64_t constant;
} Split;

typedef struct {
    const Match *m;
    bool builds; /* a first walk only finds the constant */
} Walk;

static bool adds(const Match *m, const IrInstr *def)
{
    return def->op == IR_IADD || (def->op == IR_OR && !(bounds_of(m, def->src[0]).possible &
                                                        bounds_of(m, def->src[1]).possible));
}

/* Under an extension the parts must add up as whole numbers: `exact` passes only what cannot wrap.
 * Every part is then no greater than the whole, so the rest cannot wrap either. */
static Split split(const Walk *walk, IrRef ref, unsigned depth, bool exact)
{
    const Match *m = walk->m;
    if (ir_is_constant(ref))
        return (Split){0, ir_value(m->b, ref)};
    const IrInstr *def = producer(m->b, ref);
    bool is_sum = adds(m, def);
    bool extends = def->op == IR_ZEXT;
    bool scales = is_by_constant(def, IR_SHL) || is_by_constant(def, IR_IMUL);
    bool may_wrap = def->op != IR_OR && !extends && !(def->flags & IR_NO_WRAP);
    if (!depth || !(is_sum || extends || scales) || (exact && may_wrap))
        return (Split){ref, 0};

    Split left = split(walk, def->src[0], depth - 1, exact || extends);
    Split right = is_sum ? split(walk, def->src[1], depth - 1, exact) : (Split){def->src[1], 0};
    uint64_t sum = left.constant + right.constant;
    if (scales)
        sum = def->op == IR_SHL ? sum << count_of(m, def) : sum * constant_of(m, def);
    if (!sum || !walk->builds)
        return (Split){ref, sum};
    if (!left.rest || (is_sum && !right.rest))
        return (Split){is_sum ? left.rest | right.rest : 0, sum};
    return (Split){ir_op(m->b, is_sum ? IR_IADD : def->op, def->bits, left.rest, right.rest, 0),
                   sum};
}

/* load((i + A) * 4 + base)  ->  load(i * 4 + base) with an offset of A * 4
 *
 * No hardware has an offset below zero for every space, so such a one stays in the address. */
static void move_offset(const Match *m)
{
    IrAccess *access = &m->instr->access;
    unsigned bits = access->space == IR_SPACE_GLOBAL ? 64 : 32;
    uint64_t moved = split(&(Walk){m, false}, m->x, MAX_ADDRESS_DEPTH, false).constant;
    uint64_t offset = (moved + access->offset) & low_mask(bits);
    if (offset == access->offset || offset > MAX_OFFSET)
        return;
    IrRef rest = split(&(Walk){m, true}, m->x, MAX_ADDRESS_DEPTH, false).rest;
    m->instr->src[0] = rest ? rest : ir_constant(m->b, bits, 0);
    access->offset = (uint32_t)offset;
    count_rule(m, SWITCH_ADDRESS_OFFSET);
}

/* load(i << 4) with an offset of 8  ->  aligned to 8 */
static void raise_alignment(const Match *m)
{
    IrAccess *access = &m->instr->access;
    uint64_t possible = bounds_of(m, m->instr->src[0]).possible | access->offset | MAX_ALIGN;
    unsigned align = 1U << lowest_bit(possible);
    if (align > access->align) {
        access->align = align;
        count_rule(m, SWITCH_KNOWN_ALIGNMENT);
    }
}

IrRef rules_memory(const Match *m)
{
    /* Legalisation puts back into the address what the hardware's offset cannot hold. */
    if (is_on(m, SWITCH_ADDRESS_OFFSET) && !is_legalised(m))
        move_offset(m);
    if (is_on(m, SWITCH_KNOWN_ALIGNMENT))
        raise_alignment(m);
    return 0;
}
