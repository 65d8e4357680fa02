/* Checks the caller's options, and turns them into a target and switches. */
#include "driver/job.h"

/* The processors that the back end generates code for. */
const lathe_target *lathe_target_at(size_t index)
{
    for (const AmdProcessor *processor = amd_processors; processor->identity.name; processor++)
        if (!index--)
            return &processor->identity;
    return NULL;
}

static void choose_target(Job *job)
{
    const lathe_options *options = job->options;
    const AmdProcessor *processor = amd_processors;
    if (!options->target)
        context_fail(job->context, LATHE_INVALID_OPTIONS, "no target is given");
    while (processor->identity.name && strcmp(processor->identity.name, options->target) != 0)
        processor++;
    if (!processor->identity.name)
        context_fail(job->context, LATHE_INVALID_OPTIONS, "unknown target '%s'", options->target);
    uint32_t smallest = amd_limits[processor->generation].has_wave32 ? 32 : 64;
    uint32_t size = options->subgroup_size ? options->subgroup_size : smallest;
    if (size != smallest && size != 64)
        context_fail(job->context, LATHE_INVALID_OPTIONS, "%s has no subgroup size of %u",
                     options->target, size);
    if (options->max_registers && options->max_registers < AMD_MIN_VGPRS)
        context_fail(job->context, LATHE_INVALID_OPTIONS, "%s needs at least %d vector registers",
                     options->target, AMD_MIN_VGPRS);
    job->processor = processor;
    job->isa = amd_isa(processor, size);
    job->target = amd_describe_target(job->isa);
}

static bool is_named(const char *known, const char *name, size_t length)
{
    return !strncmp(known, name, length) && !known[length];
}

/* A pass takes its rules with it. */
static void switch_off(Job *job, const char *name, size_t length)
{
    Switch found = 0;
    while (found < SWITCH_COUNT && !is_named(switch_names[found], name, length))
        found++;
    if (found == SWITCH_COUNT)
        context_fail(job->context, LATHE_INVALID_OPTIONS, "unknown pass or rule '%.*s'",
                     (int)length, name);
    bool is_pass = !switch_is_rule(found);
    do
        job->switches.off[found++] = true;
    while (is_pass && found < SWITCH_COUNT && switch_is_rule(found));
}

const IrPass *job_find_pass(const Job *job, const char *name, size_t length)
{
    for (const IrPass *pass = ir_passes; pass->name; pass++)
        if (is_named(pass->name, name, length))
            return pass;
    context_fail(job->context, LATHE_INVALID_OPTIONS, "unknown pass '%.*s'", (int)length, name);
}

void job_apply_options(Job *job)
{
    const lathe_options *options = job->options;
    choose_target(job);
    if (options->emit > LATHE_EMIT_IR)
        context_fail(job->context, LATHE_INVALID_OPTIONS, "unknown kind of output %u",
                     options->emit);
    if (options->ir_after && strcmp(options->ir_after, "read") != 0)
        job_find_pass(job, options->ir_after, strlen(options->ir_after));
    job->shader.unchecked_buffers = options->no_bounds_checks;
    memset(job->switches.off, options->unoptimised, sizeof job->switches.off);
    for (const char *name = options->disabled; name && *name; name += *name == ',') {
        size_t length = strcspn(name, ",");
        switch_off(job, name, length);
        name += length;
    }
}
