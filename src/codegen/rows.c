/* Plans where the operands of messages are computed, before any register is chosen.
 *
 * A row is a run of slots that will get consecutive registers. A slot holds values that never live
 * at once. Payloads are visited in program order, which is a dominance order, and each is laid over
 * the row where it needs the fewest moves. Two values interfere if their spans meet, so a slot
 * keeps only the hull of its values' spans, and there is no graph.
 *
 * The plan is a preference. The allocator makes the copies, and is right whatever is planned.
 */
#include "codegen/allocator.h"

enum { LONGEST_ROW = 16 };

typedef struct {
    Allocator *a;
    Switches *switches;
    uint32_t position; /* of the message */
    uint32_t inputs;   /* the row whose slots are the registers themselves, or 0 */
} Planner;

/* How an operand gets to its slot. */
typedef enum { IS_THERE, IS_COMPUTED, JOINS, EVICTS, IS_COPIED, DISPLACES } Way;

/* A payload over a row, from the slot `first`. Row 0 is a new one. */
typedef struct {
    uint32_t row;
    int first;
    unsigned moves;
} Fit;

static bool is_on(const Planner *p, Switch rule)
{
    return !p->switches->off[rule];
}

/* ---- Rows ---- */

static uint32_t new_row(Planner *p, unsigned size)
{
    Context *context = p->a->mir->context;
    *LIST_ADD(context, p->a->rows) =
        (Row){.slots = NEW_ZEROED(context, Slot, size), .size = size, .align = 1};
    return p->a->rows.count - 1;
}

static const Slot *slot_at(const Row *row, int slot)
{
    static const Slot empty;
    return slot >= row->low && slot < row->low + row->size ? &row->slots[slot - row->low] : &empty;
}

/* The demands of a payload, as those of a row with no slots of its own. */
static Row shape_of(const Planner *p, const MirOperand *members, unsigned size)
{
    return (Row){.size = size,
                 .align = mir_tuple_alignment(p->a->registers, size),
                 .is_high = members->flags & MIR_HIGH && is_on(p, SWITCH_END_OF_THREAD)};
}

/* The slots that a row would have, grown over `part`, whose slot 0 is its slot `shift`. */
static Row grown(const Row *row, const Row *part, int shift)
{
    int low = part->low + shift;
    int end = low + part->size;
    low = row->low < low ? row->low : low;
    end = row->low + row->size > end ? row->low + row->size : end;
    return (Row){.low = low, .size = end - low};
}

static bool can_cover(const Planner *p, const Row *row, const Row *part, int shift)
{
    int size = grown(row, part, shift).size;
    if ((part->aligned + shift - row->aligned) & (min_u32(row->align, part->align) - 1))
        return false;
    if (row->is_high || part->is_high)
        return !row->is_fixed && size <= (int)set_count(&p->a->registers->high);
    return size == row->size || (!row->is_fixed && size <= LONGEST_ROW);
}

static void cover(Planner *p, Row *row, const Row *part, int shift)
{
    Row whole = grown(row, part, shift);
    if (whole.size > row->size) {
        Slot *slots = NEW_ZEROED(p->a->mir->context, Slot, whole.size);
        memcpy(slots + (row->low - whole.low), row->slots, row->size * sizeof *slots);
        row->slots = slots;
        row->low = whole.low;
        row->size = whole.size;
    }
    if (part->align > row->align) {
        row->align = part->align;
        row->aligned = part->aligned + shift;
    }
    row->is_high |= part->is_high;
}

static void add_to_slot(Row *row, int index, Slot added)
{
    Slot *slot = &row->slots[index - row->low];
    uint32_t born = slot->span.dies ? min_u32(slot->span.born, added.span.born) : added.span.born;
    uint32_t wanted = max_u32(slot->wanted, added.wanted);
    *slot = added.span.dies >= slot->span.dies ? added : *slot;
    slot->span.born = born;
    slot->wanted = wanted;
}

