/* Structured control flow, as blocks and branches.
 *
 * The hardware's `break` leaves only the innermost loop. So a block is a loop that runs once, and
 * an exit that passes some sets a goal, breaks, and breaks again after the end of each.
 *
 * A branch that leaves no channel running jumps to the next place where one may wait: the next
 * marker of the innermost construct. Scalars are live along the chain of all blocks, as a fused
 * thread may run any of them.
 */
#include "intel/flow.h"

#include "ir/exits.h"
#include "ir/uses.h"

struct OpenConstruct {
    IrId start;
    uint32_t top;               /* the label of a loop's header, or of a second arm */
    uint32_t marker;            /* where the channels in it wait next */
    uint32_t end;               /* the label of its last branch */
    uint32_t broken;            /* that of the innermost block or loop, which may be itself */
    uint32_t edges, second_arm; /* that wait for its end, and for that arm */
};

static uint32_t new_label(IntelFlow *s)
{
    return ++s->program->label_count;
}

/* 0 stands for the next instruction. */
static uint32_t next_marker(const IntelFlow *s)
{
    return s->open.count ? LIST_LAST(s->open).marker : 0;
}

static IntelBlock *current(const IntelFlow *s)
{
    return &LIST_LAST(s->program->blocks);
}

/* ---- Edges and phis ---- */

/* Marker 0 has none. */
static IrId next_phi(const IntelFlow *s, IrId id)
{
    return id ? ir_next_phi(&s->program->shader->code, s->uses, id) : 0;
}

static unsigned temps_of(const IntelFlow *s, const IrInstr *phi)
{
    return s->program->generation == INTEL_HASWELL ? 1 : phi->components << (phi->bits == 64);
}

/* What an edge brings to the phis after `marker`, which may be 0. */
static void list_edge_values(IntelFlow *s, IrId marker, uint32_t edge)
{
    WordList *values = &s->edge_values;
    values->count = 0;
    for (IrId id = next_phi(s, marker); id; id = next_phi(s, id)) {
        const IrInstr *phi = &s->instrs[id];
        LIST_RESERVE(s->program->context, *values, temps_of(s, phi));
        s->hooks->bring(s->selector, phi, ir_sources(&s->program->shader->code, phi)[edge],
                        values->items + values->count);
        values->count += temps_of(s, phi);
    }
}

static void add_edge(IntelFlow *s, uint32_t *waiting, IrId marker, uint32_t edge)
{
    list_edge_values(s, marker, edge);
    mir_add_edge(s->mir, MIR_VECTOR, waiting, s->edge_values.items, s->edge_values.count);
}

static void join_edges(IntelFlow *s, uint32_t waiting, IrId marker)
{
    s->reachable = waiting;
    if (!waiting)
        return;
    uint32_t count = 0;
    for (IrId id = next_phi(s, marker); id; id = next_phi(s, id))
        count += temps_of(s, &s->instrs[id]);
    s->edge_values.count = 0;
    LIST_RESERVE(s->program->context, s->edge_values, count);
    mir_join(s->mir, MIR_VECTOR, waiting, s->edge_values.items, count);
    const MirTemp *next = s->edge_values.items;
    for (IrId id = next_phi(s, marker); id; id = next_phi(s, id)) {
        s->hooks->define(s->selector, id, next);
        next += temps_of(s, &s->instrs[id]);
    }
}

/* ---- Blocks ---- */

static void open_block(IntelFlow *s, IntelBranch opening)
{
    uint32_t chain = 0;
    mir_add_edge(s->mir, MIR_SCALAR, &chain, NULL, 0);
    mir_add_block(s->mir);
    mir_join(s->mir, MIR_SCALAR, chain, NULL, 0);
    *LIST_ADD(s->program->context, s->program->blocks) = (IntelBlock){.opening = opening};
}

/* After an exit, the branch stands in a block that no channel reaches. */
static void close_block(IntelFlow *s, IntelBranch closing)
{
    if (current(s)->closing.opcode)
        open_block(s, (IntelBranch){0});
    current(s)->closing = closing;
}

