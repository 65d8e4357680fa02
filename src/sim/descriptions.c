/* The public functions that describe formats, images, samplers and buffers. */
#include <stdio.h>

#include "base/bits.h"
#include "sim/amd/descriptors.h"
#include "sim/intel/states.h"
#include "sim/simulator.h"

enum { MAX_EXTENT = 16384, MAX_LAYERS = 8192, MAX_STRIDE = 16383, IMAGE_ALIGNMENT = 256 };

uint32_t lathe_format_named(const char *name)
{
    return texel_format_named(name);
}

uint32_t lathe_format_bytes(uint32_t format)
{
    return texel_shapes[texel_format(format).packing].bytes;
}

bool lathe_format_is_integer(uint32_t format)
{
    return texel_is_integer(texel_format(format));
}

void lathe_format_pack(uint32_t format, const lathe_texel *texel, void *bytes)
{
    texel_write(texel_format(format), texel, bytes);
}

void lathe_format_unpack(uint32_t format, const void *bytes, lathe_texel *texel)
{
    if (lathe_format_bytes(format))
        *texel = texel_read(texel_format(format), bytes);
}

/* Keeps the complaint, if there is one. */
static bool accept(lathe_simulator *simulator, const char *complaint)
{
    if (complaint)
        (void)snprintf(simulator->context.message, sizeof simulator->context.message, "%s",
                       complaint);
    return !complaint;
}

/* `amd` is NULL for Intel's. */
static bool find_target(lathe_simulator *simulator, const char *target, const AmdProcessor **amd)
{
    *amd = amd_processors;
    while ((*amd)->identity.name && strcmp((*amd)->identity.name, target) != 0)
        ++*amd;
    *amd = (*amd)->identity.name ? *amd : NULL;
    if (*amd || !strcmp(target, "tgl") || !strcmp(target, "hsw"))
        return true;
    (void)snprintf(simulator->context.message, sizeof simulator->context.message,
                   "there is no target %s", target);
    return false;
}

static const char *complete_image(lathe_image *image)
{
    uint32_t *counts[] = {&image->width,  &image->height, &image->depth,
                          &image->layers, &image->levels, &image->samples};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        *counts[i] = max_u32(*counts[i], 1);
    lathe_image_type type = image->type;
    bool is_1d = type == LATHE_IMAGE_1D || type == LATHE_IMAGE_1D_ARRAY;
    bool is_2d = type == LATHE_IMAGE_2D || type == LATHE_IMAGE_2D_ARRAY;
    bool is_cube = type == LATHE_IMAGE_CUBE || type == LATHE_IMAGE_CUBE_ARRAY;
    uint32_t longest = max_u32(max_u32(image->width, image->height), image->depth);
    if (!is_power_of_two(lathe_format_bytes(image->format)))
        return "the simulator has no images of this format";
    if (longest > MAX_EXTENT || max_u32(image->depth, image->layers) > MAX_LAYERS)
        return "an image has at most 16384 texels each way, and 8192 layers or slices";
    if (type > LATHE_IMAGE_CUBE_ARRAY || (is_1d && image->height > 1) ||
        (type == LATHE_IMAGE_3D ? image->layers : image->depth) > 1 ||
        (is_cube && (image->width != image->height || image->layers % CUBE_FACES)))
        return "the image's size does not fit its type";
    if (image->levels > highest_bit(longest) + 1)
        return "the image has more levels than its size allows";
    if (!is_power_of_two(image->samples) || image->samples > 8 ||
        (image->samples > 1 && (!is_2d || image->levels > 1)))
        return "a multisample image is 2D, with one level and 2, 4 or 8 samples";
    return NULL;
}

bool lathe_simulator_lay_out(lathe_simulator *simulator, const char *target,
                             const lathe_image *image, lathe_image_layout *layout)
{
    lathe_image whole = *image;
    const AmdProcessor *amd;
    *layout = (lathe_image_layout){0};
    if (!accept(simulator, complete_image(&whole)) || !find_target(simulator, target, &amd))
        return false;
    if (!amd)
        return accept(simulator, intel_lay_out_image(&whole, layout));
    amd_lay_out_image(amd->generation, &whole, layout);
    return true;
}

