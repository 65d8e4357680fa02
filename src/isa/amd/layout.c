/* The bits that mark each format, and the fields of the memory formats. */
#include "isa/amd/layout.h"

// clang-format off
#define SHORT_FORMATS(vop1_base) \
    [AMD_FORMAT_SOP1] = {0xff800000, 0xbe800000, BITS(15, 8), 0}, \
    [AMD_FORMAT_SOP2] = {0xc0000000, 0x80000000, BITS(29, 23), 0}, \
    [AMD_FORMAT_SOPK] = {0xf0000000, 0xb0000000, BITS(27, 23), 0}, \
    [AMD_FORMAT_SOPC] = {0xff800000, 0xbf000000, BITS(22, 16), 0}, \
    [AMD_FORMAT_SOPP] = {0xff800000, 0xbf800000, BITS(22, 16), 0}, \
    [AMD_FORMAT_VOP1] = {0xfe000000, 0x7e000000, BITS(16, 9), vop1_base}, \
    [AMD_FORMAT_VOP2] = {0x80000000, 0x00000000, BITS(30, 25), 256}, \
    [AMD_FORMAT_VOPC] = {0xfe000000, 0x7c000000, BITS(24, 17), 0}
#define RDNA_FORMATS \
    SHORT_FORMATS(384), \
    [AMD_FORMAT_VOP3] = {0xfc000000, 0xd4000000, BITS(25, 16), 0}, \
    [AMD_FORMAT_VOP3P] = {0xff000000, 0xcc000000, BITS(22, 16), 0}, \
    [AMD_FORMAT_DS] = {0xfc000000, 0xd8000000, BITS(25, 18), 0}, \
    [AMD_FORMAT_EXP] = {0xfc000000, 0xf8000000, 0, 0}
#define PARAMETER_FORMATS \
    [AMD_FORMAT_LDSDIR] = {0xff000000, 0xce000000, BITS(21, 20), 0}, \
    [AMD_FORMAT_VINTERP] = {0xff000000, 0xcd000000, BITS(22, 16), 0}
#define SEGMENT_FORMATS(prefix, shift, code) \
    [AMD_FORMAT_FLAT] = {0xfc000000 | 3 << (shift), prefix, code, 0}, \
    [AMD_FORMAT_SCRATCH] = {0xfc000000 | 3 << (shift), (prefix) | 1 << (shift), code, 0}, \
    [AMD_FORMAT_GLOBAL] = {0xfc000000 | 3 << (shift), (prefix) | 2 << (shift), code, 0}

const FormatLayout amd_format_layouts[AMD_GENERATION_COUNT][AMD_FORMAT_COUNT] = {
    [AMD_GFX9] = {
        SHORT_FORMATS(320), SEGMENT_FORMATS(0xdc000000, 14, BITS(24, 18)),
        [AMD_FORMAT_VOP3] = {0xfc000000, 0xd0000000, BITS(25, 16), 0},
        [AMD_FORMAT_VOP3P] = {0xff800000, 0xd3800000, BITS(22, 16), 0},
        [AMD_FORMAT_SMEM] = {0xfc000000, 0xc0000000, BITS(25, 18), 0},
        [AMD_FORMAT_DS] = {0xfc000000, 0xd8000000, BITS(24, 17), 0},
        [AMD_FORMAT_MUBUF] = {0xfc000000, 0xe0000000, BITS(24, 18), 0},
        [AMD_FORMAT_MIMG] = {0xfc000000, 0xf0000000, BITS(24, 18), 0},
    },
    [AMD_GFX10_3] = {
        RDNA_FORMATS, SEGMENT_FORMATS(0xdc000000, 14, BITS(24, 18)),
        [AMD_FORMAT_SMEM] = {0xfc000000, 0xf4000000, BITS(25, 18), 0},
        [AMD_FORMAT_MUBUF] = {0xfc000000, 0xe0000000, BITS(25, 18), 0},
        [AMD_FORMAT_MTBUF] = {0xfc000000, 0xe8000000, BITS(18, 16), 0},
        [AMD_FORMAT_MIMG] = {0xfc000000, 0xf0000000, BITS(24, 18), 0},
        [AMD_FORMAT_VINTRP] = {0xfc000000, 0xc8000000, BITS(17, 16), 0},
    },
    [AMD_GFX11] = {
        RDNA_FORMATS, SEGMENT_FORMATS(0xdc000000, 16, BITS(24, 18)),
        [AMD_FORMAT_SMEM] = {0xfc000000, 0xf4000000, BITS(25, 18), 0},
        [AMD_FORMAT_MUBUF] = {0xfc000000, 0xe0000000, BITS(25, 18), 0},
        [AMD_FORMAT_MTBUF] = {0xfc000000, 0xe8000000, BITS(18, 15), 0},
        [AMD_FORMAT_MIMG] = {0xfc000000, 0xf0000000, BITS(25, 18), 0},
        PARAMETER_FORMATS,
    },
    [AMD_GFX12] = {
        RDNA_FORMATS, SEGMENT_FORMATS(0xec000000, 24, BITS(21, 14)),
        [AMD_FORMAT_SMEM] = {0xfc000000, 0xf4000000, BITS(18, 13), 0},
        [AMD_FORMAT_MUBUF] = {0xfc000000, 0xc4000000, BITS(21, 14), 0},
        [AMD_FORMAT_MIMG] = {0xfc000000, 0xd0000000, BITS(21, 14), 0},
        [AMD_FORMAT_VSAMPLE] = {0xfc000000, 0xe4000000, BITS(21, 14), 0},
        PARAMETER_FORMATS,
    },
};

