/* Opens one of Mesa's drivers with every feature that a shader may need. */
#include "peer.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FEATURES = 64 }; /* in one structure */

/* Each extension with its feature structure, if it has one. Numbers stand for structures that are
 * newer than Debian 12's headers. */
#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name
static const struct {
    const char *name;
    VkStructureType features;
} wanted_extensions[] = {
    {"VK_EXT_graphics_pipeline_library", FEATURES(GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT)},
    {"VK_EXT_pipeline_creation_feedback", 0},
    {"VK_EXT_robustness2", FEATURES(ROBUSTNESS_2_FEATURES_EXT)},
    {"VK_EXT_shader_atomic_float", FEATURES(SHADER_ATOMIC_FLOAT_FEATURES_EXT)},
    {"VK_EXT_shader_atomic_float2", FEATURES(SHADER_ATOMIC_FLOAT_2_FEATURES_EXT)},
    {"VK_EXT_shader_demote_to_helper_invocation",
     FEATURES(SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES)},
    {"VK_EXT_shader_image_atomic_int64", FEATURES(SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT)},
    {"VK_EXT_shader_stencil_export", 0},
    {"VK_EXT_shader_subgroup_ballot", 0},
    {"VK_EXT_shader_subgroup_vote", 0},
    {"VK_EXT_subgroup_size_control", FEATURES(SUBGROUP_SIZE_CONTROL_FEATURES)},
    {"VK_KHR_dynamic_rendering", FEATURES(DYNAMIC_RENDERING_FEATURES)},
    {"VK_KHR_dynamic_rendering_local_read", 1000232000},
    {"VK_KHR_fragment_shader_barycentric", FEATURES(FRAGMENT_SHADER_BARYCENTRIC_FEATURES_KHR)},
    {"VK_KHR_maintenance4", FEATURES(MAINTENANCE_4_FEATURES)},
    {"VK_KHR_pipeline_executable_properties",
     FEATURES(PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR)},
    {"VK_KHR_pipeline_library", 0},
    {"VK_KHR_shader_clock", FEATURES(SHADER_CLOCK_FEATURES_KHR)},
    {"VK_KHR_shader_expect_assume", 1000544000},
    {"VK_KHR_shader_float_controls2", 1000528000},
    {"VK_KHR_shader_integer_dot_product", FEATURES(SHADER_INTEGER_DOT_PRODUCT_FEATURES)},
    {"VK_KHR_shader_maximal_reconvergence", 1000434000},
    {"VK_KHR_shader_non_semantic_info", 0},
    {"VK_KHR_shader_quad_control", 1000235000},
    {"VK_KHR_shader_subgroup_rotate", 1000416000},
    {"VK_KHR_workgroup_memory_explicit_layout",
     FEATURES(WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR)},
    {"VK_KHR_zero_initialize_workgroup_memory",
     FEATURES(ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES)},
};

static void select_driver(const char *driver)
{
    char pattern[128];
    snprintf(pattern, sizeof pattern, "/usr/share/vulkan/icd.d/%s_icd*.json", driver);
    glob_t manifests;
    if (glob(pattern, 0, NULL, &manifests) != 0)
        fail("no %s: install mesa-vulkan-drivers", pattern);
    setenv("VK_DRIVER_FILES", manifests.gl_pathv[0], true);
    setenv("VK_LOADER_LAYERS_DISABLE", "~implicit~", true);
    /* Only lavapipe, which is never timed, may be given a cache. */
    setenv("MESA_SHADER_CACHE_DISABLE", "true", strcmp(driver, "lvp") != 0);
}

