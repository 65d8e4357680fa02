/* Changes one word of a SPIR-V module that has more than a header. */
#ifndef TESTS_SPIRV_DAMAGE_H
#define TESTS_SPIRV_DAMAGE_H

#include "base/bits.h"

enum { HEADER_WORDS = 5 };

static inline uint32_t random_below(uint64_t *state, uint32_t limit)
{
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)(*state >> 33) % limit;
}

/* Mostly keeps the instructions' lengths, so that the damage gets past the first check. */
static inline void damage(uint32_t *words, uint32_t count, uint64_t *state)
{
    uint32_t at = HEADER_WORDS + random_below(state, count - HEADER_WORDS);
    uint32_t *word = &words[at];
    uint32_t other = words[random_below(state, count)];
    uint32_t near = words[at - random_below(state, min_u32(at, 40))];
    switch (random_below(state, 8)) {
    case 0: *word ^= 1U << random_below(state, 32); break;
    case 1: *word += random_below(state, 7) - 3; break;
    case 2: *word = -random_below(state, 3); break;
    case 3: *word = (*word & 0xffff0000) | random_below(state, 400); break;
    case 4: *word = (*word & 0xffff0000) | (other & 0xffff); break;
    case 5: *word = (*word & 0xffff0000) | (near & 0xffff); break;
    default: *word = (*word & 0xffff0000) | random_below(state, max_u32(words[3], 1)); break;
    }
}

#endif
