/* Reads and writes message descriptors, by the table in messages.def. */
#include "isa/intel/message.h"

#define CHOICE(low, width, ...) \
    {                           \
        low, width,             \
        {                       \
            __VA_ARGS__         \
        }                       \
    }
#define ONLY(value) CHOICE(0, 0, value)
#define TYPE(type) 0x1f << 14, (type) << 14
#define SUBTYPE(type, subtype) 0x1f << 14 | 3 << 8, (type) << 14 | (subtype) << 8
#define DUAL_TYPE(type) 0x1f << 14 | 3 << 12, (type) << 14
#define DWORD_TYPE(type) 0x1f << 14 | 1 << 9, (type) << 14 | 1 << 9
#define BLOCK_TYPE(type, subtype) 0x1f << 14 | 3 << 11, (type) << 14 | (subtype) << 11

#define UNTYPED CHOICE(12, 2, 0, 16, 8), ONLY(4), ONLY(4)
#define BYTES CHOICE(8, 1, 8, 16), CHOICE(10, 2, 1, 2, 4), ONLY(1)
#define DWORDS CHOICE(8, 1, 8, 16), ONLY(4), ONLY(1)
#define A64_BYTES CHOICE(12, 1, 8, 16), CHOICE(10, 2, 1, 2, 4), ONLY(1)
#define A64_WORDS CHOICE(12, 1, 8, 16), CHOICE(8, 2, 0, 4, 8), CHOICE(10, 2, 1, 2, 4, 8)
#define ATOMIC_DWORDS CHOICE(12, 1, 16, 8), ONLY(4), ONLY(1)
#define OWORDS ONLY(1), ONLY(16), CHOICE(8, 3, 1, 0, 2, 4, 8)
#define REGISTERS ONLY(1), ONLY(32), CHOICE(12, 2, 1, 2, 4, 8)
#define NO_DATA ONLY(1), ONLY(1), ONLY(1)

enum {
    SURFACE_BLOCK = INTEL_SURFACE | INTEL_BLOCK | INTEL_HEADER,
    A64_BLOCK = INTEL_A64 | INTEL_BLOCK | INTEL_HEADER,
    SCRATCH_BLOCK = INTEL_SCRATCH | INTEL_BLOCK | INTEL_HEADER,
    SCATTERED = INTEL_SURFACE | INTEL_OPTIONAL_HEADER,
    TYPED = INTEL_SURFACE | INTEL_TYPED,
    DUAL = INTEL_SURFACE | INTEL_DUAL,
    DUAL_BLOCK = DUAL | INTEL_OPTIONAL_HEADER | INTEL_OWORD_UNITS,
    CONTROL_SHIFT = 8, /* of the disabled components, or of the atomic operation */
    HALF_SHIFT = 12,
    RESPONDS_SHIFT = 13,
    HEADER_SHIFT = 19,
    OFFSET_BITS = 12,
};

const IntelMessageInfo intel_messages[INTEL_MESSAGE_COUNT] = {
#define MESSAGE(enumerator, unit, action, ...) {INTEL_##unit, INTEL_##action, __VA_ARGS__},
#include "isa/intel/messages.def"
};

static uint8_t read_choice(const IntelChoice *choice, uint32_t descriptor)
{
    return choice->meanings[bit_field(descriptor, choice->low, choice->width)];
}

static bool write_choice(const IntelChoice *choice, unsigned value, uint32_t *descriptor)
{
    for (uint32_t code = 0; code < 1U << choice->width; code++) {
        if (value && choice->meanings[code] == value) {
            *descriptor |= code << choice->low;
            return true;
        }
    }
    return false;
}

static bool may_respond(unsigned kind)
{
    return intel_messages[kind].action == INTEL_UPDATE || kind == INTEL_FENCE;
}

/* An atomic has one bit for its half, and the others have one for each. */
static uint32_t half_bits(const IntelMessageInfo *info, bool is_upper)
{
    return info->traits & INTEL_TYPED ? (is_upper + (info->action != INTEL_UPDATE)) << HALF_SHIFT
                                      : 0;
}

static bool has_header(const IntelMessage *message)
{
    unsigned traits = intel_messages[message->kind].traits;
    return traits & INTEL_HEADER || (traits & INTEL_OPTIONAL_HEADER && message->has_header);
}

static bool is_complete(const IntelMessage *message)
{
    const IntelMessageInfo *info = &intel_messages[message->kind];
    unsigned last = info->traits & INTEL_FLOAT_UPDATE ? INTEL_ATOMIC_FLOAT_COMPARE_EXCHANGE
                                                      : INTEL_ATOMIC_PREDECREMENT;
    return message->lanes && message->size && message->count &&
           message->offset < 1 << OFFSET_BITS &&
           (!(info->traits & INTEL_COMPONENTS) ||
            (message->components && message->components < 16)) &&
           (message->kind != INTEL_DUAL_WRITE || is_power_of_two(message->components + 1U)) &&
           (info->action != INTEL_UPDATE || (message->atomic && message->atomic <= last));
}

