/* Turns what users give into SPIR-V. */
#ifndef CLI_SOURCE_H
#define CLI_SOURCE_H

#include "cli/job.h"

enum { NEWEST_VULKAN_MINOR = 3, SPIRV_HEADER_WORDS = 5 };

/* Compiles or assembles a part of a script, for Vulkan 1.`vulkan_minor`. */
Bytes source_translate(Job *job, Bytes text, Language language, lathe_stage stage,
                       uint32_t vulkan_minor);

/* Reads the job's input, which is SPIR-V unless its name or the options say otherwise. It has the
 * lines of its source if the options ask for a listing or for debug information. */
Bytes source_load(Job *job);

/* The input again, with the lines of its source. Gives no data unless it is GLSL or HLSL. */
Bytes source_reload_with_lines(Job *job);

/* The input as SPIR-V assembly, or NULL if that cannot be had. */
const char *source_as_assembly(Job *job);

#endif
