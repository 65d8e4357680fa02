/* Finds packs by a walk in dominance order. Instructions meet in a hash set keyed on opcode, size
 * and the homes of their sources.
 *
 * An ALU instruction joins a pack before any user is seen, and takes the home of the first member.
 * Phis may be packed later, when their users meet, so a key names only a phi's marker.
 *
 * With write masks, values that are computed apart can be placed in one register. An instruction
 * that meets nobody in the set therefore asks the nearest few of its opcode whether their sources
 * can be placed with its own. Every merge then gains, and none needs weighing.
 *
 * Without them, a second walk lets multiply-adds whose addends meet gather one factor. That pays in
 * a product of matrices, where each gathered factor serves many.
 */
#include "opt/packer.h"

enum { CANDIDATES = 8, PHI_DEPTH = 16, EARLY_DEPTH = 2 };

/* ---- Homes ---- */

static IrRef home_of_uniform(const IrShader *shader, const IrInstr *load, unsigned component)
{
    enum { VECTOR_BITS = 12 };
    uint32_t at = ir_pooled(shader, load->src[0])->constant + load->access.offset + 4 * component;
    uint32_t object =
        load->access.space == IR_SPACE_PUSH ? 0 : ir_pooled(shader, load->src[1])->constant + 1;
    return ir_ref((object << VECTOR_BITS ^ at / 16) % IR_MAX_INSTRUCTIONS) | HOME_OF_UNIFORM;
}

IrRef opt_home_of(const IrShader *shader, const IrCode *code, IrRef ref)
{
    if (ir_is_constant(ref))
        return HOME_OF_CONSTANTS;
    const IrInstr *def = &code->instrs.items[ir_id(ref)];
    if (shader->target->has_write_masks) {
        if (def->op == IR_ATTRIBUTE)
            return ir_ref(ir_pooled(shader, def->src[0])->constant / 4) | HOME_OF_ATTRIBUTE;
        if (opt_is_uniform_load(shader, def))
            return home_of_uniform(shader, def, ref & 15);
    } else if ((def->op == IR_TRUNC || def->op == IR_HIGH_HALF) && def->bits == 16 &&
               def->components == 1 && ir_definition(shader, code, def->src[0])->bits == 32) {
        return def->src[0] | HOME_OF_HALVES;
    }
    return ref & ~(max_u32(opt_register_lanes(shader->target, def->bits), 1) - 1);
}

IrRef packer_find_home(const Packer *p, IrRef ref)
{
    unsigned signs = opt_strip_signs(p->shader->target, p->code, &ref);
    IrRef home = p->nodes[ir_id(ref)].home;
    return (home ? home : opt_home_of(p->shader, p->code, ref)) | signs;
}

/* A sign has no home of its own. */
static inline IrId without_signs(const Packer *p, IrRef ref)
{
    if (!p->nodes[ir_id(ref)].home)
        opt_strip_signs(p->shader->target, p->code, &ref);
    return ir_id(ref);
}

/* Moves `guest`, and all that share its register, into that of `host`. */
static void rehouse(Packer *p, IrId host, IrId guest)
{
    PackNode *nodes = p->nodes;
    unsigned mates = nodes[host].mates + nodes[guest].mates;
    IrId after_host = nodes[host].mate;
    nodes[host].mate = nodes[guest].mate;
    nodes[guest].mate = after_host;
    for (unsigned i = 0; i < mates; i++, guest = nodes[guest].mate) {
        nodes[guest].home = nodes[host].home;
        nodes[guest].mates = mates;
    }
}

static bool is_scalar_phi(const Packer *p, IrId id)
{
    return p->instrs[id].op == IR_PHI && p->nodes[id].width > 1;
}

static bool has_room(const Packer *p, IrId id)
{
    return p->nodes[id].mates < p->nodes[id].width;
}

static inline bool phis_may_merge(const Packer *p, IrId x, IrId y)
{
    return is_scalar_phi(p, x) && x != y && is_scalar_phi(p, y) &&
           p->nodes[x].marker == p->nodes[y].marker && p->instrs[x].bits == p->instrs[y].bits &&
           has_room(p, x) && !p->plan.pack_of[y];
}

/* The members of a pack are computed where its leader stands. */
static IrId place_of(const Packer *p, IrId id)
{
    return p->plan.pack_of[id] ? opt_pack_of(&p->plan, id)->leader : id;
}

