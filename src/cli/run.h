/* The command `run`. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "cli/options.h"

/* Returns an exit status. */
int run_command(const Options *options);

#endif
