/* The fields of descriptors, as both vendors have them. */
#ifndef SIM_FIELDS_H
#define SIM_FIELDS_H

#include <math.h>

#include "base/bits.h"
#include "sim/graphics/texel.h"

/* One that a generation lacks has no bits. A field may run on into the next word. */
typedef struct {
    uint8_t word, shift, bits;
} Field;

static inline uint32_t get(const uint32_t *words, Field field)
{
    uint64_t high = field.shift + field.bits > 32 ? words[field.word + 1] : 0;
    return (uint32_t)((words[field.word] | high << 32) >> field.shift & low_mask(field.bits));
}

/* Into bits that are still zero. */
static inline void put(uint32_t *words, Field field, uint64_t value)
{
    uint64_t bits = (value & low_mask(field.bits)) << field.shift;
    words[field.word] |= (uint32_t)bits;
    if (bits >> 32)
        words[field.word + 1] |= (uint32_t)(bits >> 32);
}

enum { LOD_UNIT = 256 };

static inline uint64_t fixed_lod(float lod, double least, double most)
{
    return (uint64_t)lround(clamp_real(lod, least, most) * LOD_UNIT);
}

/* Three bits select the source of a component. */
enum { SELECT_ONE = 1, SELECT_X = 4 };

static inline unsigned select_of_swizzle(unsigned swizzle)
{
    return swizzle < SWIZZLE_ZERO ? SELECT_X + swizzle : swizzle - SWIZZLE_ZERO;
}

static inline uint8_t swizzle_of_select(unsigned select)
{
    return (uint8_t)(select >= SELECT_X     ? select - SELECT_X
                     : select == SELECT_ONE ? SWIZZLE_ONE
                                            : SWIZZLE_ZERO);
}

/* A VkComponentSwizzle for each component, applied to the format's own. */
static inline void view_swizzle(const uint8_t own[4], const uint32_t components[4],
                                uint8_t swizzle[4])
{
    enum { IDENTITY, ZERO, ONE, RED };
    for (unsigned i = 0; i < 4; i++)
        swizzle[i] = components[i] == IDENTITY ? own[i]
                     : components[i] >= RED    ? own[components[i] - RED]
                                               : (uint8_t)(SWIZZLE_ZERO + components[i] - ZERO);
}

#endif
