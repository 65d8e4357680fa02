/* What the library offers around a compile: the caller's allocator, diagnostics, reflection,
 * listings, cache keys and the packing of arguments. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <lathe/listing.h>
#include <lathe/reflection.h>

enum { MAX_BYTES = 1 << 15 };

static char module[MAX_BYTES];
static size_t module_size;
static lathe_compiler *compiler;

static const lathe_result *compile(lathe_options options)
{
    options.target = options.target ? options.target : "gfx1100";
    return lathe_compile(compiler, module, module_size, &options);
}

/* ---- The allocator ---- */

typedef struct {
    size_t calls, calls_allowed, held;
} Ledger;

static void *take(void *user, size_t size)
{
    Ledger *ledger = user;
    if (ledger->calls++ >= ledger->calls_allowed)
        return NULL;
    ledger->held += size;
    return malloc(size);
}

static void give_back(void *user, void *memory, size_t size)
{
    ((Ledger *)user)->held -= size;
    free(memory);
}

static void memory_comes_from_the_caller(void **state)
{
    (void)state;
    Ledger ledger = {0};
    lathe_allocator allocator = {take, give_back, &ledger};
    lathe_options options = {.target = "gfx1100"};
    assert_null(lathe_compiler_create_with(&allocator));
    ledger = (Ledger){.calls_allowed = 1};
    lathe_compiler *own = lathe_compiler_create_with(&allocator);
    assert_int_equal(lathe_compile(own, module, module_size, &options)->status,
                     LATHE_OUT_OF_MEMORY);
    ledger.calls_allowed = SIZE_MAX;
    assert_int_equal(lathe_compile(own, module, module_size, &options)->status, LATHE_OK);
    ledger.calls_allowed = 0;
    assert_int_equal(lathe_compile(own, module, module_size, &options)->status, LATHE_OK);
    lathe_compiler_destroy(own);
    assert_int_equal(ledger.held, 0);
}

/* ---- Options and errors ---- */

static void later_options_are_refused(void **state)
{
    (void)state;
    assert_string_equal(lathe_version(), LATHE_VERSION);
    assert_int_equal(sizeof(lathe_options), 256); /* examples/embed/embed.py counts on it */
    assert_int_equal(compile((lathe_options){.reserved[15] = 1})->status, LATHE_INVALID_OPTIONS);
}

static void every_product_has_its_target(void **state)
{
    (void)state;
    for (size_t i = 0; lathe_product_at(i); i++)
        assert_string_equal(lathe_find_target(lathe_product_at(i)->name)->name,
                            lathe_product_at(i)->target);
    assert_null(lathe_find_target("Radeon"));
    assert_null(lathe_find_target(""));
    const lathe_result *result = compile((lathe_options){"Iris Xe", .with_listing = true});
    assert_string_equal(result->listing->target, "tgl");
}

static void errors_come_in_parts(void **state)
{
    (void)state;
    lathe_specialization length = {.id = 9, .kind = LATHE_SPEC_INTEGER, .integer = 1 << 20};
    const lathe_result *result =
        compile((lathe_options){.specializations = &length, .specialization_count = 1});
    const lathe_diagnostic *parts = &result->diagnostic;
    char whole[512];
    snprintf(whole, sizeof whole, "%s (%s at word %u)", parts->cause, parts->instruction,
             parts->place.word);
    assert_string_equal(result->error, whole);
    assert_non_null(strstr(parts->place.file, "named.comp"));
    assert_in_range(parts->place.line, 16, 21);

    result = compile((lathe_options){.target = "none"});
    assert_string_equal(result->diagnostic.cause, result->error);
    assert_null(result->diagnostic.place.file);
}

/* ---- Reflection and listings ---- */

static void the_module_is_reflected(void **state)
{
    (void)state;
    assert_null(compile((lathe_options){0})->reflection);
    const lathe_reflection *found = compile((lathe_options){.with_reflection = true})->reflection;
    char text[512];
    FILE *out = fmemopen(text, sizeof text, "w");
    for (const lathe_variable *v = found->variables; v < found->variables + found->variable_count;
         v++)
        fprintf(out, "%s %u:%u %d %d, ", v->name, v->set, v->binding, v->kind, v->read_only);
    for (size_t i = 0; i < found->push_constant_count; i++)
        fprintf(out, "%s %u+%u, ", found->push_constants[i].name, found->push_constants[i].offset,
                found->push_constants[i].size);
    for (const lathe_constant *c = found->constants; c < found->constants + found->constant_count;
         c++)
        fprintf(out, "%s %u %d %u %llx, ", c->name, c->id, c->type, c->bit_size,
                (unsigned long long)c->default_bits);
    fclose(out);
    static const char *const expected[] = {"Results 0:0 0 0,", "inputs 1:2 0 1,",
                                           "picture 1:3 4 1,", "first 0+4, turn 8+16,",
                                           "LENGTH 9 1 32 4,", "GAIN 7 3 32 3fc00000,"};
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        if (!strstr(text, expected[i]))
            fail_msg("'%s' is not in '%s'", expected[i], text);

    found = compile((lathe_options){.entry = "other", .with_reflection = true})->reflection;
    assert_int_equal(found->entry_point_count, 1);
    assert_string_equal(found->entry_points->name, "main");
    assert_string_equal(found->entry_points->stage, "GLCompute");
}

