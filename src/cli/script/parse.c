/* Reads a test script, section by section. */
#include <stdlib.h>
#include <string.h>

#include "cli/png_file.h"
#include "cli/script/parser.h"

enum { DEFAULT_FRAMEBUFFER_SIDE = 250, MAX_VIEWS = 8, COMPARE_LESS = 1 };

static const double default_tolerance = 0.01;

static const char passthrough[] = "#version 450\n"
                                  "layout(location = 0) in vec4 position;\n"
                                  "void main() { gl_Position = position; }\n";
static const char no_colours[] = "#version 450\nvoid main() {}\n";

/* ---- [require] ---- */

static void parse_version(Parser *parser)
{
    const char *word = take_word(parser, "a version"), *end = word;
    if (!take_character(&end, '1') || !take_character(&end, '.') ||
        !take_number(&end, NEWEST_VULKAN_MINOR, &parser->script->vulkan_minor))
        fail_at_word(parser, "a Vulkan version from 1.0 to 1.3", word);
}

static void parse_attachment(Parser *parser, Image *image, bool is_depth)
{
    take_image_format(parser, image);
    if (image->is_depth != is_depth)
        job_fail(parser->job, "expected a %s format", is_depth ? "depth" : "colour");
}

static void parse_colour_formats(Parser *parser)
{
    size_t location = 0;
    do {
        if (location == 0 || !take_keyword(parser, "none"))
            parse_attachment(parser, &parser->script->attachments[location], false);
    } while (++location < LATHE_MAX_COLOR_TARGETS && !at_line_end(parser));
}

static void parse_requirement(Parser *parser)
{
    Image *attachments = parser->script->attachments;
    lathe_image *shape = &attachments->view.image;
    if (parser->script->has_framebuffer)
        job_fail(parser->job, "[require] must come before the commands that use the framebuffer");
    if (take_keyword(parser, "vulkan")) {
        parse_version(parser);
    } else if (take_keyword(parser, "fbsize")) {
        shape->width = take_count(parser, "a width", MAX_IMAGE_SIDE);
        shape->height = take_count(parser, "a height", MAX_IMAGE_SIDE);
    } else if (take_keyword(parser, "framebuffer")) {
        parse_colour_formats(parser);
    } else if (take_keyword(parser, "depthstencil")) {
        parse_attachment(parser, &attachments[DEPTH_ATTACHMENT], true);
    } else if (take_keyword(parser, "samples")) {
        shape->samples = take_count(parser, "a number of samples", MAX_SAMPLES);
    } else if (take_keyword(parser, "views")) {
        shape->layers = take_count(parser, "a number of views", MAX_VIEWS);
    } else {
        /* Features need no check: the compiler refuses a shader that uses one that it lacks. */
        parser->words = strchr(parser->words, '\0');
    }
}

void finish_framebuffer(Parser *parser)
{
    Script *script = parser->script;
    if (script->has_framebuffer)
        return;
    script->has_framebuffer = true;
    lathe_image shape = script->attachments->view.image;
    shape.type = shape.layers > 1 ? LATHE_IMAGE_2D_ARRAY : LATHE_IMAGE_2D;
    for (Image *image = script->attachments; image < script->attachments + ATTACHMENT_COUNT;
         image++) {
        shape.format = image->view.image.format;
        image->view.image = shape;
        if (image_bytes(image, 1) > MAX_RESOURCE_BYTES)
            job_fail(parser->job, "an attachment holds at most %d bytes", MAX_RESOURCE_BYTES);
    }
}

/* ---- Sections ---- */

static size_t rest_length(const Parser *parser)
{
    return parser->rest ? strlen(parser->rest) : 0;
}

static void start_shader(Parser *parser, lathe_stage stage, const char *form, const char *header)
{
    ScriptShader *shader = parser->shader = &parser->script->shaders[stage];
    if (shader->text.data)
        job_fail(parser->job, "the script has a second %s shader", stage_names[stage]);
    shader->language = LANGUAGE_GLSL;
    if (stage == LATHE_STAGE_VERTEX && strcmp(form, " passthrough]") == 0) {
        shader->text = (Bytes){(char *)passthrough, strlen(passthrough)};
        parser->section = SECTION_NONE;
    } else if (strcmp(form, " binary]") == 0) {
        shader->language = LANGUAGE_SPIRV;
        shader->text.data =
            job_allocate(parser->job, rest_length(parser) / 2 + 1, sizeof(uint32_t));
        parser->section = SECTION_BINARY;
    } else if (strcmp(form, "]") == 0 || strcmp(form, " spirv]") == 0) {
        if (*form == ' ')
            shader->language = LANGUAGE_SPIRV_ASSEMBLY;
        size_t lines = parser->job->line;
        char *text = job_allocate(parser->job, lines + rest_length(parser) + 2, 1);
        shader->text = (Bytes){memset(text, '\n', lines), lines};
        parser->section = SECTION_SHADER;
    } else {
        fail_at_word(parser, "a known section", header);
    }
}

