/* What shaders are given: buffers, images and samplers by slot, and the push constants. */
#ifndef CLI_RESOURCES_H
#define CLI_RESOURCES_H

#include "cli/image.h"

enum { MAX_RESOURCES = 1024, MAX_RESOURCE_BYTES = 1 << 30 };

typedef struct {
    Bytes bytes;
    uint64_t address; /* on the device; 0 until it is mapped */
    void *handle;     /* the device's own */
} Buffer;

/* The shader's binding decides which of these parts are used. */
typedef struct {
    Slot slot;
    Buffer buffer;
    Bytes initial;         /* the buffer's first bytes, in a script */
    uint32_t texel_format; /* of the buffer */
    Image *image;
    const lathe_sampler *sampler;
} Resource;

typedef struct {
    Resource items[MAX_RESOURCES];
    size_t count;
    char push[MAX_PUSH_BYTES];
} Resources;

/* Returns NULL if there is none. */
Resource *resources_find(Resources *resources, Slot slot);

/* Finds the slot's resource, or adds an empty one. */
Resource *resources_at(Job *job, Resources *resources, Slot slot);

/* The element's own resource, or the one that its whole array shares, or an empty one. */
const Resource *resources_for_element(Resources *resources, Slot slot);

/* The resource's own sampler, or one that repeats, and filters if the image allows it. */
lathe_sampler resource_sampler(const Resource *resource);

/* Writes the files that --output names. */
void resources_save(Job *job, Resources *resources);

#endif
