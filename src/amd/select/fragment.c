/* The inputs of a fragment shader. */
#include "amd/select/stage.h"

#include "ir/image.h"

static AmdFragmentInput barycentrics_for(uint64_t interpolation)
{
    static const uint8_t inputs[] = {[IR_AT_CENTRE] = AMD_INPUT_CENTRE,
                                     [IR_AT_CENTROID] = AMD_INPUT_CENTROID,
                                     [IR_AT_SAMPLE] = AMD_INPUT_SAMPLE};
    return inputs[interpolation % IR_NO_PERSPECTIVE] +
           (interpolation & IR_NO_PERSPECTIVE ? AMD_INPUT_LINEAR : 0);
}

/* AMD_INPUT_COUNT if it reads none. */
static AmdFragmentInput input_of(const Selector *s, const IrInstr *instr)
{
    switch (instr->op) {
    case IR_FRAG_COORD: return AMD_INPUT_POSITION + constant_value(s, instr->src[0]);
    case IR_FRONT_FACING: return AMD_INPUT_FRONT_FACE;
    case IR_SAMPLE_ID:
    case IR_LAYER:
    case IR_SHADING_RATE: return AMD_INPUT_ANCILLARY;
    case IR_SAMPLE_MASK: return AMD_INPUT_COVERAGE;
    case IR_BARYCENTRIC:
    case IR_INTERPOLATE: return barycentrics_for(constant_value(s, instr->src[1]));
    default: return AMD_INPUT_COUNT;
    }
}

void note_fragment_input(Selector *s, const IrInstr *instr)
{
    AmdGraphics *graphics = graphics_of(s);
    graphics->inputs |= 1U << input_of(s, instr) & low_mask(AMD_INPUT_COUNT);
    s->stage->tracks_lanes |= instr->op == IR_DEMOTE || instr->op == IR_IS_HELPER;
    s->program->quad_copies += instr->op == IR_QUAD_COPY;
    if (needs_quads(s, instr))
        s->stage->last_in_quads = (IrId)(instr - s->instrs);
}

static void infer_state(Selector *s)
{
    enum { PERSPECTIVE = 7, ANY_BARYCENTRICS = PERSPECTIVE | PERSPECTIVE << AMD_INPUT_LINEAR };
    AmdGraphics *graphics = graphics_of(s);
    /* The hardware needs some pair, and one with perspective to find w. */
    bool reads_w = graphics->inputs >> (AMD_INPUT_POSITION + 3) & 1;
    if (!(graphics->inputs & (reads_w ? PERSPECTIVE : ANY_BARYCENTRICS)))
        graphics->inputs |= 1U << AMD_INPUT_CENTRE;
}

void begin_fragment_shader(Selector *s)
{
    enum { LIVE = AMD_SGPR };
    Stage *stage = s->stage;
    const AmdGraphics *graphics = graphics_of(s);
    infer_state(s);
    stage->tracks_lanes |= stage->last_in_quads && graphics->stage.writes_memory;
    stage->tracks_lanes |=
        is_at_least(s, AMD_GFX11) && graphics->stage.ports >> IR_PORT_SECOND_COLOUR & 1;
    /* Before the inputs are defined, so that a spill of one keeps the helpers' too. */
    if (stage->tracks_lanes)
        emit_fixed(s, mask_opcode(s, AMD_S_MOV_B32), LIVE, raw_unit(AMD_EXEC), constant_unit(0));
    if (stage->last_in_quads)
        enter_quads(s);
    if (graphics->stage.state.varyings)
        emit_fixed(s, AMD_S_MOV_B32, AMD_M0, raw_unit(AMD_FRAGMENT_PRIMITIVE_MASK),
                   constant_unit(0));

    MirInstr *instr = begin_inputs(s, AMD_FRAGMENT_ARGUMENTS);
    if (graphics->draw_values)
        stage->draw_values[0] = define_input(s, instr, MIR_SCALAR, AMD_FRAGMENT_VIEW_INDEX, 1);
    for (unsigned i = 0; stage->tracks_lanes && i < s->mask_size; i++) {
        Unit live = define_input(s, instr, MIR_SCALAR, LIVE + i, 1);
        *LIST_ADD(s->program->context, s->masks) = live;
    }
    uint32_t *next = &s->program->first_reserved_vgpr;
    for (unsigned left = graphics->inputs; left; left &= left - 1)
        for (unsigned i = 0; i < (lowest_bit(left) < AMD_INPUT_POSITION ? 2U : 1U); i++)
            stage->inputs[lowest_bit(left)][i] = define_input(s, instr, MIR_VECTOR, (*next)++, 1);
    stage->next_copy = AMD_VGPR + *next;
    *next += s->program->quad_copies;
}

/* ---- Varyings ---- */

