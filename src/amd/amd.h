/* The AMD back end, stage by stage. The driver calls these in order. */
#ifndef AMD_AMD_H
#define AMD_AMD_H

#include "amd/graphics.h"
#include "codegen/allocate.h"
#include "ir/ir.h"
#include "isa/amd/isa.h"

/* Opcodes of the compiler's own, which never reach the encoder. */
enum {
    AMD_PSEUDO_INPUTS = AMD_OPCODE_COUNT, /* defines the registers that the hardware fills */
    AMD_PSEUDO_REDUCE,                    /* has an AmdReduction */
    AMD_PSEUDO_PERMUTE_ACROSS,            /* ds_bpermute from the other half of a wave64 */
    AMD_PSEUDO_FENCE,         /* waits for the AMD_FENCE kinds of access in its immediate */
    AMD_PSEUDO_CONSTANT_DATA, /* the address of the shader's constant data */
    AMD_PSEUDO_NOTHING,       /* only its prefix is left */
    AMD_PSEUDO_LABEL,         /* `literal` numbers it, as in a branch to it */
};

/* The form of a machine instruction that runs only for the lanes in its last operand. */
enum { AMD_FORM_NARROWED = 1 << 7 };

enum { AMD_FENCE_GLOBAL = 1, AMD_FENCE_SHARED = 2 };

/* Registers that the allocator does not get. */
enum {
    AMD_SPARE_MASK =
        AMD_SGPR + 2, /* keeps exec during a short sequence; the next one is spare too */
    AMD_WHOLE_WAVE_VGPRS = 2,
};

enum { AMD_INLINE_ONES = AMD_INLINE_ZERO + 65 };

enum { AMD_MIN_VGPRS = 16 };

/* The workgroup ids end here. gfx11 fills them wrongly in wave32 unless 16 registers are set up. */
enum { AMD_INITIAL_SGPRS = 16 };

typedef union {
    struct {
        uint16_t opcode;
        uint8_t cluster; /* 0 for an inclusive scan */
        bool all_lanes_active;
        uint32_t identity;
    };
    uint64_t all;
} AmdReduction;

/* Byte offsets in the kernel arguments, which start with the buffers. */
typedef struct {
    uint32_t push, explicit_size;
    uint32_t group_counts; /* the runtime's hidden arguments */
    uint32_t size;
} AmdArguments;

typedef LIST(AmdInstr) AmdInstrList;

/* What the hardware counts while it is outstanding. Before gfx12, LDS and scalar loads share a
 * counter. */
typedef enum {
    AMD_COUNT_VECTOR,
    AMD_COUNT_LDS,
    AMD_COUNT_SCALAR,
    AMD_COUNT_SAMPLES, /* before gfx12 they count as vector loads */
    AMD_COUNT_EXPORTS, /* and loads of parameters */
    AMD_COUNT_STORES,
    AMD_COUNTER_COUNT
} AmdCounter;

/* What runs an instruction. The last two are the vector unit. */
typedef enum {
    AMD_UNIT_NONE, /* a pseudo-instruction */
    AMD_UNIT_MEMORY,
    AMD_UNIT_SALU,
    AMD_UNIT_VALU,
    AMD_UNIT_TRANS,
} AmdUnit;

/* What the last passes ask of a finished instruction: see operands.h. */
typedef struct {
    const AmdOperand *reads; /* perhaps with constants; and then the writes */
    uint8_t read_count, write_count;
    uint8_t unit;
    uint16_t latency; /* cycles until the result can be used, in wave32 */
} AmdAccess;

/* What must come before an instruction; zeros for nothing. */
typedef struct {
    bool waits;
    uint8_t counts[AMD_COUNTER_COUNT]; /* how many may stay outstanding, or AMD_NO_WAIT */
    bool idles_vector_unit;            /* with a move of its first source onto itself */
    uint16_t dependencies;             /* the fields of s_waitcnt_depctr to wait on */
    uint16_t nops;                     /* wait states */
    uint16_t delay;                    /* the immediate of s_delay_alu */
    uint16_t clause;                   /* the length of a clause that starts here */
} AmdPrefix;

