/* Messages: memory in all its forms, barriers, and the end of a thread. Each takes effect at once;
 * the scoreboard sees to it that code does not count on that. */
#include <inttypes.h>
#include <math.h>

#include "base/float.h"
#include "sim/intel/surfaces.h"

enum { MAX_PAYLOAD = 48 * INTEL_REGISTER_SIZE, BARRIER_ID_MASK = 0x7f << 24 };
enum { HEADER_OFFSET = 2, HEADER_SCRATCH_SIZE, HEADER_SCRATCH = 5 }; /* dwords */

typedef struct {
    Thread *thread;
    IntelMessage message;
    const IntelMessageInfo *info;
    union { /* both parts, joined */
        uint8_t payload[MAX_PAYLOAD];
        uint32_t words[MAX_PAYLOAD / 4];
    };
    const uint8_t *addresses, *data;
    Surface surface; /* if the message has one */
    uint8_t *response;
    uint32_t channels;
} Send;

static uint64_t load(const void *bytes, unsigned size)
{
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return value;
}

uint32_t thread_descriptor(const Thread *thread)
{
    const IntelInstr *instr = &thread->step->instr;
    return instr->indirect_descriptor ? (uint32_t)load(thread->addresses, 4) : instr->descriptor;
}

uint32_t thread_extended_descriptor(const Thread *thread)
{
    const IntelInstr *instr = &thread->step->instr;
    return instr->indirect_extended ? (uint32_t)load(&thread->addresses[2 * instr->extended], 4)
                                    : instr->extended;
}

IntelLengths thread_lengths(const Thread *thread)
{
    return intel_lengths(thread_descriptor(thread), thread_extended_descriptor(thread));
}

void thread_check_lanes(const Thread *thread, unsigned lanes)
{
    const IntelInstr *instr = &thread->step->instr;
    if (lanes == INTEL_DUAL_LANES && (instr->generation != INTEL_HASWELL || instr->size != 8))
        thread_fail(thread, "a SIMD4x2 message needs Haswell, and eight channels");
    if (lanes > INTEL_DUAL_LANES && instr->size > lanes)
        thread_fail(thread, "the message has fewer lanes than the send has channels");
}

/* NULL beyond the end of a buffer in the binding table, where reads give 0 and writes are lost. */
static uint8_t *reach(const Send *send, uint64_t address, unsigned size, unsigned alignment)
{
    const Thread *thread = send->thread;
    const Device *device = thread->device;
    unsigned surface = send->message.surface;
    SimRegion region = {0, device->scratch_size, thread->scratch, true};
    const char *space = "scratch";
    if (address % alignment)
        thread_fail(thread, "the address 0x%" PRIx64 " is not a multiple of %u", address,
                    alignment);
    if (send->info->traits & INTEL_A64) {
        region = sim_region_below(device->memory, address);
        if (!region.writable && region.bytes && send->info->action != INTEL_LOAD)
            thread_fail(thread, "the memory at 0x%" PRIx64 " is read-only", address);
        space = "mapped memory";
    } else if (surface == INTEL_SHARED_MEMORY) {
        region = device->shared;
        address = (uint16_t)address; /* Intel's compiler keeps a tag in the upper bits */
        space = "shared memory";
    } else if (send->info->traits & INTEL_SURFACE && surface <= INTEL_BINDLESS) {
        const Image *buffer = &send->surface.image;
        return sim_region_bytes(&(SimRegion){0, buffer->layout.size, buffer->bytes, true}, address,
                                size);
    }
    uint8_t *bytes = sim_region_bytes(&region, address, size);
    if (!bytes)
        thread_fail(thread, "%u bytes at 0x%" PRIx64 " lie outside %s", size, address, space);
    return bytes;
}

