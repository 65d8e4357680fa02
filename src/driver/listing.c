/* Joins the machine code with what the compiler knew of it, for a caller who asked for a listing.
 */
#include "driver/listing.h"

#include "ir/uses.h"
#include "isa/intel/disassemble.h"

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

void job_print_listing(Job *job, const Listing *listed)
{
    Text text = {0};
    listing_print(job->context, listed, &text);
    job->result->output = text.items;
    job->result->output_size = text.count;
}

static void annotate(const Job *job, Mir *mir, Listing *listed)
{
    const MirTrail *trail = &mir->trail;
    lathe_instruction known = {0};
    for (uint32_t i = 0, next = 0; i < listed->instrs.count; i++) {
        lathe_instruction *instr = &listed->instrs.items[i];
        for (; next < trail->marks.count && trail->marks.items[next].offset <= instr->offset;
             next++) {
            uint32_t mark = trail->marks.items[next].instr;
            if (!mark)
                continue;
            const MirInstr *source = &mir->instrs.items[mark - 1];
            uint32_t origin = source->first_operand < trail->origins.count
                                  ? trail->origins.items[source->first_operand]
                                  : trail->current;
            known.place = spirv_place_of(&job->extras.debug, origin);
            known.live_vectors = source->pressure[MIR_VECTOR];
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
    annotate(job, &program->mir, &listed);
    job_set_listing(job, &listed, program->processor->identity.name);
    list_amd_limits(job, program);
}

/* Every thread has all its registers, so only shared memory can leave an execution unit short. */
static void list_intel_limits(Job *job, const IntelProgram *program)
{
    enum { THREADS = 7, UNITS = 16, SHARED_BYTES = 128 << 10 }; /* those two of a dual subslice */
    lathe_limit *limits = NEW_ARRAY(job->context, lathe_limit, 2);
    limits[job->listing.limit_count++] = (lathe_limit){"thread slots", THREADS};
    if (job->shader.shared_bytes) {
        uint32_t groups =
            SHARED_BYTES / (2U << highest_bit(max_u32(job->shader.shared_bytes, 1024) - 1));
        uint32_t threads = groups * divide_up(ir_invocations(&job->shader), program->width);
        limits[job->listing.limit_count++] =
            (lathe_limit){"shared memory", divide_up(threads, UNITS)};
    }
    uint32_t *budgets = NEW_ARRAY(job->context, uint32_t, THREADS);
    for (unsigned i = 0; i < THREADS; i++)
        budgets[i] = program->vector_room;
    job->listing.limits = limits;
    job->listing.register_budgets = budgets;
    job->listing.register_budget_count = THREADS;
}

static Listing list_intel_code(const IntelProgram *program)
{
    Listing listed = {0};
    listing_add(program->context, &listed, intel_dialect(program->generation), NULL,
                program->code.items, program->code.count);
    return listed;
}

void job_print_intel(Job *job, const IntelProgram *program)
{
    Listing listed = list_intel_code(program);
    job_print_listing(job, &listed);
}

void job_list_intel(Job *job, IntelProgram *program)
{
    Listing listed = list_intel_code(program);
    annotate(job, &program->mir, &listed);
    job_set_listing(job, &listed, job_find_target(job)->name);
    list_intel_limits(job, program);
}
