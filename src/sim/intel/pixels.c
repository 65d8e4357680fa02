/* The windower: runs the quads of one primitive as a fragment thread, and builds its payload. */
#include "sim/intel/draw.h"

enum { HALF = 16, FIRST_MASKS = 1, PLANE_WORDS = 4 };

static uint32_t field(const Draw *draw, IntelField name)
{
    return stage_field(&draw->fragment, name, 0);
}

static void check_state(const Draw *draw)
{
    uint32_t barycentrics = field(draw, INTEL_WM_BARYCENTRICS), at_samples = 4 | 4 << 3;
    bool is_per_sample = field(draw, INTEL_PS_IS_PER_SAMPLE);
    const struct {
        bool is_broken;
        const char *rule;
    } rules[] = {
        {!field(draw, INTEL_PS_IS_ON) || !is_power_of_two(field(draw, INTEL_PS_WIDTHS)),
         "enable one width of thread"},
        {draw->width == 32 && is_per_sample && draw->state->samples > 1,
         "not run SIMD32 for each of several samples"},
        {!is_per_sample &&
             (barycentrics & at_samples || field(draw, INTEL_PS_OFFSET_SITE) == INTEL_SITE_SAMPLE ||
              field(draw, INTEL_WM_POSITION_SITE) == INTEL_SITE_SAMPLE),
         "run for each sample to get values at samples"},
        {barycentrics >> INTEL_LINEAR_BARYCENTRICS && !field(draw, INTEL_CLIP_HAS_LINEAR_WEIGHTS),
         "ask the clipper for barycentrics without perspective"},
        {!field(draw, INTEL_PS_PUSHES) != !draw->fragment.pushed_registers,
         "enable push constants if and only if it has some"},
        {!field(draw, INTEL_PS_HAS_ATTRIBUTES) != !field(draw, INTEL_SBE_ATTRIBUTES) ||
             field(draw, INTEL_SBE_ATTRIBUTES) > INTEL_MAX_ATTRIBUTES,
         "enable attributes if and only if it has 1 to 32"},
        {field(draw, INTEL_SBE_FORCES_READ) != 3 || field(draw, INTEL_SBE_READ_LENGTH) - 1 >= 16,
         "force a read of 1 to 16 pairs of slots in 3DSTATE_SBE"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].is_broken)
            REFUSE(draw->context, "the fragment object must %s", rules[i].rule);
}

void windower_prepare(Draw *draw, Shaders *shaders)
{
    draw->width = 8 * field(draw, INTEL_PS_WIDTHS);
    check_state(draw);
    draw->fragment.device.serve_output = targets_write;
    shaders->wave_quads = MAX_WAVE_QUADS;
    shaders->writes_depth = field(draw, INTEL_PS_WRITES_DEPTH);
    shaders->has_early_tests = field(draw, INTEL_WM_EARLY_TESTS) == INTEL_TESTS_BEFORE_SHADER;
    shaders->is_per_sample = field(draw, INTEL_PS_IS_PER_SAMPLE);
    FOR_EACH_CHANNEL (index, (uint8_t)draw->fragment.record.colours)
        shaders->written_components |= 15U << 4 * index;
}

/* ---- What differs by pixel ---- */

typedef struct {
    const Draw *draw;
    Thread *thread;
    const Quad *quads;
    unsigned lanes;      /* that have a quad */
    unsigned first, end; /* the half that is being filled */
    unsigned next;       /* register */
} Payload;

static Place find_place(const Payload *payload, unsigned lane, Site site)
{
    return raster_place(payload->draw->state, &payload->quads[lane / QUAD_PIXELS],
                        lane % QUAD_PIXELS, site);
}

static Site read_site(const Payload *payload, IntelField name)
{
    return (Site)(max_u32(field(payload->draw, name), 1) - 1);
}

static void put_float(Thread *thread, unsigned number, unsigned word, double value)
{
    memcpy(payload_register(thread, number + word / 8) + word % 8, &(float){(float)value}, 4);
}

