/* Reads and writes a thread's registers, through regions and predicates. */
#include "sim/intel/alu.h"

/* The nibbles of a vector go with the words of the destination, even if it skips some. */
static int64_t read_immediate(const IntelOperand *source, const IntelOperand *dst, unsigned channel)
{
    uint32_t nibble = bit_field(source->immediate, intel_element(dst, channel) / 2 % 8 * 4, 4),
             byte = bit_field(source->immediate, channel % 4 * 8, 8);
    switch (source->type) {
    case INTEL_UV: return nibble;
    case INTEL_V: return sign_extend(nibble, 4);
    case INTEL_VF: /* a sign, three bits of exponent with a bias of 3, and four of fraction */
        return (byte & 0x80) << 24 | (byte & 0x7f ? ((byte & 0x7f) << 19) + ((127 - 3) << 23) : 0);
    default: return intel_wrap(source->immediate, source->type);
    }
}

static uint8_t *find_bytes(Thread *thread, const IntelOperand *operand, unsigned channel)
{
    uint8_t *bytes = thread->registers;
    size_t limit = sizeof thread->registers, size = intel_types[operand->type].size;
    size_t at = (size_t)intel_locate(&thread->step->instr, operand, channel, thread->addresses);
    if (operand->file == INTEL_ARF) {
        at -= operand->number * INTEL_REGISTER_SIZE;
        if (operand->number == INTEL_ADDRESS)
            bytes = (uint8_t *)thread->addresses, limit = sizeof thread->addresses;
        else if (intel_is_arf(operand, INTEL_FLAG))
            bytes = (uint8_t *)&thread->flags[operand->number % 2], limit = sizeof *thread->flags;
        else if (operand->number == INTEL_CONTROL)
            bytes = (uint8_t *)thread->control, limit = sizeof thread->control;
        else
            thread_fail(thread,
                        "the simulator does not model this use of an architecture register");
    }
    if (at >= limit || at % size)
        thread_fail(
            thread,
            "channel %u reaches byte %td of its registers, which is out of range or not aligned",
            channel, (ptrdiff_t)at);
    return bytes + at;
}

static int64_t *find_accumulator(Thread *thread, const IntelOperand *operand, unsigned channel)
{
    unsigned at = operand->number % 16 * INTEL_REGISTER_SIZE + operand->offset +
                  intel_element(operand, channel);
    if (at / 2 >= COUNT_OF(thread->accumulators))
        thread_fail(thread, "the simulator has no accumulator beyond acc1");
    return &thread->accumulators[at / 2];
}

IntelOperand thread_accumulator(const Thread *thread)
{
    const IntelInstr *instr = &thread->step->instr;
    IntelOperand accumulator = {INTEL_ARF, instr->dst.type, INTEL_ACCUMULATOR, .horizontal = 1};
    const IntelTypeInfo *type = &intel_types[accumulator.type];
    if (type->is_float)
        accumulator.number += instr->first_channel * type->size / INTEL_REGISTER_SIZE % 2;
    return accumulator;
}

int64_t thread_read(Thread *thread, const IntelOperand *source, unsigned channel)
{
    int64_t value = 0;
    if (source->file == INTEL_IMMEDIATE)
        return read_immediate(source, &thread->step->instr.dst, channel);
    if (intel_is_arf(source, INTEL_ACCUMULATOR))
        return *find_accumulator(thread, source, channel);
    if (intel_is_arf(source, INTEL_CHANNEL_ENABLE))
        value = thread->active >> thread->step->instr.first_channel;
    else if (source->file == INTEL_ARF && source->number == INTEL_STATE && source->offset == 8)
        value = thread->dispatched;
    else
        memcpy(&value, find_bytes(thread, source, channel), intel_types[source->type].size);
    return intel_wrap(value, source->type);
}

void thread_write(Thread *thread, const IntelOperand *dst, unsigned channel, int64_t value)
{
    if (intel_is_arf(dst, INTEL_ACCUMULATOR))
        *find_accumulator(thread, dst, channel) = value;
    else if (!intel_is_arf(dst, INTEL_NULL))
        memcpy(find_bytes(thread, dst, channel), &value, intel_types[dst->type].size);
}

