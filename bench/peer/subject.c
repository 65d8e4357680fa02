/* How long one of Mesa's compilers takes over a module, and what it says of its code.
 *
 * The time is the driver's own report for the stage, which leaves out hashing and upload. The
 * statistics come from one more creation, because capturing them slows the driver down.
 */
#include "peer.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_STATISTICS = 64, MAX_EXECUTABLES = 8, MAX_TEXTS = 8, COMPARED_WIDTH = 16 };

#define CHECK_EXTENSION(function, device, ...) \
    check(#function, ((PFN_##function)vkGetDeviceProcAddr(device, #function))(device, __VA_ARGS__))

/* Each gets a device that compiles without a GPU, but cannot run anything. */
Driver driver_open_target(const char *target, bool checks_bounds)
{
    static const struct {
        const char *target, *driver, *family;
        uint16_t device_id;
    } peers[] = {{"gfx900", "radeon", "vega10", 0},  {"gfx1030", "radeon", "navi21", 0},
                 {"gfx1100", "radeon", "navi31", 0}, {"gfx1200", "radeon", "gfx1200", 0},
                 {"tgl", "intel", NULL, 0x9a49},     {"hsw", "intel_hasvk", NULL, 0x0d2e}};
    for (size_t i = 0; i < COUNT(peers); i++) {
        if (strcmp(target, peers[i].target) != 0)
            continue;
        if (peers[i].family)
            setenv("RADV_FORCE_FAMILY", peers[i].family, true);
        else
            i915_pretend(peers[i].device_id);
        return driver_open(peers[i].driver, checks_bounds);
    }
    fail("there is no peer for the target %s", target);
}

struct Subject {
    Driver driver;
    const Module *module;
    VkPipelineLayout layout;
    VkPipelineShaderStageCreateInfo stages[2]; /* the module's, then a vertex shader's partner */
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo wave;
};

Subject *subject_create(Driver driver, const Module *module, const Module *partner, uint32_t wave)
{
    Subject *subject = allocate(1, sizeof *subject);
    *subject = (Subject){driver,
                         module,
                         driver_create_layout(&driver, module, NULL)->handle,
                         {driver_create_stage(&driver, module)},
                         {STYPE(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO),
                          .requiredSubgroupSize = wave}};
    subject->stages[0].pNext = wave ? &subject->wave : NULL;
    if (partner)
        subject->stages[1] = driver_create_stage(&driver, partner);
    return subject;
}

static uint32_t stage_count(const Subject *subject)
{
    return subject->stages[1].module ? 2 : 1;
}

static VkFormat with_four_components(VkFormat format)
{
    return VK_FORMAT_R32G32B32A32_UINT + (format - VK_FORMAT_R32_UINT) % 3;
}

/* A vertex shader is linked with its partner, and a fragment shader is a library with its outputs,
 * so no prolog or epilog is left over. Attributes and colours have 32-bit components, as in Lathe.
 */
static VkPipeline create_graphics(const Subject *subject, VkPipelineCreateFlags flags,
                                  const void *next)
{
    enum { SIDE = 256, VECTOR_BYTES = 16 };
    bool is_vertex = subject->module->stage == VK_SHADER_STAGE_VERTEX_BIT;
    VkFormat formats[LATHE_MAX_LOCATIONS];
    module_interface(subject->module, !is_vertex, formats);
    Vertices vertices = {.stride = VECTOR_BYTES * LATHE_MAX_LOCATIONS};
    Image attachments[ATTACHMENT_COUNT] = {
        [0].view.image = {.width = SIDE, .height = SIDE, .samples = 1},
        [DEPTH_ATTACHMENT].view.image.format = VK_FORMAT_D32_SFLOAT};
    for (uint32_t i = 0; i < LATHE_MAX_LOCATIONS; i++)
        if (formats[i] && is_vertex)
            vertices.columns[vertices.column_count++] =
                (lathe_attribute){i, formats[i], false, VECTOR_BYTES * i};
        else if (i < LATHE_MAX_COLOR_TARGETS)
            attachments[i].view.image.format = formats[i] ? with_four_components(formats[i]) : 0;
    Draw draw = {.state = {.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
                           .depth = {.compare_op = VK_COMPARE_OP_LESS, .writes = true}},
                 .write_mask = 0xf,
                 .tests_depth = true,
                 .vertices = &vertices,
                 .attachments = attachments};
    VkGraphicsPipelineLibraryCreateInfoEXT library = {
        STYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT), .pNext = (void *)next,
        .flags = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
                 VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT};
    VkGraphicsPipelineCreateInfo info = {STYPE(GRAPHICS_PIPELINE_CREATE_INFO),
                                         .pNext = next,
                                         .flags = flags,
                                         .stageCount = stage_count(subject),
                                         .pStages = subject->stages,
                                         .layout = subject->layout};
    if (is_vertex) {
        attachments[0].view.image.format = VK_FORMAT_R32G32B32A32_SFLOAT;
    } else {
        info.pNext = &library;
        info.flags |= VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    }
    return create_graphics_pipeline(&subject->driver, info, &draw);
}

