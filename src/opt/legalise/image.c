/* Image operations: lanes that name different images take turns. With descriptors, layers are
 * rounded, and a direction in a cube becomes a place on a face; surfaces.c has the other kind. */
#include "opt/legalise/image.h"

/* Each takes a register from the whole shader. Further samples get gradients. */
enum { MAX_QUAD_COPIES = 8 };

/* ---- Coordinates ---- */

typedef struct {
    IrRef face, major;
    IrRef scale;    /* the reciprocal of the major axis's doubled length */
    IrRef place[2]; /* s and t, not yet scaled */
} Cube;

/* By the quotient rule, with the axes and signs that the direction's face has. */
static void project_gradient(IrBuilder *b, const Cube *cube, IrRef *gradient)
{
    IrRef along_z = ir_op2(b, IR_FGE, cube->face, ir_float(b, 32, 4));
    IrRef along_x = ir_op2(b, IR_FLT, cube->face, ir_float(b, 32, 2));
    IrRef across_y = ir_op2(b, IR_OR, along_x, along_z);
    IrRef sign = ir_select(b, ir_op2(b, IR_FGE, cube->major, ir_word(b, 0)), ir_float(b, 32, 1),
                           ir_float(b, 32, -1));
    IrRef x = float_multiply(b, gradient[0], sign);
    IrRef z = float_multiply(b, gradient[2], sign);
    IrRef major =
        ir_select(b, along_x, x, ir_select(b, along_z, z, float_multiply(b, gradient[1], sign)));
    IrRef slopes[2] = {ir_select(b, along_x, minus(b, z), ir_select(b, along_z, x, gradient[0])),
                       ir_select(b, across_y, minus(b, gradient[1]), z)};
    IrRef shrink = float_multiply(b, major, float_multiply(b, cube->scale, ir_float(b, 32, -2)));
    for (unsigned i = 0; i < 2; i++)
        gradient[i] =
            float_multiply(b, ir_op3(b, IR_FFMA, shrink, cube->place[i], slopes[i]), cube->scale);
    gradient[2] = 0;
}

static void project_on_face(IrBuilder *b, IrRef *at)
{
    IrRef *direction = at + IR_OPERAND_X;
    IrRef parts[4];
    for (unsigned i = 0; i < 4; i++)
        parts[i] = ir_op3(b, IR_CUBE_FACE + i, direction[0], direction[1], direction[2]);
    Cube cube = {.face = parts[0],
                 .major = parts[3],
                 .scale = ir_op1(b, IR_FRCP, ir_op1(b, IR_FABS, parts[3])),
                 .place = {parts[1], parts[2]}};
    if (at[IR_OPERAND_DX]) {
        project_gradient(b, &cube, at + IR_OPERAND_DX);
        project_gradient(b, &cube, at + IR_OPERAND_DY);
    }
    for (unsigned i = 0; i < 2; i++)
        direction[i] = ir_op3(b, IR_FFMA, cube.place[i], cube.scale, ir_float(b, 32, 1.5));
    direction[2] = at[IR_OPERAND_LAYER]
                       ? ir_op3(b, IR_FFMA, at[IR_OPERAND_LAYER], ir_float(b, 32, 8), cube.face)
                       : cube.face;
    at[IR_OPERAND_LAYER] = 0;
}

static void address_by_faces(IrBuilder *b, IrImage *image, IrRef *at)
{
    if (at[IR_OPERAND_SAMPLER] && at[IR_OPERAND_LAYER])
        at[IR_OPERAND_LAYER] = ir_op1(b, IR_FROUND, at[IR_OPERAND_LAYER]);
    if (image->dimension == IR_DIMENSION_CUBE && at[IR_OPERAND_SAMPLER]) {
        project_on_face(b, at);
        image->dimension = IR_DIMENSION_FACE;
        image->traits &= ~IR_IMAGE_ARRAY;
    } else if (image->dimension == IR_DIMENSION_CUBE) {
        image->dimension = IR_DIMENSION_2D;
    }
}

