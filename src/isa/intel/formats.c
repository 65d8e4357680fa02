#include "isa/intel/formats.h"

/* One more than each code; the second table is for those that have blue first. */
// clang-format off
#define ONE(number, code) [TEXEL_##number] = (1 + (code))
#define NORMS(unorm, snorm) ONE(UNORM, unorm), ONE(SNORM, snorm)
#define INTEGERS(sint, uint) ONE(SINT, sint), ONE(UINT, uint)
#define SCALED(sscaled, uscaled) ONE(SSCALED, sscaled), ONE(USCALED, uscaled)
static const uint16_t codes[2][TEXEL_PACKING_COUNT][TEXEL_SRGB + 1] = {{
    [TEXEL_8] = {NORMS(320, 321), INTEGERS(322, 323), SCALED(329, 330)},
    [TEXEL_8_8] = {NORMS(262, 263), INTEGERS(264, 265), SCALED(284, 285)},
    [TEXEL_8_8_8_8] = {NORMS(199, 201), INTEGERS(202, 203), SCALED(244, 245), ONE(SRGB, 200)},
    [TEXEL_16] = {NORMS(266, 267), INTEGERS(268, 269), SCALED(286, 287), ONE(FLOAT, 270)},
    [TEXEL_16_16] = {NORMS(204, 205), INTEGERS(206, 207), SCALED(246, 247), ONE(FLOAT, 208)},
    [TEXEL_16_16_16_16] = {NORMS(128, 129), INTEGERS(130, 131), SCALED(147, 148), ONE(FLOAT, 132)},
    [TEXEL_32] = {INTEGERS(214, 215), ONE(FLOAT, 216)},
    [TEXEL_32_32] = {INTEGERS(134, 135), ONE(FLOAT, 133)},
    [TEXEL_32_32_32] = {INTEGERS(65, 66), ONE(FLOAT, 64)},
    [TEXEL_32_32_32_32] = {INTEGERS(1, 2), ONE(FLOAT, 0)},
    [TEXEL_10_10_10_2] = {NORMS(194, 435), INTEGERS(438, 196), SCALED(437, 436)},
    [TEXEL_11_11_10] = {ONE(FLOAT, 211)},
}, {
    [TEXEL_8_8_8_8] = {ONE(UNORM, 192), ONE(SRGB, 193)},
    [TEXEL_10_10_10_2] = {NORMS(209, 439), INTEGERS(443, 442), SCALED(441, 440)},
}};
// clang-format on

unsigned intel_format_code(TexelFormat format)
{
    return (uint16_t)(codes[format.blue_first][format.packing][format.number] - 1);
}

TexelFormat intel_texel_format(unsigned code)
{
    for (unsigned blue_first = 0; blue_first < 2; blue_first++)
        for (unsigned packing = 0; packing < TEXEL_PACKING_COUNT; packing++)
            for (unsigned number = 0; number <= TEXEL_SRGB; number++)
                if (codes[blue_first][packing][number] == 1 + code)
                    return (TexelFormat){packing, number, blue_first};
    return (TexelFormat){TEXEL_NONE, 0, false};
}