static VkPipeline create(const Subject *subject, VkPipelineCreateFlags flags, const void *next)
{
    if (subject->module->stage != VK_SHADER_STAGE_COMPUTE_BIT)
        return create_graphics(subject, flags, next);
    VkComputePipelineCreateInfo info = {STYPE(COMPUTE_PIPELINE_CREATE_INFO), .pNext = next,
                                        .flags = flags, .stage = subject->stages[0],
                                        .layout = subject->layout};
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines, subject->driver.device, subject->driver.cache, 1, &info, NULL,
          &pipeline);
    return pipeline;
}

uint64_t subject_nanoseconds(const Subject *subject)
{
    VkPipelineCreationFeedback whole = {0}, stages[2] = {0};
    VkPipelineCreationFeedbackCreateInfo feedback = {
        STYPE(PIPELINE_CREATION_FEEDBACK_CREATE_INFO), .pPipelineCreationFeedback = &whole,
        .pipelineStageCreationFeedbackCount = stage_count(subject),
        .pPipelineStageCreationFeedbacks = stages};
    vkDestroyPipeline(subject->driver.device, create(subject, 0, &feedback), NULL);
    if (!(stages[0].flags & VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT))
        fail("the driver does not report its time");
    return stages[0].duration;
}

/* ANV makes a fragment shader in several widths. This is the nearest to COMPARED_WIDTH. */
static VkPipelineExecutableInfoKHR capture(const Subject *subject, VkPipelineCreateFlags flags,
                                           uint32_t *width)
{
    VkPipelineInfoKHR pipeline = {STYPE(PIPELINE_INFO_KHR),
                                  .pipeline = create(subject, flags, NULL)};
    VkPipelineExecutablePropertiesKHR all[MAX_EXECUTABLES];
    uint32_t count = COUNT(all), best = 0;
    for (uint32_t i = 0; i < count; i++)
        all[i] = (VkPipelineExecutablePropertiesKHR){STYPE(PIPELINE_EXECUTABLE_PROPERTIES_KHR)};
    CHECK_EXTENSION(vkGetPipelineExecutablePropertiesKHR, subject->driver.device, &pipeline, &count,
                    all);
    for (uint32_t i = 1; i < count; i++)
        if (all[i].stages == all[0].stages && abs((int)all[i].subgroupSize - COMPARED_WIDTH) <
                                                  abs((int)all[best].subgroupSize - COMPARED_WIDTH))
            best = i;
    *width = all[best].subgroupSize;
    return (VkPipelineExecutableInfoKHR){STYPE(PIPELINE_EXECUTABLE_INFO_KHR),
                                         .pipeline = pipeline.pipeline, .executableIndex = best};
}

json_t *subject_statistics(const Subject *subject)
{
    uint32_t width;
    VkPipelineExecutableInfoKHR executable =
        capture(subject, VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR, &width);
    VkPipelineExecutableStatisticKHR statistics[MAX_STATISTICS];
    uint32_t count = COUNT(statistics);
    for (uint32_t i = 0; i < count; i++)
        statistics[i] =
            (VkPipelineExecutableStatisticKHR){STYPE(PIPELINE_EXECUTABLE_STATISTIC_KHR)};
    CHECK_EXTENSION(vkGetPipelineExecutableStatisticsKHR, subject->driver.device, &executable,
                    &count, statistics);

    json_t *by_name = json_pack("{si}", "subgroup_size", (int)width);
    for (uint32_t i = 0; i < count; i++)
        if (statistics[i].format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR)
            json_object_set_new(by_name, statistics[i].name, json_integer(statistics[i].value.i64));
    return by_name;
}

Bytes subject_cache(const Subject *subject)
{
    Subject caching = *subject;
    Driver *driver = &caching.driver;
    VkPipelineCacheCreateInfo info = {STYPE(PIPELINE_CACHE_CREATE_INFO)};
    Bytes cache;
    CHECK(vkCreatePipelineCache, driver->device, &info, NULL, &driver->cache);
    create(&caching, 0, NULL);
    CHECK(vkGetPipelineCacheData, driver->device, driver->cache, &cache.size, NULL);
    cache.data = allocate(cache.size, 1);
    CHECK(vkGetPipelineCacheData, driver->device, driver->cache, &cache.size, cache.data);
    return cache;
}

const char *subject_ir(const Subject *subject)
{
    VkDevice device = subject->driver.device;
    VkPipelineExecutableInfoKHR executable = capture(
        subject, VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR, &(uint32_t){0});
    VkPipelineExecutableInternalRepresentationKHR texts[MAX_TEXTS];
    uint32_t found = COUNT(texts);
    for (uint32_t i = 0; i < found; i++)
        texts[i] = (VkPipelineExecutableInternalRepresentationKHR){
            STYPE(PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR)};
    CHECK_EXTENSION(vkGetPipelineExecutableInternalRepresentationsKHR, device, &executable, &found,
                    texts);
    for (uint32_t i = 0; i < found; i++)
        texts[i].pData = allocate(texts[i].dataSize + 1, 1);
    CHECK_EXTENSION(vkGetPipelineExecutableInternalRepresentationsKHR, device, &executable, &found,
                    texts);
    return found ? texts[0].pData : "";
}
