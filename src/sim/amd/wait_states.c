/* The hazards of gfx9 and gfx10, which only distance cures. docs/amd-hardware.md lists them. */
#include "sim/amd/wave.h"

/* How many wait states are missing after an instruction that ended at `time`. */
static unsigned missing(const Wave *wave, uint64_t time, unsigned needed)
{
    uint64_t passed = wave->states.now - time;
    return time && passed < needed ? needed - (unsigned)passed : 0;
}

static void keep_apart(const Wave *wave, uint64_t time, unsigned needed, const char *earlier)
{
    if (missing(wave, time, needed))
        wave_fail(wave, "hazard: this follows %s too closely, with no s_nop %u", earlier,
                  missing(wave, time, needed) - 1);
}

static void check_read(const Wave *wave, unsigned reg, unsigned needed)
{
    unsigned count = missing(wave, wave->states.vector_writes[reg], needed);
    if (count)
        wave_fail_on_register(
            wave, reg, "is a hazard: a vector instruction has just written it, with no s_nop %u",
            count - 1);
}

static void check_vector(const Wave *wave)
{
    const WaitStates *states = &wave->states;
    const Step *step = wave->step;
    const AmdInstr *instr = step->decoded.instrs;
    if (instr->form & AMD_FORM_DPP) {
        check_read(wave, instr->src[0], 2);
        keep_apart(wave, states->vector_writes[AMD_EXEC], 5, "a vector write of exec");
    }
    if (step->info->flags & AMD_SCALAR_SRCS && amd_is_sgpr(instr->src[1]))
        check_read(wave, instr->src[1], 4);
    if (step->info->flags & AMD_READS_VCC)
        check_read(wave, AMD_VCC, 4);
    if (!missing(wave, states->wide_store.time, 1))
        return;
    const AmdInstr *store = states->wide_store.step->decoded.instrs;
    FOR_EACH_USE (use, step)
        if (use->written &&
            (unsigned)(use->reg - store->src[1]) < amd_src_registers(wave->machine->isa, store, 1))
            keep_apart(wave, states->wide_store.time, 1, "a wide store of its destination");
}

static void check_scalar(const Wave *wave)
{
    const WaitStates *states = &wave->states;
    const AmdInstr *instr = wave->step->decoded.instrs;
    bool names_register =
        instr->opcode >= AMD_S_GETREG_B32 && instr->opcode <= AMD_S_SETREG_IMM32_B32;
    if (names_register && states->setreg.time &&
        (states->setreg.step->decoded.instrs[0].fields.immediate ^ instr->fields.immediate) % 64 ==
            0)
        keep_apart(wave, states->setreg.time, 2, "s_setreg");
    if (wave->step->info->flags & AMD_READS_M0 || instr->opcode == AMD_S_SENDMSG)
        keep_apart(wave, states->m0_write, 1, "a write of m0");
}

static void check_gfx9(const Wave *wave)
{
    const Step *step = wave->step;
    if (amd_is_valu(step->info))
        check_vector(wave);
    else if (amd_is_salu(step->info))
        check_scalar(wave);
    else if (amd_is_vmem(step->info))
        FOR_EACH_USE (use, step)
            if (amd_is_sgpr(use->reg))
                check_read(wave, use->reg, 5);
}

static void record_gfx9(Wave *wave)
{
    WaitStates *states = &wave->states;
    const Step *step = wave->step;
    const AmdInstr *instr = step->decoded.instrs;
    FOR_EACH_USE (use, step)
        if (use->written)
            states->vector_writes[use->reg] = amd_is_valu(step->info) ? states->now : 0;
    if (instr->dst == AMD_M0)
        states->m0_write = states->now;
    if (instr->opcode == AMD_S_SETREG_B32 || instr->opcode == AMD_S_SETREG_IMM32_B32)
        states->setreg = (PastStep){step, states->now};
    if (amd_is_vmem(step->info) && amd_src_registers(wave->machine->isa, instr, 1) > 2 &&
        !amd_is_sgpr(instr->src[3]))
        states->wide_store = (PastStep){step, states->now};
}

void wait_states_advance(Wave *wave)
{
    WaitStates *states = &wave->states;
    const AmdOpcodeInfo *info = wave->step->info;
    const AmdInstr *instr = wave->step->decoded.instrs;
    bool is_gfx9 = has_hazard(wave->machine, AMD_HAZARD_WAIT_STATES);
    if (is_gfx9)
        check_gfx9(wave);
    else if (instr->opcode == AMD_S_DENORM_MODE)
        keep_apart(wave, states->float_atomic, 3, "a float atomic");
    states->now += instr->opcode == AMD_S_NOP ? instr->fields.immediate % 16U + 1 : 1;
    if (is_gfx9)
        record_gfx9(wave);
    else if (amd_is_vmem(info) && info->atomic >= AMD_ATOMIC_FCMPSWAP)
        states->float_atomic = states->now;
    else if (amd_is_valu(info) || instr->opcode == AMD_S_WAITCNT ||
             instr->opcode == AMD_S_WAITCNT_VSCNT)
        states->float_atomic = 0;
}
