#include "cli/targets.h"

#include <stdlib.h>
#include <string.h>

#include "cli/suggest.h"

static bool is_amd(const char *target)
{
    return strncmp(target, "gfx", 3) == 0;
}

static const char *find_target(const char *name)
{
    const lathe_target *target = lathe_find_target(name);
    if (target)
        return target->name;
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; lathe_target_at(i); i++)
        suggestion_offer(&suggestion, lathe_target_at(i)->name);
    for (size_t i = 0; lathe_product_at(i); i++)
        suggestion_offer(&suggestion, lathe_product_at(i)->name);
    exit_with_usage_error("unknown target '%s'%s", name,
                          suggestion.best ? suggestion_text(&suggestion) : "; see 'lathe targets'");
}

static void add_target(Options *options, const char *target)
{
    options->compile.target = target;
    for (size_t i = 0; i < options->target_count; i++)
        if (options->targets[i] == target)
            return;
    options->targets[options->target_count++] = target;
}

void targets_add(Options *options, const char *names)
{
    char *copy = allocated(strdup(names)), *rest = copy;
    while (rest)
        add_target(options, find_target(strsep(&rest, ",")));
    free(copy);
}

lathe_options targets_options_for(const Options *options, const char *target)
{
    lathe_options compile = options->compile;
    compile.target = target;
    compile.subgroup_size = !target || is_amd(target) ? options->wave : options->simd;
    return compile;
}

void exit_for_options(const lathe_result *result)
{
    const char *quote = strchr(result->error, '\'');
    char *name = allocated(quote ? strndup(quote + 1, strcspn(quote + 1, "'")) : strdup(""));
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; lathe_pass_at(i); i++)
        suggestion_offer(&suggestion, lathe_pass_at(i));
    exit_with_usage_error("%s%s", result->error, suggestion_text(&suggestion));
}

/* One of each architecture, but for those that cannot take the options. */
static void choose_defaults(Options *options, lathe_compiler *compiler)
{
    static const char *const defaults[] = {"gfx1100", "tgl", "gfx1200", "gfx1030", "gfx900", "hsw"};
    options->has_default_targets = true;
    for (size_t i = 0; i < COUNT(defaults); i++) {
        lathe_options compile = targets_options_for(options, defaults[i]);
        if (!i || lathe_check_options(compiler, &compile)->status == LATHE_OK)
            add_target(options, defaults[i]);
    }
}

static void check_subgroup_size(const Options *options)
{
    size_t amd = 0;
    for (size_t i = 0; i < options->target_count; i++)
        amd += is_amd(options->targets[i]);
    if (options->simd && amd && amd == options->target_count)
        exit_with_usage_error("--simd is for Intel targets; %s takes --wave", options->targets[0]);
    if (options->wave && !amd && options->target_count)
        exit_with_usage_error("--wave is for AMD targets; %s takes --simd", options->targets[0]);
}

void targets_settle(Options *options, Command command)
{
    lathe_compiler *compiler = allocated(lathe_compiler_create());
    if (command == COMMAND_REPORT && !options->target_count)
        choose_defaults(options, compiler);
    if (!options->target_count && command != COMMAND_DISASM && options->emit != EMIT_SPIRV)
        exit_with_usage_error("no target: choose one of 'lathe targets' with -t");
    check_subgroup_size(options);
    for (size_t i = 0; i < options->target_count; i++) {
        lathe_options compile = targets_options_for(options, options->targets[i]);
        const lathe_result *result = lathe_check_options(compiler, &compile);
        if (result->status != LATHE_OK)
            exit_for_options(result);
    }
    lathe_compiler_destroy(compiler);
    options->compile = targets_options_for(options, options->compile.target);
}
