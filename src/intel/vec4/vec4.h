/* The Haswell back end, for vertex shaders in SIMD4x2. It selects and allocates for itself, and
 * shares the other stages of intel.h.
 *
 * A temporary is one register: four channels for each of two vertices. The registers are, in order:
 * r0; the pushed data; the attributes, which are temporaries; staging; the other temporaries.
 */
#ifndef INTEL_VEC4_VEC4_H
#define INTEL_VEC4_VEC4_H

#include "intel/align16.h"
#include "intel/graphics.h"

enum {
    VEC4_MIN_REGISTERS = 16,
    VEC4_PUSH_START = INTEL_REGISTER_SIZE,
    VEC4_LEAST_STAGING = 2, /* for spills */
    VEC4_MOST_STAGING = 5,  /* a header, three registers of parameters, and the descriptors */
    VEC4_SPARE_FLAG = 3,    /* for use within one bundle; those below it hold conditions */
};

IrTarget vec4_describe_target(void);

/* Legal IR to machine IR. */
void vec4_select(IntelProgram *program);
/* How many temporaries the cap allows beside the attributes. */
uint32_t vec4_capped_registers(const IntelProgram *program);
/* Schedules loads, and then allocates. */
void vec4_allocate(IntelProgram *program);
/* Lets writes to different channels of a register follow each other without a wait. */
void vec4_chain_writes(IntelProgram *program);

#endif
