/* Simplifies subgroup operations on values that all lanes share, and lets one lane do the atomics
 * that all aim at one address. */
#include "opt/opt.h"

#include "ir/divergence.h"
#include "ir/rewrite.h"
#include "ir/shorthand.h"

enum { CONDITION_DEPTH = 4 };

typedef struct {
    IrRewrite r;
    bool *chosen; /* by id */
} UniformPass;

static bool is_idempotent(IrOp op)
{
    return op == IR_AND || op == IR_OR || op == IR_FMIN || op == IR_FMAX ||
           (op >= IR_IMIN && op <= IR_UMAX);
}

/* ---- Choosing ---- */

/* These two only guess: a wrong answer costs time, and changes no result. */
static bool numbers_lanes(const IrCode *code, IrRef ref, unsigned depth)
{
    const IrInstr *def = &code->instrs.items[ir_id(ref)];
    if (def->op == IR_LANE_ID || def->op == IR_COUNT_BELOW || def->op == IR_LOCAL_ID_X)
        return true;
    return depth && (def->op == IR_IADD || def->op == IR_OR || def->op == IR_AND) &&
           (numbers_lanes(code, def->src[0], depth - 1) ||
            numbers_lanes(code, def->src[1], depth - 1));
}

static bool picks_one_lane(const IrCode *code, IrRef condition, bool truth, unsigned depth)
{
    const IrInstr *def = &code->instrs.items[ir_id(condition)];
    if (def->op == (truth ? IR_IEQ : IR_INE))
        return numbers_lanes(code, def->src[ir_is_uniform(code, def->src[0])], CONDITION_DEPTH);
    if (depth && def->op == IR_NOT)
        return picks_one_lane(code, def->src[0], !truth, depth - 1);
    return depth && def->op == (truth ? IR_AND : IR_OR) &&
           (picks_one_lane(code, def->src[0], truth, depth - 1) ||
            picks_one_lane(code, def->src[1], truth, depth - 1));
}

/* The place up to which one lane runs alone after this `if`, `else` or `end`, or 0. */
static IrId alone_until(const IrCode *code, const IrInstr *instr)
{
    const IrInstr *instrs = code->instrs.items;
    if (instr->op == IR_IF) {
        if (picks_one_lane(code, instr->src[0], true, CONDITION_DEPTH))
            return instr->middle ? instr->middle : instr->end;
        return 0;
    }
    bool is_else = instr->op == IR_ELSE;
    const IrInstr *branch = &instrs[is_else ? instrs[instr->end].start : instr->start];
    if (branch->op != IR_IF || !picks_one_lane(code, branch->src[0], false, CONDITION_DEPTH))
        return 0;
    if (is_else)
        return instr->end;
    return !branch->middle && instr[-1].op == IR_EXIT ? instrs[instr[-1].start].end : 0;
}

static bool lanes_can_share(const IrCode *code, const IrInstr *instr)
{
    IrOp op = instr->access.atomic;
    return instr->bits == 32 && !ir_op_is(op, IR_IS_FLOAT) &&
           (op == IR_IADD || op == IR_XOR || is_idempotent(op)) &&
           instr->access.space != IR_SPACE_PRIVATE && ir_is_uniform(code, instr->src[0]) &&
           ir_is_uniform(code, instr->src[1]);
}

static bool simplifies(const IrShader *shader, const IrInstr *instr)
{
    if (instr->op == IR_BALLOT || instr->op == IR_BARRIER ||
        !ir_is_uniform(&shader->code, instr->src[0]))
        return false;
    if (instr->op == IR_READ_FIRST || instr->op == IR_SHUFFLE || is_idempotent(instr->reduction.op))
        return true;
    return (instr->reduction.op == IR_IADD || instr->reduction.op == IR_XOR) &&
           (instr->op != IR_REDUCE || instr->reduction.cluster >= shader->target->subgroup_size);
}

static uint32_t choose(const IrShader *shader, bool *chosen)
{
    const IrCode *code = &shader->code;
    /* In a fragment shader, the lane that acts for all might be a helper. */
    IrId alone =
        ir_invocations(shader) == 1 || shader->stage == LATHE_STAGE_FRAGMENT ? UINT32_MAX : 0;
    uint32_t count = 0;
    for (IrId id = 1; id < code->instrs.count; id++) {
        const IrInstr *instr = &code->instrs.items[id];
        if (instr->op == IR_IF || instr->op == IR_ELSE || instr->op == IR_END)
            alone = max_u32(alone, alone_until(code, instr));
        chosen[id] = instr->op == IR_ATOMIC
                         ? id > alone && lanes_can_share(code, instr)
                         : ir_op_is(instr->op, IR_IS_CONVERGENT) && simplifies(shader, instr);
        count += chosen[id];
    }
    return count;
}

