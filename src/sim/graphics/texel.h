/* Conversions between the bytes of a texel and its four components. */
#ifndef SIM_GRAPHICS_TEXEL_H
#define SIM_GRAPHICS_TEXEL_H

#include "base/texel_format.h"
#include "lathe/draw.h"

typedef lathe_texel Texel;

/* Components that the format lacks are 0, 0, 0, 1. */
Texel texel_read(TexelFormat format, const uint8_t *bytes);

/* Rounds to nearest, and clamps to what the format holds. */
void texel_write(TexelFormat format, const Texel *texel, uint8_t *bytes);

/* Where a component comes from: a channel from 0 to 3, or one of these. */
enum { SWIZZLE_ZERO = 4, SWIZZLE_ONE };

/* What a descriptor needs to give the format's components from its channels in memory's order. */
void texel_own_swizzle(TexelFormat format, uint8_t swizzle[4]);

Texel texel_swizzle(TexelFormat format, const uint8_t swizzle[4], Texel texel);

/* For a store: each component goes to the channel that it would be read from. */
Texel texel_unswizzle(const uint8_t swizzle[4], Texel texel);

static inline uint32_t texel_one(TexelFormat format)
{
    return texel_is_integer(format) ? 1 : 0x3f800000;
}

/* A NaN becomes `low`. */
static inline double clamp_real(double value, double low, double high)
{
    return value > high ? high : value > low ? value : low;
}

/* A VkCompareOp has a bit for each of less, equal and greater. */
static inline bool compare_holds(unsigned op, float a, float b)
{
    enum { NOT_EQUAL = 5 };
    return a < b ? op & 1 : a == b ? op & 2 : a > b ? op & 4 : (op & NOT_EQUAL) == NOT_EQUAL;
}

#endif
