/* The state of the reference as it runs. */
#ifndef RANDOM_RUN_H
#define RANDOM_RUN_H

#include "reference.h"

#define FAR_ADDRESS 0x1000000000

typedef unsigned __int128 Lanes;

static inline unsigned next_lane(Lanes lanes, unsigned from)
{
    Lanes rest = from < MAX_INVOCATIONS ? lanes >> from : 0;
    return (uint64_t)rest ? from + lowest_bit((uint64_t)rest)
           : rest         ? from + 64 + lowest_bit((uint64_t)(rest >> 64))
                          : MAX_INVOCATIONS;
}

#define FOR_EACH_LANE(lane, lanes)                                       \
    for (unsigned(lane) = next_lane(lanes, 0); (lane) < MAX_INVOCATIONS; \
         (lane) = next_lane(lanes, (lane) + 1))

/* Who has touched a byte since the last barrier, and how: a load, a store, or an atomic's IrOp. */
typedef struct {
    uint8_t owner, how;
} Touch;

typedef struct {
    Memory memory;
    Touch *touches; /* NULL where there can be no race */
} Region;

typedef struct {
    Context *context;
    const IrShader *shader;
    const IrInstr *instrs;
    World *world;
    IrFloatMode mode;
    unsigned lanes_in_all, group;
    Lanes all, active, helpers;
    Value **values; /* by id, then component and lane */
    Value *constants, *incoming;
    Lanes *waiting; /* at an `if`, for its other arm; at an `end`, for the rest */
    Region buffers[BUFFER_COUNT], shared, push, constant, *privates;
} Run;

static inline void require(const Run *run, bool holds, const char *otherwise)
{
    if (!holds)
        context_fail(run->context, LATHE_INVALID_INPUT, "%s", otherwise);
}

/* One component in all lanes. */
typedef struct {
    const Value *values;
    unsigned step;
} Source;

static inline Source source(const Run *run, IrRef ref, unsigned component)
{
    static const Value none;
    if (!ref)
        return (Source){&none, 0};
    if (ir_is_constant(ref))
        return (Source){&run->constants[(ref & ~IR_REF_POOLED) >> IR_REF_ID_SHIFT], 0};
    return (Source){run->values[ir_id(ref)] + ir_swizzle(ref, component) * run->lanes_in_all, 1};
}

static inline Value in_lane(Source from, unsigned lane)
{
    return from.values[lane * from.step];
}

static inline Value value_at(const Run *run, IrRef ref, unsigned component, unsigned lane)
{
    return in_lane(source(run, ref, component), lane);
}

static inline uint64_t known_at(const Run *run, IrRef ref, unsigned lane)
{
    Value value = value_at(run, ref, 0, lane);
    require(run, !value.unknown, "a branch or an address depends on an unknown value");
    return value.bits;
}

/* access.c */
void run_access(Run *run, const IrInstr *instr, unsigned lane, Value *result);
void run_output(Run *run, const IrInstr *instr, unsigned lane);

#endif
