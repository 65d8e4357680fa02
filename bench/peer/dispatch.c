/* `peer run`: one dispatch on lavapipe, whose subgroups have 8 invocations. */
#include "peer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BUFFERS = 256, MAX_CONSTANTS = 256 };

#define BY_ADDRESS UINT32_MAX
#define EVERY_ELEMENT UINT32_MAX

typedef struct {
    uint32_t set, binding, element; /* or BY_ADDRESS and an offset in the push constants */
} Slot;

typedef struct {
    Slot slot;
    const char *output;
    VkBuffer handle;
    void *mapped;
    size_t size;
} Buffer;

typedef struct {
    const Module *module;
    Device device;
    uint32_t groups[3];
    char *push;
    Buffer buffers[MAX_BUFFERS];
    uint32_t buffer_count;
    VkSpecializationMapEntry constants[MAX_CONSTANTS];
    uint64_t constant_bits[MAX_CONSTANTS];
    uint32_t constant_count;
} Dispatch;

/* ---- Buffers ---- */

static Buffer *find_buffer(Dispatch *dispatch, Slot slot)
{
    for (uint32_t i = 0; i < dispatch->buffer_count; i++)
        if (memcmp(&dispatch->buffers[i].slot, &slot, sizeof slot) == 0)
            return &dispatch->buffers[i];
    return NULL;
}

/* Lavapipe has one type of memory, which the host sees. */
static void upload(VkDevice device, Buffer *buffer, const char *path)
{
    void *data = read_file(path, &buffer->size);
    if (buffer->size == 0)
        fail("%s is empty", path);
    VkBufferCreateInfo info = {STYPE(BUFFER_CREATE_INFO), .size = buffer->size,
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                        VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                        VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    CHECK(vkCreateBuffer, device, &info, NULL, &buffer->handle);
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, buffer->handle, &needs);
    VkMemoryAllocateFlagsInfo flags = {STYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo allocation = {STYPE(MEMORY_ALLOCATE_INFO), .pNext = &flags,
                                       .allocationSize = needs.size};
    VkDeviceMemory memory;
    CHECK(vkAllocateMemory, device, &allocation, NULL, &memory);
    CHECK(vkBindBufferMemory, device, buffer->handle, memory, 0);
    CHECK(vkMapMemory, device, memory, 0, VK_WHOLE_SIZE, 0, &buffer->mapped);
    memcpy(buffer->mapped, data, buffer->size);
}

static void push_address(Dispatch *dispatch, const Buffer *buffer)
{
    VkBufferDeviceAddressInfo info = {STYPE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = buffer->handle};
    VkDeviceAddress address = vkGetBufferDeviceAddress(dispatch->device.handle, &info);
    if (buffer->slot.binding + sizeof address > dispatch->device.push_size)
        fail("offset %u is beyond the push constants", buffer->slot.binding);
    memcpy(dispatch->push + buffer->slot.binding, &address, sizeof address);
}

static void write_descriptors(Dispatch *dispatch, const Binding *binding, VkDescriptorSet set)
{
    Buffer *shared = find_buffer(dispatch, (Slot){binding->set, binding->binding, EVERY_ELEMENT});
    for (uint32_t i = 0; i < binding->count; i++) {
        Buffer *own = find_buffer(dispatch, (Slot){binding->set, binding->binding, i});
        Buffer *buffer = own ? own : shared;
        if (!buffer && i == 0)
            fail("binding %u:%u needs a --buffer", binding->set, binding->binding);
        VkDescriptorBufferInfo range = {buffer ? buffer->handle : VK_NULL_HANDLE, 0, VK_WHOLE_SIZE};
        VkWriteDescriptorSet write = {
            STYPE(WRITE_DESCRIPTOR_SET), .dstSet = set,        .dstBinding = binding->binding,
            .dstArrayElement = i,        .descriptorCount = 1, .descriptorType = binding->type,
            .pBufferInfo = &range};
        vkUpdateDescriptorSets(dispatch->device.handle, 1, &write, 0, NULL);
    }
}

static void bind_buffers(Dispatch *dispatch, VkCommandBuffer commands)
{
    const Module *module = dispatch->module;
    const Device *device = &dispatch->device;
    VkDescriptorPoolSize sizes[MAX_BINDINGS];
    for (uint32_t i = 0; i < module->binding_count; i++)
        sizes[i] = (VkDescriptorPoolSize){module->bindings[i].type, module->bindings[i].count};
    VkDescriptorPoolCreateInfo pool = {STYPE(DESCRIPTOR_POOL_CREATE_INFO),
                                       .maxSets = module->set_count,
                                       .poolSizeCount = module->binding_count, .pPoolSizes = sizes};
    VkDescriptorSetAllocateInfo allocation = {STYPE(DESCRIPTOR_SET_ALLOCATE_INFO),
                                              .descriptorSetCount = module->set_count,
                                              .pSetLayouts = device->set_layouts};
    VkDescriptorSet sets[MAX_SETS];
    CHECK(vkCreateDescriptorPool, device->handle, &pool, NULL, &allocation.descriptorPool);
    CHECK(vkAllocateDescriptorSets, device->handle, &allocation, sets);
    for (uint32_t i = 0; i < module->binding_count; i++)
        write_descriptors(dispatch, &module->bindings[i], sets[module->bindings[i].set]);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, device->pipeline.layout, 0,
                            module->set_count, sets, 0, NULL);
}

static void save(const Buffer *buffer)
{
    FILE *file = fopen(buffer->output, "wb");
    if (!file || fwrite(buffer->mapped, 1, buffer->size, file) != buffer->size || fclose(file))
        fail("%s: %m", buffer->output);
}

/* ---- Options ---- */

