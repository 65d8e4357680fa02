/* Vector results that gfx11 and gfx12 would forward wrongly. One wait for the vector unit cures the
 * first two kinds, and none of those is carried along a branch. */
#include "amd/hazards/hazards.h"

/* How far back a result can be and still matter, in vector instructions or in transcendentals. */
enum { TRANS_VALUS = 6, TRANS_COUNT = 2, FORWARDED_VALUS = 5, FORWARDED_APART = 3 };

typedef struct {
    AmdOperand first, end;
    uint32_t time;  /* in vector instructions; 0 for no result */
    uint32_t epoch; /* in scalar writes of exec */
} Result;

typedef struct {
    AmdProgram *program;
    uint32_t now, epoch;
    uint32_t settled;          /* no result from this time or before matters */
    Result trans[TRANS_COUNT]; /* newest first */
    Result recent[FORWARDED_VALUS + FORWARDED_APART]; /* by time, round and round */
    bool checks_trans, checks_forwarding;
    bool after_cmpx;
} Hazards;

static bool is_fresh(const Hazards *h, const Result *result, unsigned reach)
{
    return result->time > h->settled && h->now - result->time <= reach;
}

static bool is_read(const AmdAccess *access, const Result *result)
{
    for (unsigned i = 0; i < access->read_count; i++)
        if (access->reads[i] >= result->first && access->reads[i] < result->end)
            return true;
    return false;
}

static bool reads_across_exec_write(const Hazards *h, const AmdAccess *access)
{
    uint32_t epoch = UINT32_MAX;
    for (const Result *result = h->recent; result < h->recent + COUNT_OF(h->recent); result++) {
        if (!is_fresh(h, result, COUNT_OF(h->recent)) || !is_read(access, result))
            continue;
        if (epoch != UINT32_MAX && epoch != result->epoch)
            return true;
        epoch = result->epoch;
    }
    return false;
}

static bool must_settle(const Hazards *h, const AmdInstr *instr)
{
    bool forwarding = h->checks_forwarding && h->now > h->settled + 1;
    if (!forwarding && !is_fresh(h, &h->trans[0], TRANS_VALUS))
        return false;
    if (amd_is_branch(instr))
        return true;
    if (!amd_runs_on_valu(&amd_opcodes[instr->opcode]))
        return false;
    const AmdAccess *access = amd_access_of(h->program, instr);
    for (unsigned i = 0; i < TRANS_COUNT; i++)
        if (is_fresh(h, &h->trans[i], TRANS_VALUS) && is_read(access, &h->trans[i]))
            return true;
    return forwarding && reads_across_exec_write(h, access);
}

static bool is_permlane(AmdOpcode opcode)
{
    return opcode == AMD_V_PERMLANE16_B32 || opcode == AMD_V_PERMLANEX16_B32 ||
           opcode == AMD_V_PERMLANE64_B32;
}

static void visit_vector(Hazards *h, const AmdInstr *instr, uint32_t index)
{
    unsigned flags = amd_opcodes[instr->opcode].flags;
    if (h->after_cmpx && is_permlane(instr->opcode))
        amd_prefix_of(h->program, index)->idles_vector_unit = true;
    h->after_cmpx = flags & AMD_WRITES_EXEC;
    if (h->checks_forwarding || (flags & AMD_TRANSCENDENTAL && h->checks_trans)) {
        Result result = {instr->dst, instr->dst + amd_dst_registers(h->program->isa, instr), h->now,
                         h->epoch};
        /* A swap has two results. */
        if (instr->opcode == AMD_V_SWAP_B32)
            result = (Result){AMD_VGPR, AMD_NO_OPERAND, h->now, h->epoch};
        h->recent[h->now % COUNT_OF(h->recent)] = amd_is_vgpr(result.first) ? result : (Result){0};
        if (flags & AMD_TRANSCENDENTAL && h->checks_trans) {
            h->trans[1] = h->trans[0];
            h->trans[0] = result;
        }
    }
    h->now += !instr->is_first_of_pair;
}

void amd_avoid_vgpr_hazards(AmdProgram *program)
{
    uint32_t hazards = program->processor->hazards;
    Hazards h = {.program = program,
                 .now = 1,
                 .checks_trans = hazards & AMD_HAZARD_TRANS_USE,
                 .checks_forwarding =
                     hazards & AMD_HAZARD_PARTIAL_FORWARDING && program->isa.wave_size == 64};
    for (uint32_t i = 0; i < program->instrs.count; i++) {
        const AmdInstr *instr = &program->instrs.items[i];
        h.after_cmpx |= instr->opcode == AMD_PSEUDO_LABEL;
        if (instr->opcode >= AMD_OPCODE_COUNT)
            continue;
        if (must_settle(&h, instr)) {
            amd_prefix_of(program, i)->dependencies |= AMD_DEPCTR_VA_VDST;
            h.settled = h.now - 1;
        }
        if (program->accesses[i].unit >= AMD_UNIT_VALU)
            visit_vector(&h, instr, i);
        else
            h.epoch += instr->dst == AMD_EXEC || amd_flags_of(instr) & AMD_WRITES_EXEC;
    }
}
