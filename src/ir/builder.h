/* Appends instructions, and folds, simplifies and value-numbers each one on the way, so that junk
 * never exists. What comes back may be an older value or a constant.
 *
 * Variables turn assignments into SSA: the builder makes their phis where control joins.
 * After an `exit` nothing may be built until ir_else or ir_end makes `reachable` true again.
 */
#ifndef IR_BUILDER_H
#define IR_BUILDER_H

#include "ir/ir.h"

typedef uint32_t IrVariable;
typedef uint32_t IrLabel; /* names an open block or loop */

typedef struct {
    IrId id;
    IrId last_asked; /* where it was built or last reused */
    uint32_t hash;
    uint32_t next; /* the place of the next in the bucket, plus one */
} IrNumbered;

typedef struct IrVariableState IrVariableState;
typedef struct IrAssignment IrAssignment;
typedef struct IrEdge IrEdge;
typedef struct IrOpenConstruct IrOpenConstruct;

typedef struct IrBuilder IrBuilder;

struct IrBuilder {
    IrShader *shader;
    IrCode code;
    bool reachable;
    uint8_t flags;       /* given to what ir_op1 and its relatives build, such as IR_EXACT */
    unsigned rule_depth; /* how many rules are building their results */
    uint32_t origin;     /* of what is being built, if the shader `has_origins` */

    /* If set, it is offered what the rules leave, and returns a replacement or 0. */
    IrRef (*lower)(IrBuilder *b, const IrInstr *instr);

    /* The values that dominate this place, oldest first. */
    LIST(IrNumbered) numbered;
    uint32_t *buckets, bucket_count;
    /* By space, with buffers as global memory: a load before this id may be out of date. */
    IrId last_write[IR_SPACE_CONSTANT + 1];

    LIST(IrVariableState) variables;
    LIST(IrAssignment) trail;   /* values to restore when a construct ends */
    LIST(IrAssignment) changes; /* of all edges */
    LIST(IrEdge) edges;
    LIST(IrOpenConstruct) open;
    WordList merged, merged_sources;
    uint32_t serial;
};

/* `expected` is a guess at the number of instructions. */
void ir_builder_begin(IrBuilder *b, IrShader *shader, uint32_t expected);
/* Makes what was built the shader's code. */
void ir_builder_finish(IrBuilder *b);

/* For a shader that `has_origins`: where all that is built from now on comes from. */
void ir_set_origin(IrBuilder *b, uint32_t origin);

/* ---- Looking at values. A pointer stays readable while more is built. ---- */

static inline const IrInstr *ir_def(const IrBuilder *b, IrRef ref)
{
    return ir_definition(b->shader, &b->code, ref);
}

static inline unsigned ir_bits(const IrBuilder *b, IrRef ref)
{
    return ir_def(b, ref)->bits;
}

/* An estimate, good only for choices between forms that are all correct. */
static inline unsigned ir_seems_divergent(const IrBuilder *b, IrRef ref)
{
    return b->code.instrs.items[ir_id(ref)].flags & IR_DIVERGENT;
}

static inline uint64_t ir_value(const IrBuilder *b, IrRef constant)
{
    return ir_pooled(b->shader, constant)->constant;
}

static inline bool ir_is_value(const IrBuilder *b, IrRef ref, uint64_t value)
{
    return ir_is_constant(ref) && ir_value(b, ref) == value;
}

/* One lane of a reference, as a scalar. It looks through `vec`. A constant fills every lane. */
static inline IrRef ir_component(const IrBuilder *b, IrRef ref, unsigned lane)
{
    if (ir_is_constant(ref))
        return ref;
    const IrInstr *def = &b->code.instrs.items[ir_id(ref)];
    unsigned component = lane ? ir_swizzle(ref, lane) : ref & 15;
    return def->op == IR_VEC ? def->src[component] : (ref & ~IR_REF_SWIZZLE) | component;
}

/* ---- Values ---- */

/* Any instruction but control and phis. `source_count` must be set, and unused sources 0. */
IrRef ir_emit(IrBuilder *b, const IrInstr *instr);
/* The same, from an instruction that it may change. That spares a copy. */
IrRef ir_emit_draft(IrBuilder *b, IrInstr *instr);
/* The same with no folding, rules or numbering. */
IrRef ir_append(IrBuilder *b, const IrInstr *instr);

/* A scalar of the given size, from as many of the sources as the opcode takes. */
IrRef ir_op(IrBuilder *b, IrOp op, unsigned bits, IrRef x, IrRef y, IrRef z);
/* These take the size from the opcode's table row and the sources. */
IrRef ir_op3(IrBuilder *b, IrOp op, IrRef x, IrRef y, IrRef z);

static inline IrRef ir_select(IrBuilder *b, IrRef condition, IrRef chosen, IrRef other)
{
    return ir_op3(b, IR_SELECT, condition, chosen, other);
}

static inline IrRef ir_op2(IrBuilder *b, IrOp op, IrRef x, IrRef y)
{
    return ir_op3(b, op, x, y, 0);
}

static inline IrRef ir_op1(IrBuilder *b, IrOp op, IrRef x)
{
    return ir_op3(b, op, x, 0, 0);
}

static inline IrRef ir_convert(IrBuilder *b, IrOp op, unsigned bits, IrRef x)
{
    return ir_op(b, op, bits, x, 0, 0);
}

static inline IrRef ir_constant(IrBuilder *b, unsigned bits, uint64_t value)
{
    return ir_pool_constant(b->shader, bits, value);
}

static inline IrRef ir_word(IrBuilder *b, uint32_t value)
{
    return ir_constant(b, 32, value);
}

IrRef ir_float(IrBuilder *b, unsigned bits, double value);
/* `x op constant`, the constant having the size that the opcode wants there. */
IrRef ir_op_constant(IrBuilder *b, IrOp op, IrRef x, uint64_t constant);
/* Extends, truncates or does nothing. */
IrRef ir_resize(IrBuilder *b, IrRef x, unsigned bits, bool is_signed);
/* One to four scalars as a vector: a swizzle if they come from one value, else a `vec`. */
IrRef ir_vec(IrBuilder *b, const IrRef *scalars, unsigned count);

/* ---- Control ---- */

/* Takes IR_HINT flags. The caller deals with a constant condition, by building one arm alone. */
void ir_if(IrBuilder *b, IrRef condition, unsigned hints);
void ir_else(IrBuilder *b);
IrLabel ir_block(IrBuilder *b);
IrLabel ir_loop(IrBuilder *b, unsigned hints);
void ir_exit(IrBuilder *b, IrLabel target);
/* Closes the innermost `if`, block or loop. */
void ir_end(IrBuilder *b);

/* ---- Variables ---- */

/* Starts undefined. Successive calls give consecutive numbers. */
IrVariable ir_variable(IrBuilder *b, unsigned bits, unsigned components);
IrRef ir_read(IrBuilder *b, IrVariable variable);
void ir_write(IrBuilder *b, IrVariable variable, IrRef value);
/* Must directly follow ir_loop, once or more for each older variable that the loop may write. */
void ir_carry(IrBuilder *b, IrVariable variable);
/* Promises that it is not used again, which spares its phis. */
void ir_forget(IrBuilder *b, IrVariable variable);

/* Stops it from offering any load so far of memory that can be written. */
void ir_hide_loads(IrBuilder *b);
/* Stops value numbering from offering the values numbered since `numbered.count` was `mark`. */
void ir_hide_values(IrBuilder *b, uint32_t mark);

#endif
