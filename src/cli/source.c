/* GLSL and SPIR-V assembly, through shaderc. */
#include "cli/source.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/shaderc_module.h"

enum { MAX_INCLUDE_DEPTH = 64 };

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

/* Looks beside the including file. To shaderc, a result without a name is an error's text. */
static shaderc_include_result *open_include(void *user, const char *name, int type,
                                            const char *includer, size_t depth)
{
    (void)type;
    Job *job = user;
    char *path = job_hold(job, path_beside(includer, name), free);
    Bytes text = depth <= MAX_INCLUDE_DEPTH ? job_try_read(job, path) : (Bytes){0};
    shaderc_include_result *result = job_allocate(job, 1, sizeof *result);
    if (text.data) {
        text = without_byte_order_mark(text);
        *result = (shaderc_include_result){path, strlen(path), text.data, text.size, NULL};
    } else {
        const char *cause = depth > MAX_INCLUDE_DEPTH ? "nested too deeply" : strerror(errno);
        *result = (shaderc_include_result){"", 0, cause, strlen(cause), NULL};
    }
    return result;
}

static void leave_include_to_job(void *user, shaderc_include_result *result)
{
    (void)user;
    (void)result;
}

static void release_result(void *result)
{
    shaderc->result_release(result);
}

static shaderc_compilation_result_t call_shaderc(Job *job, Bytes text, Language language,
                                                 uint32_t vulkan_minor)
{
    static const shaderc_shader_kind kinds[] = {[LANGUAGE_GLSL_COMPUTE] = shaderc_compute_shader,
                                                [LANGUAGE_GLSL_VERTEX] = shaderc_vertex_shader,
                                                [LANGUAGE_GLSL_FRAGMENT] = shaderc_fragment_shader};
    static const shaderc_env_version versions[NEWEST_VULKAN_MINOR + 1] = {
        shaderc_env_version_vulkan_1_0, shaderc_env_version_vulkan_1_1,
        shaderc_env_version_vulkan_1_2, shaderc_env_version_vulkan_1_3};

    shaderc_compile_options_t options = allocated(shaderc->compile_options_initialize());
    shaderc->compile_options_set_target_env(options, shaderc_target_env_vulkan,
                                            versions[vulkan_minor]);
    shaderc->compile_options_set_suppress_warnings(options);
    shaderc->compile_options_set_include_callbacks(options, open_include, leave_include_to_job,
                                                   job);
    shaderc_compilation_result_t result =
        language == LANGUAGE_SPIRV_ASSEMBLY
            ? shaderc->assemble_into_spv(shared_compiler, text.data, text.size, options)
            : shaderc->compile_into_spv(shared_compiler, text.data, text.size, kinds[language],
                                        job->path, "main", options);
    shaderc->compile_options_release(options);
    return job_hold(job, result, release_result);
}

static _Noreturn void fail_with(Job *job, const char *diagnostics, Language language)
{
    size_t length = strlen(diagnostics);
    while (length && diagnostics[length - 1] == '\n')
        length--;
    const char *message = job_hold(job, strndup(diagnostics, length), free);
    if (language != LANGUAGE_SPIRV_ASSEMBLY)
        job_fail_verbatim(job, message);

    /* The assembler writes "LINE:COLUMN: cause". */
    uint32_t column;
    if (take_number(&message, UINT32_MAX, &job->line) && take_character(&message, ':') &&
        take_number(&message, UINT32_MAX, &column))
        message += strspn(message, ": ");
    job_fail(job, "%s", message);
}

Bytes source_translate(Job *job, Bytes text, Language language, uint32_t vulkan_minor)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (language == LANGUAGE_SPIRV)
        return text;
    pthread_once(&once, load_shaderc);
    if (load_error)
        job_fail(job, "source text needs shaderc: %s", load_error);

    shaderc_compilation_result_t result = call_shaderc(job, text, language, vulkan_minor);
    if (shaderc->result_get_compilation_status(result) != shaderc_compilation_status_success)
        fail_with(job, shaderc->result_get_error_message(result), language);
    return (Bytes){(char *)shaderc->result_get_bytes(result), shaderc->result_get_length(result)};
}

Bytes source_load(Job *job)
{
    static const char *const extensions[] = {[LANGUAGE_GLSL_COMPUTE] = ".comp",
                                             [LANGUAGE_GLSL_VERTEX] = ".vert",
                                             [LANGUAGE_GLSL_FRAGMENT] = ".frag",
                                             [LANGUAGE_SPIRV_ASSEMBLY] = ".spvasm"};
    Bytes bytes = job_read(job, job->path);
    for (Language language = 0; language < COUNT(extensions); language++)
        if (strcasecmp(path_extension(job->path), extensions[language]) == 0)
            return source_translate(job, without_byte_order_mark(bytes), language,
                                    NEWEST_VULKAN_MINOR);
    return bytes;
}
