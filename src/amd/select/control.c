/* Structured control flow, as blocks, branches and changes of exec.
 *
 * A uniform construct is plain branches. A divergent one saves exec when it starts and restores it
 * at its end, where the lanes that left early wake again. An exit takes its lanes out of the saved
 * mask of each construct that it passes through; the wave then goes on at the nearest place where
 * lanes may be waiting, while the lanes' own edge goes straight to the target.
 *
 * Any code that could run with no lanes is behind a branch on empty exec.
 */
#include "amd/select/edges.h"

#include "ir/exits.h"

struct OpenConstruct {
    IrId start;
    bool divergent;
    bool in_first_arm; /* of an `if` that has an `else` */
    Source saved;      /* exec at the start, unless that is in `masks` */
    Source condition;
    uint32_t mask_count; /* the units of `masks` that are live at its end */
    uint32_t waker;      /* the innermost divergent construct around it, plus one */
    Join end, otherwise;
};

void prepare_control(Selector *s)
{
    s->is_passed = ir_find_passed(s->shader);

    /* A workgroup's only wave has its invocations in the first lanes. */
    uint32_t wave_size = s->program->isa.wave_size;
    uint32_t invocations = s->shader->stage == LATHE_STAGE_COMPUTE ? ir_invocations(s->shader) : 0;
    bool known = invocations && (invocations < wave_size || invocations % wave_size == 0);
    s->exec = known ? constant(low_mask(min_u32(invocations, wave_size))) : exec_mask();
}

/* ---- Blocks ---- */

static void open_block(Selector *s)
{
    mir_add_block(s->mir);
    s->scc = 0;
    s->edge_values.count = 0;
    s->reachable = true;
}

/* Goes on in a new block, to which only the open one leads, in one graph or both. */
static void fall_through(Selector *s, bool with_lanes)
{
    Join next = {0};
    mir_add_edge(s->mir, MIR_SCALAR, &next.edges[MIR_SCALAR], NULL, 0);
    if (with_lanes)
        mir_add_edge(s->mir, MIR_VECTOR, &next.edges[MIR_VECTOR], NULL, 0);
    open_block(s);
    for (MirFile file = 0; file < MIR_FILE_COUNT; file++)
        mir_join(s->mir, file, next.edges[file], NULL, 0);
}

static void set_exec(Selector *s, AmdOpcode narrow, Source a, Source b)
{
    alu_with(s, mask_opcode(s, narrow), (Source[]){a, b}, &(AluOptions){.to_exec = true});
}

static bool has_mask(const Selector *s, const OpenConstruct *construct)
{
    return construct->divergent && s->is_passed[construct->start];
}

static Source saved_exec(const Selector *s, const OpenConstruct *construct)
{
    return has_mask(s, construct)
               ? from_units(s->masks.items + construct->mask_count - s->mask_size, s->mask_size)
               : construct->saved;
}

/* The innermost divergent construct that is open, plus one. */
static uint32_t current_waker(const Selector *s)
{
    if (!s->open.count)
        return 0;
    return LIST_LAST(s->open).divergent ? s->open.count : LIST_LAST(s->open).waker;
}

/* Adds the wave's edge to where the lanes that wait in a divergent construct go on. */
static void go_wake(Selector *s, OpenConstruct *construct)
{
    add_edge(s, MIR_SCALAR, construct->in_first_arm ? &construct->otherwise : &construct->end, 0, 0,
             construct->mask_count);
}

static void skip_if_no_lanes(Selector *s, OpenConstruct *waker)
{
    LIST_LAST(s->mir->blocks).branch = AMD_S_CBRANCH_EXECZ;
    go_wake(s, waker);
}

static void leave_for_end(Selector *s, OpenConstruct *construct, uint32_t edge)
{
    IrId end = s->instrs[construct->start].end;
    add_edge(s, MIR_VECTOR, &construct->end, end, edge, 0);
    add_edge(s, MIR_SCALAR, &construct->end, end, edge, construct->mask_count);
}

/* ---- Opening constructs ---- */

static OpenConstruct *open_construct(Selector *s, Source saved)
{
    const IrInstr *instr = &s->instrs[s->id];
    OpenConstruct construct = {.start = s->id,
                               .divergent = instr->flags & IR_DIVERGENT,
                               .saved = saved,
                               .waker = current_waker(s)};
    if (has_mask(s, &construct)) {
        *LIST_ADD(s->program->context, s->masks) = saved.lo;
        if (s->mask_size > 1)
            *LIST_ADD(s->program->context, s->masks) = saved.hi;
    }
    construct.mask_count = s->masks.count;
    s->exec = construct.divergent ? exec_mask() : s->exec;
    *LIST_ADD(s->program->context, s->open) = construct;
    return &LIST_LAST(s->open);
}

