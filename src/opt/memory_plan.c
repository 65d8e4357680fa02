/* Plans one run of straight-line code at a time. Loads move up and stores move down, each no
 * further than its `limit`: the nearest access that may touch the same bytes, if one of the two
 * writes. The search for it looks at a bounded number of accesses.
 *
 * No merged access reaches past the last byte that the program asked for.
 */
#include "opt/memory_plan.h"

#include "ir/divergence.h"
#include "ir/known.h"
#include "opt/address.h"

#include <stdlib.h>

enum { SEARCH_WINDOW = 64, LOOK_AHEAD = 48, STREAM_BUCKETS = 64, BUCKET_DEPTH = 8 };

typedef struct {
    IrId id, limit;
    uint32_t stream;
    uint32_t next;      /* in its stream, plus one */
    int64_t start, end; /* the bytes that matter, from the stream's base */
    uint8_t skipped;    /* the bytes of a load before `start` */
    uint8_t bits, align;
    bool writes, fixed; /* fixed: it happens as written, and nothing of its kind passes it */
    bool settled;       /* its fate is decided */
} Access;

typedef struct {
    Stream key;
    uint32_t first, last; /* accesses, plus one */
    uint32_t next;        /* in its bucket, plus one */
} StreamEntry;

typedef struct {
    IrShader *shader;
    IrInstr *instrs;
    MemoryPlan plan;
    bool knows_divergence;
    /* Of the run at hand */
    LIST(Access) accesses;
    LIST(StreamEntry) streams;
    uint32_t buckets[STREAM_BUCKETS];
    LIST(Access *) writes, sorted;
} Planner;

/* ---- Collecting ---- */

static uint32_t find_stream(Planner *p, const Stream *key)
{
    LIST_RESERVE(p->shader->context, p->streams, 1);
    uint32_t hash = key->object;
    for (unsigned i = 0; i < key->term_count; i++)
        hash = (hash + key->terms[i].value) * 0x9e3779b1;
    uint32_t *bucket = &p->buckets[(hash >> IR_REF_ID_SHIFT) % STREAM_BUCKETS];
    uint32_t at = *bucket;
    for (unsigned depth = 0; at && depth < BUCKET_DEPTH; depth++) {
        if (!memcmp(&p->streams.items[at - 1].key, key, sizeof *key))
            return at - 1;
        at = p->streams.items[at - 1].next;
    }
    p->streams.items[p->streams.count++] = (StreamEntry){.key = *key, .next = *bucket};
    *bucket = p->streams.count;
    return *bucket - 1;
}

static unsigned align_at(unsigned align, int64_t distance)
{
    return 1U << lowest_bit((uint64_t)distance | align);
}

static void add_access(Planner *p, IrId id)
{
    IrInstr *instr = &p->instrs[id];
    Stream key;
    int64_t offset = opt_split_address(p->shader, instr, &key);
    instr->access.align = max_u32(instr->access.align, align_at(key.align, offset));

    unsigned used = instr->op == IR_LOAD && instr->components > 1 ? p->plan.steps[id].used : 0;
    used = p->plan.steps[id].used = used ? used : low_mask(instr->components);
    unsigned skipped = lowest_bit(used) * instr->bits / 8;
    unsigned end = (highest_bit(used) + 1) * instr->bits / 8;
    /* A ragged or less aligned access could take more instructions than the whole. */
    if (end - skipped > instr->bits / 8U) {
        bool needs_align = key.space == IR_SPACE_SHARED && end - skipped > 8;
        skipped = needs_align ? 0 : skipped & ~3U;
        end = min_u32(round_up(end, 4), instr->components * instr->bits / 8);
    }
    bool is_far = offset < -(1 << 30) || offset > 1 << 30; /* distances might wrap */
    Access access = {.id = id,
                     .stream = find_stream(p, &key),
                     .start = (is_far ? 0 : offset) + skipped,
                     .end = (is_far ? 0 : offset) + end,
                     .skipped = skipped,
                     .bits = instr->bits,
                     .align = align_at(instr->access.align, skipped),
                     .writes = instr->op != IR_LOAD,
                     .fixed = (instr->op != IR_LOAD && instr->op != IR_STORE) ||
                              instr->components > 4 || is_far ||
                              key.flags & (IR_ACCESS_VOLATILE | IR_ACCESS_COHERENT)};
    *LIST_ADD(p->shader->context, p->accesses) = access;
    StreamEntry *stream = &p->streams.items[access.stream];
    *(stream->last ? &p->accesses.items[stream->last - 1].next : &stream->first) =
        p->accesses.count;
    stream->last = p->accesses.count;
}

