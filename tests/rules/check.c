/* check_rules text|machine|dump [--wrong RULE] [--mutants COUNT] FILE...
 *
 *   text     each case gives its stated result, or leaves its rule unfired
 *   machine  each case and its near misses keep their value
 *   dump     prints integer rewrites for prove.py
 */
#include "check.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_CASES = 1024, MAX_COMPLAINTS = 20, SUBGROUPS = 3, EXHAUSTIVE_BITS = 24 };

typedef struct {
    char place[MAX_LINE];
    Switch rule;
    Setting setting;
    Expression before, after;
    bool stays, states_promises;
} Case;

static Case cases[MAX_CASES];
static unsigned case_count, complaints, trials, mutants = 800;
static Setting usual = {
    .bits = 32,
    .phase = IR_PHASE_COMBINE,
    .target = {.subgroup_size = LANES,
               .has_median = true,
               .has_bit_fields = true,
               .has_funnel = true,
               .has_exponents = true,
               .has_byte_to_float = true,
               .has_pack_saturate = true,
               .has_source_modifiers = true},
    .workgroup_size = {48, 1, 2},
};
static Trial trial;
static uint64_t fired[SWITCH_COUNT];

static bool is_rule(Switch which)
{
    return !strncmp(switch_names[which], "combine.", strlen("combine."));
}

static void complain(const char *place, const char *complaint)
{
    printf("%s: %s\n  before: %s\n  after:  %s\n", place, complaint,
           trial_print(&trial, trial.before, true), trial_print(&trial, trial.after, true));
    if (++complaints == MAX_COMPLAINTS)
        exit(EXIT_FAILURE);
}

/* ---- Case files ---- */

static Switch find_rule(const char *heading)
{
    for (Switch rule = 0; rule < SWITCH_COUNT; rule++)
        if (is_rule(rule) && !strcmp(switch_names[rule] + strlen("combine."), heading))
            return rule;
    return SWITCH_COMBINE;
}

static bool parse_case(Case *added, const char *line)
{
    const char *rest = parse_expression(line, &added->before);
    if (!rest)
        return false;
    rest += strspn(rest, " ");
    added->stays = !strncmp(rest, "stays", strlen("stays"));
    added->states_promises =
        strstr(rest, ":nowrap") || strstr(rest, ":exact") || strstr(rest, "no promises");
    added->setting = usual;
    added->setting.phase = strstr(rest, "legalised")       ? IR_PHASE_LEGAL
                           : strstr(rest, "while reading") ? IR_PHASE_READ
                                                           : IR_PHASE_COMBINE;
    added->setting.float_mode.preserve_signed_zero = strstr(rest, "signed zeros") ? ALL_SIZES : 0;
    added->setting.float_mode.flush_denormals = strstr(rest, "flushing") ? ALL_SIZES : 0;
    return added->stays || (!strncmp(rest, "->", 2) && parse_expression(rest + 2, &added->after));
}

static void read_cases(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    Switch rule = SWITCH_COMBINE;
    char line[MAX_LINE];
    for (unsigned number = 1; fgets(line, sizeof line, file); number++) {
        line[strcspn(line, "#\r\n")] = 0;
        if (!line[strspn(line, " ")])
            continue;
        if (*line != ' ')
            rule = find_rule(line);
        Case *added = &cases[case_count];
        snprintf(added->place, sizeof added->place, "%s:%u", path, number);
        added->rule = rule;
        if (!is_rule(rule) || case_count + 1 == MAX_CASES ||
            (*line == ' ' && !parse_case(added, line))) {
            printf("%s: neither a rule's name nor a case\n", added->place);
            exit(EXIT_FAILURE);
        }
        case_count += *line == ' ';
    }
    fclose(file);
}

/* ---- Text ---- */

static void check_text(const Case *c)
{
    if (!trial_build(&trial, &c->before, &c->setting)) {
        complain(c->place, "the sizes do not fit");
        return;
    }
    if (c->stays == (trial.setting.switches.fired[c->rule] > 0))
        complain(c->place, c->stays ? "the rule fired" : "the rule did not fire");
    else if (!c->stays && strcmp(trial_print(&trial, trial.after, c->states_promises),
                                 trial_print(&trial, trial_build_plain(&trial, &c->after),
                                             c->states_promises)) != 0)
        complain(c->place, "not the stated result");

    Setting disabled = c->setting;
    disabled.switches.off[c->rule] = true;
    if (trial_build(&trial, &c->before, &disabled) && trial.setting.switches.fired[c->rule])
        complain(c->place, "the rule fired while disabled");
}

