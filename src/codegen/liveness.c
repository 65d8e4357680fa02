/* Liveness for each register file, in one backward walk, with a second over each outermost loop.
 *
 * In SSA form, what is live at a loop's header is live all through the loop. So the first walk of a
 * loop learns the headers' sets, and the second adds them at every edge that repeats a loop.
 *
 * A block's set is bounded, so that the cost is never blocks times values. What does not fit could
 * not have had a register anyway. It is banished: it passes from block to block in its spill slot,
 * and is live only from a block's start to its last use there.
 */
#include "codegen/mir.h"

enum { MOST_LIVE_ON_ENTRY = 2 * MIR_MAX_REGISTERS };

/* A temporary joins `members` at most once in a block, and stays listed when it dies. */
typedef struct {
    Mir *mir;
    MirFile file;
    MirGraph *graph;
    MirTemp *members;
    bool *is_live; /* by temporary */
    uint32_t count, pressure;
} Liveness;

static inline void add_all(Liveness *l, const MirTemp *temps, uint32_t count)
{
    bool *is_live = l->is_live;
    MirTemp *next = l->members + l->count;
    for (const MirTemp *temp = temps; temp < temps + count; temp++) {
        *next = *temp;
        next += !is_live[*temp];
        is_live[*temp] = true;
    }
    l->count = (uint32_t)(next - l->members);
}

static void add_live_in(Liveness *l, uint32_t block)
{
    const MirNode *node = mir_node(l->mir, l->file, block);
    add_all(l, l->graph->live.items + node->first_live, node->live_count);
}

static void add_edge(Liveness *l, const MirEdge *edge)
{
    add_live_in(l, edge->to);
    add_all(l, l->graph->sources.items + edge->first_source,
            mir_node(l->mir, l->file, edge->to)->phi_count);
}

/* Both files go in one walk, as most of the cost is in visiting the operands. Their two counts
 * share a word, so that neither has to be looked up. */
typedef uint64_t Counts;

static inline Counts one_of(MirFile file)
{
    return (Counts)1 << 32 * file;
}

static inline uint32_t count_of(Counts counts, MirFile file)
{
    return (uint32_t)(counts >> 32 * file);
}

static void walk_instrs(Liveness sets[MIR_FILE_COUNT], const MirBlock *block)
{
    const Mir *mir = sets->mir;
    MirSpan *spans = mir->spans;
    bool *is_live = sets->is_live;
    MirTemp *joining[MIR_FILE_COUNT] = {sets[0].members + sets[0].count,
                                        sets[1].members + sets[1].count};
    Counts live = sets[0].count * one_of(0) + sets[1].count * one_of(1);
    const uint32_t block_end = block->end;
    MirInstr *instr = mir->instrs.items + block_end;
    for (uint32_t position = block_end; position-- > block->first;) {
        MirOperand *operand = mir_operands(mir, --instr);
        const MirOperand *uses = operand + instr->def_count;
        const MirOperand *end = operand + instr->operand_count;
        Counts after = live;
        for (; operand < uses; operand++) {
            if (operand->kind == MIR_RAW)
                continue;
            MirTemp temp = operand->value;
            spans[temp].born = position;
            operand->flags &= ~MIR_LAST_USE;
            if (is_live[temp]) {
                is_live[temp] = false;
                live -= one_of(operand->kind);
            } else if (!mir->temps.items[temp].is_banished) {
                operand->flags |= MIR_LAST_USE;
                after += one_of(operand->kind);
                spans[temp].dies = position + 1;
            }
        }
        for (; operand < end; operand++) {
            MirTemp temp = operand->value;
            MirFile file = operand->kind;
            if (operand->kind == MIR_RAW || is_live[temp]) {
                operand->flags &= ~MIR_LAST_USE;
                continue;
            }
            operand->flags |= MIR_LAST_USE;
            is_live[temp] = true;
            *joining[file]++ = temp;
            live += one_of(file);
            if (spans[temp].dies < block_end)
                spans[temp].dies = position;
        }
        for (MirFile file = 0; file < MIR_FILE_COUNT; file++) {
            uint32_t pressure = max_u32(count_of(after, file), count_of(live, file));
            instr->pressure[file] = min_u32(pressure, UINT16_MAX);
            sets[file].pressure = max_u32(sets[file].pressure, pressure);
        }
    }
    for (MirFile file = 0; file < MIR_FILE_COUNT; file++)
        sets[file].count = (uint32_t)(joining[file] - sets[file].members);
}

static void leave_block(Liveness *l, const MirBlock *block)
{
    const MirNode *node = &block->nodes[l->file];
    for (unsigned i = 0; i < 2 && node->out[i]; i++)
        add_edge(l, &l->graph->edges.items[node->out[i]]);
    MirSpan *spans = l->mir->spans;
    for (uint32_t i = 0; i < l->count; i++)
        spans[l->members[i]].dies = max_u32(spans[l->members[i]].dies, block->end);
    l->pressure = l->count;
}

static void enter_block(Liveness *l, MirBlock *block)
{
    MirNode *node = &block->nodes[l->file];
    for (uint32_t i = 0; i < node->phi_count; i++) {
        MirTemp phi = l->graph->phis.items[node->first_phi + i].temp;
        l->is_live[phi] = false;
        l->mir->spans[phi].born = block->first;
    }
    node->pressure = l->pressure;
    l->graph->pressure = max_u32(l->graph->pressure, l->pressure);
}

