/* Structured control flow, as blocks and branches.
 *
 * `if`, `else`, `endif`, `break` and `while` serve where they can. An exit that passes a loop, or
 * leaves a block, is a `goto`; and so are the branches of every construct that it passes.
 *
 * A branch that leaves no channel running jumps to the next place where one may wait: the next
 * marker of the innermost construct. Scalars are live along the chain of all blocks, as a fused
 * thread may run any of them.
 */
#include "intel/select/selector.h"

#include "ir/exits.h"

struct OpenConstruct {
    IrId start;
    bool is_plain;   /* it needs no `goto` */
    bool can_break;  /* the innermost block or loop, which may be itself, is a plain loop */
    uint32_t top;    /* the label of a loop's header, or of a second arm */
    uint32_t marker; /* where the channels in it wait next */
    uint32_t end;    /* the label of its last branch */
    uint32_t edges, second_arm; /* that wait for its end, and for that arm */
};

static uint32_t new_label(Selector *s)
{
    return ++s->program->label_count;
}

/* 0 stands for the next instruction. */
static uint32_t next_marker(const Selector *s)
{
    return s->open.count ? LIST_LAST(s->open).marker : 0;
}

static IntelBlock *current(const Selector *s)
{
    return &LIST_LAST(s->program->blocks);
}

/* ---- Edges and phis ---- */

#define FOR_EACH_PHI(id, s, marker)                                                               \
    for (IrId id = (marker) + 1, end_ = (marker) ? ir_after_phis(&(s)->shader->code, marker) : 0; \
         id < end_; id++)                                                                         \
        if ((s)->instrs[id].op == IR_PHI && (s)->uses[id])

/* What an edge brings to the phis after `marker`, which may be 0. */
static void list_edge_values(Selector *s, IrId marker, uint32_t edge)
{
    s->edge_values.count = 0;
    FOR_EACH_PHI (id, s, marker) {
        IrRef source = ir_sources(&s->shader->code, &s->instrs[id])[edge];
        Operand words[8];
        for (unsigned i = 0, count = xe_get_words(s, source, s->instrs[id].components, words);
             i < count; i++) {
            MirTemp temp = definition(s, source)->op == IR_UNDEF ? 0
                           : words[i].file == INTEL_VECTOR_TEMP
                               ? words[i].immediate
                               : xe_copy(s, MIR_VECTOR, words[i]).immediate;
            *LIST_ADD(s->program->context, s->edge_values) = temp;
        }
    }
}

static void add_edge(Selector *s, uint32_t *waiting, IrId marker, uint32_t edge)
{
    list_edge_values(s, marker, edge);
    mir_add_edge(s->mir, MIR_VECTOR, waiting, s->edge_values.items, s->edge_values.count);
}

static unsigned words_of(const IrInstr *phi)
{
    return phi->components << (phi->bits == 64);
}

static void join_edges(Selector *s, uint32_t waiting, IrId marker)
{
    s->reachable = waiting;
    if (!waiting)
        return;
    uint32_t count = 0;
    FOR_EACH_PHI (id, s, marker)
        count += words_of(&s->instrs[id]);
    s->edge_values.count = 0;
    LIST_RESERVE(s->program->context, s->edge_values, count);
    mir_join(s->mir, MIR_VECTOR, waiting, s->edge_values.items, count);
    const MirTemp *next = s->edge_values.items;
    FOR_EACH_PHI (id, s, marker) {
        Operand words[8];
        for (unsigned i = 0; i < words_of(&s->instrs[id]); i++, next++)
            words[i] = *next ? temporary(MIR_VECTOR, *next, INTEL_UD) : dword(0);
        xe_set_words(s, id, words);
    }
}

/* ---- Blocks ---- */

static void open_block(Selector *s, IntelBranch opening)
{
    uint32_t chain = 0;
    mir_add_edge(s->mir, MIR_SCALAR, &chain, NULL, 0);
    mir_add_block(s->mir);
    mir_join(s->mir, MIR_SCALAR, chain, NULL, 0);
    *LIST_ADD(s->program->context, s->program->blocks) = (IntelBlock){.opening = opening};
}

/* After an exit, the branch stands in a block that no channel reaches. */
static void close_block(Selector *s, IntelBranch closing)
{
    if (current(s)->closing.opcode)
        open_block(s, (IntelBranch){0});
    current(s)->closing = closing;
}

/* The block already has the edge of the channels that `parting` chooses. The rest go on. */
static void part_ways(Selector *s, IntelGuard parting, IntelBranch branch)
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

static OpenConstruct *open_construct(Selector *s, const IrInstr *instr)
{
    unsigned exits = s->exits[s->id];
    bool could_break = s->open.count && LIST_LAST(s->open).can_break;
    OpenConstruct construct = {.start = s->id, .top = new_label(s), .end = new_label(s)};
    construct.is_plain = instr->op == IR_IF ? !(exits & IR_IS_PASSED) || could_break
                                            : instr->op == IR_LOOP && !exits;
    construct.can_break = instr->op == IR_IF ? could_break : construct.is_plain;
    construct.marker = instr->op != IR_IF || !instr->middle ? construct.end
                       : construct.is_plain                 ? new_label(s)
                                                            : construct.top;
    *LIST_ADD(s->program->context, s->open) = construct;
    return &LIST_LAST(s->open);
}

