/* What the reader knows of a module: its types, pointers, functions and ids.
 *
 * A SPIR-V value is a run of scalar IR references, aggregates flattened.
 */
#ifndef SPIRV_MODEL_H
#define SPIRV_MODEL_H

#include <spirv/unified1/spirv.h>

#include "ir/image.h"

enum { HEADER_WORDS = 5 };

/* docs/limits.md states these. */
enum {
    MAX_ID_BOUND = 1 << 22,
    MAX_MODULE_WORDS = 1 << 26,
    MAX_STEPS = 1 << 24,
    MAX_TYPE_DEPTH = 255,
    MAX_CALL_DEPTH = 256,
    MAX_VALUE_SCALARS = 1 << 16,
    MAX_PUSH_BYTES = 1 << 12,
};

/* Beside the IR_ACCESS flags, for the decorations that say whether NonWritable can be trusted. */
enum { ACCESS_RESTRICT = 1 << 6, ACCESS_ALIASED = 1 << 7 };

/* ---- Types ---- */

typedef enum {
    TYPE_BOOL, /* these three are scalars or vectors */
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_POINTER,
    TYPE_IMAGE,         /* these three are handles, made of words: a slot and its access flags, */
    TYPE_SAMPLED_IMAGE, /* the slots of an image and a sampler, */
    TYPE_SAMPLER,       /* and a slot */
    TYPE_MATRIX,
    TYPE_ARRAY,
    TYPE_STRUCT, /* void is one with no members */
    TYPE_OPAQUE, /* functions */
} TypeKind;

typedef enum {
    LAYOUT_SCALARS,  /* counts scalars, not bytes */
    LAYOUT_NATURAL,  /* our own choice */
    LAYOUT_EXPLICIT, /* as decorated */
    LAYOUT_COUNT
} Layout;

/* A size or offset that is unknown or too large. */
#define UNSIZED UINT32_MAX

typedef struct Type Type;

enum {
    PORT_HAS_LOCATION = 1 << 0,
    PORT_IS_BUILT_IN = 1 << 1,
    PORT_IS_FLAT = 1 << 2,
    PORT_IS_PER_VERTEX = 1 << 3,
    PORT_IS_SECOND_COLOUR = 1 << 4,
    PORT_IS_INVARIANT = 1 << 5,
};

/* What the decorations of an input or an output, or of a member of one, say. */
typedef struct {
    uint32_t built_in;
    uint8_t location, component;
    uint8_t flags;
    uint8_t interpolation; /* an IrInterpolation */
} Qualifiers;

typedef struct {
    uint8_t dimension, traits; /* as in IrImage */
    uint8_t texels;
    bool is_storage, is_attachment;
} ImageShape;

typedef struct {
    const Type *type;
    uint32_t offset[LAYOUT_COUNT];
    uint32_t matrix_stride;
    bool row_major;
    uint8_t access; /* IR_ACCESS flags */
    Qualifiers qualifiers;
} Member;

struct Type {
    uint8_t kind;
    uint8_t bits; /* of each scalar; 0 for an aggregate */
    uint8_t align, depth;
    bool is_signed;
    uint32_t length; /* components, columns, elements or members; 0 for a runtime array */
    uint32_t size[LAYOUT_COUNT], stride[LAYOUT_COUNT];
    SpvStorageClass storage;
    const Type *element; /* also what a pointer points to */
    Member *members;
    bool is_block, is_buffer_block;
    ImageShape image; /* of a sampled image too */
};

static inline bool type_is_handle(const Type *type)
{
    return type->kind >= TYPE_IMAGE && type->kind <= TYPE_SAMPLER;
}

/* What is left inside any arrays. */
static inline const Type *type_innermost(const Type *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    return type;
}

static inline uint32_t type_scalars(const Type *type)
{
    return type->size[LAYOUT_SCALARS];
}

/* Booleans take a word in memory. */
static inline unsigned type_memory_bits(const Type *type)
{
    return type->bits == 1 ? 32 : type->bits;
}

