/* Repeats a loop's short opening test at its end, which saves a branch on every turn.
 *
 *   L: test                     L: test
 *      branch-if X                 branch-if X
 *      ...               =>     M: ...
 *      s_branch L                  test
 *   X:                             branch-unless M
 *                               X:
 */
#include "amd/amd.h"

enum { LONGEST_TEST = 3 };

/* The conditional branch that ends a short test after the label, or NULL. */
static const AmdInstr *end_of_test(const AmdInstr *label)
{
    const AmdInstr *instr = label + 1;
    while (instr <= label + LONGEST_TEST && instr->opcode < AMD_OPCODE_COUNT &&
           amd_opcodes[instr->opcode].format != AMD_FORMAT_SOPP &&
           amd_opcodes[instr->opcode].format < AMD_FORMAT_SMEM)
        instr++;
    return amd_is_branch(instr) && instr->opcode != AMD_S_BRANCH ? instr : NULL;
}

static bool is_followed_by(const AmdInstr *instr, uint32_t label)
{
    while ((++instr)->opcode == AMD_PSEUDO_LABEL)
        if (instr->literal == label)
            return true;
    return false;
}

/* By position: for a jump that repeats such a loop, its header; for the test's branch, itself. */
static const AmdInstr **find_loops(const AmdProgram *program, uint32_t *count)
{
    const AmdInstr *instrs = program->instrs.items;
    const AmdInstr **labels = NEW_ZEROED(program->context, const AmdInstr *, program->label_count);
    const AmdInstr **marks = NULL;
    for (const AmdInstr *instr = instrs; instr < instrs + program->instrs.count; instr++) {
        if (instr->opcode == AMD_PSEUDO_LABEL)
            labels[instr->literal] = instr;
        const AmdInstr *header = instr->opcode == AMD_S_BRANCH ? labels[instr->literal] : NULL;
        const AmdInstr *test = header ? end_of_test(header) : NULL;
        if (!test || !is_followed_by(instr, test->literal))
            continue;
        marks =
            marks ? marks : NEW_ZEROED(program->context, const AmdInstr *, program->instrs.count);
        marks[instr - instrs] = header;
        marks[test - instrs] = test;
        ++*count;
    }
    return marks;
}

void amd_rotate_loops(AmdProgram *program)
{
    uint32_t count = 0;
    const AmdInstr **marks =
        program->is_loop_free || program->shader->switches->off[SWITCH_ROTATE_LOOPS]
            ? NULL
            : find_loops(program, &count);
    if (!marks)
        return;
    const AmdInstr *old = program->instrs.items;
    uint32_t *bodies = NEW_ARRAY(program->context, uint32_t, program->instrs.count);
    AmdInstrList code = {0};
    LIST_RESERVE(program->context, code,
                 program->instrs.count + (size_t)count * (LONGEST_TEST + 1));
    for (uint32_t i = 0; i < program->instrs.count; i++) {
        const AmdInstr *mark = marks[i];
        if (!mark || mark == &old[i])
            code.items[code.count++] = old[i];
        if (mark == &old[i]) {
            bodies[i] = program->label_count++;
            code.items[code.count++] = (AmdInstr){.opcode = AMD_PSEUDO_LABEL, .literal = bodies[i]};
        } else if (mark) {
            const AmdInstr *test = end_of_test(mark);
            while (mark++ < test)
                code.items[code.count++] = *mark;
            LIST_LAST(code).opcode = amd_opposite_branch(test->opcode);
            LIST_LAST(code).literal = bodies[test - old];
        }
    }
    program->instrs = code;
    program->shader->switches->fired[SWITCH_ROTATE_LOOPS] += count;
}
