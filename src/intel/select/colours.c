/* The end of a fragment shader: a message to each render target. */
#include "intel/select/stage.h"

#include "isa/intel/outputs.h"

enum { MOST_VALUES = 10 };

/* What every message has, beside its colours. */
typedef struct {
    Operand mask, after[2];
    unsigned after_count;
} Extras;

/* The low part of each lane's value, side by side. A thread's quads are its first ones, so a move
 * or a spill under the mask keeps all that counts. */
static Operand pack(Selector *s, Operand value, IntelType type)
{
    value = retyped(xe_in_register(s, value), type);
    xe_begin(s, 0);
    Operand packed = xe_define(s, MIR_VECTOR, 1, MIR_EARLY, type);
    xe_add(s, INTEL_MOV, with_region(packed, 8, 8, 1), value, no_operand(), no_operand());
    return packed;
}

static Extras prepare_extras(Selector *s)
{
    const lathe_state *state = &s->program->state;
    Extras extras = {.after_count = 0};
    if (state->writes_sample_mask)
        extras.mask = pack(s, xe_get_output(s, IR_PORT_SAMPLE_MASK, 0), INTEL_UW);
    if (state->writes_depth)
        extras.after[extras.after_count++] = xe_own_vector(s, xe_get_output(s, IR_PORT_DEPTH, 0));
    if (state->writes_stencil)
        extras.after[extras.after_count++] =
            pack(s, xe_get_output(s, IR_PORT_STENCIL, 0), INTEL_UB);
    return extras;
}

static void write_target(Selector *s, const Extras *extras, IntelTargetWrite write)
{
    Operand values[MOST_VALUES];
    unsigned count = 0;
    for (; count < 4U << write.is_dual; count++)
        values[count] = xe_own_vector(
            s, xe_get_output(s, count < 4 ? write.index : IR_PORT_SECOND_COLOUR, count % 4));
    for (unsigned i = 0; i < extras->after_count; i++)
        values[count++] = extras->after[i];

    xe_begin(s, MIR_HAS_EFFECT | MIR_IS_FENCE);
    bool has_mask = is_given(extras->mask);
    unsigned registers = count * intel_unit(s->program);
    IntelLengths lengths = {has_mask ? 1 : registers, has_mask ? registers : 0, 0};
    Operand payloads[2] = {0};
    if (has_mask)
        payloads[0] = xe_use_payload(s, &extras->mask, 1, write.is_last);
    payloads[has_mask] = xe_use_payload(s, values, count, write.is_last);
    for (; write.first_lane < s->width; write.first_lane += write.lanes) {
        IntelDescriptors descriptors = intel_describe_target_write(write, lengths);
        IntelInstr message = {.function = INTEL_RENDER_CACHE,
                              .descriptor = descriptors.descriptor,
                              .extended = descriptors.extended,
                              .ends_thread =
                                  write.is_last && write.first_lane + write.lanes == s->width};
        IntelInstr *send = xe_once(xe_add_send(s, &message, no_operand(), payloads[0], payloads[1]),
                                   write.lanes, write.first_lane);
        send->opcode = INTEL_SENDC;
        if (s->program->state.discards)
            set_guard(send, live_lanes);
    }
}

/* Even a shader without colours has to release its pixels with a message. */
void xe_end_fragment(Selector *s)
{
    const IntelStageRecord *record = &s->program->graphics->record;
    intel_rejoin(&s->flow);
    Extras extras = prepare_extras(s);
    for (unsigned left = max_u32(record->colours, 1); left; left &= left - 1) {
        unsigned index = lowest_bit(left);
        write_target(s, &extras,
                     (IntelTargetWrite){.surface = record->first_target + index,
                                        .index = index,
                                        .lanes = s->piece,
                                        .is_dual = s->program->state.dual_source,
                                        .is_null = !survey_of(s)->ports,
                                        .is_last = is_power_of_two(left)});
    }
}
