#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Alignas(16) uint32_t input[INPUT_WORDS], output[OUTPUT_WORDS];

const char *simulate(File object, lathe_dispatch dispatch)
{
    static char error[512];
    lathe_simulator *simulator = lathe_simulator_create();
    assert_non_null(simulator);
    memset(output, 0, sizeof output);
    uint64_t addresses[2];
    addresses[0] = lathe_simulator_map(simulator, input, sizeof input);
    addresses[1] = lathe_simulator_map(simulator, output, sizeof output);
    dispatch.object = object.bytes;
    dispatch.object_size = object.size;
    dispatch.arguments = addresses;
    dispatch.argument_size = dispatch.argument_size ? dispatch.argument_size : sizeof addresses;
    for (unsigned i = 0; i < 3; i++)
        dispatch.groups[i] = max_u32(dispatch.groups[i], 1);
    bool ok = lathe_simulator_run(simulator, &dispatch, NULL);
    (void)snprintf(error, sizeof error, "%s", lathe_simulator_error(simulator));
    lathe_simulator_destroy(simulator);
    return ok ? NULL : error;
}

static const char template[] = ".globl test\n.p2align 8\n.type test,@function\ntest:\n"
                               "s_load_b128 s[4:7], s[0:1], 0\n"
                               "s_waitcnt lgkmcnt(0)\n"
                               "%s\n"
                               "s_endpgm\n"
                               ".rodata\n.p2align 6\n.amdhsa_kernel test\n"
                               ".amdhsa_next_free_vgpr 16\n"
                               ".amdhsa_next_free_sgpr 24\n"
                               ".amdhsa_group_segment_fixed_size 256\n"
                               ".amdhsa_private_segment_fixed_size 16\n"
                               ".amdhsa_enable_private_segment 1\n"
                               ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n"
                               ".amdhsa_user_sgpr_count 15\n"
                               ".amdhsa_wavefront_size32 %d\n"
                               "%s\n"
                               ".end_amdhsa_kernel\n"
                               ".amdgpu_metadata\n"
                               "amdhsa.version: [1, 2]\n"
                               "amdhsa.kernels:\n"
                               "- {.name: test, .symbol: test.kd, .wavefront_size: %u,\n"
                               "   .sgpr_count: 24, .vgpr_count: 16,\n"
                               "   .max_flat_workgroup_size: 256, .kernarg_segment_size: 16,\n"
                               "   .kernarg_segment_align: 8, .group_segment_fixed_size: 256,\n"
                               "   .private_segment_fixed_size: 16,\n"
                               "   .args: [{.offset: 0, .size: 16, .value_kind: by_value}]}\n"
                               ".end_amdgpu_metadata\n";

File assemble(const char *body, unsigned wave_size, const char *directives)
{
    write_file(NAME ".s", template, body, wave_size == 32, directives ? directives : "", wave_size);
    run_tool("'" LLVM_MC "' -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 -mattr=+wavefrontsize%u "
             "-filetype=obj " NAME ".s -o " NAME ".o && '" LLD "' -shared " NAME ".o -o " NAME
             ".co",
             wave_size);
    return read_file(NAME ".co");
}

const char *simulate_assembly(const char *body, unsigned wave_size, const char *directives)
{
    File object = assemble(body, wave_size, directives);
    const char *error = simulate(
        object, (lathe_dispatch){.workgroup_size = {2 * wave_size, 1, 1}, .max_steps = 100000});
    free(object.bytes);
    return error;
}

void assert_success(const char *error)
{
    if (error)
        fail_msg("%s", error);
}

uint8_t *find_bytes(File file, const void *bytes, size_t size)
{
    for (size_t at = 0; at + size <= file.size; at++)
        if (!memcmp(file.bytes + at, bytes, size))
            return file.bytes + at;
    fail_msg("the object lacks the bytes that the test changes");
    abort();
}
