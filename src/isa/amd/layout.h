/* Where each generation keeps each field of an instruction, for the encoder and the decoder. */
#ifndef ISA_AMD_LAYOUT_H
#define ISA_AMD_LAYOUT_H

#include "base/bits.h"
#include "isa/amd/isa.h"

#define BITS(high, low) (((high) - (low) + 1) << 8 | (low))
#define BIT(index) BITS(index, index)

// clang-format off
typedef uint16_t Field;
enum {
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

    SDWA_SRC0 = BITS(7, 0), SDWA_DST_PART = BITS(12, 8), SDWA_CLAMP = BITS(13, 13),
    SDWA_OMOD = BITS(15, 14), SDWA_MASK_DST = BITS(14, 8), SDWA_HAS_MASK_DST = BITS(15, 15),
    /* In byte 2 of that word for the first source, and byte 3 for the second. */
    SDWA_PART = BITS(3, 0), SDWA_NEG = BITS(4, 4), SDWA_ABS = BITS(5, 5), SDWA_SCALAR = BITS(7, 7),

    /* A scalar load on gfx9 with no immediate keeps its offset register in the offset's place. */
    GFX9_SMEM_HAS_BOTH = BITS(14, 14), GFX9_SMEM_HAS_IMMEDIATE = BITS(17, 17),
    TYPED_BUFFER_FORMAT = BITS(25, 19), GFX12_BUFFER_FORMAT = BITS(61, 55),
};
// clang-format on

enum {
    VOPD_PREFIX_VALUE = 0x32,
    /* First sources that announce a DPP or SDWA word. */
    SOURCE_DPP8 = 233,
    SOURCE_DPP8_FETCH_INACTIVE = 234,
    SOURCE_SDWA = 249,
    SOURCE_DPP16 = 250,
    NO_SCALAR_ADDRESS = 127, /* on gfx9; on gfx10 it means no scratch address at all */
    HINT_LAST_USE = 3,
    BOTH_SIGNED = 3, /* in `neg` of a dot product */
    MNEMONIC_SIZE = 48,
    HIGH_HALF = 128, /* in the number of a 16-bit vector register in a short encoding */
};

typedef struct {
    uint32_t mask, value; /* the bits that tell this format from the others */
    uint16_t code;        /* the Field of the opcode */
    uint16_t e64_base;    /* what the VOP3 form adds to the opcode */
} FormatLayout;

extern const FormatLayout amd_format_layouts[AMD_GENERATION_COUNT][AMD_FORMAT_COUNT];

/* Of an instruction's first word; AMD_FORMAT_COUNT if it has none. */
AmdFormat amd_find_format(AmdIsa isa, uint32_t word);

typedef struct {
    Field glc, slc, dlc, hint, scope;
} CacheLayout;

/* The Fields of a memory format, in up to 96 bits. One that it lacks is zero, and so holds none.
 * `base` is a scalar address or descriptor; a buffer's `data` is its result, too. */
typedef struct {
    uint16_t dst, address, has_address, data, data1, base, scalar_offset, offset;
    uint16_t offen, idxen;
    CacheLayout cache;
    uint8_t base_unit, words;
} MemoryLayout;

/* From AMD_FORMAT_SMEM on. */
extern const MemoryLayout amd_memory_layouts[AMD_GENERATION_COUNT]
                                            [AMD_FORMAT_MIMG - AMD_FORMAT_SMEM];

static inline const MemoryLayout *memory_layout(AmdIsa isa, const AmdOpcodeInfo *info)
{
    return &amd_memory_layouts[isa.generation][info->format - AMD_FORMAT_SMEM];
}

/* encode_graphics.c, for the formats from AMD_FORMAT_MIMG on. The words hold the opcode. */
unsigned amd_encode_graphics(AmdIsa isa, const AmdInstr *instr, uint32_t *words);
void amd_decode_graphics(AmdIsa isa, uint32_t *words, AmdInstr *instr);

/* names.c */
void amd_mnemonic(AmdGeneration generation, AmdOpcode opcode, char name[MNEMONIC_SIZE]);

/* variants.c. These two go from gfx11's conventions to the earlier ones, and back: the numbers of
 * null and m0; the data of a compare-and-store in LDS, and the signs of a dot product. */
void amd_renumber(AmdInstr *instr);
void amd_reorder(AmdInstr *instr);

typedef struct {
    bool glc, slc, dlc;
    uint8_t hint, scope;
} CachePolicy;

CachePolicy amd_cache_policy(AmdGeneration generation, const AmdInstr *instr);
void amd_set_cache_policy(AmdGeneration generation, AmdInstr *instr, CachePolicy policy);

static inline uint32_t null_number(AmdGeneration generation)
{
    return generation < AMD_GFX11 ? AMD_M0 : AMD_NULL;
}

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

/* The same for a Field anywhere in the words. None spans two. */
static inline void put_in(uint32_t *words, Field field, uint32_t value)
{
    words[(field & 127) / 32] |= (value & field_max(field)) << (field & 31);
}

static inline uint32_t get_from(const uint32_t *words, Field field)
{
    return words[(field & 127) / 32] >> (field & 31) & field_max(field);
}

static inline void put_cache_policy(uint32_t *words, const CacheLayout *layout, CachePolicy policy)
{
    put_in(words, layout->glc, policy.glc);
    put_in(words, layout->slc, policy.slc);
    put_in(words, layout->dlc, policy.dlc);
    put_in(words, layout->hint, policy.hint);
    put_in(words, layout->scope, policy.scope);
}

static inline CachePolicy get_cache_policy(const uint32_t *words, const CacheLayout *layout)
{
    return (CachePolicy){get_from(words, layout->glc), get_from(words, layout->slc),
                         get_from(words, layout->dlc), (uint8_t)get_from(words, layout->hint),
                         (uint8_t)get_from(words, layout->scope)};
}

static inline Field buffer_format_field(AmdGeneration generation)
{
    return generation == AMD_GFX12 ? GFX12_BUFFER_FORMAT : TYPED_BUFFER_FORMAT;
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
