/* A random program: a tree of statements, whose expressions are SPIR-V operations. */
#ifndef RANDOM_PROGRAM_H
#define RANDOM_PROGRAM_H

#include "interface.h"

typedef enum { VOID, BOOL, U8, U16, U32, U64, F16, F32, F64, SCALAR_COUNT } Scalar;

/* Shapes 2 to 4 are vectors. A pair is a struct of two; a split, a fraction and its exponent. */
enum { SHAPE_SCALAR = 1, SHAPE_PAIR = 5, SHAPE_SPLIT, SHAPE_COUNT };

typedef struct {
    uint8_t scalar, shape;
} Type;

static inline Type scalar_type(Scalar scalar)
{
    return (Type){scalar, SHAPE_SCALAR};
}

static inline unsigned scalar_bits(Scalar scalar)
{
    return scalar <= BOOL ? scalar : scalar <= U64 ? 8U << (scalar - U8) : 16U << (scalar - F16);
}

static inline unsigned type_bytes(Type type)
{
    return type.shape * scalar_bits(type.scalar) / 8;
}

/* What a program may use. A scalar's bit is 1 << Scalar. */
enum {
    BOOLS = 1 << BOOL,
    BYTES = 1 << U8,
    SHORTS = 1 << U16,
    WORDS = 1 << U32,
    LONGS = 1 << U64,
    HALVES = 1 << F16,
    SINGLES = 1 << F32,
    DOUBLES = 1 << F64,
    INTEGERS = BYTES | SHORTS | WORDS | LONGS,
    REALS = HALVES | SINGLES | DOUBLES,
    NUMBERS = INTEGERS | REALS,
    SCALARS = NUMBERS | BOOLS,

    SUBGROUPS = 1 << 9,
    SHARED_MEMORY = 1 << 10,
    STORES = 1 << 11,
    ATOMICS = 1 << 12,
    LONG_ATOMICS = 1 << 13,
    ADDRESSES = 1 << 14,
    ARRAYS = 1 << 15,
    PROMISES = 1 << 16, /* that Lathe makes and Vulkan does not, such as a fused Fma */
    COMPUTE = 1 << 17,  /* these three by lathe_stage */
    VERTEX = 1 << 18,
    FRAGMENT = 1 << 19,
    DENORMALS = 1 << 20, /* of 32 bits; only a module has this one */
    QUADS = 1 << 21,     /* derivatives, with helpers that run on */
    BUFFER_ARRAYS = 1 << 22,
    ALL_FEATURES = (1 << 23) - 1,
};

typedef enum {
    SPACE_INPUT,
    SPACE_REALS,
    SPACE_SMALL,
    SPACE_CHOSEN, /* a buffer of the array, then an index */
    SPACE_BLOCK,
    SPACE_ROWS,
    SPACE_RESULTS,
    SPACE_TOTALS,
    SPACE_PUSH,
    SPACE_SHARED,
    SPACE_PRIVATE,
    SPACE_ATTRIBUTE, /* these three are whole variables, named by a constant */
    SPACE_OUTPUT,
    SPACE_BUILT_IN,
    SPACE_FAR, /* its index is an address */
    SPACE_COUNT
} Space;

typedef enum {
    NODE_CONSTANT,
    NODE_OPERATION,
    NODE_LANES,    /* a vector of its child in each lane */
    NODE_LITERAL,  /* an operand that is not an id */
    NODE_VARIABLE, /* these two are pointers to their type */
    NODE_ELEMENT,  /* index */
    NODE_BLOCK,
    NODE_IF,     /* condition, then, else */
    NODE_LOOP,   /* test, body, step */
    NODE_SWITCH, /* selector, then arms that fall through; `values[0]` shifts their labels */
    NODE_CALL,   /* the body of a function */
    NODE_BREAK,  /* from the loop */
    NODE_LEAVE,  /* from the switch */
    NODE_CONTINUE,
    NODE_RETURN,
    NODE_KILL,
} NodeKind;

enum { EXTENDED = 1 << 15 }; /* added to an opcode of GLSL.std.450 */
enum { MAX_LANES = 4, MAX_VARIABLES = 256 };

typedef struct Node Node;

/* Vector code is one store, done for several lanes. The leaves differ by lane. */
struct Node {
    NodeKind kind;
    Type type;
    uint32_t op;                /* an opcode, a Space, or a construct's hint */
    uint32_t lanes;             /* of a store */
    uint64_t values[MAX_LANES]; /* a constant, a literal or a variable's number */
    bool is_loose;              /* without NoContraction; of a loop, tested at its end */
    LIST(Node *) children;
    uint32_t id, stamp; /* the emitter's */
};

typedef struct {
    lathe_stage stage;
    uint32_t features;
    uint32_t size[3];
    uint32_t float_mode; /* an execution mode for every float size, or 0 */
    Node *body;
} Program;

/* generate.c. The program keeps within `features`, and is the same for the same arguments. */
Program generate(Context *context, uint64_t seed, uint32_t features);
/* The other stage of a draw, which hands on the position or the outputs. */
Program generate_partner(Context *context, lathe_stage stage);

/* emit.c */
WordList emit(Context *context, const Program *program);

/* reduce.c. Keeps each simplification after which `still_fails` holds. */
void reduce(Context *context, Program *program, bool (*still_fails)(const Program *, void *),
            void *user);

#endif
