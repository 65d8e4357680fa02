#include "cli/progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A short batch stays silent. */
enum { FIRST_DELAY = 500 * 1000 * 1000, INTERVAL = 100 * 1000 * 1000, BAR_WIDTH = 24 };

Progress progress_begin(size_t total)
{
    const char *terminal = getenv("TERM");
    bool is_wanted =
        total > 1 && terminal && strcmp(terminal, "dumb") != 0 && isatty(STDERR_FILENO);
    int64_t now = now_in_nanoseconds();
    return (Progress){total, is_wanted, .start = now, .next = now + FIRST_DELAY};
}

void progress_update(Progress *progress, size_t done, size_t failures)
{
    int64_t now = progress->is_wanted ? now_in_nanoseconds() : 0;
    if (now < progress->next)
        return;
    progress->next = now + INTERVAL;
    progress->is_shown = true;
    double left = (double)(now - progress->start) / 1e9 * (progress->total - done) / done;
    char bar[BAR_WIDTH + 1] = "";
    memset(bar, '#', BAR_WIDTH * done / progress->total);
    fflush(stdout);
    fprintf(stderr, "\r[%-*s] %zu of %zu, %zu failed, %.0f s left\033[K", BAR_WIDTH, bar, done,
            progress->total, failures, left);
}

void progress_hide(Progress *progress)
{
    if (progress->is_shown)
        fputs("\r\033[K", stderr);
    progress->is_shown = false;
}
