/* The messages that work on images, and the surfaces that messages name. */
#ifndef SIM_INTEL_SURFACES_H
#define SIM_INTEL_SURFACES_H

#include "sim/intel/thread.h"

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
