/* How exits cut across the constructs, which decides what branches a back end can use. */
#ifndef IR_EXITS_H
#define IR_EXITS_H

#include "ir/ir.h"

enum {
    IR_IS_PASSED = 1 << 0,         /* an exit in it leaves a construct around it */
    IR_IS_LEFT_FROM_AFAR = 1 << 1, /* an exit to it passes a block or a loop */
};

/* By id, those flags of each marker that opens a construct. */
const uint8_t *ir_survey_exits(const IrShader *shader);

/* The exit that is all there is in an `if`, or NULL. */
const IrInstr *ir_lone_exit(const IrCode *code, const uint32_t *uses, IrId branch);

#endif