/* `slot` is where the element lies in the data or in the response. */
static void transfer(const Send *send, uint64_t address, unsigned slot, unsigned size,
                     unsigned alignment)
{
    uint8_t *memory = reach(send, address, size, alignment);
    uint64_t value = memory ? load(memory, size) : 0;
    if (send->info->action == INTEL_LOAD) {
        value |= size < 4 ? SIM_POISON << 8 * size : 0;
        memcpy(send->response + slot, &value, max_u32(size, 4));
    } else if (memory) {
        memcpy(memory, send->data + slot, size);
    }
}

static void transfer_block(const Send *send)
{
    const IntelMessage *message = &send->message;
    unsigned traits = send->info->traits, size = send->thread->step->instr.size;
    bool is_masked = message->kind == INTEL_SCRATCH_READ || message->kind == INTEL_SCRATCH_WRITE;
    uint64_t address = load(send->payload + 8, 4) * (traits & INTEL_OWORD_UNITS ? 16 : 1);
    if (traits & INTEL_A64)
        address = load(send->payload, 8);
    if (traits & INTEL_SCRATCH)
        address = (uint64_t)message->offset * INTEL_REGISTER_SIZE;
    bool needs_owords =
        message->kind == INTEL_A64_BLOCK_READ || message->kind == INTEL_A64_BLOCK_WRITE;
    for (unsigned at = 0; at < message->size * message->count; at += 4)
        if (!is_masked || send->channels >> at / 4 % size & 1)
            transfer(send, address + at, at, 4, needs_owords && !at ? 16 : 4);
}

static uint64_t update_float(unsigned operation, uint64_t old, uint64_t first, uint64_t second)
{
    double a = float_to_double(old, 32), b = float_to_double(first, 32);
    if (operation == INTEL_ATOMIC_FLOAT_COMPARE_EXCHANGE)
        return a == b ? second : old;
    return isnan(a) || (operation == INTEL_ATOMIC_FLOAT_MAX ? b > a : b < a) ? first : old;
}

static uint64_t update_integer(const IntelMessage *message, uint64_t old, uint64_t first,
                               uint64_t second)
{
    bool is_less = sign_extend(old, 8 * message->size) < sign_extend(first, 8 * message->size);
    switch (message->atomic) {
    case INTEL_ATOMIC_AND: return old & first;
    case INTEL_ATOMIC_OR: return old | first;
    case INTEL_ATOMIC_XOR: return old ^ first;
    case INTEL_ATOMIC_EXCHANGE: return first;
    case INTEL_ATOMIC_INCREMENT: return old + 1;
    case INTEL_ATOMIC_ADD: return old + first;
    case INTEL_ATOMIC_SUBTRACT: return old - first;
    case INTEL_ATOMIC_REVERSE_SUBTRACT: return first - old;
    case INTEL_ATOMIC_SIGNED_MAX: return is_less ? first : old;
    case INTEL_ATOMIC_SIGNED_MIN: return is_less ? old : first;
    case INTEL_ATOMIC_MAX: return old < first ? first : old;
    case INTEL_ATOMIC_MIN: return old < first ? old : first;
    case INTEL_ATOMIC_COMPARE_EXCHANGE: return old == first ? second : old;
    default: return old - 1;
    }
}

static void update(const Send *send, uint8_t *memory, unsigned lane)
{
    const IntelMessage *message = &send->message;
    unsigned size = message->size;
    size_t at = place_of_component(message->lanes, lane, 0, 0) * size;
    uint64_t old = memory ? load(memory, size) : 0, first = load(send->data + at, size);
    uint64_t second =
        load(send->data + place_of_component(message->lanes, lane, 1, 1) * size, size);
    uint64_t value = send->info->traits & INTEL_FLOAT_UPDATE
                         ? update_float(message->atomic, old, first, second)
                         : update_integer(message, old, first, second);
    if (memory)
        memcpy(memory, &value, size);
    if (message->responds && send->info->traits & INTEL_DUAL)
        sim_poison(send->response + at, 4);
    if (message->responds)
        memcpy(send->response + at, message->atomic == INTEL_ATOMIC_PREDECREMENT ? &value : &old,
               size);
}

