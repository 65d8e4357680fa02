/* Image and texel buffer instructions, as LLVM selects them, on every generation.
 *
 * Each texel holds its own x, y, layer or slice, and level, so a result shows where it was read.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"
#include "lathe/draw.h"

enum { FLAT, VOLUME, LAYERS, CUBES, LINES, SAMPLES, UPPER, BYTES, COUNTERS, NOTHING, TEXELS };
enum { NEAREST = TEXELS + 1, LINEAR, REPEAT, MIRROR, BORDER, LIMITED, DESCRIPTOR_COUNT };
enum { RGBA32 = 109, BGRA8 = 44, R32_UINT = 98, RG16_SNORM = 78, SLOT_WORDS = 8 };

static const lathe_image_view views[] = {
    [FLAT] = {.image = {LATHE_IMAGE_2D, RGBA32, 16, 8, .levels = 4}},
    [VOLUME] = {.image = {LATHE_IMAGE_3D, RGBA32, 4, 4, 8, .levels = 2}},
    [LAYERS] = {.image = {LATHE_IMAGE_2D_ARRAY, RGBA32, 5, 3, .layers = 3, .levels = 2}},
    [CUBES] = {.image = {LATHE_IMAGE_CUBE_ARRAY, RGBA32, 4, 4, .layers = 12, .levels = 2}},
    [LINES] = {.image = {LATHE_IMAGE_1D_ARRAY, RGBA32, 8, .layers = 2}},
    [SAMPLES] = {.image = {LATHE_IMAGE_2D, RGBA32, 2, 2, .samples = 4}},
    [UPPER] = {.image = {LATHE_IMAGE_2D_ARRAY, RGBA32, 8, 8, .layers = 4, .levels = 3},
               .first_level = 1,
               .first_layer = 2,
               .components = {6, 5, 1, 2}},
    [BYTES] = {.image = {LATHE_IMAGE_2D, BGRA8, .width = 2, .height = 2}},
    [COUNTERS] = {.image = {LATHE_IMAGE_2D, R32_UINT, .width = 2, .height = 2}},
};

static const lathe_sampler samplers[] = {
    {0, 0, 0, {2, 2, 2}, .max_lod = 15, .compare_op = 1},
    {1, 1, 1, {2, 2, 2}, .max_lod = 15, .compare_op = 1},
    {1, 1, 1, {0, 0, 0}, .max_lod = 15},
    {0, 0, 0, {1, 4, 1}, .max_lod = 15},
    {1, 1, 1, {3, 3, 3}, .max_lod = 15, .border_color = 4},
    {0, 0, 1, {2, 2, 2}, .lod_bias = -0.5F, .min_lod = 1, .max_lod = 2.5F},
};

/* %x and %y are 0 or 0.25, by the lane's place in its quad. The first lane is checked. */
typedef struct {
    const char *operation, *arguments;
    uint8_t image, sampler;
    float expected[4];
} Case;

#define F(value) ", float " #value
#define I(value) ", i32 " #value
#define ALL "i32 15"
#define MIDDLE F(0.5) F(0.5)
#define QUAD ", float %x, float %y"

