/* GLSL, HLSL and SPIR-V assembly, through shaderc. */
#include "cli/source.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/includes.h"
#include "cli/shaderc_module.h"

/* glslang makes HLSL's buffers in a way that later versions of SPIR-V forbid. */
enum { HLSL_VULKAN_MINOR = 1 };

typedef struct {
    Language language;
    lathe_stage stage;
    bool has_stage, with_lines;
    uint32_t vulkan_minor;
} Translation;

/* Written once. All threads share the compiler, whose tables of built-ins are slow to make. */
static const ShadercModule *shaderc;
static shaderc_compiler_t shared_compiler;
static char *load_error;

static void load_shaderc(void)
{
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0) {
        load_error = format_string("cannot find the program's folder: %m");
        return;
    }
    char *path = path_beside(program, "lathe-shaderc.so");
    void *module = dlopen(path, RTLD_LAZY);
    free(path);
    shaderc = module ? dlsym(module, "shaderc_module") : NULL;
    if (shaderc)
        shared_compiler = allocated(shaderc->compiler_initialize());
    else
        load_error = format_string("%s", dlerror());
}

static bool has_shaderc(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_shaderc);
    return !load_error;
}

/* ---- Translating ---- */

static void release_result(void *result)
{
    shaderc->result_release(result);
}

static void define_macros(shaderc_compile_options_t options, const Words *defines)
{
    for (size_t i = 0; i < defines->count; i++) {
        const char *name = defines->items[i], *equals = strchr(name, '=');
        const char *value = equals ? equals + 1 : "1";
        shaderc->compile_options_add_macro_definition(options, name, strcspn(name, "="), value,
                                                      strlen(value));
    }
}

static shaderc_compile_options_t make_options(Job *job, Translation how)
{
    static const shaderc_env_version versions[NEWEST_VULKAN_MINOR + 1] = {
        shaderc_env_version_vulkan_1_0, shaderc_env_version_vulkan_1_1,
        shaderc_env_version_vulkan_1_2, shaderc_env_version_vulkan_1_3};
    shaderc_compile_options_t options = allocated(shaderc->compile_options_initialize());
    shaderc->compile_options_set_target_env(options, shaderc_target_env_vulkan,
                                            versions[how.vulkan_minor]);
    if (how.language != LANGUAGE_HLSL)
        shaderc->compile_options_set_suppress_warnings(options);
    shaderc->compile_options_set_include_callbacks(options, include_open, include_close, job);
    define_macros(options, &job->options->defines);
    if (how.with_lines)
        shaderc->compile_options_set_generate_debug_info(options);
    if (how.language == LANGUAGE_HLSL) {
        shaderc->compile_options_set_source_language(options, shaderc_source_language_hlsl);
        shaderc->compile_options_set_auto_bind_uniforms(options, true);
        shaderc->compile_options_set_auto_map_locations(options, true);
    }
    return options;
}

static const char *entry_of(const Job *job, Translation how)
{
    const char *entry = job->options->compile.entry;
    return entry && how.language == LANGUAGE_HLSL ? entry : "main";
}

static shaderc_compilation_result_t call_shaderc(Job *job, Bytes text, Translation how)
{
    static const shaderc_shader_kind kinds[] = {[LATHE_STAGE_COMPUTE] = shaderc_compute_shader,
                                                [LATHE_STAGE_VERTEX] = shaderc_vertex_shader,
                                                [LATHE_STAGE_FRAGMENT] = shaderc_fragment_shader};
    shaderc_compile_options_t options = make_options(job, how);
    shaderc_compilation_result_t result =
        how.language == LANGUAGE_SPIRV_ASSEMBLY
            ? shaderc->assemble_into_spv(shared_compiler, text.data, text.size, options)
            : shaderc->compile_into_spv(shared_compiler, text.data, text.size,
                                        how.has_stage ? kinds[how.stage]
                                                      : shaderc_glsl_infer_from_source,
                                        job->path, entry_of(job, how), options);
    shaderc->compile_options_release(options);
    return job_hold(job, result, release_result);
}

static _Noreturn void fail_with(Job *job, const char *diagnostics, Language language)
{
    size_t length = strlen(diagnostics);
    while (length && diagnostics[length - 1] == '\n')
        length--;
    const char *message = job_hold(job, strndup(diagnostics, length), free);
    if (take_prefix(&message, "shaderc: "))
        job_fail(job, "%s", message);
    if (language != LANGUAGE_SPIRV_ASSEMBLY)
        job_fail_verbatim(job, message);

    /* The assembler writes "LINE:COLUMN: cause". */
    uint32_t column;
    if (take_number(&message, UINT32_MAX, &job->line) && take_character(&message, ':') &&
        take_number(&message, UINT32_MAX, &column))
        message += strspn(message, ": ");
    job_fail(job, "%s", message);
}

