/* glslangValidator as a function for Python. The program spends a quarter of a second on its tables
 * of built-ins at every start, and about a millisecond on a shader. */
#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <string.h>

/* Gets the module, or the log of a failure. */
typedef void Receiver(const void *bytes, size_t size);

__attribute__((constructor)) static void start(void)
{
    glslang_initialize_process();
}

static glslang_input_t describe(const char *text, glslang_stage_t stage, unsigned vulkan_minor)
{
    static const glslang_target_language_version_t versions[] = {
        GLSLANG_TARGET_SPV_1_0, GLSLANG_TARGET_SPV_1_3, GLSLANG_TARGET_SPV_1_5,
        GLSLANG_TARGET_SPV_1_6};
    return (glslang_input_t){
        .language = GLSLANG_SOURCE_GLSL,
        .stage = stage,
        .client = GLSLANG_CLIENT_VULKAN,
        .client_version = GLSLANG_TARGET_VULKAN_1_0 | vulkan_minor << 12,
        .target_language = GLSLANG_TARGET_SPV,
        .target_language_version = versions[vulkan_minor],
        .code = text,
        .default_version = 100,
        .default_profile = GLSLANG_NO_PROFILE,
        .messages = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT,
        .resource = glslang_default_resource(),
    };
}

int translate(const char *text, glslang_stage_t stage, unsigned vulkan_minor, Receiver *receive)
{
    glslang_input_t input = describe(text, stage, vulkan_minor);
    glslang_shader_t *shader = glslang_shader_create(&input);
    glslang_program_t *program = glslang_program_create();
    glslang_program_add_shader(program, shader);
    bool parsed = glslang_shader_preprocess(shader, &input) && glslang_shader_parse(shader, &input);
    bool linked = parsed && glslang_program_link(program, (int)input.messages);
    if (linked) {
        glslang_program_SPIRV_generate_with_options(
            program, stage, &(glslang_spv_options_t){.disable_optimizer = true});
        receive(glslang_program_SPIRV_get_ptr(program),
                glslang_program_SPIRV_get_size(program) * sizeof(unsigned));
    } else {
        const char *log =
            parsed ? glslang_program_get_info_log(program) : glslang_shader_get_info_log(shader);
        receive(log, strlen(log));
    }
    glslang_program_delete(program);
    glslang_shader_delete(shader);
    return linked;
}