static void serve_lane(const Send *send, unsigned lane)
{
    const IntelMessage *message = &send->message;
    unsigned width = send->info->traits & INTEL_A64 ? 8 : 4, row = 0;
    uint64_t address =
        load(send->addresses + place_of_component(message->lanes, lane, 0, 0) * width, width);
    if (message->has_header)
        address = (uint32_t)(address + send->words[HEADER_OFFSET]);
    if (message->kind == INTEL_DWORD_READ || message->kind == INTEL_DWORD_WRITE)
        address *= 4;
    if (send->info->traits & INTEL_OWORD_UNITS)
        address *= 16;
    if (send->info->action == INTEL_UPDATE) {
        update(send, reach(send, address, message->size, message->size), lane);
        return;
    }
    bool moves_bytes = message->kind == INTEL_BYTE_READ || message->kind == INTEL_BYTE_WRITE ||
                       message->kind == INTEL_A64_BYTE_READ ||
                       message->kind == INTEL_A64_BYTE_WRITE;
    unsigned components = message->kind == INTEL_DUAL_BLOCK_WRITE ? send->channels >> 4 * lane
                          : message->components                   ? message->components
                                                                  : UINT32_MAX;
    for (unsigned i = 0; i < message->count; i++)
        if (components >> i & 1)
            transfer(send, address + i * message->size,
                     place_of_component(message->lanes, lane, i, row++) * max_u32(message->size, 4),
                     message->size, moves_bytes ? 1 : 4);
}

static void serve_texel(const Send *send, unsigned lane)
{
    if (send->info->action == INTEL_UPDATE)
        update(send,
               thread_locate_texel(send->thread, &send->message, &send->surface, lane, send->words),
               lane);
    else
        thread_move_texel(send->thread, &send->message, &send->surface, lane, send->words,
                          send->response);
}

static void signal_barrier(const Send *send)
{
    Thread *thread = send->thread;
    if (!thread->device->has_barrier)
        thread_fail(thread, "the kernel's metadata declares no barrier");
    if ((load(send->payload + 8, 4) & BARRIER_ID_MASK) != BARRIER_ID)
        thread_fail(thread, "the message lacks the barrier's id from r0.2");
    if (thread->has_signalled)
        thread_fail(thread, "the thread signals the barrier twice without waiting");
    thread->has_signalled = true;
}

static void join_payloads(Send *send)
{
    Thread *thread = send->thread;
    const IntelInstr *instr = &thread->step->instr;
    IntelLengths given = thread_lengths(thread);
    const char *broken = intel_check_payloads(instr, given);
    if (broken)
        thread_fail(thread, "%s", broken);
    size_t split = given.first * INTEL_REGISTER_SIZE;
    memcpy(send->payload, thread->registers + instr->src[0].number * INTEL_REGISTER_SIZE, split);
    memcpy(send->payload + split, thread->registers + instr->src[1].number * INTEL_REGISTER_SIZE,
           given.second * INTEL_REGISTER_SIZE);
    if (instr->dst.file == INTEL_GRF)
        send->response = thread->registers + instr->dst.number * INTEL_REGISTER_SIZE;
}

/* A typed message has as many coordinates as its length leaves room for. */
static void count_coordinates(Send *send, unsigned length)
{
    IntelMessage *message = &send->message;
    unsigned data = intel_message_lengths(message).second;
    if (length <= data || length - data > 4)
        thread_fail(send->thread, "a typed message has one to four coordinates");
    message->coordinates = length - data;
}

