/* Barriers and fences. A thread sees its own accesses in order. For others to see them, it must
 * wait for the answer to a fence, and shared memory has a fence of its own. */
#include "intel/select/selector.h"

static Operand fence(Selector *s, IntelGuard guard, unsigned surface)
{
    Operand answer = element_at(xe_staging(s, 1), INTEL_UD);
    IntelInstr message =
        xe_message(s, (IntelMessage){INTEL_FENCE, 1, 1, 1, surface, .responds = true});
    xe_add_unmasked_send(s, &message, guard, answer, element_at(0, INTEL_UD));
    return answer;
}

static void synchronise(Selector *s, unsigned function)
{
    xe_add_unmasked(s, 1, INTEL_SYNC, discarded(INTEL_UB), null_source(), no_operand())->function =
        function;
}

void xe_select_barrier(Selector *s, const IrInstr *instr)
{
    IrBarrier barrier = instr->barrier;
    bool has_company =
        ir_invocations(s->shader) > s->width && s->shader->stage == LATHE_STAGE_COMPUTE;
    bool orders =
        (barrier.acquire || barrier.release) &&
        (barrier.scope == IR_SCOPE_DEVICE || (barrier.scope == IR_SCOPE_WORKGROUP && has_company));
    bool global = orders && barrier.global;
    bool shared = orders && barrier.shared && has_company;
    bool waits = barrier.waits && has_company;
    /* Even a bundle with nothing in it keeps the accesses in order. */
    xe_begin(s, MIR_HAS_EFFECT | MIR_ORDERS_MEMORY);
    if (!global && !shared && !waits)
        return;
    IntelGuard guard = xe_guard_unmasked_send(s);
    Operand answers[2];
    unsigned count = 0;
    if (global)
        answers[count++] = fence(s, guard, 0);
    if (shared) {
        /* Wa_14014063774: the fence could overtake earlier writes. */
        synchronise(s, INTEL_SYNC_WRITES);
        answers[count++] = fence(s, guard, INTEL_SHARED_MEMORY);
    }
    for (unsigned i = 0; i < count; i++)
        xe_add_unmasked(s, 1, INTEL_PSEUDO_AWAIT, no_operand(), answers[i], no_operand());
    if (!waits)
        return;
    IntelInstr signal = xe_message(s, (IntelMessage){INTEL_BARRIER, 1, 1, .count = 1});
    xe_add_unmasked_send(s, &signal, guard, no_operand(),
                         prepared(INTEL_BARRIER_HEADER, 0, INTEL_UD));
    synchronise(s, INTEL_SYNC_BARRIER);
    s->program->compute.has_barrier = true;
}
