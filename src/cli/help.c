/* Words the tables of the grammar, as help and as a man page. */
#include "cli/help.h"

#include <stdio.h>
#include <string.h>

#include "lathe/lathe.h"

enum { HELP_COLUMN = 24 };

static const char about[] =
    "Lathe compiles Vulkan SPIR-V, GLSL and HLSL to native code for AMD and Intel GPUs.\n";
static const char statuses[] =
    "0 success, 1 an input was refused or a test or a threshold failed, 2 wrong usage.\n";

static int line_length(const char *lines)
{
    return (int)strcspn(lines, "\n");
}

static const char *next_line(const char *lines)
{
    return lines + line_length(lines) + 1;
}

/* Steps through a command's options from NULL. `heading` is set where one begins. */
static const OptionInfo *next_option(const OptionInfo *option, Command command,
                                     const char **heading)
{
    *heading = NULL;
    for (option = option ? option + 1 : option_infos; option->id; option++) {
        *heading = option->heading ? option->heading : *heading;
        if (option->commands & command)
            return option;
    }
    return NULL;
}

void help_overview(void)
{
    printf("%s\nusage: lathe COMMAND [OPTION]... FILE...\n\nCommands:\n", about);
    for (const CommandInfo *command = commands; command->name; command++)
        printf("  %-10s%s\n", command->name, command->summary);
    printf("\nTo begin with:\n"
           "  lathe report blur.comp                          write blur.html\n"
           "  lathe compile -t gfx1100 blur.comp              write the code object blur.elf\n"
           "  lathe compile -t gfx1100 --annotate blur.comp   print assembly among source lines\n"
           "\n'lathe COMMAND --help' lists a command's options. 'lathe --version' is the version.\n"
           "Exit status: %s",
           statuses);
}

void help_command(const CommandInfo *command)
{
    for (const char *line = command->usage; *line; line = next_line(line))
        printf("%s lathe %s %.*s\n", line == command->usage ? "usage:" : "      ", command->name,
               line_length(line), line);
    printf("\n%s.\n%s", command->summary, command->details);
    const char *heading;
    for (const OptionInfo *option = NULL; (option = next_option(option, command->id, &heading));) {
        if (heading)
            printf("\n%s:\n", heading);
        int width = printf("  %s %s", option->spelling, option->value ? option->value : "");
        if (width > HELP_COLUMN - 2) {
            putchar('\n');
            width = 0;
        }
        printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
    }
    puts("\nFor example:");
    for (const char *line = command->examples; *line; line = next_line(line))
        printf("  %.*s\n", line_length(line), line);
}

/* ---- The man page ---- */

/* One line of text, in which a hyphen and a quote stay what a shell wants. */
static void put_roff(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    for (; *text && *text != '\n'; text++)
        if (*text == '-' || *text == '\'')
            fputs(*text == '-' ? "\\-" : "\\(aq", stdout);
        else
            putchar(*text);
    fputs(after, stdout);
}

static void put_roff_lines(const char *lines)
{
    for (; *lines; lines = next_line(lines))
        put_roff("\\&", lines, "\n");
}

static void put_roff_option(const OptionInfo *option)
{
    put_roff(".TP\n\\fB", option->spelling, "\\fR");
    put_roff(" \\fI", option->value ? option->value : "", "\\fR\n");
    put_roff("\\&", option->help, "\n.br\n");
    const char *separator = "For ";
    for (const CommandInfo *command = commands; command->name; command++)
        if (option->commands & command->id) {
            printf("%s\\fB%s\\fR", separator, command->name);
            separator = ", ";
        }
    puts(".");
}

void help_manual_page(void)
{
    printf(".TH LATHE 1 \"\" \"Lathe %s\"\n.nh\n.ad l\n.SH NAME\n"
           "lathe \\- compile shaders to native GPU code, and inspect it\n.SH SYNOPSIS\n.nf\n",
           lathe_version());
    for (const CommandInfo *command = commands; command->name; command++)
        for (const char *line = command->usage; *line; line = next_line(line)) {
            printf("\\fBlathe %s\\fR", command->name);
            put_roff(" ", line, "\n");
        }
    puts(".fi\n.SH DESCRIPTION");
    put_roff_lines(about);
    puts("Success is silent. Messages go to standard error.");
    for (const CommandInfo *command = commands; command->name; command++) {
        printf(".SS %s\n%s.\n", command->name, command->summary);
        put_roff_lines(command->details);
    }
    puts(".SH OPTIONS");
    for (const OptionInfo *option = option_infos; option->id; option++) {
        if (option->heading && option != option_infos)
            printf(".SS %s\n", option->heading);
        put_roff_option(option);
    }
    puts(".SH TARGETS");
    const lathe_target *target;
    for (size_t i = 0; (target = lathe_target_at(i)); i++)
        printf(".TP 10\n.B %s\n%s\n", target->name, target->description);
    puts(".SH EXAMPLES\n.nf");
    for (const CommandInfo *command = commands; command->name; command++)
        put_roff_lines(command->examples);
    puts(".fi\n.SH EXIT STATUS");
    put_roff_lines(statuses);
    puts(".SH SEE ALSO\nThe manual in \\fIshare/doc/lathe/docs\\fR, under Lathe's prefix.");
}