/* The block already has the edge of the channels that `parting` chooses. The rest go on. */
static void part_ways(IntelFlow *s, IntelGuard parting, IntelBranch branch)
{
    uint32_t onward = 0;
    current(s)->parting = parting;
    branch.guard = branch.opcode == INTEL_IF ? opposite_guard(parting) : parting;
    LIST_LAST(s->mir->blocks).branch_reads_flag = true;
    close_block(s, branch);
    add_edge(s, &onward, 0, 0);
    open_block(s, (IntelBranch){0});
    join_edges(s, onward, 0);
}

/* ---- Constructs ---- */

static OpenConstruct *open_construct(IntelFlow *s, const IrInstr *instr)
{
    uint32_t broken = s->open.count ? LIST_LAST(s->open).broken : 0;
    OpenConstruct construct = {.start = s->id, .top = new_label(s), .end = new_label(s)};
    construct.broken = instr->op == IR_IF ? broken : construct.end;
    construct.marker = instr->op == IR_IF && instr->middle ? new_label(s) : construct.end;
    *LIST_ADD(s->program->context, s->open) = construct;
    return &LIST_LAST(s->open);
}

static void open_if(IntelFlow *s, const IrInstr *instr)
{
    uint32_t skipping = 0;
    add_edge(s, &skipping, instr->middle ? 0 : instr->end, 1);
    IntelGuard failing = opposite_guard(s->hooks->test(s->selector, instr->src[0]));
    OpenConstruct *construct = open_construct(s, instr);
    *(instr->middle ? &construct->second_arm : &construct->edges) = skipping;
    uint32_t target = instr->middle ? construct->top : construct->end;
    part_ways(s, failing, (IntelBranch){INTEL_IF, .jip = target, .uip = construct->end});
}

static bool passes_goals(const IntelFlow *s, IrId start)
{
    return s->instrs[start].op != IR_IF && s->is_passed[start];
}

static void open_block_or_loop(IntelFlow *s, const IrInstr *instr)
{
    uint32_t entry = 0;
    IrId marker = instr->op == IR_LOOP ? s->id : 0;
    if (passes_goals(s, s->id))
        s->hooks->set_goal(s->selector, s->open.count, (IntelGuard){0});
    const OpenConstruct *construct = open_construct(s, instr);
    add_edge(s, &entry, marker, 0);
    open_block(s, (IntelBranch){.label = construct->top});
    if (marker)
        mir_begin_loop(s->mir);
    join_edges(s, entry, marker);
}

static void select_else(IntelFlow *s)
{
    OpenConstruct *construct = &LIST_LAST(s->open);
    if (s->reachable)
        add_edge(s, &construct->edges, s->instrs[construct->start].end, 0);
    close_block(s, (IntelBranch){INTEL_ELSE, .label = construct->marker, .jip = construct->end,
                                 .uip = construct->end});
    open_block(s, (IntelBranch){.label = construct->top});
    construct->marker = construct->end;
    join_edges(s, construct->second_arm, 0);
}

static OpenConstruct *target_of(const IntelFlow *s, const IrInstr *exit)
{
    OpenConstruct *target = &LIST_LAST(s->open);
    while (target->start != exit->start)
        target--;
    return target;
}

static IntelBranch break_out(const IntelFlow *s)
{
    return (IntelBranch){INTEL_BREAK, .jip = next_marker(s), .uip = LIST_LAST(s->open).broken};
}

/* With a condition, the channels that fail it go on. */
static void leave(IntelFlow *s, const IrInstr *exit, IrRef condition)
{
    OpenConstruct *target = target_of(s, exit);
    add_edge(s, &target->edges, s->instrs[target->start].end, exit->edge);
    IntelGuard leaving = condition ? s->hooks->test(s->selector, condition) : (IntelGuard){0};
    if (target->end != LIST_LAST(s->open).broken)
        s->hooks->set_goal(s->selector, (uint32_t)(target - s->open.items), leaving);
    if (condition)
        part_ways(s, leaving, break_out(s));
    else
        close_block(s, break_out(s));
    s->reachable = condition;
}

static void end_single_turn(IntelFlow *s, const OpenConstruct *block)
{
    if (s->reachable)
        close_block(s, (IntelBranch){INTEL_BREAK, .jip = block->end, .uip = block->end});
    close_block(s, (IntelBranch){INTEL_WHILE, .label = block->end, .jip = block->top});
}