static bool may_be_neighbours(const Packer *p, IrId x, IrId y)
{
    const IrInstr *first = &p->instrs[x];
    const IrInstr *second = &p->instrs[y];
    return phis_may_merge(p, x, y) ||
           (p->has_write_masks && opt_is_placeable(first) && opt_is_placeable(second) &&
            first->bits == second->bits &&
            p->nodes[place_of(p, x)].marker == p->nodes[place_of(p, y)].marker);
}

PackFit packer_fit(const Packer *p, const IrRef *others, unsigned count, IrRef ref)
{
    IrRef homes[4];
    IrRef own = packer_home(p, ref);
    for (unsigned i = 0; i < count; i++) {
        homes[i] = packer_home(p, others[i]);
        if (homes[i] == own)
            return PACK_TOGETHER;
    }
    if (ir_is_constant(ref) || (own ^ homes[0]) & IR_REF_SWIZZLE ||
        own & (HOME_OF_ATTRIBUTE | HOME_OF_UNIFORM))
        return PACK_APART;
    IrId id = without_signs(p, ref);
    if (!may_be_neighbours(p, without_signs(p, others[0]), id))
        return PACK_APART;
    unsigned mates = p->nodes[id].mates;
    for (unsigned i = 0; i < count; i++) {
        unsigned first = 0;
        while (homes[first] != homes[i])
            first++;
        mates += first == i ? p->nodes[without_signs(p, others[i])].mates : 0;
    }
    return mates <= 4 ? PACK_BY_PLACING : PACK_APART;
}

/* ---- Merging ---- */

static void merge(Packer *p, IrId earlier, IrId later, unsigned depth);

void packer_share(Packer *p, IrRef x, IrRef y)
{
    if (packer_home(p, x) == packer_home(p, y) || packer_fit(p, &x, 1, y) != PACK_BY_PLACING)
        return;
    IrId host = without_signs(p, x);
    if (is_scalar_phi(p, host))
        merge(p, host, without_signs(p, y), PHI_DEPTH);
    else
        rehouse(p, host, without_signs(p, y));
}

/* Adds `later` to the pack of `earlier`, and brings their sources together. */
static void merge(Packer *p, IrId earlier, IrId later, unsigned depth)
{
    PackPlan *plan = &p->plan;
    if (!plan->pack_of[earlier]) {
        uint32_t index = plan->pack_of[earlier] = plan->packs.count;
        *LIST_ADD(p->shader->context, plan->packs) =
            (Pack){.members = {earlier}, .leader = earlier, .count = 1, .cluster = index};
    }
    Pack *pack = opt_pack_of(&p->plan, earlier);
    pack->members[pack->count++] = later;
    pack->leader = min_u32(pack->leader, later);
    plan->pack_of[later] = plan->pack_of[earlier];
    plan->merged += p->has_write_masks;
    rehouse(p, earlier, later);
    const IrRef *hosts = packer_sources(p, earlier), *guests = packer_sources(p, later);
    for (uint32_t i = depth ? p->instrs[later].source_count : 0; i--; hosts++, guests++) {
        IrRef x = *hosts, y = *guests;
        if (ir_id(x) == ir_id(y))
            continue;
        if (phis_may_merge(p, ir_id(x), ir_id(y)))
            merge(p, ir_id(x), ir_id(y), depth - 1);
        else if (p->has_write_masks && p->instrs[later].op != IR_PHI)
            packer_share(p, x, y);
    }
}

static bool dominates(const Packer *p, IrId earlier, IrId later)
{
    return p->dominance ? ir_dominates(p->dominance, earlier, later) : earlier <= later;
}

static bool is_at_hand(const Packer *p, IrRef ref, IrId place, unsigned depth)
{
    IrId id = place_of(p, ir_id(ref));
    const IrInstr *def = &p->instrs[id];
    if (id < place)
        return dominates(p, p->has_write_masks ? id : ir_id(ref), place);
    if (p->has_write_masks && (def->op == IR_ATTRIBUTE || opt_is_uniform_load(p->shader, def)))
        return true;
    const Dot *dot = opt_planned_dot(&p->plan, def);
    if (!depth ||
        (!dot && (!ir_op_is(def->op, IR_IS_ALU) || def->components > 1 || p->nodes[id].width > 1)))
        return false;
    for (uint32_t i = 0; i < (dot ? 8 : def->source_count); i++)
        if (!is_at_hand(p, dot ? dot->sides[i / 4][i % 4] : def->src[i], place, depth - 1))
            return false;
    return true;
}

