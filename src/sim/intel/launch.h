/* Sets a dispatch up as Level Zero does, or a draw as a graphics driver does. */
#ifndef SIM_INTEL_LAUNCH_H
#define SIM_INTEL_LAUNCH_H

#include "lathe/draw.h"
#include "sim/intel/zebin.h"
#include "sim/memory.h"
#include "sim/schedule.h"

SimMachine intel_launch(Context *context, SimMemory *memory, const lathe_dispatch *dispatch);

lathe_dispatch_statistics intel_draw(Context *context, SimMemory *memory, const lathe_draw *state);

#endif
