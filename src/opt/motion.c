/* Hoists invariant values out of loops, and sinks values into the arm that uses them. It only
 * permutes: each instruction gets a slot, a sort puts them in order, and unused values drop out.
 *
 * Slot 2 * id + 1 is where an instruction stands, and slot 2 * id is just before it. Those that
 * share a slot keep their order, so sources stay before their users.
 */
#include "opt/opt.h"

#include "ir/uses.h"

/* SUNK_WEIGHT is the most values that sinking one may keep alive in its stead. */
enum { SUNK_WEIGHT = 2, SINK_DEPTH = 16, RECENT_HOISTS = 64 };

typedef struct {
    IrId start, end;
    uint32_t parent;
    uint32_t loop;       /* the innermost that holds it, or that it is */
    uint32_t hoisted[2]; /* of a loop: the uniform and the divergent values put just before it */
    uint32_t effects;    /* how many stand before its start */
} Region;

typedef struct {
    uint32_t slot, region;
    uint32_t effects;
    IrId twin;        /* an equal value that was hoisted to the same place, and serves for it */
    uint8_t weight;   /* how many values it needs, if all that only it uses sinks with it */
    bool serves_twin; /* so it must stay before the loop */
} Place;

typedef struct {
    IrShader *shader;
    IrInstr *instrs;
    LIST(Region) regions; /* arms and loops; the first is the whole shader */
    Place *places;
    IrUseSpan *spans;
    uint32_t moved;
    IrId hoisted[RECENT_HOISTS]; /* by hash */
} Motion;

static bool is_fixed_load(const IrInstr *instr)
{
    return instr->op == IR_LOAD && instr->access.flags == IR_ACCESS_READ_ONLY;
}

static bool has_one_user(const Motion *m, IrId id)
{
    return m->spans[id].first == m->spans[id].last;
}

/* ---- Hoisting ---- */

/* A boolean is cheapest next to its user. A buffer that a branch guards may not exist. */
static bool may_hoist(const IrShader *shader, const IrInstr *instr)
{

    if (instr->op == IR_BUFFER_SIZE)
        return ir_is_constant(instr->src[0]);
    return ir_is_checked_load(shader, instr) || (ir_can_speculate(instr) && instr->bits > 1);
}

static IrRef through_twin(const Motion *m, IrRef ref)
{
    IrId twin = m->places[ir_id(ref)].twin;
    return twin ? ir_ref(twin) | (ref & IR_REF_SWIZZLE) : ref;
}

/* Both arms of a branch often compute the same invariant. */
static bool find_twin(Motion *m, IrId id, const Region *loop)
{
    IrInstr *instr = &m->instrs[id];
    uint32_t hash = instr->op;
    for (uint32_t i = 0; i < instr->source_count; i++) {
        instr->src[i] = through_twin(m, instr->src[i]);
        hash = hash * 31 + (instr->src[i] >> IR_REF_ID_SHIFT);
    }
    IrId *recent = &m->hoisted[hash % RECENT_HOISTS];
    const IrInstr *other = &m->instrs[*recent];
    if (m->places[*recent].slot == 2 * loop->start && ir_same_value(other, instr) &&
        !((other->flags ^ instr->flags) & (IR_EXACT | IR_NO_WRAP))) {
        m->places[id].twin = *recent;
        m->places[*recent].serves_twin = true;
        return true;
    }
    *recent = id;
    return false;
}

static bool takes_lane_registers(const IrInstr *instr)
{
    return instr->flags & IR_DIVERGENT || ir_op_is(instr->op, IR_IS_FLOAT);
}

static void hoist(Motion *m, IrId id, uint32_t inside)
{
    const IrInstr *instr = &m->instrs[id];
    uint32_t ready = 0;
    for (uint32_t i = 0; i < instr->source_count; i++)
        ready = max_u32(ready, m->places[ir_id(instr->src[i])].slot);
    Region *regions = m->regions.items;
    Region *outermost = NULL;
    bool per_lane = takes_lane_registers(instr);
    for (Region *loop = &regions[regions[inside].loop]; loop != regions && ready <= 2 * loop->start;
         loop = &regions[regions[loop->parent].loop]) {
        /* A source that was hoisted for this one alone no longer lives through the loop. */
        uint32_t freed = 0;
        for (uint32_t i = 0; i < instr->source_count; i++) {
            IrId source = ir_id(instr->src[i]);
            freed += source > loop->start && has_one_user(m, source) &&
                     takes_lane_registers(&m->instrs[source]) == per_lane;
        }
        uint32_t alive =
            loop->hoisted[per_lane] + instr->components - min_u32(freed, loop->hoisted[per_lane]);
        if (alive > m->shader->target->hoisted_values[per_lane])
            break;
        loop->hoisted[per_lane] = alive;
        outermost = loop;
    }
    if (!outermost)
        return;
    m->places[id].slot = 2 * outermost->start;
    m->places[id].region = outermost->parent;
    if (find_twin(m, id, outermost))
        outermost->hoisted[per_lane] -= min_u32(outermost->hoisted[per_lane], instr->components);
    m->moved++;
}

