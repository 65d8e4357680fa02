/* Merges scalar ALU instructions into vector ones, from both ends. Packs (packs.c) go from sources
 * that share a register toward their users. Trees grow the other way, from wherever scalars must be
 * gathered into a register, such as for a store. If it takes fewer instructions,
 * `vec(a + b, c + d)` becomes `vec(a, c) + vec(b, d)`.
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

static Lanes sources_of(const IrBuilder *b, const Lanes *lanes, unsigned source)
{
    Lanes sources = {.count = lanes->count};
    for (unsigned lane = 0; lane < lanes->count; lane++)
        sources.items[lane] = ir_def(b, lanes->items[lane])->src[source];
    return sources;
}

/* One move for each home, but none for what can be computed in its place. */
static int cost_of_masked_moves(const IrBuilder *b, const Lanes *lanes)
{
    IrRef homes[4];
    int moves = 0;
    bool has_one_home = true;
    for (unsigned lane = 0; lane < lanes->count; lane++) {
        IrRef ref = lanes->items[lane];
        unsigned signs = opt_strip_signs(b->shader->target, &b->code, &ref);
        homes[lane] = opt_home_of(b->shader, &b->code, ref) | signs;
        has_one_home &= homes[lane] == homes[0];
        unsigned first = 0;
        while (homes[first] != homes[lane])
            first++;
        moves += first == lane && (signs || !opt_is_placeable(ir_def(b, ref)));
    }
    return has_one_home ? 0 : moves;
}

static int cost_of_gathering(const IrBuilder *b, const Lanes *lanes)
{
    if (b->shader->target->has_write_masks)
        return cost_of_masked_moves(b, lanes);
    IrRef home = opt_home_of(b->shader, &b->code, lanes->items[0]);
    int cost = 0;
    for (unsigned lane = 1; lane < lanes->count; lane++)
        cost += opt_home_of(b->shader, &b->code, lanes->items[lane]) != home;
    return cost;
}

