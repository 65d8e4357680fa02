/* What a runtime does with the library: compile a module, fill its arguments, and launch it.
 * The simulator stands in for the GPU. Standard input is scale.comp as SPIR-V. */
#include <stdio.h>
#include <string.h>

#include <lathe/lathe.h>
#include <lathe/simulator.h>

enum { VALUE_COUNT = 100 };

static bool scale(lathe_simulator *device, const lathe_result *compiled, float *values,
                  float factor)
{
    const lathe_kernel *kernel = &compiled->kernel;
    lathe_buffer_argument buffer = {.size = VALUE_COUNT * sizeof *values};
    buffer.address = lathe_simulator_map(device, values, buffer.size);

    unsigned char arguments[kernel->argument_size];
    memcpy(arguments + kernel->bindings[0].offset, &buffer, sizeof buffer);
    memcpy(arguments + kernel->push_offset, &factor, sizeof factor);

    /* The last group runs past the buffer's end, where it changes nothing. */
    uint32_t width = kernel->workgroup_size[0];
    lathe_dispatch dispatch = {.object = compiled->output,
                               .object_size = compiled->output_size,
                               .groups = {(VALUE_COUNT + width - 1) / width, 1, 1},
                               .arguments = arguments,
                               .argument_size = sizeof arguments};
    return lathe_simulator_run(device, &dispatch, NULL);
}

int main(void)
{
    lathe_compiler *compiler = lathe_compiler_create();
    lathe_simulator *device = lathe_simulator_create();
    if (!compiler || !device)
        return 1;

    float values[VALUE_COUNT];
    for (int i = 0; i < VALUE_COUNT; i++)
        values[i] = (float)i;

    static char module[1 << 16];
    size_t size = fread(module, 1, sizeof module, stdin);
    lathe_options options = {.target = "gfx1100"};
    const lathe_result *compiled = lathe_compile(compiler, module, size, &options);
    bool done = compiled->status == LATHE_OK && scale(device, compiled, values, 1.5F);
    if (done)
        printf("%u instructions made %g of 99\n", compiled->statistics.instructions, values[99]);
    else
        fprintf(stderr, "%s\n", compiled->error ? compiled->error : lathe_simulator_error(device));

    lathe_simulator_destroy(device);
    lathe_compiler_destroy(compiler);
    return !done;
}
