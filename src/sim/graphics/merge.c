/* The depth test, blending, and the writes to the attachments. */
#include <math.h>

#include "base/bits.h"
#include "sim/graphics/pipeline.h"

/* VkBlendFactor. Each odd one up to the constants is one minus the one before it, and so is each
 * even one after SATURATED_ALPHA. */
enum {
    FACTOR_ZERO = 0,
    SOURCE_COLOUR = 2,
    DESTINATION_COLOUR = 4,
    SOURCE_ALPHA = 6,
    DESTINATION_ALPHA = 8,
    CONSTANT_COLOUR = 10,
    CONSTANT_ALPHA = 12,
    SATURATED_ALPHA = 14,
    SECOND_COLOUR = 15,
    SECOND_ALPHA = 17,
};
enum { BLEND_ADD, BLEND_SUBTRACT, BLEND_REVERSE_SUBTRACT, BLEND_MIN };
enum { ALPHA = 3, ALL_COMPONENTS = 15 };

typedef struct {
    Texel source, second, destination, constant;
} Operands;

static uint8_t *locate(const Attachment *attachment, const Quad *quad, unsigned pixel,
                       unsigned sample)
{
    size_t x = quad->x + pixel % 2, y = quad->y + pixel / 2;
    return attachment->bytes + y * attachment->row_pitch + x * attachment->texel_pitch +
           sample * attachment->sample_pitch;
}

static bool passes_depth(const Pipeline *pipeline, uint8_t *bytes, double depth)
{
    const lathe_viewport *viewport = &pipeline->viewport;
    TexelFormat format = pipeline->depth.format;
    Texel texel = {.f = {(float)clamp_real(depth, fminf(viewport->min_depth, viewport->max_depth),
                                           fmaxf(viewport->min_depth, viewport->max_depth))}};
    uint8_t rounded[sizeof texel];
    texel_write(format, &texel, rounded);
    bool passes = compare_holds(pipeline->draw->depth.compare_op, texel_read(format, rounded).f[0],
                                texel_read(format, bytes).f[0]);
    if (passes && pipeline->draw->depth.writes)
        texel_write(format, &texel, bytes);
    return passes;
}

void merge_test_depth(const Pipeline *pipeline, Quad *quad, const Fragment *fragments)
{
    for (unsigned pixel = 0; pixel < QUAD_PIXELS && pipeline->depth.bytes; pixel++) {
        for (unsigned left = quad->coverage[pixel]; left; left &= left - 1) {
            unsigned sample = lowest_bit(left), x = quad->x + pixel % 2, y = quad->y + pixel / 2;
            const uint8_t *at = raster_sample_position(pipeline->samples, sample);
            double depth =
                fragments && pipeline->shaders.writes_depth
                    ? fragments[pixel].depth
                    : plane_at(quad->primitive->depth, x + at[0] / 16.0, y + at[1] / 16.0);
            if (!passes_depth(pipeline, locate(&pipeline->depth, quad, pixel, sample), depth))
                quad->coverage[pixel] &= (uint8_t) ~(1U << sample);
        }
    }
}

static float blend_factor(const Operands *operands, uint32_t factor, unsigned component)
{
    bool is_inverted = factor % 2 == (factor <= SATURATED_ALPHA);
    float value;
    switch (factor - is_inverted) {
    case FACTOR_ZERO: value = 0; break;
    case SOURCE_COLOUR: value = operands->source.f[component]; break;
    case DESTINATION_COLOUR: value = operands->destination.f[component]; break;
    case SOURCE_ALPHA: value = operands->source.f[ALPHA]; break;
    case DESTINATION_ALPHA: value = operands->destination.f[ALPHA]; break;
    case CONSTANT_COLOUR: value = operands->constant.f[component]; break;
    case CONSTANT_ALPHA: value = operands->constant.f[ALPHA]; break;
    case SECOND_COLOUR: value = operands->second.f[component]; break;
    case SECOND_ALPHA: value = operands->second.f[ALPHA]; break;
    default:
        return component == ALPHA
                   ? 1
                   : fminf(operands->source.f[ALPHA], 1 - operands->destination.f[ALPHA]);
    }
    return is_inverted ? 1 - value : value;
}

