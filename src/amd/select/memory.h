/* What the selection of loads, stores and atomics shares. */
#ifndef AMD_SELECT_MEMORY_H
#define AMD_SELECT_MEMORY_H

#include "amd/select/selector.h"

typedef enum { VIA_BUFFER, VIA_GLOBAL, VIA_SCRATCH, VIA_LDS } Path;

/* Where an access goes: base + address + offset. */
typedef struct {
    Path path;
    Unit base[4]; /* a descriptor, or a uniform 64-bit address */
    unsigned base_size;
    Source address; /* 64 bits if there is no base on the global path */
    uint32_t offset;
    uint32_t address_max;
} Place;

/* One instruction of the vector unit. */
typedef struct {
    AmdOpcode opcode;
    AmdMemoryFields fields;
    Unit *data;
    unsigned data_size, second_data_size; /* LDS instructions may take two */
    Unit *results;
    unsigned result_size;
} Transfer;

Place find_place(Selector *s, const IrInstr *instr);
/* Brings the offset below `limit`, a power of two, by adding to the address in that file. */
void fit_offset(Selector *s, const IrInstr *instr, Place *place, MirFile file, uint32_t limit);
uint32_t offset_limit(const Selector *s, Path path);

/* Adds what an access writes, or `off` if that is nothing. */
static inline void add_data(Selector *s, MirInstr *instr, const Unit *units, unsigned count,
                            bool tied)
{
    if (!count) {
        add_raw_use(s, instr, AMD_NO_OPERAND);
        return;
    }
    MirOperand *data = mir_add_use(s->mir, instr, units, count);
    for (unsigned i = 0; i < count && tied; i++)
        data[i].flags |= MIR_TIED;
}

void emit_transfer(Selector *s, const IrInstr *access, Place *place, Transfer transfer);
void select_atomic(Selector *s, const IrInstr *instr, Place place);

#endif
