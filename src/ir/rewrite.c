/* Each live phi travels as a builder variable, written on every edge that survives. While a
 * construct is open, `map` holds its label at its start and its phis' first variable at its end. */
#include "ir/rewrite.h"

#include "ir/loops.h"
#include "ir/uses.h"

static inline IrRef map_scalar(IrRewrite *r, IrRef old)
{
    return ir_is_constant(old) ? old : ir_component(&r->b, r->map[ir_id(old)], old & 15);
}

IrRef ir_rewrite_source(IrRewrite *r, IrRef old, unsigned components)
{
    if (components == 1 || ir_is_constant(old))
        return map_scalar(r, old);
    IrRef lanes[4];
    for (unsigned lane = 0; lane < components; lane++)
        lanes[lane] = ir_component(&r->b, r->map[ir_id(old)], ir_swizzle(old, lane));
    return ir_vec(&r->b, lanes, components);
}

IrInstr ir_rewrite_instr(IrRewrite *r, IrId id)
{
    IrInstr instr = *ir_old(r, id);
    instr.flags = (instr.flags & (IR_EXACT | IR_NO_WRAP)) | (r->uses[id] == 1 ? IR_ONE_USE : 0);
    for (uint32_t i = 0; i < instr.source_count; i++)
        instr.src[i] = instr.components == 1
                           ? map_scalar(r, instr.src[i])
                           : ir_rewrite_source(r, instr.src[i], ir_source_components(&instr, i));
    return instr;
}

IrRef ir_rewrite_copy(IrRewrite *r, IrId id)
{
    IrInstr instr = ir_rewrite_instr(r, id);
    return instr.op == IR_VEC ? ir_vec(&r->b, instr.src, instr.components) : ir_emit(&r->b, &instr);
}

/* ---- Phis ---- */

/* Steps through the live phis after a marker. Starts from the marker, and returns 0 at the end. */
static IrId next_phi(const IrRewrite *r, IrId id)
{
    while (++id < r->old.instrs.count) {
        IrOp op = ir_old(r, id)->op;
        if (op == IR_PHI && r->uses[id])
            return id;
        if (op != IR_PHI && op != IR_MOV)
            break;
    }
    return 0;
}

static IrVariable declare_phis(IrRewrite *r, IrId marker)
{
    IrVariable first = r->b.variables.count;
    for (IrId id = next_phi(r, marker); id; id = next_phi(r, id))
        ir_variable(&r->b, ir_old(r, id)->bits, ir_old(r, id)->components);
    return first;
}

IrRef ir_rewrite_phi_source(IrRewrite *r, IrId phi, uint32_t edge)
{
    const IrInstr *old = ir_old(r, phi);
    return ir_rewrite_source(r, ir_sources(&r->old, old)[edge], old->components);
}

static void take_edge(IrRewrite *r, IrId marker, IrVariable variable, uint32_t edge)
{
    if (!r->b.reachable)
        return;
    for (IrId id = next_phi(r, marker); id; id = next_phi(r, id))
        ir_write(&r->b, variable++, r->phi_source(r, id, edge));
}

static void finish_phis(IrRewrite *r, IrId marker, IrVariable variable)
{
    for (IrId id = next_phi(r, marker); id; id = next_phi(r, id)) {
        r->map[id] = ir_read(&r->b, variable);
        ir_forget(&r->b, variable++);
    }
}

void ir_rewrite_open(IrRewrite *r, IrId start, IrLabel label)
{
    IrId end = ir_old(r, start)->end;
    r->map[start] = label;
    r->map[end] = declare_phis(r, end);
}

void ir_rewrite_close(IrRewrite *r, IrId start)
{
    IrId end = ir_old(r, start)->end;
    ir_end(&r->b);
    finish_phis(r, end, r->map[end]);
}

/* ---- Constructs ---- */

static void rewrite_arm(IrRewrite *r, IrId start, bool second, IrVariable phis)
{
    const IrInstr *branch = ir_old(r, start);
    IrId middle = branch->middle ? branch->middle : branch->end;
    ir_rewrite_range(r, second ? middle + 1 : start + 1, second ? branch->end : middle);
    take_edge(r, branch->end, phis, second);
}

static bool first_arm_is_empty(const IrRewrite *r, IrId start)
{
    IrId id = start + 1;
    while (id < ir_old(r, start)->middle && !r->uses[id])
        id++;
    return id == ir_old(r, start)->middle;
}

