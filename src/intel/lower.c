/* Writes out the allocated machine IR as one list of instructions and labels, with the allocator's
 * moves and spills in place, and the branches around each block. */
#include "intel/lower.h"

typedef struct {
    IntelProgram *program;
    const Mir *mir;
    const MirGraph *graph;
    uint32_t next_move;
} Lowering;

static void add_marker(IntelProgram *program, unsigned opcode, uint32_t label)
{
    *LIST_ADD(program->context, program->instrs) =
        (IntelInstr){.opcode = opcode, .src = {dword(label)}};
}

/* A `break` right before its `while` is that one's condition. */
static IntelGuard absorb_break(IntelProgram *program, const IntelBranch *repeat)
{
    const IntelInstr *last = &LIST_LAST(program->instrs);
    if (last->opcode != INTEL_BREAK || !last->predicate || last->src[1].immediate != repeat->label)
        return repeat->guard;
    program->instrs.count--;
    return (IntelGuard){last->predicate, last->flag, !last->invert};
}

static void lower_branch(IntelProgram *program, const IntelBranch *branch)
{
    IntelGuard guard =
        branch->opcode == INTEL_WHILE ? absorb_break(program, branch) : branch->guard;
    if (branch->opcode == INTEL_WHILE && program->generation == INTEL_GEN12LP)
        add_marker(program, INTEL_PSEUDO_SETTLE, branch->jip);
    if (branch->label)
        add_marker(program, INTEL_PSEUDO_LABEL, branch->label);
    if (!branch->opcode)
        return;
    IntelInstr *instr = LIST_ADD(program->context, program->instrs);
    *instr = (IntelInstr){.generation = program->generation,
                          .opcode = branch->opcode,
                          .size = program->width,
                          .align16 = program->generation == INTEL_HASWELL,
                          .dst = discarded(INTEL_D),
                          .src = {immediate(INTEL_D, branch->jip)}};
    if (intel_format(instr) == INTEL_FORMAT_FORK)
        instr->src[1] = immediate(INTEL_D, branch->uip);
    set_guard(instr, guard);
}

static void store_if_spilled(const Lowering *l, MirTemp temp, unsigned reg)
{
    if (l->mir->temps.items[temp].slot && reg != MIR_IN_MEMORY)
        intel_lower_move(l->program, &(MirMove){.to = MIR_MAX_REGISTERS + temp, .from = reg},
                         (IntelGuard){0});
}

static void lower_instr(Lowering *l, uint32_t index)
{
    const MirInstr *bundle = &l->mir->instrs.items[index];
    for (; l->next_move < l->graph->moves.count &&
           l->graph->moves.items[l->next_move].before == index;
         l->next_move++)
        intel_lower_move(l->program, &l->graph->moves.items[l->next_move], (IntelGuard){0});
    intel_issue_bundle(l->program, bundle);
    const MirOperand *defs = mir_operands(l->mir, bundle);
    for (unsigned i = 0; l->graph->spills && i < bundle->def_count; i++)
        if (defs[i].kind == MIR_VECTOR)
            store_if_spilled(l, defs[i].value, defs[i].reg);
}

/* The second of two edges leads to a block that has no other, and so needs no moves. */
static void lower_block(Lowering *l, uint32_t index)
{
    const MirBlock *block = &l->mir->blocks.items[index];
    const MirNode *node = &block->nodes[MIR_VECTOR];
    const IntelBlock *frame = &l->program->blocks.items[index];
    lower_branch(l->program, &frame->opening);
    const MirPhi *phis = l->graph->phis.items + node->first_phi;
    for (uint32_t i = 0; l->graph->spills && i < node->phi_count; i++)
        store_if_spilled(l, phis[i].temp, phis[i].reg);
    bool has_origins = l->program->shader->has_origins;
    for (uint32_t i = block->first; i < block->end; i++) {
        IntelInstrList *instrs = &l->program->instrs;
        uint32_t first = instrs->count;
        lower_instr(l, i);
        while (has_origins && first < instrs->count)
            instrs->items[first++].mark = i + 1;
    }
    const MirEdge *edge = &l->graph->edges.items[node->out[0]];
    for (uint32_t i = edge->first_move; i < edge->end_move; i++)
        intel_lower_move(l->program, &l->graph->edge_moves.items[i], frame->parting);
    lower_branch(l->program, &frame->closing);
}

void intel_lower(IntelProgram *program)
{
    const Mir *mir = &program->mir;
    Lowering l = {program, mir, &mir->graphs[MIR_VECTOR], 0};
    uint32_t bundles = mir->instrs.count - mir->blocks.items[0].first;
    LIST_RESERVE(program->context, program->instrs,
                 (bundles + bundles / 4) * intel_unit(program) / (program->width == 16 ? 2 : 1) +
                     3 * (size_t)mir->blocks.count + 32);
    if (program->generation == INTEL_GEN12LP)
        xe_add_prologue(program);
    for (uint32_t index = 0; index < mir->blocks.count; index++)
        lower_block(&l, index);
}
