#include "amd/hazards/hazards.h"

void amd_avoid_hazards(AmdProgram *program)
{
    uint32_t hazards = program->processor->hazards;
    if (program->isa.generation >= AMD_GFX11 && program->graphics.inputs)
        amd_avoid_parameter_hazards(program);
    if (hazards & AMD_HAZARD_WAIT_STATES)
        amd_insert_wait_states(program);
    if (hazards & (AMD_HAZARD_TRANS_USE | AMD_HAZARD_PARTIAL_FORWARDING | AMD_HAZARD_CMPX_PERMLANE))
        amd_avoid_vgpr_hazards(program);
    if (hazards & AMD_HAZARD_SGPR_READ ||
        (hazards & AMD_HAZARD_MASK_WRITE && program->isa.wave_size == 64))
        amd_avoid_sgpr_hazards(program);
}
