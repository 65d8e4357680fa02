/* The registers that a finished instruction reads and writes, the unspoken ones included. */
#ifndef AMD_OPERANDS_H
#define AMD_OPERANDS_H

#include "amd/amd.h"
#include "isa/amd/graphics.h"

/* Operand numbers up to here name a register, scc among them, or a constant. */
enum { AMD_REGISTER_NUMBERS = AMD_NO_OPERAND };

enum { AMD_MOST_READS = 34, AMD_MOST_WRITES = 20 };

static inline AmdOperand *amd_list_run(AmdOperand *next, AmdOperand first, unsigned size)
{
    if (!amd_is_vgpr(first) && !amd_is_sgpr(first))
        return next;
    *next = first;
    for (unsigned i = 1; i < size; i++)
        next[i] = first + i;
    return next + size;
}

/* These two fill a list, and return its length. Exec stands for both its halves. The reads of it by
 * vector instructions are left out. */
static inline unsigned amd_find_writes(AmdIsa isa, const AmdInstr *instr, AmdOperand *list)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    AmdOperand *next = amd_is_one_register(info->dst)
                           ? amd_list_run(list, instr->dst, 1)
                           : amd_list_run(list, instr->dst, amd_dst_registers(isa, instr));
    if (!(info->flags & (AMD_WRITES_SCC | AMD_HAS_CARRY | AMD_WRITES_EXEC | AMD_ACCUMULATES)))
        return next - list;
    if (info->flags & AMD_WRITES_SCC)
        *next++ = AMD_SCC;
    next = amd_list_run(next, instr->carry, amd_carry_registers(isa, instr));
    if (info->flags & AMD_WRITES_EXEC)
        *next++ = AMD_EXEC;
    if (instr->opcode == AMD_V_SWAP_B32)
        *next++ = instr->src[0];
    return next - list;
}

static inline unsigned amd_find_reads(AmdIsa isa, const AmdInstr *instr, AmdOperand *list)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    AmdOperand *next = list;
    unsigned i = 0;
#pragma GCC unroll 3
    for (; i < 3; i++) {
        if (!amd_is_one_register(info->src[i]))
            break;
        next = amd_list_run(next, instr->src[i], 1);
    }
    for (; i < 4 && (info->src[i] || info->format > AMD_FORMAT_DS); i++)
        if (info->src[i])
            next = amd_list_run(next, instr->src[i], amd_src_registers(isa, instr, i));
    if (info->format == AMD_FORMAT_MIMG && instr->fields.memory.separate)
        for (unsigned word = amd_image_address_count(instr); --word;)
            *next++ = amd_image_address(instr, word);
    if (!(info->flags &
          (AMD_ACCUMULATES | AMD_READS_SCC | AMD_READS_EXEC | AMD_READS_VCC | AMD_READS_M0)))
        return next - list;
    if (info->flags & AMD_READS_M0)
        *next++ = AMD_M0;
    if (info->flags & AMD_ACCUMULATES)
        *next++ = instr->dst;
    if (info->flags & AMD_READS_SCC)
        *next++ = AMD_SCC;
    if (info->flags & AMD_READS_EXEC)
        *next++ = AMD_EXEC;
    if (info->flags & AMD_READS_VCC)
        next = amd_list_run(next, AMD_VCC, isa.wave_size / 32U);
    return next - list;
}

static inline const AmdAccess *amd_access_of(const AmdProgram *program, const AmdInstr *instr)
{
    return &program->accesses[instr - program->instrs.items];
}

static inline const AmdOperand *amd_writes_of(const AmdAccess *access)
{
    return access->reads + access->read_count;
}

#endif
