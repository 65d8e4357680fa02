/* Instructions whose sources are integers. They are exact in 64 bits, and the result is cut to size
 * last. */
#include "sim/intel/alu.h"

static void read_source(Thread *thread, unsigned index, uint32_t channels, Values values)
{
    const IntelInstr *instr = &thread->step->instr;
    const IntelOperand *source = &instr->src[index];
    thread_read_source(thread, index, channels, values);
    FOR_EACH_CHANNEL (i, source->negate || source->absolute ? channels : 0) {
        if (intel_inverts(instr))
            values[i] = ~values[i];
        else if ((source->absolute && values[i] < 0) != source->negate)
            values[i] = (int64_t) - (uint64_t)values[i];
    }
}

static int64_t multiply_add(int64_t a, int64_t b, int64_t c)
{
    return (int64_t)((uint64_t)a * (uint64_t)b + (uint64_t)c);
}

static int64_t dot_bytes(const IntelInstr *instr, int64_t sum, int64_t a, int64_t b)
{
    IntelType a_type = instr->src[1].type == INTEL_D ? INTEL_B : INTEL_UB,
              b_type = instr->src[2].type == INTEL_D ? INTEL_B : INTEL_UB;
    for (unsigned shift = 0; shift < 32; shift += 8)
        sum = multiply_add(intel_wrap(a >> shift, a_type), intel_wrap(b >> shift, b_type), sum);
    return sum;
}

static uint32_t reverse_bits(uint32_t value)
{
    uint32_t reversed = 0;
    for (unsigned i = 0; i < 32; i++)
        reversed |= (value >> i & 1) << (31 - i);
    return reversed;
}

static int64_t rotate_left(uint64_t value, uint64_t count, unsigned bits)
{
    value &= low_mask(bits);
    return (int64_t)(value << count % bits | value >> (bits - count % bits));
}

static int64_t extract_field(const IntelInstr *instr, unsigned width, unsigned offset, int64_t word)
{
    uint64_t bits = (uint64_t)(word >> offset) & low_mask(width);
    return width && instr->src[2].type == INTEL_D ? sign_extend(bits, width) : (int64_t)bits;
}

static int64_t compute_bits(const IntelInstr *instr, int64_t a, int64_t b, int64_t c)
{
    uint32_t word = (uint32_t)a, leading = (uint32_t)(a < 0 ? ~a : a);
    unsigned bits = 8 * intel_types[instr->src[0].type].size;
    switch (instr->opcode) {
    case INTEL_NOT: return ~a;
    case INTEL_AND: return a & b;
    case INTEL_OR: return a | b;
    case INTEL_XOR: return a ^ b;
    case INTEL_SHL: return (int64_t)((uint64_t)a << (b & 31));
    case INTEL_SHR: return (int64_t)((a & low_mask(8 * intel_execution_size(instr))) >> (b & 31));
    case INTEL_ASR: return sign_extend(a, 8 * intel_execution_size(instr)) >> (b & 31);
    case INTEL_ROL: return rotate_left(a, b, bits);
    case INTEL_ROR: return rotate_left(a, -(uint64_t)b, bits);
    case INTEL_LZD: return word ? 31 - highest_bit(word) : 32;
    case INTEL_FBH: return leading ? 31 - highest_bit(leading) : UINT32_MAX;
    case INTEL_FBL: return word ? lowest_bit(word) : UINT32_MAX;
    case INTEL_CBIT: return count_bits(a & low_mask(bits));
    case INTEL_BFREV: return reverse_bits(word);
    case INTEL_BFE: return extract_field(instr, a & 31, b & 31, c);
    case INTEL_BFI1: return (int64_t)(low_mask(a & 31) << (b & 31));
    default: return ((uint32_t)b << (word ? lowest_bit(word) : 0) & word) | (c & ~word); /* bfi2 */
    }
}

/* Dividing by zero gives the largest value of the dividend's sign. */
static int64_t divide(const IntelInstr *instr, int64_t a, int64_t b, bool wants_remainder)
{
    if (!b)
        return instr->dst.type == INTEL_UD ? (int64_t)UINT32_MAX : a < 0 ? INT32_MIN : INT32_MAX;
    a = intel_wrap(a, instr->dst.type);
    return wants_remainder ? a % b : a / b;
}

