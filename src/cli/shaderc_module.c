/* The module's one exported symbol. It draws in the rest from shaderc's static libraries. */
#include "cli/shaderc_module.h"

#define DEFINE(name) .name = shaderc_##name,
const ShadercModule shaderc_module = {SHADERC_FUNCTIONS(DEFINE)};
