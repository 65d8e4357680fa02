/* A thread's scratch memory: its private arrays and its spills. */
#include "intel/intel.h"

#include "ir/uses.h"

/* Arrays come first, unless that would put the spills out of reach. */
const uint32_t *intel_place_private_arrays(IntelProgram *program, uint32_t invocations)
{
    IrShader *shader = program->shader;
    if (!shader->private_sizes.count)
        return NULL;
    const uint32_t *uses = ir_count_uses(shader);
    uint32_t *offsets = NEW_ZEROED(program->context, uint32_t, shader->private_sizes.count);
    for (IrId id = 1; id < shader->code.instrs.count; id++) {
        const IrInstr *instr = &shader->code.instrs.items[id];
        if (ir_op_is(instr->op, IR_IS_MEMORY) && instr->access.space == IR_SPACE_PRIVATE &&
            uses[id])
            offsets[ir_pooled(shader, instr->src[1])->constant] = true;
    }
    program->private_bytes = ir_place_private_arrays(shader, offsets) * invocations;
    program->private_start = program->private_bytes > INTEL_SPILL_REACH / 2 ? INTEL_SPILL_REACH : 0;
    return offsets;
}

/* Spills follow the private arrays, unless those start beyond their reach. */
void intel_place_spills(IntelProgram *program)
{
    /* One more slot keeps a register that a move between slots borrows. */
    uint32_t slots = program->mir.graphs[MIR_VECTOR].slots;
    program->spill_start = program->private_start ? 0 : program->private_bytes;
    uint64_t end = program->spill_start + 4 * (uint64_t)program->width * (slots + (slots > 0));
    if (end > INTEL_SPILL_REACH)
        context_fail(program->context, LATHE_LIMIT_EXCEEDED,
                     "spills reach %llu bytes into a thread's scratch memory, and the limit is %u",
                     (unsigned long long)end, INTEL_SPILL_REACH);
    program->scratch_bytes =
        max_u32((uint32_t)end, program->private_start + program->private_bytes);
}
