/* Tests in VkRunner's format, with images and samplers added. */
#ifndef CLI_SCRIPT_SCRIPT_H
#define CLI_SCRIPT_SCRIPT_H

#include "cli/device.h"
#include "cli/script/values.h"
#include "cli/source.h"

typedef enum {
    STEP_WRITE,
    STEP_PROBE,
    STEP_DISPATCH,
    STEP_CLEAR,
    STEP_DRAW,
    STEP_PROBE_PIXELS
} StepKind;

typedef struct {
    const Image *image;
    uint32_t layer;
} Surface;

/* A command of the [test] section that does something when its turn comes. */
typedef struct Step {
    struct Step *next;
    StepKind kind;
    unsigned line;
    uint32_t groups[3];
    Draw *draw;
    bool is_indexed; /* from the index at `offset` */

    Buffer *buffer; /* NULL for the push constants */
    uint32_t offset;
    ValueType type;
    uint64_t *numbers;
    size_t number_count;

    const char *operator_text;
    Relation relation;
    Tolerance tolerance;

    Surface surface;
    Point first, end;
    double colour[4], depth;
    uint32_t channels;
} Step;

typedef struct {
    Bytes text; /* after enough empty lines that its lines have their numbers in the script */
    Language language;
    const char *entry;
} ScriptShader;

/* Buffers have their sizes and images their shapes, but neither has memory. */
typedef struct {
    ScriptShader shaders[STAGE_COUNT];
    uint32_t vulkan_minor;
    Resources resources;
    Vertices vertices;
    uint32_t *indices;
    size_t index_count;
    bool has_framebuffer;
    Image attachments[ATTACHMENT_COUNT];
    Surface shown; /* what probes of pixels read, as of the last command */
    Step *steps;
} Script;

Script *script_parse(Job *job, Bytes text);

/* The offset after the last byte that a write or a probe touches. */
size_t step_end(const Step *step);
void step_write(const Step *step, char *memory);

/* Runs the job's input. The first probe that fails fails the job. */
void script_run(Job *job);

#endif
