/* The objects of Intel targets. docs/abi-intel.md has their contract. */
#ifndef INTEL_ZEBIN_H
#define INTEL_ZEBIN_H

#include "base/elf_writer.h"
#include "intel/intel.h"

/* Of an assembled compute shader, for Level Zero. */
const void *intel_build_zebin(const IntelProgram *program, size_t *size);

/* Adds what the object of every stage has, and finishes it: `.text.NAME`, the constant data with
 * its relocations, the resources and the symbols. */
void intel_finish_object(ElfWriter *elf, const IntelProgram *program, const char *name,
                         const IntelResource *resources, uint32_t resource_count);

#endif
