/* The command line, parsed and checked. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli/grammar.h"
#include "cli/metrics.h"
#include "lathe/lathe.h"

/* These two are in the order of their options' choices. */
typedef enum { LANGUAGE_GLSL, LANGUAGE_HLSL, LANGUAGE_SPIRV_ASSEMBLY, LANGUAGE_SPIRV } Language;
typedef enum {
    EMIT_OBJECT = LATHE_EMIT_OBJECT,
    EMIT_CODE = LATHE_EMIT_CODE,
    EMIT_ASSEMBLY = LATHE_EMIT_ASSEMBLY,
    EMIT_IR = LATHE_EMIT_IR,
    EMIT_SPIRV,
    EMIT_NONE,
    EMIT_PAGE,
} Emit;

enum { STAGE_COUNT = LATHE_STAGE_FRAGMENT + 1 };
extern const char *const stage_names[STAGE_COUNT];

/* Where a kernel finds a buffer: at a binding, or through an address in its push constants. */
typedef struct {
    uint32_t set, binding; /* BY_ADDRESS and an offset, for the latter */
    uint32_t element;      /* of an array of buffers, or EVERY_ELEMENT */
} Slot;

#define BY_ADDRESS UINT32_MAX
#define EVERY_ELEMENT UINT32_MAX

enum { MAX_PUSH_BYTES = 4096, MAX_ELEMENTS = 1 << 16, MAX_SAMPLES = 8, MAX_TARGETS = 64 };

typedef struct {
    Slot slot;
    const char *path;
} SlotFile;

typedef struct {
    SlotFile *items;
    size_t count;
} SlotFiles;

typedef struct {
    const char **items;
    size_t count;
} Words;

typedef struct {
    const Metric *metric; /* NULL for that of --metric */
    double percent;
    bool is_for_each; /* shader, and not for the total */
} Threshold;

typedef struct {
    lathe_options compile; /* for the last target */
    const char *targets[MAX_TARGETS];
    size_t target_count;
    bool has_default_targets;
    uint32_t wave, simd;

    char **inputs;
    size_t input_count;
    const char *output, *statistics, *depfile;
    Emit emit;
    bool annotates, lists_products;
    uint32_t repeat, threads;
    const char *passes;

    Words defines, include_folders;
    Language language;
    lathe_stage stage;
    bool has_language, has_stage, keeps_debug;

    const Metric *metric;
    uint32_t top;
    Threshold *thresholds;
    size_t threshold_count;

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
