/* Intel's compiler is the witness for the sampler's and the typed messages. Each texel holds its
 * own x, y, slice and level, so a kernel can say what it expects, and write the difference. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "base/list.h"
#include "lathe/draw.h"
#include "tools.h"

enum { WIDTH = 32, HEIGHT = 16, SLICES = 8, LEVELS = 3, INVOCATIONS = 32, RGBA32 = 109 };

typedef struct {
    lathe_image_type type;
    const char *declaration, *found, *expected;
} Case;

/* Texel x, y, z exists in levels 0 and 1. u, v and w lie a quarter of a texel past its centre. */
static const char prelude[] =
    "int i = get_local_id(0), x = i % 13, y = i % 7, z = i % 3;\n"
    "float u = (x + .75f) / 32, v = (y + .75f) / 16, w = (z + .75f) / 8;\n"
    "float X = x + .25f, Y = y + .25f, Z = z + .25f, k = i % 2;\n";

#define READ(...) "read_imagef(t, " #__VA_ARGS__ ")"
#define WRITE(...) "(write_imagef(t, " #__VA_ARGS__ ", (float4)(i, 1, 2, 3)), 0)"

static const Case cases[] = {
    {LATHE_IMAGE_1D, "image1d_t", READ(s, u), "X, 0, 0, 0"},
    {LATHE_IMAGE_2D, "image2d_t", READ(s, (float2)(u, v)), "X, Y, 0, 0"},
    {LATHE_IMAGE_3D, "image3d_t", READ(s, (float4)(u, v, w, 0)), "X, Y, Z, 0"},
    {LATHE_IMAGE_1D_ARRAY, "image1d_array_t", READ(s, (float2)(u, z - .3f)), "X, 0, z, 0"},
    {LATHE_IMAGE_2D_ARRAY, "image2d_array_t", READ(s, (float4)(u, v, z + .3f, 0)), "X, Y, z, 0"},
    {LATHE_IMAGE_2D, "image2d_t", READ(s, (float2)(.5f, .5f), k),
     "15.5f - 8 * k, 7.5f - 4 * k, 0, k"},
    {LATHE_IMAGE_2D, "image2d_t",
     READ(s, (float2)(.5f, .5f), (float2)(0, (1 + k) / 16), (float2)(1.f / 32, 0)),
     "15.5f - 8 * k, 7.5f - 4 * k, 0, k"},
    {LATHE_IMAGE_3D, "image3d_t",
     READ(s, (float4)(.5f), (float4)(1.f / 32, 0, 0, 0), (float4)(0, 0, (1 + k) / 8, 0)),
     "15.5f - 8 * k, 7.5f - 4 * k, 3.5f - 2 * k, k"},
    {LATHE_IMAGE_1D, "image1d_t", READ(x), "x, 0, 0, 0"},
    {LATHE_IMAGE_2D, "image2d_t", READ((int2)(x, y)), "x, y, 0, 0"},
    {LATHE_IMAGE_3D, "image3d_t", READ((int4)(x, y, z, 0)), "x, y, z, 0"},
    {LATHE_IMAGE_1D_ARRAY, "image1d_array_t", READ((int2)(x, z)), "x, 0, z, 0"},
    {LATHE_IMAGE_2D_ARRAY, "image2d_array_t", READ((int4)(x, y, z, 0)), "x, y, z, 0"},
    {LATHE_IMAGE_2D, "image2d_t", READ((int2)(x + 32, y)), "0"},
    {LATHE_IMAGE_2D, "write_only image2d_t", WRITE((int2)(x, y)), "0"},
    {LATHE_IMAGE_3D, "write_only image3d_t", WRITE((int4)(x, y, z, 0)), "0"},
    {LATHE_IMAGE_1D_ARRAY, "write_only image1d_array_t", WRITE((int2)(x, z)), "0"},
    {LATHE_IMAGE_2D_ARRAY, "write_only image2d_array_t", WRITE((int4)(x, y, z, 0)), "0"},
};

static File compile(const char *simd)
{
    FILE *source = fopen("intel_images.cl", "w");
    assert_non_null(source);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        (void)fprintf(source,
                      "kernel __attribute__((intel_reqd_sub_group_size(%s)))\n"
                      "void k%zu(%s t, global float4 *out%s) {\n%sout[i] = %s - (float4)(%s); }\n",
                      simd, i, cases[i].declaration,
                      strstr(cases[i].found, "t, s,") ? ", sampler_t s" : "", prelude,
                      cases[i].found, cases[i].expected);
    assert_int_equal(fclose(source), 0);
    run_tool("'" OCLOC "' compile -q -device tgllp --format zebin -output intel_images.zebin "
             "-output_no_suffix -file intel_images.cl -options '-w -cl-std=CL2.0'");
    return read_file("intel_images.zebin");
}

