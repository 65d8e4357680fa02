#include "base/list.h"

void *list_grow(Context *context, void *items, size_t item_size, uint32_t count, uint32_t *capacity,
                size_t wanted)
{
    size_t doubled = *capacity ? 2 * (size_t)*capacity : 16;
    size_t grown = wanted > doubled ? wanted : doubled;
    if (grown > UINT32_MAX)
        context_fail(context, LATHE_OUT_OF_MEMORY, "out of memory");
    void *moved = arena_allocate(context, grown * item_size);
    if (count)
        memcpy(moved, items, count * item_size);
    *capacity = (uint32_t)grown;
    return moved;
}
