#include "sim/intel/bindings.h"

#include "base/bits.h"
#include "isa/intel/message.h"

enum { HEAP_SIZE = 64 << 20, FIRST_TABLE = 8 * INTEL_SURFACE_STATE_SIZE };

void bindings_begin(Bindings *bindings, Context *context, const SimMemory *memory,
                    const void *arguments, size_t size)
{
    *bindings =
        (Bindings){context, memory, NEW_ARRAY(context, uint8_t, size), .argument_size = size};
    if (size)
        memcpy(bindings->arguments, arguments, size);
}

static void *find_argument(const Bindings *bindings, IntelResource resource, size_t size)
{
    if (resource.offset % 4 || resource.offset + size > bindings->argument_size)
        REFUSE(bindings->context,
               "the resource at byte %u is misaligned, or beyond the %zu bytes of arguments",
               resource.offset, bindings->argument_size);
    return bindings->arguments + resource.offset;
}

static const uint32_t **find_entry(const Bindings *bindings, const uint32_t **table, unsigned index)
{
    if (index >= INTEL_MAX_SURFACES)
        REFUSE(bindings->context, "the binding table has no entry %u", index);
    return &table[index];
}

void bindings_add_buffer(Bindings *bindings, unsigned index, uint64_t address, uint32_t size)
{
    uint32_t *words = NEW_ZEROED(bindings->context, uint32_t, SURFACE_WORDS);
    const char *complaint = intel_write_buffer(&(lathe_buffer_view){address, .size = size}, words);
    if (complaint)
        REFUSE(bindings->context, "%s", complaint);
    *find_entry(bindings, bindings->surfaces, index) = words;
}

static void add_table(Bindings *bindings, lathe_buffer_argument table, uint32_t bounds[2])
{
    SimRegion region = sim_region_below(bindings->memory, table.address);
    SimRegion placed = {FIRST_TABLE, table.size - table.size % INTEL_SURFACE_STATE_SIZE,
                        sim_region_bytes(&region, table.address, table.size), false};
    if (bindings->tables.count) {
        SimRegion last = LIST_LAST(bindings->tables);
        placed.address = last.address + last.size + INTEL_SURFACE_STATE_SIZE;
    }
    if (placed.size && !placed.bytes)
        REFUSE(bindings->context, "a table of descriptors lies outside mapped memory");
    if (placed.address + placed.size >= HEAP_SIZE)
        REFUSE(bindings->context, "the tables of descriptors do not fit in 64 MiB");
    *LIST_ADD(bindings->context, bindings->tables) = placed;
    bounds[0] = placed.address / INTEL_SURFACE_STATE_SIZE << INTEL_BINDLESS_SHIFT;
    bounds[1] = placed.size / INTEL_SURFACE_STATE_SIZE;
}

void bindings_add(Bindings *bindings, IntelResource resource)
{
    lathe_buffer_argument buffer;
    switch (resource.kind) {
    case INTEL_RESOURCE_BUFFER:
    case INTEL_RESOURCE_TABLE:
        memcpy(&buffer, find_argument(bindings, resource, sizeof buffer), sizeof buffer);
        if (resource.kind == INTEL_RESOURCE_TABLE)
            add_table(bindings, buffer, find_argument(bindings, resource, sizeof buffer));
        else
            bindings_add_buffer(bindings, resource.index, buffer.address, buffer.size);
        break;
    case INTEL_RESOURCE_SURFACE:
        *find_entry(bindings, bindings->surfaces, resource.index) =
            find_argument(bindings, resource, INTEL_SURFACE_STATE_SIZE);
        break;
    case INTEL_RESOURCE_SAMPLER:
        *find_entry(bindings, bindings->samplers, resource.index) =
            find_argument(bindings, resource, INTEL_SAMPLER_STATE_SIZE);
        break;
    case INTEL_RESOURCE_VALUE: break;
    default:
        REFUSE(bindings->context, "the object has a resource of the unknown kind %u",
               resource.kind);
    }
}

void bindings_add_section(Bindings *bindings, Slice resources)
{
    IntelResource resource;
    for (size_t at = 0; at + sizeof resource <= resources.size; at += sizeof resource) {
        memcpy(&resource, resources.data + at, sizeof resource);
        bindings_add(bindings, resource);
    }
}

void bindings_read_heap(const Bindings *bindings, uint64_t offset, uint32_t *words, size_t size)
{
    SimMemory heap = {bindings->tables.items, .count = bindings->tables.count};
    SimRegion table = sim_region_below(&heap, offset);
    const void *bytes = sim_region_bytes(&table, offset, size);
    uint32_t null_surface[SURFACE_WORDS] = {0};
    if (!bytes)
        intel_write_buffer(&(lathe_buffer_view){0}, null_surface);
    memcpy(words, bytes ? bytes : null_surface, size);
}
