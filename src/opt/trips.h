/* Counts a loop's repeats by running, on ranges of values, only what its tests depend on. */
#ifndef OPT_TRIPS_H
#define OPT_TRIPS_H

#include "ir/loops.h"

typedef struct {
    IrLoopTest test;  /* no branch if the count is unknown */
    uint32_t most;    /* the test surely leaves after this many repeats */
    uint32_t certain; /* and surely stays this many times first */
} Trips;

/* Gives up past `limit` repeats. With a rewrite that has reached the loop, it uses the new values
 * of what comes before. */
Trips opt_count_trips(const IrShader *shader, IrRewrite *rewrite, IrId loop, uint32_t limit);

#endif
