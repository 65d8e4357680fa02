/* Reads inputs: attributes, built-ins, and varyings at any place in the pixel. */
#include "spirv/reader.h"

#include "spirv/expand.h"

#include <spirv/unified1/GLSL.std.450.h>

static bool is_interpolated(const Port *port)
{
    return port->kind == TYPE_FLOAT && port->bits < 64 &&
           !(port->qualifiers.flags & (PORT_IS_FLAT | PORT_IS_PER_VERTEX));
}

/* `at` is an IrInterpolation, of which the port gives the perspective. */
static IrRef read_word(Reader *r, const Port *port, unsigned word, unsigned at)
{
    IrBuilder *b = &r->builder;
    const Qualifiers *qualifiers = &port->qualifiers;
    unsigned interpolation = at | (qualifiers->interpolation & IR_NO_PERSPECTIVE);
    if (qualifiers->flags & PORT_IS_BUILT_IN)
        return spirv_built_in(r, qualifiers->built_in, qualifiers->component, interpolation);
    IrRef place = ir_word(b, 4 * qualifiers->location + qualifiers->component + word);
    if (r->shader->stage == LATHE_STAGE_VERTEX)
        return ir_op1(b, IR_ATTRIBUTE, place);
    if (qualifiers->flags & PORT_IS_PER_VERTEX)
        return ir_op2(b, IR_AT_VERTEX, place, ir_word(b, port->vertex % 3));
    return is_interpolated(port) ? ir_op2(b, IR_INTERPOLATE, place, ir_word(b, interpolation))
                                 : ir_op1(b, IR_FLAT, place);
}

void spirv_take_slopes(Reader *r, uint32_t first)
{
    for (Port *port = r->ports.items + first; first < r->ports.count; first++, port++)
        for (unsigned axis = 0; axis < 2 && is_interpolated(port); axis++)
            port->slopes[axis] =
                ir_op1(&r->builder, IR_DDX_FINE + axis, read_word(r, port, 0, IR_AT_CENTRE));
}

static IrRef displace(IrBuilder *b, const Port *port, IrRef centre, const IrRef *offset)
{
    IrRef value = centre;
    for (unsigned axis = 0; axis < 2; axis++) {
        IrRef slope =
            port->slopes[axis] ? port->slopes[axis] : ir_op1(b, IR_DDX_FINE + axis, centre);
        value = ir_op3(b, IR_FFMA, slope, offset[axis], value);
    }
    return value;
}

IrRef spirv_input(Reader *r, const Port *port, const Site *site)
{
    IrBuilder *b = &r->builder;
    unsigned at = site ? site->interpolation : port->qualifiers.interpolation;
    IrRef word = read_word(r, port, 0, at);
    if (port->bits == 64 && !(port->qualifiers.flags & PORT_IS_BUILT_IN))
        return ir_op2(b, IR_JOIN, word, read_word(r, port, 1, at));
    if (site && site->offset[0] && is_interpolated(port))
        word = displace(b, port, word, site->offset);
    return number_resize(b, word, port->bits, port->kind, false);
}

/* ---- interpolateAt ---- */

/* Vulkan's standard locations for 2, 4, 8 and 16 samples, by axis: a digit for each sample, from
 * the right, in sixteenths of a pixel. */
static const uint64_t sample_locations[4][2] = {
    {0x4c, 0x4c},
    {0xa2e6, 0xea62},
    {0xfb135d79, 0x1f7d39b5},
    {0x1ef02486bda3c579, 0x0f48c21e3bd67a59},
};

static IrRef sample_offset(IrBuilder *b, uint32_t sample_count, IrRef sample, unsigned axis)
{
    unsigned row = min_u32(highest_bit(sample_count), COUNT_OF(sample_locations)) - 1;
    IrRef digits = ir_constant(b, sample_count > 8 ? 64 : 32, sample_locations[row][axis]);
    IrRef shifted = ir_op2(b, IR_USHR, digits, ir_op_constant(b, IR_SHL, sample, 2));
    IrRef digit = ir_op_constant(b, IR_AND, ir_resize(b, shifted, 32, false), 15);
    return float_op(b, IR_FADD, float_op(b, IR_FMUL, ir_convert(b, IR_U2F, 32, digit), 0x1p-4),
                    -0.5);
}

static Site read_site(Reader *r, uint32_t opcode)
{
    IrBuilder *b = &r->builder;
    Site site = {.interpolation = IR_AT_CENTRE};
    if (opcode == GLSLstd450InterpolateAtCentroid) {
        site.interpolation = IR_AT_CENTROID;
    } else if (opcode == GLSLstd450InterpolateAtOffset) {
        const IrRef *offset = spirv_numbers(r, 6, TYPE_FLOAT, 0, 2).scalars;
        for (unsigned axis = 0; axis < 2; axis++)
            site.offset[axis] = float_resize(b, offset[axis], 32);
    } else {
        IrRef sample = ir_resize(b, spirv_scalar(r, 6, TYPE_INT, 0), 32, false);
        for (unsigned axis = 0; axis < 2 && r->options->sample_count > 1; axis++)
            site.offset[axis] = sample_offset(b, r->options->sample_count, sample, axis);
    }
    return site;
}

void spirv_read_interpolation(Reader *r, uint32_t opcode)
{
    spirv_require_fragment(r);
    const Type *type = spirv_result_type(r, TYPE_FLOAT, 0, 0);
    Pointer pointer = *spirv_pointer(r, 5);
    if (pointer.space != SPACE_INPUT)
        spirv_wrong_id(r, 5, "a pointer to an input");
    spirv_check_type(r, 5, pointer.type, type);
    Site site = read_site(r, opcode);
    pointer.site = &site;
    spirv_load(r, &pointer, spirv_result(r, type));
}
