/* Describes AMD's two register files to the allocator. Scalar registers go first, because they
 * spill into the lanes of vector registers; those spill to scratch memory. */
#include "amd/amd.h"

#include "codegen/schedule.h"

/* On gfx9, four steps cost no occupancy and five cost little. */
enum { SGPR_STEP = 18 };

static uint32_t harmless_sgprs(const AmdProgram *program)
{
    return amd_limits_of(program)->sgpr_file ? 4 * SGPR_STEP : AMD_SGPR_COUNT;
}

/* The most that leave the occupancy which the code can have at best. */
static uint32_t harmless_vgprs(const AmdProgram *program, uint32_t reserved)
{
    uint32_t limit = min_u32(program->max_vgprs, amd_vgpr_limit(program));
    uint32_t needed = min_u32(program->mir.graphs[MIR_VECTOR].pressure + reserved, limit);
    return min_u32(amd_vgprs_for_waves(program, amd_occupancy(program, needed)), limit);
}

static void allocate_file(AmdProgram *program, MirFile file, const MirRegisterFile *registers)
{
    mir_allocate(&program->mir, file, registers);
    if (program->validate)
        mir_check_allocation(&program->mir, file, registers);
}

static void allocate_scalars(AmdProgram *program)
{
    uint32_t limit = amd_limits_of(program)->sgprs;
    MirRegisterFile registers = {.usable = set_below(limit),
                                 .limit = limit,
                                 .step = SGPR_STEP,
                                 .harmless = harmless_sgprs(program),
                                 .takes_turns = program->isa.generation >= AMD_GFX12,
                                 .max_align = 4};
    set_add(&registers.usable, AMD_VCC);
    set_add(&registers.usable, AMD_VCC + 1);
    for (unsigned reg = AMD_SPARE_MASK; reg <= amd_spare_sgpr(program); reg++)
        set_remove(&registers.usable, reg);
    allocate_file(program, MIR_SCALAR, &registers);
    program->sgprs = max_u32(program->mir.graphs[MIR_SCALAR].registers, AMD_INITIAL_SGPRS + 1);
}

static void allocate_vectors(AmdProgram *program)
{
    const MirGraph *graphs = program->mir.graphs;
    uint32_t limit = min_u32(program->max_vgprs, amd_vgpr_limit(program));
    program->first_spill_vgpr =
        program->first_reserved_vgpr + (program->uses_whole_wave ? AMD_WHOLE_WAVE_VGPRS : 0);
    /* Lanes may have a quarter of the registers. The rest passes through one more, to memory. */
    program->lane_slots = min_u32(graphs[MIR_SCALAR].slots, limit / 4 * program->isa.wave_size);
    uint32_t reserved_end = program->first_spill_vgpr +
                            divide_up(program->lane_slots, program->isa.wave_size) +
                            (graphs[MIR_SCALAR].slots > program->lane_slots);

    uint32_t reserved_start = program->first_reserved_vgpr - program->quad_copies;

    MirRegisterFile registers = {.usable = set_below(limit),
                                 .limit = limit,
                                 .step = amd_vgpr_granule(program),
                                 .harmless = harmless_vgprs(program, reserved_end - reserved_start),
                                 .takes_turns = program->isa.generation > AMD_GFX9,
                                 .max_align = 1};
    for (unsigned reg = reserved_start; reg < reserved_end; reg++)
        set_remove(&registers.usable, reg);
    if (program->keeps_primitive)
        set_remove(&registers.usable, 0);
    allocate_file(program, MIR_VECTOR, &registers);
    program->vgprs = max_u32(graphs[MIR_VECTOR].registers, reserved_end);
}

/* Loads may take the registers that cost no occupancy, less a few for tuples to find room. */
static uint32_t vgprs_for_loads(const AmdProgram *program)
{
    enum { SLACK = 2 };
    uint32_t reserved =
        program->quad_copies + (program->uses_whole_wave ? AMD_WHOLE_WAVE_VGPRS : 0);
    return harmless_vgprs(program, reserved) - reserved - SLACK;
}

void amd_schedule(AmdProgram *program)
{
    enum { SCALAR_SLACK = 12 };
    /* No cap can take away the hardware's inputs, or the reserved registers that follow them. */
    uint32_t fixed = program->first_reserved_vgpr + AMD_WHOLE_WAVE_VGPRS + 1;
    program->max_vgprs = max_u32(program->max_vgprs, fixed + divide_up(fixed, 3));
    Mir *mir = &program->mir;
    uint32_t budgets[MIR_FILE_COUNT] = {[MIR_SCALAR] = harmless_sgprs(program) - SCALAR_SLACK,
                                        [MIR_VECTOR] = vgprs_for_loads(program)};
    /* If all values could live at once, no order is too much, and liveness can wait for it. */
    bool is_small = mir->graphs[MIR_SCALAR].defined <= budgets[MIR_SCALAR] &&
                    mir->graphs[MIR_VECTOR].defined <= budgets[MIR_VECTOR];
    if (!is_small) {
        mir_find_liveness(mir);
        budgets[MIR_VECTOR] = vgprs_for_loads(program);
    }
    mir_schedule(mir, budgets);
    if (is_small)
        mir_find_liveness(mir);
}

void amd_allocate(AmdProgram *program)
{
    allocate_scalars(program);
    allocate_vectors(program);
    /* One more slot keeps a register that a move between slots borrows. */
    uint32_t slots = program->mir.graphs[MIR_VECTOR].slots;
    slots += (slots > 0) + program->mir.graphs[MIR_SCALAR].slots - program->lane_slots;
    uint64_t bytes = program->private_bytes + 4 * (uint64_t)slots;
    if (bytes > amd_scratch_limit(program->isa))
        context_fail(program->context, LATHE_LIMIT_EXCEEDED,
                     "arrays and spills take %llu bytes of scratch memory, and the limit is %u",
                     (unsigned long long)bytes, amd_scratch_limit(program->isa));
    program->scratch_bytes = (uint32_t)bytes;
}
