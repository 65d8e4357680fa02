/* What the building of control flow asks of the builder's variables. */
#ifndef IR_VARIABLES_H
#define IR_VARIABLES_H

#include "ir/builder.h"

struct IrOpenConstruct {
    IrId start;
    uint32_t serial;
    uint32_t trail_mark;
    uint32_t numbered_mark; /* the values that will not dominate what follows the end */
    uint32_t last_edge, edge_count;
    IrId last_exit;
    bool closed_early;    /* an `if` whose first arm exits: the second arm simply follows it */
    bool exit_ends_an_if; /* the last exit closes the first arm of an `if` directly in here */
};

/* Gives the variables the values that they had when the log had `mark` entries. */
void ir_undo_writes(IrBuilder *b, uint32_t mark);
/* Records their values on an edge from here to the construct's end. */
void ir_add_edge(IrBuilder *b, IrOpenConstruct *target);
/* The most variables that any one of those edges has changed. */
uint32_t ir_most_changes(const IrBuilder *b, const IrOpenConstruct *construct);
/* Gives each its value after the construct: a phi, or a select on `flattened`. */
void ir_merge_edges(IrBuilder *b, const IrOpenConstruct *construct, IrRef flattened);
/* At a loop's end, gives its phis their second sources. */
void ir_repeat_phis(IrBuilder *b, const IrOpenConstruct *construct);

#endif
