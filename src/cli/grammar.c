#include "cli/grammar.h"

#include <string.h>

// clang-format off
const CommandInfo commands[] = {
    {COMMAND_COMPILE, "compile", "Compile shaders to GPU code",
     "-t TARGET [OPTION]... FILE...\n",
     "FILE is GLSL (.comp, .vert, .frag, .glsl), HLSL (.hlsl), SPIR-V assembly (.spvasm), or else\n"
     "a SPIR-V module; - is standard input. One bad input does not stop the others.\n",
     "lathe compile -t gfx1100 blur.comp\n"
     "lathe compile -t 'RX 9070 XT' -D RADIUS=4 --annotate blur.comp\n"
     "lathe compile -t gfx1100 -j 8 --emit none --stats all.jsonl shaders/*.spv\n"},
    {COMMAND_RUN, "run", "Compile, then run the machine code on the simulator",
     "-t TARGET [OPTION]... FILE.vk_shader_test...\n"
     "-t TARGET [OPTION]... FILE --groups X,Y,Z\n",
     "A VkRunner script dispatches, draws and checks its results. Any other FILE is one compute\n"
     "shader, which is dispatched once on buffers that come from files.\n",
     "lathe run -t gfx1100 knot.vk_shader_test --image knot.png\n"
     "lathe run -t gfx1100 blur.comp --groups 4,1,1 --buffer 0:0=in.bin --output 0:0=out.bin\n"},
    {COMMAND_REPORT, "report", "Write an HTML page on what each GPU makes of a shader",
     "[-t TARGET]... [OPTION]... FILE...\n",
     "The page links source and machine code line by line, plots register pressure, draws the\n"
     "control flow and says what each pass did. Without -t it has one target of each architecture.\n",
     "lathe report blur.comp\n"
     "lathe report -t gfx1030,gfx1200 -o compare.html blur.comp\n"},
    {COMMAND_DISASM, "disasm", "Print the assembly of a code object from any compiler",
     "[-t TARGET] [OPTION]... FILE...\n",
     "FILE is an AMD code object, an offload bundle from hipcc, or an Intel binary. Raw machine\n"
     "code needs -t, and so does a bundle for several targets.\n",
     "lathe disasm blur.elf\n"},
    {COMMAND_DIFF, "diff", "Compare two files of statistics",
     "[OPTION]... BEFORE.jsonl AFTER.jsonl\n",
     "Prints the totals, and the shaders most helped and hurt. KEY is a figure of --stats, by\n"
     "default that of --metric. With any threshold, a shader that is newly refused also fails.\n",
     "lathe diff --threshold 0.5 --shader-threshold spills=0 before.jsonl after.jsonl\n"},
    {COMMAND_OPT, "opt", "Run passes on IR text",
     "-t TARGET [--passes PASS,...] [OPTION]... FILE.ir...\n",
     "Reads what 'lathe compile --emit ir' prints, and prints IR text.\n",
     "lathe opt -t gfx1100 --passes combine,motion blur.ir\n"},
    {COMMAND_TARGETS, "targets", "List the GPUs that Lathe compiles for",
     "[--products]\n",
     "The name of a product, such as 'Radeon RX 7900 XTX' or 'Steam Deck', serves as a target too.\n",
     "lathe targets\n"},
    {0},
};

enum {
    COMPILE = COMMAND_COMPILE, RUN = COMMAND_RUN, REPORT = COMMAND_REPORT, DISASM = COMMAND_DISASM,
    DIFF = COMMAND_DIFF, OPT = COMMAND_OPT,
    COMPILING = COMPILE | RUN | REPORT,
    OPTIMISING = COMPILING | OPT,
};

