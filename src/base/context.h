/* What one job runs in: an arena for all its memory, and a way out on failure.
 *
 * A failure jumps to `escape`, so no caller checks a status or frees anything.
 */
#ifndef BASE_CONTEXT_H
#define BASE_CONTEXT_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "lathe/lathe.h"

typedef struct ArenaChunk ArenaChunk;

/* Starts as all zeros. */
typedef struct {
    char *next, *limit;
    ArenaChunk *first, *current;
    jmp_buf escape;
    lathe_status status;
    char message[512];
} Context;

/* Forgets every allocation, and keeps the memory for the next job. */
void context_reset(Context *context);
void context_release(Context *context);

__attribute__((format(printf, 3, 4))) _Noreturn void
context_fail(Context *context, lathe_status status, const char *format, ...);

void *arena_allocate_in_new_chunk(Context *context, size_t size);

static inline void *arena_allocate(Context *context, size_t size)
{
    size = (size + 16) & ~(size_t)15;
    if (__builtin_expect(size > (uintptr_t)context->limit - (uintptr_t)context->next, 0))
        return arena_allocate_in_new_chunk(context, size);
    void *memory = context->next;
    context->next += size;
    return memory;
}

static inline void *arena_allocate_zeroed(Context *context, size_t size)
{
    return memset(arena_allocate(context, size), 0, size);
}

#define NEW_ARRAY(context, Type, count) ((Type *)arena_allocate(context, sizeof(Type) * (count)))
#define NEW_ZEROED(context, Type, count) \
    ((Type *)arena_allocate_zeroed(context, sizeof(Type) * (count)))

#endif
