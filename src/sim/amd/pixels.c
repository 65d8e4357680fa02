/* Runs quads as one wave of a pixel shader. */
#include "sim/amd/stage.h"

/* The bits of SPI_PS_INPUT_ENA, in the order of their registers. */
typedef enum {
    PERSPECTIVE_SAMPLE,
    PERSPECTIVE_CENTRE,
    PERSPECTIVE_CENTROID,
    PULL_MODEL,
    LINEAR_SAMPLE,
    LINEAR_CENTRE,
    LINEAR_CENTROID,
    LINE_STIPPLE,
    POSITION_X,
    POSITION_Y,
    POSITION_Z,
    POSITION_W,
    FRONT_FACE,
    ANCILLARY,
    SAMPLE_COVERAGE,
    FIXED_POSITION,
    INPUT_KINDS
} InputKind;

enum {
    USES_DEFAULT = 1 << 5, /* these are in SPI_PS_INPUT_CNTL */
    FLAT_SHADE = 1 << 10,
    PRIMITIVE_ATTRIBUTE = 1 << 12,
    POINT_SPRITE = 1 << 17,
    FRONT_FACE_ALL_BITS = 1 << 24, /* in SPI_BARYC_CNTL */
    EXPORTS_DEPTH = 1 << 0,        /* these are in DB_SHADER_CONTROL */
    KILLS = 1 << 6,
    EXPORTS_MASK = 1 << 8,
    DEPTH_BEFORE_SHADER = 1 << 12,
    PARAMETER_ADDRESS = 0x600, /* in the primitive mask; not 0, so that code has to pass it on */
};

/* Among the varyings, it is the last attribute. */
static const uint64_t primitive_id = 1ULL << LATHE_VARYING_PRIMITIVE_ID;

static unsigned input_registers(InputKind kind)
{
    return kind == PULL_MODEL ? 3 : kind < LINE_STIPPLE ? 2 : 1;
}

/* ---- State ---- */

/* Objects that do not name their varyings are taken as linked. */
static Input link_input(const Draw *draw, uint32_t control, uint64_t varying)
{
    uint64_t written = draw->vertex.metadata.varyings;
    Input input = {.parameter = control % USES_DEFAULT,
                   .is_point_coordinate = control & POINT_SPRITE};
    input.mode = control & FLAT_SHADE ? control & USES_DEFAULT ? INPUT_PER_VERTEX : INPUT_FLAT
                                      : INPUT_SMOOTH;
    if (control & PRIMITIVE_ATTRIBUTE)
        input.mode = INPUT_PER_PRIMITIVE;
    if (varying)
        input.parameter = count_bits(written & (varying - 1));
    if (varying ? !(written & varying) : (control & (USES_DEFAULT | FLAT_SHADE)) == USES_DEFAULT) {
        input.mode = INPUT_DEFAULT;
        input.parameter = bit_field(control, 8, 2);
    }
    return input;
}

static void prepare_inputs(Draw *draw)
{
    const Machine *machine = &draw->fragment.machine;
    uint32_t enables = draw->input_enables = draw_register(draw, REG_PS_INPUT_ENA, 0) & 0xffff;
    draw->input_addresses = draw_register(draw, REG_PS_INPUT_ADDR, 0) & 0xffff;
    if (!(enables & low_mask(enables >> POSITION_W & 1 ? LINEAR_SAMPLE : LINE_STIPPLE)) ||
        enables & ~draw->input_addresses)
        REFUSE(machine->context, "SPI_PS_INPUT_ENA needs a barycentric pair, a perspective one for "
                                 "POS_W_FLOAT, and its bits in SPI_PS_INPUT_ADDR");
    unsigned count = 0;
    FOR_EACH_LANE (kind, draw->input_addresses)
        count += input_registers(kind);
    if (count > machine_vgprs(machine, draw->fragment.rsrc1))
        REFUSE(machine->context,
               "the fragment shader's inputs need %u vector registers, more than a wave gets",
               count);
    draw->input_count = machine->isa.generation == AMD_GFX12
                            ? bit_field(draw_register(draw, REG_VS_OUT_CONFIG, 0), 11, 6)
                            : bit_field(draw_register(draw, REG_PS_IN_CONTROL, 0), 0, 6);
    unsigned of_vertices = draw->input_count;
    if (machine->isa.generation < AMD_GFX11)
        draw->input_count += bit_field(draw_register(draw, REG_PS_IN_CONTROL, 0), 9, 5);
    if (draw->input_count > MAX_PARAMETERS)
        REFUSE(machine->context, "NUM_INTERP is more than %d", MAX_PARAMETERS);
    uint64_t varyings = draw->fragment.metadata.varyings;
    for (unsigned i = 0; i < draw->input_count; i++) {
        uint64_t first = varyings & ~primitive_id ? varyings & ~primitive_id : varyings;
        uint32_t control = draw_register(draw, REG_PS_INPUT_CNTL, i);
        draw->inputs[i] = link_input(
            draw, i < of_vertices ? control : control | PRIMITIVE_ATTRIBUTE, first & -first);
        varyings &= ~(first & -first);
    }
}

