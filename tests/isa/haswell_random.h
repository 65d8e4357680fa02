#ifndef TESTS_ISA_HASWELL_RANDOM_H
#define TESTS_ISA_HASWELL_RANDOM_H

#include "isa/intel/isa.h"

/* The next of a seeded series of instructions that encode and keep the rules. */
IntelInstr haswell_random_instruction(void);

#endif
