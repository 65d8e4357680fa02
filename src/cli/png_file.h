/* PNG files, with four channels of eight bits in memory. */
#ifndef CLI_PNG_FILE_H
#define CLI_PNG_FILE_H

#include "cli/image.h"

enum { PICTURE_PIXEL_BYTES = 4, MAX_IMAGE_SIDE = 16384 };

typedef struct {
    uint32_t width, height;
    uint8_t *pixels;
} Picture;

Picture png_file_read(Job *job, const char *path);

/* Saves one layer of the image's first level. */
void png_file_write(Job *job, const char *path, const Image *image, uint32_t layer);

#endif
