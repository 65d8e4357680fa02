/* A draw's state as a Vulkan pipeline. Lathe's enumerations have Vulkan's numbers. */
#include "peer.h"

uint32_t view_mask(const Draw *draw)
{
    uint32_t views = draw->attachments->view.image.layers;
    return views > 1 ? (1u << views) - 1 : 0;
}

uint32_t colour_count(const Draw *draw)
{
    uint32_t count = LATHE_MAX_COLOR_TARGETS;
    while (count && !draw->attachments[count - 1].view.image.format)
        count--;
    return count;
}

static VkViewport viewport_of(const Draw *draw)
{
    const lathe_image *shape = &draw->attachments->view.image;
    lathe_viewport given = draw->state.viewport;
    if (given.width == 0)
        return (VkViewport){0, 0, (float)shape->width, (float)shape->height, 0, 1};
    return (VkViewport){given.x,      given.y,         given.width,
                        given.height, given.min_depth, given.max_depth};
}

VkPipeline create_graphics_pipeline(const Driver *driver, VkGraphicsPipelineCreateInfo info,
                                    const Draw *draw)
{
    const Vertices *vertices = draw->vertices;
    VkVertexInputBindingDescription rates[] = {
        {0, vertices->stride, VK_VERTEX_INPUT_RATE_VERTEX},
        {1, vertices->stride, VK_VERTEX_INPUT_RATE_INSTANCE}};
    VkVertexInputAttributeDescription attributes[LATHE_MAX_LOCATIONS];
    for (uint32_t i = 0; i < vertices->column_count; i++) {
        lathe_attribute column = vertices->columns[i];
        attributes[i] = (VkVertexInputAttributeDescription){column.location, column.per_instance,
                                                            column.format, column.offset};
    }
    info.pVertexInputState = &(VkPipelineVertexInputStateCreateInfo){
        STYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
        .vertexBindingDescriptionCount = COUNT(rates), .pVertexBindingDescriptions = rates,
        .vertexAttributeDescriptionCount = vertices->column_count,
        .pVertexAttributeDescriptions = attributes};

    const lathe_draw *state = &draw->state;
    const lathe_image *shape = &draw->attachments->view.image;
    VkViewport viewport = viewport_of(draw);
    info.pInputAssemblyState = &(VkPipelineInputAssemblyStateCreateInfo){
        STYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO), .topology = state->topology};
    info.pViewportState = &(VkPipelineViewportStateCreateInfo){
        STYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), .viewportCount = 1, .pViewports = &viewport,
        .scissorCount = 1, .pScissors = &(VkRect2D){.extent = {shape->width, shape->height}}};
    info.pRasterizationState = &(VkPipelineRasterizationStateCreateInfo){
        STYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .cullMode = state->cull_mode,
        .frontFace = state->front_face, .lineWidth = 1};
    info.pMultisampleState = &(VkPipelineMultisampleStateCreateInfo){
        STYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO), .rasterizationSamples = shape->samples};
    info.pDepthStencilState = &(VkPipelineDepthStencilStateCreateInfo){
        STYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO), .depthTestEnable = draw->tests_depth,
        .depthWriteEnable = state->depth.writes, .depthCompareOp = state->depth.compare_op};

    VkFormat formats[LATHE_MAX_COLOR_TARGETS];
    VkPipelineColorBlendAttachmentState blends[LATHE_MAX_COLOR_TARGETS];
    const lathe_color_target *target = state->colors;
    for (size_t i = 0; i < COUNT(formats); i++) {
        formats[i] = draw->attachments[i].view.image.format;
        blends[i] = (VkPipelineColorBlendAttachmentState){
            target->blends,   target->color.source, target->color.destination,
            target->color.op, target->alpha.source, target->alpha.destination,
            target->alpha.op, draw->write_mask};
    }
    const float *constants = state->blend_constants;
    info.pColorBlendState = &(VkPipelineColorBlendStateCreateInfo){
        STYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO), .attachmentCount = colour_count(draw),
        .pAttachments = blends,
        .blendConstants = {constants[0], constants[1], constants[2], constants[3]}};
    VkPipelineRenderingCreateInfo rendering = {
        STYPE(PIPELINE_RENDERING_CREATE_INFO),
        .pNext = info.pNext,
        .viewMask = view_mask(draw),
        .colorAttachmentCount = colour_count(draw),
        .pColorAttachmentFormats = formats,
        .depthAttachmentFormat = draw->attachments[DEPTH_ATTACHMENT].view.image.format};
    info.pNext = &rendering;

    VkPipeline pipeline;
    CHECK(vkCreateGraphicsPipelines, driver->device, driver->cache, 1, &info, NULL, &pipeline);
    return pipeline;
}
