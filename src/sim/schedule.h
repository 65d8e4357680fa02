/* Runs a dispatch's workgroups one after another, and the waves of each in turns. */
#ifndef SIM_SCHEDULE_H
#define SIM_SCHEDULE_H

#include "base/context.h"
#include "lathe/simulator.h"

enum { SIM_MAX_WAVES = 128, SIM_MAX_WORKGROUP_SIZE = 1024 };

typedef enum { SIM_RUNNING, SIM_AT_BARRIER, SIM_ENDED } SimWaveState;

/* What the scheduler needs of a vendor's simulator. Each function is given `self`. */
typedef struct {
    void *self;
    unsigned wave_count; /* in one workgroup */
    void (*start_group)(void *self, const uint32_t group[3]);
    /* Runs at most `*steps` instructions, and subtracts those that it ran. */
    SimWaveState (*run_wave)(void *self, unsigned wave, uint32_t *steps);
    void (*pass_barrier)(void *self);
    uint64_t (*end_group)(void *self); /* makes the last checks, and returns its cycles */
    /* Stops the dispatch with a message located at the wave's next instruction. */
    void (*fail)(void *self, unsigned wave, const char *cause);
} SimMachine;

/* Settles `size` between the dispatch and what the kernel requires, and returns its product. */
uint32_t sim_workgroup_size(Context *context, const lathe_dispatch *dispatch,
                            const uint32_t required[3], uint32_t limit, uint32_t size[3]);

lathe_dispatch_statistics sim_schedule(const SimMachine *machine, const lathe_dispatch *dispatch);

static inline void sim_add_statistics(lathe_dispatch_statistics *sums,
                                      lathe_dispatch_statistics more)
{
    sums->waves += more.waves;
    sums->instructions += more.instructions;
    sums->cycles += more.cycles;
}

#endif
