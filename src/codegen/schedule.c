/* The code keeps its order, which is a good one for register pressure, with one exception: before
 * an instruction that would wait for a load, every later load that can go is issued too, with the
 * arithmetic that makes its address. The arithmetic comes first, so the loads form one clause.
 *
 * A load can go if memory order allows, if its address needs no load that is still under way, and
 * if its registers fit the budget all the way down to where it stood.
 */
#include "codegen/schedule.h"

enum { LOOKAHEAD_LOADS = 32, LONGEST_SLICE = 24 };
enum { LOADS = MIR_IS_NEAR_LOAD | MIR_IS_FAR_LOAD };

typedef struct {
    uint32_t position;
    uint32_t not_before;               /* where the walk must be before it is worth trying */
    uint16_t pressure[MIR_FILE_COUNT]; /* the most since the load before it */
} Load;

typedef struct {
    uint32_t position; /* of its definition, plus one */
    uint32_t batch;    /* if a load that is issued defines it: odd for a near one */
} Origin;

typedef struct {
    bool issued, flag_is_live; /* before it */
    bool in_slice;
    uint8_t held[MIR_FILE_COUNT]; /* registers that it takes early */
} Item;

typedef struct {
    Mir *mir;
    const uint32_t *budgets;
    const MirInstr *instrs; /* the old order */
    MirInstr *out;
    Item *items;
    Origin *origins; /* by temporary */
    uint32_t first, cursor;
    LIST(Load) loads;
    uint32_t next_load;
    uint32_t batches[2]; /* the open one, of near and of far loads */
    unsigned under_way;  /* the kinds of load that those hold */
    uint32_t held[MIR_FILE_COUNT], refill_at;
    uint32_t slice[LONGEST_SLICE], slice_size, slice_visits;
    uint32_t blocker;
} Scheduler;

/* The kind of load that is under way for a value, if any. */
static inline unsigned awaits(const Scheduler *s, MirTemp temp)
{
    uint32_t batch = s->origins[temp].batch;
    return batch == s->batches[0] ? MIR_IS_NEAR_LOAD : batch == s->batches[1] ? MIR_IS_FAR_LOAD : 0;
}

static void close_batches(Scheduler *s, unsigned kinds)
{
    s->batches[0] += kinds & MIR_IS_NEAR_LOAD ? 2 : 0;
    s->batches[1] += kinds & MIR_IS_FAR_LOAD ? 2 : 0;
    s->under_way &= ~kinds;
}

static void issue(Scheduler *s, uint32_t position)
{
    const MirInstr *instr = &s->instrs[position];
    s->items[position].issued = true;
    *s->out++ = *instr;
}

static void start_load(Scheduler *s, uint32_t position)
{
    const MirInstr *instr = &s->instrs[position];
    uint32_t batch = s->batches[!!(instr->traits & MIR_IS_FAR_LOAD)];
    const MirOperand *def = mir_operands(s->mir, instr);
    for (const MirOperand *end = def + instr->def_count; def < end; def++)
        if (def->kind != MIR_RAW)
            s->origins[def->value].batch = batch;
    s->under_way |= instr->traits & LOADS;
}

/* ---- Pulling one load ---- */

static bool can_move(const Scheduler *s, uint32_t position)
{
    unsigned traits = s->instrs[position].traits;
    if (traits & (LOADS | MIR_HAS_EFFECT | MIR_READS_FLAG))
        return false;
    return !(traits & MIR_WRITES_FLAG) ||
           !(s->items[s->cursor].flag_is_live || s->items[position + 1].flag_is_live);
}

/* Lists what the instruction needs that is still to come, each after its own needs. */
static bool find_slice(Scheduler *s, uint32_t position)
{
    const MirInstr *instr = &s->instrs[position];
    const MirOperand *operands = mir_operands(s->mir, instr);
    for (unsigned i = instr->def_count; i < instr->operand_count; i++) {
        if (operands[i].kind == MIR_RAW || s->origins[operands[i].value].position <= s->first)
            continue;
        uint32_t source = s->origins[operands[i].value].position - 1;
        Item *item = &s->items[source];
        s->blocker = source;
        if (awaits(s, operands[i].value))
            return false;
        if (item->issued || item->in_slice)
            continue;
        if (++s->slice_visits >= LONGEST_SLICE || !can_move(s, source) || !find_slice(s, source))
            return false;
        item->in_slice = true;
        s->slice[s->slice_size++] = source;
    }
    return true;
}

