/* What is known of a value's bits and range. The builder works it out once, as it appends. */
#ifndef IR_KNOWN_H
#define IR_KNOWN_H

#include "ir/builder.h"

static inline IrKnown ir_nothing_known(unsigned bits)
{
    return (IrKnown){(uint32_t)low_mask(bits), (uint32_t)low_mask(bits)};
}

static inline IrKnown ir_known_either(IrKnown a, IrKnown b)
{
    return (IrKnown){a.possible | b.possible, max_u32(a.max, b.max)};
}

/* Says nothing of a 64-bit value. */
static inline IrKnown ir_known_of(const IrInstr *def)
{
    if (def->op == IR_CONSTANT || def->op == IR_UNDEF)
        return def->bits > 32 ? ir_nothing_known(32)
                              : (IrKnown){(uint32_t)def->constant, (uint32_t)def->constant};
    return def->op == IR_PHI || ir_op_is(def->op, IR_IS_PURE) ? def->known
                                                              : ir_nothing_known(def->bits);
}

static inline IrKnown ir_known(const IrBuilder *b, IrRef ref)
{
    return ir_known_of(ir_def(b, ref));
}

/* For a pure instruction whose sources are built. */
IrKnown ir_compute_known(const IrBuilder *b, const IrInstr *instr);

#endif
