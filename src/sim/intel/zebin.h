/* Finds one kernel in a zebin, the ELF format of Level Zero. */
#ifndef SIM_INTEL_ZEBIN_H
#define SIM_INTEL_ZEBIN_H

#include "sim/intel/tree.h"
#include "sim/memory.h"

typedef struct {
    const char *name;
    const Tree *metadata; /* its entry in .ze_info */
    ElfReader object;
    Slice code;      /* not yet relocated */
    Slice resources; /* of a zebin of ours: an IntelResource for each argument */
} IntelKernel;

bool intel_is_zebin(Slice file);

/* `name` may be NULL if there is one kernel. */
IntelKernel intel_load_kernel(Context *context, Slice file, const char *name);

/* Maps the data that a section of code refers to, and returns a copy of the code with its
 * addresses. */
Slice intel_relocate(const ElfReader *object, Slice code, SimMemory *memory);

#endif
