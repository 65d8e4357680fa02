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

void *allocator_take(const lathe_allocator *allocator, size_t size)
{
    return allocator->allocate ? allocator->allocate(allocator->user, size) : malloc(size);
}

void allocator_give_back(const lathe_allocator *allocator, void *memory, size_t size)
{
    if (!allocator->allocate)
        free(memory);
    else if (allocator->release)
        allocator->release(allocator->user, memory, size);
}

static void drop_chunk(Context *context, ArenaChunk **link)
{
    ArenaChunk *chunk = *link;
    *link = chunk->next;
    allocator_give_back(&context->allocator, chunk, sizeof *chunk + chunk->size);
}

void context_reset(Context *context)
{
    context->current = NULL;
    context->next = context->limit = NULL;
    context->status = LATHE_OK;
    context->diagnostic = (lathe_diagnostic){.cause = context->message};
}

void context_release(Context *context)
{
    while (context->first)
        drop_chunk(context, &context->first);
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
    while (*link && (*link)->size < size)
        drop_chunk(context, link);
    if (!*link) {
        size_t step = context->current ? 2 * context->current->size : FIRST_CHUNK_BYTES;
        step = step < LARGEST_STEP_BYTES ? step : LARGEST_STEP_BYTES;
        size_t chunk_size = size > step ? size : step;
        ArenaChunk *chunk = allocator_take(&context->allocator, sizeof *chunk + chunk_size);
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
