/* What inline constants and literals stand for. */
#include "base/bits.h"
#include "isa/amd/isa.h"

enum { FLOAT_COUNT = 9, LARGEST_INTEGER = 64, SMALLEST_INTEGER = -16 };

static unsigned type_bits(AmdType type)
{
    return amd_type_is_16_bit(type) ? 16 : type < AMD_TYPE_B64 ? 32 : 64;
}

/* Integer operands of 16 bits get the single-precision patterns, whole or cut. */
static const uint64_t *inline_floats(AmdType type)
{
    static const uint64_t halves[FLOAT_COUNT] = {0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000,
                                                 0xc000, 0x4400, 0xc400, 0x3118};
    static const uint64_t singles[FLOAT_COUNT] = {0x3f000000, 0xbf000000, 0x3f800000,
                                                  0xbf800000, 0x40000000, 0xc0000000,
                                                  0x40800000, 0xc0800000, 0x3e22f983};
    static const uint64_t doubles[FLOAT_COUNT] = {
        0x3fe0000000000000, 0xbfe0000000000000, 0x3ff0000000000000,
        0xbff0000000000000, 0x4000000000000000, 0xc000000000000000,
        0x4010000000000000, 0xc010000000000000, 0x3fc45f306dc9c882};
    if (type == AMD_TYPE_F16 || type == AMD_TYPE_PK_F16)
        return halves;
    return type_bits(type) == 64 ? doubles : singles;
}

AmdOperand amd_inline_constant(uint64_t value, AmdType type)
{
    unsigned bits = type_bits(type);
    int64_t integer = sign_extend(value, bits);
    if (integer >= SMALLEST_INTEGER && integer <= LARGEST_INTEGER)
        return (AmdOperand)(AMD_INLINE_ZERO + (integer < 0 ? LARGEST_INTEGER - integer : integer));
    const uint64_t *floats = inline_floats(type);
    value &= low_mask(bits);
    for (unsigned i = 0; i < FLOAT_COUNT; i++)
        if (floats[i] == value)
            return (AmdOperand)(AMD_INLINE_HALF + i);
    return AMD_LITERAL;
}

uint64_t amd_constant_value(AmdOperand operand, uint32_t literal, AmdType type)
{
    if (operand == AMD_LITERAL) {
        if (type == AMD_TYPE_F64)
            return (uint64_t)literal << 32;
        return type == AMD_TYPE_I64 ? (uint64_t)sign_extend(literal, 32) : literal;
    }
    if (operand >= AMD_INLINE_HALF)
        return inline_floats(type)[operand - AMD_INLINE_HALF];
    int64_t integer = operand - AMD_INLINE_ZERO;
    if (integer > LARGEST_INTEGER)
        integer = LARGEST_INTEGER - integer;
    return type_bits(type) == 64 ? (uint64_t)integer : (uint32_t)integer;
}
