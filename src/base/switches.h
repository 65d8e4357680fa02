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

extern const char *const switch_names[SWITCH_COUNT];

static inline bool switch_is_rule(Switch which)
{
    static const bool is_rule[SWITCH_COUNT] = {
#define SWITCH(id, name) __builtin_strchr(name, '.') != 0,
#include "base/switches.def"
#undef SWITCH
    };
    return is_rule[which];
}

typedef struct {
    bool off[SWITCH_COUNT]; /* a rule is also off when its pass is; everything is off at -O0 */
    uint32_t fired[SWITCH_COUNT];
} Switches;

#endif
