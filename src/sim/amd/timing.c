/* The cycle estimate: each wave issues in order, on a SIMD of its own, with the latencies of LLVM's
 * scheduling model. It sees only the instructions that run, never who compiled them.
 * docs/simulator.md states the model; compilers are measured against it, so do not tune it. */
#include "sim/amd/wave.h"

typedef enum {
    COST_VECTOR,
    COST_CONVERSION,
    COST_WIDE,
    COST_MULTIPLY,
    COST_DIVISION_STEP,
    COST_TRANSCENDENTAL,
    COST_PSEUDO_SCALAR,
    COST_DOUBLE_CONVERSION,
    COST_DOUBLE,
    COST_DOUBLE_DIVISION_STEP,
    COST_DOUBLE_TRANSCENDENTAL,
    COST_SCALAR,
    COST_SCALAR_FLOAT,
    COST_BRANCH,
    COST_NEAR_MEMORY, /* LDS, scalar loads and exports */
    COST_MEMORY,
    COST_COUNT
} Cost;

/* gfx9 issues every fourth cycle, and its latencies count such turns. */
enum { GFX9_TURN = 4 };

// clang-format off
static const uint16_t latencies[COST_COUNT][AMD_GENERATION_COUNT] = {
    [COST_VECTOR]                = { 1,   5,   5,   5},
    [COST_CONVERSION]            = { 4,   5,   5,   5},
    [COST_WIDE]                  = { 2,   6,   6,   6},
    [COST_MULTIPLY]              = { 4,   8,   8,   8},
    [COST_DIVISION_STEP]         = {16,   5,   5,   5},
    [COST_TRANSCENDENTAL]        = { 4,  10,  10,  10},
    [COST_PSEUDO_SCALAR]         = { 0,   0,   0,   7},
    [COST_DOUBLE_CONVERSION]     = { 4,  22,  38,  38},
    [COST_DOUBLE]                = { 8,  22,  38,  38},
    [COST_DOUBLE_DIVISION_STEP]  = {16,  22,  38,  38},
    [COST_DOUBLE_TRANSCENDENTAL] = {16,  24,  40,  40},
    [COST_SCALAR]                = { 1,   2,   2,   2},
    [COST_SCALAR_FLOAT]          = { 0,   0,   4,   4},
    [COST_BRANCH]                = { 8,  32,  32,  32},
    [COST_NEAR_MEMORY]           = { 5,  20,  20,  20},
    [COST_MEMORY]                = {80, 320, 320, 320},
};
// clang-format on

static Cost double_cost(AmdOpcode opcode)
{
    const AmdOpcodeInfo *info = &amd_opcodes[opcode];
    if (info->flags & AMD_TRANSCENDENTAL)
        return COST_DOUBLE_TRANSCENDENTAL;
    if (opcode >= AMD_V_CVT_F32_F64 && opcode <= AMD_V_CVT_U32_F64)
        return COST_DOUBLE_CONVERSION;
    bool divides = opcode == AMD_V_DIV_SCALE_F64 || opcode == AMD_V_DIV_FMAS_F64;
    return divides ? COST_DOUBLE_DIVISION_STEP : COST_DOUBLE;
}

static Cost vector_cost(AmdIsa isa, AmdOpcode opcode)
{
    const AmdOpcodeInfo *info = &amd_opcodes[opcode];
    if (info->src[0] == AMD_TYPE_F64 && info->flags & AMD_WRITES_EXEC && isa.generation != AMD_GFX9)
        return COST_WIDE;
    if (info->dst == AMD_TYPE_F64 || info->src[0] == AMD_TYPE_F64)
        return double_cost(opcode);
    if (info->flags & AMD_TRANSCENDENTAL)
        return amd_is_pseudo_scalar(info) ? COST_PSEUDO_SCALAR : COST_TRANSCENDENTAL;
    bool from_byte = opcode >= AMD_V_CVT_F32_UBYTE0 && opcode <= AMD_V_CVT_F32_UBYTE3;
    if (opcode >= AMD_V_CVT_F32_I32 && opcode <= AMD_V_CVT_F32_F16 && !from_byte)
        return COST_CONVERSION;
    switch (opcode) {
    case AMD_V_MUL_LO_U32:
    case AMD_V_MUL_HI_U32:
    case AMD_V_MUL_HI_I32:
    case AMD_V_MAD_U64_U32:
    case AMD_V_MAD_I64_I32: return COST_MULTIPLY;
    case AMD_V_DIV_SCALE_F32:
    case AMD_V_DIV_FMAS_F32: return COST_DIVISION_STEP;
    case AMD_V_SWAP_B32:
    case AMD_V_SWAP_B16: return COST_WIDE;
    default:
        return info->src[1] == AMD_TYPE_B64 || info->src[1] == AMD_TYPE_I64 ? COST_WIDE
                                                                            : COST_VECTOR;
    }
}

