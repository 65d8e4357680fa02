/* Builds control flow, and the phis that turn variables into SSA.
 *
 * Each open construct logs a variable's old value the first time that it writes it. An edge to a
 * construct's end records the variables logged since its start; at the end the log is undone and
 * the edges are merged. The work follows what was written, not how many variables exist.
 */
#include "ir/builder.h"

#include "ir/known.h"

/* The most instructions that an `if` may hold and still become selects. */
enum { UNIFORM_LIMIT = 8, DIVERGENT_LIMIT = 12, HINTED_LIMIT = 64 };
enum { LOAD_COST = 4, NEVER = HINTED_LIMIT + 1 };

struct IrVariableState {
    IrRef value;        /* 0 while undefined */
    uint32_t logged_by; /* the serial of the construct that last logged it */
    uint32_t column;    /* in a merge: its place in `merged`, plus one */
    uint8_t bits;       /* 0 once forgotten */
    uint8_t components;
};

struct IrAssignment {
    IrVariable variable;
    IrRef value;
    uint32_t logged_by;
};

struct IrEdge {
    uint32_t first_change, end_change;
    uint32_t previous; /* the construct's edge before this one, plus one */
};

struct IrOpenConstruct {
    IrId start;
    uint32_t serial;
    uint32_t trail_mark;
    uint32_t numbered_mark; /* the values that will not dominate what follows the end */
    uint32_t last_edge, edge_count;
    IrId last_exit;
    bool closed_early;    /* an `if` whose first arm exits: the second arm simply follows it */
    bool exit_ends_an_if; /* the last exit closes the first arm of an `if` directly in here */
};

static IrInstr *instr_at(IrBuilder *b, IrId id)
{
    return &b->code.instrs.items[id];
}

/* ---- Variables ---- */

IrVariable ir_variable(IrBuilder *b, unsigned bits, unsigned components)
{
    *LIST_ADD(b->shader->context, b->variables) =
        (IrVariableState){.bits = bits, .components = components};
    return b->variables.count - 1;
}

IrRef ir_read(IrBuilder *b, IrVariable variable)
{
    const IrVariableState *state = &b->variables.items[variable];
    return state->value ? state->value : ir_pool_undef(b->shader, state->bits);
}

void ir_write(IrBuilder *b, IrVariable variable, IrRef value)
{
    IrVariableState *state = &b->variables.items[variable];
    if (b->open.count && state->logged_by != LIST_LAST(b->open).serial) {
        *LIST_ADD(b->shader->context, b->trail) =
            (IrAssignment){variable, state->value, state->logged_by};
        state->logged_by = LIST_LAST(b->open).serial;
    }
    state->value = value;
}

void ir_forget(IrBuilder *b, IrVariable variable)
{
    b->variables.items[variable].bits = 0;
    /* Left in the log, short-lived variables would make a construct's exits quadratic. */
    uint32_t mark = b->open.count ? LIST_LAST(b->open).trail_mark : 0;
    while (b->trail.count > mark && !b->variables.items[LIST_LAST(b->trail).variable].bits)
        b->trail.count--;
}

void ir_carry(IrBuilder *b, IrVariable variable)
{
    const IrVariableState *state = &b->variables.items[variable];
    if (state->logged_by == LIST_LAST(b->open).serial)
        return;
    /* Until the loop ends, the phi's second source names its variable. */
    IrInstr phi = {.op = IR_PHI,
                   .bits = state->bits,
                   .components = state->components,
                   .flags = ir_seems_divergent(b, ir_read(b, variable)),
                   .source_count = 2,
                   .src = {ir_read(b, variable), variable},
                   .known = ir_nothing_known(state->bits)};
    ir_write(b, variable, ir_append(b, &phi));
}

static void undo_writes(IrBuilder *b, uint32_t mark)
{
    while (b->trail.count > mark) {
        const IrAssignment *old = &b->trail.items[--b->trail.count];
        b->variables.items[old->variable].value = old->value;
        b->variables.items[old->variable].logged_by = old->logged_by;
    }
}

/* ---- Joins ---- */

static void add_edge(IrBuilder *b, IrOpenConstruct *target)
{
    uint32_t first = b->changes.count;
    LIST_RESERVE(b->shader->context, b->changes, b->trail.count - target->trail_mark);
    for (uint32_t i = target->trail_mark; i < b->trail.count; i++) {
        IrVariable variable = b->trail.items[i].variable;
        if (b->variables.items[variable].bits)
            b->changes.items[b->changes.count++] =
                (IrAssignment){variable, ir_read(b, variable), 0};
    }
    *LIST_ADD(b->shader->context, b->edges) = (IrEdge){first, b->changes.count, target->last_edge};
    target->last_edge = b->edges.count;
    target->edge_count++;
}

