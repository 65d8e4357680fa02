/* Describes Haswell's registers to the allocator, as one file. */
#include "intel/vec4/vec4.h"

#include "codegen/schedule.h"

uint32_t vec4_capped_registers(const IntelProgram *program)
{
    enum { LEAST = 8 };
    uint32_t cap = program->options->max_registers;
    uint32_t inputs = program->payload_registers - program->lasting_registers;
    return cap ? max_u32(cap, inputs + LEAST) - inputs : INTEL_REGISTER_COUNT;
}

static MirRegisterFile describe_registers(const IntelProgram *program)
{
    uint32_t room = INTEL_REGISTER_COUNT - program->payload_registers - program->staging_registers;
    RegisterSet taken =
        set_below(INTEL_REGISTER_COUNT - min_u32(room, vec4_capped_registers(program)));
    MirRegisterFile file = {.usable = set_without(set_below(INTEL_REGISTER_COUNT), &taken),
                            .limit = INTEL_REGISTER_COUNT,
                            .step = INTEL_REGISTER_COUNT,
                            .harmless = INTEL_REGISTER_COUNT,
                            .takes_turns = true,
                            .max_align = 1};
    taken = set_below(INTEL_FIRST_END_REGISTER);
    file.high = set_without(file.usable, &taken);
    for (unsigned reg = program->lasting_registers; reg < program->payload_registers; reg++)
        set_add(&file.usable, reg);
    return file;
}

void vec4_allocate(IntelProgram *program)
{
    Mir *mir = &program->mir;
    const MirGraph *graph = &mir->graphs[MIR_VECTOR];
    MirRegisterFile file = describe_registers(program);
    uint32_t room = program->vector_room = set_count(&file.usable);
    mir_find_liveness(mir);
    /* Loads may take most of the registers that are left, less some for tuples to find room. */
    mir_schedule(mir, (uint32_t[]){0, room - (room - min_u32(graph->pressure, room)) / 3});
    mir_allocate(mir, MIR_VECTOR, &file);
    if (program->validate)
        mir_check_allocation(mir, MIR_VECTOR, &file);
    program->vector_registers = min_u32(graph->pressure, room);
    intel_place_spills(program);
}
