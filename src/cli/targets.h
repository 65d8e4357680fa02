/* The targets that a command line names, and the options for each. */
#ifndef CLI_TARGETS_H
#define CLI_TARGETS_H

#include "cli/options.h"

/* Takes names with commas between them. An unknown one is wrong usage. */
void targets_add(Options *options, const char *names);

/* Supplies any defaults, and checks the options against each target. */
void targets_settle(Options *options, Command command);

lathe_options targets_options_for(const Options *options, const char *target);

/* For LATHE_INVALID_OPTIONS. It suggests a name for an unknown pass or rule. */
_Noreturn void exit_for_options(const lathe_result *result);

#endif
