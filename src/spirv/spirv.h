/* Reads one entry point of a SPIR-V module into the IR. */
#ifndef SPIRV_SPIRV_H
#define SPIRV_SPIRV_H

#include "ir/ir.h"
#include "lathe/reflection.h"
#include "spirv/debug.h"

/* What the options may ask to know beyond the code. */
typedef struct {
    lathe_reflection reflection;
    SpirvDebug debug;
} SpirvExtras;

/* `shader` comes zeroed but for its context, target and switches. Of the options, the entry point
 * and the specializations matter here. `extras` may be NULL unless they ask for some. */
void spirv_read(IrShader *shader, const void *bytes, size_t size, const lathe_options *options,
                SpirvExtras *extras);

#endif
