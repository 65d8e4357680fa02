/* When a tuple, a tie or a fixed register needs a run of registers that is not free, this finds the
 * run that takes the fewest moves. The values in it move aside, which splits their live ranges. */
#include "codegen/allocator.h"

static void add_move(Allocator *a, MirPlace to, MirPlace from)
{
    *LIST_ADD(a->mir->context, a->graph->moves) = (MirMove){to, from, a->position, false};
    set_add(&a->touched, to);
}

static _Noreturn void out_of_registers(const Allocator *a)
{
    context_fail(a->mir->context, LATHE_LIMIT_EXCEEDED,
                 "one instruction needs more registers than the limit of %u allows",
                 a->registers->limit);
}

void tuples_move_aside(Allocator *a, unsigned reg)
{
    MirTemp temp = a->holder[reg];
    unsigned refuge;
    do
        refuge = set_find_run(available(a), 1, 1);
    while (refuge == NO_REGISTER && spill_raise_limit(a));
    if (refuge == NO_REGISTER) {
        spill_register(a, reg);
        return;
    }
    a->preferences[temp].displaced = true;
    add_move(a, refuge, reg);
    set_add(&a->free, reg);
    occupy(a, refuge, temp);
}

static bool can_stay(const MirOperand *member)
{
    return !(member->flags & MIR_TIED) || member->flags & MIR_LAST_USE;
}

/* `members` is NULL for a definition. */
static bool holds_member(const Allocator *a, const MirOperand *members, unsigned first, unsigned i)
{
    return members && members[i].value && a->home[members[i].value] == first + i &&
           can_stay(&members[i]);
}

/* A free register still has the copy that an earlier payload of this block left in it. */
static bool has_copy(const Allocator *a, unsigned reg, MirTemp temp)
{
    return set_has(&a->copies, reg) && a->holder[reg] == temp && set_has(&a->free, reg);
}

/* A move counts 4. A value that moves aside from its tuple will also have to move back. */
static unsigned cost_of_taking(const Allocator *a, unsigned reg)
{
    if (set_has(&a->free, reg))
        return 4 + set_has(&a->wished, reg);
    return coalesce_class(a, a->holder[reg])->row ? 16 : 9;
}

/* An undefined member needs no room, unless the instruction writes there. */
static bool is_ready(const Allocator *a, const MirOperand *members, unsigned first, unsigned i)
{
    return holds_member(a, members, first, i) ||
           (members && !members[i].value && !(members->flags & MIR_TIED));
}

/* The register holds a member that dies here, and only has to slide to its own place. */
static bool holds_slider(const Allocator *a, const MirOperand *members, unsigned reg)
{
    if (set_has(&a->free, reg))
        return false;
    for (unsigned i = 0; i < members->size; i++)
        if (members[i].value == a->holder[reg])
            return members[i].flags & MIR_LAST_USE;
    return false;
}

static unsigned cost_of_run(const Allocator *a, const MirOperand *members, unsigned first,
                            unsigned size)
{
    unsigned cost = 0;
    for (unsigned i = 0; i < size; i++)
        if (!members)
            cost += cost_of_taking(a, first + i);
        else if (!is_ready(a, members, first, i) && !has_copy(a, first + i, members[i].value))
            cost += holds_slider(a, members, first + i) ? 6 : cost_of_taking(a, first + i);
    return cost;
}

/* If some run is wholly unclaimed, only one that already has a member can be cheaper. */
static RegisterSet promising_starts(const Allocator *a, RegisterSet starts,
                                    const MirOperand *members, unsigned size)
{
    RegisterSet clear = set_both(set_run_starts(set_without(a->free, &a->wished), size), &starts);
    unsigned first = set_next(&clear, 0);
    if (first == NO_REGISTER)
        return starts;
    RegisterSet promising = {0};
    RegisterSet copies = set_both(a->copies, &a->free);
    set_add(&promising, first);
    for (unsigned i = 0; members && i < size; i++) {
        if (a->home[members[i].value] - i < MIR_MAX_REGISTERS)
            set_add(&promising, a->home[members[i].value] - i);
    }
    FOR_EACH_REGISTER (reg, &copies)
        for (unsigned i = 0; members && i < size && i <= reg; i++)
            if (a->holder[reg] == members[i].value)
                set_add(&promising, reg - i);
    return set_both(promising, &starts);
}

