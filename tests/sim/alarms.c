/* Each faulty program stops with its message, and the same program with the cure runs. */
#include <stdio.h>

#include "harness.h"

#define LOAD(reg) "global_load_b32 " #reg ", v0, s[4:5]\n"
#define NOPS(count) ".rept " #count "\nv_nop\n.endr\n"
#define DRAIN "s_waitcnt_depctr 0x0fff"

/* The program is `before`, then `fault` or `cure`, then `after`. */
typedef struct {
    const char *message, *before, *fault, *cure, *after;
    bool wave64;
} Case;

static const Case gfx1100[] = {
    {"v1 is read before its wait, s_waitcnt vmcnt(0), at offset 0x14 `v_mov_b32 v2, v1` in "
     "workgroup 0,0,0, wave 0",
     LOAD(v1), "", "s_waitcnt vmcnt(0)", "v_mov_b32 v2, v1", false},
    {"v2 is read before its wait", LOAD(v1) LOAD(v2) "s_waitcnt vmcnt(1)", "v_mov_b32 v3, v2",
     "v_mov_b32 v3, v1", "", false},
    {"vmcnt(0)", LOAD(v1) "global_store_b32 v0, v0, s[6:7]", "s_waitcnt vmcnt(1)",
     "s_waitcnt vmcnt(0)", "v_mov_b32 v2, v1", false},
    {"v1 is overwritten before its wait", LOAD(v1), "v_mov_b32 v1, 0", LOAD(v1), "", false},
    {"v1 is overwritten", "ds_load_b32 v1, v0", LOAD(v1), "ds_load_b32 v1, v0", "", false},
    {"lgkmcnt(1)", "ds_load_b32 v1, v0\nds_store_b32 v0, v0", "s_waitcnt lgkmcnt(2)",
     "s_waitcnt lgkmcnt(1)", "v_mov_b32 v2, v1", false},
    {"s8 is read", "s_load_b32 s8, s[4:5], 0\ns_load_b32 s9, s[4:5], 4", "s_waitcnt lgkmcnt(1)",
     "s_waitcnt lgkmcnt(0)", "s_mov_b32 s10, s8", false},
    {"s8 is overwritten", "s_load_b32 s8, s[4:5], 0", "", "s_waitcnt lgkmcnt(0)",
     "s_load_b32 s8, s[4:5], 4", false},
    {"wave 1 wrote it with no wait before s_barrier",
     "v_lshlrev_b32 v0, 2, v0\nds_store_b32 v0, v0", "", "s_waitcnt lgkmcnt(0)",
     "s_barrier\nv_xor_b32 v0, 128, v0\nds_load_b32 v1, v0", false},

    {"transcendental", "v_rcp_f32 v1, v0", "", DRAIN, "v_add_f32 v2, v1, v1", false},
    {"transcendental", "v_rcp_f32 v1, v0", NOPS(5), NOPS(6), "v_fmac_f32 v1, v0, v0", false},
    {"transcendental", "v_rcp_f32 v1, v0\nv_rcp_f32 v2, v0", "", "v_rcp_f32 v3, v0",
     "v_mov_b32 v4, v1", false},
    {"v_permlane follows v_cmpx", "v_cmpx_ne_u32 1, v0", "s_nop 0", "v_mov_b32 v1, v1",
     "v_permlane16_b32 v1, v0, 0, 0", false},
    {"needs an s_nop", "", "", "s_nop 0", "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)", false},
    {"multiply-add", "", "v_mad_u64_u32 v[0:1], null, v0, 3, 0",
     "v_mad_u64_u32 v[1:2], null, v0, 3, 0", "", false},
    {"carry out of bit 1", "s_mov_b32 s8, 2", "v_mov_b32 v1, 2", "v_mov_b32 v1, 1",
     "scratch_load_u8 v2, v1, s8", false},
    {"either side of a change of exec", "v_mov_b32 v1, 0\ns_mov_b64 exec, -1\nv_mov_b32 v2, 0", "",
     DRAIN, "v_add_f32 v3, v1, v2", true},
    {"it was a lane mask", "v_cndmask_b32 v1, 0, v0, s[8:9]\ns_mov_b64 s[8:9], 0", "",
     "s_waitcnt_depctr 0xfffe", "s_mov_b32 s10, s8", true},
    {"output modifier", "", "", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 9, 1), 0",
     "v_add_f32 v1, v0, v0 mul:2", false},

    {"v16 is beyond the 16 declared", "", "v_cvt_f64_f32 v[15:16], v0", "v_mov_b32 v15, 0", "",
     false},
    {"s24 is beyond the 24 declared", "", "s_mov_b32 s24, 0", "s_mov_b32 s23, 0", "", false},
    {"v16 is beyond", "", "s_mov_b32 m0, 15", "s_mov_b32 m0, 14", "v_movreld_b32 v1, 0", false},
    {"unknown encoding 0xffffffff, at offset 0xc", "", ".long -1", "", "", false},
    {"illegal instruction: too many scalar", "", ".long 0xd6130000, 0x00080200",
     "v_fma_f32 v0, s0, s1, s1", "", false},
    {"leaves its code", "", "s_branch 9999", "s_branch 0", "", false},
    {"traps", "", "s_trap 2", "", "", false},
    {"after 100000 instructions", "", "again: s_branch again", "", "", false},

    {"a read of unmapped memory: 4 bytes at offset 16382 of a mapping of 16384", "",
     "v_mov_b32 v0, 16382", "v_mov_b32 v0, 16380", LOAD(v1), false},
    {"a write of unmapped memory at 0x0", "", "s_mov_b64 s[6:7], 0", "",
     "global_store_b32 v0, v0, s[6:7]", false},
    {"a read of unmapped memory", "s_add_u32 s4, s4, 4096", "", "s_addc_u32 s5, s5, 0",
     "s_load_b32 s8, s[4:5], 0", false},
    {"read-only", "", "global_store_b8 v0, v0, s[0:1]", "global_store_b8 v0, v0, s[6:7]", "",
     false},
    {"scratch address 16 is outside", "", "scratch_store_b64 off, v[0:1], off offset:12",
     "scratch_store_b64 off, v[0:1], off offset:8", "", false},
    {"not a multiple of 4", "", "", "v_mov_b32 v0, 0", "ds_add_u32 v0, v0", false},
    {"not the descriptor of a raw buffer", "s_mov_b32 s6, 64", "s_mov_b32 s7, 0x30000fac",
     "s_mov_b32 s7, 0x31016fac", "buffer_load_b32 v1, off, s[4:7], 0", false},
};

