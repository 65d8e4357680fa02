/* Turns a primitive into quads. Clipping and snapping decide coverage alone: interpolation uses the
 * primitive's own corners, in homogeneous coordinates, and so is the same with or without them. */
#include <math.h>

#include "base/bits.h"
#include "sim/graphics/pipeline.h"

enum {
    SUBPIXELS = 256,
    GUARD_BAND = 16, /* in viewports; within it, x and y need only the scissor */
    VOLUME_PLANES = 6,
    MAX_CORNERS = 3 + VOLUME_PLANES + MAX_DISTANCES,
    CULL_FRONT = 1,
    CULL_BACK = 2,
    MAX_POINT_SIZE = 8192,
};

typedef struct {
    double values[VERTEX_VALUES]; /* after the viewport, x, y and z are the screen's times w */
} Corner;

typedef struct {
    Corner corners[MAX_CORNERS];
    unsigned count;
} Polygon;

typedef struct {
    int64_t x, y;
} Point; /* in subpixels */

const uint8_t *raster_sample_position(unsigned samples, unsigned sample)
{
    static const uint8_t positions[2 * MAX_SAMPLES - 1][2] = {
        {8, 8},  {12, 12}, {4, 4}, {6, 2},  {14, 6}, {2, 10},  {10, 14}, {9, 5},
        {7, 11}, {13, 9},  {5, 3}, {3, 13}, {1, 7},  {11, 15}, {15, 1}};
    return positions[samples - 1 + sample];
}

/* ---- Clipping ---- */

/* Negative outside. */
static double distance_to(const Corner *corner, unsigned plane)
{
    const double *values = corner->values;
    if (plane >= VOLUME_PLANES)
        return values[VERTEX_DISTANCES + plane - VOLUME_PLANES];
    double value = values[plane / 2], w = values[VERTEX_W];
    if (plane / 2 == VERTEX_Z)
        return plane % 2 ? w - value : value;
    return GUARD_BAND * w + (plane % 2 ? -value : value);
}

/* Always from the inside out, so that two triangles cut their common edge at the same place. */
static Corner cut_edge(const Corner *inside, const Corner *outside, unsigned plane)
{
    double near = distance_to(inside, plane), part = near / (near - distance_to(outside, plane));
    Corner corner;
    for (unsigned i = 0; i < VERTEX_VALUES; i++)
        corner.values[i] = inside->values[i] + part * (outside->values[i] - inside->values[i]);
    return corner;
}

static void clip_to_plane(Polygon *polygon, unsigned plane)
{
    Corner kept[2 * MAX_CORNERS];
    unsigned count = 0;
    for (unsigned i = 0; i < polygon->count; i++) {
        const Corner *a = &polygon->corners[i], *b = &polygon->corners[(i + 1) % polygon->count];
        bool is_inside = distance_to(a, plane) >= 0, closes_line = polygon->count == 2 && i == 1;
        if (is_inside)
            kept[count++] = *a;
        if (is_inside != (distance_to(b, plane) >= 0) && !closes_line)
            kept[count++] = is_inside ? cut_edge(a, b, plane) : cut_edge(b, a, plane);
    }
    polygon->count = min_u32(count, MAX_CORNERS);
    memcpy(polygon->corners, kept, polygon->count * sizeof *kept);
}

static bool is_culled_by_distance(const Polygon *polygon, unsigned mask)
{
    for (unsigned i = 0; i < polygon->count; i++)
        for (unsigned distance = 0; distance < MAX_DISTANCES; distance++)
            if (!(polygon->corners[i].values[VERTEX_DISTANCES + distance] < 0))
                mask &= ~(1U << distance);
    return mask;
}

/* Fails if nothing is left that has a place on the screen. */
static bool clip(const Batch *batch, Polygon *polygon)
{
    if (is_culled_by_distance(polygon, batch->cull_mask))
        return false;
    for (unsigned plane = 0; plane < VOLUME_PLANES + MAX_DISTANCES; plane++)
        if (plane < VOLUME_PLANES || batch->clip_mask >> (plane - VOLUME_PLANES) & 1)
            clip_to_plane(polygon, plane);
    for (unsigned i = 0; i < polygon->count; i++) {
        const double *values = polygon->corners[i].values;
        if (!(fabs(values[VERTEX_X] / values[VERTEX_W]) <= 2 * GUARD_BAND &&
              fabs(values[VERTEX_Y] / values[VERTEX_W]) <= 2 * GUARD_BAND))
            return false;
    }
    return polygon->count >= batch->corners;
}

static void apply_viewport(const lathe_viewport *viewport, Polygon *polygon)
{
    for (unsigned i = 0; i < polygon->count; i++) {
        double *values = polygon->corners[i].values, w = values[VERTEX_W];
        values[VERTEX_X] = (values[VERTEX_X] + w) * viewport->width / 2 + w * viewport->x;
        values[VERTEX_Y] = (values[VERTEX_Y] + w) * viewport->height / 2 + w * viewport->y;
        values[VERTEX_Z] = values[VERTEX_Z] * ((double)viewport->max_depth - viewport->min_depth) +
                           w * viewport->min_depth;
    }
}