// clang-format off
static const Case cases[] = {
    {"sample.lz.2d", ALL F(0.28125) F(0.625), FLAT, NEAREST, {4, 5, 0, 0}},
    {"sample.lz.2d", ALL F(0.296875) F(0.625), FLAT, LINEAR, {4.25F, 4.5F, 0, 0}},
    {"sample.lz.2d", "i32 10" F(0.5) F(0.625), FLAT, NEAREST, {5, 0}},
    {"sample.l.2d", ALL MIDDLE F(1.25), FLAT, LINEAR, {3, 1.25F, 0, 1.25F}},
    {"sample.l.2d", ALL MIDDLE F(1.5), FLAT, NEAREST, {4, 2, 0, 1}},
    {"sample.l.2d", ALL MIDDLE F(9.0), FLAT, LINEAR, {0.5F, 0, 0, 3}},
    {"sample.l.2d", ALL F(0.0) F(0.0) F(2.0), FLAT, LIMITED, {0, 0, 0, 1.5F}},
    {"sample.l.2d", ALL F(0.0) F(0.0) F(-3.0), FLAT, LIMITED, {0, 0, 0, 1}},
    {"sample.l.2d", ALL F(0.0) F(0.0) F(8.0), FLAT, LIMITED, {0, 0, 0, 2.5F}},
    {"sample.2d", ALL QUAD, FLAT, NEAREST, {0, 0, 0, 2}},
    {"sample.2d", ALL F(0.0) F(%y), FLAT, NEAREST, {0, 0, 0, 1}},
    {"sample.b.2d", ALL F(-1.25) QUAD, FLAT, LINEAR, {0, 0, 0, 0.75F}},
    {"sample.cl.2d", ALL QUAD F(2.5), FLAT, LINEAR, {0, 0, 0, 2.5F}},
    {"sample.d.2d", ALL F(0.0) F(0.0) F(0.0) F(0.5) F(0.0) F(0.0), FLAT, LINEAR, {0, 0, 0, 2}},
    {"getlod.2d", "i32 3" QUAD, FLAT, LIMITED, {1.5F, 1.5F}},
    {"sample.lz.o.2d", ALL I(15875) MIDDLE, FLAT, NEAREST, {11, 2, 0, 0}}, /* 3 and -2 */
    {"sample.lz.2d", ALL F(0.0) F(-0.8125), FLAT, REPEAT, {7.5F, 1, 0, 0}},
    {"sample.lz.2d", ALL F(1.15625) F(-0.3125), FLAT, MIRROR, {13, 2, 0, 0}},
    {"sample.lz.2d", ALL F(1.0) F(0.4375), FLAT, BORDER, {8, 2, 0.5F, 0.5F}},
    {"sample.c.lz.2d", "i32 1" F(4.5) F(0.296875) F(0.5), FLAT, LINEAR, {0.25F}},
    {"sample.c.b.o.2d", "i32 1" I(1) F(-1.0) F(0.5) QUAD, FLAT, NEAREST, {1}},
    {"gather4.lz.2d", "i32 1" MIDDLE, FLAT, NEAREST, {7, 8, 8, 7}},
    {"gather4.lz.o.2d", "i32 2" I(256) MIDDLE, FLAT, NEAREST, {5, 5, 4, 4}},
    {"gather4.c.lz.2d", "i32 1" F(7.5) MIDDLE, FLAT, NEAREST, {0, 1, 1, 0}},
    {"sample.l.3d", ALL MIDDLE F(0.75) F(1.0), VOLUME, LINEAR, {0.5F, 0.5F, 2.5F, 1}},
    {"sample.lz.2darray", ALL MIDDLE F(7.0), LAYERS, NEAREST, {2, 1, 2, 0}},
    {"sample.lz.2darray", ALL MIDDLE F(1.0), UPPER, NEAREST, {1, 3, 0, 1}},
    {"sample.lz.cube", ALL F(1.375) F(1.875) F(11.0), CUBES, LINEAR, {1, 3, 9, 0}},
    /* The left edge of +x meets the right edge of +z, and its top the right edge of +y. */
    {"sample.lz.cube", ALL F(1.0) F(1.375) F(0.0), CUBES, LINEAR, {1.5F, 1, 2, 0}},
    {"sample.lz.cube", ALL F(1.375) F(1.0) F(0.0), CUBES, LINEAR, {2, 1, 1, 0}},
    {"sample.lz.cube", ALL F(1.0) F(1.0) F(0.0), CUBES, LINEAR, {2, 1, 2, 0}},
    {"sample.lz.1darray", ALL F(0.5) F(1.0), LINES, LINEAR, {3.5F, 0, 1, 0}},
    {"sample.lz.2d", ALL MIDDLE, NOTHING, LINEAR, {0}},
    {"load.mip.2darray", ALL I(1) I(0) I(2) I(1), LAYERS, 0, {1, 0, 2, 1}},
    {"load.mip.2darray", ALL I(2) I(0) I(2) I(1), LAYERS, 0, {0}},
    {"load.3d", ALL I(1) I(2) I(7), VOLUME, 0, {1, 2, 7, 0}},
    {"load.2dmsaa", ALL I(1) I(0) I(3), SAMPLES, 0, {1, 0, 0, 3}},
    {"getresinfo.2darray", ALL I(1), UPPER, 0, {2, 2, 2, 2}},
    {"getresinfo.3d", ALL I(1), VOLUME, 0, {2, 2, 4, 2}},
};

static const char typed_access[] =
    "%byte = call i32 @llvm.amdgcn.struct.tbuffer.load(<4 x i32> %d10, i32 0, i32 1, i32 0, i32 6, "
    "i32 0)\n" /* the format is 8_SINT */
    "%end = getelementptr i32, ptr addrspace(1) %out, i32 1023\n"
    "store i32 %byte, ptr addrspace(1) %end\n";
