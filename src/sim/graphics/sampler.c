/* Filters have eight bits of sub-texel precision, as GPUs report, and are never anisotropic. */
#include "sim/graphics/sampler.h"

#include <math.h>

enum { SUBTEXELS = 256, FARTHEST = 1 << 30 };

uint8_t *image_locate(const Image *image, uint32_t level, uint32_t x, uint32_t y, uint32_t z,
                      uint32_t sample)
{
    if (level >= image->level_count || sample >= image->samples)
        return NULL;
    const lathe_image_level *mip = &image->layout.levels[image->first_level + level];
    if (x >= mip->width || y >= mip->height ||
        z >= (image->axes == 3 ? mip->depth : image->layer_count))
        return NULL;
    return image->bytes + mip->offset + (image->first_layer + z) * image->layout.layer_pitch +
           (size_t)y * mip->row_pitch + (size_t)x * image->layout.texel_pitch +
           sample * image->layout.sample_pitch;
}

Texel image_read(const Image *image, const uint8_t *bytes)
{
    Texel texel = bytes ? texel_read(image->format, bytes) : (Texel){0};
    return texel_swizzle(image->format, image->swizzle, texel);
}

Texel image_size(const Image *image, uint32_t level)
{
    Texel size = {.u = {0, 0, 0, image->level_count}};
    if (level >= image->level_count)
        return size;
    const lathe_image_level *mip = &image->layout.levels[image->first_level + level];
    size.u[0] = mip->width;
    size.u[1] = image->axes == 1 ? image->layer_count : mip->height;
    size.u[2] = image->axes == 3 ? mip->depth : image->axes == 2 ? image->layer_count : 1;
    return size;
}

static int32_t extent(const Image *image, uint32_t level, unsigned axis)
{
    const lathe_image_level *mip = &image->layout.levels[image->first_level + level];
    return (int32_t)(axis == 0 ? mip->width : axis == 1 ? mip->height : mip->depth);
}

float image_lod(const Image *image, const float along_x[3], const float along_y[3])
{
    double x = 0, y = 0;
    for (unsigned axis = 0; axis < image->axes; axis++) {
        double size = extent(image, 0, axis);
        x += along_x[axis] * size * along_x[axis] * size;
        y += along_y[axis] * size * along_y[axis] * size;
    }
    return (float)(log2(fmax(x, y)) / 2);
}

/* ---- Cubes ---- */

/* The axes that s and t run along on each face, and their signs. A face's own axis is face / 2. */
static const struct {
    int8_t axes[2], signs[2];
} faces[CUBE_FACES] = {{{2, 1}, {-1, -1}}, {{2, 1}, {1, -1}}, {{0, 2}, {1, 1}},
                       {{0, 2}, {1, -1}},  {{0, 1}, {1, -1}}, {{0, 1}, {-1, -1}}};

static void cube_direction(unsigned face, const float position[2], double direction[3])
{
    direction[face / 2] = face % 2 ? -1 : 1;
    for (unsigned i = 0; i < 2; i++)
        direction[faces[face].axes[i]] = faces[face].signs[i] * (2.0 * position[i] - 1);
}

static void cube_place(unsigned face, const double direction[3], float position[2])
{
    for (unsigned i = 0; i < 2; i++) {
        double across = faces[face].signs[i] * direction[faces[face].axes[i]];
        position[i] = (float)(across / fabs(direction[face / 2]) / 2 + 0.5);
    }
}

/* Where a point of one face lies in the plane of another. */
static void cube_move_to_face(unsigned from, unsigned to, float position[2])
{
    double direction[3];
    cube_direction(from, position, direction);
    cube_place(to, direction, position);
}

void cube_choose_face(SamplePoint *point)
{
    double direction[] = {point->position[0], point->position[1], point->position[2]};
    unsigned major = fabs(direction[1]) >= fabs(direction[0]);
    major = fabs(direction[2]) >= fabs(direction[major]) ? 2 : major;
    point->face = 2 * major + (direction[major] < 0);
    cube_place(point->face, direction, point->position);
}

float image_quad_lod(const Image *image, SamplePoint points[3])
{
    float changes[2][3];
    for (unsigned i = 0; i < 2; i++) {
        SamplePoint *other = &points[i + 1];
        if (other->face != points[0].face)
            cube_move_to_face(other->face, points[0].face, other->position);
        for (unsigned axis = 0; axis < 3; axis++)
            changes[i][axis] = other->position[axis] - points[0].position[axis];
    }
    return image_lod(image, changes[0], changes[1]);
}