/* ---- Interpolation ---- */

/* Inverts the matrix of the corners' x, y and w. Returns its determinant. */
static double set_planes(Primitive *primitive, const Corner corners[3])
{
    Plane *weights = primitive->weights;
    for (unsigned i = 0; i < 3; i++) {
        const double *a = corners[(i + 1) % 3].values, *b = corners[(i + 2) % 3].values;
        weights[i] = (Plane){a[VERTEX_Y] * b[VERTEX_W] - a[VERTEX_W] * b[VERTEX_Y],
                             a[VERTEX_W] * b[VERTEX_X] - a[VERTEX_X] * b[VERTEX_W],
                             a[VERTEX_X] * b[VERTEX_Y] - a[VERTEX_Y] * b[VERTEX_X]};
    }
    const double *first = corners[0].values;
    double determinant = weights[0].x * first[VERTEX_X] + weights[0].y * first[VERTEX_Y] +
                         weights[0].constant * first[VERTEX_W];
    primitive->depth = (Plane){0};
    for (unsigned i = 0; i < 3; i++) {
        double z = corners[i].values[VERTEX_Z];
        weights[i] = (Plane){weights[i].x / determinant, weights[i].y / determinant,
                             weights[i].constant / determinant};
        primitive->w[i] = corners[i].values[VERTEX_W];
        primitive->depth.x += weights[i].x * z;
        primitive->depth.y += weights[i].y * z;
        primitive->depth.constant += weights[i].constant * z;
    }
    return determinant;
}

Place raster_place(const lathe_draw *draw, const Quad *quad, unsigned pixel, Site site)
{
    unsigned samples = max_u32(draw->samples, 1), covered = quad->pixel_coverage[pixel];
    unsigned x = quad->x + pixel % 2, y = quad->y + pixel / 2;
    bool is_partial = covered && covered != low_mask(samples);
    if (site == SITE_CENTRE || (site == SITE_CENTROID && !is_partial))
        return (Place){x + 0.5, y + 0.5};
    const uint8_t *at =
        raster_sample_position(samples, site == SITE_SAMPLE ? quad->sample : lowest_bit(covered));
    return (Place){x + at[0] / 16.0, y + at[1] / 16.0};
}

double raster_w(const Primitive *primitive, Place at)
{
    double sum = 0;
    for (unsigned i = 0; i < 3; i++)
        sum += plane_at(primitive->weights[i], at.x, at.y);
    return 1 / sum;
}

double raster_weight(const Primitive *primitive, Place at, unsigned corner, bool has_perspective)
{
    return plane_at(primitive->weights[corner], at.x, at.y) *
           (has_perspective ? raster_w(primitive, at) : primitive->w[corner]);
}

/* ---- Coverage ---- */

static double on_screen(const Corner *corner, unsigned axis)
{
    return corner->values[axis] / corner->values[VERTEX_W];
}

static Point snap(const Corner *corner)
{
    return (Point){llrint(on_screen(corner, VERTEX_X) * SUBPIXELS),
                   llrint(on_screen(corner, VERTEX_Y) * SUBPIXELS)};
}

/* Positive inside; on the edge itself, only for a top or a left one. */
typedef struct {
    int64_t x, y, constant;
} Edge;

static Edge make_edge(Point from, Point to)
{
    Edge edge = {from.y - to.y, to.x - from.x, 0};
    bool owns_its_points = edge.x > 0 || (edge.x == 0 && edge.y > 0);
    edge.constant = owns_its_points - edge.x * from.x - edge.y * from.y;
    return edge;
}

static uint8_t cover_pixel(const Edge edges[3], unsigned samples, int64_t x, int64_t y)
{
    unsigned coverage = 0;
    for (unsigned sample = 0; sample < samples; sample++) {
        const uint8_t *position = raster_sample_position(samples, sample);
        int64_t at_x = (16 * x + position[0]) * (SUBPIXELS / 16);
        int64_t at_y = (16 * y + position[1]) * (SUBPIXELS / 16);
        bool is_inside = true;
        for (unsigned i = 0; i < 3; i++)
            is_inside &= edges[i].x * at_x + edges[i].y * at_y + edges[i].constant > 0;
        coverage |= (unsigned)is_inside << sample;
    }
    return (uint8_t)coverage;
}

typedef struct {
    uint32_t first, end;
} Span;

/* The pixels along one axis that the triangle, the viewport and the framebuffer share. */
static Span find_span(int64_t a, int64_t b, int64_t c, double start, double size, uint32_t limit)
{
    double least = fmin((double)a, fmin((double)b, (double)c)) / SUBPIXELS;
    double most = fmax((double)a, fmax((double)b, (double)c)) / SUBPIXELS;
    double first = fmax(floor(least), ceil(fmin(start, start + size) - 0.5));
    double end = fmin(ceil(most), ceil(fmax(start, start + size) - 0.5));
    return (Span){(uint32_t)clamp_real(first, 0, limit), (uint32_t)clamp_real(end, 0, limit)};
}

