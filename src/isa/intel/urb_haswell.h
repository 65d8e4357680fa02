/* How a Haswell vertex thread writes its two entries of the URB. The payload is a header, then a
 * register for each slot, with the first vertex in its low half. */
#ifndef ISA_INTEL_URB_HASWELL_H
#define ISA_INTEL_URB_HASWELL_H

#include "isa/intel/message.h"

/* A header is r0, whose first two dwords are the handles, with a bit set for each channel. */
enum { INTEL_URB_CHANNELS_DWORD = 5, INTEL_URB_CHANNELS_SHIFT = 8, INTEL_MAX_URB_SLOTS = 14 };

/* Either one slot, or an even number from an even slot. */
typedef struct {
    uint16_t first, count;
} IntelUrbSlots;

/* Sets the unit and the descriptor. The write that ends the thread is marked as complete. */
void intel_set_urb_slots(IntelInstr *send, IntelUrbSlots slots);

/* Fails for any other message to the URB. */
bool intel_read_urb_slots(uint32_t descriptor, IntelUrbSlots *slots);

#endif
