/* Gen12LP code before and after `cmod`, in iga's syntax with `;` between instructions.
 *
 * Eight channels and whole regions go without saying. r2 and r3 run through pairs of edge values,
 * and r4 is never zero. r10 to r19 are temporaries, and r7 is a staging register. The results are
 * r10, r23, f0.0 and f0.1.
 */
#ifndef TESTS_CMOD_CASES_H
#define TESTS_CMOD_CASES_H

#include "base/switches.h"

typedef struct {
    const char *name;
    Switch rule; /* SWITCH_CMOD if none may fire */
    const char *before;
    /* If none may fire, what a careless pass would make: it must give other results. NULL where
     * only hardware could show the difference. */
    const char *after;
    bool keeps_denormals;
} CmodCase;

extern const CmodCase cmod_cases[];
extern const unsigned cmod_case_count;

#endif
