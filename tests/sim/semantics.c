/* Behaviour that compiled C does not reach: modes, range checks, the launch state, and opcodes. */
#include <stdio.h>
#include <stdlib.h>

#include "harness.h"
#include "isa/amd/isa.h"

#define POISON 0xdeadbeef
#define KEEP_DENORMALS ".amdhsa_float_denorm_mode_32 3"
#define FLUSH_HALVES ".amdhsa_float_denorm_mode_16_64 0"
#define TOWARD_ZERO ".amdhsa_float_round_mode_32 3\n.amdhsa_float_round_mode_16_64 3"
#define NO_IEEE ".amdhsa_ieee_mode 0"

/* s[8:11] describes the first 18 bytes of the input, whose word i is 100 + i. */
#define BUFFER "s_mov_b64 s[8:9], s[4:5]\ns_mov_b32 s10, 18\ns_mov_b32 s11, 0x31016fac\n"
#define SET(reg, value) "v_mov_b32 " #reg ", " #value "\n"
#define FROM_S0 "\ns_waitcnt 0\nv_mov_b32 v1, s0"

/* Each leaves its result in v1. */
static const struct {
    uint32_t expected;
    const char *body, *directives;
} cases[] = {
    {POISON, "", NULL},
    {POISON, "v_mov_b32 v1, s20", NULL},
    {POISON, SET(v2, 8) "ds_load_b32 v1, v2", NULL},
    {POISON, "scratch_load_b32 v1, off, off offset:12", NULL},

    {0, "v_mul_f32_e64 v1, 1, 2.0", NULL},
    {2, "v_mul_f32_e64 v1, 1, 2.0", KEEP_DENORMALS},
    {0x80000000, "v_mul_f32_e64 v1, 0x00800000, -0.5", NULL},
    {0x00400000, "s_denorm_mode 3\nv_mul_f32_e64 v1, 0x00800000, 0.5", NULL},
    {0xdead0002, "v_mul_f16_e64 v1.l, 1, 2.0", NULL},
    {0x0000beef, "v_mul_f16_e64 v1.h, 1, 2.0", FLUSH_HALVES},
    {0x3f800000, "v_sub_f32_e64 v1, 1.0, 0x0d000000", NULL},
    {0x3f801001, SET(v2, 0x3f800800) "v_fma_f32 v1, v2, v2, 0x0d000000", NULL},
    {0x3f7fffff, "v_sub_f32_e64 v1, 1.0, 0x0d000000", TOWARD_ZERO},
    {0xffffffff, "v_add_f64 v[1:2], 1.0, 0x8d000000", TOWARD_ZERO},
    {0xdead7bff, "v_cvt_f16_f32 v1.l, 0x7f000000", TOWARD_ZERO},
    {0x3c003c01, "v_cvt_pk_rtz_f16_f32_e64 v1, 0x3f803fff, 1.0", NULL},
    {0x7fc00001, "v_max_f32_e64 v1, 0x7f800001, 1.0", NULL},
    {0x3f800000, "v_max_f32_e64 v1, 0x7f800001, 1.0", NO_IEEE},
    {0x80000000, "v_min_f32_e64 v1, 0, neg(0)", NULL},
    {0x3f000000, "v_med3_f32 v1, 0x7fc00000, 0.5, 2.0", NULL},
    {0, "v_add_f32_e64 v1, 0x7fc00000, 1.0 clamp", NULL},
    {0x41400000, "v_add_f32_e64 v1, 2.0, 1.0 mul:4", NO_IEEE},
    {0xdead7c01, "v_pack_b32_f16 v1, 0x7c01, v1.h", NO_IEEE},
    {0x3f7fffff, "v_fract_f32 v1, 0x8d000000", NULL},
    {0x7f800000, "v_rcp_f32 v1, 0x00400000", KEEP_DENORMALS},
    {0x41000000, "v_exp_f32 v1, 0x40400000", NULL},
    {0x40000000, "v_log_f32 v1, 4.0", NULL},
    {0xbf800000, "v_sin_f32 v1, 0x3f400000", NULL},
    {0xbf800000, "v_cos_f32 v1, 0.5", NULL},
    {0x50000000, "v_rcp_f64 v[1:2], 0x40080000", NULL},
    {0x7fffffff, "v_cvt_i32_f32 v1, 0x7f000000", NULL},
    {0x80017fff, "v_cvt_pk_norm_i16_f32 v1, 2.0, -4.0", NULL},
    {0x3c00, "v_pk_add_f16 v1, 1.0, 0", NULL},

    {103, BUFFER "buffer_load_b128 v[1:4], off, s[8:11], 0 offset:12", NULL},
    {0, BUFFER "buffer_load_b128 v[0:3], off, s[8:11], 0 offset:12", NULL},
    {104, BUFFER "buffer_load_u16 v1, off, s[8:11], 0 offset:16", NULL},
    {0, BUFFER "buffer_load_b32 v1, off, s[8:11], 16", NULL},
    {101, BUFFER SET(v2, -4) "buffer_load_b32 v1, v2, s[8:11], 0 offen offset:8", NULL},
    {0, BUFFER SET(v2, -4) "buffer_load_b32 v1, v2, s[8:11], 8 offen", NULL},
    {104, BUFFER "buffer_store_b32 v0, off, s[8:11], 16\ns_load_b32 s0, s[4:5], 16" FROM_S0, NULL},
    {0, BUFFER "buffer_atomic_add_u32 v1, off, s[8:11], 16 glc", NULL},
    {103, BUFFER "s_buffer_load_b64 s[0:1], s[8:11], 15" FROM_S0, NULL},
    {0, BUFFER "s_buffer_load_b32 s0, s[8:11], 16" FROM_S0, NULL},
    {0, SET(v2, 256) "ds_store_b32 v2, v2\nds_load_b32 v1, v2", NULL},
    {(uint32_t)-4, SET(v2, -4) "ds_store_b32 v2, v2 offset:8\nds_load_b32 v1, v2 offset:8", NULL},
    {0x6500, SET(v2, 3) "global_load_u16 v1, v2, s[4:5]", NULL},

    {1, "v_and_b32 v1, 31, v0\ns_mov_b32 exec_lo, 6\nv_readfirstlane_b32 s0, v1" FROM_S0, NULL},
    {6, "s_mov_b32 exec_lo, 6\nv_cmp_eq_u32_e64 s0, 0, 0" FROM_S0, NULL},
    {0, "s_mov_b32 exec_lo, 1\nv_mov_b32_dpp v1, v0 row_xmask:1 bound_ctrl:1", NULL},
    {POISON, "s_mov_b32 exec_lo, 1\nv_mov_b32_dpp v1, v0 row_xmask:1", NULL},
    {5, SET(v1, 3) SET(v2, 5) "v_dual_mov_b32 v2, v1 :: v_dual_mov_b32 v1, v2", NULL},
    {5, SET(v2, 5) "v_swap_b32 v2, v1", NULL},
    {0xbeefdead, "v_swap_b16 v1.l, v1.h", NULL},
    {0xffffffff, "s_mov_b32 s0, 0xff00\ns_bfe_i32 s0, s0, 0x40008" FROM_S0, NULL},
};

