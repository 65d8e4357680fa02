/* Each faulty graphics shader stops with its message, and the same shader with the cure runs. */
#include <stdio.h>
#include <stdlib.h>

#include "stages.h"

/* The shader is `before`, then `fault` or `cure`, then `after`. */
typedef struct {
    const char *message, *before, *fault, *cure, *after;
    bool is_vertex;
} Case;

/* A point in the middle. s[4:11] is a null image, and s[12:15] a sampler. */
// clang-format off
#define ONE_LANE "s_mov_b64 exec, 1\nv_mov_b32 v1, 0\nv_mov_b32 v2, 1.0\n"
#define ALLOCATE "s_mov_b32 m0, 0x1001\ns_sendmsg sendmsg(MSG_GS_ALLOC_REQ)\n"
#define PRIMITIVE "exp prim v0, off, off, off done\n"
#define POSITION "exp pos0 v1, v1, v1, v2 done\n"
#define RING "s_mov_b32 s16, s10\ns_mov_b32 s17, s11\ns_mov_b32 s18, s12\ns_mov_b32 s19, s13\n" \
             "buffer_store_b32 v1, v1, s[16:19], 0 idxen\n"
#define OLD_COLOUR "exp mrt0 v0, v0, v0, v0 done vm\n"
#define COLOUR "exp mrt0 v0, v0, v0, v0 done\n"
#define NULL_IMAGE "s_mov_b64 s[4:5], 0\ns_mov_b64 s[6:7], 0\n"
#define SAMPLE "image_sample v4, [v0, v1], s[4:11], s[12:15] dmask:1 dim:SQ_RSRC_IMG_2D\n"
#define LOAD "image_load v4, v[0:1], s[4:11] dmask:1 dim:SQ_RSRC_IMG_2D\n"
#define MASK "s_mov_b32 m0, s2\n"
#define PARAMETER "lds_param_load v4, attr0.x"

static const Case gfx1030[] = {
    {"before MSG_GS_ALLOC_REQ", ONE_LANE, "", ALLOCATE, PRIMITIVE POSITION, true},
    {"asks for room, once", ONE_LANE ALLOCATE, ALLOCATE, "", PRIMITIVE POSITION, true},
    {"has 1 vertices and 1 primitives", ONE_LANE, "s_mov_b32 m0, 1\ns_sendmsg 9", ALLOCATE,
     PRIMITIVE POSITION, true},
    {"lane 0 never exports its primitive", ONE_LANE ALLOCATE, "", PRIMITIVE, POSITION, true},
    {"another primitive", ONE_LANE ALLOCATE, "v_mov_b32 v0, 1", "", PRIMITIVE POSITION, true},
    {"position lacks done, at offset 0x28 `s_endpgm` in the vertex shader, wave 0",
     ONE_LANE ALLOCATE PRIMITIVE, "exp pos0 v1, v1, v1, v2", POSITION, "", true},
    {"no export to this target", ONE_LANE ALLOCATE PRIMITIVE POSITION, "exp param1 v1, v1, v1, v1",
     "exp param0 v1, v1, v1, v1", "", true},
    {"v1 is overwritten before its wait, s_waitcnt expcnt(0)", ONE_LANE ALLOCATE PRIMITIVE POSITION,
     "s_waitcnt expcnt(1)", "s_waitcnt expcnt(0)", "v_mov_b32 v1, v2", true},
    {"exec is overwritten", ONE_LANE ALLOCATE PRIMITIVE, "", "s_waitcnt expcnt(0)",
     "s_mov_b64 exec, 1\n" POSITION, true},
    {"only a fragment shader", ONE_LANE ALLOCATE, "v_interp_mov_f32 v3, p0, attr0.x", "",
     PRIMITIVE POSITION, true},

    {"no export that has done", "", "", OLD_COLOUR, "", false},
    {"no export that has vm", "", COLOUR, OLD_COLOUR, "", false},
    {"follows the one with done", OLD_COLOUR, OLD_COLOUR, "", "", false},
    {"no export to this target", "", "exp mrtz v0, off, off, off", "", OLD_COLOUR, false},
    {"compr", "", "exp mrt0 v0, v0, v0, v0 done compr vm", OLD_COLOUR, "", false},
    {"without KILL_ENABLE", "", "s_mov_b64 exec, 0", "", OLD_COLOUR, false},
    {"m0 does not hold", "", "s_mov_b32 m0, 0", MASK, "v_interp_p1_f32 v4, v0, "
     "attr0.x\n" OLD_COLOUR,
     false},
    {"beyond the 1 of NUM_INTERP", MASK, "v_interp_p1_f32 v4, v0, attr1.x", "", OLD_COLOUR, false},
    {"helper lane 0 writes", NULL_IMAGE, "s_wqm_b64 exec, exec", "",
     "image_store v4, v[0:1], s[4:11] dmask:1 dim:SQ_RSRC_IMG_2D\n" OLD_COLOUR, false},
    {"v4 is overwritten", NULL_IMAGE SAMPLE, LOAD, SAMPLE, OLD_COLOUR, false},
    {"is not the descriptor of an image", "s_mov_b32 s7, 1", "", NULL_IMAGE, LOAD OLD_COLOUR,
     false},
    {"is not the descriptor of a buffer", "", "", NULL_IMAGE,
     "buffer_load_format_x v4, v0, s[4:7], 0 idxen\n" OLD_COLOUR, false},
};

