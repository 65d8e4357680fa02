/* Unrolls loops of known length. A survey, from the inside out, finds how large each loop will be
 * once those in it are unrolled. The rewrite then decides as it reaches a loop, so that an inner
 * loop can take its bounds from the counter of an outer one.
 *
 * The copies of a loop that goes stand in a block that takes the loop's exits. Values that are used
 * after the loop leave it in variables, as several exits may survive.
 */
#include "opt/opt.h"

#include "ir/uses.h"
#include "opt/trips.h"

typedef struct {
    uint32_t repeats, size; /* of all copies together */
} Budget;

static const Budget PLAIN = {32, 832}, HINTED = {128, 1536};
/* For a loop that stands between a private array and registers. */
static const Budget INDEXING = {128, 4096}, HINTED_INDEXING = {1024, 16384};
/* For the body of a hinted loop that is too large to go. */
static const Budget PARTIAL = {16, 768};
/* For a loop whose tests stay, or that holds another which stays rolled. */
static const Budget MEAGRE = {4, 64}, HINTED_NEST = {8, 256};
enum { MAX_COPIED = 65536, INDEX_DEPTH = 16 };
enum { SMALL_GROWTH = 32, LARGE_BODY = 100, MOST_WITH_BARRIERS = 192 }; /* in instructions */

/* Of what stays of a loop's body, leaving out the tests that end it. */
typedef enum {
    STRAIGHT, /* copies share work and merge accesses, and their loads start early */
    FORKED,   /* it has a branch */
    WAITING,  /* it has a barrier, which takes longer than what a copy saves */
    NESTED,   /* so does a loop */
} Shape;

/* Whether constants and the phis of loops alone make a value, so that unrolling would settle it as
 * an index. A traced one has had its loops marked. */
typedef enum { FROM_DATA, FROM_COUNTERS, TRACED } Descent;

typedef struct {
    Trips trips;
    uint32_t copies; /* 0 leaves the loop alone */
    bool fully;      /* otherwise it stays a loop, of that many copies */
} Decision;

typedef struct {
    IrId start;
    uint32_t parent;
    uint32_t size;
    uint32_t folding;  /* the part of `size` that unrolling will remove */
    IrId sealed_until; /* the nearest end, beyond its own, that an exit from inside goes to */
    bool indexes;      /* its counters alone decide an address in a private array */
    bool holds_loop, has_counted_test;
    bool reads_far, writes_shared;
    Shape shape;
    Decision surveyed;
    /* While it is being unrolled */
    Decision current;
    WordList escaping;
    IrVariable first_variable;
    bool listed;
} Loop;

typedef struct {
    IrRewrite r;
    IrShader *shader;
    LIST(Loop) loops;  /* the first stands for the whole shader */
    uint32_t *loop_of; /* by the id of a loop, or of a phi: 0 unless a loop has it */
    bool *counted;     /* by id: constants and counters alone make it */
    uint8_t *descents; /* by id, if there are private arrays */
    IrUseSpan *spans;
    uint32_t copied; /* old instructions, in all loops so far */
} Unroller;

/* ---- Deciding ---- */

static Budget budget_of(const Loop *loop, bool hinted)
{
    if (loop->indexes)
        return hinted ? HINTED_INDEXING : INDEXING;
    if (loop->holds_loop)
        return hinted ? HINTED_NEST : MEAGRE;
    return hinted ? HINTED : PLAIN;
}

/* The last pass through a loop is a whole copy too, if the test stands late. */
static uint32_t count_copies(const IrCode *code, IrId start, Trips trips)
{
    const IrInstr *instrs = code->instrs.items;
    uint32_t before = trips.test.branch - ir_after_phis(code, start);
    return max_u32(1, trips.most + (before > instrs[start].end - trips.test.branch));
}

/* Often more folds than the survey can see, such as the loads that copies share. */
static bool trusts_hint(const IrTarget *target, const Loop *loop, uint32_t copies)
{
    bool is_large = loop->size - loop->folding > LARGE_BODY;
    return loop->shape == STRAIGHT ||
           ((!is_large || target->unrolls_large_bodies) && (loop->shape != NESTED || copies <= 2));
}

/* A whole workgroup waits for its tile, so no other wave hides these loads: they must overlap. */
static bool fills_tile(const Loop *loop)
{
    return loop->shape == STRAIGHT && loop->reads_far && loop->writes_shared;
}

/* What surely folds in a copy must be one part in so many of what stays of it. */
static bool is_worth_it(const Loop *loop, uint32_t copies)
{
    enum { STRAIGHT_SHARE = 8, OTHER_SHARE = 2 };
    uint64_t lasting = loop->size - loop->folding;
    uint64_t share = loop->shape == STRAIGHT ? STRAIGHT_SHARE : OTHER_SHARE;
    return loop->indexes || copies * lasting <= loop->size + SMALL_GROWTH ||
           lasting <= loop->folding * share;
}

