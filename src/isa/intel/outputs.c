#include "isa/intel/outputs.h"

enum { HAS_HEADER = 1 << 19 };
enum { URB_WRITE = 7, URB_READ, URB_SLOT_SHIFT = 4, URB_HAS_MASKS_OR_OFFSETS = 1 << 15 | 1 << 17 };
enum {
    TARGET_WRITE = 12 << 14,
    TARGET_KIND_MASK = 0x7f << 13, /* also rules out headers, coarse pixels and sample phases */
    TARGET_HAS_HALVES = 1 << 30,
    SHAPE_SHIFT = 8,
    UPPER_HALF_SHIFT = 11,
    LAST_SHIFT = 12,
    INDEX_SHIFT = 12, /* these three are in the extended descriptor */
    FIRST_ALPHA_SHIFT = 15,
    NULL_SHIFT = 20,
};
enum { SIXTEEN, REPLICATED, DUAL_LOW, DUAL_HIGH, EIGHT };

static IntelDescriptors with_lengths(uint32_t descriptor, uint32_t extended, IntelLengths lengths)
{
    return (IntelDescriptors){descriptor | lengths.response << 20 | lengths.first << 25,
                              extended | lengths.second << 6};
}

IntelDescriptors intel_describe_urb(IntelUrbMessage message)
{
    return with_lengths(
        (message.writes ? URB_WRITE : URB_READ) | message.slot << URB_SLOT_SHIFT | HAS_HEADER, 0,
        message.writes ? (IntelLengths){1, message.dwords, 0}
                       : (IntelLengths){1, 0, message.dwords});
}

bool intel_read_urb(IntelDescriptors given, IntelUrbMessage *message)
{
    IntelLengths lengths = intel_lengths(given.descriptor, given.extended);
    unsigned opcode = bit_field(given.descriptor, 0, URB_SLOT_SHIFT);
    message->writes = opcode == URB_WRITE;
    message->slot = bit_field(given.descriptor, URB_SLOT_SHIFT, 11);
    message->dwords = message->writes ? lengths.first + lengths.second - 1 : lengths.response;
    return (opcode == URB_WRITE || opcode == URB_READ) &&
           (given.descriptor & (HAS_HEADER | URB_HAS_MASKS_OR_OFFSETS)) == HAS_HEADER;
}

IntelDescriptors intel_describe_target_write(IntelTargetWrite write, IntelLengths lengths)
{
    unsigned shape = write.is_dual       ? DUAL_LOW + write.first_lane / 8 % 2
                     : write.lanes == 16 ? SIXTEEN
                                         : EIGHT;
    return with_lengths(TARGET_WRITE | write.surface | shape << SHAPE_SHIFT |
                            write.first_lane / 16 << UPPER_HALF_SHIFT | write.is_last << LAST_SHIFT,
                        write.index << INDEX_SHIFT | write.has_first_alpha << FIRST_ALPHA_SHIFT |
                            write.is_null << NULL_SHIFT,
                        lengths);
}

bool intel_read_target_write(IntelDescriptors given, IntelTargetWrite *write)
{
    unsigned shape = bit_field(given.descriptor, SHAPE_SHIFT, 3);
    *write = (IntelTargetWrite){
        .surface = bit_field(given.descriptor, 0, 8),
        .index = bit_field(given.extended, INDEX_SHIFT, 3),
        .first_lane =
            16 * bit_field(given.descriptor, UPPER_HALF_SHIFT, 1) + 8 * (shape == DUAL_HIGH),
        .lanes = shape == SIXTEEN ? 16 : 8,
        .is_dual = shape == DUAL_LOW || shape == DUAL_HIGH,
        .has_first_alpha = bit_field(given.extended, FIRST_ALPHA_SHIFT, 1),
        .is_null = bit_field(given.extended, NULL_SHIFT, 1),
        .is_last = bit_field(given.descriptor, LAST_SHIFT, 1),
    };
    return (given.descriptor & (TARGET_KIND_MASK | TARGET_HAS_HALVES)) == TARGET_WRITE &&
           shape != REPLICATED && shape <= EIGHT;
}

const char *intel_check_output(const IntelInstr *send)
{
    IntelDescriptors given = {send->descriptor, send->extended};
    IntelUrbMessage message;
    IntelTargetWrite write;
    if (send->function == INTEL_URB && intel_read_urb(given, &message)) {
        if (send->size != 8 || send->first_channel)
            return "a message to the URB has the first 8 channels";
        if (message.dwords - 1U >= INTEL_MAX_URB_DWORDS)
            return "a message to the URB moves 1 to 8 dwords";
    } else if (send->function == INTEL_RENDER_CACHE && intel_read_target_write(given, &write)) {
        if (send->size != write.lanes || send->first_channel != write.first_lane)
            return "the send's channels are not those that its render target write names";
        if (write.is_dual && write.has_first_alpha)
            return "a write with two sources has no separate alpha";
        if (send->ends_thread && !write.is_last)
            return "a fragment thread ends with its last render target";
    }
    return NULL;
}
