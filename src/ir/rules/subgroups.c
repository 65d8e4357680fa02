/* Invocation ids and subgroup operations. Only a constant counts as the same in all lanes here: the
 * builder's divergence is an estimate. */
#include "ir/rules/match.h"

IrRef rules_place(const Match *m)
{
    /* local_id_y  ->  0, in a workgroup one invocation high */
    RULE(m, ONLY_PLACE, ir_compute_known(m->b, m->instr).max ? 0 : constant(m, 0));
    return 0;
}

static bool repeats_without_effect(IrOp op)
{
    return op != IR_IADD && op != IR_IMUL && op != IR_XOR && op != IR_FADD && op != IR_FMUL;
}

/* read_first(A), shuffle(A, n), a minimum of A over lanes  ->  A        ballot(false)  ->  0 */
static IrRef subgroup_constant(const Match *m)
{
    if (!ir_is_constant(m->x))
        return 0;
    switch (m->op) {
    case IR_BALLOT:
    case IR_COUNT_BELOW: return ir_value(m->b, m->x) ? 0 : constant(m, 0);
    case IR_READ_FIRST:
    case IR_SHUFFLE: return m->x;
    case IR_SCAN_EXCLUSIVE: return 0;
    default: return repeats_without_effect(m->instr->reduction.op) ? m->x : 0;
    }
}

/* shuffle(x, lane_id), a reduction over clusters of one  ->  x */
static IrRef own_lane(const Match *m)
{
    bool own = m->op == IR_SHUFFLE ? m->second->op == IR_LANE_ID
                                   : m->op == IR_REDUCE && m->instr->reduction.cluster == 1;
    return own ? m->x : 0;
}

/* a sum of A over lanes  ->  A * how many of them are active */
static IrRef count_lanes(const Match *m)
{
    IrBuilder *b = m->b;
    const IrReduction *reduction = &m->instr->reduction;
    if (m->op < IR_REDUCE || !ir_is_constant(m->x) || reduction->op != IR_IADD ||
        (m->op == IR_REDUCE && reduction->cluster < target(m)->subgroup_size) || is_legalised(m))
        return 0;
    IrRef active = active_lanes(b);
    IrRef lanes = ir_op1(b, m->op == IR_REDUCE ? IR_BIT_COUNT : IR_COUNT_BELOW, active);
    if (m->op == IR_SCAN_INCLUSIVE)
        lanes = ir_op_constant(b, IR_IADD, lanes, 1);
    return ir_op2(b, IR_IMUL, ir_resize(b, lanes, m->bits, false), m->x);
}

IrRef rules_subgroup(const Match *m)
{
    RULE(m, SUBGROUP_CONSTANT, subgroup_constant(m));
    RULE(m, OWN_LANE, own_lane(m));
    RULE(m, COUNT_LANES, count_lanes(m));
    return 0;
}