/* Known lanes need no register, unless exits will take some of them away. */
static bool can_restore_constant(const Selector *s)
{
    return is_constant(s->exec.lo) && !s->is_passed[s->id];
}

static Source save_exec(Selector *s)
{
    return can_restore_constant(s) ? s->exec : alu1(s, mask_opcode(s, AMD_S_MOV_B32), exec_mask());
}

/* Turns off the lanes outside the mask, or those inside. Returns the lanes from before. */
static Source narrow_exec(Selector *s, Source mask, bool inverted, Source *after)
{
    *after = exec_mask();
    if (!can_restore_constant(s))
        return alu1(s,
                    mask_opcode(s, inverted ? AMD_S_AND_NOT0_SAVEEXEC_B32 : AMD_S_AND_SAVEEXEC_B32),
                    mask);
    if (is_constant(mask.lo)) {
        *after = constant(constant_bits(s->exec) &
                          (inverted ? ~constant_bits(mask) : constant_bits(mask)));
        set_exec(s, AMD_S_MOV_B32, *after, constant(0));
    } else {
        set_exec(s, inverted ? AMD_S_AND_NOT1_B32 : AMD_S_AND_B32, exec_mask(), mask);
    }
    return s->exec;
}

static void open_block_or_loop(Selector *s, const IrInstr *instr)
{
    bool divergent = instr->flags & IR_DIVERGENT;
    open_construct(s, divergent ? save_exec(s) : constant(0));
    choose_phi_files(s, instr->end, divergent);
    if (instr->op == IR_BLOCK)
        return;
    choose_phi_files(s, s->id, false);
    Join entry = {0};
    for (MirFile file = 0; file < MIR_FILE_COUNT; file++)
        add_edge(s, file, &entry, s->id, 0, s->masks.count);
    open_block(s);
    mir_begin_loop(s->mir);
    for (MirFile file = 0; file < MIR_FILE_COUNT; file++)
        join_edges(s, file, &entry, s->id, s->masks.count);
    define_phis(s, s->id);
}

static void open_if(Selector *s, const IrInstr *instr)
{
    bool divergent = instr->flags & IR_DIVERGENT;
    const IrInstr *negation = made_by(s, instr->src[0], IR_NOT);
    IrRef tested = negation ? negation->src[0] : instr->src[0];
    choose_phi_files(s, instr->end, divergent);

    /* The values that the other edge brings are ready before the lanes part. */
    Join other = {0};
    IrId marker = instr->middle ? 0 : instr->end;
    add_edge(s, MIR_VECTOR, &other, marker, 1, 0);
    Source condition = constant(0);
    Source saved = constant(0);
    Source inside = s->exec;
    if (divergent) {
        condition = get(s, instr->src[0]);
        saved = narrow_exec(s, negation ? get(s, tested) : condition, negation, &inside);
    }
    OpenConstruct *construct = open_construct(s, saved);
    s->exec = inside;
    add_edge(s, MIR_SCALAR, &other, marker, 1, construct->mask_count);
    construct->condition = condition;
    construct->in_first_arm = instr->middle;
    *(instr->middle ? &construct->otherwise : &construct->end) = other;

    if (!divergent)
        set_scc(s, tested);
    MirBlock *block = &LIST_LAST(s->mir->blocks);
    block->branch = divergent  ? AMD_S_CBRANCH_EXECZ
                    : negation ? AMD_S_CBRANCH_SCC1
                               : AMD_S_CBRANCH_SCC0;
    block->branch_reads_flag = !divergent;
    block->splits_lanes = divergent;
    fall_through(s, true);
}

static void select_else(Selector *s)
{
    OpenConstruct *construct = &LIST_LAST(s->open);
    if (s->reachable && construct->divergent) {
        add_edge(s, MIR_VECTOR, &construct->end, s->instrs[construct->start].end, 0, 0);
        go_wake(s, construct);
    } else if (s->reachable) {
        leave_for_end(s, construct, 0);
    }
    construct->in_first_arm = false;
    open_block(s);
    join_edges(s, MIR_SCALAR, &construct->otherwise, 0, construct->mask_count);
    if (construct->divergent) {
        s->exec = exec_mask();
        set_exec(s, AMD_S_AND_NOT1_B32, saved_exec(s, construct),
                 has_mask(s, construct) ? construct->condition : exec_mask());
        skip_if_no_lanes(s, construct);
        fall_through(s, false);
    }
    join_edges(s, MIR_VECTOR, &construct->otherwise, 0, 0);
}

/* ---- Leaving constructs ---- */

static OpenConstruct *target_of(Selector *s, const IrInstr *exit)
{
    OpenConstruct *construct = &LIST_LAST(s->open);
    while (construct->start != exit->start)
        construct--;
    return construct;
}

