/* Words to instructions. A result counts only if it encodes to the same words, so no bit that
 * means something is ever silently ignored. */
#include "isa/amd/layout.h"

enum {
    DUAL_CODE_LIMIT = 32,
    SHORT_CODE_LIMIT = 256, /* in every format but VOP3 */
    VOP3_SLOTS = AMD_FORMAT_COUNT * SHORT_CODE_LIMIT,
    SPARE_SLOTS = VOP3_SLOTS + (1 << AMD_CODE_BITS),
};

#define SLOT(format, code) \
    (((format) == AMD_FORMAT_VOP3 ? VOP3_SLOTS : (format)*SHORT_CODE_LIMIT) + (code))
/* A missing opcode needs a slot too, and so does v_mad_mix, which has the codes of v_fma_mix. */
#define IS_MAD_MIX(opcode) ((unsigned)((opcode)-AMD_V_MAD_MIX_F32) < 3)
#define ENTRY(generation, opcode, code)                                                \
    [generation][(code) >> AMD_CODE_BITS == AMD_FORMAT_COUNT || IS_MAD_MIX(opcode)     \
                     ? SPARE_SLOTS + (opcode)                                          \
                     : SLOT((code) >> AMD_CODE_BITS, (code) % (1 << AMD_CODE_BITS))] = \
        (opcode) + 1,
#define ENTRIES(opcode, format, a, b, c, d)            \
    ENTRY(AMD_GFX9, opcode, WITH_FORMAT(format, a))    \
    ENTRY(AMD_GFX10_3, opcode, WITH_FORMAT(format, b)) \
    ENTRY(AMD_GFX11, opcode, WITH_FORMAT(format, c))   \
    ENTRY(AMD_GFX12, opcode, WITH_FORMAT(format, d))

/* These two give an opcode plus one, or zero. */
static const uint16_t opcodes_by_code[AMD_GENERATION_COUNT][SPARE_SLOTS + AMD_OPCODE_COUNT] = {
#define OP(name, format, codes, ...) CALL(ENTRIES, AMD_##name, AMD_FORMAT_##format, SPREAD codes)
#include "isa/amd/opcodes.def"
};

static const uint16_t opcodes_by_dual_code[DUAL_CODE_LIMIT] = {
#define DUAL(name, code) [code] = AMD_##name + 1,
#include "isa/amd/dual.def"
};

static bool begin(AmdInstr *instr, unsigned opcode_plus_one)
{
    memset(instr, 0, sizeof *instr);
    instr->opcode = (uint16_t)(opcode_plus_one - 1);
    instr->carry = AMD_NO_OPERAND;
    return opcode_plus_one != 0;
}

static void drop_absent_operands(AmdInstr *instr)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    if (!info->dst)
        instr->dst = AMD_NO_OPERAND;
    for (unsigned i = 0; i < COUNT_OF(instr->src); i++)
        if (!info->src[i])
            instr->src[i] = AMD_NO_OPERAND;
}

static bool begin_with_code(AmdIsa isa, AmdFormat format, uint32_t code, AmdInstr *instr)
{
    if (!begin(instr, opcodes_by_code[isa.generation][SLOT(format, code)]))
        return false;
    if (amd_opcodes[instr->opcode].flags & AMD_MIXED && isa.features & AMD_FEATURE_MAD_MIX)
        instr->opcode += AMD_V_MAD_MIX_F32 - AMD_V_FMA_MIX_F32;
    return amd_has_opcode(isa, instr->opcode);
}

static bool decode_opcode(AmdIsa isa, uint32_t word, AmdInstr *instr)
{
    const FormatLayout *layouts = amd_format_layouts[isa.generation];
    AmdFormat format = amd_find_format(isa, word);
    if (format == AMD_FORMAT_COUNT)
        return false;
    uint32_t code = get(layouts[format].code, word);
    if (begin_with_code(isa, format, code, instr))
        return true;
    for (AmdFormat other = AMD_FORMAT_VOP1; format == AMD_FORMAT_VOP3 && other < format; other++) {
        uint32_t short_code = code - layouts[other].e64_base;
        if (short_code < SHORT_CODE_LIMIT && begin_with_code(isa, other, short_code, instr)) {
            instr->form = AMD_FORM_E64;
            return true;
        }
    }
    return false;
}

