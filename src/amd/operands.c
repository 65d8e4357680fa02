#include "amd/operands.h"

void amd_list_accesses(AmdProgram *program)
{
    enum { MOST = AMD_MOST_READS + AMD_MOST_WRITES, USUAL = 5 };
    uint32_t count = program->instrs.count;
    AmdOperand *next = NULL;
    size_t room = 0;
    program->accesses = NEW_ARRAY(program->context, AmdAccess, count);
    for (uint32_t i = 0; i < count; i++) {
        const AmdInstr *instr = &program->instrs.items[i];
        if (room < MOST) {
            room = MOST + (size_t)USUAL * (count - i);
            next = NEW_ARRAY(program->context, AmdOperand, room);
        }
        bool is_real = instr->opcode < AMD_OPCODE_COUNT;
        unsigned reads = is_real ? amd_find_reads(program->isa, instr, next) : 0;
        unsigned writes = is_real ? amd_find_writes(program->isa, instr, next + reads) : 0;
        program->accesses[i] = (AmdAccess){next, next + reads, reads, writes};
        next += reads + writes;
        room -= reads + writes;
    }
}
