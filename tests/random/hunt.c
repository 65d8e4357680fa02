/* Runs random programs, or modules that once failed, on every machine in four ways. */
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/support.h"
#include "program.h"
#include "trial.h"

enum { MAX_MACHINES = 64, MAX_FAILURES = 20, CAP_RANGE = 12, MOST_UNDEFINED = 10 /* percent */ };

typedef enum { PLAIN, UNOPTIMISED, ONE_OFF, CAPPED, WAY_COUNT } Way;

typedef struct {
    const char *target;
    uint32_t features;
    bool is_relative; /* of a generation that another machine stands for: they take turns */
    uint32_t widths[4], width_count, least_registers;
    uint32_t programs, runs;
} Machine;

typedef struct {
    Bench bench;
    Context programs, subjects;
    Machine machines[MAX_MACHINES];
    uint32_t machine_count, relatives, features, stages;
    const char *folder;
    bool saves_all;
    uint32_t agreed, undefined, failed;
    lathe_options options; /* of the last trial */
    char symptom[24];      /* how its cause starts */
} Hunt;

/* ---- Machines ---- */

static bool accepts(Hunt *hunt, lathe_options options)
{
    return lathe_check_options(hunt->bench.compiler, &options)->status == LATHE_OK;
}

static Machine describe(Hunt *hunt, const char *target)
{
    static const char *const principals[] = {"gfx900", "gfx1030", "gfx1100", "gfx1200"};
    Machine machine = {target, ALL_FEATURES, .is_relative = !strncmp(target, "gfx", 3)};
    for (size_t i = 0; i < COUNT_OF(principals); i++)
        machine.is_relative &= strcmp(target, principals[i]) != 0;
    if (!strncmp(target, "gfx9", 4))
        machine.features &= ~(VERTEX | FRAGMENT);
    if (!strcmp(target, "hsw"))
        machine.features &= ~(COMPUTE | FRAGMENT | LONGS | DOUBLES | ADDRESSES | DENORMALS);
    for (uint32_t width = 8; width <= 64; width *= 2)
        if (accepts(hunt, (lathe_options){target, .subgroup_size = width}))
            machine.widths[machine.width_count++] = width;
    /* A last 0 leaves the choice to the compiler. Of two widths it always takes the first. */
    machine.width_count += machine.width_count != 2;
    do
        machine.least_registers++;
    while (!accepts(hunt, (lathe_options){target, .max_registers = machine.least_registers}));
    return machine;
}

static void find_machines(Hunt *hunt, const char *only)
{
    if (hunt->bench.is_foreign) {
        hunt->features &= ~PROMISES;
        hunt->machines[hunt->machine_count++] =
            (Machine){"lavapipe", ALL_FEATURES, .width_count = 1};
        return;
    }
    const lathe_target *target;
    for (size_t i = 0; (target = lathe_target_at(i)); i++)
        if (!only || !strcmp(only, target->name)) {
            Machine *machine = &hunt->machines[hunt->machine_count++];
            *machine = describe(hunt, target->name);
            machine->is_relative &= !only;
            hunt->relatives += machine->is_relative;
        }
    if (!hunt->machine_count)
        exit_with_usage_error("unknown target '%s'", only);
}

/* ---- Trials ---- */

static void print_failure(const Hunt *hunt, const char *name)
{
    const lathe_options *options = &hunt->options;
    printf("%s: -t %s%s", name, options->target, options->unoptimised ? " -O0" : "");
    if (options->subgroup_size)
        printf(" --%s %u", *options->target == 'g' ? "wave" : "simd", options->subgroup_size);
    printf("%s%s", options->no_bounds_checks ? " --no-bounds-checks" : "",
           options->validate ? " --validate" : "");
    if (options->disabled)
        printf(" --disable %s", options->disabled);
    if (options->max_registers)
        printf(" --max-registers %u", options->max_registers);
    printf(": %s\n", hunt->bench.cause);
}

