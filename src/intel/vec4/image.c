/* Textures, through the sampler's SIMD4x2 messages. */
#include "intel/vec4/selector.h"

#include "ir/image.h"
#include "isa/intel/sampler.h"

static void refuse_what_is_absent(const Vec4Selector *s, const IrInstr *instr, const IrRef *at)
{
    if (instr->image.traits & IR_IMAGE_RESIDENCY)
        vec4_refuse(s, "sparse images");
    if (at[IR_OPERAND_MIN_LOD])
        vec4_refuse(s, "the image operand MinLod");
    if (instr->op == IR_SAMPLE && at[IR_OPERAND_OFFSET] && !ir_is_constant(at[IR_OPERAND_OFFSET]))
        vec4_refuse(s, "a computed offset in a sample");
    if (instr->op > IR_IMAGE_LOAD && ir_op_is(instr->op, IR_IS_EFFECT))
        vec4_refuse(s, "writes to images");
    if (instr->op == IR_IMAGE_LOAD && instr->image.flags != IR_ACCESS_READ_ONLY)
        vec4_refuse(s, "reads of a storage image that is not NonWritable");
}

static IntelSamplerType type_of(const IrInstr *instr, const IrRef *at, bool takes_offset)
{
    bool compares = at[IR_OPERAND_COMPARE];
    switch (instr->op) {
    case IR_SAMPLE:
        if (at[IR_OPERAND_DX])
            return compares ? INTEL_SAMPLE_D_C : INTEL_SAMPLE_D;
        return compares ? INTEL_SAMPLE_L_C : INTEL_SAMPLE_L;
    case IR_GATHER:
        if (takes_offset)
            return compares ? INTEL_GATHER4_PO_C : INTEL_GATHER4_PO;
        return compares ? INTEL_GATHER4_C : INTEL_GATHER4;
    case IR_IMAGE_LOAD: return at[IR_OPERAND_SAMPLE] ? INTEL_LD2DMS : INTEL_LD;
    case IR_SAMPLE_MAP: return INTEL_LD_MCS;
    case IR_IMAGE_SAMPLES: return INTEL_SAMPLEINFO;
    default: return INTEL_RESINFO;
    }
}

static void list_parameters(Vec4Selector *s, const IrRef *at, Lane parameters[])
{
    static const uint8_t places[IR_OPERAND_COUNT] = {
        [IR_OPERAND_COMPARE] = INTEL_PARAMETER_REFERENCE,
        [IR_OPERAND_LOD] = INTEL_PARAMETER_LOD,
        [IR_OPERAND_SAMPLE] = INTEL_PARAMETER_SAMPLE,
        [IR_OPERAND_DATA] = INTEL_PARAMETER_MCS,
    };
    unsigned coordinate = INTEL_PARAMETER_U;
    for (unsigned i = IR_OPERAND_COMPARE; i <= IR_OPERAND_DATA; i++) {
        if (!at[i])
            continue;
        unsigned place = i >= IR_OPERAND_DX && i < IR_OPERAND_X
                             ? INTEL_PARAMETER_DUDX + i - IR_OPERAND_DX
                         : places[i] ? places[i]
                                     : coordinate++;
        parameters[place] = vec4_lane(s, at[i], 0);
    }
}

static void list_offsets(Vec4Selector *s, IrRef offset, Lane parameters[])
{
    s->shape = plain_shape(1);
    for (unsigned axis = 0; axis < 2; axis++) {
        Operand top = vec4_step(s, INTEL_SHL, INTEL_D, vec4_scalar(s, offset, INTEL_D),
                                immediate(INTEL_D, 32 - INTEL_OFFSET_BITS - 8 * axis));
        parameters[INTEL_PARAMETER_OFFU + axis] = lane_of(
            vec4_step(s, INTEL_ASR, INTEL_D, top, immediate(INTEL_D, 32 - INTEL_OFFSET_BITS)), 0);
    }
}

/* The payload ends with the last register that has a parameter. Zeros fill the gaps. */
static MirTemp ask_sampler(Vec4Selector *s, IntelSamplerType type, const Lane parameters[],
                           Vec4Message *message)
{
    const uint8_t *order = intel_sampler_types[type].dual_parameters;
    message->length = order[0] != 0;
    for (unsigned i = 0; order[i]; i++)
        message->length = parameters[order[i]].storage ? i / 4 + 1 : message->length;
    for (unsigned i = 0; i < message->length; i++, order += 4) {
        Lane lanes[4] = {0};
        for (unsigned k = 0; k < 4 && order[k]; k++)
            lanes[k] = parameters[order[k]].storage ? parameters[order[k]] : constant_lane(0);
        message->payload[i] = vec4_gather(s, lanes);
    }
    message->has_header |= message->control || !message->length;
    IntelInstr send = {0};
    intel_set_sampler_message(&send,
                              &(IntelSamplerMessage){.type = type,
                                                     .lanes = INTEL_DUAL_LANES,
                                                     .parameters = 4 * message->length,
                                                     .response = 1,
                                                     .has_header = message->has_header},
                              message->has_header + message->length);
    message->unit = send.function;
    message->descriptor = send.descriptor;
    message->traits = MIR_IS_FAR_LOAD;
    return vec4_send(s, message);
}

/* A raw surface's size is rounded up to 4, and its low bits then say by how much. */
void vec4_select_buffer_size(Vec4Selector *s, const IrInstr *instr)
{
    Lane parameters[INTEL_PARAMETER_COUNT] = {0};
    Operand size = vec4_temporary(
        ask_sampler(s, INTEL_RESINFO, parameters, &(Vec4Message){.surface = instr->src[0]}),
        INTEL_D);
    size.swizzle = replicated(0);
    s->shape = s->values[s->id].shape;
    Operand rounded = vec4_step(s, INTEL_AND, INTEL_D, size, immediate(INTEL_D, ~3U));
    Operand added = vec4_step(s, INTEL_AND, INTEL_D, size, immediate(INTEL_D, 3));
    vec4_finish(s, INTEL_ADD, INTEL_D, rounded, negated(added));
}

void vec4_select_image(Vec4Selector *s, const IrInstr *instr)
{
    IrImageOperands operands = ir_image_operands(&s->shader->code, instr);
    const IrRef *at = operands.at;
    refuse_what_is_absent(s, instr, at);
    Vec4Message message = {
        .surface = at[IR_OPERAND_IMAGE],
        .sampler = at[IR_OPERAND_SAMPLER],
        .has_header = instr->op == IR_GATHER || vec4_is_far_sampler(s, at[IR_OPERAND_SAMPLER]),
        .control = instr->op == IR_GATHER ? instr->image.detail << INTEL_CONTROL_GATHERED : 0};
    IrRef offset = at[IR_OPERAND_OFFSET];
    bool takes_offset = offset && !(ir_is_constant(offset) &&
                                    intel_pack_offsets(constant_of(s, offset), &message.control));
    if (takes_offset && instr->op != IR_GATHER)
        vec4_refuse(s, "an offset beyond -8 to 7 in a sample");
    Lane parameters[INTEL_PARAMETER_COUNT] = {0};
    if (takes_offset)
        list_offsets(s, offset, parameters);
    list_parameters(s, at, parameters);
    vec4_set_temporary(s, s->id,
                       ask_sampler(s, type_of(instr, at, takes_offset), parameters, &message));
    Value *value = &s->values[s->id];
    value->taken = INTEL_ALL_CHANNELS;
    if (instr->op == IR_IMAGE_LEVELS)
        value->channels = replicated(3);
}
