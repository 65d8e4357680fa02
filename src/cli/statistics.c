/* Builds the JSON line of one input. */
#include "cli/statistics.h"

#include <stdlib.h>
#include <string.h>

#include "cli/options.h"

json_t *lossy_string(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    char *repaired = allocated(malloc(3 * strlen(text) + 1)), *end = repaired;
    for (; *text; text++)
        if (*text & 0x80)
            end = stpcpy(end, "\xef\xbf\xbd");
        else
            *end++ = *text;
    string = json_stringn(repaired, end - repaired);
    free(repaired);
    return string;
}

static void set_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

static void add_count(json_t *object, const char *key, uint64_t count)
{
    json_int_t earlier = json_integer_value(json_object_get(object, key));
    set_count(object, key, earlier + count);
}

json_t *statistics_create(const char *path, const char *target)
{
    return allocated(json_pack("{so ss? sn sb sn}", "file", lossy_string(path), "target", target,
                               "stage", "ok", true, "error"));
}

void statistics_add_compile(json_t *line, const lathe_result *result, double microseconds)
{
    if (!line)
        return;
    if (result->stage_known)
        json_object_set_new(line, "stage", json_string(stage_names[result->stage]));
    if (result->status != LATHE_OK)
        return;
    const lathe_statistics *statistics = &result->statistics;
    json_object_set_new(line, "compile_us", json_real(microseconds));
    set_count(line, "instructions", statistics->instructions);
    set_count(line, "code_bytes", statistics->code_bytes);
    set_count(line, "subgroup_size", statistics->subgroup_size);
    set_count(line, "vector_registers", statistics->vector_registers);
    set_count(line, "scalar_registers", statistics->scalar_registers);
    set_count(line, "spills", statistics->spills);
    set_count(line, "scalar_spills", statistics->scalar_spills);
    set_count(line, "scratch_bytes", statistics->scratch_bytes);
    set_count(line, "shared_bytes", statistics->shared_bytes);
    set_count(line, "occupancy", statistics->occupancy);
    statistics_add_passes(line, statistics);
}

void statistics_add_passes(json_t *line, const lathe_statistics *statistics)
{
    if (!line)
        return;
    json_t *passes = json_object();
    for (size_t i = 0; i < statistics->pass_count; i++)
        add_count(passes, statistics->passes[i].name, statistics->passes[i].count);
    json_object_set_new(line, "passes", passes);
}

void statistics_list_shader(json_t *line)
{
    static const char *const whole_input[] = {"file", "target", "ok", "error", "shaders"};
    if (!line)
        return;
    json_t *shader = json_copy(line);
    for (size_t i = 0; i < COUNT(whole_input); i++)
        json_object_del(shader, whole_input[i]);
    if (!json_object_get(line, "shaders"))
        json_object_set_new(line, "shaders", json_array());
    json_array_append_new(json_object_get(line, "shaders"), shader);
}

void statistics_add_dispatch(json_t *line, const lathe_dispatch_statistics *statistics)
{
    add_count(line, "waves", statistics->waves);
    add_count(line, "executed_instructions", statistics->instructions);
    add_count(line, "cycles", statistics->cycles);
}

void statistics_finish(json_t *line, const char *error, FILE *file)
{
    if (error) {
        json_object_set_new(line, "ok", json_false());
        json_object_set_new(line, "error", lossy_string(error));
    }
    json_dumpf(line, file, JSON_REAL_PRECISION(12));
    fputc('\n', file);
    json_decref(line);
}
