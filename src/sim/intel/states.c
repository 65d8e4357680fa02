#include "sim/intel/states.h"

#include <string.h>

#include "isa/intel/formats.h"
#include "sim/fields.h"

// clang-format off
static const Field
    cube_faces = {0, 0, 6}, tiling = {0, 12, 2}, alignments = {0, 14, 4}, format_code = {0, 18, 10},
    is_array = {0, 28, 1}, surface_type = {0, 29, 3}, slice_pitch = {1, 0, 15},
    width = {2, 0, 14}, height = {2, 16, 14}, row_pitch = {3, 0, 18}, depth = {3, 21, 11},
    palette = {4, 0, 3}, sample_bits = {4, 3, 3}, view_extent = {4, 7, 11}, first_layer = {4, 18, 11},
    last_level = {5, 0, 4}, first_level = {5, 4, 4}, mip_tail = {5, 8, 4}, compression = {6, 0, 3},
    least_lod = {7, 0, 12}, selects = {7, 16, 12}, address_low = {8, 0, 32}, address_high = {9, 0, 32},

    lod_bias = {0, 1, 13}, minification = {0, 14, 3}, magnification = {0, 17, 3},
    mip_filter = {0, 20, 2}, lod_clamping = {0, 27, 2}, cube_override = {1, 0, 1},
    shadow_function = {1, 1, 3}, max_lod = {1, 8, 12}, min_lod = {1, 20, 12},
    border_slot = {2, 6, 26}, address_modes = {3, 0, 9}, reduction = {3, 9, 1},
    unnormalised = {3, 10, 1}, rounding = {3, 13, 6};
// clang-format on

enum {
    RAW = 511,
    LEVEL_ALIGNMENT = 4,  /* in texels, both ways */
    ALIGNED_TO_FOUR = 5,  /* its code, for both ways */
    LINE_ALIGNMENT = 64,  /* of the levels of a 1D image, in texels */
    ROW_ALIGNMENT = 64,   /* in bytes */
    SLICE_PITCH_UNIT = 4, /* rows, or the texels of a 1D image */
    NO_MIP_TAIL = 15,
    MAX_BUFFER_STRIDE = 2048,
    MAX_BUFFER_TEXELS = 1 << 27,
    /* A buffer's count of elements, less one, is spread over its width, height and depth. */
    BUFFER_HEIGHT_SHIFT = 7,
    BUFFER_DEPTH_SHIFT = 21,
};

/* ---- Layout ---- */

/* Places the levels in a slice, and gives its size in texels. The second level is below the first,
 * and the rest stand in a column on its right. Those of a 1D image are all in one row. */
static void place_levels(const lathe_image *image, bool is_1d, uint32_t corners[][2],
                         uint32_t size[2])
{
    uint32_t at[2] = {0};
    size[0] = size[1] = 0;
    for (unsigned i = 0; i < image->levels; i++) {
        uint32_t room[2] = {
            round_up(max_u32(image->width >> i, 1), is_1d ? LINE_ALIGNMENT : LEVEL_ALIGNMENT),
            is_1d ? 1 : round_up(max_u32(image->height >> i, 1), LEVEL_ALIGNMENT)};
        memcpy(corners[i], at, sizeof at);
        for (unsigned axis = 0; axis < 2; axis++)
            size[axis] = max_u32(size[axis], at[axis] + room[axis]);
        unsigned axis = !is_1d && i != 1;
        at[axis] += room[axis];
    }
}

/* Each sample of each layer is a slice. With pitches of 0, it takes the least. */
static void lay_out(const lathe_image *image, bool is_1d, uint32_t bytes, uint32_t pitch,
                    uint32_t slice_length, lathe_image_layout *layout)
{
    uint32_t corners[LATHE_MAX_LEVELS][2], size[2];
    place_levels(image, is_1d, corners, size);
    pitch = pitch && !is_1d ? pitch : round_up(size[0] * bytes, ROW_ALIGNMENT);
    layout->texel_pitch = bytes;
    layout->sample_pitch =
        (uint64_t)(slice_length ? slice_length : size[!is_1d]) * (is_1d ? bytes : pitch);
    layout->layer_pitch = layout->sample_pitch * image->samples;
    layout->size = layout->sample_pitch * (image->samples * image->depth * image->layers - 1) +
                   (uint64_t)(size[1] - 1) * pitch + max_u32(pitch, size[0] * bytes);
    for (unsigned i = 0; i < image->levels; i++)
        layout->levels[i] = (lathe_image_level){
            .offset = (uint64_t)corners[i][1] * pitch + (uint64_t)corners[i][0] * bytes,
            .row_pitch = pitch,
            .width = max_u32(image->width >> i, 1),
            .height = max_u32(image->height >> i, 1),
            .depth = max_u32(image->depth >> i, image->layers),
        };
}

