/* The checker's part for image, export and interpolation instructions. */
#include "isa/amd/checker.h"
#include "isa/amd/graphics.h"

static const char *check_dmask(const AmdOpcodeInfo *info, AmdMemoryFields memory)
{
    REQUIRE(memory.dmask, "dmask picks no component");
    REQUIRE(!(info->bytes & AMD_IMAGE_GATHER) || !(memory.dmask & (memory.dmask - 1)),
            "a gather picks one component");
    if (!(info->flags & AMD_ATOMIC))
        return NULL;
    bool fits = memory.dmask == 3 || memory.dmask == (info->atomic == AMD_ATOMIC_CMPSWAP ? 15 : 1);
    return fits ? NULL : "dmask does not fit the atomic";
}

static const char *check_image(AmdIsa isa, const AmdOpcodeInfo *info, const AmdInstr *instr)
{
    AmdMemoryFields memory = instr->fields.memory;
    unsigned count = amd_image_address_count(instr);
    bool is_query = instr->opcode == AMD_IMAGE_GET_RESINFO || instr->opcode == AMD_IMAGE_GET_LOD;
    bool is_atomic = info->flags & AMD_ATOMIC;
    TRY(check_dmask(info, memory));
    TRY(amd_check_cache_policy(isa, info, memory));
    REQUIRE(!memory.d16 || !(is_query || is_atomic), "the opcode takes no d16");
    REQUIRE(!memory.unorm || info->src[3] || isa.generation < AMD_GFX12,
            "the opcode takes no unorm");
    REQUIRE(memory.dim < AMD_DIM_2D_MSAA || instr->opcode == AMD_IMAGE_GET_RESINFO ||
                !(info->src[3] || info->bytes),
            "a multisample image has neither levels nor a sampler");
    REQUIRE(memory.separate <= amd_image_max_separate(isa, instr->opcode, count),
            "too many words of the address are apart");
    REQUIRE(!is_atomic || !memory.glc || instr->dst == instr->src[1],
            "an image atomic returns in its data registers");
    TRY(amd_check_operands(isa, instr, is_atomic && !memory.glc ? ABSENT : VGPR,
                           (unsigned[4]){VGPR, VGPR, SGPR, SGPR}));
    return amd_is_vgpr(amd_image_address(instr, count - 1)) ? NULL : "no such vector register";
}

static bool is_export_target(AmdIsa isa, unsigned target)
{
    if (target == AMD_EXPORT_NULL || target >= AMD_EXPORT_PARAMETER)
        return isa.generation < AMD_GFX11 && target < AMD_EXPORT_PARAMETER + 32;
    if (target == AMD_EXPORT_DUAL_SOURCE || target == AMD_EXPORT_DUAL_SOURCE + 1)
        return isa.generation >= AMD_GFX11;
    return target <= AMD_EXPORT_MRTZ || target == AMD_EXPORT_PRIMITIVE ||
           (target >= AMD_EXPORT_POSITION && target < AMD_EXPORT_POSITION + 4);
}

static const char *check_export(AmdIsa isa, const AmdInstr *instr)
{
    AmdExportFields fields = instr->fields.exp;
    unsigned source = VGPR | ABSENT;
    REQUIRE(is_export_target(isa, fields.target), "no such export target");
    REQUIRE(isa.generation < AMD_GFX11 || !(fields.compressed || fields.valid_mask),
            "from gfx11 on an export has neither compr nor vm");
    REQUIRE(!fields.compressed ||
                (instr->src[0] == instr->src[1] && instr->src[2] == instr->src[3]),
            "a compressed export names each register twice");
    return amd_check_operands(isa, instr, 0, (unsigned[4]){source, source, source, source});
}

const char *amd_check_graphics(AmdIsa isa, const AmdInstr *instr)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    if (info->format == AMD_FORMAT_MIMG)
        return check_image(isa, info, instr);
    if (info->format == AMD_FORMAT_EXP)
        return check_export(isa, instr);
    AmdInterpolationFields fields = instr->fields.interpolation;
    REQUIRE(fields.attribute <= 32 && fields.channel < 4, "no such attribute");
    REQUIRE(fields.parameter <= AMD_PARAMETER_P0, "no such parameter");
    REQUIRE(fields.wait_vdst <= AMD_NO_WAIT_VDST && fields.wait_vsrc <= AMD_NO_WAIT_VSRC &&
                fields.wait_exp <= AMD_NO_WAIT_EXP,
            "the wait count is too large");
    return amd_check_operands(isa, instr, VGPR, (unsigned[4]){VGPR, VGPR, VGPR});
}