static const char stores[] =
    "%h = call <4 x half> @llvm.amdgcn.image.load.2d(i32 15, i32 1, i32 0, <8 x i32> %d0, i32 0, "
    "i32 0)\n"
    "call void @llvm.amdgcn.image.store.2d(<4 x half> %h, i32 15, i32 0, i32 0, <8 x i32> %d7, "
    "i32 0, i32 0)\n"
    "call void @llvm.amdgcn.image.store.2d(<4 x float> <float 1.0, float 0.5, float -1.0, "
    "float 2.0>, i32 15, i32 %lane, i32 1, <8 x i32> %d7, i32 0, i32 0)\n"
    "%a = call i32 @llvm.amdgcn.image.atomic.add.2d(i32 5, i32 0, i32 0, <8 x i32> %d8, i32 0, "
    "i32 0)\n"
    "%b = call i32 @llvm.amdgcn.image.atomic.cmpswap.2d(i32 %a, i32 0, i32 %lane, i32 1, "
    "<8 x i32> %d8, i32 0, i32 0)\n"
    "%t = call <4 x float> @llvm.amdgcn.struct.buffer.load.format(<4 x i32> %d10, i32 %lane, "
    "i32 0, i32 0, i32 0)\n"
    "%u = shufflevector <4 x float> %t, <4 x float> %t, <4 x i32> <i32 3, i32 0, i32 1, i32 2>\n"
    "call void @llvm.amdgcn.struct.buffer.store.format(<4 x float> %u, <4 x i32> %d10, "
    "i32 %lane, i32 0, i32 0, i32 0)\n";
// clang-format on

typedef struct {
    lathe_simulator *simulator;
    uint8_t *bytes[NOTHING];
    lathe_image_layout layouts[NOTHING];
    int16_t texels[8];
} Device;

static void fill(const lathe_image *image, const lathe_image_layout *layout, uint8_t *bytes)
{
    uint32_t samples = max_u32(image->samples, 1);
    for (uint32_t level = 0; level < max_u32(image->levels, 1); level++) {
        const lathe_image_level *mip = &layout->levels[level];
        for (uint32_t i = 0; i < mip->width * samples * mip->height * mip->depth; i++) {
            uint32_t column = i % (mip->width * samples), row = i / (mip->width * samples);
            uint32_t x = column / samples, y = row % mip->height, z = row / mip->height;
            lathe_texel texel = {{(float)x, (float)y, (float)z, (float)(level + column % samples)}};
            lathe_format_pack(RGBA32, &texel,
                              bytes + mip->offset + z * layout->layer_pitch +
                                  (size_t)y * mip->row_pitch + column * sizeof texel);
        }
    }
}

static void describe(Device *device)
{
    lathe_simulator *simulator = device->simulator;
    for (size_t i = 0; i < DESCRIPTOR_COUNT; i++) {
        lathe_descriptor descriptor = {0};
        if (i < NOTHING) {
            lathe_image_view view = views[i];
            assert_true(
                lathe_simulator_lay_out(simulator, processor, &view.image, &device->layouts[i]));
            device->bytes[i] = calloc(device->layouts[i].size, 1);
            if (view.image.format == RGBA32)
                fill(&view.image, &device->layouts[i], device->bytes[i]);
            view.image.address =
                lathe_simulator_map(simulator, device->bytes[i], device->layouts[i].size);
            assert_true(lathe_simulator_describe_image(simulator, processor, &view, &descriptor));
        } else if (i == TEXELS) {
            lathe_buffer_view view = {lathe_simulator_map(simulator, device->texels, 16), 12,
                                      RG16_SNORM, 0};
            assert_true(lathe_simulator_describe_buffer(simulator, processor, &view, &descriptor));
        } else if (i > TEXELS) {
            assert_true(lathe_simulator_describe_sampler(simulator, processor,
                                                         &samplers[i - NEAREST], &descriptor));
        }
        memcpy(input + i * SLOT_WORDS, descriptor.words, SLOT_WORDS * sizeof *input);
    }
}

/* gfx9 has no 1D images. */
static bool applies(const Case *chosen)
{
    return chosen->image != LINES || !strstr(processor, "gfx9");
}

static void append_case(Context *context, Text *text, size_t index)
{
    const Case *chosen = &cases[index];
    text_append(context, text,
                "%%r%zu = call <4 x float> @llvm.amdgcn.image.%s(%s, <8 x i32> %%d%u", index,
                chosen->operation, chosen->arguments, chosen->image);
    if (chosen->sampler)
        text_append(context, text, ", <4 x i32> %%d%u, i1 0", chosen->sampler);
    text_append(context, text,
                ", i32 0, i32 0)\n%%o%zu = getelementptr [4 x <4 x float>], ptr addrspace(1) "
                "%%out, i32 %zu, i32 %%lane\n"
                "store <4 x float> %%r%zu, ptr addrspace(1) %%o%zu\n",
                index, index, index, index);
}

