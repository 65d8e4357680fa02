/* Advice to the hardware, which changes no result.
 *
 * s_clause keeps other waves from coming between neighbouring loads, which likely share cache
 * lines. s_delay_alu tells gfx11 and later that an instruction will stall on a recent result, so
 * that another wave runs meanwhile. One such hint can speak for two instructions close together.
 */
#include "amd/operands.h"

enum { LONGEST_CLAUSE = 32 };

/* Values of a delay, the distance back being added to the first two; and the fields for a second.
 */
enum { ON_VALU = 0, ON_TRANS = 4, ON_SALU = 9 };
enum { VALU_REACH = 4, TRANS_REACH = 3, SKIP_SHIFT = 4, SECOND_SHIFT = 7, LONGEST_SKIP = 5 };

typedef enum { BY_OTHER, BY_SALU, BY_VALU, BY_TRANS } Unit;

typedef struct {
    uint32_t ready;
    uint16_t serial; /* among the instructions of its unit */
    uint8_t unit;
} Result;

typedef struct {
    AmdProgram *program;
    Result results[AMD_REGISTER_NUMBERS];
    uint32_t now;
    uint16_t issued[BY_TRANS + 1];
    uint16_t *open_hint; /* the last one, while it has room for a second delay */
    unsigned since_hint;
} Delays;

static bool has_waits(const AmdPrefix *prefix)
{
    return prefix->waits || prefix->dependencies || prefix->nops || prefix->idles_vector_unit;
}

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
        if (!is_clause_load(&instrs[first]))
            continue;
        while (end - first < LONGEST_CLAUSE && continues_clause(&instrs[first], &instrs[end]) &&
               !has_waits(&program->prefixes[end]))
            end++;
        if (end - first > 1) {
            program->prefixes[first].clause = end - first;
            program->shader->switches->fired[SWITCH_HINTS]++;
        }
    }
}

/* ---- Delays ---- */

/* Of the results that an instruction reads, the one that comes last. */
static void find_stall(const Delays *d, const AmdInstr *instr, Result *latest)
{
    const AmdAccess *access = amd_access_of(d->program, instr);
    bool is_valu = amd_runs_on_valu(&amd_opcodes[instr->opcode]);
    for (unsigned i = 0; i < access->read_count; i++) {
        const Result *result = &d->results[access->reads[i]];
        /* A mask goes straight from a compare to a select or a carry, and the scalar unit
         * interlocks with the vector unit by itself. */
        bool forwarded = result->unit == BY_VALU && !amd_is_vgpr(access->reads[i]) &&
                         (!is_valu || access->reads[i] == instr->src[2]);
        if (result->ready > latest->ready && result->unit != BY_OTHER && !forwarded &&
            (is_valu || result->unit != BY_SALU))
            *latest = *result;
    }
}

static unsigned delay_for(const Delays *d, const Result *result)
{
    unsigned back = (uint16_t)(d->issued[result->unit] - result->serial) + 1;
    if (result->unit == BY_SALU)
        return ON_SALU;
    if (result->unit == BY_TRANS)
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

static void record(Delays *d, const AmdInstr *instr, Unit unit)
{
    const AmdAccess *access = amd_access_of(d->program, instr);
    Result result = {d->now + amd_latency(instr), d->issued[unit], unit};
    for (unsigned i = 0; i < access->write_count; i++)
        d->results[access->writes[i]] = result;
}

static void visit(Delays *d, const AmdInstr *instr, AmdPrefix *prefix)
{
    enum { LONG_ENOUGH = 40 };
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    Unit unit = amd_is_salu(info)                  ? BY_SALU
                : !amd_runs_on_valu(info)          ? BY_OTHER
                : info->flags & AMD_TRANSCENDENTAL ? BY_TRANS
                                                   : BY_VALU;
    if (has_waits(prefix) || prefix->clause)
        d->open_hint = NULL;
    if (prefix->waits || prefix->dependencies & AMD_DEPCTR_VA_VDST)
        d->now += LONG_ENOUGH;
    Result latest = {.ready = d->now};
    for (unsigned i = 0; i <= instr->is_first_of_pair && unit >= BY_VALU; i++)
        find_stall(d, instr + i, &latest);
    unsigned delay = latest.ready > d->now ? delay_for(d, &latest) : 0;
    if (delay)
        place_delay(d, prefix, delay);
    d->now = latest.ready;
    d->issued[unit]++;
    d->issued[BY_VALU] += unit == BY_TRANS;
    for (unsigned i = 0; i <= instr->is_first_of_pair; i++)
        record(d, instr + i, unit);
    d->now++;
    d->since_hint++;
}

static void add_delays(AmdProgram *program)
{
    Delays *d = NEW_ZEROED(program->context, Delays, 1);
    d->program = program;
    for (uint32_t i = 0; i < program->instrs.count; i++) {
        const AmdInstr *instr = &program->instrs.items[i];
        if (instr->opcode >= AMD_OPCODE_COUNT || amd_is_branch(instr))
            d->open_hint = NULL;
        else
            visit(d, instr, &program->prefixes[i]);
        i += instr->is_first_of_pair;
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
