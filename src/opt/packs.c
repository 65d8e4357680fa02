/* Finds packs by a walk in dominance order. Instructions meet in a hash set keyed on opcode, size
 * and the homes of their sources. A home is the register that a value is in: swizzles within it are
 * free.
 *
 * No key changes once it is made. An ALU instruction joins a pack before any user is seen, and a
 * pack's home is its first member's. Phis may be packed later, when their users meet, so a key
 * names only a phi's marker.
 *
 * A second walk lets multiply-adds whose addends meet gather one factor. That pays in a product of
 * matrices, where each gathered factor serves many.
 */
#include "opt/packs.h"

#include "ir/dominance.h"

enum { CANDIDATES = 8, PHI_DEPTH = 16, EARLY_DEPTH = 2 };
#define HOME_OF_CONSTANTS IR_REF_POOLED
#define HOME_OF_HALVES 0x10U

typedef struct {
    IrRef lanes; /* a digest */
    uint32_t payer;
} Gathering;

typedef struct {
    const IrShader *shader;
    const IrCode *code;
    const IrInstr *instrs;
    const uint32_t *uses;
    const IrSubtree *dominance;
    PackPlan plan;
    IrId *marker; /* of a phi */
    IrId *next;   /* in a bucket, nearest first */
    IrId *buckets;
    uint32_t bucket_mask;
    bool may_gather;
    Gathering *gatherings; /* by the id of the first lane */
} Packer;

static Pack *pack_of(const Packer *p, IrId id)
{
    return &p->plan.packs.items[p->plan.pack_of[id]];
}

static unsigned width_of(const Packer *p, IrId id)
{
    return opt_vector_width(p->shader->target, &p->instrs[id]);
}

static IrRef source_of(const Packer *p, IrId id, uint32_t source)
{
    IrRef ref = ir_sources(p->code, &p->instrs[id])[source];
    const IrInstr *def = &p->instrs[ir_id(ref)];
    return def->op == IR_VEC ? def->src[ref & 3] : ref;
}

static IrRef home_of(const Packer *p, IrRef ref)
{
    if (ir_is_constant(ref))
        return HOME_OF_CONSTANTS;
    if (p->plan.pack_of[ir_id(ref)])
        return ir_ref(pack_of(p, ir_id(ref))->members[0]);
    IrRef word = opt_word_of_half(p->shader, p->code, ref);
    if (word)
        return word | HOME_OF_HALVES;
    unsigned lanes = opt_register_lanes(p->shader->target, p->instrs[ir_id(ref)].bits);
    return ref & ~(max_u32(lanes, 1) - 1);
}

static bool is_scalar_phi(const Packer *p, IrRef ref)
{
    return p->instrs[ir_id(ref)].op == IR_PHI && width_of(p, ir_id(ref)) > 1;
}

/* ---- Merging ---- */

static bool has_room(const Packer *p, IrId id)
{
    return pack_of(p, id)->count < width_of(p, id);
}

static bool phis_may_merge(const Packer *p, IrRef x, IrRef y)
{
    return x != y && is_scalar_phi(p, x) && is_scalar_phi(p, y) &&
           p->marker[ir_id(x)] == p->marker[ir_id(y)] &&
           p->instrs[ir_id(x)].bits == p->instrs[ir_id(y)].bits && has_room(p, ir_id(x)) &&
           !p->plan.pack_of[ir_id(y)];
}

static bool sources_meet(const Packer *p, IrRef x, IrRef y)
{
    return home_of(p, x) == home_of(p, y) || phis_may_merge(p, x, y);
}

/* Adds `later` to the pack of `earlier`, and packs the phis that they read. */
static void merge(Packer *p, IrId earlier, IrId later, unsigned depth)
{
    PackPlan *plan = &p->plan;
    if (!plan->pack_of[earlier]) {
        uint32_t index = plan->pack_of[earlier] = plan->packs.count;
        *LIST_ADD(p->shader->context, plan->packs) =
            (Pack){.members = {earlier}, .leader = earlier, .count = 1, .cluster = index};
    }
    Pack *pack = pack_of(p, earlier);
    pack->members[pack->count++] = later;
    pack->leader = min_u32(pack->leader, later);
    plan->pack_of[later] = plan->pack_of[earlier];
    for (uint32_t i = 0; depth && i < p->instrs[later].source_count; i++) {
        IrRef x = source_of(p, earlier, i);
        IrRef y = source_of(p, later, i);
        if (phis_may_merge(p, x, y))
            merge(p, ir_id(x), ir_id(y), depth - 1);
    }
}

