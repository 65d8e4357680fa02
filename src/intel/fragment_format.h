/* What a Gen12LP fragment thread starts with, and the commands that ask for it. */
#ifndef INTEL_FRAGMENT_FORMAT_H
#define INTEL_FRAGMENT_FORMAT_H

#include "intel/graphics.h"

/* In registers. Those of a pixel's own data are for the first 16 lanes, and 0 if absent. */
typedef struct {
    uint8_t barycentrics[INTEL_BARYCENTRIC_KINDS], depth, w, offsets, coverage;
    uint8_t half_size; /* from those to the same of the second 16 lanes */
    uint32_t pushed, planes, end;
    uint8_t attributes[INTEL_SLOT_COUNT + 2]; /* by slot; see xe_find_plane */
} IntelPixelPayload;

void xe_describe_fragment(IntelProgram *program, IntelPixelPayload *payload);

unsigned xe_barycentric_kind(uint64_t interpolation);

/* The byte at which the four dwords for a place start: the second and the third vertex's
 * differences from the first, a gap, and the first. */
uint32_t xe_find_plane(const IntelPixelPayload *payload, unsigned place);

#endif
