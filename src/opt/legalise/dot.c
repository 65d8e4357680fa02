/* Dot products of bytes, one product at a time. */
#include "opt/legalise/legalise.h"

static IrRef byte_of(IrBuilder *b, IrRef word, unsigned index, bool is_signed)
{
    return ir_op3(b, is_signed ? IR_IBFE : IR_UBFE, word, ir_word(b, 8 * index), ir_word(b, 8));
}

IrRef lower_dot(IrBuilder *b, const IrInstr *instr)
{
    IrRef sum = instr->src[2];
    for (unsigned i = 0; i < 4; i++) {
        IrRef x = byte_of(b, instr->src[0], i, instr->op != IR_UDOT);
        IrRef y = byte_of(b, instr->src[1], i, instr->op == IR_SDOT);
        sum = ir_op2(b, IR_IADD, sum, ir_op2(b, IR_IMUL, x, y));
    }
    return sum;
}
