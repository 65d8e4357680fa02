/* Turns what users give into SPIR-V. */
#ifndef CLI_SOURCE_H
#define CLI_SOURCE_H

#include "cli/job.h"

typedef enum {
    LANGUAGE_GLSL_COMPUTE,
    LANGUAGE_GLSL_VERTEX,
    LANGUAGE_GLSL_FRAGMENT,
    LANGUAGE_SPIRV_ASSEMBLY,
    LANGUAGE_SPIRV,
} Language;

enum { NEWEST_VULKAN_MINOR = 3 };

/* Compiles or assembles `text` for Vulkan 1.`vulkan_minor`. */
Bytes source_translate(Job *job, Bytes text, Language language, uint32_t vulkan_minor);

/* Reads the job's input, which is SPIR-V unless its extension names a source language. */
Bytes source_load(Job *job);

#endif
