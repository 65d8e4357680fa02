/* Loads a draw's two objects, and does the driver's part for them. */
#include "sim/amd/stage.h"

#include "sim/amd/launch.h"

enum {
    ARGUMENT_PADDING = 64,
    MAX_ARGUMENT_SIZE = 16 << 20,
    VERTEX_SYSTEM_SGPRS = 8,
    GS_WAVE32 = 1 << 22, /* in VGT_SHADER_STAGES_EN */
    PS_WAVE32 = 1 << 15, /* in SPI_PS_IN_CONTROL */
};

/* What a user data register's value asks the driver for. */
enum {
    DATA_ARGUMENTS = 0,
    DATA_SCRATCH_RING = 2,
    DATA_ATTRIBUTE_RING = 4,
    DATA_BASE_VERTEX = 0x10000003,
    DATA_BASE_INSTANCE = 0x10000004,
    DATA_DRAW_INDEX = 0x10000005,
    DATA_VIEW_INDEX = 0x1000000b,
};

/* Before gfx12, and on it. */
// clang-format off
static const uint16_t register_offsets[REG_COUNT][2] = {
    [REG_RSRC1_GS] = {0x2c8a, 0x2c8a}, [REG_RSRC2_GS] = {0x2c8b, 0x2c8b},
    [REG_USER_DATA_GS] = {0x2c8c, 0x2c8c}, [REG_STAGES_EN] = {0xa2d5, 0xa2a6},
    [REG_VS_OUT_CONFIG] = {0xa1b1, 0x2c31}, [REG_POS_FORMAT] = {0xa1c3, 0xa193},
    [REG_VS_OUT_CNTL] = {0xa207, 0xa206},
    [REG_RSRC1_PS] = {0x2c0a, 0x2c0a}, [REG_RSRC2_PS] = {0x2c0b, 0x2c0b},
    [REG_USER_DATA_PS] = {0x2c0c, 0x2c0c},
    [REG_PS_INPUT_ENA] = {0xa1b3, 0xa197}, [REG_PS_INPUT_ADDR] = {0xa1b4, 0xa198},
    [REG_PS_IN_CONTROL] = {0xa1b6, 0xa190}, [REG_PS_INPUT_CNTL] = {0xa191, 0xa199},
    [REG_BARYC_CNTL] = {0xa1b8, 0xa196}, [REG_Z_FORMAT] = {0xa1c4, 0xa194},
    [REG_COL_FORMAT] = {0xa1c5, 0xa195}, [REG_CB_SHADER_MASK] = {0xa08f, 0xa215},
    [REG_DB_SHADER_CONTROL] = {0xa203, 0xa01b},
};
// clang-format on

/* NULL if the object does not set it. */
static const uint32_t *find_register(const Stage *stage, Register name, unsigned index)
{
    bool is_gfx12 = stage->machine.kernel.processor->generation == AMD_GFX12;
    for (uint32_t i = 0; i < stage->metadata.register_count; i++)
        if (stage->metadata.registers[i].offset == register_offsets[name][is_gfx12] + index)
            return &stage->metadata.registers[i].value;
    return NULL;
}

uint32_t draw_register(const Draw *draw, Register name, unsigned index)
{
    const uint32_t *first = find_register(&draw->vertex, name, index);
    const uint32_t *second = find_register(&draw->fragment, name, index);
    return (first ? *first : 0) | (second ? *second : 0);
}

static void load(Draw *draw, Stage *stage, const lathe_draw_stage *given)
{
    Machine *machine = &stage->machine;
    stage->draw = draw;
    stage->is_vertex = stage == &draw->vertex;
    machine->stage = stage;
    machine->stage_name = stage->is_vertex ? "vertex" : "fragment";
    machine->dispatch = &draw->one_group;
    machine->kernel = amd_load_shader(machine->context, machine->memory,
                                      (Slice){given->object, given->object_size},
                                      stage->is_vertex ? ".gs" : ".ps", &stage->metadata);
}

static void read_resources(Stage *stage)
{
    Machine *machine = &stage->machine;
    const KernelMetadata *metadata = &machine->kernel.metadata;
    const Draw *draw = stage->draw;
    bool is_wave32 = stage->is_vertex ? draw_register(draw, REG_STAGES_EN, 0) & GS_WAVE32
                                      : draw_register(draw, REG_PS_IN_CONTROL, 0) & PS_WAVE32;
    machine->isa = amd_isa(machine->kernel.processor, is_wave32 ? 32 : 64);
    stage->rsrc1 = draw_register(draw, stage->is_vertex ? REG_RSRC1_GS : REG_RSRC1_PS, 0);
    stage->rsrc2 = draw_register(draw, stage->is_vertex ? REG_RSRC2_GS : REG_RSRC2_PS, 0);
    if (metadata->wave_size != machine->isa.wave_size)
        REFUSE(machine->context,
               "the %s shader's registers and metadata disagree on the size of a wave",
               machine->stage_name);
    machine_check_resources(machine, stage->rsrc1);
    machine->scratch_size = stage->rsrc2 & RSRC2_SCRATCH ? round_up(metadata->scratch_size, 4) : 0;
    machine->lds_size = stage->is_vertex ? bit_field(stage->rsrc2, 19, 8) * 512 : 0;
    unsigned waves = stage->is_vertex ? BATCH_LIMIT / machine->isa.wave_size : 1;
    machine_allocate(machine, waves);
    stage->exports = NEW_ARRAY(machine->context, Exports, waves);
}

