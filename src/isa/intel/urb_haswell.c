#include "isa/intel/urb_haswell.h"

enum { WRITE_PAIRS, WRITE_ONE, OFFSET_SHIFT = 3, OFFSET_BITS = 11 };
enum { INTERLEAVED = 1 << 14, COMPLETE = 1 << 15, HAS_HEADER = 1 << 19 };

static uint32_t describe(IntelUrbSlots slots)
{
    uint32_t place = slots.count == 1 ? WRITE_ONE | slots.first << OFFSET_SHIFT
                                      : WRITE_PAIRS | slots.first / 2 << OFFSET_SHIFT;
    return place | INTERLEAVED | HAS_HEADER | (1U + slots.count) << 25;
}

void intel_set_urb_slots(IntelInstr *send, IntelUrbSlots slots)
{
    send->function = INTEL_URB;
    send->descriptor = describe(slots) | (send->ends_thread ? COMPLETE : 0);
}

bool intel_read_urb_slots(uint32_t descriptor, IntelUrbSlots *slots)
{
    unsigned count = intel_lengths(descriptor, 0).first - 1;
    unsigned offset = bit_field(descriptor, OFFSET_SHIFT, OFFSET_BITS);
    *slots = (IntelUrbSlots){count == 1 ? offset : 2 * offset, count};
    return (count == 1 || (count && count % 2 == 0)) &&
           describe(*slots) == (descriptor & ~COMPLETE);
}