/* LLVM's optimiser would narrow these constant addresses to 16 bits, so only its back end runs. */
static File compile(void)
{
    Context context = {0};
    Text text = {0};
    for (unsigned i = 0; i < DESCRIPTOR_COUNT; i++)
        text_append(&context, &text,
                    "%%p%u = getelementptr <8 x i32>, ptr addrspace(4) %%in, i32 %u\n"
                    "%%d%u = load <%d x i32>, ptr addrspace(4) %%p%u\n",
                    i, i, i, i < TEXELS ? 8 : 4, i);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (applies(&cases[i]))
            append_case(&context, &text, i);
    write_file(NAME ".ll",
               "define amdgpu_kernel void @test(ptr addrspace(4) %%in, ptr addrspace(1) %%out) {\n"
               "%%lane = call i32 @llvm.amdgcn.workitem.id.x()\n"
               "%%odd = trunc i32 %%lane to i1\n%%low = icmp ugt i32 %%lane, 1\n"
               "%%x = select i1 %%odd, float 0.25, float 0.0\n"
               "%%y = select i1 %%low, float 0.25, float 0.0\n%s%s%sret void\n}\n",
               text.items, strstr(processor, "gfx9") ? "" : typed_access, stores);
    context_release(&context);
    /* gfx10.3 would name more address registers apart than an AmdInstr holds. */
    const char *limit = strstr(processor, "gfx10") ? "-mllvm -amdgpu-nsa-threshold=99" : "";
    run_tool("'" CLANG "' -w -O1 -Xclang -disable-llvm-passes -nogpulib -target amdgcn-amd-amdhsa "
             "-mcpu=%s %s -c " NAME ".ll -o " NAME ".o && '" LLD "' -shared " NAME ".o -o " NAME
             ".co",
             processor, limit);
    return read_file(NAME ".co");
}

static void check_results(void)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Case *chosen = &cases[i];
        lathe_texel found;
        memcpy(&found, output + 16 * i, sizeof found);
        unsigned count = *chosen->operation == 'g' && chosen->operation[1] == 'a'
                             ? 4
                             : count_bits(strtoul(chosen->arguments + strlen("i32"), NULL, 10));
        for (unsigned k = 0; k < count && applies(chosen); k++) {
            float value = strstr(chosen->operation, "resinfo") ? (float)found.u[k] : found.f[k];
            if (!(fabsf(value - chosen->expected[k]) < 1e-5F))
                fail_msg("%s(%s) has %g in component %u", chosen->operation, chosen->arguments,
                         value, k);
        }
    }
}

static void check_stores(const Device *device)
{
    const uint8_t *second_row = device->bytes[BYTES] + device->layouts[BYTES].levels[0].row_pitch;
    assert_memory_equal(second_row, ((uint8_t[12]){0, 128, 255, 255, 0, 128, 255, 255}), 12);
    assert_memory_equal(device->bytes[BYTES], ((uint8_t[]){0, 0, 255, 0}), 4);
    assert_true(strstr(processor, "gfx9") || output[1023] == (uint32_t)INT8_MIN);
    uint32_t counters[3];
    memcpy(counters, device->bytes[COUNTERS], sizeof *counters);
    memcpy(counters + 1, device->bytes[COUNTERS] + device->layouts[COUNTERS].levels[0].row_pitch,
           2 * sizeof *counters);
    assert_memory_equal(counters, ((uint32_t[]){20, 0, 5}), sizeof counters);
    assert_memory_equal(device->texels, ((int16_t[]){32767, -32767, 32767, 2, 32767, 4, 6, 7}), 16);
}

static void images_give_vulkans_results(void **state)
{
    processor = *state;
    Device device = {lathe_simulator_create(), .texels = {-32768, 1, 2, 3, 4, 5, 6, 7}};
    describe(&device);
    File object = compile();
    uint64_t addresses[2];
    addresses[0] = lathe_simulator_map(device.simulator, input, sizeof input);
    addresses[1] = lathe_simulator_map(device.simulator, output, sizeof output);
    lathe_dispatch dispatch = {object.bytes,           object.size,
                               .groups = {1, 1, 1},    .workgroup_size = {4, 1, 1},
                               .arguments = addresses, .argument_size = sizeof addresses};
    if (!lathe_simulator_run(device.simulator, &dispatch, NULL))
        fail_msg("%s", lathe_simulator_error(device.simulator));
    check_results();
    check_stores(&device);
    for (size_t i = 0; i < NOTHING; i++)
        free(device.bytes[i]);
    free(object.bytes);
    lathe_simulator_destroy(device.simulator);
}

