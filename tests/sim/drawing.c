/* The rasteriser and the hardware stages, with shaders that LLVM compiles. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stages.h"

enum { POINTS, LINES, TRIANGLES = 3, STRIP, FAN };
enum { LESS = 1, ZERO = 0, ONE = 1, SOURCE_ALPHA = 6, ONE_MINUS_SOURCE_ALPHA = 7 };

typedef struct {
    float position[4], colour[4], clip, cull, size, padding;
} Corner;

// clang-format off
#define ONLY_LANES(count, name, body) \
    "%%is_" name " = icmp ult i32 %%lane, " count "\n" \
    "br i1 %%is_" name ", label %%" name ", label %%after_" name "\n" name ":\n" \
    body "br label %%after_" name "\nafter_" name ":\n"
#define FIELD(name, word, shift, mask) \
    "%%" name "_up = lshr i32 %%" word ", " #shift "\n%%" name " = and i32 %%" name "_up, " \
    #mask "\n"
#define COMPONENT(name, index) "%%" name " = extractelement <12 x float> %%corner, i32 " #index "\n"
#define EXPORT(target, x, y, z, w, done) \
    "call void @llvm.amdgcn.exp(i32 " #target ", i32 15, float " x ", float " y ", float " z \
    ", float " w ", i1 " #done ", i1 0)\n"

/* It takes the place of the index, the message, and the way to pass the colour on. */
static const char vertex_shader[] =
    "define amdgpu_gs void @main(<2 x i32> inreg %%s0, i32 inreg %%group, i32 inreg %%wave, "
    "i32 inreg %%s4, i32 inreg %%ring_offset, <2 x i32> inreg %%s6, ptr addrspace(4) inreg %%in, "
    "<4 x i32> inreg %%ring, i32 %%primitive, <%d x i32> %%unused, i32 %%index) {\n"
    "call void @llvm.amdgcn.init.exec(i64 -1)\n"
    "%%low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)\n"
    "%%lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %%low)\n"
    FIELD("vertices", "wave", 0, 255) FIELD("primitives", "wave", 8, 255)
    FIELD("first", "wave", 18, 960) FIELD("all", "group", 12, 511)
    FIELD("shifted", "group", 10, 2093056) "%s"
    ONLY_LANES("%%primitives", "joined",
               "call void @llvm.amdgcn.exp(i32 20, i32 1, i32 %%primitive, i32 0, i32 0, i32 0, "
               "i1 1, i1 0)\n")
    ONLY_LANES("%%vertices", "shaded",
               "%%at = getelementptr [12 x float], ptr addrspace(4) %%in, i32 %%index\n"
               "%%corner = load <12 x float>, ptr addrspace(4) %%at, align 16\n"
               COMPONENT("x", 0) COMPONENT("y", 1) COMPONENT("z", 2) COMPONENT("w", 3)
               COMPONENT("clip", 8) COMPONENT("cull", 9) COMPONENT("size", 10) "%s"
               EXPORT(12, "%%x", "%%y", "%%z", "%%w", 0)
               EXPORT(13, "%%size", "0.0", "0.0", "0.0", 0)
               EXPORT(14, "%%clip", "%%cull", "0.0", "0.0", 1))
    "ret void\n}\n";

static const char allocation[] =
    "%is_first = icmp eq i32 %first, 0\nbr i1 %is_first, label %ask, label %go\nask:\n"
    "%room = or i32 %all, %shifted\ncall void @llvm.amdgcn.s.sendmsg(i32 9, i32 %room)\n"
    "br label %go\ngo:\n";
static const char parameter_export[] =
    "%r = extractelement <12 x float> %corner, i32 4\n%g = extractelement <12 x float> %corner, "
    "i32 5\n"
    "%b = extractelement <12 x float> %corner, i32 6\n%a = extractelement <12 x float> %corner, "
    "i32 7\n"
    EXPORT(32, "%r", "%g", "%b", "%a", 0);
