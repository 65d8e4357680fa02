/* Disassembles objects, loads them into the simulator, and runs a little of them. An input is a
 * word that gives the size of the first object, then a kernel, or a vertex shader and a fragment
 * shader. */
#include "fuzz.h"

#include "lathe/draw.h"
#include "lathe/listing.h"
#include "lathe/simulator.h"

enum { STEPS = 300, SIDE = 4, ARGUMENTS = 256, R8G8B8A8_UNORM = 37, TRIANGLE_LIST = 3 };

/* It ends where its allocation does, so that a sanitizer sees any read past it. */
static void *copy_of(const uint8_t *data, size_t size)
{
    return memcpy(malloc(size + !size), data, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint32_t first_size;
    if (size < sizeof first_size)
        return 0;
    memcpy(&first_size, data, sizeof first_size);
    size -= sizeof first_size;
    first_size = first_size < size ? first_size : size;
    void *first = copy_of(data + sizeof first_size, first_size);

    static lathe_compiler *compiler;
    compiler = compiler ? compiler : lathe_compiler_create();
    require_output_or_refusal(lathe_disassemble(compiler, first, first_size, NULL));

    lathe_simulator *simulator = lathe_simulator_create();
    uint32_t memory[1024] = {0};
    uint64_t address = lathe_simulator_map(simulator, memory, sizeof memory);
    lathe_buffer_argument arguments[ARGUMENTS];
    for (size_t i = 0; i < ARGUMENTS; i++)
        arguments[i] = (lathe_buffer_argument){.address = address, .size = sizeof memory};

    bool ran;
    if (first_size == size) {
        lathe_dispatch dispatch = {.object = first,
                                   .object_size = size,
                                   .groups = {1, 1, 1},
                                   .arguments = arguments,
                                   .argument_size = sizeof arguments,
                                   .max_steps = STEPS};
        ran = lathe_simulator_run(simulator, &dispatch, NULL);
    } else {
        lathe_draw draw = {.vertex = {first, first_size, arguments, sizeof arguments},
                           .fragment = {data + sizeof first_size + first_size, size - first_size,
                                        arguments, sizeof arguments},
                           .topology = TRIANGLE_LIST,
                           .count = 3,
                           .width = SIDE,
                           .height = SIDE,
                           .colors[0].attachment = {.address = address, .format = R8G8B8A8_UNORM},
                           .max_steps = STEPS};
        ran = lathe_simulator_draw(simulator, &draw, NULL);
    }
    require(ran || *lathe_simulator_error(simulator), "a refusal without a cause");
    lathe_simulator_destroy(simulator);
    free(first);
    return 0;
}