static uint32_t open_region(Motion *m, uint32_t parent, IrId start, uint32_t effects)
{
    const IrInstr *instr = &m->instrs[start];
    uint32_t index = m->regions.count;
    Region region = {.start = start,
                     .end = instr->op == IR_IF && instr->middle ? instr->middle : instr->end,
                     .parent = parent,
                     .loop = instr->op == IR_LOOP ? index : m->regions.items[parent].loop,
                     .effects = effects};
    *LIST_ADD(m->shader->context, m->regions) = region;
    return index;
}

static unsigned weigh(const Motion *m, const IrInstr *instr)
{
    unsigned weight = 0;
    for (uint32_t i = 0; i < instr->source_count; i++) {
        IrId source = ir_id(instr->src[i]);
        unsigned own = m->places[source].weight;
        weight += has_one_user(m, source) && own <= SUNK_WEIGHT ? own : min_u32(own, 1);
    }
    return weight;
}

static void place_and_hoist(Motion *m)
{
    uint32_t inside = 0;
    uint32_t effects = 0;
    *LIST_ADD(m->shader->context, m->regions) = (Region){.end = UINT32_MAX};
    m->places[0] = (Place){0};
    for (IrId id = 1; id < m->shader->code.instrs.count; id++) {
        const IrInstr *instr = &m->instrs[id];
        m->places[id] = (Place){2 * id + 1, inside, effects, .weight = UINT8_MAX};
        if (ir_op_is(instr->op, IR_IS_CONTROL)) {
            if (id == m->regions.items[inside].end)
                inside = m->regions.items[inside].parent;
            if (instr->op == IR_IF || instr->op == IR_ELSE || instr->op == IR_LOOP)
                inside = open_region(m, inside, id, effects);
        } else if (ir_can_speculate(instr) || is_fixed_load(instr)) {
            m->places[id].weight = weigh(m, instr);
            if (m->regions.items[inside].loop && m->spans[id].last && may_hoist(m->shader, instr))
                hoist(m, id, inside);
        } else {
            effects += ir_op_is(instr->op, IR_IS_EFFECT);
        }
    }
}

/* ---- Sinking ---- */

/* The innermost arm after the value that holds all its uses, and is in the same loop. */
static const Region *arm_of_uses(const Motion *m, IrId id)
{
    const Region *regions = m->regions.items;
    IrUseSpan span = m->spans[id];
    uint32_t loop = regions[m->places[id].region].loop;
    const Region *arm = &regions[m->places[span.first].region];
    for (unsigned depth = 0; depth < SINK_DEPTH && arm->start > id; depth++) {
        if (arm->start < span.first && span.last <= arm->end && arm->loop == loop)
            return arm;
        arm = &regions[arm->parent];
    }
    return NULL;
}

static bool stays_with_user(const Motion *m, IrId id)
{
    IrId user = m->spans[id].first;
    const IrInstr *instr = &m->instrs[user];
    const Region *regions = m->regions.items;
    return has_one_user(m, id) && user > id && ir_id(instr->src[0]) == id &&
           (instr->op == IR_IF || instr->op == IR_SELECT) &&
           regions[m->places[user].region].loop == regions[m->places[id].region].loop;
}

static void sink(Motion *m, IrId id)
{
    const IrInstr *instr = &m->instrs[id];
    Place *place = &m->places[id];
    uint32_t slot = place->slot;
    if (instr->bits == 1 && ir_op_is(instr->op, IR_IS_PURE) && stays_with_user(m, id)) {
        if (m->spans[id].first != id + 1)
            slot = 2 * m->spans[id].first;
    } else if (place->weight <= SUNK_WEIGHT) {
        /* Programs do alias their read-only inputs with their outputs. */
        const Region *arm = arm_of_uses(m, id);
        if (arm && (ir_can_speculate(instr) || arm->effects == place->effects))
            slot = 2 * (arm->start + 1);
    }
    m->moved += slot != place->slot;
    place->slot = slot;
}

/* Such a value gains nothing from hoisting, unless a user is hoisted too. */
static bool merges_into_user(const Motion *m, IrId id)
{
    const IrInstr *instr = &m->instrs[id];
    if (instr->op != IR_LOAD && instr->op != IR_VEC && ir_is_free(m->shader, instr))
        return true;
    const IrInstr *user = &m->instrs[m->spans[id].first];
    bool is_step = instr->op == IR_IADD || instr->op == IR_SHL;
    return is_step && has_one_user(m, id) && user->op == IR_IADD && user->flags & IR_DIVERGENT;
}