static void each_case_gives_its_result(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < INPUT_WORDS; i++)
        input[i] = 100 + i;
    unsigned failures = 0;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char body[512];
        (void)snprintf(body, sizeof body,
                       "%s\ns_waitcnt 0\n" SET(v0, 0) "global_store_b32 v0, v1, s[6:7]",
                       cases[i].body);
        const char *error = simulate_assembly(body, 32, cases[i].directives);
        if (error || output[0] != cases[i].expected) {
            print_error("%s\ngives 0x%x, not 0x%x. %s\n", cases[i].body, output[0],
                        cases[i].expected, error ? error : "");
            failures++;
        }
    }
    assert_int_equal(failures, 0);
}

static void ids_follow_the_shape_of_the_dispatch(void **state)
{
    (void)state;
    File object = assemble("v_and_b32 v1, 0x3ff, v0\nv_bfe_u32 v2, v0, 10, 10\n"
                           "v_bfe_u32 v3, v0, 20, 10\n"
                           "v_mad_u32_u24 v3, s17, 4, v3\nv_mad_u32_u24 v3, s16, 8, v3\n"
                           "v_mad_u32_u24 v2, v3, 3, v2\nv_mad_u32_u24 v1, v2, 5, v1\n"
                           "v_lshlrev_b32 v1, 2, v1\nglobal_atomic_add_u32 v1, v0, s[6:7]",
                           32,
                           ".amdhsa_system_vgpr_workitem_id 2\n"
                           ".amdhsa_system_sgpr_workgroup_id_y 1\n"
                           ".amdhsa_system_sgpr_workgroup_id_z 1");
    assert_success(
        simulate(object, (lathe_dispatch){.groups = {1, 3, 2}, .workgroup_size = {5, 3, 4}}));
    for (uint32_t i = 0; i < 400; i++)
        assert_int_equal(output[i], i < 360 ? i % 5 | i / 5 % 3 << 10 | i / 15 % 4 << 20 : 0);
    free(object.bytes);
}

static void run_every_alu_opcode(AmdIsa isa)
{
    const uint32_t nops[] = {0xbf800005, 0xbf800005, 0xbf800005};
    File object =
        assemble("s_mov_b32 m0, 1\ns_nop 0\ns_nop 5\ns_nop 5\ns_nop 5", isa.wave_size, NULL);
    uint8_t *slot = find_bytes(object, nops, sizeof nops);
    for (AmdOpcode opcode = 0; opcode < AMD_OPCODE_COUNT; opcode++) {
        const AmdOpcodeInfo *info = &amd_opcodes[opcode];
        bool is_control = opcode >= AMD_S_BRANCH && amd_is_salu(info);
        if (is_control || info->format >= AMD_FORMAT_SMEM || !amd_has_opcode(isa, opcode))
            continue;
        AmdInstr instr = any_instruction(isa, opcode);
        uint32_t words[4];
        memcpy(slot, nops, sizeof nops);
        memcpy(slot, words, sizeof *words * amd_encode(isa, &instr, words));
        assert_success(simulate(object, (lathe_dispatch){.workgroup_size = {32, 1, 1}}));
    }
    free(object.bytes);
}

static void every_alu_opcode_runs(void **state)
{
    (void)state;
    for (const AmdProcessor *row = amd_processors; row->identity.name; row++) {
        if (row > amd_processors && row[-1].generation == row->generation &&
            row[-1].features == row->features)
            continue;
        processor = row->identity.name;
        run_every_alu_opcode(amd_isa(row, row->generation == AMD_GFX9 ? 64 : 32));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_case_gives_its_result),
        cmocka_unit_test(ids_follow_the_shape_of_the_dispatch),
        cmocka_unit_test(every_alu_opcode_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
