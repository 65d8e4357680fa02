/* Each live phi travels as a builder variable, written on every edge that survives. While a
 * construct is open, `map` holds its label at its start and its phis' first variable at its end. */
#include "ir/rewrite.h"

#include "ir/loops.h"
#include "ir/uses.h"

enum { CONDITION_DEPTH = 3, RECENT_ASSUMPTIONS = 8, MAX_NESTED_EXITS = 8 };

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

static inline void map_instr(IrRewrite *r, IrId id, IrInstr *instr)
{
    const IrInstr *old = ir_old(r, id);
    *instr = *old;
    instr->flags = (old->flags & (IR_EXACT | IR_NO_WRAP)) | (r->uses[id] == 1 ? IR_ONE_USE : 0);
    if (ir_is_scalar(old))
        for (IrRef *source = instr->src; source < instr->src + old->source_count; source++)
            *source = map_scalar(r, *source);
    else
        for (uint32_t i = 0; i < old->source_count; i++)
            instr->src[i] = ir_rewrite_source(r, old->src[i], ir_source_components(old, i));
}

IrInstr ir_rewrite_instr(IrRewrite *r, IrId id)
{
    IrInstr instr;
    map_instr(r, id, &instr);
    return instr;
}

IrRef ir_rewrite_copy(IrRewrite *r, IrId id)
{
    IrInstr instr;
    map_instr(r, id, &instr);
    return instr.op == IR_VEC ? ir_vec(&r->b, instr.src, instr.components)
                              : ir_emit_draft(&r->b, &instr);
}

/* ---- Phis ---- */

