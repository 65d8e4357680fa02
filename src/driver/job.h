/* One call of the library, from its options to its result. */
#ifndef DRIVER_JOB_H
#define DRIVER_JOB_H

#include "amd/amd.h"
#include "intel/vec4/vec4.h"
#include "spirv/spirv.h"

typedef struct {
    Context *context;
    const lathe_options *options;
    lathe_result *result;
    const AmdProcessor *processor; /* NULL on Intel */
    AmdIsa isa;
    IntelGeneration generation;
    IrTarget target, vertex_target;
    Switches switches;
    IrShader shader;

    /* For reflection and listings */
    SpirvExtras extras;
    LIST(lathe_step) steps;
    lathe_listing listing;
} Job;

typedef struct {
    const char *name;
    void (*run)(IrShader *shader);
} IrPass;

static inline void job_give_text(Job *job, Text text)
{
    job->result->output = text.items;
    job->result->output_size = text.count;
}

/* options.c. These fail with LATHE_INVALID_OPTIONS. */
void job_apply_options(Job *job);
const lathe_target *job_find_target(const Job *job);
const IrPass *job_find_pass(const Job *job, const char *name, size_t length);

/* pipeline.c */
extern const IrPass ir_passes[]; /* ends with a row that has no name */
void job_run_pass(Job *job, const IrPass *pass);
void job_compile(Job *job);
void job_print_ir(Job *job);

/* report.c */
void job_report_passes(Job *job);
void job_report_amd(Job *job, const AmdProgram *program);
void job_report_intel(Job *job, const IntelProgram *program);

#endif
