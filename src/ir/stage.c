#include "ir/stage.h"

#include "ir/image.h"
#include "ir/uses.h"

enum { VK_FORMAT_R32_UINT = 98, VK_FORMAT_R32G32B32A32_UINT = 107, MAX_DISTANCES = 8 };

_Static_assert(IR_OP_COUNT - IR_VIEW_INDEX <= 32, "each opcode of a stage has a bit");

static unsigned source_value(const IrShader *shader, const IrInstr *instr, unsigned source)
{
    return (unsigned)ir_pooled(shader, instr->src[source])->constant;
}

static void note_read(const IrShader *shader, const IrInstr *instr, IrStage *stage)
{
    unsigned place = source_value(shader, instr, 0);
    uint64_t varying = instr->op == IR_ATTRIBUTE ? 0 : 1ULL << place / 4;
    stage->read[place / 4] |= 1U << place % 4;
    stage->state.varyings |= varying;
    stage->state.flat_varyings |= instr->op == IR_FLAT ? varying : 0;
    stage->varyings_at_vertices |= instr->op == IR_AT_VERTEX ? varying : 0;
}

static void note_output(const IrShader *shader, const IrInstr *instr, IrStage *stage)
{
    for (unsigned i = 0; i < 4; i++)
        if (ir_definition(shader, &shader->code, instr->src[i])->op != IR_UNDEF)
            stage->written[instr->port] |= 1U << i;
    stage->ports |= (uint64_t)(stage->written[instr->port] != 0) << instr->port;
}

static void note_instr(const IrShader *shader, const IrInstr *instr, IrStage *stage)
{
    if (instr->op < IR_VIEW_INDEX) {
        bool is_private =
            ir_op_is(instr->op, IR_IS_MEMORY) && instr->access.space == IR_SPACE_PRIVATE;
        stage->writes_memory |= ir_op_is(instr->op, IR_IS_MEMORY | IR_IS_IMAGE) &&
                                ir_op_is(instr->op, IR_IS_EFFECT) && !is_private;
        return;
    }
    stage->opcodes |= 1U << (instr->op - IR_VIEW_INDEX);
    if (instr->op == IR_OUTPUT)
        note_output(shader, instr, stage);
    if (instr->op == IR_FRAG_COORD)
        stage->frag_coords |= 1U << source_value(shader, instr, 0);
    if (instr->op == IR_BARYCENTRIC || instr->op == IR_INTERPOLATE)
        stage->interpolations |= 1U << source_value(shader, instr, 1);
    if (instr->op == IR_ATTRIBUTE || (instr->op >= IR_FLAT && instr->op <= IR_INTERPOLATE))
        note_read(shader, instr, stage);
}

static lathe_attribute describe_attribute(const IrShader *shader, const lathe_options *options,
                                          uint32_t location, unsigned read)
{
    const IrInterface *interface = &shader->interface;
    unsigned components = max_u32(interface->attribute_components[location], highest_bit(read) + 1);
    lathe_attribute attribute = {.location = location,
                                 .format = VK_FORMAT_R32_UINT + 3 * (components - 1) +
                                           interface->numbers[location]};
    for (size_t i = 0; i < options->attribute_count; i++) {
        const lathe_attribute_format *given = &options->attributes[i];
        if (given->location != location)
            continue;
        attribute.format = given->format ? given->format : attribute.format;
        attribute.per_instance = given->per_instance;
    }
    return attribute;
}

static void list_attributes(const IrShader *shader, const lathe_options *options,
                            uint32_t *argument_size, IrStage *stage)
{
    lathe_attribute *attributes = NEW_ARRAY(shader->context, lathe_attribute, LATHE_MAX_LOCATIONS);
    stage->state.attributes = attributes;
    for (uint32_t location = 0; location < LATHE_MAX_LOCATIONS; location++) {
        if (!stage->read[location])
            continue;
        lathe_attribute *attribute = &attributes[stage->state.attribute_count++];
        *attribute = describe_attribute(shader, options, location, stage->read[location]);
        attribute->offset = round_up(*argument_size, sizeof(lathe_attribute_argument));
        *argument_size = attribute->offset + sizeof(lathe_attribute_argument);
    }
}