/* A bias scales the gradients. */
static void take_gradients(IrBuilder *b, IrRef *at)
{
    IrRef scale = at[IR_OPERAND_BIAS] ? ir_op1(b, IR_FEXP2, at[IR_OPERAND_BIAS]) : 0;
    at[IR_OPERAND_BIAS] = 0;
    for (unsigned i = 0; i < 3 && at[IR_OPERAND_X + i]; i++) {
        for (unsigned k = 0; k < 2; k++) {
            IrRef slope = ir_op1(b, IR_DDX + k, at[IR_OPERAND_X + i]);
            at[(k ? IR_OPERAND_DY : IR_OPERAND_DX) + i] =
                scale ? float_multiply(b, slope, scale) : slope;
        }
    }
}

/* With descriptors, a copy stays in its place only if each word of the address is named apart. A
 * cube's layer would become part of its face. */
static bool can_read_copies(const IrBuilder *b, IrImage image)
{
    enum { MOST_APART = 4 };
    bool has_cubes = image.dimension == IR_DIMENSION_CUBE && image.traits & IR_IMAGE_ARRAY;
    return b->shader->target->has_surfaces ||
           (count_bits(image.operands >> IR_OPERAND_OFFSET) <= MOST_APART && !has_cubes);
}

/* Returns how many of the copies are new. */
static unsigned copy_coordinates(IrBuilder *b, IrRef *at)
{
    unsigned count = 0;
    for (unsigned i = IR_OPERAND_X; i <= IR_OPERAND_Z && at[i]; i++) {
        IrId next = b->code.instrs.count;
        at[i] = ir_op1(b, IR_QUAD_COPY, at[i]);
        count += ir_id(at[i]) >= next;
    }
    return count;
}

/* ---- Loops ---- */

IrRef emit_image_access(IrBuilder *b, IrOp op, IrImage image, IrImageOperands *operands)
{
    IrRef *data = operands->at + IR_OPERAND_DATA;
    if (op != IR_IMAGE_ATOMIC || data[1] || !ir_op_is(image.detail, IR_IS_FLOAT))
        return ir_emit_image(b, op, image, operands);
    SwapLoop loop = begin_swap_loop(b, 32);
    data[0] = ir_op2(b, image.detail, loop.expected, data[0]);
    data[1] = loop.expected;
    image.detail = IR_MOV;
    return end_swap_loop(b, &loop, ir_emit_image(b, IR_IMAGE_ATOMIC, image, operands));
}

static IrRef emit(IrBuilder *b, IrOp op, IrImage image, IrImageOperands *operands)
{
    return (b->shader->target->has_surfaces ? emit_on_surface : emit_image_access)(b, op, image,
                                                                                   operands);
}

/* A message to a surface's sampler has one offset for all lanes, unless it gathers. */
static bool offset_takes_turns(const IrBuilder *b, IrOp op, const IrRef *at)
{
    return b->shader->target->has_surfaces && op == IR_SAMPLE && at[IR_OPERAND_OFFSET] &&
           !ir_is_constant(at[IR_OPERAND_OFFSET]);
}

/* Replaces the slots by those of one lane, or of the first if `lane` is 0. Returns which lanes have
 * the same. */
static IrRef choose_slots(IrBuilder *b, IrOp op, IrRef *at, IrRef lane)
{
    IrRef same = ir_constant(b, 1, true);
    IrRef own_image = at[IR_OPERAND_IMAGE];
    unsigned last = offset_takes_turns(b, op, at) ? IR_OPERAND_OFFSET : IR_OPERAND_SAMPLER;
    for (unsigned i = IR_OPERAND_IMAGE; i <= last && at[i]; i++) {
        IrRef own = at[i];
        if (i && own == ir_op_constant(b, IR_IADD, own_image, ir_image_slots(b->shader))) {
            at[i] = ir_op_constant(b, IR_IADD, at[IR_OPERAND_IMAGE], ir_image_slots(b->shader));
            continue;
        }
        at[i] = lane ? ir_op2(b, IR_SHUFFLE, own, lane) : ir_op1(b, IR_READ_FIRST, own);
        same = ir_op2(b, IR_AND, same, ir_op2(b, IR_IEQ, at[i], own));
    }
    return same;
}

static IrRef take_turns(IrBuilder *b, IrOp op, IrImage image, IrImageOperands *operands)
{
    IrLabel loop = ir_loop(b, IR_HINT_KEEP);
    ir_if(b, choose_slots(b, op, operands->at, 0), 0);
    IrRef result = emit(b, op, image, operands);
    ir_exit(b, loop);
    ir_end(b);
    ir_end(b);
    return result;
}

