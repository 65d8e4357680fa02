/* Knows which memory operations a wave has waited for, and assumes that no others have finished. */
#include "isa/amd/graphics.h"
#include "sim/amd/wave.h"

enum { WAVE_BITS = 8 }; /* below the ticket in `lds_writers` */

static bool has_sampler(const Step *step)
{
    return step->unit == UNIT_IMAGE && step->info->src[3];
}

/* From gfx10 on, stores to memory have a counter of their own, which guards no register. A flat
 * access may go either way, so it joins two. */
unsigned waits_queues(const Wave *wave)
{
    const AmdOpcodeInfo *info = wave->step->info;
    const AmdInstr *instr = wave->step->decoded.instrs;
    bool with_loads = instr->dst != AMD_NO_OPERAND || instr->opcode == AMD_GLOBAL_INV ||
                      wave->machine->isa.generation == AMD_GFX9;
    unsigned memory = 1U << (with_loads ? QUEUE_VECTOR : QUEUE_STORE);
    switch (info->format) {
    case AMD_FORMAT_SMEM: return 1 << QUEUE_SCALAR;
    case AMD_FORMAT_DS: return 1 << QUEUE_LDS;
    case AMD_FORMAT_MUBUF: return info->bytes ? memory : 0;
    case AMD_FORMAT_FLAT: return memory | 1 << QUEUE_LDS;
    case AMD_FORMAT_EXP: return 1 << QUEUE_EXPORT;
    case AMD_FORMAT_LDSDIR: return 1 << QUEUE_PARAMETER;
    default:
        if (has_sampler(wave->step) && wave->machine->isa.generation == AMD_GFX12)
            return 1 << QUEUE_SAMPLE;
        return amd_is_vmem(info) ? memory : 0;
    }
}

static unsigned unfinished_queues(const Waits *waits, unsigned reg)
{
    unsigned queues = 0;
    for (Queue queue = 0; queue < QUEUE_COUNT; queue++)
        queues |= (unsigned)(waits->tickets[reg][queue] > waits->finished[queue]) << queue;
    return queues;
}

void waits_start_group(Machine *machine)
{
    memset(machine->lds_writers, 0, machine->lds_size / 4 * sizeof *machine->lds_writers);
    machine->lds_in_flight = false;
    for (unsigned i = 0; i < machine->wave_count; i++)
        memset(&machine->waves[i].waits, 0, offsetof(Waits, tickets));
}

/* Whether the instruction keeps to lanes that the register's loads do not write. */
static bool uses_other_lanes(const Wave *wave, unsigned reg)
{
    const Step *step = wave->step;
    return amd_is_vgpr(reg) && step->unit != UNIT_CROSS_LANE &&
           !amd_image_needs_quads(step->info) && !(step->decoded.instrs[0].form & AMD_FORM_DPP) &&
           !(wave->waits.lanes[reg] & exec_mask(wave));
}

/* Results arrive in the order of their queue, except that gfx12's vector loads only count so, and
 * that from gfx10 on samples and other loads may pass each other. */
static bool may_overwrite(const Wave *wave, unsigned reg, unsigned queues)
{
    if (queues != waits_queues(wave) || queues & 1 << QUEUE_SCALAR ||
        (bit_set_has(wave->waits.sampled.words, reg) != has_sampler(wave->step) &&
         wave->machine->isa.generation != AMD_GFX9))
        return false;
    return wave->machine->isa.generation < AMD_GFX12 || queues == 1 << QUEUE_LDS ||
           queues == 1 << QUEUE_PARAMETER || wave->step->info->flags & (AMD_D16_LO | AMD_D16_HI) ||
           uses_other_lanes(wave, reg);
}

void waits_check_register(const Wave *wave, unsigned reg, bool written)
{
    static const char *const split_counters[] = {"load", "ds", "km", "sample", "exp", "exp"};
    static const char *const counters[] = {"vm", "lgkm", "lgkm", "vm", "exp", "exp"};
    const Waits *waits = &wave->waits;
    AmdGeneration generation = wave->machine->isa.generation;
    if (!bit_set_has(waits->pending.words, reg) ||
        (generation < AMD_GFX11 && uses_other_lanes(wave, reg)))
        return;
    unsigned queues = unfinished_queues(waits, reg) & ~(written ? 0 : 1U << QUEUE_EXPORT);
    if (!queues || (written && may_overwrite(wave, reg, queues)))
        return;
    Queue queue = (Queue)lowest_bit(queues);
    unsigned count =
        queue == QUEUE_SCALAR ? 0 : (unsigned)(waits->issued[queue] - waits->tickets[reg][queue]);
    const char *use = written ? "overwritten" : "read";
    if (generation == AMD_GFX12)
        wave_fail_on_register(wave, reg, "is %s before its wait, s_wait_%scnt %u", use,
                              split_counters[queue], count);
    wave_fail_on_register(wave, reg, "is %s before its wait, s_waitcnt %scnt(%u)", use,
                          counters[queue], count);
}

