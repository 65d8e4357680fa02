/* The text to show beside a listing, and the line of it that each instruction comes from. */
#ifndef CLI_SOURCE_LINES_H
#define CLI_SOURCE_LINES_H

#include "cli/job.h"
#include "lathe/listing.h"

typedef struct {
    const char *name;
    char **lines; /* without their ends; none if the text is not at hand */
    uint32_t line_count;
} SourceText;

typedef struct {
    SourceText *texts;
    size_t count;
    /* Without debug information, the one text is the module as assembly, and this has its line for
     * each word. */
    const uint32_t *lines_by_word;
} Sources;

/* `line` counts from 1, and is 0 if it is not known. */
typedef struct {
    uint32_t text, line;
} SourceLine;

/* For the job's input. It never opens a file that only a module names. */
Sources sources_gather(Job *job, const lathe_listing *listing);

SourceLine sources_locate(const Sources *sources, lathe_place place);

/* By word: the line of the instruction that starts there, in assembly text of the module. */
const uint32_t *sources_map_assembly(Job *job, Bytes module, const char *assembly);

#endif