static inline bool amd_is_empty(const AmdPrefix *prefix)
{
    return !memcmp(prefix, &(AmdPrefix){0}, sizeof *prefix);
}

typedef struct {
    Context *context;
    IrShader *shader;
    const lathe_options *options;
    const AmdProcessor *processor;
    AmdIsa isa;
    uint32_t max_vgprs;
    bool validate;
    bool spans_two_units; /* WGP mode: a workgroup's waves may run on either of a pair */

    /* From selection */
    Mir mir;
    AmdArguments arguments;
    bool uses_group_id[3], uses_group_counts, uses_constant_data, uses_whole_wave, has_dpp_moves;
    bool uses_images, keeps_primitive; /* the second: in v0, to the end */
    uint8_t quad_copies;               /* the registers just before `first_reserved_vgpr` */
    AmdGraphics graphics;
    uint32_t skip_count; /* labels that are not those of blocks */
    uint8_t local_id_dimensions;
    uint32_t private_bytes;
    /* After the hardware's inputs: any for whole-wave work, then the lanes of scalar spills. */
    uint32_t first_reserved_vgpr;

    /* From allocation */
    uint32_t first_spill_vgpr;
    uint32_t
        lane_slots; /* the scalar spill slots that are lanes; any others are in scratch memory */
    uint32_t vgprs, sgprs, scratch_bytes;

    /* From lowering on */
    AmdInstrList instrs;
    uint32_t label_count;
    bool is_loop_free;
    AmdAccess *accesses; /* these two by instruction, once no operand changes */
    AmdPrefix *prefixes;

    /* From assembly */
    WordList words;
    uint32_t *starts; /* for a listing: by instruction, the word at which its prefix starts */
    uint32_t instruction_count;
} AmdProgram;

static inline bool amd_is_one_register(AmdType type)
{
    return type >= AMD_TYPE_B16 && type <= AMD_TYPE_PK_F16;
}

static inline unsigned amd_mask_size(const AmdProgram *program)
{
    return program->isa.wave_size / 32U;
}

/* Of a scalar opcode's 32-bit form and the 64-bit one after it, the one for a lane mask. */
static inline AmdOpcode amd_mask_opcode(const AmdProgram *program, AmdOpcode narrow)
{
    return narrow + amd_mask_size(program) - 1;
}

static inline AmdOperand amd_spare_sgpr(const AmdProgram *program)
{
    return AMD_SPARE_MASK + amd_mask_size(program);
}

static inline uint32_t amd_flags_of(const AmdInstr *instr)
{
    return instr->opcode < AMD_OPCODE_COUNT ? amd_opcodes[instr->opcode].flags : 0;
}

static inline bool amd_is_branch(const AmdInstr *instr)
{
    return amd_flags_of(instr) & AMD_BRANCH;
}

/* For a listing: the index of the machine instruction that it comes from, plus one, or 0. That lies
 * in two pieces, which fit into gaps of the instruction. */
static inline uint32_t amd_mark_of(const AmdInstr *instr)
{
    return (uint32_t)instr->mark_high << 8 | instr->mark_low;
}

static inline void amd_set_mark(AmdInstr *instr, uint32_t mark)
{
    instr->mark_high = mark >> 8;
    instr->mark_low = mark;
}

/* A dual-issue pair has one prefix. */
static inline AmdPrefix *amd_prefix_of(const AmdProgram *program, uint32_t index)
{
    return &program->prefixes[index - (index && program->instrs.items[index - 1].is_first_of_pair)];
}

/* The conditional branches stand in pairs. */
static inline AmdOpcode amd_opposite_branch(AmdOpcode opcode)
{
    return AMD_S_CBRANCH_SCC0 + ((opcode - AMD_S_CBRANCH_SCC0) ^ 1);
}

