/* The IR: SSA with structured control flow, as one flat array in program order.
 *
 * An instruction's id is its position, and its sources stand before it (but for the second source
 * of a loop's phi). A pass never edits the array: it builds the next one (rewrite.h).
 *
 *   if c ... [else ...] end     phis follow `end`: then, else
 *   block ... end               phis follow `end`: one source per `exit`, in order, and then one
 *                               for running into `end`, unless that is IR_UNREACHED
 *   loop ... end                `end` goes back to the top. Phis follow `loop`: first entry,
 * repeat; and `end`: one source per `exit` exit                        leaves any enclosing block
 * or loop, for the place after its `end`
 *
 * So `continue` exits a block around the loop's body, and `return` one around the function. Nothing
 * stands where control cannot come, and a place with one way in has no phis. A `nop` may stand
 * anywhere, and a `mov` among a loop's phis. A value may be used wherever its definition dominates,
 * also outside the construct that holds it. Constants have no place: they live in a pool.
 */
#ifndef IR_IR_H
#define IR_IR_H

#include "base/bits.h"
#include "base/list.h"
#include "base/switches.h"

enum { IR_MAX_INSTRUCTIONS = 1 << 21, IR_MAX_NESTING = 1024, IR_MAX_COMPONENTS = 16 };

/* ---- Opcodes ---- */

typedef enum {
#define OP(id, name, result, sources, properties) IR_##id,
#include "ir/opcodes.def"
#undef OP
    IR_OP_COUNT
} IrOp;

enum {
    IR_IS_PURE = 1 << 0,       /* depends on its sources alone, and may run anywhere */
    IR_IS_ALU = 1 << 1,        /* pure, and works component by component */
    IR_IS_COMMUTES = 1 << 2,   /* in its first two sources */
    IR_IS_FLOAT = 1 << 3,      /* reads floats */
    IR_IS_COSTLY = 1 << 4,     /* takes many machine instructions */
    IR_IS_PER_LANE = 1 << 5,   /* divergent whatever its sources */
    IR_IS_CONVERGENT = 1 << 6, /* depends on which lanes are active */
    IR_IS_MEMORY = 1 << 7,
    IR_IS_EFFECT = 1 << 8,
    IR_IS_CONTROL = 1 << 9,
    IR_IS_IMAGE = 1 << 10,
    IR_IS_DOT = 1 << 11, /* of two vectors of floats */
    IR_IS_LOOP = 1 << 12,
    IR_IS_END = 1 << 13,
};

typedef struct {
    const char *name;
    char sources[5], result;
    uint8_t source_count; /* unless `sources` is "*" or "i" */
    uint16_t properties;
} IrOpInfo;

extern const IrOpInfo ir_ops[IR_OP_COUNT];

static inline bool ir_op_is(IrOp op, unsigned properties)
{
    return ir_ops[op].properties & properties;
}

/* Or the copy from which a sampler takes one. */
static inline bool ir_is_derivative(IrOp op)
{
    return op >= IR_DDX && op <= IR_QUAD_COPY;
}

static inline bool ir_is_float_dot(IrOp op)
{
    return ir_op_is(op, IR_IS_DOT);
}

/* ---- References ---- */

/* Id 0 is always a `nop`, and stands for "none". */
typedef uint32_t IrId;

/* A source: an instruction with a swizzle, or a scalar constant. The user says how many components
 * it reads. Equal scalars have equal references. 0 is "none".
 *
 *   bit 31: in the pool   30-10: id   9-4: how lanes 3 to 1 stray from a run   3-0: first component
 */
typedef uint32_t IrRef;
enum { IR_REF_ID_SHIFT = 10, IR_REF_SWIZZLE = (1 << IR_REF_ID_SHIFT) - 1 };
#define IR_REF_POOLED 0x80000000U

/* All components, in order. */
static inline IrRef ir_ref(IrId id)
{
    return id << IR_REF_ID_SHIFT;
}

/* True for `undef` too, whose value is 0. */
static inline bool ir_is_constant(IrRef ref)
{
    return ref & IR_REF_POOLED;
}

/* 0 for a constant, so that a table by id needs no special case. */
static inline IrId ir_id(IrRef ref)
{
    return ir_is_constant(ref) ? 0 : ref >> IR_REF_ID_SHIFT;
}

