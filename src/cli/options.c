/* Parses the command line. One table says which command takes which option. */
#include "cli/options.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "lathe/draw.h"

enum { MAX_THREADS = 1024, MAX_REPEAT = 1000000 };

typedef enum {
    OPTION_HELP = 'h',
    OPTION_THREADS = 'j',
    OPTION_OUTPUT = 'o',
    OPTION_TARGET = 't',
    OPTION_LEVEL = 'O',
    OPTION_ADDRESS = 256,
    OPTION_AFTER,
    OPTION_ATTRIBUTE,
    OPTION_BUFFER,
    OPTION_COLOUR,
    OPTION_DISABLE,
    OPTION_EMIT,
    OPTION_ENTRY,
    OPTION_GROUPS,
    OPTION_IMAGE,
    OPTION_MAX_REGISTERS,
    OPTION_MAX_STEPS,
    OPTION_MULTIVIEW,
    OPTION_NO_BOUNDS_CHECKS,
    OPTION_PASSES,
    OPTION_PUSH,
    OPTION_REPEAT,
    OPTION_SAMPLES,
    OPTION_SAVE,
    OPTION_SIMD,
    OPTION_SPEC,
    OPTION_STATS,
    OPTION_VALIDATE,
    OPTION_WAVE,
} OptionId;

enum { COMPILING = COMMAND_COMPILE | COMMAND_RUN, ALL = COMPILING | COMMAND_OPT };

typedef struct {
    OptionId id;
    const char *spelling;
    const char *value; /* what it must look like; NULL if the option takes none */
    unsigned commands;
} Definition;

static const Definition definitions[] = {
    {OPTION_HELP, "--help", NULL, ALL},
    {OPTION_THREADS, "-j", "a number from 1 to 1024", COMPILING},
    {OPTION_OUTPUT, "-o", "a path", COMMAND_COMPILE | COMMAND_OPT},
    {OPTION_TARGET, "-t", "a target", ALL},
    {OPTION_LEVEL, "-O", "a level from 0 to 3", COMPILING},
    {OPTION_ADDRESS, "--address", "OFFSET=FILE", COMMAND_RUN},
    {OPTION_AFTER, "--after", "a pass", COMMAND_COMPILE},
    {OPTION_ATTRIBUTE, "--attribute", "LOCATION=FORMAT[,instance]", COMMAND_COMPILE},
    {OPTION_BUFFER, "--buffer", "SET:BINDING[.ELEMENT]=FILE", COMMAND_RUN},
    {OPTION_COLOUR, "--colour", "LOCATION=FORMAT", COMMAND_COMPILE},
    {OPTION_DISABLE, "--disable", "names of passes or rules", ALL},
    {OPTION_EMIT, "--emit", "elf, bin, asm, ir or none", COMMAND_COMPILE},
    {OPTION_ENTRY, "--entry", "a name", COMPILING},
    {OPTION_GROUPS, "--groups", "three positive numbers X,Y,Z", COMMAND_RUN},
    {OPTION_IMAGE, "--image", "a path", COMMAND_RUN},
    {OPTION_MAX_REGISTERS, "--max-registers", "a positive number", COMPILING},
    {OPTION_MAX_STEPS, "--max-steps", "a positive 32-bit number", COMMAND_RUN},
    {OPTION_MULTIVIEW, "--multiview", NULL, COMMAND_COMPILE},
    {OPTION_NO_BOUNDS_CHECKS, "--no-bounds-checks", NULL, ALL},
    {OPTION_PASSES, "--passes", "names of passes", COMMAND_OPT},
    {OPTION_PUSH, "--push", "a file", COMMAND_RUN},
    {OPTION_REPEAT, "--repeat", "a number from 1 to 1000000", COMPILING},
    {OPTION_SAMPLES, "--samples", "1, 2, 4 or 8", COMMAND_COMPILE},
    {OPTION_SAVE, "--output", "SET:BINDING[.ELEMENT]=FILE or OFFSET=FILE", COMMAND_RUN},
    {OPTION_SIMD, "--simd", "8, 16 or 32", ALL},
    {OPTION_SPEC, "--spec", "ID=NUMBER", COMPILING},
    {OPTION_STATS, "--stats", "a path", ALL},
    {OPTION_VALIDATE, "--validate", NULL, ALL},
    {OPTION_WAVE, "--wave", "32 or 64", ALL},
};

