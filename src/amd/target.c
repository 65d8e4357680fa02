/* What AMD's hardware offers: to the target-independent passes, and to a kernel's waves. */
#include "amd/amd.h"

enum { LDS_BYTES = 64 << 10 };
enum { REUSE_DISTANCE = 500, ROOMY_REUSE_DISTANCE = 1200, ROOMY_VGPRS = 192 };
enum { SYSTEM_SGPRS = 6, SGPR_GRANULE = 16 }; /* on gfx9 */

uint32_t amd_scratch_limit(AmdIsa isa)
{
    return amd_limits[isa.generation].wave_scratch_bytes / isa.wave_size;
}

IrTarget amd_describe_target(AmdIsa isa)
{
    return (IrTarget){
        .subgroup_size = isa.wave_size,
        .max_shared_bytes = LDS_BYTES,
        .max_private_bytes = amd_scratch_limit(isa),
        .max_invocations = 1024,
        .packed_16_bit_width = 2,
        .is_vector_op = amd_has_packed_form,
        .max_access_bytes = 16,
        .max_uniform_load_bytes = 64,
        .shared_units_per_access = 2,
        .has_median = true,
        .has_bit_fields = true,
        .has_funnel = true,
        .has_byte_to_float = true,
        .has_pack_saturate = true,
        .has_source_modifiers = true,
        .has_shared_atomic_fadd = true,
        .has_wide_integers = true,
        .has_doubles = true,
        .has_exponents = true,
        .has_rounding_choice = true,
        .unrolls_large_bodies = true,
        .reuse_distance = REUSE_DISTANCE,
        .hoisted_values = {24, isa.generation == AMD_GFX9      ? 8
                               : isa.generation == AMD_GFX10_3 ? 16
                                                               : 24},
        .has_dot = amd_has_opcode(isa, AMD_V_DOT4_U32_U8),
        .has_mixed_dot = isa.generation >= AMD_GFX11,
        .has_atomic_fadd = amd_has_opcode(isa, AMD_BUFFER_ATOMIC_ADD_F32),
        .has_atomic_fmin = amd_has_opcode(isa, AMD_BUFFER_ATOMIC_MIN_F32),
    };
}

static uint32_t waves_per_group(const AmdProgram *program)
{
    return divide_up(ir_invocations(program->shader), program->isa.wave_size);
}

uint32_t amd_vgpr_granule(const AmdProgram *program)
{
    return program->processor->vgpr_granule / amd_mask_size(program);
}

uint32_t amd_vgprs_for_waves(const AmdProgram *program, uint32_t waves)
{
    uint32_t share = program->processor->vgpr_file / amd_mask_size(program) / waves;
    return min_u32(share - share % amd_vgpr_granule(program), AMD_VGPR_COUNT);
}

/* All the waves of a workgroup must fit at once. */
uint32_t amd_vgpr_limit(const AmdProgram *program)
{
    uint32_t simds = amd_limits_of(program)->simds_per_unit << program->spans_two_units;
    return amd_vgprs_for_waves(program, divide_up(waves_per_group(program), simds));
}

uint32_t amd_allocated_sgprs(const AmdProgram *program)
{
    return program->sgprs + (amd_limits_of(program)->sgpr_file ? SYSTEM_SGPRS : 0);
}

static uint32_t waves_by_vgprs(const AmdProgram *program, uint32_t vgprs)
{
    uint32_t file = program->processor->vgpr_file / amd_mask_size(program);
    return file / round_up(max_u32(vgprs, 1), amd_vgpr_granule(program));
}

static uint32_t waves_by_sgprs(const AmdProgram *program)
{
    uint32_t file = amd_limits_of(program)->sgpr_file;
    return file ? file / round_up(amd_allocated_sgprs(program), SGPR_GRANULE) : UINT32_MAX;
}

static uint32_t waves_by_lds(const AmdProgram *program, uint32_t units)
{
    if (!program->shader->shared_bytes)
        return UINT32_MAX;
    const AmdLimits *limits = amd_limits_of(program);
    uint32_t groups =
        units * LDS_BYTES / round_up(program->shader->shared_bytes, limits->lds_granule);
    return divide_up(groups * waves_per_group(program), units * limits->simds_per_unit);
}

static uint32_t occupancy_on(const AmdProgram *program, uint32_t units, uint32_t vgprs)
{
    return min_u32(min_u32(program->processor->max_waves, waves_by_vgprs(program, vgprs)),
                   min_u32(waves_by_sgprs(program), waves_by_lds(program, units)));
}

uint32_t amd_waves_allowed(const AmdProgram *program, AmdResource resource)
{
    switch (resource) {
    case AMD_RESOURCE_VGPRS: return waves_by_vgprs(program, program->vgprs);
    case AMD_RESOURCE_SGPRS: return waves_by_sgprs(program);
    case AMD_RESOURCE_LDS: return waves_by_lds(program, 1 + program->spans_two_units);
    default: return program->processor->max_waves;
    }
}

uint32_t amd_occupancy(const AmdProgram *program, uint32_t vgprs)
{
    return occupancy_on(program, 1 + program->spans_two_units, vgprs);
}

/* One unit has the faster shared memory and the cheaper barriers. Two can pool what each would
 * leave over, and give a large workgroup all the registers. */
bool amd_needs_two_units(const AmdProgram *program)
{
    enum { CROWDED = 8 };
    return program->isa.generation >= AMD_GFX10_3 &&
           program->shader->stage == LATHE_STAGE_COMPUTE &&
           (waves_per_group(program) > CROWDED ||
            occupancy_on(program, 2, 1) > occupancy_on(program, 1, 1));
}

/* Where shared memory leaves few waves anyway, registers are free to hold values for longer. Dot
 * products that have to be taken apart would fill them all. */
uint32_t amd_reuse_distance(const AmdProgram *program)
{
    uint32_t waves = occupancy_on(program, 1 + amd_needs_two_units(program), 1);
    uint32_t room = min_u32(amd_vgprs_for_waves(program, max_u32(waves, 1)), program->max_vgprs);
    return room >= ROOMY_VGPRS && program->shader->target->has_dot ? ROOMY_REUSE_DISTANCE
                                                                   : REUSE_DISTANCE;
}
