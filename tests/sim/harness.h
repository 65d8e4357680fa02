/* Builds kernels from assembly, and runs kernels that take an input and an output address. */
#ifndef TESTS_SIM_HARNESS_H
#define TESTS_SIM_HARNESS_H

#include "base/bits.h"
#include "isa/amd/isa.h"
#include "lathe/simulator.h"
#include "tools.h"

enum { ITEMS = 256, INPUT_WORDS = 16 * ITEMS, OUTPUT_WORDS = 64 * ITEMS };

extern uint32_t input[INPUT_WORDS], output[OUTPUT_WORDS];
extern const char *processor; /* what `assemble` targets */
extern lathe_dispatch_statistics last_statistics;

/* Clears the output, and fills in the object, the arguments and any zeros among the group counts.
 * Returns the error, or NULL. */
const char *simulate(File object, lathe_dispatch dispatch);

/* Edges of the integers and of all three sizes of float, ordinary floats, and noise. */
void randomise_input(void);

/* Compares a kernel with the function of the same name in a loaded library. Prints any fault. */
bool agrees_with_host(void *references, File object, const char *name, lathe_dispatch dispatch);

/* One kernel of 16 vector and 24 scalar registers, 256 bytes of LDS and 16 of scratch. Before
 * `body` it loads the input's address into s[4:5] and the output's into s[6:7]. `directives`, which
 * may be NULL, go into the kernel descriptor. */
File assemble(const char *body, unsigned wave_size, const char *directives);

/* Assembles, and runs one workgroup of two waves. */
const char *simulate_assembly(const char *body, unsigned wave_size, const char *directives);

void assert_success(const char *error);

/* The first place that holds these bytes. */
uint8_t *find_bytes(File file, const void *bytes, size_t size);

/* The first legal choice among a few operands, for an ALU opcode. */
AmdInstr any_instruction(AmdIsa isa, AmdOpcode opcode);

#endif
