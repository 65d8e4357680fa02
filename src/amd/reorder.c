/* List scheduling in a small window that slides over the finished code. The oldest instruction goes
 * whenever its sources are ready; otherwise a younger one fills the stall. On hardware that can
 * issue two vector instructions at once, each that goes looks for a partner in the window.
 *
 * Sets of instructions are bit masks, by position modulo the window. A register's stale readers can
 * only add an order that was not needed.
 */
#include "amd/operands.h"

enum { WINDOW = 16, NONE = WINDOW };

typedef struct {
    const AmdInstr *instr;
    AmdAccess access;
    uint32_t ready;         /* 0 until all that it follows have gone */
    uint16_t after, before; /* what it must follow, and what must follow it */
} Candidate;

typedef struct {
    uint32_t ready;
    uint16_t writer, readers;
} RegisterState;

typedef struct {
    AmdProgram *program;
    Candidate window[WINDOW];
    RegisterState registers[AMD_REGISTER_NUMBERS], memory;
    uint32_t oldest, next; /* positions in the old order */
    AmdInstr *out;
    AmdAccess *accesses_out;
    unsigned waiting, pairable, masked; /* the last: those that read exec */
    unsigned unblocked;                 /* waiting, but for no other instruction */
    uint32_t now, moved;
    bool pairs, reorders, in_clause;
} Reorderer;

/* These two return the instructions that the one at `bit` must follow. */
static inline unsigned note_read(RegisterState *state, unsigned bit)
{
    state->readers |= bit;
    return state->writer;
}

static inline unsigned note_write(RegisterState *state, unsigned bit)
{
    unsigned after = state->readers | state->writer;
    state->writer = bit;
    state->readers = 0;
    return after;
}

static void admit(Reorderer *r, const AmdInstr *instr)
{
    const unsigned bit = 1U << r->next % WINDOW;
    Candidate *c = &r->window[r->next % WINDOW];
    const AmdAccess access = r->program->accesses[r->next++];
    unsigned after = 0;
    r->pairable &= ~bit;
    r->masked &= ~bit;
    AmdFormat format = amd_opcodes[instr->opcode].format;
    if (access.unit != AMD_UNIT_SALU && format != AMD_FORMAT_SMEM) {
        after = note_read(&r->registers[AMD_EXEC], bit);
        r->masked |= bit;
    }
    const AmdOperand *reg = access.reads;
    for (const AmdOperand *end = reg + access.read_count; reg < end; reg++)
        after |= note_read(&r->registers[*reg], bit);
    for (const AmdOperand *end = reg + access.write_count; reg < end; reg++)
        after |= note_write(&r->registers[*reg], bit);
    if (access.unit >= AMD_UNIT_VALU)
        r->pairable |= r->pairs && amd_may_pair(r->program, instr) ? bit : 0;
    else if (access.unit == AMD_UNIT_MEMORY || format == AMD_FORMAT_SOPP ||
             instr->opcode == AMD_S_BARRIER_SIGNAL)
        after |= note_write(&r->memory, bit);
    after &= r->waiting;
    *c = (Candidate){instr, access, .after = after};
    r->unblocked |= after ? 0 : bit;
    r->waiting |= bit;
    for (; after; after &= after - 1)
        r->window[lowest_bit(after)].before |= bit;
}

static inline uint32_t ready_time(Reorderer *r, unsigned slot)
{
    Candidate *c = &r->window[slot];
    if (c->ready)
        return c->ready;
    uint32_t ready = r->masked >> slot & 1 ? max_u32(r->registers[AMD_EXEC].ready, 1) : 1;
    for (const AmdOperand *reg = c->access.reads; reg < amd_writes_of(&c->access); reg++)
        ready = max_u32(ready, r->registers[*reg].ready);
    return c->ready = ready;
}

/* A set as a mask by age, oldest lowest. */
static unsigned by_age(const Reorderer *r, unsigned set)
{
    return (set | set << WINDOW) >> r->oldest % WINDOW & low_mask(WINDOW);
}

static unsigned choose(Reorderer *r)
{
    unsigned best = r->oldest % WINDOW;
    uint32_t best_ready = UINT32_MAX;
    for (unsigned ages = r->reorders ? by_age(r, r->unblocked) : 0; ages; ages &= ages - 1) {
        unsigned slot = (r->oldest + lowest_bit(ages)) % WINDOW;
        uint32_t ready = ready_time(r, slot);
        /* Nothing comes between the members of a clause. */
        if (ready <= r->now ||
            (r->in_clause && r->window[slot].access.unit == AMD_UNIT_MEMORY && ready <= r->now + 8))
            return slot;
        if (ready < best_ready) {
            best = slot;
            best_ready = ready;
        }
    }
    return best;
}

