/* Images in memory that the host can reach.
 *
 * Outside the device, texels are packed without gaps: by level, layer or slice, row, column,
 * sample.
 */
#ifndef CLI_IMAGE_H
#define CLI_IMAGE_H

#include "cli/job.h"
#include "lathe/draw.h"

typedef struct {
    lathe_image_view view; /* no count of the image is zero */
    bool is_srgb, is_signed, is_depth;
    Bytes initial; /* nothing, the first level or all levels */
    unsigned line; /* of its declaration in a script */

    /* The device sets the rest. */
    struct {
        char *memory;
        size_t row_pitch, layer_pitch;
    } levels[LATHE_MAX_LEVELS];
    size_t texel_pitch, sample_pitch;
    void *handle;
} Image;

typedef struct {
    uint32_t x, y, z; /* z counts layers or slices */
} Point;

Point image_extent(const Image *image, uint32_t level);

/* The packed size of the first `levels` levels. */
size_t image_bytes(const Image *image, uint32_t levels);

/* Copies the initial texels in. Levels that they lack are filtered from the level above. */
void image_upload(const Image *image);
Bytes image_download(Job *job, const Image *image);

void image_clear(const Image *image, const lathe_texel *value);

/* The first sample of a texel. */
char *image_texel(const Image *image, uint32_t level, Point at);

/* A texel of the first level, as the mean of its samples. For integers, the first sample. */
lathe_texel image_resolve(const Image *image, Point at);

/* The format of four bytes that stand for the image's texels in a picture. */
uint32_t image_display_format(const Image *image);

#endif
