/* The commands `compile` and `opt`, and where their output goes. */
#include "cli/compile.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "cli/source.h"
#include "cli/statistics.h"

/* ---- Output paths ---- */

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool emits_text(const Options *options)
{
    return options->compile.emit == LATHE_EMIT_ASSEMBLY || options->compile.emit == LATHE_EMIT_IR;
}

/* Without -o, text is printed and anything else goes to the current folder. The caller frees. */
static char *output_path(const Options *options, const char *input)
{
    static const char *const extensions[] = {[LATHE_EMIT_OBJECT] = "elf",
                                             [LATHE_EMIT_CODE] = "bin",
                                             [LATHE_EMIT_ASSEMBLY] = "s",
                                             [LATHE_EMIT_IR] = "ir"};
    const char *place = options->output ? options->output : emits_text(options) ? "-" : ".";
    if (is_standard_stream(place) || !is_folder(place))
        return format_string("%s", place);
    const char *name = is_standard_stream(input) ? "stdin" : basename(input);
    return format_string("%s/%.*s.%s", place, (int)(path_extension(name) - name), name,
                         extensions[options->compile.emit]);
}

typedef struct {
    const char *input;
    char *output;
} Route;

static int compare_outputs(const void *a, const void *b)
{
    return strcmp(((const Route *)a)->output, ((const Route *)b)->output);
}

/* Refuses, before any work, to write one file twice or over its input. */
static void check_output_paths(const Options *options)
{
    size_t count = options->input_count;
    Route *routes = allocated(calloc(count, sizeof *routes));
    for (size_t i = 0; i < count; i++)
        routes[i] = (Route){options->inputs[i], output_path(options, options->inputs[i])};
    qsort(routes, count, sizeof *routes, compare_outputs);

    for (const Route *route = routes; route < routes + count; route++) {
        bool can_be_shared = is_standard_stream(route->output) && emits_text(options);
        if (route > routes && !can_be_shared && compare_outputs(route - 1, route) == 0)
            exit_with_usage_error("%s and %s would both be written to %s", route[-1].input,
                                  route->input, route->output);
        if (is_same_file(route->input, route->output))
            exit_with_usage_error("the output would replace the input %s", route->input);
    }
    for (size_t i = 0; i < count; i++)
        free(routes[i].output);
    free(routes);
}

static void write_output(Job *job, const lathe_result *result)
{
    if (!job->options->discard_output)
        job_write(job, job_hold(job, output_path(job->options, job->path), free), result->output,
                  result->output_size);
}

static int run_writing_jobs(const Options *options, void (*work)(Job *))
{
    if (!options->discard_output)
        check_output_paths(options);
    return jobs_run(options, work) ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* ---- Commands ---- */

static int64_t now_in_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

const lathe_result *compile_module(Job *job, Bytes spirv, const lathe_options *options)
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

    statistics_add_compile(job->statistics, result, (double)least / 1e3);
    if (result->status != LATHE_OK)
        job_fail(job, "%s", result->error);
    return result;
}

static void compile_file(Job *job)
{
    write_output(job, compile_module(job, source_load(job), &job->options->compile));
}

int compile_command(const Options *options)
{
    return run_writing_jobs(options, compile_file);
}

static void optimise_file(Job *job)
{
    Bytes text = without_byte_order_mark(job_read(job, job->path));
    const lathe_result *result = lathe_optimise_ir(job->compiler, text.data, text.size,
                                                   job->options->passes, &job->options->compile);
    if (result->status == LATHE_INVALID_OPTIONS)
        exit_with_usage_error("%s", result->error);
    if (result->status != LATHE_OK)
        job_fail(job, "%s", result->error);
    statistics_add_passes(job->statistics, &result->statistics);
    write_output(job, result);
}

int opt_command(const Options *options)
{
    return run_writing_jobs(options, optimise_file);
}
