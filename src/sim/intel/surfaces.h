/* The messages that work on images, and the surfaces that messages name. */
#ifndef SIM_INTEL_SURFACES_H
#define SIM_INTEL_SURFACES_H

#include "sim/intel/thread.h"

/* In SIMD4x2 a lane is active if any of its four channels is, whatever the send's write mask. */
static inline uint32_t active_lanes(uint32_t channels, unsigned lanes)
{
    return lanes == INTEL_DUAL_LANES ? (channels & 0x0f ? 1U : 0) | (channels & 0xf0 ? 2 : 0)
                                     : channels;
}

/* In elements of the data or of the response. `row` counts the components that are there. */
static inline size_t place_of_component(unsigned lanes, unsigned lane, unsigned component,
                                        unsigned row)
{
    return lanes == INTEL_DUAL_LANES ? 4 * lane + component : row * lanes + lane;
}

/* Fails unless a message with so many lanes suits the send. */
void thread_check_lanes(const Thread *thread, unsigned lanes);

/* Of an entry of the binding table, or for INTEL_BINDLESS, of the send's extended descriptor. A
 * null surface has no bytes. */
void thread_find_surface(const Thread *thread, unsigned index, Surface *surface);

/* `payload` is both parts, joined. */
void thread_sample(const Thread *thread, uint32_t channels, const uint32_t *payload,
                   uint8_t *response);

/* Serves one lane of a typed read or write. */
void thread_move_texel(const Thread *thread, const IntelMessage *message, const Surface *surface,
                       unsigned lane, const uint32_t *payload, uint8_t *response);

/* Of one lane of a typed message. NULL out of bounds. */
uint8_t *thread_locate_texel(const Thread *thread, const IntelMessage *message,
                             const Surface *surface, unsigned lane, const uint32_t *payload);

#endif
