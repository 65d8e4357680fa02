/* Chooses what to spill, and where it goes.
 *
 * A value is stored once, where it is defined, so giving up its register later costs nothing. The
 * victim is the value whose next use is furthest off, and a loop's edge counts as a long way.
 */
#include "codegen/allocator.h"

#include <stdlib.h>

enum { BEYOND_LOOP = 1 << 26 };

bool spill_raise_limit(Allocator *a)
{
    if (a->open_limit == a->registers->limit)
        return false;
    a->open_limit = min_u32(a->open_limit + a->registers->step, a->registers->limit);
    a->open = set_both(set_below(a->open_limit), &a->registers->usable);
    return true;
}

/* ---- Next uses ---- */

/* Counts a use, or, once the positions have room, stores it. */
static void record_use(Allocator *a, MirTemp temp, uint32_t position)
{
    if (a->use_positions)
        a->use_positions[a->first_use[temp + 1]++] = position;
    else
        a->first_use[temp + 2]++;
}

static void record_uses(Allocator *a)
{
    const Mir *mir = a->mir;
    for (const MirBlock *block = mir->blocks.items; block <= &LIST_LAST(mir->blocks); block++) {
        for (uint32_t i = block->first; i < block->end; i++) {
            const MirInstr *instr = &mir->instrs.items[i];
            const MirOperand *operands = mir_operands(mir, instr);
            for (unsigned k = instr->def_count; k < instr->operand_count; k++)
                if (operands[k].kind == a->file)
                    record_use(a, operands[k].value, i);
        }
        for (unsigned k = 0; k < 2 && block->nodes[a->file].out[k]; k++) {
            const MirEdge *edge = &a->graph->edges.items[block->nodes[a->file].out[k]];
            for (uint32_t i = 0; i < mir_node(mir, a->file, edge->to)->phi_count; i++)
                record_use(a, a->graph->sources.items[edge->first_source + i], block->end);
        }
    }
}

static void index_uses(Allocator *a)
{
    uint32_t count = a->mir->temps.count;
    a->first_use = NEW_ZEROED(a->mir->context, uint32_t, count + 2);
    record_uses(a);
    for (uint32_t i = 1; i < count + 2; i++)
        a->first_use[i] += a->first_use[i - 1];
    a->use_positions = NEW_ARRAY(a->mir->context, uint32_t, a->first_use[count + 1]);
    record_uses(a);
}

static uint32_t next_use(const Allocator *a, MirTemp temp)
{
    const uint32_t *first = a->use_positions + a->first_use[temp];
    const uint32_t *end = a->use_positions + a->first_use[temp + 1];
    const uint32_t *next = first;
    for (const uint32_t *high = end; next < high;) {
        const uint32_t *middle = next + (high - next) / 2;
        if (*middle < a->position)
            next = middle + 1;
        else
            high = middle;
    }
    uint32_t position = next < end ? *next : BEYOND_LOOP;
    const MirBlock *blocks = a->mir->blocks.items;
    uint32_t loop = blocks[a->block].loop;
    if (!loop)
        return position;
    uint32_t loop_end = blocks[blocks[loop].loop_end - 1].end;
    if (position <= loop_end)
        return position;
    bool on_next_turn = next > first && next[-1] >= blocks[loop].first;
    return on_next_turn ? loop_end + next[-1] - blocks[loop].first : BEYOND_LOOP + position;
}

/* ---- Victims ---- */

static void send_to_memory(Allocator *a, MirTemp temp)
{
    MirTempInfo *info = &a->mir->temps.items[temp];
    a->home[temp] = MIR_IN_MEMORY;
    a->has_evicted = true;
    if (!info->is_constant && !info->slot) {
        info->slot = 1;
        *LIST_ADD(a->mir->context, a->spilled) = temp;
    }
}

void spill_register(Allocator *a, unsigned reg)
{
    set_add(&a->free, reg);
    send_to_memory(a, a->holder[reg]);
}

void spill_banished(Allocator *a)
{
    const Mir *mir = a->mir;
    const MirBlock *block = &mir->blocks.items[a->block];
    const MirPhi *phis = a->graph->phis.items + block->nodes[a->file].first_phi;
    for (uint32_t i = 0; i < block->nodes[a->file].phi_count; i++)
        if (mir->temps.items[phis[i].temp].is_banished)
            send_to_memory(a, phis[i].temp);
    for (uint32_t i = block->first; i < block->end; i++) {
        const MirOperand *operands = mir_operands(mir, &mir->instrs.items[i]);
        for (unsigned k = 0; k < mir->instrs.items[i].operand_count; k++)
            if (operands[k].kind == a->file && mir->temps.items[operands[k].value].is_banished)
                send_to_memory(a, operands[k].value);
    }
}

