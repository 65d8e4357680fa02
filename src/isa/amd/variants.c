/* Where generations say the same thing in other words. An instruction is kept in gfx11's terms;
 * these functions give what a generation's fields hold. */
#include "isa/amd/layout.h"

static AmdOperand swap_null_and_m0(AmdOperand operand)
{
    return operand == AMD_NULL || operand == AMD_M0 ? operand ^ 1 : operand;
}

void amd_renumber(AmdInstr *instr)
{
    instr->dst = swap_null_and_m0(instr->dst);
    instr->carry = swap_null_and_m0(instr->carry);
    for (unsigned i = 0; i < COUNT_OF(instr->src); i++)
        instr->src[i] = swap_null_and_m0(instr->src[i]);
}

void amd_reorder(AmdInstr *instr)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    if (instr->opcode == AMD_V_DOT4_I32_IU8 || instr->opcode == AMD_V_DOT8_I32_IU4) {
        instr->fields.alu.neg ^= BOTH_SIGNED;
    } else if (info->format == AMD_FORMAT_DS &&
               (info->atomic == AMD_ATOMIC_CMPSWAP || info->atomic == AMD_ATOMIC_FCMPSWAP)) {
        AmdOperand data = instr->src[1];
        instr->src[1] = instr->src[2];
        instr->src[2] = data;
    }
}

static AmdScope implied_scope(const AmdOpcodeInfo *info, bool glc)
{
    return glc || !(info->flags & (AMD_LOAD | AMD_STORE)) ? AMD_SCOPE_DEVICE : AMD_SCOPE_UNIT;
}

CachePolicy amd_cache_policy(AmdGeneration generation, const AmdInstr *instr)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    AmdMemoryFields memory = instr->fields.memory;
    AmdScope scope = memory.scope ? memory.scope : implied_scope(info, memory.glc);
    if (generation == AMD_GFX12) {
        unsigned hint = info->flags & AMD_ATOMIC ? memory.glc | memory.slc << 1
                        : memory.last_use        ? HINT_LAST_USE
                                                 : memory.slc;
        return (CachePolicy){.hint = (uint8_t)hint, .scope = (uint8_t)(scope - AMD_SCOPE_UNIT)};
    }
    CachePolicy policy = {.glc = memory.glc, .slc = memory.slc, .dlc = memory.dlc};
    if (info->flags & AMD_LOAD) {
        policy.glc |= scope > AMD_SCOPE_UNIT;
        policy.dlc |= scope >= AMD_SCOPE_DEVICE && generation == AMD_GFX10_3;
    }
    return policy;
}

void amd_set_cache_policy(AmdGeneration generation, AmdInstr *instr, CachePolicy policy)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    AmdMemoryFields *memory = &instr->fields.memory;
    if (generation == AMD_GFX12) {
        AmdScope scope = AMD_SCOPE_UNIT + policy.scope;
        bool is_atomic = info->flags & AMD_ATOMIC;
        memory->glc = is_atomic ? policy.hint & 1 : info->src[0] && scope == AMD_SCOPE_DEVICE;
        memory->slc = is_atomic ? policy.hint & 2 : policy.hint == 1;
        memory->last_use = !is_atomic && policy.hint == HINT_LAST_USE;
        memory->scope = scope == implied_scope(info, memory->glc) ? AMD_SCOPE_IMPLIED : scope;
        return;
    }
    memory->glc = policy.glc;
    memory->slc = policy.slc;
    memory->dlc = policy.dlc;
    if (generation == AMD_GFX10_3 && info->flags & AMD_LOAD && policy.glc) {
        memory->glc = policy.dlc;
        memory->dlc = false;
        memory->scope = policy.dlc ? AMD_SCOPE_IMPLIED : AMD_SCOPE_ENGINE;
    }
}

unsigned amd_high_halves(AmdIsa isa, AmdOpcode opcode)
{
    const AmdOpcodeInfo *info = &amd_opcodes[opcode];
    if (info->format == AMD_FORMAT_VOP3P)
        return opsel_hi_mask(info);
    bool has_opsel =
        amd_limits[isa.generation].has_halves ||
        (amd_format(isa, opcode) == AMD_FORMAT_VOP3 && !(info->flags & AMD_CLEARS_HIGH));
    if (!has_opsel || !amd_is_valu(info) || amd_is_pseudo_scalar(info))
        return 0;
    unsigned halves = amd_type_is_16_bit(info->dst) ? AMD_OPSEL_DST : 0;
    for (unsigned i = 0; i < 3; i++)
        halves |= (unsigned)amd_type_is_16_bit(info->src[i]) << i;
    return halves;
}

bool amd_clears_high_half(AmdIsa isa, AmdOpcode opcode)
{
    const AmdOpcodeInfo *info = &amd_opcodes[opcode];
    bool keeps = opcode == AMD_V_MAC_F16 || opcode == AMD_V_MADMK_F16 || opcode == AMD_V_MADAK_F16;
    return isa.generation == AMD_GFX9 && amd_type_is_16_bit(info->dst) && !keeps &&
           (amd_format(isa, opcode) < AMD_FORMAT_VOP3 || info->flags & AMD_CLEARS_HIGH);
}
