/* RENDER_SURFACE_STATE and SAMPLER_STATE: written as a driver does, and read as hardware does. */
#ifndef SIM_INTEL_STATES_H
#define SIM_INTEL_STATES_H

#include "isa/intel/resources.h"
#include "sim/graphics/sampler.h"

enum {
    SURFACE_WORDS = INTEL_SURFACE_STATE_SIZE / 4,
    SAMPLER_WORDS = INTEL_SAMPLER_STATE_SIZE / 4,
};

typedef enum {
    SURFACE_1D,
    SURFACE_2D,
    SURFACE_3D,
    SURFACE_CUBE,
    SURFACE_BUFFER,
    SURFACE_NULL = 7
} SurfaceType;

/* A buffer is an image of one row. A raw one has no format, and texels of one byte. */
typedef struct {
    SurfaceType type;
    bool is_array;
    uint8_t palette; /* of sample positions; only sampleinfo reads it */
    uint64_t address;
    Image image;
} Surface;

/* These take descriptions that are checked, with no count left at zero, and words of zeros. They
 * return NULL, or what the hardware lacks. */
const char *intel_lay_out_image(const lathe_image *image, lathe_image_layout *layout);
const char *intel_write_image(const lathe_image_view *view, uint32_t words[SURFACE_WORDS]);
/* Without a format it is raw. */
const char *intel_write_buffer(const lathe_buffer_view *view, uint32_t words[SURFACE_WORDS]);
void intel_write_sampler(const lathe_sampler *sampler, uint32_t words[SAMPLER_WORDS]);

/* These return NULL, or why the simulator cannot take the state. An image's `bytes` are the
 * caller's to find. */
const char *intel_read_surface(const uint32_t words[SURFACE_WORDS], Surface *surface);
const char *intel_read_sampler(const uint32_t words[SAMPLER_WORDS], Sampler *sampler);

/* The texel at u, v and r, of which the one after the axes is the layer. NULL out of bounds. */
uint8_t *surface_locate(const Surface *surface, const uint32_t at[3], uint32_t level,
                        uint32_t sample);

#endif
