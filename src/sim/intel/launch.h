/* Sets a dispatch up from a zebin's metadata, as Level Zero does. */
#ifndef SIM_INTEL_LAUNCH_H
#define SIM_INTEL_LAUNCH_H

#include "sim/intel/zebin.h"
#include "sim/memory.h"
#include "sim/schedule.h"

SimMachine intel_launch(Context *context, SimMemory *memory, const lathe_dispatch *dispatch);

#endif
