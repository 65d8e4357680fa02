/* A simulated device with its buffers and push constants: what a runtime does for a kernel. */
#ifndef CLI_DEVICE_H
#define CLI_DEVICE_H

#include "cli/job.h"
#include "lathe/simulator.h"

enum { MAX_BUFFERS = 1024 };

typedef struct {
    Slot slot;
    Bytes bytes;
    uint64_t address; /* on the device */
} Buffer;

typedef struct {
    Job *job;
    lathe_simulator *simulator;
    Buffer buffers[MAX_BUFFERS];
    size_t buffer_count;
    char push[MAX_PUSH_BYTES];
} Device;

/* The device lasts as long as the job. */
Device *device_create(Job *job);

/* Returns NULL if there is none. */
Buffer *device_find_buffer(Device *device, Slot slot);

/* Finds the slot's buffer, or adds one without bytes. */
Buffer *device_buffer(Device *device, Slot slot);

/* Gives the buffer its bytes, which kernels then change in place. */
void device_map(Device *device, Buffer *buffer, Bytes bytes);

/* A binding without a buffer gets an empty one. A fault fails the job. */
void device_dispatch(Device *device, const lathe_result *compiled, const uint32_t groups[3]);

#endif
