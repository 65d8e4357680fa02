#ifndef ISA_INTEL_DISASSEMBLE_H
#define ISA_INTEL_DISASSEMBLE_H

#include "isa/intel/isa.h"
#include "isa/listing.h"

/* iga's syntax, with labels. */
Dialect intel_dialect(IntelGeneration generation);

#endif
