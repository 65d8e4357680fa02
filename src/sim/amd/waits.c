/* Knows which memory operations a wave has waited for, and assumes that no others have finished. */
#include "sim/amd/wave.h"

enum { WAVE_BITS = 8 }; /* below the ticket in `lds_writers` */

/* The queues that an instruction joins, as a mask. Stores to memory have a counter of their own,
 * which guards no register. A flat access may go either way, so it joins both. */
static unsigned queues_of(const Step *step)
{
    bool returns = step->decoded.instrs[0].dst != AMD_NO_OPERAND;
    switch (step->info->format) {
    case AMD_FORMAT_SMEM: return 1 << QUEUE_SCALAR;
    case AMD_FORMAT_DS: return 1 << QUEUE_LDS;
    case AMD_FORMAT_FLAT: return (unsigned)returns << QUEUE_VECTOR | 1 << QUEUE_LDS;
    default: return step->info->format > AMD_FORMAT_SMEM && returns ? 1 << QUEUE_VECTOR : 0;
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

void waits_check_register(const Wave *wave, unsigned reg, bool written)
{
    const Waits *waits = &wave->waits;
    if (!set_has(&waits->pending, reg))
        return;
    unsigned queues = unfinished_queues(waits, reg);
    if (written && queues == queues_of(wave->step) && !(queues & 1 << QUEUE_SCALAR))
        return; /* the later result arrives later */
    Queue queue = (Queue)lowest_bit(queues);
    uint64_t count = queue == QUEUE_SCALAR ? 0 : waits->issued[queue] - waits->tickets[reg][queue];
    wave_fail_on_register(wave, reg, "is %s before its wait, s_waitcnt %s(%u)",
                          written ? "overwritten" : "read",
                          queue == QUEUE_VECTOR ? "vmcnt" : "lgkmcnt", (unsigned)count);
}

void waits_issue(Wave *wave)
{
    Waits *waits = &wave->waits;
    const Step *step = wave->step;
    unsigned queues = queues_of(step);
    uint64_t tickets[QUEUE_COUNT];
    for (Queue queue = 0; queue < QUEUE_COUNT; queue++)
        tickets[queue] = queues >> queue & 1 ? ++waits->issued[queue] : 0;
    for (const Use *use = step->uses; use < step->uses + step->use_count; use++) {
        if (use->written) {
            set_add(&waits->pending, use->reg);
            memcpy(waits->tickets[use->reg], tickets, sizeof tickets);
        }
    }
}

static void leave_at_most(Waits *waits, Queue queue, uint8_t count)
{
    if (count != AMD_NO_WAIT && waits->issued[queue] - waits->finished[queue] > count)
        waits->finished[queue] = waits->issued[queue] - count;
}

void waits_wait(Wave *wave, AmdWaitCounts counts)
{
    Waits *waits = &wave->waits;
    leave_at_most(waits, QUEUE_VECTOR, counts.vm);
    leave_at_most(waits, QUEUE_LDS, counts.lgkm);
    if (counts.lgkm == 0)
        leave_at_most(waits, QUEUE_SCALAR, 0);
    for (unsigned word = 0; word < COUNT_OF(waits->pending.words); word++)
        for (uint64_t bits = waits->pending.words[word]; bits; bits &= bits - 1)
            if (!unfinished_queues(waits, word * 64 + lowest_bit(bits)))
                waits->pending.words[word] &= ~(bits & -bits);
}

/* ---- LDS across barriers ----
 *
 * s_barrier waits for no memory. A write may be in flight across one, as long as no other wave
 * then counts on it. */

void waits_pass_barrier(Machine *machine)
{
    machine->lds_in_flight = false;
    for (unsigned i = 0; i < machine->wave_count; i++) {
        Waits *waits = &machine->waves[i].waits;
        waits->lds_issued_at_barrier = waits->issued[QUEUE_LDS];
        waits->lds_finished_at_barrier = waits->finished[QUEUE_LDS];
        machine->lds_in_flight |= waits->issued[QUEUE_LDS] > waits->finished[QUEUE_LDS];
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
    if (writer != wave && ticket > writer->waits.lds_finished_at_barrier &&
        ticket <= writer->waits.lds_issued_at_barrier)
        wave_fail(wave, "LDS byte %u is read, but wave %u wrote it with no wait before s_barrier",
                  address, writer->index);
}