const OptionInfo option_infos[] = {
    {OPTION_TARGET, OPTIMISING | DISASM, "-t", "TARGET", "a target",
     .help = "one of 'lathe targets', or the name of a product", .heading = "Options"},
    {OPTION_OUTPUT, COMPILE | REPORT | DISASM | OPT, "-o", "PATH", "a path",
     .help = "a file, -, or a folder that gets STEM.EXTENSION for each input"},
    {OPTION_EMIT, COMPILE, "--emit", "elf|bin|asm|ir|spv|none", "elf, bin, asm, ir, spv or none",
     .help = "an object (the default), raw code, assembly, IR text, SPIR-V, or nothing"},
    {OPTION_ANNOTATE, COMPILE | DISASM, "--annotate", NULL, NULL,
     .help = "print assembly with loops; from a shader, source lines and live registers"},
    {OPTION_AFTER, COMPILE, "--after", "PASS", "a pass",
     .help = "with --emit ir: print the IR as it is after this pass"},
    {OPTION_PASSES, OPT, "--passes", "PASS,...", "names of passes",
     .help = "the passes to run, in order"},
    {OPTION_STATS, COMPILE | RUN | OPT, "--stats", "PATH", "a path",
     .help = "write a JSON line for each input; - is standard output"},
    {OPTION_REPEAT, COMPILING, "--repeat", "N", "a number from 1 to 1000000",
     .help = "compile N times, and report the least time"},
    {OPTION_THREADS, COMPILING | DISASM, "-j", "N", "a number from 1 to 1024",
     .help = "work on N inputs at once"},
    {OPTION_METRIC, DIFF, "--metric", "KEY", "a figure of the statistics",
     .help = "what ranks the shaders; instructions by default"},
    {OPTION_TOP, DIFF, "--top", "N", "a number",
     .help = "how many shaders each list shows; 10 by default"},
    {OPTION_THRESHOLD, DIFF, "--threshold", "[KEY=]PERCENT", "[KEY=]PERCENT",
     .help = "fail if the total gets worse by more than this"},
    {OPTION_SHADER_THRESHOLD, DIFF, "--shader-threshold", "[KEY=]PERCENT", "[KEY=]PERCENT",
     .help = "fail if any one shader gets worse by more than this"},
    {OPTION_PRODUCTS, COMMAND_TARGETS, "--products", NULL, NULL,
     .help = "list the names of products, each with its target"},
    {OPTION_HELP, ~0U, "--help", NULL, NULL, .help = "print this help"},

    {OPTION_DEFINE, COMPILING, "-D", "NAME[=VALUE]", "NAME or NAME=VALUE",
     .help = "define a macro, by default as 1", .heading = "Source"},
    {OPTION_INCLUDE, COMPILING, "-I", "FOLDER", "a folder",
     .help = "look for included files here too"},
    {OPTION_ENTRY, COMPILING, "--entry", "NAME", "a name",
     .help = "the entry point, if there are several"},
    {OPTION_SPEC, COMPILING, "--spec", "ID=VALUE", "ID=NUMBER",
     .help = "a specialization constant: a number, true, false, or 0xBITS"},
    {OPTION_STAGE, COMPILING, "--stage", "compute|vertex|fragment", "compute, vertex or fragment",
     .help = "the stage, if the file's name does not say"},
    {OPTION_LANGUAGE, COMPILING, "--language", "glsl|hlsl|spvasm|spirv",
     "glsl, hlsl, spvasm or spirv", .help = "the language, if the file's name does not say"},
    {OPTION_DEPFILE, COMPILE, "--depfile", "PATH", "a path",
     .help = "write a Make rule that names the source and what it includes"},
    {OPTION_DEBUG, COMPILE, "-g", NULL, NULL,
     .help = "with --emit spv: keep the source and its lines"},

    {OPTION_WAVE, OPTIMISING | DISASM, "--wave", "32|64", "32 or 64",
     .help = "the subgroup size on AMD",
     .heading = "Code"},
    {OPTION_SIMD, OPTIMISING, "--simd", "8|16|32", "8, 16 or 32",
     .help = "the subgroup size on Intel"},
    {OPTION_MAX_REGISTERS, COMPILING, "--max-registers", "N", "a positive number",
     .help = "cap the vector registers, and spill the rest"},
    {OPTION_NO_BOUNDS_CHECKS, OPTIMISING, "--no-bounds-checks", NULL, NULL,
     .help = "plain addressing, for shaders that stay within their buffers"},
    {OPTION_LEVEL, COMPILING, "-O", "0|1|2|3", "a level from 0 to 3",
     .help = "0 does not optimise; the others are the default"},
    {OPTION_DISABLE, OPTIMISING, "--disable", "NAME,...", "names of passes or rules",
     .help = "switch off passes, or rules as PASS.RULE"},
    {OPTION_VALIDATE, OPTIMISING, "--validate", NULL, NULL,
     .help = "run every internal checker after every pass"},

    {OPTION_ATTRIBUTE, COMPILE | REPORT, "--attribute", "LOCATION=FORMAT[,instance]",
     "LOCATION=FORMAT[,instance]",
     .help = "how a vertex attribute is stored, such as 0=R8G8B8A8_UNORM",
     .heading = "Pipeline state"},
    {OPTION_COLOUR, COMPILE | REPORT, "--colour", "LOCATION=FORMAT", "LOCATION=FORMAT",
     .help = "the format of a colour attachment"},
    {OPTION_SAMPLES, COMPILE | REPORT, "--samples", "1|2|4|8", "1, 2, 4 or 8",
     .help = "the samples of each pixel"},
    {OPTION_MULTIVIEW, COMPILE | REPORT, "--multiview", NULL, NULL,
     .help = "draw each view to its own layer"},
    {OPTION_PRIMITIVE_ID, COMPILE | REPORT, "--primitive-id", NULL, NULL,
     .help = "have a vertex shader pass on the primitive's id, which AMD needs"},

    {OPTION_GROUPS, RUN, "--groups", "X,Y,Z", "three positive numbers X,Y,Z",
     .help = "the workgroups of one dispatch", .heading = "Running"},
    {OPTION_PUSH, RUN, "--push", "FILE", "a file", .help = "its push constants"},
    {OPTION_BUFFER, RUN, "--buffer", "SET:BINDING[.ELEMENT]=FILE", "SET:BINDING[.ELEMENT]=FILE",
     .help = "a buffer, with the file's size and contents"},
    {OPTION_ADDRESS, RUN, "--address", "OFFSET=FILE", "OFFSET=FILE",
     .help = "a buffer whose address goes into the push constants at OFFSET"},
    {OPTION_SAVE, RUN, "--output", "PLACE=FILE", "SET:BINDING[.ELEMENT]=FILE or OFFSET=FILE",
     .help = "afterwards, save the buffer or image at SET:BINDING[.ELEMENT] or OFFSET"},
    {OPTION_IMAGE, RUN, "--image", "OUT.png", "a path", .help = "save the framebuffer of a script"},
    {OPTION_MAX_STEPS, RUN, "--max-steps", "N", "a positive 32-bit number",
     .help = "the instructions that one workgroup may execute"},
    {0},
};
// clang-format on
_Static_assert(COUNT(option_infos) <= MAX_OPTIONS, "the parser has a place for each");

const CommandInfo *command_named(const char *name)
{
    for (const CommandInfo *command = commands; command->name; command++)
        if (strcmp(command->name, name) == 0)
            return command;
    return NULL;
}

int option_choice(const OptionInfo *option, const char *word)
{
    const char *choices = option->value;
    for (int index = 0; *choices; index++) {
        size_t length = strcspn(choices, "|");
        if (strlen(word) == length && strncmp(choices, word, length) == 0)
            return index;
        choices += length;
        take_character(&choices, '|');
    }
    return -1;
}