static void asking_for_more_changes_no_byte(void **state)
{
    (void)state;
    for (size_t i = 0; lathe_target_at(i); i++) {
        static char plain[MAX_BYTES];
        lathe_options options = {.target = lathe_target_at(i)->name, .emit = LATHE_EMIT_CODE};
        const lathe_result *result = compile(options);
        if (result->status == LATHE_UNSUPPORTED)
            continue; /* a target without compute shaders */
        size_t size = result->output_size;
        memcpy(plain, result->output, size);
        assert_null(result->listing);
        options.with_listing = options.with_reflection = true;
        result = compile(options);
        assert_int_equal(result->output_size, size);
        assert_memory_equal(result->output, plain, size);
        const lathe_instruction *last =
            &result->listing->instructions[result->listing->instruction_count - 1];
        assert_int_equal(last->offset + last->size, size);
        assert_false(last->runs_on);
    }
}

/* ---- Cache keys ---- */

static void keys_differ_where_output_may(void **state)
{
    (void)state;
    const lathe_specialization constants[] = {
        {.id = 1}, {.id = 2}, {.id = 1, .bits = 1}, {.id = 1, .kind = LATHE_SPEC_REAL}};
    const lathe_attribute_format formats[] = {
        {.location = 0}, {.location = 1}, {.format = 37}, {.per_instance = true}};
    lathe_options variants[24] = {{.target = "gfx1100"},      {.target = "gfx1101"},
                                  {.emit = LATHE_EMIT_IR},    {.entry = ""},
                                  {.entry = "unroll"},        {.disabled = "unroll"},
                                  {.ir_after = "unroll"},     {.subgroup_size = 64},
                                  {.max_registers = 64},      {.unoptimised = true},
                                  {.no_bounds_checks = true}, {.colour_formats[7] = 37},
                                  {.sample_count = 4},        {.multiview = true},
                                  {.primitive_id = true},     {0}};
    for (size_t i = 0; i < 4; i++) {
        variants[16 + i] =
            (lathe_options){.specializations = &constants[i], .specialization_count = 1};
        variants[20 + i] = (lathe_options){.attributes = &formats[i], .attribute_count = 1};
    }
    lathe_key keys[25] = {[24] = lathe_cache_key(module, module_size - 4, variants)};
    for (size_t i = 0; i < 24; i++)
        keys[i] = lathe_cache_key(module, module_size, &variants[i]);
    for (size_t i = 0; i < 25; i++)
        for (size_t k = 0; k < i; k++)
            assert_memory_not_equal(&keys[i], &keys[k], sizeof *keys);

    lathe_options same = {"RX 7900 XTX", .validate = true, .with_listing = true};
    assert_memory_equal(lathe_cache_key(module, module_size, &same).bytes, keys, sizeof *keys);
}

/* ---- Arguments ---- */

static void arguments_are_packed_or_refused(void **state)
{
    (void)state;
    const lathe_kernel *kernel = &compile((lathe_options){0})->kernel;
    const char descriptor[48] = "an image, then its sampler";
    const lathe_resource right[] = {{.set = 1, 3, .size = 48, .descriptor = descriptor},
                                    {.set = 1, 2, .element = 1, .size = 16, .address = 0x2000},
                                    {.size = 4, .address = 0x1000}};
    struct {
        lathe_buffer_argument results, inputs[2];
        char picture[48];
        uint32_t push[8];
    } packed, expected = {{0x1000, 4, 0}, {{0}, {0x2000, 16, 0}}, "", {7}};
    memcpy(expected.picture, descriptor, sizeof descriptor);
    memset(&packed, 0xff, sizeof packed);
    assert_in_range(kernel->argument_size, sizeof packed - 8, sizeof packed);
    lathe_arguments given = {right, 3, .push = expected.push, .push_size = 4};
    assert_true(lathe_pack_arguments(kernel, &given, &packed));
    assert_memory_equal(&packed, &expected, kernel->argument_size);

    const struct {
        lathe_resource resource;
        const char *cause;
    } wrong[] = {{{.set = 1, 4}, "the module has no binding 1:4"},
                 {{.set = 1, 2, .element = 2}, "binding 1:2 has too few elements"},
                 {{.set = 1, 3, .size = 4}, "binding 1:3 takes a descriptor of 48 bytes"},
                 {{.descriptor = descriptor}, "binding 0:0 takes an address, not a descriptor"},
                 {{.size = 4}, "binding 1:2 has no resource"}};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        given = (lathe_arguments){&wrong[i].resource, .resource_count = 1};
        assert_false(lathe_pack_arguments(kernel, &given, &packed));
        assert_string_equal(given.error, wrong[i].cause);
    }
    given = (lathe_arguments){right, 3, .push = descriptor, .push_size = sizeof descriptor};
    assert_false(lathe_pack_arguments(kernel, &given, &packed));
}

int main(void)
{
    FILE *file = fopen("named.spv", "rb");
    if (!file)
        return EXIT_FAILURE;
    module_size = fread(module, 1, sizeof module, file);
    fclose(file);
    compiler = lathe_compiler_create();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_comes_from_the_caller),
        cmocka_unit_test(later_options_are_refused),
        cmocka_unit_test(every_product_has_its_target),
        cmocka_unit_test(errors_come_in_parts),
        cmocka_unit_test(the_module_is_reflected),
        cmocka_unit_test(asking_for_more_changes_no_byte),
        cmocka_unit_test(keys_differ_where_output_may),
        cmocka_unit_test(arguments_are_packed_or_refused),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    lathe_compiler_destroy(compiler);
    return failures;
}