static AmdOperand vgpr(Field field, uint64_t bits)
{
    return (AmdOperand)(AMD_VGPR + get(field, bits));
}

static void decode_scalar(const AmdOpcodeInfo *info, uint64_t bits, AmdInstr *instr)
{
    instr->dst = get(SOP_DST, bits);
    instr->src[0] = get(SOP_SRC0, bits);
    instr->src[1] = instr->src[2] = AMD_LITERAL;
    instr->src[short_second_source(info)] = get(SOP_SRC1, bits);
    if (!(info->flags & (AMD_IMMEDIATE | AMD_BRANCH)))
        return;
    if (info->format == AMD_FORMAT_SOPC) {
        instr->fields.immediate = instr->src[1];
        return;
    }
    instr->src[0] = instr->opcode == AMD_S_SETREG_IMM32_B32 ? AMD_LITERAL : instr->dst;
    instr->fields.immediate = (int32_t)get(SOP_IMMEDIATE, bits);
    if (info->flags & AMD_BRANCH)
        instr->fields.immediate = (int32_t)sign_extend(bits, 16);
}

static void decode_short(AmdIsa isa, const AmdOpcodeInfo *info, uint64_t bits, AmdInstr *instr)
{
    instr->dst = info->flags & AMD_SCALAR_DST ? get(VOP_DST, bits) : vgpr(VOP_DST, bits);
    if (info->format == AMD_FORMAT_VOPC)
        instr->dst =
            info->flags & AMD_WRITES_EXEC && isa.generation != AMD_GFX9 ? AMD_EXEC : AMD_VCC;
    if (info->flags & AMD_HAS_CARRY)
        instr->carry = AMD_VCC;
    instr->src[0] = get(VOP_SRC0, bits);
    instr->src[1] = AMD_LITERAL;
    instr->src[2] = info->src[2] == AMD_TYPE_MASK ? AMD_VCC : AMD_LITERAL;
    instr->src[short_second_source(info)] = vgpr(VOP_SRC1, bits);
}

static void split_half(AmdInstr *instr, AmdOperand *operand, AmdType type, unsigned opsel_bit)
{
    if (amd_type_is_16_bit(type) && *operand >= AMD_VGPR + HIGH_HALF) {
        *operand -= HIGH_HALF;
        instr->fields.alu.opsel |= 1U << opsel_bit;
    }
}

static void decode_long(const AmdOpcodeInfo *info, uint64_t bits, AmdInstr *instr)
{
    AmdAluFields *alu = &instr->fields.alu;
    instr->dst = info->flags & AMD_SCALAR_DST ? get(VOP3_DST, bits) : vgpr(VOP3_DST, bits);
    instr->src[0] = get(VOP3_SRC0, bits);
    instr->src[1] = get(VOP3_SRC1, bits);
    instr->src[2] = get(VOP3_SRC2, bits);
    alu->neg = get(VOP3_NEG, bits);
    alu->clamp = get(VOP3_CLAMP, bits);
    if (info->format == AMD_FORMAT_VOP3P) {
        alu->abs = get(VOP3_ABS, bits);
        alu->opsel = get(VOP3P_OPSEL, bits);
        alu->opsel_hi =
            (get(VOP3P_OPSEL_HI, bits) | get(VOP3P_OPSEL_HI2, bits) << 2) & opsel_hi_mask(info);
        return;
    }
    alu->omod = get(VOP3_OMOD, bits);
    if (info->flags & AMD_HAS_CARRY) {
        instr->carry = get(VOP3_CARRY, bits);
    } else {
        alu->abs = get(VOP3_ABS, bits);
        alu->opsel = get(VOP3_OPSEL, bits);
    }
}

