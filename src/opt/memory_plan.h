/* What the memory pass means to do with each load and store. */
#ifndef OPT_MEMORY_PLAN_H
#define OPT_MEMORY_PLAN_H

#include "ir/ir.h"

/* One new access in place of some old ones. It stands where its leader did: the first of the loads,
 * or the last of the stores. */
typedef struct {
    IrId leader;
    IrId first_member;
    uint8_t bits, components, align;
    IrRef value; /* of a load, once it is built */
} MemoryChunk;

typedef enum { MEMORY_KEPT, MEMORY_MERGED, MEMORY_FORWARDED, MEMORY_DEAD } MemoryFate;

typedef struct {
    uint8_t fate;
    int8_t position; /* of its first byte, in its chunk or in the store that it reads */
    uint16_t used;   /* the components of a load that something reads */
    uint32_t source; /* the number of that chunk, or the id of that store */
    IrId next_member;
} MemoryStep;

typedef struct {
    MemoryStep *steps; /* by id */
    LIST(MemoryChunk) chunks;
    uint32_t changes;
    bool builds_values; /* some change does more than widen a load of words */
} MemoryPlan;

/* The slots of the buffers whose starts are in registers; 0 for none. */
typedef struct {
    IrRef slots[2];
} PushedBuffers;

/* Whether it is an access that takes an instruction. */
static inline bool opt_reaches_memory(const IrShader *shader, PushedBuffers pushed,
                                      const IrInstr *instr)
{
    if (!ir_op_is(instr->op, IR_IS_MEMORY) || instr->access.space == IR_SPACE_PUSH)
        return false;
    if (instr->access.space != IR_SPACE_BUFFER || !ir_is_constant(instr->src[0]) ||
        (instr->src[1] != pushed.slots[0] && instr->src[1] != pushed.slots[1]))
        return true;
    return ir_pooled(shader, instr->src[0])->constant + instr->access.offset +
               instr->components * instr->bits / 8U >
           shader->target->pushed_buffer_bytes;
}

/* Also raises the alignment of accesses, where they stand, to what it can prove. */
MemoryPlan opt_plan_memory(IrShader *shader, const uint32_t *uses, PushedBuffers pushed);

#endif
