/* Compute tests in VkRunner's format. */
#ifndef CLI_SCRIPT_H
#define CLI_SCRIPT_H

#include "cli/device.h"
#include "cli/source.h"
#include "cli/values.h"

typedef enum { STEP_WRITE, STEP_PROBE, STEP_DISPATCH } StepKind;

/* A command of the [test] section that does something when its turn comes. */
typedef struct Step {
    struct Step *next;
    StepKind kind;
    unsigned line;
    uint32_t groups[3];

    Buffer *buffer; /* NULL for the push constants */
    uint32_t offset;
    ValueType type;
    uint64_t *numbers;
    size_t number_count;

    const char *operator_text;
    Relation relation;
    Tolerance tolerance;
} Step;

typedef struct {
    Bytes shader; /* after enough empty lines that its lines have their numbers in the script */
    Language language;
    uint32_t vulkan_minor;
    const char *entry;
    Step *steps;
} Script;

/* Adds the script's buffers to the device, each with its size but without its bytes. */
Script script_parse(Device *device, Bytes text);

/* The offset after the last byte that a write or a probe touches. */
size_t step_end(const Step *step);

/* Runs the job's input. The first probe that fails fails the job. */
void script_run(Job *job);

#endif
