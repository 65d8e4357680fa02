/* A vertex in the URB: the elements that the fetcher writes, and the slots that the shader does. */
#include "intel/graphics.h"

#include "isa/intel/formats.h"

enum { LAST_DISTANCE = 4 * INTEL_SLOT_LOCATIONS - 1, ENTRY_UNIT = 16 };

unsigned intel_output_word(unsigned port, unsigned component)
{
    switch (port) {
    case IR_PORT_POSITION: return 4 * INTEL_SLOT_POSITION + component;
    case IR_PORT_POINT_SIZE: return INTEL_HEADER_POINT_SIZE;
    case IR_PORT_LAYER: return INTEL_HEADER_LAYER;
    case LATHE_VARYING_VIEWPORT: return INTEL_HEADER_VIEWPORT;
    case LATHE_VARYING_CLIP_DISTANCES ... LATHE_VARYING_CULL_DISTANCES - 1:
        return 4 * (INTEL_SLOT_DISTANCES + port - LATHE_VARYING_CLIP_DISTANCES) + component;
    case LATHE_VARYING_CULL_DISTANCES ... LATHE_VARYING_VIEWPORT - 1:
        return LAST_DISTANCE - 4 * (port - LATHE_VARYING_CULL_DISTANCES) - component;
    default: return 4 * (INTEL_SLOT_LOCATIONS + port) + component;
    }
}

void intel_lay_out_outputs(IntelProgram *program, uint8_t written[INTEL_SLOT_COUNT])
{
    IntelGraphics *graphics = program->graphics;
    const IrStage *stage = &graphics->stage;
    const lathe_state *state = &stage->state;
    IntelStageRecord *record = &graphics->record;
    unsigned distances = intel_clip_mask(state) | intel_cull_mask(state);
    record->has_point_size = state->writes_point_size;
    record->has_viewport = ir_stage_writes(stage, LATHE_VARYING_VIEWPORT);
    unsigned header = state->writes_layer << INTEL_HEADER_LAYER |
                      record->has_viewport << INTEL_HEADER_VIEWPORT |
                      record->has_point_size << INTEL_HEADER_POINT_SIZE;
    written[INTEL_SLOT_HEADER] = header ? header | 1 : 0;
    written[INTEL_SLOT_POSITION] = 15;
    written[INTEL_SLOT_DISTANCES] = distances & 15;
    written[INTEL_SLOT_DISTANCES + 1] = distances >> 4;
    memcpy(written + INTEL_SLOT_LOCATIONS, stage->written, LATHE_MAX_LOCATIONS);
    record->slots = (stage->ports & low_mask(LATHE_MAX_LOCATIONS)) << INTEL_SLOT_LOCATIONS;
    for (unsigned slot = 0; slot < INTEL_SLOT_LOCATIONS; slot++)
        record->slots |= (uint64_t)(written[slot] != 0) << slot;
    intel_set(program, INTEL_CLIP_IGNORES_LAYER, !state->writes_layer);
}

void intel_describe_element(IntelProgram *program, unsigned element, const uint8_t controls[4])
{
    unsigned all = 0;
    for (unsigned i = 0; i < 4; i++)
        all |= controls[i] << intel_control_shift(i);
    intel_set_row(program, INTEL_ELEMENT_IS_VALID, element, 1);
    intel_set_row(program, INTEL_ELEMENT_CONTROLS, element, all);
}

static bool arrives_swapped(TexelFormat format)
{
    return format.blue_first && intel_format_code(format) == INTEL_NO_FORMAT;
}

unsigned intel_fetched_place(const IntelProgram *program, unsigned place)
{
    if (place % 2 || !program->options->attribute_count)
        return place;
    const lathe_attribute *attribute = program->state.attributes;
    while (attribute->location != place / 4)
        attribute++;
    return arrives_swapped(texel_format(attribute->format)) ? place ^ 2 : place;
}

void intel_describe_attribute(IntelProgram *program, unsigned element, unsigned index)
{
    const lathe_attribute *attribute = &program->state.attributes[index];
    TexelFormat format = texel_format(attribute->format);
    format.blue_first ^= arrives_swapped(format);
    unsigned code = intel_format_code(format);
    if (code == INTEL_NO_FORMAT || format.number == TEXEL_SRGB)
        context_fail(program->context, LATHE_UNSUPPORTED,
                     "attribute %u: %s cannot fetch the VkFormat %u", attribute->location,
                     program->options->target, attribute->format);
    uint8_t controls[4] = {INTEL_STORE_ZERO, INTEL_STORE_ZERO, INTEL_STORE_ZERO,
                           texel_is_integer(format) ? INTEL_STORE_ONE_INTEGER
                                                    : INTEL_STORE_ONE_FLOAT};
    memset(controls, INTEL_STORE_SOURCE, texel_shapes[format.packing].channels);
    intel_describe_element(program, element, controls);
    intel_set_row(program, INTEL_ELEMENT_FORMAT, element, code);
    intel_set_row(program, INTEL_ELEMENT_BUFFER, element, index);
}

void intel_describe_entry(IntelProgram *program, unsigned input_words)
{
    unsigned output_words = 4 * (highest_bit(program->graphics->record.slots) + 1);
    intel_set(program, INTEL_URB_ENTRY_SIZE,
              divide_up(max_u32(input_words, output_words), ENTRY_UNIT) - 1);
}
