/* Lays out arguments as lathe_kernel describes them, and launches on the simulator. */
#include "cli/device.h"

#include <string.h>

#include "cli/compile.h"
#include "cli/statistics.h"

/* The length of an unsized array whose elements all share one buffer. */
enum { SHARED_ARRAY_LENGTH = 16 };

struct Device {
    Job *job;
    const char *target;
    lathe_simulator *simulator;
    Resources *resources;
};

struct Shader {
    lathe_result compiled; /* with copies of what the launches need */
};

static void release_simulator(void *simulator)
{
    lathe_simulator_destroy(simulator);
}

Device *device_create(Job *job, Resources *resources)
{
    Device *device = job_allocate(job, 1, sizeof *device);
    *device = (Device){job, job->options->compile.target,
                       job_hold(job, lathe_simulator_create(), release_simulator), resources};
    return device;
}

static void check(const Device *device, bool succeeded)
{
    if (!succeeded)
        job_fail(device->job, "%s", lathe_simulator_error(device->simulator));
}

/* ---- Memory and shaders ---- */

void device_map_buffer(Device *device, Buffer *buffer)
{
    buffer->address =
        lathe_simulator_map(device->simulator, buffer->bytes.data, buffer->bytes.size);
    if (!buffer->address)
        job_fail(device->job, "out of memory");
}

void device_map_image(Device *device, Image *image)
{
    lathe_image *shape = &image->view.image;
    lathe_image_layout layout;
    check(device, lathe_simulator_lay_out(device->simulator, device->target, shape, &layout));
    Buffer buffer = {.bytes = {job_allocate(device->job, layout.size, 1), layout.size}};
    device_map_buffer(device, &buffer);
    shape->address = buffer.address;
    image->sample_pitch = layout.sample_pitch;
    image->texel_pitch = layout.texel_pitch;
    for (uint32_t level = 0; level < shape->levels; level++) {
        image->levels[level].memory = buffer.bytes.data + layout.levels[level].offset;
        image->levels[level].row_pitch = layout.levels[level].row_pitch;
        image->levels[level].layer_pitch = layout.layer_pitch;
    }
}

static const void *keep(Job *job, const void *items, size_t count, size_t size)
{
    return count ? memcpy(job_allocate(job, count, size), items, count * size) : NULL;
}

Shader *device_compile(Device *device, Bytes spirv, const lathe_options *options)
{
    Job *job = device->job;
    Shader *shader = job_allocate(job, 1, sizeof *shader);
    lathe_result *copy = &shader->compiled;
    *copy = *compile_module(job, spirv, options);
    copy->output = keep(job, copy->output, copy->output_size, 1);
    copy->kernel.bindings =
        keep(job, copy->kernel.bindings, copy->kernel.binding_count, sizeof(lathe_binding));
    copy->state.attributes =
        keep(job, copy->state.attributes, copy->state.attribute_count, sizeof(lathe_attribute));
    return shader;
}

bool device_needs_primitive_id(const Shader *fragment)
{
    return fragment->compiled.state.varyings >> LATHE_VARYING_PRIMITIVE_ID & 1;
}

const lathe_result *device_compiled(const Shader *shader)
{
    return &shader->compiled;
}

/* ---- Arguments ---- */

static bool is_at_binding(Slot slot, const lathe_binding *binding)
{
    return slot.set == binding->set && slot.binding == binding->binding;
}

static uint32_t unsized_length(const Resources *resources, const lathe_binding *binding)
{
    uint32_t length = 0;
    for (size_t i = 0; i < resources->count; i++) {
        Slot slot = resources->items[i].slot;
        uint32_t end = slot.element == EVERY_ELEMENT ? SHARED_ARRAY_LENGTH : slot.element + 1;
        if (is_at_binding(slot, binding) && end > length)
            length = end;
    }
    return length;
}

static void write_buffer(const Buffer *buffer, char *into)
{
    lathe_buffer_argument argument = {buffer->address, (uint32_t)buffer->bytes.size, 0};
    memcpy(into, &argument, sizeof argument);
}

