/* The rewrite rules, as the builder sees them. */
#ifndef IR_RULES_RULES_H
#define IR_RULES_RULES_H

#include "ir/builder.h"

/* Offered every instruction before it is built. Returns a value to use in its place, or 0. It may
 * instead improve `instr` where it stands, keeping the opcode, and return 0.
 *
 * Whatever the switches say, it folds ALU instructions whose sources are all constant, and `mov`.
 */
IrRef ir_simplify(IrBuilder *b, IrInstr *instr);

#endif
