/* A vertex shader, as an NGG primitive shader that passes its primitives through.
 *
 * A wave's first lanes each hold a vertex, and its first lanes each hold a primitive, but not as
 * many. So the code is sections that set exec afresh, and are skipped if they have no lanes. The
 * shader's own body is one. What the others need outlives it where no allocator can move it: the
 * primitive in v0, and the wave's counts in m0.
 */
#include "amd/select/stage.h"

enum { SCRATCH = AMD_SPARE_MASK, BASE_VERTEX = 1, BASE_INSTANCE = 2 };
enum { PARAMETER_BYTES = 16, RING_OFFSET_MASK = 0x7fff, RING_OFFSET_SHIFT = 9 };
enum { NO_SKIP = UINT8_MAX };

static Unit field(unsigned first, unsigned width)
{
    return constant_unit(amd_bfe_field(first, width));
}

static void set_scratch(Selector *s, AmdOpcode opcode, AmdOperand source, Unit other)
{
    emit_fixed(s, opcode, SCRATCH, raw_unit(source), other);
}

/* ---- Sections ---- */

typedef enum { VERTICES, VERTICES_BY_EIGHTS, PRIMITIVES } Lanes;

/* A count becomes the width of a field of ones. s_bfm_b64 takes it from the lowest six bits, which
 * are enough in wave32; the others need it shifted to where s_bfe does. */
static void begin_section(Selector *s, Lanes lanes, AmdOperand wave_info, uint32_t skip)
{
    AmdOperand count = wave_info;
    if (lanes == VERTICES_BY_EIGHTS) {
        set_scratch(s, AMD_S_ADD_I32, count, constant_unit(7));
        set_scratch(s, AMD_S_AND_B32, SCRATCH, constant_unit(-8));
        count = SCRATCH;
    }
    if (s->mask_size == 1 && lanes != PRIMITIVES) {
        emit_fixed(s, AMD_S_BFM_B64, AMD_EXEC, raw_unit(count), constant_unit(0));
    } else {
        set_scratch(s, AMD_S_LSHL_B32, count, constant_unit(lanes == PRIMITIVES ? 8 : 16));
        emit_fixed(s, s->mask_size == 1 ? AMD_S_BFE_U32 : AMD_S_BFE_U64, AMD_EXEC,
                   raw_unit(AMD_INLINE_ONES), raw_unit(SCRATCH));
    }
    if (skip != NO_SKIP)
        emit_immediate(s, AMD_S_CBRANCH_EXECZ, skip);
}

/* The subgroup's first wave asks for room for all its vertices and primitives. */
static void request_room(Selector *s)
{
    uint32_t skip = new_skip(s);
    emit_fixed(s, AMD_S_BFE_U32, AMD_M0, raw_unit(AMD_VERTEX_WAVE_INFO), field(24, 4));
    emit_immediate(s, AMD_S_CBRANCH_SCC1, skip);
    emit_fixed(s, AMD_S_BFE_U32, AMD_M0, raw_unit(AMD_VERTEX_GROUP_INFO), field(12, 9));
    set_scratch(s, AMD_S_BFE_U32, AMD_VERTEX_GROUP_INFO, field(22, 9));
    set_scratch(s, AMD_S_LSHL_B32, SCRATCH, constant_unit(12));
    emit_fixed(s, AMD_S_OR_B32, AMD_M0, raw_unit(AMD_M0), raw_unit(SCRATCH));
    emit_immediate(s, AMD_S_SENDMSG, AMD_MESSAGE_GS_ALLOC_REQ);
    emit_immediate(s, AMD_PSEUDO_LABEL, skip);
}

static uint64_t vertex_varyings(const Selector *s)
{
    return graphics_of(s)->stage.state.varyings & ~AMD_PRIMITIVE_VARYING;
}

static Unit primitive_id(const Selector *s)
{
    return raw_unit(AMD_VGPR + (is_at_least(s, AMD_GFX12) ? 1 : 2));
}

static void export_primitives(Selector *s, AmdOperand wave_info)
{
    uint32_t skip = new_skip(s);
    begin_section(s, PRIMITIVES, wave_info, skip);
    Export export = make_export(s, AMD_EXPORT_PRIMITIVE, (Output){0});
    export.output.units[0] = raw_unit(AMD_VGPR);
    emit_export(s, &export, true);
    if (s->program->options->primitive_id && !is_at_least(s, AMD_GFX11)) {
        export.target = AMD_EXPORT_PARAMETER + count_bits(vertex_varyings(s));
        export.output.units[0] = primitive_id(s);
        emit_export(s, &export, false);
    }
    end_exports(s);
    emit_immediate(s, AMD_PSEUDO_LABEL, skip);
}