/* The component that a lane reads. A swizzle stays within one aligned group of four. */
static inline unsigned ir_swizzle(IrRef ref, unsigned lane)
{
    unsigned first = ref & 15;
    unsigned stray = (ref >> 4 << 2 & 0xff) >> (2 * (lane & 3));
    return (first & ~3U) + (lane & ~3U) + ((first + lane + stray) & 3);
}

/* Makes the next lane read a component of the same group of four. Lanes are set in order. */
static inline IrRef ir_with_lane(IrRef ref, unsigned lane, unsigned component)
{
    return ref | (lane ? ((component - ref - lane) & 3) << (2 + 2 * lane) : component);
}

/* ---- Instructions ---- */

typedef enum {
    IR_SPACE_BUFFER,   /* the object is a slot (IrBinding); bounds-checked */
    IR_SPACE_GLOBAL,   /* no object */
    IR_SPACE_SHARED,   /* objects that differ and are not 0 do not overlap; absolute addresses */
    IR_SPACE_PRIVATE,  /* the object indexes `private_sizes`; addresses start at 0 in each */
    IR_SPACE_PUSH,     /* no object */
    IR_SPACE_CONSTANT, /* in `constant_data`; no object */
} IrSpace;

enum {
    IR_ACCESS_READ_ONLY = 1 << 0, /* nothing writes what it reads: it needs no order with stores */
    IR_ACCESS_COHERENT = 1 << 1,  /* other workgroups see it, and it sees them */
    IR_ACCESS_VOLATILE = 1 << 2,  /* happens exactly as written; atomic loads and stores too */
};

/* Reaches the address plus `offset`, a sum that wraps at the size of the address. */
typedef struct {
    uint32_t offset;
    uint8_t space;
    uint8_t align; /* a power of two, at most 16, that divides the sum */
    uint8_t flags;
    uint8_t atomic; /* the IrOp that an `atomic` applies; IR_MOV exchanges */
} IrAccess;

typedef enum { IR_SCOPE_SUBGROUP, IR_SCOPE_WORKGROUP, IR_SCOPE_DEVICE } IrScope;

typedef struct {
    bool waits; /* for the whole workgroup; otherwise only a fence */
    bool acquire, release;
    bool shared, global; /* the memory that it orders; `global` covers buffers */
    uint8_t scope;
} IrBarrier;

typedef struct {
    uint8_t op;      /* iadd, imul, fadd, fmul, a min, a max, and, or, xor */
    uint8_t cluster; /* lanes per cluster of a `reduce`; the subgroup size for all */
} IrReduction;

typedef enum {
    IR_DIMENSION_1D,
    IR_DIMENSION_2D,
    IR_DIMENSION_3D,
    IR_DIMENSION_CUBE,
    IR_DIMENSION_BUFFER,
    IR_DIMENSION_FACE, /* legalisation's: a cube by s, t and the face, plus eight for each layer */
} IrDimension;

enum {
    IR_IMAGE_ARRAY = 1 << 0,
    IR_IMAGE_MULTISAMPLE = 1 << 1,
    IR_IMAGE_RESIDENCY = 1 << 2,
    IR_IMAGE_INTEGERS = 1 << 3, /* its texels are not floats */
    IR_IMAGE_STORAGE = 1 << 4,
};

/* What matters of the format that a storage image declares. */
typedef enum {
    IR_TEXELS_ANY,
    IR_TEXELS_ONE_CHANNEL,
    IR_TEXELS_TWO_CHANNELS,
    IR_TEXELS_10_10_10_2,
    IR_TEXELS_11_11_10,
} IrTexels;

typedef struct {
    uint32_t operands; /* a bit for each IrImageOperand that it takes */
    uint8_t dimension, traits;
    uint8_t flags; /* IR_ACCESS flags. Queries and reads of sampled images are read-only */
    /* The component that `gather` reads, an atomic's operation as in IrAccess, or the IrTexels of
     * a load or a store. */
    uint8_t detail;
} IrImage;

typedef enum {
    IR_AT_CENTRE,
    IR_AT_CENTROID,
    IR_AT_SAMPLE,
    IR_NO_PERSPECTIVE = 4, /* added to one of those */
} IrInterpolation;

/* Where an output goes. Below these are a vertex shader's varyings (lathe.h), or the colours of a
 * fragment shader by location. */
typedef enum {
    IR_PORT_POSITION = LATHE_VARYING_COUNT,
    IR_PORT_POINT_SIZE,
    IR_PORT_LAYER,
    IR_PORT_SECOND_COLOUR, /* for dual-source blending */
    IR_PORT_DEPTH,
    IR_PORT_STENCIL,
    IR_PORT_SAMPLE_MASK,
    IR_PORT_COUNT
} IrPort;