/* Lists in `merged` the variables that any edge changed, and in `merged_sources` a row for each:
 * its value on every edge. */
static void tabulate_edges(IrBuilder *b, const IrOpenConstruct *construct)
{
    Context *context = b->shader->context;
    uint32_t width = construct->edge_count;
    uint32_t index = width;
    b->merged.count = b->merged_sources.count = 0;
    for (uint32_t at = construct->last_edge; at; at = b->edges.items[at - 1].previous) {
        const IrEdge *edge = &b->edges.items[at - 1];
        index--;
        for (uint32_t i = edge->first_change; i < edge->end_change; i++) {
            const IrAssignment *change = &b->changes.items[i];
            IrVariableState *state = &b->variables.items[change->variable];
            if (!state->bits)
                continue;
            if (!state->column) {
                *LIST_ADD(context, b->merged) = change->variable;
                state->column = b->merged.count;
                IrRef unchanged = ir_read(b, change->variable);
                LIST_RESERVE(context, b->merged_sources, width);
                for (uint32_t k = 0; k < width; k++)
                    b->merged_sources.items[b->merged_sources.count++] = unchanged;
            }
            b->merged_sources.items[(state->column - 1) * width + index] = change->value;
        }
    }
}

static IrRef join_values(IrBuilder *b, const IrVariableState *state, const IrRef *sources,
                         uint32_t count)
{
    bool same = true;
    for (uint32_t i = 1; i < count; i++)
        same &= sources[i] == sources[0];
    if (same)
        return sources[0];

    IrInstr phi = {
        .op = IR_PHI, .bits = state->bits, .components = state->components, .source_count = count};
    IrRef *stored = phi.src;
    if (count > COUNT_OF(phi.src)) {
        LIST_RESERVE(b->shader->context, b->code.long_sources, count);
        phi.src[0] = b->code.long_sources.count;
        stored = b->code.long_sources.items + phi.src[0];
        b->code.long_sources.count += count;
    }
    for (uint32_t i = 0; i < count; i++) {
        stored[i] = sources[i];
        phi.flags |= ir_seems_divergent(b, sources[i]);
        phi.known = ir_known_either(phi.known, ir_known(b, sources[i]));
    }
    return ir_append(b, &phi);
}

static IrRef select_value(IrBuilder *b, const IrVariableState *state, IrRef condition,
                          const IrRef *sources)
{
    if (sources[0] == sources[1])
        return sources[0];
    IrRef lanes[4] = {0};
    for (unsigned lane = 0; lane < state->components; lane++)
        lanes[lane] = ir_op(b, IR_SELECT, state->bits, condition, ir_component(b, sources[0], lane),
                            ir_component(b, sources[1], lane));
    return ir_vec(b, lanes, state->components);
}

/* Gives each variable its value after the construct: a phi, or a select on `flattened`. */
static void merge_edges(IrBuilder *b, const IrOpenConstruct *construct, IrRef flattened)
{
    undo_writes(b, construct->trail_mark);
    tabulate_edges(b, construct);
    uint32_t width = construct->edge_count;
    for (uint32_t i = 0; i < b->merged.count; i++) {
        IrVariableState *state = &b->variables.items[b->merged.items[i]];
        const IrRef *sources = b->merged_sources.items + (size_t)i * width;
        state->column = 0;
        ir_write(b, b->merged.items[i],
                 flattened ? select_value(b, state, flattened, sources)
                           : join_values(b, state, sources, width));
    }
    b->reachable = width > 0;
}

/* ---- Opening ---- */

static IrLabel open_construct(IrBuilder *b, const IrInstr *marker)
{
    if (b->open.count == IR_MAX_NESTING)
        context_fail(b->shader->context, LATHE_LIMIT_EXCEEDED,
                     "control flow is nested more than %d deep", IR_MAX_NESTING);
    IrId start = ir_id(ir_append(b, marker));
    *LIST_ADD(b->shader->context, b->open) = (IrOpenConstruct){.start = start,
                                                               .serial = ++b->serial,
                                                               .trail_mark = b->trail.count,
                                                               .numbered_mark = b->numbered.count};
    return b->open.count - 1;
}

void ir_if(IrBuilder *b, IrRef condition, unsigned hints)
{
    open_construct(b,
                   &(IrInstr){.op = IR_IF, .flags = hints, .source_count = 1, .src = {condition}});
}

IrLabel ir_block(IrBuilder *b)
{
    return open_construct(b, &(IrInstr){.op = IR_BLOCK});
}

