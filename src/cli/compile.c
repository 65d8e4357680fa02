/* The commands `compile`, `opt` and `disasm`: one call of the library for each input. */
#include "cli/compile.h"

#include <stdlib.h>

#include "cli/annotate.h"
#include "cli/output.h"
#include "cli/refusal.h"
#include "cli/source.h"
#include "cli/statistics.h"
#include "cli/targets.h"

const lathe_result *compile_timed(Job *job, Bytes spirv, const lathe_options *options,
                                  double *microseconds)
{
    const lathe_result *result;
    int64_t least = INT64_MAX;
    uint32_t rounds = 0;
    do {
        int64_t start = now_in_nanoseconds();
        result = lathe_compile(job->compiler, spirv.data, spirv.size, options);
        int64_t elapsed = now_in_nanoseconds() - start;
        least = elapsed < least ? elapsed : least;
    } while (++rounds < job->options->repeat && result->status == LATHE_OK);
    *microseconds = (double)least / 1e3;
    return result;
}

const lathe_result *compile_module(Job *job, Bytes spirv, const lathe_options *options)
{
    double microseconds;
    refuse_shared_registers(job, options);
    const lathe_result *result = compile_timed(job, spirv, options, &microseconds);
    statistics_add_compile(job->statistics, result, microseconds);
    if (result->status != LATHE_OK)
        refuse_module(job, spirv, options, result);
    return result;
}

static void write_result(Job *job, const lathe_result *result, bool is_compiled)
{
    Bytes output = job->options->annotates ? annotate(job, result, is_compiled)
                                           : (Bytes){(char *)result->output, result->output_size};
    output_write(job, output.data, output.size);
}

static void compile_file(Job *job)
{
    Bytes module = source_load(job);
    const lathe_options *options = &job->options->compile;
    if (!options->target)
        refuse_shared_registers(job, options);
    const lathe_result *result = options->target ? compile_module(job, module, options) : NULL;
    if (result && job->options->emit != EMIT_SPIRV)
        write_result(job, result, true);
    else
        output_write(job, module.data, module.size);
}

int compile_command(const Options *options)
{
    return output_run_jobs(options, compile_file);
}

static void optimise_file(Job *job)
{
    Bytes text = without_byte_order_mark(job_read(job, job->path));
    const lathe_result *result = lathe_optimise_ir(job->compiler, text.data, text.size,
                                                   job->options->passes, &job->options->compile);
    if (result->status == LATHE_INVALID_OPTIONS)
        exit_for_options(result);
    if (result->status != LATHE_OK)
        job_fail(job, "%s", result->error);
    statistics_add_passes(job->statistics, &result->statistics);
    write_result(job, result, false);
}

int opt_command(const Options *options)
{
    return output_run_jobs(options, optimise_file);
}

static void disassemble_file(Job *job)
{
    Bytes object = job_read(job, job->path);
    const lathe_result *result =
        lathe_disassemble(job->compiler, object.data, object.size, &job->options->compile);
    if (result->status != LATHE_OK)
        job_fail(job, "%s", result->error);
    write_result(job, result, false);
}

int disasm_command(const Options *options)
{
    return output_run_jobs(options, disassemble_file);
}
