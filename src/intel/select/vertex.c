/* A vertex shader: eight vertices, whose inputs and outputs take turns in one entry of the URB. */
#include "intel/select/stage.h"

#include "isa/intel/outputs.h"

enum { HANDLES = 1, FIRST_PUSHED = 2, FLOAT_ONE = 0x3f800000 };
enum { MOST_PUSHED_INPUTS = 64, MOST_PAYLOAD = 88 };

/* ---- Vertex elements ---- */

typedef struct {
    IntelProgram *program;
    unsigned elements, words; /* so far */
} Layout;

/* Returns the components that the element keeps. */
static unsigned add_element(Layout *layout, unsigned wanted)
{
    unsigned element = layout->elements++;
    if (element >= INTEL_PACKED_ELEMENTS)
        wanted = 15;
    else
        intel_set_row(layout->program, INTEL_PACKED_COMPONENTS, element, wanted);
    layout->words += count_bits(wanted);
    return wanted;
}

/* A bit for each. The hardware's instance does not include its base. */
static unsigned find_generated(const IrStage *survey)
{
    unsigned wanted = bit_field(survey->opcodes, IR_BASE_VERTEX - IR_VIEW_INDEX, GENERATED_VALUES);
    return wanted | ir_stage_has(survey, IR_INSTANCE_INDEX) << (IR_BASE_INSTANCE - IR_BASE_VERTEX);
}

/* They come first, and so do the uniform ones among them. A draw needs some element. */
static void add_generated(Selector *s, Layout *layout, unsigned wanted, unsigned elements)
{
    enum { PARAMETERS = IR_VERTEX_INDEX - IR_BASE_VERTEX };
    static const uint8_t zeros[4] = {INTEL_STORE_ZERO, INTEL_STORE_ZERO, INTEL_STORE_ZERO,
                                     INTEL_STORE_ZERO};
    unsigned count = 0;
    for (unsigned left = wanted; left; left &= left - 1, count++) {
        unsigned which = lowest_bit(left);
        unsigned place =
            INTEL_GENERATED_IS_ON | count % 4 << INTEL_GENERATED_COMPONENT_SHIFT | count / 4;
        if (which + IR_BASE_VERTEX == IR_BASE_INSTANCE)
            place |= INTEL_GENERATED_IS_LOCATION;
        intel_set_row(s->program,
                      which < PARAMETERS ? INTEL_GENERATED_PARAMETER : INTEL_GENERATED_ID,
                      which % PARAMETERS, place);
        s->stage->generated[which] = count;
    }
    s->stage->lasting_inputs = count_bits(wanted & low_mask(PARAMETERS));
    for (unsigned i = 0; i < elements; i++) {
        intel_describe_element(s->program, i, zeros);
        add_element(layout, 1 | low_mask(min_u32(count - 4 * i, 4)));
    }
}

static void add_attribute(Selector *s, Layout *layout, unsigned index)
{
    IntelProgram *program = s->program;
    const lathe_attribute *attribute = &program->state.attributes[index];
    intel_describe_attribute(program, layout->elements, index);
    if (attribute->per_instance) {
        intel_begin_command(program, INTEL_3D_VF_INSTANCING, 0);
        intel_set(program, INTEL_INSTANCING_ELEMENT, layout->elements);
        intel_set(program, INTEL_INSTANCING_IS_ON, 1);
        intel_set(program, INTEL_INSTANCING_STEP, 1);
    }
    unsigned first = layout->words;
    unsigned start = 4 * attribute->location, wanted = 0;
    for (unsigned left = survey_of(s)->read[attribute->location]; left; left &= left - 1)
        wanted |= 1U << intel_fetched_place(program, start + lowest_bit(left)) % 4;
    unsigned kept = add_element(layout, wanted);
    for (unsigned i = 0; i < 4; i++)
        s->stage->attributes[start + i] = first + count_bits(kept & low_mask(i));
}

