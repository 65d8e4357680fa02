/* The printer's part for image, export and interpolation instructions. */
#include "isa/amd/graphics.h"
#include "isa/amd/printer.h"

static void print_address(Printer *p)
{
    unsigned count = amd_image_address_count(p->instr);
    unsigned separate = amd_image_encoded_separate(p->isa, p->instr);
    PRINT(p, separate ? ", [" : ", ");
    for (unsigned i = 0; i <= separate; i++) {
        amd_print_registers(p, amd_image_address(p->instr, i), i < separate ? 1 : count - i);
        PRINT(p, "%s", i < separate ? ", " : separate ? "]" : "");
    }
}

static void print_image(Printer *p)
{
    static const char *const dims[] = {"1D",       "2D",       "3D",      "CUBE",
                                       "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"};
    AmdMemoryFields memory = p->instr->fields.memory;
    separate(p);
    amd_print_registers(p, p->info->src[1] ? p->instr->src[1] : p->instr->dst,
                        amd_image_data_count(p->instr));
    print_address(p);
    amd_print_source(p, 2);
    amd_print_source(p, 3);
    PRINT(p, " dmask:0x%x", memory.dmask);
    if (p->isa.generation != AMD_GFX9)
        PRINT(p, " dim:SQ_RSRC_IMG_%s", dims[memory.dim]);
    print_flag(p, memory.unorm, "unorm");
    amd_print_cache_policy(p);
    print_flag(p, memory.residency, "tfe");
    print_flag(p, p->isa.generation == AMD_GFX9 && amd_dim_has_layers(memory.dim), "da");
    print_flag(p, memory.d16, "d16");
}

static void print_export_target(Printer *p, unsigned target)
{
    if (target >= AMD_EXPORT_PARAMETER)
        PRINT(p, " param%u", target - AMD_EXPORT_PARAMETER);
    else if (target >= AMD_EXPORT_DUAL_SOURCE)
        PRINT(p, " dual_src_blend%u", target - AMD_EXPORT_DUAL_SOURCE);
    else if (target == AMD_EXPORT_PRIMITIVE)
        PRINT(p, " prim");
    else if (target >= AMD_EXPORT_POSITION)
        PRINT(p, " pos%u", target - AMD_EXPORT_POSITION);
    else if (target >= AMD_EXPORT_MRTZ)
        PRINT(p, target == AMD_EXPORT_MRTZ ? " mrtz" : " null");
    else
        PRINT(p, " mrt%u", target);
}

static void print_export(Printer *p)
{
    AmdExportFields fields = p->instr->fields.exp;
    print_export_target(p, fields.target);
    for (unsigned i = 0; i < 4; i++)
        amd_print_source(p, i);
    print_flag(p, fields.done, "done");
    print_flag(p, fields.compressed, "compr");
    print_flag(p, fields.valid_mask, "vm");
}

static void print_interpolation(Printer *p)
{
    static const char *const parameters[] = {"p10", "p20", "p0", "p?"};
    AmdInterpolationFields fields = p->instr->fields.interpolation;
    separate(p);
    amd_print_registers(p, p->instr->dst, 1);
    for (unsigned i = 0; i < 3; i++)
        amd_print_source(p, i);
    if (p->info->format == AMD_FORMAT_VINTERP) {
        PRINT(p, " wait_exp:%u", fields.wait_exp);
        return;
    }
    if (p->instr->opcode == AMD_V_INTERP_MOV_F32)
        PRINT(p, ", %s", parameters[fields.parameter % 4]);
    PRINT(p, ", attr%u.%c", fields.attribute, "xyzw"[fields.channel % 4]);
    if (p->isa.generation == AMD_GFX11)
        PRINT(p, " wait_vdst:%u", fields.wait_vdst);
    else if (p->isa.generation == AMD_GFX12)
        PRINT(p, " wait_va_vdst:%u wait_vm_vsrc:%u", fields.wait_vdst, fields.wait_vsrc);
}

void amd_print_graphics(Printer *p)
{
    if (p->info->format == AMD_FORMAT_MIMG)
        print_image(p);
    else if (p->info->format == AMD_FORMAT_EXP)
        print_export(p);
    else
        print_interpolation(p);
}
