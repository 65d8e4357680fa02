/* Each rule of `coalesce-payloads`: a program's registers and moves without the rule and with it,
 * and a program in which it must not fire.
 *
 * A program is `RESULTS=USES` for each instruction. A letter is a value, a digit a constant, and
 * `_` is undefined. A word is a tuple, and commas part tuples. A use may split anywhere if it has a
 * `|`, and is at the end of the thread after a `^`. In the listing, `x>3` is a move to register 3,
 * and each tuple is followed by its first register.
 */
#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"
#include "codegen/allocate.h"
#include "sim/tools.h"

enum { REGISTERS = 20, HIGH_REGISTERS = 5 };

typedef struct {
    Switch rule;
    const char *program, *before, *after;
    const char *untouched;
} Case;

static const Case cases[] = {
#include "codegen/payloads.inc"
};

static Context context;
static Switches switches;
static Mir mir;
static MirTemp temps[UINT8_MAX];
static char names[UINT8_MAX];

static const char *add_results(MirInstr *instr, const char *text)
{
    size_t size = strcspn(text, "=");
    const MirOperand *def = size ? mir_add_def(&mir, instr, MIR_VECTOR, size) : NULL;
    for (size_t i = 0; i < size; i++) {
        temps[(uint8_t)text[i]] = def[i].value;
        names[def[i].value] = text[i];
        mir.temps.items[def[i].value].is_constant = isdigit(text[i]);
    }
    return text + size + 1;
}

static const char *add_uses(MirInstr *instr, const char *text)
{
    unsigned flags = *text == '^' ? MIR_HIGH : 0;
    for (text += !!flags; *text && *text != ' '; text += *text == ',' || *text == '|') {
        MirOperand members[MIR_MAX_OPERANDS] = {0};
        unsigned size = 0;
        for (; isalnum(*text) || *text == '_'; text++)
            members[size++] =
                (MirOperand){.value = temps[(uint8_t)*text], .kind = MIR_VECTOR, .flags = flags};
        mir_add_use(&mir, instr, members, size);
        instr->traits |= *text == '|' ? MIR_SPLITS_ANYWHERE : 0;
    }
    return text + (*text == ' ');
}

static void print_operands(Text *text, const MirOperand *first, const MirOperand *end)
{
    for (const MirOperand *tuple = first; tuple < end; tuple += tuple->size) {
        text_append(&context, text, "%s", tuple == first ? "" : ",");
        for (unsigned i = 0; i < tuple->size; i++)
            text_append(&context, text, "%c", names[tuple[i].value]);
        text_append(&context, text, ":%u", tuple->reg);
    }
}

static const char *listing(void)
{
    const MirGraph *graph = &mir.graphs[MIR_VECTOR];
    char held[REGISTERS] = {0};
    Text text = {0};
    for (uint32_t i = 0, next = 0; i < mir.instrs.count; i++) {
        for (; next < graph->moves.count && graph->moves.items[next].before == i; next++) {
            MirMove move = graph->moves.items[next];
            held[move.to] = held[move.from];
            text_append(&context, &text, " %c>%u", held[move.to], move.to);
        }
        const MirInstr *instr = &mir.instrs.items[i];
        const MirOperand *operands = mir_operands(&mir, instr);
        text_append(&context, &text, " ");
        print_operands(&text, operands, operands + instr->def_count);
        text_append(&context, &text, "=");
        print_operands(&text, operands + instr->def_count, operands + instr->operand_count);
        for (unsigned k = 0; k < instr->def_count; k++)
            held[operands[k].reg] = names[operands[k].value];
    }
    return text.items + 1;
}

