/* Damaged objects and wrong dispatches get a message, never a crash. */
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

static const lathe_dispatch one_wave = {.workgroup_size = {32, 1, 1}, .max_steps = 1000};
static File object;

static int set_up(void **state)
{
    (void)state;
    object = assemble("v_lshlrev_b32 v1, 2, v0\nglobal_store_b32 v1, v0, s[6:7]", 32, NULL);
    return simulate(object, one_wave) != NULL;
}

static void assert_refused_with_byte(uint8_t *byte, uint8_t value, const char *message)
{
    uint8_t original = *byte;
    *byte = value;
    assert_contains(simulate(object, one_wave), message);
    *byte = original;
}

static uint8_t *after(const char *text)
{
    return find_bytes(object, text, strlen(text)) + strlen(text);
}

static void a_wrong_header_is_named(void **state)
{
    (void)state;
    uint8_t *header = object.bytes;
    assert_refused_with_byte(header, 0, "not an ELF file");
    assert_refused_with_byte(header + offsetof(Elf64_Ehdr, e_machine), EM_X86_64, "not for amdgcn");
    assert_refused_with_byte(header + offsetof(Elf64_Ehdr, e_type), ET_REL, "need linking");
    assert_refused_with_byte(header + offsetof(Elf64_Ehdr, e_flags), 0x20, "unknown processor");
    assert_refused_with_byte(header + offsetof(Elf64_Ehdr, e_phoff) + 5, 1, "out of bounds");
    assert_refused_with_byte(header + EI_ABIVERSION, 2, "version 4");
}

static void wrong_metadata_is_named(void **state)
{
    (void)state;
    assert_refused_with_byte(after("AMDGP"), 'X', "no metadata note");
    assert_refused_with_byte(after("AMDGPU") + 2, 0xc1, "not valid MessagePack");
    /* A map whose count is the next four bytes, some billions. */
    assert_refused_with_byte(after("AMDGPU") + 2, 0xdf, "not valid MessagePack");
    assert_refused_with_byte(after(".sgpr_coun"), 'X', "no valid .sgpr_count");
    assert_refused_with_byte(after(".vgpr_count"), 17, "17 vector registers, but a wave gets 16");
    assert_refused_with_byte(after(".wavefront_size"), 64, "disagree");
    assert_refused_with_byte(after(".kernarg_segment_size"), 8, "argument 0 ends beyond");
    assert_refused_with_byte(after(".symbol") + 1, 'b', "does not export the symbol best.kd");
}

static void a_wrong_descriptor_is_named(void **state)
{
    (void)state;
    const uint32_t sizes[] = {256, 16};
    uint8_t *descriptor = find_bytes(object, sizes, sizeof sizes);
    assert_refused_with_byte(descriptor + 16, descriptor[16] + 4, "entry point");
    assert_refused_with_byte(descriptor + 52, 1 << 1, "enables 2 user SGPRs, but counts 1");
    assert_refused_with_byte(descriptor + 52, 2 << 1, "at least 16 user and system SGPRs");
    assert_refused_with_byte(descriptor + 56, 1, "does not set up");
}

static void a_wrong_dispatch_is_named(void **state)
{
    (void)state;
    lathe_dispatch dispatch = one_wave;
    dispatch.kernel = "other";
    assert_contains(simulate(object, dispatch), "no kernel named other");
    dispatch.kernel = "test";
    dispatch.argument_size = 8;
    assert_contains(simulate(object, dispatch), "the dispatch gives 8 bytes");
    assert_contains(simulate(object, (lathe_dispatch){0}), "gives a workgroup size");
    assert_contains(simulate(object, (lathe_dispatch){.workgroup_size = {32, 3, 3}}),
                    "256 at most");
}

/* The copies end where the object does, so that a sanitizer sees any read beyond them. */
static void every_truncation_is_refused(void **state)
{
    (void)state;
    for (size_t size = 1; size < object.size; size += 7) {
        File part = {memcpy(malloc(size), object.bytes, size), size};
        assert_contains(simulate(part, one_wave), "the code object");
        free(part.bytes);
    }
}

static void any_changed_byte_runs_or_gets_a_message(void **state)
{
    (void)state;
    unsigned refusals = 0;
    for (size_t at = 0; at < object.size; at++) {
        uint8_t change = (uint8_t)(1 + random_word() % 255);
        object.bytes[at] ^= change;
        const char *error = simulate(object, one_wave);
        assert_true(!error || *error);
        refusals += error != NULL;
        object.bytes[at] ^= change;
    }
    assert_in_range(refusals, 100, object.size - 100);
}

static void a_simulator_outlives_a_failure_and_counts_its_work(void **state)
{
    (void)state;
    lathe_simulator *simulator = lathe_simulator_create();
    uint64_t addresses[2] = {0};
    lathe_dispatch dispatch = {.object = object.bytes,
                               .object_size = object.size,
                               .groups = {3, 1, 1},
                               .workgroup_size = {40, 1, 1},
                               .arguments = addresses,
                               .argument_size = sizeof addresses};
    lathe_dispatch_statistics statistics;
    assert_false(lathe_simulator_run(simulator, &dispatch, &statistics));
    addresses[1] = lathe_simulator_map(simulator, output, sizeof output);
    assert_true(addresses[1] > UINT32_MAX);
    assert_true(lathe_simulator_run(simulator, &dispatch, &statistics));
    assert_int_equal(output[39], 39);
    assert_int_equal(statistics.waves, 6);
    assert_int_equal(statistics.instructions, 6 * 5);
    lathe_simulator_destroy(simulator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_header_is_named),
        cmocka_unit_test(wrong_metadata_is_named),
        cmocka_unit_test(a_wrong_descriptor_is_named),
        cmocka_unit_test(a_wrong_dispatch_is_named),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(any_changed_byte_runs_or_gets_a_message),
        cmocka_unit_test(a_simulator_outlives_a_failure_and_counts_its_work),
    };
    int failures = cmocka_run_group_tests(tests, set_up, NULL);
    free(object.bytes);
    return failures;
}
