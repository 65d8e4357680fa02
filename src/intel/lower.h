/* What the parts of lowering share. */
#ifndef INTEL_LOWER_H
#define INTEL_LOWER_H

#include "intel/operands.h"

/* issue.c. These add real instructions, whose temporaries are among `operands`. */
void intel_issue(IntelProgram *program, const IntelTemplate *template, const MirOperand *operands);
void intel_issue_bundle(IntelProgram *program, const MirInstr *bundle);

/* moves.c: one of the allocator's, for the channels that the guard chooses. */
void intel_lower_move(IntelProgram *program, const MirMove *move, IntelGuard guard);

/* prologue.c */
void xe_add_prologue(IntelProgram *program);

#endif