static const char ring_store[] =
    "%colour = shufflevector <12 x float> %corner, <12 x float> poison, "
    "<4 x i32> <i32 4, i32 5, i32 6, i32 7>\n%place = add i32 %first, %lane\n"
    "%units = and i32 %ring_offset, 32767\n%offset = shl i32 %units, 9\n"
    "call void @llvm.amdgcn.struct.buffer.store(<4 x float> %colour, <4 x i32> %ring, i32 %place, "
    "i32 0, i32 %offset, i32 0)\nfence syncscope(\"agent\") release\n";

/* %c0 to %c3 are the colour, by the pair of weights that a test names. */
static const char fragment_shader[] =
    "define amdgpu_ps void @main(ptr addrspace(4) inreg %%in, i32 inreg %%mask, "
    "<2 x float> %%sample, "
    "<2 x float> %%centre, <2 x float> %%centroid, <3 x float> %%pull, "
    "<2 x float> %%linear_sample, "
    "<2 x float> %%linear, <2 x float> %%linear_centroid, float %%stipple, float %%x, float %%y, "
    "float %%z, float %%w, float %%face) \"InitialPSInputAddr\"=\"8191\" {\n"
    "%%i = extractelement <2 x float> %%%s, i32 0\n%%j = extractelement <2 x float> %%%s, i32 1\n"
    "%s%s\nret void\n}\n";
#define OLD_CHANNEL(n) \
    "%p" #n " = call float @llvm.amdgcn.interp.p1(float %i, i32 " #n ", i32 0, i32 %mask)\n" \
    "%c" #n " = call float @llvm.amdgcn.interp.p2(float %p" #n ", float %j, i32 " #n ", i32 0, " \
    "i32 %mask)\n"
#define NEW_CHANNEL(n) \
    "%l" #n " = call float @llvm.amdgcn.lds.param.load(i32 " #n ", i32 0, i32 %mask)\n" \
    "%p" #n " = call float @llvm.amdgcn.interp.inreg.p10(float %l" #n ", float %i, " \
    "float %l" #n ")\n" \
    "%c" #n " = call float @llvm.amdgcn.interp.inreg.p2(float %l" #n ", float %j, float %p" #n ")\n"
#define CHANNELS(kind) kind(0) kind(1) kind(2) kind(3)
#define OUTPUT(x, y, z, w) \
    "call void @llvm.amdgcn.exp(i32 0, i32 15, float " x ", float " y ", float " z ", float " w \
    ", i1 1, i1 1)\n"
#define COLOUR OUTPUT("%c0", "%c1", "%c2", "%c3")
// clang-format on

static File vertex, plain;

static File fragment(const char *weights, const char *body, StageState state)
{
    char text[4096];
    (void)snprintf(text, sizeof text, fragment_shader, weights, weights,
                   generation() == 10 ? CHANNELS(OLD_CHANNEL) : CHANNELS(NEW_CHANNEL), body);
    state.inputs = 8191;
    state.colour_formats = state.colour_formats ? state.colour_formats : 9;
    return compile_stage(text, state);
}

static int build_shaders(void **state)
{
    (void)state;
    char text[4096];
    bool is_old = generation() == 10;
    (void)snprintf(text, sizeof text, vertex_shader, generation() == 12 ? 2 : 4,
                   is_old ? allocation : "", is_old ? parameter_export : ring_store);
    vertex = compile_stage(text, (StageState){true, is_old ? 0x2002000 : 0x6002000, 0x444,
                                              .vertex_outputs = 0x610201});
    plain = fragment("centre", COLOUR, (StageState){0});
    return 0;
}

static int free_shaders(void **state)
{
    (void)state;
    free(vertex.bytes);
    free(plain.bytes);
    return 0;
}

static void draw_over(File shader, const Corner *corners, uint32_t count, lathe_draw state)
{
    state.vertex.arguments = corners;
    state.vertex.argument_size = count * sizeof *corners;
    state.count = state.count ? state.count : count;
    assert_success(simulate_draw(vertex, shader, state));
}

static void draw(File shader, const Corner *corners, uint32_t count, lathe_draw state)
{
    memset(colours, 0, sizeof colours);
    draw_over(shader, corners, count, state);
    if (shader.bytes != plain.bytes)
        free(shader.bytes);
}

