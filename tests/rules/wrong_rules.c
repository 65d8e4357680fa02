/* Plausible rules that are wrong. Each is right on the case that shows it firing, so the check has
 * to find the inputs and constants that expose it. */
#include "check.h"

static const IrInstr *by_constant(const IrBuilder *b, IrRef ref, IrOp op)
{
    const IrInstr *def = ir_def(b, ref);
    return def->op == op && ir_is_constant(def->src[1]) ? def : NULL;
}

/* min(max(x, A), B)  ->  med3(x, A, B), whichever bound is the greater */
static IrRef unordered_median(IrBuilder *b, const IrInstr *instr)
{
    const IrInstr *inner = by_constant(b, instr->src[0], IR_IMAX);
    if (instr->op != IR_IMIN || instr->bits != 32 || !inner || !ir_is_constant(instr->src[1]))
        return 0;
    return ir_op3(b, IR_IMED3, inner->src[0], inner->src[1], instr->src[1]);
}

/* x << (n & A)  ->  x << n, for any mask of at least four bits */
static IrRef any_count_mask(IrBuilder *b, const IrInstr *instr)
{
    const IrInstr *mask = instr->op == IR_SHL ? by_constant(b, instr->src[1], IR_AND) : NULL;
    if (!mask || ~ir_value(b, mask->src[1]) & 15)
        return 0;
    return ir_op2(b, IR_SHL, instr->src[0], mask->src[0]);
}

/* x < y ? x : y  ->  fmin(x, y), even if y may be a NaN */
static IrRef any_float_minimum(IrBuilder *b, const IrInstr *instr)
{
    const IrInstr *compare = ir_def(b, instr->src[0]);
    if (instr->op != IR_SELECT || compare->op != IR_FLT || compare->src[0] != instr->src[1] ||
        compare->src[1] != instr->src[2] || b->shader->float_mode.preserve_signed_zero ||
        b->shader->float_mode.flush_denormals)
        return 0;
    return ir_op2(b, IR_FMIN, instr->src[1], instr->src[2]);
}

ExtraRule *find_wrong_rule(const char *name)
{
    return !strcmp(name, "unordered-median")    ? unordered_median
           : !strcmp(name, "any-count-mask")    ? any_count_mask
           : !strcmp(name, "any-float-minimum") ? any_float_minimum
                                                : NULL;
}
