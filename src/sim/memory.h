/* A device's address space: regions of host memory, in rising order, with gaps between them. */
#ifndef SIM_MEMORY_H
#define SIM_MEMORY_H

#include "base/context.h"

/* What registers and on-chip memory hold before a kernel writes them. */
#define SIM_POISON 0xdeadbeefU

typedef struct {
    uint64_t address, size;
    uint8_t *bytes;
    bool writable;
} SimRegion;

/* Starts as all zeros. */
typedef struct {
    SimRegion *regions;
    size_t count, capacity;
} SimMemory;

/* An address for the next region, well above all others. */
uint64_t sim_next_address(const SimMemory *memory);

/* The region must lie above all others. Fails when out of memory or of addresses. */
bool sim_map(SimMemory *memory, SimRegion region);
void sim_map_or_fail(Context *context, SimMemory *memory, SimRegion region);

/* The last region that starts at or below the address; an empty one if there is none. */
SimRegion sim_region_below(const SimMemory *memory, uint64_t address);

/* NULL unless the region holds all of the bytes. */
static inline uint8_t *sim_region_bytes(const SimRegion *region, uint64_t address, uint64_t size)
{
    uint64_t offset = address - region->address;
    return offset < region->size && size <= region->size - offset ? region->bytes + offset : NULL;
}

void sim_poison(void *words, size_t count);

#endif
