/* Instructions to words. Nothing is checked here: amd_check says whether the result is right. */
#include "isa/amd/layout.h"

static inline uint32_t source(const AmdOpcodeInfo *info, const AmdInstr *instr, unsigned index)
{
    return info->src[index] && instr->src[index] != AMD_NO_OPERAND ? instr->src[index] : 0;
}

static inline uint32_t destination(const AmdOpcodeInfo *info, const AmdInstr *instr)
{
    return info->dst ? instr->dst : 0;
}

static inline uint32_t scalar_or_null(AmdIsa isa, AmdOperand operand)
{
    return operand == AMD_NO_OPERAND ? null_number(isa.generation) : operand;
}

static inline uint64_t opcode_bits(AmdIsa isa, AmdFormat format, uint32_t code)
{
    const FormatLayout *layout = &amd_format_layouts[isa.generation][format];
    return layout->value | (uint64_t)code << (layout->code & 63);
}

static inline uint64_t encode_scalar(AmdIsa isa, const AmdOpcodeInfo *info, const AmdInstr *instr)
{
    uint32_t immediate = (uint32_t)instr->fields.immediate;
    if (!(info->flags & (AMD_IMMEDIATE | AMD_BRANCH)))
        return put(SOP_DST, destination(info, instr)) | put(SOP_SRC0, source(info, instr, 0)) |
               put(SOP_SRC1, source(info, instr, short_second_source(info)));
    if (info->format == AMD_FORMAT_SOPC)
        return put(SOP_SRC0, instr->src[0]) | put(SOP_SRC1, immediate);
    uint32_t operand = destination(info, instr) | source(info, instr, 0);
    if (instr->opcode == AMD_S_WAITCNT_VSCNT && isa.generation < AMD_GFX12)
        operand = null_number(isa.generation);
    else if (instr->opcode == AMD_S_SETREG_IMM32_B32)
        operand = 0;
    return put(SOP_DST, operand) | put(SOP_IMMEDIATE, immediate);
}

static inline uint32_t half_bit(const AmdInstr *instr, unsigned opsel_bit)
{
    return (instr->fields.alu.opsel >> opsel_bit & 1) * HIGH_HALF;
}

static inline uint64_t encode_short(const AmdOpcodeInfo *info, const AmdInstr *instr, uint32_t src0)
{
    unsigned second = short_second_source(info);
    uint32_t dst = info->format == AMD_FORMAT_VOPC ? 0 : destination(info, instr);
    return put(VOP_SRC0, src0) |
           put(VOP_SRC1, source(info, instr, second) | half_bit(instr, second)) |
           put(VOP_DST, dst | half_bit(instr, 3));
}

static inline uint64_t encode_long(AmdIsa isa, const AmdOpcodeInfo *info, const AmdInstr *instr,
                                   uint32_t src0)
{
    AmdAluFields alu = instr->fields.alu;
    uint64_t bits = put(VOP3_DST, destination(info, instr)) | put(VOP3_SRC0, src0) |
                    put(VOP3_SRC1, source(info, instr, 1)) |
                    put(VOP3_SRC2, source(info, instr, 2)) | put(VOP3_NEG, alu.neg) |
                    put(VOP3_CLAMP, alu.clamp);
    if (info->flags & AMD_HAS_CARRY)
        return bits | put(VOP3_CARRY, scalar_or_null(isa, instr->carry)) | put(VOP3_OMOD, alu.omod);
    bits |= put(VOP3_ABS, alu.abs);
    if (info->format != AMD_FORMAT_VOP3P)
        return bits | put(VOP3_OPSEL, alu.opsel) | put(VOP3_OMOD, alu.omod);
    uint32_t opsel_hi = alu.opsel_hi | ~opsel_hi_mask(info);
    return bits | put(VOP3P_OPSEL, alu.opsel) | put(VOP3P_OPSEL_HI, opsel_hi) |
           put(VOP3P_OPSEL_HI2, opsel_hi >> 2);
}

static uint32_t encode_dpp(const AmdInstr *instr, uint32_t src0, bool is_short)
{
    AmdAluFields alu = instr->fields.alu;
    if (instr->form & AMD_FORM_DPP8)
        return (uint32_t)(put(DPP_SRC0, src0) | put(DPP8_LANES, alu.lanes));
    uint64_t bits = put(DPP_SRC0, src0) | put(DPP16_LANES, alu.lanes) |
                    put(DPP16_FETCH_INACTIVE, alu.fetch_inactive) |
                    put(DPP16_BOUND_CTRL, alu.bound_ctrl) | put(DPP16_BANK_MASK, alu.bank_mask) |
                    put(DPP16_ROW_MASK, alu.row_mask);
    if (is_short)
        bits |= put(DPP16_NEG0, alu.neg) | put(DPP16_ABS0, alu.abs) |
                put(DPP16_NEG1, alu.neg >> 1) | put(DPP16_ABS1, alu.abs >> 1);
    return (uint32_t)bits;
}

