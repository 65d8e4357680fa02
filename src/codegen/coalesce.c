/* Chooses registers so that moves are needless: a value is computed in the register of the phi that
 * it feeds, or in its slot of the tuple that will want it. All of this is preference; the allocator
 * is right whatever is chosen.
 *
 * The first member of a row to be defined places it. The row's other registers are then wished for,
 * and unrelated values keep out of those while there is room elsewhere.
 */
#include "codegen/allocator.h"

static MirTemp find_root(Preference *preferences, MirTemp temp)
{
    MirTemp root = temp;
    while (preferences[root].parent)
        root = preferences[root].parent;
    while (temp != root) {
        MirTemp parent = preferences[temp].parent;
        preferences[temp].parent = root;
        temp = parent;
    }
    return root;
}

static void join_classes(Preference *preferences, MirTemp phi, MirTemp source)
{
    MirTemp root = find_root(preferences, phi);
    MirTemp other = find_root(preferences, source);
    preferences[root].has_phis = true;
    if (source && !preferences[other].is_live)
        preferences[other].parent = root;
}

static void cover_member(Allocator *a, MirTemp member)
{
    MirSpan *spans = a->mir->spans;
    MirTemp root = find_root(a->preferences, member);
    spans[root] = mir_spans_hull(spans[root], spans[member]);
}

static void mark_live(Allocator *a, const MirNode *node, bool is_live)
{
    for (uint32_t i = 0; i < node->live_count; i++)
        a->preferences[a->graph->live.items[node->first_live + i]].is_live = is_live;
    for (uint32_t i = 0; i < node->phi_count; i++)
        a->preferences[find_root(a->preferences, a->graph->phis.items[node->first_phi + i].temp)]
            .is_live = is_live;
}

/* A source that lives on beside its phi, or is one with another phi there,
 * needs its own register. */
static void join_sources(Allocator *a, const MirNode *node)
{
    const MirGraph *graph = a->graph;
    mark_live(a, node, true);
    for (uint32_t e = node->first_in; e; e = graph->edges.items[e].next_in)
        for (uint32_t i = 0; i < node->phi_count; i++) {
            MirTemp source = graph->sources.items[graph->edges.items[e].first_source + i];
            join_classes(a->preferences, graph->phis.items[node->first_phi + i].temp,
                         a->preferences[source].is_live ? 0 : source);
        }
    mark_live(a, node, false);
}

static void group_phis(Allocator *a)
{
    const MirGraph *graph = a->graph;
    for (uint32_t block = 0; block < a->mir->blocks.count; block++)
        if (mir_node(a->mir, a->file, block)->phi_count)
            join_sources(a, mir_node(a->mir, a->file, block));
    for (uint32_t i = 0; i < graph->sources.count; i++)
        cover_member(a, graph->sources.items[i]);
    for (uint32_t i = 0; i < graph->phis.count; i++)
        cover_member(a, graph->phis.items[i].temp);
}

void coalesce_prepare(Allocator *a)
{
    a->preferences = NEW_ZEROED(a->mir->context, Preference, a->mir->temps.count);
    group_phis(a);
    if (!a->mir->switches->off[SWITCH_COALESCE_PAYLOADS])
        rows_plan(a);
}

static MirSpan span_of(const Allocator *a, MirTemp temp)
{
    return a->mir->spans[coalesce_root(a, temp)];
}

/* ---- Wishes ---- */

static void reserve(Allocator *a, unsigned reg, MirSpan span)
{
    MirSpan *wanted = &a->wanted[reg];
    if (set_has(&a->wished, reg) && wanted->dies > a->position)
        span = mir_spans_hull(span, *wanted);
    *wanted = span;
    set_add(&a->wished, reg);
}

/* The moves that it would take to have a register over a span, in halves. */
static unsigned clash(const Allocator *a, unsigned reg, MirSpan span)
{
    if (!set_has(&a->free, reg) && mir_spans_meet(span_of(a, a->holder[reg]), span))
        return 2;
    return set_has(&a->wished, reg) && a->wanted[reg].dies > a->position &&
           mir_spans_meet(a->wanted[reg], span);
}

/* Free, not wished for, and not kept for the end of the thread. */
static inline uint64_t unclaimed_word(const Allocator *a, unsigned i)
{
    uint64_t high = a->keeps_high ? a->registers->high.words[i] : 0;
    return a->free.words[i] & a->open.words[i] & ~(a->locked.words[i] | a->wished.words[i] | high);
}

static RegisterSet unclaimed(const Allocator *a)
{
    RegisterSet room;
    for (unsigned i = 0; i < REGISTER_SET_WORDS; i++)
        room.words[i] = unclaimed_word(a, i);
    return room;
}

