/* Keeps the compiler to instructions that have assembly text, so that LLVM can check its output. */
#include "isa/amd/checker.h"

static const char *check_literal(AmdIsa isa, const AmdOpcodeInfo *info, const AmdInstr *instr,
                                 unsigned i)
{
    AmdType type = literal_type(info, info->src[i]);
    bool modified = (instr->fields.alu.neg | instr->fields.alu.abs) >> i & 1;
    bool could_inline = amd_inline_constant(instr->literal, type) != AMD_LITERAL;
    REQUIRE(type != AMD_TYPE_F16 || instr->literal <= UINT16_MAX, "the literal exceeds 16 bits");
    REQUIRE(!modified || (type != AMD_TYPE_F64 && !could_inline),
            "this literal takes no neg or abs");
    REQUIRE(!could_inline || !amd_type_is_packed(type) || !amd_is_short(isa, instr),
            "this literal has to be inline");
    return NULL;
}

static const char *check_vector(AmdIsa isa, const AmdOpcodeInfo *info, const AmdInstr *instr)
{
    for (unsigned i = 0; i < 3; i++) {
        if (info->src[i] && instr->src[i] == AMD_LITERAL)
            TRY(check_literal(isa, info, instr, i));
        REQUIRE(info->src[i] != AMD_TYPE_B16 || !(instr->form & ~AMD_FORM_E64) ||
                    instr->src[i] < AMD_INLINE_HALF || !amd_is_inline(instr->src[i]),
                "a 16-bit integer with DPP or SDWA takes no float constant");
    }
    REQUIRE(info->format != AMD_FORMAT_VOPC || !(instr->form & AMD_FORM_DPP) ||
                isa.generation >= AMD_GFX11,
            "before gfx11 a comparison takes no DPP");
    REQUIRE(isa.generation != AMD_GFX9 || instr->opcode != AMD_V_WRITELANE_B32 ||
                instr->src[0] != AMD_M0 || instr->src[1] == AMD_M0 || amd_is_inline(instr->src[1]),
            "too many scalar operands");
    return NULL;
}

static bool runs_into_vcc(AmdOperand operand, unsigned size)
{
    return operand < AMD_VCC && operand + size > AMD_VCC;
}

const char *amd_check(AmdIsa isa, const AmdInstr *instr)
{
    TRY(amd_check_hardware(isa, instr));
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    bool overruns = runs_into_vcc(instr->dst, amd_dst_registers(isa, instr));
    for (unsigned i = 0; i < COUNT_OF(info->src); i++)
        overruns |= runs_into_vcc(instr->src[i], amd_src_registers(isa, instr, i));
    REQUIRE(!overruns, "a run of scalar registers includes vcc");
    return amd_is_valu(info) ? check_vector(isa, info, instr) : NULL;
}