static uint32_t encode_sdwa(const AmdOpcodeInfo *info, const AmdInstr *instr)
{
    AmdAluFields alu = instr->fields.alu;
    uint64_t bits = put(SDWA_SRC0, instr->src[0]);
    if (info->format != AMD_FORMAT_VOPC)
        bits |= put(SDWA_DST_PART, alu.parts.dst) | put(SDWA_CLAMP, alu.clamp) |
                put(SDWA_OMOD, alu.omod);
    else if (instr->dst != AMD_VCC && !(info->flags & AMD_WRITES_EXEC && instr->dst == AMD_EXEC))
        bits |= put(SDWA_MASK_DST, instr->dst) | put(SDWA_HAS_MASK_DST, 1);
    for (unsigned i = 0; i < 2 && info->src[i]; i++)
        bits |= (put(SDWA_PART, alu.parts.src[i]) | put(SDWA_NEG, alu.neg >> i) |
                 put(SDWA_ABS, alu.abs >> i) | put(SDWA_SCALAR, !amd_is_vgpr(instr->src[i])))
                << (16 + 8 * i);
    return (uint32_t)bits;
}

static inline unsigned emit(uint32_t *words, uint64_t bits, unsigned count)
{
    words[0] = (uint32_t)bits;
    words[1] = (uint32_t)(bits >> 32);
    return count;
}

static inline unsigned append_literal(const AmdInstr *instr, uint32_t *words, unsigned count)
{
    words[count] = instr->literal;
    return count + amd_has_literal(instr);
}

static inline unsigned encode_vector(AmdIsa isa, const AmdInstr *instr, uint32_t code,
                                     uint32_t *words)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    AmdFormat format = amd_format(isa, instr->opcode);
    bool is_short = amd_is_short(isa, instr);
    uint32_t src0 = source(info, instr, 0) | (is_short ? half_bit(instr, 0) : 0);
    uint32_t field = instr->form & AMD_FORM_DPP16 ? SOURCE_DPP16
                     : instr->form & AMD_FORM_DPP8
                         ? SOURCE_DPP8 + (uint32_t)instr->fields.alu.fetch_inactive
                     : instr->form & AMD_FORM_SDWA ? SOURCE_SDWA
                                                   : src0;
    unsigned count;
    if (is_short) {
        count = emit(words, opcode_bits(isa, format, code) | encode_short(info, instr, field), 1);
    } else {
        code += amd_format_layouts[isa.generation][format].e64_base;
        format = format == AMD_FORMAT_VOP3P ? AMD_FORMAT_VOP3P : AMD_FORMAT_VOP3;
        count =
            emit(words, opcode_bits(isa, format, code) | encode_long(isa, info, instr, field), 2);
    }
    if (!(instr->form & ~AMD_FORM_E64))
        return append_literal(instr, words, count);
    words[count] =
        instr->form & AMD_FORM_SDWA ? encode_sdwa(info, instr) : encode_dpp(instr, src0, is_short);
    return count + 1;
}

static inline void encode_scalar_load(AmdIsa isa, const MemoryLayout *layout, const AmdInstr *instr,
                                      uint32_t *words)
{
    uint32_t offset = scalar_or_null(isa, instr->src[1]);
    put_in(words, layout->base, instr->src[0] / layout->base_unit);
    if (isa.generation != AMD_GFX9) {
        put_in(words, layout->scalar_offset, offset);
    } else if (offset == null_number(AMD_GFX9)) {
        put_in(words, GFX9_SMEM_HAS_IMMEDIATE, 1);
    } else if (instr->fields.memory.offset) {
        put_in(words, GFX9_SMEM_HAS_IMMEDIATE, 1);
        put_in(words, GFX9_SMEM_HAS_BOTH, 1);
        put_in(words, layout->scalar_offset, offset);
    } else {
        put_in(words, layout->offset, offset);
    }
}