static bool are_alike(const IrBuilder *b, const Lanes *lanes)
{
    const IrInstr *first = ir_def(b, lanes->items[0]);
    for (unsigned lane = 0; lane < lanes->count; lane++) {
        const IrInstr *def = ir_def(b, lanes->items[lane]);
        if (def->op != first->op || !ir_op_is(def->op, IR_IS_ALU) || !(def->flags & IR_ONE_USE) ||
            opt_vector_width(b->shader->target, def) < lanes->count || (lane && def == first) ||
            ir_bits(b, def->src[0]) != ir_bits(b, first->src[0]))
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
    return are_alike(b, lanes) && least_cost(b, lanes, depth) < cost_of_gathering(b, lanes);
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

static bool gathers(const IrTarget *target, const IrInstr *instr)
{
    if (target->has_write_masks)
        return instr->op == IR_VEC || instr->op == IR_OUTPUT;
    return instr->op == IR_VEC ||
           (instr->op == IR_JOIN && instr->bits == 32 && instr->components == 1);
}

/* Replaces scalars that fill one register. A write mask lets the constants among them be. */
static void grow_tree(IrBuilder *b, IrRef *scalars, unsigned count)
{
    Lanes lanes = {0};
    IrRef *places[4];
    for (unsigned i = 0; i < count; i++) {
        if (!b->shader->target->has_write_masks || !ir_is_constant(scalars[i])) {
            places[lanes.count] = &scalars[i];
            lanes.items[lanes.count++] = scalars[i];
        }
    }
    unsigned width = lanes.count;
    if (width < 2 || !should_grow(b, &lanes, TREE_DEPTH))
        return;
    IrRef vector = gather(b, &lanes, TREE_DEPTH);
    for (unsigned lane = 0; lane < width; lane++)
        *places[lane] = ir_component(b, vector, lane);
}

/* Grows a tree for each register that the instruction fills. */
static IrRef grow_trees(IrBuilder *b, IrInstr *instr)
{
    unsigned width = opt_register_lanes(b->shader->target, ir_bits(b, instr->src[0]));
    for (unsigned first = 0; width > 1 && first + 1 < instr->source_count; first += width)
        grow_tree(b, instr->src + first, min_u32(width, instr->source_count - first));
    return instr->op == IR_VEC ? ir_vec(b, instr->src, instr->components) : ir_emit(b, instr);
}

/* ---- Packs ---- */

static IrRef build_early(Vectorizer *v, IrId id, IrId place);

static IrRef member_value(const Vectorizer *v, IrId id)
{
    const Pack *pack = opt_pack_of(&v->plan, id);
    return ir_component(&v->r.b, pack->built ? pack->built : v->r.map[pack->leader],
                        opt_lane_in(pack, id));
}

/* The new value of a member's source, which is computed now if it stands after `place`. */
static inline IrRef early_source(Vectorizer *v, IrRef old, IrId place)
{
    IrId id = ir_id(old);
    if (!id)
        return old;
    if (v->plan.pack_of[id])
        return member_value(v, id);
    return ir_component(&v->r.b, id < place ? v->r.map[id] : build_early(v, id, place), old & 15);
}

static IrRef early_vector(Vectorizer *v, const IrRef *old, unsigned count, IrId place)
{
    IrRef lanes[4];
    for (unsigned lane = 0; lane < count; lane++)
        lanes[lane] = early_source(v, old[lane], place);
    return ir_vec(&v->r.b, lanes, count);
}

static IrRef build_early(Vectorizer *v, IrId id, IrId place)
{
    IrInstr instr = *ir_old(&v->r, id);
    const Dot *dot = opt_planned_dot(&v->plan, &instr);
    instr.flags &= IR_EXACT | IR_NO_WRAP;
    instr.source_count = dot ? 2 : instr.source_count;
    for (uint32_t i = 0; i < instr.source_count; i++)
        instr.src[i] = dot ? early_vector(v, dot->sides[i], ir_source_components(&instr, i), place)
                           : early_source(v, instr.src[i], place);
    return ir_emit_draft(&v->r.b, &instr);
}

static IrRef build_pack(Vectorizer *v, Pack *pack)
{
    IrRewrite *r = &v->r;
    IrInstr instr = *ir_old(r, pack->leader);
    IrRef sources[4][4];
    instr.components = pack->count;
    for (unsigned lane = 0; lane < pack->count; lane++) {
        const IrInstr *member = ir_old(r, pack->members[lane]);
        instr.flags = merged_flags(instr.flags, member->flags);
        for (unsigned i = 0; i < instr.source_count; i++)
            sources[i][lane] = member->src[i];
    }
    instr.flags &= ~IR_ONE_USE;
    for (unsigned i = 0; i < instr.source_count; i++)
        instr.src[i] = early_vector(v, sources[i], pack->count, pack->leader);
    return pack->built = ir_emit_draft(&r->b, &instr);
}

static IrRef visit(IrRewrite *r, IrId id)
{
    Vectorizer *v = (Vectorizer *)r;
    Pack *pack = opt_pack_of(&v->plan, id);
    if (pack->count)
        return id == pack->leader ? build_pack(v, pack) : member_value(v, id);
    if (opt_planned_dot(&v->plan, ir_old(r, id)))
        return build_early(v, id, id);
    if (!gathers(r->b.shader->target, ir_old(r, id)))
        return ir_rewrite_copy(r, id);
    IrInstr instr = ir_rewrite_instr(r, id);
    return grow_trees(&r->b, &instr);
}

static IrRef phi_source(IrRewrite *r, IrId id, uint32_t edge)
{
    Vectorizer *v = (Vectorizer *)r;
    if (!v->plan.pack_of[id])
        return ir_rewrite_phi_source(r, id, edge);
    const Pack *pack = opt_pack_of(&v->plan, id);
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

static bool has_two_candidates(const IrShader *shader)
{
    const IrTarget *target = shader->target;
    if (!(target->packed_16_bit_width && shader->code.sizes & 16) && !target->vector_32_bit_width)
        return false;
    unsigned found = 0;
    for (IrId id = 1; id < shader->code.instrs.count && found < 2; id++) {
        const IrInstr *instr = &shader->code.instrs.items[id];
        found += opt_vector_width(target, instr) > 1 && instr->op != IR_PHI;
    }
    return found == 2;
}

/* Whether a tree might grow anywhere. */
static bool has_root(const IrShader *shader)
{
    const IrInstr *instrs = shader->code.instrs.items;
    for (const IrInstr *instr = instrs + 1; instr < instrs + shader->code.instrs.count; instr++) {
        for (unsigned i = 1; gathers(shader->target, instr) && i < instr->source_count; i++) {
            const IrInstr *def = &instrs[ir_id(instr->src[i])];
            if (def->op == instrs[ir_id(instr->src[i - 1])].op &&
                opt_vector_width(shader->target, def) > 1)
                return true;
        }
    }
    return false;
}

void opt_vectorize(IrShader *shader)
{
    if (shader->switches->off[SWITCH_VECTORIZE] || !has_two_candidates(shader))
        return;
    Vectorizer v;
    uint32_t *uses = ir_count_uses(shader);
    v.plan = opt_plan_packs(shader, uses);
    if (!v.plan.merged && !has_root(shader))
        return;
    shader->switches->fired[SWITCH_VECTORIZE] += v.plan.merged;
    ir_rewrite_begin(&v.r, shader);
    v.r.visit = visit;
    v.r.phi_source = phi_source;
    widen_phis(&v);
    ir_rewrite_run(&v.r);
}
