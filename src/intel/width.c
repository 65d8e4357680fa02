/* Chooses how many channels a thread has. More do more work for each instruction, and leave each
 * channel fewer registers. */
#include "intel/intel.h"

/* Vulkan lets a shader count on the subgroup size that the device reports. */
bool xe_has_free_width(const IrShader *shader, const lathe_options *options)
{
    return !options->subgroup_size && !shader->sees_subgroups &&
           shader->stage != LATHE_STAGE_VERTEX;
}

uint32_t xe_first_width(const IrShader *shader)
{
    return ir_invocations(shader) <= 8 ? 8 : 16;
}

/* Stencil has only messages of eight lanes. So have two sources, which hang in SIMD32. */
static bool needs_narrow_messages(const IrShader *shader)
{
    for (IrId id = 1; id < shader->code.instrs.count; id++) {
        const IrInstr *instr = &shader->code.instrs.items[id];
        if (instr->op == IR_OUTPUT &&
            (instr->port == IR_PORT_SECOND_COLOUR || instr->port == IR_PORT_STENCIL))
            return true;
    }
    return false;
}

uint32_t xe_limit_width(const IrShader *shader, const lathe_options *options, uint32_t width)
{
    if (shader->stage != LATHE_STAGE_FRAGMENT)
        return width;
    bool has_samples = shader->interface.per_sample && options->sample_count > 1;
    uint32_t limit = needs_narrow_messages(shader) ? 8 : has_samples ? 16 : 32;
    if (width > limit && shader->sees_subgroups)
        context_fail(shader->context, LATHE_UNSUPPORTED,
                     "a shader that %s needs a subgroup size of %s",
                     limit == 8 ? "writes stencil or a second colour" : "runs for each sample",
                     limit == 8 ? "8" : "8 or 16");
    return min_u32(width, limit);
}

uint32_t xe_better_width(const IntelProgram *program)
{
    enum { SLACK = 6 }; /* for loads to start early, and for tuples to find room */
    uint32_t invocations = ir_invocations(program->shader);
    uint32_t pressure = program->mir.graphs[MIR_VECTOR].pressure;
    if (pressure > program->vector_room)
        return invocations <= 8 * XE_MAX_THREADS ? 8 : program->width;
    bool fills_wide_threads =
        program->shader->stage == LATHE_STAGE_COMPUTE && invocations % 32 == 0;
    return fills_wide_threads && !program->private_bytes &&
                   2 * (pressure + SLACK) <= program->vector_room
               ? 32
               : program->width;
}
