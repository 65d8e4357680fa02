/* The hardware registers that a driver must set for a graphics stage. docs/abi.md lists them. */
#include "amd/amd.h"

enum {
    RSRC1_PS = 0x2c0a,
    USER_DATA_PS = 0x2c0c,
    OUT_CONFIG_GFX12 = 0x2c31,
    RSRC1_GS = 0x2c8a,
    USER_DATA_GS = 0x2c8c,
    GE_MAX_OUTPUT_PER_SUBGROUP = 0xa1ff,
    VGT_GS_ONCHIP_CNTL = 0xa291,
    GE_NGG_SUBGRP_CNTL = 0xa2d3,
    GE_CNTL = 0xc25b,
};

/* Those that gfx12 has moved. A name with "and" stands for the next register too. */
typedef struct {
    uint16_t stages, out_config, index_format_and_positions, out_control;
    uint16_t inputs_and_addresses, in_control, input_controls, barycentrics;
    uint16_t depth_format_and_colours, shader_mask, shader_control;
} Offsets;

static const Offsets offsets[2] = {
    {0xa2d5, 0xa1b1, 0xa1c2, 0xa207, 0xa1b3, 0xa1b6, 0xa191, 0xa1b8, 0xa1c4, 0xa08f, 0xa203},
    {0xa2a6, OUT_CONFIG_GFX12, 0xa192, 0xa206, 0xa197, 0xa190, 0xa199, 0xa196, 0xa194, 0xa215,
     0xa01b},
};

/* What a user data register can be asked to hold. */
enum { ENTRY_ARGUMENTS = 0, ENTRY_SCRATCH = 2, ENTRY_ATTRIBUTE_RING = 4 };
static const uint32_t draw_values[IR_DRAW_VALUE_COUNT] = {0x1000000b, 0x10000003, 0x10000004,
                                                          0x10000005};

enum { SUBGROUP_SIZE = 128 };

typedef struct {
    const AmdProgram *program;
    const AmdGraphics *graphics;
    const Offsets *at;
    bool is_gfx12;
    AmdRegisterList list;
} Builder;

static void set(Builder *b, uint32_t offset, uint32_t value)
{
    *LIST_ADD(b->program->context, b->list) = (AmdRegister){offset, value};
}

static void set_entries(Builder *b, uint32_t offset, uint32_t first_entry, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        set(b, offset + i, first_entry + i);
}

static void set_resources(Builder *b, uint32_t rsrc1, uint32_t user_sgprs, uint32_t more_rsrc2)
{
    enum { MEMORY_ORDERED = 1 << 25, PRIMITIVE_INPUTS_SHIFT = 29 };
    bool reads_id = rsrc1 == RSRC1_GS && b->graphics->stage.state.varyings & AMD_PRIMITIVE_VARYING;
    set(b, rsrc1,
        amd_common_rsrc1(b->program) | (b->is_gfx12 ? 0 : MEMORY_ORDERED) |
            reads_id * (b->is_gfx12 ? 1U : 2U) << PRIMITIVE_INPUTS_SHIFT);
    set(b, rsrc1 + 1, (b->program->scratch_bytes > 0) | user_sgprs << 1 | more_rsrc2);
}

/* ---- Vertex ---- */

static void set_vertex_user_data(Builder *b)
{
    enum { BY_SGPR = USER_DATA_GS - AMD_VERTEX_USER_DATA, INSTANCE_SHIFT = 16 };
    const AmdGraphics *graphics = b->graphics;
    uint32_t instance = !graphics->uses_instance ? 0 : b->is_gfx12 ? 1 : 3;
    set_resources(b, RSRC1_GS,
                  AMD_VERTEX_DRAW_VALUES + highest_bit(graphics->draw_values) + 1 -
                      AMD_VERTEX_USER_DATA,
                  instance << INSTANCE_SHIFT);
    set_entries(b, BY_SGPR + AMD_VERTEX_ARGUMENTS, ENTRY_ARGUMENTS, 2);
    if (amd_sets_up_scratch(b->program))
        set_entries(b, BY_SGPR + AMD_VERTEX_RING, ENTRY_SCRATCH, 2);
    else if (b->program->isa.generation >= AMD_GFX11 && graphics->stage.state.varyings)
        set_entries(b, BY_SGPR + AMD_VERTEX_RING, ENTRY_ATTRIBUTE_RING, 4);
    for (unsigned i = 0; i < IR_DRAW_VALUE_COUNT; i++)
        if (graphics->draw_values >> i & 1)
            set(b, BY_SGPR + AMD_VERTEX_DRAW_VALUES + i, draw_values[i]);
}

