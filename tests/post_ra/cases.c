/* Each rule: what it rewrites, where it must not fire, and its traps. */
#include "cases.h"

#include "base/bits.h"

// clang-format off
#define CASE(title, code, ...) \
    {.name = (title), .rule = RULE, .before = (code), .after = __VA_ARGS__}
#define WAVE64 .wave64 = true
#define GFX9 .target = "gfx900", WAVE64
#define GFX10 .target = "gfx1030"

#define SKIP_IF(condition) "s_cbranch_" #condition " skip; v_mov_b32 v10, 1; skip:"
#define SELECT "s_cselect_b32 s20, 5, 6;"
#define CLOBBER "s_add_u32 s19, s10, -1;"
#define USE "v_add_nc_u32 v10, 1, v10;"
#define LOOP(body) "s_mov_b32 s18, 0; loop:" body \
    "s_add_u32 s18, s18, 1; s_cmp_gt_u32 s18, 2; s_cbranch_scc1 out; s_branch loop; out:"
#define SWAP_PAIRS " quad_perm:[1,0,3,2] row_mask:0xf bank_mask:0xf bound_ctrl:1"
#define DPP "v_mov_b32_dpp v5, v3" SWAP_PAIRS ";"
#define SOME_LANES "s_mov_b32 exec_lo, 0x35353535;"

