/* What the files that read control flow share.
 *
 * While a construct is open, the block where it ends is a join. A branch to the innermost join, the
 * `stop`, runs into the construct's end; a branch to any other exits an IR block or loop.
 */
#ifndef SPIRV_FLOW_H
#define SPIRV_FLOW_H

#include "spirv/reader.h"

#define NO_LABEL UINT32_MAX

struct Join {
    Block *block;
    Join *outer; /* an older join at the same block */
    IrLabel label;
    uint32_t dominator; /* of all edges so far */
    uint32_t trail_mark;
};

/* ---- joins.c ---- */

void flow_resume_at(Reader *r, uint32_t place);
void flow_enter_new_place(Reader *r);
void flow_bind_join(Reader *r, Join *join, Block *block, IrLabel label);
/* Gives the block at which to go on, if control can come there. */
Block *flow_unbind_join(Reader *r, const Join *join);
Block *flow_close_join(Reader *r, const Join *join);
void flow_arrive(Reader *r, Join *join, const Block *stop);
/* Of the two ways out of a branch with no merge, the one that is not taken as an exit. */
unsigned flow_staying_way(const Block *block, const Block *stop);
/* Opens an IR block only if some branch will have to exit it. */
void flow_label_join(Reader *r, Join *join, Block *const *arms, unsigned arm_count);
/* Lists in `region`, and marks, the blocks that can be reached without passing a join. */
void flow_find_region(Reader *r, Block *start);
void flow_write_variables(Reader *r, IrVariable first, const Type *type, unsigned index);
void flow_read_variables(Reader *r, IrVariable first, const Type *type);
void flow_forget_variables(Reader *r, IrVariable first, IrVariable end);
Block *flow_take_edge(Reader *r, const Block *from, Block *to);
void flow_read_phis(Reader *r, const Block *block);

/* ---- switch.c ---- */

Block *flow_read_switch(Reader *r, const Block *header);

/* ---- flow.c ---- */

/* Reads one way out of a block, and leaves the reader at that block's end again. */
void flow_read_arm(Reader *r, const Block *from, Block *to, const Block *stop);
/* Reads from `block` until control reaches a join. Only at `stop` does it stay reachable. */
void flow_walk(Reader *r, Block *block, const Block *stop);

#endif