static void open_if(Selector *s, const IrInstr *instr)
{
    uint32_t skipping = 0;
    add_edge(s, &skipping, instr->middle ? 0 : instr->end, 1);
    IntelGuard failing = opposite_guard(xe_test(s, instr->src[0]));
    OpenConstruct *construct = open_construct(s, instr);
    *(instr->middle ? &construct->second_arm : &construct->edges) = skipping;
    uint32_t target = instr->middle ? construct->top : construct->end;
    part_ways(s, failing,
              (IntelBranch){construct->is_plain ? INTEL_IF : INTEL_GOTO, .jip = target,
                            .uip = construct->is_plain ? construct->end : target});
}

static void open_loop(Selector *s, const IrInstr *instr)
{
    uint32_t entry = 0;
    add_edge(s, &entry, s->id, 0);
    open_block(s, (IntelBranch){.label = open_construct(s, instr)->top});
    mir_begin_loop(s->mir);
    join_edges(s, entry, s->id);
}

static void select_else(Selector *s)
{
    OpenConstruct *construct = &LIST_LAST(s->open);
    if (s->reachable)
        add_edge(s, &construct->edges, s->instrs[construct->start].end, 0);
    if (construct->is_plain)
        close_block(s, (IntelBranch){INTEL_ELSE, .label = construct->marker, .jip = construct->end,
                                     .uip = construct->end});
    else if (s->reachable)
        close_block(s, (IntelBranch){INTEL_GOTO, .jip = construct->top, .uip = construct->end});
    open_block(s, (IntelBranch){construct->is_plain ? INTEL_ILLEGAL : INTEL_JOIN,
                                .label = construct->top, .jip = construct->end});
    construct->marker = construct->end;
    join_edges(s, construct->second_arm, 0);
}

/* Adds the exit's edge, and returns its branch. */
static IntelBranch leave(Selector *s, const IrInstr *exit)
{
    OpenConstruct *target = &LIST_LAST(s->open);
    while (target->start != exit->start)
        target--;
    add_edge(s, &target->edges, s->instrs[target->start].end, exit->edge);
    return (IntelBranch){target->is_plain ? INTEL_BREAK : INTEL_GOTO, .jip = next_marker(s),
                         .uip = target->end};
}

static void repeat_loop(Selector *s, const OpenConstruct *loop)
{
    if (s->reachable) {
        list_edge_values(s, loop->start, 1);
        mir_repeat_loop(s->mir, MIR_VECTOR, s->edge_values.items);
    }
    if (loop->is_plain)
        close_block(s, (IntelBranch){INTEL_WHILE, true, .label = loop->end, .jip = loop->top});
    else if (s->reachable)
        close_block(s, (IntelBranch){INTEL_GOTO, true, .jip = loop->end, .uip = loop->top});
    mir_repeat_loop(s->mir, MIR_SCALAR, NULL);
    mir_end_loop(s->mir);
}

static void select_end(Selector *s, const IrInstr *end)
{
    const IrInstr *start = &s->instrs[end->start];
    OpenConstruct construct = s->open.items[--s->open.count];
    if (start->op == IR_LOOP)
        repeat_loop(s, &construct);
    else if (s->reachable)
        add_edge(s, &construct.edges, s->id, start->op == IR_IF ? start->middle != 0 : end->edge);
    IntelBranch opening = {construct.is_plain ? INTEL_ENDIF : INTEL_JOIN, .label = construct.end,
                           .jip = next_marker(s)};
    open_block(s, start->op == IR_LOOP && construct.is_plain ? (IntelBranch){0} : opening);
    join_edges(s, construct.edges, s->id);
}

IrId xe_select_control(Selector *s, const IrInstr *instr)
{
    const IrInstr *exit =
        instr->op == IR_IF ? ir_lone_exit(&s->shader->code, s->uses, s->id) : NULL;
    s->exits = s->exits ? s->exits : ir_survey_exits(s->shader);
    s->wants_vector = false;
    if (exit) {
        IntelBranch branch = leave(s, exit);
        part_ways(s, xe_test(s, instr->src[0]), branch);
        return instr->end;
    }
    switch (instr->op) {
    case IR_IF: open_if(s, instr); break;
    case IR_LOOP: open_loop(s, instr); break;
    case IR_BLOCK: open_construct(s, instr); break;
    case IR_ELSE: select_else(s); break;
    case IR_END: select_end(s, instr); break;
    default: close_block(s, leave(s, instr)); s->reachable = false;
    }
    return s->id;
}

/* ---- Leaving early ---- */

/* No lane edge follows the branch, as those that take it carry nothing. */
static void go_on(Selector *s, IntelBranch opening)
{
    uint32_t onward = 0;
    if (s->reachable)
        add_edge(s, &onward, 0, 0);
    open_block(s, opening);
    join_edges(s, onward, 0);
}

void xe_leave_early(Selector *s, IntelGuard leaving)
{
    s->early_label = s->early_label ? s->early_label : new_label(s);
    close_block(s, (IntelBranch){INTEL_GOTO, .guard = leaving, .jip = s->early_label,
                                 .uip = s->early_label});
    go_on(s, (IntelBranch){0});
    s->run_start = s->id - 1;
}

void xe_rejoin(Selector *s)
{
    if (s->early_label)
        go_on(s, (IntelBranch){INTEL_JOIN, .label = s->early_label});
    s->early_label = 0;
}