bool intel_read_descriptor(unsigned unit, uint32_t descriptor, IntelMessage *message)
{
    for (unsigned kind = 0; kind < INTEL_MESSAGE_COUNT; kind++) {
        const IntelMessageInfo *info = &intel_messages[kind];
        if (info->unit != unit || (descriptor & info->mask) != info->match)
            continue;
        unsigned control = bit_field(descriptor, CONTROL_SHIFT, 4);
        *message = (IntelMessage){
            .kind = kind,
            .lanes = read_choice(&info->lanes, descriptor),
            .size = read_choice(&info->size, descriptor),
            .count = read_choice(&info->count, descriptor),
            .surface = info->traits & INTEL_SURFACE ? bit_field(descriptor, 0, 8) : 0,
            .components = info->traits & INTEL_COMPONENTS ? control ^ 15 : 0,
            .atomic = info->action == INTEL_UPDATE ? control : 0,
            .responds = may_respond(kind) && bit_field(descriptor, RESPONDS_SHIFT, 1),
            .offset = info->traits & INTEL_SCRATCH ? bit_field(descriptor, 0, OFFSET_BITS) : 0,
            .has_header = bit_field(descriptor, HEADER_SHIFT, 1),
            .is_upper_half = descriptor & half_bits(info, true),
        };
        uint32_t half = descriptor & (half_bits(info, false) | half_bits(info, true));
        return is_complete(message) && message->has_header == has_header(message) &&
               half == half_bits(info, message->is_upper_half);
    }
    return false;
}

bool intel_has_message(IntelGeneration generation, IntelMessageKind kind)
{
    unsigned traits = intel_messages[kind].traits;
    if (generation == INTEL_GEN12LP)
        return !(traits & INTEL_DUAL);
    return !(traits & (INTEL_A64 | INTEL_FLOAT_UPDATE | INTEL_TYPED)) && kind != INTEL_BARRIER &&
           kind != INTEL_END_OF_THREAD;
}

static unsigned count_atomic_operands(const IntelMessage *message)
{
    if (intel_messages[message->kind].traits & INTEL_FLOAT_UPDATE)
        return message->atomic == INTEL_ATOMIC_FLOAT_COMPARE_EXCHANGE ? 2 : 1;
    switch (message->atomic) {
    case INTEL_ATOMIC_INCREMENT:
    case INTEL_ATOMIC_DECREMENT:
    case INTEL_ATOMIC_PREDECREMENT: return 0;
    case INTEL_ATOMIC_COMPARE_EXCHANGE: return 2;
    default: return 1;
    }
}

IntelLengths intel_message_lengths(const IntelMessage *message)
{
    const IntelMessageInfo *info = &intel_messages[message->kind];
    unsigned count =
        info->traits & INTEL_COMPONENTS ? count_bits(message->components) : message->count;
    unsigned data =
        divide_up(message->lanes * max_u32(message->size, 4) * count, INTEL_REGISTER_SIZE);
    unsigned addresses =
        divide_up(message->lanes * (info->traits & INTEL_A64 ? 8 : 4), INTEL_REGISTER_SIZE);
    unsigned first = info->traits & INTEL_TYPED ? message->coordinates : addresses, second = 0;
    if (info->traits & INTEL_OPTIONAL_HEADER && message->has_header) {
        first = 1;
        second = addresses;
    }
    unsigned operands = count_atomic_operands(message);
    switch (info->action) {
    case INTEL_LOAD: return (IntelLengths){first, second, data};
    case INTEL_STORE: return (IntelLengths){first, second + data, 0};
    case INTEL_UPDATE:
        return (IntelLengths){first, info->traits & INTEL_DUAL ? operands != 0 : data * operands,
                              message->responds ? data : 0};
    default: return (IntelLengths){1, 0, message->responds};
    }
}

bool intel_set_message(IntelInstr *send, const IntelMessage *message)
{
    enum { KEEP_URB_HANDLE = 0x10 }; /* a compute thread has none to release */
    const IntelMessageInfo *info = &intel_messages[message->kind];
    IntelLengths lengths = intel_message_lengths(message);
    unsigned control = info->traits & INTEL_COMPONENTS ? message->components ^ 15 : message->atomic;
    if (send->generation == INTEL_HASWELL)
        lengths = (IntelLengths){lengths.first + lengths.second, 0, lengths.response};
    send->function = info->unit;
    send->ends_thread = message->kind == INTEL_END_OF_THREAD;
    send->extended = lengths.second << 6;
    send->descriptor =
        info->match | (info->traits & INTEL_A64 ? INTEL_STATELESS : message->surface) |
        message->offset | control << CONTROL_SHIFT | message->responds << RESPONDS_SHIFT |
        half_bits(info, message->is_upper_half) | has_header(message) << HEADER_SHIFT |
        lengths.response << 20 | lengths.first << 25 | (send->ends_thread ? KEEP_URB_HANDLE : 0);
    return is_complete(message) && lengths.second <= 16 && lengths.response <= 16 &&
           write_choice(&info->lanes, message->lanes, &send->descriptor) &&
           write_choice(&info->size, message->size, &send->descriptor) &&
           write_choice(&info->count, message->count, &send->descriptor);
}