/* ---- Order ---- */

static const Stream *stream_of(const Planner *p, const Access *access)
{
    return &p->streams.items[access->stream].key;
}

static bool may_alias(const Planner *p, const Access *a, const Access *b)
{
    const Stream *x = stream_of(p, a);
    const Stream *y = stream_of(p, b);
    if ((x->flags | y->flags) & IR_ACCESS_READ_ONLY)
        return false;
    if (a->fixed || b->fixed)
        return (x->space == IR_SPACE_PRIVATE) == (y->space == IR_SPACE_PRIVATE);
    if (x == y)
        return a->start < b->end && b->start < a->end;
    if (x->space <= IR_SPACE_GLOBAL || x->space != y->space)
        return x->space <= IR_SPACE_GLOBAL && y->space <= IR_SPACE_GLOBAL;
    return x->object == y->object ||
           (x->space == IR_SPACE_SHARED && (!ir_pooled(p->shader, x->object)->constant ||
                                            !ir_pooled(p->shader, y->object)->constant));
}

static bool covers(const Access *outer, const Access *inner)
{
    return outer->stream == inner->stream && !outer->fixed && outer->start <= inner->start &&
           inner->end <= outer->end;
}

static void settle(Planner *p, Access *access, MemoryFate fate, uint32_t source, int64_t base)
{
    MemoryStep *step = &p->plan.steps[access->id];
    step->fate = fate;
    step->source = source;
    step->position = (int8_t)(access->start - access->skipped - base);
    access->settled = true;
    /* A swizzle cannot leave its group of four. */
    p->plan.builds_values |= fate != MEMORY_MERGED || access->writes || access->bits != 32 ||
                             (access->start - base) / 16 != (access->end - base - 1) / 16;
}

/* Whether the components of `part` each lie within one of `bits`, or are made of whole ones. */
static bool lines_up(const Access *part, int64_t base, unsigned bits)
{
    return (part->start - base) % (min_u32(part->bits, bits) / 8) == 0;
}

static void limit_load(Planner *p, Access *load, bool may_forward)
{
    load->limit = 0;
    if (stream_of(p, load)->flags & IR_ACCESS_READ_ONLY)
        return;
    for (uint32_t back = 1; back <= p->writes.count && !load->limit; back++) {
        const Access *write = p->writes.items[p->writes.count - back];
        if (back < SEARCH_WINDOW && !may_alias(p, load, write))
            continue;
        load->limit = write->id;
        if (may_forward && covers(write, load) && write->bits >= load->bits &&
            lines_up(load, write->start, write->bits)) {
            settle(p, load, MEMORY_FORWARDED, write->id, write->start);
            p->plan.changes++;
        }
    }
}

static void limit_loads(Planner *p, bool may_forward)
{
    p->writes.count = 0;
    for (Access *a = p->accesses.items; a < p->accesses.items + p->accesses.count; a++) {
        if (a->settled)
            continue;
        if (a->writes || a->fixed)
            *LIST_ADD(p->shader->context, p->writes) = a;
        else
            limit_load(p, a, may_forward);
    }
}

static void limit_store(Planner *p, Access *store)
{
    const Access *end = p->accesses.items + p->accesses.count;
    const Access *later = store + 1;
    while (later < end && later - store < SEARCH_WINDOW &&
           (later->settled || !may_alias(p, store, later)))
        later++;
    store->limit = later < end ? later->id : UINT32_MAX;
    /* Part of a wider store may be out of bounds, and take the rest with it. */
    if (later < end && later->writes && covers(later, store) &&
        (later->bits <= store->bits || stream_of(p, store)->space != IR_SPACE_BUFFER)) {
        settle(p, store, MEMORY_DEAD, 0, store->start);
        p->plan.changes++;
    }
}

/* ---- Merging ---- */

/* Beyond 16 bytes, an address that wraps would take accesses in bounds out of them. */
static bool may_wrap(const Planner *p, const IrInstr *load, uint32_t offset)
{
    IrKnown address = ir_known_of(ir_definition(p->shader, &p->shader->code, load->src[0]));
    return (address.possible | offset) & (p->shader->target->max_uniform_load_bytes - 1U) &&
           (uint64_t)address.max + offset > INT32_MAX;
}

