/* Operands and instructions in Haswell's Align16, for two vertices of four channels. */
#ifndef INTEL_ALIGN16_H
#define INTEL_ALIGN16_H

#include "intel/operands.h"

static inline unsigned swizzle_at(unsigned swizzle, unsigned channel)
{
    return swizzle >> 2 * channel & 3;
}

static inline unsigned with_swizzle_at(unsigned swizzle, unsigned channel, unsigned read)
{
    return (swizzle & ~(3U << 2 * channel)) | read << 2 * channel;
}

static inline unsigned replicated(unsigned channel)
{
    return channel * 0x55;
}

static inline Operand as_vector(Operand operand)
{
    operand.swizzle = INTEL_XYZW;
    return with_region(operand, 4, 4, 1);
}

static inline Operand vec4_temporary(MirTemp temp, IntelType type)
{
    return as_vector(temporary(MIR_VECTOR, temp, type));
}

static inline Operand vec4_register(unsigned number, IntelType type)
{
    return as_vector(register_at(number, type));
}

static inline Operand accumulator(IntelType type)
{
    return as_vector(architecture_register(INTEL_ACCUMULATOR, 0, type));
}

/* Four dwords that both vertices read. */
static inline Operand uniform_at(uint32_t byte, IntelType type)
{
    return with_region(as_vector(element_at(byte, type)), 0, 4, 1);
}

/* As a destination. */
static inline Operand masked(Operand operand, unsigned mask)
{
    operand.write_mask = mask;
    operand.swizzle = 0;
    return with_region(operand, 0, 0, 1);
}

static inline Operand nowhere(IntelType type, unsigned mask)
{
    return masked(discarded(type), mask);
}

static inline IntelInstr vec4_instr(unsigned opcode, Operand dst, Operand a, Operand b)
{
    return (IntelInstr){INTEL_HASWELL,   opcode,     .size = 8,
                        .align16 = true, .dst = dst, .src = {a, b}};
}

#endif
