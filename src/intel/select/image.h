/* The messages of image operations, before they are cut into sends. */
#ifndef INTEL_SELECT_IMAGE_H
#define INTEL_SELECT_IMAGE_H

#include "intel/select/selector.h"
#include "isa/intel/sampler.h"

enum { ALL_CHANNELS = 15, RESIDENCY = 4 }; /* the second is as a fifth channel */

typedef struct {
    unsigned traits; /* of the bundle */
    Surface surface;

    /* For the data port if it has coordinates, and otherwise for the sampler. */
    IntelMessage typed;
    IntelSamplerType type;
    Operand sampler;          /* its number after the pointer */
    Operand control, pointer; /* the header's, where they are not 0 and the thread's own */
    bool is_in_heap;          /* the pointer is an offset there, and has yet to say so */
    bool is_uniform;          /* it is sent once, and its results are scalars */
    bool asks_residency;      /* the last result is then the mask of eight lanes */

    Operand payload[INTEL_MAX_SAMPLER_LENGTH];
    unsigned length;
    unsigned channels;              /* a bit for each that is wanted; one for an atomic */
    Operand results[RESIDENCY + 1]; /* by channel */
} ImageMessage;

void xe_send_image_message(Selector *s, ImageMessage *m);

/* Sets `sampler`, `pointer` and `is_in_heap`. */
void xe_find_sampler(Selector *s, IrRef handle, ImageMessage *m);

/* r0.3, without the size of scratch memory. */
static inline Operand xe_state_pointers(void)
{
    return element_at(4 * INTEL_HEADER_SAMPLERS, INTEL_UD);
}

#endif