static void formats_convert_both_ways(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        uint32_t number, bits;
        lathe_texel texel;
    } formats[] = {
        {"R8G8_SNORM", 17, 0x817f, {{1, -1, 0, 1}}},
        {"B8G8R8A8_SRGB", 50, 0x33ff0ca0, {{1, 0.0036765F, 0.3515326F, 0.2F}}},
        {"A2R10G10B10_UNORM_PACK32", 58, 0x7ff00155, {{1, 0, 1.0F / 3, 1.0F / 3}}},
        {"A2B10G10R10_SSCALED_PACK32", 67, 0x801803ff, {{-1, -512, 1, -2}}},
        {"R16G16_SFLOAT", 83, 0xc0003800, {{0.5F, -2, 0, 1}}},
        {"B10G11R11_UFLOAT_PACK32", 122, 0x801c03c0, {{1, 0.5F, 2, 1}}},
        {"R8_SINT", 14, 0x7e, {.i = {126, 0, 0, 1}}},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        lathe_texel texel;
        uint32_t bits = 0, number = lathe_format_named(formats[i].name);
        assert_int_equal(number, formats[i].number);
        lathe_format_pack(number, &formats[i].texel, &bits);
        assert_int_equal(bits, formats[i].bits);
        lathe_format_unpack(number, &bits, &texel);
        for (unsigned k = 0; k < 4; k++)
            assert_true(lathe_format_is_integer(number)
                            ? texel.u[k] == formats[i].texel.u[k]
                            : fabsf(texel.f[k] - formats[i].texel.f[k]) < 1e-6F);
    }
}

static void every_srgb_code_has_its_value(void **state)
{
    (void)state;
    uint32_t format = lathe_format_named("R8_SRGB");
    for (unsigned code = 0; code <= UINT8_MAX; code++) {
        double x = code / 255.0;
        uint8_t byte = (uint8_t)code;
        lathe_texel texel;
        lathe_format_unpack(format, &byte, &texel);
        assert_true(texel.f[0] ==
                    (float)(x <= 0.04045 ? x / 12.92 : pow((x + 0.055) / 1.055, 2.4)));
        lathe_format_pack(format, &texel, &byte);
        assert_int_equal(byte, code);
    }
}

static void impossible_views_are_refused(void **state)
{
    (void)state;
    static const struct {
        lathe_image_view view;
        const char *message;
    } faults[] = {
        {{.image = {LATHE_IMAGE_2D, .format = 23}}, "this format"},
        {{.image = {LATHE_IMAGE_2D, RGBA32, .width = 16385}}, "at most 16384"},
        {{.image = {LATHE_IMAGE_CUBE, RGBA32, .width = 2, .height = 2}}, "fit its type"},
        {{.image = {LATHE_IMAGE_2D, RGBA32, 7, .levels = 4}}, "more levels"},
        {{.image = {LATHE_IMAGE_3D, RGBA32, .samples = 2}}, "multisample"},
        {{.image = {LATHE_IMAGE_2D, .format = RGBA32}, .first_layer = 1}, "that its image lacks"},
        {{.image = {LATHE_IMAGE_2D, RGBA32, .address = 16}}, "multiple of 256"},
    };
    lathe_simulator *simulator = lathe_simulator_create();
    lathe_descriptor descriptor;
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        assert_false(
            lathe_simulator_describe_image(simulator, "gfx1100", &faults[i].view, &descriptor));
        assert_contains(lathe_simulator_error(simulator), faults[i].message);
    }
    assert_false(lathe_simulator_describe_sampler(simulator, "gfx1", samplers, &descriptor));
    assert_contains(lathe_simulator_error(simulator), "no target gfx1");
    lathe_simulator_destroy(simulator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(images_give_vulkans_results, "gfx900"),
        cmocka_unit_test_prestate(images_give_vulkans_results, "gfx1030"),
        cmocka_unit_test_prestate(images_give_vulkans_results, "gfx1100"),
        cmocka_unit_test_prestate(images_give_vulkans_results, "gfx1200"),
        cmocka_unit_test(formats_convert_both_ways),
        cmocka_unit_test(every_srgb_code_has_its_value),
        cmocka_unit_test(impossible_views_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