/* Whether the value exists at `place`, or can be computed there. */
static bool is_at_hand(const Packer *p, IrRef ref, IrId place, unsigned depth)
{
    IrId id = p->plan.pack_of[ir_id(ref)] ? pack_of(p, ir_id(ref))->leader : ir_id(ref);
    const IrInstr *def = &p->instrs[id];
    if (id < place)
        return ir_dominates(p->dominance, ir_id(ref), place);
    if (!depth || !ir_op_is(def->op, IR_IS_ALU) || def->components > 1 || width_of(p, id) > 1)
        return false;
    for (uint32_t i = 0; i < def->source_count; i++)
        if (!is_at_hand(p, def->src[i], place, depth - 1))
            return false;
    return true;
}

/* `swapped` crosses the first two. */
static bool all_sources_meet(const Packer *p, IrId earlier, IrId later, bool swapped)
{
    bool may_gather = p->may_gather && p->instrs[later].op == IR_FFMA;
    for (uint32_t i = 0; i < p->instrs[later].source_count; i++) {
        IrRef source = source_of(p, later, i ^ (swapped && i < 2));
        if (sources_meet(p, source_of(p, earlier, i), source))
            continue;
        if (!may_gather || i == 2 || !is_at_hand(p, source, earlier, EARLY_DEPTH))
            return false;
        may_gather = false;
    }
    return true;
}

static bool try_merge(Packer *p, IrId earlier, IrId later)
{
    const IrInstr *x = &p->instrs[earlier];
    IrInstr *y = &p->code->instrs.items[later];
    if (x->op != y->op || x->bits != y->bits || !has_room(p, earlier) ||
        !(x->op == IR_PHI ? p->marker[earlier] == p->marker[later]
                          : ir_dominates(p->dominance, earlier, later)))
        return false;
    if (!all_sources_meet(p, earlier, later, false)) {
        if (!ir_op_is(y->op, IR_IS_COMMUTES) || !all_sources_meet(p, earlier, later, true))
            return false;
        IrRef first = y->src[0];
        y->src[0] = y->src[1];
        y->src[1] = first;
    }
    merge(p, earlier, later, PHI_DEPTH);
    return true;
}

static uint32_t hash_of(const Packer *p, IrId id)
{
    const IrInstr *instr = &p->instrs[id];
    uint32_t hash = instr->op + instr->bits * IR_OP_COUNT;
    for (uint32_t i = p->may_gather && instr->op == IR_FFMA ? 2 : 0; i < instr->source_count; i++) {
        IrRef source = source_of(p, id, i);
        uint32_t home = is_scalar_phi(p, source) ? p->marker[ir_id(source)] : home_of(p, source);
        hash += (home ^ home >> IR_REF_ID_SHIFT) * 0x9e3779b1;
    }
    return hash ^ hash >> 16;
}

static void offer(Packer *p, IrId id)
{
    IrId *link = &p->buckets[hash_of(p, id) & p->bucket_mask];
    IrId *bucket = link;
    for (unsigned tried = 0; *link && tried < CANDIDATES; tried++, link = &p->next[*link]) {
        if (try_merge(p, *link, id)) {
            if (!has_room(p, id))
                *link = p->next[*link];
            return;
        }
    }
    p->next[id] = *bucket;
    *bucket = id;
}

static void find_markers(Packer *p)
{
    IrId marker = 0;
    for (IrId id = 1; id < p->code->instrs.count; id++) {
        IrOp op = p->instrs[id].op;
        marker = ir_op_is(op, IR_IS_CONTROL) ? id : marker;
        p->marker[id] = marker;
    }
}

static void find_packs(Packer *p)
{
    p->buckets = NEW_ZEROED(p->shader->context, IrId, p->bucket_mask + 1);
    for (IrId id = 1; id < p->code->instrs.count; id++) {
        bool is_loop_phi = p->instrs[id].op == IR_PHI && p->instrs[p->marker[id]].op == IR_LOOP;
        if (width_of(p, id) > 1 && p->uses[id] && !is_loop_phi && !p->plan.pack_of[id])
            offer(p, id);
    }
}

/* ---- Counting the gain ---- */

static Pack *root_of(Packer *p, const Pack *pack)
{
    Pack *packs = p->plan.packs.items;
    uint32_t at = pack->cluster;
    while (packs[at].cluster != at)
        at = packs[at].cluster = packs[packs[at].cluster].cluster;
    return &packs[at];
}

