/* The outputs of a fragment shader. */
#include "amd/select/stage.h"

#include "base/texel_format.h"

enum { VK_FORMAT_LAST_SMALL_PACKED = 8 };

typedef struct {
    Export items[LATHE_MAX_COLOURS + 1];
    unsigned count;
} Exports;

/* The narrowest that loses nothing, and still allows blending. */
static AmdExportFormat export_format(uint32_t vulkan_format)
{
    TexelFormat format = texel_format(vulkan_format);
    unsigned bits = texel_shapes[format.packing].bits[0];
    if (!format.packing)
        return vulkan_format <= VK_FORMAT_LAST_SMALL_PACKED ? AMD_EXPORT_HALVES : AMD_EXPORT_WORDS;
    if (bits > 16)
        return AMD_EXPORT_WORDS;
    if (texel_is_integer(format))
        return format.number == TEXEL_UINT ? AMD_EXPORT_UINT16 : AMD_EXPORT_SINT16;
    return bits < 16 || format.number == TEXEL_FLOAT ? AMD_EXPORT_HALVES : AMD_EXPORT_WORDS;
}

static Output pack_colour(Selector *s, Output colour, AmdExportFormat format)
{
    if (format == AMD_EXPORT_WORDS)
        return colour;
    AmdOpcode opcode = format == AMD_EXPORT_HALVES   ? AMD_V_CVT_PK_RTZ_F16_F32
                       : format == AMD_EXPORT_UINT16 ? AMD_V_CVT_PK_U16_U32
                                                     : AMD_V_CVT_PK_I16_I32;
    Output packed = {0};
    for (size_t i = 0; i < 2; i++) {
        if (!(colour.written >> 2 * i & 3))
            continue;
        packed.units[i] =
            alu2(s, opcode, from_unit(colour.units[2 * i]), from_unit(colour.units[2 * i + 1])).lo;
        packed.written |= 1U << i;
    }
    return packed;
}

static Output prepare_colour(Selector *s, unsigned port, unsigned location)
{
    AmdGraphics *graphics = graphics_of(s);
    uint32_t format = graphics->stage.state.colour_formats[location];
    graphics->colour_formats[port == location ? location : 1] = export_format(format);
    return pack_colour(s, s->stage->outputs[port], export_format(format));
}

static void add_colour(Selector *s, Exports *exports, unsigned target, Output colour)
{
    Export *export = &exports->items[exports->count++];
    *export = make_export(s, AMD_EXPORT_MRT + target, colour);
    export->compressed =
        graphics_of(s)->colour_formats[target] != AMD_EXPORT_WORDS && !is_at_least(s, AMD_GFX11);
}

/* Each pair of lanes trades: the even lane's second colour for the odd lane's first. */
static void add_swizzled_colours(Selector *s, Exports *exports, Output colours[2])
{
    enum { OTHER_OF_PAIR = 0xb1 };
    Unit even_lanes[2] = {constant_unit(0x55555555), constant_unit(0x55555555)};
    gather(s, MIR_SCALAR, even_lanes, s->mask_size);
    Source is_even = from_units(even_lanes, s->mask_size);
    enter_quads(s);
    uint8_t written = colours[0].written | colours[1].written;
    for (unsigned left = written; left; left &= left - 1) {
        unsigned i = lowest_bit(left);
        Source own[2];
        Source other[2];
        for (unsigned k = 0; k < 2; k++) {
            own[k] = from_unit(colours[colours[k].written >> i & 1 ? k : 1 - k].units[i]);
            other[k] = move_dpp(s, own[k], AMD_FORM_DPP16, OTHER_OF_PAIR);
        }
        colours[0].units[i] = alu3(s, AMD_V_CNDMASK_B32, other[1], own[0], is_even).lo;
        colours[1].units[i] = alu3(s, AMD_V_CNDMASK_B32, own[1], other[0], is_even).lo;
    }
    for (unsigned k = 0; k < 2; k++) {
        colours[k].written = written;
        exports->items[exports->count++] = make_export(s, AMD_EXPORT_DUAL_SOURCE + k, colours[k]);
    }
}

static void add_colours(Selector *s, Exports *exports)
{
    if (!graphics_of(s)->stage.state.dual_source) {
        for (unsigned left = graphics_of(s)->stage.ports & low_mask(LATHE_MAX_COLOURS); left;
             left &= left - 1)
            add_colour(s, exports, lowest_bit(left),
                       prepare_colour(s, lowest_bit(left), lowest_bit(left)));
        return;
    }
    Output colours[2] = {prepare_colour(s, 0, 0), prepare_colour(s, IR_PORT_SECOND_COLOUR, 0)};
    if (is_at_least(s, AMD_GFX11)) {
        add_swizzled_colours(s, exports, colours);
        return;
    }
    add_colour(s, exports, 0, colours[0]);
    add_colour(s, exports, 1, colours[1]);
}

static void add_depth(Selector *s, Exports *exports)
{
    static const uint8_t formats[] = {AMD_EXPORT_ONE_WORD, AMD_EXPORT_TWO_WORDS, AMD_EXPORT_WORDS};
    AmdGraphics *graphics = graphics_of(s);
    Output depth = {.written = graphics->stage.ports >> IR_PORT_DEPTH & 7};
    if (!depth.written)
        return;
    for (unsigned i = 0; i < 3; i++)
        depth.units[i] = s->stage->outputs[IR_PORT_DEPTH + i].units[0];
    graphics->depth_format = formats[highest_bit(depth.written)];
    exports->items[exports->count++] = make_export(s, AMD_EXPORT_MRTZ, depth);
}

static void export_nothing(Selector *s)
{
    Export export =
        make_export(s, is_at_least(s, AMD_GFX11) ? AMD_EXPORT_MRT : AMD_EXPORT_NULL, (Output){0});
    emit_export(s, &export, true);
}

static void export_outputs(Selector *s)
{
    const lathe_state *state = &graphics_of(s)->stage.state;
    Exports exports;
    exports.count = 0;
    /* The helpers that a wave starts with cover nothing, so their exports do no harm. */
    if (state->discards)
        drop_helpers(s);
    add_depth(s, &exports);
    add_colours(s, &exports);
    for (unsigned i = 0; i < exports.count; i++) {
        MirInstr *instr = emit_export(s, &exports.items[i], i + 1 == exports.count);
        if (state->dual_source && is_at_least(s, AMD_GFX11))
            keep_from_helpers(s, instr);
    }
    if (!exports.count)
        export_nothing(s);
    end_exports(s);
}

void end_fragment_shader(Selector *s)
{
    if (s->reachable)
        export_outputs(s);
    if (!s->stage->ends_early)
        return;
    emit_immediate(s, AMD_S_ENDPGM, 0);
    emit_immediate(s, AMD_PSEUDO_LABEL, s->stage->skip);
    export_nothing(s);
    end_exports(s);
}
