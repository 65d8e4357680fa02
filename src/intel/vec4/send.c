/* Sends. A payload is one run of registers: a tuple of temporaries, or with a header, staging. */
#include "intel/vec4/selector.h"

#include "ir/known.h"
#include "isa/intel/sampler.h"

IntelInstr *vec4_add_send(Vec4Selector *s, unsigned unit, uint32_t descriptor, Operand response,
                          Operand payload)
{
    IntelInstr *send = vec4_add(s, INTEL_SEND, response, payload, no_operand());
    send->function = unit;
    send->descriptor = descriptor;
    return send;
}

Operand vec4_use_tuple(Vec4Selector *s, const MirTemp *temps, unsigned count, unsigned flags)
{
    Operand members[MIR_MAX_OPERANDS];
    for (unsigned i = 0; i < count; i++)
        members[i] = vec4_temporary(temps[i], INTEL_UD);
    return intel_use_tuple(s->program, members, count, flags);
}

/* ---- Surfaces and samplers ---- */

static void refuse_tables(const Vec4Selector *s, IrRef slot)
{
    const IrShader *shader = s->shader;
    uint32_t most = ir_known_of(definition_of(s, slot)).max;
    for (uint32_t i = 0; i < shader->bindings.count; i++)
        if (!shader->bindings.items[i].count &&
            most >= ir_table_slot(shader->bindings.items[i].slot))
            vec4_refuse(s, "arrays of descriptors of unstated or great length");
}

/* Where the code computes a sampler's slot, that is its index. */
static Operand sampler_index(Vec4Selector *s, IrRef slot)
{
    refuse_tables(s, slot);
    return ir_is_constant(slot) ? dword(s->program->arguments.resources[constant_of(s, slot)].index)
                                : vec4_scalar(s, slot, INTEL_UD);
}

bool vec4_is_far_sampler(const Vec4Selector *s, IrRef slot)
{
    return slot && s->program->arguments.sampler_count > INTEL_SAMPLERS_IN_REACH;
}

/* Some bits of a number, shifted left. */
static Operand field_of(Vec4Selector *s, Operand x, uint32_t mask, unsigned shift)
{
    if (is_immediate(x))
        return dword((x.immediate & mask) << shift);
    x = vec4_step(s, INTEL_AND, INTEL_UD, x, dword(mask));
    return shift ? vec4_step(s, INTEL_SHL, INTEL_UD, x, dword(shift)) : x;
}

static Operand either(Vec4Selector *s, Operand a, Operand b)
{
    return is_immediate(a) && is_immediate(b) ? dword(a.immediate | b.immediate)
                                              : vec4_step(s, INTEL_OR, INTEL_UD, a, b);
}

/* Immediates, unless a slot is computed. */
typedef struct {
    Operand descriptor, sampler_offset;
} Addressing;

static Addressing address(Vec4Selector *s, const Vec4Message *message)
{
    enum { SAMPLER_SHIFT = 4, NEAR = INTEL_SAMPLERS_IN_REACH - 1 };
    Addressing to = {dword(message->descriptor), dword(0)};
    s->shape = (Shape){INTEL_ALL_CHANNELS, 0};
    if (message->surface) {
        refuse_tables(s, message->surface);
        to.descriptor =
            either(s, to.descriptor,
                   field_of(s, vec4_scalar(s, message->surface, INTEL_UD), UINT8_MAX, 0));
    }
    if (message->sampler) {
        Operand index = sampler_index(s, message->sampler);
        to.descriptor =
            either(s, to.descriptor, field_of(s, index, NEAR, INTEL_SAMPLER_INDEX_SHIFT));
        if (vec4_is_far_sampler(s, message->sampler))
            to.sampler_offset = field_of(s, index, UINT8_MAX - NEAR, SAMPLER_SHIFT);
    }
    return to;
}

/* ---- The whole ---- */

static Operand staged_dword(unsigned number, unsigned index)
{
    return element_at(number * INTEL_REGISTER_SIZE + 4 * index, INTEL_UD);
}

