/* The vectoriser's plan: which scalars become the lanes of one instruction. */
#ifndef OPT_PACKS_H
#define OPT_PACKS_H

#include "ir/ir.h"

/* Stands where its earliest member stood. Its phis all follow one marker. */
typedef struct {
    IrId members[4];
    IrId leader;
    IrRef built; /* unless it is of phis. The leader's own entry may become a settled condition */
    uint8_t count;
    uint32_t cluster; /* packs that feed each other are kept or dropped together */
    int32_t gain;     /* instructions saved: by the whole cluster, at its root */
} Pack;

/* The lanes of a dot product's two sources. */
typedef struct {
    IrRef sides[2][4];
} Dot;

/* Planning edits the code. A planned dot product has no sources, and its payload indexes `dots`. */
typedef struct {
    LIST(Dot) dots;
    LIST(Pack) packs;  /* the first stands for none */
    uint32_t *pack_of; /* by id */
    uint32_t merged;
} PackPlan;

PackPlan opt_plan_packs(const IrShader *shader, uint32_t *uses);

/* An empty one if it is in none. */
static inline Pack *opt_pack_of(const PackPlan *plan, IrId id)
{
    return &plan->packs.items[plan->pack_of[id]];
}

static inline const Dot *opt_planned_dot(const PackPlan *plan, const IrInstr *instr)
{
    return ir_is_float_dot(instr->op) && !instr->source_count ? &plan->dots.items[instr->payload]
                                                              : NULL;
}

/* How many lanes of this size one register holds. */
static inline unsigned opt_register_lanes(const IrTarget *target, unsigned bits)
{
    if (target->has_write_masks)
        return bits <= 32 ? target->vector_32_bit_width : 0;
    return bits == 16 ? target->packed_16_bit_width : bits == 32 ? target->vector_32_bit_width : 0;
}

/* How many instructions like this scalar one the target does at once. Under 2 means only one. */
static inline unsigned opt_vector_width(const IrTarget *target, const IrInstr *instr)
{
    unsigned lanes = instr->components == 1 ? opt_register_lanes(target, instr->bits) : 0;
    if (!lanes || instr->op == IR_PHI)
        return lanes;
    const IrOpInfo *info = &ir_ops[instr->op];
    bool fits = target->has_write_masks ||
                (info->result == 'n' && !info->sources[strspn(info->sources, "n")]);
    return info->properties & IR_IS_ALU && instr->op != IR_MOV && fits &&
                   target->is_vector_op(instr->op, instr->bits)
               ? lanes
               : 0;
}

/* A home names the register that a value is in: swizzles within it are free. It is a reference to
 * the first lane, or else has these marks. */
#define HOME_OF_CONSTANTS IR_REF_POOLED
enum {
    HOME_OF_HALVES = 1 << 4,
    HOME_OF_ATTRIBUTE = 1 << 5,
    HOME_OF_UNIFORM = 1 << 6,
    HOME_NEGATED = 1 << 7,
    HOME_ABSOLUTE = 1 << 8,
};

/* Of a scalar that is in no pack. */
IrRef opt_home_of(const IrShader *shader, const IrCode *code, IrRef ref);

/* Takes off the negations and absolute values that a vector's user applies for free, and gives
 * their marks. */
static inline unsigned opt_strip_signs(const IrTarget *target, const IrCode *code, IrRef *ref)
{
    unsigned marks = 0;
    for (const IrInstr *def; target->has_write_masks; *ref = def->src[0]) {
        def = &code->instrs.items[ir_id(*ref)];
        if ((def->op != IR_FNEG && def->op != IR_FABS) || def->components > 1)
            break;
        if (!(marks & HOME_ABSOLUTE))
            marks ^= def->op == IR_FNEG ? HOME_NEGATED : HOME_ABSOLUTE;
    }
    return marks;
}

/* Whether, given write masks, it can be computed straight into any lane of any register. */
static inline bool opt_is_placeable(const IrInstr *instr)
{
    return instr->components == 1 && (ir_op_is(instr->op, IR_IS_ALU) || ir_is_float_dot(instr->op));
}

/* A load that gives the same wherever it stands. */
static inline bool opt_is_uniform_load(const IrShader *shader, const IrInstr *instr)
{
    return instr->op == IR_LOAD && instr->bits == 32 && ir_is_constant(instr->src[0]) &&
           (instr->access.space == IR_SPACE_PUSH || ir_is_checked_load(shader, instr));
}

static inline unsigned opt_lane_in(const Pack *pack, IrId member)
{
    unsigned lane = 0;
    while (pack->members[lane] != member)
        lane++;
    return lane;
}

#endif
