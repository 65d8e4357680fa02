/* Completion for any shell. Where it offers nothing, the shell offers files. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/help.h"
#include "cli/metrics.h"
#include "lathe/lathe.h"

/* In a list with commas, what stands before the last is kept. */
static void offer(const char *typed, const char *word, const char *hint)
{
    const char *comma = strrchr(typed, ','), *last = comma ? comma + 1 : typed;
    if (strncmp(word, last, strlen(last)) == 0)
        printf("%.*s%s%s%s\n", (int)(last - typed), typed, word, *hint ? "\t" : "", hint);
}

static void offer_choices(const char *typed, const char *choices)
{
    char *copy = allocated(strdup(choices)), *rest = copy;
    while (rest)
        offer(typed, strsep(&rest, "|"), "");
    free(copy);
}

static void offer_values(const char *typed, const OptionInfo *option)
{
    switch (option->id) {
    case OPTION_TARGET:
        for (size_t i = 0; lathe_target_at(i); i++)
            offer(typed, lathe_target_at(i)->name, lathe_target_at(i)->description);
        break;
    case OPTION_AFTER:
    case OPTION_PASSES:
    case OPTION_DISABLE:
        for (size_t i = 0; lathe_pass_at(i); i++)
            if (!strchr(lathe_pass_at(i), '.') || strchr(typed, '.'))
                offer(typed, lathe_pass_at(i), "");
        break;
    case OPTION_METRIC:
        for (size_t i = 0; i < METRIC_COUNT; i++)
            offer(typed, metrics[i].key, "");
        break;
    default:
        if (strchr(option->value, '|'))
            offer_choices(typed, option->value);
    }
}

void help_complete(int count, char **words)
{
    const char *typed = count ? words[count - 1] : "";
    if (count <= 1 || (count == 2 && strcmp(words[0], "help") == 0)) {
        for (const CommandInfo *command = commands; command->name; command++)
            offer(typed, command->name, command->summary);
        offer(typed, "--help", "");
        offer(typed, "--version", "");
        return;
    }
    const CommandInfo *command = command_named(words[0]);
    for (const OptionInfo *option = option_infos; command && option->id; option++)
        if (option->value && strcmp(option->spelling, words[count - 2]) == 0) {
            offer_values(typed, option);
            return;
        }
    for (const OptionInfo *option = option_infos; command && option->id; option++)
        if (*typed == '-' && option->commands & command->id)
            offer(typed, option->spelling, option->help);
}
