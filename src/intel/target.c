/* What Gen12LP offers to the target-independent passes. */
#include "intel/intel.h"

IrTarget xe_describe_target(uint32_t width)
{
    return (IrTarget){
        .subgroup_size = width,
        .max_shared_bytes = 64 << 10,
        .max_private_bytes = (INTEL_MAX_SCRATCH - INTEL_SPILL_REACH) / width,
        .max_invocations = min_u32(XE_MAX_THREADS * width, 1024),
        .max_access_bytes = 16,
        .max_uniform_load_bytes = 64,
        .pushed_buffer_bytes = 512,
        .shared_units_per_access = 4,
        .has_bit_fields = true,
        .hoisted_values = {32, 96 / width},
        .reuse_distance = 2048 / width,
        .has_dot = true,
        .has_mixed_dot = true,
        .has_atomic_fmin = true,
        .has_division = true,
        .has_rotate = true,
        .has_unaligned_words = true,
        .angles_in_radians = true,
        .has_source_modifiers = true,
        .has_surfaces = true,
        .shades_one_primitive = true,
    };
}