static uint64_t map_arguments(Machine *machine, const lathe_draw_stage *given)
{
    if (given->argument_size > MAX_ARGUMENT_SIZE)
        REFUSE(machine->context, "the %s shader has more than 16 MiB of arguments",
               machine->stage_name);
    uint32_t size = round_up((uint32_t)given->argument_size, 4) + ARGUMENT_PADDING;
    uint8_t *bytes = NEW_ARRAY(machine->context, uint8_t, size);
    sim_poison(bytes, size / 4);
    if (given->argument_size)
        memcpy(bytes, given->arguments, given->argument_size);
    return machine_map(machine, bytes, size, false);
}

static uint32_t user_data(const Stage *stage, uint32_t wanted, uint64_t arguments)
{
    const lathe_draw *state = stage->draw->state;
    if (wanted < DATA_ATTRIBUTE_RING)
        return (uint32_t)((wanted < DATA_SCRATCH_RING ? arguments : wave_scratch_base(0)) >>
                          wanted % 2 * 32);
    if (wanted < DATA_ATTRIBUTE_RING + 4)
        return stage->draw->ring_descriptor[wanted - DATA_ATTRIBUTE_RING];
    switch (wanted) {
    case DATA_BASE_VERTEX: return (uint32_t)state->first_vertex;
    case DATA_BASE_INSTANCE: return state->first_instance;
    case DATA_DRAW_INDEX: return state->draw_index;
    case DATA_VIEW_INDEX: return state->view_index;
    default:
        REFUSE(stage->machine.context, "the %s shader asks for the unknown user data 0x%x",
               stage->machine.stage_name, wanted);
    }
}

static void set_user_sgprs(Stage *stage, const lathe_draw_stage *given)
{
    uint64_t arguments = map_arguments(&stage->machine, given);
    stage->user_sgpr_count = min_u32(
        bit_field(stage->rsrc2, 1, 5) | bit_field(stage->rsrc2, 27, 1) << 5, MAX_USER_SGPRS);
    for (unsigned i = 0; i < stage->user_sgpr_count; i++) {
        const uint32_t *wanted =
            find_register(stage, stage->is_vertex ? REG_USER_DATA_GS : REG_USER_DATA_PS, i);
        stage->user_sgprs[i] = wanted ? user_data(stage, *wanted, arguments) : SIM_POISON;
    }
}

void stage_start(Stage *stage)
{
    Machine *machine = &stage->machine;
    machine_reset(machine, stage->rsrc1);
    for (unsigned i = 0; i < machine->wave_count; i++) {
        memset(&stage->exports[i], 0, offsetof(Exports, targets));
        memcpy(machine->waves[i].sgprs + (stage->is_vertex ? VERTEX_SYSTEM_SGPRS : 0),
               stage->user_sgprs, stage->user_sgpr_count * sizeof(uint32_t));
    }
}

void stage_run(Stage *stage, unsigned wave_count, void (*start)(void *, const uint32_t[3]))
{
    stage->machine.wave_count = wave_count;
    SimMachine machine = machine_for_scheduler(&stage->machine, start);
    sim_add_statistics(&stage->draw->statistics, sim_schedule(&machine, &stage->draw->one_group));
}

lathe_dispatch_statistics amd_draw(Context *context, SimMemory *memory, const lathe_draw *state)
{
    Draw *draw = NEW_ZEROED(context, Draw, 1);
    draw->state = state;
    draw->one_group = (lathe_dispatch){.groups = {1, 1, 1}, .max_steps = state->max_steps};
    draw->vertex.machine = draw->fragment.machine = (Machine){.context = context, .memory = memory};
    load(draw, &draw->vertex, &state->vertex);
    load(draw, &draw->fragment, &state->fragment);
    const AmdProcessor *processor = draw->vertex.machine.kernel.processor;
    if (processor != draw->fragment.machine.kernel.processor)
        REFUSE(context, "the vertex and the fragment shader are for different processors");
    if (processor->generation == AMD_GFX9)
        REFUSE(context, "the simulator does not draw on %s", processor->identity.name);
    read_resources(&draw->vertex);
    read_resources(&draw->fragment);
    Shaders shaders = {.self = draw, .shade_vertices = vertices_shade, .shade_quads = pixels_shade};
    vertices_prepare(draw);
    pixels_prepare(draw, &shaders);
    set_user_sgprs(&draw->vertex, &state->vertex);
    set_user_sgprs(&draw->fragment, &state->fragment);
    pipeline_draw(context, memory, state, shaders);
    return draw->statistics;
}