static void decode_dpp(uint32_t word, AmdInstr *instr)
{
    AmdAluFields *alu = &instr->fields.alu;
    if (instr->src[0] == SOURCE_DPP8 || instr->src[0] == SOURCE_DPP8_FETCH_INACTIVE) {
        instr->form |= AMD_FORM_DPP8;
        alu->fetch_inactive = instr->src[0] == SOURCE_DPP8_FETCH_INACTIVE;
        alu->lanes = get(DPP8_LANES, word);
    } else if (instr->src[0] == SOURCE_DPP16) {
        instr->form |= AMD_FORM_DPP16;
        alu->fetch_inactive = get(DPP16_FETCH_INACTIVE, word);
        alu->lanes = get(DPP16_LANES, word);
        alu->bound_ctrl = get(DPP16_BOUND_CTRL, word);
        alu->row_mask = get(DPP16_ROW_MASK, word);
        alu->bank_mask = get(DPP16_BANK_MASK, word);
        alu->neg |= get(DPP16_NEG0, word) | get(DPP16_NEG1, word) << 1;
        alu->abs |= get(DPP16_ABS0, word) | get(DPP16_ABS1, word) << 1;
    } else {
        return;
    }
    instr->src[0] = vgpr(DPP_SRC0, word);
}

static void decode_sdwa(const AmdOpcodeInfo *info, uint32_t word, AmdInstr *instr)
{
    AmdAluFields *alu = &instr->fields.alu;
    instr->form = AMD_FORM_SDWA;
    instr->src[0] = vgpr(SDWA_SRC0, word);
    if (info->format != AMD_FORMAT_VOPC) {
        alu->parts.dst = (uint8_t)get(SDWA_DST_PART, word);
        alu->clamp = get(SDWA_CLAMP, word);
        alu->omod = get(SDWA_OMOD, word);
    } else if (get(SDWA_HAS_MASK_DST, word)) {
        instr->dst = get(SDWA_MASK_DST, word);
    }
    for (unsigned i = 0; i < 2 && info->src[i]; i++) {
        uint32_t byte = word >> (16 + 8 * i);
        alu->parts.src[i] = (uint8_t)get(SDWA_PART, byte);
        alu->neg |= get(SDWA_NEG, byte) << i;
        alu->abs |= get(SDWA_ABS, byte) << i;
        instr->src[i] -= get(SDWA_SCALAR, byte) * AMD_VGPR;
    }
}

static void decode_vector(AmdIsa isa, uint64_t bits, uint32_t next_word, AmdInstr *instr)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    const AmdLimits *limits = &amd_limits[isa.generation];
    if (!amd_is_short(isa, instr)) {
        decode_long(info, bits, instr);
        decode_dpp(next_word, instr);
        return;
    }
    decode_short(isa, info, bits, instr);
    if (instr->src[0] == SOURCE_SDWA && limits->has_sdwa)
        decode_sdwa(info, next_word, instr);
    else
        decode_dpp(next_word, instr);
    if (!limits->has_halves)
        return;
    split_half(instr, &instr->dst, info->dst, 3);
    for (unsigned i = 0; i < 3; i++)
        split_half(instr, &instr->src[i], info->src[i], i);
}

/* Rewrites the words of gfx9's other way to say "no immediate" into the encoder's. */
static void decode_gfx9_scalar_offset(const MemoryLayout *layout, uint32_t *words, AmdInstr *instr)
{
    if (!get_from(words, GFX9_SMEM_HAS_IMMEDIATE)) {
        instr->src[1] = instr->fields.memory.offset & 127;
        instr->fields.memory.offset = 0;
    } else if (!get_from(words, GFX9_SMEM_HAS_BOTH)) {
        instr->src[1] = null_number(AMD_GFX9);
    } else if (!instr->fields.memory.offset) {
        words[0] ^= put(GFX9_SMEM_HAS_IMMEDIATE, 1) | put(GFX9_SMEM_HAS_BOTH, 1);
        words[1] ^= (uint32_t)(put(layout->scalar_offset, instr->src[1]) >> 32) | instr->src[1];
    }
}

