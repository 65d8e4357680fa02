/* Chooses the command. */
#include "peer.h"

#include <stdlib.h>
#include <string.h>

#include "cli/run.h"

void exit_with_help(void)
{
    fputs("usage: peer measure TARGET WAVE REPEAT FILE.spv  print Mesa's figures as JSON\n"
          "       peer binary TARGET WAVE FILE.spv OUT      write its pipeline cache to OUT\n"
          "       peer run [OPTION]... FILE                 'lathe run' on lavapipe, without -t\n"
          "A WAVE of 0 leaves the subgroup size to the driver.\n",
          stderr);
    exit(EXIT_USAGE);
}

/* The options must name a target, which lavapipe then ignores. */
static int run_on_lavapipe(int count, char **arguments)
{
    arguments[0] = "run";
    arguments[1] = format_string("-t%s", lathe_target_at(0)->name);
    Options options;
    options_parse(&options, COMMAND_RUN, count, arguments);
    return run_command(&options);
}

int main(int count, char **arguments)
{
    if (count > 1 && strcmp(arguments[1], "run") == 0)
        return run_on_lavapipe(count, arguments);
    if (count > 1 && strcmp(arguments[1], "measure") == 0)
        measure_command(count - 2, arguments + 2);
    else if (count > 1 && strcmp(arguments[1], "binary") == 0)
        binary_command(count - 2, arguments + 2);
    else
        exit_with_help();
    return EXIT_SUCCESS;
}
