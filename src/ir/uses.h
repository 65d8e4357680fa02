/* Finds what is alive: whatever an effect needs, the control flow that leads to it included. */
#ifndef IR_USES_H
#define IR_USES_H

#include "ir/ir.h"

/* By id: how many live instructions use the value. Effects, exits and the markers that open
 * constructs count 1 or more when they are alive. `else` and `end` always count 0. */
uint32_t *ir_count_uses(const IrShader *shader);

#endif
