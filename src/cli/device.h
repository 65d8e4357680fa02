/* What runs shaders. device.c is the simulator's runtime and driver; bench/peer links the rest of
 * the program to Vulkan instead. Everything lasts as long as the job, and a fault fails the job.
 */
#ifndef CLI_DEVICE_H
#define CLI_DEVICE_H

#include "cli/resources.h"

typedef struct Device Device;
typedef struct Shader Shader;

enum { DEPTH_ATTACHMENT = LATHE_MAX_COLOR_TARGETS, ATTACHMENT_COUNT };

/* One row for each vertex, which instances also index. */
typedef struct {
    lathe_attribute columns[LATHE_MAX_LOCATIONS]; /* `offset` is within a row */
    uint32_t column_count, stride;
    Buffer buffer;
} Vertices;

typedef struct {
    /* Lacks shaders, attachments and sizes. The first colour's blending is that of all. */
    lathe_draw state;
    uint32_t write_mask; /* VkColorComponentFlags */
    bool tests_depth;
    Vertices *vertices;
    /* ATTACHMENT_COUNT of one size, with a layer for each view. Absent ones have no format. */
    const Image *attachments;
} Draw;

Device *device_create(Job *job, Resources *resources);

/* Afterwards `buffer->bytes` is memory that shaders change in place. */
void device_map_buffer(Device *device, Buffer *buffer);

/* Gives the image memory that holds zeros. */
void device_map_image(Device *device, Image *image);

Shader *device_compile(Device *device, Bytes spirv, const lathe_options *options);

/* Whether the vertex shaders must be compiled to pass it on. */
bool device_needs_primitive_id(const Shader *fragment);

/* What Lathe made of it, or NULL on another device. The counters last until the next compile. */
const lathe_result *device_compiled(const Shader *shader);

/* Fails unless the shader computes, and the resources are just the buffers that it declares. */
void device_check_buffers(Device *device, const Shader *shader);

/* A binding without a buffer or an image gets an empty one. */
void device_dispatch(Device *device, const Shader *shader, const uint32_t groups[3]);
void device_draw(Device *device, const Shader *vertex, const Shader *fragment, const Draw *draw);

#endif