/* In a block that no edge reaches. */
static void pass_on(IntelFlow *s)
{
    open_block(s, (IntelBranch){0});
    IntelBranch onward = break_out(s);
    onward.guard = s->hooks->test_goal_below(s->selector, s->open.count);
    close_block(s, onward);
}

static void repeat_loop(IntelFlow *s, const OpenConstruct *loop)
{
    if (s->reachable) {
        list_edge_values(s, loop->start, 1);
        mir_repeat_loop(s->mir, MIR_VECTOR, s->edge_values.items);
    }
    close_block(s, (IntelBranch){INTEL_WHILE, .label = loop->end, .jip = loop->top});
    mir_repeat_loop(s->mir, MIR_SCALAR, NULL);
    mir_end_loop(s->mir);
}

static void select_end(IntelFlow *s, const IrInstr *end)
{
    const IrInstr *start = &s->instrs[end->start];
    OpenConstruct construct = s->open.items[--s->open.count];
    if (start->op == IR_LOOP)
        repeat_loop(s, &construct);
    else if (s->reachable)
        add_edge(s, &construct.edges, s->id, start->op == IR_IF ? start->middle != 0 : end->edge);
    if (start->op == IR_BLOCK)
        end_single_turn(s, &construct);
    if (passes_goals(s, end->start))
        pass_on(s);
    IntelBranch endif = {INTEL_ENDIF, .label = construct.end, .jip = next_marker(s)};
    open_block(s, start->op == IR_IF ? endif : (IntelBranch){0});
    join_edges(s, construct.edges, s->id);
}

IntelFlow intel_begin_flow(IntelProgram *program, const IntelFlowHooks *hooks, void *selector,
                           uint32_t expected)
{
    IrShader *shader = program->shader;
    LIST_RESERVE(program->context, program->templates, expected);
    *LIST_ADD(program->context, program->blocks) = (IntelBlock){0};
    mir_begin(&program->mir, program->context, shader->switches, expected);
    program->arguments = intel_lay_out_arguments(shader);
    return (IntelFlow){program,
                       hooks,
                       selector,
                       shader->code.instrs.items,
                       ir_count_uses(shader),
                       &program->mir,
                       .reachable = true};
}

IrId intel_select_control(IntelFlow *s, IrId id)
{
    const IrInstr *instr = &s->instrs[s->id = id];
    const IrInstr *exit =
        instr->op == IR_IF ? ir_lone_exit(&s->program->shader->code, s->uses, s->id) : NULL;
    s->is_passed = s->is_passed ? s->is_passed : ir_find_passed(s->program->shader);
    if (exit) {
        leave(s, exit, instr->src[0]);
        return instr->end;
    }
    switch (instr->op) {
    case IR_IF: open_if(s, instr); break;
    case IR_LOOP:
    case IR_BLOCK: open_block_or_loop(s, instr); break;
    case IR_ELSE: select_else(s); break;
    case IR_END: select_end(s, instr); break;
    default: leave(s, instr, 0);
    }
    return s->id;
}

/* ---- Leaving early ---- */

/* No lane edge follows the branch, as those that take it carry nothing. */
static void go_on(IntelFlow *s, IntelBranch opening)
{
    uint32_t onward = 0;
    if (s->reachable)
        add_edge(s, &onward, 0, 0);
    open_block(s, opening);
    join_edges(s, onward, 0);
}

/* The label after the last halt is the next one. */
void intel_leave_early(IntelFlow *s, IntelGuard leaving)
{
    if (!s->early_label) {
        s->early_label = new_label(s);
        new_label(s);
    }
    close_block(s, (IntelBranch){INTEL_HALT, .guard = leaving, .jip = s->early_label,
                                 .uip = s->early_label + 1});
    go_on(s, (IntelBranch){0});
}

/* Once some channels have halted, the hardware wants all of them to. */
void intel_rejoin(IntelFlow *s)
{
    uint32_t after = s->early_label + 1;
    if (!s->early_label)
        return;
    close_block(s, (IntelBranch){INTEL_HALT, .label = s->early_label, .jip = after, .uip = after});
    go_on(s, (IntelBranch){.label = after});
    s->early_label = 0;
}