bool spill_furthest(Allocator *a)
{
    if (!a->first_use)
        index_uses(a);
    RegisterSet held = set_without(set_without(a->open, &a->free), &a->locked);
    unsigned victim = NO_REGISTER;
    uint64_t furthest = 0;
    FOR_EACH_REGISTER (reg, &held) {
        /* A constant comes back for one cheap instruction. */
        uint64_t distance = next_use(a, a->holder[reg]) - a->position;
        distance *= a->mir->temps.items[a->holder[reg]].is_constant ? 8 : 1;
        if (distance >= furthest) {
            furthest = distance;
            victim = reg;
        }
    }
    if (victim != NO_REGISTER)
        spill_register(a, victim);
    return victim != NO_REGISTER;
}

/* What a loop has no room for leaves before it, or it would come back on every turn. */
void spill_before_loop(Allocator *a)
{
    RegisterSet all = set_both(set_below(a->registers->limit), &a->registers->usable);
    uint32_t room = set_count(&all);
    if (a->graph->pressure <= room)
        return;
    uint32_t pressure = 0;
    for (uint32_t block = a->block; block < a->mir->blocks.items[a->block].loop_end; block++)
        pressure = max_u32(pressure, mir_node(a->mir, a->file, block)->pressure);
    const MirNode *header = mir_node(a->mir, a->file, a->block);
    RegisterSet held = set_without(all, &a->free);
    uint32_t in_memory = header->live_count + header->phi_count - set_count(&held);
    while (pressure > room + in_memory++ && spill_furthest(a))
        continue;
}

/* ---- Slots ---- */

typedef struct {
    uint32_t start, end;
    MirTemp temp;
} Interval;

/* No live set shows that a banished value is needed again on a loop's next turn, so it keeps its
 * slot up to `horizon`, the end of the outermost loop. */
static void cover(const Allocator *a, Interval *intervals, MirTemp temp, uint32_t position,
                  uint32_t horizon)
{
    const MirTempInfo *info = &a->mir->temps.items[temp];
    if (!info->slot)
        return;
    Interval *interval = &intervals[info->slot - 1];
    interval->start = min_u32(interval->start, position);
    interval->end = max_u32(interval->end, max_u32(position, info->is_banished ? horizon : 0));
}

static void cover_edge(const Allocator *a, Interval *intervals, const MirEdge *edge,
                       uint32_t horizon)
{
    const MirGraph *graph = a->graph;
    const MirNode *node = mir_node(a->mir, a->file, edge->to);
    uint32_t leaving = a->mir->blocks.items[edge->from].end;
    for (uint32_t i = 0; i < node->live_count; i++)
        cover(a, intervals, graph->live.items[node->first_live + i], leaving, horizon);
    for (uint32_t i = 0; i < node->phi_count; i++) {
        cover(a, intervals, graph->sources.items[edge->first_source + i], leaving, horizon);
        cover(a, intervals, graph->phis.items[node->first_phi + i].temp, leaving, horizon);
    }
}

static void measure_intervals(const Allocator *a, Interval *intervals)
{
    const Mir *mir = a->mir;
    uint32_t horizon = 0;
    for (uint32_t index = 0; index < mir->blocks.count; index++) {
        const MirBlock *block = &mir->blocks.items[index];
        if (mir_is_loop_header(mir, index) && !block->outer_loop)
            horizon = mir->blocks.items[block->loop_end - 1].end;
        for (uint32_t i = block->first; i < block->end; i++) {
            const MirOperand *operands = mir_operands(mir, &mir->instrs.items[i]);
            for (unsigned k = 0; k < mir->instrs.items[i].operand_count; k++)
                if (operands[k].kind == a->file)
                    cover(a, intervals, operands[k].value, i, horizon);
        }
        const uint32_t *out = block->nodes[a->file].out;
        for (unsigned k = 0; k < 2 && out[k]; k++)
            cover_edge(a, intervals, &a->graph->edges.items[out[k]], horizon);
    }
}

static int by_start(const void *left, const void *right)
{
    const Interval *a = left;
    const Interval *b = right;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                                : (a->temp > b->temp) - (a->temp < b->temp);
}

static int by_end(const void *left, const void *right)
{
    const Interval *a = left;
    const Interval *b = right;
    return a->end != b->end ? (a->end > b->end) - (a->end < b->end) : by_start(left, right);
}

/* Values whose spans in program order do not meet share a slot. */
void spill_assign_slots(Allocator *a)
{
    Context *context = a->mir->context;
    MirTempInfo *temps = a->mir->temps.items;
    uint32_t count = a->spilled.count;
    Interval *starting = NEW_ARRAY(context, Interval, count);
    for (uint32_t i = 0; i < count; i++) {
        starting[i] = (Interval){UINT32_MAX, 0, a->spilled.items[i]};
        temps[starting[i].temp].slot = i + 1;
    }
    measure_intervals(a, starting);
    Interval *ending =
        memcpy(NEW_ARRAY(context, Interval, count), starting, count * sizeof *ending);
    qsort(starting, count, sizeof *starting, by_start);
    qsort(ending, count, sizeof *ending, by_end);

    for (uint32_t i = 0, ended = 0; i < count; i++)
        temps[starting[i].temp].slot = ending[ended].end < starting[i].start
                                           ? temps[ending[ended++].temp].slot
                                           : ++a->graph->slots;
    if (a->spare)
        temps[a->spare].slot = ++a->graph->slots;
    a->graph->spills = count;
}