static inline const Type *type_part(const Type *type, uint32_t index)
{
    return type->members ? type->members[index].type : type->element;
}

static inline uint32_t type_part_offset(const Type *type, uint32_t index, Layout layout)
{
    return type->members ? type->members[index].offset[layout] : index * type->stride[layout];
}

/* ---- Values and pointers ---- */

typedef struct {
    const Type *type;
    const IrRef *scalars;
} Value;

/* Beside those of IrSpace. */
enum {
    SPACE_REGISTERS = IR_SPACE_CONSTANT + 1, /* the object is the first IrVariable */
    SPACE_INPUT,                             /* the object is the first Port */
    SPACE_HANDLES,                           /* the object is a slot */
    SPACE_TEXEL,
};

/* One scalar of an input or an output. */
typedef struct {
    Qualifiers qualifiers; /* with its own location and component; a built-in's count from 0 */
    uint8_t kind, bits;
    bool is_signed;
    uint8_t vertex;  /* of a per-vertex input */
    uint32_t at;     /* the word offset of its variable */
    IrRef slopes[2]; /* its fine derivatives, if they were taken at the start */
} Port;

/* Where in the pixel an input is wanted, if not where it is declared. */
typedef struct {
    uint8_t interpolation;
    IrRef offset[2]; /* from the centre; 0 for none */
} Site;

/* An image operation in the making. */
typedef struct {
    IrImage image;
    IrImageOperands operands;
} ImageAccess;

/* The bytes of a constant aggregate. */
typedef struct {
    uint8_t *bytes;
    uint32_t size;
    uint32_t offset; /* in the shader's constant data; UNSIZED until a load needs it there */
} Table;

/* Points at `address + offset`, or in LAYOUT_SCALARS at `address * step + offset`. */
typedef struct {
    const Type *type; /* of what it points to */
    Table *table;
    union {
        const Site *site;         /* SPACE_INPUT; may be NULL */
        const ImageAccess *texel; /* SPACE_TEXEL */
    };
    IrRef address, object;
    uint32_t offset;
    uint32_t matrix_stride;
    uint16_t step, last_address; /* LAYOUT_SCALARS only */
    uint8_t space, layout, access;
    uint8_t align, skew; /* `align` divides `address - skew` */
    bool row_major;
    uint8_t slots; /* of each descriptor, while `type` is an array of them; otherwise 0 */
} Pointer;

typedef struct Id Id;

/* A variable or a pointer parameter, and what the survey found done through it. */
typedef struct {
    Id *id;
    SpvStorageClass storage;
    uint32_t initializer;
    uint32_t constant; /* the id of the constant that is stored to the whole of it */
    bool written;      /* by any instruction */
    bool varies;       /* it may hold something other than `constant` */
    bool indexed;      /* an array in it has an index that is not constant */
    bool loaded;       /* an image or a sampler is taken from it */
    bool displaced;    /* an input that is interpolated at a sample or an offset */
    bool listed;       /* in the interface of a vertex or fragment entry point */
    bool restricts;    /* the pointers in it are Restrict for the whole shader */
    uint8_t access;    /* of a buffer or an image */
    uint8_t slots;     /* of each element of its binding */
    IrRef object;      /* its slot or its private object, once it has one */
    uint32_t mark;
} Variable;

typedef LIST(Variable *) VariableList;

/* ---- Functions ---- */

typedef struct Function Function;
typedef struct Block Block;
typedef struct Join Join;

struct Block {
    Function *function;
    uint32_t label;
    uint32_t start, after_phis, body_end, terminator; /* word offsets */
    Block *merge, *continue_target;
    Block **successors; /* a switch's default comes first */
    uint32_t successor_count, predecessor_count;
    uint32_t first_write, end_write; /* in the function's `writes` */
    uint8_t hints;
    bool kills; /* its terminator ends the invocation */

    Join *join;                /* set while branches to it leave a construct */
    uint32_t read_in, phis_in; /* the calls that last read it, and gave its phis variables */
    IrVariable first_phi, end_phi;
    uint32_t last_pair; /* where its phis named the last edge taken */
    uint32_t mark, case_index;
};

