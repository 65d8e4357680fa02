/* Moves loads up within their blocks, so that they are under way together and long before use. */
#ifndef CODEGEN_SCHEDULE_H
#define CODEGEN_SCHEDULE_H

#include "codegen/mir.h"

/* Needs liveness, and keeps it. It raises no file's pressure past its budget. */
void mir_schedule(Mir *mir, const uint32_t budgets[MIR_FILE_COUNT]);

#endif
