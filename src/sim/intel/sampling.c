/* Messages to the sampler: takes the payload apart, and leaves the rest to the shared sampler. */
#include <math.h>

#include "isa/intel/sampler.h"
#include "sim/intel/surfaces.h"

enum { QUAD = 4, REGISTER_WORDS = INTEL_REGISTER_SIZE / 4, SAMPLER_DISABLED_BIT = 31 };

typedef struct {
    const Thread *thread;
    IntelSamplerMessage message;
    unsigned traits;
    uint32_t control;                            /* of the header */
    const uint32_t *rows[INTEL_PARAMETER_COUNT]; /* NULL for what the payload lacks */
    bool takes[INTEL_PARAMETER_COUNT];           /* whether the type has it at all */
    size_t stride;                               /* from one lane to the next */
    Surface surface;
    Sampler sampler;
} Sampling;

static uint32_t word_of(const Sampling *s, unsigned parameter, unsigned lane)
{
    return s->rows[parameter] ? s->rows[parameter][lane * s->stride] : 0;
}

static float real_of(const Sampling *s, unsigned parameter, unsigned lane)
{
    return (Texel){.u = {word_of(s, parameter, lane)}}.f[0];
}

/* ---- The message ---- */

static void read_header(Sampling *s, const uint32_t *header)
{
    const uint32_t known =
        (uint32_t)low_mask(INTEL_CONTROL_GATHERED + 2) | 1U << INTEL_CONTROL_RESIDENCY;
    s->control = header[INTEL_HEADER_CONTROL];
    bool may_be_r0 = s->thread->device->generation == INTEL_HASWELL;
    if (s->control & ~known || ((header[4] || header[5]) && !may_be_r0))
        thread_fail(s->thread,
                    "the header has bits that are reserved, or that the simulator does not model");
}

/* Returns false for one that is disabled, which reads zeros. */
static bool find_sampler(Sampling *s, uint32_t pointer)
{
    const Bindings *bindings = &s->thread->device->bindings;
    uint32_t words[SAMPLER_WORDS];
    if (s->thread->device->generation == INTEL_HASWELL) /* which ignores the low bits */
        pointer -= pointer % INTEL_SAMPLER_POINTER_ALIGNMENT;
    uint32_t index = (pointer - SAMPLER_POINTER) / INTEL_SAMPLER_STATE_SIZE + s->message.sampler;
    if (pointer % INTEL_SAMPLER_POINTER_ALIGNMENT == INTEL_BINDLESS_SAMPLERS && !s->message.sampler)
        bindings_read_heap(bindings, pointer - INTEL_BINDLESS_SAMPLERS, words, sizeof words);
    else if (pointer % INTEL_SAMPLER_POINTER_ALIGNMENT || index >= INTEL_MAX_SURFACES ||
             !bindings->samplers[index])
        thread_fail(s->thread, "there is no sampler %u at the pointer 0x%x", s->message.sampler,
                    pointer);
    else
        memcpy(words, bindings->samplers[index], sizeof words);
    if (words[0] >> SAMPLER_DISABLED_BIT)
        return false;
    const char *complaint = intel_read_sampler(words, &s->sampler);
    if (complaint)
        thread_fail(s->thread, "the sampler %s", complaint);
    return true;
}

static bool suits_surface(const Sampling *s)
{
    SurfaceType type = s->surface.type;
    const Image *image = &s->surface.image;
    if (s->message.type == INTEL_RESINFO || type == SURFACE_NULL)
        return true;
    if (s->message.type == INTEL_SAMPLEINFO)
        return type == SURFACE_2D;
    if (!image->format.packing || (image->samples > 1) != !!(s->traits & INTEL_MULTISAMPLED))
        return false;
    if (s->traits & INTEL_FETCHES)
        return type != SURFACE_CUBE;
    /* On a cube, gradients would have to be those on the face, which no compiler sends. */
    if (type == SURFACE_CUBE)
        return !bit_field(s->control, 0, INTEL_CONTROL_UNWANTED) &&
               !s->takes[INTEL_PARAMETER_OFFU] && !s->takes[INTEL_PARAMETER_DUDX];
    return s->traits & INTEL_GATHERS ? type == SURFACE_2D
           : type == SURFACE_3D      ? !s->takes[INTEL_PARAMETER_REFERENCE]
                                     : type != SURFACE_BUFFER;
}