#define OLD_LOAD(reg) "global_load_dword " #reg ", v0, s[4:5]\n"
#define SHIFT "v_mov_b32 v2, v1 row_shr:1"

static const Case gfx900[] = {
    {"vmcnt(1)", OLD_LOAD(v1) "global_store_dword v0, v0, s[6:7]", "s_waitcnt vmcnt(2)",
     "s_waitcnt vmcnt(1)", "v_mov_b32 v2, v1", true},
    {"v1 is overwritten", "s_mov_b64 exec, 3\n" OLD_LOAD(v1), "s_mov_b64 exec, 6",
     "s_mov_b64 exec, 4", "v_mov_b32 v1, 0", true},
    {"s8 is a hazard", "v_readfirstlane_b32 s8, v0\ns_mov_b64 s[12:13], 0\ns_mov_b64 s[14:15], 0",
     "s_nop 1", "s_nop 2", "buffer_load_dword v1, off, s[12:15], s8", true},
    {"s8 is a hazard", "v_readfirstlane_b32 s8, v0", "s_nop 2", "s_nop 3",
     "v_readlane_b32 s9, v0, s8", true},
    {"vcc is a hazard", "v_cmp_eq_u32 vcc, 0, v0", "s_nop 2", "s_nop 3",
     "v_div_fmas_f32 v1, v0, v0, v0", true},
    {"a vector write of exec", "v_cmpx_ne_u32 vcc, 1, v0", "s_nop 3", "s_nop 4", SHIFT, true},
    {"v1 is a hazard: a vector instruction has just written it, with no s_nop 0", "v_mov_b32 v1, 0",
     "v_nop", NOPS(2), SHIFT, true},
    {"a wide store", "global_store_dwordx3 v0, v[1:3], s[6:7]", "", "s_nop 0", "v_mov_b32 v3, 0",
     true},
    {"follows s_setreg", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0", "s_nop 0", "s_nop 1",
     "s_getreg_b32 s8, hwreg(HW_REG_MODE)", true},
    {"a write of m0", "s_mov_b32 m0, 1", "", "s_nop 0", "s_movrels_b32 s8, s4", true},
    {"flat scratch is not", "s_add_u32 flat_scratch_lo, s2, s16", "s_mov_b32 flat_scratch_hi, s3",
     "s_addc_u32 flat_scratch_hi, s3, 0", "s_mov_b32 s8, 0\nscratch_store_dword off, v0, s8", true},
    {"too many scalar", "", ".long 0xd1010000, 0x00000200", "v_add_f32_e64 v0, s0, s0", "", true},
    {"not the descriptor of a raw buffer", "s_mov_b32 s6, 64", "s_mov_b32 s7, 0xfac",
     "s_mov_b32 s7, 0x27fac", "buffer_load_dword v1, off, s[4:7], 0", true},
};

