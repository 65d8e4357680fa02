/* Checks every rule of code.h and opcodes.def, dominance included. */
#ifndef IR_VALIDATE_H
#define IR_VALIDATE_H

#include "ir/ir.h"

/* Returns the first rule that is broken, and where, or NULL. */
const char *ir_find_fault(const IrShader *shader, IrId *place);

/* Fails with `status`, and a message that starts with `when`. */
void ir_validate(const IrShader *shader, lathe_status status, const char *when);

#endif
