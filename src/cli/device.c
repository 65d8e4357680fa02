/* Lays out kernel arguments as lathe_kernel describes them, and launches on the simulator. */
#include "cli/device.h"

#include <string.h>

#include "cli/statistics.h"

/* The length of an unsized array whose elements all share one buffer. */
enum { SHARED_ARRAY_LENGTH = 16 };

static void release_simulator(void *simulator)
{
    lathe_simulator_destroy(simulator);
}

Device *device_create(Job *job)
{
    Device *device = job_allocate(job, 1, sizeof *device);
    device->job = job;
    device->simulator = job_hold(job, lathe_simulator_create(), release_simulator);
    return device;
}

Buffer *device_find_buffer(Device *device, Slot slot)
{
    for (size_t i = 0; i < device->buffer_count; i++)
        if (slot_equal(device->buffers[i].slot, slot))
            return &device->buffers[i];
    return NULL;
}

Buffer *device_buffer(Device *device, Slot slot)
{
    Buffer *buffer = device_find_buffer(device, slot);
    if (buffer)
        return buffer;
    if (device->buffer_count == MAX_BUFFERS)
        job_fail(device->job, "more than %d buffers", MAX_BUFFERS);
    buffer = &device->buffers[device->buffer_count++];
    buffer->slot = slot;
    return buffer;
}

static lathe_buffer_argument map(Device *device, void *memory, size_t size)
{
    uint64_t address = lathe_simulator_map(device->simulator, memory, size);
    if (!address)
        job_fail(device->job, "out of memory");
    return (lathe_buffer_argument){.address = address, .size = (uint32_t)size};
}

void device_map(Device *device, Buffer *buffer, Bytes bytes)
{
    buffer->bytes = bytes;
    buffer->address = map(device, bytes.data, bytes.size).address;
}

static uint32_t unsized_length(const Device *device, const lathe_binding *binding)
{
    uint32_t length = 0;
    for (size_t i = 0; i < device->buffer_count; i++) {
        Slot slot = device->buffers[i].slot;
        uint32_t end = slot.element == EVERY_ELEMENT ? SHARED_ARRAY_LENGTH : slot.element + 1;
        if (slot.set == binding->set && slot.binding == binding->binding && end > length)
            length = end;
    }
    return length;
}

static void write_elements(Device *device, const lathe_binding *binding, uint32_t count, char *into)
{
    const Buffer *shared =
        device_find_buffer(device, (Slot){binding->set, binding->binding, EVERY_ELEMENT});
    for (uint32_t i = 0; i < count; i++) {
        const Buffer *own = device_find_buffer(device, (Slot){binding->set, binding->binding, i});
        const Buffer *buffer = own ? own : shared;
        if (buffer) {
            lathe_buffer_argument argument = {buffer->address, (uint32_t)buffer->bytes.size, 0};
            memcpy(into + i * sizeof argument, &argument, sizeof argument);
        }
    }
}

static void write_binding(Device *device, const lathe_binding *binding, char *arguments)
{
    if (binding->count) {
        write_elements(device, binding, binding->count, arguments + binding->offset);
        return;
    }
    uint32_t length = unsized_length(device, binding);
    char *table = job_allocate(device->job, length, sizeof(lathe_buffer_argument));
    write_elements(device, binding, length, table);
    lathe_buffer_argument argument = map(device, table, length * sizeof argument);
    memcpy(arguments + binding->offset, &argument, sizeof argument);
}

void device_dispatch(Device *device, const lathe_result *compiled, const uint32_t groups[3])
{
    Job *job = device->job;
    const lathe_kernel *kernel = &compiled->kernel;
    char *arguments = job_allocate(job, kernel->argument_size, 1);
    for (size_t i = 0; i < kernel->binding_count; i++)
        write_binding(device, &kernel->bindings[i], arguments);
    memcpy(arguments + kernel->push_offset, device->push,
           kernel->push_size < MAX_PUSH_BYTES ? kernel->push_size : MAX_PUSH_BYTES);

    lathe_dispatch dispatch = {
        .object = compiled->output,
        .object_size = compiled->output_size,
        .groups = {groups[0], groups[1], groups[2]},
        .arguments = arguments,
        .argument_size = kernel->argument_size,
        .max_steps = job->options->max_steps,
    };
    lathe_dispatch_statistics statistics;
    if (!lathe_simulator_run(device->simulator, &dispatch, &statistics))
        job_fail(job, "%s", lathe_simulator_error(device->simulator));
    statistics_add_dispatch(job->statistics, &statistics);
}