struct Function {
    uint32_t start;
    bool surveying;
    uint32_t block_count, call_depth;
    Block *entry;
    Block end;                   /* where returns go */
    VariableList parameters;     /* NULL for one that is not a pointer */
    VariableList writes;         /* of Function and Private variables, block by block */
    VariableList private_writes; /* each once, with those of its callees */

    uint32_t calls;
    const Type *result_type;
    IrVariable result;
};

/* ---- Ids ---- */

typedef enum {
    ID_NONE,
    ID_VALUE,
    ID_POINTER,
    ID_CONSTANT, /* becomes a value at its first use */
    ID_VARIABLE, /* a global one: becomes a pointer at its first use */
    ID_TYPE,
    ID_BLOCK,
    ID_FUNCTION,
    ID_GLSL_SET,
    ID_IGNORED_SET,
    ID_UNKNOWN_SET,
} IdKind;

enum {
    ID_IS_CONSTANT = 1 << 0,
    ID_IS_EXACT = 1 << 1,
    ID_IS_WIDE = 1 << 2, /* a 64-bit integer, as the survey saw it */
    ID_ROUNDS_TO_EVEN = 1 << 3,
    ID_ROUNDS_TO_ZERO = 1 << 4,
    ID_IS_RESTRICT = 1 << 5, /* a pointer that was loaded from a variable that `restricts` */
    ID_ROUNDS = ID_ROUNDS_TO_EVEN | ID_ROUNDS_TO_ZERO,
};

struct Id {
    uint8_t kind, flags;
    uint32_t at;          /* the word offset of its definition */
    uint32_t place;       /* see Place */
    uint32_t decorations; /* the newest one's place in the list, plus one */
    const Type *type;
    union {
        const IrRef *scalars;
        const Pointer *pointer;
        Block *block;
        Function *function;
    };
    union {
        Variable *root; /* what a pointer is derived from, if the survey could tell */
        Table *table;   /* of a constant, after the survey */
    };
};

enum { NO_MEMBER = 1 << 16 };

typedef struct {
    SpvDecoration kind;
    uint32_t member, operand, next;
} Decoration;

/* A node of the dominator tree, which grows as blocks are read. Place 0 is the module. */
typedef struct {
    uint32_t parent;
    bool dominates; /* the instruction being read */
} Place;

typedef struct {
    const uint32_t *words;
    uint32_t length, at;
} Instruction;

typedef struct {
    IrBuilder builder;
    Context *context;
    IrShader *shader;
    const lathe_options *options;
    const uint32_t *module;
    uint32_t word_count, id_bound;
    Instruction current;
    int64_t steps_left;

    uint32_t *id_entries; /* by id: its place in `ids`, where 0 stays ID_NONE */
    Id *ids;
    uint32_t id_count;
    LIST(Decoration) decorations;
    VariableList globals;
    uint32_t wide_types[2]; /* the ids of the 64-bit integer types */
    IrRef zero;

    uint32_t entry_point, entry_at, workgroup_size_at;
    WordList id_modes; /* the offsets of the execution modes that must wait for constants */
    bool vulkan_memory_model, surveyed;
    bool non_uniform_indices; /* the module may choose descriptors lane by lane */
    bool writes_memory;       /* buffers, images or physical addresses */
    bool kills, takes_derivatives;
    bool minds_helpers;  /* a killed lane that ran on might hang, fault or be counted */
    uint8_t float_flags; /* the IR flags of every float operation */
    uint8_t buffer_access, image_access; /* the strictest of any buffer, and of any image */

    LIST(Port) ports;
    uint32_t output_count; /* the first ports are the outputs, and the first variables hold them */

    Function *entry;
    uint32_t hoisted_demote; /* the word offset of one that was emitted before its branch */
    LIST(Place) places;
    uint32_t place, nesting, open_loops, mark;
    LIST(Block *) region;
} Reader;

#endif
