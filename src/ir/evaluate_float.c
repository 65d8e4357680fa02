/* The float opcodes, computed in doubles with only the operations that IEEE 754 defines exactly.
 *
 * A narrow result is rounded once: the double holds it exactly, or else is rounded to odd, which
 * keeps the later rounding right in either mode.
 */
#include "ir/evaluate.h"

#include <math.h>

#include "base/float.h"

static const double LN_2 = 0.6931471805599453;
static const double TURN = 6.283185307179586;
enum { SERIES_TERMS = 24, WIDEST_SCALE = 4096 };

/* ---- Exact operations ---- */

static double add_to_odd(double x, double y)
{
    double sum = x + y;
    double y_part = sum - x;
    double error = (x - (sum - y_part)) + (y - y_part);
    if (!isfinite(sum) || error == 0)
        return sum;
    uint64_t pattern = float_from_double(sum, 64, ROUND_NEAREST_EVEN);
    return float_to_double((pattern - ((error < 0) != (sum < 0))) | 1, 64);
}

static double integer_to_double(uint64_t value, unsigned bits, Rounding rounding)
{
    if (!(value >> 53) || (bits == 64 && rounding == ROUND_NEAREST_EVEN))
        return (double)value;
    uint64_t dropped = low_mask(highest_bit(value) - 52);
    uint64_t odd = bits < 64 && value & dropped ? dropped + 1 : 0;
    return (double)((value & ~dropped) | odd);
}

static uint64_t double_to_integer(double x, unsigned bits, bool is_signed)
{
    double limit = ldexp(1, (int)(bits - is_signed));
    if (x >= limit)
        return low_mask(bits - is_signed);
    if (isnan(x) || (!is_signed && x < 0))
        return 0;
    return is_signed ? (uint64_t)(int64_t)(x < -limit ? -limit : x) & low_mask(bits) : (uint64_t)x;
}

static double minimum(double x, double y)
{
    return isnan(x) || y < x || (y == x && signbit(y)) ? y : x;
}

static double maximum(double x, double y)
{
    return -minimum(-x, -y);
}

static double median(double x, double y, double z)
{
    if (isnan(x) || isnan(y) || isnan(z))
        return minimum(minimum(x, y), z);
    return maximum(minimum(x, y), minimum(maximum(x, y), z));
}

static double fraction(double x, unsigned bits)
{
    uint64_t one = float_from_double(1, bits, ROUND_NEAREST_EVEN);
    double largest = float_to_double(one - 1, bits);
    double part = x - floor(x);
    return part > largest ? largest : part;
}

/* A narrow float must stay within a double's range, to overflow as its own rounding says. */
static double scale(double x, int64_t exponent, unsigned bits)
{
    int limit = bits == 64 ? WIDEST_SCALE : WIDEST_SCALE / 8;
    return ldexp(x, exponent < -limit ? -limit : exponent > limit ? limit : (int)exponent);
}

/* ---- Series ---- */

static double power_of_two(double x)
{
    if (!isfinite(x) || fabs(x) > WIDEST_SCALE)
        return x < 0 ? 0 : x * INFINITY;
    double whole = floor(x);
    double sum = 1;
    for (int term = SERIES_TERMS; term; term--)
        sum = 1 + sum * (x - whole) * LN_2 / term;
    return ldexp(sum, (int)whole);
}

static double logarithm(double x)
{
    if (x <= 0 || !isfinite(x))
        return x == 0 ? -INFINITY : x > 0 ? x : NAN;
    int exponent;
    double near_one = frexp(x, &exponent);
    if (near_one < 0.75) {
        near_one *= 2;
        exponent--;
    }
    double ratio = (near_one - 1) / (near_one + 1);
    double sum = 0;
    for (int term = SERIES_TERMS; term >= 0; term--)
        sum = 1.0 / (2 * term + 1) + sum * ratio * ratio;
    return exponent + 2 * ratio * sum / LN_2;
}

static double sine_of_turns(double x)
{
    double turns = x == 0 ? x : x - nearbyint(x);
    if (fabs(turns) > 0.25)
        turns = copysign(0.5, turns) - turns;
    double angle = turns * TURN;
    double sum = 1;
    for (int term = SERIES_TERMS; term; term -= 2)
        sum = 1 - sum * angle * angle / (term * (term + 1));
    return sum * angle;
}

/* ---- Opcodes ---- */

static uint64_t flush(const IrFloatMode *mode, uint64_t value, unsigned bits)
{
    uint64_t exponent_field = float_from_double(INFINITY, bits, ROUND_NEAREST_EVEN);
    bool flushed = mode->flush_denormals & bits && !(value & exponent_field);
    return flushed ? value & ~low_mask(bits - 1) : value;
}

