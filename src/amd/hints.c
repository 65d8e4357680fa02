/* Advice to the hardware, which changes no result.
 *
 * s_clause keeps other waves from coming between neighbouring loads, which likely share cache
 * lines. s_delay_alu tells gfx11 and later that an instruction will stall on a recent result, so
 * that another wave runs meanwhile. One such hint can speak for two instructions close together.
 */
#include "amd/operands.h"

enum { LONGEST_CLAUSE = 32 };

/* Values of a delay, the distance back being added to the first two; and
 * the fields for a second. */
enum { ON_VALU = 0, ON_TRANS = 4, ON_SALU = 9 };
enum { VALU_REACH = 4, TRANS_REACH = 3, SKIP_SHIFT = 4, SECOND_SHIFT = 7, LONGEST_SKIP = 5 };

typedef struct {
    uint32_t ready;
    uint16_t serial; /* among the instructions of its unit */
    uint8_t unit;
} Result;

typedef struct {
    AmdProgram *program;
    Result results[AMD_REGISTER_NUMBERS];
    uint32_t now;
    uint16_t issued[AMD_UNIT_TRANS + 1];
    uint16_t *open_hint; /* the last one, while it has room for a second delay */
    unsigned since_hint;
} Delays;

/* ---- Clauses ---- */

static bool is_clause_load(const AmdInstr *instr)
{
    return instr->opcode < AMD_OPCODE_COUNT && amd_opcodes[instr->opcode].flags & AMD_LOAD &&
           amd_opcodes[instr->opcode].format > AMD_FORMAT_DS;
}

static bool continues_clause(const AmdInstr *first, const AmdInstr *instr)
{
    return is_clause_load(instr) &&
           amd_opcodes[instr->opcode].format == amd_opcodes[first->opcode].format &&
           instr->src[2] == first->src[2] &&
           amd_opcodes[instr->opcode].src[3] == amd_opcodes[first->opcode].src[3];
}

static void form_clauses(AmdProgram *program)
{
    const AmdInstr *instrs = program->instrs.items;
    for (uint32_t first = 0, end; first < program->instrs.count; first = end) {
        end = first + 1;
        if (program->accesses[first].unit != AMD_UNIT_MEMORY || !is_clause_load(&instrs[first]))
            continue;
        while (end - first < LONGEST_CLAUSE && continues_clause(&instrs[first], &instrs[end]) &&
               amd_is_empty(&program->prefixes[end]))
            end++;
        if (end - first > 1) {
            program->prefixes[first].clause = end - first;
            program->shader->switches->fired[SWITCH_HINTS]++;
        }
    }
}

/* ---- Delays ---- */

/* Of the results that a vector instruction reads, the one that comes last. */
static inline void find_stall(const Delays *d, const AmdInstr *instr, const AmdAccess *access,
                              Result *latest)
{
    for (const AmdOperand *reg = access->reads; reg < amd_writes_of(access); reg++) {
        const Result *result = &d->results[*reg];
        if (result->ready <= latest->ready || result->unit == AMD_UNIT_MEMORY)
            continue;
        /* A mask goes straight from a compare to a select or a carry. */
        if (result->unit != AMD_UNIT_VALU || amd_is_vgpr(*reg) || *reg != instr->src[2])
            *latest = *result;
    }
}

static unsigned delay_for(const Delays *d, const Result *result)
{
    unsigned back = (uint16_t)(d->issued[result->unit] - result->serial) + 1;
    if (result->unit == AMD_UNIT_SALU)
        return ON_SALU;
    if (result->unit == AMD_UNIT_TRANS)
        return back <= TRANS_REACH ? ON_TRANS + back : 0;
    return back <= VALU_REACH ? ON_VALU + back : 0;
}

static void place_delay(Delays *d, AmdPrefix *prefix, unsigned delay)
{
    if (d->open_hint && d->since_hint <= LONGEST_SKIP) {
        *d->open_hint |= d->since_hint << SKIP_SHIFT | delay << SECOND_SHIFT;
        d->open_hint = NULL;
        return;
    }
    prefix->delay = delay;
    d->open_hint = &prefix->delay;
    d->since_hint = 0;
    d->program->shader->switches->fired[SWITCH_HINTS]++;
}

static inline void record(Delays *d, const AmdAccess *access, AmdUnit unit)
{
    Result result = {d->now + access->latency, d->issued[unit], unit};
    const AmdOperand *reg = amd_writes_of(access);
    for (const AmdOperand *end = reg + access->write_count; reg < end; reg++)
        d->results[*reg] = result;
}

/* The scalar unit interlocks with the vector unit by itself. */
static void visit(Delays *d, const AmdInstr *instr, const AmdAccess *access, AmdPrefix *prefix)
{
    enum { LONG_ENOUGH = 40 };
    const AmdUnit unit = access->unit;
    const bool is_pair = instr->is_first_of_pair;
    if (!amd_is_empty(prefix)) {
        d->open_hint = NULL;
        if (prefix->waits || prefix->dependencies & AMD_DEPCTR_VA_VDST)
            d->now += LONG_ENOUGH;
    }
    if (unit >= AMD_UNIT_VALU) {
        Result latest = {.ready = d->now};
        find_stall(d, instr, access, &latest);
        if (is_pair)
            find_stall(d, instr + 1, access + 1, &latest);
        unsigned delay = latest.ready > d->now ? delay_for(d, &latest) : 0;
        if (delay)
            place_delay(d, prefix, delay);
        d->now = latest.ready;
        d->issued[AMD_UNIT_VALU] += unit == AMD_UNIT_TRANS;
    }
    d->issued[unit]++;
    record(d, access, unit);
    if (is_pair)
        record(d, access + 1, unit);
    d->now++;
    d->since_hint++;
}

static void add_delays(AmdProgram *program)
{
    Delays d = {.program = program};
    const AmdInstr *instrs = program->instrs.items;
    const AmdAccess *accesses = program->accesses;
    for (size_t i = 0, count = program->instrs.count; i < count;
         i += 1 + instrs[i].is_first_of_pair) {
        if (accesses[i].unit < AMD_UNIT_VALU && (!accesses[i].unit || amd_is_branch(&instrs[i])))
            d.open_hint = NULL;
        else
            visit(&d, &instrs[i], &accesses[i], &program->prefixes[i]);
    }
}

void amd_add_hints(AmdProgram *program)
{
    if (program->shader->switches->off[SWITCH_HINTS])
        return;
    if (program->isa.generation >= AMD_GFX10_3)
        form_clauses(program);
    if (program->isa.generation >= AMD_GFX11)
        add_delays(program);
}
