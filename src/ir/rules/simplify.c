/* Folds constants, and offers every other instruction to the rules for its opcode. */
#include "ir/rules/rules.h"

#include "ir/evaluate.h"

static IrRef fold(IrBuilder *b, const IrInstr *instr)
{
    IrOperation operation = {instr->op, instr->bits, ir_bits(b, instr->src[0]), {0}};
    for (uint32_t i = 0; i < instr->source_count; i++) {
        if (!ir_is_constant(instr->src[i]))
            return 0;
        operation.src[i] = ir_value(b, instr->src[i]);
    }
    uint64_t value;
    return ir_evaluate(&b->shader->float_mode, &operation, &value)
               ? ir_constant(b, instr->bits, value)
               : 0;
}

IrRef ir_simplify(IrBuilder *b, IrInstr *instr)
{
    if (instr->op == IR_MOV)
        return instr->src[0];
    if (instr->op == IR_SELECT && ir_is_constant(instr->src[0]))
        return instr->src[ir_value(b, instr->src[0]) ? 1 : 2];
    return ir_is_constant(instr->src[0]) && ir_op_is(instr->op, IR_IS_ALU) ? fold(b, instr) : 0;
}
