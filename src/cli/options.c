/* Parses the command line, by the tables of the grammar. */
#include "cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/help.h"
#include "cli/suggest.h"
#include "cli/targets.h"
#include "lathe/draw.h"

enum { MAX_THREADS = 1024, MAX_REPEAT = 1000000 };

const char *const stage_names[STAGE_COUNT] = {[LATHE_STAGE_COMPUTE] = "compute",
                                              [LATHE_STAGE_VERTEX] = "vertex",
                                              [LATHE_STAGE_FRAGMENT] = "fragment"};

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
    options->specializations[options->compile.specialization_count++] =
        constant; /* the last counts */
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

static bool add_threshold(const char *text, OptionId id, Options *options)
{
    Threshold *threshold = &options->thresholds[options->threshold_count++];
    threshold->is_for_each = id == OPTION_SHADER_THRESHOLD;
    if (strchr(text, '=')) {
        char *key = allocated(strndup(text, strcspn(text, "=")));
        threshold->metric = metric_named(key);
        text += strlen(key) + 1;
        free(key);
    }
    char *end;
    threshold->percent = strtod(text, &end);
    return end != text && !end[*end == '%'] && isfinite(threshold->percent) &&
           threshold->percent >= 0;
}

static bool add_word(const char *word, Words *words)
{
    words->items[words->count++] = word;
    return *word;
}

static bool apply_choice(Options *options, const OptionInfo *option, const char *value)
{
    int choice = option_choice(option, value);
    options->has_language |= option->id == OPTION_LANGUAGE;
    options->has_stage |= option->id == OPTION_STAGE;
    if (option->id == OPTION_EMIT)
        options->emit = choice;
    else if (option->id == OPTION_LANGUAGE)
        options->language = choice;
    else if (option->id == OPTION_STAGE)
        options->stage = choice;
    else
        options->compile.unoptimised = choice == 0;
    return choice >= 0;
}

/* Returns whether the value is well formed. */
static bool apply(Options *options, const OptionInfo *option, const char *value)
{
    OptionId id = option->id;
    lathe_options *compile = &options->compile;
    switch (id) {
    case OPTION_HELP: return true;
    case OPTION_ANNOTATE: options->annotates = compile->with_listing = true; return true;
    case OPTION_DEBUG: options->keeps_debug = true; return true;
    case OPTION_PRODUCTS: options->lists_products = true; return true;
    case OPTION_DEPFILE: options->depfile = value; break;
    case OPTION_METRIC: options->metric = metric_named(value); break;
    case OPTION_TOP: return take_number(&value, UINT32_MAX, &options->top) && !*value;
    case OPTION_THRESHOLD:
    case OPTION_SHADER_THRESHOLD: return add_threshold(value, id, options);
    case OPTION_DEFINE:
        return add_word(value, &options->defines) && (isalpha((uint8_t)*value) || *value == '_');
    case OPTION_INCLUDE: return add_word(value, &options->include_folders);
    case OPTION_NO_BOUNDS_CHECKS: compile->no_bounds_checks = true; return true;
    case OPTION_VALIDATE: compile->validate = true; return true;
    case OPTION_PRIMITIVE_ID: compile->primitive_id = true; return true;
    case OPTION_MULTIVIEW: compile->multiview = true; return true;
    case OPTION_IMAGE: options->image = value; break;
    case OPTION_OUTPUT: options->output = value; break;
    case OPTION_TARGET: targets_add(options, value); break;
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
    case OPTION_SPEC: return add_specialization(value, options);
    case OPTION_ATTRIBUTE: return add_attribute(value, options);
    case OPTION_COLOUR: return add_colour(value, compile);
    case OPTION_SAMPLES: return parse_power_of_two(value, 1, MAX_SAMPLES, &compile->sample_count);
    case OPTION_ADDRESS:
    case OPTION_BUFFER: return add_slot_file(value, id, &options->buffers);
    case OPTION_SAVE: return add_slot_file(value, id, &options->saved_buffers);
    case OPTION_EMIT:
    case OPTION_LANGUAGE:
    case OPTION_STAGE:
    case OPTION_LEVEL: return apply_choice(options, option, value);
    case OPTION_SIMD: return parse_power_of_two(value, 8, 32, &options->simd);
    case OPTION_WAVE: return parse_power_of_two(value, 32, 64, &options->wave);
    }
    return *value;
}

static const OptionInfo *find_option(int id)
{
    for (const OptionInfo *option = option_infos; option->id; option++)
        if ((int)option->id == id)
            return option;
    return NULL;
}