void step_locate_operands(Step *step)
{
    const IntelInstr *instr = &step->instr;
    for (unsigned i = 0; i <= DESTINATION; i++) {
        const IntelOperand *operand = i == DESTINATION ? &instr->dst : &instr->src[i];
        for (unsigned channel = 0; channel < instr->size && operand->file == INTEL_GRF; channel++)
            step->bytes[i][channel] = intel_locate(instr, operand, channel, NULL) % REGISTER_BYTES;
    }
}

#define GATHER(type)                                                    \
    for (unsigned i = 0, size = step->instr.size; i < size; i++) {      \
        type element;                                                   \
        memcpy(&element, thread->registers + bytes[i], sizeof element); \
        values[i] = element;                                            \
    }

void thread_read_source(Thread *thread, unsigned index, uint32_t channels, Values values)
{
    const Step *step = thread->step;
    const IntelOperand *source = &step->instr.src[index];
    const uint16_t *bytes = step->bytes[index];
    if (source->file == INTEL_IMMEDIATE && source->type < INTEL_UV) {
        int64_t value = intel_wrap(source->immediate, source->type);
        for (unsigned i = 0, size = step->instr.size; i < size; i++)
            values[i] = value;
        return;
    }
    switch (source->file == INTEL_GRF ? source->type : INTEL_TYPE_COUNT) {
    case INTEL_UD:
    case INTEL_F: GATHER(uint32_t) break;
    case INTEL_D: GATHER(int32_t) break;
    case INTEL_UW:
    case INTEL_HF: GATHER(uint16_t) break;
    case INTEL_W: GATHER(int16_t) break;
    case INTEL_UB: GATHER(uint8_t) break;
    default: FOR_EACH_CHANNEL (i, channels) values[i] = thread_read(thread, source, i);
    }
}

void thread_write_destination(Thread *thread, uint32_t channels, const Values values)
{
    const IntelOperand *dst = &thread->step->instr.dst;
    const uint16_t *bytes = thread->step->bytes[DESTINATION];
    unsigned size = dst->file == INTEL_GRF ? intel_types[dst->type].size : 0;
    if (size == 4)
        FOR_EACH_CHANNEL (i, channels)
            memcpy(thread->registers + bytes[i], &values[i], 4);
    else if (size == 2)
        FOR_EACH_CHANNEL (i, channels)
            memcpy(thread->registers + bytes[i], &values[i], 2);
    else if (!intel_is_arf(dst, INTEL_NULL))
        FOR_EACH_CHANNEL (i, channels)
            thread_write(thread, dst, i, values[i]);
}

static unsigned first_flag_bit(const IntelInstr *instr)
{
    return instr->flag % 2 * 16 + instr->first_channel;
}

/* Gives each group of bits the value of any, or of all, of them. */
static uint32_t reduce_groups(uint32_t bits, unsigned size, bool needs_all)
{
    uint32_t result = 0;
    for (unsigned first = 0; first < 32; first += size) {
        uint32_t group = (uint32_t)low_mask(size) << first;
        if (needs_all ? (bits & group) == group : (bits & group) != 0)
            result |= group;
    }
    return result;
}

uint32_t thread_predicate(const Thread *thread)
{
    const IntelInstr *instr = &thread->step->instr;
    uint32_t bits = thread->flags[instr->flag / 2];
    if (!instr->predicate)
        return UINT32_MAX;
    if (instr->align16 && instr->predicate - (unsigned)INTEL_REPLICATE_X < 4)
        bits = (bits >> (instr->predicate - INTEL_REPLICATE_X) & FIRST_OF_FOURS) * 15;
    else if (instr->predicate == INTEL_ANY_VERTICAL)
        bits = thread->flags[0] | thread->flags[1];
    else if (instr->predicate == INTEL_ALL_VERTICAL)
        bits = thread->flags[0] & thread->flags[1];
    else if (instr->predicate >= INTEL_ANY_2)
        bits = reduce_groups(bits, 1 << (instr->predicate / 2 - 1), instr->predicate % 2);
    return (instr->invert ? ~bits : bits) >> first_flag_bit(instr);
}

void thread_set_flags(Thread *thread, uint32_t channels, uint32_t values)
{
    const IntelInstr *instr = &thread->step->instr;
    uint32_t *flags = &thread->flags[instr->flag / 2], shift = first_flag_bit(instr);
    *flags = (*flags & ~(channels << shift)) | (values & channels) << shift;
}
