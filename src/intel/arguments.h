/* The layout of the caller's arguments, for every stage: the bindings in order, then the push
 * constants, then the bindings that the code reads itself. A slot of the IR is one resource, and
 * its number is that of its surface. */
#ifndef INTEL_ARGUMENTS_H
#define INTEL_ARGUMENTS_H

#include "ir/ir.h"
#include "isa/intel/resources.h"

typedef struct {
    IntelResource *resources; /* by slot */
    uint32_t sampler_count;
    bool has_tables;
    uint32_t pushed; /* the bytes from `push` on that the code reads: push constants and tables */
    uint32_t push, size; /* in bytes; `size` is a multiple of 16 */
} IntelArguments;

IntelArguments intel_lay_out_arguments(const IrShader *shader);

/* It may change the layout, and must come before legalisation. */
void intel_lower_wide_atomics(IrShader *shader);

/* Afterward the code names a resource by a handle: its slot, or for one in a table, its place in
 * the heap from INTEL_BINDLESS_SHIFT up, which is never 0. */
void intel_resolve_tables(IrShader *shader);

/* The entry point's name, with %XX for each byte that a zebin's metadata cannot hold. */
const char *intel_kernel_name(const IrShader *shader);

lathe_kernel intel_describe_arguments(const IrShader *shader, const IntelArguments *arguments);

#endif