/* Moves a texel that lies beyond an edge of its face along `axis` to the next face. */
static unsigned cross_edge(unsigned face, unsigned axis, int32_t size, int32_t texel[2])
{
    bool is_negative = (texel[axis] < 0) != (faces[face].signs[axis] < 0);
    unsigned next = 2U * (unsigned)faces[face].axes[axis] + is_negative;
    float position[2];
    for (unsigned i = 0; i < 2; i++)
        position[i] = i == axis ? (float)(texel[i] >= 0) : ((float)texel[i] + 0.5F) / (float)size;
    cube_move_to_face(face, next, position);
    for (unsigned i = 0; i < 2; i++)
        texel[i] = (int32_t)clamp_real((double)position[i] * size, 0, size - 1);
    return next;
}

/* ---- Texels ---- */

typedef struct {
    const Image *image;
    const Sampler *sampler;
    const SamplePoint *point;
    uint32_t level;
    bool is_linear;
} Lookup;

/* Negative for the border. */
static int32_t wrap(AddressMode mode, int32_t index, int32_t size)
{
    if (index >= 0 && index < size)
        return index;
    switch (mode) {
    case ADDRESS_REPEAT: return (index % size + size) % size;
    case ADDRESS_MIRROR:
        index = (index % (2 * size) + 2 * size) % (2 * size);
        return index < size ? index : 2 * size - 1 - index;
    case ADDRESS_BORDER: return -1;
    case ADDRESS_MIRROR_ONCE: index = index < 0 ? -1 - index : index; break;
    default: break;
    }
    return index < 0 ? 0 : index < size ? index : size - 1;
}

static Texel border_texel(const Lookup *lookup)
{
    uint32_t one = texel_one(lookup->image->format);
    uint32_t colour = lookup->sampler->border == BORDER_WHITE ? one : 0;
    return (Texel){.u = {colour, colour, colour, lookup->sampler->border ? one : 0}};
}

static Texel finish_texel(const Lookup *lookup, Texel texel)
{
    const Image *image = lookup->image;
    if (lookup->point->compares) {
        float reference = lookup->point->reference;
        if (image->format.number == TEXEL_UNORM)
            reference = (float)clamp_real(reference, 0, 1);
        texel.f[0] = compare_holds(lookup->sampler->compare_op, reference, texel.f[0]);
    }
    return texel_swizzle(image->format, image->swizzle, texel);
}

static Texel texel_at(const Lookup *lookup, int32_t x, int32_t y, uint32_t z)
{
    const uint8_t *bytes =
        image_locate(lookup->image, lookup->level, (uint32_t)x, (uint32_t)y, z, 0);
    return finish_texel(lookup,
                        bytes ? texel_read(lookup->image->format, bytes) : border_texel(lookup));
}

static void accumulate(Texel *sum, Texel texel, float weight)
{
    for (unsigned i = 0; i < 4; i++)
        sum->f[i] += weight * texel.f[i];
}

/* Beyond a corner there is no texel, and the three that meet there stand in for it. */
static Texel cube_texel(const Lookup *lookup, const int32_t index[2])
{
    int32_t size = extent(lookup->image, lookup->level, 0);
    int32_t cubes = (int32_t)(lookup->image->layer_count / CUBE_FACES);
    uint32_t first = CUBE_FACES * (uint32_t)wrap(ADDRESS_CLAMP, lookup->point->layer, cubes);
    unsigned face = lookup->point->face, found = 0;
    int32_t inside[] = {wrap(ADDRESS_CLAMP, index[0], size), wrap(ADDRESS_CLAMP, index[1], size)};
    Texel texels[3];
    for (unsigned axis = 0; axis < 2 && lookup->is_linear && lookup->sampler->is_seamless; axis++) {
        if (inside[axis] == index[axis])
            continue;
        int32_t moved[] = {inside[0], inside[1]};
        moved[axis] = index[axis];
        unsigned next = cross_edge(face, axis, size, moved);
        texels[found++] = texel_at(lookup, moved[0], moved[1], first + next);
    }
    if (found == 1)
        return texels[0];
    Texel mean = {0};
    texels[2] = texel_at(lookup, inside[0], inside[1], first + face);
    if (!found || texel_is_integer(lookup->image->format))
        return texels[2];
    for (unsigned i = 0; i < 3; i++)
        accumulate(&mean, texels[i], 1.0F / 3);
    return mean;
}

