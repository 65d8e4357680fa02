/* The way of a shader, from top to bottom. */
#include "driver/job.h"

#include "driver/listing.h"
#include "intel/graphics.h"
#include "intel/zebin.h"
#include "ir/text.h"
#include "ir/validate.h"
#include "opt/opt.h"

enum {
    COMBINE,
    UNROLL,
    PROMOTE_ARRAYS,
    UNIFORM,
    PACK_SHARED,
    MEMORY,
    VECTORIZE,
    LEGALISE,
    MOTION,
    PASS_COUNT
};

const IrPass ir_passes[PASS_COUNT + 1] = {
    [COMBINE] = {"combine", opt_combine},
    [UNROLL] = {"unroll", opt_unroll},
    [PROMOTE_ARRAYS] = {"promote-arrays", opt_promote_arrays},
    [UNIFORM] = {"uniform", opt_uniform},
    [PACK_SHARED] = {"pack-shared", opt_pack_shared},
    [MEMORY] = {"memory", opt_memory},
    [VECTORIZE] = {"vectorize", opt_vectorize},
    [LEGALISE] = {"legalise", opt_legalise},
    [MOTION] = {"motion", opt_motion},
};

void job_print_ir(Job *job)
{
    Text text = {0};
    ir_print(&job->shader, &text);
    job_give_text(job, text);
}

static void finish_step(Job *job, const char *name)
{
    const lathe_options *options = job->options;
    if (options->validate) {
        Text when = {0};
        text_append(job->context, &when, "internal error after %s", name);
        ir_validate(&job->shader, LATHE_INTERNAL_ERROR, when.items);
    }
    if (options->with_listing)
        job_list_step(job, name);
    if (options->emit == LATHE_EMIT_IR && options->ir_after && !strcmp(options->ir_after, name))
        job_print_ir(job);
}

void job_run_pass(Job *job, const IrPass *pass)
{
    pass->run(&job->shader);
    finish_step(job, pass->name);
}

static void simplify(Job *job)
{
    finish_step(job, "read");
    job_run_pass(job, &ir_passes[COMBINE]);
    job_run_pass(job, &ir_passes[UNROLL]);
    job_run_pass(job, &ir_passes[PROMOTE_ARRAYS]);
    job_run_pass(job, &ir_passes[UNIFORM]);
    job_run_pass(job, &ir_passes[PACK_SHARED]);
    job_run_pass(job, &ir_passes[MEMORY]);
}

static void finish_ir(Job *job)
{
    job_run_pass(job, &ir_passes[MOTION]);
    if (job->options->emit == LATHE_EMIT_IR && !job->options->ir_after)
        job_print_ir(job);
}

static void optimise(Job *job)
{
    simplify(job);
    job_run_pass(job, &ir_passes[VECTORIZE]);
    if (job->shader.target->has_surfaces)
        intel_lower_wide_atomics(&job->shader);
    job_run_pass(job, &ir_passes[LEGALISE]);
    if (job->shader.target->has_surfaces)
        intel_resolve_tables(&job->shader);
    finish_ir(job);
}

/* ---- AMD ---- */

static void generate_amd_code(AmdProgram *program)
{
    amd_select(program);
    amd_schedule(program);
    amd_allocate(program);
    amd_lower(program);
    amd_optimise_post_ra(program);
    amd_tidy_branches(program);
    amd_rotate_loops(program);
    amd_shorten(program);
    amd_list_accesses(program);
    amd_fill_stalls(program);
    amd_insert_waits(program);
    amd_avoid_hazards(program);
    amd_add_hints(program);
    amd_assemble(program);
}

static void emit_amd(Job *job, const AmdProgram *program)
{
    lathe_result *result = job->result;
    Text text = {0};
    switch (job->options->emit) {
    case LATHE_EMIT_OBJECT: result->output = amd_build_object(program, &result->output_size); break;
    case LATHE_EMIT_CODE:
        result->output = program->words.items;
        result->output_size = program->words.count * sizeof(uint32_t);
        break;
    case LATHE_EMIT_ASSEMBLY:
        amd_disassemble(job->context, job->isa, program->words.items, program->words.count, &text);
        job_give_text(job, text);
        break;
    case LATHE_EMIT_IR: break;
    }
}

