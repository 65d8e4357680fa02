/* Assembly with comments, which still assembles to the same code. */
#ifndef CLI_ANNOTATE_H
#define CLI_ANNOTATE_H

#include "cli/source_lines.h"

/* `is_compiled` says that the result is no disassembly, and so knows its source and registers. */
Bytes annotate(Job *job, const lathe_result *result, bool is_compiled);

#endif