typedef struct {
    Options *options;
    bool saw_wave, saw_simd;
} Parser;

bool slot_take_element(const char **text, Slot *slot)
{
    slot->element = EVERY_ELEMENT;
    return !take_character(text, '.') || take_number(text, MAX_ELEMENTS - 1, &slot->element);
}

bool slot_equal(Slot a, Slot b)
{
    return a.set == b.set && a.binding == b.binding && a.element == b.element;
}

static bool parse_count(const char *text, uint32_t largest, uint32_t *count)
{
    return take_number(&text, largest, count) && !*text && *count > 0;
}

static bool parse_power_of_two(const char *text, uint32_t least, uint32_t largest, uint32_t *size)
{
    return parse_count(text, largest, size) && *size >= least && (*size & (*size - 1)) == 0;
}

static bool parse_groups(const char *text, uint32_t groups[3])
{
    for (int axis = 0; axis < 3; axis++)
        if (!take_number(&text, UINT32_MAX, &groups[axis]) || !groups[axis] ||
            !take_character(&text, axis < 2 ? ',' : '\0'))
            return false;
    return true;
}

static bool parse_emit(const char *text, Options *options)
{
    static const char *const names[] = {[LATHE_EMIT_OBJECT] = "elf",
                                        [LATHE_EMIT_CODE] = "bin",
                                        [LATHE_EMIT_ASSEMBLY] = "asm",
                                        [LATHE_EMIT_IR] = "ir"};
    options->discard_output = strcmp(text, "none") == 0;
    options->compile.emit = LATHE_EMIT_OBJECT;
    for (lathe_emit emit = 0; emit < COUNT(names); emit++)
        if (strcmp(text, names[emit]) == 0) {
            options->compile.emit = emit;
            return true;
        }
    return options->discard_output;
}

static bool parse_constant(const char *text, lathe_specialization *constant)
{
    constant->kind = LATHE_SPEC_INTEGER;
    if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0) {
        constant->integer = *text == 't';
        return true;
    }
    char *end;
    errno = 0;
    if (strncmp(text, "0x", 2) == 0) {
        constant->kind = LATHE_SPEC_BITS;
        constant->bits = strtoull(text, &end, 16);
    } else if (text[strspn(text, "+-0123456789")]) {
        constant->kind = LATHE_SPEC_REAL;
        constant->real = strtod(text, &end);
    } else if (*text == '-') {
        constant->integer = strtoll(text, &end, 10);
    } else {
        constant->bits = strtoull(text, &end, 10);
        if (constant->bits > INT64_MAX)
            constant->kind = LATHE_SPEC_BITS;
    }
    return end != text && !*end && errno == 0;
}

static bool add_specialization(const char *text, Options *options)
{
    lathe_specialization constant = {0};
    if (!take_number(&text, UINT32_MAX, &constant.id) || !take_character(&text, '=') ||
        !parse_constant(text, &constant))
        return false;
    size_t index = 0, *count = &options->compile.specialization_count;
    while (index < *count && options->specializations[index].id != constant.id)
        index++;
    options->specializations[index] = constant;
    *count += index == *count;
    return true;
}

/* LOCATION=FORMAT, up to a comma. Returns 0 if it is malformed. */
static uint32_t take_format(const char **text, uint32_t locations, uint32_t *location)
{
    if (!take_number(text, locations - 1, location) || !take_character(text, '='))
        return 0;
    take_prefix(text, "VK_FORMAT_");
    char *name = allocated(strndup(*text, strcspn(*text, ",")));
    uint32_t format = lathe_format_named(name);
    *text += strlen(name);
    free(name);
    return format;
}

