/* What the parts of lowering share. */
#ifndef INTEL_LOWER_H
#define INTEL_LOWER_H

#include "intel/operands.h"

/* issue.c. These add real instructions, whose temporaries are among `operands`. */
void xe_issue(IntelProgram *program, const IntelTemplate *template, const MirOperand *operands);
void xe_issue_bundle(IntelProgram *program, const MirInstr *bundle);

/* moves.c: one of the allocator's, for the channels that the guard chooses. */
void xe_lower_move(IntelProgram *program, const MirMove *move, IntelGuard guard);

/* prologue.c */
void xe_add_prologue(IntelProgram *program);

#endif