static Decision decide(const Unroller *u, const Loop *loop, IrRewrite *rewrite)
{
    unsigned hints = u->shader->code.instrs.items[loop->start].flags;
    if (hints & IR_HINT_KEEP)
        return (Decision){0};
    bool hinted = hints & IR_HINT_EXPAND || fills_tile(loop);
    Budget budget = budget_of(loop, hinted);
    uint32_t factor = min_u32(PARTIAL.repeats, PARTIAL.size / loop->size);
    bool may_be_partial = hinted && !loop->holds_loop && loop->shape < WAITING && factor > 1;
    uint32_t limit = may_be_partial ? HINTED_INDEXING.repeats
                                    : min_u32(budget.repeats, max_u32(1, budget.size / loop->size));
    Trips trips = opt_count_trips(u->shader, rewrite, loop->start, limit);
    if (!trips.test.branch)
        return (Decision){0};
    if (trips.most - trips.certain > 1 && !loop->indexes)
        budget = MEAGRE;
    else if (loop->shape == WAITING && trips.most > MEAGRE.repeats && !loop->indexes)
        budget.size = min_u32(budget.size, MOST_WITH_BARRIERS);
    uint32_t copies = count_copies(&u->shader->code, loop->start, trips);
    if (!is_worth_it(loop, copies) && !(hinted && trusts_hint(u->shader->target, loop, copies)))
        return (Decision){0};
    if (copies == 1 || (trips.most <= budget.repeats && copies * loop->size <= budget.size))
        return (Decision){trips, copies, true};
    if (!may_be_partial || trips.certain < trips.most)
        return (Decision){0};
    return (Decision){trips, 1U << highest_bit(factor), false};
}

/* How many of its first sources a value descends from. For a loop's phi that is where it starts. */
static uint32_t count_parents(const Unroller *u, IrId id)
{
    const IrInstr *instr = &u->shader->code.instrs.items[id];
    return instr->op == IR_PHI ? u->loop_of[id] != 0
                               : ir_op_is(instr->op, IR_IS_ALU) * instr->source_count;
}

static Descent find_descent(const Unroller *u, IrId id)
{
    uint32_t count = count_parents(u, id);
    for (uint32_t i = 0; i < count; i++)
        if (u->descents[ir_id(u->shader->code.instrs.items[id].src[i])] == FROM_DATA)
            return FROM_DATA;
    return count ? FROM_COUNTERS : FROM_DATA;
}

/* Marks the loops whose counters make an index. */
static void trace_index(Unroller *u, IrId id, unsigned depth)
{
    if (u->descents[id] != FROM_COUNTERS || !depth)
        return;
    u->descents[id] = TRACED;
    u->loops.items[u->loop_of[id]].indexes = true;
    for (uint32_t i = 0, count = count_parents(u, id); i < count; i++)
        trace_index(u, ir_id(u->shader->code.instrs.items[id].src[i]), depth - 1);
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
    loop->surveyed = decide(u, loop, NULL);
    uint32_t lasting = loop->size - (loop->surveyed.fully ? loop->folding : 0);
    parent->size += lasting * max_u32(1, loop->surveyed.copies);
    parent->size = min_u32(parent->size, IR_MAX_INSTRUCTIONS);
    parent->holds_loop |= loop->holds_loop || !loop->surveyed.fully;
    /* One that is tested by counters alone may yet go, in the copies of its parent. */
    bool may_go = loop->surveyed.fully || loop->has_counted_test;
    parent->folding += may_go && !loop->surveyed.fully ? loop->folding : 0;
    parent->shape = max_u32(parent->shape, may_go ? loop->shape : NESTED);
}

static bool is_promotable(const IrShader *shader, const IrInstr *access)
{
    return access->access.space == IR_SPACE_PRIVATE &&
           shader->private_sizes.items[ir_pooled(shader, access->src[1])->constant] <=
               OPT_LARGEST_PROMOTED;
}

/* Guesses: what only counters decide becomes a constant, and then an array becomes variables. */
static bool will_fold(const Unroller *u, const IrInstr *instr)
{
    if (ir_op_is(instr->op, IR_IS_MEMORY))
        return is_promotable(u->shader, instr) && u->counted[ir_id(instr->src[0])];
    if (instr->op == IR_END)
        return u->counted[instr->start];
    bool counted = ir_op_is(instr->op, IR_IS_ALU | IR_IS_CONTROL);
    for (uint32_t i = 0; counted && i < instr->source_count; i++)
        counted = u->counted[ir_id(instr->src[i])];
    return counted;
}

static Shape shape_of(const IrInstr *instr)
{
    if (instr->op == IR_IF)
        return instr[1].op == IR_EXIT ? STRAIGHT : FORKED;
    return instr->op == IR_BARRIER ? WAITING : STRAIGHT;
}

