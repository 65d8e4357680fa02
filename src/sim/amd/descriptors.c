#include "sim/amd/descriptors.h"

#include <string.h>

#include "sim/fields.h"

typedef struct {
    Field format, number, width, height, first_level, last_level, last_mip, min_lod;
    Field depth, first_layer, pitch, resource_level, border_swizzle;
} ImageFields;

// clang-format off
static const ImageFields image_fields[AMD_GENERATION_COUNT] = {
    [AMD_GFX9] = {{1, 20, 6}, {1, 26, 4}, {2, 0, 14}, {2, 14, 14}, {3, 12, 4}, {3, 16, 4},
                  {5, 28, 4}, {1, 8, 12}, {4, 0, 13}, {5, 0, 13}, {4, 13, 16}, {0}, {4, 29, 3}},
    [AMD_GFX10_3] = {{1, 20, 9}, {0}, {1, 30, 14}, {2, 14, 14}, {3, 12, 4}, {3, 16, 4},
                     {5, 4, 4}, {1, 8, 12}, {4, 0, 13}, {4, 16, 13}, {0}, {2, 31, 1}, {3, 25, 3}},
    [AMD_GFX11] = {{1, 20, 8}, {0}, {1, 30, 14}, {2, 14, 14}, {3, 12, 4}, {3, 16, 4},
                   {1, 16, 4}, {5, 27, 12}, {4, 0, 13}, {4, 16, 13}, {0}, {0}, {3, 25, 3}},
    [AMD_GFX12] = {{1, 17, 8}, {0}, {1, 30, 16}, {2, 14, 16}, {1, 25, 5}, {3, 15, 5},
                   {1, 12, 5}, {5, 26, 13}, {4, 0, 14}, {4, 16, 14}, {0}, {0}, {3, 25, 3}},
};

static const Field
    address_low = {0, 0, 32}, image_address_high = {1, 0, 8}, selects = {3, 0, 12},
    tiling = {3, 20, 5}, image_type = {3, 28, 4}, compression = {6, 21, 1},

    address_modes = {0, 0, 9}, compare_op = {0, 12, 3}, unnormalised = {0, 15, 1},
    cube_seams = {0, 28, 1}, reduction = {0, 29, 2}, lod_bias = {2, 0, 14},
    magnification = {2, 20, 2}, minification = {2, 22, 2}, mip_filter = {2, 26, 2},
    border_type = {3, 30, 2},

    buffer_address_high = {1, 0, 16}, buffer_stride = {1, 16, 14}, element_size = {1, 30, 2},
    buffer_records = {2, 0, 32}, buffer_format = {3, 12, 7}, index_stride = {3, 21, 2},
    adds_lane = {3, 23, 1}, buffer_level = {3, 24, 1}, range_check = {3, 28, 2},
    buffer_type = {3, 30, 2};
// clang-format on

enum {
    FIRST_IMAGE_TYPE = 8, /* plus an AmdDim */
    BORDER_SWIZZLE_ZYXW = 4,
    ROW_ALIGNMENT = 256,
};

/* The hardware's number for each AddressMode. */
static const uint8_t address_codes[] = {0, 1, 2, 6, 3};

static void put_swizzle(uint32_t *words, const uint8_t swizzle[4])
{
    for (unsigned i = 0; i < 4; i++)
        put(words, selects, select_of_swizzle(swizzle[i]) << 3 * i);
}

static void get_swizzle(const uint32_t *words, uint8_t swizzle[4])
{
    for (unsigned i = 0; i < 4; i++)
        swizzle[i] = swizzle_of_select(get(words, selects) >> 3 * i & 7);
}

/* ---- Images ---- */

/* Each layer holds all levels. On gfx9 they start with the largest and share its pitch; later they
 * start with the smallest. Room is left as if sizes were rounded up. */
