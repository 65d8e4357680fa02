/* Messages to the sampler. A payload is an optional header, then the parameters of the message's
 * type in their order, with a dword for each lane. Those left off the end are 0.
 *
 * Haswell's SIMD4x2 messages have two lanes, and an order of their own. Each register of their
 * payload has four parameters of each lane, and their response is one register. */
#ifndef ISA_INTEL_SAMPLER_H
#define ISA_INTEL_SAMPLER_H

#include "isa/intel/message.h"

enum { INTEL_MAX_SAMPLER_LENGTH = 11, INTEL_SAMPLERS_IN_REACH = 16 };

/* These are the codes in a descriptor. */
typedef enum {
    INTEL_SAMPLE,
    INTEL_SAMPLE_B,
    INTEL_SAMPLE_L,
    INTEL_SAMPLE_C,
    INTEL_SAMPLE_D,
    INTEL_SAMPLE_B_C,
    INTEL_SAMPLE_L_C,
    INTEL_LD,
    INTEL_GATHER4,
    INTEL_LOD,
    INTEL_RESINFO,
    INTEL_SAMPLEINFO,
    INTEL_GATHER4_C = 16,
    INTEL_GATHER4_PO,
    INTEL_GATHER4_PO_C,
    INTEL_SAMPLE_D_C = 20,
    INTEL_SAMPLE_LZ = 24,
    INTEL_SAMPLE_C_LZ,
    INTEL_LD_LZ,
    INTEL_LD2DMS_W = 28,
    INTEL_LD_MCS,
    INTEL_LD2DMS,
    INTEL_SAMPLER_TYPE_COUNT = 32
} IntelSamplerType;

/* The axes come first, and a layer is the coordinate after them. */
typedef enum {
    INTEL_NO_PARAMETER,
    INTEL_PARAMETER_U,                            /* and v, r, and the index in an array of cubes */
    INTEL_PARAMETER_DUDX = INTEL_PARAMETER_U + 4, /* for each of three axes */
    INTEL_PARAMETER_DUDY = INTEL_PARAMETER_DUDX + 3, /* the same */
    INTEL_PARAMETER_OFFU = INTEL_PARAMETER_DUDY + 3, /* for two axes: six signed bits */
    INTEL_PARAMETER_LOD = INTEL_PARAMETER_OFFU + 2,
    INTEL_PARAMETER_MIN_LOD,
    INTEL_PARAMETER_BIAS,
    INTEL_PARAMETER_REFERENCE,
    INTEL_PARAMETER_SAMPLE,
    INTEL_PARAMETER_MCS, /* two dwords that say where a compressed surface has each sample */
    INTEL_PARAMETER_COUNT = INTEL_PARAMETER_MCS + 2
} IntelParameter;

enum {
    INTEL_FILTERS = 1, /* it has a sampler's state, and its coordinates are floats */
    INTEL_USES_QUADS = 2,
    INTEL_GATHERS = 4,
    INTEL_EIGHT_LANES = 8,
    INTEL_FETCHES = 16,
    INTEL_MULTISAMPLED = 32,
};

typedef struct {
    const char *name; /* NULL for a code that the table lacks */
    uint8_t traits;
    uint8_t parameters[INTEL_MAX_SAMPLER_LENGTH + 1];
    uint8_t dual_parameters[INTEL_MAX_SAMPLER_LENGTH + 1]; /* none if SIMD4x2 lacks the type */
} IntelSamplerInfo;

extern const IntelSamplerInfo intel_sampler_types[INTEL_SAMPLER_TYPE_COUNT];

/* A header's dwords. The others are 0. */
enum { INTEL_HEADER_CONTROL = 2, INTEL_HEADER_SAMPLERS };

/* Where the fields of the control dword start. An offset has four signed bits, with v and r below
 * u. */
enum {
    INTEL_CONTROL_OFFSET_U = 8,
    INTEL_CONTROL_UNWANTED = 12, /* a bit for each channel that is left out of the response */
    INTEL_CONTROL_GATHERED = 16,
    INTEL_CONTROL_RESIDENCY = 23, /* one more register comes back, with a bit for each lane */
};

/* The other dword is where the samplers are: as in r0.3, or with this bit, in the bindless heap. */
enum { INTEL_BINDLESS_SAMPLERS = 1, INTEL_SAMPLER_POINTER_ALIGNMENT = 32 };

enum { INTEL_SAMPLER_INDEX_SHIFT = 8 }; /* in the descriptor */

typedef struct {
    uint8_t type, lanes;
    uint8_t surface, sampler;
    uint8_t parameters; /* how many it has */
    uint8_t response;   /* in registers. Without a header, it chooses the first so many channels */
    bool has_header;
} IntelSamplerMessage;

static inline const uint8_t *intel_sampler_parameters(const IntelSamplerMessage *message)
{
    const IntelSamplerInfo *info = &intel_sampler_types[message->type];
    return message->lanes == INTEL_DUAL_LANES ? info->dual_parameters : info->parameters;
}

/* The first rule that the message breaks, or NULL. */
const char *intel_check_sampler_message(const IntelSamplerMessage *message);

/* Returns the same. `length` is that of both payloads. */
const char *intel_read_sampler_descriptor(uint32_t descriptor, unsigned length,
                                          IntelSamplerMessage *message);

/* Sets the unit and both descriptors of a send whose first payload has `first` registers. */
void intel_set_sampler_message(IntelInstr *send, const IntelSamplerMessage *message,
                               unsigned first);

/* Of a texel offset in a payload. A header holds fewer. */
enum { INTEL_OFFSET_BITS = 6 };

/* Adds three offsets, each in a byte, to a header's control. Fails if one does not fit. */
bool intel_pack_offsets(uint32_t offsets, uint32_t *control);

#endif