void waits_issue(Wave *wave)
{
    Waits *waits = &wave->waits;
    const Step *step = wave->step;
    unsigned queues = waits_queues(wave);
    uint64_t tickets[QUEUE_COUNT] = {0};
    for (Queue queue = 0; queue < QUEUE_COUNT; queue++) {
        if (queues >> queue & 1) {
            tickets[queue] = ++waits->issued[queue];
            timing_enqueue(wave, queue, tickets[queue]);
        }
    }
    FOR_EACH_USE (use, step) {
        if (!use->written && step->unit != UNIT_EXPORT) /* an export's sources have to last */
            continue;
        /* A load of other lanes may be pending in another queue. */
        bool merges = bit_set_has(waits->pending.words, use->reg);
        waits->lanes[use->reg] = exec_mask(wave) | (merges ? waits->lanes[use->reg] : 0);
        for (Queue queue = 0; queue < QUEUE_COUNT; queue++)
            if (tickets[queue] || !merges)
                waits->tickets[use->reg][queue] = tickets[queue];
        bit_set_add(waits->pending.words, use->reg);
        (has_sampler(step) ? bit_set_add : bit_set_remove)(waits->sampled.words, use->reg);
    }
}

static void leave_at_most(Wave *wave, Queue queue, uint32_t count)
{
    Waits *waits = &wave->waits;
    if (count >= COMPLETION_WINDOW - 1 || (queue == QUEUE_SCALAR && count) ||
        waits->issued[queue] - waits->finished[queue] <= count)
        return;
    waits->finished[queue] = waits->issued[queue] - count;
    timing_await(wave, queue, waits->finished[queue]);
}

static void wait_for_exports(Wave *wave, uint32_t count)
{
    if (count < AMD_NO_WAIT_EXP) {
        leave_at_most(wave, QUEUE_EXPORT, count);
        leave_at_most(wave, QUEUE_PARAMETER, count);
    }
}

static void release_registers(Waits *waits)
{
    for (unsigned word = 0; word < COUNT_OF(waits->pending.words); word++)
        for (uint64_t bits = waits->pending.words[word]; bits; bits &= bits - 1)
            if (!unfinished_queues(waits, word * 64 + lowest_bit(bits)))
                waits->pending.words[word] &= ~(bits & -bits);
}

void waits_run(Wave *wave)
{
    const AmdInstr *instr = wave->step->decoded.instrs;
    uint32_t count = (uint32_t)instr->fields.immediate;
    switch (instr->opcode) {
    case AMD_S_WAITCNT: {
        AmdWaitCounts counts = amd_unpack_waitcnt(wave->machine->isa, (uint16_t)count);
        leave_at_most(wave, QUEUE_VECTOR, counts.vm);
        leave_at_most(wave, QUEUE_LDS, counts.lgkm);
        leave_at_most(wave, QUEUE_SCALAR, counts.lgkm);
        wait_for_exports(wave, counts.exp);
        break;
    }
    case AMD_S_WAITCNT_VSCNT: leave_at_most(wave, QUEUE_STORE, count); break;
    case AMD_S_WAIT_LOADCNT: leave_at_most(wave, QUEUE_VECTOR, count); break;
    case AMD_S_WAIT_SAMPLECNT: leave_at_most(wave, QUEUE_SAMPLE, count); break;
    case AMD_S_WAIT_EXPCNT: wait_for_exports(wave, count); break;
    case AMD_V_INTERP_P10_F32:
    case AMD_V_INTERP_P2_F32_INREG:
        wait_for_exports(wave, instr->fields.interpolation.wait_exp);
        break;
    case AMD_S_WAIT_DSCNT: leave_at_most(wave, QUEUE_LDS, count); break;
    case AMD_S_WAIT_KMCNT: leave_at_most(wave, QUEUE_SCALAR, count); break;
    case AMD_S_WAIT_LOADCNT_DSCNT:
    case AMD_S_WAIT_STORECNT_DSCNT:
        leave_at_most(wave, instr->opcode == AMD_S_WAIT_LOADCNT_DSCNT ? QUEUE_VECTOR : QUEUE_STORE,
                      count >> AMD_WAIT_PAIR_SHIFT);
        leave_at_most(wave, QUEUE_LDS, count & low_mask(AMD_WAIT_PAIR_SHIFT));
        break;
    default: return;
    }
    release_registers(&wave->waits);
}

/* ---- LDS across barriers ----
 *
 * s_barrier waits for no memory. A write may be in flight across one, as long as no other wave
 * then counts on it. */

void waits_arrive(Wave *wave)
{
    Waits *waits = &wave->waits;
    waits->on_arrival = (LdsProgress){waits->issued[QUEUE_LDS], waits->finished[QUEUE_LDS]};
}

void waits_pass_barrier(Machine *machine)
{
    machine->lds_in_flight = false;
    for (unsigned i = 0; i < machine->wave_count; i++) {
        Waits *waits = &machine->waves[i].waits;
        waits->at_barrier = waits->on_arrival;
        machine->lds_in_flight |= waits->at_barrier.issued > waits->at_barrier.finished;
    }
}

void waits_note_lds_write(Wave *wave, uint32_t address)
{
    wave->machine->lds_writers[address / 4] =
        wave->waits.issued[QUEUE_LDS] << WAVE_BITS | wave->index;
}

void waits_check_lds_read(const Wave *wave, uint32_t address)
{
    uint64_t write = wave->machine->lds_writers[address / 4], ticket = write >> WAVE_BITS;
    const Wave *writer = &wave->machine->waves[write & low_mask(WAVE_BITS)];
    if (writer != wave && ticket > writer->waits.at_barrier.finished &&
        ticket <= writer->waits.at_barrier.issued)
        wave_fail(wave, "LDS byte %u is read, but wave %u wrote it with no wait before s_barrier",
                  address, writer->index);
}