static Cost cost_of(AmdIsa isa, AmdOpcode opcode)
{
    const AmdOpcodeInfo *info = &amd_opcodes[opcode];
    if (amd_runs_on_valu(info))
        return vector_cost(isa, opcode);
    if (amd_is_salu(info))
        return info->features & AMD_FEATURE_SCALAR_FLOAT ? COST_SCALAR_FLOAT : COST_SCALAR;
    return amd_is_vmem(info) ? COST_MEMORY : COST_NEAR_MEMORY;
}

static unsigned turn(AmdIsa isa)
{
    return isa.generation == AMD_GFX9 ? GFX9_TURN : 1;
}

unsigned timing_latency(AmdIsa isa, AmdOpcode opcode)
{
    return latencies[cost_of(isa, opcode)][isa.generation] * turn(isa);
}

unsigned timing_issue_cycles(AmdIsa isa, const AmdInstr *instr)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    if (instr->opcode == AMD_S_DELAY_ALU || instr->opcode == AMD_S_CLAUSE)
        return 0; /* nothing here rewards a hint, so nothing may punish it */
    if (instr->opcode == AMD_S_NOP)
        return (instr->fields.immediate % 16U + 1) * turn(isa);
    if (!amd_runs_on_valu(info) || amd_is_pseudo_scalar(info))
        return turn(isa);
    return isa.generation == AMD_GFX9 ? timing_latency(isa, instr->opcode) : isa.wave_size / 32U;
}

static void postpone(uint64_t *time, uint64_t until)
{
    if (*time < until)
        *time = until;
}

static void await_sources(Wave *wave)
{
    Timing *timing = &wave->timing;
    const Step *step = wave->step;
    const AmdInstr *instr = step->decoded.instrs;
    FOR_EACH_USE (use, step)
        for (unsigned half = 0; half < 2 && !use->written; half++)
            if (use->halves >> half & 1)
                postpone(&timing->now, timing->registers[use->reg][half]);
    if (step->info->flags & AMD_READS_SCC)
        postpone(&timing->now, timing->registers[AMD_SCC][0]);
    if (step->info->flags & AMD_READS_EXEC ||
        (!amd_is_salu(step->info) && step->info->format != AMD_FORMAT_SMEM))
        postpone(&timing->now, timing->registers[AMD_EXEC][0]);
    if (instr->opcode != AMD_S_WAITCNT_DEPCTR)
        return;
    if (!(instr->fields.immediate & AMD_DEPCTR_VA_VDST))
        postpone(&timing->now, timing->vector_results);
    if (!(instr->fields.immediate & AMD_DEPCTR_VA_SDST) ||
        !(instr->fields.immediate & AMD_DEPCTR_VA_VCC))
        postpone(&timing->now, timing->vector_masks);
    if (!(instr->fields.immediate & AMD_DEPCTR_SA_SDST))
        postpone(&timing->now, timing->scalar_results);
}

void timing_issue(Wave *wave)
{
    Timing *timing = &wave->timing;
    const Step *step = wave->step;
    await_sources(wave);
    /* A load's registers are guarded by its wait. */
    uint64_t ready =
        timing->now + (amd_is_salu(step->info) || amd_runs_on_valu(step->info) ? step->latency : 0);
    FOR_EACH_USE (use, step) {
        if (!use->written)
            continue;
        for (unsigned half = 0; half < 2; half++)
            if (use->halves >> half & 1)
                timing->registers[use->reg][half] = ready;
        postpone(amd_is_vgpr(use->reg)     ? &timing->vector_results
                 : amd_is_valu(step->info) ? &timing->vector_masks
                                           : &timing->scalar_results,
                 ready);
    }
    if (step->info->flags & AMD_WRITES_SCC)
        timing->registers[AMD_SCC][0] = ready;
    timing->now += step->issue_cycles;
}

void timing_enqueue(Wave *wave, Queue queue, uint64_t ticket)
{
    uint64_t *completions = wave->timing.completions[queue];
    uint64_t time = wave->timing.now - wave->step->issue_cycles + wave->step->latency;
    postpone(&time, completions[(ticket - 1) % COMPLETION_WINDOW]);
    completions[ticket % COMPLETION_WINDOW] = time;
}

void timing_await(Wave *wave, Queue queue, uint64_t ticket)
{
    postpone(&wave->timing.now, wave->timing.completions[queue][ticket % COMPLETION_WINDOW]);
}

void timing_jump(Wave *wave)
{
    AmdIsa isa = wave->machine->isa;
    wave->timing.now += (uint64_t)(latencies[COST_BRANCH][isa.generation] - 1) * turn(isa);
}

void timing_pass_barrier(Machine *machine)
{
    uint64_t last = 0;
    for (unsigned i = 0; i < machine->wave_count; i++)
        postpone(&last, machine->waves[i].timing.now);
    for (unsigned i = 0; i < machine->wave_count; i++)
        if (!machine->waves[i].has_ended)
            machine->waves[i].timing.now = last;
}
