/* Barriers and fences.
 *
 * A wave sees its own accesses in order. The waves of one compute unit share their nearest cache,
 * and need only wait for their accesses to finish. To see what other units wrote, that cache must
 * be emptied.
 */
#include "amd/select/selector.h"

static MirInstr *emit_ordered(Selector *s, AmdOpcode opcode, AmdFields fields)
{
    MirInstr *instr = begin_instr(s, opcode);
    instr->fields = fields.all;
    instr->traits |= MIR_HAS_EFFECT | MIR_ORDERS_MEMORY;
    return instr;
}

static void wait_for_workgroup(Selector *s)
{
    if (has_opcode(s, AMD_S_BARRIER)) {
        emit_ordered(s, AMD_S_BARRIER, (AmdFields){.all = 0});
        return;
    }
    add_raw_use(s, emit_ordered(s, AMD_S_BARRIER_SIGNAL, (AmdFields){.all = 0}), AMD_INLINE_ONES);
    emit_ordered(s, AMD_S_BARRIER_WAIT, (AmdFields){.immediate = AMD_WORKGROUP_BARRIER});
}

static void empty_caches(Selector *s, bool whole_device)
{
    AmdFields none = {.all = 0};
    if (s->program->isa.generation == AMD_GFX9) {
        emit_ordered(s, AMD_BUFFER_WBINVL1_VOL, none);
    } else if (s->program->isa.generation == AMD_GFX12) {
        emit_ordered(s, AMD_GLOBAL_INV,
                     whole_device ? none : (AmdFields){.memory.scope = AMD_SCOPE_ENGINE});
    } else {
        if (whole_device)
            emit_ordered(s, AMD_BUFFER_GL1_INV, none);
        emit_ordered(s, AMD_BUFFER_GL0_INV, none);
    }
}

void select_barrier(Selector *s, const IrInstr *instr)
{
    IrBarrier barrier = instr->barrier;
    bool one_wave = ir_invocations(s->shader) <= s->program->isa.wave_size;
    bool whole_device = barrier.scope == IR_SCOPE_DEVICE;
    bool across_waves = whole_device || (barrier.scope == IR_SCOPE_WORKGROUP && !one_wave);
    bool orders = (barrier.acquire || barrier.release) && across_waves;
    bool global = orders && barrier.global;
    bool shared = orders && barrier.shared && !one_wave;
    /* Even a fence that waits for nothing keeps the accesses in order. */
    mir_add_instr(s->mir, AMD_PSEUDO_FENCE, MIR_HAS_EFFECT | MIR_ORDERS_MEMORY)->fields =
        (AmdFields){.immediate = (global ? AMD_FENCE_GLOBAL : 0) | (shared ? AMD_FENCE_SHARED : 0)}
            .all;
    if (barrier.waits && !one_wave)
        wait_for_workgroup(s);
    if (global && barrier.acquire && (whole_device || s->program->spans_two_units))
        empty_caches(s, whole_device);
}
