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

typedef struct {
    Driver driver;
    const Module *module;
    VkPipelineLayout layout;
    VkPipelineShaderStageCreateInfo stages[2]; /* the module's, then a vertex shader's partner */
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo wave;
} Subject;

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

static uint64_t time_in_nanoseconds(const Subject *subject)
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

static json_t *code_statistics(const Subject *subject)
{
    VkPipelineExecutableInfoKHR executable = {
        STYPE(PIPELINE_EXECUTABLE_INFO_KHR),
        .pipeline = create(subject, VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR, NULL)};
    VkPipelineExecutableStatisticKHR statistics[MAX_STATISTICS];
    uint32_t count = COUNT(statistics);
    for (uint32_t i = 0; i < count; i++)
        statistics[i] =
            (VkPipelineExecutableStatisticKHR){STYPE(PIPELINE_EXECUTABLE_STATISTIC_KHR)};
    PFN_vkGetPipelineExecutableStatisticsKHR get_statistics =
        (PFN_vkGetPipelineExecutableStatisticsKHR)vkGetDeviceProcAddr(
            subject->driver.device, "vkGetPipelineExecutableStatisticsKHR");
    CHECK(get_statistics, subject->driver.device, &executable, &count, statistics);

    json_t *by_name = json_object();
    for (uint32_t i = 0; i < count; i++)
        if (statistics[i].format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR)
            json_object_set_new(by_name, statistics[i].name, json_integer(statistics[i].value.i64));
    return by_name;
}

static uint32_t parse_number(const char *text)
{
    uint32_t number;
    if (!take_number(&text, UINT32_MAX, &number) || *text)
        exit_with_help();
    return number;
}

static Subject *open_radv(const char *target, const char *wave, const char *path)
{
    Bytes spirv = job_try_read(allocate(1, sizeof(Job)), path);
    if (!spirv.data)
        fail("%s: %m", path);
    force_family(target);
    Subject *subject = allocate(1, sizeof *subject);
    subject->module = module_parse(spirv);
    subject->driver = driver_open("radeon");
    subject->layout = driver_create_layout(&subject->driver, subject->module, NULL)->handle;
    subject->stages[0] = driver_create_stage(&subject->driver, subject->module);
    subject->wave = (VkPipelineShaderStageRequiredSubgroupSizeCreateInfo){
        STYPE(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO),
        .requiredSubgroupSize = parse_number(wave)};
    subject->stages[0].pNext = &subject->wave;
    if (subject->module->stage == VK_SHADER_STAGE_VERTEX_BIT)
        subject->stages[1] = driver_create_stage(&subject->driver, make_partner(subject->module));
    return subject;
}

/* The pipeline cache is where RADV gives out its code together with the state that it needs. */
void binary_command(int count, char **arguments)
{
    if (count != 4)
        exit_with_help();
    Subject *subject = open_radv(arguments[0], arguments[1], arguments[2]);
    Driver *driver = &subject->driver;
    VkPipelineCacheCreateInfo info = {STYPE(PIPELINE_CACHE_CREATE_INFO)};
    CHECK(vkCreatePipelineCache, driver->device, &info, NULL, &driver->cache);
    create(subject, 0, NULL);
    size_t size;
    CHECK(vkGetPipelineCacheData, driver->device, driver->cache, &size, NULL);
    void *data = allocate(size, 1);
    CHECK(vkGetPipelineCacheData, driver->device, driver->cache, &size, data);
    if (!replace_file(arguments[3], data, size))
        fail("%s: %m", arguments[3]);
}

void measure_command(int count, char **arguments)
{
    if (count != 4)
        exit_with_help();
    uint32_t repeat = parse_number(arguments[2]);
    setenv("RADV_DEBUG", "nocache", true);
    const Subject *subject = open_radv(arguments[0], arguments[1], arguments[3]);

    uint64_t least = time_in_nanoseconds(subject);
    for (uint32_t i = 1; i < repeat; i++) {
        uint64_t time = time_in_nanoseconds(subject);
        least = time < least ? time : least;
    }
    json_t *report = code_statistics(subject);
    json_object_set_new(report, "compile_us", json_real((double)least / 1e3));
    json_dumpf(report, stdout, 0);
    putchar('\n');
}
