/* Floats taken apart into integers, and put together again as IEEE 754 rounds them. */
#ifndef OPT_LEGALISE_REAL_H
#define OPT_LEGALISE_REAL_H

#include "opt/legalise/words.h"

#define SIGN_BIT 0x80000000U

/* The top words of doubles. */
enum {
    DOUBLE_FRACTION_BITS = 20,
    DOUBLE_BIAS = 1023,
    DOUBLE_ONE = DOUBLE_BIAS << DOUBLE_FRACTION_BITS,
    DOUBLE_INFINITY = 0x7ff00000,
    DOUBLE_NAN = 0x7ff80000,
};

/* How far normalising may lower an exponent. A zero goes all the way, and no sum of exponents
 * brings it back into range. */
enum { REAL_DEPTH = 8192 };

typedef struct {
    IrRef sign;     /* in the top bit; the others mean nothing */
    IrRef exponent; /* biased, of the mantissa's top bit, whether that is set or not */
    Words mantissa;
    /* The top word of the magnitude, with a sticky bit. It tells zeros, infinities and NaNs, whose
     * exponents and mantissas mean nothing. Of a result it tells only the last two. */
    IrRef summary;
} Real;

/* The words of a float of 32 or 64 bits, with a denormal flushed if the shader asks for that. */
Words real_bits(IrBuilder *b, IrRef x);
IrRef real_summary(IrBuilder *b, Words bits);

/* Leaves `headroom` zeros above the place of the hidden bit. */
Real real_unpack(IrBuilder *b, IrRef x, unsigned headroom);
/* With the top bit set, even of a denormal. */
Real real_unpack_normal(IrBuilder *b, IrRef x);

/* Moves the mantissa up, and the exponent down to match. */
Real real_shift_up(IrBuilder *b, Real x, IrRef count);
/* As far as the top bit or an exponent of 1, which is where it must start or above. */
Real real_normalise(IrBuilder *b, Real x);
/* Brings an exponent below 1 up to that. */
Real real_denormalise(IrBuilder *b, Real x);

/* Rounds to a double, as the shader asks. The top bit must be set, or else the exponent 1. */
IrRef real_pack(IrBuilder *b, Real x);

#endif
