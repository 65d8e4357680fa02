#include "cli/records.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *string_of(Job *job, const json_t *line, const char *key, const char *otherwise)
{
    const char *string = json_string_value(json_object_get(line, key));
    return string ? job_hold(job, printable(strdup(string)), free) : otherwise;
}

/* A script's own figures are only those of its last shader. */
static double value_of(const json_t *line, const Metric *metric)
{
    const json_t *shaders = json_object_get(line, "shaders");
    const json_t *value = json_object_get(line, metric->key);
    if (!json_is_number(json_object_get(json_array_get(shaders, 0), metric->key)))
        return json_is_number(value) ? json_number_value(value) : NAN;
    double sum = 0;
    for (size_t i = 0; i < json_array_size(shaders); i++)
        sum += json_number_value(json_object_get(json_array_get(shaders, i), metric->key));
    return sum;
}

static Record parse_record(Job *job, const char *text)
{
    json_error_t error;
    json_t *line = json_loads(text, 0, &error);
    if (!line)
        job_fail(job, "not a line of JSON: %s", printable(error.text));
    Record record = {string_of(job, line, "file", NULL), string_of(job, line, "target", ""),
                     .line = job->line};
    if (json_is_false(json_object_get(line, "ok")))
        record.error = string_of(job, line, "error", "refused");
    for (size_t i = 0; i < METRIC_COUNT; i++)
        record.values[i] = value_of(line, &metrics[i]);
    const char *wrong = NULL;
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        const json_t *value = json_object_get(line, metrics[i].key);
        if (value && !json_is_null(value) && !json_is_number(value))
            wrong = metrics[i].key;
    }
    json_decref(line);
    if (!record.file)
        job_fail(job, "not a line of statistics: it names no \"file\"");
    if (wrong)
        job_fail(job, "\"%s\" is not a number", wrong);
    return record;
}

static int compare_records(const void *left, const void *right)
{
    const Record *a = left, *b = right;
    int order = strcmp(a->file, b->file) ? strcmp(a->file, b->file) : strcmp(a->target, b->target);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

Records records_read(Job *job, const char *path)
{
    static const char summary[] = "%*u passed, %*u failed%n"; /* `run --stats -` ends with it */
    job->path = path;
    Bytes text = without_byte_order_mark(job_read(job, path));
    if (memchr(text.data, '\0', text.size))
        job_fail(job, "the file is not UTF-8 text");
    Records records = {0};
    size_t capacity = 0;
    for (char *rest = text.data; rest;) {
        const char *line = strsep(&rest, "\n");
        int is_summary = 0;
        job->line++;
        (void)sscanf(line, summary, &is_summary);
        if (is_summary || !line[strspn(line, " \t\r")])
            continue;
        records.items =
            job_grow(job, records.items, &capacity, (records.count + 1) * sizeof(Record));
        records.items[records.count++] = parse_record(job, line);
    }
    job->line = 0;
    if (!records.count)
        job_fail(job, "the file has no statistics");
    qsort(records.items, records.count, sizeof(Record), compare_records);
    records.only_target = records.items->target;
    for (size_t i = 0; records.only_target && i < records.count; i++)
        if (strcmp(records.items[i].target, records.only_target) != 0)
            records.only_target = NULL;
    return records;
}
