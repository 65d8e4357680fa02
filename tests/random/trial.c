/* Launches through the program's device, so the same code serves the simulator and lavapipe. */
#include "trial.h"

#include <signal.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <sys/time.h>

#include "cli/device.h"
#include "program.h"
#include "reference.h"

enum { MAX_STEPS = 2000000, MAX_SECONDS = 30, POINTS = 0, TRIANGLES = 3, LAVAPIPE_LANES = 8 };

/* ---- The reference ---- */

static uint32_t feature_of(SpvCapability capability)
{
    switch (capability) {
    case SpvCapabilityInt64: return LONGS;
    case SpvCapabilityFloat64: return DOUBLES;
    case SpvCapabilityPhysicalStorageBufferAddresses: return ADDRESSES;
    case SpvCapabilityGroupNonUniform ... SpvCapabilityGroupNonUniformQuad: return SUBGROUPS;
    default: return 0;
    }
}

Subject subject_create(const Bench *bench, Context *context, WordList module)
{
    const IrShader *shader = reference_read(context, module, 32);
    unsigned denormals = shader->float_mode.preserve_denormals | (bench->is_foreign ? 0 : 16 | 64);
    Subject subject = {context, module,
                       .before =
                           world_create(context, shader->stage, ir_invocations(shader), denormals)};
    subject.features = COMPUTE << shader->stage | (denormals & 32 ? DENORMALS : 0);
    /* Capabilities come first, after the header. */
    for (const uint32_t *word = module.items + 5; (*word & 0xffff) == SpvOpCapability; word += 2)
        subject.features |= feature_of(word[1]);
    if (shader->stage != LATHE_STAGE_COMPUTE) {
        Program partner =
            generate_partner(context, LATHE_STAGE_VERTEX + LATHE_STAGE_FRAGMENT - shader->stage);
        subject.partner = emit(context, &partner);
    }
    return subject;
}

static void count_known(Bench *bench, const Memory *before, const Memory *after)
{
    for (uint32_t at = 0; at < after->size; at += sizeof(uint64_t))
        if (memcmp(before->bytes + at, after->bytes + at, sizeof(uint64_t)) != 0 ||
            memcmp(before->unknown + at, after->unknown + at, sizeof(uint64_t)) != 0) {
            uint64_t unknown;
            memcpy(&unknown, after->unknown + at, sizeof unknown);
            bench->written_bits += 64;
            bench->known_bits += count_bits(~unknown);
        }
}

static const World *expected(Bench *bench, Subject *subject, uint32_t subgroup_size)
{
    subgroup_size = subject->features & SUBGROUPS ? subgroup_size : 32;
    World **after = &subject->after[lowest_bit(subgroup_size)];
    if (*after)
        return *after;
    World *world = world_copy(subject->context, subject->before);

    IrShader *shader = reference_read(subject->context, subject->module, subgroup_size);
    /* lavapipe drops the addition of a zero, whatever the mode. */
    if (bench->is_foreign)
        shader->float_mode.preserve_signed_zero = 0;
    reference_run(shader, world);
    for (unsigned i = FIRST_WRITTEN; i < BUFFER_COUNT; i++)
        count_known(bench, &subject->before->buffers[i], &world->buffers[i]);
    count_known(bench, &subject->before->outputs, &world->outputs);
    subject->overruns |= world->overruns;
    return *after = world;
}

/* ---- The device ---- */

static Bytes bytes_of(WordList module)
{
    return (Bytes){(char *)module.items, module.count * sizeof(uint32_t)};
}

static void compare(Job *job, const char *name, uint32_t row, const Memory *wanted, const char *got)
{
    for (uint32_t at = 0; at < wanted->size; at += 4) {
        uint32_t words[3];
        memcpy(&words[0], got + at, 4);
        memcpy(&words[1], wanted->bytes + at, 4);
        memcpy(&words[2], wanted->unknown + at, 4);
        if ((words[0] ^ words[1]) & ~words[2])
            job_fail(job, "a wrong result: %s[%u] + %u is 0x%08x, not 0x%08x", name, at / row,
                     at % row, words[0], words[1]);
    }
}

static void draw(Job *job, Device *device, const Subject *subject, const Shader *shader,
                 const World *wanted)
{
    bool is_vertex = wanted->stage == LATHE_STAGE_VERTEX;
    Vertices vertices = {.column_count = ATTRIBUTE_COUNT,
                         .stride = sizeof *wanted->attributes,
                         .buffer.bytes = {(char *)wanted->attributes, sizeof wanted->attributes}};
    uint32_t integers = lathe_format_named("R32G32B32A32_UINT");
    uint32_t floats = lathe_format_named("R32G32B32A32_SFLOAT");
    for (uint32_t i = 0; i < ATTRIBUTE_COUNT; i++)
        vertices.columns[i] =
            (lathe_attribute){i, i == ATTRIBUTE_INTEGERS ? integers : floats, false, 16 * i};
    device_map_buffer(device, &vertices.buffer);
    Image attachments[ATTACHMENT_COUNT] = {0};
    for (uint32_t i = 0; i < OUTPUT_LOCATIONS; i++) {
        attachments[i].view.image =
            (lathe_image){LATHE_IMAGE_2D, integers, PICTURE_WIDTH, PICTURE_HEIGHT, 1, 1, 1, 1, 0};
        device_map_image(device, &attachments[i]);
    }
    const char *target = job->options->compile.target;
    const Shader *partner =
        device_compile(device, bytes_of(subject->partner),
                       &(lathe_options){.target = strcmp(target, "hsw") ? target : "tgl"});
    Draw call = {
        .state = {.topology = is_vertex ? POINTS : TRIANGLES, .count = is_vertex ? PIXELS : 3},
        .write_mask = 0xf,
        .vertices = &vertices,
        .attachments = attachments};
    device_draw(device, is_vertex ? shader : partner, is_vertex ? partner : shader, &call);
    uint32_t size = wanted->outputs.size / OUTPUT_LOCATIONS;
    char *pixels = job_allocate(job, OUTPUT_LOCATIONS, size);
    for (uint32_t i = 0; i < OUTPUT_LOCATIONS; i++)
        memcpy(pixels + i * size, image_download(job, &attachments[i]).data, size);
    compare(job, "outputs", 16, &wanted->outputs, pixels);
}

