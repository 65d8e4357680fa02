/* Images. An operation takes some of the operands below, all of 32 bits, and its IrImage says
 * which. Its first source holds the slots. The other operands follow in order, four to a source.
 *
 *   sample         slots, coordinates; LOD, or gradients, or neither (in a fragment shader: then
 *                  it takes derivatives) with an optional BIAS; optional OFFSET, COMPARE, MIN_LOD
 *   gather         slots, coordinates; optional OFFSET, COMPARE. It reads level 0
 *   query_lod      slots, coordinates without the layer. Gives the level read, and the one computed
 *   image_load     IMAGE, coordinates; optional SAMPLE or LOD. With IR_ACCESS_READ_ONLY, a fetch
 *   image_store    the same, and DATA to DATA + 3
 *   image_atomic   IMAGE, coordinates, optional SAMPLE, DATA. With DATA + 1 it is an exchange that
 *                  happens only if the texel equals that
 *   image_size     IMAGE; LOD unless it is a buffer. Gives each axis (two of a cube), then layers
 *   image_levels, image_samples    IMAGE
 *   sample_map     IMAGE, coordinates. Legalisation's, for surfaces: two words that say where a
 *                  pixel keeps its samples. The fetch of a SAMPLE takes them as DATA and DATA + 1
 *
 * The coordinates are one for each axis, and LAYER in an array: floats with a sampler, otherwise
 * integers. Without a sampler, a cube is read and written as a 2D array. A texel has four
 * components, or one after a sample's COMPARE. With IR_IMAGE_RESIDENCY the result has one more,
 * which is zero if all that was read is resident.
 *
 * The reader divides for projection, adds the offsets of a fetch, and reads an input attachment as
 * a 2D array at the fragment's coordinates and layer.
 */
#ifndef IR_IMAGE_H
#define IR_IMAGE_H

#include "ir/builder.h"

typedef enum {
    IR_OPERAND_IMAGE,
    IR_OPERAND_SAMPLER,
    IR_OPERAND_OFFSET, /* six signed bits for each axis, from bits 0, 8 and 16 */
    IR_OPERAND_BIAS,
    IR_OPERAND_COMPARE,
    IR_OPERAND_DX, /* these two: one for each axis */
    IR_OPERAND_DY = IR_OPERAND_DX + 3,
    IR_OPERAND_X = IR_OPERAND_DY + 3,
    IR_OPERAND_Y,
    IR_OPERAND_Z,
    IR_OPERAND_LAYER,
    IR_OPERAND_SAMPLE,
    IR_OPERAND_LOD,
    IR_OPERAND_MIN_LOD,
    IR_OPERAND_DATA,
    IR_OPERAND_COUNT = IR_OPERAND_DATA + 4
} IrImageOperand;

/* Scalars, with 0 for those that are absent. */
typedef struct {
    IrRef at[IR_OPERAND_COUNT];
} IrImageOperands;

static inline bool ir_has_operand(const IrInstr *instr, IrImageOperand operand)
{
    return instr->image.operands >> operand & 1;
}

static inline unsigned ir_axes(IrDimension dimension)
{
    return dimension == IR_DIMENSION_BUFFER ? 1 : min_u32(dimension + 1, 3);
}

/* Whether it reads the other lanes of its quad. */
static inline bool ir_takes_derivatives(const IrInstr *instr)
{
    if (instr->op == IR_SAMPLE)
        return !ir_has_operand(instr, IR_OPERAND_LOD) && !ir_has_operand(instr, IR_OPERAND_DX);
    return instr->op == IR_QUERY_LOD || ir_is_derivative(instr->op);
}

/* Whether a value could as well be computed just before `place`, by a few instructions that need no
 * memory. */
bool ir_could_precede(const IrCode *code, IrRef ref, IrId place);

/* Fills in `image.operands` and the size of the result. */
IrRef ir_emit_image(IrBuilder *b, IrOp op, IrImage image, const IrImageOperands *operands);
IrImageOperands ir_image_operands(const IrCode *code, const IrInstr *instr);
unsigned ir_image_components(IrOp op, IrImage image);
/* What is wrong with its set of operands, or NULL. */
const char *ir_find_image_fault(const IrShader *shader, const IrInstr *instr);

#endif
