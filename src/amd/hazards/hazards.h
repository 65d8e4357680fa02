/* Each family of hazards is a walk of its own, run only for the processors that have it.
 * docs/amd-hardware.md describes them. */
#ifndef AMD_HAZARDS_HAZARDS_H
#define AMD_HAZARDS_HAZARDS_H

#include "amd/operands.h"

void amd_insert_wait_states(AmdProgram *program);
void amd_avoid_vgpr_hazards(AmdProgram *program);
void amd_avoid_parameter_hazards(AmdProgram *program);
void amd_avoid_sgpr_hazards(AmdProgram *program);

#endif