/* Users come first, so each value's span is that of its users' final places. */
static void sink_all(Motion *m, IrUseSpan *edge_uses)
{
    m->spans = edge_uses;
    for (IrId id = m->shader->code.instrs.count - 1; id > 0; id--) {
        const IrInstr *instr = &m->instrs[id];
        Place *place = &m->places[id];
        bool movable = place->weight != UINT8_MAX;
        if (instr->op == IR_NOP || (movable && !m->spans[id].last)) {
            place->slot = 0;
            continue;
        }
        if (place->twin) {
            ir_note_use(m->spans, ir_ref(place->twin), place->slot / 2);
            place->slot = 0;
            continue;
        }
        if (!(place->slot & 1) && !place->serves_twin && m->spans[id].first > id &&
            merges_into_user(m, id)) {
            place->slot = 2 * id + 1;
            m->moved--;
        } else if (movable && place->slot & 1) {
            sink(m, id);
        }
        ir_note_uses(m->spans, instr, place->slot / 2);
        /* A derivative's source must stay where the whole quad computes it. */
        if (ir_is_derivative(instr->op))
            ir_note_use(m->spans, instr->src[0], ir_id(instr->src[0]));
    }
}

/* ---- Permuting ---- */

static IrRef renumbered(const IrId *new_ids, IrRef ref)
{
    return ir_is_constant(ref) ? ref : ir_ref(new_ids[ir_id(ref)]) | (ref & IR_REF_SWIZZLE);
}

static void renumber(IrCode *code, IrInstr *instr, const IrId *new_ids)
{
    IrRef *sources = (IrRef *)ir_sources(code, instr);
    for (uint32_t i = 0; i < instr->source_count; i++)
        sources[i] = renumbered(new_ids, sources[i]);
    if (instr->op == IR_END || instr->op == IR_EXIT) {
        instr->start = new_ids[instr->start];
    } else if (ir_op_is(instr->op, IR_IS_CONTROL)) {
        instr->end = new_ids[instr->end];
        instr->middle = new_ids[instr->middle];
    }
}

static void permute_origins(Motion *m, const IrId *new_ids, uint32_t total)
{
    WordList *origins = &m->shader->code.origins;
    uint32_t *sorted = NEW_ZEROED(m->shader->context, uint32_t, total);
    for (IrId id = 1; id < origins->count; id++)
        if (m->places[id].slot)
            sorted[new_ids[id]] = origins->items[id];
    *origins = (WordList){sorted, total, total};
}

static void permute(Motion *m)
{
    IrShader *shader = m->shader;
    uint32_t count = shader->code.instrs.count;
    uint32_t *next_in_slot = NEW_ZEROED(shader->context, uint32_t, 2 * (size_t)count);
    for (IrId id = 1; id < count; id++)
        next_in_slot[m->places[id].slot]++;
    uint32_t total = 1;
    for (uint32_t slot = 1; slot < 2 * count; slot++) {
        total += next_in_slot[slot];
        next_in_slot[slot] = total - next_in_slot[slot];
    }
    IrId *new_ids = NEW_ARRAY(shader->context, IrId, count);
    new_ids[0] = 0;
    for (IrId id = 1; id < count; id++)
        new_ids[id] =
            m->places[id].slot ? next_in_slot[m->places[id].slot]++ : new_ids[m->places[id].twin];

    IrInstrList sorted = shader->spare.instrs;
    sorted.count = 0;
    LIST_RESERVE(shader->context, sorted, total);
    sorted.count = total;
    sorted.items[0] = m->instrs[0];
    for (IrId id = 1; id < count; id++) {
        if (!m->places[id].slot)
            continue;
        sorted.items[new_ids[id]] = m->instrs[id];
        renumber(&shader->code, &sorted.items[new_ids[id]], new_ids);
    }
    if (shader->has_origins)
        permute_origins(m, new_ids, total);
    shader->spare.instrs = shader->code.instrs;
    shader->code.instrs = sorted;
    shader->code.uses = NULL;
}

void opt_motion(IrShader *shader)
{
    const IrInstrList *instrs = &shader->code.instrs;
    if (shader->switches->off[SWITCH_MOTION] || !ir_has_control(&shader->code))
        return;
    IrUseSpan *edge_uses = ir_find_edge_uses(shader);
    Motion m = {.shader = shader,
                .instrs = instrs->items,
                .places = NEW_ARRAY(shader->context, Place, instrs->count),
                .spans = NEW_ARRAY(shader->context, IrUseSpan, instrs->count)};
    memcpy(m.spans, edge_uses, instrs->count * sizeof *m.spans);
    for (IrId id = 1; id < instrs->count; id++)
        ir_note_uses(m.spans, &instrs->items[id], id);
    place_and_hoist(&m);
    sink_all(&m, edge_uses);
    shader->switches->fired[SWITCH_MOTION] += m.moved;
    if (m.moved)
        permute(&m);
}