/* Returns the subgroup size, which the compiler may choose. */
static uint32_t note_compile(Bench *bench, const lathe_result *result)
{
    if (!result)
        return LAVAPIPE_LANES;
    const lathe_counter *pass = result->statistics.passes;
    bench->fired_count = 0;
    for (; pass < result->statistics.passes + result->statistics.pass_count; pass++)
        if (pass->count)
            bench->fired[bench->fired_count++] = pass->name;
    return result->statistics.subgroup_size;
}

static void map_world(Job *job, Device *device, Resources *resources, const World *world)
{
    for (uint32_t i = 0; i < BUFFER_COUNT; i++) {
        const Memory *memory = &world->buffers[i];
        char *copy = memcpy(job_allocate(job, memory->size, 1), memory->bytes, memory->size);
        resources->items[i] = (Resource){{0, i, 0}, .buffer.bytes = {copy, memory->size}};
        device_map_buffer(device, &resources->items[i].buffer);
    }
    resources->count = BUFFER_COUNT;
    for (uint32_t i = 0; i < ARRAY_LENGTH; i++)
        resources->items[resources->count++] =
            (Resource){{0, BINDING_ARRAY, i}, resources->items[i].buffer};
    memcpy(resources->push, world->push, sizeof world->push);
    memcpy(resources->push + 4 * FAR_ADDRESS_WORD, &resources->items[BUFFER_FAR].buffer.address, 8);
}

static void launch(Bench *bench, Job *job, Subject *subject)
{
    static const char *const names[] = {"input", "block", "rows", "results", "totals", "far"};
    static Resources resources;
    /* First, so that what the reducer keeps of a refusal stays defined. */
    expected(bench, subject, bench->is_foreign ? LAVAPIPE_LANES : 32);
    Device *device = device_create(job, &resources);
    const Shader *shader =
        device_compile(device, bytes_of(subject->module), &job->options->compile);
    const World *wanted = expected(bench, subject, note_compile(bench, device_compiled(shader)));
    if (wanted->overruns && job->options->compile.no_bounds_checks)
        return;
    map_world(job, device, &resources, subject->before);
    if (wanted->stage == LATHE_STAGE_COMPUTE)
        device_dispatch(device, shader, (uint32_t[]){wanted->groups, 1, 1});
    else
        draw(job, device, subject, shader, wanted);
    for (uint32_t i = 0; i < BUFFER_COUNT; i++)
        compare(job, names[i], i == BUFFER_RESULTS ? RESULT_BYTES : ROW_BYTES, &wanted->buffers[i],
                resources.items[i].buffer.bytes.data);
}

/* ---- Trials ---- */

static Job *running;

static void stop(int signal)
{
    job_fail(running, "%s", signal == SIGVTALRM ? "a hang" : "a crash");
}

static void watch(Job *job)
{
    static const int signals[] = {SIGSEGV, SIGFPE, SIGILL, SIGVTALRM};
    for (size_t i = 0; !running && i < COUNT_OF(signals); i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = stop, .sa_flags = SA_NODEFER},
                  NULL);
    running = job;
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = MAX_SECONDS}, NULL);
}

Verdict trial(Bench *bench, Subject *subject, const lathe_options *options)
{
    static Job job;
    Options settings = {.compile = *options, .max_steps = MAX_STEPS};
    for (uint32_t i = 0; i < OUTPUT_LOCATIONS; i++)
        settings.compile.colour_formats[i] = lathe_format_named("R32G32B32A32_UINT");
    job = (Job){.options = &settings, .path = "", .compiler = bench->compiler};
    watch(&job);
    Verdict verdict = AGREES;
    if (setjmp(subject->context->escape)) {
        verdict = subject->context->status == LATHE_INVALID_INPUT ? UNDEFINED : FAILS;
        snprintf(bench->cause, sizeof bench->cause, "%s", subject->context->message);
    } else if (setjmp(job.escape)) {
        verdict = FAILS;
        snprintf(bench->cause, sizeof bench->cause, "%s", job.cause);
    } else {
        launch(bench, &job, subject);
    }
    free(job.message);
    job_release(&job);
    return verdict;
}