static VkPhysicalDevice first_physical_device(void)
{
    VkApplicationInfo application = {STYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {STYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application};
    VkInstance instance;
    CHECK(vkCreateInstance, &info, NULL, &instance);
    VkPhysicalDevice physical;
    uint32_t count = 1;
    if (vkEnumeratePhysicalDevices(instance, &count, &physical) < 0 || count == 0)
        fail("no Vulkan device");
    return physical;
}

/* Every feature structure is a header followed by booleans, so one size fits them all. */
static void chain_features(VkPhysicalDeviceFeatures2 *head, VkStructureType type)
{
    VkBaseOutStructure *link = allocate(1, sizeof *link + MAX_FEATURES * sizeof(VkBool32));
    *link = (VkBaseOutStructure){type, head->pNext};
    head->pNext = link;
}

static VkDevice create_device(VkPhysicalDevice physical, bool checks_bounds)
{
    uint32_t offered_count, enabled_count = 0;
    CHECK(vkEnumerateDeviceExtensionProperties, physical, NULL, &offered_count, NULL);
    VkExtensionProperties *offered = allocate(offered_count, sizeof *offered);
    CHECK(vkEnumerateDeviceExtensionProperties, physical, NULL, &offered_count, offered);

    const char *enabled[COUNT(wanted_extensions)];
    VkPhysicalDeviceFeatures2 features = {STYPE(PHYSICAL_DEVICE_FEATURES_2)};
    chain_features(&features, FEATURES(VULKAN_1_1_FEATURES));
    chain_features(&features, FEATURES(VULKAN_1_2_FEATURES));
    for (size_t i = 0; i < COUNT(wanted_extensions); i++)
        for (uint32_t j = 0; j < offered_count; j++)
            if (strcmp(offered[j].extensionName, wanted_extensions[i].name) == 0 &&
                (checks_bounds ||
                 wanted_extensions[i].features != FEATURES(ROBUSTNESS_2_FEATURES_EXT))) {
                enabled[enabled_count++] = wanted_extensions[i].name;
                if (wanted_extensions[i].features)
                    chain_features(&features, wanted_extensions[i].features);
            }
    vkGetPhysicalDeviceFeatures2(physical, &features);
    features.features.robustBufferAccess = checks_bounds;

    VkDeviceQueueCreateInfo queue = {STYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {STYPE(DEVICE_CREATE_INFO),
                               .pNext = &features,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = enabled_count,
                               .ppEnabledExtensionNames = enabled};
    VkDevice device;
    CHECK(vkCreateDevice, physical, &info, NULL, &device);
    return device;
}

Driver driver_open(const char *name, bool checks_bounds)
{
    select_driver(name);
    VkPhysicalDevice physical = first_physical_device();
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(physical, &properties);
    return (Driver){create_device(physical, checks_bounds), properties.limits.maxPushConstantsSize,
                    VK_NULL_HANDLE};
}

PipelineLayout *driver_create_layout(const Driver *driver, const Module *first,
                                     const Module *second)
{
    PipelineLayout *layout = allocate(1, sizeof *layout);
    Bindings *all = &layout->bindings;
    layout->stages = first->stage | (second ? second->stage : 0);
    module_add_bindings(first, all);
    if (second)
        module_add_bindings(second, all);
    for (uint32_t set = 0; set < all->set_count; set++) {
        VkDescriptorSetLayoutBinding bindings[MAX_BINDINGS];
        VkDescriptorSetLayoutCreateInfo info = {STYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                                .pBindings = bindings};
        for (const Binding *b = all->items; b < all->items + all->count; b++)
            if (b->set == set)
                bindings[info.bindingCount++] = (VkDescriptorSetLayoutBinding){
                    b->binding, b->type, b->count, layout->stages, NULL};
        CHECK(vkCreateDescriptorSetLayout, driver->device, &info, NULL, &layout->sets[set]);
    }
    VkPushConstantRange push = {layout->stages, 0, driver->push_size};
    VkPipelineLayoutCreateInfo info = {
        STYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = all->set_count,
        .pSetLayouts = layout->sets, .pushConstantRangeCount = all->has_push_constants,
        .pPushConstantRanges = &push};
    CHECK(vkCreatePipelineLayout, driver->device, &info, NULL, &layout->handle);
    return layout;
}

VkPipelineShaderStageCreateInfo driver_create_stage(const Driver *driver, const Module *module)
{
    VkPipelineShaderStageCreateInfo stage = {STYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                                             .stage = module->stage, .pName = module->entry};
    VkShaderModuleCreateInfo code = {STYPE(SHADER_MODULE_CREATE_INFO), .codeSize = module->size,
                                     .pCode = module->words};
    CHECK(vkCreateShaderModule, driver->device, &code, NULL, &stage.module);
    return stage;
}
