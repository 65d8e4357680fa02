/* Branches, waits, barriers and the MODE register. */
#include "isa/amd/graphics.h"
#include "sim/amd/wave.h"

enum { MODELLED_MODE_BITS = 0x3ff };

static bool is_taken(const Wave *wave, AmdOpcode opcode)
{
    switch (opcode) {
    case AMD_S_CBRANCH_SCC0: return !wave->scc;
    case AMD_S_CBRANCH_SCC1: return wave->scc;
    case AMD_S_CBRANCH_VCCZ: return !read_scalar(wave, AMD_VCC, AMD_TYPE_MASK);
    case AMD_S_CBRANCH_VCCNZ: return read_scalar(wave, AMD_VCC, AMD_TYPE_MASK);
    case AMD_S_CBRANCH_EXECZ: return !exec_mask(wave);
    case AMD_S_CBRANCH_EXECNZ: return exec_mask(wave);
    default: return true;
    }
}

static void set_mode(Wave *wave, uint32_t mask, uint32_t value)
{
    wave->mode = (wave->mode & ~mask) | (value & mask);
    if (wave->mode & ~(uint32_t)MODELLED_MODE_BITS)
        wave_fail(wave, "the simulator does not model the mode 0x%x", wave->mode);
}

static void access_hardware_register(Wave *wave, const AmdInstr *instr)
{
    uint32_t selector = (uint32_t)instr->fields.immediate, shift = selector >> 6 & 31;
    uint32_t mask = (uint32_t)(low_mask((selector >> 11) + 1) << shift);
    uint32_t half = selector - (AMD_HWREG_FLAT_SCRATCH_LO | AMD_HWREG_WHOLE);
    if (half < 2 && wave->machine->isa.generation == AMD_GFX10_3 &&
        instr->opcode != AMD_S_GETREG_B32) {
        wave->flat_scratch[half] = (uint32_t)read_scalar_source(wave, 0);
        return;
    }
    if ((selector & 63) != AMD_HWREG_MODE)
        wave_fail(wave, "the simulator models no hardware register but MODE");
    if (instr->opcode == AMD_S_GETREG_B32)
        write_scalar(wave, instr->dst, 1, (wave->mode & mask) >> shift);
    else
        set_mode(wave, mask, (uint32_t)read_scalar_source(wave, 0) << shift);
}

/* A split barrier is taken as a whole one at its wait, with the LDS writes of its signal. */
static SimWaveState run_barrier(Wave *wave, const AmdInstr *instr)
{
    bool waits = instr->opcode == AMD_S_BARRIER_WAIT;
    if (waits != wave->has_signalled || (waits && instr->fields.immediate != AMD_WORKGROUP_BARRIER))
        wave_fail(wave, "s_barrier_signal -1 and s_barrier_wait -1 have to alternate");
    if (!waits)
        waits_arrive(wave);
    wave->has_signalled = instr->opcode == AMD_S_BARRIER_SIGNAL;
    return wave->has_signalled ? SIM_RUNNING : SIM_AT_BARRIER;
}

SimWaveState run_control(Wave *wave)
{
    const AmdInstr *instr = wave->step->decoded.instrs;
    uint32_t immediate = (uint32_t)instr->fields.immediate;
    uint64_t next = wave->pc;
    switch (instr->opcode) {
    case AMD_S_ENDPGM: wave->has_ended = true; return SIM_ENDED;
    case AMD_S_BARRIER:
    case AMD_S_BARRIER_SIGNAL:
    case AMD_S_BARRIER_WAIT: return run_barrier(wave, instr);
    case AMD_S_CODE_END: wave_fail(wave, "the program leaves its code");
    case AMD_S_TRAP: wave_fail(wave, "the program traps");
    case AMD_S_SET_GPR_IDX_ON:
        wave->sgprs[AMD_M0] = (wave->sgprs[AMD_M0] & ~0xf0ffU) | immediate << 12 |
                              (uint8_t)read_scalar_source(wave, 0);
        wave->indexing = true;
        break;
    case AMD_S_SET_GPR_IDX_OFF: wave->indexing = false; break;
    case AMD_S_GETPC_B64: write_scalar(wave, instr->dst, 2, next); break;
    case AMD_S_SETPC_B64:
    case AMD_S_SWAPPC_B64:
        wave->pc = read_scalar_source(wave, 0);
        write_scalar(wave, instr->dst, 2, next);
        timing_jump(wave);
        break;
    case AMD_S_ROUND_MODE:
        set_mode(wave, 15 << MODE_ROUNDING_SHIFT, immediate << MODE_ROUNDING_SHIFT);
        break;
    case AMD_S_DENORM_MODE:
        set_mode(wave, 15 << MODE_DENORMAL_SHIFT, immediate << MODE_DENORMAL_SHIFT);
        break;
    case AMD_S_GETREG_B32:
    case AMD_S_SETREG_B32:
    case AMD_S_SETREG_IMM32_B32: access_hardware_register(wave, instr); break;
    case AMD_S_SENDMSG:
        if (immediate == AMD_MESSAGE_GS_ALLOC_REQ) {
            run_allocation(wave);
            break;
        }
        if (immediate != AMD_MESSAGE_DEALLOC_VGPRS || wave->machine->isa.generation < AMD_GFX11)
            wave_fail(wave, "the simulator does not model this message");
        sim_poison(wave->vgprs, (size_t)wave->machine->kernel.metadata.vgpr_count * wave->size);
        break;
    default: /* a wait, a branch, or a hint that changes nothing */
        if (!(wave->step->info->flags & AMD_BRANCH)) {
            waits_run(wave);
        } else if (is_taken(wave, instr->opcode)) {
            wave->pc += sizeof(uint32_t) * (uint64_t)instr->fields.immediate;
            timing_jump(wave);
        }
    }
    return SIM_RUNNING;
}
