/* What the files of the checker share. A check returns the first rule that is broken, or NULL. */
#ifndef ISA_INTEL_CHECKER_H
#define ISA_INTEL_CHECKER_H

#include "isa/intel/isa.h"

#define RULE(holds, text) \
    if (!(holds))         \
    return text

#define RULES(broken)                          \
    for (const char *found = (broken); found;) \
    return found

static inline unsigned size_of(const IntelOperand *operand)
{
    return intel_types[operand->type].size;
}

static inline bool is_float(const IntelOperand *operand)
{
    return intel_types[operand->type].is_float;
}

static inline bool is_modified(const IntelOperand *operand)
{
    return operand->negate || operand->absolute;
}

/* For an instruction that keeps the rules of all generations. */
const char *intel_check_haswell(const IntelInstr *instr);

#endif