/* Returns the dwords that the fetcher writes. */
static unsigned describe_inputs(Selector *s)
{
    IntelProgram *program = s->program;
    unsigned attributes = program->state.attribute_count, wanted = find_generated(survey_of(s));
    unsigned leading = max_u32(divide_up(count_bits(wanted), 4), !attributes);
    Layout layout = {.program = program};
    intel_begin_command(program, INTEL_3D_VERTEX_ELEMENTS, 1 + 2 * (leading + attributes));
    add_generated(s, &layout, wanted, leading);
    for (unsigned i = 0; i < attributes; i++)
        add_attribute(s, &layout, i);
    intel_set(program, INTEL_VF_PACKS, 1);
    intel_set(program, INTEL_VF_ADDS_BASE_VERTEX, 1);
    return layout.words;
}

/* ---- The start ---- */

static void describe_threads(Selector *s)
{
    IntelProgram *program = s->program;
    program->graphics->scratch_field = INTEL_VS_SCRATCH_SIZE;
    intel_set(program, INTEL_VS_IS_ON, 1);
    intel_set(program, INTEL_VS_IS_SIMD8, 1);
    intel_set(program, INTEL_VS_WRITES_MEMORY, survey_of(s)->writes_memory);
    intel_set(program, INTEL_VS_FIRST_REGISTER, FIRST_PUSHED);
    intel_set(program, INTEL_VS_READ_LENGTH, divide_up(s->stage->pushed_inputs, 8));
    intel_set(program, INTEL_VS_CLIP_MASK, intel_clip_mask(&program->state));
    intel_set(program, INTEL_VS_CULL_MASK, intel_cull_mask(&program->state));
}

static void define_inputs(Selector *s)
{
    Stage *stage = s->stage;
    stage->input_temps = s->mir->temps.count - stage->lasting_inputs;
    for (unsigned input = stage->lasting_inputs; input < stage->pushed_inputs; input++) {
        if ((input - stage->lasting_inputs) % MIR_MAX_OPERANDS == 0)
            xe_begin(s, MIR_IS_FENCE);
        xe_define(s, MIR_VECTOR, 1, MIR_FIXED, INTEL_UD);
        LIST_LAST(s->mir->operands).reg = stage->first_input + input;
    }
}

/* They give way to the arguments, and count toward a cap on registers. */
static unsigned most_pushed_inputs(const IntelProgram *program)
{
    unsigned arguments = divide_up(program->arguments.pushed, INTEL_REGISTER_SIZE);
    unsigned most = MOST_PAYLOAD - min_u32(arguments, INTEL_MAX_PUSHED_REGISTERS);
    if (program->options->max_registers)
        most = min_u32(most, program->options->max_registers - XE_MIN_REGISTERS);
    return min_u32(most / 8 * 8, MOST_PUSHED_INPUTS);
}

void xe_begin_vertex(Selector *s)
{
    IntelProgram *program = s->program;
    Stage *stage = s->stage;
    unsigned words = describe_inputs(s);
    stage->pushed_inputs = min_u32(words, most_pushed_inputs(program));
    stage->lasting_inputs = min_u32(stage->lasting_inputs, stage->pushed_inputs);
    unsigned registers = round_up(stage->pushed_inputs, 8);
    intel_plan_pushes(program, MOST_PAYLOAD - registers, program->state.multiview,
                      INTEL_VS_PUSH_LENGTH);
    s->push_start = FIRST_PUSHED * INTEL_REGISTER_SIZE;
    stage->first_input = FIRST_PUSHED + program->graphics->pushed_registers;
    program->lasting_registers = stage->first_input + stage->lasting_inputs;
    program->payload_registers = stage->first_input + registers;
    intel_lay_out_outputs(program, stage->written);
    intel_describe_entry(program, max_u32(words, registers));
    describe_threads(s);
    define_inputs(s);
}

static IntelInstr urb_message(IntelUrbMessage message)
{
    IntelDescriptors descriptors = intel_describe_urb(message);
    return (IntelInstr){.function = INTEL_URB,
                        .descriptor = descriptors.descriptor,
                        .extended = descriptors.extended};
}