/* Bounds on a value of up to 32 bits, as an unsigned number, in every component. */
typedef struct {
    uint32_t possible; /* the bits that may be set */
    uint32_t max;
} IrKnown;

enum {
    /* Of values */
    IR_EXACT = 1 << 0,     /* no contraction or reassociation */
    IR_NO_WRAP = 1 << 1,   /* an iadd, imul or shl that does not wrap as an unsigned number */
    IR_ONE_USE = 1 << 2,   /* a hint: it had one use before the rewrite that built it */
    IR_DIVERGENT = 1 << 3, /* divergence.h; also of constructs and exits */
    IR_ESCAPES = 1 << 4,   /* divergence.h */
    IR_HAS_TERM = 1 << 5,  /* a hint: a constant is added in it, or in the pure values behind it */
    /* Of control */
    IR_UNREACHED = 1 << 5,   /* an `else` or `end` that the code before it does not run into */
    IR_HINT_EXPAND = 1 << 6, /* the source asks to unroll this loop, or to flatten this `if` */
    IR_HINT_KEEP = 1 << 7,   /* it asks not to */
};

typedef struct {
    uint8_t op;
    uint8_t bits, components; /* of the result, or of what a store writes */
    uint8_t flags;
    uint32_t source_count;
    IrRef src[4]; /* a phi with more keeps them in `long_sources`, from src[0]: use ir_sources */
    union {
        uint64_t payload;
        uint64_t constant; /* zero-extended */
        IrKnown known;     /* of a pure instruction or a phi */
        IrAccess access;
        IrBarrier barrier;
        IrReduction reduction;
        IrImage image;
        uint8_t port;
        struct {
            IrId end;    /* of an `if`, `else`, `block` or `loop` */
            IrId middle; /* an if's `else`, or the first exit of a block or loop; 0 for none */
        };
        struct {
            IrId start;    /* what an `end` closes or an `exit` leaves */
            uint32_t edge; /* an exit's place among the phis' sources; of an `end`, the exits */
        };
    };
} IrInstr;

typedef LIST(IrInstr) IrInstrList;

typedef struct {
    IrInstrList instrs;
    WordList long_sources;
    uint32_t *uses; /* uses.h; NULL until they are counted */
    /* By id, if the shader `has_origins`: the word offset of the SPIR-V instruction behind it. */
    WordList origins;
    /* The properties and the bit sizes that its instructions have, and perhaps more. So a pass
     * with nothing to do needs no search. */
    uint16_t properties;
    uint8_t sizes;
} IrCode;

static inline void ir_note_kind(IrCode *code, const IrInstr *instr)
{
    code->properties |= ir_ops[instr->op].properties;
    code->sizes |= instr->bits;
}

/* A construct that the builder dissolves never gets its end. */
static inline bool ir_has_control(const IrCode *code)
{
    return code->properties & IR_IS_END;
}

static inline const IrRef *ir_sources(const IrCode *code, const IrInstr *instr)
{
    return instr->source_count > 4 ? code->long_sources.items + instr->src[0] : instr->src;
}

/* For pure instructions, loads and image operations, whatever their flags. */
static inline bool ir_same_value(const IrInstr *a, const IrInstr *b)
{
    return a->op == b->op && a->bits == b->bits && a->components == b->components &&
           !memcmp(a->src, b->src, sizeof a->src) &&
           (ir_op_is(a->op, IR_IS_PURE) || a->payload == b->payload);
}

/* The slots of an image and a sampler, which are its first two operands, have a source to
 * themselves. */
static inline unsigned ir_image_source_count(const IrImage *image)
{
    return 1 + divide_up(count_bits(image->operands >> 2), 4);
}

/* The common case, in which each source is one component. */
static inline bool ir_is_scalar(const IrInstr *instr)
{
    return instr->components == 1 && !ir_op_is(instr->op, IR_IS_IMAGE | IR_IS_DOT);
}

/* How many components of a source the instruction reads. */
static inline unsigned ir_source_components(const IrInstr *instr, unsigned source)
{
    if (ir_op_is(instr->op, IR_IS_IMAGE))
        return source ? min_u32(count_bits(instr->image.operands >> 2) - 4 * (source - 1), 4)
                      : count_bits(instr->image.operands & 3);
    if (ir_is_float_dot(instr->op))
        return instr->op == IR_FDOT_AFFINE ? 3 + source : 2U + instr->op - IR_FDOT2;
    bool whole = ir_op_is(instr->op, IR_IS_ALU) || instr->op == IR_PHI ||
                 (instr->op == IR_STORE && source == 2);
    return whole ? instr->components : 1;
}

