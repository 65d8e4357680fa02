/* Checks software scoreboarding (SWSB): that code waits for every register that is still in use.
 *
 * The same rules follow a running thread, or every path through code that does not run.
 * Haswell tracks registers itself, unless an instruction tells it not to.
 */
#ifndef SIM_INTEL_SCOREBOARD_H
#define SIM_INTEL_SCOREBOARD_H

#include "sim/intel/footprint.h"

enum {
    PIPELINE_DEPTH = 10, /* ordered instructions, after which an earlier one has finished */
    CAUSE_SIZE = 160,
};

/* An instruction, and whether it may still read and write its registers. */
typedef struct {
    Access access;
    unsigned age;       /* the ordered instructions since */
    unsigned followers; /* the tokens of those that read their sources after it */
    bool is_reading, is_writing;
} Pending;

/* Starts as all zeros. */
typedef struct {
    Pending pending[PIPELINE_DEPTH + INTEL_TOKEN_COUNT]; /* a ring of the ordered, then by token */
    uint32_t unfinished;                                 /* a bit for each of those */
    unsigned next_ordered;
    RegisterBits uncleared, in_flight; /* Haswell's: after NoDDClr, and after a send or math */
} Scoreboard;

/* A jump takes long enough for the ordered instructions to finish. */
void scoreboard_jump(Scoreboard *scoreboard);

/* These two return false, with the cause, if a dependency is missing. */
bool scoreboard_issue(Scoreboard *scoreboard, const Access *access, char cause[CAUSE_SIZE]);

/* Follows immediate branches. `place` is set to the byte of the instruction that does not wait. */
bool scoreboard_check_paths(Context *context, const IntelInstr *code, size_t count, uint32_t *place,
                            char cause[CAUSE_SIZE]);

#endif