/* ---- Rows ---- */

static void settle_row(Allocator *a, Row *row, int base)
{
    row->base = base;
    row->is_placed = true;
    for (int i = 0; i < row->size; i++) {
        unsigned reg = (unsigned)(base + row->low + i);
        if (row->slots[i].span.dies > a->position && reg < MIR_MAX_REGISTERS)
            reserve(a, reg, row->slots[i].span);
    }
}

/* The start for a row that clashes least, of those that leave its slot `slot` a free run. */
static unsigned least_clash(const Allocator *a, const Row *row, int slot, unsigned size,
                            unsigned *least)
{
    const RegisterSet *allowed = row->is_high ? &a->registers->high : &a->open;
    RegisterSet fitting = set_aligned(set_run_starts(*allowed, row->size), row->align,
                                      (unsigned)(row->low - row->aligned));
    RegisterSet starts = set_run_starts(set_without(a->free, &a->locked), size);
    unsigned best = NO_REGISTER;
    *least = UINT32_MAX;
    FOR_EACH_REGISTER (reg, &starts) {
        unsigned first = reg - (unsigned)(slot - row->low);
        if (first >= MIR_MAX_REGISTERS || !set_has(&fitting, first))
            continue;
        unsigned cost = 0;
        for (int i = 0; i < row->size && cost < *least; i++)
            cost +=
                row->slots[i].span.dies > a->position ? clash(a, first + i, row->slots[i].span) : 0;
        best = cost < *least ? first : best;
        *least = min_u32(cost, *least);
        if (!cost)
            break;
    }
    return best;
}

/* Returns the register of `slot`, where `size` values are being defined, or NO_REGISTER. */
static unsigned place_row(Allocator *a, Row *row, int slot, unsigned size)
{
    RegisterSet starts = set_aligned(set_run_starts(unclaimed(a), row->size), row->align,
                                     (unsigned)(row->low - row->aligned));
    unsigned first = row->is_high ? NO_REGISTER : set_next(&starts, 0);
    for (unsigned cost = first == NO_REGISTER; cost;) {
        first = least_clash(a, row, slot, size, &cost);
        if (cost && (a->open_limit >= a->registers->harmless || !spill_raise_limit(a)))
            break;
    }
    if (first == NO_REGISTER)
        return first;
    settle_row(a, row, (int)first - row->low);
    return (unsigned)(row->base + slot);
}

/* Whether as many as `count` of a row's values stand in their slots. */
static bool is_anchored(const Allocator *a, const Row *row, unsigned count)
{
    for (int slot = row->low; slot < row->low + row->size && count; slot++) {
        unsigned reg = (unsigned)(row->base + slot);
        if (reg >= MIR_MAX_REGISTERS || !set_has(&a->open, reg) || set_has(&a->free, reg))
            continue;
        Preference *class = coalesce_class(a, a->holder[reg]);
        count -= row_of(a, class) == row && class->slot == slot;
    }
    return !count;
}

/* ---- Definitions ---- */

static inline bool can_take(const Allocator *a, unsigned first, unsigned size)
{
    if (first > MIR_MAX_REGISTERS - size)
        return false;
    for (unsigned reg = first; reg < first + size; reg++)
        if (!set_has(&a->free, reg) || set_has(&a->locked, reg))
            return false;
    return !(first & (mir_tuple_alignment(a->registers, size) - 1)) &&
           (first + size <= a->open_limit || first >= a->registers->limit ||
            set_has(&a->registers->high, first));
}

/* The instruction's sources may hold a few of the free registers. */
static bool can_evict(const Allocator *a, unsigned reg)
{
    enum { SPARE = 4 };
    RegisterSet room = available(a);
    return reg < MIR_MAX_REGISTERS && set_has(&a->open, reg) && !set_has(&a->locked, reg) &&
           set_count(&room) >= SPARE;
}

static unsigned choose_in_row(Allocator *a, Preference *class, unsigned index, unsigned size)
{
    Row *row = row_of(a, class);
    int slot = class->slot - (int)index;
    if (row->is_placed || row->is_fixed) {
        unsigned first = (unsigned)(row->base + slot);
        while (first + size > a->open_limit && first + size <= a->registers->harmless &&
               spill_raise_limit(a))
            continue;
        if (can_take(a, first, size) || (class->evicts && size == 1 && can_evict(a, first)))
            return first;
        if (row->is_fixed || is_anchored(a, row, size))
            return NO_REGISTER;
    }
    unsigned align = mir_tuple_alignment(a->registers, size);
    bool fits = slot >= row->low && slot + (int)size <= row->low + row->size &&
                align <= row->align && !((slot - row->aligned) & (align - 1));
    return fits ? place_row(a, row, slot, size) : NO_REGISTER;
}

