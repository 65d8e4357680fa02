/* The tables of generations and of processors. */
#include "isa/amd/processor.h"

// clang-format off
#define UNSIGNED(bits) {0, (1 << (bits)) - 1}
#define SIGNED(bits) {-(1 << ((bits) - 1)), (1 << ((bits) - 1)) - 1}
#define STEPS(bits, bytes) (((1 << (bits)) - 1) * (bytes))
#define RDNA_LIMITS \
    .lds_offset = UNSIGNED(16), .constant_bus = 2, .has_wave32 = true, .has_null = true, \
    .has_vop3_literal = true, .has_dpp8 = true, .sgprs = 106, .max_vm_count = 62, \
    .max_lgkm_count = 62, .lds_granule = 1024, .simds_per_unit = 2

const AmdLimits amd_limits[AMD_GENERATION_COUNT] = {
    [AMD_GFX9] = {
        .scalar_offset = SIGNED(21), .scalar_buffer_offset = UNSIGNED(20),
        .lds_offset = UNSIGNED(16), .buffer_offset = UNSIGNED(12), .flat_offset = UNSIGNED(12),
        .scratch_offset = UNSIGNED(12), /* hardware mishandles the negative ones */
        .global_offset = SIGNED(13), .constant_bus = 1, .has_sdwa = true, .has_wide_permute = true,
        .sgprs = 102, .max_vm_count = 62, .max_lgkm_count = 14, .sgpr_file = 800,
        .lds_granule = 512, .simds_per_unit = 4, .wave_scratch_bytes = STEPS(13, 1024),
    },
    [AMD_GFX10_3] = {
        RDNA_LIMITS, .scalar_offset = SIGNED(21), .scalar_buffer_offset = UNSIGNED(20),
        .buffer_offset = UNSIGNED(12), .flat_offset = UNSIGNED(11), .scratch_offset = SIGNED(12),
        .global_offset = SIGNED(12), .has_sdwa = true, .wave_scratch_bytes = STEPS(13, 1024),
    },
    [AMD_GFX11] = {
        RDNA_LIMITS, .scalar_offset = SIGNED(21), .scalar_buffer_offset = UNSIGNED(20),
        .buffer_offset = UNSIGNED(12), .flat_offset = UNSIGNED(12), .scratch_offset = SIGNED(13),
        .global_offset = SIGNED(13), .has_vop3_dpp = true, .has_dual_issue = true,
        .has_halves = true, .wave_scratch_bytes = STEPS(15, 256),
    },
    [AMD_GFX12] = {
        RDNA_LIMITS, .scalar_offset = SIGNED(24), .scalar_buffer_offset = UNSIGNED(23),
        .buffer_offset = UNSIGNED(23), .flat_offset = SIGNED(24), .scratch_offset = SIGNED(24),
        .global_offset = SIGNED(24), .has_vop3_dpp = true, .has_dual_issue = true,
        .has_halves = true, .has_wide_permute = true, .wave_scratch_bytes = STEPS(18, 256),
    },
};

enum {
    XNACK_OFF = 0x200,
    SRAM_ECC_ANY = 0x400,
    FUSED = AMD_FEATURE_DOT | AMD_FEATURE_FMAC | AMD_FEATURE_FMA_MIX,
    RECENT = FUSED | AMD_FEATURE_SCALAR_FLOAT | AMD_FEATURE_DPP_SCALAR,
    GFX11_HAZARDS = AMD_HAZARD_CMPX_PERMLANE | AMD_HAZARD_PARTIAL_FORWARDING |
                    AMD_HAZARD_MASK_WRITE | AMD_HAZARD_DEALLOC_NOP | AMD_HAZARD_SCRATCH_CARRY,
};

#define VEGA(name, products, machine, elf, features) \
    {{name, "AMD Vega: " products}, AMD_GFX9, machine, XNACK_OFF | (elf), 10, 512, 8, features, \
     AMD_HAZARD_WAIT_STATES}
#define RDNA(name, description, generation, machine, vgprs, features, hazards) \
    {{name, description}, generation, machine, 0, 16, vgprs, (vgprs) / 64, features, hazards}
#define RDNA2(name, products, machine) \
    RDNA(name, "AMD RDNA 2: " products, AMD_GFX10_3, machine, 1024, FUSED, \
         AMD_HAZARD_ATOMIC_DENORM_MODE)
#define RDNA3(name, products, machine, vgprs, hazards) \
    RDNA(name, "AMD RDNA 3: " products, AMD_GFX11, machine, vgprs, FUSED, \
         GFX11_HAZARDS | AMD_HAZARD_TRANS_USE | AMD_HAZARD_MAD64_OVERLAP | (hazards))
#define RDNA3_5(name, products, machine, vgprs) \
    RDNA(name, "AMD RDNA 3.5: " products, AMD_GFX11, machine, vgprs, RECENT, \
         GFX11_HAZARDS | AMD_HAZARD_EXPORT_PRIORITY)
#define RDNA4(name, products, machine) \
    RDNA(name, "AMD RDNA 4: " products, AMD_GFX12, machine, 1536, RECENT, \
         AMD_HAZARD_CMPX_PERMLANE | AMD_HAZARD_DEALLOC_NOP | AMD_HAZARD_SGPR_READ)

const AmdProcessor amd_processors[] = {
    VEGA("gfx900", "Radeon RX Vega 56 and 64, Instinct MI25", 0x2c, 0, AMD_FEATURE_MAD_MIX),
    VEGA("gfx906", "Radeon VII, Instinct MI50 and MI60", 0x2f, SRAM_ECC_ANY,
         FUSED | AMD_FEATURE_SRAM_ECC),
    VEGA("gfx90c", "the graphics of Ryzen 4000 and 5000", 0x32, 0, AMD_FEATURE_MAD_MIX),
    RDNA2("gfx1030", "Radeon RX 6800 and 6900, Pro W6800", 0x36),
    RDNA2("gfx1031", "Radeon RX 6700", 0x37),
    RDNA2("gfx1032", "Radeon RX 6600", 0x38),
    RDNA2("gfx1033", "Steam Deck", 0x39),
    RDNA2("gfx1034", "Radeon RX 6400 and 6500", 0x3e),
    RDNA2("gfx1035", "Radeon 660M and 680M", 0x3d),
    RDNA2("gfx1036", "the graphics of desktop Ryzen 7000 and 9000", 0x45),
    RDNA3("gfx1100", "Radeon RX 7900, Pro W7800 and W7900", 0x41, 1536, AMD_HAZARD_SIXTEEN_SGPRS),
    RDNA3("gfx1101", "Radeon RX 7700 and 7800", 0x46, 1536, 0),
    RDNA3("gfx1102", "Radeon RX 7600", 0x47, 1024, AMD_HAZARD_SIXTEEN_SGPRS),
    RDNA3("gfx1103", "Radeon 740M, 760M and 780M", 0x44, 1024, 0),
    RDNA3_5("gfx1150", "Radeon 880M and 890M", 0x43, 1024),
    RDNA3_5("gfx1151", "Radeon 8050S and 8060S", 0x4a, 1536),
    RDNA4("gfx1200", "Radeon RX 9060", 0x48),
    RDNA4("gfx1201", "Radeon RX 9070", 0x4e),
    {.identity.name = NULL},
};
// clang-format on

const size_t amd_processor_count = sizeof amd_processors / sizeof *amd_processors - 1;
