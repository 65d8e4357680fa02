/* Makes dual-issue pairs (VOPD) of independent instructions. Each half has its own port to the
 * register banks, so a clash can often be mended by swapping the sources of one. */
#include "amd/amd.h"

static bool is_plain(const AmdInstr *instr)
{
    return !instr->form && !instr->fields.all;
}

/* v_fma_f32 has no dual form, but with a literal in place of an inline constant it has. */
static bool with_literal(const AmdProgram *program, AmdInstr *fma)
{
    if (!is_plain(fma) || program->shader->switches->off[SWITCH_FMA_LITERAL])
        return false;
    if (amd_is_inline(fma->src[0]))
        amd_swap_sources(fma);
    unsigned constant = amd_is_inline(fma->src[2]) ? 2 : 1;
    if (!amd_is_inline(fma->src[constant]) || !amd_is_vgpr(fma->src[0]) ||
        !amd_is_vgpr(fma->src[3 - constant]))
        return false;
    fma->opcode = constant == 2 ? AMD_V_FMAAK_F32 : AMD_V_FMAMK_F32;
    fma->literal = (uint32_t)amd_constant_value(fma->src[constant], 0, AMD_TYPE_F32);
    fma->src[constant] = AMD_LITERAL;
    return true;
}

bool amd_may_pair(const AmdProgram *program, const AmdInstr *instr)
{
    if (instr->opcode == AMD_V_FMA_F32) {
        AmdInstr copy = *instr;
        return with_literal(program, &copy);
    }
    return amd_is_valu(&amd_opcodes[instr->opcode]) && is_plain(instr) &&
           amd_dual_code(instr->opcode) != AMD_DUAL_NONE;
}

static bool same_bank(AmdOperand a, AmdOperand b)
{
    return amd_is_vgpr(a) && amd_is_vgpr(b) && !((a ^ b) & 3);
}

static bool banks_clash(const AmdInstr *a, const AmdInstr *b)
{
    return same_bank(a->src[0], b->src[0]) || same_bank(a->src[1], b->src[1]);
}

static bool swap_within_pair(AmdInstr *instr)
{
    return amd_is_vgpr(instr->src[0]) && amd_is_vgpr(instr->src[1]) && amd_swap_sources(instr);
}

static bool overwrites_source(const AmdInstr *x, const AmdInstr *y)
{
    return x->dst == y->src[0] || x->dst == y->src[1] || x->dst == y->src[2];
}

static bool fits(const AmdProgram *program, const AmdInstr *x, const AmdInstr *y)
{
    return amd_dual_code(x->opcode) < AMD_DUAL_Y_ONLY &&
           !(program->isa.generation >= AMD_GFX12 && overwrites_source(x, y)) &&
           !amd_check_pairing(program->isa, x, y);
}

bool amd_make_pair(const AmdProgram *program, const AmdInstr *first, const AmdInstr *second,
                   AmdInstr pair[2])
{
    AmdInstr halves[2] = {*first, *second};
    unsigned literals = 0;
    for (unsigned i = 0; i < 2; i++)
        literals += halves[i].opcode == AMD_V_FMA_F32 && with_literal(program, &halves[i]);
    if (banks_clash(&halves[0], &halves[1]) && !swap_within_pair(&halves[0]) &&
        !swap_within_pair(&halves[1]))
        return false;
    unsigned x = !fits(program, &halves[0], &halves[1]);
    if (x && !fits(program, &halves[1], &halves[0]))
        return false;
    pair[0] = halves[x];
    pair[1] = halves[!x];
    pair[0].is_first_of_pair = true;
    program->shader->switches->fired[SWITCH_FMA_LITERAL] += literals;
    program->shader->switches->fired[SWITCH_DUAL_ISSUE]++;
    return true;
}
