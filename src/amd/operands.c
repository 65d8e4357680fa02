#include "amd/operands.h"

static AmdUnit vector_unit_of(const AmdOpcodeInfo *info)
{
    return info->flags & AMD_TRANSCENDENTAL ? AMD_UNIT_TRANS : AMD_UNIT_VALU;
}

static AmdUnit unit_of(const AmdOpcodeInfo *info)
{
    if (amd_runs_on_valu(info))
        return vector_unit_of(info);
    return amd_is_salu(info) ? AMD_UNIT_SALU : AMD_UNIT_MEMORY;
}

/* Of all but the arithmetic of doubles. */
static unsigned vector_latency(AmdOpcode opcode, AmdUnit unit)
{
    bool quarter_rate =
        (opcode >= AMD_V_MUL_LO_U32 && opcode <= AMD_V_MUL_HI_I32) || opcode == AMD_V_MAD_U64_U32;
    return unit == AMD_UNIT_TRANS ? 10 : quarter_rate ? 8 : 5;
}

static unsigned latency_of(AmdOpcode opcode, AmdUnit unit)
{
    const AmdOpcodeInfo *info = &amd_opcodes[opcode];
    if (unit < AMD_UNIT_VALU)
        return unit == AMD_UNIT_SALU ? 2 : amd_is_vmem(info) ? 320 : 20;
    if (info->src[0] == AMD_TYPE_F64 || info->dst == AMD_TYPE_F64)
        return 38;
    return vector_latency(opcode, unit);
}

/* These two fill in `access`, with its registers from `list` on, and return the end of those. */
static inline AmdOperand *list_any(AmdIsa isa, const AmdInstr *instr, AmdAccess *access,
                                   AmdOperand *list)
{
    AmdUnit unit = unit_of(&amd_opcodes[instr->opcode]);
    unsigned reads = amd_find_reads(isa, instr, list);
    unsigned writes = amd_find_writes(isa, instr, list + reads);
    *access = (AmdAccess){list, reads, writes, unit, latency_of(instr->opcode, unit)};
    return list + reads + writes;
}

static inline AmdOperand *list_plain(const AmdInstr *instr, AmdAccess *access, AmdOperand *list)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    AmdUnit unit = vector_unit_of(info);
    unsigned reads = info->plain_sources + !!(info->flags & AMD_ACCUMULATES);
    memcpy(list, instr->src, sizeof instr->src);
    list[info->plain_sources] = list[reads] = instr->dst;
    *access = (AmdAccess){list, reads, 1, unit, vector_latency(instr->opcode, unit)};
    return list + reads + 1;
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
        if (instr->opcode >= AMD_OPCODE_COUNT)
            *access = (AmdAccess){.reads = next};
        else if (amd_opcodes[instr->opcode].plain_sources)
            next = list_plain(instr, access, next);
        else
            next = list_any(isa, instr, access, next);
    }
}