/* The source that is a buffer's slot, or -1. */
static inline int ir_buffer_source(const IrInstr *instr)
{
    bool accesses = ir_op_is(instr->op, IR_IS_MEMORY) && instr->access.space == IR_SPACE_BUFFER;
    return instr->op == IR_BUFFER_SIZE ? 0 : accesses ? 1 : -1;
}

static inline bool ir_opens_construct(const IrInstr *instr)
{
    return instr->op == IR_IF || instr->op == IR_BLOCK || instr->op == IR_LOOP;
}

/* The id after the phis that follow a `loop` or `end`. The run may hold other opcodes. */
static inline IrId ir_after_phis(const IrCode *code, IrId marker)
{
    IrId id = marker + 1;
    while (id < code->instrs.count &&
           (code->instrs.items[id].op == IR_PHI || code->instrs.items[id].op == IR_MOV))
        id++;
    return id;
}

/* A way into the phis after `marker`. They read their source `index` just before `from`. */
typedef struct {
    IrId marker, from;
    uint32_t index;
} IrPhiEdge;

/* Lists the edges that a control instruction completes. Returns how many. */
unsigned ir_edges_at(const IrCode *code, IrId id, IrPhiEdge edges[2]);

/* ---- Shaders ---- */

/* What the target-independent code may know of a target. */
typedef struct IrTarget {
    const struct IrTarget *for_vertices; /* what a vertex shader gets instead, or NULL */
    uint32_t subgroup_size;
    uint32_t max_shared_bytes, max_private_bytes, max_invocations;
    /* Components of one instruction, where `is_vector_op` holds: 0, 2 or 4. Without write masks
     * it is asked only about operations whose sources all have the result's size. */
    uint8_t packed_16_bit_width, vector_32_bit_width;
    /* Every value of up to 32 bits takes one lane of a register, and an instruction may write any
     * of the lanes: so values that are computed apart can share a register for free. */
    bool has_write_masks;
    bool has_float_dots;
    bool unrolls_large_bodies; /* with branches in them, when a hint asks */
    bool (*is_vector_op)(IrOp op, unsigned bits);
    /* The widest load or store worth making, at most 16; the same for a uniform load from a
     * read-only buffer (without surfaces, any address), at most 64; and how many times its
     * alignment a shared access may cover. */
    uint8_t max_access_bytes, max_uniform_load_bytes, shared_units_per_access;
    bool has_unaligned_words; /* one access to global memory takes up to 4 bytes from any address */
    /* So much of the start of a uniform buffer arrives in registers, in a graphics stage that has
     * no more than two. */
    uint16_t pushed_buffer_bytes;
    bool has_median, has_bit_fields, has_funnel, has_byte_to_float, has_pack_saturate;
    /* How many uniform and how many divergent values may be hoisted out of one loop. */
    uint8_t hoisted_values[2];
    uint32_t reuse_distance; /* in instructions: a divergent value further back is made again */
    bool has_dot, has_mixed_dot;
    /* Of 32 bits; `fmax` goes with `fmin`, and shared memory always has those two. */
    bool has_atomic_fadd, has_shared_atomic_fadd, has_atomic_fmin;
    bool has_wide_integers; /* 64-bit adds, subtracts, shifts and compares */
    bool has_doubles;
    bool has_division;  /* 32-bit quotients and remainders, with and without signs */
    bool has_exponents; /* `fldexp` and both halves of `frexp` */
    bool has_rotate;    /* a `funnel` of a word with itself, even without `has_funnel` */
    /* `f2f_rtz`, and a rounding mode for 32 bits apart from that for the other sizes. */
    bool has_rounding_choice;
    bool angles_in_radians;    /* of `fsin` and `fcos`, which otherwise take whole turns */
    bool has_source_modifiers; /* float negation and absolute value are free in a source */
    /* Code names buffers and images by their index, and not by a descriptor. See
     * legalise/surfaces.c.
     */
    bool has_surfaces;
    bool shades_one_primitive; /* in each subgroup of a fragment shader */
    /* The reader refuses the other stages; and 64-bit types and physical addresses. */
    bool has_only_vertex_stage, has_only_narrow_types;
} IrTarget;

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
