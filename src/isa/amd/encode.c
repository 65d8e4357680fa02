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

static inline uint32_t scalar_or_null(AmdOperand operand)
{
    return operand == AMD_NO_OPERAND ? AMD_NULL : operand;
}

static inline uint64_t opcode_bits(AmdFormat format, uint32_t code)
{
    return format_layouts[format].value | (uint64_t)code << (format_layouts[format].code & 63);
}

static inline uint64_t encode_scalar(const AmdOpcodeInfo *info, const AmdInstr *instr)
{
    if (!(info->flags & (AMD_IMMEDIATE | AMD_BRANCH)))
        return put(SOP_DST, destination(info, instr)) | put(SOP_SRC0, source(info, instr, 0)) |
               put(SOP_SRC1, source(info, instr, 1));
    uint32_t operand = destination(info, instr) | source(info, instr, 0);
    if (instr->opcode == AMD_S_WAITCNT_VSCNT)
        operand = AMD_NULL;
    else if (instr->opcode == AMD_S_SETREG_IMM32_B32)
        operand = 0;
    return put(SOP_DST, operand) | put(SOP_IMMEDIATE, (uint32_t)instr->fields.immediate);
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

static inline uint64_t encode_long(const AmdOpcodeInfo *info, const AmdInstr *instr, uint32_t src0)
{
    AmdAluFields alu = instr->fields.alu;
    uint64_t bits = put(VOP3_DST, destination(info, instr)) | put(VOP3_SRC0, src0) |
                    put(VOP3_SRC1, source(info, instr, 1)) |
                    put(VOP3_SRC2, source(info, instr, 2)) | put(VOP3_NEG, alu.neg) |
                    put(VOP3_CLAMP, alu.clamp);
    if (info->flags & AMD_HAS_CARRY)
        return bits | put(VOP3_CARRY, scalar_or_null(instr->carry)) | put(VOP3_OMOD, alu.omod);
    bits |= put(VOP3_ABS, alu.abs);
    if (info->format != AMD_FORMAT_VOP3P)
        return bits | put(VOP3_OPSEL, alu.opsel) | put(VOP3_OMOD, alu.omod);
    uint32_t opsel_hi = alu.opsel_hi | ~opsel_hi_mask(info);
    return bits | put(VOP3P_OPSEL, alu.opsel) | put(VOP3P_OPSEL_HI, opsel_hi) |
           put(VOP3P_OPSEL_HI2, opsel_hi >> 2);
}

static uint32_t encode_dpp(const AmdInstr *instr, uint32_t src0)
{
    AmdAluFields alu = instr->fields.alu;
    if (instr->form & AMD_FORM_DPP8)
        return (uint32_t)(put(DPP_SRC0, src0) | put(DPP8_LANES, alu.lanes));
    uint64_t bits = put(DPP_SRC0, src0) | put(DPP16_LANES, alu.lanes) |
                    put(DPP16_FETCH_INACTIVE, alu.fetch_inactive) |
                    put(DPP16_BOUND_CTRL, alu.bound_ctrl) | put(DPP16_BANK_MASK, alu.bank_mask) |
                    put(DPP16_ROW_MASK, alu.row_mask);
    if (amd_is_short(instr))
        bits |= put(DPP16_NEG0, alu.neg) | put(DPP16_ABS0, alu.abs) |
                put(DPP16_NEG1, alu.neg >> 1) | put(DPP16_ABS1, alu.abs >> 1);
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

static inline unsigned encode_vector(const AmdOpcodeInfo *info, const AmdInstr *instr,
                                     uint32_t code, uint32_t *words)
{
    bool is_short = amd_is_short(instr);
    bool has_dpp = instr->form & (AMD_FORM_DPP16 | AMD_FORM_DPP8);
    uint32_t src0 = source(info, instr, 0) | (is_short ? half_bit(instr, 0) : 0);
    uint32_t field = src0;
    if (has_dpp)
        field = instr->form & AMD_FORM_DPP16 ? SOURCE_DPP16
                                             : SOURCE_DPP8 + instr->fields.alu.fetch_inactive;
    unsigned count;
    if (is_short) {
        count = emit(words, opcode_bits(info->format, code) | encode_short(info, instr, field), 1);
    } else {
        AmdFormat format = info->format == AMD_FORMAT_VOP3P ? AMD_FORMAT_VOP3P : AMD_FORMAT_VOP3;
        code += format_layouts[info->format].e64_base;
        count = emit(words, opcode_bits(format, code) | encode_long(info, instr, field), 2);
    }
    if (!has_dpp)
        return append_literal(instr, words, count);
    words[count] = encode_dpp(instr, src0);
    return count + 1;
}

static inline uint64_t encode_memory(const AmdOpcodeInfo *info, const AmdInstr *instr)
{
    AmdMemoryFields memory = instr->fields.memory;
    uint32_t offset = (uint32_t)memory.offset;
    uint32_t dst = destination(info, instr);
    uint64_t cache = put(MEMORY_GLC, memory.glc) | put(MEMORY_DLC, memory.dlc);
    uint64_t vectors =
        put(MEMORY_ADDRESS, source(info, instr, 0)) | put(MEMORY_DATA, source(info, instr, 1));
    if (!info->src[0])
        return 0;
    switch (info->format) {
    case AMD_FORMAT_SMEM:
        return cache | put(SMEM_DST, dst) | put(SMEM_BASE, instr->src[0] / 2) |
               put(SMEM_OFFSET, offset) | put(SMEM_SOFFSET, scalar_or_null(instr->src[1]));
    case AMD_FORMAT_DS:
        return vectors | put(DS_DATA1, source(info, instr, 2)) | put(MEMORY_DST, dst) |
               put(DS_OFFSET, offset);
    case AMD_FORMAT_MUBUF:
        return cache | vectors | put(MEMORY_DATA, info->src[1] ? 0 : dst) |
               put(MUBUF_OFFSET, offset) | put(MUBUF_SLC, memory.slc) |
               put(MUBUF_OFFEN, memory.offen) | put(MUBUF_IDXEN, memory.idxen) |
               put(MUBUF_DESCRIPTOR, instr->src[2] / 4) |
               put(MUBUF_SOFFSET, scalar_or_null(instr->src[3]));
    default:
        return cache | vectors | put(MEMORY_DST, dst) | put(FLAT_OFFSET, offset) |
               put(FLAT_SLC, memory.slc) |
               put(FLAT_SADDR, info->src[2] ? scalar_or_null(instr->src[2]) : AMD_NULL) |
               put(FLAT_HAS_ADDRESS,
                   info->format == AMD_FORMAT_SCRATCH && instr->src[0] != AMD_NO_OPERAND);
    }
}

unsigned amd_encode(AmdIsa isa, const AmdInstr *instr, uint32_t words[4])
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    uint32_t code = info->codes[isa.generation];
    if (amd_is_valu(info))
        return encode_vector(info, instr, code, words);
    uint64_t bits = opcode_bits(info->format, code);
    if (amd_is_salu(info))
        return append_literal(instr, words, emit(words, bits | encode_scalar(info, instr), 1));
    return emit(words, bits | encode_memory(info, instr), 2);
}

static uint64_t encode_dual_sources(const AmdInstr *instr)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    return put(VOP_SRC0, instr->src[0]) |
           put(VOP_SRC1, source(info, instr, short_second_source(info)));
}