/* A value that only the slice uses is dead again by the time that the load is out. */
static void count_held(const Scheduler *s, uint32_t position, uint32_t held[MIR_FILE_COUNT])
{
    const MirInstr *instr = &s->instrs[position];
    const MirOperand *defs = mir_operands(s->mir, instr);
    Item *item = &s->items[position];
    memset(item->held, 0, sizeof item->held);
    for (unsigned i = 0; i < instr->def_count; i++) {
        if (defs[i].kind != MIR_RAW &&
            (instr->traits & LOADS || s->mir->temps.items[defs[i].value].uses > 1)) {
            item->held[defs[i].kind]++;
            held[defs[i].kind]++;
        }
    }
}

typedef enum { PULLED, BLOCKED, FULL } Outcome;

static Outcome pull(Scheduler *s, Load *load, const uint32_t pressure[MIR_FILE_COUNT])
{
    if (s->instrs[load->position].traits & MIR_WRITES_FLAG && s->items[s->cursor].flag_is_live)
        return BLOCKED;
    s->slice_size = s->slice_visits = 0;
    bool found = find_slice(s, load->position);
    uint32_t held[MIR_FILE_COUNT] = {s->held[0], s->held[1]};
    for (uint32_t i = 0; i < s->slice_size; i++) {
        s->items[s->slice[i]].in_slice = false;
        count_held(s, s->slice[i], held);
    }
    if (!found) {
        if (!s->items[s->blocker].issued && !(s->instrs[s->blocker].traits & LOADS))
            load->not_before = s->blocker;
        return BLOCKED;
    }
    count_held(s, load->position, held);
    for (MirFile file = 0; file < MIR_FILE_COUNT; file++)
        if (held[file] > s->held[file] && pressure[file] + held[file] > s->budgets[file])
            return file == MIR_VECTOR ? FULL : BLOCKED;
    memcpy(s->held, held, sizeof held);
    for (uint32_t i = 0; i < s->slice_size; i++)
        issue(s, s->slice[i]);
    s->items[load->position].issued = true;
    start_load(s, load->position);
    return PULLED;
}

static void pull_loads(Scheduler *s)
{
    while (s->next_load < s->loads.count && s->loads.items[s->next_load].position < s->cursor)
        s->next_load++;
    uint32_t pulled[LOOKAHEAD_LOADS];
    uint32_t count = 0;
    uint32_t pressure[MIR_FILE_COUNT] = {0};
    uint32_t end = min_u32(s->loads.count, s->next_load + LOOKAHEAD_LOADS);
    for (Load *load = s->loads.items + s->next_load; load < s->loads.items + end; load++) {
        for (MirFile file = 0; file < MIR_FILE_COUNT; file++)
            pressure[file] = max_u32(pressure[file], load->pressure[file]);
        if (s->items[load->position].issued || load->not_before > s->cursor)
            continue;
        Outcome outcome = pull(s, load, pressure);
        if (outcome == FULL)
            break;
        if (outcome == PULLED)
            pulled[count++] = load->position;
    }
    /* The slow ones first. */
    for (unsigned kind = MIR_IS_FAR_LOAD; kind & LOADS; kind >>= 1)
        for (uint32_t i = 0; i < count; i++)
            if (s->instrs[pulled[i]].traits & kind)
                issue(s, pulled[i]);
    s->refill_at = s->held[MIR_VECTOR] / 2;
    s->mir->switches->fired[SWITCH_SCHEDULE] += count;
}

/* ---- Blocks ---- */