static void prepare_outputs(Draw *draw)
{
    Stage *stage = &draw->fragment;
    Context *context = stage->machine.context;
    uint32_t depth_format = draw_register(draw, REG_Z_FORMAT, 0);
    draw->colour_formats = draw_register(draw, REG_COL_FORMAT, 0);
    draw->depth_control = draw_register(draw, REG_DB_SHADER_CONTROL, 0);
    for (unsigned i = 0; i < LATHE_MAX_COLOR_TARGETS && draw->colour_formats >> 4 * i; i++) {
        if (bit_field(draw->colour_formats, 4 * i, 4) - 1 >= EXPORT_32_ABGR)
            REFUSE(context, "SPI_SHADER_COL_FORMAT has a gap or an unknown format at colour %u", i);
        stage->targets |= target_bits(AMD_EXPORT_MRT + i, 1);
    }
    if (stage->targets & 2)
        stage->targets |= target_bits(AMD_EXPORT_DUAL_SOURCE, 2);
    if (depth_format)
        stage->targets |= target_bits(AMD_EXPORT_MRTZ, 1);
    if (draw->depth_control & EXPORTS_MASK ? depth_format != EXPORT_32_ABGR
                                           : draw->depth_control & EXPORTS_DEPTH &&
                                                 (!depth_format || is_packed_export(depth_format)))
        REFUSE(context,
               "SPI_SHADER_Z_FORMAT has no 32-bit channel for what DB_SHADER_CONTROL exports");
}

void pixels_prepare(Draw *draw, Shaders *shaders)
{
    prepare_inputs(draw);
    prepare_outputs(draw);
    draw->barycentric_control = draw_register(draw, REG_BARYC_CNTL, 0);
    shaders->wave_quads = draw->fragment.machine.isa.wave_size / QUAD_PIXELS;
    shaders->written_components = draw_register(draw, REG_CB_SHADER_MASK, 0);
    shaders->writes_depth = draw->depth_control & EXPORTS_DEPTH;
    shaders->has_early_tests = draw->depth_control & DEPTH_BEFORE_SHADER;
    shaders->is_per_sample = bit_field(draw->barycentric_control, 16, 2) == SITE_SAMPLE;
}

/* ---- Launch ---- */

static Texel find_weights(const Primitive *primitive, InputKind kind, Place at)
{
    double w = raster_w(primitive, at), first = raster_weight(primitive, at, 1, kind <= PULL_MODEL),
           second = raster_weight(primitive, at, 2, kind <= PULL_MODEL);
    if (kind == POSITION_W)
        return (Texel){.f = {(float)w}};
    if (kind == PULL_MODEL)
        return (Texel){.f = {(float)(1 / w), (float)(first / w), (float)(second / w)}};
    return (Texel){.f = {(float)first, (float)second}};
}

static Texel find_input(const Draw *draw, InputKind kind, const Quad *quad, unsigned pixel)
{
    static const Site locations[] = {SITE_SAMPLE, SITE_CENTRE, SITE_CENTROID, SITE_CENTRE};
    const Primitive *primitive = quad->primitive;
    Place at = raster_place(draw->state, quad, pixel,
                            kind < POSITION_X ? locations[kind % 4]
                                              : bit_field(draw->barycentric_control, 16, 2) % 3);
    switch (kind) {
    case LINE_STIPPLE: return (Texel){.u = {SIM_POISON}};
    case POSITION_X: return (Texel){.f = {(float)at.x}};
    case POSITION_Y: return (Texel){.f = {(float)at.y}};
    case POSITION_Z: return (Texel){.f = {(float)plane_at(primitive->depth, at.x, at.y)}};
    case FRONT_FACE:
        return draw->barycentric_control & FRONT_FACE_ALL_BITS
                   ? (Texel){.u = {primitive->is_front}}
                   : (Texel){.f = {primitive->is_front ? 1 : -1}};
    case ANCILLARY: return (Texel){.u = {(uint32_t)quad->sample << 8 | primitive->layer << 16}};
    case SAMPLE_COVERAGE: return (Texel){.u = {quad->pixel_coverage[pixel]}};
    case FIXED_POSITION: return (Texel){.u = {(uint32_t)at.x | (uint32_t)at.y << 16}};
    default: return find_weights(primitive, kind, at);
    }
}

