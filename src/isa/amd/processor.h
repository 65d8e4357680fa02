/* AMD's processors: what each generation can encode, and what each chip has and gets wrong.
 * docs/amd-hardware.md describes the features and the hazards. */
#ifndef ISA_AMD_PROCESSOR_H
#define ISA_AMD_PROCESSOR_H

#include "lathe/lathe.h"

typedef enum { AMD_GFX9, AMD_GFX10_3, AMD_GFX11, AMD_GFX12 } AmdGeneration;
enum { AMD_GENERATION_COUNT = AMD_GFX12 + 1 };

/* What the processors of one generation differ in. */
enum {
    AMD_FEATURE_DOT = 1 << 0,
    AMD_FEATURE_FMAC = 1 << 1, /* v_fmac_f32 and v_xnor_b32 */
    AMD_FEATURE_FMA_MIX = 1 << 2,
    AMD_FEATURE_MAD_MIX = 1 << 3,
    AMD_FEATURE_SCALAR_FLOAT = 1 << 4,
    AMD_FEATURE_DPP_SCALAR = 1 << 5, /* the second source of VOP3 with DPP may be scalar */
    AMD_FEATURE_SRAM_ECC = 1 << 6,   /* a d16 load may clear the register's other half */
};

enum {
    AMD_HAZARD_CMPX_PERMLANE = 1 << 0,
    AMD_HAZARD_TRANS_USE = 1 << 1,
    AMD_HAZARD_PARTIAL_FORWARDING = 1 << 2, /* wave64 only */
    AMD_HAZARD_MASK_WRITE = 1 << 3,         /* wave64 only */
    AMD_HAZARD_DEALLOC_NOP = 1 << 4,
    AMD_HAZARD_MAD64_OVERLAP = 1 << 5, /* the destination must overlap no source */
    AMD_HAZARD_SCRATCH_CARRY = 1 << 6,
    AMD_HAZARD_SIXTEEN_SGPRS = 1 << 7, /* wave32 needs 16 user and system SGPRs or more */
    AMD_HAZARD_WAIT_STATES = 1 << 8,
    AMD_HAZARD_ATOMIC_DENORM_MODE = 1 << 9,
    AMD_HAZARD_SGPR_READ = 1 << 10,
    AMD_HAZARD_EXPORT_PRIORITY = 1 << 11,
};

typedef struct {
    lathe_target identity;
    AmdGeneration generation;
    uint8_t elf_machine;   /* EF_AMDGPU_MACH */
    uint16_t elf_features; /* the rest of e_flags */
    uint8_t max_waves;     /* on one SIMD */
    uint16_t vgpr_file;    /* on one SIMD, in wave32; wave64 has half */
    uint8_t vgpr_granule;  /* of allocation, in wave32; wave64 has half */
    uint8_t features;
    uint32_t hazards;
} AmdProcessor;

/* Ends with a row that has no name. */
extern const AmdProcessor amd_processors[];
extern const size_t amd_processor_count;

/* All that the encoding and the meaning of an instruction depend on. */
typedef struct {
    AmdGeneration generation;
    uint8_t wave_size, features;
} AmdIsa;

static inline AmdIsa amd_isa(const AmdProcessor *processor, unsigned wave_size)
{
    return (AmdIsa){processor->generation, (uint8_t)wave_size, processor->features};
}

typedef struct {
    int32_t lowest, highest;
} AmdRange;

typedef struct {
    AmdRange scalar_offset, scalar_buffer_offset, lds_offset, buffer_offset;
    AmdRange flat_offset, scratch_offset, global_offset;
    uint8_t constant_bus; /* scalar registers and literals in one vector instruction */
    bool has_wave32, has_null, has_vop3_literal, has_vop3_dpp, has_dpp8, has_sdwa, has_dual_issue;
    bool has_halves;                      /* every 16-bit operand can name the high half */
    bool has_wide_permute;                /* ds_permute and ds_bpermute reach all 64 lanes */
    uint8_t sgprs;                        /* that have plain numbers */
    uint8_t max_vm_count, max_lgkm_count; /* the largest counts that still wait */
    uint16_t sgpr_file;                   /* on one SIMD; 0 if it never limits the waves */
    uint16_t lds_granule;
    uint8_t simds_per_unit;
    uint32_t wave_scratch_bytes; /* the most that COMPUTE_TMPRING_SIZE can state */
} AmdLimits;

extern const AmdLimits amd_limits[AMD_GENERATION_COUNT];

#endif
