/* Finds what differs between the lanes of a subgroup, and sets two flags. A rewrite drops them,
 * and leaves the builder's estimate in IR_DIVERGENT.
 *
 * IR_DIVERGENT
 *   on a value: the lanes that compute it together may disagree.
 *   on an `if`: its condition is divergent.
 *   on a block or loop: lanes may wait at its end while others are still inside.
 *   on an exit: a divergent construct lies between it and its target.
 * IR_ESCAPES
 *   on a uniform value or a boolean: it is used after the end of a divergent construct that holds
 *   it. Lanes may have computed it at different times, so each must keep its own copy, and those
 *   uses are divergent.
 */
#ifndef IR_DIVERGENCE_H
#define IR_DIVERGENCE_H

#include "ir/ir.h"

/* Returns, by id, the end of the innermost divergent construct from which the value could escape,
 * or UINT32_MAX. A use after that place is one that escapes. */
const IrId *ir_analyse_divergence(IrShader *shader);

/* Whether all lanes agree on the value, wherever it is used. */
static inline bool ir_is_uniform(const IrCode *code, IrRef ref)
{
    return !(code->instrs.items[ir_id(ref)].flags & (IR_DIVERGENT | IR_ESCAPES));
}

#endif
