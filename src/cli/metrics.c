#include "cli/metrics.h"

#include <string.h>

#include "cli/suggest.h"
#include "cli/support.h"

const Metric metrics[METRIC_COUNT] = {
    {.key = "instructions"},
    {.key = "code_bytes"},
    {.key = "vector_registers"},
    {.key = "scalar_registers"},
    {.key = "spills"},
    {.key = "scalar_spills"},
    {.key = "scratch_bytes"},
    {.key = "shared_bytes"},
    {.key = "occupancy", .more_is_better = true},
    {.key = "executed_instructions"},
    {.key = "cycles"},
    {.key = "compile_us", .is_noisy = true},
};

const Metric *metric_named(const char *key)
{
    Suggestion suggestion = {.typed = key};
    for (const Metric *metric = metrics; metric < metrics + METRIC_COUNT; metric++) {
        if (strcmp(metric->key, key) == 0)
            return metric;
        suggestion_offer(&suggestion, metric->key);
    }
    exit_with_usage_error("unknown figure '%s'%s", key, suggestion_text(&suggestion));
}
