/* The figures of the statistics that can get better or worse. */
#ifndef CLI_METRICS_H
#define CLI_METRICS_H

#include <stdbool.h>

typedef struct {
    const char *key;
    bool more_is_better;
    bool is_noisy; /* it differs from run to run */
} Metric;

enum { METRIC_COUNT = 12 };
extern const Metric metrics[METRIC_COUNT];

/* An unknown key is wrong usage. */
const Metric *metric_named(const char *key);

#endif
