/* Builds vertex and fragment objects from LLVM IR or assembly, and draws with them. */
#ifndef TESTS_SIM_STAGES_H
#define TESTS_SIM_STAGES_H

#include "harness.h"
#include "lathe/draw.h"

enum { SIDE = 16, MAX_SAMPLES = 4, RGBA32 = 109, D32 = 126 };

/* Colour, then depth, by row, column and sample; a draw with one sample has rows of that length. */
extern float colours[SIDE * SIDE * MAX_SAMPLES][4], depths[SIDE * SIDE * MAX_SAMPLES];

/* What a test sets of a stage's registers. It has 64 lanes and 32 vector registers. */
typedef struct {
    bool is_vertex;
    uint32_t stages, position_format, vertex_outputs;
    uint32_t inputs, input_control, barycentrics, colour_formats, depth_format, depth_control;
} StageState;

/* The arguments' address is in the first two user registers, and the attribute ring follows. */
File assemble_stage(const char *body, StageState state);
File compile_stage(const char *llvm_ir, StageState state);

/* Fills in the objects, the framebuffer and the first colour's attachment; depth is attached if it
 * has a comparison. Returns the error, or NULL. */
const char *simulate_draw(File vertex, File fragment, lathe_draw draw);

static inline unsigned generation(void)
{
    return 10U + (unsigned)(processor[4] - '0');
}

#endif
