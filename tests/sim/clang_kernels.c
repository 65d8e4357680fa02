/* Code from another compiler must give the host's results, and raise no alarm. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness.h"
#include "isa/amd/isa.h"

#define COMPILE "'" CLANG "' -ffp-contract=off -fno-strict-aliasing -fno-math-errno "
#define SOURCES " -include '" KERNELS "/rows.inc' -x c '" KERNELS "/groups.inc' "

enum { ROUNDS = 3 };

static const char *const row_kernels[] = {
    "integers",        "bits",           "division",      "wide_integers", "short_integers",
    "packed",          "floats",         "halves",        "doubles",       "conversions",
    "divergent_loops", "private_arrays", "narrow_memory", "calls"};
static const char *const group_kernels[] = {"prefix_sum",     "bitonic_sort",   "tiled_product",
                                            "global_atomics", "shared_atomics", "spin_wait",
                                            "lane_exchanges", "dot_products",   "buffer_ranges"};

static void *references;

/* What the kernels are meant to bring about, among all the builds. */
static struct {
    const char *text;
    bool reached;
} forms[] = {{" row_mask:", false},      {" dpp8:", false},
             {" row_bcast:", false},     {"_sdwa ", false},
             {"v_cmpx_", false},         {" :: v_dual_", false},
             {"s_fmac_f32", false},      {"scratch_load_dword", false},
             {"s_set_gpr_idx_on", false}};

static void note_forms(void *user, const char *instruction)
{
    (void)user;
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        forms[i].reached |= strstr(instruction, forms[i].text) != NULL;
}

static const lathe_dispatch by_lane = {
    .groups = {2}, .workgroup_size = {ITEMS / 2, 1, 1}, .on_reached = note_forms};
static const lathe_dispatch by_group = {
    .groups = {ITEMS}, .workgroup_size = {1, 1, 1}, .on_reached = note_forms};

static void every_form_has_run(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (!forms[i].reached)
            fail_msg("no kernel has run `%s`", forms[i].text);
}

static int load_references(void **state)
{
    (void)state;
    run_tool(COMPILE "-O1 -shared -fPIC" SOURCES "-lm -o references.so");
    references = dlopen("./references.so", RTLD_NOW);
    return !references;
}

static File compile(const char *options)
{
    run_tool(COMPILE "--target=amdgcn-amd-amdhsa -nogpulib -ffreestanding -mcpu=%s -c" SOURCES
                     "-o kernels.o && '" LLD "' -shared kernels.o -o kernels.co",
             options);
    return read_file("kernels.co");
}

static void kernels_agree_with_the_host(void **state)
{
    File object = compile(*state);
    unsigned failures = 0;
    for (unsigned round = 0; round < ROUNDS && !failures; round++) {
        randomise_input();
        for (size_t i = 0; i < COUNT_OF(row_kernels); i++) {
            char uniform[64];
            (void)snprintf(uniform, sizeof uniform, "%s_uniform", row_kernels[i]);
            failures += !agrees_with_host(references, object, row_kernels[i], by_lane);
            failures += !round && !agrees_with_host(references, object, uniform, by_group);
        }
        for (size_t i = 0; i < COUNT_OF(group_kernels); i++)
            failures += !agrees_with_host(references, object, group_kernels[i], by_lane);
    }
    free(object.bytes);
    assert_int_equal(failures, 0);
}

/* In straight code with no fences, clang waits only where it has to. */
static void every_removed_wait_is_caught(void **state)
{
    (void)state;
    write_file("waits.c",
               "#include \"" KERNELS "/kernel.h\"\n"
               "KERNEL(waits) { SHARED u32 words[GROUP]; u32 x = in[ID] %% GROUP;\n"
               "words[x] = in[x + 9]; out[ID] = words[x / 2] * in[words[x / 4] %% 9]; }\n");
    run_tool(COMPILE "--target=amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -ffreestanding -O2 -c "
                     "waits.c -o waits.o && '" LLD "' -shared waits.o -o waits.co");
    File object = read_file("waits.co");
    assert_success(simulate(object, by_lane));
    const uint32_t nop = 0xbf800000, waitcnt = 0xbf890000;
    uint32_t *words = (uint32_t *)object.bytes;
    unsigned waits = 0;
    for (size_t i = 0; i < object.size / 4; i++) {
        uint32_t word = words[i];
        if ((word & 0xffff0000) == waitcnt) {
            words[i] = nop;
            assert_contains(simulate(object, by_lane), "before its wait");
            words[i] = word;
            waits++;
        }
    }
    assert_true(waits >= 4);
    free(object.bytes);
}

#define FLAT_SCRATCH " -Xclang -target-feature -Xclang +enable-flat-scratch"
#define BUILD(options)                                            \
    {                                                             \
        options, kernels_agree_with_the_host, NULL, NULL, options \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        BUILD("gfx900 -O2"),
        BUILD("gfx900 -O0"),
        BUILD("gfx906 -Os" FLAT_SCRATCH),
        BUILD("gfx1030 -O2"),
        BUILD("gfx1030 -O3 -mwavefrontsize64" FLAT_SCRATCH),
        BUILD("gfx1100 -O2"),
        BUILD("gfx1100 -O0"),
        BUILD("gfx1100 -O3 -mwavefrontsize64"),
        BUILD("gfx1151 -Os -mcode-object-version=5"),
        BUILD("gfx1200 -O2"),
        BUILD("gfx1200 -O0"),
        BUILD("gfx1201 -O3 -mwavefrontsize64"),
        cmocka_unit_test(every_form_has_run),
        cmocka_unit_test(every_removed_wait_is_caught),
    };
    return cmocka_run_group_tests(tests, load_references, NULL);
}
