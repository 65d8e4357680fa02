/* Reads and writes the texels of mapped images. */
#include "cli/image.h"

#include <string.h>

#define EACH_POINT(at, extent)                                     \
    for (Point at = {0}, end = (extent); (at).z < end.z; (at).z++) \
        for ((at).y = 0; (at).y < end.y; (at).y++)                 \
            for ((at).x = 0; (at).x < end.x; (at).x++)

enum { MAX_TEXEL_BYTES = 16 };

static uint32_t reduced(uint32_t size, uint32_t level)
{
    return size >> level ? size >> level : 1;
}

Point image_extent(const Image *image, uint32_t level)
{
    const lathe_image *shape = &image->view.image;
    return (Point){reduced(shape->width, level), reduced(shape->height, level),
                   reduced(shape->depth, level) * shape->layers};
}

size_t image_bytes(const Image *image, uint32_t levels)
{
    size_t texels = 0;
    for (uint32_t level = 0; level < levels; level++) {
        Point extent = image_extent(image, level);
        texels += (size_t)extent.x * extent.y * extent.z;
    }
    return texels * image->view.image.samples * lathe_format_bytes(image->view.image.format);
}

char *image_texel(const Image *image, uint32_t level, Point at)
{
    return image->levels[level].memory + at.z * image->levels[level].layer_pitch +
           at.y * image->levels[level].row_pitch + at.x * image->texel_pitch;
}

typedef enum { UPLOAD, DOWNLOAD, REPEAT } Transfer;

/* Returns the end of the packed texels. */
static char *transfer_level(const Image *image, uint32_t level, char *packed, Transfer transfer)
{
    size_t size = lathe_format_bytes(image->view.image.format);
    EACH_POINT(at, image_extent(image, level))
    {
        char *mapped = image_texel(image, level, at);
        for (uint32_t i = 0; i < image->view.image.samples; i++, mapped += image->sample_pitch) {
            if (transfer == DOWNLOAD)
                memcpy(packed, mapped, size);
            else
                memcpy(mapped, packed, size);
            packed += transfer == REPEAT ? 0 : size;
        }
    }
    return packed;
}

typedef struct {
    lathe_texel value;
    uint32_t count;
} Mean;

/* Integers are not mixed: the first stays. */
static void add_to_mean(Mean *mean, uint32_t format, const char *bytes)
{
    if (mean->count++ == 0) {
        lathe_format_unpack(format, bytes, &mean->value);
    } else if (!lathe_format_is_integer(format)) {
        lathe_texel texel;
        lathe_format_unpack(format, bytes, &texel);
        for (size_t i = 0; i < COUNT(texel.f); i++)
            mean->value.f[i] += (texel.f[i] - mean->value.f[i]) / (float)mean->count;
    }
}

static void filter_level(const Image *image, uint32_t level)
{
    uint32_t format = image->view.image.format;
    Point above = image_extent(image, level - 1), extent = image_extent(image, level);
    Point box = {1 + (above.x > extent.x), 1 + (above.y > extent.y), 1 + (above.z > extent.z)};
    EACH_POINT(at, extent)
    {
        Mean mean = {0};
        EACH_POINT(in, box)
        {
            Point from = {at.x * box.x + in.x, at.y * box.y + in.y, at.z * box.z + in.z};
            add_to_mean(&mean, format, image_texel(image, level - 1, from));
        }
        lathe_format_pack(format, &mean.value, image_texel(image, level, at));
    }
}

void image_upload(const Image *image)
{
    char *packed = image->initial.data;
    for (uint32_t level = 0; packed && level < image->view.image.levels; level++)
        if (packed < image->initial.data + image->initial.size)
            packed = transfer_level(image, level, packed, UPLOAD);
        else
            filter_level(image, level);
}

Bytes image_download(Job *job, const Image *image)
{
    size_t size = image_bytes(image, image->view.image.levels);
    char *start = job_allocate(job, size, 1), *packed = start;
    for (uint32_t level = 0; level < image->view.image.levels; level++)
        packed = transfer_level(image, level, packed, DOWNLOAD);
    return (Bytes){start, size};
}

void image_clear(const Image *image, const lathe_texel *value)
{
    char packed[MAX_TEXEL_BYTES];
    lathe_format_pack(image->view.image.format, value, packed);
    transfer_level(image, 0, packed, REPEAT);
}

lathe_texel image_resolve(const Image *image, Point at)
{
    Mean mean = {0};
    for (uint32_t i = 0; i < image->view.image.samples; i++)
        add_to_mean(&mean, image->view.image.format,
                    image_texel(image, 0, at) + i * image->sample_pitch);
    return mean.value;
}

uint32_t image_display_format(const Image *image)
{
    if (lathe_format_is_integer(image->view.image.format))
        return lathe_format_named("R8G8B8A8_UINT");
    return lathe_format_named(image->is_srgb ? "R8G8B8A8_SRGB" : "R8G8B8A8_UNORM");
}