static inline const AmdLimits *amd_limits_of(const AmdProgram *program)
{
    return &amd_limits[program->isa.generation];
}

/* Before gfx11 the kernel itself points the hardware at its scratch memory. */
static inline bool amd_sets_up_scratch(const AmdProgram *program)
{
    return program->scratch_bytes && program->isa.generation < AMD_GFX11;
}

/* Exchanges the first two sources, if the opcode or a twin of it allows. */
bool amd_swap_sources(AmdInstr *instr);
bool amd_can_swap_sources(AmdOpcode opcode);
void amd_shorten_vector(AmdIsa isa, AmdInstr *instr);

bool amd_may_pair(const AmdProgram *program, const AmdInstr *instr);
/* Both must be able to pair, and the second must not read the first's result. */
bool amd_make_pair(const AmdProgram *program, const AmdInstr *first, const AmdInstr *second,
                   AmdInstr pair[2]);

bool amd_has_packed_form(IrOp op, unsigned bits);
IrTarget amd_describe_target(AmdIsa isa);
/* The most scratch memory that one lane can have. */
uint32_t amd_scratch_limit(AmdIsa isa);
bool amd_needs_two_units(const AmdProgram *program);
/* For the IrTarget, once the shader is read. */
uint32_t amd_reuse_distance(const AmdProgram *program);
uint32_t amd_vgpr_granule(const AmdProgram *program);
/* The most registers that leave room for so many waves on a SIMD. */
uint32_t amd_vgprs_for_waves(const AmdProgram *program, uint32_t waves);
/* With those that gfx9 keeps for itself. */
uint32_t amd_allocated_sgprs(const AmdProgram *program);
uint32_t amd_vgpr_limit(const AmdProgram *program);
uint32_t amd_occupancy(const AmdProgram *program, uint32_t vgprs);

typedef enum {
    AMD_RESOURCE_SLOTS,
    AMD_RESOURCE_VGPRS,
    AMD_RESOURCE_SGPRS,
    AMD_RESOURCE_LDS,
    AMD_RESOURCE_COUNT
} AmdResource;

/* On one SIMD, by this resource alone. UINT32_MAX if it sets no limit. */
uint32_t amd_waves_allowed(const AmdProgram *program, AmdResource resource);

/* Legal IR to machine IR. */
void amd_select(AmdProgram *program);
void amd_schedule(AmdProgram *program);
void amd_allocate(AmdProgram *program);
/* Machine IR to a list of real instructions and labels. */
void amd_lower(AmdProgram *program);
void amd_optimise_post_ra(AmdProgram *program);
void amd_tidy_branches(AmdProgram *program);
void amd_rotate_loops(AmdProgram *program);
/* Gives each instruction its shortest encoding. */
void amd_shorten(AmdProgram *program);
/* Fills the stalls of arithmetic with later instructions, and pairs them for dual issue. */
void amd_list_accesses(AmdProgram *program);
void amd_fill_stalls(AmdProgram *program);
void amd_insert_waits(AmdProgram *program);
void amd_avoid_hazards(AmdProgram *program);
void amd_add_hints(AmdProgram *program);
void amd_assemble(AmdProgram *program);

/* How far before the code the constant data is loaded. */
uint32_t amd_constant_data_distance(const AmdProgram *program);
const void *amd_build_object(const AmdProgram *program, size_t *size);
/* The fields that the first resource register of every stage has. */
uint32_t amd_common_rsrc1(const AmdProgram *program);

typedef struct {
    uint32_t offset, value;
} AmdRegister;
typedef LIST(AmdRegister) AmdRegisterList;

AmdRegisterList amd_list_registers(const AmdProgram *program);
/* The MessagePack text of the object's note. */
Text amd_build_metadata(const AmdProgram *program, const char *symbol);

#endif