static bool may_be_wide(Planner *p, const Access *first)
{
    const IrInstr *load = &p->instrs[first->id];
    const IrCode *code = &p->shader->code;
    if (load->op != IR_LOAD || load->access.flags != IR_ACCESS_READ_ONLY || first->align < 4)
        return false;
    if (load->access.space == IR_SPACE_BUFFER
            ? may_wrap(p, load, load->access.offset + first->skipped)
            : load->access.space != IR_SPACE_GLOBAL || p->shader->target->has_surfaces)
        return false;
    if (!p->knows_divergence && !(ir_is_constant(load->src[0]) && ir_is_constant(load->src[1]))) {
        ir_analyse_divergence(p->shader);
        p->knows_divergence = true;
    }
    return ir_is_uniform(code, load->src[0]) && ir_is_uniform(code, load->src[1]);
}

static unsigned widest_access(Planner *p, const Access *first)
{
    const IrTarget *target = p->shader->target;
    if (first->align < 4)
        return target->has_unaligned_words && stream_of(p, first)->space == IR_SPACE_GLOBAL ? 4 : 0;
    if (stream_of(p, first)->space == IR_SPACE_SHARED)
        return min_u32(target->max_access_bytes, target->shared_units_per_access * first->align);
    return may_be_wide(p, first) ? target->max_uniform_load_bytes : target->max_access_bytes;
}

typedef struct {
    Access *members[LOOK_AHEAD];
    unsigned count;
    int64_t end;
    IrId earliest, latest, limit;
} Group;

static bool may_join(const Group *group, const Access *next)
{
    if (next->writes)
        return next->start == group->end &&
               max_u32(group->latest, next->id) < min_u32(group->limit, next->limit);
    return max_u32(group->limit, next->limit) < min_u32(group->earliest, next->id);
}

static void join(Group *group, Access *next)
{
    group->members[group->count++] = next;
    group->end = next->end > group->end ? next->end : group->end;
    group->earliest = min_u32(group->earliest, next->id);
    group->latest = max_u32(group->latest, next->id);
    group->limit = (next->writes ? min_u32 : max_u32)(group->limit, next->limit);
}

/* Gathers what fits in `bytes` from the first of `sorted`, and ends on a whole unit. */
static void gather(Group *group, Access **sorted, uint32_t count, unsigned bytes, unsigned bits)
{
    Access *first = sorted[0];
    group->members[0] = first;
    group->count = 1;
    group->end = first->end;
    group->earliest = group->latest = first->id;
    group->limit = first->limit;
    unsigned whole = 1;
    for (uint32_t i = 1; i < min_u32(count, LOOK_AHEAD); i++) {
        Access *next = sorted[i];
        if (next->start - first->start >= bytes)
            break;
        if (next->settled || next->end - first->start > bytes ||
            !lines_up(next, first->start, bits) || !may_join(group, next))
            continue;
        join(group, next);
        if ((group->end - first->start) % (bits / 8) == 0)
            whole = group->count;
    }
    group->count = whole;
}

static void make_chunk(Planner *p, Access *const *members, unsigned count, unsigned bits)
{
    Access *leader = members[0];
    Access whole = *leader;
    MemoryChunk chunk = {.bits = bits, .align = leader->align};
    for (unsigned i = 0; i < count; i++) {
        Access *member = members[i];
        settle(p, member, MEMORY_MERGED, p->plan.chunks.count, whole.start);
        p->plan.steps[member->id].next_member = chunk.first_member;
        chunk.first_member = member->id;
        whole.end = member->end > whole.end ? member->end : whole.end;
        if (member->writes ? member->id > leader->id : member->id < leader->id)
            leader = member;
    }
    p->plan.builds_values |=
        (uint64_t)p->instrs[leader->id].access.offset - p->plan.steps[leader->id].position >
        UINT32_MAX;
    chunk.leader = leader->id;
    chunk.components = (whole.end - whole.start) / (bits / 8);
    *LIST_ADD(p->shader->context, p->plan.chunks) = chunk;
    p->plan.changes += max_u32(1, count - 1);
    /* To the loads, the last store now stands for all. */
    leader->start = whole.start;
    leader->end = whole.end;
    leader->settled = !leader->writes;
}

