/* Which bytes of the general registers an instruction reads and writes. */
#ifndef SIM_INTEL_FOOTPRINT_H
#define SIM_INTEL_FOOTPRINT_H

#include "isa/intel/message.h"

typedef unsigned __int128 RegisterBits;

enum { MAX_PARTS = 6 }; /* three sources of two registers */

/* Messages and indirect operands take whole registers. */
typedef struct {
    RegisterBits touched, whole;
    uint32_t bytes[MAX_PARTS];
    uint8_t numbers[MAX_PARTS], count;
} Footprint;

typedef struct {
    const IntelInstr *instr;
    uint32_t place;
    Footprint reads, writes;
} Access;

/* What only a running thread knows. */
typedef struct {
    const uint16_t *addresses; /* a0, or NULL to leave indirect operands out */
    uint32_t channels;
    IntelLengths lengths;
} Circumstances;

static inline unsigned first_register(RegisterBits registers)
{
    return (uint64_t)registers ? lowest_bit((uint64_t)registers) : 64 + lowest_bit(registers >> 64);
}

/* The byte of the general registers at which a channel's element lies. */
int intel_locate(const IntelInstr *instr, const IntelOperand *operand, unsigned channel,
                 const uint16_t *addresses);

Access describe_access(const IntelInstr *instr, uint32_t place, Circumstances known);

/* A register of which both have some byte, or -1. */
int find_overlap(const Footprint *a, const Footprint *b);

#endif
