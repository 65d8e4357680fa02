/* Compiles for each target, and puts what came of it into the page as JSON. The page's scripts
 * draw it all; model.js describes the data. */
#include "cli/report/report.h"

#include <stdlib.h>
#include <string.h>

#include "cli/compile.h"
#include "cli/output.h"
#include "cli/refusal.h"
#include "cli/source.h"
#include "cli/source_lines.h"
#include "cli/statistics.h"
#include "cli/targets.h"

static const unsigned char page[] = {
#include "report_page.inc"
    0};

static const char data_marker[] = "@DATA@";

typedef struct {
    Job *job;
    json_t *data;
    Sources sources;
    bool has_sources;
    const char *failure; /* of the first target that refuses */
} Report;

static void release_json(void *json)
{
    json_decref(json);
}

static json_t *add_array(json_t *object, const char *key)
{
    json_object_set_new(object, key, json_array());
    return allocated(json_object_get(object, key));
}

static void add_sources(Report *report, const lathe_result *result)
{
    report->sources = sources_gather(report->job, result->listing);
    report->has_sources = true;
    json_t *files = add_array(report->data, "sources");
    for (size_t i = 0; i < report->sources.count; i++) {
        const SourceText *text = &report->sources.texts[i];
        json_t *file = json_pack("{so}", "name", lossy_string(text->name));
        json_t *lines = add_array(file, "lines");
        for (uint32_t k = 0; k < text->line_count; k++)
            json_array_append_new(lines, lossy_string(text->lines[k]));
        json_array_append_new(files, file);
    }
    const uint32_t *size = result->kernel.workgroup_size;
    json_object_update_new(report->data,
                           json_pack("{so s[iii] sb}", "entry", lossy_string(result->kernel.name),
                                     "workgroup", size[0], size[1], size[2], "isAssembly",
                                     report->sources.lines_by_word != NULL));
}

static void add_code(const Report *report, json_t *target, const lathe_listing *listing)
{
    json_t *code = add_array(target, "code");
    for (size_t i = 0; i < listing->instruction_count; i++) {
        const lathe_instruction *instr = &listing->instructions[i];
        SourceLine place = sources_locate(&report->sources, instr->place);
        json_array_append_new(code, json_pack("[siiiiiiiis*]", instr->text, instr->offset,
                                              place.text, place.line, instr->live_vectors,
                                              instr->live_scalars, instr->loop_depth,
                                              (int)instr->branch, instr->runs_on, instr->label));
    }
}

static void add_causes(json_t *target, const lathe_listing *listing)
{
    json_t *steps = add_array(target, "steps"), *limits = add_array(target, "limits");
    json_t *budgets = add_array(target, "budgets");
    for (const lathe_step *step = listing->steps; step < listing->steps + listing->step_count;
         step++)
        json_array_append_new(steps, json_pack("[si]", step->pass, step->instructions));
    for (size_t i = 0; i < listing->limit_count; i++)
        json_array_append_new(
            limits, json_pack("[si]", listing->limits[i].resource, listing->limits[i].waves));
    for (size_t i = 0; i < listing->register_budget_count; i++)
        json_array_append_new(budgets, json_integer(listing->register_budgets[i]));
}

static void add_target(Report *report, json_t *targets, const char *name)
{
    Job *job = report->job;
    json_t *target = statistics_create(job->path, name);
    json_array_append_new(targets, target);
    json_object_set_new(target, "description", json_string(lathe_find_target(name)->description));

    /* The time is that of a compile without a listing. */
    lathe_options options = targets_options_for(job->options, name);
    options.with_listing = false;
    double microseconds;
    compile_timed(job, job->input.module, &options, &microseconds);
    options.with_listing = true;
    const lathe_result *result =
        lathe_compile(job->compiler, job->input.module.data, job->input.module.size, &options);
    statistics_add_compile(target, result, microseconds);
    if (result->status != LATHE_OK) {
        json_object_set_new(target, "error", lossy_string(result->diagnostic.cause));
        if (!report->failure)
            report->failure = job_hold(job, format_string("%s: %s", name, result->error), free);
        return;
    }
    if (!report->has_sources)
        add_sources(report, result);
    add_code(report, target, result->listing);
    add_causes(target, result->listing);
}

/* With no '<' in it, nothing in the data can end the element that holds it. */
static int put_data(const char *json, size_t size, void *out)
{
    for (size_t i = 0; i < size; i++)
        if (json[i] == '<')
            fputs("\\u003c", out);
        else
            fputc(json[i], out);
    return 0;
}

static void write_page(Job *job, const json_t *data)
{
    const char *marker = strstr((const char *)page, data_marker);
    Bytes text;
    FILE *out = allocated(open_memstream(&text.data, &text.size));
    fwrite(page, 1, marker - (const char *)page, out);
    json_dump_callback(data, put_data, out, JSON_COMPACT | JSON_REAL_PRECISION(12));
    fputs(marker + strlen(data_marker), out);
    job_hold(job, fclose(out) == 0 ? text.data : NULL, free);
    output_write(job, text.data, text.size);
}

static void report_on_file(Job *job)
{
    const Options *options = job->options;
    lathe_options first = targets_options_for(options, options->targets[0]);
    Bytes module = source_load(job);
    refuse_shared_registers(job, &first);
    json_t *data =
        json_pack("{so ss}", "file", lossy_string(job->path), "version", lathe_version());
    Report report = {.job = job, .data = job_hold(job, data, release_json)};
    json_t *targets = add_array(data, "targets");
    for (size_t i = 0; i < options->target_count; i++)
        add_target(&report, targets, options->targets[i]);
    if (!report.has_sources) {
        compile_module(job, module, &first); /* fails, with the line at fault */
        job_fail(job, "%s", report.failure);
    }
    write_page(job, data);
    if (report.failure && !options->has_default_targets)
        job_fail(job, "%s", report.failure);
}

int report_command(const Options *options)
{
    return output_run_jobs(options, report_on_file);
}