#define VECTORS .address = BITS(39, 32), .data = BITS(47, 40), .words = 2
#define SCALAR(...) \
    {.dst = BITS(12, 6), .base = BITS(5, 0), .base_unit = 2, .scalar_offset = BITS(63, 57), \
     .words = 2, __VA_ARGS__}
#define LDS {VECTORS, .dst = BITS(63, 56), .data1 = BITS(55, 48), .offset = BITS(15, 0)}
#define BUFFER(...) \
    {VECTORS, .base = BITS(52, 48), .base_unit = 4, .scalar_offset = BITS(63, 56), \
     .offset = BITS(11, 0), .cache.glc = BIT(14), __VA_ARGS__}
#define SEGMENTS(scratch_has_address, ...) \
    {.base_unit = 1, __VA_ARGS__}, {.base_unit = 1, .has_address = (scratch_has_address), \
                                    __VA_ARGS__}, {.base_unit = 1, __VA_ARGS__}
#define OLD_SEGMENT VECTORS, .dst = BITS(63, 56), .base = BITS(54, 48)
#define GFX12_VECTOR \
    .address = BITS(71, 64), .offset = BITS(95, 72), .cache.scope = BITS(51, 50), \
    .cache.hint = BITS(54, 52), .words = 3

const MemoryLayout amd_memory_layouts[AMD_GENERATION_COUNT][AMD_FORMAT_MIMG - AMD_FORMAT_SMEM] = {
    [AMD_GFX9] = {
        SCALAR(.offset = BITS(52, 32), .cache.glc = BIT(16)),
        LDS,
        BUFFER(.offen = BIT(12), .idxen = BIT(13), .cache.slc = BIT(17)),
        SEGMENTS(0, OLD_SEGMENT, .offset = BITS(12, 0), .cache.glc = BIT(16), .cache.slc = BIT(17)),
    },
    [AMD_GFX10_3] = {
        SCALAR(.offset = BITS(52, 32), .cache.glc = BIT(16), .cache.dlc = BIT(14)),
        LDS,
        BUFFER(.offen = BIT(12), .idxen = BIT(13), .cache.slc = BIT(54), .cache.dlc = BIT(15)),
        SEGMENTS(0, OLD_SEGMENT, .offset = BITS(11, 0), .cache.glc = BIT(16), .cache.slc = BIT(17),
                 .cache.dlc = BIT(12)),
    },
    [AMD_GFX11] = {
        SCALAR(.offset = BITS(52, 32), .cache.glc = BIT(14), .cache.dlc = BIT(13)),
        LDS,
        BUFFER(.offen = BIT(54), .idxen = BIT(55), .cache.slc = BIT(12), .cache.dlc = BIT(13)),
        SEGMENTS(BIT(55), OLD_SEGMENT, .offset = BITS(12, 0), .cache.glc = BIT(14),
                 .cache.slc = BIT(15), .cache.dlc = BIT(13)),
    },
    [AMD_GFX12] = {
        SCALAR(.offset = BITS(55, 32), .cache.scope = BITS(22, 21), .cache.hint = BITS(24, 23)),
        LDS,
        {GFX12_VECTOR, .data = BITS(39, 32), .base = BITS(47, 43), .base_unit = 4,
         .scalar_offset = BITS(6, 0), .offen = BIT(62), .idxen = BIT(63)},
        SEGMENTS(BIT(49), GFX12_VECTOR, .dst = BITS(39, 32), .data = BITS(62, 55),
                 .base = BITS(6, 0)),
    },
};
// clang-format on

/* Some prefixes begin with others, and the longest that matches wins. */
AmdFormat amd_find_format(AmdIsa isa, uint32_t word)
{
    AmdFormat found = AMD_FORMAT_COUNT;
    uint32_t longest = 0;
    for (AmdFormat format = 0; format < AMD_FORMAT_COUNT; format++) {
        const FormatLayout *layout = &amd_format_layouts[isa.generation][format];
        if (layout->mask > longest && (word & layout->mask) == layout->value) {
            found = format;
            longest = layout->mask;
        }
    }
    return found;
}
