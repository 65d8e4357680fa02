#include "ir/uses.h"

/* One backward sweep finds nearly everything. What it has already passed, the source of a loop's
 * phi or the exits of a construct, goes on a stack. */
typedef struct {
    const IrCode *code;
    uint32_t *uses;
    IrId *owner;     /* the construct that holds an instruction, or that a phi belongs to */
    IrId *next_exit; /* from a block or loop through its exits */
    IrId *pending;
    uint32_t pending_count;
    IrId cursor;
} Marking;

static inline void use(Marking *marking, IrId id)
{
    if (!marking->uses[id]++ && id > marking->cursor)
        marking->pending[marking->pending_count++] = id;
}

/* A loop that nothing leaves must still hang, and a load that others can answer may be a wait. */
static bool is_root(const IrInstr *instr)
{
    return ir_op_is(instr->op, IR_IS_EFFECT) || (instr->op == IR_LOOP && !instr->middle) ||
           (instr->op == IR_LOAD && instr->access.flags & IR_ACCESS_VOLATILE);
}

static void find_owners_and_roots(Marking *marking, const IrCode *code)
{
    IrId inside = 0;
    IrId last_joined = 0;
    const IrInstr *instrs = code->instrs.items;
    for (size_t id = 1, count = code->instrs.count; id < count; id++) {
        const IrInstr *instr = &instrs[id];
        if (ir_op_is(instr->op, IR_IS_PURE)) {
            marking->owner[id] = inside;
            marking->uses[id] = 0;
            continue;
        }
        marking->owner[id] = instr->op == IR_PHI ? last_joined : inside;
        marking->uses[id] = is_root(instr);
        if (!ir_op_is(instr->op, IR_IS_CONTROL) || instr->op == IR_ELSE)
            continue;
        if (instr->op == IR_END) {
            last_joined = instr->start;
            inside = marking->owner[instr->start];
        } else if (instr->op == IR_EXIT) {
            marking->next_exit[id] = marking->next_exit[instr->start];
            marking->next_exit[instr->start] = id;
        } else {
            marking->next_exit[id] = 0;
            last_joined = inside = id;
        }
    }
}

static inline void use_needs(Marking *marking, IrId id)
{
    const IrInstr *instr = &marking->code->instrs.items[id];
    const IrRef *sources = ir_sources(marking->code, instr);
    if (!marking->uses[marking->owner[id]])
        use(marking, marking->owner[id]);
    for (const IrRef *end = sources + instr->source_count; sources < end; sources++)
        use(marking, ir_id(*sources));
    if (ir_op_is(instr->op, IR_IS_CONTROL))
        use(marking, marking->next_exit[id]);
}

/* Code with no control needs one sweep and no tables. */
static void count_straight(const IrCode *code, uint32_t *uses)
{
    memset(uses, 0, code->instrs.count * sizeof *uses);
    const IrInstr *instr = code->instrs.items + code->instrs.count;
    for (uint32_t *count = uses + code->instrs.count; instr--, --count > uses;) {
        if (instr->op >= IR_LOAD)
            *count += is_root(instr);
        if (!*count)
            continue;
        for (const IrRef *source = instr->src, *end = source + instr->source_count; source < end;
             source++)
            uses[ir_id(*source)]++;
    }
    uses[0] = 1;
}

uint32_t *ir_count_uses(IrShader *shader)
{
    IrCode *code = &shader->code;
    if (code->uses)
        return code->uses;
    size_t count = code->instrs.count;
    code->uses = NEW_ARRAY(shader->context, uint32_t, count);
    if (!ir_has_control(code)) {
        count_straight(code, code->uses);
        return code->uses;
    }
    IrId *tables = NEW_ARRAY(shader->context, IrId, 3 * count);
    Marking marking = {code, code->uses, tables, tables + count, tables + 2 * count, 0, 0};
    marking.uses[0] = 1;
    find_owners_and_roots(&marking, code);
    for (marking.cursor = count - 1; marking.cursor; marking.cursor--) {
        for (IrId id = marking.uses[marking.cursor] ? marking.cursor : 0; id;
             id = marking.pending_count ? marking.pending[--marking.pending_count] : 0)
            use_needs(&marking, id);
    }
    return code->uses;
}

static void note_edge(const IrCode *code, IrUseSpan *spans, IrPhiEdge edge)
{
    for (IrId id = edge.marker + 1, end = ir_after_phis(code, edge.marker); id < end; id++) {
        const IrInstr *phi = &code->instrs.items[id];
        if (phi->op == IR_PHI)
            ir_note_use(spans, ir_sources(code, phi)[edge.index], edge.from);
    }
}

IrUseSpan *ir_find_edge_uses(const IrShader *shader)
{
    const IrCode *code = &shader->code;
    IrUseSpan *spans = NEW_ZEROED(shader->context, IrUseSpan, code->instrs.count);
    for (IrId id = 1; id < code->instrs.count; id++) {
        IrPhiEdge edges[2];
        if (ir_op_is(code->instrs.items[id].op, IR_IS_CONTROL))
            for (unsigned i = ir_edges_at(code, id, edges); i--;)
                note_edge(code, spans, edges[i]);
    }
    return spans;
}
