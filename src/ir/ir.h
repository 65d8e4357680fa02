/* A shader: its code (code.h), its pool of constants, and what it declares. */
#ifndef IR_IR_H
#define IR_IR_H

#include "base/switches.h"
#include "ir/target.h"

/* A slot is 16 bytes of the arguments, or one surface or sampler on a target with surfaces. The
 * `count` elements of a binding follow each other from `slot`. A table has a count of 0 and takes
 * one slot; ir_table_slot names the slots in it. */
typedef struct {
    uint32_t set, binding, count, slot;
    lathe_binding_kind kind;
    bool is_uniform;   /* a uniform buffer, which a driver may read before the shader starts */
    bool is_addressed; /* the code needs its buffers' addresses, and not only their surfaces */
} IrBinding;

enum { IR_SLOT_BYTES = 16 };

enum { IR_TABLE_SHIFT = 23, IR_MAX_SLOTS = 240 };

/* Add the number of the slot within the table, which must stay below 1 << IR_TABLE_SHIFT. */
static inline uint32_t ir_table_slot(uint32_t slot)
{
    return (slot + 1) << IR_TABLE_SHIFT;
}

/* Each field is a sum of the bit sizes (16, 32, 64) that it holds for. Without either of the first
 * two, denormals may be kept or flushed. */
typedef struct {
    uint8_t preserve_denormals, flush_denormals, round_toward_zero, preserve_signed_zero;
} IrFloatMode;

typedef enum { IR_NUMBER_UINT, IR_NUMBER_SINT, IR_NUMBER_FLOAT } IrNumber;
typedef enum { IR_DEPTH_ANY, IR_DEPTH_LESS, IR_DEPTH_GREATER } IrDepthLayout;

/* What a graphics stage declares, beyond what its instructions show. */
typedef struct {
    uint8_t numbers[LATHE_MAX_LOCATIONS]; /* the IrNumber of each attribute, or of each colour */
    uint8_t attribute_components[LATHE_MAX_LOCATIONS];
    uint8_t clip_distances, cull_distances; /* how many a vertex shader writes */
    uint8_t depth_layout;
    bool early_tests, post_depth_coverage;
    bool per_sample; /* it declares an input that makes it run for each sample */
} IrInterface;

/* Which rules the builder applies. */
typedef enum {
    IR_PHASE_READ,    /* use counts are unknown */
    IR_PHASE_COMBINE, /* any rule */
    IR_PHASE_LEGAL,   /* only rules that make nothing that legalisation would have to lower */
} IrPhase;

typedef struct {
    Context *context;
    const IrTarget *target;
    Switches *switches;
    IrPhase phase;
    bool has_origins;
    bool wants_sweep; /* unrolling has left branches that another rewrite would tidy */

    IrCode code;
    IrCode spare; /* the memory of the previous code, for the next */
    IrInstrList constants;
    uint32_t *constant_table, constant_table_size;

    const char *name;
    bool stage_known;
    lathe_stage stage;
    uint32_t workgroup_size[3]; /* of a graphics stage: one subgroup, by 1 by 1 */
    bool sees_subgroups;        /* its results may depend on their size */
    IrInterface interface;
    IrFloatMode float_mode;
    LIST(IrBinding) bindings; /* by set and binding */
    uint32_t slot_count, push_bytes, shared_bytes;
    WordList private_sizes;
    WordList shared_starts; /* of objects 1 and up, in order; empty if that is not known */
    bool unchecked_buffers; /* the caller vouches for every access, and addresses do not wrap */
    LIST(uint8_t) constant_data;
} IrShader;

static inline const IrInstr *ir_pooled(const IrShader *shader, IrRef ref)
{
    return &shader->constants.items[(ref & ~IR_REF_POOLED) >> IR_REF_ID_SHIFT];
}

/* The instruction or the constant behind a reference into `code`. */
static inline const IrInstr *ir_definition(const IrShader *shader, const IrCode *code, IrRef ref)
{
    return ir_is_constant(ref) ? ir_pooled(shader, ref) : &code->instrs.items[ir_id(ref)];
}

/* A combined image's sampler is this far after the image. */
static inline uint32_t ir_image_slots(const IrShader *shader)
{
    return shader->target->has_surfaces ? 1 : 2;
}

/* Of one element. */
static inline uint32_t ir_slots_of(const IrShader *shader, lathe_binding_kind kind)
{
    bool is_image = kind == LATHE_BINDING_IMAGE || kind == LATHE_BINDING_STORAGE_IMAGE;
    return kind == LATHE_BINDING_COMBINED_IMAGE ? ir_image_slots(shader) + 1
           : is_image                           ? ir_image_slots(shader)
                                                : 1;
}

/* By id. NULL unless they are kept. */
static inline const uint32_t *ir_origins(const IrShader *shader)
{
    return shader->has_origins ? shader->code.origins.items : NULL;
}

static inline uint32_t ir_invocations(const IrShader *shader)
{
    return shader->workgroup_size[0] * shader->workgroup_size[1] * shader->workgroup_size[2];
}

/* Keeps only the low `bits` of the value. */
IrRef ir_pool_constant(IrShader *shader, unsigned bits, uint64_t value);
IrRef ir_pool_undef(IrShader *shader, unsigned bits);

/* `offsets` says which private arrays are used, and gets where each starts. Returns their bytes. */
uint32_t ir_place_private_arrays(const IrShader *shader, uint32_t *offsets);

/* Whether it may run where the program would not have run it. */
bool ir_can_speculate(const IrInstr *instr);

/* A load that may run anywhere too, as the bounds check keeps it safe, but that takes time. */
static inline bool ir_is_checked_load(const IrShader *shader, const IrInstr *instr)
{
    return !shader->unchecked_buffers && instr->op == IR_LOAD &&
           instr->access.space == IR_SPACE_BUFFER && instr->access.flags == IR_ACCESS_READ_ONLY &&
           ir_is_constant(instr->src[1]);
}

/* Whether it usually takes no machine instruction of its own. */
bool ir_is_free(const IrShader *shader, const IrInstr *instr);

/* The value that leaves the other source of a reduction's operation as it is. */
uint64_t ir_identity(IrOp op, unsigned bits);

#endif
