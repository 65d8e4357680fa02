/* The public interface of the simulator. */
#include "sim/simulator.h"

#include <stdlib.h>

#include "base/host.h"
#include "sim/amd/launch.h"
#include "sim/intel/launch.h"

lathe_simulator *lathe_simulator_create(void)
{
    return calloc(1, sizeof(lathe_simulator));
}

void lathe_simulator_destroy(lathe_simulator *simulator)
{
    if (!simulator)
        return;
    context_release(&simulator->context);
    free(simulator->memory.regions);
    free(simulator);
}

uint64_t lathe_simulator_map(lathe_simulator *simulator, void *memory, size_t size)
{
    SimRegion region = {sim_next_address(&simulator->memory), size, memory, true};
    return sim_map(&simulator->memory, region) ? region.address : 0;
}

typedef lathe_dispatch_statistics Runner(lathe_simulator *simulator, const void *job);

static lathe_dispatch_statistics run_dispatch(lathe_simulator *simulator, const void *job)
{
    const lathe_dispatch *dispatch = job;
    bool is_intel = intel_is_zebin((Slice){dispatch->object, dispatch->object_size});
    SimMachine machine =
        (is_intel ? intel_launch : amd_launch)(&simulator->context, &simulator->memory, dispatch);
    return sim_schedule(&machine, dispatch);
}

static lathe_dispatch_statistics run_draw(lathe_simulator *simulator, const void *job)
{
    const lathe_draw *draw = job;
    bool is_intel = intel_is_zebin((Slice){draw->vertex.object, draw->vertex.object_size});
    return (is_intel ? intel_draw : amd_draw)(&simulator->context, &simulator->memory, draw);
}

static bool try_job(lathe_simulator *simulator, Runner *run, const void *job,
                    lathe_dispatch_statistics *statistics)
{
    if (setjmp(simulator->context.escape))
        return false;
    *statistics = run(simulator, job);
    return true;
}

static bool run_job(lathe_simulator *simulator, Runner *run, const void *job,
                    lathe_dispatch_statistics *statistics)
{
    lathe_dispatch_statistics counted = {0};
    size_t callers_regions = simulator->memory.count;
    context_reset(&simulator->context);
    HostState host;
    host_set_aside(&host);
    bool ok = try_job(simulator, run, job, &counted);
    host_restore(&host);
    simulator->memory.count = callers_regions; /* unmaps the objects and their arguments */
    if (statistics)
        *statistics = counted;
    return ok;
}

bool lathe_simulator_run(lathe_simulator *simulator, const lathe_dispatch *dispatch,
                         lathe_dispatch_statistics *statistics)
{
    return run_job(simulator, run_dispatch, dispatch, statistics);
}

bool lathe_simulator_draw(lathe_simulator *simulator, const lathe_draw *draw,
                          lathe_dispatch_statistics *statistics)
{
    return run_job(simulator, run_draw, draw, statistics);
}

const char *lathe_simulator_error(const lathe_simulator *simulator)
{
    return simulator->context.message;
}