static void attach(Planner *p, MirTemp root, uint32_t row, int slot)
{
    MirSpan span = p->a->mir->spans[root];
    p->a->preferences[root].row = row;
    p->a->preferences[root].slot = (int16_t)slot;
    add_to_slot(&p->a->rows.items[row], slot, (Slot){span, span.born + 1, root});
}

static bool can_join(const Planner *p, const Row *row, const Row *other, int shift)
{
    if (row == other || other->is_fixed || !can_cover(p, row, other, shift))
        return false;
    for (int slot = other->low; slot < other->low + other->size; slot++)
        if (mir_spans_meet(slot_at(other, slot)->span, slot_at(row, slot + shift)->span))
            return false;
    return true;
}

static void join(Planner *p, uint32_t into, Row *other, int shift)
{
    Row *row = &p->a->rows.items[into];
    cover(p, row, other, shift);
    for (int slot = other->low; slot < other->low + other->size; slot++)
        if (slot_at(other, slot)->span.dies)
            add_to_slot(row, slot + shift, *slot_at(other, slot));
    other->parent = into;
    other->shift = shift;
}

/* ---- Rows that definitions impose ---- */

static void attach_defs(Planner *p, const MirOperand *def, uint32_t row, int first)
{
    for (unsigned i = 0; i < def->size; i++) {
        MirTemp root = coalesce_root(p->a, def[i].value);
        if (!p->a->preferences[root].row && first + (int)i < p->a->rows.items[row].size)
            attach(p, root, row, first + (int)i);
    }
}

static void make_row_of_inputs(Planner *p)
{
    const Mir *mir = p->a->mir;
    p->inputs = new_row(p, p->a->registers->limit);
    Row *row = &p->a->rows.items[p->inputs];
    row->is_fixed = true;
    row->align = p->a->registers->max_align;
    RegisterSet reserved = set_without(set_below(row->size), &p->a->registers->usable);
    FOR_EACH_REGISTER (reg, &reserved)
        row->slots[reg] = (Slot){{0, UINT32_MAX}, UINT32_MAX, 0};
    for (uint32_t i = mir->blocks.items[0].first; i < mir->blocks.items[0].end; i++) {
        const MirOperand *defs = mir_operands(mir, &mir->instrs.items[i]);
        for (unsigned k = 0; k < mir->instrs.items[i].def_count; k++)
            if (defs[k].kind == p->a->file && defs[k].flags & MIR_FIXED)
                attach_defs(p, &defs[k], p->inputs, defs[k].reg);
    }
}

/* The tuple that first defines a class, or NULL if a phi does. */
static const MirOperand *find_def(const Planner *p, MirTemp root)
{
    const Mir *mir = p->a->mir;
    const MirInstr *instr = &mir->instrs.items[mir->spans[root].born];
    const MirOperand *defs = mir_operands(mir, instr);
    const MirOperand *tuple = defs;
    for (const MirOperand *def = defs; def < defs + instr->def_count; def++) {
        tuple = def->size ? def : tuple;
        if (def->kind == p->a->file && coalesce_root(p->a, def->value) == root)
            return tuple;
    }
    return NULL;
}

/* A result that takes over the register of a source is one class with it. */
static bool absorb_tied_source(Planner *p, MirTemp root)
{
    const Mir *mir = p->a->mir;
    const MirInstr *instr = &mir->instrs.items[mir->spans[root].born];
    const MirOperand *use = mir_operands(mir, instr) + instr->def_count;
    while (!(use->flags & MIR_TIED))
        use++;
    Preference *source = &p->a->preferences[use->value];
    if (!(use->flags & MIR_LAST_USE) || source->parent || source->has_phis || source->row)
        return false;
    const MirOperand *def = find_def(p, use->value);
    if (!def || def->size > 1 || def->flags & MIR_FIXED)
        return false;
    source->parent = root;
    mir->spans[root].born = mir->spans[use->value].born;
    return true;
}

