#include "isa/intel/sampler.h"

enum {
    U = INTEL_PARAMETER_U,
    V,
    R,
    AI,
    DX = INTEL_PARAMETER_DUDX,
    DY = INTEL_PARAMETER_DUDY,
    OFFU = INTEL_PARAMETER_OFFU,
    OFFV,
    LOD = INTEL_PARAMETER_LOD,
    MLOD = INTEL_PARAMETER_MIN_LOD,
    BIAS = INTEL_PARAMETER_BIAS,
    REF = INTEL_PARAMETER_REFERENCE,
    SI = INTEL_PARAMETER_SAMPLE,
    MCS = INTEL_PARAMETER_MCS,
};

enum {
    IMPLICIT = INTEL_FILTERS | INTEL_USES_QUADS,
    GRADIENTS = INTEL_FILTERS | INTEL_EIGHT_LANES,
    GATHER = INTEL_FILTERS | INTEL_GATHERS,
    SAMPLES = INTEL_FETCHES | INTEL_MULTISAMPLED,
};

enum { TYPE_SHIFT = 12, MODE_SHIFT = 17, HEADER_SHIFT = 19, HALVES_SHIFT = 29 };

#define SLOPES U, DX, DY, V, DX + 1, DY + 1, R, DX + 2, DY + 2
#define DUAL_SLOPES U, V, R, AI, DX, DY, DX + 1, DY + 1, DX + 2, DY + 2

const IntelSamplerInfo intel_sampler_types[INTEL_SAMPLER_TYPE_COUNT] = {
    [INTEL_SAMPLE] = {"sample", IMPLICIT, .parameters = {U, V, R, AI, MLOD}},
    [INTEL_SAMPLE_B] = {"sample_b", IMPLICIT, .parameters = {BIAS, U, V, R, AI, MLOD}},
    [INTEL_SAMPLE_C] = {"sample_c", IMPLICIT, .parameters = {REF, U, V, R, AI, MLOD}},
    [INTEL_SAMPLE_B_C] = {"sample_b_c", IMPLICIT, .parameters = {REF, BIAS, U, V, R, AI}},
    [INTEL_SAMPLE_L] = {"sample_l", INTEL_FILTERS, {LOD, U, V, R, AI}, {U, V, R, AI, LOD}},
    [INTEL_SAMPLE_L_C] = {"sample_l_c",
                          INTEL_FILTERS,
                          {REF, LOD, U, V, R, AI},
                          {U, V, R, AI, REF, LOD}},
    [INTEL_SAMPLE_LZ] = {"sample_lz", INTEL_FILTERS, .parameters = {U, V, R, AI}},
    [INTEL_SAMPLE_C_LZ] = {"sample_c_lz", INTEL_FILTERS, .parameters = {REF, U, V, R, AI}},
    [INTEL_SAMPLE_D] = {"sample_d", GRADIENTS, {SLOPES, AI, MLOD}, {DUAL_SLOPES}},
    [INTEL_SAMPLE_D_C] = {"sample_d_c", GRADIENTS, {REF, SLOPES, AI}, {DUAL_SLOPES, REF}},
    [INTEL_GATHER4] = {"gather4", GATHER, {U, V, R, AI}, {U, V, R, AI}},
    [INTEL_GATHER4_C] = {"gather4_c", GATHER, {REF, U, V, R, AI}, {U, V, R, AI, REF}},
    [INTEL_GATHER4_PO] = {"gather4_po", GATHER, {U, V, OFFU, OFFV, R}, {U, V, R, AI, OFFU, OFFV}},
    [INTEL_GATHER4_PO_C] = {"gather4_po_c",
                            GATHER,
                            {REF, U, V, OFFU, OFFV, R},
                            {U, V, R, REF, OFFU, OFFV}},
    [INTEL_LOD] = {"lod", IMPLICIT, .parameters = {U, V, R, AI}},
    [INTEL_LD] = {"ld", INTEL_FETCHES, {U, V, LOD, R}, {U, V, R, LOD}},
    [INTEL_LD_LZ] = {"ld_lz", INTEL_FETCHES, .parameters = {U, V, R}},
    [INTEL_LD_MCS] = {"ld_mcs", SAMPLES, {U, V, R, LOD}, {U, V, R, LOD}},
    [INTEL_LD2DMS] = {"ld2dms", SAMPLES, {SI, MCS, U, V, R, LOD}, {U, V, R, LOD, SI, MCS}},
    [INTEL_LD2DMS_W] = {"ld2dms_w", SAMPLES, .parameters = {SI, MCS, MCS + 1, U, V, R, LOD}},
    [INTEL_RESINFO] = {"resinfo", 0, {LOD}, {LOD}},
    [INTEL_SAMPLEINFO] = {"sampleinfo", 0, .parameters = {0}},
};

