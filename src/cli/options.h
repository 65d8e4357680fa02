/* The command line, parsed and checked. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli/support.h"
#include "lathe/lathe.h"

typedef enum { COMMAND_COMPILE = 1, COMMAND_RUN = 2, COMMAND_OPT = 4 } Command;

/* Where a kernel finds a buffer: at a binding, or through an address in its push constants. */
typedef struct {
    uint32_t set, binding; /* BY_ADDRESS and an offset, for the latter */
    uint32_t element;      /* of an array of buffers, or EVERY_ELEMENT */
} Slot;

#define BY_ADDRESS UINT32_MAX
#define EVERY_ELEMENT UINT32_MAX

enum { MAX_PUSH_BYTES = 4096, MAX_ELEMENTS = 1 << 16, MAX_SAMPLES = 8 };

typedef struct {
    Slot slot;
    const char *path;
} SlotFile;

typedef struct {
    SlotFile *items;
    size_t count;
} SlotFiles;

typedef struct {
    lathe_options compile;
    char **inputs;
    size_t input_count;
    const char *output, *statistics;
    bool discard_output;
    uint32_t repeat, threads;
    const char *passes;

    uint32_t max_steps;
    uint32_t groups[3]; /* zeros without --groups */
    const char *push, *image;
    SlotFiles buffers, saved_buffers;

    lathe_specialization *specializations; /* what `compile` points to */
    lathe_attribute_format attributes[LATHE_MAX_LOCATIONS];
    char *disabled;
} Options;

/* `arguments` starts with the command's name. Wrong usage and --help end the program. */
void options_parse(Options *options, Command command, int count, char **arguments);
void options_release(Options *options);

/* Reads what may follow a binding's number: nothing, or ".ELEMENT". */
bool slot_take_element(const char **text, Slot *slot);
bool slot_equal(Slot a, Slot b);

#endif
