/* Instructions whose sources are floats, in the modes that cr0 sets. */
#include <math.h>

#include "base/float.h"
#include "sim/intel/alu.h"

enum {
    CONTROL_ALTERNATE = 1 << 0,
    CONTROL_ROUNDING_SHIFT = 4,
    CONTROL_FLOAT_DENORMALS = 1 << 7,
    CONTROL_HALF_DENORMALS = 1 << 10,
    CONTROL_ROUNDS_TO_INTEGERS = 1 << 12,
};

enum { TO_NEAREST, UPWARD, DOWNWARD, TOWARD_ZERO };

typedef double Reals[MAX_CHANNELS];

typedef union {
    float real;
    uint32_t bits;
} Single;

typedef struct {
    unsigned bits, rounding;
    uint32_t normal; /* a value without any of these bits becomes a zero */
} Format;

/* Haswell always flushes floats, and has halves only in its two conversions, which never do. */
static Format format_of(const Thread *thread, unsigned bits)
{
    uint32_t control = thread->control[0];
    bool keeps = thread->device->generation == INTEL_HASWELL
                     ? bits == 16
                     : control & (bits == 16 ? CONTROL_HALF_DENORMALS : CONTROL_FLOAT_DENORMALS);
    return (Format){bits, bit_field(control, CONTROL_ROUNDING_SHIFT, 2),
                    keeps        ? UINT32_MAX
                    : bits == 16 ? 0x7c00
                                 : 0x7f800000};
}

static uint32_t flush(Format format, uint32_t value)
{
    return value & format.normal ? value : value & 1U << (format.bits - 1);
}

static double to_real(Format format, uint32_t value)
{
    return format.bits == 32 ? (Single){.bits = value}.real : float_to_double(value, format.bits);
}

static uint32_t round_to(Format format, double value)
{
    unsigned rounding = format.rounding;
    if (format.bits == 32 && rounding == TO_NEAREST)
        return (Single){(float)value}.bits;
    uint32_t result = float_from_double(
        value, format.bits, rounding == TO_NEAREST ? ROUND_NEAREST_EVEN : ROUND_TOWARD_ZERO);
    double rounded = to_real(format, result);
    return result +
           ((rounding == UPWARD && rounded < value) || (rounding == DOWNWARD && rounded > value));
}

static void read_source(Thread *thread, unsigned index, uint32_t channels, Values raw, Reals reals)
{
    const IntelInstr *instr = &thread->step->instr;
    const IntelOperand *source = &instr->src[index];
    Format format =
        format_of(thread, instr->opcode == INTEL_F16TO32 ? 16 : 8 * intel_types[source->type].size);
    uint32_t sign = 1U << (format.bits - 1), flipped = source->negate ? sign : 0;
    uint32_t kept = (sign - 1) | (source->absolute ? 0 : sign);
    thread_read_source(thread, index, channels, raw);
    FOR_EACH_CHANNEL (i, channels)
        reals[i] = to_real(format, flush(format, ((uint32_t)raw[i] & kept) ^ flipped));
}

static int64_t to_integer(double value, IntelType type)
{
    bool is_signed = intel_types[type].is_signed;
    double high = (double)low_mask(8 * intel_types[type].size - is_signed);
    double low = is_signed ? -high - 1 : 0;
    return isnan(value) ? 0 : (int64_t)(value < low ? low : value > high ? high : value);
}

void thread_finish_floats(const Thread *thread, uint32_t channels, const double *exact,
                          Outcomes *outcomes)
{
    const IntelInstr *instr = &thread->step->instr;
    bool narrows = instr->opcode == INTEL_F32TO16, saturates = instr->saturate;
    bool is_float = intel_types[instr->dst.type].is_float || narrows;
    Format format = format_of(thread, narrows ? 16 : 8 * intel_types[instr->dst.type].size);
    IntelCondition condition = instr->condition;
    if (thread->control[0] & (CONTROL_ALTERNATE | CONTROL_ROUNDS_TO_INTEGERS))
        thread_fail(thread, "the simulator does not model bits 0 and 12 of cr0");
    FOR_EACH_CHANNEL (i, channels) {
        double value = !saturates || !is_float ? exact[i] : exact[i] > 0 ? fmin(exact[i], 1) : 0;
        int64_t result =
            is_float ? flush(format, round_to(format, value)) : to_integer(value, instr->dst.type);
        outcomes->values[i] = outcomes->others[i] = result;
        if (condition &&
            condition_holds(condition, is_float ? to_real(format, result) : (double)result, 0))
            outcomes->flags |= 1U << i;
    }
}

/* Rounds to odd, so that rounding again to a narrower float, in any mode, is as rounding once. */
static double add(const Thread *thread, double a, double b)
{
    union {
        double real;
        uint64_t bits;
    } sum = {a + b};
    double b_part = sum.real - a, error = (a - (sum.real - b_part)) + (b - b_part);
    if (sum.real == 0 && format_of(thread, 32).rounding == DOWNWARD)
        return -(-a - b);
    if (islessgreater(error, 0) && !(sum.bits & 1))
        sum.bits += (error > 0) == (sum.real > 0) ? 1 : -1;
    return sum.real;
}

