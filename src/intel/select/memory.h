/* What the files that select memory accesses share. */
#ifndef INTEL_SELECT_MEMORY_H
#define INTEL_SELECT_MEMORY_H

#include "intel/select/selector.h"

enum { MOST_WORDS = 4 }; /* of a channel in one message */

/* The operands of one message, for all the channels. */
typedef struct {
    IntelMessage message;
    Operand address[2]; /* the second: the upper word of one with 64 bits */
    Operand addends[2]; /* if given, added to those words on their way into the payload */
    Operand *data, *results;
    unsigned data_count, result_count;
} Transfer;

static inline bool is_wide(const IrInstr *instr)
{
    return instr->access.space == IR_SPACE_GLOBAL || instr->access.space == IR_SPACE_CONSTANT;
}

/* address.c: of the part that starts `offset` bytes into the access. */
void xe_find_address(Selector *s, const IrInstr *instr, uint32_t offset, Transfer *t);

/* uniform_load.c. Fails if each channel must send its own address. */
bool xe_load_uniform(Selector *s, const IrInstr *load, Operand *words, unsigned count);

#endif
