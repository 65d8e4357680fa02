/* Which passes and rules may run in one compile, and how often each rewrote something. */
#ifndef BASE_SWITCHES_H
#define BASE_SWITCHES_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
#define SWITCH(id, name) SWITCH_##id,
#include "base/switches.def"
#undef SWITCH
    SWITCH_COUNT
} Switch;

typedef struct {
    bool off[SWITCH_COUNT]; /* a rule is also off when its pass is; everything is off at -O0 */
    uint32_t fired[SWITCH_COUNT];
} Switches;

#endif
