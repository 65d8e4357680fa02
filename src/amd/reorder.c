/* List scheduling in a small window that slides over the finished code. The oldest instruction goes
 * whenever its sources are ready; otherwise a younger one fills the stall. On hardware that can
 * issue two vector instructions at once, each that goes looks for a partner in the window.
 *
 * There is no graph. Each instruction has a summary of the registers that it touches, and a search
 * adds up those that it passes. Registers that share a bit only add an order that was not needed.
 */
#include "amd/operands.h"

enum { WINDOW = 16 };
#define NONE SIZE_MAX

typedef uint64_t Summary;

enum { VECTOR_BITS = 48, SCALAR_BITS = 12 };
enum { EXEC_BIT = VECTOR_BITS + SCALAR_BITS, SCC_BIT, M0_BIT, MEMORY_BIT };

/* By operand number. Constants have no bit. */
#define BIT(index) ((Summary)1 << (index))
#define SUMMARY(reg)                                                      \
    ((reg) >= AMD_VGPR           ? BIT((reg) % VECTOR_BITS)               \
     : (reg) == AMD_SCC          ? BIT(SCC_BIT)                           \
     : (reg) == AMD_M0           ? BIT(M0_BIT)                            \
     : (reg) < AMD_NULL          ? BIT(VECTOR_BITS + (reg) % SCALAR_BITS) \
     : (reg) / 2 == AMD_EXEC / 2 ? BIT(EXEC_BIT)                          \
                                 : 0)
#define ROWS_4(reg) SUMMARY(reg), SUMMARY((reg) + 1), SUMMARY((reg) + 2), SUMMARY((reg) + 3)
#define ROWS_16(reg) ROWS_4(reg), ROWS_4((reg) + 4), ROWS_4((reg) + 8), ROWS_4((reg) + 12)
#define ROWS_64(reg) ROWS_16(reg), ROWS_16((reg) + 16), ROWS_16((reg) + 32), ROWS_16((reg) + 48)
#define ROWS_256(reg) ROWS_64(reg), ROWS_64((reg) + 64), ROWS_64((reg) + 128), ROWS_64((reg) + 192)

static const Summary summaries[AMD_REGISTER_NUMBERS] = {ROWS_256(0), ROWS_256(AMD_VGPR)};

/* One that has gone touches nothing, and is never ready. */
typedef struct {
    Summary touches, writes;
    uint32_t ready; /* 0 until it is asked */
    bool may_pair, is_masked;
} Candidate;

static const Candidate gone = {.ready = UINT32_MAX};

typedef struct {
    AmdProgram *program;
    const AmdInstr *instrs; /* these three in the old order */
    const AmdAccess *accesses;
    Candidate *candidates;
    size_t oldest, end; /* of the run */
    AmdInstr *out;
    AmdAccess *accesses_out;
    uint32_t now, moved;
    bool pairs, reorders, in_clause;
    uint32_t ready[AMD_REGISTER_NUMBERS];
} Reorderer;

static inline Summary summarise(const AmdOperand *registers, unsigned count)
{
    Summary summary = 0;
    for (unsigned i = 0; i < count; i++)
        summary |= summaries[registers[i]];
    return summary;
}

static inline Candidate describe(const Reorderer *r, const AmdInstr *instr, const AmdAccess *access)
{
    Summary reads = summarise(access->reads, access->read_count);
    Summary writes = summarise(amd_writes_of(access), access->write_count);
    if (access->unit >= AMD_UNIT_VALU)
        return (Candidate){reads | writes | BIT(EXEC_BIT), writes, 0,
                           r->pairs && amd_may_pair(r->program, instr), true};
    AmdFormat format = amd_opcodes[instr->opcode].format;
    bool is_masked = access->unit == AMD_UNIT_MEMORY && format != AMD_FORMAT_SMEM;
    if (access->unit == AMD_UNIT_MEMORY || format == AMD_FORMAT_SOPP ||
        instr->opcode == AMD_S_BARRIER_SIGNAL)
        writes |= BIT(MEMORY_BIT);
    return (Candidate){reads | writes | (is_masked ? BIT(EXEC_BIT) : 0), writes, 0, false,
                       is_masked};
}

/* Whether it can go before all that has been passed, which it then joins. */
static inline bool can_pass(const Candidate *c, Summary *touched, Summary *written)
{
    bool is_free = !((c->touches & *written) | (c->writes & *touched));
    *touched |= c->touches;
    *written |= c->writes;
    return is_free;
}

/* For one that waits for no other instruction. */
static inline uint32_t ready_time(Reorderer *r, size_t index)
{
    Candidate *c = &r->candidates[index];
    if (c->ready)
        return c->ready;
    const AmdAccess *access = &r->accesses[index];
    uint32_t ready = c->is_masked ? r->ready[AMD_EXEC] : 1;
    for (unsigned i = 0; i < access->read_count; i++)
        ready = max_u32(ready, r->ready[access->reads[i]]);
    return c->ready = ready;
}

