/* Image operations on a target with surfaces, whose sampler takes a cube's direction whole and
 * rounds layers itself. The slots are already the same in all lanes. */
#include "opt/legalise/image.h"

static IrRef maximum(IrBuilder *b, IrRef x, IrRef y)
{
    return ir_op2(b, IR_FMAX, x, y);
}

static IrRef magnitude(IrBuilder *b, IrRef x)
{
    return ir_op1(b, IR_FABS, x);
}

static IrRef query(IrBuilder *b, IrOp op, IrImage image, IrRef slot)
{
    IrImageOperands operands = {.at[IR_OPERAND_IMAGE] = slot};
    operands.at[IR_OPERAND_LOD] = op == IR_IMAGE_SIZE ? ir_word(b, 0) : 0;
    IrImage shape = {.dimension = image.dimension,
                     .traits = image.traits & ~IR_IMAGE_RESIDENCY,
                     .flags = IR_ACCESS_READ_ONLY};
    return ir_emit_image(b, op, shape, &operands);
}

/* ---- Levels ---- */

/* Puts the major axis last. */
static void order_axes(IrBuilder *b, const IrRef *direction, const IrRef *vector, IrRef *ordered)
{
    IrRef x = magnitude(b, direction[0]), y = magnitude(b, direction[1]);
    IrRef along_z = ir_op2(b, IR_FGE, magnitude(b, direction[2]), maximum(b, x, y));
    IrRef along_y = ir_op2(b, IR_FGE, y, x);
    ordered[0] = ir_select(b, along_y, vector[0], vector[1]);
    IrRef longer = ir_select(b, along_y, vector[1], vector[0]);
    ordered[1] = ir_select(b, along_z, longer, vector[2]);
    ordered[2] = ir_select(b, along_z, vector[2], longer);
}

/* By the quotient rule, where the major axis is 1 or -1. A face is two units wide, and signs do not
 * matter to a length. */
static void project_gradient(IrBuilder *b, const IrRef *direction, IrRef *gradient)
{
    IrRef place[3], change[3];
    order_axes(b, direction, direction, place);
    order_axes(b, direction, gradient, change);
    IrRef shrink = minus(b, float_multiply(b, change[2], place[2]));
    for (unsigned i = 0; i < 2; i++)
        gradient[i] = float_multiply(b, ir_op3(b, IR_FFMA, shrink, place[i], change[i]),
                                     ir_float(b, 32, 0.5));
    gradient[2] = 0;
}

/* The square of a gradient's length in texels. It takes the gradient away. */
static IrRef measure(IrBuilder *b, IrRef *gradient, IrRef size)
{
    IrRef sum = 0;
    for (unsigned i = 0; i < 3 && gradient[i]; i++) {
        IrRef texels =
            float_multiply(b, gradient[i], ir_convert(b, IR_U2F, 32, ir_component(b, size, i)));
        sum = sum ? ir_op3(b, IR_FFMA, texels, texels, sum) : float_multiply(b, texels, texels);
        gradient[i] = 0;
    }
    return sum;
}

static void compute_level(IrBuilder *b, IrImage image, IrRef *at)
{
    IrRef size = query(b, IR_IMAGE_SIZE, image, at[IR_OPERAND_IMAGE]), squares[2];
    for (unsigned i = 0; i < 2; i++) {
        IrRef *gradient = at + (i ? IR_OPERAND_DY : IR_OPERAND_DX);
        if (image.dimension == IR_DIMENSION_CUBE)
            project_gradient(b, at + IR_OPERAND_X, gradient);
        squares[i] = measure(b, gradient, size);
    }
    IrRef level = float_multiply(b, ir_op1(b, IR_FLOG2, maximum(b, squares[0], squares[1])),
                                 ir_float(b, 32, 0.5));
    at[IR_OPERAND_LOD] = at[IR_OPERAND_MIN_LOD] ? maximum(b, level, at[IR_OPERAND_MIN_LOD]) : level;
    at[IR_OPERAND_MIN_LOD] = 0;
}

/* With gradients and a least level, a message has no room for more, or for a header. */
static bool takes_its_gradients(const IrBuilder *b, IrImage image, const IrRef *at)
{
    enum { SAMPLERS_IN_REACH = 16 };
    return image.dimension != IR_DIMENSION_CUBE &&
           !(at[IR_OPERAND_MIN_LOD] &&
             (at[IR_OPERAND_COMPARE] || at[IR_OPERAND_OFFSET] ||
              image.traits & IR_IMAGE_RESIDENCY ||
              ir_known(b, at[IR_OPERAND_SAMPLER]).max >= SAMPLERS_IN_REACH));
}

void normalise_direction(IrBuilder *b, IrRef *at)
{
    IrRef *direction = at + IR_OPERAND_X;
    IrRef longest = magnitude(b, direction[0]);
    for (unsigned i = 1; i < 3; i++)
        longest = maximum(b, longest, magnitude(b, direction[i]));
    IrRef scale = ir_op1(b, IR_FRCP, longest);
    for (unsigned i = at[IR_OPERAND_DX] ? IR_OPERAND_DX : IR_OPERAND_X; i <= IR_OPERAND_Z; i++)
        at[i] = float_multiply(b, at[i], scale);
}

