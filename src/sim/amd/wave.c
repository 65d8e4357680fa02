/* Fetches and runs a wave's instructions, and says where it stopped. */
#include "sim/amd/wave.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static _Noreturn void fail_with(const Wave *wave, const char *subject, const char *format,
                                va_list arguments)
{
    const Machine *machine = wave->machine;
    char cause[256];
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    Text text = {0};
    int64_t offset =
        (int64_t)((wave->step ? wave->step->address : wave->pc) - machine->kernel.entry);
    text_append(machine->context, &text, "%s0x%" PRIx64, offset < 0 ? "-" : "",
                offset < 0 ? -(uint64_t)offset : (uint64_t)offset);
    if (wave->step) {
        text_append(machine->context, &text, " `");
        amd_print_decoded(machine->context, machine->isa, &wave->step->decoded, &text);
        text_append(machine->context, &text, "`");
    }
    if (machine->stage)
        text_append(machine->context, &text, " in the %s shader", machine->stage_name);
    else
        text_append(machine->context, &text, " in workgroup %u,%u,%u", machine->group[0],
                    machine->group[1], machine->group[2]);
    REFUSE(machine->context, "%s%s, at offset %s, wave %u", subject, cause, text.items,
           wave->index);
}

void wave_fail(const Wave *wave, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail_with(wave, "", format, arguments);
}

void wave_fail_on_register(const Wave *wave, unsigned reg, const char *format, ...)
{
    char name[16];
    if (reg / 2 == AMD_VCC / 2 || reg / 2 == AMD_EXEC / 2)
        (void)snprintf(name, sizeof name, reg < AMD_EXEC ? "vcc " : "exec ");
    else
        (void)snprintf(name, sizeof name, "%c%u ", reg < AMD_VGPR ? 's' : 'v', reg % AMD_VGPR);
    va_list arguments;
    va_start(arguments, format);
    fail_with(wave, name, format, arguments);
}

static void check_declared(const Wave *wave, unsigned reg)
{
    const KernelMetadata *metadata = &wave->machine->kernel.metadata;
    if (reg >= AMD_VGPR && reg - AMD_VGPR >= wave->machine->vgpr_count)
        wave_fail_on_register(wave, reg, "is beyond the %u declared vector registers",
                              wave->machine->vgpr_count);
    if (reg < amd_limits[wave->machine->isa.generation].sgprs && reg >= metadata->sgpr_count)
        wave_fail_on_register(wave, reg, "is beyond the %u declared scalar registers",
                              metadata->sgpr_count);
}

/* On gfx9, flat scratch and vcc are the last of the scalar registers that a wave is given. */
static void check_special_sgprs(const Wave *wave, unsigned reg)
{
    Machine *machine = wave->machine;
    unsigned allocated = round_up(((machine->kernel.descriptor.rsrc1 >> 6 & 15) + 1) * 8, 16);
    if (reg < AMD_FLAT_SCRATCH)
        machine->plain_sgprs = max_u32(machine->plain_sgprs, reg + 1);
    else if (reg < AMD_TTMP)
        machine->special_sgprs = max_u32(machine->special_sgprs, reg < AMD_VCC ? 6 : 2);
    if (machine->plain_sgprs + machine->special_sgprs > allocated)
        wave_fail(
            wave,
            "the code needs %u scalar registers with vcc and flat scratch, but a wave gets %u",
            machine->plain_sgprs + machine->special_sgprs, allocated);
}

unsigned wave_relative_register(const Wave *wave, AmdOperand operand, uint32_t distance,
                                unsigned count, bool written)
{
    uint64_t first = (uint64_t)operand + distance;
    if (first + count > (amd_is_vgpr(operand) ? AMD_NO_OPERAND : AMD_SGPR_COUNT))
        wave_fail(wave, "m0 is %u, which indexes beyond the register file", distance);
    for (unsigned reg = (unsigned)first; reg < first + count; reg++) {
        check_declared(wave, reg);
        waits_check_register(wave, reg, written);
    }
    return (unsigned)first;
}

