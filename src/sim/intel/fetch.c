/* The vertex fetcher: elements from buffers, generated values, and the packing of components. */
#include "sim/intel/draw.h"

#include "isa/intel/formats.h"

enum { ELEMENT_MASK = 63, GENERATED_IDS = 2, GENERATED_VALUES = 5 };

static uint32_t generated(const Stage *stage, unsigned index)
{
    return index < GENERATED_IDS
               ? stage_field(stage, INTEL_GENERATED_ID, index)
               : stage_field(stage, INTEL_GENERATED_PARAMETER, index - GENERATED_IDS);
}

static void read_element(Draw *draw, unsigned index)
{
    const Stage *stage = &draw->vertex;
    Element *element = &draw->elements[index];
    unsigned sources = 0;
    for (unsigned i = 0; i < 4; i++) {
        element->controls[i] =
            bit_field(stage_field(stage, INTEL_ELEMENT_CONTROLS, index), intel_control_shift(i), 3);
        sources = element->controls[i] == INTEL_STORE_SOURCE ? i + 1 : sources;
    }
    if (!stage_field(stage, INTEL_ELEMENT_IS_VALID, index))
        REFUSE(draw->context, "vertex element %u is not valid", index);
    if (!sources)
        return;
    element->format = intel_texel_format(stage_field(stage, INTEL_ELEMENT_FORMAT, index));
    if (sources > texel_shapes[element->format.packing].channels)
        REFUSE(draw->context, "the format of vertex element %u is unknown, or lacks a component",
               index);
    uint64_t buffer = stage_field(stage, INTEL_ELEMENT_BUFFER, index);
    stage_read_argument(stage, stage->record.attributes + buffer * sizeof element->buffer,
                        &element->buffer, sizeof element->buffer);
    element->buffer.address += stage_field(stage, INTEL_ELEMENT_OFFSET, index);
}

static void read_instancing(Draw *draw)
{
    const Stage *stage = &draw->vertex;
    for (const uint32_t *at = stage->batch; at < stage->batch_end;
         at += intel_command_dwords(*at)) {
        if (bit_field(*at, 16, 8) != INTEL_3D_VF_INSTANCING || intel_command_dwords(*at) < 3)
            continue;
        unsigned index = intel_get_field(at, INTEL_INSTANCING_ELEMENT, 0);
        if (index < draw->element_count && intel_get_field(at, INTEL_INSTANCING_IS_ON, 0))
            draw->elements[index].step = max_u32(intel_get_field(at, INTEL_INSTANCING_STEP, 0), 1);
    }
}

/* Haswell says it of a buffer, and has none of the commands that change or add to the elements. */
static void read_haswell_instancing(Draw *draw)
{
    const Stage *stage = &draw->vertex;
    const uint32_t *buffers = stage->commands[INTEL_3D_VERTEX_BUFFERS];
    if (stage->commands[INTEL_3D_VF_INSTANCING] || stage->commands[INTEL_3D_VF_SGVS] ||
        stage->commands[INTEL_3D_VF_SGVS_2] || stage_field(stage, INTEL_VF_PACKS, 0))
        REFUSE(draw->context, "the vertex object has a command that Haswell lacks");
    for (unsigned row = 0; buffers && row < intel_command_dwords(*buffers) / 4; row++)
        for (unsigned i = 0; i < draw->element_count; i++)
            if (stage_field(stage, INTEL_HSW_BUFFER_IS_PER_INSTANCE, row) &&
                stage_field(stage, INTEL_HSW_BUFFER_INDEX, row) ==
                    stage_field(stage, INTEL_ELEMENT_BUFFER, i))
                draw->elements[i].step = max_u32(stage_field(stage, INTEL_HSW_BUFFER_STEP, row), 1);
}

