#include "cli/refusal.h"

#include <stdlib.h>
#include <string.h>

#include "cli/source.h"
#include "cli/source_lines.h"
#include "cli/suggest.h"
#include "lathe/reflection.h"

static const lathe_result *reflect(Job *job, Bytes spirv, const lathe_options *options)
{
    lathe_options reflecting = *options;
    reflecting.with_reflection = true;
    if (!reflecting.target)
        reflecting.target = lathe_target_at(0)->name;
    return lathe_compile(job->compiler, spirv.data, spirv.size, &reflecting);
}

static _Noreturn void fail_at_line(Job *job, const lathe_diagnostic *diagnostic)
{
    job->path = job_hold(job, printable(strdup(diagnostic->place.file)), free);
    job->line = diagnostic->place.line;
    job_fail(job, "%s", diagnostic->cause);
}

static _Noreturn void fail_with_suggestion(Job *job, const char *error, const char *entry,
                                           const lathe_reflection *reflection)
{
    Suggestion suggestion = {.typed = entry};
    for (size_t i = 0; i < reflection->entry_point_count; i++)
        suggestion_offer(&suggestion, reflection->entry_points[i].name);
    suggestion_text(&suggestion);
    job_fail(job, "%s%s", error, printable(suggestion.text));
}

static char *describe(const lathe_result *refusal)
{
    lathe_place place = refusal->diagnostic.place;
    return printable(place.line
                         ? format_string("%s, from %s:%u", refusal->error, place.file, place.line)
                         : strdup(refusal->error));
}

/* Only now is it worth the time to find lines and names. A refusal that has a place comes from the
 * reader, so to meet it again costs little; any other would gain nothing. */
void refuse_module(Job *job, Bytes spirv, const lathe_options *options, const lathe_result *refusal)
{
    const char *error = job_hold(job, describe(refusal), free);
    uint32_t word = refusal->diagnostic.place.word;
    bool lacks_entry = options->entry && !refusal->stage_known;

    Bytes with_lines = word ? source_reload_with_lines(job) : (Bytes){0};
    const lathe_result *again = with_lines.data ? reflect(job, with_lines, options) : NULL;
    if (again && again->diagnostic.place.line)
        fail_at_line(job, &again->diagnostic);
    if (word && job->input.language == LANGUAGE_SPIRV_ASSEMBLY)
        job->line = sources_map_assembly(job, spirv, source_as_assembly(job))[word];
    if (lacks_entry)
        fail_with_suggestion(job, error, options->entry, reflect(job, spirv, options)->reflection);
    job_fail(job, "%s", error);
}

/* An image and a sampler at one binding make a combined image. */
static bool clash(const lathe_variable *a, const lathe_variable *b)
{
    bool has_image = a->kind == LATHE_BINDING_IMAGE || b->kind == LATHE_BINDING_IMAGE;
    bool has_sampler = a->kind == LATHE_BINDING_SAMPLER || b->kind == LATHE_BINDING_SAMPLER;
    return a->set == b->set && a->binding == b->binding && !(has_image && has_sampler);
}

void refuse_shared_registers(Job *job, const lathe_options *options)
{
    if (job->input.language != LANGUAGE_HLSL)
        return;
    const lathe_reflection *reflection = reflect(job, job->input.module, options)->reflection;
    const lathe_variable *variables = reflection->variables;
    for (size_t i = 0; i < reflection->variable_count; i++)
        for (size_t k = 0; k < i; k++)
            if (clash(&variables[k], &variables[i]))
                job_fail(job,
                         "'%s' and '%s' both get binding %u:%u; give their registers different "
                         "numbers, or use [[vk::binding(N)]]",
                         variables[k].name, variables[i].name, variables[i].set,
                         variables[i].binding);
}
