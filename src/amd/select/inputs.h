/* What the selection of a kernel's inputs and of descriptors shares. */
#ifndef AMD_SELECT_INPUTS_H
#define AMD_SELECT_INPUTS_H

#include "amd/select/selector.h"

enum {
    BUFFER_WORDS = sizeof(lathe_buffer_argument) / 4,
    SIZE_WORD = offsetof(lathe_buffer_argument, size) / 4,
    WIDEST_LOAD = 16,
};

static inline bool is_table(const Selector *s, uint64_t slot)
{
    return slot >= s->shader->slot_count;
}

static inline Source scalar_op(Selector *s, AmdOpcode opcode, Source a, uint32_t b)
{
    return alu2(s, opcode, a, constant(b));
}

static inline uint64_t words_at(uint64_t offset, unsigned bytes)
{
    uint64_t first = offset / 4;
    return first < PRELOADED_WORDS ? low_mask(divide_up(offset % 4 + bytes, 4)) << first : 0;
}

/* Whether so many words of the arguments, from a byte offset, are in `preloaded`. */
static inline bool is_preloaded(const Selector *s, uint32_t offset, unsigned count)
{
    return offset / 4 + count <= PRELOADED_WORDS &&
           !(words_at(offset, 4 * count) & ~s->preloaded_mask);
}

/* The last word of a descriptor for a buffer of bytes. */
Unit raw_buffer_word(Selector *s);

#endif
