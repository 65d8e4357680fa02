#include "base/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_CHUNK_BYTES = 256 << 10, LARGEST_STEP_BYTES = 32 << 20 };

struct ArenaChunk {
    ArenaChunk *next;
    size_t size;
    size_t spent; /* what the job allocated in the chunks before */
    _Alignas(16) char bytes[];
};

void context_reset(Context *context)
{
    context->current = NULL;
    context->next = context->limit = NULL;
    context->status = LATHE_OK;
}

void context_release(Context *context)
{
    while (context->first) {
        ArenaChunk *chunk = context->first;
        context->first = chunk->next;
        free(chunk);
    }
    context_reset(context);
}

void context_fail(Context *context, lathe_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(context->message, sizeof context->message, format, arguments);
    va_end(arguments);
    context->status = status;
    longjmp(context->escape, 1);
}

void *arena_allocate_in_new_chunk(Context *context, size_t size)
{
    const ArenaChunk *full = context->current;
    size_t spent = full ? full->spent + (size_t)(context->next - full->bytes) : 0;
    size_t allowed = context->budget ? context->budget - spent : SIZE_MAX;
    if (size > allowed)
        context_fail(context, LATHE_LIMIT_EXCEEDED, "the compile needs more than %zu MiB of memory",
                     context->budget >> 20);

    ArenaChunk **link = context->current ? &context->current->next : &context->first;
    while (*link && (*link)->size < size) {
        ArenaChunk *too_small = *link;
        *link = too_small->next;
        free(too_small);
    }
    if (!*link) {
        size_t step = context->current ? 2 * context->current->size : FIRST_CHUNK_BYTES;
        step = step < LARGEST_STEP_BYTES ? step : LARGEST_STEP_BYTES;
        size_t chunk_size = size > step ? size : step;
        ArenaChunk *chunk = malloc(sizeof *chunk + chunk_size);
        if (!chunk)
            context_fail(context, LATHE_OUT_OF_MEMORY, "out of memory");
        chunk->next = NULL;
        chunk->size = chunk_size;
        *link = chunk;
    }
    ArenaChunk *chunk = context->current = *link;
    chunk->spent = spent;
    context->next = chunk->bytes + size;
    context->limit = chunk->bytes + (chunk->size < allowed ? chunk->size : allowed);
    ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
    return chunk->bytes;
}
