/* The fixed functions of a draw, by the rules of Vulkan. A vendor's front end runs the shaders.
 *
 * Vertices are shaded in batches. Every fragment of a batch is finished before the next begins. */
#ifndef SIM_GRAPHICS_PIPELINE_H
#define SIM_GRAPHICS_PIPELINE_H

#include "base/context.h"
#include "sim/graphics/texel.h"
#include "sim/memory.h"

enum { BATCH_LIMIT = 128, MAX_DISTANCES = 8, MAX_SAMPLES = 8, QUAD_PIXELS = 4 };

/* The first members of a vertex are what the clipper interpolates. */
enum { VERTEX_X, VERTEX_Y, VERTEX_Z, VERTEX_W, VERTEX_DISTANCES };
enum { VERTEX_VALUES = VERTEX_DISTANCES + MAX_DISTANCES };

typedef struct {
    float values[VERTEX_VALUES];
    float point_size;
    uint32_t layer;
} Vertex;

typedef struct {
    uint32_t instance;        /* without the first instance */
    uint32_t first_primitive; /* counted from the instance's start */
    unsigned vertex_count, primitive_count;
    unsigned corners;                   /* of one primitive */
    uint32_t indices[BATCH_LIMIT];      /* of each vertex, without the first vertex */
    uint8_t primitives[BATCH_LIMIT][3]; /* the provoking vertex is the first */
    /* From the vertex shader: */
    Vertex vertices[BATCH_LIMIT];
    uint8_t clip_mask, cull_mask; /* of the distances */
} Batch;

/* A function of the framebuffer's x and y. */
typedef struct {
    double x, y, constant;
} Plane;

/* A line and a point get made-up corners, which repeat the first vertex. The weights of a point's
 * last two are its point coordinates. */
typedef struct {
    uint8_t vertices[3];
    bool is_front;
    uint32_t id, layer;
    Plane weights[3]; /* of each corner, over w */
    double w[3];
    Plane depth;
} Primitive;

/* Two rows of two pixels, from an even x and y. */
typedef struct {
    const Primitive *primitive;
    uint32_t x, y;
    uint8_t sample;                /* the one that it is shaded for, if it is shaded for each */
    uint8_t coverage[QUAD_PIXELS]; /* a bit for each sample; none in a helper */
    uint8_t pixel_coverage[QUAD_PIXELS]; /* the same, before it is split by sample */
} Quad;

typedef enum { SITE_CENTRE, SITE_CENTROID, SITE_SAMPLE } Site;

/* In the framebuffer. */
typedef struct {
    double x, y;
} Place;

/* What a fragment shader leaves of one pixel. */
typedef struct {
    Texel colours[LATHE_MAX_COLOR_TARGETS]; /* the second is also that of dual-source blending */
    float depth;
    uint32_t sample_mask; /* zero if it is discarded */
} Fragment;

/* What the fixed functions need of a vendor's simulator. Each function is given `self`. */
typedef struct {
    void *self;
    unsigned wave_quads;
    uint32_t written_components; /* four bits for each colour */
    bool writes_depth, has_early_tests, is_per_sample;
    void (*shade_vertices)(void *self, Batch *batch);
    void (*shade_quads)(void *self, const Quad *quads, unsigned count, Fragment *fragments);
} Shaders;

typedef struct {
    uint8_t *bytes; /* NULL if there is none */
    TexelFormat format;
    size_t row_pitch, texel_pitch, sample_pitch;
} Attachment;

enum { MAX_WAVE_QUADS = 16 };

typedef struct {
    const lathe_draw *draw;
    Shaders shaders;
    lathe_viewport viewport;
    unsigned samples;
    Attachment colours[LATHE_MAX_COLOR_TARGETS], depth;
    Batch batch;
    Primitive primitives[BATCH_LIMIT];
    Quad quads[MAX_WAVE_QUADS]; /* that wait for a full wave */
    unsigned quad_count;
    Fragment fragments[MAX_WAVE_QUADS * QUAD_PIXELS];
} Pipeline;

static inline double plane_at(Plane plane, double x, double y)
{
    return plane.x * x + plane.y * y + plane.constant;
}

/* pipeline.c */
void pipeline_draw(Context *context, const SimMemory *memory, const lathe_draw *draw,
                   Shaders shaders);
/* Takes a quad that has some coverage. */
void pipeline_add_quad(Pipeline *pipeline, Quad quad);

/* raster.c */
void raster_primitive(Pipeline *pipeline, unsigned index);
/* From the pixel's upper left corner, in sixteenths. */
const uint8_t *raster_sample_position(unsigned samples, unsigned sample);
Place raster_place(const lathe_draw *draw, const Quad *quad, unsigned pixel, Site site);
/* The clip-space w at a place, and the part that one corner has in a varying there. */
double raster_w(const Primitive *primitive, Place at);
double raster_weight(const Primitive *primitive, Place at, unsigned corner, bool has_perspective);

/* merge.c. The first clears the coverage of samples that fail; `fragments` may be NULL. */
void merge_test_depth(const Pipeline *pipeline, Quad *quad, const Fragment *fragments);
void merge_quad(const Pipeline *pipeline, Quad *quad, const Fragment *fragments);

#endif