/* A value that arrives in a tuple or a fixed register is in a row from the start. */
static void meet(Planner *p, MirTemp root)
{
    Preference *class = &p->a->preferences[root];
    if (class->row || class->is_met)
        return;
    class->is_met = true;
    const MirOperand *def = find_def(p, root);
    while (def && def->size == 1 && def->flags & MIR_TIED && absorb_tied_source(p, root))
        def = find_def(p, root);
    if (def && def->flags & MIR_FIXED) {
        if (!p->inputs)
            make_row_of_inputs(p);
    } else if (def && def->size > 1) {
        uint32_t row = new_row(p, def->size);
        p->a->rows.items[row].align = mir_tuple_alignment(p->a->registers, def->size);
        attach_defs(p, def, row, 0);
    }
}

/* ---- Payloads ---- */

static bool must_be_copied(const MirOperand *members, unsigned i)
{
    return members[i].flags & MIR_TIED && !(members[i].flags & MIR_LAST_USE);
}

static bool is_repeat(const MirOperand *members, unsigned i)
{
    for (unsigned k = 0; k < i; k++)
        if (members[k].value == members[i].value)
            return true;
    return false;
}

/* It would hold a slot for long, and suit few of its payloads. */
static bool is_busy(const Planner *p, MirTemp temp)
{
    uint32_t most = p->a->registers->busy_uses;
    return most && p->a->mir->temps.items[temp].uses >= most && is_on(p, SWITCH_LEAVE_ALONE);
}

/* An occupant that no message needs here any more can leave when the new value is computed. */
static bool can_evict(const Planner *p, const Slot *slot, MirTemp root)
{
    uint32_t born = p->a->mir->spans[root].born;
    return is_on(p, SWITCH_EVICT) && slot->wanted <= born + 1 &&
           !p->a->preferences[root].has_phis && p->a->mir->instrs.items[born].def_count == 1;
}

static Way find_way(const Planner *p, const Row *row, int first, const MirOperand *members,
                    unsigned i)
{
    int index = first + (int)i;
    const Slot *slot = slot_at(row, index);
    MirTemp root = coalesce_root(p->a, members[i].value);
    Preference *class = &p->a->preferences[root];
    if (!root)
        return IS_THERE;
    if (!must_be_copied(members, i) && !class->is_evicted) {
        const Row *home = row_of(p->a, class);
        if (home == row && class->slot == index)
            return IS_THERE;
        if (home) {
            if (row->slots && is_on(p, SWITCH_JOIN_TUPLES) &&
                can_join(p, row, home, index - class->slot))
                return JOINS;
        } else if (!is_repeat(members, i) && !is_busy(p, members[i].value)) {
            if (!mir_spans_meet(slot->span, p->a->mir->spans[root]))
                return IS_COMPUTED;
            if (can_evict(p, slot, root))
                return EVICTS;
        }
    }
    return slot->span.dies >= p->position && slot->span.dies ? DISPLACES : IS_COPIED;
}

static unsigned count_moves(const Planner *p, const Row *row, int first, const MirOperand *members,
                            unsigned size)
{
    unsigned moves = 0;
    for (unsigned i = 0; i < size; i++) {
        Way way = find_way(p, row, first, members, i);
        moves += (way >= EVICTS) + (way == DISPLACES);
    }
    return moves;
}

/* Tries a new row, and then the row of each operand, aligned on that operand. */
static Fit find_fit(const Planner *p, const MirOperand *members, unsigned size)
{
    Row shape = shape_of(p, members, size);
    Fit best = {.moves = count_moves(p, &(Row){0}, 0, members, size)};
    Fit tried = {0};
    for (unsigned i = 0; i < size && best.moves && is_on(p, SWITCH_ALIGN_ON_ANCHOR); i++) {
        Preference *class = coalesce_class(p->a, members[i].value);
        const Row *row = row_of(p->a, class);
        int first = class->slot - (int)i;
        if (!row || (class->row == tried.row && first == tried.first) ||
            !can_cover(p, row, &shape, first))
            continue;
        tried = (Fit){class->row, first, count_moves(p, row, first, members, size)};
        best = tried.moves < best.moves ? tried : best;
    }
    return best;
}

