/* The IR: SSA with structured control flow, as one flat array in program order.
 *
 * An instruction's id is its position, and its sources stand before it (but for the second source
 * of a loop's phi). A pass that adds instructions builds the next array (rewrite.h).
 *
 *   if c ... [else ...] end     phis follow `end`: then, else
 *   block ... end               phis follow `end`: one source per `exit`, in order, and then one
 *                               for running into `end`, unless that is IR_UNREACHED
 *   loop ... end                `end` goes back to the top. Phis follow `loop`: first entry,
 *                               repeat; and `end`: one source per `exit`
 *   exit                        leaves any enclosing block or loop, for the place after its `end`
 *
 * So `continue` exits a block around the loop's body, and `return` one around the function. Nothing
 * stands where control cannot come, and a place with one way in has no phis. A `nop` may stand
 * anywhere, and a `mov` among a loop's phis. A value may be used wherever its definition dominates,
 * also outside the construct that holds it. Constants have no place: they live in a pool.
 */
#ifndef IR_CODE_H
#define IR_CODE_H

#include "base/bits.h"
#include "base/list.h"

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

enum { IR_MAX_ALIGN = 16 };

/* Reaches the address plus `offset`, a sum that wraps at the size of the address. */
typedef struct {
    uint32_t offset;
    uint8_t space;
    uint8_t align; /* a power of two, at most IR_MAX_ALIGN, that divides the sum */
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

#endif
