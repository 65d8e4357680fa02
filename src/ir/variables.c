/* Turns the builder's variables into SSA.
 *
 * Each open construct logs a variable's old value the first time that it writes it. An edge to a
 * construct's end records the variables logged since its start; at the end the log is undone and
 * the edges are merged. The work follows what was written, not how many variables exist.
 */
#include "ir/variables.h"

#include "ir/known.h"

struct IrVariableState {
    IrRef value;        /* 0 while undefined */
    uint32_t logged_by; /* the serial of the construct that last logged it */
    uint32_t row;       /* in a merge: its place in `merged`, plus one */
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

void ir_undo_writes(IrBuilder *b, uint32_t mark)
{
    while (b->trail.count > mark) {
        const IrAssignment *old = &b->trail.items[--b->trail.count];
        b->variables.items[old->variable].value = old->value;
        b->variables.items[old->variable].logged_by = old->logged_by;
    }
}

/* ---- Joins ---- */

void ir_add_edge(IrBuilder *b, IrOpenConstruct *target)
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

uint32_t ir_most_changes(const IrBuilder *b, const IrOpenConstruct *construct)
{
    uint32_t most = 0;
    for (uint32_t at = construct->last_edge; at; at = b->edges.items[at - 1].previous)
        most =
            max_u32(most, b->edges.items[at - 1].end_change - b->edges.items[at - 1].first_change);
    return most;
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
            if (!state->row) {
                *LIST_ADD(context, b->merged) = change->variable;
                state->row = b->merged.count;
                IrRef unchanged = ir_read(b, change->variable);
                LIST_RESERVE(context, b->merged_sources, width);
                for (uint32_t k = 0; k < width; k++)
                    b->merged_sources.items[b->merged_sources.count++] = unchanged;
            }
            b->merged_sources.items[(state->row - 1) * width + index] = change->value;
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

void ir_merge_edges(IrBuilder *b, const IrOpenConstruct *construct, IrRef flattened)
{
    ir_undo_writes(b, construct->trail_mark);
    tabulate_edges(b, construct);
    uint32_t width = construct->edge_count;
    for (uint32_t i = 0; i < b->merged.count; i++) {
        IrVariableState *state = &b->variables.items[b->merged.items[i]];
        const IrRef *sources = b->merged_sources.items + (size_t)i * width;
        state->row = 0;
        ir_write(b, b->merged.items[i],
                 flattened ? select_value(b, state, flattened, sources)
                           : join_values(b, state, sources, width));
    }
    b->reachable = width > 0;
}

/* What a value is, seen through the loop phis that proved needless. */
static IrRef through_moves(const IrBuilder *b, IrRef ref)
{
    while (ir_def(b, ref)->op == IR_MOV && !(ref & IR_REF_SWIZZLE))
        ref = ir_def(b, ref)->src[0];
    return ref;
}

void ir_repeat_phis(IrBuilder *b, const IrOpenConstruct *construct)
{
    IrId end = ir_after_phis(&b->code, construct->start);
    for (IrId id = construct->start + 1; id < end; id++) {
        IrInstr *phi = &b->code.instrs.items[id];
        bool repeats = b->reachable && b->variables.items[phi->src[1]].bits;
        phi->src[1] = repeats ? ir_read(b, phi->src[1]) : 0;
        IrRef again = repeats ? through_moves(b, phi->src[1]) : ir_ref(id);
        if (again == ir_ref(id) || again == phi->src[0]) {
            phi->op = IR_MOV;
            phi->source_count = 1;
            phi->src[1] = 0;
        }
    }
}
