/* The command `run`: test scripts, or one dispatch on files. */
#include "cli/run.h"

#include <stdlib.h>
#include <string.h>

#include "cli/queue.h"
#include "cli/script/script.h"

static void load_push_constants(Job *job, Resources *resources, const char *path)
{
    Bytes push = job_read(job, path);
    if (push.size > MAX_PUSH_BYTES)
        job_fail(job, "%s has more than %d bytes of push constants", path, MAX_PUSH_BYTES);
    memcpy(resources->push, push.data, push.size);
}

static void dispatch_on_files(Job *job)
{
    const Options *options = job->options;
    Resources *resources = job_allocate(job, 1, sizeof *resources);
    Device *device = device_create(job, resources);
    const Shader *shader = device_compile(device, source_load(job), &options->compile);
    if (options->push)
        load_push_constants(job, resources, options->push);
    for (size_t i = 0; i < options->buffers.count; i++) {
        SlotFile file = options->buffers.items[i];
        Buffer *buffer = &resources_at(job, resources, file.slot)->buffer;
        buffer->bytes = job_read(job, file.path);
        device_map_buffer(device, buffer);
        if (file.slot.set == BY_ADDRESS)
            memcpy(resources->push + file.slot.binding, &buffer->address, sizeof buffer->address);
    }
    device_check_buffers(device, shader);
    device_dispatch(device, shader, options->groups);
    resources_save(job, resources);
}

static size_t count_files_at(const SlotFiles *files, Slot slot)
{
    size_t count = 0;
    for (size_t i = 0; i < files->count; i++)
        count += slot_equal(files->items[i].slot, slot);
    return count;
}

static int run_one_dispatch(const Options *options)
{
    if (options->input_count > 1)
        exit_with_usage_error("one dispatch takes one shader");
    if (options->image)
        exit_with_usage_error("--image needs a script");
    if (!options->groups[0])
        exit_with_usage_error("one dispatch needs --groups X,Y,Z");
    const SlotFiles *inputs = &options->buffers, *outputs = &options->saved_buffers;
    for (size_t i = 0; i < inputs->count; i++)
        if (count_files_at(inputs, inputs->items[i].slot) > 1)
            exit_with_usage_error("another buffer has the place of %s", inputs->items[i].path);
    for (size_t i = 0; i < outputs->count; i++)
        if (!count_files_at(inputs, outputs->items[i].slot))
            exit_with_usage_error("no --buffer or --address matches the --output to %s",
                                  outputs->items[i].path);
    return queue_run_jobs(options, dispatch_on_files) ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run_scripts(const Options *options)
{
    if (options->groups[0] || options->push || options->buffers.count)
        exit_with_usage_error("a script has its own dispatches, buffers and push constants");
    if ((options->image || options->saved_buffers.count) && options->input_count > 1)
        exit_with_usage_error("--image and --output take one script");
    size_t failures = queue_run_jobs(options, script_run);
    printf("%zu passed, %zu failed\n", options->input_count - failures, failures);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

int run_command(const Options *options)
{
    for (size_t i = 0; i < options->input_count; i++) {
        const char *extension = path_extension(options->inputs[i]);
        if (strcasecmp(extension, ".vk_shader_test") == 0 ||
            strcasecmp(extension, ".shader_test") == 0)
            return run_scripts(options);
    }
    return run_one_dispatch(options);
}
