#include "cli/output.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/queue.h"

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
    return options->emit == EMIT_ASSEMBLY || options->emit == EMIT_IR;
}

/* Without -o, text is printed and anything else goes to the current folder. The caller frees. */
static char *output_path(const Options *options, const char *input)
{
    static const char *const extensions[] = {
        [EMIT_OBJECT] = "elf", [EMIT_CODE] = "bin",  [EMIT_ASSEMBLY] = "s",
        [EMIT_IR] = "ir",      [EMIT_SPIRV] = "spv", [EMIT_PAGE] = "html"};
    const char *place = options->output ? options->output : emits_text(options) ? "-" : ".";
    if (is_standard_stream(place) || !is_folder(place))
        return format_string("%s", place);
    const char *name = is_standard_stream(input) ? "stdin" : basename(input);
    return format_string("%s/%.*s.%s", place, (int)(path_extension(name) - name), name,
                         extensions[options->emit]);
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
        if (options->depfile && is_standard_stream(route->output))
            exit_with_usage_error("--depfile needs the output to go to a file");
        if (options->depfile && (is_same_file(options->depfile, route->input) ||
                                 strcmp(options->depfile, route->output) == 0))
            exit_with_usage_error("--depfile would replace %s", options->depfile);
    }
    for (size_t i = 0; i < count; i++)
        free(routes[i].output);
    free(routes);
}

static void put_for_make(FILE *out, const char *before, const char *path, const char *after)
{
    fputs(before, out);
    for (; *path; path++) {
        if (strchr(" #$", *path))
            fputc(*path == '$' ? '$' : '\\', out);
        fputc(*path, out);
    }
    fputs(after, out);
}

/* An empty rule for each included file lets Make go on when one has been deleted. */
static void write_dependencies(Job *job, const char *output)
{
    Bytes text;
    FILE *out = allocated(open_memstream(&text.data, &text.size));
    put_for_make(out, "", output, ":");
    for (const SourceFile *file = job->input.files; file; file = file->next)
        if (!is_standard_stream(file->path))
            put_for_make(out, " ", file->path, "");
    fputc('\n', out);
    for (const SourceFile *file = job->input.files; file; file = file->next)
        if (file != job->input.files)
            put_for_make(out, "", file->path, ":\n");
    job_hold(job, fclose(out) == 0 ? text.data : NULL, free);
    job_write(job, job->options->depfile, text.data, text.size);
}

void output_write(Job *job, const void *bytes, size_t size)
{
    if (job->options->emit == EMIT_NONE)
        return;
    const char *path = job_hold(job, output_path(job->options, job->path), free);
    if (job->options->depfile)
        write_dependencies(job, path);
    job_write(job, path, bytes, size);
}

int output_run_jobs(const Options *options, void (*work)(Job *))
{
    if (options->emit != EMIT_NONE)
        check_output_paths(options);
    return queue_run_jobs(options, work) ? EXIT_FAILURE : EXIT_SUCCESS;
}
