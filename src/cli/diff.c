/* Pairs the shaders of two files of statistics, prints what changed, and holds it to thresholds. */
#include "cli/diff.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/queue.h"
#include "cli/records.h"

typedef struct {
    const Record *before, *after; /* one may be NULL */
    double harm;                  /* by the ranking metric */
} Pair;

typedef struct {
    const Options *options;
    Pair *pairs;
    size_t count, compared;
    bool has_one_target; /* in each file, so that targets are no part of a shader's name */
} Diff;

typedef struct {
    double before, after;
    size_t shaders, helped, hurt;
} Total;

typedef enum { HELPED, HURT, NEWLY_REFUSED, NEWLY_COMPILED, DROPPED, ADDED, UNCHANGED } Fate;

/* ---- Figures ---- */

static double percent_change(double before, double after)
{
    return before == after ? 0 : 100 * (after - before) / fabs(before);
}

/* In percent; negative for a gain. From nothing to something is infinite. */
static double harm_of(const Metric *metric, double before, double after)
{
    return (metric->more_is_better ? -1 : 1) * percent_change(before, after);
}

static bool is_comparable(const Pair *pair)
{
    return pair->before && pair->after && !pair->before->error && !pair->after->error;
}

/* NAN unless both sides have the figure. */
static double harm_to(const Pair *pair, const Metric *metric)
{
    size_t index = metric - metrics;
    return is_comparable(pair)
               ? harm_of(metric, pair->before->values[index], pair->after->values[index])
               : NAN;
}

static Total total_of(const Diff *diff, const Metric *metric)
{
    Total total = {0};
    for (const Pair *pair = diff->pairs; pair < diff->pairs + diff->count; pair++) {
        double harm = harm_to(pair, metric);
        if (isnan(harm))
            continue;
        total.before += pair->before->values[metric - metrics];
        total.after += pair->after->values[metric - metrics];
        total.shaders++;
        total.helped += harm < 0;
        total.hurt += harm > 0;
    }
    return total;
}

static Fate fate_of(const Pair *pair)
{
    if (!pair->before || !pair->after)
        return pair->before ? DROPPED : ADDED;
    if (!pair->before->error != !pair->after->error)
        return pair->after->error ? NEWLY_REFUSED : NEWLY_COMPILED;
    return pair->harm < 0 ? HELPED : pair->harm > 0 ? HURT : UNCHANGED;
}

static size_t count_with(const Diff *diff, Fate fate)
{
    size_t count = 0;
    for (size_t i = 0; i < diff->count; i++)
        count += fate_of(&diff->pairs[i]) == fate;
    return count;
}

/* ---- Pairing ---- */

static const Record *either(const Pair *pair)
{
    return pair->after ? pair->after : pair->before;
}

static int compare_changes(const void *left, const void *right)
{
    const Pair *a = left, *b = right;
    if (fabs(a->harm) != fabs(b->harm))
        return fabs(a->harm) < fabs(b->harm) ? 1 : -1;
    int order = strcmp(either(a)->file, either(b)->file);
    return order ? order : strcmp(either(a)->target, either(b)->target);
}

/* A file that was compiled several times is paired in order. */
static Diff pair_up(Job *job, Records before, Records after)
{
    Diff diff = {.options = job->options,
                 .pairs = job_allocate(job, before.count + after.count, sizeof(Pair)),
                 .has_one_target = before.only_target && after.only_target};
    const Record *a = before.items, *b = after.items;
    while (a < before.items + before.count || b < after.items + after.count) {
        int order = a == before.items + before.count ? 1
                    : b == after.items + after.count ? -1
                                                     : strcmp(a->file, b->file);
        if (!order && !diff.has_one_target)
            order = strcmp(a->target, b->target);
        Pair pair = {order <= 0 ? a++ : NULL, order >= 0 ? b++ : NULL, 0};
        double harm = harm_to(&pair, job->options->metric);
        pair.harm = isnan(harm) ? 0 : harm;
        diff.compared += is_comparable(&pair);
        diff.pairs[diff.count++] = pair;
    }
    qsort(diff.pairs, diff.count, sizeof(Pair), compare_changes);
    return diff;
}

/* ---- Printing ---- */

static void print_change(double before, double after)
{
    double change = percent_change(before, after);
    printf(" %11.0f %11.0f", before, after);
    if (change == 0 || isinf(change))
        printf(" %9s", change == 0 ? "." : "new");
    else
        printf(" %+8.2f%%", change);
}

