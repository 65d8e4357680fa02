/* What each ALU opcode computes: the definition that folding uses, and that rules are checked
 * against. The same sources give the same bits on any host. */
#ifndef IR_EVALUATE_H
#define IR_EVALUATE_H

#include "ir/ir.h"

/* One component of an ALU instruction. Values are zero-extended. */
typedef struct {
    IrOp op;
    unsigned bits;        /* of the result */
    unsigned source_bits; /* of the first source */
    uint64_t src[3];
    bool in_radians; /* the target's `angles_in_radians` */
} IrOperation;

/* Returns false only for 64-bit float arithmetic that must round toward zero. Where opcodes.def
 * says "undefined", a conversion saturates, and a division or remainder gives all ones. */
bool ir_evaluate(const IrFloatMode *mode, const IrOperation *operation, uint64_t *result);

/* The part of ir_evaluate for opcodes that read or give a float. */
bool ir_evaluate_float(const IrFloatMode *mode, const IrOperation *operation, uint64_t *result);

#endif