const Case cases[] = {
#define RULE SWITCH_BRANCH_ON_VCC
#define COMPARE "v_cmp_lt_u32 vcc_lo, v1, v2;"
#define TEST "s_and_b32 s12, vcc_lo, exec_lo;"
    CASE("a branch tests vcc", COMPARE TEST SKIP_IF(scc0), "v1, v2; s_cbranch_vccz"),
    CASE("a branch tests vcc in wave64",
         "v_cmp_lt_u32 vcc, v1, v2; s_and_b64 s[12:13], exec, vcc;" SKIP_IF(scc1),
         "v1, v2; s_cbranch_vccnz", GFX9),
    CASE("a vote tests vcc", COMPARE "s_cmp_eq_u32 vcc_lo, 0;" SKIP_IF(scc1),
         "v1, v2; s_cbranch_vccz"),
    CASE("the test stays for another reader of scc", COMPARE TEST SELECT SKIP_IF(scc0),
         "exec_lo; s_cselect_b32 s20, 5, 6; s_cbranch_vccz"),
    CASE("the test stays for its result",
         COMPARE "s_and_b32 s20, vcc_lo, exec_lo;" SKIP_IF(scc0), "exec_lo; s_cbranch_vccz"),
    CASE("exec changes after the compare",
         COMPARE "s_mov_b32 exec_lo, 1;" TEST SKIP_IF(scc0), NULL),
    CASE("vcc changes after the test",
         COMPARE TEST "v_cmp_gt_u32 vcc_lo, v1, v2;" SKIP_IF(scc0), NULL),
    CASE("a carry overwrites vcc",
         COMPARE TEST "v_add_co_u32 v11, vcc_lo, v1, v2;" SKIP_IF(scc0), NULL),
    CASE("half of vcc changes", "v_cmp_lt_u32 vcc, v1, v2; s_and_b64 s[12:13], vcc, exec;"
         "s_mov_b32 vcc_hi, 1;" SKIP_IF(scc0), NULL, WAVE64),
    CASE("half of vcc is tested",
         "v_cmp_gt_u32 vcc, v0, v4; s_mov_b32 s12, 0; s_cmp_eq_u32 vcc_lo, 0;" SKIP_IF(scc0),
         NULL, WAVE64),
    CASE("the compare is in another block", COMPARE "s_branch on; on:" TEST SKIP_IF(scc0), NULL),

#undef RULE
#define RULE SWITCH_SCC_NO_COMPARE
#define AND "s_and_b32 s12, s8, s9;"
#define NOT_ZERO "s_cmp_lg_u32 s12, 0;"
#define ZERO "s_cmp_eq_u32 s12, 0;"
    CASE("logic sets scc", AND NOT_ZERO SKIP_IF(scc1), "s8, s9; s_cbranch_scc1"),
    CASE("a branch is inverted", "s_lshr_b32 s12, s8, 1;" ZERO SKIP_IF(scc1), "1; s_cbranch_scc0"),
    CASE("a select is inverted", "s_abs_i32 s12, s8;" ZERO SELECT, "s8; s_cselect_b32 s20, 6, 5"),
    CASE("a field sets scc", "s_bfe_u32 s12, s8, 0x10001; s_cmp_lg_u32 0, s12;" SELECT,
         "0x10001; s_cselect"),
    CASE("64 bits set scc",
         "s_and_b64 s[12:13], s[8:9], s[10:11]; s_cmp_lg_u64 s[12:13], 0;" SELECT,
         "s[10:11]; s_cselect"),
    CASE("any reader takes that scc", AND NOT_ZERO "s_addc_u32 s20, s8, 0", "s9; s_addc_u32"),
    CASE("the operation moves down", AND CLOBBER NOT_ZERO SELECT,
         "0; s_add_u32 s19, s10, -1; s_and_b32 s12, s8, s9; s_cselect"),
    CASE("a carry is not inverted", AND ZERO "s_addc_u32 s20, s8, 0", NULL),
    CASE("two readers are not inverted", AND ZERO SELECT SKIP_IF(scc1), NULL),
    CASE("a sum's scc is its carry", "s_add_u32 s12, s8, s9;" NOT_ZERO SELECT, NULL),
    CASE("a minimum's scc is its choice", "s_min_u32 s12, s8, s9;" NOT_ZERO SELECT, NULL),
    CASE("the scc of 64 bits says nothing of the low half",
         "s_and_b64 s[12:13], s[8:9], s[10:11];" NOT_ZERO SELECT, NULL),
    CASE("the scc of 64 bits says nothing of the high half",
         "s_and_b64 s[12:13], s[8:9], s[10:11]; s_cmp_lg_u32 s13, 0;" SELECT, NULL),
    CASE("half of the result is overwritten", "s_and_b64 s[12:13], s[8:9], s[10:11];"
         "s_mov_b32 s13, 1; s_cmp_lg_u64 s[12:13], 0;" SELECT, NULL),
    CASE("an operand changes", AND "s_add_u32 s8, s8, 1;" NOT_ZERO SELECT, NULL),
    CASE("the result has another use", AND "s_add_u32 s19, s12, 1;" NOT_ZERO SELECT, NULL),
    CASE("work across the wave clobbers scc and a spare register",
         "s_and_b32 s12, s8, s9; inserted; s_or_saveexec_b32 s9, -1;" NOT_ZERO SELECT, NULL),
    CASE("a branch may skip the operation", "s_mov_b32 s12, 1; s_cmp_eq_u32 s10, 1;"
         "s_cbranch_scc1 on;" AND "on:" NOT_ZERO SELECT, NULL),

#undef RULE
#define RULE SWITCH_SCC_REMATERIALISE
#define LESS "s_cmp_lt_u32 s8, s9;"
#define SAVE "s_cselect_b32 s12, -1, 0;"
#define ADD_SCC "s_addc_u32 s20, s20, 0;"
    CASE("a compare runs again", LESS SAVE CLOBBER NOT_ZERO SELECT,
         "0; s_add_u32 s19, s10, -1; s_cmp_lt_u32 s8, s9; s_cselect_b32 s20, 5, 6"),
    CASE("a compare runs again in wave64",
         LESS "s_cselect_b64 s[12:13], -1, 0;" CLOBBER "s_cmp_lg_u64 s[12:13], 0;" SELECT,
         "0; s_add_u32 s19, s10, -1; s_cmp_lt_u32 s8, s9; s_cselect_b32", WAVE64),
    CASE("the opposite is restored", LESS "s_cselect_b32 s12, 1, 0;" CLOBBER ZERO SELECT,
         "s_cmp_lt_u32 s8, s9; s_cselect_b32 s20, 6, 5"),
    CASE("the opposite was saved", LESS "s_cselect_b32 s12, 0, 1;" CLOBBER NOT_ZERO SELECT,
         "s_cmp_lt_u32 s8, s9; s_cselect_b32 s20, 6, 5"),
    CASE("scc is still there", LESS SAVE NOT_ZERO SELECT,
         "0; s_cmp_lt_u32 s8, s9; s_cselect_b32 s20"),
    CASE("a subtraction runs again", "s_sub_u32 s13, s8, s9;" SAVE CLOBBER NOT_ZERO ADD_SCC,
         "-1; s_sub_u32 s13, s8, s9; s_addc_u32"),
    CASE("a loop forgets only what it writes", LESS SAVE LOOP(NOT_ZERO ADD_SCC),
         "s18, 0; s_cmp_lt_u32 s8, s9; s_addc_u32"),
    CASE("a loop overwrites an operand",
         LESS SAVE LOOP(NOT_ZERO ADD_SCC "s_xor_b32 s8, s8, 3;"), NULL),
    CASE("an inner loop overwrites an operand", LESS SAVE LOOP(NOT_ZERO ADD_SCC
         "inner: s_add_u32 s8, s8, 1; s_cmp_gt_u32 s8, 4; s_cbranch_scc1 on; s_branch inner; on:"),
         NULL),
    CASE("the producer overwrote its operand",
         "s_sub_u32 s8, s8, s9;" SAVE CLOBBER NOT_ZERO SELECT, NULL),
    CASE("the producer's result is gone", "s_sub_u32 s20, s8, s9;" SAVE "s_add_u32 s20, s10, 9;"
         NOT_ZERO ADD_SCC, NULL),
    CASE("the producer read scc",
         LESS "s_subb_u32 s13, s10, s11;" SAVE CLOBBER NOT_ZERO SELECT, NULL),
    CASE("the other half of the save is read", LESS "s_cselect_b64 s[12:13], -1, 0;" CLOBBER
         NOT_ZERO "s_cselect_b32 s20, s13, 6", NULL, WAVE64),

#undef RULE
#define RULE SWITCH_FOLD_DPP
    CASE("DPP16 folds", DPP "v_add_f32 v10, v5, v4",
         "0; v_add_f32_dpp v10, v3, v4 quad_perm:[1,0,3,2]"),
    CASE("DPP8 folds", "v_mov_b32_dpp v5, v3 dpp8:[7,6,5,4,3,2,1,0]; v_xor_b32 v10, v4, v5",
         "0; v_xor_b32_dpp v10, v3, v4 dpp8:[7,6,5,4,3,2,1,0]", GFX10),
    CASE("the operands swap", DPP "v_sub_f32 v10, v4, v5", "v_subrev_f32_dpp v10, v3, v4", GFX9),
    CASE("modifiers follow their operands", DPP "v_max_f32 v10, -v1, |v5|",
         "v_max_f32_dpp v10, |v3|, -v1"),
    CASE("VOP3 takes DPP from gfx11", DPP "v_add3_u32 v10, v5, v1, v2",
         "v_add3_u32_e64_dpp v10, v3"),
    CASE("DPP folds into the next block", DPP "s_cmp_eq_u32 s8, 0; s_cbranch_scc1 skip;"
         "v_xor_b32 v10, v5, v4; skip:", "v_xor_b32_dpp v10, v3"),
    CASE("a move onto its source folds",
         "v_mov_b32_dpp v3, v3" SWAP_PAIRS "; v_xor_b32 v10, v3, v4",
         "0; v_xor_b32_dpp v10, v3"),
    CASE("inactive lanes are fetched", "v_mov_b32_dpp v5, v3" SWAP_PAIRS " fi:1;" SOME_LANES
         "v_xor_b32 v10, v5, v4", "v_xor_b32_dpp v10, v3"),
    CASE("a move onto its source has two uses", "v_mov_b32_dpp v3, v3" SWAP_PAIRS ";"
         "v_xor_b32 v10, v3, v4; v_xor_b32 v11, v3, v1", NULL),
    CASE("exec changes after the move", DPP SOME_LANES "v_xor_b32 v10, v5, v4", NULL),
    CASE("the move's source changes", DPP "v_not_b32 v3, v3; v_xor_b32 v10, v5, v4", NULL),
    CASE("half of the move's source changes",
         DPP "v_add_f16 v3, v4, v4; v_xor_b32 v10, v5, v4", NULL),
    CASE("the move is read twice", DPP "v_add_nc_u32 v10, v5, v5", NULL),
    CASE("the move is also the accumulator", DPP "v_fmac_f32 v5, v5, v4; v_mov_b32 v10, v5", NULL),
    CASE("the move leaves rows out",
         "v_mov_b32 v5, 7; v_mov_b32_dpp v5, v3 row_mirror row_mask:0x1 "
         "bank_mask:0xf bound_ctrl:1; v_xor_b32 v10, v5, v4", NULL),
    CASE("the move keeps lanes without a source", "v_mov_b32 v5, 7; v_mov_b32_dpp v5, v3 row_shr:1 "
         "row_mask:0xf bank_mask:0xf; v_xor_b32 v10, v5, v4", NULL),
    CASE("VOP3 takes no DPP before gfx11", DPP "v_add3_u32 v10, v5, v1, v2", NULL, GFX10),
    CASE("a reversed shift takes no DPP", DPP "v_lshlrev_b32 v10, v5, v4", NULL),
    CASE("a failed fold undoes its swap", DPP "v_sub_nc_u32 v10, v4, v5", NULL),
    CASE("a packed multiply-accumulate takes no DPP", DPP "v_pk_fmac_f16 v10, v5, v4", NULL),
    CASE("a packed instruction stays packed", DPP "v_pk_add_f16 v10, v4, v5 op_sel:[1,0]", NULL),
    CASE("v_cmpx takes no DPP", DPP "v_cmpx_lt_u32 v5, v4;" USE, NULL),
    CASE("a move on an edge is no reader", DPP "inserted; v_mov_b32 v11, v5; s_cmp_eq_u32 s8, 0;"
         "s_cbranch_scc1 skip; v_lshlrev_b32 v10, v5, v4; skip:", NULL),

#undef RULE
#define RULE SWITCH_READ_THROUGH_SPLIT
#define SPLIT "v_lshrrev_b32 v5, 16, v3;"
#define ADD_HALF "v_add_f16 v10, v5, v4;"
    CASE("a high half is read in place", SPLIT ADD_HALF, "0; v_add_f16 v10.l, v3.h, v4.l"),
    CASE("an integer half is read in place", SPLIT "v_add_nc_u16 v10, v4, v5",
         "0; v_add_nc_u16 v10.l, v4.l, v3.h"),
    CASE("a mixed source reads a half", SPLIT "v_fma_mix_f32 v10, v5, v4, v4 op_sel_hi:[1,0,0]",
         "0; v_fma_mix_f32 v10, v3, v4, v4 op_sel:[1,0,0]", GFX10),
    CASE("a copy is read through", "v_mov_b32 v5, v3; v_xor_b32 v10, v5, v4",
         "0; v_xor_b32 v10, v3, v4"),
    CASE("a split onto its source goes", "v_lshrrev_b32 v3, 16, v3; v_add_f16 v10, v3, v4",
         "0; v_add_f16 v10.l, v3.h"),
    CASE("the other half may change", SPLIT "v_mul_f16 v3, v3, v4;" ADD_HALF,
         "v_add_f16 v10.l, v3.h"),
    CASE("on gfx9 a half clears the other",
         SPLIT "v_mul_f16 v3, v3, v4; v_fma_f16 v10, v5, v4, v4", NULL, GFX9),
    CASE("that half changes", SPLIT "v_add_nc_u16 v3, v1, v2 op_sel:[0,0,1];" ADD_HALF, NULL),
    CASE("a load fills that half", SPLIT "global_load_d16_hi_b16 v3, v0, s[4:5];" ADD_HALF, NULL),
    CASE("half of a copy's source changes",
         "v_mov_b32 v5, v3; v_mul_f16 v3, v3, v4; v_xor_b32 v10, v5, v4", NULL),
    CASE("a loop overwrites the vector", SPLIT LOOP(ADD_HALF "v_not_b32 v3, v3;"), NULL),
    CASE("a word needs the zeros above the half", SPLIT "v_xor_b32 v10, v5, v4", NULL),
    CASE("a packed source needs them too", SPLIT "v_pk_add_f16 v10, v5, v4", NULL),
    CASE("few opcodes name halves before gfx11", SPLIT ADD_HALF, NULL, GFX10),
    CASE("the result would overlap the source", "v_not_b32 v10, v3;"
         "inserted; v_mov_b32 v5, v10; v_mad_u64_u32 v[10:11], null, v5, v4, 0", NULL),
    CASE("half of a pair stays",
         "v_mov_b32 v5, v3; v_not_b32 v6, v4; v_lshlrev_b64 v[10:11], 1, v[5:6]", NULL),
    CASE("the whole wave overwrites the vector in lanes that have left",
         "s_mov_b32 s18, 0; loop: inserted; s_or_saveexec_b32 s2, -1; inserted; v_not_b32 v3, v3;"
         "inserted; s_mov_b32 exec_lo, s2;" SPLIT "s_add_u32 s18, s18, 1; v_cmpx_lt_u32 s18, v1;"
         "s_cbranch_execz out; s_branch loop; out: s_mov_b32 exec_lo, -1;" ADD_HALF, NULL),
    CASE("the copy ran for other lanes",
         "v_not_b32 v5, v3;" SOME_LANES "inserted; v_mov_b32 v5, v3;"
         "s_mov_b32 exec_lo, -1; v_xor_b32 v10, v5, v4", NULL),

#undef RULE
#define RULE SWITCH_FMA_LITERAL
#define PARTNER "v_mov_b32 v11, v1;"
    CASE("an addend becomes a literal", "v_fma_f32 v10, v3, v4, 2.0;" PARTNER,
         "v_fmaak_f32 v10, v3, v4, lit(0x40000000)"),
    CASE("a factor becomes a literal", "v_fma_f32 v10, 0.5, v3, v4;" PARTNER,
         "v_fmamk_f32 v10, v3, lit(0x3f000000), v4"),
    CASE("no literal without a partner", "v_fma_f32 v10, v3, v4, 2.0; v_not_b32 v11, v1", NULL),
    CASE("no literal beside another", "v_fma_f32 v10, v3, v4, 2.0; v_mov_b32 v11, 1000", NULL),
    CASE("no literal with a modifier", "v_fma_f32 v10, -v3, v4, 2.0;" PARTNER, NULL),
    CASE("no literal with a scalar source", "v_fma_f32 v10, v3, s8, 2.0;" PARTNER, NULL),
    CASE("no literal in wave64", "v_fma_f32 v10, v3, v4, 2.0;" PARTNER, NULL, WAVE64),
    CASE("no literal before gfx11", "v_fma_f32 v10, v3, v4, 2.0;" PARTNER, NULL, GFX10),

#undef RULE
#define RULE SWITCH_WRITE_EXEC_DIRECTLY
#define MASK "v_cmp_lt_u32 s12, v1, v2;"
#define NARROW "s_and_b32 exec_lo, exec_lo, s12;"
#define IF "s_and_saveexec_b32 s20, s12;"
    CASE("a compare narrows exec", MASK NARROW USE, "0; v_cmpx_lt_u32 v1, v2; v_add"),
    CASE("the old mask is saved first", SOME_LANES MASK IF USE,
         "s_mov_b32 s20, exec_lo; v_cmpx_lt_u32 v1, v2; v_add"),
    CASE("the inverse is exact for NaN",
         "v_cmp_lt_f32 s12, v3, v4; s_and_not1_b32 exec_lo, exec_lo, s12;" USE,
         "0; v_cmpx_nlt_f32 v3, v4"),
    CASE("what lies between keeps the old exec", MASK "v_mov_b32 v11, 3;" NARROW USE,
         "v11, 3; v_cmpx_lt_u32"),
    CASE("a live mask is copied back", MASK NARROW USE "s_mov_b32 s20, s12",
         "0; v_cmpx_lt_u32 v1, v2; s_mov_b32 s12, exec_lo"),
    CASE("on gfx9 the compare writes the mask too", "v_cmp_lt_u32 s[12:13], v1, v2;"
         "s_and_saveexec_b64 s[14:15], s[12:13]; v_mov_b32 v10, 1;"
         " s_xor_b64 s[20:21], s[12:13], s[14:15]",
         "s_mov_b64 s[14:15], exec; v_cmpx_lt_u32_e64 s[12:13], v1, v2", GFX9),
    CASE("on gfx9 the save takes the mask's place", "v_cmp_lt_u32 s[20:21], v1, v2;"
         "s_and_saveexec_b64 s[20:21], s[20:21]; v_mov_b32 v10, 1",
         "exec; v_cmpx_lt_u32_e64 exec, v1, v2", GFX9),
    CASE("scalar logic writes exec", "s_or_b32 s12, s8, s9; s_mov_b32 exec_lo, s12;" USE,
         "0; s_or_b32 exec_lo, s8, s9; v_add"),
    CASE("scalar logic stays for its scc",
         "s_or_b32 s12, s8, s9;" SELECT "s_mov_b32 exec_lo, s12;" USE,
         "s_or_b32 s12, s8, s9; s_cselect_b32 s20, 5, 6; s_or_b32 exec_lo"),
    CASE("scalar logic cannot narrow", "s_or_b32 s12, s8, s9;" NARROW USE, NULL),
    CASE("the narrowing's scc is read", MASK NARROW SELECT USE, NULL),
    CASE("scc lives across the copy",
         "s_or_b32 s12, s8, s9;" LESS "s_mov_b32 exec_lo, s12;" SELECT, NULL),
    CASE("exec is written in between", SOME_LANES MASK "s_mov_b32 exec_lo, -1;" NARROW USE, NULL),
    CASE("the compare's source changes", MASK "v_not_b32 v1, v1;" NARROW USE, NULL),
    CASE("the save overwrites the compare's source", "v_cmp_lt_u32 s12, s8, v2;"
         "s_and_saveexec_b32 s8, s12; s_mov_b32 s20, s8;" USE, NULL),
    CASE("the inverted compare has another use", MASK "s_and_not1_b32 exec_lo, exec_lo, s12;" USE
         "s_mov_b32 s20, s12", NULL),
    CASE("a class has no inverse",
         "v_cmp_class_f32 s12, v3, 3; s_and_not1_b32 exec_lo, exec_lo, s12;" USE, NULL),
    CASE("a save and a copy back would be longer", MASK IF USE "s_add_u32 s20, s20, s12", NULL),
    CASE("the mask is read in between", MASK "s_mov_b32 s20, s12;" NARROW USE, NULL),
    CASE("its high half is read in between", "v_cmp_lt_u32 s[12:13], v1, v2; s_mov_b32 s20, s13;"
         "s_and_b64 exec, exec, s[12:13];" USE, NULL, WAVE64),
    CASE("the mask comes from another block", MASK "s_branch on; on:" NARROW USE, NULL),
    CASE("the mask is exec already",
         "v_cmpx_lt_u32 v1, v2; s_and_b32 exec_lo, exec_lo, exec_lo;" USE, NULL),
    CASE("a compare with DPP stays", DPP "v_cmp_lt_u32 s12, v5, v4;" NARROW USE, NULL),

#undef RULE
#define RULE SWITCH_HOIST_EXEC_SAVE
#define BODY "v_cmp_lt_u32 s12, s18, v1; s_and_saveexec_b32 s13, s12; s_cbranch_execz on;" USE \
    "on: s_mov_b32 exec_lo, s13;"
#define LOOP_TESTED_FIRST(head, body) "s_mov_b32 s18, 0; loop:" head \
    "s_cmp_gt_u32 s18, s8; s_cbranch_scc1 out;" body "s_add_u32 s18, s18, 1; s_branch loop; out:"
    CASE("the save leaves the loop", SOME_LANES LOOP(BODY),
         "s_mov_b32 s13, exec_lo; v_cmpx_lt_u32 s18, v1"),
    CASE("the save passes the loop's test", LOOP_TESTED_FIRST("", BODY),
         "s18, 0; s_mov_b32 s13, exec_lo; s_cmp_gt_u32"),
    CASE("the loop uses the register first",
         LOOP_TESTED_FIRST("s_mov_b32 s13, 1; s_add_u32 s20, s20, s13;", BODY), NULL),
    CASE("the loop uses the register last",
         LOOP(BODY "s_mov_b32 s13, 1; s_add_u32 s20, s20, s13;"), NULL),
    CASE("the register is live at an exit",
         "s_mov_b32 s13, 5; s_sub_u32 s8, s8, 1; s_mov_b32 s18, 0;"
         "loop: s_cmp_gt_i32 s18, s8; s_cbranch_scc1 out;" BODY
         "s_add_u32 s18, s18, 1; s_branch loop; out: s_mov_b32 s20, s13", NULL),
    CASE("the loop loses lanes at its end", LOOP(BODY "s_lshr_b32 exec_lo, exec_lo, 1;"), NULL),
    CASE("the loop loses lanes at its start", LOOP("s_lshr_b32 exec_lo, exec_lo, 1;" BODY), NULL),

#undef RULE
#define RULE SWITCH_SKIP_CONSTANT_BRANCH
    CASE("constant lanes need no branch", "s_mov_b32 exec_lo, 15;" SKIP_IF(execz),
         "exec_lo, 15; v_mov_b32 v10, 1"),
    CASE("a literal needs no branch", "s_mov_b64 exec, 0x10000;" SKIP_IF(execz),
         "0x10000; v_mov_b32 v10, 1", GFX9),
    CASE("the constant is no lanes",
         "s_mov_b32 exec_lo, 0; s_cbranch_execz skip; s_mov_b32 s20, 1; skip:", NULL),
    CASE("the lanes are not constant",
         "s_mov_b32 exec_lo, s8; s_cbranch_execz skip; s_mov_b32 s20, 1; skip:", NULL),
    CASE("half of exec changes", "s_mov_b64 exec, 3; s_mov_b32 exec_lo, s8; s_cbranch_execz skip;"
         "s_mov_b32 s20, 1; skip:", NULL, WAVE64),
    CASE("a loop empties exec", "s_mov_b32 exec_lo, 3; loop: s_cbranch_execz out;" USE
         "s_lshr_b32 exec_lo, exec_lo, 1; s_branch loop; out:", NULL),
};
// clang-format on

const unsigned case_count = COUNT_OF(cases);