static void unite(Packer *p, const Pack *a, const Pack *b)
{
    Pack *from = root_of(p, a);
    Pack *to = root_of(p, b);
    if (from == to)
        return;
    to->gain += from->gain;
    from->cluster = to->cluster;
}

/* Packs that gather the same lanes pay once, and so stand or fall together. */
static int32_t cost_of_gathering(Packer *p, const Pack *pack, IrRef first, IrRef lanes)
{
    Gathering *known = &p->gatherings[ir_id(first)];

    if (known->payer && known->lanes == lanes) {
        unite(p, pack, &p->plan.packs.items[known->payer]);
        return 0;
    }
    *known = (Gathering){lanes, pack - p->plan.packs.items};
    return pack->count - 1;
}

/* A negation that its user takes for free saves nothing by being packed. */
static void weigh_pack(Packer *p, const Pack *pack)
{
    const IrInstr *first = &p->instrs[pack->members[0]];
    bool is_free =
        first->op == IR_PHI || (first->op == IR_FNEG && p->shader->target->has_source_modifiers);
    int32_t gain = is_free ? 0 : pack->count - 1;
    for (uint32_t i = 0; i < first->source_count; i++) {
        IrRef source = source_of(p, pack->members[0], i);
        bool scattered = false;
        IrRef lanes = 0;
        for (unsigned lane = 0; lane < pack->count; lane++) {
            IrRef own = source_of(p, pack->members[lane], i);
            scattered |= home_of(p, own) != home_of(p, source);
            lanes = lanes * 31 + own;
            if (p->plan.pack_of[ir_id(own)])
                unite(p, pack, pack_of(p, ir_id(own)));
        }
        gain -= scattered ? cost_of_gathering(p, pack, source, lanes) : 0;
    }
    root_of(p, pack)->gain += gain;
}

/* Whether a scalar user must first shift an upper lane down. */
static bool needs_extract(const IrInstr *user)
{
    return !ir_op_is(user->op, IR_IS_FLOAT) && user->op != IR_VEC && user->op != IR_JOIN;
}

static void weigh_extracts(Packer *p)
{
    bool *paid = NEW_ZEROED(p->shader->context, bool, p->code->instrs.count);
    for (IrId id = 1; id < p->code->instrs.count; id++) {
        const IrInstr *user = &p->instrs[id];
        if (p->plan.pack_of[id] || !p->uses[id] || !needs_extract(user))
            continue;
        for (uint32_t i = 0; i < user->source_count; i++) {
            IrId source = ir_id(ir_sources(p->code, user)[i]);
            if (!p->plan.pack_of[source] || pack_of(p, source)->members[0] == source)
                continue;
            root_of(p, pack_of(p, source))->gain -= !paid[source] && p->instrs[source].bits < 32;
            paid[source] = true;
        }
    }
}

static void drop_losing_packs(Packer *p)
{
    p->gatherings = NEW_ZEROED(p->shader->context, Gathering, p->code->instrs.count);
    for (uint32_t i = 1; i < p->plan.packs.count; i++)
        weigh_pack(p, &p->plan.packs.items[i]);
    weigh_extracts(p);
    for (uint32_t i = 1; i < p->plan.packs.count; i++) {
        Pack *pack = &p->plan.packs.items[i];
        if (root_of(p, pack)->gain > 0)
            p->plan.merged += pack->count - 1;
        else
            while (pack->count)
                p->plan.pack_of[pack->members[--pack->count]] = 0;
    }
}

PackPlan opt_plan_packs(const IrShader *shader, const uint32_t *uses)
{
    Context *context = shader->context;
    uint32_t count = shader->code.instrs.count;
    Packer p = {.shader = shader,
                .code = &shader->code,
                .instrs = shader->code.instrs.items,
                .uses = uses,
                .dominance = ir_find_dominance(shader),
                .plan.pack_of = NEW_ZEROED(context, uint32_t, count),
                .marker = NEW_ARRAY(context, IrId, count),
                .next = NEW_ARRAY(context, IrId, count),
                .bucket_mask = (1U << highest_bit(count)) - 1};

    *LIST_ADD(context, p.plan.packs) = (Pack){0};
    find_markers(&p);
    find_packs(&p);
    p.may_gather = true;
    find_packs(&p);
    if (p.plan.packs.count > 1)
        drop_losing_packs(&p);
    return p.plan;
}
