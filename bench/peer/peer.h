/* `peer` puts SPIR-V through Mesa's Vulkan drivers: ACO to compare with, lavapipe for results.
 *
 * A process handles one module and then exits, so nothing is freed and any failure ends it.
 */
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <vulkan/vulkan.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define STYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define CHECK(function, ...) check(#function, function(__VA_ARGS__))

/* ---- main.c ---- */

__attribute__((format(printf, 1, 2))) _Noreturn void fail(const char *format, ...);
_Noreturn void usage(void);
void check(const char *function, VkResult result);
void *allocate(size_t count, size_t size);
void *read_file(const char *path, size_t *size);

/* Reads a decimal number and the separator after it. */
uint32_t take_number(const char **text, char separator);

/* ---- module.c ---- */

enum { MAX_SETS = 8, MAX_BINDINGS = 256 };

typedef const uint32_t *Instruction;

typedef struct {
    uint32_t set, binding, count;
    VkDescriptorType type;
} Binding;

typedef struct {
    const uint32_t *words;
    size_t size;              /* in bytes */
    Instruction code;         /* the first function: all declarations lie before it */
    Instruction *definitions; /* types, constants and global variables, by id */
    const char *entry;
    Binding bindings[MAX_BINDINGS];
    uint32_t binding_count, set_count;
    bool has_push_constants;
} Module;

/* Takes a valid compute module whose resources are all buffers. */
Module *module_load(const char *path);

/* Converts a number to the bits of a specialization constant, and returns their size in bytes. */
size_t module_parse_constant(const Module *module, uint32_t id, const char *text, uint64_t *bits);

/* ---- device.c ---- */

typedef struct {
    VkPhysicalDevice physical;
    VkDevice handle;
    uint32_t push_size;
    VkDescriptorSetLayout set_layouts[MAX_SETS];
    VkComputePipelineCreateInfo pipeline; /* the module, its layout and its entry point */
} Device;

/* Opens Mesa's `driver` with robust buffer access, and hands it the module. */
Device device_open(const char *driver, const Module *module);

/* ---- Commands; each takes the arguments after its name ---- */

void measure_command(int count, char **arguments);
void binary_command(int count, char **arguments);
void dispatch_command(int count, char **arguments);

#endif
