/* Makes a listing: the machine code, joined with what the compiler knew of it. */
#include "driver/listing.h"

#include <stdlib.h>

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
    job_give_text(job, text);
}

/* These two give the source of each listed instruction: the index of a machine instruction plus
 * one, or 0 in a prologue. Code without a mark belongs with what is before it. */
static uint32_t *find_amd_sources(const AmdProgram *program, const Listing *listed)
{
    uint32_t *sources = NEW_ARRAY(program->context, uint32_t, listed->instrs.count);
    for (uint32_t i = 0, next = 0, source = 0; i < listed->instrs.count; i++) {
        uint32_t word = listed->instrs.items[i].offset / 4;
        for (; next < program->instrs.count && program->starts[next] <= word; next++) {
            uint32_t mark = amd_mark_of(&program->instrs.items[next]);
            source = mark ? mark : source;
            next += program->instrs.items[next].is_first_of_pair;
        }
        sources[i] = source;
    }
    return sources;
}

/* Each instruction but a label is listed once. A wait belongs with the one that needs it. */
static uint32_t *find_intel_sources(const IntelProgram *program, const Listing *listed)
{
    uint32_t *sources = NEW_ZEROED(program->context, uint32_t, listed->instrs.count);
    uint32_t count = 0, settled = 0, source = 0;
    for (uint32_t i = 0; i < program->instrs.count && count < listed->instrs.count; i++) {
        const IntelInstr *instr = &program->instrs.items[i];
        source = instr->mark ? instr->mark : source;
        count += instr->opcode != INTEL_PSEUDO_LABEL;
        while (instr->opcode != INTEL_SYNC && settled < count)
            sources[settled++] = source;
    }
    return sources;
}

static void add_places(const Job *job, const Mir *mir, const uint32_t *sources, Listing *listed)
{
    const WordList *origins = &mir->trail.origins;
    for (uint32_t i = 0; i < listed->instrs.count; i++) {
        if (!sources[i])
            continue;
        uint32_t operand = mir->instrs.items[sources[i] - 1].first_operand;
        uint32_t origin = operand < origins->count ? origins->items[operand] : mir->trail.current;
        listed->instrs.items[i].place = spirv_place_of(&job->extras.debug, origin);
    }
}

static int compare_words(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* Vectors wait in their registers through a block that only the wave passes. */
static void bridge_wave_blocks(Mir *mir)
{
    for (uint32_t index = 1; index < mir->blocks.count; index++) {
        const MirBlock *block = &mir->blocks.items[index];
        for (uint32_t i = block->first; i && !block->nodes[MIR_VECTOR].first_in && i < block->end;
             i++)
            mir->instrs.items[i].pressure[MIR_VECTOR] =
                mir->instrs.items[i - 1].pressure[MIR_VECTOR];
    }
}

/* Pressures belong to the order in which registers were allocated. Instructions may have passed
 * their neighbours since, so each straight run takes its pressures in that earlier order. */
static void add_pressures(Mir *mir, uint32_t *sources, Listing *listed)
{
    lathe_instruction *instrs = listed->instrs.items;
    for (uint32_t first = 0, end = 1; end <= listed->instrs.count; end++)
        if (end == listed->instrs.count || instrs[end].label ||
            instrs[end - 1].branch != LATHE_NO_BRANCH) {
            qsort(sources + first, end - first, sizeof *sources, compare_words);
            first = end;
        }
    bridge_wave_blocks(mir);
    for (uint32_t i = 0; i < listed->instrs.count; i++)
        if (sources[i]) {
            instrs[i].live_vectors = mir->instrs.items[sources[i] - 1].pressure[MIR_VECTOR];
            instrs[i].live_scalars = mir->instrs.items[sources[i] - 1].pressure[MIR_SCALAR];
        }
}

static void annotate(const Job *job, Mir *mir, uint32_t *sources, Listing *listed)
{
    add_places(job, mir, sources, listed);
    add_pressures(mir, sources, listed);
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
    uint32_t cap = min_u32(program->max_vgprs, amd_vgpr_limit(program));
    uint32_t most = program->processor->max_waves;
    uint32_t *budgets = NEW_ARRAY(job->context, uint32_t, most);
    for (uint32_t waves = 1; waves <= most; waves++)
        budgets[waves - 1] = min_u32(amd_vgprs_for_waves(program, waves), cap);
    job->listing.limits = limits;
    job->listing.register_budgets = budgets;
    job->listing.register_budget_count = most;
}

void job_list_amd(Job *job, AmdProgram *program)
{
    Listing listed = {0};
    listing_add(job->context, &listed, amd_dialect(&program->isa), NULL, program->words.items,
                program->words.count * sizeof(uint32_t));
    annotate(job, &program->mir, find_amd_sources(program, &listed), &listed);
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
    annotate(job, &program->mir, find_intel_sources(program, &listed), &listed);
    job_set_listing(job, &listed, job_find_target(job)->name);
    list_intel_limits(job, program);
}