unsigned amd_encode_dual(AmdIsa isa, const AmdInstr *x, const AmdInstr *y, uint32_t words[4])
{
    (void)isa;
    uint64_t bits =
        put(VOPD_PREFIX, VOPD_PREFIX_VALUE) | put(VOPD_CODE_X, (uint32_t)amd_dual_code(x->opcode)) |
        put(VOPD_CODE_Y, (uint32_t)amd_dual_code(y->opcode)) | put(VOPD_DST_X, x->dst) |
        put(VOPD_DST_Y, y->dst >> 1) | encode_dual_sources(x) | encode_dual_sources(y) << 32;
    return append_literal(amd_has_literal(x) ? x : y, words, emit(words, bits, 2));
}

static uint64_t put_count(Field field, uint8_t count)
{
    return put(field, min_u32(count, field_max(field)));
}

static uint8_t get_count(Field field, uint16_t immediate)
{
    uint32_t count = get(field, immediate);
    return count == field_max(field) ? AMD_NO_WAIT : (uint8_t)count;
}

uint16_t amd_pack_waitcnt(AmdIsa isa, AmdWaitCounts counts)
{
    (void)isa;
    return (uint16_t)(put_count(WAIT_VM, counts.vm) | put_count(WAIT_LGKM, counts.lgkm) |
                      put_count(WAIT_EXP, counts.exp));
}

AmdWaitCounts amd_unpack_waitcnt(AmdIsa isa, uint16_t immediate)
{
    (void)isa;
    return (AmdWaitCounts){get_count(WAIT_VM, immediate), get_count(WAIT_LGKM, immediate),
                           get_count(WAIT_EXP, immediate)};
}
