/* What all messages share. */
#include "intel/select/selector.h"

IntelTemplate *xe_add_send(Selector *s, const IntelInstr *message, Operand response, Operand first,
                           Operand second)
{
    IntelTemplate *template = xe_add(s, INTEL_SEND, response, first, second, no_operand());
    IntelInstr *send = &template->instr;
    if (is_temporary(first) && is_temporary(second))
        LIST_LAST(s->mir->instrs).traits |= MIR_USES_APART;
    template->piece = s->piece;
    send->no_mask = false;
    send->function = message->function;
    send->descriptor = message->descriptor;
    send->extended = message->extended;
    send->indirect_descriptor = message->indirect_descriptor;
    send->indirect_extended = message->indirect_extended;
    send->ends_thread = message->ends_thread;
    return template;
}

IntelInstr *xe_add_unmasked_send(Selector *s, const IntelInstr *message, IntelGuard guard,
                                 Operand response, Operand header)
{
    IntelInstr *send = xe_once(xe_add_send(s, message, response, header, no_operand()), 8, 0);
    send->no_mask = true;
    set_guard(send, guard);
    return send;
}

IntelGuard xe_guard_unmasked_send(Selector *s)
{
    if (!s->flow.open.count && !s->flow.early_label)
        return (IntelGuard){0};
    unsigned flag = xe_take_flag(s);
    IntelType type = s->width == 32 ? INTEL_UD : INTEL_UW;
    LIST_LAST(s->mir->instrs).traits |= MIR_WRITES_FLAG;
    xe_add_unmasked(s, 1, INTEL_MOV, flag_register(flag, type),
                    architecture_register(INTEL_CHANNEL_ENABLE, 0, type), no_operand());
    return (IntelGuard){s->width == 8    ? INTEL_ANY_8
                        : s->width == 16 ? INTEL_ANY_16
                                         : INTEL_ANY_32,
                        flag, false};
}

IntelInstr xe_message(const Selector *s, IntelMessage message)
{
    IntelInstr send = {0};
    if (!intel_set_message(&send, &message))
        context_fail(s->program->context, LATHE_INTERNAL_ERROR, "there is no such message");
    return send;
}
