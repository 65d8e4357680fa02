/* The threads of a workgroup or of a stage, as the scheduler sees them. */
#include "sim/intel/thread.h"

void device_allocate(Device *device)
{
    Context *context = device->context;
    device->steps = NEW_ZEROED(context, Step *, device->kernel.code.size / INTEL_COMPACT_SIZE + 1);
    device->threads = NEW_ARRAY(context, Thread, device->thread_count);
    for (unsigned i = 0; i < device->thread_count; i++)
        device->threads[i].scratch = NEW_ARRAY(context, uint8_t, device->scratch_size);
}

Thread *thread_start(Device *device, unsigned index, uint32_t channels)
{
    Thread *thread = &device->threads[index];
    *thread = (Thread){device,
                       index,
                       .dispatched = channels,
                       .active = channels,
                       .call_mask = channels,
                       .scratch = thread->scratch};
    sim_poison(thread->addresses, sizeof thread->addresses / 4);
    sim_poison(thread->flags, COUNT_OF(thread->flags));
    sim_poison(thread->accumulators, sizeof thread->accumulators / 4);
    sim_poison(thread->scratch, device->scratch_size / 4);
    return thread;
}

static void check_fused_threads(Device *device)
{
    for (Step *step = device->unguarded; step; step = step->next_unguarded) {
        for (unsigned i = 0; i + 1 < device->thread_count; i += 2) {
            device->threads[i].step = step;
            if (step->unguarded_runs[i] != step->unguarded_runs[i + 1])
                thread_fail(
                    &device->threads[i], FUSION_HAZARD
                    "this thread and the next, which is fused with it, take different paths");
        }
    }
}

static SimWaveState run_thread(void *self, unsigned index, uint32_t *steps)
{
    return thread_run(&((Device *)self)->threads[index], steps);
}

/* Unlike AMD's, this barrier goes on counting a thread that has ended. */
static void pass_barrier(void *self)
{
    const Device *device = self;
    for (unsigned i = 0; i < device->thread_count; i++)
        if (device->threads[i].has_ended)
            thread_fail(&device->threads[i],
                        "the thread ends while others wait for it at a barrier");
}

static uint64_t end_group(void *self)
{
    Device *device = self;
    uint64_t cycles = 0;
    check_fused_threads(device);
    for (unsigned i = 0; i < device->thread_count; i++)
        cycles += device->threads[i].cycles;
    return cycles;
}

static void fail(void *self, unsigned index, const char *cause)
{
    Thread *thread = &((Device *)self)->threads[index];
    thread->step = thread_fetch(thread, thread->ip);
    thread_fail(thread, "%s", cause);
}

SimMachine device_for_scheduler(Device *device, void (*start_group)(void *, const uint32_t[3]))
{
    return (SimMachine){
        device, device->thread_count, start_group, run_thread, pass_barrier, end_group, fail};
}
