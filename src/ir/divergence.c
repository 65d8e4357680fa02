/* One forward walk that assumes the best of loop phis. An outermost loop is walked again while one
 * of its phis proves divergent, a bounded number of times. */
#include "ir/divergence.h"

enum { HOPEFUL_ROUNDS = 6 };

typedef struct {
    const IrShader *shader;
    IrInstr *instrs;
    IrId *sealed_at;
    WordList unsealed; /* values that no divergent construct has closed over yet, in order */
    WordList exits;    /* whose targets are still open, in order */
    WordList loops;    /* in the outermost loop at hand */
    bool changed, has_sealed;
} Analysis;

static bool divergent_at(Analysis *a, IrRef ref, IrId place)
{
    IrId id = ir_id(ref);
    IrInstr *def = &a->instrs[id];
    if (place <= a->sealed_at[id])
        return def->flags & IR_DIVERGENT;
    def->flags |= IR_ESCAPES;
    return true;
}

static bool is_divergent(Analysis *a, const IrInstr *instr, IrId id)
{
    unsigned sources = 0;
    for (uint32_t i = 0; i < instr->source_count; i++)
        sources |= (unsigned)divergent_at(a, instr->src[i], id) << i;
    switch (instr->op) {
    case IR_BALLOT:
    case IR_READ_FIRST: return false;
    case IR_SHUFFLE: return sources == 3;
    case IR_REDUCE: return instr->reduction.cluster < a->shader->target->subgroup_size;
    case IR_LOAD: return sources || instr->access.space == IR_SPACE_PRIVATE;
    default: return sources || ir_op_is(instr->op, IR_IS_PER_LANE);
    }
}

/* A phi reads its source on the edge, so at the place that the edge leaves. */
static void take_edge(Analysis *a, IrId marker, uint32_t edge, IrId place)
{
    const IrCode *code = &a->shader->code;
    for (IrId id = marker + 1, end = ir_after_phis(code, marker); id < end; id++) {
        IrInstr *phi = &a->instrs[id];
        if (phi->op == IR_PHI && divergent_at(a, ir_sources(code, phi)[edge], place) &&
            !(phi->flags & IR_DIVERGENT)) {
            phi->flags |= IR_DIVERGENT;
            a->changed |= id < place;
        }
    }
}

static void make_phis_divergent(Analysis *a, IrId marker)
{
    for (IrId id = marker + 1, end = ir_after_phis(&a->shader->code, marker); id < end; id++)
        if (a->instrs[id].op == IR_PHI)
            a->instrs[id].flags |= IR_DIVERGENT;
}

static void close_construct(Analysis *a, IrId start, IrId end)
{
    bool divergent = a->instrs[start].flags & IR_DIVERGENT;
    uint32_t first = a->exits.count;
    while (first && a->exits.items[first - 1] > start)
        first--;
    uint32_t kept = first;
    for (uint32_t i = first; i < a->exits.count; i++) {
        IrInstr *exit = &a->instrs[a->exits.items[i]];
        if (exit->start == start)
            continue;
        a->exits.items[kept++] = a->exits.items[i];
        if (divergent) {
            exit->flags |= IR_DIVERGENT;
            a->instrs[exit->start].flags |= IR_DIVERGENT;
        }
    }
    a->exits.count = kept;
    if (!divergent)
        return;
    make_phis_divergent(a, end);
    a->has_sealed = true;
    while (a->unsealed.count && LIST_LAST(a->unsealed) > start)
        a->sealed_at[a->unsealed.items[--a->unsealed.count]] = end;
}

static void visit_end(Analysis *a, const IrInstr *end, IrId id)
{
    const IrInstr *opening = &a->instrs[end->start];
    if (!(end->flags & IR_UNREACHED)) {
        if (opening->op == IR_LOOP)
            take_edge(a, end->start, 1, id);
        else
            take_edge(a, id, opening->op == IR_IF ? opening->middle != 0 : end->edge, id);
    }
    if (opening->op == IR_IF && !opening->middle)
        take_edge(a, id, 1, end->start);
    close_construct(a, end->start, id);
}

static void visit_control(Analysis *a, IrInstr *instr, IrId id)
{
    Context *context = a->shader->context;
    switch (instr->op) {
    case IR_IF: instr->flags |= divergent_at(a, instr->src[0], id) ? IR_DIVERGENT : 0; break;
    case IR_ELSE: take_edge(a, instr->end, 0, id); break;
    case IR_LOOP:
        *LIST_ADD(context, a->loops) = id;
        take_edge(a, id, 0, id);
        break;
    case IR_EXIT:
        *LIST_ADD(context, a->exits) = id;
        take_edge(a, a->instrs[instr->start].end, instr->edge, id);
        break;
    case IR_END: visit_end(a, instr, id); break;
    default: break;
    }
}

static inline void visit(Analysis *a, IrId id)
{
    IrInstr *instr = &a->instrs[id];
    if (ir_op_is(instr->op, IR_IS_CONTROL)) {
        visit_control(a, instr, id);
        return;
    }
    const IrInstr *instrs = a->instrs;
    if (!a->has_sealed && ir_op_is(instr->op, IR_IS_ALU))
        instr->flags |= (instrs[ir_id(instr->src[0])].flags | instrs[ir_id(instr->src[1])].flags |
                         instrs[ir_id(instr->src[2])].flags) &
                        IR_DIVERGENT;
    else if (instr->op != IR_PHI && is_divergent(a, instr, id))
        instr->flags |= IR_DIVERGENT;
    a->sealed_at[id] = UINT32_MAX;
    a->unsealed.items[a->unsealed.count] = id;
    a->unsealed.count += !(instr->flags & IR_DIVERGENT) || instr->bits == 1;
}

static void visit_outermost_loop(Analysis *a, IrId start)
{
    for (unsigned round = 0;; round++) {
        a->changed = false;
        a->loops.count = 0;
        for (IrId id = start; id <= a->instrs[start].end; id++)
            visit(a, id);
        if (!a->changed)
            return;
        while (a->unsealed.count && LIST_LAST(a->unsealed) > start)
            a->unsealed.count--;
        while (a->exits.count && LIST_LAST(a->exits) > start)
            a->exits.count--;
        for (uint32_t i = 0; round == HOPEFUL_ROUNDS && i < a->loops.count; i++)
            make_phis_divergent(a, a->loops.items[i]);
    }
}

const IrId *ir_analyse_divergence(IrShader *shader)
{
    uint32_t count = shader->code.instrs.count;
    Analysis a = {.shader = shader,
                  .instrs = shader->code.instrs.items,
                  .sealed_at = NEW_ARRAY(shader->context, IrId, count)};
    LIST_RESERVE(shader->context, a.unsealed, count + 1);
    a.sealed_at[0] = UINT32_MAX;
    for (IrId id = 1; id < count; id++)
        a.instrs[id].flags &= ~(IR_DIVERGENT | IR_ESCAPES);
    for (IrId id = 1; id < count; id++) {
        if (a.instrs[id].op == IR_LOOP) {
            visit_outermost_loop(&a, id);
            id = a.instrs[id].end;
        } else {
            visit(&a, id);
        }
    }
    return a.sealed_at;
}
