#include "amd/operands.h"

static AmdUnit unit_of(const AmdOpcodeInfo *info)
{
    if (amd_runs_on_valu(info))
        return info->flags & AMD_TRANSCENDENTAL ? AMD_UNIT_TRANS : AMD_UNIT_VALU;
    return amd_is_salu(info) ? AMD_UNIT_SALU : AMD_UNIT_MEMORY;
}

static unsigned latency_of(AmdOpcode opcode, AmdUnit unit)
{
    const AmdOpcodeInfo *info = &amd_opcodes[opcode];
    if (unit < AMD_UNIT_VALU)
        return unit == AMD_UNIT_SALU ? 2 : amd_is_vmem(info) ? 320 : 20;
    if (info->src[0] == AMD_TYPE_F64 || info->dst == AMD_TYPE_F64)
        return 38;
    bool quarter_rate =
        (opcode >= AMD_V_MUL_LO_U32 && opcode <= AMD_V_MUL_HI_I32) || opcode == AMD_V_MAD_U64_U32;
    return unit == AMD_UNIT_TRANS ? 10 : quarter_rate ? 8 : 5;
}

void amd_list_accesses(AmdProgram *program)
{
    enum { MOST = AMD_MOST_READS + AMD_MOST_WRITES, USUAL = 5 };
    const AmdIsa isa = program->isa;
    const AmdInstr *end = program->instrs.items + program->instrs.count;
    AmdOperand *next = NULL;
    const AmdOperand *limit = NULL;
    AmdAccess *access = NEW_ARRAY(program->context, AmdAccess, program->instrs.count);
    program->accesses = access;
    for (const AmdInstr *instr = program->instrs.items; instr < end; instr++, access++) {
        if (next == NULL || next > limit) {
            next = NEW_ARRAY(program->context, AmdOperand, MOST + USUAL * (size_t)(end - instr));
            limit = next + USUAL * (end - instr);
        }
        *access = (AmdAccess){.reads = next};
        if (instr->opcode >= AMD_OPCODE_COUNT)
            continue;
        AmdUnit unit = unit_of(&amd_opcodes[instr->opcode]);
        access->unit = unit;
        access->latency = latency_of(instr->opcode, unit);
        next += access->read_count = amd_find_reads(isa, instr, next);
        next += access->write_count = amd_find_writes(isa, instr, next);
    }
}