/* In straight-line code, all that stands earlier is. */
inline bool packer_is_at_hand(const Packer *p, IrRef ref, IrId place)
{
    return ir_id(ref) < (p->dominance ? 1 : place) ||
           is_at_hand(p, ref, place, EARLY_DEPTH + p->has_write_masks);
}

/* A source of one operation on vectors is the same in all lanes, or differs in all. A lane that
 * breaks that pattern begins the next operation, which would be torn if it joined this one. */
static bool continues_pattern(const Packer *p, const Pack *pack, uint32_t index, IrRef source)
{
    if (pack->count < 2 || ir_is_constant(source))
        return true;
    IrRef first = p->instrs[pack->members[0]].src[index];
    IrRef second = p->instrs[pack->members[1]].src[index];
    IrRef last = p->instrs[pack->members[pack->count - 1]].src[index];
    return first == second ? source == first && source == last
                           : source != first && source != second && source != last;
}

static inline bool sources_meet(const Packer *p, IrRef first, IrRef source, PackFit least)
{
    return first == source || packer_home(p, first) == packer_home(p, source) ||
           phis_may_merge(p, ir_id(first), ir_id(source)) ||
           (least == PACK_BY_PLACING && packer_fit(p, &first, 1, source));
}

/* With write masks, whether an ALU instruction with these sources can join `earlier`. */
static bool may_join(const Packer *p, IrId earlier, const IrRef *sources, PackFit least)
{
    const IrInstr *host = &p->instrs[earlier];
    const Pack *pack = opt_pack_of(&p->plan, earlier);
    for (uint32_t i = 0; i < host->source_count; i++) {
        IrRef first = host->src[i], source = sources[i];
        if (!sources_meet(p, first, source, least) || !continues_pattern(p, pack, i, source) ||
            (ir_id(source) != ir_id(first) && !packer_is_at_hand(p, source, earlier)))
            return false;
    }
    return true;
}

static bool all_sources_meet(const Packer *p, IrId earlier, const IrRef *sources, PackFit least)
{
    const IrInstr *host = &p->instrs[earlier];
    if (p->has_write_masks && host->op != IR_PHI)
        return may_join(p, earlier, sources, least);
    bool may_gather = p->may_gather && host->op == IR_FFMA;
    for (uint32_t i = 0; i < host->source_count; i++) {
        if (sources_meet(p, ir_sources(p->code, host)[i], sources[i], least))
            continue;
        if (!may_gather || i == 2 || !packer_is_at_hand(p, sources[i], earlier))
            return false;
        may_gather = false;
    }
    return true;
}

static bool try_merge(Packer *p, IrId earlier, IrId later, PackFit least)
{
    const IrInstr *x = &p->instrs[earlier];
    IrInstr *y = &p->instrs[later];
    if (x->op != y->op || x->bits != y->bits || !has_room(p, earlier) ||
        !(x->op == IR_PHI ? p->nodes[earlier].marker == p->nodes[later].marker
                          : dominates(p, earlier, later)))
        return false;
    if (!all_sources_meet(p, earlier, ir_sources(p->code, y), least)) {
        const IrRef crossed[4] = {y->src[1], y->src[0], y->src[2], y->src[3]};
        if (!ir_op_is(y->op, IR_IS_COMMUTES) || !all_sources_meet(p, earlier, crossed, least))
            return false;
        y->src[0] = crossed[0];
        y->src[1] = crossed[1];
    }
    merge(p, earlier, later, PHI_DEPTH);
    return true;
}

static uint32_t hash_of(const Packer *p, IrId id)
{
    const IrInstr *instr = &p->instrs[id];
    const IrRef *sources = ir_sources(p->code, instr);
    uint32_t hash = instr->op + instr->bits * IR_OP_COUNT;
    for (uint32_t i = p->may_gather && instr->op == IR_FFMA ? 2 : 0; i < instr->source_count; i++) {
        IrRef source = sources[i];
        uint32_t home = is_scalar_phi(p, ir_id(source)) ? p->nodes[ir_id(source)].marker
                                                        : packer_home(p, source);
        hash += (home ^ home >> IR_REF_ID_SHIFT) * 0x9e3779b1;
    }
    return hash ^ hash >> 16;
}