static void set_primitive_shader(Builder *b)
{
    enum { REAL_ES = 2 << 3, PRIMGEN = 1 << 13, TWO_GROUPS = 2 << 15, WAVE_32 = 1 << 22 };
    enum { PASSTHROUGH = 1 << 25, NO_MESSAGE = 1 << 26 };
    AmdGeneration generation = b->program->isa.generation;
    set(b, b->at->stages,
        (b->is_gfx12 ? 0 : REAL_ES | PRIMGEN | TWO_GROUPS | PASSTHROUGH) |
            (generation >= AMD_GFX11 ? NO_MESSAGE : 0) |
            (b->program->isa.wave_size == 32 ? WAVE_32 : 0));
    set(b, GE_MAX_OUTPUT_PER_SUBGROUP, SUBGROUP_SIZE);
    set(b, GE_NGG_SUBGRP_CNTL, 1);
    uint32_t primitive_group = b->is_gfx12 ? 256U << 21 | 1U << 31 : 252U << 21;
    set(b, GE_CNTL,
        SUBGROUP_SIZE | SUBGROUP_SIZE << 9 | (generation >= AMD_GFX11 ? primitive_group : 0));
    if (generation < AMD_GFX11)
        set(b, VGT_GS_ONCHIP_CNTL, SUBGROUP_SIZE | SUBGROUP_SIZE << 11 | SUBGROUP_SIZE << 22);
}

static uint32_t vertex_output_control(const AmdGraphics *graphics)
{
    enum { POINT_SIZE = 1 << 16, LAYER = 1 << 18, VIEWPORT = 1 << 19, OTHERS = 1 << 21 };
    enum { FIRST_DISTANCES = 1 << 22, SECOND_DISTANCES = 1 << 23, SIDE_BUS = 1 << 24 };
    const lathe_state *state = &graphics->stage.state;
    uint32_t distances = state->clip_distances + state->cull_distances;
    uint32_t others = (state->writes_point_size ? POINT_SIZE : 0) |
                      (state->writes_layer ? LAYER : 0) |
                      (graphics->writes_viewport ? VIEWPORT : 0);
    return (uint32_t)(low_mask(state->clip_distances) | low_mask(distances) << 8) | others |
           (others ? OTHERS : 0) | (distances ? FIRST_DISTANCES : 0) |
           (distances > 4 ? SECOND_DISTANCES : 0) | (graphics->positions > 1 ? SIDE_BUS : 0);
}

static void set_vertex_outputs(Builder *b)
{
    enum { ONE_COMPONENT = 1, FOUR_COMPONENTS_EACH = 0x4444 };
    uint64_t varyings = b->graphics->stage.state.varyings;
    uint32_t parameters = count_bits(varyings & ~AMD_PRIMITIVE_VARYING);
    uint32_t of_primitives = count_bits(varyings & AMD_PRIMITIVE_VARYING) << (b->is_gfx12 ? 5 : 8);
    uint32_t none = b->is_gfx12 ? 1 << 10 : 1 << 7;
    set(b, b->at->out_config, parameters ? (parameters - 1) << !b->is_gfx12 | of_primitives : none);
    set(b, b->at->index_format_and_positions, ONE_COMPONENT);
    set(b, b->at->index_format_and_positions + 1U,
        FOUR_COMPONENTS_EACH & low_mask(4 * max_u32(b->graphics->positions, 1)));
    set(b, b->at->out_control, vertex_output_control(b->graphics));
}

/* ---- Fragment ---- */

