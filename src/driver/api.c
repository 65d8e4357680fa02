/* The entry points of the library. A failure anywhere below jumps back here. */
#include "base/host.h"
#include "driver/listing.h"
#include "ir/text.h"
#include "ir/validate.h"

static const size_t memory_budget = (size_t)2 << 30;

struct lathe_compiler {
    Context context;
    lathe_result result;
    Job job;
    HostState host;
};

typedef struct {
    const void *bytes;
    size_t size;
    const char *passes;
} Input;

const char *lathe_version(void)
{
    return LATHE_VERSION;
}

lathe_compiler *lathe_compiler_create_with(const lathe_allocator *allocator)
{
    lathe_compiler *compiler = allocator_take(allocator, sizeof *compiler);
    if (compiler)
        *compiler = (lathe_compiler){.context.allocator = *allocator};
    return compiler;
}

lathe_compiler *lathe_compiler_create(void)
{
    return lathe_compiler_create_with(&(lathe_allocator){0});
}

void lathe_compiler_destroy(lathe_compiler *compiler)
{
    if (!compiler)
        return;
    lathe_allocator allocator = compiler->context.allocator;
    context_release(&compiler->context);
    allocator_give_back(&allocator, compiler, sizeof *compiler);
}

static void check_reserved(const Job *job)
{
    uint64_t set = 0;
    for (size_t i = 0; i < COUNT_OF(job->options->reserved); i++)
        set |= job->options->reserved[i];
    if (set)
        context_fail(job->context, LATHE_INVALID_OPTIONS,
                     "an option is set that Lathe " LATHE_VERSION " does not have");
}

static const lathe_result *run_job(lathe_compiler *compiler, const lathe_options *options,
                                   void (*work)(Job *, const Input *), const Input *input)
{
    Job *job = &compiler->job;
    host_set_aside(&compiler->host);
    context_reset(&compiler->context);
    compiler->context.budget = memory_budget;
    compiler->result = (lathe_result){0};
    *job = (Job){.context = &compiler->context,
                 .options = options,
                 .result = &compiler->result,
                 .shader = {.context = &compiler->context,
                            .target = &job->target,
                            .switches = &job->switches}};
    if (setjmp(compiler->context.escape)) {
        compiler->result = (lathe_result){.status = compiler->context.status,
                                          .error = compiler->context.message,
                                          .diagnostic = compiler->context.diagnostic};
    } else {
        check_reserved(job);
        work(job, input);
        job_report_passes(job);
    }
    host_restore(&compiler->host);
    if (options->with_reflection)
        compiler->result.reflection = &compiler->job.extras.reflection;
    compiler->result.stage_known = compiler->job.shader.stage_known;
    compiler->result.stage = compiler->job.shader.stage;
    return &compiler->result;
}

static void compile(Job *job, const Input *input)
{
    job_apply_options(job);
    spirv_read(&job->shader, input->bytes, input->size, job->options, &job->extras);
    job_compile(job);
}

static void check_only(Job *job, const Input *input)
{
    (void)input;
    job_apply_options(job);
}

static void disassemble(Job *job, const Input *input)
{
    job_disassemble(job, input->bytes, input->size);
}

static void optimise_text(Job *job, const Input *input)
{
    job_apply_options(job);
    ir_parse(&job->shader, input->bytes, input->size);
    ir_validate(&job->shader, LATHE_INVALID_INPUT, "invalid IR");
    job->shader.phase = IR_PHASE_COMBINE;
    for (const char *name = input->passes; name && *name; name += *name == ',') {
        size_t length = strcspn(name, ",");
        job_run_pass(job, job_find_pass(job, name, length));
        name += length;
    }
    job_print_ir(job);
}

const lathe_result *lathe_compile(lathe_compiler *compiler, const void *spirv, size_t size,
                                  const lathe_options *options)
{
    return run_job(compiler, options, compile, &(Input){spirv, size, NULL});
}

const lathe_result *lathe_check_options(lathe_compiler *compiler, const lathe_options *options)
{
    return run_job(compiler, options, check_only, NULL);
}

const lathe_result *lathe_optimise_ir(lathe_compiler *compiler, const char *text, size_t size,
                                      const char *passes, const lathe_options *options)
{
    return run_job(compiler, options, optimise_text, &(Input){text, size, passes});
}

const lathe_result *lathe_disassemble(lathe_compiler *compiler, const void *object, size_t size,
                                      const lathe_options *options)
{
    return run_job(compiler, options ? options : &(lathe_options){0}, disassemble,
                   &(Input){object, size, NULL});
}
