/* The files that a source includes. These two are shaderc's callbacks, and take the job. */
#ifndef CLI_INCLUDES_H
#define CLI_INCLUDES_H

#include <shaderc/shaderc.h>

#include "cli/job.h"

shaderc_include_result *include_open(void *job, const char *name, int type, const char *includer,
                                     size_t depth);
void include_close(void *job, shaderc_include_result *result);

/* Reads a file once for each job, and adds it to the input's. Gives NULL and errno on failure. */
const SourceFile *include_read(Job *job, const char *path);

#endif
