/* sRGB's transfer function. Only channels of 8 bits have it. */
#ifndef SIM_GRAPHICS_SRGB_H
#define SIM_GRAPHICS_SRGB_H

#include <stdint.h>

float linear_from_srgb(uint8_t code);

/* Takes a value from 0 to 1. */
uint8_t srgb_from_linear(double value);

#endif