static bool add_attribute(const char *text, Options *options)
{
    lathe_attribute_format attribute = {0};
    attribute.format = take_format(&text, LATHE_MAX_LOCATIONS, &attribute.location);
    attribute.per_instance = take_prefix(&text, ",instance");
    if (!attribute.format || *text)
        return false;
    size_t index = 0, *count = &options->compile.attribute_count;
    while (index < *count && options->attributes[index].location != attribute.location)
        index++;
    options->attributes[index] = attribute;
    *count += index == *count;
    return true;
}

static bool add_colour(const char *text, lathe_options *compile)
{
    uint32_t location = 0, format = take_format(&text, LATHE_MAX_COLOURS, &location);
    compile->colour_formats[location] = format;
    return format && !*text;
}

static void add_disabled(const char *names, Options *options)
{
    char *earlier = options->disabled;
    options->disabled = format_string("%s%s%s", earlier ? earlier : "", earlier ? "," : "", names);
    options->compile.disabled = options->disabled;
    free(earlier);
}

static bool take_slot(const char **text, Slot *slot)
{
    if (!take_number(text, BY_ADDRESS - 1, &slot->set))
        return false;
    if (take_character(text, ':'))
        return take_number(text, UINT32_MAX, &slot->binding) && slot_take_element(text, slot);
    *slot = (Slot){BY_ADDRESS, slot->set, EVERY_ELEMENT};
    return slot->binding <= MAX_PUSH_BYTES - sizeof(uint64_t);
}

static bool add_slot_file(const char *text, OptionId id, SlotFiles *files)
{
    Slot slot;
    if (!take_slot(&text, &slot) || !take_character(&text, '=') || !*text)
        return false;
    files->items[files->count++] = (SlotFile){slot, text};
    return id == OPTION_SAVE || (id == OPTION_ADDRESS) == (slot.set == BY_ADDRESS);
}

/* Returns whether the value is well formed. */
static bool apply(Parser *parser, OptionId id, const char *value)
{
    Options *options = parser->options;
    lathe_options *compile = &options->compile;
    switch (id) {
    case OPTION_HELP: exit_with_help();
    case OPTION_NO_BOUNDS_CHECKS: compile->no_bounds_checks = true; return true;
    case OPTION_VALIDATE: compile->validate = true; return true;
    case OPTION_MULTIVIEW: compile->multiview = true; return true;
    case OPTION_IMAGE: options->image = value; break;
    case OPTION_OUTPUT: options->output = value; break;
    case OPTION_TARGET: compile->target = value; break;
    case OPTION_AFTER: compile->ir_after = value; break;
    case OPTION_ENTRY: compile->entry = value; break;
    case OPTION_PUSH: options->push = value; break;
    case OPTION_STATS: options->statistics = value; break;
    case OPTION_DISABLE: add_disabled(value, options); break;
    case OPTION_PASSES: options->passes = value; return true;
    case OPTION_THREADS: return parse_count(value, MAX_THREADS, &options->threads);
    case OPTION_REPEAT: return parse_count(value, MAX_REPEAT, &options->repeat);
    case OPTION_MAX_REGISTERS: return parse_count(value, UINT32_MAX, &compile->max_registers);
    case OPTION_MAX_STEPS: return parse_count(value, UINT32_MAX, &options->max_steps);
    case OPTION_GROUPS: return parse_groups(value, options->groups);
    case OPTION_EMIT: return parse_emit(value, options);
    case OPTION_SPEC: return add_specialization(value, options);
    case OPTION_ATTRIBUTE: return add_attribute(value, options);
    case OPTION_COLOUR: return add_colour(value, compile);
    case OPTION_SAMPLES: return parse_power_of_two(value, 1, MAX_SAMPLES, &compile->sample_count);
    case OPTION_ADDRESS:
    case OPTION_BUFFER: return add_slot_file(value, id, &options->buffers);
    case OPTION_SAVE: return add_slot_file(value, id, &options->saved_buffers);
    case OPTION_LEVEL:
        compile->unoptimised = *value == '0';
        return *value >= '0' && *value <= '3' && !value[1];
    case OPTION_SIMD:
        parser->saw_simd = true;
        return parse_power_of_two(value, 8, 32, &compile->subgroup_size);
    case OPTION_WAVE:
        parser->saw_wave = true;
        return parse_power_of_two(value, 32, 64, &compile->subgroup_size);
    }
    return *value;
}

