/* The cycle estimate: its latencies are llvm-mca's, and its rules those of docs/simulator.md. */
#include <stdio.h>
#include <stdlib.h>

#include "harness.h"
#include "sim/amd/step.h"

static bool has_a_latency(AmdIsa isa, AmdOpcode opcode)
{
    const AmdOpcodeInfo *info = &amd_opcodes[opcode];
    return amd_has_opcode(isa, opcode) && (amd_is_valu(info) || opcode < AMD_S_BRANCH);
}

static unsigned count_differences(const AmdProcessor *row)
{
    AmdIsa isa = amd_isa(row, row->generation == AMD_GFX9 ? 64 : 32);
    Context context = {0};
    Text text = {0};
    for (AmdOpcode opcode = 0; opcode < AMD_OPCODE_COUNT; opcode++) {
        if (has_a_latency(isa, opcode)) {
            AmdInstr instr = any_instruction(isa, opcode);
            amd_print(&context, isa, &instr, &text);
            text_append(&context, &text, "\n");
        }
    }
    write_file("opcodes.s", "%s", text.items);
    context_release(&context);
    run_tool("'" LLVM_MCA
             "' -mtriple=amdgcn -mcpu=%s %s -instruction-tables -resource-pressure=0 opcodes.s | "
             "awk '/^ [0-9]/ { print $2 }' > latencies",
             row->identity.name, row->generation == AMD_GFX12 ? "-mattr=+real-true16" : "");
    FILE *file = fopen("latencies", "r");
    unsigned differences = 0;
    for (AmdOpcode opcode = 0; opcode < AMD_OPCODE_COUNT; opcode++) {
        char line[16];
        if (!has_a_latency(isa, opcode))
            continue;
        assert_non_null(fgets(line, sizeof line, file));
        unsigned long theirs = strtoul(line, NULL, 10) * (row->generation == AMD_GFX9 ? 4 : 1);
        if (theirs != timing_latency(isa, opcode)) {
            print_error("%s on %s takes %lu, not %u\n", amd_opcode_names[opcode],
                        row->identity.name, theirs, timing_latency(isa, opcode));
            differences++;
        }
    }
    assert_int_equal(fclose(file), 0);
    return differences;
}

static void latencies_are_llvms(void **state)
{
    (void)state;
    unsigned differences = 0;
    for (const AmdProcessor *row = amd_processors; row->identity.name; row++)
        if (row[1].generation != row->generation)
            differences += count_differences(row);
    assert_int_equal(differences, 0);
}

#define LOAD(reg) "global_load_dword " #reg ", v0, s[4:5]\n"

/* What each body adds to a wave. */
static const struct {
    const char *processor;
    unsigned wave_size, cycles;
    const char *body;
} cases[] = {
    {"gfx1100", 32, 2, "v_mov_b32 v1, 0\nv_mov_b32 v2, 0"},
    {"gfx1100", 64, 4, "v_mov_b32 v1, 0\nv_mov_b32 v2, 0"},
    {"gfx1100", 32, 1, "v_dual_mov_b32 v1, 0 :: v_dual_mov_b32 v2, 0"},
    {"gfx1100", 32, 6, "v_mov_b32 v1, 0\nv_mov_b32 v2, v1"},
    {"gfx1100", 32, 6, "v_mov_b32 v1, 0\ns_delay_alu 1\nv_mov_b32 v2, v1"},
    {"gfx1100", 32, 11, "v_rcp_f32 v1, v0\ns_waitcnt_depctr 0xfff"},
    {"gfx1100", 32, 3, "s_cmp_eq_u32 s4, s4\ns_cbranch_scc0 0"},
    {"gfx1100", 32, 32, "s_branch 0"},
    {"gfx1030", 32, 320, LOAD(v1) "s_waitcnt vmcnt(0)"},
    {"gfx1030", 32, 320, LOAD(v1) LOAD(v2) "v_nop\ns_waitcnt vmcnt(1)"},
    {"gfx1030", 32, 321, LOAD(v1) LOAD(v2) "s_waitcnt vmcnt(0)"},
    {"gfx1030", 32, 640, LOAD(v1) "s_waitcnt vmcnt(0)\n" LOAD(v2) "s_waitcnt vmcnt(0)"},
    {"gfx1200", 32, 320, "global_store_b32 v0, v0, s[6:7]\ns_wait_storecnt 0"},
    {"gfx1200", 32, 20, "ds_load_b32 v1, v0\ns_wait_dscnt 0"},
    {"gfx900", 64, 20, "v_rcp_f32 v1, v0\nv_mov_b32 v2, 0"},
    {"gfx900", 64, 320, LOAD(v1) "s_waitcnt vmcnt(0)"},
    /* The first wave skips the s_nop, and then waits for the second. */
    {"gfx900", 64, 76, "v_cmp_lt_u32 vcc, 63, v0\ns_cbranch_vccz 1\ns_nop 15\ns_barrier"},
};

static void each_case_takes_its_time(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        processor = cases[i].processor;
        assert_success(simulate_assembly("", cases[i].wave_size, NULL));
        uint64_t empty = last_statistics.cycles;
        assert_success(simulate_assembly(cases[i].body, cases[i].wave_size, NULL));
        uint64_t cycles = (last_statistics.cycles - empty) / last_statistics.waves;
        if (cycles != cases[i].cycles)
            fail_msg("%s takes %u cycles", cases[i].body, (unsigned)cycles);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(latencies_are_llvms),
        cmocka_unit_test(each_case_takes_its_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