static SurfaceType type_of(lathe_image_type type, bool is_storage)
{
    switch (type) {
    case LATHE_IMAGE_1D:
    case LATHE_IMAGE_1D_ARRAY: return SURFACE_1D;
    case LATHE_IMAGE_3D: return SURFACE_3D;
    case LATHE_IMAGE_CUBE:
    case LATHE_IMAGE_CUBE_ARRAY: return is_storage ? SURFACE_2D : SURFACE_CUBE;
    default: return SURFACE_2D;
    }
}

const char *intel_lay_out_image(const lathe_image *image, lathe_image_layout *layout)
{
    if (image->depth * image->layers > 1U << depth.bits)
        return "an image has at most 2048 layers or slices on this target";
    lay_out(image, type_of(image->type, false) == SURFACE_1D,
            texel_shapes[texel_format(image->format).packing].bytes, 0, 0, layout);
    return NULL;
}

/* ---- Writing surfaces ---- */

static void put_address(uint32_t *words, uint64_t address)
{
    put(words, address_low, address);
    put(words, address_high, address >> 32);
}

/* The others serve only for vertices. */
static bool can_be_sampled(TexelFormat format)
{
    format.blue_first = false;
    if (format.packing == TEXEL_10_10_10_2)
        return format.number == TEXEL_UNORM || format.number == TEXEL_UINT;
    return format.number != TEXEL_USCALED && format.number != TEXEL_SSCALED &&
           intel_format_code(format) != INTEL_NO_FORMAT;
}

static const char *put_format(uint32_t *words, TexelFormat format, const uint32_t components[4])
{
    unsigned code = format.packing
                        ? intel_format_code((TexelFormat){format.packing, format.number, false})
                        : RAW;
    uint8_t own[4] = {format.blue_first ? 2 : 0, 1, format.blue_first ? 0 : 2, 3}, swizzle[4];
    view_swizzle(own, components, swizzle);
    for (unsigned i = 0; i < 4; i++)
        put(words, selects, select_of_swizzle(swizzle[i]) << 3 * (3 - i));
    put(words, format_code, code);
    put(words, alignments, ALIGNED_TO_FOUR);
    return !format.packing || can_be_sampled(format) ? NULL
                                                     : "the target has no surfaces of this format";
}

/* Typed messages know no samples, so a storage image shows each as a layer. */
static void put_layers(uint32_t *words, const lathe_image_view *view, SurfaceType type)
{
    const lathe_image *image = &view->image;
    uint32_t slices = view->is_storage ? image->samples : 1;
    uint32_t count = type == SURFACE_3D     ? image->depth
                     : type == SURFACE_CUBE ? view->layer_count / CUBE_FACES
                                            : view->layer_count * slices;
    put(words, view->is_storage ? palette : sample_bits, lowest_bit(image->samples));
    put(words, is_array, type != SURFACE_3D);
    put(words, first_layer, (uint64_t)view->first_layer * slices);
    put(words, depth, count - 1);
    put(words, view_extent, max_u32(count >> (type == SURFACE_3D ? view->first_level : 0), 1) - 1);
}

const char *intel_write_image(const lathe_image_view *view, uint32_t words[SURFACE_WORDS])
{
    const lathe_image *image = &view->image;
    SurfaceType type = type_of(image->type, view->is_storage);
    lathe_image_layout layout = {0};
    const char *complaint = intel_lay_out_image(image, &layout);
    if (complaint)
        return complaint;
    if (view->is_storage && image->layers * image->samples > 1U << depth.bits)
        return "a storage image has at most 2048 samples in all its layers on this target";
    uint32_t pitch = layout.levels[0].row_pitch;
    put(words, surface_type, type);
    put(words, cube_faces, type == SURFACE_CUBE ? UINT32_MAX : 0);
    put(words, width, image->width - 1);
    put(words, height, image->height - 1);
    put(words, row_pitch, type == SURFACE_1D ? 0 : pitch - 1);
    uint32_t step = max_u32(type == SURFACE_1D ? layout.texel_pitch : pitch, 1);
    put(words, slice_pitch, layout.sample_pitch / step / SLICE_PITCH_UNIT);
    put(words, first_level, view->first_level);
    put(words, last_level, view->level_count - 1);
    put(words, mip_tail, NO_MIP_TAIL);
    put_layers(words, view, type);
    put_address(words, image->address);
    return put_format(words, texel_format(image->format), view->components);
}