static Operand read_input(Selector *s, unsigned input)
{
    const Stage *stage = s->stage;
    if (input < stage->lasting_inputs)
        return element_at((stage->first_input + input) * INTEL_REGISTER_SIZE, INTEL_UD);
    if (input < stage->pushed_inputs)
        return temporary(MIR_VECTOR, stage->input_temps + input, INTEL_UD);
    IntelInstr message = urb_message((IntelUrbMessage){false, input / 4, input % 4 + 1});
    xe_begin(s, MIR_IS_NEAR_LOAD);
    Operand slot = xe_define(s, MIR_VECTOR, input % 4 + 1, 0, INTEL_UD);
    xe_add_send(s, &message, slot, register_at(HANDLES, INTEL_UD), no_operand());
    return temporary(MIR_VECTOR, slot.immediate + input % 4, INTEL_UD);
}

static Operand read_generated(Selector *s, IrOp op)
{
    return read_input(s, s->stage->generated[op - IR_BASE_VERTEX]);
}

void xe_select_vertex_input(Selector *s, const IrInstr *instr)
{
    if (instr->op == IR_ATTRIBUTE) {
        unsigned place = intel_fetched_place(s->program, constant_value(s, instr->src[0]));
        xe_set(s, read_input(s, s->stage->attributes[place]));
    } else if (instr->op == IR_INSTANCE_INDEX) {
        xe_set(s, xe_alu2(s, INTEL_ADD, INTEL_UD, read_generated(s, instr->op),
                          read_generated(s, IR_BASE_INSTANCE)));
    } else {
        xe_set(s, read_generated(s, instr->op));
    }
}

/* ---- The end ---- */

/* Where the shader does not write what the hardware reads, a vertex lies at the origin. */
static void collect_words(Selector *s, Operand *words)
{
    const IrStage *survey = survey_of(s);
    for (unsigned i = 0; i < 4 * INTEL_SLOT_LOCATIONS; i++)
        words[i] = dword(i == 4 * INTEL_SLOT_POSITION + 3 ? FLOAT_ONE : 0);
    for (uint64_t left = survey->ports; left; left &= left - 1) {
        unsigned port = lowest_bit(left);
        for (unsigned i = 0; i < 4; i++)
            if (survey->written[port] >> i & 1)
                words[intel_output_word(port, i)] = xe_get_output(s, port, i);
    }
    if (survey->state.multiview)
        words[INTEL_HEADER_LAYER] = xe_view_index(s);
}

/* `components` has a bit for each dword from the slot on. */
static void write_slots(Selector *s, const Operand *words, unsigned slot, unsigned components,
                        bool ends_thread)
{
    unsigned count = highest_bit(components) + 1;
    Operand members[INTEL_MAX_URB_DWORDS];
    for (unsigned i = 0; i < count; i++)
        members[i] = components >> i & 1 ? xe_own_vector(s, words[4 * slot + i])
                                         : temporary(MIR_VECTOR, 0, INTEL_UD);
    Operand handles = register_at(HANDLES, INTEL_UD);
    if (ends_thread)
        handles = xe_copy(s, MIR_VECTOR, retyped(handles, INTEL_F));
    IntelInstr message = urb_message((IntelUrbMessage){true, slot, count});
    message.ends_thread = ends_thread;
    xe_begin(s, MIR_HAS_EFFECT | MIR_IS_FENCE);
    if (ends_thread)
        handles = xe_use_payload(s, &handles, 1, true);
    xe_add_send(s, &message, no_operand(), handles, xe_use_payload(s, members, count, ends_thread));
}

/* The position goes last, as it is all but never a copy of an input,
 * and can be computed in place. */
void xe_end_vertex(Selector *s)
{
    const uint8_t *written = s->stage->written;
    Operand words[4 * INTEL_SLOT_COUNT];
    collect_words(s, words);
    unsigned last = written[INTEL_SLOT_HEADER] ? INTEL_SLOT_HEADER : INTEL_SLOT_POSITION;
    for (uint64_t left = s->program->graphics->record.slots & ~(3ULL << last); left;) {
        unsigned slot = lowest_bit(left);
        write_slots(s, words, slot, written[slot] | written[slot + 1] << 4, false);
        left &= ~(3ULL << slot);
    }
    write_slots(s, words, last, written[last] | written[last + 1] << 4, true);
}