static void rewrite_if(IrRewrite *r, IrId start)
{
    const IrInstr *branch = ir_old(r, start);
    IrRef condition = map_scalar(r, branch->src[0]);
    IrVariable phis = declare_phis(r, branch->end);
    if (ir_is_constant(condition)) {
        rewrite_arm(r, start, !ir_value(&r->b, condition), phis);
    } else {
        /* An arm that exits goes first and an empty one last, so that the `else` can go. */
        bool swap = branch->middle &&
                    (ir_old(r, branch->end)->flags & IR_UNREACHED || first_arm_is_empty(r, start));
        ir_if(&r->b, swap ? ir_op1(&r->b, IR_NOT, condition) : condition,
              branch->flags & (IR_HINT_EXPAND | IR_HINT_KEEP));
        rewrite_arm(r, start, swap, phis);
        ir_else(&r->b);
        rewrite_arm(r, start, !swap, phis);
        ir_end(&r->b);
    }
    finish_phis(r, branch->end, phis);
}

/* The block opens as late as it can, so that fewer exits of outer constructs pass through it. */
static void rewrite_block(IrRewrite *r, IrId start)
{
    const IrInstr *block = ir_old(r, start);
    IrId first = start + 1;
    while (first < block->middle) {
        const IrInstr *instr = ir_old(r, first);
        IrId last = ir_opens_construct(instr) ? instr->end : first;
        if (last > block->middle)
            break;
        first = last + 1;
    }
    ir_rewrite_range(r, start + 1, first);
    if (!r->b.reachable)
        return;
    ir_rewrite_open(r, start, ir_block(&r->b));
    ir_rewrite_range(r, first, block->end);
    take_edge(r, block->end, r->map[block->end], ir_old(r, block->end)->edge);
    ir_rewrite_close(r, start);
}

static void carry_phis(IrRewrite *r, IrId start, IrVariable variable)
{
    bool bounds = !r->b.shader->switches->off[SWITCH_INDUCTION_RANGES];
    IrLoopTests tests = ir_find_loop_tests(&r->old, start);
    for (IrId id = next_phi(r, start); id; id = next_phi(r, id)) {
        ir_carry(&r->b, variable);
        r->map[id] = ir_read(&r->b, variable++);
        IrKnown known = bounds ? ir_bound_induction(r, start, id, &tests) : ir_old(r, id)->known;
        r->b.code.instrs.items[ir_id(r->map[id])].known = known;
        r->b.shader->switches->fired[SWITCH_INDUCTION_RANGES] +=
            known.max != ir_old(r, id)->known.max;
    }
}

static void rewrite_loop(IrRewrite *r, IrId start)
{
    if (r->replace_loop && r->replace_loop(r, start))
        return;
    const IrInstr *loop = ir_old(r, start);
    IrVariable first = declare_phis(r, start);
    IrVariable end = r->b.variables.count;
    take_edge(r, start, first, 0);
    ir_rewrite_open(r, start, ir_loop(&r->b, loop->flags & (IR_HINT_EXPAND | IR_HINT_KEEP)));
    carry_phis(r, start, first);
    if (r->enter_loop)
        r->enter_loop(r, start);
    ir_rewrite_range(r, start + 1, loop->end);
    take_edge(r, start, first, 1);
    ir_rewrite_close(r, start);
    for (IrVariable variable = first; variable < end; variable++)
        ir_forget(&r->b, variable);
}

static void rewrite_control(IrRewrite *r, IrId id)
{
    const IrInstr *instr = ir_old(r, id);
    switch (instr->op) {
    case IR_IF: rewrite_if(r, id); break;
    case IR_BLOCK: rewrite_block(r, id); break;
    case IR_LOOP: rewrite_loop(r, id); break;
    default: {
        IrId end = ir_old(r, instr->start)->end;
        take_edge(r, end, r->map[end], instr->edge);
        if (r->leave)
            r->leave(r, instr->start);
        ir_exit(&r->b, r->map[instr->start]);
    }
    }
}

void ir_rewrite_range(IrRewrite *r, IrId first, IrId end)
{
    for (IrId id = first; id < end && r->b.reachable; id++) {
        const IrInstr *instr = ir_old(r, id);
        if (ir_op_is(instr->op, IR_IS_CONTROL)) {
            if (r->uses[id])
                rewrite_control(r, id);
            if (ir_opens_construct(instr))
                id = instr->end;
        } else if (r->uses[id] && instr->op != IR_PHI) {
            r->map[id] = r->visit(r, id);
        }
    }
}

void ir_rewrite_begin(IrRewrite *r, IrShader *shader)
{
    ir_rewrite_begin_with(r, shader, ir_count_uses(shader));
}

void ir_rewrite_begin_with(IrRewrite *r, IrShader *shader, uint32_t *uses)
{
    uint32_t count = shader->code.instrs.count;
    r->old = shader->code;
    r->uses = uses;
    r->map = NEW_ARRAY(shader->context, IrRef, count);
    r->visit = ir_rewrite_copy;
    r->replace_loop = NULL;
    r->enter_loop = NULL;
    r->leave = NULL;
    r->phi_source = ir_rewrite_phi_source;
    ir_builder_begin(&r->b, shader, count);
}

void ir_rewrite_run(IrRewrite *r)
{
    ir_rewrite_range(r, 1, r->old.instrs.count);
    ir_builder_finish(&r->b);
}