static MirInstr *begin_ring_store(Selector *s, AmdOpcode opcode, unsigned parameter)
{
    AmdFields fields = {.all = 0};
    fields.memory.idxen = true;
    fields.memory.scope = is_at_least(s, AMD_GFX12) ? AMD_SCOPE_DEVICE : AMD_SCOPE_IMPLIED;
    fields.memory.offset = (int32_t)(parameter * PARAMETER_BYTES);
    MirInstr *instr = begin_instr(s, opcode);
    instr->traits |= MIR_HAS_EFFECT | MIR_WRITES_GLOBAL;
    instr->fields = fields.all;
    return instr;
}

/* Before the body, whose lanes are other ones. The index takes a register that no input has. */
static void store_primitive_id(Selector *s)
{
    Unit id = primitive_id(s), ring[4];
    AmdOperand index = AMD_VGPR + (is_at_least(s, AMD_GFX12) ? 2 : 1);
    begin_section(s, PRIMITIVES, AMD_M0, NO_SKIP);
    set_scratch(s, AMD_S_BFE_U32, AMD_M0, field(24, 4));
    set_scratch(s, AMD_S_LSHL_B32, SCRATCH, constant_unit(lowest_bit(s->program->isa.wave_size)));
    for (unsigned i = 0; i < s->mask_size; i++)
        emit_fixed(s, i ? AMD_V_MBCNT_HI_U32_B32 : AMD_V_MBCNT_LO_U32_B32, index,
                   constant_unit(UINT32_MAX), raw_unit(i ? index : SCRATCH));
    set_scratch(s, AMD_S_AND_B32, AMD_VERTEX_RING_OFFSET, constant_unit(RING_OFFSET_MASK));
    set_scratch(s, AMD_S_LSHL_B32, SCRATCH, constant_unit(RING_OFFSET_SHIFT));
    for (unsigned i = 0; i < 4; i++)
        ring[i] = raw_unit(AMD_VERTEX_RING + i);
    MirInstr *instr = begin_ring_store(s, AMD_BUFFER_STORE_B32, count_bits(vertex_varyings(s)));
    add_raw_use(s, instr, index);
    mir_add_use(s->mir, instr, &id, 1);
    mir_add_use(s->mir, instr, ring, 4);
    add_raw_use(s, instr, SCRATCH);
}

/* ---- The start ---- */

static bool uses_ring(const Selector *s)
{
    return is_at_least(s, AMD_GFX11) && graphics_of(s)->stage.state.varyings;
}

static void infer_state(Selector *s)
{
    AmdGraphics *graphics = graphics_of(s);
    lathe_state *state = &graphics->stage.state;
    /* Hardware counts at least one parameter of the vertices before that of the primitives. */
    if (s->program->options->primitive_id)
        state->varyings |= AMD_PRIMITIVE_VARYING | !state->varyings;
    graphics->uses_instance = ir_stage_has(&graphics->stage, IR_INSTANCE_INDEX);
    for (size_t i = 0; i < state->attribute_count; i++)
        graphics->uses_instance |= state->attributes[i].per_instance;
    graphics->writes_viewport = state->varyings >> LATHE_VARYING_VIEWPORT & 1;
    graphics->draw_values |=
        state->multiview | 1U << BASE_VERTEX | (unsigned)graphics->uses_instance << BASE_INSTANCE;
}