static Bytes translate(Job *job, Bytes text, Translation how)
{
    if (how.language == LANGUAGE_SPIRV)
        return text;
    if (!has_shaderc())
        job_fail(job, "source text needs shaderc: %s", load_error);
    shaderc_compilation_result_t result = call_shaderc(job, text, how);
    shaderc_compilation_status status = shaderc->result_get_compilation_status(result);
    if (status == shaderc_compilation_status_invalid_stage)
        job_fail(job, "the stage is not known: give --stage, or a name such as NAME.comp%s",
                 how.language == LANGUAGE_HLSL ? ".hlsl" : "");
    const char *messages = shaderc->result_get_error_message(result);
    /* glslang words this as a warning. */
    if (strstr(messages, "Entry point not found"))
        job_fail(job, "the source has no function '%s': name the entry point with --entry",
                 entry_of(job, how));
    if (status != shaderc_compilation_status_success)
        fail_with(job, messages, how.language);
    return (Bytes){(char *)shaderc->result_get_bytes(result), shaderc->result_get_length(result)};
}

Bytes source_translate(Job *job, Bytes text, Language language, lathe_stage stage,
                       uint32_t vulkan_minor)
{
    return translate(job, text, (Translation){language, stage, true, false, vulkan_minor});
}

/* ---- The job's input ---- */

static const char *const stage_extensions[] = {".comp", ".vert", ".frag"};
static const char *const short_extensions[] = {".cs", ".vs", ".ps"}; /* only before another */

/* `extensions` are by stage. */
static bool stage_from_name(const char *path, const char *const extensions[STAGE_COUNT],
                            lathe_stage *stage)
{
    for (lathe_stage each = LATHE_STAGE_COMPUTE; each <= LATHE_STAGE_FRAGMENT; each++)
        if (strcasecmp(path_extension(path), extensions[each]) == 0) {
            *stage = each;
            return true;
        }
    return false;
}

static Language language_from_name(const char *path)
{
    static const char *const extensions[] = {[LANGUAGE_GLSL] = ".glsl",
                                             [LANGUAGE_HLSL] = ".hlsl",
                                             [LANGUAGE_SPIRV_ASSEMBLY] = ".spvasm"};
    for (Language language = 0; language < COUNT(extensions); language++)
        if (strcasecmp(path_extension(path), extensions[language]) == 0)
            return language;
    return stage_from_name(path, stage_extensions, &(lathe_stage){0}) ? LANGUAGE_GLSL
                                                                      : LANGUAGE_SPIRV;
}

static Bytes translate_input(Job *job, bool with_lines)
{
    const Options *options = job->options;
    Bytes text = job->input.files->text;
    Translation how = {job->input.language, options->stage, options->has_stage, with_lines,
                       job->input.language == LANGUAGE_HLSL ? HLSL_VULKAN_MINOR
                                                            : NEWEST_VULKAN_MINOR};
    char *stem = job_hold(job, strndup(job->path, path_extension(job->path) - job->path), free);
    how.has_stage = how.has_stage || stage_from_name(job->path, stage_extensions, &how.stage) ||
                    stage_from_name(stem, stage_extensions, &how.stage) ||
                    stage_from_name(stem, short_extensions, &how.stage);
    if (!how.has_stage && how.language == LANGUAGE_HLSL && strcasestr(text.data, "[numthreads")) {
        how.has_stage = true;
        how.stage = LATHE_STAGE_COMPUTE;
    }
    return translate(job, text, how);
}

Bytes source_load(Job *job)
{
    const Options *options = job->options;
    if (!include_read(job, job->path))
        job_fail(job, "cannot read the file: %m");
    job->input.language = options->has_language ? options->language : language_from_name(job->path);
    return job->input.module =
               translate_input(job, options->compile.with_listing || options->keeps_debug);
}

Bytes source_reload_with_lines(Job *job)
{
    bool is_source = job->input.module.data && job->input.language <= LANGUAGE_HLSL;
    return is_source ? translate_input(job, true) : (Bytes){0};
}

/* SPIRV-Tools refuses a whole module for a source language newer than itself, like Slang. */
static Bytes with_known_language(Job *job, Bytes module)
{
    uint32_t *words = memcpy(job_allocate(job, module.size, 1), module.data, module.size);
    for (size_t at = SPIRV_HEADER_WORDS, length = 1; at + 1 < module.size / 4 && length;
         at += length) {
        length = words[0] == SpvMagicNumber ? words[at] >> SpvWordCountShift : 0;
        if (length > 1 && (words[at] & SpvOpCodeMask) == SpvOpSource &&
            words[at + 1] > SpvSourceLanguageHLSL)
            words[at + 1] = SpvSourceLanguageUnknown;
    }
    return (Bytes){(char *)words, module.size};
}

const char *source_as_assembly(Job *job)
{
    if (job->input.language == LANGUAGE_SPIRV_ASSEMBLY)
        return job->input.files->text.data;
    Bytes module = with_known_language(job, job->input.module);
    char *text = has_shaderc() ? shaderc->disassemble(module.data, module.size) : NULL;
    return text ? job_hold(job, text, free) : NULL;
}
