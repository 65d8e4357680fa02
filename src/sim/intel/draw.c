/* Loads a draw's two objects, and does the driver's part for them. */
#include "sim/intel/draw.h"

#include "sim/intel/launch.h"

enum { MAX_SCRATCH = 2 << 20 };

#define FAIL(stage, format, ...)                                                          \
    REFUSE((stage)->device.context, "the %s object " format, (stage)->device.kernel.name, \
           ##__VA_ARGS__)

uint32_t stage_field(const Stage *stage, IntelField field, unsigned row)
{
    const uint32_t *command = stage->commands[intel_command_of(field)];
    if (!command)
        return 0;
    if (intel_field_bit(field, row) / 32 >= intel_command_dwords(*command))
        FAIL(stage, "has a command 0x%x that is too short", intel_command_of(field));
    return intel_get_field(command, field, row);
}

void stage_read_argument(const Stage *stage, uint64_t offset, void *into, size_t size)
{
    const Bindings *bindings = &stage->device.bindings;
    if (offset + size > bindings->argument_size)
        FAIL(stage, "reads beyond the %zu bytes of its arguments", bindings->argument_size);
    memcpy(into, bindings->arguments + offset, size);
}

/* ---- Loading ---- */

static void read_commands(Stage *stage, Slice section)
{
    uint32_t *words = NEW_ARRAY(stage->device.context, uint32_t, section.size / 4 + 1);
    if (!section.size)
        FAIL(stage, "has no commands");
    stage->batch = memcpy(words, section.data, section.size);
    stage->batch_end = words + section.size / 4;
    for (; words < stage->batch_end; words += intel_command_dwords(*words)) {
        if (*words >> 24 != INTEL_3D_STATE || bit_field(*words, 16, 8) >= INTEL_COMMAND_KINDS ||
            intel_command_dwords(*words) > (size_t)(stage->batch_end - words))
            FAIL(stage, "has a damaged command");
        stage->commands[bit_field(*words, 16, 8)] = words;
    }
}

static Slice find_code(const Stage *stage, const ElfReader *object)
{
    for (unsigned i = 0; i < object->header.e_shnum; i++) {
        Elf64_Shdr section = elf_section(object, i);
        if (section.sh_flags & SHF_EXECINSTR && section.sh_size && section.sh_size <= INT32_MAX)
            return elf_contents(object, section, "the code");
    }
    FAIL(stage, "has no code, or 2 GiB of it");
}

static void bind_constants(Device *device, SimMemory *memory, Slice data, unsigned entry)
{
    if (!data.size)
        return;
    SimRegion region = {sim_next_address(memory), data.size,
                        NEW_ARRAY(device->context, uint8_t, data.size), false};
    memcpy(region.bytes, data.data, data.size);
    sim_map_or_fail(device->context, memory, region);
    bindings_add_buffer(&device->bindings, entry, region.address, data.size);
}

static void load(Draw *draw, Stage *stage, const lathe_draw_stage *given, SimMemory *memory)
{
    Device *device = &stage->device;
    stage->dispatch = (lathe_dispatch){.groups = {1, 1, 1}, .max_steps = draw->state->max_steps};
    *device = (Device){draw->context, memory, &stage->dispatch, .thread_count = 1, .draw = draw};
    device->kernel.name = stage == &draw->vertex ? "vertex" : "fragment";
    ElfReader object = elf_open(draw->context, (Slice){given->object, given->object_size});
    Slice record = elf_find_section(&object, INTEL_STAGE_SECTION);
    if (object.header.e_machine != EM_INTELGT || !record.data)
        FAIL(stage, "is not a graphics stage for an Intel GPU");
    ELF_READ(&object, record, 0, stage->record, "the stage's record");
    if (stage == &draw->vertex && stage->record.generation == INTEL_STAGE_HASWELL)
        device->generation = INTEL_HASWELL;
    if (stage->record.version != INTEL_STAGE_VERSION ||
        (stage->record.generation != INTEL_STAGE_GEN12LP && device->generation != INTEL_HASWELL))
        FAIL(stage, "has an unknown version or generation");
    if (stage->record.scratch_bytes > MAX_SCRATCH)
        FAIL(stage, "needs more than 2 MiB of memory for each thread");
    read_commands(stage, elf_find_section(&object, INTEL_COMMANDS_SECTION));
    device->kernel.code = intel_relocate(&object, find_code(stage, &object), memory);
    device->scratch_size = round_up(stage->record.scratch_bytes, 4);
    bindings_begin(&device->bindings, draw->context, memory, given->arguments,
                   given->argument_size);
    Slice resources = elf_find_section(&object, INTEL_RESOURCES_SECTION);
    bindings_add_section(&device->bindings, resources);
    if (device->generation == INTEL_HASWELL)
        bind_constants(device, memory, elf_find_section(&object, INTEL_CONSTANTS_SECTION),
                       resources.size / sizeof(IntelResource));
    device_allocate(device);
}

/* ---- Pushed data ---- */

static SimRegion find_source(const Stage *stage, IntelPushRange range, uint32_t *draw_values)
{
    const Device *device = &stage->device;
    if (range.source == INTEL_PUSH_ARGUMENTS)
        return (SimRegion){0, device->bindings.argument_size, device->bindings.arguments, false};
    if (range.source == INTEL_PUSH_DRAW)
        return (SimRegion){0, 4 * sizeof *draw_values, (uint8_t *)draw_values, false};
    lathe_buffer_argument buffer;
    stage_read_argument(stage, range.argument, &buffer, sizeof buffer);
    SimRegion region = sim_region_below(device->memory, buffer.address);
    uint8_t *bytes = sim_region_bytes(&region, buffer.address, buffer.size);
    if (range.source != INTEL_PUSH_BUFFER || (buffer.size && !bytes))
        FAIL(stage, "pushes from an unknown source, or from outside mapped memory");
    return (SimRegion){0, buffer.size, bytes, false};
}

/* Beyond the end of its source, a range is zeros. */
static void push(Stage *stage, IntelField lengths)
{
    const lathe_draw *state = stage->device.draw->state;
    uint32_t draw_values[4] = {state->view_index, (uint32_t)state->first_vertex,
                               state->first_instance, state->draw_index};
    for (unsigned i = 0; i < INTEL_PUSH_RANGES; i++) {
        IntelPushRange range = stage->record.ranges[i];
        uint32_t registers = stage_field(stage, lengths, i);
        if (!registers)
            continue;
        if (stage->pushed_registers + registers > INTEL_MAX_PUSHED_REGISTERS)
            FAIL(stage, "pushes more than %d registers", INTEL_MAX_PUSHED_REGISTERS);
        SimRegion source = find_source(stage, range, draw_values);
        if (range.start < source.size)
            memcpy(stage->pushed + stage->pushed_registers * INTEL_REGISTER_SIZE,
                   source.bytes + range.start,
                   min_u32(source.size - range.start, registers * INTEL_REGISTER_SIZE));
        stage->pushed_registers += registers;
    }
}

/* ---- Threads ---- */

uint32_t *payload_register(Thread *thread, unsigned number)
{
    if (number >= INTEL_REGISTER_COUNT)
        thread_fail(thread, "the payload does not fit in the registers");
    return (uint32_t *)thread->registers + number * INTEL_REGISTER_SIZE / 4;
}

Thread *stage_start_thread(Stage *stage, uint32_t channels, unsigned first)
{
    Thread *thread = thread_start(&stage->device, 0, channels);
    const uint32_t header[8] = {
        [3] = thread_state_pointers(thread), [5] = thread_scratch_pointer(thread)};
    sim_poison(thread->registers, sizeof thread->registers / 4);
    memcpy(thread->registers, header, sizeof header);
    for (unsigned i = 0; i < stage->pushed_registers; i++)
        memcpy(payload_register(thread, first + i), stage->pushed + i * INTEL_REGISTER_SIZE,
               INTEL_REGISTER_SIZE);
    return thread;
}

static void keep_thread(void *self, const uint32_t group[3])
{
    (void)self;
    (void)group;
}

void stage_run_thread(Draw *draw, Stage *stage)
{
    SimMachine machine = device_for_scheduler(&stage->device, keep_thread);
    sim_add_statistics(&draw->statistics, sim_schedule(&machine, &stage->dispatch));
}

lathe_dispatch_statistics intel_draw(Context *context, SimMemory *memory, const lathe_draw *state)
{
    Draw *draw = NEW_ZEROED(context, Draw, 1);
    draw->context = context;
    draw->state = state;
    load(draw, &draw->vertex, &state->vertex, memory);
    load(draw, &draw->fragment, &state->fragment, memory);
    push(&draw->vertex, INTEL_VS_PUSH_LENGTH);
    push(&draw->fragment, INTEL_PS_PUSH_LENGTH);
    Shaders shaders = {
        .self = draw, .shade_vertices = urb_shade_vertices, .shade_quads = windower_shade};
    urb_prepare(draw);
    windower_prepare(draw, &shaders);
    pipeline_draw(context, memory, state, shaders);
    return draw->statistics;
}
