/* The commands that clear, draw and probe pixels. */
#include <math.h>
#include <string.h>

#include "cli/script/parser.h"

enum { TRIANGLE_STRIP = 4, CORNERS = 4 };

static void take_reals(Parser *parser, const char *wanted, double *reals, size_t count)
{
    for (size_t i = 0; i < count; i++)
        reals[i] = take_real(parser, wanted);
}

static void parse_clear(Parser *parser)
{
    if (take_keyword(parser, "color")) {
        take_reals(parser, "a colour", parser->clear_colour, COUNT(parser->clear_colour));
    } else if (take_keyword(parser, "depth")) {
        parser->clear_depth = take_real(parser, "a depth");
    } else {
        finish_framebuffer(parser);
        Step *step = add_step(parser, STEP_CLEAR);
        memcpy(step->colour, parser->clear_colour, sizeof step->colour);
        step->depth = parser->clear_depth;
    }
}

static void parse_rectangle(Parser *parser, Draw *draw)
{
    bool in_pixels = take_keyword(parser, "ortho");
    double given[4];
    take_reals(parser, "a rectangle", given, COUNT(given));
    Point extent = image_extent(draw->attachments, 0);
    float(*corners)[3] = job_allocate(parser->job, CORNERS, sizeof *corners);
    for (int i = 0; i < CORNERS; i++) {
        double x = given[0] + (i & 1 ? given[2] : 0), y = given[1] + (i & 2 ? given[3] : 0);
        corners[i][0] = (float)(in_pixels ? 2 * x / extent.x - 1 : x);
        corners[i][1] = (float)(in_pixels ? 2 * y / extent.y - 1 : y);
    }
    draw->vertices = job_allocate(parser->job, 1, sizeof *draw->vertices);
    *draw->vertices = (Vertices){.columns[0].format = lathe_format_named("R32G32B32_SFLOAT"),
                                 .column_count = 1,
                                 .stride = sizeof *corners,
                                 .buffer.bytes = {(char *)corners, CORNERS * sizeof *corners}};
    draw->state.topology = TRIANGLE_STRIP;
    draw->state.count = CORNERS;
    draw->state.first_vertex = 0;
}

static void parse_arrays(Parser *parser, Step *step)
{
    lathe_draw *state = &step->draw->state;
    step->is_indexed = take_keyword(parser, "indexed");
    bool is_instanced = take_keyword(parser, "instanced");
    step->is_indexed |= take_keyword(parser, "indexed");
    state->topology = take_topology(parser);
    step->offset = take_size(parser, "the first vertex");
    state->count = take_size(parser, "a number of vertices");
    state->instances = is_instanced ? take_size(parser, "a number of instances") : 1;
    if (!state->instances)
        state->count = 0;
    if (!step->is_indexed)
        state->first_vertex = (int32_t)step->offset;
    step->draw->vertices = &parser->script->vertices;
}

static void parse_draw(Parser *parser)
{
    finish_framebuffer(parser);
    Step *step = add_step(parser, STEP_DRAW);
    step->draw = job_allocate(parser->job, 1, sizeof *step->draw);
    *step->draw = parser->draw;
    if (take_keyword(parser, "rect"))
        parse_rectangle(parser, step->draw);
    else if (take_keyword(parser, "arrays"))
        parse_arrays(parser, step);
    else
        fail_at_word(parser, "'rect' or 'arrays'", take_word(parser, "'rect' or 'arrays'"));
}

static void parse_read(Parser *parser)
{
    Surface *shown = &parser->script->shown;
    if (take_keyword(parser, "framebuffer"))
        shown->image = take_attachment(parser);
    else if (!take_keyword(parser, "image") || !(shown->image = take_resource(parser)->image))
        job_fail(parser->job, "expected 'framebuffer', or 'image' and the binding of one");
    shown->layer = take_keyword(parser, "layer") ? take_size(parser, "a layer") : 0;
    if (shown->layer >= image_extent(shown->image, 0).z)
        job_fail(parser->job, "the image has no layer %u", shown->layer);
}

void parse_pixel_probe(Parser *parser, bool relative)
{
    for (char *mark = parser->words; (mark = strpbrk(mark, "(),"));)
        *mark = ' ';
    Step *step = add_step(parser, STEP_PROBE_PIXELS);
    step->surface = parser->script->shown;
    step->tolerance = parser->tolerance;
    if (step->surface.image == parser->script->attachments)
        finish_framebuffer(parser);

    bool is_all = take_keyword(parser, "all"),
         is_rectangle = !is_all && take_keyword(parser, "rect");
    const char *channels = take_word(parser, "'rgb' or 'rgba'");
    step->channels = (uint32_t)strlen(channels);
    if (strncmp(channels, "rgba", step->channels) != 0)
        fail_at_word(parser, "'rgb' or 'rgba'", channels);

    Point extent = image_extent(step->surface.image, 0);
    double given[] = {0, 0, is_all ? extent.x : 1, is_all ? extent.y : 1};
    size_t count = is_all ? 0 : is_rectangle ? 4 : 2;
    take_reals(parser, "a place", given, count);
    for (size_t i = 0; relative && i < count; i++)
        given[i] = floor(given[i] * (i % 2 ? extent.y : extent.x));
    for (size_t i = 0; i < 2; i++)
        if (!(given[i] >= 0 && given[i + 2] >= 1 &&
              given[i] + given[i + 2] <= (i ? extent.y : extent.x)))
            job_fail(parser->job, "the probe must cover some of the %u x %u pixels, and no others",
                     extent.x, extent.y);
    step->first = (Point){(uint32_t)given[0], (uint32_t)given[1], step->surface.layer};
    step->end = (Point){step->first.x + (uint32_t)given[2], step->first.y + (uint32_t)given[3], 0};
    take_reals(parser, "a colour", step->colour, step->channels);
}

static void expect_keyword(Parser *parser, const char *keyword)
{
    if (!take_keyword(parser, keyword))
        fail_at_word(parser, keyword, take_word(parser, keyword));
}

bool parse_drawing_command(Parser *parser)
{
    if (take_keyword(parser, "clear")) {
        parse_clear(parser);
    } else if (take_keyword(parser, "draw")) {
        parse_draw(parser);
    } else if (take_keyword(parser, "read")) {
        parse_read(parser);
    } else if (take_keyword(parser, "relative")) {
        expect_keyword(parser, "probe");
        parse_pixel_probe(parser, true);
    } else if (take_keyword(parser, "vertex")) {
        expect_keyword(parser, "entrypoint");
        parse_entry_point(parser, LATHE_STAGE_VERTEX);
    } else if (take_keyword(parser, "fragment")) {
        expect_keyword(parser, "entrypoint");
        parse_entry_point(parser, LATHE_STAGE_FRAGMENT);
    } else {
        return false;
    }
    return true;
}
