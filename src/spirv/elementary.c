/* Builds the elementary functions from the IR's few approximations, within Vulkan's bounds. */
#include "spirv/reader.h"

#include "spirv/expand.h"

#include <spirv/unified1/GLSL.std.450.h>

static const double pi = 3.14159265358979323846;
static const double ln_2 = 0.69314718055994530942;

static IrRef of_angle(IrBuilder *b, IrOp op, IrRef radians)
{
    bool as_given = b->shader->target->angles_in_radians;
    return ir_op1(b, op, as_given ? radians : float_op(b, IR_FMUL, radians, 0.5 / pi));
}

/* e to the power of `factor * x`. */
static IrRef exponential(IrBuilder *b, IrRef x, double factor)
{
    return ir_op1(b, IR_FEXP2, float_op(b, IR_FMUL, x, factor / ln_2));
}

static IrRef logarithm(IrBuilder *b, IrRef x, double factor)
{
    return float_op(b, IR_FMUL, ir_op1(b, IR_FLOG2, x), factor * ln_2);
}

/* A whole power is a few multiplications, if those are no more than the three steps of any other.
 * The writers of such powers often expect a negative base to work. */
static IrRef power(IrBuilder *b, IrRef base, IrRef exponent)
{
    double known =
        ir_is_constant(exponent) ? float_to_double(ir_value(b, exponent), ir_bits(b, base)) : 0;
    unsigned whole = known >= 1 && known <= 8 ? (unsigned)known : 0;
    if (!whole || whole != known || highest_bit(whole) + count_bits(whole) - 1 > 3)
        return ir_op1(b, IR_FEXP2, float_multiply(b, ir_op1(b, IR_FLOG2, base), exponent));
    IrRef result = base;
    for (unsigned bit = highest_bit(whole); bit--;) {
        result = float_multiply(b, result, result);
        result = whole >> bit & 1 ? float_multiply(b, result, base) : result;
    }
    return result;
}

static IrRef subtract_from(IrBuilder *b, double constant, IrRef x)
{
    return float_subtract(b, float_like(b, x, constant), x);
}

/* `magnitude` must not be negative. */
static IrRef with_sign_of(IrBuilder *b, IrRef magnitude, IrRef x)
{
    return ir_op2(b, IR_OR, magnitude, ir_op_constant(b, IR_AND, x, ~low_mask(ir_bits(b, x) - 1)));
}

/* ---- Inverse trigonometry ---- */

/* The angle whose tangent is `ratio`, or its inverse if `is_steep`. The polynomial is the minimax
 * fit of atan(t) / t in t squared over [0, 1], with a relative error of 5.1e-6. */
static IrRef first_quadrant_angle(IrBuilder *b, IrRef ratio, IrRef is_steep)
{
    static const double terms[] = {-0.0139550750, 0.0587701955,  -0.1225149664,
                                   0.1961830796,  -0.3330889990, 1};
    IrRef square = float_multiply(b, ratio, ratio);
    IrRef sum = float_like(b, ratio, terms[0]);
    for (unsigned i = 1; i < COUNT_OF(terms); i++)
        sum = ir_op3(b, IR_FFMA, sum, square, float_like(b, ratio, terms[i]));
    IrRef angle = float_multiply(b, sum, ratio);
    return ir_select(b, is_steep, subtract_from(b, pi / 2, angle), angle);
}

/* The angle of a point at (|x|, |y|), where the larger is neither 0 nor huge. */
static IrRef angle_of_point(IrBuilder *b, IrRef y, IrRef x)
{
    IrRef rise = ir_op1(b, IR_FABS, y);
    IrRef run = ir_op1(b, IR_FABS, x);
    IrRef is_steep = ir_op2(b, IR_FLT, run, rise);
    IrRef smaller = ir_select(b, is_steep, run, rise);
    return first_quadrant_angle(b, float_divide(b, smaller, ir_select(b, is_steep, rise, run)),
                                is_steep);
}

static IrRef mirror_if_negative(IrBuilder *b, IrRef angle, IrRef x)
{
    return ir_select(b, float_op(b, IR_FLT, x, 0), subtract_from(b, pi, angle), angle);
}

static IrRef arc_tangent_2(IrBuilder *b, IrRef y, IrRef x)
{
    IrRef rise = ir_op1(b, IR_FABS, y);
    IrRef run = ir_op1(b, IR_FABS, x);
    IrRef smaller = ir_op2(b, IR_FMIN, run, rise);
    IrRef larger = ir_op2(b, IR_FMAX, run, rise);
    /* The reciprocal of a huge number would be a denormal. */
    IrRef scale = ir_select(b, float_op(b, IR_FGE, larger, 0x1p64), float_like(b, x, 0.25),
                            float_like(b, x, 1));
    IrRef scaled = float_multiply(b, smaller, scale);
    IrRef ratio = float_divide(b, scaled, float_multiply(b, larger, scale));
    /* Two infinities give a NaN, which the minimum makes 1. Two zeros should give 0. */
    ratio = ir_select(b, float_op(b, IR_FEQ, smaller, 0), smaller, float_op(b, IR_FMIN, ratio, 1));
    IrRef angle = first_quadrant_angle(b, ratio, ir_op2(b, IR_FLT, run, rise));
    return with_sign_of(b, mirror_if_negative(b, angle, x), y);
}

