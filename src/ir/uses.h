/* Finds what is alive: whatever an effect needs, the control flow that leads to it included. */
#ifndef IR_USES_H
#define IR_USES_H

#include "ir/ir.h"

/* By id: how many live instructions use the value. Effects, exits and the markers that open
 * constructs count 1 or more when they are alive. `else` and `end` always count 0.
 * The counts are kept with the code: a pass that edits it where it stands must drop them. */
uint32_t *ir_count_uses(IrShader *shader);

/* Steps through the live phis after a marker. Starts from the marker, and returns 0 at the end. */
static inline IrId ir_next_phi(const IrCode *code, const uint32_t *uses, IrId id)
{
    while (++id < code->instrs.count) {
        IrOp op = code->instrs.items[id].op;
        if (op == IR_PHI && uses[id])
            return id;
        if (op != IR_PHI && op != IR_MOV)
            break;
    }
    return 0;
}

/* The first and the last place that reads a value. Both are 0 if none does. */
typedef struct {
    IrId first, last;
} IrUseSpan;

static inline void ir_note_use(IrUseSpan *spans, IrRef ref, IrId place)
{
    IrUseSpan *span = &spans[ir_id(ref)];
    span->first = min_u32(span->first - 1, place - 1) + 1;
    span->last = max_u32(span->last, place);
}

/* By id, the spans of the uses by phis alone, each at the place that its edge leaves. */
IrUseSpan *ir_find_edge_uses(const IrShader *shader);

/* Adds the uses of an instruction that stands at `place`, unless it is a phi. */
static inline void ir_note_uses(IrUseSpan *spans, const IrInstr *instr, IrId place)
{
    for (uint32_t i = 0; instr->op != IR_PHI && i < instr->source_count; i++)
        ir_note_use(spans, instr->src[i], place);
}

#endif
