#include "ir/loops.h"

#include "ir/known.h"

/* ---- Tests ---- */

/* Whether the arm that `closer` ends can only be left by leaving the loop. From `skipped` on, an
 * exit may have gone to a block inside the loop. */
static bool arm_leaves(const IrInstr *instrs, IrId closer, IrId loop, IrId skipped)
{
    const IrInstr *last = &instrs[closer - 1];
    return closer <= skipped && last->op == IR_EXIT && last->start <= loop;
}

static void find_tests(const IrInstr *instrs, IrId loop, IrId construct, IrId skipped,
                       IrLoopTests *tests)
{
    IrId end = min_u32(instrs[construct].end, skipped);
    for (IrId id = construct + 1; id < end && tests->count < COUNT_OF(tests->items); id++) {
        const IrInstr *instr = &instrs[id];
        if (!ir_op_is(instr->op, IR_IS_CONTROL) || instr->op == IR_EXIT)
            continue;
        if (instr->op == IR_BLOCK) {
            find_tests(instrs, loop, id, instr->middle ? min_u32(skipped, instr->middle) : skipped,
                       tests);
        } else if (instr->op == IR_IF) {
            if (arm_leaves(instrs, instr->middle ? instr->middle : instr->end, loop, skipped))
                tests->items[tests->count++] = (IrLoopTest){id, true};
            else if (instr->middle && arm_leaves(instrs, instr->end, loop, skipped))
                tests->items[tests->count++] = (IrLoopTest){id, false};
        }
        id = instr->end;
    }
}

IrLoopTests ir_find_loop_tests(const IrCode *code, IrId loop)
{
    IrLoopTests tests = {0};
    find_tests(code->instrs.items, loop, loop, UINT32_MAX, &tests);
    return tests;
}

/* ---- Induction ---- */

/* A value from before the loop is already rebuilt, and may be better known now. */
static IrKnown known_in_loop(IrRewrite *r, IrId loop, IrRef ref)
{
    return ir_id(ref) < loop ? ir_known(&r->b, ir_rewrite_source(r, ref, 1))
                             : ir_known_of(ir_old(r, ir_id(ref)));
}

typedef struct {
    IrRef now, next;
    IrKnown first, step;
} Induction;

/* The most that the phi can be, if the loop only repeats while it or its successor is less than
 * some bound, or no more than one. */
static uint64_t max_under_test(IrRewrite *r, IrId loop, const Induction *induction, IrLoopTest test)
{
    const IrInstr *compare = ir_old(r, ir_id(ir_old(r, test.branch)->src[0]));
    bool stays_when = !test.leaves_when;
    if (compare->op == IR_NOT) {
        compare = ir_old(r, ir_id(compare->src[0]));
        stays_when = !stays_when;
    }
    if (compare->op < IR_ILT || compare->op > IR_UGE || compare->components > 1)
        return UINT64_MAX;
    bool is_signed = compare->op <= IR_IGE;
    bool strict = (compare->op == IR_ILT || compare->op == IR_ULT) == stays_when;
    IrRef counter = compare->src[!strict];
    if (counter != induction->now && counter != induction->next)
        return UINT64_MAX;

    uint64_t limit = is_signed ? INT32_MAX : UINT32_MAX;
    uint64_t bound = min_u32(known_in_loop(r, loop, compare->src[strict]).max, limit);
    bound -= strict && bound;
    uint64_t max = bound + (counter == induction->now ? induction->step.max : 0);
    max = max > induction->first.max ? max : induction->first.max;
    /* A sum that turns negative would pass a signed test. */
    uint64_t largest_sum =
        max + (is_signed && counter == induction->next ? induction->step.max : 0);
    return largest_sum <= limit ? max : UINT64_MAX;
}

IrKnown ir_bound_induction(IrRewrite *r, IrId loop, IrId id, const IrLoopTests *tests)
{
    const IrInstr *phi = ir_old(r, id);
    const IrInstr *sum = ir_old(r, ir_id(phi->src[1]));
    IrKnown known = phi->known;
    if (phi->bits != 32 || phi->components > 1 || sum->op != IR_IADD || sum->components > 1 ||
        (sum->src[0] != ir_ref(id) && sum->src[1] != ir_ref(id)))
        return known;
    Induction induction = {ir_ref(id), phi->src[1], known_in_loop(r, loop, phi->src[0]),
                           known_in_loop(r, loop, sum->src[sum->src[0] == ir_ref(id)])};
    uint32_t low_bits = induction.first.possible | induction.step.possible;
    known.possible &= low_bits | -low_bits;
    for (unsigned i = 0; i < tests->count; i++) {
        uint64_t max = max_under_test(r, loop, &induction, tests->items[i]);
        known.max = max < known.max ? (uint32_t)max : known.max;
    }
    known.possible &= (uint32_t)low_mask(highest_bit(known.max | 1) + 1);
    known.max = min_u32(known.max, known.possible);
    return known;
}