static uint8_t *fill(const lathe_image_layout *layout)
{
    uint8_t *bytes = calloc(layout->size, 1);
    for (uint32_t level = 0; level < LEVELS; level++) {
        lathe_image_level mip = layout->levels[level];
        for (size_t i = 0; i < (size_t)mip.width * mip.height * mip.depth; i++) {
            size_t x = i % mip.width, y = i / mip.width % mip.height,
                   z = i / mip.width / mip.height;
            float texel[] = {(float)x, (float)y, (float)z, (float)level};
            memcpy(bytes + mip.offset + z * layout->layer_pitch + y * mip.row_pitch +
                       x * sizeof texel,
                   texel, sizeof texel);
        }
    }
    return bytes;
}

static void check_stores(const lathe_image_layout *layout, const uint8_t *texels)
{
    lathe_image_level mip = layout->levels[0];
    for (size_t i = 0; i < INVOCATIONS; i++) {
        float stored[] = {(float)i, 1, 2, 3};
        assert_memory_equal(texels + i % 3 % mip.depth * layout->layer_pitch +
                                i % 7 % mip.height * mip.row_pitch + i % 13 * sizeof stored,
                            stored, sizeof stored);
    }
}

static void check_case(File object, size_t index)
{
    lathe_image_type type = cases[index].type;
    bool is_row = type == LATHE_IMAGE_1D || type == LATHE_IMAGE_1D_ARRAY;
    lathe_image_view view = {{type, RGBA32, WIDTH, is_row ? 1 : HEIGHT,
                              type == LATHE_IMAGE_3D ? SLICES : 1,
                              type >= LATHE_IMAGE_1D_ARRAY ? SLICES : 1, .levels = LEVELS},
                             .is_storage = strstr(cases[index].declaration, "write_only")};
    lathe_sampler sampler = {1, 1, 1, .max_lod = LEVELS};
    lathe_simulator *simulator = lathe_simulator_create();
    lathe_image_layout layout;
    assert_true(lathe_simulator_lay_out(simulator, "tgl", &view.image, &layout));
    uint8_t *texels = fill(&layout);
    view.image.address = lathe_simulator_map(simulator, texels, layout.size);

    float differences[4 * INVOCATIONS];
    memset(differences, 0xff, sizeof differences);
    struct {
        uint32_t surface[16];
        uint64_t out, padding;
        uint32_t sampler[4];
    } arguments = {.out = lathe_simulator_map(simulator, differences, sizeof differences)};
    lathe_descriptor made;
    assert_true(lathe_simulator_describe_image(simulator, "tgl", &view, &made));
    memcpy(arguments.surface, made.words, sizeof arguments.surface);
    assert_true(lathe_simulator_describe_sampler(simulator, "tgl", &sampler, &made));
    memcpy(arguments.sampler, made.words, sizeof arguments.sampler);

    char name[16];
    (void)snprintf(name, sizeof name, "k%zu", index);
    lathe_dispatch dispatch = {object.bytes,
                               object.size,
                               .kernel = name,
                               .groups = {1, 1, 1},
                               .workgroup_size = {INVOCATIONS, 1, 1},
                               .arguments = &arguments,
                               .argument_size = sizeof arguments};
    if (!lathe_simulator_run(simulator, &dispatch, NULL))
        fail_msg("%s: %s", cases[index].found, lathe_simulator_error(simulator));
    for (size_t i = 0; i < COUNT_OF(differences); i++)
        if (!(fabsf(differences[i]) < 0x1p-10F))
            fail_msg("%s: element %zu is off by %g", cases[index].found, i, differences[i]);
    if (view.is_storage)
        check_stores(&layout, texels);
    lathe_simulator_destroy(simulator);
    free(texels);
}

static void kernels_find_their_texels(void **state)
{
    File object = compile(*state);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_case(object, i);
    free(object.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        {"SIMD8", kernels_find_their_texels, NULL, NULL, "8"},
        {"SIMD16", kernels_find_their_texels, NULL, NULL, "16"},
        {"SIMD32", kernels_find_their_texels, NULL, NULL, "32"},
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
