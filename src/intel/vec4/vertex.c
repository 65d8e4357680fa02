/* The start and the end of a vertex thread: its payload, the commands that say so, and its writes
 * to the URB. */
#include "intel/vec4/selector.h"

#include "isa/intel/urb_haswell.h"

enum { PUSH_BUDGET = 48, VERTEX_ID = 0, INSTANCE_ID };

/* ---- The start ---- */

static void describe_instancing(IntelProgram *program)
{
    const lathe_state *state = &program->state;
    if (state->attribute_count)
        intel_begin_command(program, INTEL_3D_VERTEX_BUFFERS, 1 + 4 * state->attribute_count);
    for (unsigned i = 0; i < state->attribute_count; i++) {
        intel_set_row(program, INTEL_HSW_BUFFER_INDEX, i, i);
        intel_set_row(program, INTEL_HSW_BUFFER_IS_PER_INSTANCE, i,
                      state->attributes[i].per_instance);
        intel_set_row(program, INTEL_HSW_BUFFER_STEP, i, state->attributes[i].per_instance);
    }
}

/* One for each attribute, then one for the ids. A draw needs at least one. Returns how many. */
static unsigned describe_elements(IntelProgram *program, bool has_ids)
{
    unsigned attributes = program->state.attribute_count;
    unsigned count = attributes + (has_ids || !attributes);
    intel_begin_command(program, INTEL_3D_VERTEX_ELEMENTS, 1 + 2 * count);
    for (unsigned i = 0; i < attributes; i++)
        intel_describe_attribute(program, i, i);
    if (count > attributes)
        intel_describe_element(program, attributes,
                               (uint8_t[]){INTEL_STORE_VERTEX_ID, INTEL_STORE_INSTANCE_ID,
                                           INTEL_STORE_ZERO, INTEL_STORE_ZERO});
    describe_instancing(program);
    return count;
}

static void describe_thread(IntelProgram *program, unsigned pairs)
{
    uint8_t written[INTEL_SLOT_COUNT];
    intel_lay_out_outputs(program, written);
    intel_describe_entry(program, 8 * pairs);
    intel_set(program, INTEL_HSW_CLIP_MASK, intel_clip_mask(&program->state));
    intel_set(program, INTEL_HSW_CULL_MASK, intel_cull_mask(&program->state));
    intel_set(program, INTEL_HSW_VS_IS_ON, 1);
    intel_set(program, INTEL_HSW_VS_FIRST_REGISTER, VEC4_PUSH_START / INTEL_REGISTER_SIZE);
    intel_set(program, INTEL_HSW_VS_READ_LENGTH, pairs);
    intel_set(program, INTEL_HSW_VS_WRITES_MEMORY, program->graphics->stage.writes_memory);
    program->graphics->scratch_field = INTEL_HSW_VS_SCRATCH_SIZE;
}

static MirTemp define_element(Vec4Selector *s, unsigned element)
{
    MirOperand *def = mir_add_def(s->mir, &LIST_LAST(s->mir->instrs), MIR_VECTOR, 1);
    def->flags = MIR_FIXED;
    def->reg = s->program->lasting_registers + element;
    return def->value;
}

/* What the fixed functions read must be defined, even if the shader never writes it. */
static void set_default_outputs(Vec4Selector *s)
{
    const lathe_state *state = &s->program->state;
    unsigned distances = intel_clip_mask(state) | intel_cull_mask(state);
    IrRef zero = ir_pool_constant(s->shader, 32, 0);
    s->written_slots = s->program->graphics->record.slots | 1U << INTEL_SLOT_HEADER;
    for (unsigned i = 0; i < 4; i++)
        s->slots[INTEL_SLOT_HEADER][i] = s->slots[INTEL_SLOT_POSITION][i] = zero;
    s->slots[INTEL_SLOT_POSITION][3] = ir_pool_constant(s->shader, 32, 0x3f800000);
    for (; distances; distances &= distances - 1)
        s->slots[INTEL_SLOT_DISTANCES + lowest_bit(distances) / 4][lowest_bit(distances) % 4] =
            zero;
}

void vec4_begin_vertex(Vec4Selector *s)
{
    IntelProgram *program = s->program;
    const IrStage *stage = &intel_begin_graphics(program)->stage;
    bool has_ids = ir_stage_has(stage, IR_VERTEX_INDEX) || ir_stage_has(stage, IR_INSTANCE_INDEX);
    intel_plan_pushes(program, PUSH_BUDGET,
                      has_ids || stage->opcodes & low_mask(IR_DRAW_VALUE_COUNT) ||
                          stage->state.multiview,
                      INTEL_VS_PUSH_LENGTH);
    unsigned pairs = divide_up(describe_elements(program, has_ids), 2);
    describe_thread(program, pairs);
    program->lasting_registers =
        VEC4_PUSH_START / INTEL_REGISTER_SIZE + program->graphics->pushed_registers;
    program->payload_registers = program->lasting_registers + 2 * pairs;

    vec4_begin(s, MIR_HAS_EFFECT | MIR_IS_FENCE);
    for (unsigned i = 0; i < stage->state.attribute_count; i++)
        s->attributes[stage->state.attributes[i].location] = define_element(s, i);
    if (has_ids)
        s->generated_ids = define_element(s, stage->state.attribute_count);
    set_default_outputs(s);
}