static void put_masks(Payload *payload)
{
    const Quad *quads = payload->quads;
    const Primitive *primitive = quads->primitive;
    uint32_t *words = payload_register(payload->thread, FIRST_MASKS + payload->first / HALF);
    uint32_t viewport = payload->draw->entries[primitive->vertices[0]][INTEL_HEADER_VIEWPORT];
    memset(words, 0, INTEL_REGISTER_SIZE);
    for (unsigned i = 0, at = payload->first / QUAD_PIXELS; QUAD_PIXELS * at < payload->end;
         i++, at++) {
        words[0] |= (uint32_t)quads[at].sample << 4 * i;
        words[2 + i] = quads[at].x | quads[at].y << 16;
    }
    words[7] = bit_field(payload->draw->covered, payload->first, HALF) * 0x10001;
    if (payload->first)
        return;
    words[0] |= max_u32(payload->draw->state->samples, 1) << 16;
    words[1] = (uint32_t)!primitive->is_front << 15 | primitive->layer << 16 | viewport << 27;
}

/* Each eight lanes have a register of first weights, and then one of second weights. */
static void put_barycentrics(Payload *payload, unsigned kind, unsigned registers)
{
    for (unsigned lane = payload->first; lane < payload->end; lane++) {
        Place at = find_place(payload, lane, (Site)(kind % INTEL_LINEAR_BARYCENTRICS));
        for (unsigned i = 0; i < 2; i++)
            put_float(payload->thread, payload->next + lane % HALF / 8 * 2 + i, lane % 8,
                      raster_weight(payload->quads->primitive, at, 1 + i,
                                    kind < INTEL_LINEAR_BARYCENTRICS));
    }
    payload->next += 2 * registers;
}

static void put_position(Payload *payload, bool is_depth, unsigned registers)
{
    const Primitive *primitive = payload->quads->primitive;
    for (unsigned lane = payload->first; lane < payload->end; lane++) {
        Place at = find_place(payload, lane, read_site(payload, INTEL_WM_POSITION_SITE));
        put_float(payload->thread, payload->next, lane % HALF,
                  is_depth ? plane_at(primitive->depth, at.x, at.y) : raster_w(primitive, at));
    }
    payload->next += registers;
}

static void put_offsets(Payload *payload)
{
    uint8_t *bytes = (uint8_t *)payload_register(payload->thread, payload->next++);
    for (unsigned lane = payload->first; lane < payload->end; lane++) {
        Place at = find_place(payload, lane, read_site(payload, INTEL_PS_OFFSET_SITE));
        *bytes++ = (unsigned)(16 * at.x) % 16;
        *bytes++ = (unsigned)(16 * at.y) % 16;
    }
}

static void put_coverage(Payload *payload, unsigned registers)
{
    for (unsigned lane = payload->first; lane < payload->end; lane++)
        payload_register(payload->thread, payload->next + lane % HALF / 8)[lane % 8] =
            payload->quads[lane / QUAD_PIXELS].pixel_coverage[lane % QUAD_PIXELS];
    payload->next += registers;
}

static void put_half(Payload *payload)
{
    const Draw *draw = payload->draw;
    unsigned registers = min_u32(draw->width, HALF) / 8;
    put_masks(payload);
    FOR_EACH_CHANNEL (kind, field(draw, INTEL_WM_BARYCENTRICS))
        put_barycentrics(payload, kind, registers);
    if (field(draw, INTEL_PS_READS_DEPTH))
        put_position(payload, true, registers);
    if (field(draw, INTEL_PS_READS_W))
        put_position(payload, false, registers);
    if (field(draw, INTEL_PS_OFFSET_SITE))
        put_offsets(payload);
    if (field(draw, INTEL_PS_COVERAGE))
        put_coverage(payload, registers);
}

/* ---- Attributes ---- */

