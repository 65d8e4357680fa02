/* Packs the operands of image operations into sources, and says which sets of them make sense. */
#include "ir/image.h"

#define BIT(operand) (1U << IR_OPERAND_##operand)

unsigned ir_image_components(IrOp op, IrImage image)
{
    unsigned residency = (image.traits & IR_IMAGE_RESIDENCY) != 0;
    switch (op) {
    case IR_SAMPLE: return (image.operands & BIT(COMPARE) ? 1 : 4) + residency;
    case IR_GATHER:
    case IR_IMAGE_LOAD: return 4 + residency;
    case IR_SAMPLE_MAP:
    case IR_QUERY_LOD: return 2;
    case IR_IMAGE_STORE: return 0;
    case IR_IMAGE_SIZE:
        return ir_axes(image.dimension) - (image.dimension == IR_DIMENSION_CUBE) +
               (image.traits & IR_IMAGE_ARRAY);
    default: return 1;
    }
}

IrRef ir_emit_image(IrBuilder *b, IrOp op, IrImage image, const IrImageOperands *operands)
{
    IrRef present[IR_OPERAND_COUNT];
    unsigned count = 0;
    image.operands = 0;
    for (unsigned i = 0; i < IR_OPERAND_COUNT; i++) {
        present[count] = operands->at[i];
        count += operands->at[i] != 0;
        image.operands |= (uint32_t)(operands->at[i] != 0) << i;
    }
    IrInstr instr = {.op = op, .components = ir_image_components(op, image), .image = image};
    instr.bits = instr.components ? 32 : 0;
    for (unsigned done = 0; done < count && instr.source_count < COUNT_OF(instr.src);) {
        unsigned lanes = ir_source_components(&instr, instr.source_count);
        instr.src[instr.source_count++] = ir_vec(b, present + done, lanes);
        done += lanes;
    }
    return ir_emit(b, &instr);
}

IrImageOperands ir_image_operands(const IrCode *code, const IrInstr *instr)
{
    IrBuilder view = {.code = *code};
    IrImageOperands operands = {0};
    uint32_t left = instr->image.operands;
    for (uint32_t i = 0; i < instr->source_count; i++)
        for (unsigned lane = 0; lane < ir_source_components(instr, i); lane++, left &= left - 1)
            operands.at[lowest_bit(left)] = ir_component(&view, instr->src[i], lane);
    return operands;
}

static bool precedes_within(const IrCode *code, IrId id, IrId place, unsigned depth)
{
    const IrInstr *instr = &code->instrs.items[id];
    if (id < place)
        return true;
    if (!depth || instr->bits == 1 ||
        !(ir_op_is(instr->op, IR_IS_PURE) || ir_is_derivative(instr->op)))
        return false;
    for (uint32_t i = 0; i < instr->source_count; i++)
        if (!precedes_within(code, ir_id(instr->src[i]), place, depth - 1))
            return false;
    return true;
}

bool ir_could_precede(const IrCode *code, IrRef ref, IrId place)
{
    enum { DEPTH = 4, NORMALISING = 5 }; /* the second: the steps that prepare a cube's direction */
    const IrInstr *instr = &code->instrs.items[ir_id(ref)];
    unsigned extra = ir_is_derivative(instr->op) + (instr->op == IR_QUAD_COPY ? NORMALISING : 0);
    return precedes_within(code, ir_id(ref), place, DEPTH + extra);
}

static uint32_t required_operands(const IrInstr *instr)
{
    const IrImage *image = &instr->image;
    uint32_t axes = (uint32_t)low_mask(ir_axes(image->dimension));
    uint32_t place = axes << IR_OPERAND_X | (image->traits & IR_IMAGE_ARRAY ? BIT(LAYER) : 0) |
                     (image->traits & IR_IMAGE_MULTISAMPLE ? BIT(SAMPLE) : 0);
    uint32_t slopes = image->dimension == IR_DIMENSION_FACE ? 3 : axes;
    uint32_t gradients = image->operands & BIT(DX) ? slopes * (BIT(DX) | BIT(DY)) : 0;
    switch (instr->op) {
    case IR_SAMPLE: return BIT(SAMPLER) | place | gradients;
    case IR_GATHER: return BIT(SAMPLER) | place;
    case IR_QUERY_LOD: return BIT(SAMPLER) | axes << IR_OPERAND_X;
    case IR_SAMPLE_MAP: return place & ~BIT(SAMPLE);
    case IR_IMAGE_LOAD: return place;
    case IR_IMAGE_STORE: return place | 15 * BIT(DATA);
    case IR_IMAGE_ATOMIC: return place | BIT(DATA);
    case IR_IMAGE_SIZE: return image->dimension == IR_DIMENSION_BUFFER ? 0 : BIT(LOD);
    default: return 0;
    }
}

static uint32_t optional_operands(const IrInstr *instr)
{
    uint32_t operands = instr->image.operands;
    bool has_levels = instr->image.dimension != IR_DIMENSION_BUFFER && !(operands & BIT(SAMPLE));
    uint32_t level = operands & BIT(DX)    ? BIT(MIN_LOD)
                     : operands & BIT(LOD) ? BIT(LOD)
                                           : BIT(BIAS) | BIT(MIN_LOD);
    switch (instr->op) {
    case IR_SAMPLE: return BIT(OFFSET) | BIT(COMPARE) | level;
    case IR_GATHER: return BIT(OFFSET) | BIT(COMPARE);
    case IR_IMAGE_LOAD: return has_levels ? BIT(LOD) : operands & BIT(SAMPLE) ? 3 * BIT(DATA) : 0;
    case IR_IMAGE_STORE: return has_levels ? BIT(LOD) : 0;
    case IR_IMAGE_ATOMIC: return 2 * BIT(DATA);
    default: return 0;
    }
}

const char *ir_find_image_fault(const IrShader *shader, const IrInstr *instr)
{
    const IrImage *image = &instr->image;
    uint32_t required = BIT(IMAGE) | required_operands(instr);
    if (image->dimension > IR_DIMENSION_FACE ||
        (image->dimension == IR_DIMENSION_BUFFER && image->operands & BIT(SAMPLER)))
        return "no such image can be used so";
    if (required & ~image->operands)
        return "it lacks an operand";
    if (image->operands & ~(required | optional_operands(instr)) ||
        ir_image_source_count(image) > COUNT_OF(instr->src))
        return "it has an operand that it cannot take";
    if (ir_takes_derivatives(instr) && shader->stage != LATHE_STAGE_FRAGMENT)
        return "only a fragment shader has derivatives";
    return instr->components == ir_image_components(instr->op, *image) &&
                   instr->bits == (instr->components ? 32 : 0)
               ? NULL
               : "its result has the wrong size";
}