static void lay_out(AmdGeneration generation, const lathe_image *image, unsigned texel_bytes,
                    lathe_image_layout *layout)
{
    layout->layer_pitch = 0;
    layout->sample_pitch = texel_bytes;
    layout->texel_pitch = texel_bytes * image->samples;
    for (unsigned i = 0; i < image->levels; i++) {
        unsigned index = generation == AMD_GFX9 ? i : image->levels - 1 - i;
        uint32_t width = divide_up(image->width, generation == AMD_GFX9 ? 1 : 1U << index);
        uint32_t row = width * image->samples * texel_bytes;
        layout->levels[index] = (lathe_image_level){
            .offset = layout->layer_pitch,
            .row_pitch = round_up(row, generation == AMD_GFX12 ? ROW_ALIGNMENT / 2 : ROW_ALIGNMENT),
            .width = max_u32(image->width >> index, 1),
            .height = max_u32(image->height >> index, 1),
            .depth = max_u32(image->depth >> index, image->layers),
        };
        layout->layer_pitch +=
            (uint64_t)round_up(row, ROW_ALIGNMENT) * divide_up(image->height, 1U << index);
    }
    layout->size = layout->layer_pitch * image->depth * image->layers;
}

void amd_lay_out_image(AmdGeneration generation, const lathe_image *image,
                       lathe_image_layout *layout)
{
    lay_out(generation, image, texel_shapes[texel_format(image->format).packing].bytes, layout);
}

static AmdDim view_dim(AmdGeneration generation, const lathe_image_view *view)
{
    bool has_1d = generation != AMD_GFX9, is_multisample = view->image.samples > 1;
    switch (view->image.type) {
    case LATHE_IMAGE_1D: return has_1d ? AMD_DIM_1D : AMD_DIM_2D;
    case LATHE_IMAGE_1D_ARRAY: return has_1d ? AMD_DIM_1D_ARRAY : AMD_DIM_2D_ARRAY;
    case LATHE_IMAGE_2D: return is_multisample ? AMD_DIM_2D_MSAA : AMD_DIM_2D;
    case LATHE_IMAGE_2D_ARRAY: return is_multisample ? AMD_DIM_2D_MSAA_ARRAY : AMD_DIM_2D_ARRAY;
    case LATHE_IMAGE_3D: return AMD_DIM_3D;
    default: return view->is_storage ? AMD_DIM_2D_ARRAY : AMD_DIM_CUBE;
    }
}

static void put_view_swizzle(uint32_t *words, TexelFormat format, const uint32_t components[4])
{
    uint8_t own[4], swizzle[4];
    texel_own_swizzle(format, own);
    view_swizzle(own, components, swizzle);
    put_swizzle(words, swizzle);
}

void amd_write_image(AmdGeneration generation, const lathe_image_view *view, uint32_t words[8])
{
    const ImageFields *fields = &image_fields[generation];
    const lathe_image *image = &view->image;
    TexelFormat format = texel_format(image->format);
    unsigned code = amd_texel_code(generation, format), bytes = texel_shapes[format.packing].bytes;
    unsigned sample_bits = lowest_bit(image->samples);
    put(words, address_low, image->address >> 8);
    put(words, image_address_high, image->address >> 40);
    put(words, fields->format, code >> fields->number.bits);
    put(words, fields->number, code);
    put(words, fields->width, image->width - 1);
    put(words, fields->height, image->height - 1);
    put(words, fields->first_level, view->first_level);
    put(words, fields->last_level, sample_bits + view->first_level + view->level_count - 1);
    put(words, fields->last_mip, sample_bits + image->levels - 1);
    put(words, fields->depth, image->depth + view->first_layer + view->layer_count - 2);
    put(words, fields->first_layer, view->first_layer);
    put(words, fields->pitch, round_up(image->width * bytes, ROW_ALIGNMENT) / bytes - 1);
    put(words, fields->resource_level, 1);
    put(words, fields->border_swizzle, format.blue_first ? BORDER_SWIZZLE_ZYXW : 0);
    put(words, image_type, FIRST_IMAGE_TYPE + view_dim(generation, view));
    put_view_swizzle(words, format, view->components);
}

