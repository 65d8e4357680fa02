/* Drops the shared variables that nothing reads any more, with their stores, and closes the gaps.
 * Shared memory limits how many workgroups run at once, and specialization often leaves some
 * unused. Only offsets change, so this edits the code where it stands. */
#include "opt/opt.h"

#include "ir/uses.h"

static bool is_shared_access(const IrInstr *instr)
{
    return ir_op_is(instr->op, IR_IS_MEMORY) && instr->access.space == IR_SPACE_SHARED;
}

static uint64_t object_of(const IrShader *shader, const IrInstr *access)
{
    return ir_pooled(shader, access->src[1])->constant;
}

/* By object. NULL if some access could reach any of them. */
static bool *find_read_objects(IrShader *shader)
{
    const uint32_t *uses = ir_count_uses(shader);
    bool *is_read = NEW_ZEROED(shader->context, bool, shader->shared_starts.count + 1);
    for (IrId id = 1; id < shader->code.instrs.count; id++) {
        const IrInstr *instr = &shader->code.instrs.items[id];
        if (!is_shared_access(instr))
            continue;
        if (!object_of(shader, instr) || object_of(shader, instr) > shader->shared_starts.count)
            return NULL;
        is_read[object_of(shader, instr)] |= instr->op != IR_STORE && uses[id];
    }
    return is_read;
}

void opt_pack_shared(IrShader *shader)
{
    WordList *starts = &shader->shared_starts;
    const bool *is_read = starts->count && !shader->switches->off[SWITCH_PACK_SHARED]
                              ? find_read_objects(shader)
                              : NULL;
    if (!is_read)
        return;

    /* Each moves by a multiple of the widest alignment, which keeps what was proved of it. */
    uint32_t *shifts = NEW_ARRAY(shader->context, uint32_t, starts->count + 1);
    uint32_t size = 0;
    for (uint32_t i = 0; i < starts->count; i++) {
        uint32_t end = i + 1 < starts->count ? starts->items[i + 1] : shader->shared_bytes;
        shifts[i + 1] = (starts->items[i] - size) & -IR_MAX_ALIGN;
        size = is_read[i + 1] ? end - shifts[i + 1] : size;
        shader->switches->fired[SWITCH_PACK_SHARED] += !is_read[i + 1];
        shader->code.uses = is_read[i + 1] ? shader->code.uses : NULL;
    }
    for (IrId id = 1; id < shader->code.instrs.count; id++) {
        IrInstr *instr = &shader->code.instrs.items[id];
        if (!is_shared_access(instr))
            continue;
        if (instr->op == IR_STORE && !is_read[object_of(shader, instr)])
            *instr = (IrInstr){.op = IR_NOP};
        else
            instr->access.offset -= shifts[object_of(shader, instr)];
    }
    shader->shared_bytes = round_up(size, 4);
    starts->count = 0;
}