static void survey(Scheduler *s, const MirBlock *block)
{
    uint32_t after_fence = 0;
    uint32_t after_shared = 0;
    uint32_t after_global = 0;
    Load load = {0};
    s->loads.count = s->next_load = 0;
    for (uint32_t i = block->first; i < block->end; i++) {
        const MirInstr *instr = &s->instrs[i];
        const MirOperand *defs = mir_operands(s->mir, instr);
        for (unsigned k = 0; k < instr->def_count; k++)
            if (defs[k].kind != MIR_RAW)
                s->origins[defs[k].value].position = i + 1;
        for (MirFile file = 0; file < MIR_FILE_COUNT; file++)
            load.pressure[file] = max_u32(load.pressure[file], instr->pressure[file]);
        if (instr->traits & LOADS && !(instr->traits & MIR_HAS_EFFECT)) {
            load.position = i;
            load.not_before =
                max_u32(after_fence, max_u32(instr->traits & MIR_READS_SHARED ? after_shared : 0,
                                             instr->traits & MIR_READS_GLOBAL ? after_global : 0));

            *LIST_ADD(s->mir->context, s->loads) = load;
            load = (Load){.pressure = {instr->pressure[0], instr->pressure[1]}};
        }
        after_fence = instr->traits & MIR_IS_FENCE ? i + 1 : after_fence;
        after_shared = instr->traits & MIR_WRITES_SHARED ? i + 1 : after_shared;
        after_global = instr->traits & MIR_WRITES_GLOBAL ? i + 1 : after_global;
    }
    bool flag_is_live = block->branch_reads_flag;
    s->items[block->end] = (Item){.flag_is_live = flag_is_live};
    for (uint32_t i = block->end; i-- > block->first;) {
        unsigned traits = s->instrs[i].traits;
        flag_is_live = traits & MIR_READS_FLAG || (flag_is_live && !(traits & MIR_WRITES_FLAG));
        s->items[i] = (Item){.flag_is_live = flag_is_live};
    }
}

/* The kinds of load that the instruction would wait for. */
static unsigned awaited(const Scheduler *s, const MirInstr *instr)
{
    unsigned kinds = 0;
    const MirOperand *operands = mir_operands(s->mir, instr);
    const MirOperand *end = operands + instr->operand_count;
    for (const MirOperand *use = operands + instr->def_count; use < end; use++)
        if (use->kind != MIR_RAW)
            kinds |= awaits(s, use->value);
    return kinds;
}

static void schedule_block(Scheduler *s, const MirBlock *block)
{
    s->first = block->first;
    close_batches(s, LOADS);
    survey(s, block);
    s->out = s->mir->instrs.items + block->first;
    for (s->cursor = block->first; s->cursor < block->end; s->cursor++) {
        Item *item = &s->items[s->cursor];
        const MirInstr *instr = &s->instrs[s->cursor];
        if (item->issued) {
            for (MirFile file = 0; file < MIR_FILE_COUNT; file++)
                s->held[file] -= item->held[file];
            continue;
        }
        unsigned kinds = s->under_way ? awaited(s, instr) : 0;
        if (kinds || s->held[MIR_VECTOR] < s->refill_at || s->cursor == block->first ||
            instr[-1].traits & (MIR_IS_FENCE | MIR_ORDERS_MEMORY) || instr->traits & LOADS)
            pull_loads(s);
        if (kinds)
            close_batches(s, kinds);
        if (item->issued) {
            s->cursor--;
            continue;
        }
        issue(s, s->cursor);
        if (instr->traits & LOADS)
            start_load(s, s->cursor);
    }
}

static bool has_loads(const Mir *mir, const MirBlock *block)
{
    for (uint32_t i = block->first + 1; i < block->end; i++)
        if (mir->instrs.items[i].traits & LOADS)
            return true;
    return false;
}

void mir_schedule(Mir *mir, const uint32_t budgets[MIR_FILE_COUNT])
{
    if (mir->switches->off[SWITCH_SCHEDULE])
        return;
    uint32_t count = mir->instrs.count;
    MirInstr *old = NEW_ARRAY(mir->context, MirInstr, count);
    Scheduler s = {.mir = mir,
                   .budgets = budgets,
                   .instrs = old,
                   .items = NEW_ARRAY(mir->context, Item, count + 1),
                   .origins = NEW_ZEROED(mir->context, Origin, mir->temps.count),
                   .batches = {1, 2}};
    for (uint32_t index = 0; index < mir->blocks.count; index++) {
        const MirBlock *block = &mir->blocks.items[index];
        if (!has_loads(mir, block))
            continue;
        memcpy(old + block->first, mir->instrs.items + block->first,
               (block->end - block->first) * sizeof *old);
        uint32_t pulled = mir->switches->fired[SWITCH_SCHEDULE];
        schedule_block(&s, block);
        if (mir->spans && mir->switches->fired[SWITCH_SCHEDULE] > pulled)
            mir_update_liveness(mir, index);
    }
}