/* For no scalar offset, gfx9 has only the constant zero, and gfx12 only null. */
static inline void encode_buffer(AmdIsa isa, const MemoryLayout *layout, const AmdInstr *instr,
                                 uint32_t *words)
{
    uint32_t offset = scalar_or_null(isa, instr->src[3]);
    if (isa.generation == AMD_GFX9 && offset == null_number(AMD_GFX9))
        offset = AMD_INLINE_ZERO;
    if (isa.generation == AMD_GFX12 && offset == AMD_INLINE_ZERO)
        offset = AMD_NULL;
    put_in(words, buffer_format_field(isa.generation),
           amd_is_typed(instr->opcode) ? instr->fields.memory.format : isa.generation == AMD_GFX12);
    if (!amd_opcodes[instr->opcode].src[1])
        put_in(words, layout->data, instr->dst);
    put_in(words, layout->offen, instr->fields.memory.offen);
    put_in(words, layout->idxen, instr->fields.memory.idxen);
    put_in(words, layout->base, instr->src[2] / layout->base_unit);
    put_in(words, layout->scalar_offset, offset);
}

static inline uint32_t scalar_address(AmdIsa isa, const AmdOpcodeInfo *info, const AmdInstr *instr)
{
    uint32_t null = null_number(isa.generation);
    if (info->src[2] && scalar_or_null(isa, instr->src[2]) != null)
        return instr->src[2];
    if (isa.generation == AMD_GFX9)
        return info->format == AMD_FORMAT_FLAT ? 0 : NO_SCALAR_ADDRESS;
    return isa.generation == AMD_GFX10_3 && instr->src[0] == AMD_NO_OPERAND ? NO_SCALAR_ADDRESS
                                                                            : null;
}

static inline unsigned encode_memory(AmdIsa isa, const AmdInstr *instr, uint32_t *words)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    const MemoryLayout *layout = memory_layout(isa, info);
    if (!info->src[0] && info->format != AMD_FORMAT_GLOBAL)
        return layout->words;
    put_in(words, layout->dst, destination(info, instr));
    put_in(words, layout->address, source(info, instr, 0));
    put_in(words, layout->data, source(info, instr, 1));
    put_in(words, layout->offset, (uint32_t)instr->fields.memory.offset);
    switch (info->format) {
    case AMD_FORMAT_DS: put_in(words, layout->data1, source(info, instr, 2)); return layout->words;
    case AMD_FORMAT_SMEM: encode_scalar_load(isa, layout, instr, words); break;
    case AMD_FORMAT_MUBUF: encode_buffer(isa, layout, instr, words); break;
    default:
        put_in(words, layout->base, scalar_address(isa, info, instr));
        put_in(words, layout->has_address, instr->src[0] != AMD_NO_OPERAND);
    }
    put_cache_policy(words, &layout->cache, amd_cache_policy(isa.generation, instr));
    return layout->words;
}

unsigned amd_encode(AmdIsa isa, const AmdInstr *instr, uint32_t words[4])
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    uint32_t code = info->codes[isa.generation] & low_mask(AMD_CODE_BITS);
    AmdInstr translated;
    if (isa.generation < AMD_GFX11) {
        translated = *instr;
        amd_renumber(&translated);
        amd_reorder(&translated);
        instr = &translated;
    }
    if (amd_is_valu(info))
        return encode_vector(isa, instr, code, words);
    uint64_t bits = opcode_bits(isa, amd_format(isa, instr->opcode), code);
    if (amd_is_salu(info))
        return append_literal(instr, words, emit(words, bits | encode_scalar(isa, info, instr), 1));
    emit(words, bits, 2);
    words[2] = 0;
    return info->format < AMD_FORMAT_MIMG ? encode_memory(isa, instr, words)
                                          : amd_encode_graphics(isa, instr, words);
}

static uint64_t encode_dual_sources(const AmdInstr *instr)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    return put(VOP_SRC0, instr->src[0]) |
           put(VOP_SRC1, source(info, instr, short_second_source(info)));
}

unsigned amd_encode_dual(const AmdInstr *x, const AmdInstr *y, uint32_t words[4])
{
    uint64_t bits =
        put(VOPD_PREFIX, VOPD_PREFIX_VALUE) | put(VOPD_CODE_X, (uint32_t)amd_dual_code(x->opcode)) |
        put(VOPD_CODE_Y, (uint32_t)amd_dual_code(y->opcode)) | put(VOPD_DST_X, x->dst) |
        put(VOPD_DST_Y, y->dst >> 1) | encode_dual_sources(x) | encode_dual_sources(y) << 32;
    return append_literal(amd_has_literal(x) ? x : y, words, emit(words, bits, 2));
}
