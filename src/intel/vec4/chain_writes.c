/* The hardware tracks whole registers, so a write waits for the one before it even if their
 * channels differ. Neighbours may opt out: the first leaves the register marked as busy, and the
 * second does not look. Both have the same vertices, so the last of a chain always clears it. */
#include "intel/vec4/vec4.h"

static bool may_chain(const IntelInstr *instr)
{
    return instr->opcode < INTEL_OPCODE_COUNT && intel_is_alu(instr) && instr->align16 &&
           instr->opcode != INTEL_MATH && !instr->predicate && instr->dst.file == INTEL_GRF;
}

static bool reads(const IntelInstr *instr, unsigned number)
{
    for (unsigned i = 0; i < 3; i++)
        if (instr->src[i].file == INTEL_GRF && instr->src[i].number == number)
            return true;
    return false;
}

void vec4_chain_writes(IntelProgram *program)
{
    Switches *switches = program->shader->switches;
    unsigned written = 0;
    for (uint32_t i = 1; i < program->instrs.count && !switches->off[SWITCH_CHAIN_WRITES]; i++) {
        IntelInstr *next = &program->instrs.items[i], *last = next - 1;
        written = last->dst.write_mask | (last->no_dependency_check ? written : 0);
        if (last->dst.number != next->dst.number || written & next->dst.write_mask ||
            !may_chain(last) || !may_chain(next) || reads(next, next->dst.number))
            continue;
        last->no_dependency_clear = next->no_dependency_check = true;
        switches->fired[SWITCH_CHAIN_WRITES]++;
    }
}