static void take_way(Planner *p, const Fit *fit, const MirOperand *members, unsigned i)
{
    Row *row = &p->a->rows.items[fit->row];
    int index = fit->first + (int)i;
    MirTemp root = coalesce_root(p->a, members[i].value);
    Preference *class = &p->a->preferences[root];
    Way way = find_way(p, row, fit->first, members, i);
    if (way == EVICTS || way == DISPLACES) {
        Slot *slot = &row->slots[index - row->low];
        p->a->preferences[slot->last].is_evicted = true;
        slot->span.dies = slot->last ? p->position : slot->span.dies;
    }
    p->switches->fired[SWITCH_LEAVE_ALONE] += !class->row && is_busy(p, members[i].value);
    if (way == JOINS) {
        join(p, fit->row, &p->a->rows.items[class->row], index - class->slot);
        p->switches->fired[SWITCH_JOIN_TUPLES]++;
    } else if (way == IS_COMPUTED || way == EVICTS) {
        attach(p, root, fit->row, index);
        class->evicts = way == EVICTS;
        p->switches->fired[SWITCH_EVICT] += class->evicts;
    } else if (way != IS_THERE && is_on(p, SWITCH_SLOT_FOR_COPY)) {
        add_to_slot(row, index, (Slot){{p->position - 1, p->position}, 0, 0});
        p->switches->fired[SWITCH_SLOT_FOR_COPY]++;
    }
    Slot *slot = &row->slots[index - row->low];
    slot->wanted = max_u32(slot->wanted, p->position + 1);
}

/* The common case: a tuple that is used as it was defined, or as it was used before. */
static bool stands(Planner *p, const MirOperand *members)
{
    Preference *first = coalesce_class(p->a, members->value);
    Row *row = row_of(p->a, first);
    unsigned align = mir_tuple_alignment(p->a->registers, members->size);
    if (!row || members->flags & (MIR_HIGH | MIR_TIED) || align > row->align ||
        (first->slot - row->aligned) & (align - 1))
        return false;
    for (int i = 0; i < members->size; i++) {
        const Preference *class = coalesce_class(p->a, members[i].value);
        if (class->row != first->row || class->slot != first->slot + i || class->is_evicted)
            return false;
        row->slots[class->slot - row->low].wanted = p->position + 1;
    }
    return true;
}

/* Its few other values are not worth tying to a row. Constants alone tie nothing. */
static bool is_mostly_constants(const Planner *p, const MirOperand *members)
{
    unsigned count = 0;
    for (unsigned i = 0; i < members->size; i++)
        count += p->a->mir->temps.items[members[i].value].is_constant;
    return 2 * count > members->size && count < members->size;
}

static void plan_payload(Planner *p, const MirOperand *members)
{
    if ((members->size == 1 && !(members->flags & MIR_HIGH)) || stands(p, members))
        return;
    Row shape = shape_of(p, members, members->size);
    if (members->size == 1 && !shape.is_high)
        return;
    if (!shape.is_high && is_on(p, SWITCH_LEAVE_ALONE) && is_mostly_constants(p, members)) {
        p->switches->fired[SWITCH_LEAVE_ALONE]++;
        return;
    }
    Fit fit = find_fit(p, members, members->size);
    if (!fit.row && (fit.moves == members->size || !is_on(p, SWITCH_NEW_TUPLE)))
        return;
    p->switches->fired[fit.row ? SWITCH_ALIGN_ON_ANCHOR : SWITCH_NEW_TUPLE]++;
    p->switches->fired[SWITCH_END_OF_THREAD] += shape.is_high;
    fit.row = fit.row ? fit.row : new_row(p, members->size);
    cover(p, &p->a->rows.items[fit.row], &shape, fit.first);
    p->a->keeps_high |= shape.is_high;
    for (unsigned i = 0; i < members->size; i++)
        take_way(p, &fit, members, i);
}