static char next_separator(const char *text)
{
    return text[strspn(text, "0123456789")];
}

static Slot take_slot(const char **text)
{
    uint32_t set = next_separator(*text) == ':' ? take_number(text, ':') : BY_ADDRESS;
    bool has_element = next_separator(*text) == '.';
    uint32_t binding = take_number(text, has_element ? '.' : '=');
    return (Slot){set, binding, has_element ? take_number(text, '=') : EVERY_ELEMENT};
}

static void add_constant(Dispatch *dispatch, const char *text)
{
    uint32_t index = dispatch->constant_count++, id = take_number(&text, '=');
    if (index == MAX_CONSTANTS)
        fail("more than %d specialization constants", MAX_CONSTANTS);
    size_t size =
        module_parse_constant(dispatch->module, id, text, &dispatch->constant_bits[index]);
    dispatch->constants[index] = (VkSpecializationMapEntry){id, index * sizeof(uint64_t), size};
}

static void add_buffer(Dispatch *dispatch, const char *text)
{
    if (dispatch->buffer_count == MAX_BUFFERS)
        fail("more than %d buffers", MAX_BUFFERS);
    Buffer *buffer = &dispatch->buffers[dispatch->buffer_count++];
    buffer->slot = take_slot(&text);
    upload(dispatch->device.handle, buffer, text);
}

static void add_output(Dispatch *dispatch, const char *text)
{
    Buffer *buffer = find_buffer(dispatch, take_slot(&text));
    if (!buffer)
        fail("the --output to %s must follow its --buffer or --address", text);
    buffer->output = text;
}

static void load_push_constants(Dispatch *dispatch, const char *path)
{
    size_t size;
    void *data = read_file(path, &size);
    if (size > dispatch->device.push_size)
        fail("%s has more than %u bytes of push constants", path, dispatch->device.push_size);
    memcpy(dispatch->push, data, size);
}

static void apply_option(Dispatch *dispatch, const char *option, const char *value)
{
    if (strcmp(option, "--groups") == 0)
        for (int axis = 0; axis < 3; axis++)
            dispatch->groups[axis] = take_number(&value, axis < 2 ? ',' : '\0');
    else if (strcmp(option, "--spec") == 0)
        add_constant(dispatch, value);
    else if (strcmp(option, "--push") == 0)
        load_push_constants(dispatch, value);
    else if (strcmp(option, "--buffer") == 0 || strcmp(option, "--address") == 0)
        add_buffer(dispatch, value);
    else if (strcmp(option, "--output") == 0)
        add_output(dispatch, value);
    else
        usage();
}

/* ---- The dispatch ---- */

static void record(Dispatch *dispatch, VkCommandBuffer commands)
{
    const Device *device = &dispatch->device;
    VkSpecializationInfo constants = {dispatch->constant_count, dispatch->constants,
                                      sizeof dispatch->constant_bits, dispatch->constant_bits};
    VkComputePipelineCreateInfo info = device->pipeline;
    info.stage.pSpecializationInfo = &constants;
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines, device->handle, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);

    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    if (dispatch->module->binding_count)
        bind_buffers(dispatch, commands);
    if (dispatch->module->has_push_constants)
        vkCmdPushConstants(commands, info.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, device->push_size,
                           dispatch->push);
    vkCmdDispatch(commands, dispatch->groups[0], dispatch->groups[1], dispatch->groups[2]);
    VkMemoryBarrier to_host = {STYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                         0, 1, &to_host, 0, NULL, 0, NULL);
}

static void execute(Dispatch *dispatch)
{
    VkDevice device = dispatch->device.handle;
    VkCommandPoolCreateInfo pool = {STYPE(COMMAND_POOL_CREATE_INFO)};
    VkCommandBufferAllocateInfo allocation = {STYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                              .commandBufferCount = 1};
    VkCommandBufferBeginInfo begin = {STYPE(COMMAND_BUFFER_BEGIN_INFO)};
    VkCommandBuffer commands;
    CHECK(vkCreateCommandPool, device, &pool, NULL, &allocation.commandPool);
    CHECK(vkAllocateCommandBuffers, device, &allocation, &commands);
    CHECK(vkBeginCommandBuffer, commands, &begin);
    record(dispatch, commands);
    CHECK(vkEndCommandBuffer, commands);

    VkQueue queue;
    VkSubmitInfo submit = {STYPE(SUBMIT_INFO), .commandBufferCount = 1,
                           .pCommandBuffers = &commands};
    vkGetDeviceQueue(device, 0, 0, &queue);
    CHECK(vkQueueSubmit, queue, 1, &submit, VK_NULL_HANDLE);
    CHECK(vkQueueWaitIdle, queue);
}

void dispatch_command(int count, char **arguments)
{
    if (count % 2 == 0)
        usage();
    setenv("LP_NATIVE_VECTOR_WIDTH", "256", true);
    Dispatch dispatch = {.module = module_load(arguments[0])};
    dispatch.device = device_open("lvp", dispatch.module);
    dispatch.push = allocate(dispatch.device.push_size, 1);
    for (int i = 1; i < count; i += 2)
        apply_option(&dispatch, arguments[i], arguments[i + 1]);
    if (!dispatch.groups[0] || !dispatch.groups[1] || !dispatch.groups[2])
        usage();

    const Buffer *end = dispatch.buffers + dispatch.buffer_count;
    for (const Buffer *buffer = dispatch.buffers; buffer < end; buffer++)
        if (buffer->slot.set == BY_ADDRESS)
            push_address(&dispatch, buffer);
    execute(&dispatch);
    for (const Buffer *buffer = dispatch.buffers; buffer < end; buffer++)
        if (buffer->output)
            save(buffer);
}