static const Case gfx1030[] = {
    {"vmcnt(0)", OLD_LOAD(v1) "global_store_dword v0, v0, s[6:7]", "s_waitcnt vmcnt(1)",
     "s_waitcnt vmcnt(0)", "v_mov_b32 v2, v1", false},
    {"a float atomic", "v_mov_b32 v0, 0\nglobal_atomic_fmin v0, v0, s[6:7]", "s_nop 1", "s_nop 2",
     "s_denorm_mode 0", false},
    {"flat scratch is not",
     "s_add_u32 s2, s2, s16\ns_addc_u32 s3, s3, 0\ns_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s2", "",
     "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s3", "scratch_store_dword off, v0, off", false},
    {"not the descriptor of a raw buffer", "s_mov_b32 s6, 64", "s_mov_b32 s7, 0x30016fac",
     "s_mov_b32 s7, 0x31016fac", "buffer_load_dword v1, off, s[4:7], 0", false},
};

static const Case gfx1200[] = {
    {"s_wait_loadcnt 1", LOAD(v1) "global_inv", "s_wait_loadcnt 2", "s_wait_loadcnt 1",
     "v_mov_b32 v2, v1", false},
    {"v1 is overwritten", LOAD(v1), LOAD(v1), LOAD(v2), "", false},
    {"s_wait_dscnt 0", "ds_load_b32 v1, v0", "s_wait_kmcnt 0", "s_wait_loadcnt_dscnt 0x100",
     "v_mov_b32 v2, v1", false},
    {"s_wait_kmcnt 0", "s_load_b32 s8, s[4:5], 0", "s_wait_dscnt 0", "s_wait_kmcnt 0",
     "s_mov_b32 s9, s8", false},
    {"wrote it with no wait before", "v_lshlrev_b32 v0, 2, v0\nds_store_b32 v0, v0",
     "s_barrier_signal -1\ns_wait_dscnt 0", "s_wait_dscnt 0\ns_barrier_signal -1",
     "s_barrier_wait -1\nv_xor_b32 v0, 128, v0\nds_load_b32 v1, v0", false},
    {"have to alternate", "", "", "s_barrier_signal -1", "s_barrier_wait -1", false},
    {"sa_sdst(0)", "v_mov_b32 v1, s8\ns_mov_b32 s9, 0", "", "s_wait_alu 0xfffe",
     "s_mov_b32 s10, s9", false},
    {"va_sdst(0)", "v_mov_b32 v1, s8\nv_readfirstlane_b32 s8, v0", "s_wait_alu 0xfffd",
     "s_wait_alu 0xf1ff", "v_mov_b32 v1, s8", false},
    {"va_vcc(0)", "v_cndmask_b32 v1, v0, v0\nv_cmp_eq_u32 0, v0", "s_wait_alu 0xf1ff",
     "s_wait_alu 0xfffd", "v_cndmask_b32 v1, v0, v0", false},
    {"v_permlane follows v_cmpx", "v_cmpx_ne_u32 1, v0", "", "v_nop",
     "v_permlane16_b32 v1, v0, 0, 0", false},
};

static const char *run_case(const Case *chosen, const char *middle)
{
    char body[512];
    (void)snprintf(body, sizeof body, "%s\n%s\n%s", chosen->before, middle, chosen->after);
    return simulate_assembly(body, chosen->wave64 ? 64 : 32, NULL);
}

static void run_cases(const char *name, const Case *cases, size_t count)
{
    processor = name;
    for (size_t i = 0; i < count; i++) {
        assert_contains(run_case(&cases[i], cases[i].fault), cases[i].message);
        assert_success(run_case(&cases[i], cases[i].cure));
    }
}

static void faults_are_caught_and_cures_accepted(void **state)
{
    (void)state;
#define RUN_CASES(name) run_cases(#name, name, COUNT_OF(name))
    RUN_CASES(gfx900);
    RUN_CASES(gfx1030);
    RUN_CASES(gfx1200);
    RUN_CASES(gfx1100);
}

static void a_write_may_cross_a_barrier_if_no_other_wave_reads_it(void **state)
{
    (void)state;
    assert_success(simulate_assembly(
        "v_lshlrev_b32 v0, 2, v0\nds_store_b32 v0, v0\ns_barrier\nds_load_b32 v1, v0", 32, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_are_caught_and_cures_accepted),
        cmocka_unit_test(a_write_may_cross_a_barrier_if_no_other_wave_reads_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