/* The plain way comes first, and tells which passes are worth turning off. */
static Verdict try_machine(Hunt *hunt, Machine *machine, Subject *subject, uint64_t dice)
{
    const char *fired = NULL;
    uint32_t turn = (uint32_t)random_bits(&dice) >> 8;
    Way last = hunt->bench.is_foreign || machine->is_relative ? PLAIN : CAPPED;
    for (Way way = PLAIN; way <= last; way++) {
        uint32_t cap = machine->least_registers + random_bits(&dice) % CAP_RANGE;
        hunt->options = (lathe_options){
            .target = machine->target,
            .subgroup_size = machine->widths[(turn + way) % machine->width_count],
            .unoptimised = way == UNOPTIMISED || (way == CAPPED && turn / 4 % 4 == 0),
            .no_bounds_checks = way == ONE_OFF && turn / 16 % 4 == 0 && !subject->overruns,
            .validate = way == turn / 64 % WAY_COUNT,
            .disabled = way == ONE_OFF ? fired : NULL,
            .max_registers = way == CAPPED ? cap : 0};
        Verdict verdict = trial(&hunt->bench, subject, &hunt->options);
        if (verdict != AGREES)
            return verdict;
        machine->runs++;
        /* Rules are many, so a pass gets three chances. */
        for (int tries = 0; way == PLAIN && hunt->bench.fired_count && tries < 3; tries++)
            if (!fired || strchr(fired, '.'))
                fired = hunt->bench.fired[random_bits(&dice) % hunt->bench.fired_count];
    }
    machine->programs++;
    return AGREES;
}

static Verdict try_machines(Hunt *hunt, Subject *subject, uint64_t seed)
{
    Verdict verdict = UNTRIED;
    uint32_t relative = 0;
    for (uint32_t i = 0; verdict != FAILS && verdict != UNDEFINED && i < hunt->machine_count; i++) {
        Machine *machine = &hunt->machines[i];
        bool has_turn = !machine->is_relative || relative++ == seed % hunt->relatives;
        /* Its dice do not depend on which other machines run. */
        uint64_t dice = seed << 32;
        for (const char *letter = machine->target; *letter; letter++)
            dice = dice * 31 + (uint64_t)*letter + seed;
        if (has_turn && !(subject->features & ~machine->features))
            verdict = try_machine(hunt, machine, subject, dice);
    }
    return verdict;
}

static Verdict tally(Hunt *hunt, Verdict verdict, const char *name)
{
    hunt->agreed += verdict == AGREES;
    hunt->undefined += verdict == UNDEFINED;
    hunt->failed += verdict == FAILS;
    if (verdict == FAILS || (verdict == UNDEFINED && hunt->saves_all))
        print_failure(hunt, name);
    return verdict;
}

/* ---- Random programs ---- */

static bool still_fails(const Program *program, void *user)
{
    Hunt *hunt = user;
    context_reset(&hunt->subjects);
    if (setjmp(hunt->subjects.escape))
        return false;
    Subject subject = subject_create(&hunt->bench, &hunt->subjects, emit(&hunt->subjects, program));
    return trial(&hunt->bench, &subject, &hunt->options) == FAILS &&
           !strncmp(hunt->bench.cause, hunt->symptom, strlen(hunt->symptom));
}

static void save(Hunt *hunt, const Program *program, uint64_t seed)
{
    WordList module = emit(&hunt->programs, program);
    char *path = format_string("%s/%" PRIu64 ".spv", hunt->folder, seed);
    if (!replace_file(path, module.items, module.count * sizeof(uint32_t)))
        context_fail(&hunt->programs, LATHE_INVALID_OPTIONS, "cannot write %s", path);
    free(path);
}

static void run_program(Hunt *hunt, uint64_t seed)
{
    char name[32];
    snprintf(name, sizeof name, "seed %" PRIu64, seed);
    context_reset(&hunt->programs);
    if (setjmp(hunt->programs.escape))
        exit_with_usage_error("%s: %s", name, hunt->programs.message);
    Program program = generate(&hunt->programs, seed, hunt->features);
    if (!(program.features & hunt->stages))
        return;
    if (hunt->saves_all)
        save(hunt, &program, seed);
    Subject subject =
        subject_create(&hunt->bench, &hunt->programs, emit(&hunt->programs, &program));
    if (tally(hunt, try_machines(hunt, &subject, seed), name) != FAILS || !hunt->folder)
        return;
    snprintf(hunt->symptom, sizeof hunt->symptom, "%.*s",
             (int)strcspn(hunt->bench.cause, ":0123456789"), hunt->bench.cause);
    reduce(&hunt->programs, &program, still_fails, hunt);
    if (still_fails(&program, hunt))
        print_failure(hunt, "  reduced");
    save(hunt, &program, seed);
}

/* ---- Modules that once failed ---- */

static WordList read_module(Context *context, const char *path)
{
    WordList module = {0};
    FILE *file = fopen(path, "rb");
    if (!file)
        exit_with_usage_error("cannot read %s", path);
    for (uint32_t word; fread(&word, sizeof word, 1, file);)
        *LIST_ADD(context, module) = word;
    fclose(file);
    return module;
}