IrLabel ir_loop(IrBuilder *b, unsigned hints)
{
    ir_hide_loads(b);
    return open_construct(b, &(IrInstr){.op = IR_LOOP, .flags = hints});
}

/* The label of the innermost construct below `label` that is still open in the code. */
static IrLabel enclosing(const IrBuilder *b, IrLabel label)
{
    do
        label--;
    while (b->open.items[label].closed_early);
    return label;
}

void ir_exit(IrBuilder *b, IrLabel target)
{
    IrOpenConstruct *construct = &b->open.items[target];
    IrInstr exit = {.op = IR_EXIT, .start = construct->start, .edge = construct->edge_count};
    construct->last_exit = ir_id(ir_append(b, &exit));

    IrLabel inner = enclosing(b, b->open.count);
    const IrInstr *inner_start = instr_at(b, b->open.items[inner].start);
    construct->exit_ends_an_if =
        inner_start->op == IR_IF && !inner_start->middle && enclosing(b, inner) == target;

    IrInstr *start = instr_at(b, construct->start);
    if (!start->middle) {
        start->middle = construct->last_exit;
        /* What a block computes before the construct that holds its first exit dominates its end.
         */
        IrLabel holder = target + 1;
        while (holder < b->open.count && b->open.items[holder].closed_early)
            holder++;
        if (start->op == IR_BLOCK)
            construct->numbered_mark =
                holder < b->open.count ? b->open.items[holder].numbered_mark : b->numbered.count;
    }
    add_edge(b, construct);
    b->reachable = false;
}

/* ---- Closing ---- */

static void append_end(IrBuilder *b, IrId start, uint32_t exits)
{
    IrInstr end = {
        .op = IR_END, .flags = b->reachable ? 0 : IR_UNREACHED, .start = start, .edge = exits};
    IrId id = ir_id(ir_append(b, &end));
    IrInstr *opening = instr_at(b, start);
    opening->end = id;
    if (opening->op == IR_IF && opening->middle)
        instr_at(b, opening->middle)->end = id;
}

void ir_else(IrBuilder *b)
{
    IrOpenConstruct *construct = &LIST_LAST(b->open);
    if (b->reachable) {
        add_edge(b, construct);
        IrId middle = ir_id(ir_append(b, &(IrInstr){.op = IR_ELSE}));
        instr_at(b, construct->start)->middle = middle;
    } else {
        append_end(b, construct->start, 0);
        construct->closed_early = true;
    }
    undo_writes(b, construct->trail_mark);
    ir_hide_values(b, construct->numbered_mark);
    b->reachable = true;
}

static int cost_of_speculating(const IrBuilder *b, const IrInstr *instr, bool is_divergent)
{
    if (ir_is_free(b->shader, instr))
        return 0;
    if (ir_is_checked_load(b->shader, instr))
        return ir_is_constant(instr->src[0]) ? LOAD_COST / 2 : is_divergent ? LOAD_COST : NEVER;
    return ir_can_speculate(instr) && !ir_op_is(instr->op, IR_IS_COSTLY) ? 1 : NEVER;
}

/* In a first arm, it can take the branch's condition for its own. */
static bool is_plain_demote(const IrBuilder *b, const IrInstr *instr)
{
    return instr->op == IR_DEMOTE && ir_is_value(b, instr->src[0], true);
}

/* Lanes that disagree run both arms anyway, and their branch costs more. Empty arms always go. */
static bool worth_flattening(IrBuilder *b, const IrOpenConstruct *construct, IrId start)
{
    const IrInstr *branch = instr_at(b, start);
    const IrEdge *second = &b->edges.items[construct->last_edge - 1];
    const IrEdge *first = &b->edges.items[second->previous - 1];
    uint32_t selects =
        max_u32(first->end_change - first->first_change, second->end_change - second->first_change);
    bool is_divergent = ir_seems_divergent(b, branch->src[0]);
    int budget = branch->flags & IR_HINT_EXPAND ? HINTED_LIMIT
                 : is_divergent                 ? DIVERGENT_LIMIT
                                                : UNIFORM_LIMIT;
    budget -= (int)selects / 2;
    if (branch->flags & IR_HINT_KEEP || b->shader->switches->off[SWITCH_IF_CONVERSION])
        budget = -1;
    for (IrId id = start + 1; id < b->code.instrs.count; id++) {
        const IrInstr *instr = instr_at(b, id);
        if (instr->op == IR_NOP || instr->op == IR_ELSE ||
            (id < branch->middle && is_plain_demote(b, instr)))
            continue;
        budget -= cost_of_speculating(b, instr, is_divergent);
        if (budget < 0)
            return false;
    }
    return true;
}