static void compile_for_amd(Job *job)
{
    const lathe_options *options = job->options;
    AmdProgram program = {.context = job->context,
                          .shader = &job->shader,
                          .options = options,
                          .processor = job->processor,
                          .isa = job->isa,
                          .max_vgprs = options->max_registers ? options->max_registers : UINT32_MAX,
                          .validate = options->validate};
    job->target.reuse_distance = amd_reuse_distance(&program);
    optimise(job);
    generate_amd_code(&program);
    emit_amd(job, &program);
    job_report_amd(job, &program);
    if (options->with_listing)
        job_list_amd(job, &program);
}

/* ---- Intel ---- */

/* It may be done again at another width, and only the last time counts. */
static void select_for_xe(Job *job, IntelProgram *program, const Switches *before, uint32_t width,
                          bool avoids_scalars)
{
    job->switches = *before;
    *program = (IntelProgram){.context = job->context,
                              .shader = &job->shader,
                              .options = job->options,
                              .width = width,
                              .avoids_scalars = avoids_scalars,
                              .validate = job->options->validate};
    xe_select(program);
    intel_propagate_conditions(program);
    xe_plan_registers(program);
}

static void generate_xe_code(Job *job, IntelProgram *program)
{
    uint32_t width = job->shader.target->subgroup_size;
    bool is_free = xe_has_free_width(&job->shader, job->options);
    /* What is right for the widest subgroup is right for any. */
    job->target.subgroup_size = is_free ? 32 : width;
    optimise(job);
    Switches before = job->switches;
    width = is_free ? xe_first_width(&job->shader) : width;
    select_for_xe(job, program, &before, xe_limit_width(&job->shader, job->options, width), false);
    if (is_free && xe_better_width(program) != program->width)
        select_for_xe(job, program, &before, xe_better_width(program), false);
    while (!xe_allocate(program))
        select_for_xe(job, program, &before, program->width, true);
    intel_lower(program);
    xe_add_dependencies(program);
    intel_assemble(program);
}

/* The vectoriser follows legalisation, which lowers only scalars. */
static void generate_vec4_code(Job *job, IntelProgram *program)
{
    simplify(job);
    job_run_pass(job, &ir_passes[LEGALISE]);
    job_run_pass(job, &ir_passes[VECTORIZE]);
    finish_ir(job);
    *program = (IntelProgram){.context = job->context,
                              .shader = &job->shader,
                              .options = job->options,
                              .generation = INTEL_HASWELL,
                              .width = 8,
                              .validate = job->options->validate};
    vec4_select(program);
    intel_propagate_conditions(program);
    vec4_allocate(program);
    intel_lower(program);
    vec4_chain_writes(program);
    intel_assemble(program);
}

static void emit_intel(Job *job, IntelProgram *program)
{
    lathe_result *result = job->result;
    switch (job->options->emit) {
    case LATHE_EMIT_OBJECT:
        result->output = program->graphics ? intel_build_stage_object(program, &result->output_size)
                                           : intel_build_zebin(program, &result->output_size);
        break;
    case LATHE_EMIT_CODE:
        result->output = program->code.items;
        result->output_size = program->code.count;
        break;
    case LATHE_EMIT_ASSEMBLY: job_print_intel(job, program); break;
    case LATHE_EMIT_IR: break;
    }
}

static void compile_for_intel(Job *job)
{
    IntelProgram program;
    (job->generation == INTEL_HASWELL ? generate_vec4_code : generate_xe_code)(job, &program);
    emit_intel(job, &program);
    job_report_intel(job, &program);
    if (job->options->with_listing)
        job_list_intel(job, &program);
}

void job_compile(Job *job)
{
    if (job->processor)
        compile_for_amd(job);
    else
        compile_for_intel(job);
}
