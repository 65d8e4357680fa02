/* What the parts of lowering share. */
#ifndef AMD_LOWER_H
#define AMD_LOWER_H

#include "amd/amd.h"

static inline AmdInstr *amd_append(AmdProgram *program, unsigned opcode, AmdOperand dst,
                                   AmdOperand first, AmdOperand second)
{
    AmdInstr *instr = LIST_ADD(program->context, program->instrs);
    *instr = (AmdInstr){.opcode = opcode,
                        .dst = dst,
                        .carry = AMD_NO_OPERAND,
                        .src = {first, second, AMD_NO_OPERAND, AMD_NO_OPERAND},
                        .is_inserted = true};
    return instr;
}

static inline AmdInstr *amd_append_unary(AmdProgram *program, unsigned opcode, AmdOperand dst,
                                         AmdOperand source)
{
    return amd_append(program, opcode, dst, source, AMD_NO_OPERAND);
}

void amd_lower_move(AmdProgram *program, MirFile file, const MirMove *move);
void amd_lower_permute_across(AmdProgram *program, AmdOperand dst, AmdOperand address,
                              AmdOperand source);
void amd_lower_reduction(AmdProgram *program, AmdReduction reduction, AmdOperand dst,
                         AmdOperand source);

#endif
