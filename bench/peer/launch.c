/* Dispatches and draws on lavapipe, whose subgroups have 8 invocations. Each runs to its end before
 * the next is recorded. */
#include "peer.h"

#include <stdlib.h>

struct Shader {
    const Module *module;
    VkPipelineShaderStageCreateInfo stage;
    VkSpecializationInfo constants;
};

Device *device_create(Job *job, Resources *resources)
{
    static Driver driver;
    setenv("LP_NATIVE_VECTOR_WIDTH", "256", true);
    if (!driver.device)
        driver = driver_open("lvp", true);
    Device *device = job_allocate(job, 1, sizeof *device);
    *device = (Device){.driver = driver, .resources = resources};
    VkCommandPoolCreateInfo info = {STYPE(COMMAND_POOL_CREATE_INFO)};
    CHECK(vkCreateCommandPool, device->driver.device, &info, NULL, &device->pool);
    return device;
}

/* The driver links the stages itself. */
bool device_needs_primitive_id(const Shader *fragment)
{
    (void)fragment;
    return false;
}

Shader *device_compile(Device *device, Bytes spirv, const lathe_options *options)
{
    Shader *shader = allocate(1, sizeof *shader);
    shader->module = module_parse(spirv);
    shader->stage = driver_create_stage(&device->driver, shader->module);
    if (options->entry)
        shader->stage.pName = options->entry;

    size_t given = options->specialization_count;
    VkSpecializationMapEntry *entries = allocate(given, sizeof *entries);
    uint64_t *bits = allocate(given, sizeof *bits);
    uint32_t count = 0;
    for (size_t i = 0; i < given; i++) {
        lathe_specialization constant = options->specializations[i];
        size_t size = module_constant(shader->module, constant, &bits[i]);
        if (size)
            entries[count++] = (VkSpecializationMapEntry){constant.id, i * sizeof *bits, size};
    }
    shader->constants = (VkSpecializationInfo){count, entries, given * sizeof *bits, bits};
    shader->stage.pSpecializationInfo = &shader->constants;
    return shader;
}

const lathe_result *device_compiled(const Shader *shader)
{
    (void)shader;
    return NULL;
}

void device_check_buffers(Device *device, const Shader *shader)
{
    Bindings bindings = {0};
    module_add_bindings(shader->module, &bindings);
    for (const Binding *each = bindings.items; each < bindings.items + bindings.count; each++)
        if (!resources_for_element(device->resources, (Slot){each->set, each->binding, 0})
                 ->buffer.handle)
            fail("binding %u:%u needs a --buffer", each->set, each->binding);
}

static VkCommandBuffer begin_commands(Device *device)
{
    VkCommandBufferAllocateInfo allocation = {STYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                              .commandPool = device->pool, .commandBufferCount = 1};
    VkCommandBufferBeginInfo begin = {STYPE(COMMAND_BUFFER_BEGIN_INFO)};
    VkCommandBuffer commands;
    CHECK(vkAllocateCommandBuffers, device->driver.device, &allocation, &commands);
    CHECK(vkBeginCommandBuffer, commands, &begin);
    return commands;
}

static void run_commands(Device *device, VkCommandBuffer commands)
{
    VkMemoryBarrier to_host = {STYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                         0, 1, &to_host, 0, NULL, 0, NULL);
    CHECK(vkEndCommandBuffer, commands);
    VkQueue queue;
    VkSubmitInfo submit = {STYPE(SUBMIT_INFO), .commandBufferCount = 1,
                           .pCommandBuffers = &commands};
    vkGetDeviceQueue(device->driver.device, 0, 0, &queue);
    CHECK(vkQueueSubmit, queue, 1, &submit, VK_NULL_HANDLE);
    CHECK(vkQueueWaitIdle, queue);
}

void device_dispatch(Device *device, const Shader *shader, const uint32_t groups[3])
{
    const PipelineLayout *layout = driver_create_layout(&device->driver, shader->module, NULL);
    VkComputePipelineCreateInfo info = {STYPE(COMPUTE_PIPELINE_CREATE_INFO), .stage = shader->stage,
                                        .layout = layout->handle};
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines, device->driver.device, VK_NULL_HANDLE, 1, &info, NULL,
          &pipeline);
    VkCommandBuffer commands = begin_commands(device);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    bind_resources(device, commands, layout);
    vkCmdDispatch(commands, groups[0], groups[1], groups[2]);
    run_commands(device, commands);
}

static void begin_rendering(Device *device, VkCommandBuffer commands, const Draw *draw)
{
    VkRenderingAttachmentInfo attachments[ATTACHMENT_COUNT];
    for (size_t i = 0; i < COUNT(attachments); i++) {
        const Image *image = &draw->attachments[i];
        attachments[i] = (VkRenderingAttachmentInfo){
            STYPE(RENDERING_ATTACHMENT_INFO),
            .imageView = image->handle ? create_image_view(device, image) : VK_NULL_HANDLE,
            .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    }
    const lathe_image *shape = &draw->attachments->view.image;
    VkRenderingInfo info = {STYPE(RENDERING_INFO),
                            .renderArea.extent = {shape->width, shape->height},
                            .layerCount = 1,
                            .viewMask = view_mask(draw),
                            .colorAttachmentCount = colour_count(draw),
                            .pColorAttachments = attachments,
                            .pDepthAttachment = &attachments[DEPTH_ATTACHMENT]};
    vkCmdBeginRendering(commands, &info);
}

static void record_draw(Device *device, VkCommandBuffer commands, const Draw *draw)
{
    const lathe_draw *state = &draw->state;
    VkBuffer rows = draw->vertices->buffer.handle;
    if (rows)
        vkCmdBindVertexBuffers(commands, 0, 2, (VkBuffer[]){rows, rows}, (VkDeviceSize[]){0, 0});
    uint32_t instances = state->instances ? state->instances : 1;
    if (!state->indices) {
        vkCmdDraw(commands, state->count, instances, state->first_vertex, state->first_instance);
        return;
    }
    Buffer indices = {.bytes = {(char *)state->indices, state->count * sizeof *state->indices}};
    device_map_buffer(device, &indices);
    vkCmdBindIndexBuffer(commands, indices.handle, 0, VK_INDEX_TYPE_UINT32);
    vkCmdDrawIndexed(commands, state->count, instances, 0, state->first_vertex,
                     state->first_instance);
}

void device_draw(Device *device, const Shader *vertex, const Shader *fragment, const Draw *draw)
{
    const PipelineLayout *layout =
        driver_create_layout(&device->driver, vertex->module, fragment->module);
    VkPipelineShaderStageCreateInfo stages[] = {vertex->stage, fragment->stage};
    VkGraphicsPipelineCreateInfo info = {STYPE(GRAPHICS_PIPELINE_CREATE_INFO),
                                         .stageCount = COUNT(stages), .pStages = stages,
                                         .layout = layout->handle};
    VkCommandBuffer commands = begin_commands(device);
    begin_rendering(device, commands, draw);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                      create_graphics_pipeline(&device->driver, info, draw));
    bind_resources(device, commands, layout);
    record_draw(device, commands, draw);
    vkCmdEndRendering(commands);
    run_commands(device, commands);
}