static const Case gfx1100[] = {
    {"without PRIMGEN_PASSTHRU_NO_MSG", ONE_LANE, ALLOCATE, "", PRIMITIVE POSITION, true},
    {"stores to the attribute ring", ONE_LANE PRIMITIVE RING, "", "s_waitcnt_vscnt null, 0",
     POSITION,
     true},
    {"v4 is read before its wait, s_waitcnt expcnt(1)", MASK PARAMETER "\nlds_param_load v5, "
     "attr0.y",
     "v_interp_p10_f32 v6, v4, v0, v4 wait_exp:2", "v_interp_p10_f32 v6, v4, v0, v4 wait_exp:1",
     COLOUR, false},
    {"unless wait_vdst is 1", MASK "v_mov_b32 v5, v4\nv_mov_b32 v6, 0", PARAMETER " wait_vdst:2",
     PARAMETER " wait_vdst:1", COLOUR, false},
    {"unless wait_vdst is 0", MASK "v_mov_b32 v5, v4\nv_rcp_f32 v6, v0", PARAMETER " wait_vdst:1",
     PARAMETER " wait_vdst:0", COLOUR, false},
    {"vm_vsrc", MASK NULL_IMAGE "image_load v6, v[4:5], s[4:11] dmask:1 dim:SQ_RSRC_IMG_2D", "",
     "s_waitcnt_depctr 0xffe3", PARAMETER "\n" COLOUR, false},
    {"transcendental", "v_rcp_f32 v4, v0", "", "s_waitcnt_depctr 0xfff",
     "v_interp_p2_f32 v5, v0, v0, v4\n" COLOUR, false},
};

static const Case gfx1200[] = {
    {"s_wait_samplecnt 0", NULL_IMAGE SAMPLE, "s_wait_loadcnt 0", "s_wait_samplecnt 0",
     "v_mov_b32 v0, v4\n" COLOUR, false},
    {"s_wait_expcnt 0", MASK "ds_param_load v0, attr0.x", "", "s_wait_expcnt 0", COLOUR, false},
    {"vm_vsrc", MASK NULL_IMAGE "image_load v6, [v4, v5], s[4:11] dmask:1 dim:SQ_RSRC_IMG_2D",
     "ds_param_load v5, attr0.x wait_vm_vsrc:1", "ds_param_load v5, attr0.x wait_vm_vsrc:0", COLOUR,
     false},
};
// clang-format on

static StageState plain_state(bool is_vertex)
{
    return (StageState){is_vertex, generation() == 10 ? 0x2002000 : 0x6002000, 4, .inputs = 2,
                        .colour_formats = 9};
}