static void read_message(Send *send)
{
    Thread *thread = send->thread;
    const IntelInstr *instr = &thread->step->instr;
    IntelLengths given = thread_lengths(thread);
    if (!intel_read_descriptor(instr->function, thread_descriptor(thread), &send->message) ||
        !intel_has_message(instr->generation, send->message.kind))
        thread_fail(thread, "the simulator does not know this message");
    send->info = &intel_messages[send->message.kind];
    if (send->info->traits & INTEL_TYPED)
        count_coordinates(send, given.first + given.second);
    IntelLengths needed = intel_message_lengths(&send->message);
    if (given.first + given.second != needed.first + needed.second ||
        given.response != needed.response)
        thread_fail(thread, "the message takes %u registers and returns %u",
                    needed.first + needed.second, needed.response);
    if (instr->ends_thread != (send->message.kind == INTEL_END_OF_THREAD))
        thread_fail(thread, "a compute thread ends with EOT on a message to the thread spawner");
    thread_check_lanes(thread, send->message.lanes);

    send->addresses = send->payload;
    send->data = send->payload + needed.first * INTEL_REGISTER_SIZE;
    if (send->info->traits & INTEL_OPTIONAL_HEADER && send->message.has_header) {
        send->addresses = send->data;
        send->data += round_up(send->message.lanes * 4, INTEL_REGISTER_SIZE);
    }
}

/* A header on the stateless surface says where the thread's scratch memory is, and how large. */
static void find_memory(Send *send)
{
    const Thread *thread = send->thread;
    unsigned traits = send->info->traits, surface = send->message.surface;
    if (!(traits & (INTEL_SURFACE | INTEL_SCRATCH)) || send->info->action == INTEL_SIGNAL ||
        (surface == INTEL_SHARED_MEMORY && !(traits & INTEL_TYPED)))
        return;
    if (traits & INTEL_TYPED || (traits & INTEL_SURFACE && surface <= INTEL_BINDLESS)) {
        thread_find_surface(thread, surface, &send->surface);
        if (!(traits & INTEL_TYPED) && send->surface.image.format.packing)
            thread_fail(thread, "an untyped message needs a raw buffer");
    } else if (!send->message.has_header) {
        thread_fail(thread,
                    "the simulator models the 32-bit stateless surface only as scratch memory");
    } else if (send->words[HEADER_SCRATCH] / SCRATCH_UNIT !=
                   thread_scratch_pointer(thread) / SCRATCH_UNIT ||
               bit_field(send->words[HEADER_SCRATCH_SIZE] ^ thread_state_pointers(thread), 0, 4)) {
        thread_fail(thread, "the header of a scratch message lacks r0.3 or r0.5");
    }
}

static bool is_output(const Thread *thread)
{
    const IntelInstr *instr = &thread->step->instr;
    return thread->device->draw && (instr->ends_thread || instr->function == INTEL_URB ||
                                    instr->function == INTEL_RENDER_CACHE);
}

void thread_send(Thread *thread, uint32_t channels)
{
    uint8_t discarded[MAX_PAYLOAD];
    Send send = {.thread = thread, .response = discarded, .channels = channels};
    if (!channels && !thread->step->instr.ends_thread && !is_output(thread))
        return;
    join_payloads(&send);
    if (thread->step->instr.function == INTEL_SAMPLER) {
        thread_sample(thread, channels, send.words, send.response);
        return;
    }
    if (is_output(thread)) {
        thread->device->serve_output(thread, channels, send.payload);
        thread->has_ended = thread->step->instr.ends_thread;
        return;
    }
    read_message(&send);
    find_memory(&send);
    if (send.message.kind == INTEL_END_OF_THREAD)
        thread->has_ended = true;
    else if (send.message.kind == INTEL_BARRIER)
        signal_barrier(&send);
    else if (send.info->traits & INTEL_BLOCK)
        transfer_block(&send);
    else if (send.info->action != INTEL_SIGNAL)
        FOR_EACH_CHANNEL (lane, active_lanes(channels, send.message.lanes))
            (send.info->traits & INTEL_TYPED ? serve_texel : serve_lane)(&send, lane);
}
