#include "ir/exits.h"

const bool *ir_find_passed(const IrShader *shader)
{
    const IrInstrList *instrs = &shader->code.instrs;
    if (!ir_has_control(&shader->code))
        return NULL;
    bool *is_passed = NEW_ARRAY(shader->context, bool, instrs->count);
    WordList furthest = {0}; /* for each open construct, the outermost target of an exit in it */
    *LIST_ADD(shader->context, furthest) = 0;
    for (IrId id = 1; id < instrs->count; id++) {
        const IrInstr *instr = &instrs->items[id];
        if (ir_opens_construct(instr)) {
            *LIST_ADD(shader->context, furthest) = id;
        } else if (instr->op == IR_EXIT || instr->op == IR_END) {
            IrId target = instr->start;
            if (instr->op == IR_END) {
                target = furthest.items[--furthest.count];
                is_passed[instr->start] = target < instr->start;
            }
            LIST_LAST(furthest) = min_u32(LIST_LAST(furthest), target);
        }
    }
    return is_passed;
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
