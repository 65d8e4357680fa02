/* The command `report`. Returns an exit status. */
#ifndef CLI_REPORT_REPORT_H
#define CLI_REPORT_REPORT_H

#include "cli/options.h"

int report_command(const Options *options);

#endif