static bool compare(IrOp op, double x, double y)
{
    switch (op) {
    case IR_FEQ: return x == y;
    case IR_FNE: return x < y || x > y;
    case IR_FLT: return x < y;
    case IR_FGE: return x >= y;
    default: return !compare(op - 1, x, y);
    }
}

static double compute(const IrOperation *operation, const double *sources, Rounding rounding)
{
    unsigned bits = operation->bits;
    double x = sources[0];
    double y = sources[1];
    double z = sources[2];
    uint64_t integer = operation->src[0];
    int64_t signed_integer = sign_extend(integer, operation->source_bits);
    double turns = operation->in_radians ? x / TURN : x;
    int exponent;
    switch (operation->op) {
    case IR_FADD: return bits == 64 ? x + y : add_to_odd(x, y);
    case IR_FMUL: return x * y;
    case IR_FFMA: return bits == 64 ? fma(x, y, z) : add_to_odd(x * y, z);
    case IR_FMIN: return minimum(x, y);
    case IR_FMAX: return maximum(x, y);
    case IR_FMED3: return median(x, y, z);
    case IR_FSAT: return minimum(maximum(x, 0), 1);
    case IR_FFLOOR: return floor(x);
    case IR_FCEIL: return ceil(x);
    case IR_FTRUNC: return trunc(x);
    case IR_FROUND: return nearbyint(x);
    case IR_FFRACT: return fraction(x, bits);
    case IR_FLDEXP: return scale(x, sign_extend(operation->src[1], 32), bits);
    case IR_FREXP_FRACTION: return frexp(x, &exponent);
    case IR_FRCP: return 1 / x;
    case IR_FSQRT: return sqrt(x);
    case IR_FRSQ: return 1 / sqrt(x);
    case IR_FEXP2: return power_of_two(x);
    case IR_FLOG2: return logarithm(x);
    case IR_FSIN: return sine_of_turns(turns);
    case IR_FCOS: return sine_of_turns(0.25 - fabs(turns - nearbyint(turns)));
    case IR_FDIV: return x / y;
    case IR_U2F: return integer_to_double(integer, bits, rounding);
    case IR_I2F:
        return signed_integer < 0 ? -integer_to_double(-(uint64_t)signed_integer, bits, rounding)
                                  : integer_to_double(integer, bits, rounding);
    case IR_BYTE2F: return (double)(integer >> 8 * (operation->src[1] & 3) & 255);
    default: return x; /* the conversions between floats */
    }
}

/* Whether the host, which rounds doubles to nearest, does the only rounding. */
static bool host_rounds(const IrOperation *operation)
{
    IrOp op = operation->op;
    return operation->bits == 64 && (op == IR_FADD || op == IR_FMUL || op == IR_FFMA ||
                                     op == IR_FLDEXP || op == IR_FFRACT || op == IR_FDIV);
}

bool ir_evaluate_float(const IrFloatMode *mode, const IrOperation *operation, uint64_t *result)
{
    IrOp op = operation->op;
    unsigned bits = operation->bits;
    unsigned from = operation->source_bits;
    double x[3] = {0};
    for (unsigned i = 0; ir_op_is(op, IR_IS_FLOAT) && i < ir_ops[op].source_count; i++)
        x[i] = float_to_double(flush(mode, operation->src[i], from), from);

    int exponent = 0;
    if (op == IR_FNEG) {
        *result = operation->src[0] ^ (low_mask(bits - 1) + 1);
    } else if (op == IR_FABS) {
        *result = operation->src[0] & low_mask(bits - 1);
    } else if (op == IR_F2U || op == IR_F2I) {
        *result = double_to_integer(x[0], bits, op == IR_F2I);
    } else if (op == IR_FREXP_EXPONENT) {
        *result = isfinite(frexp(x[0], &exponent)) ? (uint32_t)exponent : 0;
    } else if (bits == 1) {
        *result = compare(op, x[0], x[1]);
    } else {
        bool truncates = op == IR_F2F_RTZ || (op != IR_F2F_RTE && mode->round_toward_zero & bits);
        if (truncates && host_rounds(operation))
            return false;
        Rounding rounding = truncates ? ROUND_TOWARD_ZERO : ROUND_NEAREST_EVEN;
        double value = compute(operation, x, rounding);
        /* Hosts differ in the NaN that they make. */
        *result = flush(mode, float_from_double(isnan(value) ? NAN : value, bits, rounding), bits);
    }
    return true;
}
