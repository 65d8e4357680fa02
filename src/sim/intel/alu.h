/* Arithmetic. Every channel of an instruction reads before any writes. */
#ifndef SIM_INTEL_ALU_H
#define SIM_INTEL_ALU_H

#include "sim/intel/thread.h"

/* For each channel. An integer is extended to 64 bits, and a float is its bits. */
typedef int64_t Values[MAX_CHANNELS];

typedef struct {
    Values values;
    Values others; /* for the accumulator, or the remainders of a division */
    uint32_t flags;
} Outcomes;

/* ---- registers.c ---- */

/* Finds where each channel of the step's direct operands lies. */
void step_locate_operands(Step *step);

/* Modifiers are not applied. */
void thread_read_source(Thread *thread, unsigned index, uint32_t channels, Values values);
void thread_write_destination(Thread *thread, uint32_t channels, const Values values);

/* The accumulator that an instruction uses without naming it. */
IntelOperand thread_accumulator(const Thread *thread);

/* What a value becomes when it is cut to a type's size. */
static inline int64_t intel_wrap(int64_t value, IntelType type)
{
    const IntelTypeInfo *info = &intel_types[type];
    unsigned spare = 64 - 8 * info->size;
    uint64_t high = (uint64_t)value << spare;
    return info->is_signed && !info->is_float ? (int64_t)high >> spare : (int64_t)(high >> spare);
}

/* ---- integers.c and floats.c, by the type of the sources ---- */

void thread_compute_integers(Thread *thread, uint32_t channels, Outcomes *outcomes);
void thread_compute_floats(Thread *thread, uint32_t channels, Outcomes *outcomes);

/* Rounds to the destination's type as cr0 says, saturates, and then takes the flags. */
void thread_finish_floats(const Thread *thread, uint32_t channels, const double *exact,
                          Outcomes *outcomes);

/* Whether `a` stands to `b` as the condition says. */
static inline bool condition_holds(IntelCondition condition, double a, double b)
{
    enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };
    static const uint8_t accepted[16] = {[INTEL_EQ] = EQUAL,
                                         [INTEL_NE] = LESS | GREATER | UNORDERED,
                                         [INTEL_GT] = GREATER,
                                         [INTEL_GE] = GREATER | EQUAL,
                                         [INTEL_LT] = LESS,
                                         [INTEL_LE] = LESS | EQUAL,
                                         [INTEL_UNORDERED_PAIR] = UNORDERED};
    return accepted[condition] & (a < b ? LESS : a == b ? EQUAL : a > b ? GREATER : UNORDERED);
}

#endif
