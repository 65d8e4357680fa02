/* Runs jobs on several threads. What they print comes out in the order of the inputs. */
#ifndef CLI_QUEUE_H
#define CLI_QUEUE_H

#include "cli/job.h"

/* Does `work` on every input, and writes the statistics. Returns how many jobs failed. */
size_t queue_run_jobs(const Options *options, void (*work)(Job *));

/* Does `work` once, for all the inputs. Returns whether it succeeded. */
bool queue_run_alone(const Options *options, void (*work)(Job *));

#endif
