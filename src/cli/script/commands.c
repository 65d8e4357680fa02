/* The commands of the [test] section, and those about buffers in full. */
#include <stdlib.h>
#include <string.h>

#include "cli/script/parser.h"

Step *add_step(Parser *parser, StepKind kind)
{
    Step *step = job_allocate(parser->job, 1, sizeof *step);
    step->kind = kind;
    step->line = parser->job->line;
    *parser->last_link = step;
    parser->last_link = &step->next;
    return step;
}

size_t step_end(const Step *step)
{
    return step->offset + value_number_offset(step->type, step->number_count - 1) +
           step->type.bytes;
}

void step_write(const Step *step, char *memory)
{
    for (size_t i = 0; i < step->number_count; i++)
        memcpy(memory + step->offset + value_number_offset(step->type, i), &step->numbers[i],
               step->type.bytes);
}

static void grow_buffer(Parser *parser, Buffer *buffer, size_t size)
{
    if (size > MAX_RESOURCE_BYTES)
        job_fail(parser->job, "a buffer holds at most %d bytes", MAX_RESOURCE_BYTES);
    if (size > buffer->bytes.size)
        buffer->bytes.size = size;
}

static void parse_write(Parser *parser, Buffer *buffer, Layout layout)
{
    Step *step = add_step(parser, STEP_WRITE);
    step->buffer = buffer;
    step->type = take_type(parser, layout);
    step->offset = take_size(parser, "an offset");
    take_numbers(parser, step);
    if (buffer)
        grow_buffer(parser, buffer, step_end(step));
    else if (step_end(step) > MAX_PUSH_BYTES)
        job_fail(parser->job, "push constants end at %d bytes", MAX_PUSH_BYTES);
}

static void parse_buffer(Parser *parser, Layout layout)
{
    Resource *resource = take_resource(parser);
    if (take_keyword(parser, "subdata")) {
        parse_write(parser, &resource->buffer, layout);
    } else if (take_keyword(parser, "raw")) {
        resource->initial = job_read(parser->job, take_path(parser));
        grow_buffer(parser, &resource->buffer, resource->initial.size);
    } else if (take_keyword(parser, "format")) {
        Image texels = {0};
        take_image_format(parser, &texels);
        resource->texel_format = texels.view.image.format;
    } else {
        grow_buffer(parser, &resource->buffer,
                    take_size(parser, "a size, 'subdata', 'raw' or 'format'"));
    }
}

static void parse_probe(Parser *parser)
{
    if (!take_keyword(parser, "ssbo")) {
        parse_pixel_probe(parser, false);
        return;
    }
    Step *step = add_step(parser, STEP_PROBE);
    step->type = take_type(parser, LAYOUT_STD430);
    step->buffer = &take_resource(parser)->buffer;
    step->offset = take_size(parser, "an offset");
    step->operator_text = take_word(parser, "a comparison");
    step->relation = relation_parse(step->operator_text);
    if (!step->relation)
        fail_at_word(parser, "a comparison", step->operator_text);
    step->tolerance = parser->tolerance;
    take_numbers(parser, step);
}

/* One amount or four, either all absolute or all in percent. */
static void parse_tolerance(Parser *parser)
{
    Tolerance *tolerance = &parser->tolerance;
    for (size_t i = 0; i < COUNT(tolerance->amounts); i++) {
        if (i == 1 && at_line_end(parser)) {
            double *amounts = tolerance->amounts;
            amounts[1] = amounts[2] = amounts[3] = amounts[0];
            return;
        }
        char *word = take_word(parser, "a tolerance"), *end;
        tolerance->amounts[i] = strtod(word, &end);
        if (i == 0)
            tolerance->in_percent = *end == '%';
        if (end == word || strcmp(end, tolerance->in_percent ? "%" : "") != 0 ||
            !(tolerance->amounts[i] >= 0))
            fail_at_word(parser, "a tolerance", word);
    }
}

void parse_entry_point(Parser *parser, lathe_stage stage)
{
    ScriptShader *shader = &parser->script->shaders[stage];
    if (shader->entry)
        job_fail(parser->job, "a script may choose only one entry point for a stage");
    shader->entry = take_word(parser, "a name");
}

static void parse_compute(Parser *parser)
{
    if (take_keyword(parser, "entrypoint")) {
        parse_entry_point(parser, LATHE_STAGE_COMPUTE);
        return;
    }
    Step *step = add_step(parser, STEP_DISPATCH);
    for (size_t axis = 0; axis < COUNT(step->groups); axis++)
        step->groups[axis] = take_size(parser, "a number of workgroups");
}

void parse_command(Parser *parser)
{
    if (take_keyword(parser, "ssbo"))
        parse_buffer(parser, LAYOUT_STD430);
    else if (take_keyword(parser, "ubo"))
        parse_buffer(parser, LAYOUT_STD140);
    else if (take_keyword(parser, "push") || take_keyword(parser, "uniform"))
        parse_write(parser, NULL, LAYOUT_STD430);
    else if (take_keyword(parser, "compute"))
        parse_compute(parser);
    else if (take_keyword(parser, "probe"))
        parse_probe(parser);
    else if (take_keyword(parser, "tolerance"))
        parse_tolerance(parser);
    else if (take_keyword(parser, "image"))
        parse_image(parser);
    else if (take_keyword(parser, "sampler"))
        parse_sampler(parser);
    else if (!parse_drawing_command(parser) && !take_pipeline_field(parser))
        fail_at_word(parser, "a command", take_word(parser, "a command"));
}
