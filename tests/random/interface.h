/* What every random program is given. It is the same for all, so a module alone is a whole test. */
#ifndef RANDOM_INTERFACE_H
#define RANDOM_INTERFACE_H

#include "base/bits.h"
#include "base/list.h"

/* By binding. The last has none: its address is in the push constants. */
enum { BUFFER_INPUT, BUFFER_BLOCK, BUFFER_ROWS, BUFFER_RESULTS, BUFFER_TOTALS, BUFFER_FAR };
enum { FIRST_WRITTEN = BUFFER_ROWS, BUFFER_COUNT = BUFFER_FAR + 1 };

/* An array of buffers, whose elements are the two that no program writes. */
enum { BINDING_ARRAY = BUFFER_COUNT, ARRAY_LENGTH = FIRST_WRITTEN };

/* The input has a table of any reals for each size, then of small whole ones, then integers. */
enum {
    TABLE_LENGTH = 64,
    TABLE_BYTES = 8 * TABLE_LENGTH,
    REALS_START = 0,
    SMALL_START = 3 * TABLE_BYTES,
    INTEGERS_START = 6 * TABLE_BYTES,
    INPUT_BYTES = INTEGERS_START + 2048,
    BLOCK_BYTES = 1024,
    TOTALS_BYTES = 1024,
    PUSH_WORDS = 18,
    FAR_ADDRESS_WORD = 16,
};

/* What each invocation has to itself. */
enum { ROW_BYTES = 64, RESULT_BYTES = 768, ROW_LENGTH = 8, OUTPUT_LOCATIONS = 4 };

enum { ATTRIBUTE_INTEGERS, ATTRIBUTE_REALS, ATTRIBUTE_SMALL, ATTRIBUTE_POSITION, ATTRIBUTE_COUNT };

/* A vertex shader draws one point on each pixel, and a fragment shader covers them all. */
enum { PICTURE_WIDTH = 6, PICTURE_HEIGHT = 6, PIXELS = PICTURE_WIDTH * PICTURE_HEIGHT };
enum { MAX_INVOCATIONS = 128, SMALL_WORKGROUP = 24 };

typedef struct {
    uint8_t *bytes;
    uint8_t *unknown; /* the bits for which any value is right */
    uint32_t size;
} Memory;

typedef struct {
    lathe_stage stage;
    unsigned denormals;           /* the sum of the float sizes that must keep theirs */
    uint32_t groups, invocations; /* the latter of one group */
    bool overruns;                /* the program has reached past the end of a buffer */
    Memory buffers[BUFFER_COUNT];
    Memory outputs; /* by location, then invocation; four words each */
    uint32_t push[PUSH_WORDS];
    uint32_t attributes[PIXELS][ATTRIBUTE_COUNT][4];
} World;

static inline uint64_t random_bits(uint64_t *state)
{
    uint64_t mixed = *state += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
    return mixed ^ mixed >> 32;
}

/* inputs.c. Both lean on edge values. No NaN signals. */
uint64_t random_integer(uint64_t *state, unsigned bits);
uint64_t random_real(uint64_t *state, unsigned bits, bool may_be_denormal);

Memory memory_create(Context *context, uint32_t size);

/* The world before a program runs. `invocations` counts only for compute shaders. */
World *world_create(Context *context, lathe_stage stage, uint32_t invocations, unsigned denormals);
World *world_copy(Context *context, const World *world);

#endif
