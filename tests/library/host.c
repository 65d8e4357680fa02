/* The library as a guest in someone's process: nothing in the host's state changes an output byte,
 * threads share nothing, and any allocation may fail. */
#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#ifdef __SSE__
#include <pmmintrin.h>
#endif

#include <cmocka.h>
#include <lathe/lathe.h>
#include <lathe/simulator.h>

#include "base/bits.h"
#include "base/context.h"

enum { MAX_BYTES = 1 << 16, THREADS = 4, RESULTS = 16 };

typedef struct {
    char bytes[MAX_BYTES];
    size_t size;
} Module;

static const char *const paths[] = {"folds.comp.spv", "everything.comp.spv", "attributes.vert.spv",
                                    "sampling.frag.spv"};
static const char ir_text[] = "%x = load.32 push[0]\n%y = fmul.32 %x, 0.1\n"
                              "store.32 shared[0], %y\n";
static Module modules[COUNT_OF(paths)];
static uint64_t expected;

/* ---- Allocation, which the linker sends here ---- */

/* Volatile, because an optimiser may assume that malloc and free change no variable of ours. */
static _Thread_local volatile struct {
    unsigned countdown; /* the call that brings it to zero fails */
    int held;
} heap;

void *real_realloc(void *memory, size_t size) __asm__("__real_realloc");
void real_free(void *memory) __asm__("__real_free");
void *counted_realloc(void *memory, size_t size) __asm__("__wrap_realloc");
void *counted_malloc(size_t size) __asm__("__wrap_malloc");
void *counted_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
char *counted_strdup(const char *text) __asm__("__wrap_strdup");
void counted_free(void *memory) __asm__("__wrap_free");

void *counted_realloc(void *memory, size_t size)
{
    if (heap.countdown && !--heap.countdown)
        return NULL;
    heap.held += !memory;
    return real_realloc(memory, size);
}

void *counted_malloc(size_t size)
{
    return counted_realloc(NULL, size);
}