const char *intel_write_buffer(const lathe_buffer_view *view, uint32_t words[SURFACE_WORDS])
{
    TexelFormat format = texel_format(view->format);
    uint32_t bytes = max_u32(texel_shapes[format.packing].bytes, 1);
    uint32_t stride = view->stride && format.packing ? view->stride : bytes;
    uint64_t count = view->size < bytes ? 0 : (view->size - bytes) / stride + 1;
    /* Bounds are checked by dwords. The size is rounded up, and then tells by how much. */
    if (!format.packing)
        count += 2 * (-count % 4);
    if (stride > MAX_BUFFER_STRIDE || count > (format.packing ? MAX_BUFFER_TEXELS : UINT32_MAX))
        return "a buffer has at most 2^27 texels 2048 bytes apart, or 4 GiB less 4 bytes, on this "
               "target";
    put(words, surface_type, count ? SURFACE_BUFFER : SURFACE_NULL);
    put(words, width, (count - 1) & low_mask(BUFFER_HEIGHT_SHIFT));
    put(words, height, (count - 1) >> BUFFER_HEIGHT_SHIFT);
    put(words, depth, (count - 1) >> BUFFER_DEPTH_SHIFT);
    put(words, row_pitch, stride - 1);
    put_address(words, view->address);
    return put_format(words, format, (uint32_t[4]){0});
}

/* ---- Reading surfaces ---- */

static bool read_format(const uint32_t *words, Image *image)
{
    uint32_t code = get(words, format_code);
    if (can_be_sampled(intel_texel_format(code)))
        image->format = intel_texel_format(code);
    uint8_t own[4];
    texel_own_swizzle(image->format, own);
    for (unsigned i = 0; i < 4; i++) {
        uint8_t chosen = swizzle_of_select(get(words, selects) >> 3 * (3 - i) & 7);
        image->swizzle[i] = chosen < SWIZZLE_ZERO ? own[chosen] : chosen;
    }
    return image->format.packing || (code == RAW && get(words, surface_type) == SURFACE_BUFFER);
}

static void read_buffer(const uint32_t *words, Image *image)
{
    uint32_t count = get(words, width) + (get(words, height) << BUFFER_HEIGHT_SHIFT) +
                     (get(words, depth) << BUFFER_DEPTH_SHIFT) + 1;
    uint32_t bytes = texel_shapes[image->format.packing].bytes;
    lathe_image_layout *layout = &image->layout;
    image->axes = image->level_count = image->layer_count = image->samples = 1;
    layout->levels[0] = (lathe_image_level){.width = count, .height = 1, .depth = 1};
    layout->texel_pitch = get(words, row_pitch) + 1;
    layout->size = bytes ? (uint64_t)(count - 1) * layout->texel_pitch + bytes
                         : count - min_u32(count, 2 * (count % 4));
}

static const char *read_image(const uint32_t *words, SurfaceType type, Image *image)
{
    uint32_t count = get(words, depth) + 1;
    image->axes = type == SURFACE_CUBE ? 2 : type + 1;
    image->is_cube = type == SURFACE_CUBE;
    image->first_level = get(words, first_level);
    image->level_count = get(words, last_level) + 1;
    image->first_layer = type == SURFACE_3D ? 0 : get(words, first_layer);
    image->layer_count = (type != SURFACE_3D && get(words, is_array) ? count : 1) *
                         (image->is_cube ? CUBE_FACES : 1);
    image->samples = 1U << get(words, sample_bits);
    image->min_lod = (float)get(words, least_lod) / LOD_UNIT - (float)image->first_level;
    lathe_image whole = {.width = get(words, width) + 1,
                         .height = type == SURFACE_1D ? 1 : get(words, height) + 1,
                         .depth = type == SURFACE_3D ? count : 1,
                         .layers = image->first_layer + image->layer_count,
                         .levels = image->first_level + image->level_count,
                         .samples = image->samples};
    if (get(words, tiling) || get(words, compression) || get(words, alignments) != ALIGNED_TO_FOUR)
        return "has a tiling, an alignment or a compression that the simulator does not model";
    if (whole.levels > LATHE_MAX_LEVELS || whole.samples > 16)
        return "has its levels or samples out of range";
    lay_out(&whole, type == SURFACE_1D, texel_shapes[image->format.packing].bytes,
            get(words, row_pitch) + 1, get(words, slice_pitch) * SLICE_PITCH_UNIT, &image->layout);
    return NULL;
}

