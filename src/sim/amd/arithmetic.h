/* Integer functions that the scalar and the vector unit share. A search that fails gives -1. */
#ifndef SIM_AMD_ARITHMETIC_H
#define SIM_AMD_ARITHMETIC_H

#include "base/bits.h"

static inline uint32_t trailing_zeros(uint64_t value)
{
    return value ? lowest_bit(value) : UINT32_MAX;
}

static inline uint32_t leading_zeros(uint64_t value, unsigned bits)
{
    return value ? bits - 1 - highest_bit(value) : UINT32_MAX;
}

static inline uint32_t leading_signs(uint64_t value, unsigned bits)
{
    return leading_zeros(value >> (bits - 1) & 1 ? ~value & low_mask(bits) : value, bits);
}

static inline uint64_t reverse_bits(uint64_t value, unsigned bits)
{
    value = (value & 0x5555555555555555) << 1 | (value >> 1 & 0x5555555555555555);
    value = (value & 0x3333333333333333) << 2 | (value >> 2 & 0x3333333333333333);
    value = (value & 0x0f0f0f0f0f0f0f0f) << 4 | (value >> 4 & 0x0f0f0f0f0f0f0f0f);
    return __builtin_bswap64(value) >> (64 - bits);
}

static inline uint64_t signed_field(int64_t value, unsigned offset, unsigned width)
{
    return width ? (uint64_t)sign_extend((uint64_t)(value >> offset), min_u32(width, 64)) : 0;
}

static inline int64_t saturate(int64_t value, int64_t lowest, int64_t highest)
{
    return value < lowest ? lowest : value > highest ? highest : value;
}

#endif
