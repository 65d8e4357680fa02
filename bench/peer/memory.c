/* Buffers, images and their descriptors on lavapipe.
 *
 * It has one type of memory, which the host sees. Its images are all linear, and each sample of a
 * multisample image has a plane of its own. So texels are reached in place, as on the simulator.
 */
#include "peer.h"

#include <string.h>

static VkDeviceMemory allocate_memory(Device *device, VkDeviceSize size, char **mapped)
{
    VkMemoryAllocateFlagsInfo flags = {STYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {STYPE(MEMORY_ALLOCATE_INFO), .pNext = &flags,
                                 .allocationSize = size};
    VkDeviceMemory memory;
    CHECK(vkAllocateMemory, device->driver.device, &info, NULL, &memory);
    CHECK(vkMapMemory, device->driver.device, memory, 0, VK_WHOLE_SIZE, 0, (void **)mapped);
    memset(*mapped, 0, size);
    return memory;
}

void device_map_buffer(Device *device, Buffer *buffer)
{
    if (!buffer->bytes.size)
        return;
    VkDevice handle = device->driver.device;
    VkBufferCreateInfo info = {
        STYPE(BUFFER_CREATE_INFO), .size = buffer->bytes.size,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
                 VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                 VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    VkBufferDeviceAddressInfo made = {STYPE(BUFFER_DEVICE_ADDRESS_INFO)};
    CHECK(vkCreateBuffer, handle, &info, NULL, &made.buffer);
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(handle, made.buffer, &needs);
    char *mapped;
    CHECK(vkBindBufferMemory, handle, made.buffer, allocate_memory(device, needs.size, &mapped), 0);
    buffer->bytes.data = memcpy(mapped, buffer->bytes.data, buffer->bytes.size);
    buffer->address = vkGetBufferDeviceAddress(handle, &made);
    buffer->handle = made.buffer;
}

static VkImageAspectFlags aspect_of(const Image *image)
{
    return image->is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

static VkImage create_image(Device *device, const Image *image)
{
    const lathe_image *shape = &image->view.image;
    bool is_line = shape->type == LATHE_IMAGE_1D || shape->type == LATHE_IMAGE_1D_ARRAY;
    bool is_cube = shape->type == LATHE_IMAGE_CUBE || shape->type == LATHE_IMAGE_CUBE_ARRAY;
    VkImageCreateInfo info = {
        STYPE(IMAGE_CREATE_INFO),
        .flags = is_cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
        .imageType = is_line                         ? VK_IMAGE_TYPE_1D
                     : shape->type == LATHE_IMAGE_3D ? VK_IMAGE_TYPE_3D
                                                     : VK_IMAGE_TYPE_2D,
        .format = shape->format,
        .extent = {shape->width, shape->height, shape->depth},
        .mipLevels = shape->levels,
        .arrayLayers = shape->layers,
        .samples = shape->samples,
        .usage =
            VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT |
            (image->is_depth ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                             : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_STORAGE_BIT)};
    VkImage handle;
    CHECK(vkCreateImage, device->driver.device, &info, NULL, &handle);
    return handle;
}

void device_map_image(Device *device, Image *image)
{
    VkDevice handle = device->driver.device;
    const lathe_image *shape = &image->view.image;
    image->handle = create_image(device, image);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(handle, image->handle, &needs);
    char *mapped;
    CHECK(vkBindImageMemory, handle, image->handle, allocate_memory(device, needs.size, &mapped),
          0);
    for (uint32_t level = 0; level < shape->levels; level++) {
        VkSubresourceLayout layout;
        vkGetImageSubresourceLayout(handle, image->handle,
                                    &(VkImageSubresource){aspect_of(image), level, 0}, &layout);
        image->levels[level].memory = mapped + layout.offset;
        image->levels[level].row_pitch = layout.rowPitch;
        image->levels[level].layer_pitch =
            shape->type == LATHE_IMAGE_3D ? layout.depthPitch : layout.arrayPitch;
    }
    image->texel_pitch = lathe_format_bytes(shape->format);
    image->sample_pitch = image->levels[0].layer_pitch * shape->layers;
}

VkImageView create_image_view(Device *device, const Image *image)
{
    const lathe_image_view *view = &image->view;
    VkImageViewCreateInfo info = {
        STYPE(IMAGE_VIEW_CREATE_INFO),
        .image = image->handle,
        .viewType = (VkImageViewType)view->image.type,
        .format = view->image.format,
        .components = {view->components[0], view->components[1], view->components[2],
                       view->components[3]},
        .subresourceRange = {aspect_of(image), view->first_level,
                             view->level_count ? view->level_count : VK_REMAINING_MIP_LEVELS,
                             view->first_layer,
                             view->layer_count ? view->layer_count : VK_REMAINING_ARRAY_LAYERS}};
    VkImageView handle;
    CHECK(vkCreateImageView, device->driver.device, &info, NULL, &handle);
    return handle;
}

static VkSampler create_sampler(Device *device, lathe_sampler sampler)
{
    VkSamplerCreateInfo info = {STYPE(SAMPLER_CREATE_INFO),
                                .magFilter = sampler.mag_filter,
                                .minFilter = sampler.min_filter,
                                .mipmapMode = sampler.mipmap_mode,
                                .addressModeU = sampler.address_modes[0],
                                .addressModeV = sampler.address_modes[1],
                                .addressModeW = sampler.address_modes[2],
                                .mipLodBias = sampler.lod_bias,
                                .compareEnable = sampler.compare_op != VK_COMPARE_OP_NEVER,
                                .compareOp = sampler.compare_op,
                                .minLod = sampler.min_lod,
                                .maxLod = sampler.max_lod,
                                .borderColor = sampler.border_color,
                                .unnormalizedCoordinates = sampler.unnormalized_coordinates};
    VkSampler handle;
    CHECK(vkCreateSampler, device->driver.device, &info, NULL, &handle);
    return handle;
}

/* Vulkan reads only those parts of the write that the binding's type calls for. */
static void write_descriptor(Device *device, const Binding *binding, uint32_t element,
                             VkDescriptorSet set)
{
    const Resource *resource =
        resources_for_element(device->resources, (Slot){binding->set, binding->binding, element});
    VkDescriptorBufferInfo range = {resource->buffer.handle, 0, VK_WHOLE_SIZE};
    VkDescriptorImageInfo image = {create_sampler(device, resource_sampler(resource)),
                                   resource->image ? create_image_view(device, resource->image)
                                                   : VK_NULL_HANDLE,
                                   VK_IMAGE_LAYOUT_GENERAL};
    VkBufferView texels = VK_NULL_HANDLE;
    VkBufferViewCreateInfo view = {STYPE(BUFFER_VIEW_CREATE_INFO), .buffer = range.buffer,
                                   .format = resource->texel_format, .range = VK_WHOLE_SIZE};
    if (view.buffer && view.format)
        CHECK(vkCreateBufferView, device->driver.device, &view, NULL, &texels);
    VkWriteDescriptorSet write = {
        STYPE(WRITE_DESCRIPTOR_SET), .dstSet = set,         .dstBinding = binding->binding,
        .dstArrayElement = element,  .descriptorCount = 1,  .descriptorType = binding->type,
        .pImageInfo = &image,        .pBufferInfo = &range, .pTexelBufferView = &texels};
    vkUpdateDescriptorSets(device->driver.device, 1, &write, 0, NULL);
}

void bind_resources(Device *device, VkCommandBuffer commands, const PipelineLayout *layout)
{
    const Bindings *bindings = &layout->bindings;
    if (bindings->has_push_constants)
        vkCmdPushConstants(commands, layout->handle, layout->stages, 0, device->driver.push_size,
                           device->resources->push);
    if (!bindings->count)
        return;
    VkDescriptorPoolSize sizes[MAX_BINDINGS];
    for (uint32_t i = 0; i < bindings->count; i++)
        sizes[i] = (VkDescriptorPoolSize){bindings->items[i].type, bindings->items[i].count};
    VkDescriptorPoolCreateInfo pool = {STYPE(DESCRIPTOR_POOL_CREATE_INFO),
                                       .maxSets = bindings->set_count,
                                       .poolSizeCount = bindings->count, .pPoolSizes = sizes};
    VkDescriptorSetAllocateInfo allocation = {STYPE(DESCRIPTOR_SET_ALLOCATE_INFO),
                                              .descriptorSetCount = bindings->set_count,
                                              .pSetLayouts = layout->sets};
    VkDescriptorSet sets[MAX_SETS];
    CHECK(vkCreateDescriptorPool, device->driver.device, &pool, NULL, &allocation.descriptorPool);
    CHECK(vkAllocateDescriptorSets, device->driver.device, &allocation, sets);
    for (const Binding *each = bindings->items; each < bindings->items + bindings->count; each++)
        for (uint32_t element = 0; element < each->count; element++)
            write_descriptor(device, each, element, sets[each->set]);
    VkPipelineBindPoint point = layout->stages == VK_SHADER_STAGE_COMPUTE_BIT
                                    ? VK_PIPELINE_BIND_POINT_COMPUTE
                                    : VK_PIPELINE_BIND_POINT_GRAPHICS;
    vkCmdBindDescriptorSets(commands, point, layout->handle, 0, bindings->set_count, sets, 0, NULL);
}