static _Noreturn void exit_for_unknown(const char *typed, Command command)
{
    char *name = allocated(strndup(typed, strcspn(typed, "=")));
    Suggestion suggestion = {.typed = name};
    for (const OptionInfo *option = option_infos; option->id; option++)
        if (option->commands & command && option->spelling[1] == '-')
            suggestion_offer(&suggestion, option->spelling);
    exit_with_usage_error("unknown option '%s'%s", name, suggestion_text(&suggestion));
}

static void parse_options(Options *options, Command command, int count, char **arguments)
{
    struct option long_options[MAX_OPTIONS] = {0}, *next = long_options;
    for (const OptionInfo *each = option_infos; each->id; each++)
        if (each->spelling[1] == '-')
            *next++ = (struct option){each->spelling + 2, each->value != NULL, NULL, each->id};

    for (int id;
         (id = getopt_long(count, arguments, ":D:I:O:ghj:o:t:", long_options, NULL)) != -1;) {
        const OptionInfo *option = find_option(id == ':' || id == '?' ? optopt : id);
        if (!option && optopt)
            exit_with_usage_error("unknown option '-%c'", optopt);
        if (!option)
            exit_for_unknown(arguments[optind - 1], command);
        if (!(option->commands & command))
            exit_with_usage_error("'lathe %s' does not take %s", arguments[0], option->spelling);
        if (id == '?')
            exit_with_usage_error("%s takes no value", option->spelling);
        if (id == ':')
            exit_with_usage_error("%s needs %s", option->spelling, option->needs);
        if (id == OPTION_HELP) {
            help_command(command_named(arguments[0]));
            exit(flush_output(EXIT_SUCCESS));
        }
        if (id == OPTION_TARGET && command != COMMAND_REPORT) {
            options->target_count = 0; /* the last one counts */
            if (strchr(optarg, ','))
                exit_with_usage_error("'lathe %s' takes one target", arguments[0]);
        }
        if (!apply(options, option, optarg))
            exit_with_usage_error("%s needs %s, not '%s'", option->spelling, option->needs, optarg);
    }
}

static void settle_output(Options *options, Command command)
{
    if (command == COMMAND_REPORT)
        options->compile.with_listing = true;
    if (options->emit == EMIT_PAGE && command != COMMAND_REPORT)
        options->emit = command == COMMAND_OPT                            ? EMIT_IR
                        : command == COMMAND_DISASM || options->annotates ? EMIT_ASSEMBLY
                                                                          : EMIT_OBJECT;
    options->compile.emit =
        options->emit <= EMIT_IR ? (lathe_emit)options->emit : LATHE_EMIT_OBJECT;
    if (options->compile.ir_after && options->emit != EMIT_IR)
        exit_with_usage_error("--after needs --emit ir");
    if (options->annotates && options->emit != EMIT_ASSEMBLY)
        exit_with_usage_error("--annotate is for assembly, and not for that --emit");
    if (options->depfile && (options->input_count > 1 || options->emit == EMIT_NONE))
        exit_with_usage_error("--depfile takes one input, which has an output");
}

static void check_combination(Options *options, Command command)
{
    if (command == COMMAND_TARGETS && options->input_count)
        exit_with_usage_error("'lathe targets' takes no arguments");
    if (command == COMMAND_DIFF && options->input_count != 2)
        exit_with_usage_error("'lathe diff' takes two files of statistics");
    if (command == COMMAND_TARGETS || command == COMMAND_DIFF)
        return;
    settle_output(options, command);
    targets_settle(options, command);
    if (!options->input_count)
        exit_with_usage_error("no input file");
}

void options_parse(Options *options, Command command, int count, char **arguments)
{
    *options = (Options){
        .emit = EMIT_PAGE,                           /* which --emit cannot choose */
        .repeat = command == COMMAND_REPORT ? 3 : 1, /* the first is slow to get its memory */
        .threads = 1,
        .passes = "",
        .metric = metrics,
        .top = 10,
        .defines.items = allocated(calloc(count, sizeof(char *))),
        .include_folders.items = allocated(calloc(count, sizeof(char *))),
        .thresholds = allocated(calloc(count, sizeof(Threshold))),
        .specializations = allocated(calloc(count, sizeof(lathe_specialization))),
        .buffers.items = allocated(calloc(count, sizeof(SlotFile))),
        .saved_buffers.items = allocated(calloc(count, sizeof(SlotFile))),
    };
    options->compile.specializations = options->specializations;
    options->compile.attributes = options->attributes;
    parse_options(options, command, count, arguments);
    options->inputs = arguments + optind;
    options->input_count = count - optind;
    check_combination(options, command);
}

void options_release(Options *options)
{
    free(options->defines.items);
    free(options->include_folders.items);
    free(options->thresholds);
    free(options->specializations);
    free(options->buffers.items);
    free(options->saved_buffers.items);
    free(options->disabled);
}