static void print_totals(const Diff *diff)
{
    printf("%-22s %11s %11s %9s %7s %7s\n", "", "before", "after", "change", "helped", "hurt");
    for (const Metric *metric = metrics; metric < metrics + METRIC_COUNT; metric++) {
        Total total = total_of(diff, metric);
        if (!total.shaders)
            continue;
        printf("%-22s", metric->key);
        print_change(total.before, total.after);
        if (!metric->is_noisy)
            printf(" %7zu %7zu", total.helped, total.hurt);
        putchar('\n');
    }
}

static void print_shader(const Diff *diff, const Pair *pair, Fate fate)
{
    size_t index = diff->options->metric - metrics;
    if (fate == HELPED || fate == HURT)
        print_change(pair->before->values[index], pair->after->values[index]);
    printf("  %s", either(pair)->file);
    if (!diff->has_one_target)
        printf(" on %s", either(pair)->target);
    if (fate == NEWLY_REFUSED)
        printf(": %s", pair->after->error);
    putchar('\n');
}

static void print_list(const Diff *diff, Fate fate)
{
    static const char *const titles[] = {"Helped",
                                         "Hurt",
                                         "Newly refused",
                                         "No longer refused",
                                         "Only in the first file",
                                         "Only in the second file"};
    size_t count = count_with(diff, fate), shown = 0;
    if (!count)
        return;
    printf("\n%s%s%s: %zu\n", titles[fate], fate <= HURT ? " in " : "",
           fate <= HURT ? diff->options->metric->key : "", count);
    for (size_t i = 0; i < diff->count && shown < diff->options->top; i++)
        if (fate_of(&diff->pairs[i]) == fate) {
            print_shader(diff, &diff->pairs[i], fate);
            shown++;
        }
    if (shown && shown < count)
        printf("  and %zu more\n", count - shown);
}

/* ---- Thresholds ---- */

/* Says why, if it is not met. */
static bool meets(const Diff *diff, Threshold threshold)
{
    const char *path = diff->options->inputs[1];
    const Metric *metric = threshold.metric ? threshold.metric : diff->options->metric;
    Total total = total_of(diff, metric);
    if (!total.shaders) {
        fprintf(stderr, "%s: error: no shader has %s in both files\n", path, metric->key);
        return false;
    }
    const char *worst = "the total";
    double harm = threshold.is_for_each ? 0 : harm_of(metric, total.before, total.after);
    for (size_t i = 0; threshold.is_for_each && i < diff->count; i++)
        if (harm_to(&diff->pairs[i], metric) > harm) {
            harm = harm_to(&diff->pairs[i], metric);
            worst = diff->pairs[i].after->file;
        }
    if (isinf(harm) && harm > 0)
        fprintf(stderr, "%s: error: %s: %s was 0, and is no longer\n", path, metric->key, worst);
    else if (harm > threshold.percent)
        fprintf(stderr, "%s: error: %s: %s is %.2f%% worse, and the threshold is %g%%\n", path,
                metric->key, worst, harm, threshold.percent);
    return harm <= threshold.percent;
}

static bool meets_all(const Diff *diff)
{
    const Options *options = diff->options;
    size_t refused = options->threshold_count ? count_with(diff, NEWLY_REFUSED) : 0;
    bool met = !refused;
    if (refused)
        fprintf(stderr, "%s: error: newly refused shaders: %zu\n", options->inputs[1], refused);
    for (size_t i = 0; i < options->threshold_count; i++)
        met &= meets(diff, options->thresholds[i]);
    return met;
}

static bool compare(Job *job)
{
    Records before = records_read(job, job->options->inputs[0]);
    Records after = records_read(job, job->options->inputs[1]);
    Diff diff = pair_up(job, before, after);
    if (count_with(&diff, DROPPED) == before.count)
        job_fail(job, "no shader is in both files; their names must match, such as '%s' and '%s'",
                 before.items->file, after.items->file);
    printf("Shaders compared: %zu", diff.compared);
    if (diff.has_one_target && strcmp(before.only_target, after.only_target) != 0)
        printf(", from %s to %s", before.only_target, after.only_target);
    printf("\n\n");
    print_totals(&diff);
    for (Fate fate = HELPED; fate < UNCHANGED; fate++)
        print_list(&diff, fate);
    fflush(stdout);
    return meets_all(&diff);
}

static void compare_files(Job *job)
{
    if (!compare(job))
        job_fail_verbatim(job, "");
}

int diff_command(const Options *options)
{
    return queue_run_alone(options, compare_files) ? EXIT_SUCCESS : EXIT_FAILURE;
}
