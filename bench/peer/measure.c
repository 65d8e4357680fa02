/* `peer aco`: how long RADV with ACO takes over a module, and what it says of its code.
 *
 * The time is the driver's own report for the stage, which leaves out hashing and upload. The
 * statistics come from one more creation, because capturing them slows the driver down.
 */
#include "peer.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_STATISTICS = 64 };

/* A forced family gives a device that compiles without a GPU, but cannot run anything. */
static void force_family(const char *target)
{
    static const struct {
        const char *target, *family;
    } families[] = {
        {"gfx900", "vega10"}, {"gfx1030", "navi21"}, {"gfx1100", "navi31"}, {"gfx1200", "gfx1200"}};
    for (size_t i = 0; i < COUNT(families); i++)
        if (strcmp(target, families[i].target) == 0) {
            setenv("RADV_FORCE_FAMILY", families[i].family, true);
            return;
        }
    fail("unknown AMD target %s", target);
}

static uint64_t time_in_nanoseconds(const Device *device)
{
    VkPipelineCreationFeedback whole = {0}, stage = {0};
    VkPipelineCreationFeedbackCreateInfo feedback = {
        STYPE(PIPELINE_CREATION_FEEDBACK_CREATE_INFO), .pPipelineCreationFeedback = &whole,
        .pipelineStageCreationFeedbackCount = 1, .pPipelineStageCreationFeedbacks = &stage};
    VkComputePipelineCreateInfo info = device->pipeline;
    info.pNext = &feedback;
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines, device->handle, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
    vkDestroyPipeline(device->handle, pipeline, NULL);
    if (!(stage.flags & VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT))
        fail("the driver does not report its time");
    return stage.duration;
}

static json_t *code_statistics(const Device *device)
{
    VkComputePipelineCreateInfo info = device->pipeline;
    info.flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    VkPipelineExecutableInfoKHR executable = {STYPE(PIPELINE_EXECUTABLE_INFO_KHR)};
    CHECK(vkCreateComputePipelines, device->handle, VK_NULL_HANDLE, 1, &info, NULL,
          &executable.pipeline);

    VkPipelineExecutableStatisticKHR statistics[MAX_STATISTICS];
    uint32_t count = COUNT(statistics);
    for (uint32_t i = 0; i < count; i++)
        statistics[i] =
            (VkPipelineExecutableStatisticKHR){STYPE(PIPELINE_EXECUTABLE_STATISTIC_KHR)};
    PFN_vkGetPipelineExecutableStatisticsKHR get_statistics =
        (PFN_vkGetPipelineExecutableStatisticsKHR)vkGetDeviceProcAddr(
            device->handle, "vkGetPipelineExecutableStatisticsKHR");
    CHECK(get_statistics, device->handle, &executable, &count, statistics);

    json_t *by_name = json_object();
    for (uint32_t i = 0; i < count; i++)
        if (statistics[i].format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR)
            json_object_set_new(by_name, statistics[i].name, json_integer(statistics[i].value.i64));
    return by_name;
}

static Device open_radv(const char *target, const char *wave_text, const char *path,
                        VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *wave)
{
    *wave = (VkPipelineShaderStageRequiredSubgroupSizeCreateInfo){
        STYPE(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO),
        .requiredSubgroupSize = take_number(&wave_text, '\0')};
    force_family(target);
    Device device = device_open("radeon", module_load(path));
    device.pipeline.stage.pNext = wave;
    return device;
}

/* The pipeline cache is where RADV gives out its code together with the state that it needs. */
void binary_command(int count, char **arguments)
{
    if (count != 4)
        usage();
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo wave;
    Device device = open_radv(arguments[0], arguments[1], arguments[2], &wave);
    VkPipelineCacheCreateInfo info = {STYPE(PIPELINE_CACHE_CREATE_INFO)};
    VkPipelineCache cache;
    VkPipeline pipeline;
    size_t size;
    CHECK(vkCreatePipelineCache, device.handle, &info, NULL, &cache);
    CHECK(vkCreateComputePipelines, device.handle, cache, 1, &device.pipeline, NULL, &pipeline);
    CHECK(vkGetPipelineCacheData, device.handle, cache, &size, NULL);
    void *data = allocate(size, 1);
    CHECK(vkGetPipelineCacheData, device.handle, cache, &size, data);
    FILE *file = fopen(arguments[3], "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file))
        fail("%s: %m", arguments[3]);
    free(data);
}

void measure_command(int count, char **arguments)
{
    if (count != 4)
        usage();
    const char *repeat_text = arguments[2];
    uint32_t repeat = take_number(&repeat_text, '\0');
    setenv("RADV_DEBUG", "nocache", true);
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo wave;
    Device device = open_radv(arguments[0], arguments[1], arguments[3], &wave);

    uint64_t least = time_in_nanoseconds(&device);
    for (uint32_t i = 1; i < repeat; i++) {
        uint64_t time = time_in_nanoseconds(&device);
        least = time < least ? time : least;
    }
    json_t *report = code_statistics(&device);
    json_object_set_new(report, "compile_us", json_real((double)least / 1e3));
    json_dumpf(report, stdout, 0);
    putchar('\n');
}
