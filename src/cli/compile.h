/* The commands `compile`, `opt` and `disasm`. Each returns an exit status. */
#ifndef CLI_COMPILE_H
#define CLI_COMPILE_H

#include "cli/job.h"

int compile_command(const Options *options);
int opt_command(const Options *options);
int disasm_command(const Options *options);

/* Compiles as often as --repeat says, and gives the least time. */
const lathe_result *compile_timed(Job *job, Bytes spirv, const lathe_options *options,
                                  double *microseconds);

/* The same, and records the statistics. A refusal fails the job. */
const lathe_result *compile_module(Job *job, Bytes spirv, const lathe_options *options);

#endif
