/* Reductions and scans that the back ends do not take, built from shuffles of active lanes. */
#include "opt/legalise/legalise.h"

bool reduction_is_legal(const IrInstr *instr)
{
    bool is_float = ir_op_is(instr->reduction.op, IR_IS_FLOAT);
    return instr->op != IR_SCAN_EXCLUSIVE && instr->reduction.op != IR_IMUL &&
           (instr->bits == 32 || (instr->bits == 16 && is_float));
}

static IrRef reduce_like(IrBuilder *b, const IrInstr *instr, IrOp op, IrRef x)
{
    IrInstr like = *instr;
    like.op = op;
    like.src[0] = x;
    like.bits = ir_bits(b, x);
    return ir_emit(b, &like);
}

/* The mask of lanes `first` to `first + count - 1`, for a count below the mask's size. */
static IrRef lanes_from(IrBuilder *b, IrRef active, IrRef first, IrRef count)
{
    IrRef one = ir_constant(b, ir_bits(b, active), 1);
    IrRef run = ir_op2(b, IR_ISUB, ir_op2(b, IR_SHL, one, count), one);
    return ir_op2(b, IR_AND, active, ir_op2(b, IR_SHL, run, first));
}

/* `x` in another lane, or `otherwise` if that lane is -1. */
static IrRef fetch(IrBuilder *b, IrRef x, IrRef lane, IrRef otherwise)
{
    IrRef fetched = ir_op2(b, IR_SHUFFLE, x, lane);
    return ir_select(b, ir_op_constant(b, IR_ILT, lane, 0), otherwise, fetched);
}

IrRef lower_reduction(IrBuilder *b, const IrInstr *instr)
{
    IrOp op = instr->reduction.op;
    IrRef x = instr->src[0];
    if (instr->op != IR_SCAN_EXCLUSIVE && instr->bits < 32) {
        IrRef wide = ir_resize(b, x, 32, op == IR_IMIN || op == IR_IMAX);
        return ir_resize(b, reduce_like(b, instr, instr->op, wide), instr->bits, false);
    }
    if (instr->op == IR_SCAN_EXCLUSIVE && (op == IR_IADD || op == IR_XOR))
        return ir_op2(b, op == IR_IADD ? IR_ISUB : IR_XOR,
                      reduce_like(b, instr, IR_SCAN_INCLUSIVE, x), x);

    uint32_t lanes = b->shader->target->subgroup_size;
    uint32_t cluster = instr->op == IR_REDUCE ? min_u32(instr->reduction.cluster, lanes) : lanes;
    IrRef identity = ir_constant(b, instr->bits, ir_identity(op, instr->bits));
    IrRef active = active_lanes(b);
    IrRef lane = ir_op(b, IR_LANE_ID, 32, 0, 0, 0);
    IrRef place = ir_op_constant(b, IR_AND, lane, cluster - 1);
    IrRef first = ir_op2(b, IR_ISUB, lane, place);
    IrRef previous = ir_op1(b, IR_FIND_MSB, lanes_from(b, active, first, place));
    if (instr->op == IR_SCAN_EXCLUSIVE)
        return fetch(b, reduce_like(b, instr, IR_SCAN_INCLUSIVE, x), previous, identity);

    /* A cluster's active lanes form a list. Each step doubles how far back a lane has summed. */
    for (uint32_t reach = 1; reach < cluster; reach *= 2) {
        x = ir_op2(b, op, fetch(b, x, previous, identity), x);
        previous = fetch(b, previous, previous, previous);
    }
    if (instr->op == IR_SCAN_INCLUSIVE)
        return x;
    IrRef members = cluster == lanes ? active : lanes_from(b, active, first, ir_word(b, cluster));
    return ir_op2(b, IR_SHUFFLE, x, ir_op1(b, IR_FIND_MSB, members));
}
