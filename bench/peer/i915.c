/* Stands in for the kernel's driver, so that Mesa's Intel drivers open without a GPU and compile.
 *
 * The program exports these functions, which therefore take the place of libdrm's and libc's. The
 * device's node is an empty file in memory, whose pages serve as its buffers. Nothing is executed.
 */
#include "peer.h"

#include <errno.h>
#include <i915_drm.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xf86drm.h>

enum { INTEL = 0x8086, PAGE_BITS = 12 };
#define MEMORY_BYTES ((uint64_t)1 << 40)
#define ADDRESS_BYTES ((uint64_t)1 << 48)

static drmPciDeviceInfo chip;
static char *nodes[DRM_NODE_MAX];
static drmDevice gpu = {nodes, 1 << DRM_NODE_RENDER, DRM_BUS_PCI, {&(drmPciBusInfo){0}}, {&chip}};

void i915_pretend(uint16_t device_id)
{
    int memory = memfd_create("i915", 0);
    if (memory < 0 || ftruncate(memory, MEMORY_BYTES) != 0)
        fail("memory for the device: %m");
    nodes[DRM_NODE_RENDER] = format_string("/proc/self/fd/%d", memory);
    nodes[DRM_NODE_PRIMARY] = "";
    chip = (drmPciDeviceInfo){INTEL, .device_id = device_id};
}

int drmGetDevices2(uint32_t flags, drmDevicePtr devices[], int max_devices)
{
    (void)flags;
    if (devices && max_devices)
        devices[0] = &gpu;
    return chip.device_id != 0;
}

int drmGetDevice2(int fd, uint32_t flags, drmDevicePtr *device)
{
    (void)fd;
    return drmGetDevices2(flags, device, 1) ? 0 : -ENODEV;
}

void drmFreeDevice(drmDevicePtr *device)
{
    (void)device;
}

void drmFreeDevices(drmDevicePtr devices[], int count)
{
    (void)devices;
    (void)count;
}

static int describe_driver(struct drm_version *version)
{
    char *texts[] = {version->name, version->date, version->desc};
    for (size_t i = 0; i < COUNT(texts); i++)
        if (texts[i])
            mempcpy(texts[i], "i915", 4);
    version->name_len = version->date_len = version->desc_len = 4;
    return 0;
}

static int parameter(int name)
{
    switch (name) {
    case I915_PARAM_CMD_PARSER_VERSION: return 10;
    case I915_PARAM_MMAP_GTT_VERSION: return 4;
    default: return 1;
    }
}

static void *pointer_in(uint64_t field)
{
    return (union {
               uint64_t field;
               void *pointer;
           }){field}
        .pointer;
}

/* Only the topology is known: one slice of six subslices, each of sixteen units. */
static void answer(struct drm_i915_query_item *item)
{
    enum { SUBSLICES = 6, MASK_BYTES = 2 + 2 * SUBSLICES };
    struct drm_i915_query_topology_info *topology = pointer_in(item->data_ptr);
    bool is_known = item->query_id == DRM_I915_QUERY_TOPOLOGY_INFO;
    if (is_known && item->length) {
        *topology = (struct drm_i915_query_topology_info){.max_slices = 1,
                                                          .max_subslices = SUBSLICES,
                                                          .max_eus_per_subslice = 16,
                                                          .subslice_offset = 1,
                                                          .subslice_stride = 1,
                                                          .eu_offset = 2,
                                                          .eu_stride = 2};
        memset(topology->data, 0xff, MASK_BYTES);
        topology->data[0] = 1;
        topology->data[1] = (1 << SUBSLICES) - 1;
    }
    item->length = is_known ? (int)sizeof *topology + MASK_BYTES : -EINVAL;
}

/* A buffer's handle is its first page. Any other request succeeds and does nothing. */
static int serve(unsigned long request, void *argument)
{
    static uint32_t next_page = 1;
    struct drm_i915_gem_create *created = argument;
    struct drm_i915_gem_mmap_offset *mapped = argument;
    struct drm_i915_getparam *asked = argument;
    switch (request) {
    case DRM_IOCTL_VERSION: return describe_driver(argument);
    case DRM_IOCTL_GET_CAP: ((struct drm_get_cap *)argument)->value = 1; return 0;
    case DRM_IOCTL_SYNCOBJ_CREATE: ((struct drm_syncobj_create *)argument)->handle = 1; return 0;
    case DRM_IOCTL_I915_GETPARAM: *asked->value = parameter(asked->param); return 0;
    case DRM_IOCTL_I915_GEM_CREATE:
    case DRM_IOCTL_I915_GEM_CREATE_EXT:
        created->handle = next_page;
        next_page += (created->size >> PAGE_BITS) + 1;
        return 0;
    case DRM_IOCTL_I915_GEM_USERPTR:
        ((struct drm_i915_gem_userptr *)argument)->handle = next_page++;
        return 0;
    case DRM_IOCTL_I915_GEM_MMAP_OFFSET:
        mapped->offset = (uint64_t)mapped->handle << PAGE_BITS;
        return 0;
    case DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM:
        ((struct drm_i915_gem_context_param *)argument)->value = ADDRESS_BYTES;
        return 0;
    case DRM_IOCTL_I915_QUERY:
        answer(pointer_in(((struct drm_i915_query *)argument)->items_ptr));
        return 0;
    default: return 0;
    }
}

int ioctl(int fd, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (chip.device_id && _IOC_TYPE(request) == DRM_IOCTL_BASE)
        return serve(request, argument);
    return (int)syscall(SYS_ioctl, fd, request, argument);
}
