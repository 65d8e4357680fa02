/* What a runtime does with the library: compile a module, pack its arguments, and launch it.
 * The simulator stands in for the GPU. Standard input is scale.comp as SPIR-V.
 *
 *     embed [TARGET] <scale.spv
 */
#include <stdio.h>
#include <stdlib.h>

#include <lathe/lathe.h>
#include <lathe/simulator.h>

enum { VALUE_COUNT = 100 };

static void require(bool holds, const char *error)
{
    if (!holds) {
        fprintf(stderr, "%s\n", error);
        exit(EXIT_FAILURE);
    }
}

static void scale(lathe_simulator *device, const lathe_result *compiled, float *values,
                  float factor)
{
    const lathe_kernel *kernel = &compiled->kernel;
    lathe_resource buffer = {.set = 0, .binding = 0, .size = VALUE_COUNT * sizeof *values};
    buffer.address = lathe_simulator_map(device, values, buffer.size);
    lathe_arguments given = {&buffer, 1, .push = &factor, .push_size = sizeof factor};
    unsigned char arguments[kernel->argument_size];
    require(lathe_pack_arguments(kernel, &given, arguments), given.error);

    /* The last group runs past the buffer's end, where it changes nothing. */
    uint32_t width = kernel->workgroup_size[0];
    lathe_dispatch dispatch = {.object = compiled->output,
                               .object_size = compiled->output_size,
                               .groups = {(VALUE_COUNT + width - 1) / width, 1, 1},
                               .arguments = arguments,
                               .argument_size = sizeof arguments};
    bool ran = lathe_simulator_run(device, &dispatch, NULL);
    require(ran, lathe_simulator_error(device));
}

int main(int count, char **words)
{
    lathe_compiler *compiler = lathe_compiler_create();
    lathe_simulator *device = lathe_simulator_create();
    require(compiler && device, "out of memory");

    static char module[1 << 16];
    size_t size = fread(module, 1, sizeof module, stdin);
    lathe_options options = {.target = count > 1 ? words[1] : "gfx1100"};
    const lathe_result *compiled = lathe_compile(compiler, module, size, &options);
    require(compiled->status == LATHE_OK, compiled->error);

    float values[VALUE_COUNT];
    for (int i = 0; i < VALUE_COUNT; i++)
        values[i] = (float)i;
    scale(device, compiled, values, 1.5F);
    printf("%u instructions made %g of 99\n", compiled->statistics.instructions, values[99]);

    lathe_simulator_destroy(device);
    lathe_compiler_destroy(compiler);
    return EXIT_SUCCESS;
}