static bool merge_by_placing(Packer *p, IrId id)
{
    IrId *last = &p->last_alike[p->instrs[id].op];
    bool may_place = false;
    for (uint32_t i = 0; i < p->instrs[id].source_count; i++) {
        IrId source = without_signs(p, packer_sources(p, id)[i]);
        may_place |= p->nodes[source].mates < 4 &&
                     (opt_is_placeable(&p->instrs[source]) || is_scalar_phi(p, source));
    }
    IrId alike = may_place ? *last : 0;
    for (unsigned tried = 0; alike && tried < CANDIDATES / 2; tried++) {
        if (try_merge(p, alike, id, PACK_BY_PLACING))
            return true;
        alike = p->nodes[alike].last_alike;
    }
    p->nodes[id].last_alike = *last;
    *last = id;
    return false;
}

void packer_offer(Packer *p, IrId id)
{
    IrId *link = &p->buckets[hash_of(p, id) & p->bucket_mask];
    IrId *bucket = link;
    for (unsigned tried = 0; *link && tried < CANDIDATES; tried++, link = &p->nodes[*link].next) {
        if (try_merge(p, *link, id, PACK_TOGETHER)) {
            if (!has_room(p, id))
                *link = p->nodes[*link].next;
            return;
        }
    }
    if (p->has_write_masks && merge_by_placing(p, id))
        return;
    p->nodes[id].next = *bucket;
    *bucket = id;
}

static IrRef common_home(const Packer *p, IrId id)
{
    IrRef first = opt_home_of(p->shader, p->code, ir_ref(id));
    IrRef last = opt_home_of(p->shader, p->code, ir_ref(id) + p->instrs[id].components - 1);
    return first == last ? first : 0;
}

/* Returns whether there is any control flow. */
static bool make_nodes(Packer *p)
{
    const IrTarget *target = p->shader->target;
    IrId marker = 0;
    p->nodes[0] = (PackNode){.home = HOME_OF_CONSTANTS, .mates = 4};
    for (IrId id = 1; id < p->code->instrs.count; id++) {
        const IrInstr *instr = &p->instrs[id];
        marker = ir_op_is(instr->op, IR_IS_CONTROL) ? id : marker;
        PackNode *node = &p->nodes[id];
        *node = (PackNode){.marker = marker, .mate = id, .mates = 1};
        if (p->uses[id] && instr->op == IR_LOAD && instr->components > 1)
            node->home = common_home(p, id);
        if (!p->uses[id] || instr->components != 1)
            continue;
        node->width = opt_vector_width(target, instr);
        if (node->width > 1)
            node->home = ir_ref(id);
        else if (without_signs(p, ir_ref(id)) == id)
            node->home = opt_home_of(p->shader, p->code, ir_ref(id));
        if (instr->op == IR_FFMA && target->has_float_dots)
            packer_mark_link(p, id);
    }
    return marker;
}

static void find_packs(Packer *p)
{
    p->buckets = NEW_ZEROED(p->shader->context, IrId, p->bucket_mask + 1);
    for (IrId id = 1; id < p->code->instrs.count; id++) {
        const PackNode *node = &p->nodes[id];
        if (node->width < 2 || node->is_link || p->plan.pack_of[id])
            continue;
        if (p->instrs[id].op == IR_FFMA && p->shader->target->has_float_dots)
            packer_plan_sum(p, id);
        else if (p->instrs[id].op != IR_PHI || p->instrs[node->marker].op != IR_LOOP)
            packer_offer(p, id);
    }
}

PackPlan opt_plan_packs(const IrShader *shader, uint32_t *uses)
{
    Context *context = shader->context;
    uint32_t count = shader->code.instrs.count;
    Packer p = {.shader = shader,
                .code = &shader->code,
                .instrs = shader->code.instrs.items,
                .plan.pack_of = NEW_ZEROED(context, uint32_t, count),
                .nodes = NEW_ARRAY(context, PackNode, count),
                .bucket_mask = (1U << highest_bit(count)) - 1,
                .has_write_masks = shader->target->has_write_masks};
    p.uses = uses;
    *LIST_ADD(context, p.plan.packs) = (Pack){0};
    if (make_nodes(&p))
        p.dominance = ir_find_dominance(shader);
    find_packs(&p);
    if (p.has_write_masks)
        return p.plan;
    p.may_gather = true;
    find_packs(&p);
    if (p.plan.packs.count > 1)
        packer_drop_losing_packs(&p);
    return p.plan;
}
