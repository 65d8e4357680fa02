/* Structured control flow, for the selectors of both generations. */
#ifndef INTEL_FLOW_H
#define INTEL_FLOW_H

#include "intel/operands.h"

/* What control flow asks of a selector. */
typedef struct {
    /* Leaves a boolean in a flag, for a branch. */
    IntelGuard (*test)(void *selector, IrRef condition);
    /* The temporaries that an edge brings to a phi, and those that the phi then has. */
    void (*bring)(void *selector, const IrInstr *phi, IrRef source, MirTemp *temps);
    void (*define)(void *selector, IrId phi, const MirTemp *temps);
    /* Each channel's goal is the depth of a construct. These touch no
     * temporary, as they run for channels that are on their way along an edge. */
    void (*set_goal)(void *selector, uint32_t depth, IntelGuard guard);
    IntelGuard (*test_goal_below)(void *selector, uint32_t depth);
} IntelFlowHooks;

typedef struct OpenConstruct OpenConstruct;

typedef struct {
    IntelProgram *program;
    const IntelFlowHooks *hooks;
    void *selector;
    const IrInstr *instrs;
    const uint32_t *uses;
    Mir *mir;
    IrId id; /* the instruction at hand */
    LIST(OpenConstruct) open;
    WordList edge_values;
    const bool *is_passed; /* ir/exits.h */
    uint32_t early_label;  /* where the channels wait that have left early, or 0 */
    bool reachable;
} IntelFlow;

/* Starts the machine IR, with room for `expected` bundles, and lays out the arguments. */
IntelFlow intel_begin_flow(IntelProgram *program, const IntelFlowHooks *hooks, void *selector,
                           uint32_t expected);
/* Returns the last id that it dealt with. */
IrId intel_select_control(IntelFlow *s, IrId id);
/* Outside all constructs: channels whose values no longer matter skip to where they rejoin. */
void intel_leave_early(IntelFlow *s, IntelGuard leaving);
void intel_rejoin(IntelFlow *s);

#endif
