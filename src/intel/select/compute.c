/* What a compute thread starts with, and how it ends. docs/abi-intel.md has the layout. */
#include "intel/select/selector.h"

static unsigned axis_bytes(const Selector *s)
{
    return max_u32(2 * s->width, INTEL_REGISTER_SIZE);
}

static unsigned count_axes(const IrShader *shader)
{
    return shader->workgroup_size[2] > 1 ? 3 : shader->workgroup_size[1] > 1 ? 2 : 1;
}

static void survey(Selector *s)
{
    IntelComputeInputs *inputs = &s->program->compute;
    for (IrId id = 1; id < s->shader->code.instrs.count; id++) {
        IrOp op = s->uses[id] ? s->instrs[id].op : IR_NOP;
        if (op >= IR_LOCAL_ID_X && op <= IR_LOCAL_ID_Z)
            inputs->local_id_axes = max_u32(inputs->local_id_axes, op - IR_LOCAL_ID_X + 1);
        else if (op == IR_SUBGROUP_ID)
            inputs->local_id_axes = max_u32(inputs->local_id_axes, count_axes(s->shader));
        inputs->uses_group_counts |= op >= IR_GROUP_COUNT_X && op <= IR_GROUP_COUNT_Z;
        inputs->uses_buffer_sizes |= op == IR_BUFFER_SIZE;
    }
}

void xe_begin_compute(Selector *s)
{
    IntelProgram *program = s->program;
    IntelComputeInputs *inputs = &program->compute;
    survey(s);
    inputs->first_register =
        1 + max_u32(inputs->local_id_axes * axis_bytes(s) / INTEL_REGISTER_SIZE, 1);
    inputs->group_counts = inputs->push + round_up(program->arguments.pushed, 4);
    inputs->buffer_sizes = inputs->group_counts + 12 * inputs->uses_group_counts;
    inputs->size = inputs->buffer_sizes + 4 * s->shader->slot_count * inputs->uses_buffer_sizes;
    program->payload_registers =
        inputs->first_register + divide_up(inputs->size, INTEL_REGISTER_SIZE);
    program->lasting_registers = program->payload_registers;
    s->push_start = inputs->first_register * INTEL_REGISTER_SIZE + inputs->push;
    s->sizes_start = inputs->first_register * INTEL_REGISTER_SIZE + inputs->buffer_sizes;
}

/* Threads take the invocations in order, so the first channel's ids tell which one this is. */
static Operand subgroup_id(Selector *s)
{
    Operand index = element_at(INTEL_REGISTER_SIZE, INTEL_UW);
    uint32_t stride = 1;
    for (unsigned axis = 1; axis < count_axes(s->shader); axis++) {
        stride *= s->shader->workgroup_size[axis - 1];
        index = xe_alu3(s, INTEL_MAD, INTEL_UD, index,
                        element_at(INTEL_REGISTER_SIZE + axis * axis_bytes(s), INTEL_UW),
                        immediate(INTEL_UW, stride));
    }
    return xe_alu2(s, INTEL_SHR, INTEL_UD, index, dword(lowest_bit(s->width)));
}

void xe_select_system_value(Selector *s, const IrInstr *instr)
{
    static const uint8_t group_id_dwords[] = {1, 6, 7};
    const IntelComputeInputs *inputs = &s->program->compute;
    IrOp op = instr->op;
    switch (op) {
    case IR_LOCAL_ID_X ... IR_LOCAL_ID_Z:
        xe_set_view(
            s, row_at(INTEL_REGISTER_SIZE + (op - IR_LOCAL_ID_X) * axis_bytes(s), INTEL_UW, 1));
        break;
    case IR_GROUP_ID_X ... IR_GROUP_ID_Z:
        xe_set(s, element_at(4 * group_id_dwords[op - IR_GROUP_ID_X], INTEL_UD));
        break;
    case IR_GROUP_COUNT_X ... IR_GROUP_COUNT_Z:
        xe_set(s, element_at(inputs->first_register * INTEL_REGISTER_SIZE + inputs->group_counts +
                                 4 * (op - IR_GROUP_COUNT_X),
                             INTEL_UD));
        break;
    case IR_LANE_ID: xe_set_view(s, xe_lane_ids()); break;
    default: xe_set(s, subgroup_id(s));
    }
}

/* No temporary is left, so any register will do for the copy of r0. */
void xe_end_compute(Selector *s)
{
    Operand header = register_at(INTEL_REGISTER_COUNT - 1, INTEL_UD);
    IntelInstr message = xe_message(s, (IntelMessage){INTEL_END_OF_THREAD, 1, 1, .count = 1});
    xe_begin(s, MIR_HAS_EFFECT | MIR_IS_FENCE);
    xe_add_unmasked(s, 8, INTEL_MOV, header, register_at(0, INTEL_UD), no_operand());
    xe_add_unmasked_send(s, &message, (IntelGuard){0}, no_operand(), header);
}
