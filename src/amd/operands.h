/* The registers that a finished instruction reads and writes, the unspoken ones included. */
#ifndef AMD_OPERANDS_H
#define AMD_OPERANDS_H

#include "amd/amd.h"
#include "isa/amd/graphics.h"

/* Operand numbers up to here name a register, scc among them, or a constant. */
enum { AMD_REGISTER_NUMBERS = AMD_NO_OPERAND };

/* Exec stands for both its halves. The reads of it by vector instructions are left out. */
typedef struct {
    AmdOperand reads[34], writes[20];
    unsigned read_count, write_count;
} AmdAccess;

static inline void amd_list_run(AmdOperand *list, unsigned *count, AmdOperand first, unsigned size)
{
    if (!amd_is_sgpr(first) && !amd_is_vgpr(first))
        return;
    for (unsigned i = 0; i < size; i++)
        list[(*count)++] = first + i;
}

static inline void amd_find_writes(AmdIsa isa, const AmdInstr *instr, AmdAccess *access)
{
    unsigned flags = amd_opcodes[instr->opcode].flags;
    access->write_count = 0;
    amd_list_run(access->writes, &access->write_count, instr->dst, amd_dst_registers(isa, instr));
    if (flags & AMD_WRITES_SCC)
        access->writes[access->write_count++] = AMD_SCC;
    if (!(flags & (AMD_HAS_CARRY | AMD_WRITES_EXEC | AMD_ACCUMULATES)))
        return;
    amd_list_run(access->writes, &access->write_count, instr->carry,
                 amd_carry_registers(isa, instr));
    if (flags & AMD_WRITES_EXEC)
        access->writes[access->write_count++] = AMD_EXEC;
    if (instr->opcode == AMD_V_SWAP_B32)
        access->writes[access->write_count++] = instr->src[0];
}

static inline void amd_find_reads(AmdIsa isa, const AmdInstr *instr, AmdAccess *access)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    access->read_count = 0;
    for (unsigned i = 0; i < 4 && (info->src[i] || info->format > AMD_FORMAT_DS); i++)
        amd_list_run(access->reads, &access->read_count, instr->src[i],
                     amd_src_registers(isa, instr, i));
    if (info->format == AMD_FORMAT_MIMG && instr->fields.memory.separate)
        for (unsigned i = amd_image_address_count(instr); --i;)
            access->reads[access->read_count++] = amd_image_address(instr, i);
    if (!(info->flags &
          (AMD_ACCUMULATES | AMD_READS_SCC | AMD_READS_EXEC | AMD_READS_VCC | AMD_READS_M0)))
        return;
    if (info->flags & AMD_READS_M0)
        access->reads[access->read_count++] = AMD_M0;
    if (info->flags & AMD_ACCUMULATES)
        access->reads[access->read_count++] = instr->dst;
    if (info->flags & AMD_READS_SCC)
        access->reads[access->read_count++] = AMD_SCC;
    if (info->flags & AMD_READS_EXEC)
        access->reads[access->read_count++] = AMD_EXEC;
    if (info->flags & AMD_READS_VCC)
        amd_list_run(access->reads, &access->read_count, AMD_VCC, isa.wave_size / 32U);
}

static inline void amd_find_access(AmdIsa isa, const AmdInstr *instr, AmdAccess *access)
{
    amd_find_reads(isa, instr, access);
    amd_find_writes(isa, instr, access);
}

/* Cycles until the result can be used, in wave32. */
static inline unsigned amd_latency(const AmdInstr *instr)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    if (amd_is_salu(info))
        return 2;
    if (!amd_runs_on_valu(info))
        return amd_is_vmem(info) ? 320 : 20;
    if (info->src[0] == AMD_TYPE_F64 || info->dst == AMD_TYPE_F64)
        return 38;
    bool quarter_rate = (instr->opcode >= AMD_V_MUL_LO_U32 && instr->opcode <= AMD_V_MUL_HI_I32) ||
                        instr->opcode == AMD_V_MAD_U64_U32;
    return info->flags & AMD_TRANSCENDENTAL ? 10 : quarter_rate ? 8 : 5;
}

#endif
