/* Machine code instruction by instruction, for tools that show it.
 *
 * Ask for it with `with_listing`, or disassemble an object.
 */
#ifndef LATHE_LISTING_H
#define LATHE_LISTING_H

#include "lathe.h"

#ifdef __cplusplus
extern "C" {
#endif

#define LATHE_NO_BRANCH UINT32_MAX

typedef struct {
    const char *text;
    const char *symbol, *label; /* of a function that starts here, and of a branch's target */
    uint32_t offset, size;      /* in bytes, within its function */
    uint32_t branch;            /* the index of the instruction that it may jump to */
    bool runs_on;               /* the next instruction may follow it */
    uint32_t loop_depth;

    /* A disassembly has none of the rest. */
    lathe_place place;
    /* The registers that live values need here, spilled ones too. */
    uint32_t live_vectors, live_scalars;
} lathe_instruction;

/* A file that the module's debug information names. */
typedef struct {
    const char *name;
    const char *text; /* NULL unless the module holds it */
} lathe_source;

/* The size of the IR after a pass. */
typedef struct {
    const char *pass;
    uint32_t instructions;
} lathe_step;

/* How many waves on a SIMD, or threads on an execution unit, one resource leaves room for. The
 * least of them is the occupancy. */
typedef struct {
    const char *resource;
    uint32_t waves;
} lathe_limit;

struct lathe_listing {
    const char *target;
    const lathe_instruction *instructions;
    size_t instruction_count;
    const lathe_source *sources;
    size_t source_count;
    const lathe_step *steps;
    size_t step_count;
    const lathe_limit *limits;
    size_t limit_count;
    /* Item n is the most vector registers that leave room for n + 1 waves. Beyond the first,
     * values are spilled. */
    const uint32_t *register_budgets;
    size_t register_budget_count;
};

/* Gives the listing and the assembly text of all the code in an object from any compiler: an AMD
 * code object or a bundle of them, or an Intel binary. `options` may be NULL. Its target chooses
 * from a bundle, and makes anything that is no object count as raw machine code. Its subgroup size
 * serves where the object states none. */
const lathe_result *lathe_disassemble(lathe_compiler *compiler, const void *object, size_t size,
                                      const lathe_options *options);

#ifdef __cplusplus
}
#endif

#endif