static void drop_from_masks(Selector *s, const OpenConstruct *target, Source lanes)
{
    for (uint32_t i = target->mask_count; i < s->masks.count; i += s->mask_size) {
        Source rest = alu2(s, mask_opcode(s, AMD_S_AND_NOT1_B32),
                           from_units(s->masks.items + i, s->mask_size), lanes);
        s->masks.items[i] = rest.lo;
        if (s->mask_size > 1)
            s->masks.items[i + 1] = rest.hi;
    }
}

static void select_exit(Selector *s, const IrInstr *exit)
{
    OpenConstruct *target = target_of(s, exit);
    if (s->masks.count == target->mask_count) {
        leave_for_end(s, target, exit->edge);
    } else {
        add_edge(s, MIR_VECTOR, &target->end, s->instrs[target->start].end, exit->edge, 0);
        drop_from_masks(s, target, exec_mask());
        go_wake(s, &s->open.items[current_waker(s) - 1]);
    }
    s->reachable = false;
}

/* The lanes that leave need no code of their own: they are just turned off. */
static void select_conditional_exit(Selector *s, IrRef condition, const IrInstr *exit)
{
    OpenConstruct *target = target_of(s, exit);
    add_edge(s, MIR_VECTOR, &target->end, s->instrs[target->start].end, exit->edge, 0);
    const IrInstr *negation = made_by(s, condition, IR_NOT);
    Source mask = get(s, negation ? negation->src[0] : condition);
    if (s->masks.count > target->mask_count)
        drop_from_masks(s, target,
                        alu2(s, mask_opcode(s, negation ? AMD_S_AND_NOT1_B32 : AMD_S_AND_B32),
                             exec_mask(), mask));
    set_exec(s, negation ? AMD_S_AND_B32 : AMD_S_AND_NOT1_B32, exec_mask(), mask);
    LIST_LAST(s->mir->blocks).splits_lanes = true;
    skip_if_no_lanes(s, &s->open.items[current_waker(s) - 1]);
    fall_through(s, true);
}

/* Restores exec at the end of a divergent construct that has just been closed. */
static void wake_lanes(Selector *s, const OpenConstruct *construct, IrId end)
{
    bool has_lanes = construct->end.edges[MIR_VECTOR];
    if (has_lanes && (s->stage || end + 1 < s->shader->code.instrs.count))
        set_exec(s, AMD_S_MOV_B32, saved_exec(s, construct), constant(0));
    if (has_mask(s, construct)) {
        s->masks.count -= s->mask_size;
        if (has_lanes)
            skip_if_no_lanes(s, &s->open.items[construct->waker - 1]);
        else
            go_wake(s, &s->open.items[construct->waker - 1]);
    }
    s->reachable = has_lanes;
    /* A phi that is spilled is stored first thing in its block, and needs its lanes by then. */
    if (has_lanes && (has_mask(s, construct) || ir_after_phis(&s->shader->code, end) > end + 1))
        fall_through(s, false);
}

static void select_end(Selector *s, const IrInstr *end)
{
    const IrInstr *start = &s->instrs[end->start];
    if (start->op == IR_LOOP) {
        for (MirFile file = 0; file < MIR_FILE_COUNT && s->reachable; file++) {
            list_edge_values(s, file, end->start, 1, s->masks.count);
            mir_repeat_loop(s->mir, file, s->edge_values.items);
        }
        mir_end_loop(s->mir);
    } else if (s->reachable) {
        leave_for_end(s, &LIST_LAST(s->open), start->op == IR_IF ? start->middle != 0 : end->edge);
    }
    OpenConstruct construct = s->open.items[--s->open.count];
    if (construct.divergent)
        s->exec = is_constant(construct.saved.lo) ? construct.saved : exec_mask();
    s->reachable = construct.end.edges[MIR_SCALAR];
    if (!s->reachable) {
        s->masks.count -= has_mask(s, &construct) ? s->mask_size : 0;
        return;
    }
    open_block(s);
    join_edges(s, MIR_SCALAR, &construct.end, s->id, construct.mask_count);
    if (construct.divergent)
        wake_lanes(s, &construct, s->id);
    if (!s->reachable)
        return;
    if (construct.divergent)
        s->edge_values.count = 0;
    join_edges(s, MIR_VECTOR, &construct.end, s->id, 0);
    define_phis(s, s->id);
}

IrId select_control(Selector *s, const IrInstr *instr)
{
    switch (instr->op) {
    case IR_IF: {
        const IrInstr *exit =
            instr->flags & IR_DIVERGENT ? ir_lone_exit(&s->shader->code, s->uses, s->id) : NULL;
        if (!exit) {
            open_if(s, instr);
            break;
        }
        select_conditional_exit(s, instr->src[0], exit);
        return instr->end;
    }
    case IR_ELSE: select_else(s); break;
    case IR_EXIT: select_exit(s, instr); break;
    case IR_END: select_end(s, instr); break;
    default: open_block_or_loop(s, instr); break;
    }
    return s->id;
}
