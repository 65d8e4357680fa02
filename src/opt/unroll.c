/* Unrolls loops fully. A survey, from the inside out, finds how large each loop will be once those
 * in it are unrolled. The rewrite then decides as it reaches a loop, so that an inner loop can take
 * its bounds from the counter of an outer one.
 *
 * The copies stand in a block that takes the loop's exits. Values that are used after the loop
 * leave it in variables, as several exits may survive.
 */
#include "opt/opt.h"

#include "ir/uses.h"
#include "opt/trips.h"

typedef struct {
    uint32_t repeats, size; /* of all copies together */
} Budget;

static const Budget PLAIN = {32, 832}, INDEXING = {128, 4096}, HINTED = {1024, 16384};
/* For a loop whose tests stay, or that holds another which stays rolled. */
static const Budget MEAGRE = {4, 64};
enum { MAX_COPIED = 65536, INDEX_DEPTH = 5 };

typedef struct {
    IrId start;
    uint32_t parent;
    uint32_t size;
    IrId sealed_until; /* the nearest end, beyond its own, that an exit from inside goes to */
    bool indexes;      /* its counters alone decide an address in a private array */
    bool holds_loop;
    Trips trips;
    /* While it is being unrolled */
    WordList escaping;
    IrVariable first_variable;
    bool listed, unrolling;
} Loop;

typedef struct {
    IrRewrite r;
    IrShader *shader;
    LIST(Loop) loops;  /* the first stands for the whole shader */
    uint32_t *loop_of; /* by the id of a loop, or of a phi: 0 unless a loop has it */
    IrUseSpan *spans;
    uint32_t copied; /* old instructions, in all loops so far */
} Unroller;

/* ---- Deciding ---- */

static Budget budget_of(const Unroller *u, const Loop *loop)
{
    if (u->shader->code.instrs.items[loop->start].flags & IR_HINT_EXPAND)
        return HINTED;
    return loop->indexes ? INDEXING : loop->holds_loop ? MEAGRE : PLAIN;
}

/* Gives no test if the loop should stay. */
static Trips decide(const Unroller *u, const Loop *loop, IrRewrite *rewrite)
{
    if (u->shader->code.instrs.items[loop->start].flags & IR_HINT_KEEP)
        return (Trips){0};
    Budget budget = budget_of(u, loop);
    uint32_t limit = min_u32(budget.repeats, max_u32(1, budget.size / loop->size));
    Trips trips = opt_count_trips(u->shader, rewrite, loop->start, limit);
    bool is_meagre = trips.most - trips.certain > 1 && !loop->indexes;
    if (is_meagre && (trips.most > MEAGRE.repeats || trips.most * loop->size > MEAGRE.size))
        return (Trips){0};
    return trips;
}

/* Whether constants and loop counters alone make the value. If `mark`, marks their loops. */
static bool follows_counters(Unroller *u, IrRef ref, unsigned depth, bool mark)
{
    if (ir_is_constant(ref))
        return true;
    const IrInstr *def = &u->shader->code.instrs.items[ir_id(ref)];
    uint32_t loop = def->op == IR_PHI ? u->loop_of[ir_id(ref)] : 0;
    if (!depth || (!loop && !ir_op_is(def->op, IR_IS_ALU)))
        return false;
    u->loops.items[loop].indexes |= mark;
    for (uint32_t i = 0; i < (loop ? 1 : def->source_count); i++)
        if (!follows_counters(u, def->src[i], depth - 1, mark))
            return false;
    return true;
}

static void note_exit(Unroller *u, uint32_t inside, IrId target)
{
    IrId end = u->shader->code.instrs.items[target].end;
    for (Loop *loop = &u->loops.items[inside]; loop->start > target;
         loop = &u->loops.items[loop->parent])
        loop->sealed_until = min_u32(loop->sealed_until, end);
}

static void close_loop(Unroller *u, Loop *loop)
{
    Loop *parent = &u->loops.items[loop->parent];
    loop->trips = decide(u, loop, NULL);
    parent->size += loop->size * max_u32(1, loop->trips.most);
    parent->size = min_u32(parent->size, IR_MAX_INSTRUCTIONS);
    parent->holds_loop |= loop->holds_loop || !loop->trips.test.branch;
}

/* Returns whether any loop is to be unrolled. */
static bool survey(Unroller *u, IrId first)
{
    const IrInstrList *instrs = &u->shader->code.instrs;
    uint32_t inside = 0;
    uint32_t phis_of = 0;
    bool any = false;
    *LIST_ADD(u->shader->context, u->loops) = (Loop){0};
    for (IrId id = first; id < instrs->count; id++) {
        const IrInstr *instr = &instrs->items[id];
        Loop *loop = &u->loops.items[inside];
        loop->size += instr->op != IR_NOP && instr->op != IR_PHI;
        if (instr->op == IR_LOOP) {
            *LIST_ADD(u->shader->context, u->loops) =
                (Loop){.start = id, .parent = inside, .sealed_until = UINT32_MAX};
            u->loop_of[id] = phis_of = inside = u->loops.count - 1;
        } else if (instr->op == IR_PHI) {
            u->loop_of[id] = phis_of;
        } else if (instr->op == IR_EXIT) {
            note_exit(u, inside, instr->start);
        } else if (instr->op == IR_END) {
            phis_of = 0;
            if (instr->start == loop->start) {
                close_loop(u, loop);
                any |= loop->trips.test.branch != 0;
                inside = loop->parent;
            }
        } else if (ir_op_is(instr->op, IR_IS_MEMORY) && instr->access.space == IR_SPACE_PRIVATE &&
                   follows_counters(u, instr->src[0], INDEX_DEPTH, false)) {
            follows_counters(u, instr->src[0], INDEX_DEPTH, true);
        }
    }
    return any;
}