static float blend_component(const Operands *operands, lathe_blend blend, unsigned component)
{
    float source = operands->source.f[component], destination = operands->destination.f[component];
    if (blend.op >= BLEND_MIN)
        return blend.op == BLEND_MIN ? fminf(source, destination) : fmaxf(source, destination);
    source *= blend_factor(operands, blend.source, component);
    destination *= blend_factor(operands, blend.destination, component);
    return blend.op == BLEND_ADD        ? source + destination
           : blend.op == BLEND_SUBTRACT ? source - destination
                                        : destination - source;
}

static Texel clamp_to_format(TexelFormat format, Texel texel)
{
    for (unsigned i = 0; i < 4 && format.number != TEXEL_FLOAT; i++)
        texel.f[i] = (float)clamp_real(texel.f[i], format.number == TEXEL_SNORM ? -1 : 0, 1);
    return texel;
}

static Texel blend(const Pipeline *pipeline, unsigned index, const Fragment *fragment, Texel old)
{
    const lathe_color_target *target = &pipeline->draw->colors[index];
    TexelFormat format = pipeline->colours[index].format;
    Texel constant, result;
    memcpy(constant.f, pipeline->draw->blend_constants, sizeof constant);
    Operands operands = {clamp_to_format(format, fragment->colours[index]),
                         clamp_to_format(format, fragment->colours[1]), old,
                         clamp_to_format(format, constant)};
    for (unsigned i = 0; i < 4; i++)
        result.f[i] = blend_component(&operands, i == ALPHA ? target->alpha : target->color, i);
    return result;
}

static void write_colour(const Pipeline *pipeline, unsigned index, unsigned written,
                         const Fragment *fragment, uint8_t *bytes)
{
    TexelFormat format = pipeline->colours[index].format;
    bool blends = pipeline->draw->colors[index].blends && !texel_is_integer(format);
    Texel colour = fragment->colours[index];
    if (blends || written != ALL_COMPONENTS) {
        Texel old = texel_read(format, bytes);
        colour = blends ? blend(pipeline, index, fragment, old) : colour;
        for (unsigned i = 0; i < 4; i++)
            colour.u[i] = written >> i & 1 ? colour.u[i] : old.u[i];
    }
    texel_write(format, &colour, bytes);
}

/* A sample that starts as the one before it did also ends so. */
static void write_samples(const Pipeline *pipeline, unsigned index, unsigned written,
                          const Quad *quad, unsigned pixel, const Fragment *fragment)
{
    const Attachment *attachment = &pipeline->colours[index];
    size_t size = texel_shapes[attachment->format.packing].bytes;
    uint8_t before[sizeof(Texel)];
    const uint8_t *after = NULL;
    for (unsigned left = quad->coverage[pixel]; left; left &= left - 1) {
        uint8_t *bytes = locate(attachment, quad, pixel, lowest_bit(left));
        if (after && !memcmp(bytes, before, size)) {
            memmove(bytes, after, size);
            continue;
        }
        memcpy(before, bytes, size);
        write_colour(pipeline, index, written, fragment, bytes);
        after = bytes;
    }
}

void merge_quad(const Pipeline *pipeline, Quad *quad, const Fragment *fragments)
{
    for (unsigned pixel = 0; pixel < QUAD_PIXELS; pixel++)
        quad->coverage[pixel] &= (uint8_t)fragments[pixel].sample_mask;
    if (!pipeline->shaders.has_early_tests)
        merge_test_depth(pipeline, quad, fragments);
    uint32_t components = pipeline->shaders.written_components;
    for (unsigned index = 0; components; index++, components >>= 4) {
        const Attachment *attachment = &pipeline->colours[index];
        unsigned written =
            components & ~pipeline->draw->colors[index].kept_components & ALL_COMPONENTS;
        for (unsigned pixel = 0; pixel < QUAD_PIXELS && written && attachment->bytes; pixel++)
            write_samples(pipeline, index, written, quad, pixel, &fragments[pixel]);
    }
}