static void start_section(Parser *parser, const char *header)
{
    static const char *const headers[] = {[SECTION_COMMENT] = "[comment]",
                                          [SECTION_REQUIRE] = "[require]",
                                          [SECTION_VERTICES] = "[vertex data]",
                                          [SECTION_INDICES] = "[indices]",
                                          [SECTION_TEST] = "[test]"};
    for (Section section = 0; section < COUNT(headers); section++)
        if (headers[section] && strcmp(header, headers[section]) == 0) {
            parser->section = section;
            return;
        }
    for (lathe_stage stage = 0; stage < COUNT(stage_names); stage++) {
        const char *form = header + 1;
        if (take_prefix(&form, stage_names[stage]) && take_prefix(&form, " shader")) {
            start_shader(parser, stage, form, header);
            return;
        }
    }
    fail_at_word(parser, "a known section", header);
}

static void parse_binary_words(Parser *parser)
{
    Bytes *module = &parser->shader->text;
    while (!at_line_end(parser)) {
        char *word = take_word(parser, "a word"), *end;
        unsigned long long value = strtoull(word, &end, 16);
        if (*end || value > UINT32_MAX)
            fail_at_word(parser, "a hexadecimal word", word);
        memcpy(module->data + module->size, &(uint32_t){value}, sizeof(uint32_t));
        module->size += sizeof(uint32_t);
    }
}

static void parse_line(Parser *parser)
{
    parser->job->line = parser->next_line;
    char *line = take_line(parser);
    if (line[0] == '[' && line[1] != '[') { /* two open a GLSL attribute */
        start_section(parser, line);
    } else if (parser->section == SECTION_SHADER) {
        Bytes *text = &parser->shader->text;
        text->size += sprintf(text->data + text->size, "%s\n", line);
    } else if (parser->section != SECTION_COMMENT) {
        start_command(parser, line);
        if (at_line_end(parser))
            return;
        switch (parser->section) {
        case SECTION_REQUIRE: parse_requirement(parser); break;
        case SECTION_BINARY: parse_binary_words(parser); break;
        case SECTION_VERTICES: parse_vertex_line(parser); break;
        case SECTION_INDICES: parse_indices(parser); break;
        case SECTION_TEST: parse_command(parser); break;
        default: fail_at_word(parser, "a section", parser->words);
        }
        if (!at_line_end(parser))
            fail_at_word(parser, "the end of the line", parser->words);
    }
}

static void finish_shaders(Parser *parser)
{
    Job *job = parser->job;
    ScriptShader *shaders = parser->script->shaders;
    for (const Step *step = parser->script->steps; step; step = step->next) {
        lathe_stage stage = step->kind == STEP_DRAW ? LATHE_STAGE_VERTEX : LATHE_STAGE_COMPUTE;
        job->line = step->line;
        if ((step->kind == STEP_DRAW || step->kind == STEP_DISPATCH) && !shaders[stage].text.data)
            job_fail(job, "the script has no [%s shader] section", stage_names[stage]);
    }
    job->line = 0;
    ScriptShader *fragment = &shaders[LATHE_STAGE_FRAGMENT];
    if (shaders[LATHE_STAGE_VERTEX].text.data && !fragment->text.data)
        *fragment = (ScriptShader){.text = {(char *)no_colours, strlen(no_colours)},
                                   .language = LANGUAGE_GLSL};
    if (!shaders[LATHE_STAGE_COMPUTE].text.data && !fragment->text.data)
        job_fail(job, "the script has no shader");
}

Script *script_parse(Job *job, Bytes text)
{
    if (strlen(text.data) != text.size)
        job_fail(job, "the script is not UTF-8 text: it has a NUL byte");
    for (char *at = text.data; (at = strchr(at, '\r')); at++)
        *at = at[1] == '\n' ? ' ' : '\n';

    Script *script = job_allocate(job, 1, sizeof *script);
    script->shown.image = script->attachments;
    script->attachments->view.image = (lathe_image){
        .format = lathe_format_named("B8G8R8A8_UNORM"),
        .width = DEFAULT_FRAMEBUFFER_SIDE,
        .height = DEFAULT_FRAMEBUFFER_SIDE,
        .depth = 1,
        .layers = 1,
        .levels = 1,
        .samples = 1,
    };
    Parser parser = {
        .job = job,
        .script = script,
        .rest = text.data,
        .next_line = 1,
        .last_link = &script->steps,
        .draw = {.state.depth.compare_op = COMPARE_LESS,
                 .write_mask = 0xf,
                 .attachments = script->attachments},
        .clear_depth = 1,
    };
    for (size_t i = 0; i < COUNT(parser.tolerance.amounts); i++)
        parser.tolerance.amounts[i] = default_tolerance;
    while (parser.rest)
        parse_line(&parser);
    finish_shaders(&parser);
    if (job->options->image)
        finish_framebuffer(&parser);
    return script;
}
