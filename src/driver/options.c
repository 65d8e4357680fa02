/* Checks the caller's options, and turns them into a target and switches. */
#include "driver/job.h"

static const lathe_target intel_targets[] = {
    [INTEL_GEN12LP] = {"tgl", "Intel Gen12LP: Tiger Lake, Rocket Lake, Alder Lake, Raptor Lake"},
    [INTEL_HASWELL] = {"hsw", "Intel Gen7.5: Haswell (vertex shaders only)"},
};

const lathe_target *lathe_target_at(size_t index)
{
    if (index < amd_processor_count)
        return &amd_processors[index].identity;
    index -= amd_processor_count;
    return index < COUNT_OF(intel_targets) ? &intel_targets[index] : NULL;
}

const char *lathe_pass_at(size_t index)
{
    return index < SWITCH_COUNT ? switch_names[index] : NULL;
}

const lathe_target *job_find_target(const Job *job)
{
    const char *name = job->options->target;
    if (!name)
        context_fail(job->context, LATHE_INVALID_OPTIONS, "no target is given");
    const lathe_target *target = lathe_find_target(name);
    if (!target)
        context_fail(job->context, LATHE_INVALID_OPTIONS, "unknown target '%s'", name);
    return target;
}

/* Returns the subgroup size, a power of two between the bounds. */
static uint32_t check_limits(const Job *job, uint32_t least, uint32_t usual, uint32_t most,
                             uint32_t registers)
{
    const lathe_options *options = job->options;
    uint32_t size = options->subgroup_size ? options->subgroup_size : usual;
    if (size < least || size > most || !is_power_of_two(size))
        context_fail(job->context, LATHE_INVALID_OPTIONS, "%s has no subgroup size of %u",
                     options->target, size);
    if (options->max_registers && options->max_registers < registers)
        context_fail(job->context, LATHE_INVALID_OPTIONS, "%s needs at least %u vector registers",
                     options->target, registers);
    return size;
}

static void choose_amd(Job *job, const AmdProcessor *processor)
{
    uint32_t smallest = amd_limits[processor->generation].has_wave32 ? 32 : 64;
    job->processor = processor;
    job->isa = amd_isa(processor, check_limits(job, smallest, smallest, 64, AMD_MIN_VGPRS));
    job->target = amd_describe_target(job->isa);
}

/* A vertex thread has eight channels, whatever the other stages have. */
static void choose_intel(Job *job, IntelGeneration generation)
{
    job->generation = generation;
    if (generation == INTEL_HASWELL) {
        check_limits(job, 1, 1, 1, VEC4_MIN_REGISTERS);
        job->target = vec4_describe_target();
        return;
    }
    job->target = xe_describe_target(check_limits(job, 8, 16, 32, XE_MIN_REGISTERS));
    job->vertex_target = xe_describe_target(8);
    job->target.for_vertices = &job->vertex_target;
}

static void choose_target(Job *job)
{
    const lathe_target *target = job_find_target(job);
    const AmdProcessor *processor = amd_processors;
    while (processor->identity.name && &processor->identity != target)
        processor++;
    if (processor->identity.name)
        choose_amd(job, processor);
    else
        choose_intel(job, (IntelGeneration)(target - intel_targets));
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