/* The run within `allowed` that takes the fewest moves to fill, or NO_REGISTER. */
static unsigned cheapest_run(const Allocator *a, RegisterSet allowed, const MirOperand *members,
                             unsigned size)
{
    RegisterSet starts =
        set_aligned(set_run_starts(allowed, size), mir_tuple_alignment(a->registers, size), 0);
    starts = promising_starts(a, starts, members, size);
    unsigned best = NO_REGISTER;
    unsigned best_cost = UINT32_MAX;
    FOR_EACH_REGISTER (first, &starts) {
        unsigned cost = cost_of_run(a, members, first, size);
        if (cost < best_cost) {
            best_cost = cost;
            best = first;
        }
    }
    return best;
}

void tuples_make_room(Allocator *a, unsigned count)
{
    for (;;) {
        RegisterSet room = available(a);
        if (set_count(&room) >= count || !(spill_raise_limit(a) || spill_furthest(a)))
            return;
    }
}

void tuples_open_run(Allocator *a, unsigned size)
{
    unsigned align = mir_tuple_alignment(a->registers, size);
    while (a->open_limit < a->registers->harmless &&
           set_find_run(available(a), size, align) == NO_REGISTER && spill_raise_limit(a))
        continue;
}

unsigned tuples_choose_run(Allocator *a, const RegisterSet *barred, const MirOperand *members,
                           unsigned size)
{
    unsigned first;
    do
        first = cheapest_run(a, set_without(a->open, barred), members, size);
    while (first == NO_REGISTER && spill_raise_limit(a));
    if (first == NO_REGISTER)
        out_of_registers(a);
    return first;
}

/* ---- Uses ---- */

/* Where the tuple already stands, or NO_REGISTER. */
static unsigned standing_tuple(const Allocator *a, const MirOperand *members)
{
    unsigned size = members->size;
    unsigned first = a->home[members->value];
    if (!members->value || first == MIR_IN_MEMORY ||
        first % mir_tuple_alignment(a->registers, size) ||
        (members->flags & MIR_FIXED && first != members->reg))
        return NO_REGISTER;
    for (unsigned i = 0; i < size; i++) {
        bool any_will_do =
            !members[i].value && !(members->flags & MIR_TIED) && first + i < a->open_limit;
        if (!any_will_do && !holds_member(a, members, first, i))
            return NO_REGISTER;
    }
    return first;
}

/* A value that dies here, comes from memory or has lost its place moves in. Any other is copied. */
static void bring(Allocator *a, const MirOperand *member, unsigned reg)
{
    MirTemp temp = member->value;
    unsigned home = a->home[temp];
    if (!has_copy(a, reg, temp))
        add_move(a, reg, place_of(temp, home));
    a->holder[reg] = temp;
    set_add(&a->copies, reg);
    if (home == MIR_IN_MEMORY) {
        if (can_stay(member))
            occupy(a, reg, temp);
    } else if ((member->flags & MIR_LAST_USE ||
                (a->preferences[temp].displaced && can_stay(member))) &&
               !set_has(&a->locked, home)) {
        a->preferences[temp].displaced = false;
        set_add(&a->free, home);
        occupy(a, reg, temp);
    }
}

/* A dying member that stands in another's place goes straight to its own, if that is free. */
static void slide(Allocator *a, const MirOperand *members, unsigned first, unsigned i)
{
    unsigned from = a->home[members[i].value] - first;
    if (members[i].flags & MIR_LAST_USE && from < members->size &&
        !holds_member(a, members, first, from) && set_has(&a->free, first + i))
        bring(a, &members[i], first + i);
}

static unsigned gather_tuple(Allocator *a, const MirOperand *members)
{
    unsigned size = members->size;
    unsigned first = members->flags & MIR_FIXED ? members->reg : NO_REGISTER;
    if (first == NO_REGISTER) {
        /* Members that move in bring their own room, once there is one register to move by. */
        unsigned copies = 0;
        for (unsigned i = 0; i < size; i++)
            copies +=
                !(members[i].flags & MIR_LAST_USE) || a->home[members[i].value] == MIR_IN_MEMORY;
        tuples_open_run(a, size);
        tuples_make_room(a, max_u32(copies, 1));
        first = size == 1 ? set_find_run(available(a), 1, 1) : NO_REGISTER;
        first = first == NO_REGISTER ? tuples_choose_run(a, &a->locked, members, size) : first;
    }
    for (unsigned i = 0; i < 2 * size; i++) /* down, and then up */
        slide(a, members, first, i < size ? i : 2 * size - 1 - i);
    lock_run(a, first, size);
    for (unsigned i = 0; i < size; i++)
        if (!set_has(&a->free, first + i) && !is_ready(a, members, first, i))
            tuples_move_aside(a, first + i);
    for (unsigned i = 0; i < size; i++) {
        if (members[i].value && !holds_member(a, members, first, i))
            bring(a, &members[i], first + i);
    }
    return first;
}