/* With `rounds` throws of the dice, so that each width meets each way, and many caps. */
static void run_module(Hunt *hunt, const char *path, uint64_t rounds)
{
    context_reset(&hunt->programs);
    if (setjmp(hunt->programs.escape))
        exit_with_usage_error("%s: %s", path, hunt->programs.message);
    Subject subject =
        subject_create(&hunt->bench, &hunt->programs, read_module(&hunt->programs, path));
    Verdict verdict = AGREES;
    for (uint64_t round = 0; verdict == AGREES && round < rounds; round++)
        verdict = try_machines(hunt, &subject, round);
    tally(hunt, verdict == UNDEFINED ? FAILS : verdict, path);
}

/* ---- The command ---- */

void exit_with_help(void)
{
    fputs("usage: hunt [OPTION]... [MODULE.spv]...\n"
          "  --first SEED    where to start\n"
          "  --count N       how many programs; or how many rounds for each module\n"
          "  -t TARGET       only this one\n"
          "  --stage STAGE   only compute, vertex or fragment shaders\n"
          "  --keep FOLDER   reduce each failing program, and write it there as SEED.spv\n"
          "  --save          write the others too, and say why one is undefined\n",
          stderr);
    exit(EXIT_USAGE);
}

static uint32_t stage_named(const char *name)
{
    static const char *const names[] = {"compute", "vertex", "fragment"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcmp(name, names[i]))
            return COMPUTE << i;
    exit_with_usage_error("unknown stage '%s'", name);
}

/* A hunt that compares next to nothing must not pass. */
static bool summarise(const Hunt *hunt, bool is_random)
{
    const Bench *bench = &hunt->bench;
    printf("%u agreed, %u failed, %u undefined; %.1f%% of the written bits compared\n",
           hunt->agreed, hunt->failed, hunt->undefined,
           100.0 * bench->known_bits / bench->written_bits);
    for (const Machine *each = hunt->machines; each < hunt->machines + hunt->machine_count; each++)
        printf("  %-10s %6u programs, %6u runs\n", each->target, each->programs, each->runs);
    return !hunt->failed && 100 * hunt->undefined <= MOST_UNDEFINED * hunt->agreed &&
           (!is_random || 10 * bench->known_bits >= 9 * bench->written_bits);
}

int main(int count, char **arguments)
{
    static const struct option options[] = {{"first", 1, NULL, 'f'},
                                            {"count", 1, NULL, 'n'},
                                            {"target", 1, NULL, 't'},
                                            {"keep", 1, NULL, 'k'},
                                            {"save", 0, NULL, 's'},
                                            {"stage", 1, NULL, 'g'},
                                            {0}};
    static Hunt hunt = {.bench.is_foreign = ON_LAVAPIPE,
                        .features = ALL_FEATURES,
                        .stages = COMPUTE | VERTEX | FRAGMENT};
    uint64_t first = 0, wanted = 8;
    const char *target = NULL;
    for (int letter; (letter = getopt_long(count, arguments, "t:", options, NULL)) != -1;)
        switch (letter) {
        case 'f': first = strtoull(optarg, NULL, 10); break;
        case 'n': wanted = strtoull(optarg, NULL, 10); break;
        case 'g': hunt.stages = stage_named(optarg); break;
        case 't': target = optarg; break;
        case 'k': hunt.folder = optarg; break;
        case 's': hunt.saves_all = true; break;
        default: exit_with_help();
        }
    if (hunt.saves_all && !hunt.folder)
        exit_with_usage_error("--save needs --keep");
    setvbuf(stdout, NULL, _IOLBF, 0);
    hunt.bench.compiler = allocated(lathe_compiler_create());
    find_machines(&hunt, target);
    uint32_t features = 0;
    for (uint32_t i = 0; i < hunt.machine_count; i++)
        features |= hunt.machines[i].features;
    if (!(features & hunt.stages))
        exit_with_usage_error("%s lacks that stage", target);
    for (int i = optind; i < count; i++)
        run_module(&hunt, arguments[i], wanted);
    /* An undefined program does not count. */
    for (uint64_t seed = first; optind == count && hunt.agreed + hunt.failed < wanted &&
                                hunt.failed < MAX_FAILURES && hunt.undefined <= wanted;
         seed++)
        run_program(&hunt, seed);
    return !summarise(&hunt, optind == count);
}
