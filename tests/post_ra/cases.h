/* Code as the allocator might leave it, and what a rule has to make of it.
 *
 * The code starts with small numbers in v1, v2 and s8 to s11, any bits in v3 and v4 (NaNs among
 * them), and zeros in v10, v11 and s20, which are its results. An instruction after `inserted` is
 * one that lowering added. `;` ends a line.
 */
#ifndef TESTS_POST_RA_CASES_H
#define TESTS_POST_RA_CASES_H

#include <stddef.h>

#include "base/switches.h"

typedef struct {
    const char *name;
    Switch rule;
    const char *before;
    const char *after;  /* a part of the new code; NULL if the rule must not fire */
    const char *target; /* NULL for gfx1100 */
    bool wave64;
} Case;

extern const Case cases[];
extern const unsigned case_count;

#endif