/* A run that is wished for, but not before the values die; failing that, any. */
static unsigned choose_claimed(Allocator *a, const MirOperand *def)
{
    RegisterSet room = available(a);
    RegisterSet early = a->keeps_high ? set_without(room, &a->registers->high) : room;
    MirSpan span = {a->position, 0};
    for (unsigned i = 0; i < def->size; i++)
        span.dies = max_u32(span.dies, span_of(a, def[i].value).dies);
    RegisterSet wished = set_both(room, &a->wished);
    FOR_EACH_REGISTER (reg, &wished) {
        if (a->wanted[reg].dies <= a->position)
            set_remove(&a->wished, reg);
        else if (mir_spans_meet(a->wanted[reg], span))
            set_remove(&early, reg);
    }
    unsigned align = mir_tuple_alignment(a->registers, def->size);
    unsigned first = set_find_run(early, def->size, align);
    if (first == NO_REGISTER && a->open_limit < a->registers->harmless && spill_raise_limit(a))
        first = set_find_run(unclaimed(a), def->size, align);
    return first != NO_REGISTER ? first : set_find_run(room, def->size, align);
}

/* The first unclaimed register from `reg` up. */
static inline unsigned next_unclaimed(const Allocator *a, unsigned reg)
{
    for (unsigned i = reg / 64; 64 * i < a->open_limit; i++, reg = 0) {
        uint64_t room = unclaimed_word(a, i) & UINT64_MAX << reg % 64;
        if (room)
            return 64 * i + lowest_bit(room);
    }
    return NO_REGISTER;
}

/* Taking turns leaves the later passes free to reorder neighbours. */
static inline unsigned choose_single(Allocator *a, const MirOperand *def)
{
    unsigned reg = next_unclaimed(a, a->turn);
    reg = reg != NO_REGISTER ? reg : next_unclaimed(a, 0);
    a->turn = a->registers->takes_turns ? reg + 1 : a->turn;
    return reg != NO_REGISTER ? reg : choose_claimed(a, def);
}

static inline unsigned hinted_run(const Allocator *a, const MirOperand *def, unsigned size)
{
    unsigned hint = a->mir->temps.items[def->value].hint;
    return hint && can_take(a, hint - 1, size) ? hint - 1 : NO_REGISTER;
}

static unsigned choose_preferred(Allocator *a, const MirOperand *def)
{
    unsigned size = def->size;
    unsigned in_row = size;
    for (unsigned i = size; i--;) {
        const Preference *class = coalesce_class(a, def[i].value);
        if (class->wish && can_take(a, class->wish - 1U - i, size))
            return class->wish - 1U - i;
        in_row = class->row ? i : in_row;
    }
    unsigned first = hinted_run(a, def, size);
    if (first == NO_REGISTER && in_row < size)
        first = choose_in_row(a, coalesce_class(a, def[in_row].value), in_row, size);
    if (first != NO_REGISTER)
        return first;
    if (size == 1)
        return choose_single(a, def);
    first = set_find_run(unclaimed(a), size, mir_tuple_alignment(a->registers, size));
    return first != NO_REGISTER ? first : choose_claimed(a, def);
}

unsigned coalesce_choose(Allocator *a, const MirOperand *def)
{
    if (def->size > 1 || !is_unattached(a, def->value))
        return choose_preferred(a, def);
    unsigned reg = hinted_run(a, def, 1);
    return reg != NO_REGISTER ? reg : choose_single(a, def);
}

void coalesce_follow(Allocator *a, MirTemp temp, const MirOperand *operand)
{
    if (operand->kind == a->file && operand->flags & MIR_LAST_USE && !coalesce_class(a, temp)->row)
        a->mir->temps.items[temp].hint = operand->reg + 1;
}

void coalesce_placed(Allocator *a, MirTemp temp, unsigned reg)
{
    Preference *class = coalesce_class(a, temp);
    Row *row = row_of(a, class);
    if (row && !row->is_placed)
        settle_row(a, row, (int)reg - class->slot);
    if (class->has_phis) {
        class->wish = class->wish ? class->wish : reg + 1;
        reserve(a, reg, span_of(a, temp));
    }
    if (class->has_phis || !set_has(&a->wished, reg))
        return;
    uint32_t dies = span_of(a, temp).dies;
    a->wanted[reg].born = max_u32(a->wanted[reg].born, dies);
    if (dies >= a->wanted[reg].dies)
        set_remove(&a->wished, reg);
}
