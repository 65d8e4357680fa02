#include "sim/amd/machine.h"

enum {
    MAX_LDS_SIZE = 64 << 10,
    MAX_SCRATCH_SIZE = 2 << 20, /* for one lane */
    MAX_INITIAL_VGPRS = 24,     /* which hardware fills whether or not the code declares them */
};

uint32_t machine_vgprs(const Machine *machine, uint32_t rsrc1)
{
    return (bit_field(rsrc1, 0, 6) + 1) * (machine->isa.wave_size == 32 ? 8 : 4);
}

void machine_check_resources(Machine *machine, uint32_t rsrc1)
{
    const KernelMetadata *metadata = &machine->kernel.metadata;
    uint32_t allocated = min_u32(machine_vgprs(machine, rsrc1), AMD_VGPR_COUNT);
    if (metadata->vgpr_count > allocated)
        REFUSE(machine->context, "the metadata declares %u vector registers, but a wave gets %u",
               metadata->vgpr_count, allocated);
    if (metadata->lds_size > MAX_LDS_SIZE || metadata->scratch_size > MAX_SCRATCH_SIZE)
        REFUSE(machine->context, "the code needs more than 64 KiB of LDS or 256 KiB of scratch");
    machine->first_shared_vgpr = machine->vgpr_count = metadata->vgpr_count;
}

uint64_t machine_map(Machine *machine, void *bytes, size_t size, bool writable)
{
    SimRegion region = {sim_next_address(machine->memory), size, bytes, writable};
    sim_map_or_fail(machine->context, machine->memory, region);
    return region.address;
}

/* The shared registers' last values follow the others. */
static size_t count_vector_words(const Machine *machine)
{
    return (size_t)machine->vgpr_count * machine->isa.wave_size +
           (size_t)(machine->vgpr_count - machine->first_shared_vgpr) * 32;
}

void machine_allocate(Machine *machine, unsigned wave_count)
{
    Context *context = machine->context;
    size_t size = machine->isa.wave_size;
    machine->steps = NEW_ZEROED(context, const Step *, machine->kernel.code.size / 4);
    machine->lds = NEW_ARRAY(context, uint8_t, machine->lds_size);
    machine->lds_writers = NEW_ARRAY(context, uint64_t, machine->lds_size / 4);
    machine->wave_count = wave_count;
    machine->waves = NEW_ARRAY(context, Wave, machine->wave_count);
    for (unsigned i = 0; i < machine->wave_count; i++) {
        Wave *wave = &machine->waves[i];
        wave->machine = machine;
        wave->index = i;
        wave->size = machine->isa.wave_size;
        wave->vgprs =
            NEW_ARRAY(context, uint32_t, count_vector_words(machine) + MAX_INITIAL_VGPRS * size);
        wave->shared_vgprs = wave->vgprs + machine->vgpr_count * size;
        wave->scratch = NEW_ARRAY(context, uint8_t, machine->scratch_size * size);
    }
}

void machine_reset(Machine *machine, uint32_t rsrc1)
{
    bool clamps_nan = rsrc1 & RSRC1_DX10_CLAMP || machine->isa.generation == AMD_GFX12;
    sim_poison(machine->lds, machine->lds_size / 4);
    waits_start_group(machine);
    for (unsigned i = 0; i < machine->wave_count; i++) {
        Wave *wave = &machine->waves[i];
        wave->pc = machine->kernel.entry;
        wave->scc = true;
        wave->mode = bit_field(rsrc1, 12, 8) | (clamps_nan ? MODE_DX10_CLAMP : 0) |
                     (rsrc1 & RSRC1_IEEE ? MODE_IEEE : 0);
        wave->indexing = wave->has_signalled = wave->has_ended = false;
        memset(&wave->hazards, 0, sizeof wave->hazards);
        memset(&wave->states, 0, sizeof wave->states);
        memset(&wave->timing, 0, sizeof wave->timing);
        sim_poison(wave->sgprs, COUNT_OF(wave->sgprs));
        sim_poison(wave->flat_scratch, COUNT_OF(wave->flat_scratch));
        sim_poison(wave->vgprs, count_vector_words(machine));
        sim_poison(wave->scratch, (size_t)machine->scratch_size / 4 * wave->size);
    }
}

static SimWaveState run_wave(void *self, unsigned wave, uint32_t *steps)
{
    return wave_run(&((Machine *)self)->waves[wave], steps);
}

static void pass_barrier(void *self)
{
    waits_pass_barrier(self);
    timing_pass_barrier(self);
}

static uint64_t end_group(void *self)
{
    const Machine *machine = self;
    uint64_t cycles = 0;
    for (unsigned i = 0; i < machine->wave_count; i++)
        cycles += machine->waves[i].timing.now;
    return cycles;
}

static void fail(void *self, unsigned index, const char *cause)
{
    Wave *wave = &((Machine *)self)->waves[index];
    wave->step = wave_fetch(wave);
    wave_fail(wave, "%s", cause);
}

SimMachine machine_for_scheduler(Machine *machine, void (*start_group)(void *, const uint32_t[3]))
{
    return (SimMachine){machine,      machine->wave_count, start_group, run_wave,
                        pass_barrier, end_group,           fail};
}