static File plain_stage(StageState state)
{
    bool is_old = generation() == 10;
    if (state.is_vertex)
        return assemble_stage(
            is_old ? ONE_LANE ALLOCATE PRIMITIVE POSITION : ONE_LANE PRIMITIVE POSITION, state);
    return assemble_stage(is_old ? OLD_COLOUR : COLOUR, state);
}

/* Frees the object. `others` are a plain fragment and a plain vertex shader. */
static const char *draw_with(File object, bool is_vertex, const File others[2])
{
    const char *error = simulate_draw(is_vertex ? object : others[1],
                                      is_vertex ? others[0] : object, (lathe_draw){.count = 1});
    free(object.bytes);
    return error;
}

static const char *run_case(const Case *chosen, const char *middle, const File others[2])
{
    char body[1024];
    (void)snprintf(body, sizeof body, "%s\n%s\n%s", chosen->before, middle, chosen->after);
    return draw_with(assemble_stage(body, plain_state(chosen->is_vertex)), chosen->is_vertex,
                     others);
}

static void run_cases(const char *name, const Case *cases, size_t count)
{
    processor = name;
    File others[] = {plain_stage(plain_state(false)), plain_stage(plain_state(true))};
    for (size_t i = 0; i < count; i++) {
        assert_contains(run_case(&cases[i], cases[i].fault, others), cases[i].message);
        assert_success(run_case(&cases[i], cases[i].cure, others));
    }
    free(others[0].bytes);
    free(others[1].bytes);
}

static void faults_are_caught_and_cures_accepted(void **state)
{
    (void)state;
    run_cases("gfx1030", gfx1030, COUNT_OF(gfx1030));
    run_cases("gfx1100", gfx1100, COUNT_OF(gfx1100));
    run_cases("gfx1200", gfx1200, COUNT_OF(gfx1200));
}

static void impossible_state_is_refused(void **state)
{
    (void)state;
    static const struct {
        StageState state;
        const char *message;
    } faults[] = {
        {{true, .position_format = 4}, "only as NGG"},
        {{true, .stages = 0x6002000, .position_format = 0x44}, "the 1 positions"},
        {{.inputs = 1 << 8}, "needs a barycentric pair"},
        {{.inputs = 1 << 5 | 1 << 11}, "needs a barycentric pair"},
        {{.inputs = 2, .colour_formats = 0x909}, "gap or an unknown format at colour 1"},
        {{.inputs = 2, .depth_format = 1, .depth_control = 1 << 8}, "SPI_SHADER_Z_FORMAT"},
    };
    processor = "gfx1100";
    File others[] = {plain_stage(plain_state(false)), plain_stage(plain_state(true))};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        assert_contains(draw_with(plain_stage(faults[i].state), faults[i].state.is_vertex, others),
                        faults[i].message);
    assert_contains(simulate_draw(others[0], others[0], (lathe_draw){0}), "no valid .gs");
    assert_contains(simulate_draw(others[1], others[0], (lathe_draw){.samples = 8}),
                    "does not hold the framebuffer");
    assert_contains(simulate_draw(others[1], others[0], (lathe_draw){.topology = 6}), "topology 6");
    assert_contains(simulate_assembly(COLOUR, 32, NULL), "only a vertex or a fragment shader");
    free(others[0].bytes);
    free(others[1].bytes);
}

/* The sanitizers are the judge of the draws that do not fail. */
static void damaged_objects_are_refused_or_drawn(void **state)
{
    (void)state;
    processor = "gfx1100";
    File objects[] = {plain_stage(plain_state(true)), plain_stage(plain_state(false))};
    unsigned refused = 0;
    for (unsigned i = 0; i < 4000; i++) {
        File object = objects[i % 2];
        uint8_t *byte = &object.bytes[random_word() % object.size], intact = *byte;
        *byte = (uint8_t)random_word();
        refused += simulate_draw(objects[0], objects[1],
                                 (lathe_draw){.count = 1, .max_steps = 1000}) != NULL;
        *byte = intact;
    }
    assert_in_range(refused, 100, 3900);
    free(objects[0].bytes);
    free(objects[1].bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_are_caught_and_cures_accepted),
        cmocka_unit_test(impossible_state_is_refused),
        cmocka_unit_test(damaged_objects_are_refused_or_drawn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