static uint32_t draw_value(const Vec4Selector *s, IrOp op)
{
    return VEC4_PUSH_START + s->program->graphics->draw_values + 4 * (op - IR_VIEW_INDEX);
}

void vec4_find_input(Vec4Selector *s, IrId id)
{
    const IrInstr *instr = &s->instrs[id];
    Value *value = &s->values[id];
    if (instr->op != IR_ATTRIBUTE) {
        value->storage = IS_UNIFORM;
        value->at = draw_value(s, instr->op);
        return;
    }
    uint32_t place = intel_fetched_place(s->program, constant_of(s, instr->src[0]));
    *value = (Value){.at = s->attributes[place / 4],
                     .leader = id,
                     .storage = IS_INPUT,
                     .channels = place % 4,
                     .taken = INTEL_ALL_CHANNELS};
}

/* The fetcher's ids leave out their bases. */
void vec4_select_index(Vec4Selector *s, const IrInstr *instr)
{
    bool is_vertex = instr->op == IR_VERTEX_INDEX;
    uint32_t byte = draw_value(s, is_vertex ? IR_BASE_VERTEX : IR_BASE_INSTANCE);
    Operand id = vec4_temporary(s->generated_ids, INTEL_D);
    Operand base = uniform_at(byte & ~15U, INTEL_D);
    id.swizzle = replicated(is_vertex ? VERTEX_ID : INSTANCE_ID);
    base.swizzle = replicated(byte / 4 % 4);
    vec4_finish(s, INTEL_ADD, INTEL_D, id, base);
}

/* ---- The end ---- */

void vec4_note_output(Vec4Selector *s, const IrInstr *output)
{
    for (unsigned i = 0; i < 4; i++) {
        if (definition_of(s, output->src[i])->op != IR_UNDEF) {
            unsigned word = intel_output_word(output->port, i);
            s->slots[word / 4][word % 4] = output->src[i];
        }
    }
}

static MirTemp gather_slot(Vec4Selector *s, unsigned slot)
{
    Lane lanes[4];
    if (!(s->written_slots >> slot & 1))
        return 0;
    for (unsigned i = 0; i < 4; i++)
        lanes[i] = vec4_lane(s, s->slots[slot][i], 0);
    if (slot == INTEL_SLOT_HEADER && s->program->state.multiview)
        lanes[INTEL_HEADER_LAYER] = (Lane){draw_value(s, IR_VIEW_INDEX), .storage = IS_UNIFORM};
    return vec4_gather(s, lanes);
}

static void send_slots(Vec4Selector *s, Operand first, IntelUrbSlots slots, bool is_last)
{
    Operand channels = first;
    channels.swizzle = 0;
    vec4_add_header(s, channels);
    channels.offset = 4 * INTEL_URB_CHANNELS_DWORD;
    vec4_add_unmasked(s, 1, INTEL_OR, channels, element_at(4 * INTEL_URB_CHANNELS_DWORD, INTEL_UD),
                      dword(0xff << INTEL_URB_CHANNELS_SHIFT));
    IntelInstr *send = vec4_add_send(s, 0, 0, nowhere(INTEL_UD, INTEL_ALL_CHANNELS), first);
    send->ends_thread = is_last;
    intel_set_urb_slots(send, slots);
}

/* The header's temporary is defined by nothing, and filled by the send's own bundle: a move of the
 * allocator's would copy only the half of a vertex that is on. */
static void write_slots(Vec4Selector *s, IntelUrbSlots slots, bool is_last)
{
    MirTemp payload[1 + INTEL_MAX_URB_SLOTS];
    for (unsigned i = 0; i < slots.count; i++)
        payload[1 + i] = gather_slot(s, slots.first + i);
    vec4_begin(s, 0);
    payload[0] = vec4_define(s, 0, INTEL_ALL_CHANNELS, INTEL_UD).immediate;
    s->mir->temps.items[payload[0]].is_constant = true;

    vec4_begin(s, MIR_HAS_EFFECT | MIR_IS_FENCE);
    send_slots(s, vec4_use_tuple(s, payload, 1U + slots.count, is_last ? MIR_HIGH : 0), slots,
               is_last);
}

/* A message is dearer than the slots in a gap, which need no instructions. */
void vec4_end_vertex(Vec4Selector *s)
{
    unsigned most = min_u32(INTEL_MAX_URB_SLOTS, (vec4_capped_registers(s->program) - 1) & ~1U);
    if (!s->flow.reachable) {
        vec4_begin(s, MIR_HAS_EFFECT | MIR_IS_FENCE);
        send_slots(s, vec4_register(INTEL_FIRST_END_REGISTER, INTEL_UD), (IntelUrbSlots){0, 2},
                   true);
        return;
    }
    for (uint64_t left = s->written_slots; left;) {
        unsigned first = lowest_bit(left) & ~1U;
        unsigned count = (highest_bit(left >> first & low_mask(most)) | 1) + 1;
        left &= ~low_mask(first + count);
        write_slots(s, (IntelUrbSlots){first, count}, !left);
    }
}
