/* The shaders of a file that --stats wrote. */
#ifndef CLI_RECORDS_H
#define CLI_RECORDS_H

#include "cli/job.h"
#include "cli/metrics.h"

typedef struct {
    const char *file, *target;
    const char *error;           /* NULL if it compiled */
    double values[METRIC_COUNT]; /* NAN where it has none */
    unsigned line;
} Record;

typedef struct {
    Record *items; /* by file, then by target */
    size_t count;
    const char *only_target; /* NULL if they have several */
} Records;

/* A fault fails the job, with the path and the line. */
Records records_read(Job *job, const char *path);

#endif
