/* Runs a batch as one subgroup of an NGG primitive shader in passthrough mode. */
#include "sim/amd/descriptors.h"
#include "sim/amd/stage.h"

enum {
    PRIMITIVE_SHADER = 1 << 13, /* these three are in VGT_SHADER_STAGES_EN */
    PASSTHROUGH = 1 << 25,
    NO_MESSAGE = 1 << 26,
    USES_POINT_SIZE = 1 << 16, /* and these in PA_CL_VS_OUT_CNTL */
    USES_LAYER = 1 << 18,
    HAS_MISCELLANY = 1 << 21,
    HAS_DISTANCES = 1 << 22, /* then for the second four */
    FOUR_COMPONENTS = 4,     /* in SPI_SHADER_POS_FORMAT */

    RING_UNIT = 512,
    RING_START = 3, /* in those units; not 0, so that code has to add it */
    PARAMETER_BYTES = 16,
};

static unsigned all_parameters(const Draw *draw)
{
    return draw->parameter_count + draw->primitive_parameters;
}

static StructuredBuffer ring_buffer(const Draw *draw, uint64_t base)
{
    return (StructuredBuffer){.base = base,
                              .stride = all_parameters(draw) * PARAMETER_BYTES,
                              .records = BATCH_LIMIT,
                              .element_bytes = PARAMETER_BYTES,
                              .index_stride = 32,
                              .check = CHECK_INDEX_AND_OFFSET,
                              .format = {TEXEL_32_32_32_32, TEXEL_FLOAT, false},
                              .swizzle = {0, 1, 2, 3}};
}

static size_t ring_words(const Draw *draw)
{
    return (RING_START * RING_UNIT + BATCH_LIMIT * all_parameters(draw) * PARAMETER_BYTES) /
           sizeof(uint32_t);
}

static unsigned count_positions(const Draw *draw)
{
    unsigned count = 1 + count_bits(bit_field(draw_register(draw, REG_VS_OUT_CNTL, 0), 21, 3));
    if (draw_register(draw, REG_POS_FORMAT, 0) != (0x1111 * FOUR_COMPONENTS & low_mask(4 * count)))
        REFUSE(draw->vertex.machine.context,
               "SPI_SHADER_POS_FORMAT does not have the %u positions of PA_CL_VS_OUT_CNTL", count);
    return count;
}

void vertices_prepare(Draw *draw)
{
    Stage *stage = &draw->vertex;
    Machine *machine = &stage->machine;
    AmdGeneration generation = machine->isa.generation;
    uint32_t stages = draw_register(draw, REG_STAGES_EN, 0),
             config = draw_register(draw, REG_VS_OUT_CONFIG, 0);
    if (generation < AMD_GFX12 && ~stages & (PRIMITIVE_SHADER | PASSTHROUGH))
        REFUSE(machine->context,
               "the simulator runs vertex shaders only as NGG in passthrough mode");
    draw->needs_allocation = !(stages & NO_MESSAGE);
    bool has_parameters = !bit_field(config, generation == AMD_GFX12 ? 10 : 7, 1);
    draw->parameter_count = has_parameters ? bit_field(config, generation < AMD_GFX12, 5) + 1 : 0;
    draw->primitive_parameters = bit_field(config, generation == AMD_GFX12 ? 5 : 8, 5);
    if (all_parameters(draw) > MAX_PARAMETERS)
        REFUSE(machine->context, "the vertex shader has more than %d parameters", MAX_PARAMETERS);
    draw->parameters = arena_allocate(machine->context, BATCH_LIMIT * sizeof *draw->parameters);
    stage->targets = target_bits(AMD_EXPORT_PRIMITIVE, 1) |
                     target_bits(AMD_EXPORT_POSITION, count_positions(draw)) |
                     target_bits(AMD_EXPORT_PARAMETER, all_parameters(draw));
    if (generation < AMD_GFX11)
        return;
    draw->ring = NEW_ARRAY(machine->context, uint32_t, ring_words(draw));
    StructuredBuffer ring = ring_buffer(
        draw, machine_map(machine, draw->ring, ring_words(draw) * sizeof(uint32_t), true));
    amd_write_buffer(generation, &ring, draw->ring_descriptor);
}

/* ---- Launch ---- */

static unsigned lanes_with(const Wave *wave, unsigned count)
{
    return min_u32(count - min_u32(count, wave->index * wave->size), wave->size);
}

static uint32_t pack_primitive(const Wave *wave, const Batch *batch, unsigned index)
{
    unsigned bits = wave->machine->isa.generation == AMD_GFX12 ? 9 : 10;
    uint32_t packed = 0;
    for (unsigned i = 0; i < batch->corners; i++)
        packed |= (uint32_t)batch->primitives[index][i] << bits * i;
    return packed;
}

