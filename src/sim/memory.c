#include "sim/memory.h"

#include <stdlib.h>

#define FOUR_GIB ((uint64_t)1 << 32)
#define ADDRESS_LIMIT ((uint64_t)1 << 47)

enum { ALIGNMENT = 256, SMALLEST_GAP = 1 << 20 };

uint64_t sim_next_address(const SimMemory *memory)
{
    SimRegion last = sim_region_below(memory, UINT64_MAX);
    uint64_t end = last.address + last.size;
    if (end > ADDRESS_LIMIT / 2)
        return (end / SMALLEST_GAP + 2) * SMALLEST_GAP;
    /* While addresses are plenty, regions straddle a multiple of 4 GiB: a lost carry then shows. */
    return (end / FOUR_GIB + 2) * FOUR_GIB - ALIGNMENT;
}

bool sim_map(SimMemory *memory, SimRegion region)
{
    if (region.size > ADDRESS_LIMIT || region.address + region.size < region.address ||
        (memory->count && region.address < memory->regions[memory->count - 1].address))
        return false;
    if (memory->count == memory->capacity) {
        size_t capacity = 2 * memory->capacity + 16;
        SimRegion *regions = realloc(memory->regions, capacity * sizeof *regions);
        if (!regions)
            return false;
        memory->regions = regions;
        memory->capacity = capacity;
    }
    memory->regions[memory->count++] = region;
    return true;
}

void sim_map_or_fail(Context *context, SimMemory *memory, SimRegion region)
{
    if (!sim_map(memory, region))
        context_fail(context, LATHE_OUT_OF_MEMORY, "out of memory");
}

SimRegion sim_region_below(const SimMemory *memory, uint64_t address)
{
    size_t low = 0, high = memory->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (memory->regions[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? memory->regions[low - 1] : (SimRegion){0};
}

void sim_poison(void *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ((uint32_t *)words)[i] = SIM_POISON;
}
