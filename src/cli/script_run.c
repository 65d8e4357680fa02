/* Runs the steps of a test script, one after another. */
#include "cli/script.h"

#include <string.h>

#include "cli/compile.h"

static void write_numbers(const Step *step, char *memory)
{
    for (size_t i = 0; i < step->number_count; i++)
        memcpy(memory + step->offset + value_number_offset(step->type, i), &step->numbers[i],
               step->type.bytes);
}

static void probe(Job *job, const Step *step)
{
    Bytes bytes = step->buffer->bytes;
    if (step_end(step) > bytes.size)
        job_fail(job, "the probe ends at byte %zu of a buffer of %zu", step_end(step), bytes.size);
    for (size_t i = 0; i < step->number_count; i++) {
        size_t offset = step->offset + value_number_offset(step->type, i);
        uint64_t found = 0;
        memcpy(&found, bytes.data + offset, step->type.bytes);
        if (!relation_holds(step->relation, found, step->numbers[i], step->type, &step->tolerance,
                            i % step->type.rows))
            job_fail(job, "probe failed at byte %zu: found %s, expected %s %s", offset,
                     number_format(found, step->type).text, step->operator_text,
                     number_format(step->numbers[i], step->type).text);
    }
}

void script_run(Job *job)
{
    Device *device = device_create(job);
    Script script = script_parse(device, without_byte_order_mark(job_read(job, job->path)));
    for (Buffer *buffer = device->buffers; buffer < device->buffers + device->buffer_count;
         buffer++) {
        size_t size = buffer->bytes.size;
        device_map(device, buffer, (Bytes){job_allocate(job, size, 1), size});
    }

    lathe_options options = job->options->compile;
    if (script.entry)
        options.entry = script.entry;
    Bytes spirv = source_translate(job, script.shader, script.language, script.vulkan_minor);
    const lathe_result *compiled = compile_module(job, spirv, &options);

    for (const Step *step = script.steps; step; step = step->next) {
        job->line = step->line;
        switch (step->kind) {
        case STEP_WRITE:
            write_numbers(step, step->buffer ? step->buffer->bytes.data : device->push);
            break;
        case STEP_PROBE: probe(job, step); break;
        case STEP_DISPATCH: device_dispatch(device, compiled, step->groups); break;
        }
    }
}
