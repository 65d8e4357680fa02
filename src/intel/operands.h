/* Operands of Intel instructions, as values. A 16-bit or 8-bit one lies in its channel's dword. */
#ifndef INTEL_OPERANDS_H
#define INTEL_OPERANDS_H

#include "intel/intel.h"

/* Until a template takes it, a temporary's number is in `immediate`. */
typedef IntelOperand Operand;

static inline unsigned type_size(IntelType type)
{
    return intel_types[type].size;
}

static inline Operand no_operand(void)
{
    return (Operand){0};
}

static inline bool is_given(Operand operand)
{
    return operand.file || operand.number || operand.horizontal;
}

static inline Operand immediate(IntelType type, uint32_t bits)
{
    bool is_half = type == INTEL_UW || type == INTEL_W || type == INTEL_HF;
    return (Operand){INTEL_IMMEDIATE, type,
                     .immediate = is_half ? (bits & 0xffff) * 0x10001 : bits};
}

static inline Operand dword(uint32_t bits)
{
    return immediate(INTEL_UD, bits);
}

/* The byte of a vector immediate that stands for these bits, or -1. A short float is a sign, three
 * bits of exponent with a bias of 3, and four of fraction. */
static inline int intel_pack_constant(uint32_t bits, IntelPacking packing)
{
    if (packing == POOL_SMALL_INTEGERS) {
        unsigned top = highest_bit(bits | 1);
        return !bits ? 0 : bits < 32 ? (int)((top + 3) << 4 | (bits << 4 >> top & 15)) : -1;
    }
    uint32_t magnitude = bits & INT32_MAX;
    uint32_t code = magnitude ? (magnitude >> 19) - ((127 - 3) << 4) : 0;
    bool fits = !(magnitude & low_mask(19)) && code < 128 && (code || !magnitude);
    return fits ? (int)(bits >> 31 << 7 | code) : -1;
}

static inline Operand with_region(Operand operand, unsigned vertical, unsigned width,
                                  unsigned horizontal)
{
    operand.vertical = vertical;
    operand.width = width;
    operand.horizontal = horizontal;
    return operand;
}

/* An element of the real registers, counted in bytes from r0, that every channel reads. */
static inline Operand element_at(uint32_t byte, IntelType type)
{
    return (Operand){INTEL_GRF, type, byte / INTEL_REGISTER_SIZE, .width = 1,
                     .offset = (int16_t)(byte % INTEL_REGISTER_SIZE)};
}

/* One element for each channel, `stride` elements apart. */
static inline Operand row_at(uint32_t byte, IntelType type, unsigned stride)
{
    return with_region(element_at(byte, type), 8 * stride, 8, stride);
}

static inline Operand register_at(unsigned number, IntelType type)
{
    return row_at(number * INTEL_REGISTER_SIZE, type, 1);
}

static inline Operand architecture_register(unsigned number, unsigned offset, IntelType type)
{
    return (Operand){INTEL_ARF, type, number, .width = 1, .offset = (int16_t)offset};
}

/* From f0.0 to f1.1, as in IntelInstr. */
static inline Operand flag_register(unsigned flag, IntelType type)
{
    return architecture_register(INTEL_FLAG + flag / 2, flag % 2 * 2, type);
}

/* As the source of a sync. */
static inline Operand null_source(void)
{
    return architecture_register(INTEL_NULL, 0, INTEL_UB);
}

/* As a destination. */
static inline Operand discarded(IntelType type)
{
    return (Operand){INTEL_ARF, type, INTEL_NULL, .horizontal = type == INTEL_HF ? 2 : 1};
}

/* Number 0 is an undefined value. */
static inline Operand temporary(MirFile file, MirTemp temp, IntelType type)
{
    return (Operand){INTEL_SCALAR_TEMP + file, type, .immediate = temp};
}

static inline Operand prepared(IntelPrepared which, unsigned offset, IntelType type)
{
    return (Operand){INTEL_PREPARED, type, which, .width = 1, .offset = (int16_t)offset};
}

static inline bool is_immediate(Operand operand)
{
    return operand.file == INTEL_IMMEDIATE;
}

static inline bool is_temporary(Operand operand)
{
    return operand.file == INTEL_SCALAR_TEMP || operand.file == INTEL_VECTOR_TEMP;
}

/* Whether the channels may read different values. */
static inline bool is_per_channel(Operand operand)
{
    return (operand.file == INTEL_VECTOR_TEMP && !operand.width) || operand.vertical ||
           operand.horizontal;
}

static inline bool is_modified(Operand operand)
{
    return operand.negate || operand.absolute;
}

/* The same bits, or the low ones for a narrower type. */
static inline Operand retyped(Operand operand, IntelType type)
{
    if (is_immediate(operand))
        return immediate(type, operand.immediate);
    if (operand.horizontal && type_size(type) < type_size(operand.type)) {
        unsigned parts = type_size(operand.type) / type_size(type);
        operand = with_region(operand, operand.vertical * parts, operand.width,
                              operand.horizontal * parts);
    }
    operand.type = type;
    return operand;
}

/* The narrower element that starts at a byte of each element. */
static inline Operand part_of(Operand operand, unsigned byte, IntelType type)
{
    if (is_immediate(operand))
        return immediate(type, operand.immediate >> 8 * byte);
    operand.offset = (int16_t)(operand.offset + (int)byte);
    return retyped(operand, type);
}

/* As a number. In logic, a register's bits are inverted. */
static inline Operand negated(Operand operand)
{
    if (!is_immediate(operand))
        operand.negate ^= true;
    else if (operand.type == INTEL_F || operand.type == INTEL_HF)
        operand.immediate ^= operand.type == INTEL_F ? 0x80000000 : 0x80008000;
    else
        operand = immediate(operand.type, -operand.immediate);
    return operand;
}

static inline void set_guard(IntelInstr *instr, IntelGuard guard)
{
    instr->predicate = guard.control;
    instr->flag = guard.flag;
    instr->invert = guard.inverted;
}

static inline IntelGuard opposite_guard(IntelGuard guard)
{
    guard.inverted ^= true;
    return guard;
}

/* The condition that holds with the two sides exchanged. */
static inline IntelCondition mirrored(IntelCondition condition)
{
    return condition >= INTEL_LT   ? condition - 2
           : condition >= INTEL_GT ? condition + 2
                                   : condition;
}

#endif
