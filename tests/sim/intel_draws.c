/* A draw on Gen12LP is set up from its objects alone: each wrong command must stop it. */
#include <stdlib.h>

#include "base/elf_reader.h"
#include "isa/intel/commands.h"
#include "lathe/draw.h"
#include "lathe/lathe.h"
#include "tools.h"

enum { VERTEX, FRAGMENT, SIDE = 4, TRIANGLES = 3, RGBA32 = 109 };

static File objects[2];
static lathe_simulator *simulator;
static float picture[SIDE][SIDE][4];
static uint64_t picture_address;

static int compile_stages(void **state)
{
    static const char *const paths[] = {"wall.vert.spv", "wall.frag.spv"};
    lathe_compiler *compiler = lathe_compiler_create();
    (void)state;
    for (unsigned i = 0; i < 2; i++) {
        File module = read_file(paths[i]);
        const lathe_result *result =
            lathe_compile(compiler, module.bytes, module.size, &(lathe_options){.target = "tgl"});
        assert_int_equal(result->status, LATHE_OK);
        objects[i] = (File){malloc(result->output_size), result->output_size};
        memcpy(objects[i].bytes, result->output, result->output_size);
        free(module.bytes);
    }
    lathe_compiler_destroy(compiler);
    simulator = lathe_simulator_create();
    picture_address = lathe_simulator_map(simulator, picture, sizeof picture);
    return 0;
}

static int release(void **state)
{
    (void)state;
    free(objects[VERTEX].bytes);
    free(objects[FRAGMENT].bytes);
    lathe_simulator_destroy(simulator);
    return 0;
}

static bool draw(void)
{
    static const float arguments[4] = {7};
    lathe_draw call = {
        .vertex = {objects[VERTEX].bytes, objects[VERTEX].size, arguments, sizeof arguments},
        .fragment = {objects[FRAGMENT].bytes, objects[FRAGMENT].size, NULL, 0},
        .topology = TRIANGLES,
        .count = 3,
        .width = SIDE,
        .height = SIDE,
        .colors = {{.attachment = {.address = picture_address, .format = RGBA32}}},
        .max_steps = 1000};
    memset(picture, 0, sizeof picture);
    return lathe_simulator_draw(simulator, &call, NULL);
}

static uint32_t *find_command(unsigned stage, IntelCommand command)
{
    Context context = {0};
    ElfReader object =
        elf_open(&context, (Slice){(char *)objects[stage].bytes, objects[stage].size});
    uint32_t *words = (uint32_t *)elf_find_section(&object, INTEL_COMMANDS_SECTION).data;
    while (bit_field(*words, 16, 8) != command)
        words += intel_command_dwords(*words);
    return words;
}

static void draws_the_wall(void **state)
{
    (void)state;
    assert_true(draw());
    assert_memory_equal(picture[1][0], ((float[4]){0}), sizeof picture[0][0]);
    assert_memory_equal(picture[1][2], ((float[]){0.3125F, 0.1875F, 7, 1}), sizeof picture[0][0]);
}

static void stops_at_wrong_commands(void **state)
{
    static const struct {
        unsigned stage;
        IntelField field;
        uint32_t value;
        const char *message;
    } cases[] = {
        {VERTEX, INTEL_VS_IS_SIMD8, 0, "does not enable SIMD8 threads"},
        {VERTEX, INTEL_VS_FIRST_REGISTER, 1, "overwrites the handles"},
        {VERTEX, INTEL_VS_READ_LENGTH, 15, "reads beyond a URB entry"},
        {VERTEX, INTEL_URB_ENTRY_SIZE, 0, "reaches beyond the 16 dwords of a URB entry"},
        {VERTEX, INTEL_ELEMENT_IS_VALID, 0, "vertex element 0 is not valid"},
        {VERTEX, INTEL_PACKED_COMPONENTS, 0, "the vertex elements are empty"},
        {VERTEX, INTEL_GENERATED_ID, INTEL_GENERATED_IS_ON | 1, "goes to no vertex element"},
        {VERTEX, INTEL_VS_PUSH_LENGTH, 64, "pushes more than 64 registers"},
        {VERTEX, INTEL_CLIP_IGNORES_LAYER, 0, "without a valid header"},
        {FRAGMENT, INTEL_PS_WIDTHS, 3, "enable one width"},
        {FRAGMENT, INTEL_PS_WIDTHS, 1, "not for threads of 8 lanes"},
        {FRAGMENT, INTEL_PS_FIRST_REGISTER, 2, "within the pixels' own data"},
        {FRAGMENT, INTEL_PS_FIRST_REGISTER, 127, "does not fit in the registers"},
        {FRAGMENT, INTEL_PS_PUSHES, 1, "enable push constants if and only if"},
        {FRAGMENT, INTEL_PS_HAS_ATTRIBUTES, 0, "enable attributes if and only if"},
        {FRAGMENT, INTEL_PS_KILLS, 0, "discards a pixel"},
        {FRAGMENT, INTEL_PS_WRITES_DEPTH, 1, "takes 10 registers"},
        {FRAGMENT, INTEL_PS_OFFSET_SITE, INTEL_SITE_SAMPLE, "run for each sample"},
        {FRAGMENT, INTEL_CLIP_HAS_LINEAR_WEIGHTS, 0, "barycentrics without perspective"},
        {FRAGMENT, INTEL_SBE_FORCES_READ, 0, "force a read"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint32_t *command = find_command(cases[i].stage, intel_command_of(cases[i].field));
        unsigned bit = intel_field_bit(cases[i].field, 0);
        uint32_t change = (intel_get_field(command, cases[i].field, 0) ^ cases[i].value)
                          << bit % 32;
        command[bit / 32] ^= change;
        if (draw())
            fail_msg("nothing stops the draw that should: %s", cases[i].message);
        assert_contains(lathe_simulator_error(simulator), cases[i].message);
        command[bit / 32] ^= change;
    }
}

/* Under the sanitizers, this shows that nothing in an object is trusted. */
static void survives_damaged_objects(void **state)
{
    unsigned stopped = 0;
    (void)state;
    for (unsigned round = 0; round < 4000; round++) {
        File *object = &objects[round % 2];
        uint8_t *byte = object->bytes + random_word() % object->size;
        uint8_t kept = *byte;
        *byte ^= 1U << random_word() % 8;
        stopped += !draw();
        *byte = kept;
    }
    assert_in_range(stopped, 400, 3600);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(draws_the_wall),
                                       cmocka_unit_test(stops_at_wrong_commands),
                                       cmocka_unit_test(survives_damaged_objects)};
    return cmocka_run_group_tests(tests, compile_stages, release);
}
