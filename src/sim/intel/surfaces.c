/* Finds surfaces, and reads and writes their texels for the data port's typed messages. */
#include "sim/intel/surfaces.h"

enum { TYPED_LANES = 8 };

/* Zeros are no state at all: the caller has left the resource out. */
static bool is_blank(const uint32_t words[SURFACE_WORDS])
{
    return !memcmp(words, (uint32_t[SURFACE_WORDS]){0}, INTEL_SURFACE_STATE_SIZE);
}

void thread_find_surface(const Thread *thread, unsigned index, Surface *surface)
{
    const Device *device = thread->device;
    uint32_t words[SURFACE_WORDS];
    if (index == INTEL_BINDLESS && device->generation != INTEL_HASWELL) {
        uint64_t slot = thread_extended_descriptor(thread) >> INTEL_BINDLESS_SHIFT;
        bindings_read_heap(&device->bindings, slot * sizeof words, words, sizeof words);
    } else if (index < INTEL_MAX_SURFACES && device->bindings.surfaces[index]) {
        memcpy(words, device->bindings.surfaces[index], sizeof words);
    } else {
        thread_fail(thread, "entry %u of the binding table is not set", index);
    }
    *surface = (Surface){.type = SURFACE_NULL};
    const char *complaint = is_blank(words) ? NULL : intel_read_surface(words, surface);
    if (complaint)
        thread_fail(thread, "the surface %s", complaint);
    if (surface->type == SURFACE_NULL)
        return;
    SimRegion region = sim_region_below(device->memory, surface->address);
    surface->image.bytes = sim_region_bytes(&region, surface->address, surface->image.layout.size);
    if (!surface->image.bytes)
        thread_fail(thread, "the surface reaches outside mapped memory");
}

uint8_t *thread_locate_texel(const Thread *thread, const IntelMessage *message,
                             const Surface *surface, unsigned lane, const uint32_t *payload)
{
    const Image *image = &surface->image;
    uint32_t at[4] = {0};
    if (!image->bytes)
        return NULL;
    if (!image->format.packing || image->samples > 1)
        thread_fail(thread, "a typed message needs a surface with a format and one sample");
    if (message->kind == INTEL_TYPED_ATOMIC && image->format.packing != TEXEL_32)
        thread_fail(thread, "a typed atomic needs texels of one dword");
    for (unsigned i = 0; i < message->coordinates; i++)
        at[i] = payload[i * TYPED_LANES + lane];
    return surface_locate(surface, at, at[3], 0);
}

/* Of a format that it cannot convert, a read gives the bits. */
static Texel read_texel(const Image *image, const uint8_t *bytes)
{
    TexelFormat format = image->format;
    Texel texel = {0};
    if (format.packing != TEXEL_10_10_10_2 && format.packing != TEXEL_11_11_10)
        return image->bytes ? image_read(image, bytes) : texel;
    if (bytes)
        memcpy(&texel, bytes, sizeof(uint32_t));
    return texel;
}

void thread_move_texel(const Thread *thread, const IntelMessage *message, const Surface *surface,
                       unsigned lane, const uint32_t *payload, uint8_t *response)
{
    const Image *image = &surface->image;
    uint8_t *bytes = thread_locate_texel(thread, message, surface, lane, payload);
    bool reads = message->kind == INTEL_TYPED_READ;
    Texel texel = reads ? read_texel(image, bytes) : (Texel){0};
    size_t at = lane;
    if (image->format.number == TEXEL_SRGB || image->format.packing == TEXEL_32_32_32 ||
        (reads && image->format.packing == TEXEL_10_10_10_2 && image->format.number == TEXEL_UINT))
        thread_fail(thread, "typed messages lack the surface's format");
    FOR_EACH_CHANNEL (component, message->components) {
        if (reads)
            memcpy(response + 4 * at, &texel.u[component], 4);
        else
            texel.u[component] = payload[message->coordinates * TYPED_LANES + at];
        at += TYPED_LANES;
    }
    if (reads || !bytes)
        return;
    if (~message->components & low_mask(texel_shapes[image->format.packing].channels))
        thread_fail(thread, "a typed write leaves out a channel of the surface's format");
    texel = texel_unswizzle(image->swizzle, texel);
    texel_write(image->format, &texel, bytes);
}