/* From the framebuffer's x and y, with the colour x, y, 1, 1. */
static Corner at(float x, float y, float w)
{
    return (Corner){
        {(x / SIDE * 2 - 1) * w, (y / SIDE * 2 - 1) * w, w / 2, w}, {x, y, 1, 1}, .size = 1};
}

static void expect(unsigned index, unsigned component, double value)
{
    if (!(fabs(colours[index][component] - value) < 1e-4))
        fail_msg("component %u of sample %u is %g, not %g", component, index,
                 colours[index][component], value);
}

// NOLINTBEGIN(bugprone-macro-parentheses): it declares its arguments
#define FOR_EACH_PIXEL(i, x, y) \
    for (unsigned i = 0, x = 0, y = 0; (i) < SIDE * SIDE; (i)++, (x) = (i) % SIDE, (y) = (i) / SIDE)
// NOLINTEND(bugprone-macro-parentheses)

static const lathe_color_target adding = {
    .blends = true, .color = {ONE, ONE, 0}, .alpha = {ONE, ONE, 0}};

/* Many edges go through pixel centres, and the mesh takes several subgroups of two waves. */
static void a_mesh_covers_each_pixel_once(void **state)
{
    (void)state;
    enum { POSTS = 13, CELLS = POSTS - 1 };
    Corner corners[POSTS * POSTS];
    uint32_t indices[CELLS * CELLS * 6];
    for (unsigned i = 0; i < COUNT_OF(corners); i++) {
        unsigned column = i % POSTS, row = i / POSTS;
        corners[i] = at((float)(4 * column + random_word() % 2) / 2 - 2,
                        (float)(4 * row + random_word() % 2) / 2 - 2, 1);
    }
    for (unsigned i = 0; i < COUNT_OF(indices); i++)
        indices[i] = i / 6 + i / 6 / CELLS + (unsigned[]){0, 1, POSTS, 1, POSTS, POSTS + 1}[i % 6];
    draw(plain, corners, COUNT_OF(corners),
         (lathe_draw){.topology = TRIANGLES,
                      .count = COUNT_OF(indices),
                      .indices = indices,
                      .colors = {adding}});
    FOR_EACH_PIXEL(i, x, y)
    {
        expect(i, 0, x + 0.5);
        expect(i, 1, y + 0.5);
        expect(i, 2, 1);
    }
}

static void top_and_left_edges_own_their_pixels(void **state)
{
    (void)state;
    Corner box[] = {at(2.5F, 3.5F, 1), at(6.5F, 3.5F, 1), at(6.5F, 5.5F, 1), at(2.5F, 5.5F, 1)};
    draw(plain, box, 4, (lathe_draw){.topology = FAN, .instances = 2, .colors = {adding}});
    FOR_EACH_PIXEL(i, x, y)
    expect(i, 2, 2 * (x >= 2 && x < 6 && y >= 3 && y < 5));
}

static void inputs_follow_the_perspective(void **state)
{
    (void)state;
    Corner wall[] = {at(0, 0, 1), at(SIDE, 0, 4), at(0, SIDE, 1), at(SIDE, SIDE, 4)};
    lathe_draw strip = {.topology = STRIP, .viewport = {0, 0, SIDE, SIDE, 0, 0.5F}};
    draw(fragment("centre", OUTPUT("%c0", "%w", "%z", "%face"), (StageState){0}), wall, 4, strip);
    FOR_EACH_PIXEL(i, x, y)
    {
        double along = (x + 0.5) / SIDE, w = 1 / (1 - along + along / 4);
        expect(i, 0, SIDE * along / 4 * w);
        expect(i, 1, w);
        expect(i, 2, 0.25);
        expect(y * SIDE + x, 3, -1); /* clockwise on the screen */
    }
    draw(fragment("linear", OUTPUT("%c0", "%c1", "%x", "%y"), (StageState){0}), wall, 4, strip);
    FOR_EACH_PIXEL(i, x, y)
    for (unsigned k = 0; k < 4; k++)
        expect(i, k, (k % 2 ? y : x) + 0.5);
    draw(fragment("centre", COLOUR, (StageState){.input_control = 1 << 10}), wall, 4, strip);
    expect(0, 0, 0);
    expect(SIDE * SIDE - 1, 0, SIDE);
    strip.cull_mode = 2;
    draw(plain, wall, 4, strip);
    expect(0, 2, 0);
}

