/* Tidies what lowering leaves between blocks, in one backward walk, so that everything about a
 * forward branch's target is already final. Labels that nothing names go too. */
#include "amd/amd.h"

/* Skipping this many instructions saves no more than the branch costs. */
enum { SHORT_SKIP = 12 };

typedef struct {
    AmdProgram *program;
    AmdInstr *next, *end; /* what is kept so far */
    AmdInstr **labels;    /* by number, once passed */
    uint32_t *references;
} Tidier;

static bool is_label(const AmdInstr *instr)
{
    return instr->opcode == AMD_PSEUDO_LABEL;
}

static AmdInstr *past_labels(const Tidier *t, AmdInstr *instr)
{
    while (instr < t->end - 1 && is_label(instr))
        instr++;
    return instr;
}

static void retarget(Tidier *t, AmdInstr *branch, uint32_t label)
{
    t->references[branch->literal]--;
    t->references[label]++;
    branch->literal = label;
}

/* A branch to a branch that is sure to be taken goes straight on. */
static void thread(Tidier *t, AmdInstr *branch)
{
    if (!t->labels[branch->literal])
        return;
    const AmdInstr *then = past_labels(t, t->labels[branch->literal]);
    if ((then->opcode == AMD_S_BRANCH || then->opcode == branch->opcode) &&
        t->labels[then->literal])
        retarget(t, branch, then->literal);
}

/* With no lanes, these do nothing, or only compute what nothing will use. */
static bool is_idle_without_lanes(const AmdInstr *instr)
{
    if (instr->opcode == AMD_PSEUDO_FENCE)
        return false;
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    if (amd_is_salu(info))
        return info->format != AMD_FORMAT_SOPP && instr->opcode != AMD_S_BARRIER_SIGNAL &&
               instr->opcode != AMD_S_OR_SAVEEXEC_B32 && instr->opcode != AMD_S_OR_SAVEEXEC_B64;
    /* A load would be waited for. */
    return amd_is_valu(info) || info->flags & AMD_STORE || info->format == AMD_FORMAT_DS;
}

static bool is_needless(const Tidier *t, const AmdInstr *branch)
{
    const AmdInstr *target = t->labels[branch->literal];
    unsigned budget = branch->opcode == AMD_S_CBRANCH_EXECZ ? SHORT_SKIP : 0;
    if (!target)
        return false;
    for (const AmdInstr *instr = t->next; instr < target; instr++)
        if (!is_label(instr) && (!budget-- || !is_idle_without_lanes(instr)))
            return false;
    return true;
}

/* branch-if A; branch B; A:  becomes  branch-unless B; A: */
static bool absorb_jump(Tidier *t, AmdInstr *branch)
{
    AmdInstr *jump = t->next;
    const AmdInstr *target = t->labels[branch->literal];
    if (branch->opcode == AMD_S_BRANCH || jump->opcode != AMD_S_BRANCH || !target ||
        past_labels(t, jump + 1) < target)
        return false;
    t->references[branch->literal]--;
    jump->opcode = amd_opposite_branch(branch->opcode);
    return true;
}

static bool is_exec_restore(const AmdProgram *program, const AmdInstr *instr)
{
    return instr->opcode == amd_mask_opcode(program, AMD_S_MOV_B32) && instr->dst == AMD_EXEC &&
           instr->src[0] != AMD_EXEC;
}

static bool keeps(Tidier *t, AmdInstr *instr)
{
    if (instr->opcode >= AMD_OPCODE_COUNT)
        return is_label(instr) ? t->references[instr->literal]
                               : instr->opcode != AMD_PSEUDO_NOTHING;
    if (amd_is_vgpr(instr->dst))
        return true;
    if (is_exec_restore(t->program, instr)) {
        const AmdInstr *then = past_labels(t, t->next);
        return !is_exec_restore(t->program, then) && then->opcode != AMD_S_ENDPGM;
    }
    if (!(amd_opcodes[instr->opcode].flags & AMD_BRANCH))
        return true;
    thread(t, instr);
    if (!is_needless(t, instr))
        return !absorb_jump(t, instr);
    t->references[instr->literal]--;
    return false;
}

void amd_tidy_branches(AmdProgram *program)
{
    AmdInstr *first = program->instrs.items;
    AmdInstr *end = first + program->instrs.count;
    Tidier t = {program, end - 1, end,
                NEW_ZEROED(program->context, AmdInstr *, program->label_count),
                NEW_ZEROED(program->context, uint32_t, program->label_count)};
    for (const AmdInstr *instr = first; instr < end; instr++)
        if (amd_is_branch(instr))
            t.references[instr->literal]++;
    for (AmdInstr *instr = end - 1; instr-- > first;) {
        if (!keeps(&t, instr))
            continue;
        if (--t.next != instr)
            *t.next = *instr;
        if (is_label(t.next))
            t.labels[t.next->literal] = t.next;
    }
    AmdInstr *kept = t.next;
    for (const AmdInstr *instr = t.next; instr < end; instr++) {
        if (is_label(instr) && !t.references[instr->literal])
            continue;
        if (kept != instr)
            *kept = *instr;
        kept++;
    }
    uint32_t count = (uint32_t)(kept - t.next);
    program->instrs = (AmdInstrList){t.next, count, count};
}
