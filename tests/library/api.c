/* The promises of lathe.h: a compiler carries nothing over, and takes a module as it lies. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>
#include <lathe/lathe.h>

enum { MAX_BYTES = 1 << 14 };

typedef struct {
    char bytes[MAX_BYTES];
    size_t size;
} Blob;

static const lathe_options options = {.target = "gfx1100"};
static Blob module, expected;
static lathe_compiler *compiler;

static bool gives_expected(lathe_compiler *user, const void *spirv)
{
    const lathe_result *result = lathe_compile(user, spirv, module.size, &options);
    return result->status == LATHE_OK && result->output_size == expected.size &&
           !memcmp(result->output, expected.bytes, expected.size);
}

static void other_targets_leave_no_trace(void **state)
{
    (void)state;
    for (size_t i = 0; lathe_target_at(i); i++) {
        lathe_options other = {.target = lathe_target_at(i)->name, .unoptimised = i % 2};
        assert_int_equal(lathe_compile(compiler, module.bytes, module.size, &other)->status,
                         strcmp(other.target, "hsw") != 0 ? LATHE_OK : LATHE_UNSUPPORTED);
        assert_true(gives_expected(compiler, module.bytes));
    }
}

static void failures_leave_no_trace(void **state)
{
    (void)state;
    for (size_t size = 0; size < module.size; size++) {
        const lathe_result *result = lathe_compile(compiler, module.bytes, size, &options);
        assert_int_equal(result->status, LATHE_INVALID_INPUT);
        assert_non_null(result->error);
        assert_null(result->output);
        assert_true(gives_expected(compiler, module.bytes));
    }
}

static void alignment_and_byte_order_do_not_matter(void **state)
{
    (void)state;
    static char moved[MAX_BYTES + 1];
    memcpy(moved + 1, module.bytes, module.size);
    assert_true(gives_expected(compiler, moved + 1));
    for (size_t i = 0; i < module.size; i++)
        moved[1 + i] = module.bytes[i ^ 3];
    assert_true(gives_expected(compiler, moved + 1));
}

static int set_up(void **state)
{
    (void)state;
    FILE *file = fopen("scale.spv", "rb");
    assert_non_null(file);
    module.size = fread(module.bytes, 1, MAX_BYTES, file);
    fclose(file);
    compiler = lathe_compiler_create();
    const lathe_result *result = lathe_compile(compiler, module.bytes, module.size, &options);
    assert_in_range(result->output_size, 1, MAX_BYTES);
    expected.size = result->output_size;
    memcpy(expected.bytes, result->output, expected.size);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    lathe_compiler_destroy(compiler);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_targets_leave_no_trace),
        cmocka_unit_test(failures_leave_no_trace),
        cmocka_unit_test(alignment_and_byte_order_do_not_matter),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
