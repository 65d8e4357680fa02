/* Sets of small numbers, as arrays of words. */
#ifndef BASE_BIT_SET_H
#define BASE_BIT_SET_H

#include <stdbool.h>
#include <stdint.h>

static inline bool bit_set_has(const uint64_t *words, unsigned member)
{
    return words[member / 64] >> member % 64 & 1;
}

static inline void bit_set_add(uint64_t *words, unsigned member)
{
    words[member / 64] |= (uint64_t)1 << member % 64;
}

static inline void bit_set_remove(uint64_t *words, unsigned member)
{
    words[member / 64] &= ~((uint64_t)1 << member % 64);
}

#endif
