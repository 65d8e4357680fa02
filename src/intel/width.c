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
