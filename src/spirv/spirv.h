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

/* `shader` comes zeroed but for its context, target and switches. `extras` may be NULL unless the
 * options ask for reflection or a listing. */
void spirv_read(IrShader *shader, const void *bytes, size_t size, const lathe_options *options,
                SpirvExtras *extras);

#endif