static void fill_triangle(Pipeline *pipeline, const Primitive *primitive, Point a, Point b, Point c)
{
    const lathe_viewport *viewport = &pipeline->viewport;
    bool is_clockwise = (b.x - a.x) * (c.y - a.y) > (b.y - a.y) * (c.x - a.x);
    Point second = is_clockwise ? b : c, third = is_clockwise ? c : b;
    Edge edges[] = {make_edge(a, second), make_edge(second, third), make_edge(third, a)};
    Span columns = find_span(a.x, b.x, c.x, viewport->x, viewport->width, pipeline->draw->width);
    Span rows = find_span(a.y, b.y, c.y, viewport->y, viewport->height, pipeline->draw->height);
    Quad quad = {.primitive = primitive};
    for (quad.y = rows.first & ~1U; quad.y < rows.end; quad.y += 2) {
        for (quad.x = columns.first & ~1U; quad.x < columns.end; quad.x += 2) {
            uint8_t any = 0;
            for (unsigned i = 0; i < QUAD_PIXELS; i++) {
                uint32_t x = quad.x + i % 2, y = quad.y + i / 2;
                bool is_in_span =
                    x >= columns.first && x < columns.end && y >= rows.first && y < rows.end;
                any |= quad.coverage[i] =
                    is_in_span ? cover_pixel(edges, pipeline->samples, x, y) : 0;
            }
            if (any)
                pipeline_add_quad(pipeline, quad);
        }
    }
}

/* ---- Primitives ---- */

static Corner moved(Corner corner, double x, double y)
{
    corner.values[VERTEX_X] += x * corner.values[VERTEX_W];
    corner.values[VERTEX_Y] += y * corner.values[VERTEX_W];
    return corner;
}

static void widen_point(Polygon *whole, Polygon *clipped, double size)
{
    Corner first = moved(whole->corners[0], -size / 2, -size / 2);
    Corner right = moved(first, size, 0), below = moved(first, 0, size);
    *whole = (Polygon){{first, right, below}, 3};
    *clipped = (Polygon){{first, right, moved(first, size, size), below}, 4};
}

/* To a rectangle one pixel wide. */
static void widen_line(Polygon *whole, Polygon *clipped)
{
    Corner a = clipped->corners[0], b = clipped->corners[1];
    double x = on_screen(&a, VERTEX_Y) - on_screen(&b, VERTEX_Y);
    double y = on_screen(&b, VERTEX_X) - on_screen(&a, VERTEX_X);
    double scale = x == 0 && y == 0 ? 0 : 0.5 / hypot(x, y);
    x *= scale;
    y *= scale;
    whole->corners[2] = moved(whole->corners[0], x, y);
    *clipped = (Polygon){{moved(a, x, y), moved(b, x, y), moved(b, -x, -y), moved(a, -x, -y)}, 4};
}

void raster_primitive(Pipeline *pipeline, unsigned index)
{
    const Batch *batch = &pipeline->batch;
    Primitive *primitive = &pipeline->primitives[index];
    const Vertex *provoking = &batch->vertices[batch->primitives[index][0]];
    Polygon whole = {.count = batch->corners};
    for (unsigned i = 0; i < 3; i++) {
        primitive->vertices[i] = batch->primitives[index][i < batch->corners ? i : 0];
        for (unsigned value = 0; value < VERTEX_VALUES; value++)
            whole.corners[i].values[value] = batch->vertices[primitive->vertices[i]].values[value];
    }
    Polygon clipped = whole;
    if (!clip(batch, &clipped))
        return;
    apply_viewport(&pipeline->viewport, &whole);
    apply_viewport(&pipeline->viewport, &clipped);
    if (batch->corners == 1)
        widen_point(&whole, &clipped, clamp_real(provoking->point_size, 0, MAX_POINT_SIZE));
    else if (batch->corners == 2)
        widen_line(&whole, &clipped);
    double determinant = set_planes(primitive, whole.corners);
    bool is_triangle = batch->corners == 3;
    primitive->is_front = !is_triangle || (determinant > 0) == (pipeline->draw->front_face != 0);
    primitive->id = batch->first_primitive + index;
    primitive->layer = provoking->layer;
    if (!isnormal(determinant) ||
        (is_triangle && pipeline->draw->cull_mode & (primitive->is_front ? CULL_FRONT : CULL_BACK)))
        return;
    for (unsigned i = 2; i < clipped.count; i++)
        fill_triangle(pipeline, primitive, snap(&clipped.corners[0]), snap(&clipped.corners[i - 1]),
                      snap(&clipped.corners[i]));
}