static void infer_vertex_state(const IrShader *shader, const lathe_options *options, IrStage *stage)
{
    lathe_state *state = &stage->state;
    state->varyings = stage->ports & low_mask(LATHE_VARYING_COUNT);
    state->multiview = options->multiview || ir_stage_has(stage, IR_VIEW_INDEX);
    state->writes_point_size = ir_stage_writes(stage, IR_PORT_POINT_SIZE);
    state->writes_layer = state->multiview || ir_stage_writes(stage, IR_PORT_LAYER);
    /* Many modules declare distances that they never write. */
    if (state->varyings >> LATHE_VARYING_CLIP_DISTANCES & 3)
        state->clip_distances = shader->interface.clip_distances;
    if (state->varyings >> LATHE_VARYING_CULL_DISTANCES & 3)
        state->cull_distances = shader->interface.cull_distances;
    if (state->clip_distances + state->cull_distances > MAX_DISTANCES)
        context_fail(shader->context, LATHE_LIMIT_EXCEEDED,
                     "the shader has more than %d clip and cull distances", MAX_DISTANCES);
}

static void infer_fragment_state(const IrShader *shader, const lathe_options *options,
                                 IrStage *stage)
{
    enum { AT_SAMPLES = 1 << IR_AT_SAMPLE | 1 << (IR_AT_SAMPLE + IR_NO_PERSPECTIVE) };
    lathe_state *state = &stage->state;
    state->per_sample = shader->interface.per_sample || ir_stage_has(stage, IR_SAMPLE_ID) ||
                        stage->interpolations & AT_SAMPLES;
    state->discards = ir_stage_has(stage, IR_DEMOTE);
    state->early_tests = shader->interface.early_tests;
    state->dual_source = ir_stage_writes(stage, IR_PORT_SECOND_COLOUR);
    state->writes_depth = ir_stage_writes(stage, IR_PORT_DEPTH);
    state->writes_stencil = ir_stage_writes(stage, IR_PORT_STENCIL);
    state->writes_sample_mask = ir_stage_writes(stage, IR_PORT_SAMPLE_MASK);
    unsigned colours = state->dual_source ? 1 : stage->ports & low_mask(LATHE_MAX_COLOURS);
    for (; colours; colours &= colours - 1) {
        unsigned location = lowest_bit(colours);
        uint32_t given = options->colour_formats[location];
        state->colour_formats[location] =
            given ? given
                  : (uint32_t)VK_FORMAT_R32G32B32A32_UINT + shader->interface.numbers[location];
    }
}

void ir_survey_stage(IrShader *shader, const lathe_options *options, uint32_t *argument_size,
                     IrStage *stage)
{
    const uint32_t *uses = ir_count_uses(shader);
    *stage = (IrStage){.ports = 0};
    for (IrId id = 1; id < shader->code.instrs.count; id++)
        if (shader->code.instrs.items[id].op >= IR_LOAD && uses[id])
            note_instr(shader, &shader->code.instrs.items[id], stage);
    if (shader->stage == LATHE_STAGE_VERTEX) {
        list_attributes(shader, options, argument_size, stage);
        infer_vertex_state(shader, options, stage);
    } else {
        infer_fragment_state(shader, options, stage);
    }
}

static void select_with_sources(const IrCode *code, IrId id, IrId construct, const IrQuadWork *work)
{
    if (id < construct)
        return;
    const IrInstr *instr = &code->instrs.items[id];
    for (uint32_t i = 0; i < instr->source_count; i++)
        select_with_sources(code, ir_id(instr->src[i]), construct, work);
    work->select(work->self, id);
}

void ir_select_quad_work(const IrCode *code, IrId construct, const IrQuadWork *work)
{
    IrId divergent_until = 0;
    for (IrId id = construct; id < code->instrs.items[construct].end; id++) {
        const IrInstr *instr = &code->instrs.items[id];
        if (!code->uses[id])
            continue;
        if (ir_opens_construct(instr) && instr->flags & IR_DIVERGENT)
            divergent_until = max_u32(divergent_until, instr->end);
        else if (id < divergent_until && work->needs_quads(work->self, instr) &&
                 ir_could_precede(code, ir_ref(id), construct))
            select_with_sources(code, id, construct, work);
    }
}
