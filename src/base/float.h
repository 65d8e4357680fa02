/* IEEE floats of 16, 32 and 64 bits, held as their bits. */
#ifndef BASE_FLOAT_H
#define BASE_FLOAT_H

#include <stdint.h>

typedef enum { ROUND_NEAREST_EVEN, ROUND_TOWARD_ZERO } Rounding;

/* Exact, but for the payload of a NaN. */
double float_to_double(uint64_t value, unsigned bits);

/* Rounds once, with integer arithmetic: the host's floating-point modes have no say. */
uint64_t float_from_double(double value, unsigned bits, Rounding rounding);

#endif
