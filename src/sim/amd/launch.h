/* Sets up one dispatch of an AMDHSA kernel, as the runtime and the command processor would. */
#ifndef SIM_AMD_LAUNCH_H
#define SIM_AMD_LAUNCH_H

#include "sim/memory.h"
#include "sim/schedule.h"

/* Maps the object and the arguments into `memory`. */
SimMachine amd_launch(Context *context, SimMemory *memory, const lathe_dispatch *dispatch);

#endif