static bool complete_range(uint32_t first, uint32_t *count, uint32_t limit)
{
    *count = *count ? *count : limit - first;
    return first < limit && *count <= limit - first;
}

static const char *complete_view(lathe_image_view *view)
{
    enum { LAST_SWIZZLE = 6 };
    const char *complaint = complete_image(&view->image);
    if (complaint)
        return complaint;
    if (!complete_range(view->first_level, &view->level_count, view->image.levels) ||
        !complete_range(view->first_layer, &view->layer_count, view->image.layers))
        return "the view has levels or layers that its image lacks";
    for (unsigned i = 0; i < 4; i++)
        if (view->components[i] > LAST_SWIZZLE)
            return "the view has an unknown swizzle";
    return view->image.address % IMAGE_ALIGNMENT ? "an image's address is a multiple of 256" : NULL;
}

bool lathe_simulator_describe_image(lathe_simulator *simulator, const char *target,
                                    const lathe_image_view *view, lathe_descriptor *descriptor)
{
    lathe_image_view whole = *view;
    const AmdProcessor *amd;
    *descriptor = (lathe_descriptor){0};
    if (!accept(simulator, complete_view(&whole)) || !find_target(simulator, target, &amd))
        return false;
    descriptor->size = amd ? 8 * sizeof(uint32_t) : INTEL_SURFACE_STATE_SIZE;
    if (!amd)
        return accept(simulator, intel_write_image(&whole, descriptor->words));
    amd_write_image(amd->generation, &whole, descriptor->words);
    return true;
}

bool lathe_simulator_describe_sampler(lathe_simulator *simulator, const char *target,
                                      const lathe_sampler *sampler, lathe_descriptor *descriptor)
{
    const uint32_t *modes = sampler->address_modes;
    bool is_known = (sampler->mag_filter | sampler->min_filter | sampler->mipmap_mode) <= 1 &&
                    max_u32(max_u32(modes[0], modes[1]), modes[2]) <= ADDRESS_MIRROR_ONCE &&
                    sampler->compare_op < 8 && sampler->border_color / 2 <= BORDER_WHITE;
    const AmdProcessor *amd;
    *descriptor = (lathe_descriptor){.size = 4 * sizeof(uint32_t)};
    if (!accept(simulator, is_known ? NULL : "the sampler has an unknown filter, mode or border") ||
        !find_target(simulator, target, &amd))
        return false;
    if (amd)
        amd_write_sampler(amd->generation, sampler, descriptor->words);
    else
        intel_write_sampler(sampler, descriptor->words);
    return true;
}

static const char *write_amd_buffer(AmdGeneration generation, const lathe_buffer_view *view,
                                    uint32_t *words)
{
    uint32_t bytes = lathe_format_bytes(view->format);
    StructuredBuffer buffer = {.base = view->address,
                               .stride = view->stride ? view->stride : bytes,
                               .check = CHECK_INDEX,
                               .format = texel_format(view->format)};
    if (buffer.stride > MAX_STRIDE)
        return "a buffer's stride is at most 16383";
    buffer.records = view->size < bytes ? 0 : (view->size - bytes) / max_u32(buffer.stride, 1) + 1;
    texel_own_swizzle(buffer.format, buffer.swizzle);
    amd_write_buffer(generation, &buffer, words);
    return NULL;
}

bool lathe_simulator_describe_buffer(lathe_simulator *simulator, const char *target,
                                     const lathe_buffer_view *view, lathe_descriptor *descriptor)
{
    TexelFormat format = texel_format(view->format);
    const AmdProcessor *amd;
    *descriptor = (lathe_descriptor){0};
    if (!find_target(simulator, target, &amd))
        return false;
    if (format.packing ? format.number == TEXEL_SRGB : amd || view->format)
        return accept(simulator, "the simulator has no buffers of this format");
    descriptor->size = amd ? 4 * sizeof(uint32_t) : INTEL_SURFACE_STATE_SIZE;
    return accept(simulator, amd ? write_amd_buffer(amd->generation, view, descriptor->words)
                                 : intel_write_buffer(view, descriptor->words));
}
