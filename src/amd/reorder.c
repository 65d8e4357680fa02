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
    AmdInstr instr;
    AmdAccess access;
    uint32_t ready; /* 0 until all of those have gone */
    bool is_masked, is_memory;
} Candidate;

typedef struct {
    uint32_t writer; /* a position plus one */
    uint32_t ready;
    uint16_t readers;
} RegisterState;

typedef struct {
    AmdProgram *program;
    Candidate window[WINDOW];
    uint16_t after[WINDOW], before[WINDOW]; /* what each must follow, and what must follow it */
    RegisterState registers[AMD_REGISTER_NUMBERS], memory;
    uint32_t oldest, next; /* positions in the old order */
    uint32_t out;
    unsigned waiting, pairable;
    unsigned unblocked; /* waiting, but for no other instruction */
    uint32_t now;
    bool pairs, reorders, in_clause;
} Reorderer;

static unsigned bit_of(uint32_t position)
{
    return 1U << position % WINDOW;
}

/* These two return the instructions that the next one must follow. */
static unsigned note_read(const Reorderer *r, RegisterState *state)
{
    state->readers |= bit_of(r->next);
    return state->writer > r->oldest ? bit_of(state->writer - 1) : 0;
}

static unsigned note_write(const Reorderer *r, RegisterState *state)
{
    unsigned after = state->readers | note_read(r, state);
    state->writer = r->next + 1;
    state->readers = 0;
    return after;
}

static void admit(Reorderer *r)
{
    Candidate *c = &r->window[r->next % WINDOW];
    c->instr = r->program->instrs.items[r->next];
    c->access = r->program->accesses[r->next];
    const AmdOpcodeInfo *info = &amd_opcodes[c->instr.opcode];
    c->is_masked = !amd_is_salu(info) && info->format != AMD_FORMAT_SMEM;
    c->is_memory = info->format >= AMD_FORMAT_SMEM && !amd_runs_on_valu(info);
    unsigned after = c->is_masked ? note_read(r, &r->registers[AMD_EXEC]) : 0;
    for (unsigned i = 0; i < c->access.read_count; i++)
        after |= note_read(r, &r->registers[c->access.reads[i]]);
    for (unsigned i = 0; i < c->access.write_count; i++)
        after |= note_write(r, &r->registers[c->access.writes[i]]);
    if (c->is_memory || info->format == AMD_FORMAT_SOPP || c->instr.opcode == AMD_S_BARRIER_SIGNAL)
        after |= note_write(r, &r->memory);
    r->after[r->next % WINDOW] = after &= r->waiting;
    r->before[r->next % WINDOW] = 0;
    r->unblocked |= after ? 0 : bit_of(r->next);
    for (; after; after &= after - 1)
        r->before[lowest_bit(after)] |= bit_of(r->next);
    c->ready = 0;
    r->pairable &= ~bit_of(r->next);
    r->pairable |= r->pairs && amd_may_pair(r->program, &c->instr) ? bit_of(r->next) : 0;
    r->waiting |= bit_of(r->next++);
}

static uint32_t ready_time(const Reorderer *r, Candidate *c)
{
    if (!c->ready) {
        c->ready = c->is_masked ? max_u32(r->registers[AMD_EXEC].ready, 1) : 1;
        for (unsigned i = 0; i < c->access.read_count; i++)
            c->ready = max_u32(c->ready, r->registers[c->access.reads[i]].ready);
    }
    return c->ready;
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
        Candidate *c = &r->window[slot];
        /* Nothing comes between the members of a clause. */
        uint32_t ready = ready_time(r, c);
        if (ready <= r->now + (r->in_clause && c->is_memory ? 8 : 0))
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
        if (reader->access.reads[i] == writer->instr.dst)
            return true;
    return false;
}

static unsigned find_partner(Reorderer *r, const Candidate *first, AmdInstr pair[2])
{
    for (unsigned ages = by_age(r, r->unblocked & r->pairable); ages; ages &= ages - 1) {
        unsigned slot = (r->oldest + lowest_bit(ages)) % WINDOW;
        Candidate *c = &r->window[slot];
        if ((c->instr.dst ^ first->instr.dst) & 1 && !reads_result(c, first) &&
            ready_time(r, c) <= r->now + 1 &&
            amd_make_pair(r->program, &first->instr, &c->instr, pair))
            return slot;
    }
    return NONE;
}

static void complete(Reorderer *r, unsigned slot)
{
    const Candidate *c = &r->window[slot];
    uint32_t ready = r->now + amd_latency(&c->instr);
    for (unsigned i = 0; i < c->access.write_count; i++)
        r->registers[c->access.writes[i]].ready = ready;
}

static void take(Reorderer *r, unsigned slot)
{
    r->waiting &= ~(1U << slot);
    r->unblocked &= ~(1U << slot);
    for (unsigned later = r->before[slot]; later; later &= later - 1)
        if (!(r->after[lowest_bit(later)] &= ~(1U << slot)))
            r->unblocked |= later & -later;
}

static void issue_one(Reorderer *r)
{
    AmdInstr *out = r->program->instrs.items + r->out;
    AmdAccess *accesses = r->program->accesses + r->out;
    unsigned slot = choose(r);
    Candidate *c = &r->window[slot];
    r->program->shader->switches->fired[SWITCH_REORDER] += slot != r->oldest % WINDOW;
    r->now = max_u32(r->now, ready_time(r, c));
    take(r, slot);
    r->in_clause = c->is_memory;
    unsigned partner = r->pairable >> slot & 1 ? find_partner(r, c, out) : NONE;
    if (partner == NONE) {
        *out = c->instr;
        accesses[0] = c->access;
    } else {
        bool leads = out->dst == c->instr.dst;
        accesses[!leads] = c->access;
        accesses[leads] = r->window[partner].access;
        take(r, partner);
        complete(r, partner);
    }
    complete(r, slot);
    r->out += partner == NONE ? 1 : 2;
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

void amd_fill_stalls(AmdProgram *program)
{
    const bool *off = program->shader->switches->off;
    Reorderer *r = NEW_ZEROED(program->context, Reorderer, 1);
    r->program = program;
    r->pairs = !off[SWITCH_DUAL_ISSUE] && amd_limits_of(program)->has_dual_issue &&
               program->isa.wave_size == 32;
    /* gfx9 gives each wave every fourth cycle, by when any result is ready. */
    r->reorders = !off[SWITCH_REORDER] && program->isa.generation > AMD_GFX9;
    r->now = 1;
    while (r->out < program->instrs.count && (r->pairs || r->reorders)) {
        while (r->next < r->oldest + WINDOW && !ends_run(&program->instrs.items[r->next]))
            admit(r);
        if (r->waiting)
            issue_one(r);
        else
            r->oldest = r->out = ++r->next;
    }
}
