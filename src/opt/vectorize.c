/* Merges scalar ALU instructions into vector ones, from both ends. Packs (packs.c) go from sources
 * that share a register toward their users. Trees grow the other way, from wherever scalars must be
 * gathered into a register, such as for a store: `vec(a + b, c + d)` becomes `vec(a, c) + vec(b,
 * d)` if that takes fewer instructions.
 */
#include "opt/opt.h"

#include "ir/known.h"
#include "ir/rewrite.h"
#include "ir/uses.h"
#include "opt/packs.h"

enum { TREE_DEPTH = 4 };

typedef struct {
    IrRewrite r;
    PackPlan plan;
} Vectorizer;

typedef struct {
    IrRef items[4];
    unsigned count;
} Lanes;

/* As exact as the strictest lane, and promising only what all do. */
static uint8_t merged_flags(uint8_t a, uint8_t b)
{
    return ((a | b) & IR_EXACT) | (a & b & (IR_NO_WRAP | IR_ONE_USE));
}

/* ---- Trees ---- */

static IrRef home_of(const IrShader *shader, const IrCode *code, IrRef ref, unsigned lanes)
{
    IrRef word = opt_word_of_half(shader, code, ref);
    return ir_is_constant(ref) ? IR_REF_POOLED : word ? word : ref & ~(lanes - 1);
}

static Lanes sources_of(const IrBuilder *b, const Lanes *lanes, unsigned source)
{
    Lanes sources = {.count = lanes->count};
    for (unsigned lane = 0; lane < lanes->count; lane++)
        sources.items[lane] = ir_def(b, lanes->items[lane])->src[source];
    return sources;
}

static int cost_of_gathering(const IrBuilder *b, const Lanes *lanes)
{
    unsigned width = opt_register_lanes(b->shader->target, ir_bits(b, lanes->items[0]));
    IrRef home = home_of(b->shader, &b->code, lanes->items[0], width);
    int cost = 0;
    for (unsigned lane = 1; lane < lanes->count; lane++)
        cost += home_of(b->shader, &b->code, lanes->items[lane], width) != home;
    return cost;
}

static bool are_alike(const IrBuilder *b, const Lanes *lanes)
{
    const IrInstr *first = ir_def(b, lanes->items[0]);
    for (unsigned lane = 0; lane < lanes->count; lane++) {
        const IrInstr *def = ir_def(b, lanes->items[lane]);
        if (def->op != first->op || !ir_op_is(def->op, IR_IS_ALU) || !(def->flags & IR_ONE_USE) ||
            opt_vector_width(b->shader->target, def) < lanes->count || (lane && def == first))
            return false;
    }
    return true;
}

/* The instructions that it takes to have the lanes in one register, less those that it frees. */
static int least_cost(const IrBuilder *b, const Lanes *lanes, unsigned depth)
{
    int gathering = cost_of_gathering(b, lanes);
    if (!depth || !are_alike(b, lanes))
        return gathering;
    const IrInstr *first = ir_def(b, lanes->items[0]);
    int growing = first->op == IR_FNEG ? 0 : 1 - (int)lanes->count;
    for (unsigned i = 0; i < first->source_count; i++) {
        Lanes sources = sources_of(b, lanes, i);
        growing += least_cost(b, &sources, depth - 1);
    }
    return growing < gathering ? growing : gathering;
}

static bool should_grow(const IrBuilder *b, const Lanes *lanes, unsigned depth)
{
    return least_cost(b, lanes, depth) < cost_of_gathering(b, lanes);
}

static IrRef gather(IrBuilder *b, const Lanes *lanes, unsigned depth)
{
    if (!should_grow(b, lanes, depth))
        return ir_vec(b, lanes->items, lanes->count);
    IrInstr instr = *ir_def(b, lanes->items[0]);
    instr.components = lanes->count;
    for (unsigned lane = 1; lane < lanes->count; lane++)
        instr.flags = merged_flags(instr.flags, ir_def(b, lanes->items[lane])->flags);
    for (unsigned i = 0; i < instr.source_count; i++) {
        Lanes sources = sources_of(b, lanes, i);
        instr.src[i] = gather(b, &sources, depth - 1);
    }
    b->shader->switches->fired[SWITCH_VECTORIZE] += lanes->count - 1;
    return ir_emit(b, &instr);
}

static bool gathers(const IrInstr *instr)
{
    return instr->op == IR_VEC ||
           (instr->op == IR_JOIN && instr->bits == 32 && instr->components == 1);
}

/* Grows a tree for each register that a `vec` or a `join` fills. */
static IrRef grow_trees(IrBuilder *b, IrInstr *instr)
{
    unsigned width = opt_register_lanes(b->shader->target, ir_bits(b, instr->src[0]));
    for (unsigned first = 0; width > 1 && first + 1 < instr->source_count; first += width) {
        Lanes lanes = {.count = min_u32(width, instr->source_count - first)};
        memcpy(lanes.items, instr->src + first, lanes.count * sizeof(IrRef));
        if (!should_grow(b, &lanes, TREE_DEPTH))
            continue;
        IrRef vector = gather(b, &lanes, TREE_DEPTH);
        for (unsigned lane = 0; lane < lanes.count; lane++)
            instr->src[first + lane] = ir_component(b, vector, lane);
    }
    return instr->op == IR_VEC ? ir_vec(b, instr->src, instr->components) : ir_emit(b, instr);
}

