/* What launching a kernel and launching a graphics stage have in common. */
#ifndef SIM_AMD_MACHINE_H
#define SIM_AMD_MACHINE_H

#include "sim/amd/wave.h"

enum { RSRC1_DX10_CLAMP = 1 << 21, RSRC1_IEEE = 1 << 23, RSRC2_SCRATCH = 1 << 0 };

/* How many vector registers a wave gets. */
uint32_t machine_vgprs(const Machine *machine, uint32_t rsrc1);

/* Holds the metadata against `rsrc1` and the limits, and takes its count of vector registers. */
void machine_check_resources(Machine *machine, uint32_t rsrc1);

/* For the length of the dispatch or the draw. Returns the address. */
uint64_t machine_map(Machine *machine, void *bytes, size_t size, bool writable);

void machine_allocate(Machine *machine, unsigned wave_count);

/* Puts every wave at the entry point, with poison in all registers and memory. */
void machine_reset(Machine *machine, uint32_t rsrc1);

/* `start_group` is given the machine's address, which may be that of a structure it begins. */
SimMachine machine_for_scheduler(Machine *machine, void (*start_group)(void *, const uint32_t[3]));

#endif
