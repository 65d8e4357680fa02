/* Keeps clear of the sequences that the hardware gets wrong. docs/simulator.md lists them. */
#include "amd/amd.h"

/* A transcendental's result is safe to read after this many vector instructions, or this many other
 * transcendentals. */
enum { TRANS_SAFE_VALUS = 6, TRANS_SAFE_TRANS = 2 };

typedef struct {
    AmdOperand first, end;
    unsigned valus_left;
} TransResult;

typedef struct {
    TransResult recent[TRANS_SAFE_TRANS]; /* newest first */
} Hazards;

static bool overlaps(const TransResult *result, AmdOperand first, unsigned size)
{
    return result->valus_left && first < result->end && first + size > result->first;
}

static bool reads_fresh_result(AmdIsa isa, const Hazards *h, const AmdInstr *instr)
{
    bool accumulates = amd_opcodes[instr->opcode].flags & AMD_ACCUMULATES;
    for (const TransResult *result = h->recent; result < h->recent + TRANS_SAFE_TRANS; result++) {
        for (unsigned i = 0; i < 3; i++)
            if (overlaps(result, instr->src[i], amd_src_registers(isa, instr, i)))
                return true;
        if (accumulates && overlaps(result, instr->dst, 1))
            return true;
    }
    return false;
}

static void avoid_trans_use(AmdProgram *program, Hazards *h, uint32_t index)
{
    const AmdInstr *instr = &program->instrs.items[index];
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    if (h->recent[0].valus_left) {
        /* Nothing is carried along a branch. */
        if (info->flags & AMD_BRANCH ||
            (amd_is_valu(info) && reads_fresh_result(program->isa, h, instr))) {
            amd_prefix_of(program, index)->dependencies |= AMD_DEPCTR_VA_VDST;
            *h = (Hazards){0};
        }
        for (unsigned i = 0; i < TRANS_SAFE_TRANS && amd_is_valu(info) && !instr->is_first_of_pair;
             i++)
            h->recent[i].valus_left -= h->recent[i].valus_left > 0;
    }
    if (info->flags & AMD_TRANSCENDENTAL) {
        h->recent[1] = h->recent[0];
        h->recent[0] = (TransResult){
            instr->dst, instr->dst + amd_dst_registers(program->isa, instr), TRANS_SAFE_VALUS};
    }
}

void amd_avoid_hazards(AmdProgram *program)
{
    Hazards h = {0};
    if (!(program->processor->hazards & AMD_HAZARD_TRANS_USE))
        return;
    for (uint32_t i = 0; i < program->instrs.count; i++)
        if (program->instrs.items[i].opcode < AMD_OPCODE_COUNT)
            avoid_trans_use(program, &h, i);
}
