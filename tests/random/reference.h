/* The reference: the IR evaluator,
 * run over whole workgroups on IR that no rule or pass has seen. */
#ifndef RANDOM_REFERENCE_H
#define RANDOM_REFERENCE_H

#include "interface.h"
#include "ir/evaluate.h"

typedef struct {
    uint64_t bits;
    uint64_t unknown; /* the bits that a right compiler may give otherwise */
} Value;

/* values.c. Here `flush_denormals` has the sizes whose denormals may be flushed, or may not. */
Value evaluate_value(const IrFloatMode *mode, IrOp op, unsigned bits, unsigned source_bits,
                     const Value *sources);

/* reference.c */
IrShader *reference_read(Context *context, WordList module, uint32_t subgroup_size);

/* Changes the world as the shader does. Fails with LATHE_INVALID_INPUT if that is undefined: at a
 * race, a barrier that some miss, a wild address, a branch on an unknown value or an endless loop.
 */
void reference_run(const IrShader *shader, World *world);

#endif
