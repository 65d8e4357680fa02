/* The tables of opcodes and of processors. */
#include "isa/amd/isa.h"

#define TYPES(d, a, b, c, e, ...) \
    .dst = AMD_TYPE_##d, .src = {AMD_TYPE_##a, AMD_TYPE_##b, AMD_TYPE_##c, AMD_TYPE_##e}

const AmdOpcodeInfo amd_opcodes[AMD_OPCODE_COUNT] = {
#define OP(name_, format_, gfx11, flags_, bytes_, atomic_, ...) \
    {.name = #name_,                                            \
     .flags = (flags_),                                         \
     .codes = {[AMD_GFX11] = (gfx11)},                          \
     .format = AMD_FORMAT_##format_,                            \
     .bytes = (bytes_),                                         \
     .atomic = AMD_ATOMIC_##atomic_,                            \
     TYPES(__VA_ARGS__, NONE, NONE, NONE, NONE, NONE)},
#include "isa/amd/opcodes.def"
};

int amd_dual_code(AmdOpcode opcode)
{
    static const uint8_t codes_plus_one[AMD_OPCODE_COUNT] = {
#define DUAL(name, code) [AMD_##name] = (code) + 1,
#include "isa/amd/dual.def"
    };
    return codes_plus_one[opcode] - 1;
}

const AmdProcessor amd_processors[] = {
    {
        .identity = {"gfx1100", "AMD RDNA 3: Radeon RX 7900, Pro W7800 and W7900"},
        .generation = AMD_GFX11,
        .elf_machine = 0x41,
        .max_waves = 16,
        .vgpr_file = 1536,
        .vgpr_granule = 24,
        .hazards = AMD_HAZARD_CMPX_PERMLANE | AMD_HAZARD_TRANS_USE | AMD_HAZARD_PARTIAL_FORWARDING |
                   AMD_HAZARD_MASK_WRITE | AMD_HAZARD_DEALLOC_NOP | AMD_HAZARD_MAD64_OVERLAP |
                   AMD_HAZARD_SCRATCH_CARRY | AMD_HAZARD_SIXTEEN_SGPRS,
    },
    {.identity.name = NULL},
};
