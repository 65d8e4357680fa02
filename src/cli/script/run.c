/* Runs the steps of a test script, one after another. */
#include <math.h>
#include <string.h>

#include "cli/png_file.h"
#include "cli/script/script.h"
#include "cli/statistics.h"

typedef struct {
    Job *job;
    Script *script;
    Device *device;
    Bytes modules[STAGE_COUNT];
    const Shader *compute, *fragment;
    const Shader *vertex[2]; /* for the corners of rectangles, and for [vertex data] */
} Run;

/* ---- Setting up ---- */

static void map_image(Run *run, Image *image)
{
    if (!image || !image->view.image.format || image->levels[0].memory)
        return;
    run->job->line = image->line;
    device_map_image(run->device, image);
    image_upload(image);
    run->job->line = 0;
}

static void map_resources(Run *run)
{
    Script *script = run->script;
    for (size_t i = 0; i < script->resources.count; i++) {
        Resource *resource = &script->resources.items[i];
        Bytes *bytes = &resource->buffer.bytes;
        bytes->data = job_allocate(run->job, bytes->size, 1);
        if (resource->initial.size)
            memcpy(bytes->data, resource->initial.data, resource->initial.size);
        device_map_buffer(run->device, &resource->buffer);
        map_image(run, resource->image);
    }
    for (size_t i = 0; script->has_framebuffer && i < ATTACHMENT_COUNT; i++)
        map_image(run, &script->attachments[i]);
}

/* Only a vertex shader takes `vertices`. Returns NULL if the script lacks the stage. */
static const Shader *compile(Run *run, lathe_stage stage, const Vertices *vertices)
{
    const Script *script = run->script;
    const ScriptShader *source = &script->shaders[stage];
    if (!source->text.data)
        return NULL;
    if (!run->modules[stage].data)
        run->modules[stage] =
            source_translate(run->job, source->text, source->language, stage, script->vulkan_minor);

    lathe_options options = run->job->options->compile;
    /* Lathe has only Haswell's vertex stage. */
    if (stage == LATHE_STAGE_FRAGMENT && strcmp(options.target, "hsw") == 0)
        options.target = "tgl";
    if (source->entry)
        options.entry = source->entry;
    lathe_attribute_format attributes[LATHE_MAX_LOCATIONS];
    for (uint32_t i = 0; vertices && i < vertices->column_count; i++) {
        const lathe_attribute *column = &vertices->columns[i];
        attributes[options.attribute_count++] =
            (lathe_attribute_format){column->location, column->format, column->per_instance};
    }
    options.attributes = attributes;
    if (stage != LATHE_STAGE_COMPUTE) {
        for (size_t i = 0; i < COUNT(options.colour_formats); i++)
            options.colour_formats[i] = script->attachments[i].view.image.format;
        options.sample_count = script->attachments->view.image.samples;
        options.multiview = script->attachments->view.image.layers > 1;
        options.primitive_id = run->fragment && device_needs_primitive_id(run->fragment);
    }
    const Shader *shader = device_compile(run->device, run->modules[stage], &options);
    statistics_list_shader(run->job->statistics);
    return shader;
}

static const Shader **vertex_shader_for(Run *run, const Vertices *vertices)
{
    return &run->vertex[vertices == &run->script->vertices];
}

static void compile_vertex_shaders(Run *run)
{
    memset(run->vertex, 0, sizeof run->vertex);
    for (const Step *step = run->script->steps; step; step = step->next)
        if (step->draw && !*vertex_shader_for(run, step->draw->vertices))
            *vertex_shader_for(run, step->draw->vertices) =
                compile(run, LATHE_STAGE_VERTEX, step->draw->vertices);
    if (!run->modules[LATHE_STAGE_VERTEX].data)
        compile(run, LATHE_STAGE_VERTEX, &run->script->vertices);
}

static void compile_shaders(Run *run)
{
    run->compute = compile(run, LATHE_STAGE_COMPUTE, NULL);
    compile_vertex_shaders(run);
    run->fragment = compile(run, LATHE_STAGE_FRAGMENT, NULL);
    if (run->fragment && device_needs_primitive_id(run->fragment))
        compile_vertex_shaders(run);
}

/* ---- Steps ---- */

static void save_outputs(Run *run, Surface shown)
{
    if (run->job->options->image)
        png_file_write(run->job, run->job->options->image, shown.image, shown.layer);
    resources_save(run->job, &run->script->resources);
}

