/* What vector.c hands to the integer and the float unit: sources for 32 lanes, modifiers applied.
 *
 * A value's type picks its form: doubles for every float, `wide` for 64-bit integers, and words for
 * the rest. A 16-bit integer is zero-extended, and a lane mask is a word of 0 or 1. */
#ifndef SIM_AMD_LANES_H
#define SIM_AMD_LANES_H

#include "sim/amd/wave.h"

enum { LANES = 32 };

typedef union {
    uint32_t words[LANES];
    uint64_t wide[LANES];
    double reals[LANES];
} Row;

typedef struct {
    const Wave *wave;
    const Operation *operation;
    AmdAluFields fields;
    unsigned first;  /* the number of the first lane */
    uint32_t active; /* the results of other lanes are not used */
    const void *sources[3];
} Lanes;

typedef struct {
    Row value;
    uint32_t carries[LANES];
} Results;

void compute_integers(const Lanes *lanes, Results *restrict out);
void compute_floats(const Lanes *lanes, Results *restrict out);

/* Whether the wave's mode keeps denormal sources, or results, of this type. */
static inline bool keeps_denormals(const Wave *wave, AmdType type, bool in_results)
{
    return wave->mode >> (MODE_DENORMAL_SHIFT + (type == AMD_TYPE_F32 ? 0 : 2) + in_results) & 1;
}

static inline double smallest_normal(AmdType type)
{
    return type == AMD_TYPE_F64 ? 0x1p-1022 : type == AMD_TYPE_F32 ? 0x1p-126 : 0x1p-14;
}

/* The low bits of a comparison's gfx11 code are the relations for which it holds. */
enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

static inline unsigned comparison_code(const Lanes *lanes)
{
    return amd_opcodes[lanes->operation->opcode].codes[AMD_GFX11] % 128;
}

/* For the units' tables: each computes `value` for every lane `i`, and returns. */
#define EACH_LANE(assignment)                \
    do {                                     \
        for (unsigned i = 0; i < LANES; i++) \
            (assignment);                    \
        return;                              \
    } while (0)
#define WORDS(value_) EACH_LANE(out->value.words[i] = (uint32_t)(value_))
#define WIDE(value_) EACH_LANE(out->value.wide[i] = (uint64_t)(value_))
#define REALS(value_) EACH_LANE(out->value.reals[i] = (double)(value_))

/* The sources of lane `i`, as words. */
#define SOURCE(Type, index) ((const Type *)lanes->sources[index])[i]
#define A SOURCE(uint32_t, 0)
#define B SOURCE(uint32_t, 1)
#define C SOURCE(uint32_t, 2)

#endif
