/* Words to instructions. A result counts only if it encodes to the same words, so no bit that
 * means something is ever silently ignored. */
#include "isa/amd/layout.h"

enum { CODE_LIMIT = 1024, DUAL_CODE_LIMIT = 32 };

/* These two give an opcode plus one, or zero. */
static const uint16_t opcodes_by_code[AMD_FORMAT_COUNT][CODE_LIMIT] = {
#define OP(name, format, gfx11, ...) [AMD_FORMAT_##format][gfx11] = AMD_##name + 1,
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

/* Some prefixes begin with others, and the longest that matches wins. */
static AmdFormat find_format(uint32_t word)
{
    AmdFormat found = AMD_FORMAT_COUNT;
    uint32_t longest = 0;
    for (AmdFormat format = 0; format < AMD_FORMAT_COUNT; format++) {
        const FormatLayout *layout = &format_layouts[format];
        if ((word & layout->mask) == layout->value && layout->mask > longest) {
            found = format;
            longest = layout->mask;
        }
    }
    return found;
}

static bool decode_opcode(uint32_t word, AmdInstr *instr)
{
    AmdFormat format = find_format(word);
    if (format == AMD_FORMAT_COUNT)
        return false;
    uint32_t code = get(format_layouts[format].code, word);
    if (begin(instr, opcodes_by_code[format][code]) || format != AMD_FORMAT_VOP3)
        return instr->opcode < AMD_OPCODE_COUNT;
    for (format = AMD_FORMAT_VOP1; format <= AMD_FORMAT_VOPC; format++) {
        uint32_t base = format_layouts[format].e64_base;
        if (code >= base && begin(instr, opcodes_by_code[format][code - base])) {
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
    instr->src[1] = get(SOP_SRC1, bits);
    if (!(info->flags & (AMD_IMMEDIATE | AMD_BRANCH)))
        return;
    instr->src[0] = instr->opcode == AMD_S_SETREG_IMM32_B32 ? AMD_LITERAL : instr->dst;
    instr->fields.immediate = (int32_t)get(SOP_IMMEDIATE, bits);
    if (info->flags & AMD_BRANCH)
        instr->fields.immediate = (int32_t)sign_extend(bits, 16);
}

static void decode_short(const AmdOpcodeInfo *info, uint64_t bits, AmdInstr *instr)
{
    instr->dst = info->flags & AMD_SCALAR_DST ? get(VOP_DST, bits) : vgpr(VOP_DST, bits);
    if (info->format == AMD_FORMAT_VOPC)
        instr->dst = info->flags & AMD_WRITES_EXEC ? AMD_EXEC : AMD_VCC;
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

static void decode_memory(const AmdOpcodeInfo *info, uint64_t bits, AmdInstr *instr)
{
    AmdMemoryFields *memory = &instr->fields.memory;
    instr->dst = vgpr(MEMORY_DST, bits);
    instr->src[0] = vgpr(MEMORY_ADDRESS, bits);
    instr->src[1] = vgpr(MEMORY_DATA, bits);
    if (info->format == AMD_FORMAT_DS) {
        instr->src[2] = vgpr(DS_DATA1, bits);
        memory->offset = (int32_t)get(DS_OFFSET, bits);
        return;
    }
    memory->glc = get(MEMORY_GLC, bits);
    memory->dlc = get(MEMORY_DLC, bits);
    if (info->format == AMD_FORMAT_SMEM) {
        instr->dst = get(SMEM_DST, bits);
        instr->src[0] = get(SMEM_BASE, bits) * 2;
        instr->src[1] = get(SMEM_SOFFSET, bits);
        memory->offset = (int32_t)sign_extend(get(SMEM_OFFSET, bits), 21);
    } else if (info->format == AMD_FORMAT_MUBUF) {
        instr->dst = instr->src[1];
        instr->src[2] = get(MUBUF_DESCRIPTOR, bits) * 4;
        instr->src[3] = get(MUBUF_SOFFSET, bits);
        memory->offset = (int32_t)get(MUBUF_OFFSET, bits);
        memory->slc = get(MUBUF_SLC, bits);
        memory->offen = get(MUBUF_OFFEN, bits);
        memory->idxen = get(MUBUF_IDXEN, bits);
        if (!memory->offen && !memory->idxen)
            instr->src[0] = AMD_NO_OPERAND;
    } else {
        instr->src[2] = get(FLAT_SADDR, bits) == AMD_NULL ? AMD_NO_OPERAND : get(FLAT_SADDR, bits);
        memory->offset = (int32_t)sign_extend(get(FLAT_OFFSET, bits), 13);
        memory->slc = get(FLAT_SLC, bits);
        if (info->format == AMD_FORMAT_SCRATCH && !get(FLAT_HAS_ADDRESS, bits))
            instr->src[0] = AMD_NO_OPERAND;
    }
    if (info->flags & AMD_ATOMIC && !memory->glc)
        instr->dst = AMD_NO_OPERAND;
}

static void finish(AmdInstr *instr, uint32_t next_word)
{
    drop_absent_operands(instr);
    if (amd_has_literal(instr))
        instr->literal = next_word;
}

static bool decode_single(const uint32_t *words, uint64_t bits, AmdInstr *instr)
{
    if (!decode_opcode(words[0], instr))
        return false;
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    uint32_t next_word = words[amd_is_short(instr) ? 1 : 2];
    if (amd_is_salu(info)) {
        decode_scalar(info, bits, instr);
    } else if (!amd_is_valu(info)) {
        decode_memory(info, bits, instr);
    } else if (amd_is_short(instr)) {
        decode_short(info, bits, instr);
        decode_dpp(next_word, instr);
        split_half(instr, &instr->dst, info->dst, 3);
        for (unsigned i = 0; i < 3; i++)
            split_half(instr, &instr->src[i], info->src[i], i);
    } else {
        decode_long(info, bits, instr);
        decode_dpp(next_word, instr);
    }
    finish(instr, next_word);
    return true;
}

static bool decode_dual_half(uint32_t code, uint32_t dst, uint32_t sources, uint32_t literal,
                             AmdInstr *instr)
{
    if (!begin(instr, opcodes_by_dual_code[code]))
        return false;
    decode_short(&amd_opcodes[instr->opcode], sources, instr);
    instr->dst = (AmdOperand)(AMD_VGPR + dst);
    finish(instr, literal);
    return true;
}

/* Fields of absent operands, which hardware ignores and compilers fill differently. */
static uint64_t ignored_bits(const AmdInstr *instr)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    if (amd_is_short(instr))
        return 0;
    if (!amd_is_valu(info))
        return info->format != AMD_FORMAT_SMEM && instr->src[0] == AMD_NO_OPERAND
                   ? put(MEMORY_ADDRESS, ~0U)
                   : 0;
    return put(VOP3_SRC1, info->src[1] ? 0 : ~0U) | put(VOP3_SRC2, info->src[2] ? 0 : ~0U);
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
    uint32_t padded[3] = {0}, again[4];
    memcpy(padded, words, (count < 3 ? count : 3) * sizeof *words);
    uint64_t bits = padded[0] | (uint64_t)padded[1] << 32;
    AmdInstr *x = &decoded->instrs[0], *y = &decoded->instrs[1];
    if (get(VOPD_PREFIX, bits) == VOPD_PREFIX_VALUE) {
        uint32_t dst_x = get(VOPD_DST_X, bits), dst_y = get(VOPD_DST_Y, bits) << 1 | (~dst_x & 1);
        if (!decode_dual_half(get(VOPD_CODE_X, bits), dst_x, padded[0], padded[2], x) ||
            !decode_dual_half(get(VOPD_CODE_Y, bits), dst_y, padded[1], padded[2], y))
            return false;
        decoded->count = 2;
        decoded->words = (uint8_t)amd_encode_dual(isa, x, y, again);
    } else {
        if (!decode_single(padded, bits, x))
            return false;
        decoded->count = 1;
        decoded->words = (uint8_t)amd_encode(isa, x, again);
        again[1] ^= (again[1] ^ padded[1]) & (uint32_t)(ignored_bits(x) >> 32);
        trim_literal(x);
    }
    return decoded->words <= count && !memcmp(words, again, decoded->words * sizeof *words);
}