const char *amd_read_image(AmdGeneration generation, const uint32_t words[8], Image *image,
                           AmdDim *dim, uint64_t *address)
{
    const ImageFields *fields = &image_fields[generation];
    if (get(words, image_type) < FIRST_IMAGE_TYPE ||
        get(words, fields->resource_level) != fields->resource_level.bits)
        return "is not the descriptor of an image";
    *dim = get(words, image_type) - FIRST_IMAGE_TYPE;
    *address = (uint64_t)get(words, address_low) << 8 | (uint64_t)get(words, image_address_high)
                                                            << 40;
    bool is_multisample = *dim >= AMD_DIM_2D_MSAA, is_3d = *dim == AMD_DIM_3D;
    uint32_t last_level = get(words, fields->last_level), last_mip = get(words, fields->last_mip);
    uint32_t depth = get(words, fields->depth) + 1;
    lathe_image whole = {.width = get(words, fields->width) + 1,
                         .height = get(words, fields->height) + 1,
                         .depth = is_3d ? depth : 1,
                         .layers = is_3d ? 1 : depth,
                         .levels = is_multisample ? 1 : last_mip + 1,
                         .samples = is_multisample ? 1U << last_level : 1};
    unsigned code = get(words, fields->format) << fields->number.bits | get(words, fields->number);
    image->format = amd_texel_format(generation, code);
    image->axes = (uint8_t)amd_dim_axes(*dim);
    image->is_cube = *dim == AMD_DIM_CUBE;
    image->first_level = get(words, fields->first_level);
    image->level_count = (is_multisample ? 1 : last_level + 1) - image->first_level;
    image->first_layer = is_3d ? 0 : get(words, fields->first_layer);
    image->layer_count = whole.layers - image->first_layer;
    image->samples = whole.samples;
    image->min_lod = (float)get(words, fields->min_lod) / LOD_UNIT - (float)image->first_level;
    get_swizzle(words, image->swizzle);
    if (!image->format.packing || get(words, tiling) || get(words, compression))
        return "has a format, a tiling or a compression that the simulator does not model";
    if (last_mip >= LATHE_MAX_LEVELS || last_level > last_mip || whole.samples > 16 ||
        (int32_t)image->level_count < 1 || (int32_t)image->layer_count < (image->is_cube ? 6 : 1))
        return "has its levels, layers or samples out of range";
    lay_out(generation, &whole, texel_shapes[image->format.packing].bytes, &image->layout);
    return NULL;
}

/* ---- Samplers ---- */

static Field lod_limit(AmdGeneration generation, unsigned index)
{
    uint8_t bits = generation == AMD_GFX12 ? 13 : 12;
    return (Field){1, (uint8_t)(index * bits), bits};
}

void amd_write_sampler(AmdGeneration generation, const lathe_sampler *sampler, uint32_t words[4])
{
    for (unsigned i = 0; i < 3; i++)
        put(words, address_modes, (unsigned)address_codes[sampler->address_modes[i]] << 3 * i);
    put(words, compare_op, sampler->compare_op);
    put(words, unnormalised, sampler->unnormalized_coordinates);
    put(words, lod_limit(generation, 0), fixed_lod(sampler->min_lod, 0, 15));
    put(words, lod_limit(generation, 1), fixed_lod(sampler->max_lod, 0, 15));
    put(words, lod_bias, fixed_lod(sampler->lod_bias, -16, 16));
    put(words, magnification, sampler->mag_filter);
    put(words, minification, sampler->min_filter);
    put(words, mip_filter, MIP_NEAREST + sampler->mipmap_mode);
    put(words, border_type, sampler->border_color / 2); /* each is there as floats and integers */
}

