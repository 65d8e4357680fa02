/* Register allocation on SSA form, one file at a time, with no interference graph. */
#ifndef CODEGEN_ALLOCATE_H
#define CODEGEN_ALLOCATE_H

#include "codegen/register_set.h"

typedef struct {
    RegisterSet usable; /* past `limit`, only for a hint or a fixed operand */
    uint32_t limit;
    uint32_t step;     /* it costs nothing to round the registers in use up to this */
    uint32_t harmless; /* up to here, more registers cost no occupancy, and are better than moves */
    bool takes_turns;  /* single values go round the registers */
    uint32_t max_align; /* a tuple is aligned to its size, rounded up to a power of two, or this */
    RegisterSet high;   /* one run of usable registers, for the uses that ask for MIR_HIGH */
    uint32_t longest_payload; /* for either part of MIR_SPLITS_ANYWHERE */
    uint32_t busy_uses; /* a value with as many gets no slot of a payload; 0 for no such bound */
} MirRegisterFile;

/* Needs liveness. Gives every operand and phi its register, and records the moves between them.
 * A spilled temporary has a `slot`; the target stores it there right after its definition, unless
 * it is a constant or a phi that starts in memory. */
void mir_allocate(Mir *mir, MirFile file, const MirRegisterFile *registers);

/* Follows values through registers and slots, and fails if any use could see the wrong one. */
void mir_check_allocation(const Mir *mir, MirFile file, const MirRegisterFile *registers);

static inline unsigned mir_tuple_alignment(const MirRegisterFile *registers, unsigned size)
{
    return size == 1 ? 1 : min_u32(2U << highest_bit(size - 1), registers->max_align);
}

#endif