/* Hardware is less exact than this. */
static double compute_math(unsigned function, double a, double b)
{
    switch (function) {
    case INTEL_INV: return 1 / a;
    case INTEL_LOG: return log2(a);
    case INTEL_EXP: return exp2(a);
    case INTEL_SQRT: return sqrt(a);
    case INTEL_RSQRT: return 1 / sqrt(a);
    case INTEL_SIN: return sin(a);
    case INTEL_COS: return cos(a);
    case INTEL_FLOAT_DIVIDE: return a / b;
    default: return exp2(b * log2(a)); /* with no special case for a negative base, or for 0^0 */
    }
}

/* A minimum or a maximum prefers a number to a NaN, and orders the zeros. */
static bool prefers_first(IntelCondition condition, double a, double b)
{
    if (a == 0 && b == 0)
        return condition_holds(condition, copysign(1, a), copysign(1, b));
    return isnan(b) || condition_holds(condition, a, b);
}

/* No manual says how the partial sums are rounded. */
static double dot(IntelOpcode opcode, const double *a, const double *b)
{
    double sum = a[0] * b[0] + a[1] * b[1];
    if (opcode == INTEL_DP2)
        return sum;
    sum += a[2] * b[2];
    return opcode == INTEL_DP3 ? sum : sum + (opcode == INTEL_DPH ? 1 : a[3]) * b[3];
}

static double read_accumulator(Thread *thread, unsigned channel)
{
    IntelOperand accumulator = thread_accumulator(thread);
    Format format = format_of(thread, 8 * intel_types[accumulator.type].size);
    return to_real(format, flush(format, thread_read(thread, &accumulator, channel)));
}

static double compute(Thread *thread, Reals sources[3], unsigned i)
{
    const IntelInstr *instr = &thread->step->instr;
    const double *a = sources[0], *b = sources[1], *c = sources[2];
    switch (instr->opcode) {
    case INTEL_F16TO32:
    case INTEL_F32TO16: return a[i];
    case INTEL_SEL: return prefers_first(instr->condition, a[i], b[i]) ? a[i] : b[i];
    case INTEL_ADD: return add(thread, a[i], b[i]);
    case INTEL_MUL: return a[i] * b[i];
    case INTEL_MAD: return add(thread, b[i] * c[i], a[i]);
    case INTEL_MAC: return add(thread, a[i] * b[i], read_accumulator(thread, i));
    case INTEL_LRP: return add(thread, a[i] * b[i], (1 - a[i]) * c[i]);
    case INTEL_DP4 ... INTEL_DP2: return dot(instr->opcode, a + i / 4 * 4, b + i / 4 * 4);
    case INTEL_FRC: return add(thread, a[i], -floor(a[i]));
    case INTEL_RNDU: return ceil(a[i]);
    case INTEL_RNDD: return floor(a[i]);
    case INTEL_RNDE: return nearbyint(a[i]);
    case INTEL_RNDZ: return trunc(a[i]);
    case INTEL_MATH:
        return compute_math(instr->function, a[i], instr->function > INTEL_COS ? b[i] : 0);
    default: thread_fail(thread, "the simulator does not model this instruction");
    }
}

/* A move, or a choice, that changes nothing keeps every bit. */
static void choose(Thread *thread, uint32_t channels, Values raw[3], Reals sources[3],
                   Outcomes *outcomes)
{
    const IntelInstr *instr = &thread->step->instr;
    uint32_t second = instr->opcode == INTEL_SEL ? ~thread_predicate(thread) : 0;
    FOR_EACH_CHANNEL (i, channels) {
        if (instr->opcode == INTEL_CSEL && !condition_holds(instr->condition, sources[2][i], 0))
            second |= 1U << i;
        sources[0][i] = sources[second >> i & 1][i];
    }
    thread_finish_floats(thread, channels, sources[0], outcomes);
    FOR_EACH_CHANNEL (i, channels) {
        const IntelOperand *source = &instr->src[second >> i & 1];
        if (source->type == instr->dst.type && !source->negate && !source->absolute &&
            !instr->saturate)
            outcomes->values[i] = outcomes->others[i] = raw[second >> i & 1][i];
    }
}

static void compare(const IntelInstr *instr, uint32_t channels, Reals sources[3],
                    Outcomes *outcomes)
{
    FOR_EACH_CHANNEL (i, channels) {
        bool holds = instr->opcode == INTEL_CMPN && isnan(sources[1][i])
                         ? instr->condition != INTEL_NE
                         : condition_holds(instr->condition, sources[0][i], sources[1][i]);
        outcomes->values[i] = outcomes->others[i] = -holds;
        outcomes->flags |= (uint32_t)holds << i;
    }
}

void thread_compute_floats(Thread *thread, uint32_t channels, Outcomes *outcomes)
{
    const IntelInstr *instr = &thread->step->instr;
    IntelOpcode opcode = instr->opcode;
    uint32_t read = intel_has_trait(instr, INTEL_DOT) ? (uint32_t)low_mask(instr->size) : channels;
    Values raw[3];
    Reals sources[3], exact = {0};
    for (unsigned i = 0; i < intel_source_count(instr); i++)
        read_source(thread, i, read, raw[i], sources[i]);
    if (opcode == INTEL_CMP || opcode == INTEL_CMPN) {
        compare(instr, channels, sources, outcomes);
    } else if (opcode == INTEL_MOV || opcode == INTEL_CSEL ||
               (opcode == INTEL_SEL && !instr->condition)) {
        choose(thread, channels, raw, sources, outcomes);
    } else {
        FOR_EACH_CHANNEL (i, channels)
            exact[i] = compute(thread, sources, i);
        thread_finish_floats(thread, channels, exact, outcomes);
    }
}
