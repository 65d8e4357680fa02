/* Images and their sampling, by the rules of Vulkan, for any vendor's descriptors. */
#ifndef SIM_GRAPHICS_SAMPLER_H
#define SIM_GRAPHICS_SAMPLER_H

#include "sim/graphics/texel.h"

enum { CUBE_FACES = 6 };

/* A view. Levels and layers that its functions take count from its first. */
typedef struct {
    uint8_t *bytes;
    lathe_image_layout layout;
    TexelFormat format;
    uint8_t swizzle[4];
    uint8_t axes;
    bool is_cube;
    uint32_t first_level, level_count, first_layer, layer_count, samples;
    float min_lod;
} Image;

typedef enum { /* as VkSamplerAddressMode */
               ADDRESS_REPEAT,
               ADDRESS_MIRROR,
               ADDRESS_CLAMP,
               ADDRESS_BORDER,
               ADDRESS_MIRROR_ONCE,
} AddressMode;

typedef enum { MIP_NONE, MIP_NEAREST, MIP_LINEAR } MipFilter;
typedef enum { BORDER_TRANSPARENT, BORDER_BLACK, BORDER_WHITE } Border;

typedef struct {
    bool magnifies_linearly, minifies_linearly, is_unnormalised, is_seamless;
    MipFilter mip_filter;
    AddressMode address_modes[3];
    Border border;
    unsigned compare_op;
    float bias, min_lod, max_lod;
} Sampler;

typedef struct {
    float position[3]; /* on a cube's face, from 0 to 1 */
    int32_t layer;     /* of a cube array, which cube */
    unsigned face;
    int32_t offsets[3];
    float lod, min_lod; /* `lod` has the shader's bias, and not the sampler's */
    bool compares;
    float reference;
} SamplePoint;

/* NULL out of bounds. `z` is a slice or a layer. */
uint8_t *image_locate(const Image *image, uint32_t level, uint32_t x, uint32_t y, uint32_t z,
                      uint32_t sample);

/* Swizzled; NULL gives what a texel of zeros does. */
Texel image_read(const Image *image, const uint8_t *bytes);

/* Before any bias, from the change of the position along the screen's axes. */
float image_lod(const Image *image, const float along_x[3], const float along_y[3]);

/* The same from a quad's first pixel, the one on its right and the one below, which it may move. */
float image_quad_lod(const Image *image, SamplePoint points[3]);

/* Each axis of a level, then the layers; the count of levels is last. Zeros for no such level. */
Texel image_size(const Image *image, uint32_t level);

/* Turns a position that is a direction into a face and a place on it. */
void cube_choose_face(SamplePoint *point);

/* With the sampler's bias and every limit. */
float sampler_level(const Image *image, const Sampler *sampler, const SamplePoint *point);

Texel sampler_sample(const Image *image, const Sampler *sampler, const SamplePoint *point);
Texel sampler_gather(const Image *image, const Sampler *sampler, const SamplePoint *point,
                     unsigned component);

#endif
