/* Questions about image opcodes, and the numbers of texel formats. */
#include "isa/amd/graphics.h"

#include "base/bits.h"

AmdOpcode amd_sample_opcode(unsigned features)
{
    for (AmdOpcode opcode = AMD_IMAGE_SAMPLE; opcode <= AMD_IMAGE_GATHER4_C_LZ_O; opcode++)
        if (amd_opcodes[opcode].bytes == features)
            return opcode;
    return AMD_OPCODE_COUNT;
}

unsigned amd_image_address_count(const AmdInstr *instr)
{
    if (instr->opcode == AMD_IMAGE_GET_RESINFO)
        return 1;
    unsigned features = amd_opcodes[instr->opcode].bytes;
    unsigned one_word =
        AMD_IMAGE_OFFSET | AMD_IMAGE_BIAS | AMD_IMAGE_COMPARE | AMD_IMAGE_LEVEL | AMD_IMAGE_CLAMP;
    AmdDim dim = instr->fields.memory.dim;
    return count_bits(features & one_word) + amd_dim_coordinates(dim) +
           (features & AMD_IMAGE_GRADIENTS ? 2 * amd_dim_axes(dim) : 0);
}

unsigned amd_image_data_count(const AmdInstr *instr)
{
    AmdMemoryFields memory = instr->fields.memory;
    unsigned count =
        amd_opcodes[instr->opcode].bytes & AMD_IMAGE_GATHER ? 4 : count_bits(memory.dmask);
    return (memory.d16 ? (count + 1) / 2 : count) + memory.residency;
}

/* gfx10.3 could name more words apart, but an AmdInstr has no room for them. */
unsigned amd_image_max_separate(AmdIsa isa, AmdOpcode opcode, unsigned count)
{
    unsigned fields = amd_format(isa, opcode) == AMD_FORMAT_VSAMPLE ? 4 : 5;
    if (isa.generation == AMD_GFX9 || (isa.generation == AMD_GFX10_3 && count > fields))
        return 0;
    return min_u32(count, fields) - 1;
}

/* From gfx10 on, the kinds of number of one packing have consecutive codes, but for sRGB. */
static const struct {
    uint8_t first, last; /* TexelNumbers */
    uint8_t gfx9, gfx10, gfx11;
} packings[TEXEL_PACKING_COUNT] = {
    [TEXEL_8] = {TEXEL_UNORM, TEXEL_SINT, 1, 1, 1},
    [TEXEL_8_8] = {TEXEL_UNORM, TEXEL_SINT, 3, 14, 14},
    [TEXEL_8_8_8_8] = {TEXEL_UNORM, TEXEL_SINT, 10, 56, 42},
    [TEXEL_16] = {TEXEL_UNORM, TEXEL_FLOAT, 2, 7, 7},
    [TEXEL_16_16] = {TEXEL_UNORM, TEXEL_FLOAT, 5, 23, 23},
    [TEXEL_16_16_16_16] = {TEXEL_UNORM, TEXEL_FLOAT, 12, 65, 51},
    [TEXEL_32] = {TEXEL_UINT, TEXEL_FLOAT, 4, 20, 20},
    [TEXEL_32_32] = {TEXEL_UINT, TEXEL_FLOAT, 11, 62, 48},
    [TEXEL_32_32_32] = {TEXEL_UINT, TEXEL_FLOAT, 13, 72, 58},
    [TEXEL_32_32_32_32] = {TEXEL_UINT, TEXEL_FLOAT, 14, 75, 61},
    [TEXEL_10_10_10_2] = {TEXEL_UNORM, TEXEL_SINT, 9, 50, 36},
    [TEXEL_11_11_10] = {TEXEL_FLOAT, TEXEL_FLOAT, 6, 36, 30},
};

unsigned amd_texel_code(AmdGeneration generation, TexelFormat format)
{
    static const uint8_t gfx9_numbers[] = {0, 1, 2, 3, 4, 5, 7, 9};
    unsigned first = packings[format.packing].first, last = packings[format.packing].last;
    bool is_srgb = format.number == TEXEL_SRGB && format.packing <= TEXEL_8_8_8_8;
    if (!format.packing || (!is_srgb && (format.number < first || format.number > last)))
        return 0;
    if (generation == AMD_GFX9)
        return packings[format.packing].gfx9 << 4U | gfx9_numbers[format.number];
    if (is_srgb)
        return (generation == AMD_GFX10_3 ? 128 : 64) + format.packing - TEXEL_8;
    return format.number - first +
           (generation == AMD_GFX10_3 ? packings[format.packing].gfx10
                                      : packings[format.packing].gfx11);
}

TexelFormat amd_texel_format(AmdGeneration generation, unsigned code)
{
    for (TexelFormat format = {.packing = TEXEL_8}; code && format.packing < TEXEL_PACKING_COUNT;
         format.packing++)
        for (format.number = 0; format.number <= TEXEL_SRGB; format.number++)
            if (amd_texel_code(generation, format) == code)
                return format;
    return (TexelFormat){0};
}

unsigned amd_buffer_code(AmdGeneration generation, TexelFormat format)
{
    unsigned code = format.number == TEXEL_SRGB ? 0 : amd_texel_code(generation, format);
    return generation == AMD_GFX9 ? code >> 4 << 3 | (code & 7) : code;
}
