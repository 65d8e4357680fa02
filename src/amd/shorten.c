/* Picks each instruction's encoding, now that its registers are known. A vector instruction takes
 * 32 bits if it has no modifiers, its second source is a vector register, and any mask is vcc. */
#include "amd/amd.h"

enum { SHORT_16_BIT_VGPRS = 128 };

#define PAIR(a, b) [a] = (b), [b] = (a)
#define COMPARES(a, b, type)                              \
    PAIR(AMD_V_CMP_##a##_##type, AMD_V_CMP_##b##_##type), \
        PAIR(AMD_V_CMPX_##a##_##type, AMD_V_CMPX_##b##_##type)
#define ORDERS(type) COMPARES(LT, GT, type), COMPARES(LE, GE, type)
#define FLOAT_ORDERS(type) ORDERS(type), COMPARES(NLT, NGT, type), COMPARES(NLE, NGE, type)

/* The opcode that takes the first two sources the other way round. */
static const uint16_t mirrored[AMD_OPCODE_COUNT] = {
    PAIR(AMD_V_SUB_F32, AMD_V_SUBREV_F32),
    PAIR(AMD_V_SUB_F16, AMD_V_SUBREV_F16),
    PAIR(AMD_V_SUB_NC_U32, AMD_V_SUBREV_NC_U32),
    PAIR(AMD_V_SUB_CO_CI_U32, AMD_V_SUBREV_CO_CI_U32),
    ORDERS(I32),
    ORDERS(U32),
    ORDERS(I64),
    ORDERS(U64),
    FLOAT_ORDERS(F16),
    FLOAT_ORDERS(F32),
    FLOAT_ORDERS(F64),
};

static uint8_t swap_low_bits(unsigned bits)
{
    return (bits & ~3U) | (bits >> 1 & 1) | (bits & 1) << 1;
}

bool amd_can_swap_sources(AmdOpcode opcode)
{
    return mirrored[opcode] || amd_opcodes[opcode].flags & AMD_COMMUTATIVE;
}

bool amd_swap_sources(AmdInstr *instr)
{
    if (!amd_can_swap_sources(instr->opcode))
        return false;
    if (mirrored[instr->opcode])
        instr->opcode = mirrored[instr->opcode];
    AmdOperand first = instr->src[0];
    instr->src[0] = instr->src[1];
    instr->src[1] = first;
    AmdAluFields *alu = &instr->fields.alu;
    alu->neg = swap_low_bits(alu->neg);
    alu->abs = swap_low_bits(alu->abs);
    alu->opsel = swap_low_bits(alu->opsel);
    alu->opsel_hi = swap_low_bits(alu->opsel_hi);
    return true;
}

static bool has_modifiers(const AmdInstr *instr)
{
    AmdAluFields alu = instr->fields.alu;
    return alu.clamp || alu.omod || (!(instr->form & AMD_FORM_DPP16) && (alu.neg || alu.abs));
}

/* a + -b  becomes  a - b */
static void make_subtraction(AmdInstr *instr, AmdOpcode subtract, AmdOpcode reversed)
{
    if (instr->form || (instr->fields.alu.neg != 1 && instr->fields.alu.neg != 2))
        return;
    instr->opcode = instr->fields.alu.neg == 2 ? subtract : reversed;
    instr->fields.alu.neg = 0;
}

/* A multiply-add is short if it accumulates in place, or if one term is the literal. */
static void shorten_multiply_add(AmdIsa isa, AmdInstr *instr)
{
    bool is_half = instr->opcode == AMD_V_FMA_F16;
    if (has_modifiers(instr) || instr->fields.alu.opsel || instr->form ||
        !amd_has_opcode(isa, is_half ? AMD_V_FMAC_F16 : AMD_V_FMAC_F32) ||
        (is_half &&
         (instr->dst | instr->src[0] | instr->src[1] | instr->src[2]) & SHORT_16_BIT_VGPRS))
        return;
    if (!amd_is_vgpr(instr->src[1]))
        amd_swap_sources(instr);
    if (!amd_is_vgpr(instr->src[1]))
        return;
    if (instr->src[2] == instr->dst) {
        instr->opcode = is_half ? AMD_V_FMAC_F16 : AMD_V_FMAC_F32;
        instr->src[2] = AMD_NO_OPERAND;
    } else if (instr->src[2] == AMD_LITERAL && !is_half) {
        instr->opcode = AMD_V_FMAAK_F32;
    } else if (instr->src[0] == AMD_LITERAL && amd_is_vgpr(instr->src[2]) && !is_half) {
        amd_swap_sources(instr);
        instr->opcode = AMD_V_FMAMK_F32;
    }
}

static bool half_fits(AmdOperand operand, AmdType type, bool high)
{
    return !amd_type_is_16_bit(type) ||
           (amd_is_vgpr(operand) ? operand < AMD_VGPR + SHORT_16_BIT_VGPRS : !high);
}

static bool fits_short(AmdIsa isa, const AmdInstr *instr, const AmdOpcodeInfo *info)
{
    unsigned halves = instr->fields.alu.opsel;
    return !has_modifiers(instr) && (!info->src[1] || amd_is_vgpr(instr->src[1])) &&
           (info->dst != AMD_TYPE_MASK || instr->dst == AMD_VCC ||
            (instr->dst == AMD_EXEC && isa.generation > AMD_GFX9)) &&
           (!(info->flags & AMD_HAS_CARRY) || instr->carry == AMD_VCC) &&
           (info->src[2] != AMD_TYPE_MASK || instr->src[2] == AMD_VCC) &&
           (!amd_limits[isa.generation].has_halves ||
            (half_fits(instr->dst, info->dst, halves & AMD_OPSEL_DST) &&
             half_fits(instr->src[0], info->src[0], halves & 1) &&
             half_fits(instr->src[1], info->src[1], halves & 2)));
}

void amd_shorten_vector(AmdIsa isa, AmdInstr *instr)
{
    if (instr->form & AMD_FORM_SDWA)
        return;
    switch (instr->opcode) {
    case AMD_V_ADD_F32: make_subtraction(instr, AMD_V_SUB_F32, AMD_V_SUBREV_F32); break;
    case AMD_V_ADD_F16: make_subtraction(instr, AMD_V_SUB_F16, AMD_V_SUBREV_F16); break;
    case AMD_V_FMA_F32:
    case AMD_V_FMA_F16: shorten_multiply_add(isa, instr); break;
    default: break;
    }
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    if (amd_format(isa, instr->opcode) >= AMD_FORMAT_VOP3 || info->flags & AMD_NO_E64)
        return;
    if (info->src[1] && !amd_is_vgpr(instr->src[1]) && amd_is_vgpr(instr->src[0]) && !instr->form)
        amd_swap_sources(instr);
    if (!fits_short(isa, instr, info))
        instr->form |= AMD_FORM_E64;
}

/* A literal that fits 16 bits can stand in the instruction's own word. */
static void shorten_scalar(AmdInstr *instr)
{
    int32_t value = (int32_t)instr->literal;
    if (value != (int16_t)value || value == 0)
        return;
    if (instr->opcode == AMD_S_MOV_B32 && instr->src[0] == AMD_LITERAL) {
        instr->opcode = AMD_S_MOVK_I32;
    } else if ((instr->opcode == AMD_S_ADD_I32 || instr->opcode == AMD_S_MUL_I32) &&
               instr->src[0] == instr->dst && instr->src[1] == AMD_LITERAL) {
        instr->opcode = instr->opcode == AMD_S_ADD_I32 ? AMD_S_ADDK_I32 : AMD_S_MULK_I32;
    } else {
        return;
    }
    instr->src[0] = instr->src[1] = AMD_NO_OPERAND;
    instr->fields.immediate = value;
}

void amd_shorten(AmdProgram *program)
{
    for (uint32_t i = 0; i < program->instrs.count; i++) {
        AmdInstr *instr = &program->instrs.items[i];
        if (instr->opcode >= AMD_OPCODE_COUNT)
            continue;
        if (amd_is_valu(&amd_opcodes[instr->opcode]))
            amd_shorten_vector(program->isa, instr);
        else
            shorten_scalar(instr);
    }
}
