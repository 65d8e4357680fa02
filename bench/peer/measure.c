/* The commands that put one module through one of Mesa's compilers. */
#include "peer.h"

#include <stdlib.h>

static uint32_t parse_number(const char *text)
{
    uint32_t number;
    if (!take_number(&text, UINT32_MAX, &number) || *text)
        exit_with_help();
    return number;
}

static Subject *open_subject(const char *target, const char *wave, const char *path)
{
    Bytes spirv = job_try_read(allocate(1, sizeof(Job)), path);
    if (!spirv.data)
        fail("%s: %m", path);
    const Module *module = module_parse(spirv);
    return subject_create(driver_open_target(target, true), module,
                          module->stage == VK_SHADER_STAGE_VERTEX_BIT ? make_partner(module) : NULL,
                          parse_number(wave));
}

void binary_command(int count, char **arguments)
{
    if (count != 4)
        exit_with_help();
    Bytes cache = subject_cache(open_subject(arguments[0], arguments[1], arguments[2]));
    if (!replace_file(arguments[3], cache.data, cache.size))
        fail("%s: %m", arguments[3]);
}

void measure_command(int count, char **arguments)
{
    if (count != 4)
        exit_with_help();
    uint32_t repeat = parse_number(arguments[2]);
    /* Culling would add code of the driver's own to vertex shaders. */
    const char *given = getenv("RADV_DEBUG");
    setenv("RADV_DEBUG", format_string("nocache,nonggc,%s", given ? given : ""), true);
    setenv("VK_ENABLE_PIPELINE_CACHE", "false", true);
    const Subject *subject = open_subject(arguments[0], arguments[1], arguments[3]);

    uint64_t least = subject_nanoseconds(subject);
    for (uint32_t i = 1; i < repeat; i++) {
        uint64_t time = subject_nanoseconds(subject);
        least = time < least ? time : least;
    }
    json_t *report = subject_statistics(subject);
    json_object_set_new(report, "compile_us", json_real((double)least / 1e3));
    json_dumpf(report, stdout, 0);
    putchar('\n');
}