/* ---- Split sends ---- */

static unsigned moves_of_part(const Planner *p, const MirOperand *members, unsigned size)
{
    return size == 1 && !(members->flags & MIR_HIGH) ? 0 : find_fit(p, members, size).moves;
}

/* Where a run of constants at either end peels off, or 0. Alone, they tie no value to them. */
static unsigned split_at_constants(const Planner *p, const MirOperand *members, unsigned size)
{
    const MirTempInfo *temps = p->a->mir->temps.items;
    unsigned leading = 0;
    while (leading < size && temps[members[leading].value].is_constant)
        leading++;
    unsigned rest = size;
    while (rest > leading && temps[members[rest - 1].value].is_constant)
        rest--;
    return leading == size ? 0 : leading ? leading : rest % size;
}

static void choose_split(Planner *p, MirOperand *members, unsigned size)
{
    unsigned given = members->size;
    unsigned longest = p->a->registers->longest_payload;
    unsigned peeled = is_on(p, SWITCH_PEEL_CONSTANTS) ? split_at_constants(p, members, size) : 0;
    unsigned best = given;
    unsigned best_cost = UINT32_MAX;
    for (unsigned step = 0; step + 1 < size && best_cost > !peeled; step++) {
        unsigned split = (given - 1 + step) % (size - 1) + 1;
        if (split != given && (split > longest || size - split > longest ||
                               (split != peeled && !is_on(p, SWITCH_CHOOSE_SPLIT))))
            continue;
        unsigned moves =
            moves_of_part(p, members, split) + moves_of_part(p, members + split, size - split);
        unsigned cost = 2 * moves + (split != peeled);
        best = cost < best_cost ? split : best;
        best_cost = min_u32(cost, best_cost);
    }
    p->switches->fired[best == peeled ? SWITCH_PEEL_CONSTANTS : SWITCH_CHOOSE_SPLIT] +=
        best != given;
    members[given].size = 0;
    members->size = best;
    members[best].size = size - best;
}

static void plan_message(Planner *p, const MirInstr *instr)
{
    MirOperand *uses = mir_operands(p->a->mir, instr) + instr->def_count;
    MirOperand *end = uses + (instr->operand_count - instr->def_count);
    MirOperand *split = NULL;
    MirOperand *last = NULL;
    for (MirOperand *use = uses; use < end; use += use->size) {
        split = instr->traits & MIR_SPLITS_ANYWHERE ? last : NULL;
        last = use;
    }
    for (MirOperand *use = uses; use < end; use++)
        if (use->kind == p->a->file && use->value &&
            (use->size != 1 || use->flags & MIR_HIGH || (split && use >= split)))
            meet(p, coalesce_root(p->a, use->value));
    if (split && split->kind == p->a->file && last->kind == p->a->file)
        choose_split(p, split, (unsigned)(end - split));
    for (MirOperand *use = uses; use < end; use += use->size)
        if (use->kind == p->a->file && !(use->flags & MIR_FIXED))
            plan_payload(p, use);
}

void rows_plan(Allocator *a)
{
    const Mir *mir = a->mir;
    Planner p = {.a = a, .switches = mir->switches};
    new_row(&p, 0);
    const MirInstr *end = mir->instrs.items + mir->instrs.count;
    for (const MirInstr *instr = mir->instrs.items + mir->blocks.items[0].first; instr < end;
         instr++) {
        if (!(instr->traits & (MIR_USES_TUPLES | MIR_SPLITS_ANYWHERE)) ||
            !(instr->traits >> a->file & 1))
            continue;
        p.position = (uint32_t)(instr - mir->instrs.items);
        plan_message(&p, instr);
    }
}
