/* Checks a draw's state, cuts its primitives into batches, and gathers their quads into waves. */
#include "sim/graphics/pipeline.h"

#include <math.h>

#include "base/bits.h"

enum { POINTS, LINES, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN };
enum { MAX_EXTENT = 16384, LAST_BLEND_FACTOR = 18, LAST_BLEND_OP = 4, LAST_COMPARE_OP = 7 };

#define REQUIRE(context, condition, ...) \
    ((condition) ? (void)0 : context_fail(context, LATHE_INVALID_INPUT, __VA_ARGS__))

/* ---- State ---- */

static Attachment find_attachment(Context *context, const SimMemory *memory,
                                  const Pipeline *pipeline, lathe_attachment given)
{
    Attachment attachment = {.format = texel_format(given.format)};
    if (!given.address)
        return attachment;
    REQUIRE(context, attachment.format.packing, "an attachment has the unknown format %u",
            given.format);
    size_t bytes = texel_shapes[attachment.format.packing].bytes;
    bool has_planes = given.sample_pitch > bytes;
    attachment.sample_pitch = has_planes ? given.sample_pitch : bytes;
    attachment.texel_pitch = has_planes ? bytes : bytes * pipeline->samples;
    size_t row = pipeline->draw->width * attachment.texel_pitch;
    attachment.row_pitch = given.row_pitch ? given.row_pitch : row;
    size_t last_plane = has_planes ? (pipeline->samples - 1) * given.sample_pitch : 0;
    SimRegion region = sim_region_below(memory, given.address);
    if (given.sample_pitch <= region.size)
        attachment.bytes = sim_region_bytes(
            &region, given.address,
            last_plane + attachment.row_pitch * (pipeline->draw->height - 1) + row);
    REQUIRE(context, attachment.bytes && region.writable && attachment.row_pitch >= row,
            "an attachment's memory does not hold the framebuffer");
    return attachment;
}

static bool is_blend(lathe_blend blend)
{
    return max_u32(blend.source, blend.destination) <= LAST_BLEND_FACTOR &&
           blend.op <= LAST_BLEND_OP;
}

static bool is_viewport(lathe_viewport viewport)
{
    float limit = 2 * MAX_EXTENT;
    return fabsf(viewport.x) <= limit && fabsf(viewport.y) <= limit && viewport.width > 0 &&
           viewport.width <= limit && fabsf(viewport.height) <= limit;
}

static void read_state(Context *context, const SimMemory *memory, Pipeline *pipeline)
{
    const lathe_draw *draw = pipeline->draw;
    pipeline->samples = max_u32(draw->samples, 1);
    pipeline->viewport = draw->viewport;
    if (draw->viewport.width == 0)
        pipeline->viewport = (lathe_viewport){0, 0, (float)draw->width, (float)draw->height, 0, 1};
    REQUIRE(context, draw->width - 1 < MAX_EXTENT && draw->height - 1 < MAX_EXTENT,
            "a framebuffer has 1 to %d pixels each way", MAX_EXTENT);
    REQUIRE(context, is_viewport(pipeline->viewport), "the viewport is out of range");
    REQUIRE(context, is_power_of_two(pipeline->samples) && pipeline->samples <= MAX_SAMPLES,
            "a pixel has 1, 2, 4 or 8 samples");
    REQUIRE(context, draw->topology <= TRIANGLE_FAN, "the simulator does not model topology %u",
            draw->topology);
    REQUIRE(context, draw->depth.compare_op <= LAST_COMPARE_OP, "there is no comparison %u",
            draw->depth.compare_op);
    for (unsigned i = 0; i < LATHE_MAX_COLOR_TARGETS; i++) {
        const lathe_color_target *target = &draw->colors[i];
        REQUIRE(context, is_blend(target->color) && is_blend(target->alpha),
                "colour %u has an unknown blend factor or operation", i);
        pipeline->colours[i] = find_attachment(context, memory, pipeline, target->attachment);
    }
    pipeline->depth = find_attachment(context, memory, pipeline, draw->depth.attachment);
}

/* ---- Fragments ---- */

