#include "sim/schedule.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/elf_reader.h"

enum {
    DEFAULT_MAX_STEPS = 50000000,
    TURN_STEPS = 1000, /* so that a wave that spins on another lets it run */
};

uint32_t sim_workgroup_size(Context *context, const lathe_dispatch *dispatch,
                            const uint32_t required[3], uint32_t limit, uint32_t size[3])
{
    uint32_t invocations = 1;
    for (unsigned i = 0; i < 3; i++) {
        size[i] = dispatch->workgroup_size[i] ? dispatch->workgroup_size[i] : required[i];
        if (!size[i])
            REFUSE(context, "neither the kernel nor the dispatch gives a workgroup size");
        if (required[i] && size[i] != required[i])
            REFUSE(context, "the kernel requires a workgroup size of %u,%u,%u", required[0],
                   required[1], required[2]);
        if ((uint64_t)invocations * size[i] > limit)
            REFUSE(context, "the kernel allows a workgroup size of %u at most", limit);
        invocations *= size[i];
        if ((uint64_t)dispatch->groups[i] * size[i] > UINT32_MAX)
            REFUSE(context, "the dispatch has 2^32 invocations or more along one axis");
    }
    return invocations;
}

static void fail_on_step_bound(const SimMachine *machine, unsigned wave, uint64_t max_steps)
{
    char cause[128];
    (void)snprintf(cause, sizeof cause,
                   "the workgroup is still running after %" PRIu64 " instructions, the step limit",
                   max_steps);
    machine->fail(machine->self, wave, cause);
}

/* Returns the number of instructions that ran. */
static uint64_t run_group(const SimMachine *machine, uint64_t max_steps)
{
    SimWaveState states[SIM_MAX_WAVES] = {SIM_RUNNING};
    unsigned counts[SIM_ENDED + 1] = {[SIM_RUNNING] = machine->wave_count};
    uint64_t left = max_steps;
    while (counts[SIM_RUNNING]) {
        for (unsigned wave = 0; wave < machine->wave_count; wave++) {
            if (states[wave] != SIM_RUNNING)
                continue;
            if (!left)
                fail_on_step_bound(machine, wave, max_steps);
            uint32_t turn = left < TURN_STEPS ? (uint32_t)left : TURN_STEPS, unused = turn;
            states[wave] = machine->run_wave(machine->self, wave, &unused);
            left -= turn - unused;
            counts[SIM_RUNNING]--;
            counts[states[wave]]++;
        }
        if (counts[SIM_RUNNING] || !counts[SIM_AT_BARRIER])
            continue;
        machine->pass_barrier(machine->self);
        for (unsigned wave = 0; wave < machine->wave_count; wave++)
            if (states[wave] == SIM_AT_BARRIER)
                states[wave] = SIM_RUNNING;
        counts[SIM_RUNNING] = counts[SIM_AT_BARRIER];
        counts[SIM_AT_BARRIER] = 0;
    }
    return max_steps - left;
}

lathe_dispatch_statistics sim_schedule(const SimMachine *machine, const lathe_dispatch *dispatch)
{
    lathe_dispatch_statistics statistics = {0};
    const uint32_t *counts = dispatch->groups;
    if (!counts[0] || !counts[1] || !counts[2])
        return statistics;
    uint64_t max_steps = dispatch->max_steps ? dispatch->max_steps : DEFAULT_MAX_STEPS;
    uint32_t group[3];
    for (group[2] = 0; group[2] < counts[2]; group[2]++) {
        for (group[1] = 0; group[1] < counts[1]; group[1]++) {
            for (group[0] = 0; group[0] < counts[0]; group[0]++) {
                machine->start_group(machine->self, group);
                statistics.instructions += run_group(machine, max_steps);
                statistics.cycles += machine->end_group(machine->self);
                statistics.waves += machine->wave_count;
            }
        }
    }
    return statistics;
}
