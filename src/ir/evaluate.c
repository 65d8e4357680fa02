/* The integer opcodes. Each works in 64 bits, and the result is cut to size at the end. */
#include "ir/evaluate.h"

static uint64_t multiply_high(uint64_t x, uint64_t y, unsigned bits)
{
    return (uint64_t)((unsigned __int128)x * y >> bits);
}

static uint64_t multiply_high_signed(int64_t x, int64_t y, unsigned bits)
{
    return (uint64_t)((__int128)x * y >> bits);
}

static uint64_t divide(IrOp op, uint64_t x, uint64_t y, unsigned bits)
{
    int64_t signed_x = sign_extend(x, bits);
    int64_t signed_y = sign_extend(y, bits);
    if (!y)
        return UINT64_MAX;
    switch (op) {
    case IR_UDIV: return x / y;
    case IR_UREM: return x % y;
    case IR_IDIV: return signed_y == -1 ? -x : (uint64_t)(signed_x / signed_y);
    default: return signed_y == -1 ? 0 : (uint64_t)(signed_x % signed_y);
    }
}

static int64_t median(int64_t x, int64_t y, int64_t z)
{
    int64_t low = x < y ? x : y;
    int64_t high = x < y ? y : x;
    return z < low ? low : z > high ? high : z;
}

static uint64_t dot_bytes(uint64_t x, bool x_is_signed, uint64_t y, bool y_is_signed)
{
    int64_t sum = 0;
    for (unsigned byte = 0; byte < 4; byte++, x >>= 8, y >>= 8)
        sum += (x_is_signed ? sign_extend(x, 8) : (int64_t)(x & 255)) *
               (y_is_signed ? sign_extend(y, 8) : (int64_t)(y & 255));
    return (uint64_t)sum;
}

static uint64_t reverse_bits(uint64_t x, unsigned bits)
{
    uint64_t reversed = 0;
    for (unsigned bit = 0; bit < bits; bit++)
        reversed = reversed << 1 | (x >> bit & 1);
    return reversed;
}

static uint64_t saturate_i16(int64_t x)
{
    return (uint64_t)median(INT16_MIN, INT16_MAX, x) & UINT16_MAX;
}

static uint64_t evaluate_integer(const IrOperation *operation)
{
    unsigned bits = operation->source_bits;
    uint64_t x = operation->src[0];
    uint64_t y = operation->src[1];
    uint64_t z = operation->src[2];
    int64_t signed_x = sign_extend(x, bits);
    int64_t signed_y = sign_extend(y, bits);
    unsigned count = y & (bits - 1);
    switch (operation->op) {
    case IR_SELECT: return x ? y : z;
    case IR_IADD: return x + y;
    case IR_ISUB: return x - y;
    case IR_IMUL: return x * y;
    case IR_UMUL_HIGH: return multiply_high(x, y, bits);
    case IR_IMUL_HIGH: return multiply_high_signed(signed_x, signed_y, bits);
    case IR_IABS: return signed_x < 0 ? -x : x;
    case IR_UDIV:
    case IR_IDIV:
    case IR_UREM:
    case IR_IREM: return divide(operation->op, x, y, bits);
    case IR_IMIN: return signed_x < signed_y ? x : y;
    case IR_IMAX: return signed_x < signed_y ? y : x;
    case IR_UMIN: return x < y ? x : y;
    case IR_UMAX: return x < y ? y : x;
    case IR_IMED3: return (uint64_t)median(signed_x, signed_y, sign_extend(z, bits));
    case IR_UMED3: return (uint64_t)median((int64_t)x, (int64_t)y, (int64_t)z);
    case IR_UDOT: return dot_bytes(x, false, y, false) + z;
    case IR_SDOT: return dot_bytes(x, true, y, true) + z;
    case IR_SUDOT: return dot_bytes(x, true, y, false) + z;
    case IR_AND: return x & y;
    case IR_OR: return x | y;
    case IR_XOR: return x ^ y;
    case IR_NOT: return ~x;
    case IR_SHL: return x << count;
    case IR_USHR: return x >> count;
    case IR_ISHR: return (uint64_t)(signed_x >> count);
    case IR_FUNNEL: return (x << 32 | y) >> (z & 31);
    case IR_UBFE: return x >> count & low_mask(z & 31);
    case IR_IBFE: return z & 31 ? (uint64_t)sign_extend((uint64_t)(signed_x >> count), z & 31) : 0;
    case IR_BITSELECT: return (x & y) | (~x & z);
    case IR_BIT_REVERSE: return reverse_bits(x, bits);
    case IR_BIT_COUNT: return count_bits(x);
    case IR_FIND_LSB: return x ? lowest_bit(x) : UINT64_MAX;
    case IR_FIND_MSB: return x ? highest_bit(x) : UINT64_MAX;
    case IR_IEQ: return x == y;
    case IR_INE: return x != y;
    case IR_ILT: return signed_x < signed_y;
    case IR_IGE: return signed_x >= signed_y;
    case IR_ULT: return x < y;
    case IR_UGE: return x >= y;
    case IR_SEXT: return (uint64_t)signed_x;
    case IR_HIGH_HALF: return x >> operation->bits;
    case IR_JOIN: return x | y << (operation->bits / 2);
    case IR_PACK_SAT_I16: return saturate_i16(signed_x) | saturate_i16(signed_y) << 16;
    default: return x; /* mov, zext, trunc */
    }
}

bool ir_evaluate(const IrFloatMode *mode, const IrOperation *operation, uint64_t *result)
{
    IrOp op = operation->op;
    if (ir_op_is(op, IR_IS_FLOAT) || op == IR_U2F || op == IR_I2F || op == IR_BYTE2F)
        return ir_evaluate_float(mode, operation, result);
    *result = evaluate_integer(operation) & low_mask(operation->bits);
    return true;
}
