/* The messages of Gen12LP's graphics stages: to the URB, and to a render target. Their lengths are
 * the sender's choice or follow from the pipeline's state, so messages.def cannot hold them. */
#ifndef ISA_INTEL_OUTPUTS_H
#define ISA_INTEL_OUTPUTS_H

#include "isa/intel/message.h"

enum { INTEL_MAX_URB_DWORDS = 8 };

/* A register of handles, then one for each dword that is written. */
typedef struct {
    bool writes;
    uint16_t slot;
    uint8_t dwords;
} IntelUrbMessage;

/* After the first source's alpha, if that is there: the sample mask,
 * the colours, depth, stencil. */
typedef struct {
    uint8_t surface, index; /* in the binding table, and in the blend state */
    uint8_t first_lane, lanes;
    bool is_dual, has_first_alpha, is_null, is_last;
} IntelTargetWrite;

/* Both of a send's descriptors. */
typedef struct {
    uint32_t descriptor, extended;
} IntelDescriptors;

/* The handles are the first payload, and the data the second. */
IntelDescriptors intel_describe_urb(IntelUrbMessage message);
IntelDescriptors intel_describe_target_write(IntelTargetWrite write, IntelLengths lengths);

/* These fail for the forms that no stage of ours has a use for. */
bool intel_read_urb(IntelDescriptors given, IntelUrbMessage *message);
bool intel_read_target_write(IntelDescriptors given, IntelTargetWrite *write);

/* The rule that such a send breaks, or NULL. */
const char *intel_check_output(const IntelInstr *send);

#endif
