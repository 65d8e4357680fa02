/* The commands and their options. The parser, the help, the man page and completion all read these
 * two tables. */
#ifndef CLI_GRAMMAR_H
#define CLI_GRAMMAR_H

#include "cli/support.h"

typedef enum {
    COMMAND_COMPILE = 1 << 0,
    COMMAND_RUN = 1 << 1,
    COMMAND_REPORT = 1 << 2,
    COMMAND_DISASM = 1 << 3,
    COMMAND_DIFF = 1 << 4,
    COMMAND_OPT = 1 << 5,
    COMMAND_TARGETS = 1 << 6,
} Command;

typedef struct {
    Command id;
    const char *name, *summary;
    const char *usage, *details, *examples; /* lines, each with its end */
} CommandInfo;

/* Those with a short spelling are its letter. */
typedef enum {
    OPTION_DEFINE = 'D',
    OPTION_INCLUDE = 'I',
    OPTION_LEVEL = 'O',
    OPTION_DEBUG = 'g',
    OPTION_HELP = 'h',
    OPTION_THREADS = 'j',
    OPTION_OUTPUT = 'o',
    OPTION_TARGET = 't',
    OPTION_ADDRESS = 256,
    OPTION_AFTER,
    OPTION_ANNOTATE,
    OPTION_ATTRIBUTE,
    OPTION_BUFFER,
    OPTION_COLOUR,
    OPTION_DEPFILE,
    OPTION_DISABLE,
    OPTION_EMIT,
    OPTION_ENTRY,
    OPTION_GROUPS,
    OPTION_IMAGE,
    OPTION_LANGUAGE,
    OPTION_MAX_REGISTERS,
    OPTION_MAX_STEPS,
    OPTION_METRIC,
    OPTION_MULTIVIEW,
    OPTION_NO_BOUNDS_CHECKS,
    OPTION_PASSES,
    OPTION_PRIMITIVE_ID,
    OPTION_PRODUCTS,
    OPTION_PUSH,
    OPTION_REPEAT,
    OPTION_SAMPLES,
    OPTION_SAVE,
    OPTION_SHADER_THRESHOLD,
    OPTION_SIMD,
    OPTION_SPEC,
    OPTION_STAGE,
    OPTION_STATS,
    OPTION_THRESHOLD,
    OPTION_TOP,
    OPTION_VALIDATE,
    OPTION_WAVE,
} OptionId;

typedef struct {
    OptionId id;
    unsigned commands;
    const char *spelling;
    const char *value; /* as the help shows it, with | between choices; NULL if it takes none */
    const char *needs; /* what a wrong value is told */
    const char *help;
    const char *heading; /* of this option and those after it */
} OptionInfo;

enum { MAX_OPTIONS = 64 };

/* Each ends with a row of zeros. */
extern const CommandInfo commands[];
extern const OptionInfo option_infos[];

/* NULL if there is none. */
const CommandInfo *command_named(const char *name);

/* The place of `word` among the choices of an option's value, or -1. */
int option_choice(const OptionInfo *option, const char *word);

#endif
