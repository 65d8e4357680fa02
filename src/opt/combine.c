/* The combiner. Its rules are the builder's (ir/rules/), so the sweep is a plain rewrite: dead
 * instructions go first, and each live one meets the rules once, with use counts known. */
#include "opt/opt.h"

#include "ir/rewrite.h"

/* Where several arms interpolate one varying, none dominates the others. Built first, it serves
 * them all, and `motion` takes it back into any arm that holds all its uses. */
static void share_varyings(IrRewrite *r)
{
    uint8_t seen[LATHE_VARYING_COUNT] = {0};
    for (IrId id = 1; id < r->old.instrs.count; id++) {
        const IrInstr *instr = ir_old(r, id);
        if (instr->op != IR_INTERPOLATE || !r->uses[id])
            continue;
        uint64_t place = ir_value(&r->b, instr->src[0]);
        if (seen[place / 4] >> place % 4 & 1)
            ir_rewrite_copy(r, id);
        seen[place / 4] |= 1U << place % 4;
    }
}

void opt_combine(IrShader *shader)
{
    IrRewrite rewrite;
    shader->phase = IR_PHASE_COMBINE;
    ir_rewrite_begin(&rewrite, shader);
    if (shader->stage == LATHE_STAGE_FRAGMENT && !shader->switches->off[SWITCH_VALUE_NUMBERING])
        share_varyings(&rewrite);
    ir_rewrite_run(&rewrite);
}