static void decode_segment(AmdIsa isa, const MemoryLayout *layout, const uint32_t *words,
                           AmdInstr *instr)
{
    uint32_t base = get_from(words, layout->base), null = null_number(isa.generation);
    bool has_base = base != null && (base != NO_SCALAR_ADDRESS || isa.generation >= AMD_GFX11);
    bool has_address = layout->has_address          ? get_from(words, layout->has_address)
                       : isa.generation == AMD_GFX9 ? !has_base
                                                    : base == null;
    instr->src[2] = has_base ? base : AMD_NO_OPERAND;
    if (amd_opcodes[instr->opcode].format == AMD_FORMAT_SCRATCH && !has_address)
        instr->src[0] = AMD_NO_OPERAND;
}

static void decode_memory(AmdIsa isa, uint32_t *words, AmdInstr *instr)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    const MemoryLayout *layout = memory_layout(isa, info);
    AmdMemoryFields *memory = &instr->fields.memory;
    AmdOperand base = get_from(words, layout->base) * layout->base_unit;
    instr->dst = AMD_VGPR + get_from(words, layout->dst);
    instr->src[0] = AMD_VGPR + get_from(words, layout->address);
    instr->src[1] = AMD_VGPR + get_from(words, layout->data);
    memory->offset = (int32_t)get_from(words, layout->offset);
    if (info->format == AMD_FORMAT_DS) {
        instr->src[2] = AMD_VGPR + get_from(words, layout->data1);
        return;
    }
    if (info->format != AMD_FORMAT_MUBUF)
        memory->offset = (int32_t)sign_extend((uint64_t)memory->offset, layout->offset >> 8);
    if (info->format == AMD_FORMAT_SMEM) {
        instr->dst -= AMD_VGPR;
        instr->src[0] = base;
        instr->src[1] = get_from(words, layout->scalar_offset);
        if (isa.generation == AMD_GFX9 && info->dst)
            decode_gfx9_scalar_offset(layout, words, instr);
    } else if (info->format == AMD_FORMAT_MUBUF) {
        instr->dst = instr->src[1];
        instr->src[2] = base;
        instr->src[3] = get_from(words, layout->scalar_offset);
        memory->offen = get_from(words, layout->offen);
        memory->idxen = get_from(words, layout->idxen);
        if (amd_is_typed(instr->opcode))
            memory->format = (uint8_t)get_from(words, buffer_format_field(isa.generation));
        if (!memory->offen && !memory->idxen)
            instr->src[0] = AMD_NO_OPERAND;
    } else {
        decode_segment(isa, layout, words, instr);
    }
    if (info->src[0] || info->format == AMD_FORMAT_GLOBAL)
        amd_set_cache_policy(isa.generation, instr, get_cache_policy(words, &layout->cache));
    if (info->flags & AMD_ATOMIC && !memory->glc)
        instr->dst = AMD_NO_OPERAND;
}

static void finish(AmdInstr *instr, uint32_t next_word)
{
    drop_absent_operands(instr);
    if (amd_has_literal(instr))
        instr->literal = next_word;
}

static bool decode_single(AmdIsa isa, uint32_t *words, uint64_t bits, AmdInstr *instr)
{
    if (!decode_opcode(isa, words[0], instr))
        return false;
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    uint32_t next_word = words[amd_is_short(isa, instr) ? 1 : 2];
    if (amd_is_salu(info))
        decode_scalar(info, bits, instr);
    else if (amd_is_valu(info))
        decode_vector(isa, bits, next_word, instr);
    else if (info->format < AMD_FORMAT_MIMG)
        decode_memory(isa, words, instr);
    else
        amd_decode_graphics(isa, words, instr);
    finish(instr, next_word);
    if (isa.generation < AMD_GFX11) {
        amd_renumber(instr);
        amd_reorder(instr);
    }
    return true;
}

