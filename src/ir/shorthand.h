/* Small expressions that the reader, the rules and the passes all build. */
#ifndef IR_SHORTHAND_H
#define IR_SHORTHAND_H

#include "ir/builder.h"

/* ---- Integers ---- */

static inline IrRef integer_like(IrBuilder *b, IrRef model, uint64_t value)
{
    return ir_constant(b, ir_bits(b, model), value);
}

static inline IrRef bool_to_integer(IrBuilder *b, IrRef condition, unsigned bits)
{
    return ir_select(b, condition, ir_constant(b, bits, 1), ir_constant(b, bits, 0));
}

static inline IrRef integer_negate(IrBuilder *b, IrRef x)
{
    return ir_op2(b, IR_ISUB, integer_like(b, x, 0), x);
}

static inline IrRef clamp_signed(IrBuilder *b, IrRef x, int64_t low, int64_t high)
{
    return ir_op_constant(b, IR_IMIN, ir_op_constant(b, IR_IMAX, x, low), high);
}

/* One value from a power of two of equal parts, the lowest first. */
static inline IrRef join_all(IrBuilder *b, const IrRef *parts, unsigned count)
{
    if (count == 1)
        return parts[0];
    IrRef low = join_all(b, parts, count / 2);
    return ir_op2(b, IR_JOIN, low, join_all(b, parts + count / 2, count / 2));
}

/* ---- Floats ---- */

static inline IrRef float_like(IrBuilder *b, IrRef model, double value)
{
    return ir_float(b, ir_bits(b, model), value);
}

static inline IrRef float_op(IrBuilder *b, IrOp op, IrRef x, double constant)
{
    return ir_op2(b, op, x, float_like(b, x, constant));
}

static inline IrRef float_add(IrBuilder *b, IrRef x, IrRef y)
{
    return ir_op2(b, IR_FADD, x, y);
}

static inline IrRef float_subtract(IrBuilder *b, IrRef x, IrRef y)
{
    return float_add(b, x, ir_op1(b, IR_FNEG, y));
}

static inline IrRef float_multiply(IrBuilder *b, IrRef x, IrRef y)
{
    return ir_op2(b, IR_FMUL, x, y);
}

static inline IrRef float_resize(IrBuilder *b, IrRef x, unsigned bits)
{
    return ir_bits(b, x) == bits ? x : ir_convert(b, IR_F2F, bits, x);
}

/* ---- Lanes and control ---- */

static inline IrRef active_lanes(IrBuilder *b)
{
    return ir_op1(b, IR_BALLOT, ir_constant(b, 1, true));
}

static inline void exit_if(IrBuilder *b, IrRef condition, IrLabel target)
{
    ir_if(b, condition, 0);
    ir_exit(b, target);
    ir_end(b);
}

#endif