static void describe_buffer(Device *device, const Buffer *buffer, uint32_t format, char *into)
{
    lathe_buffer_view view = {buffer->address, (uint32_t)buffer->bytes.size, format, 0};
    lathe_descriptor made;
    check(device, lathe_simulator_describe_buffer(device->simulator, device->target, &view, &made));
    memcpy(into, made.words, made.size);
}

static void write_texel_buffer(Device *device, const Resource *resource, char *into)
{
    if (!resource->buffer.bytes.size)
        return;
    if (!resource->texel_format)
        job_fail(device->job, "the texel buffer at binding %u:%u has no format", resource->slot.set,
                 resource->slot.binding);
    describe_buffer(device, &resource->buffer, resource->texel_format, into);
}

static void write_image(Device *device, const Image *image, bool is_storage, char *into)
{
    if (!image)
        return;
    lathe_image_view view = image->view;
    view.is_storage = is_storage;
    lathe_descriptor made;
    check(device, lathe_simulator_describe_image(device->simulator, device->target, &view, &made));
    memcpy(into, made.words, made.size);
}

static void write_sampler(Device *device, lathe_sampler sampler, char *into)
{
    lathe_descriptor made;
    check(device,
          lathe_simulator_describe_sampler(device->simulator, device->target, &sampler, &made));
    memcpy(into, made.words, made.size);
}

static void write_elements(Device *device, const lathe_binding *binding, uint32_t count, char *into)
{
    lathe_binding_kind kind = binding->kind;
    for (uint32_t i = 0; i < count; i++, into += binding->stride) {
        const Resource *resource =
            resources_for_element(device->resources, (Slot){binding->set, binding->binding, i});
        if (kind == LATHE_BINDING_BUFFER && binding->stride == sizeof(lathe_buffer_argument))
            write_buffer(&resource->buffer, into);
        else if (kind == LATHE_BINDING_BUFFER)
            describe_buffer(device, &resource->buffer, 0, into);
        else if (kind == LATHE_BINDING_TEXEL_BUFFER)
            write_texel_buffer(device, resource, into);
        else if (kind != LATHE_BINDING_SAMPLER)
            write_image(device, resource->image, kind == LATHE_BINDING_STORAGE_IMAGE, into);
        if (kind == LATHE_BINDING_SAMPLER || kind == LATHE_BINDING_COMBINED_IMAGE)
            write_sampler(device, resource_sampler(resource), into + binding->sampler_offset);
    }
}

static void write_binding(Device *device, const lathe_binding *binding, char *arguments)
{
    if (binding->count) {
        write_elements(device, binding, binding->count, arguments + binding->offset);
        return;
    }
    uint32_t length = unsized_length(device->resources, binding);
    size_t size = (size_t)length * binding->stride;
    Buffer table = {.bytes = {job_allocate(device->job, size, 1), size}};
    write_elements(device, binding, length, table.bytes.data);
    device_map_buffer(device, &table);
    write_buffer(&table, arguments + binding->offset);
}

static void write_attribute(const lathe_attribute *attribute, const Vertices *vertices, char *into)
{
    for (const lathe_attribute *column = vertices->columns;
         column < vertices->columns + vertices->column_count; column++)
        if (column->location == attribute->location) {
            lathe_attribute_argument argument = {
                vertices->buffer.address + column->offset, vertices->stride,
                (uint32_t)(vertices->buffer.bytes.size / vertices->stride), 0};
            memcpy(into, &argument, sizeof argument);
        }
}

/* `vertices` may be NULL. */
static lathe_draw_stage prepare(Device *device, const Shader *shader, const Vertices *vertices)
{
    const lathe_result *compiled = &shader->compiled;
    const lathe_kernel *kernel = &compiled->kernel;
    char *arguments = job_allocate(device->job, kernel->argument_size, 1);
    for (size_t i = 0; i < kernel->binding_count; i++)
        write_binding(device, &kernel->bindings[i], arguments);
    memcpy(arguments + kernel->push_offset, device->resources->push,
           kernel->push_size < MAX_PUSH_BYTES ? kernel->push_size : MAX_PUSH_BYTES);
    for (size_t i = 0; vertices && i < compiled->state.attribute_count; i++) {
        const lathe_attribute *attribute = &compiled->state.attributes[i];
        write_attribute(attribute, vertices, arguments + attribute->offset);
    }
    return (lathe_draw_stage){compiled->output, compiled->output_size, arguments,
                              kernel->argument_size};
}

