/* Selection builds every value, and leaves it to this sweep to drop those that their users
 * absorbed. The survivors are packed toward the end of the array. */
#include "codegen/mir.h"

static bool is_needed(const Mir *mir, const MirInstr *instr, bool flag_is_live)
{
    if (instr->traits & (flag_is_live ? MIR_HAS_EFFECT | MIR_WRITES_FLAG : MIR_HAS_EFFECT))
        return true;
    const MirOperand *defs = mir_operands(mir, instr);
    for (unsigned i = 0; i < instr->def_count; i++)
        if (defs[i].kind != MIR_RAW && mir->temps.items[defs[i].value].uses)
            return true;
    return false;
}

static void release_uses(Mir *mir, const MirInstr *instr)
{
    const MirOperand *operands = mir_operands(mir, instr);
    for (unsigned i = instr->def_count; i < instr->operand_count; i++)
        if (operands[i].kind != MIR_RAW)
            mir->temps.items[operands[i].value].uses--;
}

static void remove_dead_phis(Mir *mir, MirGraph *graph, MirNode *node)
{
    MirPhi *phis = graph->phis.items + node->first_phi;
    for (uint32_t i = node->phi_count; i--;) {
        if (mir->temps.items[phis[i].temp].uses)
            continue;
        phis[i] = phis[--node->phi_count];
        for (uint32_t e = node->first_in; e; e = graph->edges.items[e].next_in) {
            MirTemp *sources = graph->sources.items + graph->edges.items[e].first_source;
            mir->temps.items[sources[i]].uses--;
            sources[i] = sources[node->phi_count];
        }
    }
}

void mir_remove_dead_code(Mir *mir)
{
    MirInstr *instrs = mir->instrs.items;
    uint32_t kept = mir->instrs.count;
    for (uint32_t index = mir->blocks.count; index--;) {
        MirBlock *block = &mir->blocks.items[index];
        bool flag_is_live = block->branch_reads_flag;
        uint32_t end = kept;
        for (uint32_t i = block->end; i-- > block->first;) {
            if (!is_needed(mir, &instrs[i], flag_is_live)) {
                release_uses(mir, &instrs[i]);
                continue;
            }
            unsigned traits = instrs[i].traits;
            flag_is_live = traits & MIR_READS_FLAG || (flag_is_live && !(traits & MIR_WRITES_FLAG));
            instrs[--kept] = instrs[i];
        }
        block->first = kept;
        block->end = end;
        for (MirFile file = 0; file < MIR_FILE_COUNT; file++)
            remove_dead_phis(mir, &mir->graphs[file], &block->nodes[file]);
    }
}