/* ---- Unrolling ---- */

/* Returns false if a value is used at a place that another way than the loop's end leads to. */
static bool list_escaping(Unroller *u, Loop *loop)
{
    IrId end = ir_old(&u->r, loop->start)->end;
    for (IrId id = loop->start + 1; id < end && !loop->listed; id++) {
        if (u->spans[id].last <= end || !u->r.uses[id])
            continue;
        if (u->spans[id].last > loop->sealed_until || ir_old(&u->r, id)->components > 4) {
            loop->escaping.count = 0;
            return false;
        }
        *LIST_ADD(u->shader->context, loop->escaping) = id;
    }
    return loop->listed = true;
}

static void save_escaping(IrRewrite *r, IrId target)
{
    Unroller *u = (Unroller *)r;
    if (ir_old(r, target)->op != IR_LOOP)
        return;
    const Loop *loop = &u->loops.items[u->loop_of[target]];
    for (uint32_t i = 0; loop->unrolling && i < loop->escaping.count; i++)
        ir_write(&r->b, loop->first_variable + i, r->map[loop->escaping.items[i]]);
}

/* All at once, as one may be the source of another. */
static void assign_phis(IrRewrite *r, IrId start, uint32_t edge, IrRef *values)
{
    IrId end = ir_after_phis(&r->old, start);
    for (IrId id = start + 1; id < end; id++) {
        const IrInstr *phi = ir_old(r, id);
        bool is_live = phi->op == IR_PHI && r->uses[id];
        values[id - start] = is_live ? ir_rewrite_source(r, phi->src[edge], phi->components) : 0;
    }
    memcpy(r->map + start + 1, values + 1, (end - start - 1) * sizeof *values);
}

/* The builder cannot see all that the ranges showed, so the old test is overwritten with the
 * outcome while a copy is built. */
static void build_copies(IrRewrite *r, IrId start, Trips trips)
{
    IrRef *values = NEW_ARRAY(r->b.shader->context, IrRef, ir_after_phis(&r->old, start) - start);
    IrRef *condition = &r->old.instrs.items[trips.test.branch].src[0];
    IrRef original = *condition;
    for (uint32_t trip = 0; r->b.reachable; trip++) {
        assign_phis(r, start, trip > 0, values);
        if (trip < trips.certain || trip == trips.most)
            *condition = ir_constant(&r->b, 1, (trip == trips.most) == trips.test.leaves_when);
        ir_rewrite_range(r, start + 1, ir_old(r, start)->end);
        *condition = original;
    }
}

static bool replace_loop(IrRewrite *r, IrId start)
{
    Unroller *u = (Unroller *)r;
    Loop *loop = &u->loops.items[u->loop_of[start]];
    bool settled = loop->trips.test.branch && loop->trips.certain == loop->trips.most;
    Trips trips = settled ? loop->trips : decide(u, loop, r);
    if (!trips.test.branch || u->copied + trips.most * loop->size > MAX_COPIED ||
        !list_escaping(u, loop))
        return false;
    u->copied += trips.most * (ir_old(r, start)->end - start);

    loop->first_variable = r->b.variables.count;
    for (uint32_t i = 0; i < loop->escaping.count; i++) {
        const IrInstr *value = ir_old(r, loop->escaping.items[i]);
        ir_variable(&r->b, value->bits, value->components);
    }
    loop->unrolling = true;
    ir_rewrite_open(r, start, ir_block(&r->b));
    build_copies(r, start, trips);
    ir_rewrite_close(r, start);
    loop->unrolling = false;
    for (uint32_t i = 0; i < loop->escaping.count; i++) {
        r->map[loop->escaping.items[i]] = ir_read(&r->b, loop->first_variable + i);
        ir_forget(&r->b, loop->first_variable + i);
    }
    u->shader->switches->fired[SWITCH_UNROLL]++;
    return true;
}

void opt_unroll(IrShader *shader)
{
    const IrInstrList *instrs = &shader->code.instrs;
    IrId first = 1;
    while (first < instrs->count && instrs->items[first].op != IR_LOOP)
        first++;
    if (first == instrs->count || shader->switches->off[SWITCH_UNROLL])
        return;
    Unroller u = {.shader = shader,
                  .loop_of = NEW_ZEROED(shader->context, uint32_t, instrs->count)};
    if (!survey(&u, first))
        return;
    u.spans = ir_find_edge_uses(shader);
    for (IrId id = first; id < instrs->count; id++)
        ir_note_uses(u.spans, &instrs->items[id], id);
    ir_rewrite_begin(&u.r, shader);
    u.r.replace_loop = replace_loop;
    u.r.leave = save_escaping;
    ir_rewrite_run(&u.r);
}
