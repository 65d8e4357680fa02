/* Vulkan's formats that GPUs can both sample and fetch: no three-channel ones below 32 bits, and
 * none that is compressed. */
#include "base/texel_format.h"

#include <string.h>

#include "base/bits.h"

// clang-format off
const TexelShape texel_shapes[TEXEL_PACKING_COUNT] = {
    [TEXEL_8] = {1, 1, {8}}, [TEXEL_8_8] = {2, 2, {8, 8}}, [TEXEL_8_8_8_8] = {4, 4, {8, 8, 8, 8}},
    [TEXEL_16] = {2, 1, {16}}, [TEXEL_16_16] = {4, 2, {16, 16}},
    [TEXEL_16_16_16_16] = {8, 4, {16, 16, 16, 16}},
    [TEXEL_32] = {4, 1, {32}}, [TEXEL_32_32] = {8, 2, {32, 32}},
    [TEXEL_32_32_32] = {12, 3, {32, 32, 32}}, [TEXEL_32_32_32_32] = {16, 4, {32, 32, 32, 32}},
    [TEXEL_10_10_10_2] = {4, 4, {10, 10, 10, 2}}, [TEXEL_11_11_10] = {4, 3, {11, 11, 10}},
};

#define ROW(code, name, packing, number, blue_first) \
    [code] = {name, {TEXEL_##packing, TEXEL_##number, blue_first}}
#define INTEGERS(code, name, suffix, packing, blue_first) \
    ROW(code, name "_UINT" suffix, packing, UINT, blue_first), \
    ROW((code) + 1, name "_SINT" suffix, packing, SINT, blue_first)
#define FIXED(code, name, suffix, packing, blue_first) \
    ROW(code, name "_UNORM" suffix, packing, UNORM, blue_first), \
    ROW((code) + 1, name "_SNORM" suffix, packing, SNORM, blue_first), \
    ROW((code) + 2, name "_USCALED" suffix, packing, USCALED, blue_first), \
    ROW((code) + 3, name "_SSCALED" suffix, packing, SSCALED, blue_first), \
    INTEGERS((code) + 4, name, suffix, packing, blue_first)
#define BYTES(code, name, suffix, packing, blue_first) \
    FIXED(code, name, suffix, packing, blue_first), \
    ROW((code) + 6, name "_SRGB" suffix, packing, SRGB, blue_first)
#define HALVES(code, name, packing) \
    FIXED(code, name, "", packing, false), ROW((code) + 6, name "_SFLOAT", packing, FLOAT, false)
#define WORDS(code, name, packing) \
    INTEGERS(code, name, "", packing, false), ROW((code) + 2, name "_SFLOAT", packing, FLOAT, false)

static const struct {
    const char *name;
    TexelFormat format;
} formats[] = {
    BYTES(9, "R8", "", 8, false),
    BYTES(16, "R8G8", "", 8_8, false),
    BYTES(37, "R8G8B8A8", "", 8_8_8_8, false),
    BYTES(44, "B8G8R8A8", "", 8_8_8_8, true),
    BYTES(51, "A8B8G8R8", "_PACK32", 8_8_8_8, false),
    FIXED(58, "A2R10G10B10", "_PACK32", 10_10_10_2, true),
    FIXED(64, "A2B10G10R10", "_PACK32", 10_10_10_2, false),
    HALVES(70, "R16", 16),
    HALVES(77, "R16G16", 16_16),
    HALVES(91, "R16G16B16A16", 16_16_16_16),
    WORDS(98, "R32", 32),
    WORDS(101, "R32G32", 32_32),
    WORDS(104, "R32G32B32", 32_32_32),
    WORDS(107, "R32G32B32A32", 32_32_32_32),
    INTEGERS(110, "R64", "", 32_32, false), /* as its two words */
    ROW(122, "B10G11R11_UFLOAT_PACK32", 11_11_10, FLOAT, false),
    ROW(124, "D16_UNORM", 16, UNORM, false),
    ROW(126, "D32_SFLOAT", 32, FLOAT, false),
};
// clang-format on

TexelFormat texel_format(uint32_t vulkan_format)
{
    return formats[vulkan_format < COUNT_OF(formats) ? vulkan_format : 0].format;
}

uint32_t texel_format_named(const char *name)
{
    for (uint32_t code = 0; code < COUNT_OF(formats); code++)
        if (formats[code].name && !strcmp(formats[code].name, name))
            return code;
    return 0;
}