static bool decode_dual_half(AmdIsa isa, uint32_t code, uint32_t dst, uint32_t sources,
                             uint32_t literal, AmdInstr *instr)
{
    if (!begin(instr, opcodes_by_dual_code[code]))
        return false;
    decode_short(isa, &amd_opcodes[instr->opcode], sources, instr);
    instr->dst = (AmdOperand)(AMD_VGPR + dst);
    finish(instr, literal);
    return true;
}

/* Marks the fields of absent operands, which hardware ignores and compilers fill differently. */
static void mark_ignored(AmdIsa isa, const AmdInstr *instr, uint32_t *ignored)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    if (info->format >= AMD_FORMAT_MIMG)
        return;
    if (instr->form & AMD_FORM_SDWA) {
        ignored[1] = info->src[1] ? 0 : (uint32_t)put(SDWA_PART, ~0U) << 24;
    } else if (info->format >= AMD_FORMAT_SMEM) {
        if (instr->src[0] == AMD_NO_OPERAND)
            put_in(ignored, memory_layout(isa, info)->address, ~0U);
        if (info->format == AMD_FORMAT_MUBUF && isa.generation == AMD_GFX12)
            put_in(ignored, GFX12_BUFFER_FORMAT, ~0U);
    } else if (!amd_is_short(isa, instr)) {
        put_in(ignored, VOP3_SRC1, info->src[1] ? 0 : ~0U);
        put_in(ignored, VOP3_SRC2, info->src[2] ? 0 : ~0U);
        put_in(ignored, VOP3P_OPSEL_HI2, info->format == AMD_FORMAT_VOP3P && !info->src[2]);
    }
}

/* Clang sign-extends a 16-bit literal, and its assembler does not. */
static void trim_literal(AmdInstr *instr)
{
    for (unsigned i = 0; i < 3; i++) {
        AmdType type = amd_opcodes[instr->opcode].src[i];
        if (instr->src[i] == AMD_LITERAL &&
            (!amd_type_is_16_bit(type) || instr->fields.alu.opsel >> i & 1))
            return;
    }
    instr->literal &= UINT16_MAX;
}

bool amd_decode(AmdIsa isa, const uint32_t *words, size_t count, AmdDecoded *decoded)
{
    uint32_t padded[3] = {0}, ignored[3] = {0}, again[4];
    memcpy(padded, words, (count < 3 ? count : 3) * sizeof *words);
    uint64_t bits = padded[0] | (uint64_t)padded[1] << 32;
    AmdInstr *x = &decoded->instrs[0], *y = &decoded->instrs[1];
    if (get(VOPD_PREFIX, bits) == VOPD_PREFIX_VALUE && amd_limits[isa.generation].has_dual_issue) {
        uint32_t dst_x = get(VOPD_DST_X, bits), dst_y = get(VOPD_DST_Y, bits) << 1 | (~dst_x & 1);
        if (!decode_dual_half(isa, get(VOPD_CODE_X, bits), dst_x, padded[0], padded[2], x) ||
            !decode_dual_half(isa, get(VOPD_CODE_Y, bits), dst_y, padded[1], padded[2], y))
            return false;
        decoded->count = 2;
        decoded->words = (uint8_t)amd_encode_dual(x, y, again);
    } else {
        if (!decode_single(isa, padded, bits, x))
            return false;
        decoded->count = 1;
        decoded->words = (uint8_t)amd_encode(isa, x, again);
        mark_ignored(isa, x, ignored);
        trim_literal(x);
    }
    if (decoded->words > count || decoded->words > COUNT_OF(padded))
        return false;
    for (unsigned i = 0; i < decoded->words; i++)
        if ((padded[i] ^ again[i]) & ~ignored[i])
            return false;
    return true;
}
