/* The program's account of itself. Each of these prints to standard output. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli/grammar.h"

void help_overview(void);
void help_command(const CommandInfo *command);
void help_manual_page(void);

/* What the last of the words after `lathe` may become: a line for each, with a tab and a hint. */
void help_complete(int count, char **words);

#endif