static void probe(Run *run, const Step *step)
{
    Job *job = run->job;
    Bytes bytes = step->buffer->bytes;
    if (step_end(step) > bytes.size)
        job_fail(job, "the probe ends at byte %zu of a buffer of %zu", step_end(step), bytes.size);
    for (size_t i = 0; i < step->number_count; i++) {
        size_t offset = step->offset + value_number_offset(step->type, i);
        uint64_t found = 0;
        memcpy(&found, bytes.data + offset, step->type.bytes);
        if (relation_holds(step->relation, found, step->numbers[i], step->type, &step->tolerance,
                           i % step->type.rows))
            continue;
        save_outputs(run, run->script->shown);
        job_fail(job, "probe failed at byte %zu: found %s, expected %s %s", offset,
                 number_format(found, step->type).text, step->operator_text,
                 number_format(step->numbers[i], step->type).text);
    }
}

static void probe_pixel(Run *run, const Step *step, Point at)
{
    const Image *image = step->surface.image;
    lathe_texel texel = image_resolve(image, at);
    bool is_integer = lathe_format_is_integer(image->view.image.format);
    for (uint32_t i = 0; i < step->channels; i++) {
        double expected = step->colour[i], found = texel.f[i];
        if (is_integer)
            found = image->is_signed ? (double)texel.i[i] : (double)texel.u[i];
        if (found == expected || tolerance_allows(&step->tolerance, i, found, expected))
            continue;
        save_outputs(run, step->surface);
        job_fail(run->job, "probe failed at pixel (%u, %u): found %c = %.9g, expected %.9g", at.x,
                 at.y, "rgba"[i], found, expected);
    }
}

static void probe_pixels(Run *run, const Step *step)
{
    const Image *image = step->surface.image;
    size_t size = lathe_format_bytes(image->view.image.format);
    const char *passed = NULL; /* most pixels are like the one before */
    for (Point at = step->first; at.y < step->end.y; at.y++)
        for (at.x = step->first.x; at.x < step->end.x; at.x++) {
            const char *bytes = image_texel(image, 0, at);
            if (!passed || image->view.image.samples > 1 || memcmp(bytes, passed, size) != 0)
                probe_pixel(run, step, at);
            passed = bytes;
        }
}

static void clear(const Image *attachments, const Step *step)
{
    for (const Image *image = attachments; image < attachments + ATTACHMENT_COUNT; image++) {
        uint32_t format = image->view.image.format;
        if (!format)
            continue;
        lathe_texel value;
        for (size_t i = 0; i < COUNT(value.f); i++)
            if (lathe_format_is_integer(format))
                value.u[i] = (uint32_t)llround(step->colour[i]);
            else
                value.f[i] = (float)(image->is_depth ? step->depth : step->colour[i]);
        image_clear(image, &value);
    }
}

static void draw(Run *run, const Step *step)
{
    const Script *script = run->script;
    Draw *draw = step->draw;
    if (!draw->state.count)
        return;
    if (step->is_indexed) {
        if ((size_t)step->offset + draw->state.count > script->index_count)
            job_fail(run->job, "the draw reads past the %zu [indices]", script->index_count);
        draw->state.indices = script->indices + step->offset;
    }
    Buffer *buffer = &draw->vertices->buffer;
    if (buffer->bytes.size && !buffer->address)
        device_map_buffer(run->device, buffer);
    device_draw(run->device, *vertex_shader_for(run, draw->vertices), run->fragment, draw);
}

void script_run(Job *job)
{
    Script *script = script_parse(job, without_byte_order_mark(job_read(job, job->path)));
    Run run = {.job = job, .script = script, .device = device_create(job, &script->resources)};
    map_resources(&run);
    compile_shaders(&run);
    for (const Step *step = script->steps; step; step = step->next) {
        job->line = step->line;
        switch (step->kind) {
        case STEP_WRITE:
            step_write(step, step->buffer ? step->buffer->bytes.data : script->resources.push);
            break;
        case STEP_PROBE: probe(&run, step); break;
        case STEP_DISPATCH: device_dispatch(run.device, run.compute, step->groups); break;
        case STEP_CLEAR: clear(script->attachments, step); break;
        case STEP_DRAW: draw(&run, step); break;
        case STEP_PROBE_PIXELS: probe_pixels(&run, step); break;
        }
    }
    job->line = 0;
    save_outputs(&run, script->shown);
}
