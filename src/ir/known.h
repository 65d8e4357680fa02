/* What is known of a value's bits and range. The builder works it out once, as it appends. */
#ifndef IR_KNOWN_H
#define IR_KNOWN_H

#include "ir/builder.h"

static inline IrKnown ir_nothing_known(unsigned bits)
{
    uint32_t all = (uint32_t)((1ULL << min_u32(bits, 32)) - 1);
    return (IrKnown){all, all};
}

static inline IrKnown ir_known_either(IrKnown a, IrKnown b)
{
    return (IrKnown){a.possible | b.possible, max_u32(a.max, b.max)};
}

/* Says nothing of a 64-bit value. */
static inline IrKnown ir_known_of(const IrInstr *def)
{
    if (ir_op_is(def->op, IR_IS_PURE) || def->op == IR_PHI)
        return def->known;
    if ((def->op == IR_CONSTANT || def->op == IR_UNDEF) && def->bits <= 32)
        return (IrKnown){(uint32_t)def->constant, (uint32_t)def->constant};
    return ir_nothing_known(def->bits);
}

static inline IrKnown ir_known(const IrBuilder *b, IrRef ref)
{
    return ir_known_of(ir_def(b, ref));
}

IrKnown ir_bound_integer(const IrBuilder *b, const IrInstr *instr);

/* For a pure instruction whose sources are built. */
static inline IrKnown ir_compute_known(const IrBuilder *b, const IrInstr *instr)
{
    bool is_opaque = ir_op_is(instr->op, IR_IS_FLOAT) || instr->op >= IR_VIEW_INDEX ||
                     instr->bits == 1 || instr->bits > 32;
    return is_opaque ? ir_nothing_known(instr->bits) : ir_bound_integer(b, instr);
}

#endif
