/* A set of the registers of one file. */
#ifndef CODEGEN_REGISTER_SET_H
#define CODEGEN_REGISTER_SET_H

#include "base/bit_set.h"
#include "codegen/mir.h"

enum { REGISTER_SET_WORDS = MIR_MAX_REGISTERS / 64, NO_REGISTER = MIR_IN_MEMORY };

typedef struct {
    uint64_t words[REGISTER_SET_WORDS];
} RegisterSet;

static inline bool set_has(const RegisterSet *set, unsigned reg)
{
    return bit_set_has(set->words, reg);
}

static inline void set_add(RegisterSet *set, unsigned reg)
{
    bit_set_add(set->words, reg);
}

static inline void set_remove(RegisterSet *set, unsigned reg)
{
    bit_set_remove(set->words, reg);
}

/* Registers 0 to count - 1. */
static inline RegisterSet set_below(unsigned count)
{
    RegisterSet set;
    for (unsigned i = 0; i < REGISTER_SET_WORDS; i++)
        set.words[i] = count > 64 * i ? low_mask(count - 64 * i) : 0;
    return set;
}

static inline RegisterSet set_both(RegisterSet a, const RegisterSet *b)
{
    for (unsigned i = 0; i < REGISTER_SET_WORDS; i++)
        a.words[i] &= b->words[i];
    return a;
}

static inline RegisterSet set_without(RegisterSet a, const RegisterSet *b)
{
    for (unsigned i = 0; i < REGISTER_SET_WORDS; i++)
        a.words[i] &= ~b->words[i];
    return a;
}

static inline unsigned set_count(const RegisterSet *set)
{
    unsigned count = 0;
    for (unsigned i = 0; i < REGISTER_SET_WORDS; i++)
        count += count_bits(set->words[i]);
    return count;
}

/* The lowest member from `reg` up, or NO_REGISTER. */
static inline unsigned set_next(const RegisterSet *set, unsigned reg)
{
    for (unsigned i = reg / 64; i < REGISTER_SET_WORDS; i++, reg = 0) {
        uint64_t word = set->words[i] >> reg % 64 << reg % 64;
        if (word)
            return 64 * i + lowest_bit(word);
    }
    return NO_REGISTER;
}

/* One more than the highest member, or 0. */
static inline unsigned set_end(RegisterSet set)
{
    for (unsigned i = REGISTER_SET_WORDS; i--;)
        if (set.words[i])
            return 64 * i + highest_bit(set.words[i]) + 1;
    return 0;
}

#define FOR_EACH_REGISTER(reg, set) \
    for (unsigned(reg) = set_next(set, 0); (reg) != NO_REGISTER; (reg) = set_next(set, (reg) + 1))

/* The members at which a run of `size` members starts. */
static inline RegisterSet set_run_starts(RegisterSet set, unsigned size)
{
    for (unsigned length = 1; length < size;) {
        unsigned step = min_u32(length, size - length);
        for (unsigned i = 0; i < REGISTER_SET_WORDS; i++) {
            uint64_t above = i + 1 < REGISTER_SET_WORDS ? set.words[i + 1] : 0;
            set.words[i] &= set.words[i] >> step | above << (64 - step);
        }
        length += step;
    }
    return set;
}

/* The members that are `phase` past a multiple of `align`, a power of two. */
static inline RegisterSet set_aligned(RegisterSet set, unsigned align, unsigned phase)
{
    uint64_t kept = align == 1 ? UINT64_MAX : UINT64_MAX / low_mask(align) << (phase & (align - 1));
    for (unsigned i = 0; i < REGISTER_SET_WORDS; i++)
        set.words[i] &= kept;
    return set;
}

/* The lowest run of `size` members that starts at a multiple of `align`. */
static inline unsigned set_find_run(RegisterSet set, unsigned size, unsigned align)
{
    set = set_aligned(set_run_starts(set, size), align, 0);
    return set_next(&set, 0);
}

#endif
