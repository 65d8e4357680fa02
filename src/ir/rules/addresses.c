/* Addresses. Constants move into the access's offset, so that neighbouring accesses share one
 * address. These rules improve the instruction where it stands. */
#include "ir/rules/match.h"

enum { MAX_VISITS = 24, MAX_OFFSET = INT32_MAX };

/* A value as `rest + constant`. The rest is 0 where nothing is left. */
typedef struct {
    IrRef rest;
    uint64_t constant;
} Split;

/* How well a split must add up: in all but its `spare` highest bits, which a later shift drops, or
 * as whole numbers. Every part is then no greater than the whole, so the rest cannot wrap either.
 */
enum { WHOLE_NUMBERS = -1 };

typedef struct {
    const Match *m;
    bool builds; /* a first walk only finds the constant */
    unsigned visits;
} Walk;

static Split split_instr(Walk *walk, IrRef ref, const IrInstr *def, int spare);

static inline Split split(Walk *walk, IrRef ref, int spare)
{
    const IrInstr *def = producer(walk->m->b, ref);
    if (ir_is_constant(ref))
        return (Split){0, def->constant};
    return def->flags & IR_HAS_TERM ? split_instr(walk, ref, def, spare) : (Split){ref, 0};
}

static Split split_sum(Walk *walk, IrRef ref, const IrInstr *def, int spare)
{
    Split left = split(walk, def->src[0], spare);
    Split right = split(walk, def->src[1], spare);
    uint64_t sum = left.constant + right.constant;
    if (!sum || !walk->builds)
        return (Split){ref, sum};
    bool both = left.rest && right.rest;
    return (Split){
        both ? ir_op2(walk->m->b, IR_IADD, left.rest, right.rest) : left.rest | right.rest, sum};
}

/* For an operation that passes on a constant in its first source, unless it cuts bits off that. */
static Split split_through(Walk *walk, IrRef ref, const IrInstr *def, int spare)
{
    const Match *m = walk->m;
    Split inner = split(walk, def->src[0], spare);
    uint64_t moved = inner.constant & low_mask(def->bits);
    switch (moved ? def->op : IR_NOP) {
    case IR_SHL: moved <<= count_of(m, def); break;
    case IR_IMUL: moved *= constant_of(m, def); break;
    case IR_USHR: moved = moved & low_mask(count_of(m, def)) ? 0 : moved >> count_of(m, def); break;
    case IR_AND: moved = moved & ~constant_of(m, def) ? 0 : moved; break;
    default: break;
    }
    if (!moved || !walk->builds)
        return (Split){ref, moved};
    IrRef first = inner.rest ? inner.rest : ir_constant(m->b, ir_bits(m->b, def->src[0]), 0);
    return (Split){ir_op(m->b, def->op, def->bits, first, def->src[1], 0), moved};
}

static Split split_instr(Walk *walk, IrRef ref, const IrInstr *def, int spare)
{
    const Match *m = walk->m;
    bool whole = spare == WHOLE_NUMBERS;
    bool adds_up = !whole || def->flags & IR_NO_WRAP;
    bool by_constant = ir_is_constant(def->src[1]);
    uint64_t c = by_constant ? constant_of(m, def) : 0;
    int count = (int)(c & (def->bits - 1));
    switch (++walk->visits > MAX_VISITS ? IR_NOP : def->op) {
    case IR_OR:
        adds_up = !(bounds_of(m, def->src[0]).possible & bounds_of(m, def->src[1]).possible);
        __attribute__((fallthrough));
    case IR_IADD:
        if (adds_up)
            return split_sum(walk, ref, def, spare);
        break;
    case IR_ISUB:
        if (!whole)
            return split_through(walk, ref, def, spare);
        break;
    case IR_IMUL: count = c ? (int)lowest_bit(c) : 0; __attribute__((fallthrough));
    case IR_SHL:
        if (by_constant && adds_up)
            return split_through(walk, ref, def, whole ? spare : spare + count);
        break;
    case IR_USHR:
        if (by_constant)
            return split_through(walk, ref, def, spare < count ? WHOLE_NUMBERS : spare - count);
        break;
    case IR_AND:
        if (is_power_of_two(-c & low_mask(def->bits)))
            return split_through(walk, ref, def, spare);
        break;
    case IR_ZEXT: return split_through(walk, ref, def, WHOLE_NUMBERS);
    default: break;
    }
    return (Split){ref, 0};
}

/* load((i + A) * 4 + base)  ->  load(i * 4 + base) with an offset of A * 4
 *
 * No hardware has an offset below zero for every space, so such a one stays in the address. */
static void move_offset(const Match *m)
{
    IrAccess *access = &m->instr->access;
    unsigned bits = access->space == IR_SPACE_GLOBAL ? 64 : 32;
    bool wraps = access->space != IR_SPACE_BUFFER || !m->b->shader->unchecked_buffers;
    int spare = wraps ? 0 : WHOLE_NUMBERS;
    uint64_t moved = split(&(Walk){m, false, 0}, m->x, spare).constant;
    uint64_t offset = (moved + access->offset) & low_mask(bits);
    if (offset == access->offset || offset > MAX_OFFSET)
        return;
    IrRef rest = split(&(Walk){m, true, 0}, m->x, spare).rest;
    m->instr->src[0] = rest ? rest : ir_constant(m->b, bits, 0);
    access->offset = (uint32_t)offset;
    count_rule(m, SWITCH_ADDRESS_OFFSET);
}

/* load(i << 4) with an offset of 8  ->  aligned to 8 */
static void raise_alignment(const Match *m)
{
    IrAccess *access = &m->instr->access;
    uint64_t possible = bounds_of(m, m->instr->src[0]).possible | access->offset | IR_MAX_ALIGN;
    unsigned align = 1U << lowest_bit(possible);
    if (align > access->align) {
        access->align = align;
        count_rule(m, SWITCH_KNOWN_ALIGNMENT);
    }
}

IrRef rules_memory(const Match *m)
{
    /* Legalisation puts back into the address what the hardware's offset cannot hold. */
    bool has_term = m->first->flags & IR_HAS_TERM || m->first->op == IR_CONSTANT;
    if (has_term && is_on(m, SWITCH_ADDRESS_OFFSET) && !is_legalised(m))
        move_offset(m);
    if (m->instr->access.align < IR_MAX_ALIGN && is_on(m, SWITCH_KNOWN_ALIGNMENT))
        raise_alignment(m);
    return 0;
}
