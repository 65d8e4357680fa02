#include "harness.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Alignas(16) uint32_t input[INPUT_WORDS], output[OUTPUT_WORDS];
const char *processor = "gfx1100";
lathe_dispatch_statistics last_statistics;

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
    bool ok = lathe_simulator_run(simulator, &dispatch, &last_statistics);
    (void)snprintf(error, sizeof error, "%s", lathe_simulator_error(simulator));
    lathe_simulator_destroy(simulator);
    return ok ? NULL : error;
}

void randomise_input(void)
{
    static const uint32_t edges[] = {0,          1,          0xffffffff, 0x80000000, 0x7fffffff,
                                     0x7f800000, 0xff800000, 0x00800000, 0x7f7fffff, 0x3f800000,
                                     0x7ff00000, 0x00100000, 0x7fefffff, 0x7c00fc00, 0x80007fff};
    for (size_t i = 0; i < INPUT_WORDS; i++) {
        uint32_t word = random_word(), kind = random_word() % 4;
        input[i] = kind == 0   ? edges[word % COUNT_OF(edges)]
                   : kind == 1 ? (word & 0x83ffffff) + 0x3f000000
                               : word;
    }
}

bool agrees_with_host(void *references, File object, const char *name, lathe_dispatch dispatch)
{
    static _Alignas(16) uint32_t expected[OUTPUT_WORDS];
    void (*reference)(const uint32_t *, uint32_t *) = dlsym(references, name);
    assert_non_null(reference);
    memset(expected, 0, sizeof expected);
    reference(input, expected);
    dispatch.kernel = name;
    const char *error = simulate(object, dispatch);
    if (error) {
        print_error("%s: %s\n", name, error);
        return false;
    }
    for (size_t i = 0; i < OUTPUT_WORDS; i++) {
        if (output[i] != expected[i]) {
            const uint32_t *row = &input[i / 64 * 16];
            print_error("%s: word %zu of row %zu (%08x %08x %08x %08x ...) is %08x, not %08x\n",
                        name, i % 64, i / 64, row[0], row[1], row[2], row[3], output[i],
                        expected[i]);
            return false;
        }
    }
    return true;
}

static const char template[] = ".globl test\n.p2align 8\n.type test,@function\ntest:\n"
                               "s_load_dwordx4 s[4:7], s[0:1], 0\n"
                               ".if .amdgcn.gfx_generation_number < 12\ns_waitcnt lgkmcnt(0)\n"
                               ".else\ns_wait_kmcnt 0\n.endif\n"
                               "%s\n"
                               "s_endpgm\n"
                               ".rodata\n.p2align 6\n.amdhsa_kernel test\n"
                               ".amdhsa_next_free_vgpr 16\n"
                               ".amdhsa_next_free_sgpr 24\n"
                               ".amdhsa_group_segment_fixed_size 256\n"
                               ".amdhsa_private_segment_fixed_size 16\n"
                               "%s\n"
                               ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n"
                               ".amdhsa_user_sgpr_count 15\n"
                               "%s\n"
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
    bool is_gfx9 = strstr(processor, "gfx9"),
         sets_up_scratch = is_gfx9 || strstr(processor, "gfx10");
    const char *scratch = sets_up_scratch ? ".amdhsa_user_sgpr_flat_scratch_init 1\n"
                                            ".amdhsa_system_sgpr_private_segment_wavefront_offset 1"
                                          : ".amdhsa_enable_private_segment 1";
    const char *wave = is_gfx9           ? ""
                       : wave_size == 32 ? ".amdhsa_wavefront_size32 1"
                                         : ".amdhsa_wavefront_size32 0";
    write_file(NAME ".s", template, body, scratch, wave, directives ? directives : "", wave_size);
    run_tool("'" LLVM_MC "' -triple=amdgcn-amd-amdhsa -mcpu=%s -mattr=+wavefrontsize%u "
             "-filetype=obj " NAME ".s -o " NAME ".o && '" LLD "' -shared " NAME ".o -o " NAME
             ".co",
             processor, wave_size);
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

AmdInstr any_instruction(AmdIsa isa, AmdOpcode opcode)
{
    static const AmdOperand choices[] = {AMD_VGPR + 4, 8, AMD_LITERAL, AMD_EXEC};
    AmdInstr instr = {.opcode = opcode, .carry = AMD_VCC};
    for (unsigned i = 0; i < 4 * 4 * 4 * 4; i++) {
        instr.dst = i % 4 == 0 ? AMD_VGPR + 8 : i % 4 == 2 ? AMD_VCC : choices[i % 4];
        for (unsigned source = 0; source < 3; source++)
            instr.src[source] = choices[i >> (2 + 2 * source) & 3];
        if (amd_opcodes[opcode].src[2] == AMD_TYPE_MASK)
            instr.src[2] = AMD_VCC;
        if (opcode == AMD_V_DOT4_I32_IU8 || opcode == AMD_V_DOT8_I32_IU4)
            instr.fields.alu.neg = 3;
        if (!amd_check(isa, &instr))
            return instr;
    }
    fail_msg("no legal %s", amd_opcode_names[opcode]);
    abort();
}