/* Returns the checker's complaint, or NULL. */
static const char *try_allocation(const char *program, Switch rule, bool is_on,
                                  RegisterSet reserved)
{
    context_reset(&context);
    if (setjmp(context.escape))
        return context.message;
    switches = (Switches){0};
    switches.off[rule] = !is_on;
    mir_begin(&mir, &context, &switches, 16);
    names[0] = '_';
    for (const char *text = program; *text;) {
        MirInstr *instr = mir_add_instr(&mir, 0, MIR_HAS_EFFECT);
        text = add_uses(instr, add_results(instr, text));
    }
    mir_finish(&mir);
    RegisterSet low = set_below(REGISTERS - HIGH_REGISTERS);
    MirRegisterFile registers = {.usable = set_without(set_below(REGISTERS), &reserved),
                                 .limit = REGISTERS,
                                 .step = REGISTERS,
                                 .max_align = 1,
                                 .high = set_without(set_below(REGISTERS), &low),
                                 .longest_payload = 4,
                                 .busy_uses = 5};
    mir_find_liveness(&mir);
    mir_allocate(&mir, MIR_VECTOR, &registers);
    mir_check_allocation(&mir, MIR_VECTOR, &registers);
    return NULL;
}

static const char *allocate(const char *program, Switch rule, bool is_on)
{
    const char *complaint = try_allocation(program, rule, is_on, (RegisterSet){0});
    return complaint ? complaint : listing();
}

static void check_case(void **state)
{
    const Case *c = *state;
    assert_string_equal(allocate(c->program, c->rule, false), c->before);
    assert_int_equal(switches.fired[c->rule], 0);
    assert_string_equal(allocate(c->program, c->rule, true), c->after);
    assert_int_not_equal(switches.fired[c->rule], 0);
    assert_null(strstr(allocate(c->untouched, c->rule, true), "error"));
    assert_int_equal(switches.fired[c->rule], 0);
}

static void every_rule_has_a_case(void **state)
{
    (void)state;
    for (Switch rule = SWITCH_COALESCE_PAYLOADS + 1; switch_is_rule(rule); rule++) {
        size_t count = 0;
        for (size_t i = 0; i < COUNT_OF(cases); i++)
            count += cases[i].rule == rule;
        assert_int_not_equal(count, 0);
    }
}

/* The hole is no value, so it holds no register while the others are still to come. */
static void an_undefined_operand_is_never_live(void **state)
{
    (void)state;
    assert_string_equal(allocate("x= =x a= b= =a_b", SWITCH_NEW_TUPLE, true),
                        "x:0= =x:0 a:0= b:2= =a_b:0");
    assert_int_equal(mir.graphs[MIR_VECTOR].pressure, 2);
}

static char *add_random_tuple(char *at, unsigned *seed, unsigned defined)
{
    unsigned size = 1 + rand_r(seed) % 4, first = rand_r(seed) % defined;
    for (unsigned i = 0; i < size; i++)
        *at++ = (char)('a' + (rand_r(seed) % 3 ? first + i : (unsigned)rand_r(seed)) % defined);
    return at;
}

/* Rows that overlap, in a file so full that they reach past its ends and
 * over reserved registers. */
static void crowded_rows_pass_the_checker(void **state)
{
    enum { PROGRAMS = 4000, LETTERS = 26, LAST_USES = 6 };
    (void)state;
    for (unsigned program = 0, seed = 1; program < PROGRAMS; program++) {
        char text[512], *at = text;
        for (unsigned defined = 0, left = LAST_USES; left; left -= defined == LETTERS) {
            unsigned before = defined;
            for (int size = max_u32(rand_r(&seed) % 8, 4) - 3; size-- && defined < LETTERS;)
                *at++ = (char)('a' + defined++);
            *at++ = '=';
            at = before && (defined == LETTERS || rand_r(&seed) % 2)
                     ? add_random_tuple(at, &seed, before)
                     : at;
            *at++ = ' ';
        }
        *at = 0;
        RegisterSet reserved = {0};
        for (unsigned i = 0; i < 2; i++)
            set_add(&reserved, rand_r(&seed) % REGISTERS);
        const char *complaint = try_allocation(text, SWITCH_EVICT, true, reserved);
        if (complaint)
            fail_msg("%s: %s", text, complaint);
    }
}

int main(void)
{
    struct CMUnitTest tests[COUNT_OF(cases) + 3] = {
        cmocka_unit_test(crowded_rows_pass_the_checker), cmocka_unit_test(every_rule_has_a_case),
        cmocka_unit_test(an_undefined_operand_is_never_live)};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        tests[i + 3] = (struct CMUnitTest){
            .name = cases[i].program, .test_func = check_case, .initial_state = (void *)&cases[i]};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    context_release(&context);
    return failures;
}