/* ---- Packs ---- */

static const Pack *pack_of(const Vectorizer *v, IrId id)
{
    return &v->plan.packs.items[v->plan.pack_of[id]];
}

/* The new value of a member's source, which is computed now if it stands after `place`. */
static IrRef early_source(Vectorizer *v, IrRef old, IrId place)
{
    IrRewrite *r = &v->r;
    if (ir_old(r, ir_id(old))->op == IR_VEC)
        old = ir_old(r, ir_id(old))->src[old & 3];
    IrId id = ir_id(old);
    if (v->plan.pack_of[id])
        return ir_component(&r->b, r->map[pack_of(v, id)->leader], opt_lane_in(pack_of(v, id), id));
    if (id < place)
        return ir_rewrite_source(r, old, 1);
    IrInstr instr = *ir_old(r, id);
    instr.flags &= IR_EXACT | IR_NO_WRAP;
    for (uint32_t i = 0; i < instr.source_count; i++)
        instr.src[i] = early_source(v, instr.src[i], place);
    return ir_emit(&r->b, &instr);
}

static IrRef build_pack(Vectorizer *v, const Pack *pack)
{
    IrRewrite *r = &v->r;
    IrInstr instr = *ir_old(r, pack->leader);
    instr.components = pack->count;
    for (unsigned lane = 0; lane < pack->count; lane++)
        instr.flags = merged_flags(instr.flags, ir_old(r, pack->members[lane])->flags);
    instr.flags &= ~IR_ONE_USE;
    for (unsigned i = 0; i < instr.source_count; i++) {
        IrRef lanes[4];
        for (unsigned lane = 0; lane < pack->count; lane++)
            lanes[lane] = early_source(v, ir_old(r, pack->members[lane])->src[i], pack->leader);
        instr.src[i] = ir_vec(&r->b, lanes, pack->count);
    }
    return ir_emit(&r->b, &instr);
}

static IrRef visit(IrRewrite *r, IrId id)
{
    Vectorizer *v = (Vectorizer *)r;
    if (v->plan.pack_of[id])
        return id == pack_of(v, id)->leader ? build_pack(v, pack_of(v, id))
                                            : early_source(v, ir_ref(id), id);
    if (!gathers(ir_old(r, id)))
        return ir_rewrite_copy(r, id);
    IrInstr instr = ir_rewrite_instr(r, id);
    return grow_trees(&r->b, &instr);
}

static IrRef phi_source(IrRewrite *r, IrId id, uint32_t edge)
{
    Vectorizer *v = (Vectorizer *)r;
    if (!v->plan.pack_of[id])
        return ir_rewrite_phi_source(r, id, edge);
    const Pack *pack = pack_of(v, id);
    Lanes lanes = {.count = pack->count};
    for (unsigned lane = 0; lane < pack->count; lane++)
        lanes.items[lane] =
            early_source(v, ir_sources(&r->old, ir_old(r, pack->members[lane]))[edge], UINT32_MAX);
    return gather(&r->b, &lanes, TREE_DEPTH);
}

/* Widens each leading phi in the old code, and makes the others moves. Lane 0 must be the leader,
 * as its scalar users look there. */
static void widen_phis(Vectorizer *v)
{
    IrInstr *instrs = v->r.old.instrs.items;
    for (Pack *pack = v->plan.packs.items; pack <= &LIST_LAST(v->plan.packs); pack++) {
        if (!pack->count || instrs[pack->leader].op != IR_PHI)
            continue;
        pack->members[opt_lane_in(pack, pack->leader)] = pack->members[0];
        pack->members[0] = pack->leader;
        for (unsigned lane = 1; lane < pack->count; lane++) {
            IrInstr *phi = &instrs[pack->members[lane]];
            instrs[pack->leader].known = ir_known_either(instrs[pack->leader].known, phi->known);
            phi->op = IR_MOV;
        }
        instrs[pack->leader].components = pack->count;
    }
}

typedef struct {
    uint32_t candidates, roots;
} Prospects;

static Prospects find_prospects(const IrShader *shader)
{
    const IrInstr *instrs = shader->code.instrs.items;
    Prospects found = {0};
    for (IrId id = 1; id < shader->code.instrs.count; id++) {
        const IrInstr *instr = &instrs[id];
        found.candidates += opt_vector_width(shader->target, instr) > 1 && instr->op != IR_PHI;
        for (unsigned i = 1; found.candidates > 1 && gathers(instr) && i < instr->source_count;
             i++) {
            const IrInstr *def = &instrs[ir_id(instr->src[i])];
            found.roots += def->op == instrs[ir_id(instr->src[i - 1])].op &&
                           opt_vector_width(shader->target, def) > 1;
        }
    }
    return found;
}

void opt_vectorize(IrShader *shader)
{
    if (shader->switches->off[SWITCH_VECTORIZE])
        return;
    Prospects prospects = find_prospects(shader);
    if (prospects.candidates < 2)
        return;
    Vectorizer v;
    uint32_t *uses = ir_count_uses(shader);
    v.plan = opt_plan_packs(shader, uses);
    if (!v.plan.merged && !prospects.roots)
        return;
    shader->switches->fired[SWITCH_VECTORIZE] += v.plan.merged;
    ir_rewrite_begin(&v.r, shader);
    v.r.visit = visit;
    v.r.phi_source = phi_source;
    widen_phis(&v);
    ir_rewrite_run(&v.r);
}
