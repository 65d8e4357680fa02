/* Where gfx11 keeps each field in an instruction's first 64 bits, for the encoder and decoder. */
#ifndef ISA_AMD_LAYOUT_H
#define ISA_AMD_LAYOUT_H

#include "base/bits.h"
#include "isa/amd/isa.h"

#define BITS(high, low) (((high) - (low) + 1) << 8 | (low))

// clang-format off
typedef enum {
    SOP_SRC0 = BITS(7, 0), SOP_SRC1 = BITS(15, 8), SOP_DST = BITS(22, 16),
    SOP_IMMEDIATE = BITS(15, 0),

    VOP_SRC0 = BITS(8, 0), VOP_SRC1 = BITS(16, 9), VOP_DST = BITS(24, 17),

    VOP3_DST = BITS(7, 0), VOP3_ABS = BITS(10, 8), VOP3_OPSEL = BITS(14, 11),
    VOP3_CARRY = BITS(14, 8), VOP3_CLAMP = BITS(15, 15), VOP3_SRC0 = BITS(40, 32),
    VOP3_SRC1 = BITS(49, 41), VOP3_SRC2 = BITS(58, 50), VOP3_OMOD = BITS(60, 59),
    VOP3_NEG = BITS(63, 61),
    VOP3P_OPSEL = BITS(13, 11), VOP3P_OPSEL_HI2 = BITS(14, 14), VOP3P_OPSEL_HI = BITS(60, 59),

    VOPD_CODE_Y = BITS(21, 17), VOPD_CODE_X = BITS(25, 22), VOPD_PREFIX = BITS(31, 26),
    VOPD_DST_Y = BITS(55, 49), VOPD_DST_X = BITS(63, 56),

    /* In the word that follows the instruction. */
    DPP_SRC0 = BITS(7, 0), DPP8_LANES = BITS(31, 8), DPP16_LANES = BITS(16, 8),
    DPP16_FETCH_INACTIVE = BITS(18, 18), DPP16_BOUND_CTRL = BITS(19, 19),
    DPP16_NEG0 = BITS(20, 20), DPP16_ABS0 = BITS(21, 21), DPP16_NEG1 = BITS(22, 22),
    DPP16_ABS1 = BITS(23, 23), DPP16_BANK_MASK = BITS(27, 24), DPP16_ROW_MASK = BITS(31, 28),

    MEMORY_DLC = BITS(13, 13), MEMORY_GLC = BITS(14, 14), MEMORY_ADDRESS = BITS(39, 32),
    MEMORY_DATA = BITS(47, 40), MEMORY_DST = BITS(63, 56),
    SMEM_BASE = BITS(5, 0), SMEM_DST = BITS(12, 6), SMEM_OFFSET = BITS(52, 32),
    SMEM_SOFFSET = BITS(63, 57),
    DS_OFFSET = BITS(15, 0), DS_DATA1 = BITS(55, 48),
    MUBUF_OFFSET = BITS(11, 0), MUBUF_SLC = BITS(12, 12), MUBUF_DESCRIPTOR = BITS(52, 48),
    MUBUF_OFFEN = BITS(54, 54), MUBUF_IDXEN = BITS(55, 55), MUBUF_SOFFSET = BITS(63, 56),
    FLAT_OFFSET = BITS(12, 0), FLAT_SLC = BITS(15, 15), FLAT_SADDR = BITS(54, 48),
    FLAT_HAS_ADDRESS = BITS(55, 55),

    /* In the immediate of s_waitcnt. */
    WAIT_EXP = BITS(2, 0), WAIT_LGKM = BITS(9, 4), WAIT_VM = BITS(15, 10),
} Field;
// clang-format on

enum {
    VOPD_PREFIX_VALUE = 0x32,
    /* First sources that announce a DPP word. */
    SOURCE_DPP8 = 233,
    SOURCE_DPP8_FETCH_INACTIVE = 234,
    SOURCE_DPP16 = 250,
    HIGH_HALF = 128, /* in the number of a 16-bit vector register in a short encoding */
};

typedef struct {
    uint32_t mask, value; /* the bits that tell this format from the others */
    uint16_t code;        /* the Field of the opcode */
    uint16_t e64_base;    /* what the VOP3 form adds to the opcode */
} FormatLayout;

static const FormatLayout format_layouts[AMD_FORMAT_COUNT] = {
    [AMD_FORMAT_SOP1] = {0xff800000, 0xbe800000, BITS(15, 8), 0},
    [AMD_FORMAT_SOP2] = {0xc0000000, 0x80000000, BITS(29, 23), 0},
    [AMD_FORMAT_SOPK] = {0xf0000000, 0xb0000000, BITS(27, 23), 0},
    [AMD_FORMAT_SOPC] = {0xff800000, 0xbf000000, BITS(22, 16), 0},
    [AMD_FORMAT_SOPP] = {0xff800000, 0xbf800000, BITS(22, 16), 0},
    [AMD_FORMAT_VOP1] = {0xfe000000, 0x7e000000, BITS(16, 9), 384},
    [AMD_FORMAT_VOP2] = {0x80000000, 0x00000000, BITS(30, 25), 256},
    [AMD_FORMAT_VOPC] = {0xfe000000, 0x7c000000, BITS(24, 17), 0},
    [AMD_FORMAT_VOP3] = {0xfc000000, 0xd4000000, BITS(25, 16), 0},
    [AMD_FORMAT_VOP3P] = {0xff000000, 0xcc000000, BITS(22, 16), 0},
    [AMD_FORMAT_SMEM] = {0xfc000000, 0xf4000000, BITS(25, 18), 0},
    [AMD_FORMAT_DS] = {0xfc000000, 0xd8000000, BITS(25, 18), 0},
    [AMD_FORMAT_MUBUF] = {0xfc000000, 0xe0000000, BITS(25, 18), 0},
    [AMD_FORMAT_FLAT] = {0xfc030000, 0xdc000000, BITS(24, 18), 0},
    [AMD_FORMAT_SCRATCH] = {0xfc030000, 0xdc010000, BITS(24, 18), 0},
    [AMD_FORMAT_GLOBAL] = {0xfc030000, 0xdc020000, BITS(24, 18), 0},
};

static inline uint32_t field_max(Field field)
{
    return (1U << (field >> 8)) - 1;
}

/* Keeps the bits of `value` that fit, which makes an AmdOperand a VGPR's number. */
static inline uint64_t put(Field field, uint32_t value)
{
    return (uint64_t)(value & field_max(field)) << (field & 63);
}

static inline uint32_t get(Field field, uint64_t bits)
{
    return (uint32_t)(bits >> (field & 63)) & field_max(field);
}

/* Which source a short encoding keeps in VOP_SRC1. */
static inline unsigned short_second_source(const AmdOpcodeInfo *info)
{
    return info->flags & AMD_K_SRC1 ? 2 : 1;
}

/* How assembly text reads a literal: that of a mixed-precision source is always a half. */
static inline AmdType literal_type(const AmdOpcodeInfo *info, AmdType type)
{
    return amd_type_is_16_bit(type) || info->flags & AMD_MIXED ? AMD_TYPE_F16 : type;
}

/* The bits of `opsel_hi` that mean something. The others are encoded as ones. */
static inline unsigned opsel_hi_mask(const AmdOpcodeInfo *info)
{
    unsigned mask = info->flags & AMD_MIXED ? 7 : 0;
    for (unsigned i = 0; i < 3; i++)
        mask |= (unsigned)amd_type_is_packed(info->src[i]) << i;
    return mask;
}

#endif
