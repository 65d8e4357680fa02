/* What Haswell offers to the target-independent passes. */
#include "intel/vec4/vec4.h"

/* Signs are free in a source, so there is nothing to gain by merging them. */
static bool is_vector_op(IrOp op, unsigned bits)
{
    (void)bits;
    return op != IR_FNEG && op != IR_FABS;
}

IrTarget vec4_describe_target(void)
{
    return (IrTarget){
        .subgroup_size = 1,
        .max_private_bytes = 1 << 19,
        .max_invocations = 1,
        .vector_32_bit_width = 4,
        .has_write_masks = true,
        .has_float_dots = true,
        .is_vector_op = is_vector_op,
        .max_access_bytes = 16,
        .max_uniform_load_bytes = 16,
        .pushed_buffer_bytes = 512,
        .has_bit_fields = true,
        .hoisted_values = {16, 16},
        .reuse_distance = 500,
        .has_division = true,
        .angles_in_radians = true,
        .has_source_modifiers = true,
        .has_surfaces = true,
        .has_only_vertex_stage = true,
        .has_only_narrow_types = true,
    };
}
