/* The command `diff`. Returns an exit status. */
#ifndef CLI_DIFF_H
#define CLI_DIFF_H

#include "cli/options.h"

int diff_command(const Options *options);

#endif