const char *amd_read_sampler(AmdGeneration generation, const uint32_t words[4], Sampler *sampler)
{
    *sampler = (Sampler){
        .magnifies_linearly = get(words, magnification) & 1,
        .minifies_linearly = get(words, minification) & 1,
        .is_unnormalised = get(words, unnormalised),
        .is_seamless = !get(words, cube_seams),
        .mip_filter = get(words, mip_filter),
        .border = get(words, border_type),
        .compare_op = get(words, compare_op),
        .bias = (float)sign_extend(get(words, lod_bias), lod_bias.bits) / LOD_UNIT,
        .min_lod = (float)get(words, lod_limit(generation, 0)) / LOD_UNIT,
        .max_lod = (float)get(words, lod_limit(generation, 1)) / LOD_UNIT,
    };
    bool is_modelled = sampler->mip_filter <= MIP_LINEAR && sampler->border <= BORDER_WHITE &&
                       !get(words, reduction);
    for (unsigned i = 0; i < 3; i++) {
        const uint8_t *code = memchr(address_codes, (int)(get(words, address_modes) >> 3 * i & 7),
                                     sizeof address_codes);
        sampler->address_modes[i] = code ? (AddressMode)(code - address_codes) : ADDRESS_REPEAT;
        is_modelled &= code != NULL;
    }
    return is_modelled ? NULL : "is not a sampler that the simulator models";
}

/* ---- Buffers ---- */

void amd_write_buffer(AmdGeneration generation, const StructuredBuffer *buffer, uint32_t words[4])
{
    put(words, address_low, buffer->base);
    put(words, buffer_address_high, buffer->base >> 32);
    put(words, buffer_stride, buffer->stride);
    put(words, buffer_records, buffer->records);
    put(words, buffer_format, amd_buffer_code(generation, buffer->format));
    put(words, buffer_level, generation == AMD_GFX10_3);
    put(words, range_check, generation == AMD_GFX9 ? 0 : buffer->check);
    put_swizzle(words, buffer->swizzle);
    if (buffer->element_bytes) {
        put(words, element_size, lowest_bit(buffer->element_bytes / 2));
        put(words, index_stride, lowest_bit(buffer->index_stride / 8));
    }
}

const char *amd_read_buffer(AmdGeneration generation, const uint32_t words[4],
                            StructuredBuffer *buffer)
{
    uint32_t code = get(words, buffer_format), swizzles = get(words, element_size);
    *buffer = (StructuredBuffer){
        .base = get(words, address_low) | (uint64_t)get(words, buffer_address_high) << 32,
        .stride = get(words, buffer_stride),
        .records = get(words, buffer_records),
        .element_bytes = swizzles ? 2U << swizzles : 0,
        .index_stride = swizzles ? 8U << get(words, index_stride) : 0,
        .check = get(words, range_check),
        .format =
            amd_texel_format(generation, generation == AMD_GFX9 ? code >> 3 << 4 | code % 8 : code),
    };
    if (generation == AMD_GFX9)
        buffer->check = buffer->stride ? CHECK_INDEX : CHECK_OFFSET;
    get_swizzle(words, buffer->swizzle);
    bool is_plain = !get(words, buffer_type) && !get(words, adds_lane) &&
                    (!swizzles || generation >= AMD_GFX11) &&
                    (generation != AMD_GFX10_3 || get(words, buffer_level));
    return !buffer->records || (is_plain && buffer->format.packing)
               ? NULL
               : "is not the descriptor of a buffer with a format";
}

uint64_t amd_buffer_offset(const StructuredBuffer *buffer, uint32_t index, uint32_t offset)
{
    uint64_t group = buffer->index_stride, element = buffer->element_bytes;
    if (!element)
        return (uint64_t)index * buffer->stride + offset;
    return (index / group * buffer->stride + offset / element * element) * group +
           index % group * element + offset % element;
}
