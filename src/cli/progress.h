/* A line on the terminal that says how far a long batch has come. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "cli/support.h"

typedef struct {
    size_t total;
    bool is_wanted, is_shown;
    int64_t start, next; /* in nanoseconds */
} Progress;

Progress progress_begin(size_t total);
void progress_update(Progress *progress, size_t done, size_t failures);

/* Must come before anything else is printed, and at the end. */
void progress_hide(Progress *progress);

#endif