static const Definition *find_definition(int id)
{
    for (size_t i = 0; i < COUNT(definitions); i++)
        if ((int)definitions[i].id == id)
            return &definitions[i];
    return NULL;
}

static void parse_options(Parser *parser, Command command, int count, char **arguments)
{
    struct option long_options[COUNT(definitions) + 1] = {0}, *next = long_options;
    for (const Definition *each = definitions; each < definitions + COUNT(definitions); each++)
        if (each->spelling[1] == '-')
            *next++ = (struct option){each->spelling + 2, each->value != NULL, NULL, each->id};

    for (int id; (id = getopt_long(count, arguments, ":hj:o:t:O:", long_options, NULL)) != -1;) {
        const Definition *option = find_definition(id == ':' || id == '?' ? optopt : id);
        if (!option && optopt)
            exit_with_usage_error("unknown option '-%c'", optopt);
        if (!option)
            exit_with_usage_error("unknown option '%s'", arguments[optind - 1]);
        if (!(option->commands & command))
            exit_with_usage_error("'lathe %s' does not take %s", arguments[0], option->spelling);
        if (id == '?')
            exit_with_usage_error("%s takes no value", option->spelling);
        if (id == ':')
            exit_with_usage_error("%s needs %s", option->spelling, option->value);
        if (!apply(parser, option->id, optarg))
            exit_with_usage_error("%s needs %s, not '%s'", option->spelling, option->value, optarg);
    }
}

static void check_combination(const Parser *parser)
{
    const lathe_options *compile = &parser->options->compile;
    if (!compile->target)
        exit_with_usage_error("no target: choose one of 'lathe targets' with -t");
    bool amd = strncmp(compile->target, "gfx", 3) == 0;
    if (amd && parser->saw_simd)
        exit_with_usage_error("--simd is for Intel targets; %s takes --wave", compile->target);
    if (compile->ir_after && compile->emit != LATHE_EMIT_IR)
        exit_with_usage_error("--after needs --emit ir");

    lathe_compiler *compiler = allocated(lathe_compiler_create());
    const lathe_result *result = lathe_check_options(compiler, compile);
    if (result->status != LATHE_OK)
        exit_with_usage_error("%s", result->error);
    lathe_compiler_destroy(compiler);

    if (!amd && parser->saw_wave)
        exit_with_usage_error("--wave is for AMD targets; %s takes --simd", compile->target);
    if (!parser->options->input_count)
        exit_with_usage_error("no input file");
}

void options_parse(Options *options, Command command, int count, char **arguments)
{
    *options = (Options){
        .compile.emit = command == COMMAND_OPT ? LATHE_EMIT_IR : LATHE_EMIT_OBJECT,
        .repeat = 1,
        .threads = 1,
        .passes = "",
        .specializations = allocated(calloc(count, sizeof(lathe_specialization))),
        .buffers.items = allocated(calloc(count, sizeof(SlotFile))),
        .saved_buffers.items = allocated(calloc(count, sizeof(SlotFile))),
    };
    options->compile.specializations = options->specializations;
    options->compile.attributes = options->attributes;
    Parser parser = {.options = options};
    parse_options(&parser, command, count, arguments);
    options->inputs = arguments + optind;
    options->input_count = count - optind;
    check_combination(&parser);
}

void options_release(Options *options)
{
    free(options->specializations);
    free(options->buffers.items);
    free(options->saved_buffers.items);
    free(options->disabled);
}
