/* gfx9 does not interlock some results: a number of instructions must come between writer and
 * reader. None needs more than five, so a branch simply looks that far past its target. */
#include "amd/hazards/hazards.h"

enum { LONGEST = 5, LANE_SELECT = 4, DIVIDE = 4, DPP_SOURCE = 2, STORE_DATA = 1 };

typedef struct {
    AmdProgram *program;
    uint32_t *labels; /* by number: the position */
    uint32_t now;
    /* The time just after a vector instruction wrote each register, or a wide store read it. */
    uint32_t written[AMD_REGISTER_NUMBERS], stored[AMD_REGISTER_NUMBERS];
    uint32_t last_store;
} WaitStates;

/* The earliest time at which the instruction may go. */
static uint32_t earliest(const WaitStates *w, const AmdInstr *instr)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    bool is_valu = amd_is_valu(info);
    bool has_dpp = is_valu && instr->form & AMD_FORM_DPP;
    uint32_t time = 0;
    const AmdAccess *access = amd_access_of(w->program, instr);
    if (has_dpp || info->format > AMD_FORMAT_DS) {
        for (unsigned i = 0; i < access->read_count; i++)
            if (amd_is_vgpr(access->reads[i]) == has_dpp)
                time =
                    max_u32(time, w->written[access->reads[i]] + (has_dpp ? DPP_SOURCE : LONGEST));
    }
    if (has_dpp)
        time = max_u32(
            time, max_u32(w->written[instr->dst] + DPP_SOURCE, w->written[AMD_EXEC] + LONGEST));
    if (instr->opcode == AMD_V_READLANE_B32 || instr->opcode == AMD_V_WRITELANE_B32)
        time = max_u32(time, w->written[instr->src[1]] + LANE_SELECT);
    if (is_valu && info->flags & AMD_READS_VCC)
        time = max_u32(time, max_u32(w->written[AMD_VCC], w->written[AMD_VCC + 1]) + DIVIDE);
    if (is_valu && w->last_store + STORE_DATA > w->now) {
        for (unsigned i = 0; i < access->write_count; i++)
            time = max_u32(time, w->stored[amd_writes_of(access)[i]] + STORE_DATA);
    }
    return time;
}

/* The same for a branch, given what follows its target `elapsed` states after it. */
static uint32_t earliest_ahead(const WaitStates *w, uint32_t position, uint32_t elapsed)
{
    uint32_t time = 0;
    for (; elapsed < LONGEST && position < w->program->instrs.count; position++) {
        const AmdInstr *instr = &w->program->instrs.items[position];
        if (instr->opcode >= AMD_OPCODE_COUNT)
            continue;
        time = max_u32(time, max_u32(earliest(w, instr), elapsed) - elapsed);
        elapsed++;
        if (amd_is_branch(instr))
            time = max_u32(time, earliest_ahead(w, w->labels[instr->literal], elapsed));
    }
    return time;
}

static void record(WaitStates *w, const AmdInstr *instr)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    if (amd_is_valu(info)) {
        const AmdAccess *access = amd_access_of(w->program, instr);
        for (unsigned i = 0; i < access->write_count; i++)
            w->written[amd_writes_of(access)[i]] = w->now;
    } else if (info->format > AMD_FORMAT_DS && amd_src_registers(w->program->isa, instr, 1) > 2) {
        for (unsigned i = 0; i < amd_src_registers(w->program->isa, instr, 1); i++)
            w->stored[instr->src[1] + i] = w->last_store = w->now;
    }
}

void amd_insert_wait_states(AmdProgram *program)
{
    WaitStates *w = NEW_ZEROED(program->context, WaitStates, 1);
    w->program = program;
    w->now = LONGEST;
    w->labels = NEW_ARRAY(program->context, uint32_t, program->label_count);
    for (uint32_t i = 0; i < program->instrs.count; i++)
        if (program->instrs.items[i].opcode == AMD_PSEUDO_LABEL)
            w->labels[program->instrs.items[i].literal] = i;
    for (uint32_t i = 0; i < program->instrs.count; i++) {
        const AmdInstr *instr = &program->instrs.items[i];
        w->now += program->prefixes[i].waits;
        if (instr->opcode >= AMD_OPCODE_COUNT)
            continue;
        uint32_t time = amd_is_branch(instr) ? earliest_ahead(w, w->labels[instr->literal], 1)
                                             : earliest(w, instr);
        time = max_u32(time, w->now);
        program->prefixes[i].nops = time - w->now;
        w->now = time + 1;
        record(w, instr);
    }
}
