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

/* AddressSanitizer sees each of the arena's allocations on its own. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

typedef struct ArenaChunk ArenaChunk;

/* Starts as all zeros. */
typedef struct {
    char *next, *limit;
    ArenaChunk *first, *current;
    lathe_allocator allocator; /* all zeros for malloc */
    jmp_buf escape;
    lathe_status status;
    char message[512];
    size_t budget;               /* the most bytes that one job may allocate, or 0 for no limit */
    lathe_diagnostic diagnostic; /* the parts of `message`, if it has a place */
} Context;

/* Memory from outside the arena. */
void *allocator_take(const lathe_allocator *allocator, size_t size);
void allocator_give_back(const lathe_allocator *allocator, void *memory, size_t size);

/* Forgets every allocation, and keeps the memory for the next job. */
void context_reset(Context *context);
void context_release(Context *context);

__attribute__((format(printf, 3, 4))) _Noreturn void
context_fail(Context *context, lathe_status status, const char *format, ...);

void *arena_allocate_in_new_chunk(Context *context, size_t size);

static inline void *arena_allocate(Context *context, size_t size)
{
    size_t padded = (size + 16) & ~(size_t)15;
    void *memory = context->next;
    if (__builtin_expect(padded > (uintptr_t)context->limit - (uintptr_t)context->next, 0))
        memory = arena_allocate_in_new_chunk(context, padded);
    else
        context->next += padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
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
