/* A module's debug information: its source files, and the line of each instruction.
 *
 * It has no bearing on the code, so what is malformed in it is passed over and never refused.
 */
#ifndef SPIRV_DEBUG_H
#define SPIRV_DEBUG_H

#include "base/list.h"
#include "lathe/listing.h"

typedef struct {
    LIST(lathe_source) sources;
    LIST(lathe_place) lines; /* by word: each holds until the next */
} SpirvDebug;

/* The module is in the host's byte order, and its header has been checked. */
SpirvDebug spirv_read_debug(Context *context, const uint32_t *module, uint32_t word_count);

lathe_place spirv_place_of(const SpirvDebug *debug, uint32_t word);

#endif
