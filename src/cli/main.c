/* The `lathe` program: chooses the command. It uses only the public API. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/compile.h"
#include "cli/run.h"

static const char help[] =
    "Lathe compiles Vulkan SPIR-V and GLSL to native GPU code.\n"
    "\n"
    "usage: lathe compile -t TARGET [OPTION]... FILE...\n"
    "       lathe run -t TARGET [OPTION]... FILE.vk_shader_test...\n"
    "       lathe run -t TARGET [OPTION]... FILE --groups X,Y,Z [DISPATCH OPTION]...\n"
    "       lathe opt -t TARGET [--passes PASS,...] [OPTION]... FILE.ir...\n"
    "       lathe targets | --help | --version\n"
    "\n"
    "FILE is SPIR-V, GLSL (.comp, .vert, .frag), assembly (.spvasm), or - for standard input.\n"
    "'run' compiles, then runs the machine code on the simulator. 'opt' runs passes on IR text.\n"
    "\n"
    "Options:\n"
    "  -t TARGET              one of 'lathe targets'\n"
    "  -o PATH                a file, -, or a folder that gets STEM.EXTENSION for each input;\n"
    "                         by default text is printed and the rest goes to the current folder\n"
    "  --emit KIND            elf (default), bin, asm, ir, or none\n"
    "  --after PASS           with --emit ir: print the IR as it is after this pass\n"
    "  --entry NAME           the entry point, if there are several\n"
    "  --spec ID=VALUE        a specialization constant: a number, true, false, or 0xBITS\n"
    "  --wave 32|64           the subgroup size on AMD\n"
    "  --simd 8|16|32         the subgroup size on Intel\n"
    "  --max-registers N      cap the vector registers, and spill the rest\n"
    "  --no-bounds-checks     plain addressing, for shaders that stay within their buffers\n"
    "  -O0                    do not optimise\n"
    "  --disable NAME,...     switch off passes or rules\n"
    "  --validate             run every internal checker after every pass\n"
    "  --stats PATH           write a JSON line for each input; - is standard output\n"
    "  --repeat N             compile N times, and report the least time\n"
    "  -j N                   work on N inputs at once\n"
    "  --max-steps N          with 'run': the instructions that one workgroup may execute\n"
    "\n"
    "Pipeline state for 'compile', with Vulkan's formats such as R8G8B8A8_UNORM:\n"
    "  --attribute LOCATION=FORMAT[,instance]\n"
    "                         how a vertex attribute is stored\n"
    "  --colour LOCATION=FORMAT\n"
    "                         the format of a colour attachment\n"
    "  --samples N            the samples of each pixel\n"
    "  --multiview            draw each view to its own layer\n"
    "\n"
    "Options for one script:\n"
    "  --image OUT.png        save the framebuffer\n"
    "  --output SET:BINDING[.ELEMENT]=FILE\n"
    "                         save the bytes of a buffer or an image\n"
    "\n"
    "Dispatch options:\n"
    "  --groups X,Y,Z         the number of workgroups\n"
    "  --push FILE            the push constants\n"
    "  --buffer SET:BINDING[.ELEMENT]=FILE\n"
    "                         a buffer, with the file's size and contents\n"
    "  --address OFFSET=FILE  a buffer whose address goes into the push constants at OFFSET\n"
    "  --output SET:BINDING[.ELEMENT]=FILE, --output OFFSET=FILE\n"
    "                         save such a buffer afterwards\n"
    "\n"
    "Exit status: 0 success, 1 an input was refused or a test failed, 2 wrong usage.\n";

static int flush_output(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    perror("lathe: error: cannot write to standard output");
    return EXIT_FAILURE;
}

void exit_with_help(void)
{
    fputs(help, stdout);
    exit(flush_output(EXIT_SUCCESS));
}

static int with_options(Command command, int (*run)(const Options *), int count, char **arguments)
{
    Options options;
    options_parse(&options, command, count, arguments);
    int status = run(&options);
    options_release(&options);
    return status;
}

static int list_targets(int count)
{
    if (count > 1)
        exit_with_usage_error("'lathe targets' takes no arguments");
    const lathe_target *target;
    for (size_t i = 0; (target = lathe_target_at(i)); i++)
        printf("%-10s %s\n", target->name, target->description);
    return EXIT_SUCCESS;
}

static int do_command(int count, char **arguments)
{
    const char *name = arguments[0];
    if (strcmp(name, "compile") == 0)
        return with_options(COMMAND_COMPILE, compile_command, count, arguments);
    if (strcmp(name, "run") == 0)
        return with_options(COMMAND_RUN, run_command, count, arguments);
    if (strcmp(name, "opt") == 0)
        return with_options(COMMAND_OPT, opt_command, count, arguments);
    if (strcmp(name, "targets") == 0)
        return list_targets(count);
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0)
        exit_with_help();
    if (strcmp(name, "--version") != 0)
        exit_with_usage_error("unknown command '%s'", name);
    puts("lathe " LATHE_VERSION);
    return EXIT_SUCCESS;
}

int main(int count, char **arguments)
{
    if (count < 2)
        exit_with_usage_error("no command");
    return flush_output(do_command(count - 1, arguments + 1));
}