static void merge_from(Planner *p, Access **sorted, uint32_t count)
{
    const Access *first = sorted[0];
    unsigned own_bytes = first->end - first->start;
    unsigned bits = 32;
    Group group;
    gather(&group, sorted, count, count > 1 ? widest_access(p, first) : 0, bits);
    if (group.count == 1 && !first->writes) {
        bits = first->bits;
        gather(&group, sorted, count, own_bytes, bits);
    }
    if (group.count > 1 || own_bytes < p->instrs[first->id].components * first->bits / 8)
        make_chunk(p, group.members, group.count, bits);
}

static int compare_accesses(const void *left, const void *right)
{
    const Access *a = *(Access *const *)left;
    const Access *b = *(Access *const *)right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return a->id < b->id ? -1 : 1;
}

static void merge_stream(Planner *p, const StreamEntry *stream, bool writes)
{
    bool in_order = true;
    p->sorted.count = 0;
    for (uint32_t at = stream->first; at; at = p->accesses.items[at - 1].next) {
        Access *access = &p->accesses.items[at - 1];
        if (access->writes != writes || access->fixed || access->settled)
            continue;
        in_order &= !p->sorted.count || LIST_LAST(p->sorted)->start <= access->start;
        *LIST_ADD(p->shader->context, p->sorted) = access;
    }
    if (!in_order)
        qsort(p->sorted.items, p->sorted.count, sizeof(Access *), compare_accesses);
    for (uint32_t i = 0; i < p->sorted.count; i++) {
        Access *access = p->sorted.items[i];
        if (p->plan.steps[access->id].fate == MEMORY_KEPT)
            merge_from(p, p->sorted.items + i, p->sorted.count - i);
    }
}

static void plan_run(Planner *p)
{
    limit_loads(p, true);
    uint32_t chunks = p->plan.chunks.count;
    if (p->writes.count > 1) {
        for (uint32_t i = 0; i < p->writes.count; i++)
            if (!p->writes.items[i]->fixed)
                limit_store(p, p->writes.items[i]);
        for (uint32_t i = 0; i < p->streams.count; i++)
            merge_stream(p, &p->streams.items[i], true);
    }
    if (p->plan.chunks.count > chunks)
        limit_loads(p, false);
    for (uint32_t i = 0; i < p->streams.count; i++)
        merge_stream(p, &p->streams.items[i], false);
    p->accesses.count = p->streams.count = 0;
    memset(p->buckets, 0, sizeof p->buckets);
}

static void find_used_components(Planner *p, const uint32_t *uses)
{
    const IrCode *code = &p->shader->code;
    for (IrId id = 1; id < code->instrs.count; id++) {
        const IrInstr *instr = &p->instrs[id];
        const IrRef *sources = ir_sources(code, instr);
        bool is_scalar = ir_is_scalar(instr);
        for (uint32_t i = 0, count = uses[id] ? instr->source_count : 0; i < count; i++) {
            unsigned used = 1U << (sources[i] & 15);
            for (unsigned lane = is_scalar ? 1 : ir_source_components(instr, i); --lane;)
                used |= 1U << ir_swizzle(sources[i], lane);
            p->plan.steps[ir_id(sources[i])].used |= used;
        }
    }
}

MemoryPlan opt_plan_memory(IrShader *shader, const uint32_t *uses, PushedBuffers pushed)
{
    uint32_t count = shader->code.instrs.count;
    Planner p = {.shader = shader,
                 .instrs = shader->code.instrs.items,
                 .plan.steps = NEW_ZEROED(shader->context, MemoryStep, count)};
    bool knows_components = false;
    for (IrId id = 1; id < count; id++) {
        const IrInstr *instr = &p.instrs[id];
        if (!ir_op_is(instr->op, IR_IS_MEMORY)) {
            if (p.accesses.count &&
                (ir_op_is(instr->op, IR_IS_CONTROL | IR_IS_EFFECT) ||
                 (instr->op == IR_IMAGE_LOAD && instr->image.flags != IR_ACCESS_READ_ONLY)))
                plan_run(&p);
        } else if (uses[id] && opt_reaches_memory(shader, pushed, instr)) {
            if (instr->op == IR_LOAD && instr->components > 1 && !knows_components) {
                find_used_components(&p, uses);
                knows_components = true;
            }
            add_access(&p, id);
        }
    }
    if (p.accesses.count)
        plan_run(&p);
    return p.plan;
}