/* Leaves the block's live values in the sets. */
static void walk_block(Liveness sets[MIR_FILE_COUNT], uint32_t index)
{
    MirBlock *block = &sets->mir->blocks.items[index];
    for (MirFile file = 0; file < MIR_FILE_COUNT; file++)
        leave_block(&sets[file], block);
    walk_instrs(sets, block);
    for (MirFile file = 0; file < MIR_FILE_COUNT; file++)
        enter_block(&sets[file], block);
}

static void clear(Liveness *l)
{
    bool *is_live = l->is_live;
    for (const MirTemp *temp = l->members, *end = temp + l->count; temp < end; temp++)
        is_live[*temp] = false;
    l->count = 0;
}

static void forget_dead(Liveness *l)
{
    MirTemp *kept = l->members;
    for (const MirTemp *temp = l->members, *end = temp + l->count; temp < end; temp++)
        if (l->is_live[*temp])
            *kept++ = *temp;
    l->count = (uint32_t)(kept - l->members);
}

static void drop_banished(Liveness *l)
{
    for (uint32_t i = 0; i < l->count; i++)
        l->is_live[l->members[i]] = !l->mir->temps.items[l->members[i]].is_banished;
    forget_dead(l);
}

/* The first members joined the set first, so their uses tend to be the furthest off. */
static void bound_set(Liveness *l)
{
    drop_banished(l);
    if (l->count <= MOST_LIVE_ON_ENTRY)
        return;
    for (uint32_t i = 0; i < l->count - MOST_LIVE_ON_ENTRY; i++)
        l->mir->temps.items[l->members[i]].is_banished = true;
    l->graph->has_banished = true;
    drop_banished(l);
}

/* Empties the set into the block's. */
static void record_live_in(Liveness *l, uint32_t index)
{
    MirNode *node = &l->mir->blocks.items[index].nodes[l->file];
    forget_dead(l);
    if (l->count > MOST_LIVE_ON_ENTRY || l->graph->has_banished)
        bound_set(l);
    WordList *live = &l->graph->live;
    LIST_RESERVE(l->mir->context, *live, l->count);
    node->first_live = live->count;
    node->live_count = l->count;
    memcpy(live->items + live->count, l->members, l->count * sizeof *l->members);
    live->count += l->count;
    clear(l);
}

static bool is_reached(const Liveness *l, uint32_t index)
{
    return !index || mir_node(l->mir, l->file, index)->first_in;
}

static void visit_block(Liveness sets[MIR_FILE_COUNT], uint32_t index)
{
    walk_block(sets, index);
    for (MirFile file = 0; file < MIR_FILE_COUNT; file++)
        record_live_in(&sets[file], index);
}

/* Walks the outermost loop that ends with this block, and returns its header. */
static uint32_t survey_loop(Liveness sets[MIR_FILE_COUNT], uint32_t last)
{
    const Mir *mir = sets->mir;
    uint32_t header = last + 1;
    do
        visit_block(sets, --header);
    while (!mir_is_loop_header(mir, header) || mir->blocks.items[header].outer_loop);
    for (uint32_t inner = header + 1; inner <= last; inner++) {
        for (Liveness *l = sets; l < sets + MIR_FILE_COUNT && mir_is_loop_header(mir, inner); l++) {
            if (!is_reached(l, inner))
                continue;
            add_live_in(l, mir->blocks.items[inner].outer_loop);
            add_live_in(l, inner);
            record_live_in(l, inner);
        }
    }
    return header;
}

static Liveness liveness_of(Mir *mir, MirFile file)
{
    return (Liveness){mir, file, &mir->graphs[file],
                      mir->live_members + (size_t)file * mir->temps.count, .is_live = mir->is_live};
}

void mir_find_liveness(Mir *mir)
{
    mir->spans = NEW_ZEROED(mir->context, MirSpan, mir->temps.count);
    mir->live_members = NEW_ARRAY(mir->context, MirTemp, (size_t)MIR_FILE_COUNT * mir->temps.count);
    mir->is_live = NEW_ZEROED(mir->context, bool, mir->temps.count);
    mir->is_live[0] = true; /* the undefined value never joins a set */
    Liveness sets[] = {liveness_of(mir, MIR_SCALAR), liveness_of(mir, MIR_VECTOR)};
    for (MirFile file = 0; file < MIR_FILE_COUNT; file++)
        LIST_RESERVE(mir->context, mir->graphs[file].live, 16 * (size_t)mir->blocks.count);
    uint32_t surveyed = mir->blocks.count;
    for (uint32_t index = mir->blocks.count; index--;) {
        if (index < surveyed && mir->blocks.items[index].loop)
            surveyed = survey_loop(sets, index);
        visit_block(sets, index);
    }
}

void mir_update_liveness(Mir *mir, uint32_t block)
{
    Liveness sets[] = {liveness_of(mir, MIR_SCALAR), liveness_of(mir, MIR_VECTOR)};
    walk_block(sets, block);
    for (MirFile file = 0; file < MIR_FILE_COUNT; file++)
        clear(&sets[file]);
}