/* ---- Samples ---- */

static void find_sample_map(IrBuilder *b, IrImage image, IrRef *at)
{
    IrImageOperands pixel = {.at[IR_OPERAND_IMAGE] = at[IR_OPERAND_IMAGE]};
    for (unsigned i = IR_OPERAND_X; i <= IR_OPERAND_LAYER; i++)
        pixel.at[i] = at[i];
    image.traits &= ~IR_IMAGE_RESIDENCY;
    IrRef map = ir_emit_image(b, IR_SAMPLE_MAP, image, &pixel);
    for (unsigned i = 0; i < 2; i++)
        at[IR_OPERAND_DATA + i] = ir_component(b, map, i);
}

/* A storage image shows each sample as a layer. */
static void address_sample_as_layer(IrBuilder *b, IrImage *image, IrRef *at)
{
    IrRef layer = at[IR_OPERAND_SAMPLE];
    if (at[IR_OPERAND_LAYER]) {
        IrRef samples = query(b, IR_IMAGE_SAMPLES, *image, at[IR_OPERAND_IMAGE]);
        layer = ir_op2(b, IR_IADD, ir_op2(b, IR_IMUL, at[IR_OPERAND_LAYER], samples), layer);
    }
    at[IR_OPERAND_LAYER] = layer;
    at[IR_OPERAND_SAMPLE] = 0;
    image->traits = (image->traits & ~IR_IMAGE_MULTISAMPLE) | IR_IMAGE_ARRAY;
}

/* ---- Formats that a coherent read does not convert ---- */

static IrRef extract(IrBuilder *b, IrRef word, unsigned first, unsigned bits)
{
    return ir_op_constant(b, IR_AND, ir_op_constant(b, IR_USHR, word, first), low_mask(bits));
}

static IrRef unpack_fractions(IrBuilder *b, IrRef word)
{
    IrRef channels[4];
    for (unsigned i = 0; i < 4; i++) {
        unsigned bits = i < 3 ? 10 : 2;
        channels[i] = float_multiply(b, ir_convert(b, IR_U2F, 32, extract(b, word, 10 * i, bits)),
                                     ir_float(b, 32, 1.0 / (double)low_mask(bits)));
    }
    return ir_vec(b, channels, 4);
}

/* Each is a half without its sign and its last bits. */
static IrRef unpack_small_floats(IrBuilder *b, IrRef word)
{
    IrRef channels[4] = {[3] = ir_float(b, 32, 1)};
    for (unsigned i = 0; i < 3; i++) {
        unsigned bits = i < 2 ? 11 : 10;
        IrRef half = ir_op_constant(b, IR_SHL, extract(b, word, 11 * i, bits), 15 - bits);
        channels[i] = ir_convert(b, IR_F2F, 32, ir_convert(b, IR_TRUNC, 16, half));
    }
    return ir_vec(b, channels, 4);
}

static bool reads_bits(IrOp op, IrImage image)
{
    return op == IR_IMAGE_LOAD && image.flags != IR_ACCESS_READ_ONLY &&
           image.detail >= IR_TEXELS_10_10_10_2;
}

static IrRef unpack(IrBuilder *b, IrImage image, IrRef word)
{
    if (image.traits & IR_IMAGE_INTEGERS)
        context_fail(b->shader->context, LATHE_UNSUPPORTED,
                     "this target reads an Rgb10a2ui image only if it is NonWritable");
    return (image.detail == IR_TEXELS_10_10_10_2 ? unpack_fractions : unpack_small_floats)(b, word);
}

/* ---- The whole ---- */

bool suits_surface(const IrInstr *instr)
{
    const IrImage *image = &instr->image;
    return image->dimension != IR_DIMENSION_CUBE && !(image->traits & IR_IMAGE_MULTISAMPLE) &&
           !ir_has_operand(instr, IR_OPERAND_MIN_LOD) && !reads_bits(instr->op, *image) &&
           !(instr->op == IR_SAMPLE && ir_has_operand(instr, IR_OPERAND_OFFSET));
}

IrRef emit_on_surface(IrBuilder *b, IrOp op, IrImage image, IrImageOperands *operands)
{
    IrRef *at = operands->at;
    bool is_cube = image.dimension == IR_DIMENSION_CUBE;
    bool is_storage = image.traits & IR_IMAGE_STORAGE;
    if (at[IR_OPERAND_DX] && !takes_its_gradients(b, image, at))
        compute_level(b, image, at);
    if (at[IR_OPERAND_SAMPLE] && is_storage)
        address_sample_as_layer(b, &image, at);
    else if (at[IR_OPERAND_SAMPLE])
        find_sample_map(b, image, at);

    IrRef result = emit_image_access(b, op, image, operands);
    if (reads_bits(op, image))
        return unpack(b, image, ir_component(b, result, 0));
    if (op != IR_IMAGE_SIZE || !is_storage || !(image.traits & IR_IMAGE_ARRAY))
        return result;
    if (image.traits & IR_IMAGE_MULTISAMPLE)
        return divide_layers(b, result, query(b, IR_IMAGE_SAMPLES, image, at[IR_OPERAND_IMAGE]));
    return is_cube ? divide_layers(b, result, ir_word(b, CUBE_FACES)) : result;
}
