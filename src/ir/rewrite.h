/* The frame of every IR pass: builds the shader's code again, leaving out what is dead and the arms
 * that constant conditions rule out. Everything goes through the builder, so the consequences of a
 * pass's changes are folded in the same sweep.
 *
 * A pass puts an IrRewrite first in its own state, and sets the hooks that it needs.
 */
#ifndef IR_REWRITE_H
#define IR_REWRITE_H

#include "ir/builder.h"

typedef struct IrRewrite IrRewrite;

/* A boolean whose truth the way here has settled. `map` holds that truth until the way ends. */
typedef struct {
    IrId old;
    IrRef value; /* what `map` held */
    bool truth;
} IrAssumption;

struct IrRewrite {
    IrBuilder b;
    IrCode old;
    uint32_t *uses; /* uses.h */
    IrRef *map;     /* by old id: the new value. The entries of control markers are private */
    LIST(IrAssumption) assumptions;

    /* Builds a live instruction, other than control or a phi. The default is ir_rewrite_copy. */
    IrRef (*visit)(IrRewrite *rewrite, IrId id);
    /* Offered each live loop. Returns true if it built all of it, the phis after its end too. */
    bool (*replace_loop)(IrRewrite *rewrite, IrId loop);
    /* Called once a loop's phis are built, when a pass may ir_carry variables of its own. */
    void (*enter_loop)(IrRewrite *rewrite, IrId loop);
    /* Called before each exit, with the old construct that it leaves. */
    void (*leave)(IrRewrite *rewrite, IrId target);
    /* Gives a live phi its value on an edge. The default is ir_rewrite_phi_source. */
    IrRef (*phi_source)(IrRewrite *rewrite, IrId phi, uint32_t edge);

    IrRef (*plain_visit)(IrRewrite *rewrite, IrId id); /* while `visit` also carries origins */
};

/* Counts uses and clears the hooks. The old code may be analysed between the two calls. */
void ir_rewrite_begin(IrRewrite *rewrite, IrShader *shader);
void ir_rewrite_run(IrRewrite *rewrite);

static inline const IrInstr *ir_old(const IrRewrite *rewrite, IrId id)
{
    return &rewrite->old.instrs.items[id];
}

/* The new value for `components` lanes of an old reference. */
IrRef ir_rewrite_source(IrRewrite *rewrite, IrRef old, unsigned components);
/* An old instruction with new sources, ready for ir_emit. */
IrInstr ir_rewrite_instr(IrRewrite *rewrite, IrId id);
IrRef ir_rewrite_copy(IrRewrite *rewrite, IrId id);
IrRef ir_rewrite_phi_source(IrRewrite *rewrite, IrId phi, uint32_t edge);

/* ---- For a pass that builds a loop itself ---- */

/* Builds whole constructs and instructions from `first` up to `end`,
 * or until nothing is reachable. */
void ir_rewrite_range(IrRewrite *rewrite, IrId first, IrId end);
/* Builds a loop as a loop. `body`, unless NULL, stands in for ir_rewrite_range on what it holds. */
void ir_rewrite_loop(IrRewrite *rewrite, IrId start, void (*body)(IrRewrite *rewrite, IrId start));
/* Sends the exits of an old block or loop to an open new one. */
void ir_rewrite_open(IrRewrite *rewrite, IrId start, IrLabel label);
/* Ends the new one, and builds the phis that follow the old one's end. */
void ir_rewrite_close(IrRewrite *rewrite, IrId start);

#endif
