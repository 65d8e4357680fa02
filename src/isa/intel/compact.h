/* Between the 128 bits of an instruction and the 64 of its compact form. */
#ifndef ISA_INTEL_COMPACT_H
#define ISA_INTEL_COMPACT_H

#include "isa/intel/isa.h"

typedef unsigned __int128 IntelBits;

enum { INTEL_COMPACT_BIT = 29 };

static inline uint32_t intel_bits(IntelBits bits, unsigned high, unsigned low)
{
    return (uint32_t)((uint64_t)(bits >> low) & low_mask(high - low + 1));
}

IntelBits intel_expand(IntelGeneration generation, uint64_t compact, IntelFormat format);

/* Returns 0 if no compact instruction expands to these bits. */
uint64_t intel_compact(IntelGeneration generation, IntelBits native, IntelFormat format);

#endif
