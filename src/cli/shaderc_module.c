/* The module's one exported symbol. It draws in the rest from shaderc's static libraries. */
#include "cli/shaderc_module.h"

#include <spirv-tools/libspirv.h>
#include <string.h>

static char *disassemble(const void *module, size_t size)
{
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_text text = NULL;
    spvBinaryToText(context, module, size / 4,
                    SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_NO_HEADER,
                    &text, NULL);
    char *copy = text ? strndup(text->str, text->length) : NULL;
    spvTextDestroy(text);
    spvContextDestroy(context);
    return copy;
}

#define DEFINE(name) .name = shaderc_##name,
const ShadercModule shaderc_module = {SHADERC_FUNCTIONS(DEFINE).disassemble = disassemble};
