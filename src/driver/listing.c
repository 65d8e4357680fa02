/* Joins the machine code with what the compiler knew of it, for a caller who asked for a listing.
 */
#include "driver/listing.h"

#include "ir/uses.h"

void job_list_step(Job *job, const char *name)
{
    IrShader *shader = &job->shader;
    const uint32_t *uses = ir_count_uses(shader);
    uint32_t live = 0;
    for (IrId id = 1; id < shader->code.instrs.count; id++)
        live += uses[id] != 0;
    *LIST_ADD(job->context, job->steps) = (lathe_step){name, live};
}

void job_set_listing(Job *job, const Listing *listed, const char *target)
{
    job->listing = (lathe_listing){.target = target,
                                   .instructions = listed->instrs.items,
                                   .instruction_count = listed->instrs.count,
                                   .sources = job->extras.debug.sources.items,
                                   .source_count = job->extras.debug.sources.count,
                                   .steps = job->steps.items,
                                   .step_count = job->steps.count};
    job->result->listing = &job->listing;
}

/* An instruction knows the pressure only of the files that it uses, and leaves the other's alone.
 */
static void hold_pressures(Mir *mir)
{
    uint16_t held[MIR_FILE_COUNT] = {0};
    for (uint32_t i = 0; i < mir->instrs.count; i++) {
        MirInstr *instr = &mir->instrs.items[i];
        for (MirFile file = 0; file < MIR_FILE_COUNT; file++) {
            if (instr->traits & 1U << file)
                held[file] = instr->pressure[file];
            instr->pressure[file] = held[file];
        }
    }
}

static void annotate(const Job *job, Mir *mir, uint32_t registers_per_vector, Listing *listed)
{
    const MirTrail *trail = &mir->trail;
    hold_pressures(mir);
    lathe_instruction known = {0};
    for (uint32_t i = 0, next = 0; i < listed->instrs.count; i++) {
        lathe_instruction *instr = &listed->instrs.items[i];
        for (; next < trail->marks.count && trail->marks.items[next].offset <= instr->offset;
             next++) {
            uint32_t mark = trail->marks.items[next].instr;
            if (!mark)
                continue;
            const MirInstr *source = &mir->instrs.items[mark - 1];
            if (source->first_operand < trail->origins.count)
                known.place =
                    spirv_place_of(&job->extras.debug, trail->origins.items[source->first_operand]);
            known.live_vectors = source->pressure[MIR_VECTOR] * registers_per_vector;
            known.live_scalars = source->pressure[MIR_SCALAR];
        }
        instr->place = known.place;
        instr->live_vectors = known.live_vectors;
        instr->live_scalars = known.live_scalars;
    }
}

static void list_amd_limits(Job *job, const AmdProgram *program)
{
    static const char *const names[AMD_RESOURCE_COUNT] = {[AMD_RESOURCE_SLOTS] = "wave slots",
                                                          [AMD_RESOURCE_VGPRS] = "vector registers",
                                                          [AMD_RESOURCE_SGPRS] = "scalar registers",
                                                          [AMD_RESOURCE_LDS] = "shared memory"};
    lathe_limit *limits = NEW_ARRAY(job->context, lathe_limit, AMD_RESOURCE_COUNT);
    for (AmdResource resource = 0; resource < AMD_RESOURCE_COUNT; resource++) {
        uint32_t waves = amd_waves_allowed(program, resource);
        if (waves != UINT32_MAX)
            limits[job->listing.limit_count++] = (lathe_limit){names[resource], waves};
    }
    uint32_t most = program->processor->max_waves;
    uint32_t *budgets = NEW_ARRAY(job->context, uint32_t, most);
    for (uint32_t waves = 1; waves <= most; waves++)
        budgets[waves - 1] = amd_vgprs_for_waves(program, waves);
    job->listing.limits = limits;
    job->listing.register_budgets = budgets;
    job->listing.register_budget_count = most;
}

void job_list_amd(Job *job, AmdProgram *program)
{
    Listing listed = {0};
    listing_add(job->context, &listed, amd_dialect(&program->isa), NULL, program->words.items,
                program->words.count * sizeof(uint32_t));
    annotate(job, &program->mir, 1, &listed);
    job_set_listing(job, &listed, program->processor->identity.name);
    list_amd_limits(job, program);
}
