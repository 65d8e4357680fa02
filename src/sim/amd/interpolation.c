/* Interpolation instructions. Hardware keeps three words in LDS for each channel of each primitive
 * of a wave, and finds them through m0; here they are made from the vertices when asked for. */
#include "sim/amd/stage.h"

enum { P0, P10, P20 };

static Texel find_parameters(const Draw *draw, const Primitive *primitive,
                             AmdInterpolationFields fields)
{
    const Input *input = &draw->inputs[fields.attribute];
    Texel found = {0};
    if (input->is_point_coordinate && draw->batch->corners == 1) {
        found.f[fields.channel < 2 ? P10 + fields.channel : P0] = fields.channel != 2;
    } else if (input->mode == INPUT_DEFAULT) {
        found.f[P0] = (float)(input->parameter >> (fields.channel < 3) & 1);
    } else if (input->mode == INPUT_PER_PRIMITIVE) {
        unsigned index = primitive->id - draw->batch->first_primitive;
        found.u[P0] = input->parameter - draw->parameter_count < draw->primitive_parameters
                          ? draw->parameters[index][input->parameter][fields.channel]
                          : SIM_POISON;
    } else {
        for (unsigned i = 0; i < (input->mode == INPUT_FLAT ? 1 : 3); i++)
            found.u[i] =
                input->parameter < draw->parameter_count
                    ? draw->parameters[primitive->vertices[i]][input->parameter][fields.channel]
                    : SIM_POISON;
        for (unsigned i = P10; i <= P20 && input->mode == INPUT_SMOOTH; i++)
            found.f[i] -= found.f[P0];
    }
    return found;
}

/* By quad. */
static void load_parameters(const Wave *wave, Texel *parameters)
{
    const Stage *stage = wave->machine->stage;
    AmdInterpolationFields fields = wave->step->decoded.instrs[0].fields.interpolation;
    if (!stage || stage->is_vertex)
        wave_fail(wave, "only a fragment shader has this instruction");
    const Draw *draw = stage->draw;
    if (wave->sgprs[AMD_M0] != draw->primitive_mask)
        wave_fail(wave, "m0 does not hold the primitive mask");
    if (fields.attribute >= draw->input_count)
        wave_fail(wave, "the attribute is beyond the %u of NUM_INTERP", draw->input_count);
    for (unsigned i = 0; i < wave->size / QUAD_PIXELS; i++) {
        const Quad *quad = &draw->quads[i < draw->quad_count ? i : 0];
        bool is_new = i == 0 || (i < draw->quad_count && quad->primitive != quad[-1].primitive);
        parameters[i] = is_new ? find_parameters(draw, quad->primitive, fields) : parameters[i - 1];
    }
}

typedef union {
    uint32_t words[MAX_LANES];
    float reals[MAX_LANES];
} Values;

static void read_row(const Wave *wave, AmdOperand operand, Values *values)
{
    if (operand != AMD_NO_OPERAND)
        memcpy(values, vgpr(wave, operand), wave->size * sizeof(uint32_t));
}

static void multiply_add(const Wave *wave, const Texel *factors, unsigned which, AmdOperand weights,
                         Values *sums)
{
    Values weight = {0};
    read_row(wave, weights, &weight);
    for (unsigned lane = 0; lane < wave->size; lane++) /* the product is exact in a double */
        sums->reals[lane] =
            (float)((double)factors[lane / QUAD_PIXELS].f[which] * weight.reals[lane] +
                    sums->reals[lane]);
}

static void spread(const Wave *wave, const Texel *parameters, unsigned which, Values *values)
{
    for (unsigned lane = 0; lane < wave->size; lane++)
        values->words[lane] = parameters[lane / QUAD_PIXELS].u[which];
}

static uint64_t whole_quads(uint64_t lanes)
{
    return ((lanes | lanes >> 1 | lanes >> 2 | lanes >> 3) & 0x1111111111111111) * 15;
}

void run_interpolation(Wave *wave)
{
    const AmdInstr *instr = wave->step->decoded.instrs;
    size_t row_bytes = wave->size * sizeof(uint32_t);
    uint64_t lanes = exec_mask(wave);
    Texel parameters[MAX_WAVE_QUADS] = {0};
    Values result = {0};
    /* From gfx11 on, the parameters are in the first three lanes of each quad. */
    if (wave->step->info->format == AMD_FORMAT_VINTERP)
        memcpy(parameters, vgpr(wave, instr->src[2]), row_bytes);
    else
        load_parameters(wave, parameters);
    switch (instr->opcode) {
    case AMD_LDS_PARAM_LOAD:
        memcpy(&result, parameters, row_bytes);
        lanes = whole_quads(lanes);
        break;
    case AMD_V_INTERP_MOV_F32:
        spread(wave, parameters, (instr->fields.interpolation.parameter + 1U) % 3, &result);
        break;
    case AMD_V_INTERP_P1_F32:
        spread(wave, parameters, P0, &result);
        multiply_add(wave, parameters, P10, instr->src[0], &result);
        break;
    case AMD_V_INTERP_P2_F32:
        read_row(wave, instr->dst, &result);
        multiply_add(wave, parameters, P20, instr->src[0], &result);
        break;
    default:
        if (instr->opcode == AMD_V_INTERP_P10_F32)
            spread(wave, parameters, P0, &result);
        else
            read_row(wave, instr->src[2], &result);
        memcpy(parameters, vgpr(wave, instr->src[0]), row_bytes);
        multiply_add(wave, parameters, instr->opcode == AMD_V_INTERP_P10_F32 ? P10 : P20,
                     instr->src[1], &result);
    }
    copy_lanes(wave, vgpr(wave, instr->dst), result.words, lanes);
}
