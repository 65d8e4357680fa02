/* What vertex and fragment shaders have in common. */
#include "intel/select/stage.h"

void xe_begin_stage(Selector *s)
{
    s->stage = NEW_ZEROED(s->program->context, Stage, 1);
    intel_begin_graphics(s->program);
    if (s->shader->stage == LATHE_STAGE_VERTEX)
        xe_begin_vertex(s);
    else
        xe_begin_fragment(s);
}

Operand xe_view_index(const Selector *s)
{
    return element_at(s->push_start + s->program->graphics->draw_values, INTEL_UD);
}

void xe_select_stage_instr(Selector *s, const IrInstr *instr)
{
    switch (instr->op) {
    case IR_VIEW_INDEX: xe_set(s, xe_view_index(s)); break;
    case IR_BASE_VERTEX ... IR_ATTRIBUTE: xe_select_vertex_input(s, instr); break;
    case IR_DDX ... IR_IS_HELPER: xe_select_across_quads(s, instr); break;
    case IR_OUTPUT: s->stage->outputs[instr->port] = instr; break;
    default: xe_select_fragment_input(s, instr);
    }
}

Operand xe_get_output(Selector *s, unsigned port, unsigned component)
{
    if (!(survey_of(s)->written[port] >> component & 1))
        return temporary(MIR_VECTOR, 0, INTEL_UD);
    return xe_get(s, s->stage->outputs[port]->src[component]);
}

Operand xe_own_vector(Selector *s, Operand operand)
{
    return operand.file == INTEL_VECTOR_TEMP ? operand : xe_copy(s, MIR_VECTOR, operand);
}

Operand xe_use_payload(Selector *s, const Operand *members, unsigned size, bool ends_thread)
{
    /* After a loop that never ends there are no values, and nothing is allocated. */
    if (!s->flow.reachable)
        return register_at(INTEL_FIRST_END_REGISTER + (size > 1 ? 2 : 0), INTEL_UD);
    Operand payload = xe_use_tuple(s, members, size);
    MirOperand *uses = s->mir->operands.items + s->mir->operands.count - size;
    for (unsigned i = 0; ends_thread && i < size; i++)
        uses[i].flags |= MIR_HIGH;
    LIST_LAST(s->mir->instrs).traits |= MIR_USES_TUPLES;
    return payload;
}

void xe_end_stage(Selector *s)
{
    s->wants_vector = true;
    if (s->shader->stage == LATHE_STAGE_VERTEX)
        xe_end_vertex(s);
    else
        xe_end_fragment(s);
}
