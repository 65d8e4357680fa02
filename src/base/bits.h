/* Small arithmetic on integers and their bits. */
#ifndef BASE_BITS_H
#define BASE_BITS_H

#include <stdbool.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline uint32_t min_u32(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static inline uint32_t max_u32(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static inline uint32_t divide_up(uint32_t value, uint32_t divisor)
{
    return (value + divisor - 1) / divisor;
}

static inline uint32_t round_up(uint32_t value, uint32_t unit)
{
    return divide_up(value, unit) * unit;
}

/* The low `count` bits, for a count of 0 to 64. */
static inline uint64_t low_mask(unsigned count)
{
    return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

static inline uint32_t bit_field(uint32_t word, unsigned first, unsigned count)
{
    return word >> first & (uint32_t)low_mask(count);
}

static inline int64_t sign_extend(uint64_t value, unsigned bits)
{
    return (int64_t)(value << ((64 - bits) & 63)) >> ((64 - bits) & 63);
}

static inline bool is_power_of_two(uint64_t value)
{
    return value && !(value & (value - 1));
}

/* These two need a value that is not zero. */
static inline unsigned lowest_bit(uint64_t value)
{
    return (unsigned)__builtin_ctzll(value);
}

static inline unsigned highest_bit(uint64_t value)
{
    return 63 - (unsigned)__builtin_clzll(value);
}

static inline unsigned count_bits(uint64_t value)
{
    return (unsigned)__builtin_popcountll(value);
}

#endif