static void check_all_text(void)
{
    bool has_case[SWITCH_COUNT][2] = {0};
    for (unsigned i = 0; i < case_count; i++) {
        check_text(&cases[i]);
        has_case[cases[i].rule][cases[i].stays] = true;
    }
    for (Switch rule = 0; rule < SWITCH_COUNT; rule++)
        if (is_rule(rule) && !(has_case[rule][0] && has_case[rule][1]))
            complaints +=
                printf("%s needs a case that fires and one that stays\n", switch_names[rule]) > 0;
    printf("%u cases\n", case_count);
}

/* ---- Machine ---- */

/* Takes a trial that is built. */
typedef void Check(const char *place, unsigned exhaustive_bits);

static void evaluate(const char *place, unsigned exhaustive_bits)
{
    bool exhaustive = trial_input_bits(&trial) <= exhaustive_bits;
    unsigned subgroups = exhaustive_bits == EXHAUSTIVE_BITS ? 100 * SUBGROUPS : SUBGROUPS;
    const char *complaint = trial_run(&trial, exhaustive ? 0 : subgroups);
    if (complaint)
        complain(place, complaint);
    for (Switch rule = 0; rule < SWITCH_COUNT; rule++)
        fired[rule] += trial.setting.switches.fired[rule];
    trials++;
}

static void dump(const char *place, unsigned exhaustive_bits)
{
    printf("%s\t%s\t%s\t%s\t", place, exhaustive_bits == EXHAUSTIVE_BITS ? "written" : "varied",
           trial_print(&trial, trial.before, true), trial_print(&trial, trial.after, true));
    for (Switch rule = 0; rule < SWITCH_COUNT; rule++)
        if (is_rule(rule) && trial.setting.switches.fired[rule])
            printf("%s ", switch_names[rule]);
    printf("\n");
}

static void try_every_size(const Case *c, Check *check)
{
    Setting setting = c->setting;
    for (setting.bits = 8; setting.bits <= 64; setting.bits *= 2)
        if (trial_build(&trial, &c->before, &setting))
            check(c->place, EXHAUSTIVE_BITS);
}

static void try_every_byte_constant(const Case *c, Check *check)
{
    Setting setting = c->setting;
    setting.bits = 8;
    for (unsigned i = 0; i < c->before.count; i++) {
        Expression varied = c->before;
        Term *term = &varied.terms[i];
        for (term->integer = 0; term->op == IR_CONSTANT && term->integer < 256; term->integer++)
            if (trial_build(&trial, &varied, &setting))
                check(c->place, 8);
    }
}

static void try_mutants(const Case *c, Check *check)
{
    for (unsigned i = 0; i < mutants; i++) {
        Expression varied = c->before;
        Setting setting = c->setting;
        mutate(&varied, &cases[random_bits() % case_count].before);
        mutate_setting(&setting);
        if (trial_build(&trial, &varied, &setting))
            check(c->place, 8);
    }
}

static void check_by_machine(void)
{
    for (unsigned i = 0; i < case_count; i++) {
        try_every_size(&cases[i], evaluate);
        try_every_byte_constant(&cases[i], evaluate);
        try_mutants(&cases[i], evaluate);
    }
    /* The known bits of every opcode, whether a rule uses it or not. */
    for (IrOp op = 0; op < IR_OP_COUNT; op++) {
        Case lone = {.place = "a lone opcode", .setting = usual};
        lone.before = expression_of_op(ir_op_is(op, IR_IS_ALU) ? op : IR_IADD);
        try_mutants(&lone, evaluate);
    }
    for (Switch rule = 0; rule < SWITCH_COUNT; rule++)
        if (is_rule(rule) && !fired[rule])
            complaints += printf("%s never fired\n", switch_names[rule]) > 0;
    printf("%u expressions\n", trials);
}

int main(int count, char **arguments)
{
    const char *mode = count > 1 ? arguments[1] : "";
    int next = 2;
    for (; next + 1 < count && arguments[next][0] == '-'; next += 2)
        if (!strcmp(arguments[next], "--mutants"))
            mutants = strtoul(arguments[next + 1], NULL, 10);
        else
            usual.extra_rule = find_wrong_rule(arguments[next + 1]);
    for (; next < count; next++)
        read_cases(arguments[next]);
    if (!case_count) {
        puts("usage: check_rules text|machine|dump [--wrong RULE] [--mutants COUNT] FILE...");
        return EXIT_FAILURE;
    }
    if (setjmp(trial.context.escape)) {
        puts(trial.context.message);
        return EXIT_FAILURE;
    }
    if (!strcmp(mode, "text"))
        check_all_text();
    else if (!strcmp(mode, "machine"))
        check_by_machine();
    for (unsigned i = 0; !strcmp(mode, "dump") && i < case_count; i++) {
        try_every_size(&cases[i], dump);
        try_mutants(&cases[i], dump);
    }
    context_release(&trial.context);
    return complaints ? EXIT_FAILURE : EXIT_SUCCESS;
}