/* ---- Launching ---- */

static void check_slot_exists(Job *job, const lathe_kernel *kernel, Slot slot)
{
    if (slot.set == BY_ADDRESS) {
        if (slot.binding + sizeof(uint64_t) > kernel->push_size)
            job_fail(job, "an address at offset %u lies beyond the %u bytes of push constants",
                     slot.binding, kernel->push_size);
        return;
    }
    for (size_t i = 0; i < kernel->binding_count; i++) {
        const lathe_binding *binding = &kernel->bindings[i];
        if (!is_at_binding(slot, binding))
            continue;
        if (binding->count && slot.element != EVERY_ELEMENT && slot.element >= binding->count)
            job_fail(job, "binding %u:%u has no element %u", slot.set, slot.binding, slot.element);
        return;
    }
    job_fail(job, "the module has no binding %u:%u", slot.set, slot.binding);
}

void device_check_buffers(Device *device, const Shader *shader)
{
    Job *job = device->job;
    const lathe_kernel *kernel = &shader->compiled.kernel;
    if (shader->compiled.stage != LATHE_STAGE_COMPUTE)
        job_fail(job, "one dispatch needs a compute shader; a script can draw");
    for (size_t i = 0; i < device->resources->count; i++)
        check_slot_exists(job, kernel, device->resources->items[i].slot);
    for (size_t i = 0; i < kernel->binding_count; i++) {
        const lathe_binding *binding = &kernel->bindings[i];
        if (binding->kind != LATHE_BINDING_BUFFER)
            job_fail(job, "binding %u:%u is not a plain buffer, so it needs a script", binding->set,
                     binding->binding);
        if (!unsized_length(device->resources, binding))
            job_fail(job, "binding %u:%u needs a --buffer", binding->set, binding->binding);
    }
}

void device_dispatch(Device *device, const Shader *shader, const uint32_t groups[3])
{
    lathe_draw_stage stage = prepare(device, shader, NULL);
    lathe_dispatch dispatch = {
        .object = stage.object,
        .object_size = stage.object_size,
        .groups = {groups[0], groups[1], groups[2]},
        .arguments = stage.arguments,
        .argument_size = stage.argument_size,
        .max_steps = device->job->options->max_steps,
    };
    lathe_dispatch_statistics statistics;
    check(device, lathe_simulator_run(device->simulator, &dispatch, &statistics));
    statistics_add_dispatch(device->job->statistics, &statistics);
}

static lathe_attachment layer_of(const Image *image, uint32_t layer)
{
    return (lathe_attachment){image->view.image.address + layer * image->levels[0].layer_pitch,
                              image->view.image.format, (uint32_t)image->levels[0].row_pitch,
                              image->sample_pitch};
}

void device_draw(Device *device, const Shader *vertex, const Shader *fragment, const Draw *draw)
{
    const lathe_image *first = &draw->attachments->view.image;
    lathe_draw call = draw->state;
    call.vertex = prepare(device, vertex, draw->vertices);
    call.fragment = prepare(device, fragment, NULL);
    call.width = first->width;
    call.height = first->height;
    call.samples = first->samples;
    call.max_steps = device->job->options->max_steps;
    for (; call.view_index < first->layers; call.view_index++) {
        for (size_t i = 0; i < COUNT(call.colors); i++) {
            call.colors[i] = draw->state.colors[0];
            call.colors[i].attachment = layer_of(&draw->attachments[i], call.view_index);
            call.colors[i].kept_components = ~draw->write_mask & 0xf;
        }
        if (draw->tests_depth)
            call.depth.attachment = layer_of(&draw->attachments[DEPTH_ATTACHMENT], call.view_index);
        lathe_dispatch_statistics statistics;
        check(device, lathe_simulator_draw(device->simulator, &call, &statistics));
        statistics_add_dispatch(device->job->statistics, &statistics);
    }
}
