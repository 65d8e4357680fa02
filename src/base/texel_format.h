/* How the bits of a texel or a vertex attribute make numbers, and Vulkan's names for the ways. */
#ifndef BASE_TEXEL_FORMAT_H
#define BASE_TEXEL_FORMAT_H

#include <stdbool.h>
#include <stdint.h>

/* The widths of the channels, from the lowest bit up. */
typedef enum {
    TEXEL_NONE,
    TEXEL_8,
    TEXEL_8_8,
    TEXEL_8_8_8_8,
    TEXEL_16,
    TEXEL_16_16,
    TEXEL_16_16_16_16,
    TEXEL_32,
    TEXEL_32_32,
    TEXEL_32_32_32,
    TEXEL_32_32_32_32,
    TEXEL_10_10_10_2,
    TEXEL_11_11_10,
    TEXEL_PACKING_COUNT
} TexelPacking;

typedef enum {
    TEXEL_UNORM,
    TEXEL_SNORM,
    TEXEL_USCALED,
    TEXEL_SSCALED,
    TEXEL_UINT,
    TEXEL_SINT,
    TEXEL_FLOAT,
    TEXEL_SRGB,
} TexelNumber;

typedef struct {
    uint8_t packing; /* a TexelPacking */
    uint8_t number;  /* a TexelNumber */
    bool blue_first;
} TexelFormat;

typedef struct {
    uint8_t bytes, channels, bits[4];
} TexelShape;

extern const TexelShape texel_shapes[TEXEL_PACKING_COUNT];

/* Of a VkFormat. The packing is TEXEL_NONE for one that is not known. */
TexelFormat texel_format(uint32_t vulkan_format);

/* The VkFormat with this name after "VK_FORMAT_", else 0. */
uint32_t texel_format_named(const char *name);

static inline bool texel_is_integer(TexelFormat format)
{
    return format.number == TEXEL_UINT || format.number == TEXEL_SINT;
}

#endif