static unsigned wanted_channels(const Sampling *s)
{
    const IntelSamplerMessage *message = &s->message;
    unsigned rows = message->lanes / 8U, extra = s->control >> INTEL_CONTROL_RESIDENCY & 1;
    unsigned channels = message->has_header || !rows
                            ? bit_field(~s->control, INTEL_CONTROL_UNWANTED, 4)
                            : low_mask(message->response / rows);
    if (s->traits & INTEL_GATHERS ? channels != 15 : !channels)
        thread_fail(s->thread,
                    "the message asks for no channel, or is a gather that leaves one out");
    if (message->response != max_u32(count_bits(channels) * rows, 1) + extra)
        thread_fail(s->thread, "the message returns %u registers",
                    count_bits(channels) * rows + extra);
    return channels;
}

/* ---- Filtering ---- */

static int32_t offset_of(const Sampling *s, unsigned axis, unsigned lane)
{
    if (s->takes[INTEL_PARAMETER_OFFU])
        return axis < 2 ? (int32_t)sign_extend(word_of(s, INTEL_PARAMETER_OFFU + axis, lane), 6)
                        : 0;
    return (int32_t)sign_extend(s->control >> (INTEL_CONTROL_OFFSET_U - 4 * axis), 4);
}

static SamplePoint read_position(const Sampling *s, unsigned lane)
{
    const Image *image = &s->surface.image;
    unsigned axes = image->is_cube ? 3 : image->axes;
    float layer = real_of(s, INTEL_PARAMETER_U + axes, lane);
    SamplePoint point = {.layer = (int32_t)nearbyint(clamp_real(layer, 0, 1 << 20))};
    for (unsigned axis = 0; axis < axes; axis++)
        point.position[axis] = real_of(s, INTEL_PARAMETER_U + axis, lane);
    if (image->is_cube)
        cube_choose_face(&point);
    return point;
}

static void check_direction(const Sampling *s, unsigned lane)
{
    float longest = 0;
    for (unsigned axis = 0; axis < 3; axis++) {
        float length = fabsf(real_of(s, INTEL_PARAMETER_U + axis, lane));
        longest = isnan(length) || length > longest ? length : longest;
    }
    if (isfinite(longest) && longest != 0 && fabsf(longest - 1) > 0x1p-12F)
        thread_fail(s->thread,
                    "a direction in a cube has not been divided by its longest component");
}

static float find_lod(const Sampling *s, unsigned lane)
{
    if (s->traits & INTEL_USES_QUADS) {
        SamplePoint points[3];
        for (unsigned i = 0; i < 3; i++)
            points[i] = read_position(s, lane / QUAD * QUAD + i);
        return image_quad_lod(&s->surface.image, points) + real_of(s, INTEL_PARAMETER_BIAS, lane);
    }
    if (!s->takes[INTEL_PARAMETER_DUDX])
        return real_of(s, INTEL_PARAMETER_LOD, lane);
    float changes[2][3];
    for (unsigned i = 0; i < 6; i++)
        changes[i / 3][i % 3] = real_of(s, INTEL_PARAMETER_DUDX + i, lane);
    return image_lod(&s->surface.image, changes[0], changes[1]);
}

static Texel filter(const Sampling *s, unsigned lane)
{
    const Image *image = &s->surface.image;
    SamplePoint point = read_position(s, lane);
    if (image->is_cube)
        check_direction(s, lane);
    point.lod = find_lod(s, lane);
    point.min_lod = real_of(s, INTEL_PARAMETER_MIN_LOD, lane);
    point.compares = s->takes[INTEL_PARAMETER_REFERENCE];
    point.reference = real_of(s, INTEL_PARAMETER_REFERENCE, lane);
    for (unsigned axis = 0; axis < 3; axis++)
        point.offsets[axis] = offset_of(s, axis, lane);
    if (s->message.type == INTEL_LOD)
        return (Texel){
            .f = {sampler_level(image, &s->sampler, &point), point.lod + s->sampler.bias}};
    if (s->traits & INTEL_GATHERS)
        return sampler_gather(image, &s->sampler, &point,
                              bit_field(s->control, INTEL_CONTROL_GATHERED, 2));
    return sampler_sample(image, &s->sampler, &point);
}

