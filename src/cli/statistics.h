/* The JSON line that --stats writes for each input. Adding to a NULL line does nothing. */
#ifndef CLI_STATISTICS_H
#define CLI_STATISTICS_H

#include <jansson.h>
#include <stdio.h>

#include "lathe/lathe.h"
#include "lathe/simulator.h"

/* JSON holds only Unicode. In a text that is not UTF-8, each byte beyond ASCII becomes U+FFFD. */
json_t *lossy_string(const char *text);

json_t *statistics_create(const char *path, const char *target);
void statistics_add_compile(json_t *line, const lathe_result *result, double microseconds);
void statistics_add_passes(json_t *line, const lathe_statistics *statistics);

/* Copies the figures of the last compile into the list "shaders". */
void statistics_list_shader(json_t *line);

void statistics_add_dispatch(json_t *line, const lathe_dispatch_statistics *statistics);

/* Writes and releases the line. `error` is NULL on success. */
void statistics_finish(json_t *line, const char *error, FILE *file);

#endif
