/* Lays out Gen12LP's registers, and describes them to the allocator as two files.
 *
 * Scalars go first, and take whole registers from the vectors. They never move or spill: a fused
 * thread could run such a move where its partner does not. In SIMD32 a vector is two halves, `bank`
 * registers apart, so that a tuple of each half is a payload.
 */
#include "intel/intel.h"

#include "codegen/schedule.h"

enum { DWORDS = INTEL_REGISTER_SIZE / 4 };

static void note_prepared(IntelProgram *program, const IntelOperand *operand)
{
    if (operand->file != INTEL_PREPARED)
        return;
    program->prepared[operand->number] = true;
    if (operand->number >= INTEL_CONSTANTS)
        program->used_constants |=
            1ULL << (4 * (operand->number - INTEL_CONSTANTS) + operand->offset / 4);
}

static void place_prepared(IntelProgram *program)
{
    const Mir *mir = &program->mir;
    for (uint32_t i = mir->blocks.items[0].first; i < mir->instrs.count; i++) {
        const MirInstr *bundle = &mir->instrs.items[i];
        for (uint32_t k = 0; bundle->form & INTEL_FORM_PREPARED && k < intel_template_count(bundle);
             k++)
            for (unsigned source = 0; source < 3; source++)
                note_prepared(program, &intel_templates(program, bundle)[k].instr.src[source]);
    }
    uint32_t byte = (program->payload_registers + program->staging_registers) * INTEL_REGISTER_SIZE;
    for (IntelPrepared which = 0; which < INTEL_PREPARED_COUNT; which++) {
        if (!program->prepared[which])
            continue;
        program->prepared[which] = (uint16_t)byte;
        byte += which >= INTEL_CONSTANTS ? 16
                : which <= INTEL_GOALS   ? max_u32(2 * program->width, INTEL_REGISTER_SIZE)
                                         : INTEL_REGISTER_SIZE;
    }
    program->first_scalar = divide_up(byte, INTEL_REGISTER_SIZE);
}

static MirRegisterFile describe_vectors(IntelProgram *program, uint32_t scalars)
{
    unsigned unit = intel_unit(program);
    unsigned limit = INTEL_REGISTER_COUNT / unit;
    program->first_vector = program->first_scalar + divide_up(scalars, DWORDS);
    uint32_t count = (INTEL_REGISTER_COUNT - min_u32(program->first_vector, INTEL_REGISTER_COUNT)) /
                     (program->width / 8);
    if (program->options->max_registers)
        count =
            min_u32(count, program->options->max_registers -
                               (program->payload_registers - program->lasting_registers) / unit);
    program->bank = program->width == 32 ? count * unit : 0;

    RegisterSet taken = set_below(limit - count);
    MirRegisterFile file = {.usable = set_without(set_below(limit), &taken),
                            .limit = limit,
                            .step = limit,
                            .harmless = limit,
                            .takes_turns = true,
                            .max_align = 1,
                            .longest_payload = 15 / unit,
                            .busy_uses = 20};
    taken = set_below(INTEL_FIRST_END_REGISTER / unit);
    file.high = set_without(file.usable, &taken);
    for (unsigned i = divide_up(program->lasting_registers, unit);
         i < program->payload_registers / unit; i++)
        set_add(&file.usable, i);
    program->vector_room = set_count(&file.usable);
    return file;
}

void xe_plan_registers(IntelProgram *program)
{
    place_prepared(program);
    mir_find_liveness(&program->mir);
    describe_vectors(program, program->mir.graphs[MIR_SCALAR].pressure);
    mir_relieve_pressure(&program->mir, program->vector_room);
}

/* Loads may take most of the registers that are left, less some for tuples to find room. */
static void schedule(IntelProgram *program)
{
    const MirGraph *graphs = program->mir.graphs;
    uint32_t spare =
        program->vector_room - min_u32(graphs[MIR_VECTOR].pressure, program->vector_room);
    uint32_t scalars = graphs[MIR_SCALAR].pressure + min_u32(spare * program->width / 8, 64);
    mir_schedule(&program->mir, (uint32_t[]){[MIR_SCALAR] = min_u32(scalars, MIR_MAX_REGISTERS / 2),
                                             [MIR_VECTOR] = program->vector_room - spare / 3});
}

static void allocate_file(IntelProgram *program, MirFile file, const MirRegisterFile *registers)
{
    mir_allocate(&program->mir, file, registers);
    if (program->validate)
        mir_check_allocation(&program->mir, file, registers);
}

static bool refuse_scalars(const IntelProgram *program)
{
    if (program->avoids_scalars)
        context_fail(program->context, LATHE_INTERNAL_ERROR, "a scalar outlives its instruction");
    return false;
}

bool xe_allocate(IntelProgram *program)
{
    const MirGraph *scalars = &program->mir.graphs[MIR_SCALAR];
    const MirGraph *vectors = &program->mir.graphs[MIR_VECTOR];
    if (program->graphics && program->vector_room < XE_MIN_REGISTERS / 2 &&
        program->payload_registers > INTEL_REGISTER_COUNT / 2)
        context_fail(program->context, LATHE_LIMIT_EXCEEDED,
                     "in SIMD%u, the shader's inputs and pushed data take %u of the %d registers, "
                     "which leaves too few",
                     program->width, program->payload_registers, INTEL_REGISTER_COUNT);
    if (scalars->pressure > MIR_MAX_REGISTERS)
        return refuse_scalars(program);
    schedule(program);
    allocate_file(program, MIR_SCALAR,
                  &(MirRegisterFile){.usable = set_below(MIR_MAX_REGISTERS),
                                     .limit = MIR_MAX_REGISTERS,
                                     .step = DWORDS,
                                     .harmless = MIR_MAX_REGISTERS,
                                     .max_align = DWORDS});
    if (scalars->spills || scalars->moves.count || scalars->edge_moves.count)
        return refuse_scalars(program);
    MirRegisterFile registers = describe_vectors(program, scalars->registers);
    allocate_file(program, MIR_VECTOR, &registers);
    program->scalar_registers = scalars->registers;
    program->vector_registers = min_u32(vectors->pressure, program->vector_room);
    intel_place_spills(program);
    return true;
}