static void primitives_are_clipped_and_culled(void **state)
{
    (void)state;
    Corner corners[] = {at(0, 0, 1), at(4096, 0, 1), at(0, 4096, 1)};
    for (unsigned i = 0; i < 3; i++) {
        corners[i].position[2] = (corners[i].colour[0] - 3) / 8;
        corners[i].clip = 9 - corners[i].colour[1];
        corners[i].cull = i == 1 ? 0 : -1;
    }
    draw(plain, corners, 3, (lathe_draw){.topology = TRIANGLES});
    FOR_EACH_PIXEL(i, x, y)
    expect(i, 0, x >= 3 && x < 11 && y < 9 ? x + 0.5 : 0);
    corners[1].cull = -1;
    draw(plain, corners, 3, (lathe_draw){.topology = TRIANGLES});
    expect(4, 2, 0);

    /* A floor that starts behind the eye fills the lower half, up to where it ends. */
    Corner floor[] = {{{0, 1, 1, 4}, {0, 0, 1}, .size = 1},
                      {{-99, 1, -1, -1}, {0, 0, 1}, .size = 1},
                      {{99, 1, -1, -1}, {0, 0, 1}, .size = 1}};
    draw(plain, floor, 3, (lathe_draw){.topology = TRIANGLES});
    FOR_EACH_PIXEL(i, x, y)
    expect(y * SIDE + x, 2, y >= 10 && y < 13);
}

static void points_and_lines_have_their_size(void **state)
{
    (void)state;
    Corner corners[] = {at(4, 6.5F, 1), at(12, 6.5F, 1)};
    draw(plain, corners, 2, (lathe_draw){.topology = LINES});
    FOR_EACH_PIXEL(i, x, y)
    expect(i, 0, x >= 4 && x < 12 && y == 6 ? x + 0.5 : 0);
    corners[0] = at(4, 6, 2);
    corners[0].size = 4;
    draw(fragment("centre", COLOUR, (StageState){.input_control = 1 << 17}), corners, 1,
         (lathe_draw){.topology = POINTS});
    FOR_EACH_PIXEL(i, x, y)
    expect(i, 1, x >= 2 && x < 6 && y >= 4 && y < 8 ? (y - 3.5) / 4 : 0);
}

static void helpers_give_derivatives_beside_discarded_pixels(void **state)
{
    (void)state;
    static const char body[] =
        "%keep = fcmp ogt float %y, 1.0\ncall void @llvm.amdgcn.wqm.demote(i1 %keep)\n"
        "%square = fmul float %c1, %c1\n"
        "%top = call float @llvm.amdgcn.update.dpp(float poison, float %square, i32 0, i32 15, i32 "
        "15, i1 1)\n"
        "%low = call float @llvm.amdgcn.update.dpp(float poison, float %square, i32 170, i32 15, "
        "i32 15, i1 1)\n"
        "%change = fsub float %low, %top\n%slope = call float @llvm.amdgcn.wqm(float "
        "%change)\n" OUTPUT("%slope", "0.0", "0.0", "0.0");
    Corner corners[] = {at(0, 0, 1), at(7.25F, 0, 1), at(0, 7.25F, 1)};
    draw(fragment("centre", body, (StageState){.depth_control = 1 << 6}), corners, 3,
         (lathe_draw){.topology = TRIANGLES});
    FOR_EACH_PIXEL(i, x, y)
    expect(i, 0, y && x + y < 7 ? 2 * (y | 1) : 0);
}