static void flush_quads(Pipeline *pipeline)
{
    const Shaders *shaders = &pipeline->shaders;
    if (pipeline->quad_count)
        shaders->shade_quads(shaders->self, pipeline->quads, pipeline->quad_count,
                             pipeline->fragments);
    for (size_t i = 0; i < pipeline->quad_count; i++)
        merge_quad(pipeline, &pipeline->quads[i], &pipeline->fragments[i * QUAD_PIXELS]);
    pipeline->quad_count = 0;
}

static void queue_samples(Pipeline *pipeline, Quad quad, uint8_t samples)
{
    uint8_t any = 0;
    for (unsigned i = 0; i < QUAD_PIXELS; i++)
        any |= quad.coverage[i] &= samples;
    if (!any)
        return;
    pipeline->quads[pipeline->quad_count++] = quad;
    if (pipeline->quad_count == pipeline->shaders.wave_quads)
        flush_quads(pipeline);
}

void pipeline_add_quad(Pipeline *pipeline, Quad quad)
{
    memcpy(quad.pixel_coverage, quad.coverage, sizeof quad.coverage);
    if (pipeline->shaders.has_early_tests)
        merge_test_depth(pipeline, &quad, NULL);
    if (!pipeline->shaders.is_per_sample)
        queue_samples(pipeline, quad, UINT8_MAX);
    else
        for (; quad.sample < pipeline->samples; quad.sample++)
            queue_samples(pipeline, quad, (uint8_t)(1U << quad.sample));
}

/* ---- Vertices ---- */

static void flush_batch(Pipeline *pipeline)
{
    Batch *batch = &pipeline->batch;
    if (batch->primitive_count)
        pipeline->shaders.shade_vertices(pipeline->shaders.self, batch);
    for (unsigned i = 0; i < batch->primitive_count; i++)
        raster_primitive(pipeline, i);
    flush_quads(pipeline);
    batch->vertex_count = batch->primitive_count = 0;
}

static uint8_t add_vertex(Batch *batch, uint32_t index)
{
    for (unsigned i = batch->vertex_count; i--;)
        if (batch->indices[i] == index)
            return (uint8_t)i;
    batch->indices[batch->vertex_count] = index;
    return (uint8_t)batch->vertex_count++;
}

/* Which of the draw's vertices is a primitive's corner. */
static uint64_t find_corner(uint32_t topology, unsigned corners, uint64_t primitive,
                            unsigned corner)
{
    switch (topology) {
    case LINE_STRIP: return primitive + corner;
    case TRIANGLE_STRIP: return primitive + (corner && primitive % 2 ? 3 - corner : corner);
    case TRIANGLE_FAN: return corner == 2 ? 0 : primitive + 1 + corner;
    default: return primitive * corners + corner;
    }
}

static void draw_instance(Pipeline *pipeline)
{
    const lathe_draw *draw = pipeline->draw;
    Batch *batch = &pipeline->batch;
    unsigned corners = batch->corners;
    bool is_list =
        draw->topology == POINTS || draw->topology == LINES || draw->topology == TRIANGLES;
    uint32_t count =
        is_list ? draw->count / corners : max_u32(draw->count, corners - 1) - (corners - 1);
    for (uint32_t i = 0; i < count; i++) {
        if (batch->vertex_count + corners > BATCH_LIMIT || batch->primitive_count == BATCH_LIMIT)
            flush_batch(pipeline);
        batch->first_primitive = i - batch->primitive_count;
        uint8_t *primitive = batch->primitives[batch->primitive_count++];
        for (unsigned corner = 0; corner < corners; corner++) {
            uint64_t at = find_corner(draw->topology, corners, i, corner);
            primitive[corner] = add_vertex(batch, draw->indices ? draw->indices[at] : (uint32_t)at);
        }
    }
    flush_batch(pipeline);
}

void pipeline_draw(Context *context, const SimMemory *memory, const lathe_draw *draw,
                   Shaders shaders)
{
    Pipeline *pipeline = NEW_ZEROED(context, Pipeline, 1);
    pipeline->draw = draw;
    pipeline->shaders = shaders;
    read_state(context, memory, pipeline);
    Batch *batch = &pipeline->batch;
    batch->corners = draw->topology == POINTS ? 1 : draw->topology < TRIANGLES ? 2 : 3;
    for (; batch->instance < max_u32(draw->instances, 1); batch->instance++)
        draw_instance(pipeline);
}