const char *intel_read_surface(const uint32_t words[SURFACE_WORDS], Surface *surface)
{
    *surface = (Surface){
        .type = get(words, surface_type),
        .is_array = get(words, is_array),
        .palette = get(words, palette),
        .address = get(words, address_low) | (uint64_t)get(words, address_high) << 32,
    };
    if (surface->type == SURFACE_NULL)
        return NULL;
    if (surface->type > SURFACE_BUFFER || !read_format(words, &surface->image))
        return "has a type or a format that the simulator does not model";
    if (surface->type != SURFACE_BUFFER)
        return read_image(words, surface->type, &surface->image);
    read_buffer(words, &surface->image);
    return NULL;
}

uint8_t *surface_locate(const Surface *surface, const uint32_t at[3], uint32_t level,
                        uint32_t sample)
{
    const Image *image = &surface->image;
    if (surface->type == SURFACE_BUFFER)
        return image_locate(image, 0, at[0], 0, 0, 0);
    uint32_t slice =
        surface->type == SURFACE_3D || surface->is_array ? at[min_u32(image->axes, 2)] : 0;
    return image_locate(image, level, at[0], image->axes > 1 ? at[1] : 0, slice, sample);
}

/* ---- Samplers ---- */

/* The hardware's code for each AddressMode, MipFilter and VkCompareOp. A shadow function says when
 * a texel, on the left, makes the comparison fail. */
static const uint8_t address_codes[] = {0, 1, 2, 4, 5}, mip_codes[] = {0, 1, 3},
                     shadow_codes[] = {0, 4, 6, 2, 7, 3, 5, 1};

enum { CLAMPS_AS_VULKAN = 2, FIRST_BORDER_SLOT = 1, MOST_LOD = 14 };

void intel_write_sampler(const lathe_sampler *sampler, uint32_t words[SAMPLER_WORDS])
{
    for (unsigned i = 0; i < 3; i++)
        put(words, address_modes,
            (unsigned)address_codes[sampler->address_modes[i]] << 3 * (2 - i));
    put(words, lod_bias, fixed_lod(sampler->lod_bias, -16, 16 - 1.0 / LOD_UNIT));
    put(words, minification, sampler->min_filter);
    put(words, magnification, sampler->mag_filter);
    put(words, rounding, (sampler->min_filter | sampler->mag_filter << 1) * 0x15U);
    put(words, mip_filter, mip_codes[MIP_NEAREST + sampler->mipmap_mode]);
    put(words, lod_clamping, CLAMPS_AS_VULKAN);
    put(words, cube_override, true);
    put(words, shadow_function, shadow_codes[sampler->compare_op]);
    put(words, min_lod, fixed_lod(sampler->min_lod, 0, MOST_LOD));
    put(words, max_lod, fixed_lod(sampler->max_lod, 0, MOST_LOD));
    put(words, border_slot, FIRST_BORDER_SLOT + sampler->border_color);
    put(words, unnormalised, sampler->unnormalized_coordinates);
}

static unsigned meaning_of(uint32_t code, const uint8_t *codes, size_t count, bool *is_known)
{
    const uint8_t *found = memchr(codes, (int)code, count);
    *is_known &= found != NULL;
    return found ? (unsigned)(found - codes) : 0;
}

const char *intel_read_sampler(const uint32_t words[SAMPLER_WORDS], Sampler *sampler)
{
    uint32_t border = (get(words, border_slot) - FIRST_BORDER_SLOT) / 2;
    bool is_modelled = !get(words, reduction) && get(words, lod_clamping) == CLAMPS_AS_VULKAN;
    *sampler = (Sampler){
        .magnifies_linearly = get(words, magnification),
        .minifies_linearly = get(words, minification),
        .is_unnormalised = get(words, unnormalised),
        .is_seamless = get(words, cube_override),
        .border = min_u32(border, BORDER_WHITE),
        .bias = (float)sign_extend(get(words, lod_bias), lod_bias.bits) / LOD_UNIT,
        .min_lod = (float)get(words, min_lod) / LOD_UNIT,
        .max_lod = (float)get(words, max_lod) / LOD_UNIT,
    };
    sampler->mip_filter =
        meaning_of(get(words, mip_filter), mip_codes, sizeof mip_codes, &is_modelled);
    sampler->compare_op =
        meaning_of(get(words, shadow_function), shadow_codes, sizeof shadow_codes, &is_modelled);
    for (unsigned i = 0; i < 3; i++)
        sampler->address_modes[i] = meaning_of(get(words, address_modes) >> 3 * (2 - i) & 7,
                                               address_codes, sizeof address_codes, &is_modelled);
    return is_modelled && border <= BORDER_WHITE ? NULL : "is not one that the simulator models";
}