static bool keeps_uses_apart(const Allocator *a)
{
    return a->file == MIR_VECTOR && a->mir->instrs.items[a->position].traits & MIR_USES_APART;
}

static bool meets_earlier_use(const Allocator *a, unsigned first, unsigned size)
{
    for (unsigned reg = first; reg < first + size; reg++)
        if (set_has(&a->locked, reg))
            return true;
    return false;
}

static void place_use(Allocator *a, MirOperand *members)
{
    unsigned first = standing_tuple(a, members);
    if (first != NO_REGISTER && keeps_uses_apart(a) && meets_earlier_use(a, first, members->size))
        first = NO_REGISTER;
    if (first == NO_REGISTER)
        first = gather_tuple(a, members);
    else
        lock_run(a, first, members->size);
    for (unsigned i = 0; i < members->size; i++) {
        members[i].reg = first + i;
        set_add(&a->touched, first + i);
    }
}

static bool is_constrained(const MirOperand *use)
{
    return use->size > 1 || use->flags & (MIR_TIED | MIR_FIXED);
}

/* Fixes the uses that must be high where they take the fewest moves. They are chosen together, as
 * one in the middle of the high registers could leave the other no room. */
static void fix_high_uses(Allocator *a, MirOperand *one, const MirOperand *end)
{
    MirOperand *other = one + one->size;
    while (other < end && !(other->flags & MIR_HIGH && other->kind == a->file))
        other++;
    unsigned other_size = other < end ? other->size : 0;
    RegisterSet starts = set_run_starts(a->registers->high, one->size);
    RegisterSet other_starts = set_run_starts(a->registers->high, other_size);
    unsigned best_cost = UINT32_MAX;
    FOR_EACH_REGISTER (first, &starts) {
        unsigned own_cost = cost_of_run(a, one, first, one->size);
        FOR_EACH_REGISTER (second, &other_starts) {
            if (own_cost >= best_cost)
                break;
            if (second < first + one->size && first < second + other_size)
                continue;
            unsigned cost = own_cost + cost_of_run(a, other, second, other_size);
            if (cost >= best_cost)
                continue;
            best_cost = cost;
            one->reg = first;
            if (other_size)
                other->reg = second;
        }
    }
    if (best_cost == UINT32_MAX)
        out_of_registers(a);
    one->flags |= MIR_FIXED;
    if (other_size)
        other->flags |= MIR_FIXED;
}

/* A tuple that is read twice stands in one place: a target may count on that, to spare a port. */
static bool follow_twin(const MirOperand *uses, MirOperand *use)
{
    for (const MirOperand *twin = uses; twin < use; twin += twin->size) {
        bool is_same = twin->kind == use->kind && twin->size == use->size &&
                       !((twin->flags | use->flags) & MIR_TIED);
        for (unsigned i = 0; is_same && i < use->size; i++)
            is_same = twin[i].value == use[i].value;
        for (unsigned i = 0; is_same && i < use->size; i++)
            use[i].reg = twin[i].reg;
        if (is_same)
            return true;
    }
    return false;
}

/* Fixed tuples go first and single registers last, as each has more freedom than the one before. */
void tuples_place_uses(Allocator *a, MirOperand *uses, const MirOperand *end)
{
    for (MirOperand *use = uses; use < end; use += use->size) {
        if (use->kind == a->file && (use->flags & (MIR_HIGH | MIR_FIXED)) == MIR_HIGH)
            fix_high_uses(a, use, end);
        if (use->kind == a->file && use->flags & MIR_FIXED)
            place_use(a, use);
    }
    for (MirOperand *use = uses; use < end; use += use->size)
        if (use->kind == a->file && is_constrained(use) && !(use->flags & MIR_FIXED) &&
            (keeps_uses_apart(a) || !follow_twin(uses, use)))
            place_use(a, use);
    for (MirOperand *use = uses; use < end; use += use->size)
        if (use->kind == a->file && !is_constrained(use))
            place_use(a, use);
}