static void define_vertex_inputs(Selector *s)
{
    Stage *stage = s->stage;
    const AmdGraphics *graphics = graphics_of(s);
    MirInstr *instr = begin_inputs(s, AMD_VERTEX_ARGUMENTS);
    for (unsigned i = 0; i < IR_DRAW_VALUE_COUNT; i++)
        if (graphics->draw_values >> i & 1)
            stage->draw_values[i] =
                define_input(s, instr, MIR_SCALAR, AMD_VERTEX_DRAW_VALUES + i, 1);
    if (uses_ring(s)) {
        stage->ring_offset = define_input(s, instr, MIR_SCALAR, AMD_VERTEX_RING_OFFSET, 1);
        MirTemp ring = define_input(s, instr, MIR_SCALAR, AMD_VERTEX_RING, 4).value;
        for (unsigned i = 0; i < 4; i++)
            stage->ring[i] = temp_unit(MIR_SCALAR, ring + i);
    }
    unsigned vertex = is_at_least(s, AMD_GFX12) ? 3 : 5;
    unsigned instance = is_at_least(s, AMD_GFX12) ? 4 : 8;
    s->program->first_reserved_vgpr = (graphics->uses_instance ? instance : vertex) + 1;
    Unit *unbased = stage->unbased_indices;
    unbased[0] = define_input(s, instr, MIR_VECTOR, vertex, 1);
    if (graphics->uses_instance)
        unbased[1] = define_input(s, instr, MIR_VECTOR, instance, 1);
    Unit ids[2] = {0};
    for (unsigned i = 0; i <= graphics->uses_instance; i++)
        ids[i] = alu2(s, AMD_V_ADD_NC_U32, from_unit(stage->draw_values[BASE_VERTEX + i]),
                      from_unit(unbased[i]))
                     .lo;
    stage->vertex_index = ids[0];
    stage->instance_index = ids[1];
}

void begin_vertex_shader(Selector *s)
{
    infer_state(s);
    if (is_at_least(s, AMD_GFX11)) {
        s->program->keeps_primitive = true;
        emit_fixed(s, AMD_S_MOV_B32, AMD_M0, raw_unit(AMD_VERTEX_WAVE_INFO), constant_unit(0));
        if (s->program->options->primitive_id)
            store_primitive_id(s);
    } else {
        request_room(s);
        export_primitives(s, AMD_VERTEX_WAVE_INFO);
    }
    begin_section(s, VERTICES, AMD_VERTEX_WAVE_INFO, s->stage->skip);
    define_vertex_inputs(s);
}

Source select_vertex_input(Selector *s, const IrInstr *instr)
{
    if (instr->op != IR_ATTRIBUTE)
        return from_unit(instr->op == IR_VERTEX_INDEX ? s->stage->vertex_index
                                                      : s->stage->instance_index);
    uint64_t place = constant_value(s, instr->src[0]);
    return from_unit(s->stage->attributes[place / 4][place % 4]);
}

bool find_unbased_index(const Selector *s, const IrInstr *difference, Source *index)
{
    unsigned which = definition(s, difference->src[0])->op - (unsigned)IR_VERTEX_INDEX;
    if (which > 1 || definition(s, difference->src[1])->op != IR_BASE_VERTEX + which)
        return false;
    *index = from_unit(s->stage->unbased_indices[which]);
    return true;
}

/* ---- The end ---- */

static Unit unit_or(const Output *output, unsigned index, uint32_t otherwise)
{
    return output->written >> index & 1 ? output->units[index] : constant_unit(otherwise);
}

/* The point size, the layer and the viewport. */
static Output other_position(Selector *s)
{
    const Output *outputs = s->stage->outputs;
    const AmdGraphics *graphics = graphics_of(s);
    Unit layer = graphics->stage.state.multiview ? s->stage->draw_values[0]
                                                 : unit_or(&outputs[IR_PORT_LAYER], 0, 0);
    if (graphics->writes_viewport)
        layer =
            alu3(s, AMD_V_LSHL_OR_B32, from_unit(unit_or(&outputs[LATHE_VARYING_VIEWPORT], 0, 0)),
                 constant(16), from_unit(layer))
                .lo;
    return (Output){{[0] = unit_or(&outputs[IR_PORT_POINT_SIZE], 0, FLOAT_ONE), [2] = layer},
                    graphics->stage.state.writes_point_size |
                        (graphics->stage.state.writes_layer || graphics->writes_viewport) << 2};
}

static void prepare_positions(Selector *s, Export exports[4])
{
    AmdGraphics *graphics = graphics_of(s);
    const Output *outputs = s->stage->outputs;
    Output positions[4] = {{.written = 15}, other_position(s)};
    for (unsigned i = 0; i < 4; i++)
        positions[0].units[i] = unit_or(&outputs[IR_PORT_POSITION], i, i == 3 ? FLOAT_ONE : 0);
    unsigned clips = graphics->stage.state.clip_distances;
    for (unsigned i = 0; i < clips + graphics->stage.state.cull_distances; i++) {
        unsigned place = i < clips ? 4 * LATHE_VARYING_CLIP_DISTANCES + i
                                   : 4 * LATHE_VARYING_CULL_DISTANCES + i - clips;
        positions[2 + i / 4].units[i % 4] = unit_or(&outputs[place / 4], place % 4, 0);
        positions[2 + i / 4].written |= 1U << i % 4;
    }
    for (unsigned i = 0; i < 4; i++) {
        unsigned next = graphics->positions;
        if (positions[i].written)
            exports[graphics->positions++] =
                make_export(s, AMD_EXPORT_POSITION + next, positions[i]);
    }
}

