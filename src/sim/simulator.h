/* What the files of the public interface share. */
#ifndef SIM_SIMULATOR_H
#define SIM_SIMULATOR_H

#include "base/context.h"
#include "lathe/draw.h"
#include "sim/memory.h"

struct lathe_simulator {
    Context context; /* lasts for one dispatch or draw */
    SimMemory memory;
};

#endif
