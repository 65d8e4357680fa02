/* PNG files through libpng, which is loaded on first use so that other runs start sooner. */
#include "cli/png_file.h"

#include <dlfcn.h>
#include <png.h>

#define LIBPNG(job, name) ((__typeof__(name) *)find_function(job, #name))

static void *find_function(Job *job, const char *name)
{
    void *library = dlopen("libpng16.so.16", RTLD_LAZY);
    void *function = library ? dlsym(library, name) : NULL;
    if (!function)
        job_fail(job, "PNG files need libpng: %s", dlerror());
    return function;
}

Picture png_file_read(Job *job, const char *path)
{
    Bytes file = job_read(job, path);
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (!LIBPNG(job, png_image_begin_read_from_memory)(&png, file.data, file.size))
        job_fail(job, "cannot decode %s: %s", path, png.message);
    if (png.width > MAX_IMAGE_SIDE || png.height > MAX_IMAGE_SIDE) {
        LIBPNG(job, png_image_free)(&png);
        job_fail(job, "%s is more than %d pixels wide or high", path, MAX_IMAGE_SIDE);
    }
    png.format = PNG_FORMAT_RGBA;
    png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB; /* so that depth does not change the colours */
    uint8_t *pixels = job_allocate(job, (size_t)png.width * png.height, PICTURE_PIXEL_BYTES);
    if (!LIBPNG(job, png_image_finish_read)(&png, NULL, pixels, 0, NULL))
        job_fail(job, "cannot decode %s: %s", path, png.message);
    return (Picture){png.width, png.height, pixels};
}

void png_file_write(Job *job, const char *path, const Image *image, uint32_t layer)
{
    Point extent = image_extent(image, 0);
    uint32_t format = image_display_format(image);
    char *pixels = job_allocate(job, (size_t)extent.x * extent.y, PICTURE_PIXEL_BYTES);
    char *next = pixels;
    for (Point at = {.z = layer}; at.y < extent.y; at.y++)
        for (at.x = 0; at.x < extent.x; at.x++, next += PICTURE_PIXEL_BYTES) {
            lathe_texel texel = image_resolve(image, at);
            lathe_format_pack(format, &texel, next);
        }

    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = extent.x,
                     .height = extent.y,
                     .format = PNG_FORMAT_RGBA};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    char *file = job_allocate(job, size, 1);
    if (!LIBPNG(job, png_image_write_to_memory)(&png, file, &size, false, pixels, 0, NULL))
        job_fail(job, "cannot encode %s: %s", path, png.message);
    job_write(job, path, file, size);
}
