/* Images and drawing on the simulator.
 *
 * Formats and most enumerations have Vulkan's numbers; a comment names the Vulkan type. Functions
 * that return false leave the cause in lathe_simulator_error.
 */
#ifndef LATHE_DRAW_H
#define LATHE_DRAW_H

#include "lathe/simulator.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Formats ---- */

/* The name lacks "VK_FORMAT_". Returns 0 for one that the simulator does not know. */
uint32_t lathe_format_named(const char *name);

/* Of one texel. Returns 0 for a format that the simulator does not know. */
uint32_t lathe_format_bytes(uint32_t format);

/* Red, green, blue and alpha: integers for UINT and SINT formats, floats for the others. */
typedef union {
    float f[4];
    uint32_t u[4];
    int32_t i[4];
} lathe_texel;

/* These do nothing for an unknown format. */
void lathe_format_pack(uint32_t format, const lathe_texel *texel, void *bytes);
void lathe_format_unpack(uint32_t format, const void *bytes, lathe_texel *texel);
bool lathe_format_is_integer(uint32_t format);

/* ---- Images ---- */

enum { LATHE_MAX_LEVELS = 15 };

/* VkImageViewType */
typedef enum {
    LATHE_IMAGE_1D,
    LATHE_IMAGE_2D,
    LATHE_IMAGE_3D,
    LATHE_IMAGE_CUBE,
    LATHE_IMAGE_1D_ARRAY,
    LATHE_IMAGE_2D_ARRAY,
    LATHE_IMAGE_CUBE_ARRAY,
} lathe_image_type;

/* Zero means 1 in each count. */
typedef struct {
    lathe_image_type type;
    uint32_t format; /* VkFormat */
    uint32_t width, height, depth;
    uint32_t layers; /* a cube has six */
    uint32_t levels, samples;
    uint64_t address; /* on the device, a multiple of 256; the layout does not depend on it */
} lathe_image;

typedef struct {
    uint64_t offset;
    uint32_t row_pitch, width, height, depth; /* `depth` counts layers or slices */
} lathe_image_level;

/* Sample s of texel x, y in layer or slice z of a level lies at
 *
 *     offset + z * layer_pitch + y * row_pitch + x * texel_pitch + s * sample_pitch
 */
typedef struct {
    uint64_t size, layer_pitch, sample_pitch;
    uint32_t texel_pitch;
    lathe_image_level levels[LATHE_MAX_LEVELS];
} lathe_image_layout;

/* The target's linear layout, which its descriptors imply. */
bool lathe_simulator_lay_out(lathe_simulator *simulator, const char *target,
                             const lathe_image *image, lathe_image_layout *layout);

/* ---- Descriptors, as the hardware reads them ---- */

typedef struct {
    uint32_t words[16];
    uint32_t size; /* in bytes */
} lathe_descriptor;

/* Zeros take the whole image. */
typedef struct {
    lathe_image image;
    uint32_t first_level, level_count, first_layer, layer_count;
    uint32_t components[4]; /* VkComponentSwizzle */
    bool is_storage;        /* a storage cube is described as an array of faces */
} lathe_image_view;

typedef struct {
    uint32_t mag_filter, min_filter; /* VkFilter */
    uint32_t mipmap_mode;            /* VkSamplerMipmapMode */
    uint32_t address_modes[3];       /* VkSamplerAddressMode */
    float lod_bias, min_lod, max_lod;
    uint32_t compare_op;   /* VkCompareOp, for instructions that compare */
    uint32_t border_color; /* VkBorderColor */
    bool unnormalized_coordinates;
} lathe_sampler;

/* A texel buffer, or a vertex buffer. */
typedef struct {
    uint64_t address;
    uint32_t size;   /* in bytes */
    uint32_t format; /* VkFormat; on Intel, 0 for a plain buffer in a table */
    uint32_t stride; /* 0 takes the format's size */
} lathe_buffer_view;

bool lathe_simulator_describe_image(lathe_simulator *simulator, const char *target,
                                    const lathe_image_view *view, lathe_descriptor *descriptor);
bool lathe_simulator_describe_sampler(lathe_simulator *simulator, const char *target,
                                      const lathe_sampler *sampler, lathe_descriptor *descriptor);
bool lathe_simulator_describe_buffer(lathe_simulator *simulator, const char *target,
                                     const lathe_buffer_view *view, lathe_descriptor *descriptor);

/* ---- Drawing ---- */

enum { LATHE_MAX_COLOR_TARGETS = 8 };

typedef struct {
    const void *object; /* as docs/abi.md describes; its header names the target */
    size_t object_size;
    const void *arguments;
    size_t argument_size;
} lathe_draw_stage;

/* One level and layer of an image, or any rows of texels; `address` is 0 for none. */
typedef struct {
    uint64_t address;
    uint32_t format;       /* VkFormat */
    uint32_t row_pitch;    /* 0 for rows with no gap */
    uint64_t sample_pitch; /* 0 if a pixel's samples stand side by side */
} lathe_attachment;

typedef struct {
    uint32_t source, destination; /* VkBlendFactor */
    uint32_t op;                  /* VkBlendOp */
} lathe_blend;

typedef struct {
    lathe_attachment attachment;
    bool blends;
    lathe_blend color, alpha;
    uint32_t kept_components; /* the inverse of a VkColorComponentFlags write mask */
} lathe_color_target;

typedef struct {
    lathe_attachment attachment; /* D16_UNORM or D32_SFLOAT */
    uint32_t compare_op;         /* VkCompareOp */
    bool writes;
} lathe_depth_target;

typedef struct {
    float x, y, width, height, min_depth, max_depth;
} lathe_viewport;

typedef struct {
    lathe_draw_stage vertex, fragment;

    uint32_t topology;       /* VkPrimitiveTopology, up to the triangle fan */
    uint32_t count;          /* of vertices, or of indices */
    const uint32_t *indices; /* may be NULL */
    int32_t first_vertex;    /* with indices, what is added to each */
    uint32_t instances;      /* 0 means 1 */
    uint32_t first_instance, draw_index, view_index;

    uint32_t width, height;  /* of the framebuffer */
    uint32_t samples;        /* 1, 2, 4 or 8, at Vulkan's standard locations; 0 means 1 */
    lathe_viewport viewport; /* a width of 0 takes the framebuffer, and depths from 0 to 1 */
    uint32_t cull_mode;      /* VkCullModeFlags */
    uint32_t front_face;     /* VkFrontFace */

    lathe_color_target colors[LATHE_MAX_COLOR_TARGETS];
    float blend_constants[4];
    lathe_depth_target depth;

    /* The instructions that one wave or subgroup may execute; 0 takes the default. */
    uint64_t max_steps;
} lathe_draw;

/* Runs the vertex code, the rasteriser and the fragment code. `statistics` may be NULL. */
bool lathe_simulator_draw(lathe_simulator *simulator, const lathe_draw *draw,
                          lathe_dispatch_statistics *statistics);

#ifdef __cplusplus
}
#endif

#endif
