/* Fetches the attributes of a vertex, all at the shader's start. */
#include "amd/select/stage.h"

#include "base/texel_format.h"

enum { ATTRIBUTE_WORDS = sizeof(lathe_attribute_argument) / 4 };

/* The descriptor's last word picks just the channels that are read, and puts them side by side. */
static void fetch_attribute(Selector *s, const lathe_attribute *attribute, Unit *descriptor)
{
    enum { CHANNEL_X = 4, CHANNEL_BITS = 3, FORMAT_SHIFT = 12 };
    enum { RESOURCE_LEVEL = 1 << 24, CHECKS_INDEX = 1 << 28 };
    TexelFormat format = texel_format(attribute->format);
    unsigned fetched = graphics_of(s)->stage.read[attribute->location] &
                       low_mask(texel_shapes[format.packing].channels);
    uint32_t code = amd_buffer_format(s->program->isa.generation, attribute->format);
    if (!code)
        context_fail(s->program->context, LATHE_UNSUPPORTED,
                     "attribute %u: %s cannot fetch the VkFormat %u", attribute->location,
                     s->program->processor->identity.name, attribute->format);
    uint32_t word =
        code << FORMAT_SHIFT | CHECKS_INDEX | (is_at_least(s, AMD_GFX11) ? 0 : RESOURCE_LEVEL);
    unsigned count = 0;
    for (unsigned i = 0; i < 4; i++)
        if (fetched >> i & 1)
            word |= (CHANNEL_X + (format.blue_first && i % 2 == 0 ? 2 - i : i))
                    << CHANNEL_BITS * count++;

    Unit channels[4];
    if (count) {
        descriptor[3] = copy_to(s, MIR_SCALAR, constant_unit(word));
        load_texel(s, descriptor,
                   attribute->per_instance ? s->stage->instance_index : s->stage->vertex_index,
                   channels, count);
    }
    uint32_t one = texel_is_integer(format) ? 1 : FLOAT_ONE;
    for (unsigned i = 0, next = 0; i < 4; i++)
        s->stage->attributes[attribute->location][i] =
            fetched >> i & 1 ? channels[next++] : constant_unit(i == 3 ? one : 0);
}

void fetch_attributes(Selector *s)
{
    enum { AT_ONCE = 4 };
    const lathe_state *state = &graphics_of(s)->stage.state;
    for (size_t first = 0; first < state->attribute_count; first += AT_ONCE) {
        Unit words[AT_ONCE][ATTRIBUTE_WORDS];
        unsigned count = min_u32(state->attribute_count - first, AT_ONCE);
        get_arguments(s, state->attributes[first].offset, words[0], count * ATTRIBUTE_WORDS);
        for (unsigned i = 0; i < count; i++)
            fetch_attribute(s, &state->attributes[first + i], words[i]);
    }
}