static inline size_t window_end(const Reorderer *r)
{
    return r->oldest + WINDOW < r->end ? r->oldest + WINDOW : r->end;
}

/* Nothing comes between the members of a clause. */
static inline bool goes_now(const Reorderer *r, size_t index, uint32_t ready)
{
    enum { CLAUSE_PATIENCE = 8 };
    return ready <= r->now || (r->in_clause && r->accesses[index].unit == AMD_UNIT_MEMORY &&
                               ready <= r->now + CLAUSE_PATIENCE);
}

static inline size_t choose(Reorderer *r)
{
    size_t best = r->oldest;
    uint32_t soonest = ready_time(r, best);
    if (goes_now(r, best, soonest) || !r->reorders)
        return best;
    Summary touched = r->candidates[best].touches, written = r->candidates[best].writes;
    for (size_t i = best + 1, end = window_end(r); i < end; i++) {
        if (!can_pass(&r->candidates[i], &touched, &written))
            continue;
        uint32_t ready = ready_time(r, i);
        if (goes_now(r, i, ready))
            return i;
        if (ready < soonest) {
            best = i;
            soonest = ready;
        }
    }
    return best;
}

static bool reads_register(const AmdAccess *access, AmdOperand reg)
{
    for (unsigned i = 0; i < access->read_count; i++)
        if (access->reads[i] == reg)
            return true;
    return false;
}

static size_t find_partner(Reorderer *r, const AmdInstr *first)
{
    Summary touched = 0, written = 0;
    for (size_t i = r->oldest, end = window_end(r); i < end; i++)
        if (can_pass(&r->candidates[i], &touched, &written) && r->candidates[i].may_pair &&
            (r->instrs[i].dst ^ first->dst) & 1 && !reads_register(&r->accesses[i], first->dst) &&
            ready_time(r, i) <= r->now + 1 &&
            amd_make_pair(r->program, first, &r->instrs[i], r->out))
            return i;
    return NONE;
}

static inline void complete(Reorderer *r, size_t index)
{
    const AmdAccess *access = &r->accesses[index];
    const AmdOperand *writes = amd_writes_of(access);
    uint32_t ready = r->now + access->latency;
    for (unsigned i = 0; i < access->write_count; i++)
        r->ready[writes[i]] = ready;
}

static inline void issue_one(Reorderer *r)
{
    size_t chosen = choose(r);
    Candidate *c = &r->candidates[chosen];
    bool may_pair = c->may_pair;
    r->moved += chosen != r->oldest;
    r->now = max_u32(r->now, c->ready);
    r->in_clause = r->accesses[chosen].unit == AMD_UNIT_MEMORY;
    *c = gone;
    size_t partner = may_pair ? find_partner(r, &r->instrs[chosen]) : NONE;
    if (partner == NONE) {
        *r->out++ = r->instrs[chosen];
        *r->accesses_out++ = r->accesses[chosen];
    } else {
        bool leads = r->out->dst == r->instrs[chosen].dst;
        r->accesses_out[!leads] = r->accesses[chosen];
        r->accesses_out[leads] = r->accesses[partner];
        r->out += 2;
        r->accesses_out += 2;
        r->candidates[partner] = gone;
        complete(r, partner);
    }
    complete(r, chosen);
    r->now++;
    while (r->candidates[r->oldest].ready == gone.ready)
        r->oldest++;
}

/* Any write that came after an export would have to wait for it. */
static bool ends_run(const AmdInstr *instr, const AmdAccess *access)
{
    return access->unit < AMD_UNIT_VALU &&
           (access->unit == AMD_UNIT_NONE || amd_is_branch(instr) ||
            instr->opcode == AMD_S_ENDPGM || instr->opcode == AMD_S_SENDMSG ||
            instr->opcode == AMD_EXP);
}

static void reorder_run(Reorderer *r)
{
    size_t end = r->oldest;
    for (; !ends_run(&r->instrs[end], &r->accesses[end]); end++)
        r->candidates[end] = describe(r, &r->instrs[end], &r->accesses[end]);
    r->candidates[end].ready = 0;
    r->end = end;
    while (r->oldest < end)
        issue_one(r);
    *r->out++ = r->instrs[end];
    *r->accesses_out++ = r->accesses[end];
    r->oldest++;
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
    Reorderer r = {.program = program,
                   .instrs = program->instrs.items,
                   .accesses = program->accesses,
                   .candidates = NEW_ARRAY(program->context, Candidate, count),
                   .out = NEW_ARRAY(program->context, AmdInstr, count),
                   .accesses_out = NEW_ARRAY(program->context, AmdAccess, count),
                   .now = 1,
                   .pairs = pairs,
                   .reorders = reorders};
    program->instrs = (AmdInstrList){r.out, count, count};
    program->accesses = r.accesses_out;
    while (r.oldest < count)
        reorder_run(&r);
    switches->fired[SWITCH_REORDER] += r.moved;
}
