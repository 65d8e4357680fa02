/* How exits cut across the constructs, which decides what branches a back end can use. */
#ifndef IR_EXITS_H
#define IR_EXITS_H

#include "ir/ir.h"

/* By id, for each marker that opens a construct: whether an exit in it leaves one around it. */
const bool *ir_find_passed(const IrShader *shader);

/* The exit that is all there is in an `if`, or NULL. */
const IrInstr *ir_lone_exit(const IrCode *code, const uint32_t *uses, IrId branch);

#endif
