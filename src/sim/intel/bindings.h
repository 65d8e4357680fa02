/* What a runtime makes of the caller's arguments: a binding table, samplers and a bindless heap. */
#ifndef SIM_INTEL_BINDINGS_H
#define SIM_INTEL_BINDINGS_H

#include "base/elf_reader.h"
#include "base/list.h"
#include "sim/intel/states.h"
#include "sim/memory.h"

enum { SAMPLER_POINTER = 0x8000 }; /* in r0.3; any will do, and a header has to repeat it */

typedef struct {
    Context *context;
    const SimMemory *memory;
    uint8_t *arguments; /* a copy, as the code is to see them */
    size_t argument_size;
    /* NULL where they are not set. */
    const uint32_t *surfaces[INTEL_MAX_SURFACES], *samplers[INTEL_MAX_SURFACES];
    LIST(SimRegion) tables; /* with addresses from the start of the heap, in rising order */
} Bindings;

void bindings_begin(Bindings *bindings, Context *context, const SimMemory *memory,
                    const void *arguments, size_t size);

void bindings_add(Bindings *bindings, IntelResource resource);
void bindings_add_buffer(Bindings *bindings, unsigned index, uint64_t address, uint32_t size);

/* The contents of INTEL_RESOURCES_SECTION. */
void bindings_add_section(Bindings *bindings, Slice resources);

/* Bytes of the heap. Outside the tables, it is all null surfaces. */
void bindings_read_heap(const Bindings *bindings, uint64_t offset, uint32_t *words, size_t size);

#endif