void *counted_calloc(size_t count, size_t size)
{
    void *memory = counted_malloc(count * size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

char *counted_strdup(const char *text)
{
    char *memory = counted_malloc(strlen(text) + 1);
    return memory ? memcpy(memory, text, strlen(text) + 1) : NULL;
}

void counted_free(void *memory)
{
    heap.held -= !!memory;
    real_free(memory);
}

/* ---- All that the libraries make ---- */

static uint64_t mix(uint64_t digest, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
    return digest;
}

static uint64_t mix_result(uint64_t digest, const lathe_result *result)
{
    return result->error ? mix(digest, result->error, strlen(result->error))
                         : mix(digest, result->output, result->output_size);
}

static bool simulate(lathe_simulator *simulator, const lathe_result *compiled,
                     uint32_t results[RESULTS])
{
    size_t size = RESULTS * sizeof *results;
    lathe_buffer_argument buffer = {lathe_simulator_map(simulator, results, size), size, 0};
    lathe_dispatch dispatch = {.object = compiled->output,
                               .object_size = compiled->output_size,
                               .groups = {1, 1, 1},
                               .arguments = &buffer,
                               .argument_size = sizeof buffer};
    return buffer.address && lathe_simulator_run(simulator, &dispatch, NULL);
}

/* Unoptimised, it leaves the arithmetic to the simulator. */
static const lathe_result *compile_folds(lathe_compiler *compiler, const char *target)
{
    lathe_options options = {.target = target, .unoptimised = true};
    return lathe_compile(compiler, modules->bytes, modules->size, &options);
}

static uint64_t digest_everything(void)
{
    lathe_compiler *compiler = lathe_compiler_create();
    lathe_simulator *simulator = lathe_simulator_create();
    uint64_t digest = 1;
    for (size_t i = 0; lathe_target_at(i); i++) {
        lathe_options options = {.target = lathe_target_at(i)->name};
        for (const Module *module = modules; module < modules + COUNT_OF(modules); module++)
            for (options.emit = 0; options.emit <= LATHE_EMIT_IR; options.emit++)
                digest = mix_result(digest,
                                    lathe_compile(compiler, module->bytes, module->size, &options));
        options.emit = LATHE_EMIT_IR;
        digest = mix_result(
            digest, lathe_optimise_ir(compiler, ir_text, strlen(ir_text), "combine", &options));
        uint32_t results[RESULTS] = {0};
        const lathe_result *compiled = compile_folds(compiler, options.target);
        if (compiled->status == LATHE_OK && simulate(simulator, compiled, results))
            digest = mix(digest, results, sizeof results);
    }
    lathe_simulator_destroy(simulator);
    lathe_compiler_destroy(compiler);
    return digest;
}

/* ---- The host's state ---- */

/* Turkish has a decimal comma, and no `i` as the lower case of `I`. */
static void the_locale_changes_nothing(void **state)
{
    (void)state;
    assert_non_null(setlocale(LC_ALL, "tr_TR"));
    assert_int_equal(digest_everything(), expected);
    assert_string_equal(localeconv()->decimal_point, ",");
}

static void rounding_changes_nothing(void **state)
{
    (void)state;
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    for (const int *mode = modes; mode < modes + COUNT_OF(modes); mode++) {
        fesetround(*mode);
        assert_int_equal(digest_everything(), expected);
        assert_int_equal(fegetround(), *mode);
    }
}

static void flushing_changes_nothing(void **state)
{
    (void)state;
#ifdef __SSE__
    unsigned modes = _mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON;
    _mm_setcsr(modes);
    assert_int_equal(digest_everything(), expected);
    assert_int_equal(_mm_getcsr(), modes);
#else
    skip();
#endif
}

static void nothing_traps(void **state)
{
    (void)state;
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_ALL_EXCEPT);
    uint64_t digest = digest_everything();
    assert_int_equal(fedisableexcept(FE_ALL_EXCEPT), FE_ALL_EXCEPT);
    assert_int_equal(fetestexcept(FE_ALL_EXCEPT), 0);
    assert_int_equal(digest, expected);
}

static void *digest_into(void *digest)
{
    *(uint64_t *)digest = digest_everything();
    return NULL;
}

static void threads_share_nothing(void **state)
{
    (void)state;
    pthread_t threads[THREADS];
    uint64_t digests[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, digest_into, &digests[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(digests[i], expected);
}

/* ---- Allocation failure ---- */

/* Returns whether the failure was reached. The compiler must work again afterwards. */
static bool compile_with_failure(const lathe_options *options, unsigned failing, uint64_t digest)
{
    const Module *module = &modules[1];
    heap.countdown = failing;
    lathe_compiler *compiler = lathe_compiler_create();
    if (!compiler)
        return true;
    const lathe_result *result = lathe_compile(compiler, module->bytes, module->size, options);
    bool has_failed = !heap.countdown;
    heap.countdown = 0;
    assert_int_equal(result->status == LATHE_OUT_OF_MEMORY, has_failed);
    assert_int_equal(mix_result(1, lathe_compile(compiler, module->bytes, module->size, options)),
                     digest);
    lathe_compiler_destroy(compiler);
    return has_failed;
}

static bool simulate_with_failure(const lathe_result *compiled, unsigned failing)
{
    uint32_t results[RESULTS] = {0};
    heap.countdown = failing;
    lathe_simulator *simulator = lathe_simulator_create();
    bool has_run = simulator && simulate(simulator, compiled, results);
    bool has_failed = !heap.countdown;
    heap.countdown = 0;
    assert_int_not_equal(has_run, has_failed);
    assert_true(!simulator || simulate(simulator, compiled, results));
    lathe_simulator_destroy(simulator);
    return has_failed;
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    for (size_t i = 0; lathe_target_at(i); i++) {
        lathe_compiler *compiler = lathe_compiler_create();
        lathe_options options = {.target = lathe_target_at(i)->name, .validate = true};
        uint64_t digest =
            mix_result(1, lathe_compile(compiler, modules[1].bytes, modules[1].size, &options));
        const lathe_result *compiled = compile_folds(compiler, options.target);
        int held = heap.held;
        unsigned failing = 1;
        while (compile_with_failure(&options, failing, digest))
            failing++;
        assert_true(failing > 2);
        for (failing = 1; !compiled->error && simulate_with_failure(compiled, failing);)
            failing++;
        assert_int_equal(heap.held, held);
        lathe_compiler_destroy(compiler);
    }
}

static bool can_allocate(Context *context, size_t size)
{
    if (setjmp(context->escape))
        return false;
    return arena_allocate(context, size);
}

/* Whatever chunks earlier jobs have left, a job is refused at the same allocation. */
static void the_budget_is_exact(void **state)
{
    (void)state;
    enum { BUDGET = 4 << 20 };
    static const size_t sizes[] = {1008, 300000, 48, 1500000, 1008, BUDGET};
    Context context = {.budget = BUDGET};
    for (const size_t *size = sizes; size < sizes + COUNT_OF(sizes); size++) {
        context_reset(&context);
        size_t count = 0;
        while (can_allocate(&context, *size - 1))
            count++;
        assert_int_equal(count, BUDGET / *size);
        assert_int_equal(context.status, LATHE_LIMIT_EXCEEDED);
    }
    context_release(&context);
}

static int set_up(void **state)
{
    (void)state;
    lathe_compiler *compiler = lathe_compiler_create();
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        FILE *file = fopen(paths[i], "rb");
        assert_non_null(file);
        modules[i].size = fread(modules[i].bytes, 1, MAX_BYTES, file);
        fclose(file);
        lathe_options options = {.target = "gfx1100"};
        assert_null(lathe_compile(compiler, modules[i].bytes, modules[i].size, &options)->error);
    }
    lathe_compiler_destroy(compiler);
    expected = digest_everything();
    return 0;
}

static int restore_host(void **state)
{
    (void)state;
    return fesetenv(FE_DFL_ENV) || !setlocale(LC_ALL, "C");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_locale_changes_nothing, restore_host),
        cmocka_unit_test_teardown(rounding_changes_nothing, restore_host),
        cmocka_unit_test_teardown(flushing_changes_nothing, restore_host),
        cmocka_unit_test_teardown(nothing_traps, restore_host),
        cmocka_unit_test(threads_share_nothing),
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(the_budget_is_exact),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
