/* Shorthand for the arithmetic that the IR lacks. */
#ifndef SPIRV_EXPAND_H
#define SPIRV_EXPAND_H

#include "base/float.h"
#include "ir/shorthand.h"
#include "spirv/model.h"

/* x * y + z. Where the combiner would only fuse the two later, they are never built apart. */
static inline IrRef float_multiply_add(IrBuilder *b, IrRef x, IrRef y, IrRef z)
{
    Switches *switches = b->shader->switches;
    IrOp addend = ir_def(b, z)->op;
    bool meets_no_rule = !ir_is_constant(x | y) && (addend == IR_FMUL || addend == IR_FFMA) &&
                         !ir_is_constant(ir_def(b, z)->src[1]);
    if (!meets_no_rule || b->flags & IR_EXACT || switches->off[SWITCH_CONTRACT])
        return float_add(b, z, float_multiply(b, x, y));
    switches->fired[SWITCH_CONTRACT]++;
    return ir_op(b, IR_FFMA, ir_bits(b, x), x, y, z);
}

static inline IrRef number_resize(IrBuilder *b, IrRef x, unsigned bits, TypeKind kind,
                                  bool is_signed)
{
    return kind == TYPE_FLOAT ? float_resize(b, x, bits) : ir_resize(b, x, bits, is_signed);
}

/* A reciprocal within 1 ULP and a rounded product stay within Vulkan's 2.5 ULP. */
static inline IrRef float_divide(IrBuilder *b, IrRef x, IrRef y)
{
    unsigned bits = ir_bits(b, x);
    if (bits == 64)
        return ir_op2(b, IR_FDIV, x, y);
    double divisor = ir_is_constant(y) ? float_to_double(ir_value(b, y), bits) : 0;
    if (!(divisor < 0 || divisor > 0))
        return float_multiply(b, x, ir_op1(b, IR_FRCP, y));
    if (ir_is_constant(x))
        return ir_float(b, bits, float_to_double(ir_value(b, x), bits) / divisor);
    return float_op(b, IR_FMUL, x, 1 / divisor);
}

static inline IrRef float_sign(IrBuilder *b, IrRef x)
{
    IrRef zero = float_like(b, x, 0);
    IrRef not_positive = ir_select(b, ir_op2(b, IR_FLT, x, zero), float_like(b, x, -1), x);
    return ir_select(b, ir_op2(b, IR_FLT, zero, x), float_like(b, x, 1), not_positive);
}

static inline IrRef float_is_infinite(IrBuilder *b, IrRef x)
{
    return float_op(b, IR_FEQ, ir_op1(b, IR_FABS, x), __builtin_inf());
}

#endif