static void wait_for_stores(Selector *s)
{
    emit_immediate(s, AMD_PSEUDO_FENCE, AMD_FENCE_GLOBAL);
}

/* Fragments may start as soon as the last position is out, and gfx11 does not hold them back. */
static bool positions_follow_ring(const Selector *s)
{
    return uses_ring(s) && !is_at_least(s, AMD_GFX12);
}

static void export_positions(Selector *s, const Export *exports)
{
    const AmdGraphics *graphics = graphics_of(s);
    if (positions_follow_ring(s) || graphics->stage.writes_memory)
        wait_for_stores(s);
    for (unsigned i = 0; i < graphics->positions; i++)
        emit_export(s, &exports[i], i + 1 == graphics->positions);
    end_exports(s);
}

static void export_vertices(Selector *s, const Export *positions)
{
    Export parameters[AMD_MAX_PARAMETERS];
    unsigned count = 0;
    for (uint64_t left = vertex_varyings(s); left; left &= left - 1, count++)
        parameters[count] =
            make_export(s, AMD_EXPORT_PARAMETER + count, s->stage->outputs[lowest_bit(left)]);
    export_positions(s, positions);
    for (unsigned i = 0; i < count; i++)
        emit_export(s, &parameters[i], false);
}

/* Whole cache lines are cheapest to write, so lanes without a vertex store too. */
static void store_parameters(Selector *s)
{
    Stage *stage = s->stage;
    Source offset =
        alu2(s, AMD_S_AND_B32, from_unit(stage->ring_offset), constant(RING_OFFSET_MASK));
    offset = alu2(s, AMD_S_LSHL_B32, offset, constant(RING_OFFSET_SHIFT));
    Source wave = alu2(s, AMD_S_BFE_U32, from_unit(raw_unit(AMD_M0)), from_unit(field(24, 4)));
    Source index = alu2(s, AMD_S_LSHL_B32, wave, constant(lowest_bit(s->program->isa.wave_size)));
    for (unsigned i = 0; i < s->mask_size; i++)
        index = alu2(s, i ? AMD_V_MBCNT_HI_U32_B32 : AMD_V_MBCNT_LO_U32_B32, constant(UINT32_MAX),
                     index);
    unsigned count = 0;
    for (uint64_t left = vertex_varyings(s); left; left &= left - 1) {
        Output output = stage->outputs[lowest_bit(left)];
        for (unsigned i = 0; i < 4; i++)
            output.units[i] = output.written >> i & 1 ? output.units[i] : temp_unit(MIR_VECTOR, 0);
        gather(s, MIR_VECTOR, output.units, 4);
        MirInstr *instr = begin_ring_store(s, AMD_BUFFER_STORE_B128, count++);
        mir_add_use(s->mir, instr, &index.lo, 1);
        mir_add_use(s->mir, instr, output.units, 4);
        mir_add_use(s->mir, instr, stage->ring, 4);
        mir_add_use(s->mir, instr, &offset.lo, 1);
    }
}

void end_vertex_shader(Selector *s)
{
    Export positions[4];
    if (s->reachable)
        prepare_positions(s, positions);
    if (s->reachable && !is_at_least(s, AMD_GFX11))
        export_vertices(s, positions);
    else if (s->reachable && !positions_follow_ring(s))
        export_positions(s, positions);
    emit_immediate(s, AMD_PSEUDO_LABEL, s->stage->skip);
    if (!is_at_least(s, AMD_GFX11))
        return;

    if (s->program->options->primitive_id && !is_at_least(s, AMD_GFX12))
        wait_for_stores(s);
    export_primitives(s, AMD_M0);
    uint32_t end = new_skip(s);
    if (s->reachable && uses_ring(s)) {
        begin_section(s, VERTICES_BY_EIGHTS, AMD_M0, end);
        store_parameters(s);
    }
    if (s->reachable && positions_follow_ring(s)) {
        begin_section(s, VERTICES, AMD_M0, NO_SKIP);
        export_positions(s, positions);
    }
    emit_immediate(s, AMD_PSEUDO_LABEL, end);
}
