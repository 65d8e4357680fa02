/* The target-independent passes. */
#ifndef OPT_OPT_H
#define OPT_OPT_H

#include "ir/ir.h"

enum { OPT_LARGEST_PROMOTED = 16384 }; /* bytes of a private array that may become variables */

/* One sweep with every rule. At -O0 it only drops dead code and tidies control flow. */
void opt_combine(IrShader *shader);

/* Each of these does nothing when its switch is off. docs/passes.md describes them, in order. */
void opt_unroll(IrShader *shader);
void opt_promote_arrays(IrShader *shader);
void opt_uniform(IrShader *shader);
void opt_pack_shared(IrShader *shader);
void opt_memory(IrShader *shader);
void opt_vectorize(IrShader *shader);
/* Lowers what targets have no instruction for; legalise/legalise.c says what is left. */
void opt_legalise(IrShader *shader);
/* Folds nothing, so it may follow legalisation. Divergence must be analysed after it. */
void opt_motion(IrShader *shader);

#endif
