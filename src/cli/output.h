/* Where the output of each input goes. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "cli/job.h"

/* Writes the dependency file too. */
void output_write(Job *job, const void *bytes, size_t size);

/* Checks the paths, runs the jobs, and returns an exit status. */
int output_run_jobs(const Options *options, void (*work)(Job *));

#endif
