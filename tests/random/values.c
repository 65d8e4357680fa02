/* Follows which bits of a result Vulkan leaves open: the sign of a zero, the payload of a NaN, the
 * last places of an approximation, and all bits of what is undefined. */
#include <math.h>

#include "base/float.h"
#include "reference.h"

enum { APPROXIMATION_ULPS = 4 };

static uint64_t evaluate(IrOperation operation, unsigned round_toward_zero)
{
    uint64_t result = 0;
    ir_evaluate(&(IrFloatMode){.round_toward_zero = round_toward_zero}, &operation, &result);
    return result;
}

/* ---- Floats ---- */

static uint64_t sign_bit(unsigned bits)
{
    return 1ULL << (bits - 1);
}

static uint64_t quiet_bit(unsigned bits)
{
    return 1ULL << (bits == 16 ? 9 : bits == 32 ? 22 : 51);
}

static uint64_t infinity(unsigned bits)
{
    return sign_bit(bits) - 2 * quiet_bit(bits);
}

static uint64_t open_bits(uint64_t value, unsigned bits)
{
    uint64_t magnitude = value & ~sign_bit(bits);
    return !magnitude                   ? sign_bit(bits)
           : magnitude > infinity(bits) ? sign_bit(bits) | (quiet_bit(bits) - 1)
                                        : 0;
}

static bool is_denormal(uint64_t value, unsigned bits)
{
    return !(value & infinity(bits)) && value & ~sign_bit(bits);
}

/* Whether arithmetic sees the same number, whatever the unknown bits are. */
static bool is_settled(Value x, unsigned bits, unsigned flushable)
{
    bool signals = (x.bits & ~sign_bit(bits)) > infinity(bits) && !(x.bits & quiet_bit(bits));
    return !(x.unknown & ~open_bits(x.bits, bits)) && !signals &&
           !(flushable & bits && is_denormal(x.bits, bits));
}

static bool is_in_range(const IrOperation *operation)
{
    double x = trunc(float_to_double(operation->src[0], operation->source_bits));
    double limit = ldexp(1, (int)operation->bits - (operation->op == IR_F2I));
    return x < limit && x >= (operation->op == IR_F2I ? -limit : 0);
}

static uint64_t unknown_of_float(const IrOperation *operation, const Value *sources,
                                 uint64_t result, const IrFloatMode *mode)
{
    IrOp op = operation->op;
    unsigned bits = operation->bits, from = operation->source_bits;
    bool approximates = op >= IR_FRCP && op <= IR_FDIV;
    unsigned flushable = approximates ? 16 | 32 | 64 : mode->flush_denormals;
    bool keeps_sign = mode->preserve_signed_zero & bits && !sources[0].unknown &&
                      !sources[1].unknown && !sources[2].unknown &&
                      !(op >= IR_FMIN && op <= IR_FSAT) && op != IR_FFRACT;
    for (unsigned i = 0; i < ir_ops[op].source_count; i++) {
        bool is_number = ir_op_is(op, IR_IS_FLOAT) && ir_ops[op].sources[i] != 'w' && !approximates;
        if ((!is_number && sources[i].unknown) ||
            (ir_op_is(op, IR_IS_FLOAT) && ir_ops[op].sources[i] != 'w' &&
             !is_settled(sources[i], from, flushable)))
            return UINT64_MAX;
    }
    if (op == IR_F2I || op == IR_F2U)
        return is_in_range(operation) ? 0 : UINT64_MAX;
    if (bits == 1 || op == IR_FREXP_EXPONENT)
        return 0;
    if (flushable & bits && is_denormal(result, bits))
        return UINT64_MAX;
    /* Of a tiny negative number: Vulkan's rounded difference is 1, and AMD stays a step below. */
    if (op == IR_FFRACT && float_to_double(result + 1, bits) == 1)
        return result ^ (result + 1);
    if (!approximates)
        return keeps_sign && !(result & ~sign_bit(bits)) ? 0 : open_bits(result, bits);
    uint64_t moved = (result - APPROXIMATION_ULPS) ^ (result + APPROXIMATION_ULPS);
    return open_bits(result, bits) ? UINT64_MAX : low_mask(highest_bit(moved) + 1);
}

/* ---- Integers ---- */

static uint64_t unknown_of_integer(IrOperation operation, const Value *sources)
{
    Value x = sources[0], y = sources[1];
    uint64_t either = x.unknown | y.unknown;
    if (operation.op >= IR_UDIV && operation.op <= IR_IREM && !y.bits)
        return UINT64_MAX;
    if (!(either | sources[2].unknown))
        return 0;
    operation.src[0] = x.unknown;
    switch (operation.op) {
    case IR_SELECT: return x.unknown ? UINT64_MAX : sources[x.bits ? 1 : 2].unknown;
    case IR_AND: return either & (x.bits | x.unknown) & (y.bits | y.unknown);
    case IR_OR: return either & (~x.bits | x.unknown) & (~y.bits | y.unknown);
    case IR_XOR:
    case IR_NOT: return either;
    case IR_JOIN: operation.src[1] = y.unknown; return evaluate(operation, 0);
    case IR_MOV:
    case IR_SHL ... IR_ISHR:
    case IR_ZEXT ... IR_HIGH_HALF: return y.unknown ? UINT64_MAX : evaluate(operation, 0);
    default: return UINT64_MAX;
    }
}

Value evaluate_value(const IrFloatMode *mode, IrOp op, unsigned bits, unsigned source_bits,
                     const Value *sources)
{
    IrOperation operation = {
        op, bits, source_bits, {sources[0].bits, sources[1].bits, sources[2].bits}, false};
    uint64_t result = evaluate(operation, mode->round_toward_zero);
    uint64_t unknown = ir_op_is(op, IR_IS_FLOAT) || op == IR_U2F || op == IR_I2F
                           ? unknown_of_float(&operation, sources, result, mode)
                           : unknown_of_integer(operation, sources);
    return (Value){result, unknown & low_mask(bits)};
}
