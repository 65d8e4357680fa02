/* The part of shaderc that the program uses, in a shared object that lies beside it.
 *
 * Loading shaderc takes longer than most compiles, so that waits until a source needs it. Debian
 * 12's own libshaderc.so lacks glslang's symbols and cannot be loaded, hence a module of our own.
 */
#ifndef CLI_SHADERC_MODULE_H
#define CLI_SHADERC_MODULE_H

#include <shaderc/shaderc.h>

#define SHADERC_FUNCTIONS(X)                   \
    X(assemble_into_spv)                       \
    X(compile_into_spv)                        \
    X(compile_options_add_macro_definition)    \
    X(compile_options_initialize)              \
    X(compile_options_release)                 \
    X(compile_options_set_auto_bind_uniforms)  \
    X(compile_options_set_auto_map_locations)  \
    X(compile_options_set_generate_debug_info) \
    X(compile_options_set_include_callbacks)   \
    X(compile_options_set_source_language)     \
    X(compile_options_set_suppress_warnings)   \
    X(compile_options_set_target_env)          \
    X(compiler_initialize)                     \
    X(result_get_bytes)                        \
    X(result_get_compilation_status)           \
    X(result_get_error_message)                \
    X(result_get_length)                       \
    X(result_release)

typedef struct {
#define DECLARE(name) __typeof__(shaderc_##name) *(name);
    SHADERC_FUNCTIONS(DECLARE)
#undef DECLARE
    /* SPIR-V assembly, which the caller frees; NULL for a module that SPIRV-Tools cannot read. */
    char *(*disassemble)(const void *module, size_t size);
} ShadercModule;

extern const ShadercModule shaderc_module;

#endif