static void start_wave(const Stage *stage, Wave *wave)
{
    const Batch *batch = stage->draw->batch;
    AmdGeneration generation = wave->machine->isa.generation;
    bool is_gfx12 = generation == AMD_GFX12;
    unsigned vertices = lanes_with(wave, batch->vertex_count);
    unsigned primitives = lanes_with(wave, batch->primitive_count),
             first = wave->index * wave->size;
    wave->sgprs[2] = batch->vertex_count << 12 | batch->primitive_count << 22;
    wave->sgprs[3] =
        vertices | primitives << 8 | wave->index << 24 | wave->machine->wave_count << 28;
    wave->sgprs[5] =
        generation < AMD_GFX11 ? wave->index * SCRATCH_WAVE_STRIDE : RING_START | SIM_POISON << 15;
    unsigned id_register = is_gfx12 ? 1 : 2;
    for (unsigned lane = 0; lane < primitives; lane++) {
        wave->vgprs[lane] = pack_primitive(wave, batch, first + lane);
        if (bit_field(stage->rsrc1, 29, 2) >= id_register)
            vgpr(wave, AMD_VGPR + id_register)[lane] = batch->first_primitive + first + lane;
    }
    bool has_instance = bit_field(stage->rsrc2, 16, 2) >= (is_gfx12 ? 1 : 3);
    for (unsigned lane = 0; lane < vertices; lane++) {
        vgpr(wave, AMD_VGPR + (is_gfx12 ? 3 : 5))[lane] = batch->indices[first + lane];
        if (has_instance)
            vgpr(wave, AMD_VGPR + (is_gfx12 ? 4 : 8))[lane] = batch->instance;
    }
}

static void start_subgroup(void *self, const uint32_t group[3])
{
    Stage *stage = self;
    (void)group;
    stage_start(stage);
    if (stage->draw->ring)
        sim_poison(stage->draw->ring, ring_words(stage->draw));
    for (unsigned i = 0; i < stage->machine.wave_count; i++)
        start_wave(stage, &stage->machine.waves[i]);
}

/* ---- Results ---- */

static void check_exported(const Wave *wave, unsigned target, unsigned count, bool needs_done,
                           const char *what)
{
    const Exports *exports = &wave->machine->stage->exports[wave->index];
    uint64_t lanes = exports->used >> target & 1 ? exports->targets[target].lanes : 0;
    uint64_t missing = low_mask(lanes_with(wave, count)) & ~lanes;
    if (missing)
        wave_fail(wave, "lane %u never exports its %s", lowest_bit(missing), what);
    if (lanes && needs_done && !(exports->done >> target & 1))
        wave_fail(wave, "the last export of a %s lacks done", what);
}

static void check_wave(const Stage *stage, const Wave *wave)
{
    const Batch *batch = stage->draw->batch;
    const Export *primitives = &stage->exports[wave->index].targets[AMD_EXPORT_PRIMITIVE];
    for (unsigned target = AMD_EXPORT_POSITION; stage->targets >> target & 1; target++)
        check_exported(wave, target, batch->vertex_count, !(stage->targets >> target & 2),
                       "position");
    check_exported(wave, AMD_EXPORT_PRIMITIVE, batch->primitive_count, true, "primitive");
    for (unsigned lane = 0; lane < lanes_with(wave, batch->primitive_count); lane++)
        if (primitives->values[0][lane] !=
            pack_primitive(wave, batch, wave->index * wave->size + lane))
            wave_fail(wave, "lane %u exports another primitive than it was given", lane);
}

static void read_vertex(const Exports *exports, unsigned lane, uint32_t control, Vertex *vertex)
{
    unsigned next = AMD_EXPORT_POSITION;
    *vertex = (Vertex){.point_size = 1};
    memcpy(vertex->values, exported(exports, next++, lane).f, sizeof(Texel));
    if (control & HAS_MISCELLANY) {
        Texel miscellany = exported(exports, next++, lane);
        vertex->point_size = control & USES_POINT_SIZE ? miscellany.f[0] : 1;
        vertex->layer = control & USES_LAYER ? (uint16_t)miscellany.u[2] : 0;
    }
    for (unsigned i = 0; i < 2; i++)
        if (control & HAS_DISTANCES << i)
            memcpy(&vertex->values[VERTEX_DISTANCES + 4 * i], exported(exports, next++, lane).f,
                   sizeof(Texel));
}

/* Of the vertex and of the primitive that have this place in the subgroup. */
static void read_parameters(const Draw *draw, const Exports *exports, unsigned lane, unsigned place)
{
    StructuredBuffer ring = ring_buffer(draw, (uint64_t)RING_START * RING_UNIT);
    for (unsigned i = 0; i < all_parameters(draw); i++) {
        Texel value = exported(exports, AMD_EXPORT_PARAMETER + i, lane);
        uint64_t offset = ring.base + amd_buffer_offset(&ring, place, i * PARAMETER_BYTES);
        memcpy(draw->parameters[place][i],
               draw->ring ? draw->ring + offset / sizeof(uint32_t) : value.u, sizeof value);
    }
}

void vertices_shade(void *self, Batch *batch)
{
    Draw *draw = self;
    Stage *stage = &draw->vertex;
    unsigned size = stage->machine.isa.wave_size;
    uint32_t control = draw_register(draw, REG_VS_OUT_CNTL, 0);
    draw->batch = batch;
    stage_run(stage, divide_up(max_u32(batch->vertex_count, batch->primitive_count), size),
              start_subgroup);
    for (unsigned i = 0; i < stage->machine.wave_count; i++)
        check_wave(stage, &stage->machine.waves[i]);
    for (unsigned i = 0; i < batch->vertex_count; i++)
        read_vertex(&stage->exports[i / size], i % size, control, &batch->vertices[i]);
    for (unsigned i = 0; i < max_u32(batch->vertex_count, batch->primitive_count); i++)
        read_parameters(draw, &stage->exports[i / size], i % size, i);
    batch->clip_mask = (uint8_t)control;
    batch->cull_mask = (uint8_t)(control >> 8);
}