/* ---- Texels and sizes ---- */

static Texel fetch(const Sampling *s, unsigned lane)
{
    uint32_t at[3];
    for (unsigned axis = 0; axis < 3; axis++)
        at[axis] = word_of(s, INTEL_PARAMETER_U + axis, lane) + (uint32_t)offset_of(s, axis, lane);
    return image_read(&s->surface.image,
                      surface_locate(&s->surface, at, word_of(s, INTEL_PARAMETER_LOD, lane),
                                     word_of(s, INTEL_PARAMETER_SAMPLE, lane)));
}

static Texel find_size(const Sampling *s, unsigned lane)
{
    const Image *image = &s->surface.image;
    if (s->surface.type == SURFACE_BUFFER)
        return (Texel){.u = {image->layout.levels[0].width, SIM_POISON, SIM_POISON, SIM_POISON}};
    Texel size = image_size(image, word_of(s, INTEL_PARAMETER_LOD, lane));
    if (image->axes < 3)
        size.u[image->axes] =
            s->surface.is_array ? size.u[image->axes] / (image->is_cube ? CUBE_FACES : 1) : 0;
    return size;
}

static Texel serve_lane(const Sampling *s, unsigned lane)
{
    switch (s->message.type) {
    case INTEL_RESINFO: return find_size(s, lane);
    case INTEL_SAMPLEINFO:
        return (Texel){
            .u = {s->surface.image.samples, SIM_POISON, SIM_POISON, s->surface.palette + 1U}};
    case INTEL_LD_MCS: return (Texel){0}; /* no surface is compressed */
    default: return s->traits & INTEL_FETCHES ? fetch(s, lane) : filter(s, lane);
    }
}

static void read_message(Sampling *s, const uint32_t *payload)
{
    const Thread *thread = s->thread;
    IntelLengths lengths = thread_lengths(thread);
    const char *broken = intel_read_sampler_descriptor(thread_descriptor(thread),
                                                       lengths.first + lengths.second, &s->message);
    if (broken)
        thread_fail(thread, "%s", broken);
    thread_check_lanes(thread, s->message.lanes);
    bool is_dual = s->message.lanes == INTEL_DUAL_LANES;
    const uint8_t *parameters = intel_sampler_parameters(&s->message);
    const IntelSamplerInfo *info = &intel_sampler_types[s->message.type];
    s->traits = info->traits;
    if (s->message.has_header) {
        read_header(s, payload);
        payload += REGISTER_WORDS;
    }
    s->stride = is_dual ? 4 : 1;
    for (size_t i = 0; parameters[i]; i++) {
        size_t first = is_dual ? i / 4 * REGISTER_WORDS + i % 4 : i * s->message.lanes;
        s->takes[parameters[i]] = true;
        s->rows[parameters[i]] = i < s->message.parameters ? payload + first : NULL;
    }
    thread_find_surface(thread, s->message.surface, &s->surface);
    if (!suits_surface(s))
        thread_fail(thread, "%s does not suit the surface's type, format or samples", info->name);
}

void thread_sample(const Thread *thread, uint32_t channels, const uint32_t *payload,
                   uint8_t *response)
{
    Sampling s = {.thread = thread};
    read_message(&s, payload);
    unsigned wanted = wanted_channels(&s), lanes = s.message.lanes;
    bool reads = s.surface.image.bytes;
    if (reads && s.traits & INTEL_FILTERS)
        reads = find_sampler(&s, s.message.has_header ? payload[INTEL_HEADER_SAMPLERS]
                                                      : SAMPLER_POINTER);
    FOR_EACH_CHANNEL (lane, active_lanes(channels, lanes)) {
        Texel texel = reads ? serve_lane(&s, lane) : (Texel){0};
        for (unsigned i = 0, row = 0; i < 4; i++)
            if (wanted >> i & 1)
                memcpy(response + sizeof(uint32_t) * place_of_component(lanes, lane, i, row++),
                       &texel.u[i], sizeof(uint32_t));
    }
    /* All memory is resident. */
    if (s.control >> INTEL_CONTROL_RESIDENCY & 1)
        memcpy(response + sizeof(uint32_t) * count_bits(wanted) * lanes,
               &(uint32_t){low_mask(lanes)}, sizeof(uint32_t));
}