static bool reads_result(const Candidate *reader, const Candidate *writer)
{
    for (unsigned i = 0; i < reader->access.read_count; i++)
        if (reader->access.reads[i] == writer->instr->dst)
            return true;
    return false;
}

static unsigned find_partner(Reorderer *r, const Candidate *first, AmdInstr pair[2])
{
    for (unsigned ages = by_age(r, r->unblocked & r->pairable); ages; ages &= ages - 1) {
        unsigned slot = (r->oldest + lowest_bit(ages)) % WINDOW;
        Candidate *c = &r->window[slot];
        if ((c->instr->dst ^ first->instr->dst) & 1 && !reads_result(c, first) &&
            ready_time(r, slot) <= r->now + 1 &&
            amd_make_pair(r->program, first->instr, c->instr, pair))
            return slot;
    }
    return NONE;
}

static inline void complete(Reorderer *r, unsigned slot)
{
    const AmdAccess *access = &r->window[slot].access;
    uint32_t ready = r->now + access->latency;
    const uint16_t others = ~(1U << slot);
    const AmdOperand *reg = amd_writes_of(access);
    for (const AmdOperand *end = reg + access->write_count; reg < end; reg++) {
        r->registers[*reg].ready = ready;
        r->registers[*reg].writer &= others;
    }
    r->memory.writer &= others;
}

static inline void take(Reorderer *r, unsigned slot)
{
    const unsigned others = ~(1U << slot);
    unsigned unblocked = r->unblocked & others;
    for (unsigned later = r->window[slot].before; later; later &= later - 1)
        if (!(r->window[lowest_bit(later)].after &= others))
            unblocked |= later & -later;
    r->unblocked = unblocked;
    r->waiting &= others;
}

static void issue_one(Reorderer *r)
{
    unsigned slot = choose(r);
    const Candidate *c = &r->window[slot];
    r->moved += slot != r->oldest % WINDOW;
    r->now = max_u32(r->now, ready_time(r, slot));
    take(r, slot);
    r->in_clause = c->access.unit == AMD_UNIT_MEMORY;
    unsigned partner = r->pairable >> slot & 1 ? find_partner(r, c, r->out) : NONE;
    if (partner == NONE) {
        *r->out++ = *c->instr;
        *r->accesses_out++ = c->access;
    } else {
        bool leads = r->out->dst == c->instr->dst;
        r->accesses_out[!leads] = c->access;
        r->accesses_out[leads] = r->window[partner].access;
        r->out += 2;
        r->accesses_out += 2;
        take(r, partner);
        complete(r, partner);
    }
    complete(r, slot);
    r->now++;
    r->oldest = r->waiting ? r->oldest + lowest_bit(by_age(r, r->waiting)) : r->next;
}

/* Any write that came after an export would have to wait for it. */
static bool ends_run(const AmdInstr *instr)
{
    return instr->opcode >= AMD_OPCODE_COUNT || amd_is_branch(instr) ||
           instr->opcode == AMD_S_ENDPGM || instr->opcode == AMD_S_SENDMSG ||
           instr->opcode == AMD_EXP;
}

static void reorder_run(Reorderer *r, const AmdInstr *instrs)
{
    uint32_t end = r->next;
    while (!ends_run(&instrs[end]))
        end++;
    while (r->oldest < end) {
        for (uint32_t limit = min_u32(r->oldest + WINDOW, end); r->next < limit;)
            admit(r, &instrs[r->next]);
        issue_one(r);
    }
    *r->out++ = instrs[end];
    *r->accesses_out++ = r->program->accesses[end];
    r->oldest = ++r->next;
}

void amd_fill_stalls(AmdProgram *program)
{
    Switches *switches = program->shader->switches;
    bool pairs = !switches->off[SWITCH_DUAL_ISSUE] && amd_limits_of(program)->has_dual_issue &&
                 program->isa.wave_size == 32;
    /* gfx9 gives each wave every fourth cycle, by when any result is ready. */
    bool reorders = !switches->off[SWITCH_REORDER] && program->isa.generation > AMD_GFX9;
    if (!pairs && !reorders)
        return;
    uint32_t count = program->instrs.count;
    AmdInstr *instrs = NEW_ARRAY(program->context, AmdInstr, count);
    Reorderer r = {.program = program,
                   .out = instrs,
                   .accesses_out = program->accesses,
                   .now = 1,
                   .pairs = pairs,
                   .reorders = reorders};
    while (r.next < count)
        reorder_run(&r, program->instrs.items);
    program->instrs = (AmdInstrList){instrs, count, count};
    switches->fired[SWITCH_REORDER] += r.moved;
}