static IrId next_phi(const IrRewrite *r, IrId id)
{
    return ir_next_phi(&r->old, r->uses, id);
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

/* ---- Conditions that are settled ---- */

static void assume(IrRewrite *r, IrRef old, bool truth, unsigned depth)
{
    IrId id = ir_id(old);
    const IrInstr *def = ir_old(r, id);
    if (def->components != 1 || ir_is_constant(r->map[id]) ||
        r->b.shader->switches->off[SWITCH_SETTLED_CONDITIONS])
        return;
    *LIST_ADD(r->b.shader->context, r->assumptions) = (IrAssumption){id, r->map[id], truth};
    r->map[id] = ir_constant(&r->b, 1, truth);
    if (def->op == IR_NOT || def->op == (truth ? IR_AND : IR_OR))
        for (uint32_t i = 0; depth && i < def->source_count; i++)
            assume(r, def->src[i], truth != (def->op == IR_NOT), depth - 1);
}

static void drop_assumptions(IrRewrite *r, uint32_t mark)
{
    while (r->assumptions.count > mark) {
        const IrAssumption *last = &r->assumptions.items[--r->assumptions.count];
        r->map[last->old] = last->value;
    }
}

static bool are_opposite(const IrInstr *x, const IrInstr *y)
{
    return x->op >= IR_IEQ && x->op <= IR_FLTU && y->op == IR_IEQ + ((x->op - IR_IEQ) ^ 1) &&
           x->components == 1 && y->components == 1 && !memcmp(x->src, y->src, sizeof x->src);
}

/* Also finds a condition that only equals or opposes a recent one now that both are rebuilt. */
static IrRef map_condition(IrRewrite *r, IrRef old)
{
    IrRef condition = map_scalar(r, old);
    uint32_t *fired = &r->b.shader->switches->fired[SWITCH_SETTLED_CONDITIONS];
    for (uint32_t back = 1; back <= min_u32(r->assumptions.count, RECENT_ASSUMPTIONS); back++) {
        const IrAssumption *known = &r->assumptions.items[r->assumptions.count - back];
        bool opposite = are_opposite(ir_def(&r->b, known->value), ir_def(&r->b, condition));
        if (opposite || known->value == condition || known->old == ir_id(old)) {
            ++*fired;
            return ir_constant(&r->b, 1, known->truth != opposite);
        }
    }
    return condition;
}

/* ---- Constructs ---- */

static void rewrite_run(IrRewrite *r, IrId first, IrId end);

/* Returns whether control runs out of it. */
static bool rewrite_arm(IrRewrite *r, IrId start, bool second, IrVariable phis)
{
    const IrInstr *branch = ir_old(r, start);
    IrId middle = branch->middle ? branch->middle : branch->end;
    uint32_t mark = r->assumptions.count;
    assume(r, branch->src[0], !second, CONDITION_DEPTH);
    rewrite_run(r, second ? middle + 1 : start + 1, second ? branch->end : middle);
    take_edge(r, branch->end, phis, second);
    drop_assumptions(r, mark);
    return r->b.reachable;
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
    IrRef condition = map_condition(r, branch->src[0]);
    IrVariable phis = declare_phis(r, branch->end);
    if (ir_is_constant(condition)) {
        rewrite_arm(r, start, !ir_value(&r->b, condition), phis);
    } else {
        /* An arm that exits goes first and an empty one last, so that the `else` can go. */
        bool swap = branch->middle &&
                    (ir_old(r, branch->end)->flags & IR_UNREACHED || first_arm_is_empty(r, start));
        ir_if(&r->b, swap ? ir_op1(&r->b, IR_NOT, condition) : condition,
              branch->flags & (IR_HINT_EXPAND | IR_HINT_KEEP));
        bool first_ends = rewrite_arm(r, start, swap, phis);
        ir_else(&r->b);
        bool second_ends = rewrite_arm(r, start, !swap, phis);
        ir_end(&r->b);
        if (first_ends != second_ends)
            assume(r, branch->src[0], first_ends != swap, CONDITION_DEPTH);
    }
    finish_phis(r, branch->end, phis);
}

/* Gives each further `if ... exit end` a block of its own. All end together, and the builder turns
 * each into an `if` with an `else`. Returns how many it opened. */
static unsigned rewrite_in_nested_blocks(IrRewrite *r, IrId start, IrId first)
{
    const IrInstr *block = ir_old(r, start);
    uint32_t exits = ir_old(r, block->end)->edge;
    bool nests = exits > 1 && exits <= MAX_NESTED_EXITS && r->b.open.count < IR_MAX_NESTING / 16;
    unsigned opened = 0;
    for (IrId id = first; nests && id < block->end; id++) {
        const IrInstr *instr = ir_old(r, id);
        if (!ir_opens_construct(instr))
            continue;
        const IrInstr *last = ir_old(r, instr->end - 1);
        if (id > block->middle && instr->op == IR_IF && last->op == IR_EXIT &&
            last->start == start) {
            rewrite_run(r, first, id);
            first = id;
            if (!r->b.reachable)
                break;
            r->map[start] = ir_block(&r->b);
            opened++;
        }
        id = instr->end;
    }
    rewrite_run(r, first, block->end);
    return opened;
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
    rewrite_run(r, start + 1, first);
    if (!r->b.reachable)
        return;
    ir_rewrite_open(r, start, ir_block(&r->b));
    uint32_t mark = r->assumptions.count;
    unsigned nested = rewrite_in_nested_blocks(r, start, first);
    take_edge(r, block->end, r->map[block->end], ir_old(r, block->end)->edge);
    drop_assumptions(r, mark);
    while (nested--)
        ir_end(&r->b);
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

void ir_rewrite_loop(IrRewrite *r, IrId start, void (*body)(IrRewrite *rewrite, IrId start))
{
    const IrInstr *loop = ir_old(r, start);
    IrVariable first = declare_phis(r, start);
    IrVariable end = r->b.variables.count;
    take_edge(r, start, first, 0);
    ir_rewrite_open(r, start, ir_loop(&r->b, loop->flags & (IR_HINT_EXPAND | IR_HINT_KEEP)));
    carry_phis(r, start, first);
    if (r->enter_loop)
        r->enter_loop(r, start);
    if (body)
        body(r, start);
    else
        ir_rewrite_range(r, start + 1, loop->end);
    take_edge(r, start, first, 1);
    ir_rewrite_close(r, start);
    for (IrVariable variable = first; variable < end; variable++)
        ir_forget(&r->b, variable);
}

static void rewrite_control(IrRewrite *r, IrId id)
{
    const IrInstr *instr = ir_old(r, id);
    if (r->plain_visit)
        ir_set_origin(&r->b, r->old.origins.items[id]);
    switch (instr->op) {
    case IR_IF: rewrite_if(r, id); break;
    case IR_BLOCK: rewrite_block(r, id); break;
    case IR_LOOP:
        if (!r->replace_loop || !r->replace_loop(r, id))
            ir_rewrite_loop(r, id, NULL);
        break;
    default: {
        IrId end = ir_old(r, instr->start)->end;
        take_edge(r, end, r->map[end], instr->edge);
        if (r->leave)
            r->leave(r, instr->start);
        ir_exit(&r->b, r->map[instr->start]);
    }
    }
}

/* What an early exit has settled stays so when it returns. */
static void rewrite_run(IrRewrite *r, IrId first, IrId end)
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

void ir_rewrite_range(IrRewrite *r, IrId first, IrId end)
{
    uint32_t mark = r->assumptions.count;
    rewrite_run(r, first, end);
    drop_assumptions(r, mark);
}

void ir_rewrite_begin(IrRewrite *r, IrShader *shader)
{
    uint32_t *uses = ir_count_uses(shader);
    uint32_t count = shader->code.instrs.count;
    *r = (IrRewrite){.old = shader->code,
                     .map = NEW_ARRAY(shader->context, IrRef, count),
                     .visit = ir_rewrite_copy,
                     .phi_source = ir_rewrite_phi_source};
    r->uses = uses;
    ir_builder_begin(&r->b, shader, count);
}

static IrRef visit_with_origin(IrRewrite *r, IrId id)
{
    ir_set_origin(&r->b, r->old.origins.items[id]);
    return r->plain_visit(r, id);
}

void ir_rewrite_run(IrRewrite *r)
{
    if (r->b.shader->has_origins) {
        r->plain_visit = r->visit;
        r->visit = visit_with_origin;
    }
    ir_rewrite_range(r, 1, r->old.instrs.count);
    ir_builder_finish(&r->b);
}
