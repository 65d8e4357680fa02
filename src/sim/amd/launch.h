/* Sets up one dispatch of an AMDHSA kernel, as the runtime and the command processor would. */
#ifndef SIM_AMD_LAUNCH_H
#define SIM_AMD_LAUNCH_H

#include "lathe/draw.h"
#include "sim/memory.h"
#include "sim/schedule.h"

/* Maps the object and the arguments into `memory`. */
SimMachine amd_launch(Context *context, SimMemory *memory, const lathe_dispatch *dispatch);

/* Runs a whole draw. */
lathe_dispatch_statistics amd_draw(Context *context, SimMemory *memory, const lathe_draw *state);

#endif