static void note_access(Unroller *u, Loop *loop, const IrInstr *access)
{
    loop->reads_far |= access->op == IR_LOAD && access->access.space <= IR_SPACE_GLOBAL;
    loop->writes_shared |= access->op == IR_STORE && access->access.space == IR_SPACE_SHARED;
    if (is_promotable(u->shader, access))
        trace_index(u, ir_id(access->src[0]), INDEX_DEPTH);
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
        bool folds = will_fold(u, instr);
        loop->folding += folds || (instr->op == IR_SELECT && u->counted[ir_id(instr->src[0])]);
        loop->shape = max_u32(loop->shape, folds ? STRAIGHT : shape_of(instr));
        u->counted[id] = instr->op == IR_PHI ? phis_of && ir_is_constant(instr->src[0])
                                             : folds && instr->op != IR_LOAD;
        if (instr->op == IR_LOOP) {
            *LIST_ADD(u->shader->context, u->loops) =
                (Loop){.start = id, .parent = inside, .sealed_until = UINT32_MAX};
            u->loop_of[id] = phis_of = inside = u->loops.count - 1;
        } else if (instr->op == IR_PHI) {
            u->loop_of[id] = phis_of;
        } else if (instr->op == IR_EXIT) {
            loop->has_counted_test |=
                instr->start == loop->start && instr[-1].op == IR_IF && u->counted[id - 1];
            note_exit(u, inside, instr->start);
        } else if (instr->op == IR_END) {
            phis_of = 0;
            if (instr->start == loop->start) {
                close_loop(u, loop);
                any |= loop->surveyed.copies != 0;
                inside = loop->parent;
            }
        } else if (ir_op_is(instr->op, IR_IS_MEMORY)) {
            note_access(u, loop, instr);
        }
        if (u->descents)
            u->descents[id] = find_descent(u, id);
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
    for (uint32_t i = 0; loop->current.copies && i < loop->escaping.count; i++)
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

/* The builder cannot see all that the ranges showed, so the old test is overwritten with its
 * outcome while a copy is built. In a loop that stays, only one of the copies can be the last. */
static void build_copies(IrRewrite *r, IrId start)
{
    Unroller *u = (Unroller *)r;
    Decision decision = u->loops.items[u->loop_of[start]].current;
    Trips trips = decision.trips;
    IrRef *values = NEW_ARRAY(r->b.shader->context, IrRef, ir_after_phis(&r->old, start) - start);
    IrRef *condition = &r->old.instrs.items[trips.test.branch].src[0];
    IrRef original = *condition;
    for (uint32_t trip = 0; r->b.reachable && (decision.fully || trip < decision.copies); trip++) {
        if (trip || decision.fully)
            assign_phis(r, start, trip > 0, values);
        bool leaves = decision.fully && trip == trips.most;
        bool stays = decision.fully ? trip < trips.certain : trip != trips.most % decision.copies;
        if (leaves || stays)
            *condition = ir_constant(&r->b, 1, leaves == trips.test.leaves_when);
        ir_rewrite_range(r, start + 1, ir_old(r, start)->end);
        *condition = original;
    }
}

static bool replace_loop(IrRewrite *r, IrId start)
{
    Unroller *u = (Unroller *)r;
    Loop *loop = &u->loops.items[u->loop_of[start]];
    Decision decision = loop->surveyed;
    if (!decision.copies || decision.trips.certain < decision.trips.most)
        decision = decide(u, loop, r);
    if (!decision.copies || u->copied + decision.copies * loop->size > MAX_COPIED ||
        !list_escaping(u, loop))
        return false;
    u->copied += decision.copies * (ir_old(r, start)->end - start);

    loop->first_variable = r->b.variables.count;
    for (uint32_t i = 0; i < loop->escaping.count; i++) {
        const IrInstr *value = ir_old(r, loop->escaping.items[i]);
        ir_variable(&r->b, value->bits, value->components);
    }
    loop->current = decision;
    if (decision.fully) {
        ir_rewrite_open(r, start, ir_block(&r->b));
        build_copies(r, start);
        ir_rewrite_close(r, start);
    } else {
        ir_rewrite_loop(r, start, build_copies);
    }
    loop->current.copies = 0;
    for (uint32_t i = 0; i < loop->escaping.count; i++) {
        r->map[loop->escaping.items[i]] = ir_read(&r->b, loop->first_variable + i);
        ir_forget(&r->b, loop->first_variable + i);
    }
    u->shader->switches->fired[SWITCH_UNROLL]++;
    u->shader->wants_sweep = true;
    return true;
}

void opt_unroll(IrShader *shader)
{
    const IrInstrList *instrs = &shader->code.instrs;
    IrId first = shader->code.properties & IR_IS_LOOP ? 1 : instrs->count;
    while (first < instrs->count && instrs->items[first].op != IR_LOOP)
        first++;
    if (first == instrs->count || shader->switches->off[SWITCH_UNROLL])
        return;
    Unroller u = {.shader = shader,
                  .loop_of = NEW_ZEROED(shader->context, uint32_t, instrs->count)};
    u.counted = NEW_ZEROED(shader->context, bool, instrs->count);
    u.counted[0] = true;
    if (shader->private_sizes.count) {
        u.descents = NEW_ZEROED(shader->context, uint8_t, instrs->count);
        u.descents[0] = TRACED;
    }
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
