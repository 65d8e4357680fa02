/* The `lathe` program: chooses the command. It uses only the public API. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/compile.h"
#include "cli/diff.h"
#include "cli/help.h"
#include "cli/report/report.h"
#include "cli/run.h"
#include "cli/suggest.h"

static int targets_command(const Options *options)
{
    if (options->lists_products)
        for (size_t i = 0; lathe_product_at(i); i++)
            printf("%-10s %s\n", lathe_product_at(i)->target, lathe_product_at(i)->name);
    else
        for (size_t i = 0; lathe_target_at(i); i++)
            printf("%-10s %s\n", lathe_target_at(i)->name, lathe_target_at(i)->description);
    return EXIT_SUCCESS;
}

static int carry_out(Command command, const Options *options)
{
    switch (command) {
    case COMMAND_COMPILE: return compile_command(options);
    case COMMAND_RUN: return run_command(options);
    case COMMAND_REPORT: return report_command(options);
    case COMMAND_DISASM: return disasm_command(options);
    case COMMAND_DIFF: return diff_command(options);
    case COMMAND_OPT: return opt_command(options);
    default: return targets_command(options);
    }
}

static const CommandInfo *find_command(const char *name)
{
    if (command_named(name))
        return command_named(name);
    Suggestion suggestion = {.typed = name};
    for (const CommandInfo *command = commands; command->name; command++)
        suggestion_offer(&suggestion, command->name);
    suggestion_offer(&suggestion, "--version");
    exit_with_usage_error("unknown command '%s'%s", name, suggestion_text(&suggestion));
}

static int with_options(Command command, int count, char **arguments)
{
    Options options;
    options_parse(&options, command, count, arguments);
    int status = carry_out(command, &options);
    options_release(&options);
    return status;
}

static void help_on(const char *topic)
{
    if (!topic)
        help_overview();
    else if (strcmp(topic, "man") == 0)
        help_manual_page();
    else
        help_command(find_command(topic));
}

static int do_command(int count, char **arguments)
{
    const char *name = arguments[0];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0)
        help_on(arguments[1]);
    else if (strcmp(name, "--version") == 0)
        printf("lathe %s\n", lathe_version());
    else if (strcmp(name, "complete") == 0)
        help_complete(count - 1, arguments + 1);
    else
        return with_options(find_command(name)->id, count, arguments);
    return EXIT_SUCCESS;
}

int main(int count, char **arguments)
{
    if (count < 2)
        exit_with_usage_error("no command");
    return flush_output(do_command(count - 1, arguments + 1));
}