static void depth_is_tested_and_colours_blend(void **state)
{
    (void)state;
    static const char body[] =
        "%depth = fdiv float %x, 16.0\n" EXPORT(8, "%depth", "0.0", "0.0", "0.0", 0)
            OUTPUT("1.0", "0.0", "0.0", "0.25");
    Corner whole[] = {at(0, 0, 1), at(2 * SIDE, 0, 1), at(0, 2 * SIDE, 1)};
    lathe_draw tested = {.topology = TRIANGLES, .depth = {.compare_op = LESS, .writes = true}};
    for (unsigned i = 0; i < COUNT_OF(depths); i++)
        depths[i] = 1;
    draw(plain, whole, 3, tested);
    tested.colors[0] = (lathe_color_target){.blends = true,
                                            .color = {SOURCE_ALPHA, ONE_MINUS_SOURCE_ALPHA, 0},
                                            .alpha = {ZERO, ZERO, 0},
                                            .kept_components = 2};
    File shader = fragment("centre", body, (StageState){.depth_format = 1, .depth_control = 1});
    draw_over(shader, whole, 3, tested);
    free(shader.bytes);
    FOR_EACH_PIXEL(i, x, y)
    {
        expect(i, 0, x < 8 ? 0.25 + 0.75 * (x + 0.5) : x + 0.5);
        expect(i, 1, y + 0.5);
        expect(i, 3, x >= 8);
        assert_true(depths[i] == fminf(((float)x + 0.5F) / SIDE, 0.5F));
    }
}

static void halves_are_exported_in_pairs(void **state)
{
    (void)state;
    char body[512];
    (void)snprintf(
        body, sizeof body,
        "%%rg = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %%c0, float %%c1)\n"
        "%%ba = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float 0.25, float %%c3)\n"
        "%%one = bitcast <2 x half> %%rg to float\n%%two = bitcast <2 x half> %%ba to float\n"
        "call void @llvm.amdgcn.exp%s, i1 1, i1 1)",
        generation() == 10 ? ".compr(i32 0, i32 15, <2 x half> %rg, <2 x half> %ba"
                           : "(i32 0, i32 3, float %one, float %two, float poison, float poison");
    Corner whole[] = {at(0, 0, 1), at(2 * SIDE, 0, 1), at(0, 2 * SIDE, 1)};
    draw(fragment("centre", body, (StageState){.colour_formats = 4}), whole, 3,
         (lathe_draw){.topology = TRIANGLES});
    for (unsigned k = 0; k < 4; k++)
        expect(SIDE + 3, k, (double[]){3.5, 1.5, 0.25, 1}[k]);
}

static void samples_have_the_standard_places(void **state)
{
    (void)state;
    static const double places[] = {0.375, 0.875, 0.125, 0.625};
    Corner half[] = {at(0.5F, -SIDE, 1), at(2 * SIDE, 0, 1), at(0.5F, SIDE, 1)};
    lathe_draw four = {.topology = TRIANGLES, .samples = 4};
    draw(fragment("sample", COLOUR, (StageState){.barycentrics = 2 << 16}), half, 3, four);
    for (unsigned i = 0; i < 8; i++)
        expect(i, 0, i == 0 || i == 2 ? 0 : (i >= 4) + places[i % 4]);
    draw(fragment("centroid", COLOUR, (StageState){0}), half, 3, four);
    for (unsigned i = 0; i < 8; i++)
        expect(i, 0, i >= 4 ? 1.5 : i % 2 * places[1]);
}

int main(void)
{
    static const char *const processors[] = {"gfx1030", "gfx1100", "gfx1200"};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mesh_covers_each_pixel_once),
        cmocka_unit_test(top_and_left_edges_own_their_pixels),
        cmocka_unit_test(inputs_follow_the_perspective),
        cmocka_unit_test(primitives_are_clipped_and_culled),
        cmocka_unit_test(points_and_lines_have_their_size),
        cmocka_unit_test(helpers_give_derivatives_beside_discarded_pixels),
        cmocka_unit_test(depth_is_tested_and_colours_blend),
        cmocka_unit_test(halves_are_exported_in_pairs),
        cmocka_unit_test(samples_have_the_standard_places),
    };
    int failures = 0;
    for (size_t i = 0; i < COUNT_OF(processors); i++) {
        processor = processors[i];
        failures += cmocka_run_group_tests_name(processor, tests, build_shaders, free_shaders);
    }
    return failures;
}
