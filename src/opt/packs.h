/* The vectoriser's plan: which scalars become the lanes of one instruction. */
#ifndef OPT_PACKS_H
#define OPT_PACKS_H

#include "ir/ir.h"

/* Stands where its earliest member stood. Its phis all follow one marker. */
typedef struct {
    IrId members[4];
    IrId leader;
    uint8_t count;
    uint32_t cluster; /* packs that feed each other are kept or dropped together */
    int32_t gain;     /* instructions saved: by the whole cluster, at its root */
} Pack;

typedef struct {
    LIST(Pack) packs;  /* the first stands for none */
    uint32_t *pack_of; /* by id */
    uint32_t merged;
} PackPlan;

PackPlan opt_plan_packs(const IrShader *shader, const uint32_t *uses);

/* How many lanes of this size one register holds. */
static inline unsigned opt_register_lanes(const IrTarget *target, unsigned bits)
{
    return bits == 16 ? target->packed_16_bit_width : bits == 32 ? target->vector_32_bit_width : 0;
}

/* How many instructions like this scalar one the target does at once. Under 2 means only one. */
static inline unsigned opt_vector_width(const IrTarget *target, const IrInstr *instr)
{
    unsigned lanes = instr->components == 1 ? opt_register_lanes(target, instr->bits) : 0;
    if (!lanes || instr->op == IR_PHI)
        return lanes;
    const IrOpInfo *info = &ir_ops[instr->op];
    bool is_uniform_in_size = info->result == 'n' && !info->sources[strspn(info->sources, "n")];
    return info->properties & IR_IS_ALU && instr->op != IR_MOV && is_uniform_in_size &&
                   target->is_vector_op(instr->op, instr->bits)
               ? lanes
               : 0;
}

/* The word whose half a 16-bit value is, or 0. */
static inline IrRef opt_word_of_half(const IrShader *shader, const IrCode *code, IrRef ref)
{
    const IrInstr *def = ir_definition(shader, code, ref);
    bool is_half = (def->op == IR_TRUNC || def->op == IR_HIGH_HALF) && def->bits == 16 &&
                   def->components == 1 && ir_definition(shader, code, def->src[0])->bits == 32;
    return is_half ? def->src[0] : 0;
}

static inline unsigned opt_lane_in(const Pack *pack, IrId member)
{
    unsigned lane = 0;
    while (pack->members[lane] != member)
        lane++;
    return lane;
}

#endif
