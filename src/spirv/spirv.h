/* Reads one entry point of a SPIR-V module into the IR. */
#ifndef SPIRV_SPIRV_H
#define SPIRV_SPIRV_H

#include "ir/ir.h"

/* `shader` comes zeroed but for its context, target and switches. Of the options, the entry point
 * and the specializations matter here. */
void spirv_read(IrShader *shader, const void *bytes, size_t size, const lathe_options *options);

#endif
