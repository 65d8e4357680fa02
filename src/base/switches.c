#include "base/switches.h"

const char *const switch_names[SWITCH_COUNT] = {
#define SWITCH(id, name) name,
#include "base/switches.def"
#undef SWITCH
};