static void set_fragment_inputs(Builder *b)
{
    enum { AS_STORED = 1 << 5, FLAT = 1 << 10, OF_PRIMITIVE = 1 << 12, POINT_COORD = 1 << 17 };
    enum { ONE_OF_PRIMITIVE = 1 << 9 };
    enum { TRUE_CENTROID = 1 << 14, WAVE_32 = 1 << 15, POSITION_AT_SAMPLE = 2 << 16 };
    const AmdGraphics *graphics = b->graphics;
    set_resources(b, RSRC1_PS, AMD_FRAGMENT_PRIMITIVE_MASK, 0);
    if (amd_sets_up_scratch(b->program))
        set_entries(b, USER_DATA_PS + AMD_FRAGMENT_SCRATCH, ENTRY_SCRATCH, 2);
    if (graphics->draw_values)
        set(b, USER_DATA_PS + AMD_FRAGMENT_VIEW_INDEX, draw_values[0]);
    set_entries(b, USER_DATA_PS + AMD_FRAGMENT_ARGUMENTS, ENTRY_ARGUMENTS, 2);
    set(b, b->at->inputs_and_addresses, graphics->inputs);
    set(b, b->at->inputs_and_addresses + 1U, graphics->inputs);
    set(b, b->at->barycentrics, graphics->stage.state.per_sample ? POSITION_AT_SAMPLE : 0);

    uint64_t varyings = graphics->stage.state.varyings;
    uint32_t count = 0;
    for (uint64_t left = varyings & ~AMD_PRIMITIVE_VARYING; left; left &= left - 1, count++) {
        unsigned varying = lowest_bit(left);
        set(b, b->at->input_controls + count,
            count | (graphics->stage.state.flat_varyings >> varying & 1 ? FLAT : 0) |
                (graphics->stage.varyings_at_vertices >> varying & 1 ? FLAT | AS_STORED : 0) |
                (varying == LATHE_VARYING_POINT_COORD ? POINT_COORD : 0));
    }
    /* gfx10.3 counts an input of the primitive apart, and later generations mark it. */
    if (varyings & AMD_PRIMITIVE_VARYING) {
        bool is_marked = b->program->isa.generation >= AMD_GFX11;
        set(b, b->at->input_controls + count, count | (is_marked ? OF_PRIMITIVE : 0));
        count += is_marked ? 1 : ONE_OF_PRIMITIVE;
    }
    set(b, b->at->in_control,
        (b->is_gfx12 ? 0 : count) | TRUE_CENTROID |
            (b->program->isa.wave_size == 32 ? WAVE_32 : 0));
    if (b->is_gfx12)
        set(b, OUT_CONFIG_GFX12, count << 11);
}

static uint32_t depth_control(const AmdProgram *program)
{
    enum {
        DEPTH = 1 << 0,
        STENCIL = 1 << 1,
        EARLY_THEN_LATE = 1 << 4,
        KILLS = 1 << 6,
        MASK = 1 << 8
    };
    enum {
        ALWAYS_RUNS = 3 << 9,
        TESTS_FIRST = 1 << 12,
        LAYOUT_SHIFT = 13,
        TESTED_COVERAGE = 1 << 23
    };
    const lathe_state *state = &program->graphics.stage.state;
    const IrInterface *interface = &program->shader->interface;
    bool writes_memory = program->graphics.stage.writes_memory;
    return (state->writes_depth ? DEPTH : 0) | (state->writes_stencil ? STENCIL : 0) |
           (state->early_tests || !writes_memory ? EARLY_THEN_LATE : 0) |
           (state->discards ? KILLS : 0) | (state->writes_sample_mask ? MASK : 0) |
           (writes_memory ? ALWAYS_RUNS : 0) | (state->early_tests ? TESTS_FIRST : 0) |
           (uint32_t)interface->depth_layout << LAYOUT_SHIFT |
           (interface->post_depth_coverage ? TESTED_COVERAGE : 0);
}

static void set_fragment_outputs(Builder *b)
{
    const AmdGraphics *graphics = b->graphics;
    uint32_t formats = 0;
    uint32_t mask = 0;
    /* A gap would hang the hardware, and so would an export that has no room at all. */
    for (unsigned i = LATHE_MAX_COLOURS; i--;) {
        uint32_t format = graphics->colour_formats[i];
        bool needs_room = formats || (!i && !graphics->depth_format);
        formats |= (format       ? format
                    : needs_room ? AMD_EXPORT_ONE_WORD
                                 : AMD_EXPORT_NOTHING)
                   << 4 * i;
        mask |= (format ? 15U : 0) << 4 * i;
    }
    set(b, b->at->depth_format_and_colours, graphics->depth_format);
    set(b, b->at->depth_format_and_colours + 1U, formats);
    set(b, b->at->shader_mask, mask);
    set(b, b->at->shader_control, depth_control(b->program));
}

AmdRegisterList amd_list_registers(const AmdProgram *program)
{
    bool is_gfx12 = program->isa.generation >= AMD_GFX12;
    Builder b = {program, &program->graphics, &offsets[is_gfx12], is_gfx12, {0}};
    LIST_RESERVE(program->context, b.list, 32);
    if (program->shader->stage == LATHE_STAGE_VERTEX) {
        set_vertex_user_data(&b);
        set_primitive_shader(&b);
        set_vertex_outputs(&b);
    } else {
        set_fragment_inputs(&b);
        set_fragment_outputs(&b);
    }
    return b.list;
}