void fetch_prepare(Draw *draw)
{
    const Stage *stage = &draw->vertex;
    const uint32_t *command = stage->commands[INTEL_3D_VERTEX_ELEMENTS];
    unsigned words = 0;
    draw->element_count = command ? intel_command_dwords(*command) / 2 : 0;
    if (draw->element_count - 1 >= INTEL_MAX_ELEMENTS)
        REFUSE(draw->context, "a draw needs 1 to %d vertex elements", INTEL_MAX_ELEMENTS);
    for (unsigned i = 0; i < draw->element_count; i++) {
        bool is_packed = stage_field(stage, INTEL_VF_PACKS, 0) && i < INTEL_PACKED_ELEMENTS;
        read_element(draw, i);
        draw->elements[i].kept = is_packed ? stage_field(stage, INTEL_PACKED_COMPONENTS, i) : 15;
        words += count_bits(draw->elements[i].kept);
    }
    if (!words || words > draw->entry_words)
        REFUSE(draw->context, "the vertex elements are empty, or do not fit in a URB entry");
    for (unsigned i = 0; i < GENERATED_VALUES; i++)
        if (generated(stage, i) & INTEL_GENERATED_IS_ON &&
            (generated(stage, i) & ELEMENT_MASK) >= min_u32(draw->element_count, 33))
            REFUSE(draw->context, "a generated value goes to no vertex element");
    (stage->device.generation == INTEL_HASWELL ? read_haswell_instancing : read_instancing)(draw);
}

/* Beyond its buffer, an element is zeros. */
static Texel read_source(const Draw *draw, const Element *element, uint32_t index)
{
    if (index >= element->buffer.count)
        return (Texel){0};
    uint64_t address = element->buffer.address + (uint64_t)index * element->buffer.stride;
    SimRegion region = sim_region_below(draw->vertex.device.memory, address);
    const uint8_t *bytes =
        sim_region_bytes(&region, address, texel_shapes[element->format.packing].bytes);
    if (!bytes)
        REFUSE(draw->context, "a vertex attribute lies outside mapped memory");
    return texel_read(element->format, bytes);
}

static Texel fetch_element(const Draw *draw, const Element *element, uint32_t vertex,
                           uint32_t instance)
{
    const lathe_draw *state = draw->state;
    Texel texel = read_source(draw, element,
                              element->step ? state->first_instance + instance / element->step
                                            : (uint32_t)state->first_vertex + vertex);
    for (unsigned i = 0; i < 4; i++) {
        const uint32_t choices[8] = {SIM_POISON, texel.u[i], 0,        0x3f800000,
                                     1,          vertex,     instance, SIM_POISON};
        texel.u[i] = choices[element->controls[i]];
    }
    return texel;
}

static void fetch_vertex(const Draw *draw, uint32_t vertex, uint32_t instance, uint32_t *entry)
{
    const lathe_draw *state = draw->state;
    uint32_t base = (uint32_t)state->first_vertex;
    const uint32_t values[GENERATED_VALUES] = {
        vertex + base * stage_field(&draw->vertex, INTEL_VF_ADDS_BASE_VERTEX, 0), instance, base,
        state->first_instance, state->draw_index};
    Texel texels[INTEL_MAX_ELEMENTS];
    for (unsigned i = 0; i < draw->element_count; i++)
        texels[i] = fetch_element(draw, &draw->elements[i], vertex, instance);
    for (unsigned i = 0; i < GENERATED_VALUES; i++) {
        uint32_t place = generated(&draw->vertex, i);
        if (place & INTEL_GENERATED_IS_ON)
            texels[place & ELEMENT_MASK].u[bit_field(place, INTEL_GENERATED_COMPONENT_SHIFT, 2)] =
                values[i];
    }
    sim_poison(entry, ENTRY_WORDS);
    for (unsigned i = 0; i < draw->element_count; i++)
        FOR_EACH_CHANNEL (component, draw->elements[i].kept)
            *entry++ = texels[i].u[component];
}

void fetch_vertices(Draw *draw, const Batch *batch)
{
    draw->batch = batch;
    for (unsigned i = 0; i < batch->vertex_count; i++)
        fetch_vertex(draw, batch->indices[i], batch->instance, draw->entries[i]);
}
