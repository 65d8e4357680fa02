#include "base/float.h"

#include <string.h>

#include "base/bits.h"

enum { DOUBLE_FRACTION_BITS = 52, DOUBLE_BIAS = 1023, DOUBLE_TOP_EXPONENT = 0x7ff };

typedef struct {
    unsigned fraction_bits;
    int bias;
} Format;

static Format narrow_format(unsigned bits)
{
    return bits == 16 ? (Format){10, 15} : (Format){23, 127};
}

static uint64_t widen(uint64_t value, unsigned bits)
{
    Format format = narrow_format(bits);
    uint64_t sign = (value >> (bits - 1) & 1) << 63;
    uint64_t fraction = value & low_mask(format.fraction_bits);
    int exponent = (int)((value & low_mask(bits - 1)) >> format.fraction_bits);
    if (exponent == 2 * format.bias + 1) {
        exponent = DOUBLE_TOP_EXPONENT;
    } else if (exponent) {
        exponent += DOUBLE_BIAS - format.bias;
    } else if (fraction) {
        unsigned shift = format.fraction_bits - highest_bit(fraction);
        fraction = fraction << shift & low_mask(format.fraction_bits);
        exponent = DOUBLE_BIAS - format.bias + 1 - (int)shift;
    }
    return sign | (uint64_t)exponent << DOUBLE_FRACTION_BITS |
           fraction << (DOUBLE_FRACTION_BITS - format.fraction_bits);
}

double float_to_double(uint64_t value, unsigned bits)
{
    uint64_t wide = bits == 64 ? value : widen(value, bits);
    double result;
    memcpy(&result, &wide, sizeof result);
    return result;
}

uint64_t float_from_double(double value, unsigned bits, Rounding rounding)
{
    uint64_t wide;
    memcpy(&wide, &value, sizeof wide);
    if (bits == 64)
        return wide;

    Format format = narrow_format(bits);
    uint64_t sign = wide >> 63 << (bits - 1);
    uint64_t infinity = (uint64_t)(2 * format.bias + 1) << format.fraction_bits;
    uint64_t fraction = wide & low_mask(DOUBLE_FRACTION_BITS);
    int exponent = (int)(wide >> DOUBLE_FRACTION_BITS & DOUBLE_TOP_EXPONENT);
    unsigned dropped = DOUBLE_FRACTION_BITS - format.fraction_bits;
    if (exponent == DOUBLE_TOP_EXPONENT) {
        uint64_t quiet = (uint64_t)1 << (format.fraction_bits - 1);
        return sign | infinity | (fraction ? quiet | fraction >> dropped : 0);
    }

    exponent += format.bias - DOUBLE_BIAS;
    if (exponent < 1) {
        dropped = min_u32(dropped + (unsigned)(1 - exponent), 63);
        exponent = 1;
    }
    uint64_t significand = fraction | (uint64_t)1 << DOUBLE_FRACTION_BITS;
    if (rounding == ROUND_NEAREST_EVEN)
        significand += low_mask(dropped - 1) + (significand >> dropped & 1);
    /* The leading bit, and a carry out of the rounding, add to the exponent. */
    uint64_t magnitude =
        ((uint64_t)(exponent - 1) << format.fraction_bits) + (significand >> dropped);
    uint64_t largest = rounding == ROUND_NEAREST_EVEN ? infinity : infinity - 1;
    return sign | (magnitude < largest ? magnitude : largest);
}
