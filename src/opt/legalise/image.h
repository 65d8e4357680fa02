/* What the lowerings of image operations share. */
#ifndef OPT_LEGALISE_IMAGE_H
#define OPT_LEGALISE_IMAGE_H

#include "ir/image.h"
#include "ir/known.h"
#include "opt/legalise/legalise.h"

enum { CUBE_FACES = 6 };

static inline IrRef minus(IrBuilder *b, IrRef x)
{
    return ir_op1(b, IR_FNEG, x);
}

/* Of an array's size, where the hardware counts faces or samples as layers. */
static inline IrRef divide_layers(IrBuilder *b, IrRef size, IrRef divisor)
{
    IrRef parts[3] = {ir_component(b, size, 0), ir_component(b, size, 1),
                      ir_op2(b, IR_UDIV, ir_component(b, size, 2), divisor)};
    return ir_vec(b, parts, 3);
}

/* The operation as it is, or a loop for an atomic on floats. */
IrRef emit_image_access(IrBuilder *b, IrOp op, IrImage image, IrImageOperands *operands);

/* surfaces.c */
/* Divides it by its longest component, and its gradients too. */
void normalise_direction(IrBuilder *b, IrRef *at);
bool suits_surface(const IrInstr *instr);
IrRef emit_on_surface(IrBuilder *b, IrOp op, IrImage image, IrImageOperands *operands);

#endif
