/* The combiner. Its rules are the builder's (ir/rules/), so the sweep is a plain rewrite: dead
 * instructions go first, and each live one meets the rules once, with use counts known. */
#include "opt/opt.h"

#include "ir/rewrite.h"

void opt_combine(IrShader *shader)
{
    IrRewrite rewrite;
    shader->phase = IR_PHASE_COMBINE;
    ir_rewrite_begin(&rewrite, shader);
    ir_rewrite_run(&rewrite);
}