/* All lanes read every image, so that quads stay whole, and each keeps the result of its own. */
static IrRef take_turns_in_quads(IrBuilder *b, IrOp op, IrImage image, IrImageOperands *operands,
                                 unsigned components)
{
    IrRef active = active_lanes(b);
    IrVariable waiting = ir_variable(b, ir_bits(b, active), 1);
    for (unsigned i = 1; i <= components; i++)
        ir_write(b, ir_variable(b, 32, 1), ir_word(b, 0));
    ir_write(b, waiting, active);
    IrLabel loop = ir_loop(b, IR_HINT_KEEP);
    for (unsigned i = 0; i <= components; i++)
        ir_carry(b, waiting + i);
    IrRef same = choose_slots(b, op, operands->at, ir_op1(b, IR_FIND_LSB, ir_read(b, waiting)));
    IrRef texel = emit(b, op, image, operands);
    IrRef results[4];
    for (unsigned i = 0; i < components; i++) {
        results[i] = ir_select(b, same, ir_component(b, texel, i), ir_read(b, waiting + 1 + i));
        ir_write(b, waiting + 1 + i, results[i]);
    }
    IrRef served = ir_op1(b, IR_BALLOT, same);
    IrRef rest = ir_op2(b, IR_AND, ir_read(b, waiting), ir_op1(b, IR_NOT, served));
    ir_write(b, waiting, rest);
    exit_if(b, ir_op_constant(b, IR_IEQ, rest, 0), loop);
    ir_end(b);
    for (unsigned i = 0; i <= components; i++)
        ir_forget(b, waiting + i);
    return ir_vec(b, results, components);
}

/* ---- The whole ---- */

bool image_is_legal(const IrTarget *target, const IrInstr *instr)
{
    if (instr->op == IR_IMAGE_ATOMIC && ir_op_is(instr->image.detail, IR_IS_FLOAT))
        return false;
    if (target->has_surfaces)
        return suits_surface(instr);
    return instr->image.dimension != IR_DIMENSION_CUBE &&
           !(ir_has_operand(instr, IR_OPERAND_SAMPLER) && ir_has_operand(instr, IR_OPERAND_LAYER));
}

IrRef lower_image(IrBuilder *b, const IrInstr *instr, bool slots_vary, unsigned *quad_copies)
{
    IrImage image = instr->image;
    IrImageOperands operands = ir_image_operands(&b->code, instr);
    IrRef *at = operands.at;
    bool has_surfaces = b->shader->target->has_surfaces;
    bool in_quads = ir_takes_derivatives(instr);
    slots_vary &= !ir_is_constant(at[0]) || (at[1] && !ir_is_constant(at[1]));
    slots_vary |= offset_takes_turns(b, instr->op, at);
    bool copies = quad_copies && can_read_copies(b, image) &&
                  *quad_copies + ir_axes(image.dimension) <= MAX_QUAD_COPIES;
    /* A vector has no room for a texel and its residency, nor a message for these three. */
    if ((quad_copies && !copies) || (slots_vary && in_quads && instr->components > 4) ||
        (has_surfaces && at[IR_OPERAND_BIAS] && at[IR_OPERAND_COMPARE] && at[IR_OPERAND_MIN_LOD])) {
        take_gradients(b, at);
        in_quads = copies = false;
    }
    if (!has_surfaces)
        address_by_faces(b, &image, at);
    else if (image.dimension == IR_DIMENSION_CUBE && at[IR_OPERAND_SAMPLER])
        normalise_direction(b, at);
    if (copies)
        *quad_copies += copy_coordinates(b, at);

    IrRef result = !slots_vary ? emit(b, instr->op, image, &operands)
                   : in_quads
                       ? take_turns_in_quads(b, instr->op, image, &operands, instr->components)
                       : take_turns(b, instr->op, image, &operands);
    bool counts_faces = image.dimension != instr->image.dimension && instr->op == IR_IMAGE_SIZE &&
                        image.traits & IR_IMAGE_ARRAY;
    return counts_faces ? divide_layers(b, result, ir_word(b, CUBE_FACES)) : result;
}