/* Saturates, and then takes the flags. */
static void finish(const IntelInstr *instr, uint32_t channels, Outcomes *outcomes)
{
    const IntelTypeInfo *type = &intel_types[instr->dst.type];
    int64_t high = (int64_t)low_mask(8 * type->size - type->is_signed),
            low = type->is_signed ? ~high : 0;
    FOR_EACH_CHANNEL (i, channels) {
        int64_t exact = outcomes->values[i], result = intel_wrap(exact, instr->dst.type);
        if (instr->saturate)
            outcomes->values[i] = result = exact < low ? low : exact > high ? high : exact;
        if (instr->condition == INTEL_OVERFLOW
                ? result != exact
                : condition_holds(instr->condition, (double)result, 0))
            outcomes->flags |= 1U << i;
    }
}

static int64_t read_accumulator(Thread *thread, unsigned channel)
{
    IntelOperand accumulator = thread_accumulator(thread);
    return thread_read(thread, &accumulator, channel);
}

static bool has_second_result(IntelOpcode opcode)
{
    return opcode == INTEL_MACH || opcode == INTEL_ADDC || opcode == INTEL_SUBB ||
           opcode == INTEL_MATH;
}

/* `selects` is the channel's predicate. Haswell's mul takes a dword for its second factor too, and
 * uses the low half. */
static int64_t compute(Thread *thread, unsigned channel, const int64_t sources[3], bool selects,
                       int64_t *second)
{
    const IntelInstr *instr = &thread->step->instr;
    IntelCondition condition = instr->condition;
    int64_t a = sources[0], b = sources[1], c = sources[2];
    switch (instr->opcode) {
    case INTEL_MOV: return a;
    case INTEL_SEL:
        return (condition ? condition_holds(condition, (double)a, (double)b) : selects) ? a : b;
    case INTEL_CSEL: return condition_holds(condition, (double)c, 0) ? a : b;
    case INTEL_CMP:
    case INTEL_CMPN: return -condition_holds(condition, (double)a, (double)b);
    case INTEL_ADD: return multiply_add(a, 1, b);
    case INTEL_AVG: return multiply_add(a, 1, multiply_add(b, 1, 1)) >> 1;
    case INTEL_MUL:
        return multiply_add(a, intel_types[instr->src[1].type].size == 4 ? b & 0xffff : b, 0);
    case INTEL_MAD: return multiply_add(b, c, a);
    case INTEL_MAC: return multiply_add(a, b, read_accumulator(thread, channel));
    case INTEL_MACH: /* completes the product that a mul by the low half of `b` began */
        *second = multiply_add(a, b & ~0xffff, read_accumulator(thread, channel));
        return intel_wrap(instr->writes_accumulator ? *second >> 32 : *second, instr->dst.type);
    case INTEL_ADDC:
        c = (int64_t)(uint32_t)a + (uint32_t)b;
        *second = c >> 32;
        return c;
    case INTEL_SUBB:
        c = (int64_t)(uint32_t)a - (uint32_t)b;
        *second = c < 0;
        return c;
    case INTEL_DP4A: return dot_bytes(instr, a, b, c);
    case INTEL_MATH:
        *second = divide(instr, a, b, true);
        return divide(instr, a, b, instr->function == INTEL_REMAINDER);
    case INTEL_WAIT:
    case INTEL_LINE: thread_fail(thread, "the simulator does not model this instruction");
    default: return compute_bits(instr, a, b, c);
    }
}

void thread_compute_integers(Thread *thread, uint32_t channels, Outcomes *outcomes)
{
    const IntelInstr *instr = &thread->step->instr;
    unsigned count = intel_source_count(instr);
    uint32_t predicate = thread_predicate(thread);
    Values sources[3];
    for (unsigned i = 0; i < count; i++)
        read_source(thread, i, channels, sources[i]);
    const int64_t *a = sources[0], *b = sources[count > 1], *c = sources[count - 1];
    FOR_EACH_CHANNEL (i, channels)
        outcomes->values[i] = compute(thread, i, (int64_t[]){a[i], b[i], c[i]}, predicate >> i & 1,
                                      &outcomes->others[i]);
    if (instr->opcode == INTEL_CMP || instr->opcode == INTEL_CMPN) {
        FOR_EACH_CHANNEL (i, channels)
            outcomes->flags |= (uint32_t)outcomes->values[i] & 1U << i;
    } else if (intel_types[instr->dst.type].is_float) {
        double exact[MAX_CHANNELS] = {0};
        FOR_EACH_CHANNEL (i, channels)
            exact[i] = (double)outcomes->values[i];
        thread_finish_floats(thread, channels, exact, outcomes);
    } else if (instr->saturate || instr->condition) {
        finish(instr, channels, outcomes);
    }
    if (instr->writes_accumulator && !has_second_result(instr->opcode))
        memcpy(outcomes->others, outcomes->values, sizeof outcomes->others);
}