static const Step *decode_step(Wave *wave, size_t word)
{
    Machine *machine = wave->machine;
    const uint32_t *words = (const uint32_t *)machine->kernel.code.bytes + word;
    Step *step = NEW_ZEROED(machine->context, Step, 1);
    const AmdInstr *instrs = step->decoded.instrs;
    step->address = wave->pc;
    wave->step = NULL;
    if (!amd_decode(machine->isa, words, machine->kernel.code.size / 4 - word, &step->decoded))
        wave_fail(wave, "unknown encoding 0x%08x", words[0]);
    wave->step = step;
    const char *complaint = step->decoded.count == 2
                                ? amd_check_dual(machine->isa, &instrs[0], &instrs[1])
                                : amd_check_hardware(machine->isa, instrs);
    if (complaint)
        wave_fail(wave, "illegal instruction: %s", complaint);
    step_prepare(machine->isa, step);
    FOR_EACH_USE (use, step) {
        check_declared(wave, use->reg);
        if (machine->isa.generation == AMD_GFX9)
            check_special_sgprs(wave, use->reg);
    }
    hazards_check_once(wave);
    if (machine->dispatch->on_reached) {
        Text text = {0};
        amd_print_decoded(machine->context, machine->isa, &step->decoded, &text);
        machine->dispatch->on_reached(machine->dispatch->user, text.items);
    }
    return step;
}

const Step *wave_fetch(Wave *wave)
{
    Machine *machine = wave->machine;
    uint64_t offset = wave->pc - machine->kernel.code.address;
    if (offset / 4 >= machine->kernel.code.size / 4 || offset % 4)
        wave_fail(wave, "the program leaves its code");
    const Step **step = &machine->steps[offset / 4];
    if (!*step)
        *step = decode_step(wave, offset / 4);
    return *step;
}

/* A shared register has 32 lanes, so what one half of the wave writes, the other sees. */
static void mirror_shared_vgprs(Wave *wave)
{
    unsigned first = AMD_VGPR + wave->machine->first_shared_vgpr;
    FOR_EACH_USE (use, wave->step) {
        if (!use->written || use->reg < first)
            continue;
        uint32_t *low = vgpr(wave, use->reg), *high = low + 32;
        uint32_t *last = wave->shared_vgprs + (size_t)(use->reg - first) * 32;
        for (unsigned i = 0; i < 32; i++)
            low[i] = high[i] = last[i] = high[i] != last[i] ? high[i] : low[i];
    }
}

SimWaveState wave_run(Wave *wave, uint32_t *steps)
{
    SimWaveState state = SIM_RUNNING;
    for (; *steps && state == SIM_RUNNING; --*steps) {
        const Step *step = wave->step = wave_fetch(wave);
        wave->pc += sizeof(uint32_t) * step->decoded.words;
        if (step->info->format == AMD_FORMAT_VINTERP)
            waits_run(wave);
        if (sets_meet(&step->touched, &wave->waits.pending))
            FOR_EACH_USE (use, step)
                waits_check_register(wave, use->reg, use->written);
        hazards_advance(wave);
        timing_issue(wave);
        if (step->info->format >= AMD_FORMAT_SMEM && !amd_runs_on_valu(step->info))
            waits_issue(wave);
        switch ((Unit)step->unit) {
        case UNIT_SCALAR: run_scalar(wave); break;
        case UNIT_CONTROL: state = run_control(wave); break;
        case UNIT_VECTOR: (wave->indexing ? run_indexed : run_vector)(wave); break;
        case UNIT_SCALAR_FLOAT: run_scalar_float(wave); break;
        case UNIT_CROSS_LANE: run_cross_lane(wave); break;
        case UNIT_MEMORY: run_memory(wave); break;
        case UNIT_STRUCTURED: run_structured(wave); break;
        case UNIT_IMAGE: run_image(wave); break;
        case UNIT_EXPORT: run_export(wave); break;
        case UNIT_INTERPOLATION: run_interpolation(wave); break;
        }
        if (wave->machine->first_shared_vgpr < wave->machine->vgpr_count)
            mirror_shared_vgprs(wave);
    }
    return state;
}