/* Bit i of `corner` picks the second texel along axis i. */
static Texel corner_texel(const Lookup *lookup, const int32_t first[3], unsigned corner)
{
    const Image *image = lookup->image;
    int32_t index[3] = {0, 0,
                        wrap(ADDRESS_CLAMP, lookup->point->layer, (int32_t)image->layer_count)};
    for (unsigned axis = 0; axis < image->axes; axis++) {
        index[axis] = first[axis] + (int32_t)(corner >> axis & 1);
        if (!image->is_cube)
            index[axis] = wrap(lookup->sampler->address_modes[axis], index[axis],
                               extent(image, lookup->level, axis));
    }
    return image->is_cube ? cube_texel(lookup, index)
                          : texel_at(lookup, index[0], index[1], (uint32_t)index[2]);
}

/* ---- Filters ---- */

static void find_footprint(const Lookup *lookup, int32_t first[3], float fractions[3])
{
    for (unsigned axis = 0; axis < lookup->image->axes; axis++) {
        double at = lookup->point->position[axis];
        at *= lookup->sampler->is_unnormalised ? 1 : extent(lookup->image, lookup->level, axis);
        at = isnan(at) ? 0 : clamp_real(at, -FARTHEST, FARTHEST);
        if (lookup->is_linear)
            at = round((at - 0.5) * SUBTEXELS) / SUBTEXELS;
        first[axis] = (int32_t)floor(at) + lookup->point->offsets[axis];
        fractions[axis] = (float)(at - floor(at));
    }
}

static Texel filter_level(const Lookup *lookup)
{
    int32_t first[3] = {0};
    float fractions[3] = {0};
    find_footprint(lookup, first, fractions);
    if (!lookup->is_linear)
        return corner_texel(lookup, first, 0);
    Texel sum = {0};
    for (unsigned corner = 0; corner < 1U << lookup->image->axes; corner++) {
        float weight = 1;
        for (unsigned axis = 0; axis < 3; axis++)
            weight *= corner >> axis & 1 ? fractions[axis] : 1 - fractions[axis];
        if (weight > 0)
            accumulate(&sum, corner_texel(lookup, first, corner), weight);
    }
    return sum;
}

static float limited_lod(const Sampler *sampler, const SamplePoint *point)
{
    return fminf(fmaxf(point->lod + sampler->bias, fmaxf(sampler->min_lod, point->min_lod)),
                 sampler->max_lod);
}

float sampler_level(const Image *image, const Sampler *sampler, const SamplePoint *point)
{
    float lod = sampler->mip_filter == MIP_NONE ? 0 : limited_lod(sampler, point);
    lod = (float)clamp_real(fmaxf(lod, image->min_lod), 0, image->level_count - 1);
    return sampler->mip_filter == MIP_LINEAR ? lod : ceilf(lod + 0.5F) - 1;
}

Texel sampler_sample(const Image *image, const Sampler *sampler, const SamplePoint *point)
{
    float level = sampler_level(image, sampler, point), fraction = level - floorf(level);
    bool filters = !texel_is_integer(image->format);
    bool is_linear =
        limited_lod(sampler, point) > 0 ? sampler->minifies_linearly : sampler->magnifies_linearly;
    Lookup lookup = {image, sampler, point, (uint32_t)level, filters && is_linear};
    Texel finer = filter_level(&lookup), sum = {0};
    if (!filters || fraction == 0)
        return finer;
    lookup.level++;
    accumulate(&sum, finer, 1 - fraction);
    accumulate(&sum, filter_level(&lookup), fraction);
    return sum;
}

Texel sampler_gather(const Image *image, const Sampler *sampler, const SamplePoint *point,
                     unsigned component)
{
    static const unsigned corners[] = {2, 3, 1, 0};
    Lookup lookup = {image, sampler, point, (uint32_t)sampler_level(image, sampler, point), true};
    int32_t first[3] = {0};
    float fractions[3];
    find_footprint(&lookup, first, fractions);
    Texel result;
    for (unsigned i = 0; i < 4; i++)
        result.u[i] = corner_texel(&lookup, first, corners[i]).u[component];
    return result;
}