/* The other side of a right triangle whose hypotenuse is 1. */
static IrRef other_side(IrBuilder *b, IrRef x)
{
    return ir_op1(b, IR_FSQRT, ir_op3(b, IR_FFMA, ir_op1(b, IR_FNEG, x), x, float_like(b, x, 1)));
}

/* ---- Hyperbolic functions ---- */

/* Halving in the exponent keeps the result finite for as long as it should be. */
static IrRef half_exponential(IrBuilder *b, IrRef x, double factor)
{
    return ir_op1(b, IR_FEXP2,
                  ir_op3(b, IR_FFMA, x, float_like(b, x, factor / ln_2), float_like(b, x, -1)));
}

/* As 1 - 2 / (exp(2x) + 1), which has no infinity over infinity. */
static IrRef hyperbolic_tangent(IrBuilder *b, IrRef x)
{
    IrRef share = ir_op1(b, IR_FRCP, float_op(b, IR_FADD, exponential(b, x, 2), 1));
    return ir_op3(b, IR_FFMA, share, float_like(b, x, -2), float_like(b, x, 1));
}

/* log(x + sqrt(x * x + addend)), also where the square would overflow. */
static IrRef hyperbolic_area(IrBuilder *b, IrRef x, double addend)
{
    IrRef root = ir_op1(b, IR_FSQRT, ir_op3(b, IR_FFMA, x, x, float_like(b, x, addend)));
    root = ir_select(b, float_op(b, IR_FGE, x, 0x1p60), x, root);
    return logarithm(b, float_add(b, x, root), 1);
}

static IrRef in_single_precision(IrBuilder *b, uint32_t opcode, IrRef x, IrRef y)
{
    switch (opcode) {
    case GLSLstd450Asin: return with_sign_of(b, angle_of_point(b, x, other_side(b, x)), x);
    case GLSLstd450Acos: return mirror_if_negative(b, angle_of_point(b, other_side(b, x), x), x);
    case GLSLstd450Atan: return with_sign_of(b, angle_of_point(b, x, float_like(b, x, 1)), x);
    case GLSLstd450Atan2: return arc_tangent_2(b, x, y);
    case GLSLstd450Sinh:
    case GLSLstd450Cosh: {
        IrRef rising = half_exponential(b, x, 1);
        IrRef falling = half_exponential(b, x, -1);
        return float_add(b, rising,
                         opcode == GLSLstd450Sinh ? ir_op1(b, IR_FNEG, falling) : falling);
    }
    case GLSLstd450Tanh: return hyperbolic_tangent(b, x);
    case GLSLstd450Asinh: return with_sign_of(b, hyperbolic_area(b, ir_op1(b, IR_FABS, x), 1), x);
    case GLSLstd450Acosh: return hyperbolic_area(b, x, -1);
    default: {
        IrRef above = float_op(b, IR_FADD, x, 1);
        return logarithm(b, float_divide(b, above, subtract_from(b, 1, x)), 0.5);
    }
    }
}

IrRef spirv_elementary(IrBuilder *b, uint32_t opcode, IrRef x, IrRef y)
{
    switch (opcode) {
    case GLSLstd450Radians: return float_op(b, IR_FMUL, x, pi / 180);
    case GLSLstd450Degrees: return float_op(b, IR_FMUL, x, 180 / pi);
    case GLSLstd450Sin: return of_angle(b, IR_FSIN, x);
    case GLSLstd450Cos: return of_angle(b, IR_FCOS, x);
    case GLSLstd450Tan: {
        IrRef sine = of_angle(b, IR_FSIN, x);
        return float_divide(b, sine, of_angle(b, IR_FCOS, x));
    }
    case GLSLstd450Pow: return power(b, x, y);
    case GLSLstd450Exp: return exponential(b, x, 1);
    case GLSLstd450Log: return logarithm(b, x, 1);
    case GLSLstd450Exp2: return ir_op1(b, IR_FEXP2, x);
    case GLSLstd450Log2: return ir_op1(b, IR_FLOG2, x);
    default: {
        IrRef wide = float_resize(b, x, 32);
        IrRef result = in_single_precision(b, opcode, wide, y ? float_resize(b, y, 32) : 0);
        return float_resize(b, result, ir_bits(b, x));
    }
    }
}