/* ---- Rewriting ---- */

/* A `reduce` or a scan of a value that every lane has. `active` may be 0 if not yet built. */
static IrRef fold_uniform(IrBuilder *b, IrOp kind, IrOp op, IrRef value, IrRef active)
{
    if (is_idempotent(op) && kind != IR_SCAN_EXCLUSIVE)
        return value;
    unsigned bits = ir_bits(b, value);
    IrRef count = ir_op1(b, kind == IR_REDUCE ? IR_BIT_COUNT : IR_COUNT_BELOW,
                         active ? active : active_lanes(b));
    if (is_idempotent(op))
        return ir_select(b, ir_op_constant(b, IR_IEQ, count, 0),
                         ir_constant(b, bits, ir_identity(op, bits)), value);
    if (kind == IR_SCAN_INCLUSIVE)
        count = ir_op_constant(b, IR_IADD, count, 1);
    if (op == IR_XOR)
        count = ir_op_constant(b, IR_AND, count, 1);
    return ir_op2(b, IR_IMUL, value, ir_resize(b, count, bits, false));
}

static IrRef across_lanes(IrBuilder *b, IrOp kind, IrOp op, IrRef value)
{
    return ir_emit(b, &(IrInstr){.op = kind,
                                 .bits = 32,
                                 .components = 1,
                                 .source_count = 1,
                                 .src = {value},
                                 .reduction = {op, b->shader->target->subgroup_size}});
}

/* Each lane gets what it would have, had the lanes gone in order. */
static IrRef share_atomic(IrBuilder *b, IrInstr *atomic, bool is_uniform, bool is_used)
{
    IrOp op = atomic->access.atomic;
    IrRef value = atomic->src[2];
    IrRef active = active_lanes(b);
    atomic->src[2] = is_uniform ? fold_uniform(b, IR_REDUCE, op, value, active)
                                : across_lanes(b, IR_REDUCE, op, value);
    IrVariable result = ir_variable(b, 32, 1);
    ir_if(b, ir_op_constant(b, IR_IEQ, ir_op1(b, IR_COUNT_BELOW, active), 0), 0);
    IrRef before = ir_emit(b, atomic);
    if (is_used)
        ir_write(b, result, before);
    ir_end(b);
    before = ir_read(b, result);
    ir_forget(b, result);
    if (!is_used)
        return before;
    IrRef lower = is_uniform ? fold_uniform(b, IR_SCAN_EXCLUSIVE, op, value, active)
                             : across_lanes(b, IR_SCAN_EXCLUSIVE, op, value);
    return ir_op2(b, op, ir_op1(b, IR_READ_FIRST, before), lower);
}

static IrRef visit(IrRewrite *r, IrId id)
{
    if (!((UniformPass *)r)->chosen[id])
        return ir_rewrite_copy(r, id);
    IrInstr instr = ir_rewrite_instr(r, id);
    if (instr.op == IR_ATOMIC)
        return share_atomic(&r->b, &instr, ir_is_uniform(&r->old, ir_old(r, id)->src[2]),
                            r->uses[id] > 1);
    if (instr.op == IR_READ_FIRST || instr.op == IR_SHUFFLE)
        return instr.src[0];
    return fold_uniform(&r->b, instr.op, instr.reduction.op, instr.src[0], 0);
}

static bool may_gain(const IrCode *code)
{
    if (!(code->properties & (IR_IS_MEMORY | IR_IS_CONVERGENT)))
        return false;
    for (IrId id = 1; id < code->instrs.count; id++) {
        IrOp op = code->instrs.items[id].op;
        if (op == IR_ATOMIC ||
            (ir_op_is(op, IR_IS_CONVERGENT) && op != IR_BARRIER && op != IR_BALLOT))
            return true;
    }
    return false;
}

void opt_uniform(IrShader *shader)
{
    if (shader->switches->off[SWITCH_UNIFORM] || !may_gain(&shader->code))
        return;
    UniformPass pass = {.chosen = NEW_ARRAY(shader->context, bool, shader->code.instrs.count)};
    ir_analyse_divergence(shader);
    uint32_t count = choose(shader, pass.chosen);
    if (!count)
        return;
    shader->switches->fired[SWITCH_UNIFORM] += count;
    ir_rewrite_begin(&pass.r, shader);
    pass.r.visit = visit;
    ir_rewrite_run(&pass.r);
}
