/* Chooses registers so that moves are needless: a value is computed in the register of the phi that
 * it feeds, or in its slot of the tuple that will want it. All of this is preference; the allocator
 * is right whatever is chosen.
 *
 * The first member of a tuple to be placed anchors it. The others then wish for the registers
 * beside it, and unrelated values keep out of those while there is room elsewhere.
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
    if (source && other != root)
        preferences[other].parent = root;
}

static void group_phis(Allocator *a)
{
    const MirGraph *graph = a->graph;
    for (uint32_t e = 1; e < graph->edges.count; e++) {
        const MirEdge *edge = &graph->edges.items[e];
        const MirNode *node = mir_node(a->mir, a->file, edge->to);
        for (uint32_t i = 0; i < node->phi_count; i++)
            join_classes(a->preferences, graph->phis.items[node->first_phi + i].temp,
                         graph->sources.items[edge->first_source + i]);
    }
    for (uint32_t i = 0; i < graph->sources.count; i++)
        find_root(a->preferences, graph->sources.items[i]);
    for (uint32_t i = 0; i < graph->phis.count; i++)
        find_root(a->preferences, graph->phis.items[i].temp);
}

static void note_tuples(Allocator *a)
{
    const Mir *mir = a->mir;
    for (uint32_t i = mir->instrs.count; i-- > mir->blocks.items[0].first;) {
        const MirInstr *instr = &mir->instrs.items[i];
        if (!(instr->traits & MIR_USES_TUPLES))
            continue;
        const MirOperand *operands = mir_operands(mir, instr);
        for (unsigned k = instr->def_count; k < instr->operand_count; k++)
            if (operands[k].kind == a->file && operands[k].size != 1)
                coalesce_class(a, operands[k].value)->tuple_use = instr->first_operand + k + 1;
    }
}

void coalesce_prepare(Allocator *a)
{
    a->preferences = NEW_ZEROED(a->mir->context, Preference, a->mir->temps.count);
    group_phis(a);
    if (!a->mir->switches->off[SWITCH_COALESCE_PAYLOADS])
        note_tuples(a);
}

/* The tuple that wants a class, and the class's place in it. */
static const MirOperand *wanting_tuple(const Allocator *a, const Preference *class, unsigned *slot)
{
    const MirOperand *member = &a->mir->operands.items[class->tuple_use - 1];
    for (*slot = 0; !member->size; member--)
        ++*slot;
    return member;
}

unsigned coalesce_choose(Allocator *a, MirTemp temp, unsigned size)
{
    const Preference *class = coalesce_class(a, temp);
    unsigned align = mir_tuple_alignment(a->registers, size);
    unsigned wish = class->wish ? class->wish : a->mir->temps.items[temp].hint;
    if (wish && !((wish - 1) & (align - 1))) {
        RegisterSet room = set_without(a->free, &a->locked);
        if (set_has_run(&room, wish - 1, size) &&
            (wish + size - 1 <= a->open_limit || wish > a->registers->limit))
            return wish - 1;
    }

    RegisterSet room = available(a);
    RegisterSet unwished = set_without(room, &a->wished);
    if (class->tuple_use) {
        unsigned slot;
        unsigned whole = wanting_tuple(a, class, &slot)->size;
        unsigned first = set_find_run(unwished, max_u32(whole, slot + size),
                                      max_u32(align, mir_tuple_alignment(a->registers, whole)));
        if (first != NO_REGISTER && !(slot & (align - 1)))
            return first + slot;
    }
    /* Taking turns leaves the later passes free to reorder neighbours. */
    unsigned first = size == 1 ? set_next(&unwished, a->turn) : NO_REGISTER;
    first = first != NO_REGISTER ? first : set_find_run(unwished, size, align);
    a->turn = size == 1 && a->registers->takes_turns ? first + 1 : a->turn;
    return first != NO_REGISTER ? first : set_find_run(room, size, align);
}

void coalesce_follow(Allocator *a, MirTemp temp, const MirOperand *operand)
{
    if (operand->kind == a->file && operand->flags & MIR_LAST_USE &&
        !coalesce_class(a, temp)->tuple_use)
        a->mir->temps.items[temp].hint = operand->reg + 1;
}

static void anchor_tuple(Allocator *a, const Preference *class, unsigned reg)
{
    unsigned slot;
    const MirOperand *members = wanting_tuple(a, class, &slot);
    unsigned first = reg - slot;
    if (reg < slot || first % mir_tuple_alignment(a->registers, members->size) ||
        first + members->size > a->open_limit)
        return;
    for (unsigned i = 0; i < members->size; i++) {
        Preference *sibling = coalesce_class(a, members[i].value);
        if (members[i].value && !sibling->wish) {
            sibling->wish = first + i + 1;
            set_add(&a->wished, first + i);
        }
    }
}

void coalesce_placed(Allocator *a, MirTemp temp, unsigned reg)
{
    Preference *class = coalesce_class(a, temp);
    set_remove(&a->wished, reg);
    set_add(&a->touched, reg);
    if (class->tuple_use && class->wish == reg + 1)
        a->mir->switches->fired[SWITCH_COALESCE_PAYLOADS]++;
    bool is_first = !class->wish;
    if (is_first || class->has_phis)
        class->wish = reg + 1;
    if (is_first && class->tuple_use)
        anchor_tuple(a, class, reg);
}
