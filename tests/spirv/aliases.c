/* Runs the module on standard input with one memory behind every binding and every pushed address,
 * which `lathe run` cannot arrange, and prints that memory. */
#include "lathe/lathe.h"
#include "lathe/simulator.h"

#include <stdio.h>
#include <string.h>

enum { MAX_BYTES = 1 << 14, WORDS = 6 };

static bool run(lathe_simulator *simulator, const lathe_result *result, uint32_t *memory)
{
    static char arguments[MAX_BYTES];
    const lathe_kernel *kernel = &result->kernel;
    lathe_buffer_argument buffer = {.size = WORDS * sizeof *memory};
    buffer.address = lathe_simulator_map(simulator, memory, buffer.size);
    for (size_t i = 0; i < kernel->binding_count; i++)
        memcpy(arguments + kernel->bindings[i].offset, &buffer, sizeof buffer);
    for (size_t at = 0; at < kernel->push_size; at += sizeof buffer.address)
        memcpy(arguments + kernel->push_offset + at, &buffer.address, sizeof buffer.address);
    lathe_dispatch dispatch = {.object = result->output,
                               .object_size = result->output_size,
                               .groups = {1, 1, 1},
                               .arguments = arguments,
                               .argument_size = kernel->argument_size};
    return lathe_simulator_run(simulator, &dispatch, NULL);
}

int main(void)
{
    static char module[MAX_BYTES];
    uint32_t memory[WORDS] = {10};
    size_t size = fread(module, 1, sizeof module, stdin);
    lathe_compiler *compiler = lathe_compiler_create();
    lathe_simulator *simulator = lathe_simulator_create();
    const lathe_result *result =
        lathe_compile(compiler, module, size, &(lathe_options){.target = "gfx1100"});
    if (result->status || !run(simulator, result, memory))
        puts(result->status ? result->error : lathe_simulator_error(simulator));
    for (unsigned i = 0; i < WORDS; i++)
        printf("%u\n", memory[i]);
    lathe_simulator_destroy(simulator);
    lathe_compiler_destroy(compiler);
    return 0;
}
