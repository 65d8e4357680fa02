/* The dominator tree, with one node per instruction. An `else` or `end` stands for the place just
 * after it. */
#ifndef IR_DOMINANCE_H
#define IR_DOMINANCE_H

#include "ir/ir.h"

/* By id: the subtree takes the numbers from `first` up to `first + size` in a walk of the tree. */
typedef struct {
    uint32_t first, size;
} IrSubtree;

const IrSubtree *ir_find_dominance(const IrShader *shader);

/* Whether every way to `later` passes `earlier`, or they are the same. */
static inline bool ir_dominates(const IrSubtree *tree, IrId earlier, IrId later)
{
    return tree[later].first - tree[earlier].first < tree[earlier].size;
}

#endif