static unsigned length_of(const IntelSamplerMessage *message)
{
    return message->has_header + divide_up(message->parameters * message->lanes, 8);
}

const char *intel_check_sampler_message(const IntelSamplerMessage *message)
{
    const IntelSamplerInfo *info = &intel_sampler_types[message->type];
    const uint8_t *parameters = intel_sampler_parameters(message);
    unsigned rows = message->lanes / 8U;
    if (!info->name || (rows != 1 && rows != 2 && message->lanes != INTEL_DUAL_LANES))
        return "the sampler has no such message";
    if (length_of(message) > INTEL_MAX_SAMPLER_LENGTH)
        return "a message to the sampler has at most 11 registers";
    if (info->traits & INTEL_EIGHT_LANES && rows > 1)
        return "a message with gradients has eight lanes";
    unsigned last = rows ? message->parameters - 1U : (message->parameters - 1U) & ~3U;
    if (message->parameters ? last > INTEL_MAX_SAMPLER_LENGTH || !parameters[last]
                            : info->parameters[0])
        return "the message to the sampler has no parameter, or more than its type";
    if (!rows)
        return message->response == 1 ? NULL : "a SIMD4x2 message returns one register";
    if (!message->has_header && (message->response % rows || message->response > 4 * rows))
        return "the response is not one to four channels";
    return message->response ? NULL : "the message to the sampler has no response";
}

const char *intel_read_sampler_descriptor(uint32_t descriptor, unsigned length,
                                          IntelSamplerMessage *message)
{
    unsigned rows = bit_field(descriptor, MODE_SHIFT, 2);
    bool has_header = bit_field(descriptor, HEADER_SHIFT, 1);
    if (descriptor >> HALVES_SHIFT)
        return "the table has no message to the sampler with 16-bit values";
    if (rows && (length - has_header) % rows)
        return "the payload is not whole parameters";
    *message = (IntelSamplerMessage){
        .type = bit_field(descriptor, TYPE_SHIFT, 5),
        .lanes = rows ? 8 * rows : INTEL_DUAL_LANES,
        .surface = bit_field(descriptor, 0, 8),
        .sampler = bit_field(descriptor, INTEL_SAMPLER_INDEX_SHIFT, 4),
        .parameters = rows ? (length - has_header) / rows : 4 * (length - has_header),
        .response = intel_lengths(descriptor, 0).response,
        .has_header = has_header,
    };
    return intel_check_sampler_message(message);
}

void intel_set_sampler_message(IntelInstr *send, const IntelSamplerMessage *message, unsigned first)
{
    send->function = INTEL_SAMPLER;
    send->extended = (length_of(message) - first) << 6;
    send->descriptor = message->surface | message->sampler << INTEL_SAMPLER_INDEX_SHIFT |
                       message->type << TYPE_SHIFT | message->lanes / 8 << MODE_SHIFT |
                       message->has_header << HEADER_SHIFT | message->response << 20 | first << 25;
}

bool intel_pack_offsets(uint32_t offsets, uint32_t *control)
{
    enum { HEADER_BITS = 4 };
    uint32_t fields = 0;
    for (unsigned axis = 0; axis < 3; axis++) {
        int64_t step = sign_extend(offsets >> 8 * axis, INTEL_OFFSET_BITS);
        if (step != sign_extend(step, HEADER_BITS))
            return false;
        fields |= bit_field(step, 0, HEADER_BITS) << (INTEL_CONTROL_OFFSET_U - HEADER_BITS * axis);
    }
    *control |= fields;
    return true;
}