/* A slot that the vertex shader does not write is one that the driver overrides with zeros. */
static void read_corners(const Draw *draw, const Primitive *primitive, unsigned attribute,
                         Texel corners[3])
{
    bool is_swizzled = attribute < INTEL_SWIZZLED_ATTRIBUTES && field(draw, INTEL_SBE_SWIZZLES);
    unsigned source =
        is_swizzled ? stage_field(&draw->fragment, INTEL_SWIZZLE_SOURCE, attribute) : attribute;
    unsigned slot = 2 * field(draw, INTEL_SBE_READ_OFFSET) + source;
    bool is_read = source < 2 * field(draw, INTEL_SBE_READ_LENGTH) && slot < INTEL_SLOT_COUNT;
    bool is_point_coordinate =
        draw->batch->corners == 1 && field(draw, INTEL_SBE_POINT_COORDINATES) >> attribute & 1;
    for (unsigned i = 0; i < 3; i++) {
        if (is_point_coordinate)
            corners[i] = (Texel){.f = {i == 1, i == 2, 0, 1}};
        else if (!is_read)
            sim_poison(&corners[i], 4);
        else if (is_swizzled && !(draw->vertex.record.slots >> slot & 1))
            corners[i] = (Texel){0};
        else
            memcpy(&corners[i], draw->entries[primitive->vertices[i]] + 4 * slot, sizeof(Texel));
    }
    if (attribute == field(draw, INTEL_SBE_PRIMITIVE_ID_ATTRIBUTE))
        FOR_EACH_CHANNEL (component, field(draw, INTEL_SBE_PRIMITIVE_ID_COMPONENTS))
            corners[0].u[component] = corners[1].u[component] = corners[2].u[component] =
                primitive->id;
}

/* A component's plane is its two differences from the first vertex, a gap, and that vertex. */
static void put_attribute(const Payload *payload, unsigned attribute, unsigned number)
{
    const Draw *draw = payload->draw;
    bool is_flat = field(draw, INTEL_SBE_FLAT) >> attribute & 1;
    unsigned last = stage_field(&draw->fragment, INTEL_SBE_ACTIVE_COMPONENTS, attribute);
    Texel corners[3];
    read_corners(draw, payload->quads->primitive, attribute, corners);
    for (unsigned i = 0; last && i <= last; i++) {
        for (unsigned k = 0; k < 2; k++)
            put_float(payload->thread, number, PLANE_WORDS * i + k,
                      is_flat ? 0 : corners[1 + k].f[i] - corners[0].f[i]);
        payload_register(payload->thread, number + i / 2)[i % 2 * PLANE_WORDS + 3] =
            corners[0].u[i];
    }
}

/* ---- Threads ---- */

static void run_thread(Draw *draw, const Quad *quads, unsigned count)
{
    Stage *stage = &draw->fragment;
    unsigned lanes = count * QUAD_PIXELS, start = field(draw, INTEL_PS_FIRST_REGISTER);
    draw->covered = draw->finished = 0;
    memset(draw->written, 0, sizeof draw->written);
    for (unsigned lane = 0; lane < lanes; lane++)
        draw->covered |= (uint32_t)(quads[lane / QUAD_PIXELS].coverage[lane % QUAD_PIXELS] != 0)
                         << lane;
    uint32_t channels = field(draw, INTEL_PS_RUNS_HELPERS) ? low_mask(lanes) : draw->covered;
    Payload payload = {draw, stage_start_thread(stage, channels, start), quads, lanes,
                       .next = FIRST_MASKS + divide_up(draw->width, HALF)};
    for (; payload.first < draw->width; payload.first += HALF) {
        payload.end = min_u32(payload.first + HALF, lanes);
        put_half(&payload);
    }
    if (payload.next > start)
        REFUSE(draw->context, "3DSTATE_PS starts its constants within the pixels' own data");
    for (unsigned i = 0; i < field(draw, INTEL_SBE_ATTRIBUTES); i++)
        put_attribute(&payload, i, start + stage->pushed_registers + 2 * i);
    stage_run_thread(draw, stage);
    targets_check_finished(draw);
}

void windower_shade(void *self, const Quad *quads, unsigned count, Fragment *fragments)
{
    Draw *draw = self;
    for (unsigned first = 0, end = 0; first < count; first = end) {
        while (end < count && QUAD_PIXELS * (end - first) < draw->width &&
               quads[end].primitive == quads[first].primitive)
            end++;
        draw->fragments = fragments + QUAD_PIXELS * first;
        for (unsigned lane = 0; lane < QUAD_PIXELS * (end - first); lane++)
            draw->fragments[lane].sample_mask = 0;
        run_thread(draw, quads + first, end - first);
    }
}