/* Ends an `if` whose edges are recorded. Returns its condition if it became straight-line code. */
static IrRef close_if(IrBuilder *b, const IrOpenConstruct *construct, IrId start)
{
    IrInstr *opening = instr_at(b, start);
    if (construct->edge_count == 2 && worth_flattening(b, construct, start)) {
        IrRef condition = opening->src[0];
        for (IrId id = start; id < opening->middle; id++)
            if (instr_at(b, id)->op == IR_DEMOTE)
                instr_at(b, id)->src[0] = condition;
        *instr_at(b, opening->middle) = (IrInstr){.op = IR_NOP};
        *opening = (IrInstr){.op = IR_NOP};
        b->shader->switches->fired[SWITCH_IF_CONVERSION]++;
        return condition;
    }
    if (opening->middle == b->code.instrs.count - 1) {
        b->code.instrs.count--;
        opening->middle = 0;
    }
    append_end(b, start, 0);
    return 0;
}

static IrRef end_if(IrBuilder *b, IrOpenConstruct *construct)
{
    if (b->reachable)
        add_edge(b, construct);
    if (construct->closed_early)
        return 0;
    if (!instr_at(b, construct->start)->middle) {
        undo_writes(b, construct->trail_mark);
        add_edge(b, construct);
    }
    ir_hide_values(b, construct->numbered_mark);
    return close_if(b, construct, construct->start);
}

/* block { A; if c { B; exit } C }  becomes  A; if c { B } else { C } */
static IrRef turn_block_into_if(IrBuilder *b, const IrOpenConstruct *construct)
{
    IrId middle = construct->last_exit + 1;
    IrId start = instr_at(b, middle)->start;
    *instr_at(b, construct->start) = *instr_at(b, construct->last_exit) = (IrInstr){.op = IR_NOP};
    *instr_at(b, middle) = (IrInstr){.op = IR_ELSE};
    instr_at(b, start)->middle = middle;
    return close_if(b, construct, start);
}

static IrRef end_block(IrBuilder *b, IrOpenConstruct *construct)
{
    uint32_t exits = construct->edge_count;
    IrId first_exit = instr_at(b, construct->start)->middle;
    bool exit_ends_an_if = construct->exit_ends_an_if;
    if (b->reachable) {
        add_edge(b, construct);
    } else if (construct->last_exit == b->code.instrs.count - 1) {
        /* An exit that stands just before the end is the same as running into it. */
        b->code.instrs.count--;
        b->reachable = true;
        exit_ends_an_if = false;
        exits--;
    }
    if (!exits) {
        *instr_at(b, construct->start) = (IrInstr){.op = IR_NOP};
        return 0;
    }
    ir_hide_values(b, construct->numbered_mark);
    if (exits == 1 && exit_ends_an_if && b->reachable && instr_at(b, first_exit + 1)->op == IR_END)
        return turn_block_into_if(b, construct);
    append_end(b, construct->start, exits);
    return 0;
}

/* What a value is, seen through the loop phis that proved needless. */
static IrRef through_moves(const IrBuilder *b, IrRef ref)
{
    while (ir_def(b, ref)->op == IR_MOV && !(ref & IR_REF_SWIZZLE))
        ref = ir_def(b, ref)->src[0];
    return ref;
}

static void end_loop(IrBuilder *b, const IrOpenConstruct *construct)
{
    IrId end = ir_after_phis(&b->code, construct->start);
    for (IrId id = construct->start + 1; id < end; id++) {
        IrInstr *phi = instr_at(b, id);
        bool repeats = b->reachable && b->variables.items[phi->src[1]].bits;
        phi->src[1] = repeats ? ir_read(b, phi->src[1]) : 0;
        IrRef again = repeats ? through_moves(b, phi->src[1]) : ir_ref(id);
        if (again == ir_ref(id) || again == phi->src[0]) {
            phi->op = IR_MOV;
            phi->source_count = 1;
            phi->src[1] = 0;
        }
    }
    if (!b->reachable)
        instr_at(b, construct->start)->op = IR_BLOCK;
    ir_hide_values(b, construct->numbered_mark);
    append_end(b, construct->start, construct->edge_count);
}

void ir_end(IrBuilder *b)
{
    IrOpenConstruct *construct = &LIST_LAST(b->open);
    IrRef flattened = 0;
    switch (instr_at(b, construct->start)->op) {
    case IR_IF: flattened = end_if(b, construct); break;
    case IR_BLOCK: flattened = end_block(b, construct); break;
    default: end_loop(b, construct); break;
    }
    b->open.count--;
    merge_edges(b, construct, flattened);
}
