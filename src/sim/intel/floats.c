/* One channel of an instruction whose sources are floats, in the modes that cr0 sets. */
#include <math.h>

#include "base/float.h"
#include "sim/intel/thread.h"

enum {
    CONTROL_ALTERNATE = 1 << 0,
    CONTROL_ROUNDING_SHIFT = 4,
    CONTROL_FLOAT_DENORMALS = 1 << 7,
    CONTROL_HALF_DENORMALS = 1 << 10,
    CONTROL_ROUNDS_TO_INTEGERS = 1 << 12,
};

enum { TO_NEAREST, UPWARD, DOWNWARD, TOWARD_ZERO };

static unsigned rounding_of(const Thread *thread)
{
    return bit_field(thread->control[0], CONTROL_ROUNDING_SHIFT, 2);
}

static uint64_t flush(const Thread *thread, uint64_t value, unsigned bits)
{
    bool keeps =
        thread->control[0] & (bits == 16 ? CONTROL_HALF_DENORMALS : CONTROL_FLOAT_DENORMALS);
    bool is_tiny = !(value & (bits == 16 ? 0x7c00 : 0x7f800000));
    return is_tiny && !keeps ? value & 1U << (bits - 1) : value;
}

static double read_source(Thread *thread, const IntelOperand *source, unsigned channel)
{
    unsigned bits = 8 * intel_types[source->type].size;
    double value = float_to_double(flush(thread, thread_read(thread, source, channel), bits), bits);
    value = source->absolute ? fabs(value) : value;
    return source->negate ? -value : value;
}

bool thread_compare(const Thread *thread, double a, double b)
{
    switch (thread->step->instr.condition) {
    case INTEL_EQ: return a == b;
    case INTEL_NE: return a != b;
    case INTEL_GT: return a > b;
    case INTEL_GE: return a >= b;
    case INTEL_LT: return a < b;
    case INTEL_LE: return a <= b;
    case INTEL_UNORDERED_PAIR: return isunordered(a, b);
    default: return false;
    }
}

static int64_t to_integer(double value, IntelType type)
{
    bool is_signed = intel_types[type].is_signed;
    double high = (double)low_mask(8 * intel_types[type].size - is_signed);
    return isnan(value) ? 0 : (int64_t)fmin(fmax(value, is_signed ? -high - 1 : 0), high);
}

static uint64_t round_to(double value, unsigned bits, unsigned rounding)
{
    uint64_t result = float_from_double(
        value, bits, rounding == TO_NEAREST ? ROUND_NEAREST_EVEN : ROUND_TOWARD_ZERO);
    double rounded = float_to_double(result, bits);
    return result +
           ((rounding == UPWARD && rounded < value) || (rounding == DOWNWARD && rounded > value));
}

Outcome thread_finish_float(const Thread *thread, double value)
{
    const IntelInstr *instr = &thread->step->instr;
    unsigned bits = 8 * intel_types[instr->dst.type].size;
    if (thread->control[0] & (CONTROL_ALTERNATE | CONTROL_ROUNDS_TO_INTEGERS))
        thread_fail(thread, "the simulator does not model bits 0 and 12 of cr0");
    if (!intel_types[instr->dst.type].is_float) {
        int64_t integer = to_integer(value, instr->dst.type);
        return (Outcome){integer, integer, thread_compare(thread, (double)integer, 0)};
    }
    int64_t result = (int64_t)flush(thread, round_to(value, bits, rounding_of(thread)), bits);
    value = float_to_double(result, bits);
    if (instr->saturate)
        result =
            (int64_t)float_from_double(value > 0 ? fmin(value, 1) : 0, bits, ROUND_TOWARD_ZERO);
    return (Outcome){result, result, thread_compare(thread, value, 0)};
}

/* Rounds to odd, so that rounding again to a narrower float, in any mode, is as rounding once. */
static double add(const Thread *thread, double a, double b)
{
    double sum = a + b, b_part = sum - a, error = (a - (sum - b_part)) + (b - b_part);
    if (sum == 0 && rounding_of(thread) == DOWNWARD)
        return -(-a - b);
    bool is_even = !(float_from_double(sum, 64, ROUND_NEAREST_EVEN) & 1);
    return isfinite(sum) && error != 0 && is_even ? nextafter(sum, error * INFINITY) : sum;
}

/* Hardware is less exact than this. */
static double compute_math(unsigned function, double a)
{
    switch (function) {
    case INTEL_INV: return 1 / a;
    case INTEL_LOG: return log2(a);
    case INTEL_EXP: return exp2(a);
    case INTEL_SQRT: return sqrt(a);
    case INTEL_RSQRT: return 1 / sqrt(a);
    case INTEL_SIN: return sin(a);
    default: return cos(a);
    }
}

/* A move, or a choice by predicate, that changes nothing keeps every bit. */
static Outcome copy(Thread *thread, const IntelOperand *source, unsigned channel)
{
    const IntelInstr *instr = &thread->step->instr;
    Outcome outcome = thread_finish_float(thread, read_source(thread, source, channel));
    if (source->type == instr->dst.type && !source->negate && !source->absolute && !instr->saturate)
        outcome.value = outcome.accumulator = thread_read(thread, source, channel);
    return outcome;
}

/* A minimum or a maximum prefers a number to a NaN, and orders the zeros. */
static bool prefers_first(const Thread *thread, double a, double b)
{
    if (a == 0 && b == 0)
        return thread_compare(thread, copysign(1, a), copysign(1, b));
    return isnan(b) || thread_compare(thread, a, b);
}

static double compute(Thread *thread, unsigned channel, double a, double b, double c)
{
    const IntelInstr *instr = &thread->step->instr;
    IntelOperand accumulator = thread_accumulator(thread);
    switch (instr->opcode) {
    case INTEL_SEL: return prefers_first(thread, a, b) ? a : b;
    case INTEL_ADD: return add(thread, a, b);
    case INTEL_MUL: return a * b;
    case INTEL_MAD: return add(thread, b * c, a);
    case INTEL_MAC: return add(thread, a * b, read_source(thread, &accumulator, channel));
    case INTEL_FRC: return add(thread, a, -floor(a));
    case INTEL_RNDU: return ceil(a);
    case INTEL_RNDD: return floor(a);
    case INTEL_RNDE: return nearbyint(a);
    case INTEL_RNDZ: return trunc(a);
    default: return compute_math(instr->function, a);
    }
}

Outcome thread_compute_float(Thread *thread, unsigned channel, bool selects)
{
    const IntelInstr *instr = &thread->step->instr;
    if (instr->opcode == INTEL_MOV || (instr->opcode == INTEL_SEL && !instr->condition))
        return copy(thread, &instr->src[instr->opcode == INTEL_SEL && !selects], channel);
    double sources[3] = {0};
    for (unsigned i = 0; i < intel_source_count(instr); i++)
        sources[i] = read_source(thread, &instr->src[i], channel);
    if (instr->opcode == INTEL_CSEL)
        return copy(thread, &instr->src[!thread_compare(thread, sources[2], 0)], channel);
    if (instr->opcode != INTEL_CMP && instr->opcode != INTEL_CMPN)
        return thread_finish_float(thread,
                                   compute(thread, channel, sources[0], sources[1], sources[2]));
    bool holds = thread_compare(thread, sources[0], sources[1]);
    if (instr->opcode == INTEL_CMPN && isnan(sources[1]))
        holds = instr->condition != INTEL_NE;
    return (Outcome){-holds, -holds, holds};
}
