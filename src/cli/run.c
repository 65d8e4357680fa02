/* The command `run`: test scripts, or one dispatch on files. */
#include "cli/run.h"

#include <stdlib.h>
#include <string.h>

#include "cli/compile.h"
#include "cli/device.h"
#include "cli/script.h"
#include "cli/source.h"

static bool is_at_binding(Slot slot, const lathe_binding *binding)
{
    return slot.set == binding->set && slot.binding == binding->binding;
}

static void check_slot_exists(Job *job, const lathe_kernel *kernel, Slot slot)
{
    for (const lathe_binding *b = kernel->bindings; b < kernel->bindings + kernel->binding_count;
         b++) {
        if (!is_at_binding(slot, b))
            continue;
        if (b->count && slot.element != EVERY_ELEMENT && slot.element >= b->count)
            job_fail(job, "binding %u:%u has no element %u", slot.set, slot.binding, slot.element);
        return;
    }
    job_fail(job, "the module has no binding %u:%u", slot.set, slot.binding);
}

static void check_binding_has_buffer(Job *job, const lathe_binding *binding)
{
    const SlotFiles *files = &job->options->buffers;
    for (size_t i = 0; i < files->count; i++)
        if (is_at_binding(files->items[i].slot, binding))
            return;
    job_fail(job, "binding %u:%u needs a --buffer", binding->set, binding->binding);
}

static void load_push_constants(Device *device, const char *path)
{
    Bytes push = job_read(device->job, path);
    if (push.size > MAX_PUSH_BYTES)
        job_fail(device->job, "%s has more than %d bytes of push constants", path, MAX_PUSH_BYTES);
    memcpy(device->push, push.data, push.size);
}

static void load_buffer(Device *device, const lathe_kernel *kernel, SlotFile file)
{
    Buffer *buffer = device_buffer(device, file.slot);
    device_map(device, buffer, job_read(device->job, file.path));
    uint32_t offset = file.slot.binding;
    if (file.slot.set != BY_ADDRESS)
        check_slot_exists(device->job, kernel, file.slot);
    else if (offset + sizeof buffer->address > kernel->push_size)
        job_fail(device->job, "an address at offset %u lies beyond the %u bytes of push constants",
                 offset, kernel->push_size);
    else
        memcpy(device->push + offset, &buffer->address, sizeof buffer->address);
}

static void dispatch_on_files(Job *job)
{
    const Options *options = job->options;
    const lathe_result *compiled = compile_module(job, source_load(job), &options->compile);
    const lathe_kernel *kernel = &compiled->kernel;
    Device *device = device_create(job);
    if (options->push)
        load_push_constants(device, options->push);
    for (size_t i = 0; i < options->buffers.count; i++)
        load_buffer(device, kernel, options->buffers.items[i]);
    for (size_t i = 0; i < kernel->binding_count; i++)
        check_binding_has_buffer(job, &kernel->bindings[i]);

    device_dispatch(device, compiled, options->groups);

    for (size_t i = 0; i < options->saved_buffers.count; i++) {
        SlotFile file = options->saved_buffers.items[i];
        Bytes bytes = device_buffer(device, file.slot)->bytes;
        job_write(job, file.path, bytes.data, bytes.size);
    }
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
    return jobs_run(options, dispatch_on_files) ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run_scripts(const Options *options)
{
    if (options->groups[0] || options->push || options->buffers.count ||
        options->saved_buffers.count)
        exit_with_usage_error("a script has its own dispatches, buffers and push constants");
    size_t failures = jobs_run(options, script_run);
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