static void set_inputs(const Draw *draw, Wave *wave)
{
    uint32_t *row = wave->vgprs;
    FOR_EACH_LANE (kind, draw->input_addresses) {
        unsigned count = input_registers(kind);
        for (unsigned lane = 0;
             draw->input_enables >> kind & 1 && lane < draw->quad_count * QUAD_PIXELS; lane++) {
            Texel values =
                find_input(draw, kind, &draw->quads[lane / QUAD_PIXELS], lane % QUAD_PIXELS);
            for (unsigned i = 0; i < count; i++)
                row[i * wave->size + lane] = values.u[i];
        }
        row += (size_t)count * wave->size;
    }
}

static void start_wave(void *self, const uint32_t group[3])
{
    Stage *stage = self;
    Draw *draw = stage->draw;
    Wave *wave = stage->machine.waves;
    (void)group;
    stage_start(stage);
    draw->covered = 0;
    draw->primitive_mask = PARAMETER_ADDRESS;
    for (unsigned i = 0; i < draw->quad_count; i++) {
        const Quad *quad = &draw->quads[i];
        draw->primitive_mask |= (uint32_t)(i && quad->primitive != quad[-1].primitive) << (15 + i);
        for (unsigned pixel = 0; pixel < QUAD_PIXELS; pixel++)
            draw->covered |= (uint64_t)(quad->coverage[pixel] != 0) << (i * QUAD_PIXELS + pixel);
    }
    write_scalar(wave, AMD_EXEC, 2, draw->covered);
    wave->sgprs[stage->user_sgpr_count] = draw->primitive_mask;
    if (stage->rsrc2 & RSRC2_SCRATCH && stage->machine.isa.generation < AMD_GFX11)
        wave->sgprs[stage->user_sgpr_count + 1] = 0;
    set_inputs(draw, wave);
}

/* ---- Results ---- */

static uint64_t find_survivors(const Draw *draw)
{
    const Stage *stage = &draw->fragment;
    const Exports *exports = stage->exports;
    const Wave *wave = stage->machine.waves;
    if (!exports->used && !stage->targets && !(draw->depth_control & KILLS))
        return draw->covered;
    if (!exports->done || !exports->has_valid_mask)
        wave_fail(wave, "the shader ends with no export that has %s",
                  exports->done ? "vm" : "done");
    if (draw->covered & ~exports->valid_mask && !(draw->depth_control & KILLS))
        wave_fail(wave, "the shader discards a pixel without KILL_ENABLE");
    return draw->covered & exports->valid_mask;
}

static Texel read_colour(const Draw *draw, unsigned index, unsigned lane)
{
    static const uint8_t numbers[] = {TEXEL_FLOAT, TEXEL_UNORM, TEXEL_SNORM, TEXEL_UINT,
                                      TEXEL_SINT};
    const Exports *exports = draw->fragment.exports;
    bool is_dual = index < 2 && exports->used & target_bits(AMD_EXPORT_DUAL_SOURCE, 2);
    Texel texel =
        is_dual ? exported(exports, AMD_EXPORT_DUAL_SOURCE + lane % 2, lane - lane % 2 + index)
                : exported(exports, AMD_EXPORT_MRT + index, lane);
    unsigned format = bit_field(draw->colour_formats, 4 * index, 4);
    switch (format) {
    case EXPORT_32_ABGR: return texel;
    case EXPORT_32_R: return (Texel){.u = {texel.u[0], SIM_POISON, SIM_POISON, SIM_POISON}};
    case EXPORT_32_GR: return (Texel){.u = {texel.u[0], texel.u[1], SIM_POISON, SIM_POISON}};
    case EXPORT_32_AR: return (Texel){.u = {texel.u[0], SIM_POISON, SIM_POISON, texel.u[1]}};
    default:
        return texel_read((TexelFormat){TEXEL_16_16_16_16, numbers[format - EXPORT_FP16], false},
                          (const uint8_t *)&texel);
    }
}

void pixels_shade(void *self, const Quad *quads, unsigned count, Fragment *fragments)
{
    Draw *draw = self;
    Stage *stage = &draw->fragment;
    draw->quads = quads;
    draw->quad_count = count;
    stage_run(stage, 1, start_wave);
    for (unsigned lane = 0; lane < count * QUAD_PIXELS; lane++)
        fragments[lane].sample_mask = 0;
    FOR_EACH_LANE (lane, find_survivors(draw)) {
        Fragment *fragment = &fragments[lane];
        Texel depth = exported(stage->exports, AMD_EXPORT_MRTZ, lane);
        fragment->depth = depth.f[0];
        fragment->sample_mask = draw->depth_control & EXPORTS_MASK ? depth.u[2] : UINT32_MAX;
        FOR_EACH_LANE (index, stage->targets & target_bits(AMD_EXPORT_MRT, LATHE_MAX_COLOR_TARGETS))
            fragment->colours[index] = read_colour(draw, index, lane);
    }
}
