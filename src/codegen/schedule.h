/* Moves loads up within their blocks, so that they are under way together and long before use. */
#ifndef CODEGEN_SCHEDULE_H
#define CODEGEN_SCHEDULE_H

#include "codegen/mir.h"

/* It raises no file's pressure past its budget, if there is liveness, which it then keeps. */
void mir_schedule(Mir *mir, const uint32_t budgets[MIR_FILE_COUNT]);

/* Needs liveness, and keeps it. Reorders the blocks that need more than `room` vector registers. */
void mir_relieve_pressure(Mir *mir, uint32_t room);

#endif
