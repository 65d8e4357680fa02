/* The command `image`: a shape, then where the texels come from. */
#include <ctype.h>
#include <string.h>

#include "cli/png_file.h"
#include "cli/script/parser.h"

enum { MAX_LAYERS = 2048, CUBE_FACES = 6, ALL_LEVELS = INT32_MAX };

void take_image_format(Parser *parser, Image *image)
{
    const char *word = take_word(parser, "a format"), *name = word;
    take_prefix(&name, "VK_FORMAT_");
    image->view.image.format = lathe_format_named(name);
    if (!image->view.image.format)
        fail_at_word(parser, "a format that the simulator knows", word);
    image->is_srgb = strstr(name, "_SRGB");
    image->is_signed = strstr(name, "_SINT");
    image->is_depth = *name == 'D';
}

Image *take_attachment(Parser *parser)
{
    finish_framebuffer(parser);
    bool is_depth = take_keyword(parser, "depth");
    uint32_t index = is_depth ? DEPTH_ATTACHMENT : take_size(parser, "a location or 'depth'");
    if ((!is_depth && index >= LATHE_MAX_COLOR_TARGETS) ||
        !parser->script->attachments[index].view.image.format)
        job_fail(parser->job, "[require] gives the framebuffer no such attachment");
    return &parser->script->attachments[index];
}

static void take_extent(Parser *parser, lathe_image *shape)
{
    uint32_t *sides[] = {&shape->width, &shape->height, &shape->depth};
    for (size_t i = 0; i < COUNT(sides); i++)
        if (i == 0 || (!at_line_end(parser) && isdigit((unsigned char)*parser->words)))
            *sides[i] = take_count(parser, "a size", MAX_IMAGE_SIDE);
}

static bool take_shape_field(Parser *parser, Image *image)
{
    lathe_image *shape = &image->view.image;
    if (take_keyword(parser, "format"))
        take_image_format(parser, image);
    else if (take_keyword(parser, "size"))
        take_extent(parser, shape);
    else if (take_keyword(parser, "layers"))
        shape->layers = take_count(parser, "a number of layers", MAX_LAYERS);
    else if (take_keyword(parser, "samples"))
        shape->samples = take_count(parser, "a number of samples", MAX_SAMPLES);
    else if (take_keyword(parser, "levels"))
        shape->levels = take_keyword(parser, "all")
                            ? ALL_LEVELS
                            : take_count(parser, "a number of levels", LATHE_MAX_LEVELS);
    else
        return take_image_field(parser, &image->view);
    return true;
}

static void finish_shape(Job *job, Image *image)
{
    lathe_image *shape = &image->view.image;
    if (!shape->width)
        job_fail(job, "the image needs a size");
    if (!shape->layers)
        shape->layers = shape->type == LATHE_IMAGE_CUBE ? CUBE_FACES : 1;
    if (shape->depth > 1 && (shape->type != LATHE_IMAGE_3D || shape->layers > 1))
        job_fail(job, "an image with a depth needs the type 3D, and has no layers");
    uint32_t most = 32 - __builtin_clz(shape->width | shape->height | shape->depth);
    if (shape->levels == ALL_LEVELS)
        shape->levels = most;
    if (shape->levels > most)
        job_fail(job, "an image of this size has at most %u levels", most);
    if (image_bytes(image, shape->levels) > MAX_RESOURCE_BYTES)
        job_fail(job, "an image holds at most %d bytes", MAX_RESOURCE_BYTES);
}

/* The layers or slices are stacked in the picture, from the top down. */
static void take_picture(Parser *parser, Image *image)
{
    Job *job = parser->job;
    const char *path = take_path(parser);
    Picture picture = png_file_read(job, path);
    lathe_image *shape = &image->view.image;
    if (!shape->width) {
        uint32_t layers = shape->type == LATHE_IMAGE_CUBE ? CUBE_FACES : shape->layers;
        shape->width = picture.width;
        shape->height = layers ? (picture.height + layers - 1) / layers : picture.height;
    }
    finish_shape(job, image);
    Point extent = image_extent(image, 0);
    if (picture.width != extent.x || picture.height != extent.y * extent.z || shape->samples > 1)
        job_fail(job, "%s has %u x %u pixels, which do not fit the image", path, picture.width,
                 picture.height);

    uint32_t source = image_display_format(image);
    size_t count = (size_t)picture.width * picture.height, size = lathe_format_bytes(shape->format);
    image->initial = (Bytes){job_allocate(job, count, size), count * size};
    for (size_t i = 0; i < count; i++) {
        lathe_texel texel;
        lathe_format_unpack(source, picture.pixels + i * PICTURE_PIXEL_BYTES, &texel);
        lathe_format_pack(shape->format, &texel, image->initial.data + i * size);
    }
}

static Bytes take_data(Parser *parser)
{
    Step data = {.type = take_type(parser, LAYOUT_STD430)};
    data.type.column_stride = data.type.rows * data.type.bytes;
    take_numbers(parser, &data);
    Bytes bytes = {job_allocate(parser->job, step_end(&data), 1), step_end(&data)};
    step_write(&data, bytes.data);
    return bytes;
}

static void take_texels(Parser *parser, Image *image)
{
    if (take_keyword(parser, "png")) {
        take_picture(parser, image);
        return;
    }
    if (take_keyword(parser, "raw"))
        image->initial = job_read(parser->job, take_path(parser));
    else if (take_keyword(parser, "data"))
        image->initial = take_data(parser);
    else if (!at_line_end(parser))
        fail_at_word(parser, "a field of an image", take_word(parser, "a field"));
    finish_shape(parser->job, image);
    size_t first = image_bytes(image, 1), all = image_bytes(image, image->view.image.levels);
    if (image->initial.data && image->initial.size != first && image->initial.size != all)
        job_fail(parser->job,
                 "found %zu bytes of texels; the first level has %zu, and all have %zu",
                 image->initial.size, first, all);
}

void parse_image(Parser *parser)
{
    Resource *resource = take_resource(parser);
    if (resource->image)
        job_fail(parser->job, "the binding already has an image");
    if (take_keyword(parser, "framebuffer")) {
        resource->image = take_attachment(parser);
        return;
    }
    Image *image = resource->image = job_allocate(parser->job, 1, sizeof *image);
    image->view.image = (lathe_image){.type = LATHE_IMAGE_2D,
                                      .format = image_display_format(image),
                                      .height = 1,
                                      .depth = 1,
                                      .levels = 1,
                                      .samples = 1};
    image->line = parser->job->line;
    while (take_shape_field(parser, image))
        continue;
    take_texels(parser, image);
}