/* With the accumulator, if there is one, last among the sources. */
static inline Unit emit_interpolation(Selector *s, AmdOpcode opcode, AmdInterpolationFields fields,
                                      const Unit *sources, unsigned count)
{
    AmdFields all = {.all = 0};
    all.interpolation = fields;
    MirInstr instr = {.opcode = opcode,
                      .traits = opcode == AMD_LDS_PARAM_LOAD ? MIR_IS_NEAR_LOAD : 0,
                      .fields = all.all};
    MirTemp result = mir_add_simple(s->mir, instr, MIR_VECTOR, sources, count);
    /* Only the first must, but so the components of a varying end up side by side. */
    if (opcode == AMD_V_INTERP_P2_F32 || opcode == AMD_V_INTERP_P2_F32_INREG) {
        MirOperand *def = mir_operands(s->mir, &LIST_LAST(s->mir->instrs));
        def->flags |= MIR_TIED;
        def[count].flags |= MIR_TIED;
    }
    return temp_unit(MIR_VECTOR, result);
}

static AmdInterpolationFields find_parameter(const Selector *s, const IrInstr *instr)
{
    uint64_t place = constant_value(s, instr->src[0]);
    return (AmdInterpolationFields){
        .attribute = amd_parameter_of(graphics_of(s)->stage.state.varyings, place / 4),
        .channel = place % 4};
}

/* The first three lanes of each quad get P0, P10 and P20. */
static Unit load_parameter(Selector *s, AmdInterpolationFields fields)
{
    fields.wait_vdst = AMD_NO_WAIT_VDST;
    fields.wait_vsrc = is_at_least(s, AMD_GFX12) ? AMD_NO_WAIT_VSRC : 0;
    return emit_interpolation(s, AMD_LDS_PARAM_LOAD, fields, NULL, 0);
}

static Unit interpolate(Selector *s, AmdInterpolationFields fields, const Unit weights[2])
{
    if (!is_at_least(s, AMD_GFX11)) {
        Unit first = emit_interpolation(s, AMD_V_INTERP_P1_F32, fields, weights, 1);
        return emit_interpolation(s, AMD_V_INTERP_P2_F32, fields, (Unit[]){weights[1], first}, 2);
    }
    Unit quad = load_parameter(s, fields);
    fields = (AmdInterpolationFields){.wait_exp = AMD_NO_WAIT_EXP};
    Unit first =
        emit_interpolation(s, AMD_V_INTERP_P10_F32, fields, (Unit[]){quad, weights[0], quad}, 3);
    return emit_interpolation(s, AMD_V_INTERP_P2_F32_INREG, fields,
                              (Unit[]){quad, weights[1], first}, 3);
}

static Source at_vertex(Selector *s, AmdInterpolationFields fields, unsigned vertex)
{
    if (is_at_least(s, AMD_GFX11))
        return move_dpp(s, from_unit(load_parameter(s, fields)), AMD_FORM_DPP16, vertex * 0x55);
    fields.parameter = (AMD_PARAMETER_P0 + vertex) % 3;
    return from_unit(emit_interpolation(s, AMD_V_INTERP_MOV_F32, fields, NULL, 0));
}

/* The arms of a branch often read the same varying, and all those reads come before it. */
static Source read_varying(Selector *s, const IrInstr *instr, const Unit *weights)
{
    IrId *earlier = &s->stage->outermost_reads[constant_value(s, instr->src[0])];
    if (ir_same_value(&s->instrs[*earlier], instr))
        return get(s, ir_ref(*earlier));
    if (!s->open.count)
        *earlier = s->id;
    AmdInterpolationFields fields = find_parameter(s, instr);
    if (instr->op == IR_INTERPOLATE)
        return from_unit(interpolate(s, fields, weights));
    return at_vertex(s, fields, instr->op == IR_FLAT ? 0 : constant_value(s, instr->src[1]) % 3);
}

/* ---- Built-in values ---- */

static Source bits_of(Selector *s, Source word, unsigned first, unsigned width)
{
    return alu3(s, AMD_V_BFE_U32, word, constant(first), constant(width));
}

/* A rate is 1 or 2 pixels each way. Vulkan has the width's bit above the height's. */
static Source shading_rate(Selector *s, Source ancillary)
{
    return alu3(s, AMD_V_AND_OR_B32, ancillary, constant(4), bits_of(s, ancillary, 4, 1));
}

Source select_fragment_input(Selector *s, const IrInstr *instr)
{
    AmdFragmentInput input = input_of(s, instr);
    const Unit *units = s->stage->inputs[input % AMD_INPUT_COUNT];
    Source first = from_unit(units[0]);
    switch (instr->op) {
    case IR_FRAG_COORD:
        return input == AMD_INPUT_POSITION + 3 ? alu1(s, AMD_V_RCP_F32, first) : first;
    case IR_FRONT_FACING: return alu2(s, AMD_V_CMP_LT_F32, constant(0), first);
    case IR_SAMPLE_ID: return bits_of(s, first, 8, 4);
    case IR_LAYER: return bits_of(s, first, 16, is_at_least(s, AMD_GFX12) ? 14 : 13);
    case IR_SHADING_RATE: return shading_rate(s, first);
    case IR_BARYCENTRIC: return from_unit(units[constant_value(s, instr->src[0]) == 2]);
    case IR_FLAT ... IR_INTERPOLATE: return read_varying(s, instr, units);
    case IR_IS_HELPER: return alu1(s, mask_opcode(s, AMD_S_NOT_B32), live_lanes(s));
    default: return first;
    }
}
