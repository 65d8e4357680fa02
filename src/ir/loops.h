/* What can be told of a loop from its tests. */
#ifndef IR_LOOPS_H
#define IR_LOOPS_H

#include "ir/rewrite.h"

/* An `if` that every repeat passes, and one of whose arms always leaves the loop. */
typedef struct {
    IrId branch;
    bool leaves_when; /* the value of its condition */
} IrLoopTest;

typedef struct {
    IrLoopTest items[4];
    unsigned count;
} IrLoopTests;

/* The first few, in order. */
IrLoopTests ir_find_loop_tests(const IrCode *code, IrId loop);

/* Bounds a phi of an old loop that the rewrite is entering, if it counts in steps. */
IrKnown ir_bound_induction(IrRewrite *rewrite, IrId loop, IrId id, const IrLoopTests *tests);

#endif
