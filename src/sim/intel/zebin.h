/* Finds one kernel in a zebin, the ELF format of Level Zero. */
#ifndef SIM_INTEL_ZEBIN_H
#define SIM_INTEL_ZEBIN_H

#include "sim/intel/tree.h"

typedef struct {
    const char *name;
    const Tree *metadata; /* its entry in .ze_info */
    Slice code;
} IntelKernel;

bool intel_is_zebin(Slice file);

/* `name` may be NULL if there is one kernel. */
IntelKernel intel_load_kernel(Context *context, Slice file, const char *name);

#endif
