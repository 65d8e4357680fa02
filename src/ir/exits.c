#include "ir/exits.h"

typedef struct {
    IrId furthest; /* the outermost target of an exit in it */
    IrId nearest;  /* the innermost block or loop, which may be itself */
} Open;

const uint8_t *ir_survey_exits(const IrShader *shader)
{
    const IrInstrList *instrs = &shader->code.instrs;
    uint8_t *flags = NEW_ARRAY(shader->context, uint8_t, instrs->count);
    LIST(Open) open = {0};
    *LIST_ADD(shader->context, open) = (Open){0};
    for (IrId id = 1; id < instrs->count; id++) {
        const IrInstr *instr = &instrs->items[id];
        if (ir_opens_construct(instr)) {
            Open opened = {id, instr->op == IR_IF ? LIST_LAST(open).nearest : id};
            *LIST_ADD(shader->context, open) = opened;
            flags[id] = 0;
        } else if (instr->op == IR_EXIT) {
            flags[instr->start] |=
                LIST_LAST(open).nearest != instr->start ? IR_IS_LEFT_FROM_AFAR : 0;
            LIST_LAST(open).furthest = min_u32(LIST_LAST(open).furthest, instr->start);
        } else if (instr->op == IR_END) {
            IrId furthest = open.items[--open.count].furthest;
            flags[instr->start] |= furthest < instr->start ? IR_IS_PASSED : 0;
            LIST_LAST(open).furthest = min_u32(LIST_LAST(open).furthest, furthest);
        }
    }
    return flags;
}

const IrInstr *ir_lone_exit(const IrCode *code, const uint32_t *uses, IrId branch)
{
    const IrInstr *instrs = code->instrs.items;
    if (instrs[branch].middle)
        return NULL;
    IrId id = branch + 1;
    while (!ir_op_is(instrs[id].op, IR_IS_CONTROL) && !uses[id])
        id++;
    return instrs[id].op == IR_EXIT ? &instrs[id] : NULL;
}