static Operand stage_payload(Vec4Selector *s, const Vec4Message *message)
{
    unsigned first = vec4_staging(s, 1 + message->length);
    vec4_add_header(s, register_at(first, INTEL_UD));
    vec4_add_unmasked(s, 1, INTEL_MOV, staged_dword(first, INTEL_HEADER_CONTROL),
                      dword(message->control), no_operand());
    for (unsigned i = 0; i < message->length; i++)
        if (message->payload[i])
            vec4_add(s, INTEL_MOV,
                     masked(vec4_register(first + 1 + i, INTEL_UD), INTEL_ALL_CHANNELS),
                     vec4_temporary(message->payload[i], INTEL_UD), no_operand());
    return vec4_register(first, INTEL_UD);
}

static void point_at_samplers(Vec4Selector *s, Operand header, Operand offset)
{
    vec4_add_unmasked(s, 1, INTEL_ADD, staged_dword(header.number, INTEL_HEADER_SAMPLERS),
                      staged_dword(0, INTEL_HEADER_SAMPLERS), offset);
}

/* A message names one surface, so each vertex gets its own. That of a vertex which is off has no
 * channels, and names the first surface and sampler. */
static void send_each(Vec4Selector *s, const Vec4Message *message, Addressing to, Operand response,
                      Operand payload)
{
    unsigned index = message->has_header ? 1 + message->length : 0;
    unsigned staged = vec4_staging(s, index + 1) + index;
    Operand both = vec4_register(staged, INTEL_UD);
    bool is_far = vec4_is_far_sampler(s, message->sampler);
    vec4_add(s, INTEL_MOV, masked(both, 1), dword(message->descriptor), no_operand())->no_mask =
        true;
    vec4_add(s, INTEL_MOV, masked(both, 1), to.descriptor, no_operand());
    for (unsigned i = 0; is_far && i < 2; i++)
        vec4_add(s, INTEL_MOV, masked(both, 2), i ? to.sampler_offset : dword(0), no_operand())
            ->no_mask = !i;
    for (unsigned vertex = 0; vertex < INTEL_DUAL_LANES; vertex++) {
        if (is_far)
            point_at_samplers(s, payload, staged_dword(staged, 4 * vertex + 1));
        vec4_add_unmasked(s, 1, INTEL_MOV, flag_register(VEC4_SPARE_FLAG, INTEL_UW),
                          immediate(INTEL_UW, INTEL_ALL_CHANNELS << 4 * vertex), no_operand());
        vec4_add_unmasked(s, 1, INTEL_MOV, architecture_register(INTEL_ADDRESS, 0, INTEL_UD),
                          staged_dword(staged, 4 * vertex), no_operand());
        IntelInstr *send = vec4_add_send(s, message->unit, 0, response, payload);
        send->indirect_descriptor = true;
        set_guard(send, (IntelGuard){INTEL_PER_CHANNEL, VEC4_SPARE_FLAG, false});
    }
}

MirTemp vec4_send(Vec4Selector *s, const Vec4Message *message)
{
    Addressing to = address(s, message);
    bool is_known = is_immediate(to.descriptor);
    Operand response = nowhere(INTEL_UD, INTEL_ALL_CHANNELS);
    vec4_begin(s, message->traits);
    if (intel_lengths(message->descriptor, 0).response)
        response =
            masked(intel_define(s->program, MIR_VECTOR, 1, is_known ? 0 : MIR_EARLY, INTEL_UD),
                   INTEL_ALL_CHANNELS);
    Operand payload = message->has_header ? stage_payload(s, message)
                                          : vec4_use_tuple(s, message->payload, message->length, 0);
    if (is_known && to.sampler_offset.immediate)
        point_at_samplers(s, payload, to.sampler_offset);
    if (is_known)
        vec4_add_send(s, message->unit, to.descriptor.immediate, response, payload);
    else
        send_each(s, message, to, response, payload);
    return response.immediate;
}
