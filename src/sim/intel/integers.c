/* One channel of an instruction whose sources are integers. They are exact in 64 bits, and the
 * result is cut to size last. */
#include "sim/intel/thread.h"

static int64_t read_source(Thread *thread, const IntelOperand *source, unsigned channel)
{
    int64_t value = thread_read(thread, source, channel);
    if (intel_has_trait(&thread->step->instr, INTEL_LOGIC))
        return source->negate ? ~value : value;
    bool negates = (source->absolute && value < 0) != source->negate;
    return negates ? (int64_t) - (uint64_t)value : value;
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

static Outcome finish(const Thread *thread, int64_t exact)
{
    const IntelInstr *instr = &thread->step->instr;
    const IntelTypeInfo *type = &intel_types[instr->dst.type];
    if (type->is_float)
        return thread_finish_float(thread, (double)exact);
    int64_t wrapped = intel_wrap(exact, instr->dst.type), value = exact;
    int64_t high = (int64_t)low_mask(8 * type->size - type->is_signed),
            low = type->is_signed ? ~high : 0;
    if (instr->saturate)
        wrapped = value = exact < low ? low : exact > high ? high : exact;
    bool flag = instr->condition == INTEL_OVERFLOW ? wrapped != exact
                                                   : thread_compare(thread, (double)wrapped, 0);
    return (Outcome){value, value, flag};
}

/* For an instruction that leaves something else in the accumulator. */
static Outcome finish_both(const Thread *thread, int64_t exact, int64_t accumulator)
{
    Outcome outcome = finish(thread, exact);
    outcome.accumulator = accumulator;
    return outcome;
}

Outcome thread_compute_integer(Thread *thread, unsigned channel, bool selects)
{
    const IntelInstr *instr = &thread->step->instr;
    IntelOperand accumulator = thread_accumulator(thread);
    int64_t sources[3] = {0};
    for (unsigned i = 0; i < intel_source_count(instr); i++)
        sources[i] = read_source(thread, &instr->src[i], channel);
    int64_t a = sources[0], b = sources[1], c = sources[2];
    bool holds = thread_compare(thread, (double)a, (double)b);
    switch (instr->opcode) {
    case INTEL_MOV: return finish(thread, a);
    case INTEL_SEL: return finish(thread, (instr->condition ? holds : selects) ? a : b);
    case INTEL_CSEL: return finish(thread, thread_compare(thread, (double)c, 0) ? a : b);
    case INTEL_CMP:
    case INTEL_CMPN: return (Outcome){-holds, -holds, holds};
    case INTEL_ADD: return finish(thread, multiply_add(a, 1, b));
    case INTEL_AVG: return finish(thread, multiply_add(a, 1, multiply_add(b, 1, 1)) >> 1);
    case INTEL_MUL: return finish(thread, multiply_add(a, b, 0));
    case INTEL_MAD: return finish(thread, multiply_add(b, c, a));
    case INTEL_MAC:
        return finish(thread, multiply_add(a, b, thread_read(thread, &accumulator, channel)));
    case INTEL_MACH: /* completes the product that a mul by the low half of `b` began */
        c = multiply_add(a, b & ~0xffff, thread_read(thread, &accumulator, channel));
        return finish_both(thread,
                           intel_wrap(instr->writes_accumulator ? c >> 32 : c, instr->dst.type), c);
    case INTEL_ADDC: c = (int64_t)(uint32_t)a + (uint32_t)b; return finish_both(thread, c, c >> 32);
    case INTEL_SUBB: c = (int64_t)(uint32_t)a - (uint32_t)b; return finish_both(thread, c, c < 0);
    case INTEL_DP4A: return finish(thread, dot_bytes(instr, a, b, c));
    case INTEL_MATH:
        return finish_both(thread, divide(instr, a, b, instr->function == INTEL_REMAINDER),
                           divide(instr, a, b, true));
    default: return finish(thread, compute_bits(instr, a, b, c));
    }
}
