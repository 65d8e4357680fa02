/* `peer` puts SPIR-V through Mesa's Vulkan drivers: ACO, ANV and hasvk to compare with, and
 * lavapipe for results.
 *
 * A process handles one input and then exits, so nothing is freed and any failure ends it.
 */
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include <vulkan/vulkan.h>

#include "cli/device.h"

#define STYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define CHECK(function, ...) check(#function, function(__VA_ARGS__))

/* ---- support.c and main.c ---- */

PRINTF_LIKE(1) _Noreturn void fail(const char *format, ...);
_Noreturn void exit_with_help(void);
void check(const char *function, VkResult result);
void *allocate(size_t count, size_t size);

/* ---- module.c ---- */

enum { MAX_SETS = 8, MAX_BINDINGS = 256 };

typedef const uint32_t *Instruction;

typedef struct {
    uint32_t set, binding, count;
    VkDescriptorType type;
} Binding;

typedef struct {
    Binding items[MAX_BINDINGS];
    uint32_t count, set_count;
    bool has_push_constants;
} Bindings;

typedef struct {
    const uint32_t *words;
    size_t size;              /* in bytes */
    Instruction code;         /* the first function: all declarations lie before it */
    Instruction *definitions; /* types, constants and global variables, by id */
    const char *entry;        /* the first */
    VkShaderStageFlagBits stage;
} Module;

/* Takes a valid module. */
Module *module_parse(Bytes spirv);

void module_add_bindings(const Module *module, Bindings *bindings);

/* Gives each location of the inputs or outputs that is in use a format of 32-bit components. */
void module_interface(const Module *module, bool outputs, VkFormat formats[LATHE_MAX_LOCATIONS]);

/* Converts a constant to the bits of its type in the module. Returns their size in bytes, or 0 if
 * the module has no such constant. */
size_t module_constant(const Module *module, lathe_specialization constant, uint64_t *bits);

/* ---- partner.c ---- */

Module *make_partner(const Module *vertex);

/* ---- i915.c ---- */

/* From now on the process sees one Intel GPU. */
void i915_pretend(uint16_t device_id);

/* ---- driver.c ---- */

typedef struct {
    VkDevice device;
    uint32_t push_size;
    VkPipelineCache cache; /* none at first */
} Driver;

typedef struct {
    Bindings bindings;
    VkDescriptorSetLayout sets[MAX_SETS];
    VkShaderStageFlags stages;
    VkPipelineLayout handle;
} PipelineLayout;

/* Opens one of Mesa's drivers. */
Driver driver_open(const char *name, bool checks_bounds);

/* `second` may be NULL. */
PipelineLayout *driver_create_layout(const Driver *driver, const Module *first,
                                     const Module *second);
VkPipelineShaderStageCreateInfo driver_create_stage(const Driver *driver, const Module *module);

/* ---- graphics.c ---- */

uint32_t view_mask(const Draw *draw);
uint32_t colour_count(const Draw *draw);

/* Completes `info`, which has its stages and its layout, with the state of the draw. */
VkPipeline create_graphics_pipeline(const Driver *driver, VkGraphicsPipelineCreateInfo info,
                                    const Draw *draw);

/* ---- memory.c and launch.c: cli/device.h on lavapipe ---- */

struct Device {
    Driver driver;
    Resources *resources;
    VkCommandPool pool;
};

VkImageView create_image_view(Device *device, const Image *image);
void bind_resources(Device *device, VkCommandBuffer commands, const PipelineLayout *layout);

/* ---- subject.c: a module in the hands of a target's compiler ---- */

typedef struct Subject Subject;

Driver driver_open_target(const char *target, bool checks_bounds);

/* `partner` may be NULL, and a `wave` of 0 leaves the subgroup size to the driver. */
Subject *subject_create(Driver driver, const Module *module, const Module *partner, uint32_t wave);

uint64_t subject_nanoseconds(const Subject *subject);
json_t *subject_statistics(const Subject *subject);
const char *subject_ir(const Subject *subject);

/* The pipeline cache is where a driver gives out its code together with the state that it needs. */
Bytes subject_cache(const Subject *subject);

/* ---- measure.c; each command takes the arguments after its name ---- */

void measure_command(int count, char **arguments);
void binary_command(int count, char **arguments);

#endif
