/* Builds control flow, and simplifies each construct as it ends. */
#include "ir/variables.h"

/* The most instructions that an `if` may hold and still become selects. */
enum { UNIFORM_LIMIT = 8, DIVERGENT_LIMIT = 12, HINTED_LIMIT = 64 };
enum { LOAD_COST = 4, NEVER = HINTED_LIMIT + 1 };

static IrInstr *instr_at(IrBuilder *b, IrId id)
{
    return &b->code.instrs.items[id];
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
        /* What a block computes before the construct with its first exit dominates its end. */
        IrLabel holder = target + 1;
        while (holder < b->open.count && b->open.items[holder].closed_early)
            holder++;
        if (start->op == IR_BLOCK)
            construct->numbered_mark =
                holder < b->open.count ? b->open.items[holder].numbered_mark : b->numbered.count;
    }
    ir_add_edge(b, construct);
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
        ir_add_edge(b, construct);
        IrId middle = ir_id(ir_append(b, &(IrInstr){.op = IR_ELSE}));
        instr_at(b, construct->start)->middle = middle;
    } else {
        append_end(b, construct->start, 0);
        construct->closed_early = true;
    }
    ir_undo_writes(b, construct->trail_mark);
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
    uint32_t selects = ir_most_changes(b, construct);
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
        ir_add_edge(b, construct);
    if (construct->closed_early)
        return 0;
    if (!instr_at(b, construct->start)->middle) {
        ir_undo_writes(b, construct->trail_mark);
        ir_add_edge(b, construct);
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
        ir_add_edge(b, construct);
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

static void end_loop(IrBuilder *b, const IrOpenConstruct *construct)
{
    ir_repeat_phis(b, construct);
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
    ir_merge_edges(b, construct, flattened);
}
