/* Checks Gen12LP code without running it. */
#ifndef TESTS_SIM_INTEL_CODE_H
#define TESTS_SIM_INTEL_CODE_H

#include "isa/intel/isa.h"

/* Up to any padding of zeros, each instruction must decode, encode to the same bytes, keep the
 * rules, and wait for what it needs on every path. Returns the first fault, or NULL. */
const char *verify_intel_code(Context *context, const uint8_t *bytes, size_t size);

#endif
