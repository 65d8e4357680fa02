/* The IR's text: it round-trips, each fault is named and located, and no damage does harm. */
#include "ir/text.h"

#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

enum { SAMPLE_BYTES = 4096, MUTATIONS = 20000 };

static const IrTarget target = {
    .subgroup_size = 32, .max_shared_bytes = 65536, .max_invocations = 1024};
static Context context;
static char sample[SAMPLE_BYTES];

/* Returns the text as it prints, or NULL with the context's message set. */
static const char *reprint(const char *text, size_t size)
{
    if (setjmp(context.escape))
        return NULL;
    IrShader shader = {.context = &context, .target = &target};
    Text printed = {0};
    ir_parse(&shader, text, size);
    ir_print(&shader, &printed);
    return printed.items;
}

static void every_form_round_trips(void **state)
{
    (void)state;
    assert_string_equal(reprint(sample, strlen(sample)), sample);
}

static void line_ends_and_a_byte_order_mark_change_nothing(void **state)
{
    (void)state;
    char saved[2 * SAMPLE_BYTES] = "\xef\xbb\xbf";
    size_t size = 3;
    for (const char *c = sample; *c; saved[size++] = *c++)
        if (*c == '\n')
            saved[size++] = '\r';
    assert_string_equal(reprint(saved, size - 2), sample);
}

static void every_half_round_trips(void **state)
{
    (void)state;
    for (unsigned bits = 0; bits <= UINT16_MAX; bits++) {
        char text[32];
        context_reset(&context);
        const char *printed = reprint(text, snprintf(text, sizeof text, "fneg.16 %u", bits));
        IrShader shader = {.context = &context, .target = &target};
        if (setjmp(context.escape))
            fail_msg("%s", context.message);
        ir_parse(&shader, printed, strlen(printed));
        assert_int_equal(ir_pooled(&shader, shader.code.instrs.items[1].src[0])->constant, bits);
    }
}

static void faults_are_named_and_located(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"\n  %a = frob.32 1", "line 2, column 8: expected an opcode, not `frob.32`"},
        {"; one\r\n; two\rfrob", "line 3, column 1"},
        {"%a = iadd 1, 2", "line 1, column 6: expected an opcode with its size"},
        {"%a = iadd.8 1, 256", "column 16: expected a value, or a constant that fits its size"},
        {"%a = ieq 1, 2", "a constant with its size"},
        {"%a = iadd.32 1", "expected `,`"},
        {"%a = lane_id\n%a = lane_id", "line 2, column 1: expected a new name"},
        {"not.32 %a", "line 1: `%a` is never defined"},
        {"workgroup 1024 2", "expected a number from 1 to 1"},
        {"end", "line 1: `end` has nothing to close"},
        {"if true", "line 1: `if`: it has no `end`"},
        {"block @a\nend\nexit @a", "line 3, column 6: expected the label of an enclosing"},
        {"block @a\nexit @a\nlane_id\nend", "line 3: `lane_id`: control cannot come here"},
        {"loop @a\nexit @a\nend", "a loop that never repeats must be a block"},
        {"block\nend\nphi.32 1", "line 3: `phi`: a phi must follow"},
        {"if true\nend\nphi.32 1, 2, 3", "one source for each way in"},
        {"if true\n%a = lane_id\nend\nnot.32 %a", "line 4: `not`: a source is not defined on"},
        {"if true\n%a = lane_id\nend\nphi.32 1, %a", "line 4: `phi`: a source is not defined on"},
        {"block @b\nif true\nexit @b\nend\n%a = lane_id\nend\nnot.32 %a", "line 7: `not`"},
        {"%a = not.32 %a", "a source is not defined on every path"},
        {"%a = lane_id\nnot.16 %a", "a source has the wrong size"},
        {"%a = lane_id\nnot.32 %a.y", "a source lacks a component"},
        {"zext.16 1:32", "it must widen"},
        {"f2f.16 1.0:16", "it must change the size"},
        {"f2f_rtz.32 1.0:16", "it must narrow"},
        {"iadd.1 true, true", "it is not for booleans"},
        {"store.32 push[0], 1", "it writes read-only memory"},
        {"load.32 private(0)[0]", "there is no such private object"},
        {"load.32 shared[0] align 3", "must be a power of two"},
        {"load.16x5 shared[0]", "must be aligned words"},
        {"image_load.32x4 2d [image x] 0, 1", "it lacks an operand"},
        {"image_load.32x4 1d [image bias x] 0, 1", "an operand that it cannot take"},
        {"sample.32x4 1d [image sampler x] 0, 1", "only a fragment shader has derivatives"},
        {"attribute 0", "it belongs to another stage"},
        {"stage vertex\nattribute 128", "there is no such input"},
        {"stage vertex\noutput depth: 0, 0, 0, 0", "the stage has no such output"},
        {"stage vertex\nif true\noutput 0: 0, 0, 0, 0\nend", "outside all constructs"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(reprint(cases[i][0], strlen(cases[i][0])));
        if (!strstr(context.message, cases[i][1]))
            fail_msg("`%s` gave: %s", cases[i][0], context.message);
    }
}

static void damaged_text_is_refused_or_round_trips(void **state)
{
    (void)state;
    uint64_t random = 1;
    for (unsigned round = 0; round < MUTATIONS; round++) {
        context_reset(&context);
        size_t size = strlen(sample);
        char *text = memcpy(NEW_ARRAY(&context, char, size), sample, size);
        for (unsigned edits = 1 + round % 3; edits--;) {
            random = random * 6364136223846793005 + 1442695040888963407;
            size_t from = (random >> 20) % size;
            text[(random >> 40) % size] = round % 8 ? sample[from] : (char)from;
        }
        const char *printed = reprint(text, round % 16 ? size : (random >> 30) % size);
        if (printed)
            assert_string_equal(reprint(printed, strlen(printed)), printed);
        else
            assert_memory_equal(context.message, "line ", 5);
    }
}

int main(void)
{
    FILE *file = fopen(SAMPLE, "rb");
    if (!file || !fread(sample, 1, sizeof sample - 1, file) || fclose(file))
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_round_trips),
        cmocka_unit_test(line_ends_and_a_byte_order_mark_change_nothing),
        cmocka_unit_test(every_half_round_trips),
        cmocka_unit_test(faults_are_named_and_located),
        cmocka_unit_test(damaged_text_is_refused_or_round_trips),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    context_release(&context);
    return failures;
}
