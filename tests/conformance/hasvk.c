/* `lathe run -t tgl`, with each vertex shader replaced by the Haswell code that Mesa's hasvk makes.
 *
 * That code runs unchanged. It was written for the hardware, so right results vouch for the
 * simulator. The linker sends the program's compiles and draws through here. Lathe's own compile
 * gives only the layout of the arguments. The structures are those of Mesa 25.0.
 */
#include <stdlib.h>
#include <string.h>

#include "base/elf_writer.h"
#include "cli/run.h"
#include "isa/intel/commands.h"
#include "isa/intel/formats.h"
#include "isa/intel/isa.h"
#include "isa/intel/resources.h"
#include "peer/peer.h"
#include "sim/simulator.h"

enum { PUSH_CONSTANTS = 251, SHADER_CONSTANTS = 254 }; /* as sets */
enum { FIRST_GENERIC_INPUT = 15, SCRATCH_BYTES = 1 << 15, WIDEST_ENTRY = 9 };

typedef struct {
    uint32_t descriptor;                /* counts the elements of the set's earlier bindings */
    uint8_t set, unused, start, length; /* the last two are a pushed range's, in registers */
} Entry;

typedef struct Foreign {
    struct Foreign *next;
    lathe_result ours;
    Bindings bindings;
    Bytes code;
    uint64_t inputs;
    uint32_t surface_count, sampler_count;
    const Entry *surfaces, *samplers, *ranges;
} Foreign;

static Foreign *shaders;
static Context context;

static void *copy(const void *bytes, size_t size)
{
    return size ? memcpy(allocate(size, 1), bytes, size) : NULL;
}

/* ---- What hasvk has made ---- */

/* A shader starts with its stage and its code. It ends with a hash, two counts and its tables, in
 * which no word before an entry is as large as a hash's. */
static void read_shader(Foreign *foreign, const char *start, const char *end)
{
    struct {
        uint32_t stage, code_size;
    } head;
    struct {
        uint32_t hash, surfaces, samplers;
    } tail;
    memcpy(&head, start, sizeof head);
    if (head.stage != 0)
        return;
    const char *tables = end - INTEL_PUSH_RANGES * sizeof(Entry);
    for (; memcpy(&tail, tables - sizeof tail, sizeof tail), tail.hash <= UINT16_MAX;
         tables -= sizeof(Entry))
        continue;
    foreign->code = (Bytes){(char *)start + sizeof head, head.code_size};
    foreign->surface_count = tail.surfaces;
    foreign->sampler_count = tail.samplers;
    foreign->surfaces = copy(tables, end - tables);
    foreign->samplers = foreign->surfaces + tail.surfaces;
    foreign->ranges = foreign->samplers + tail.samplers;
}

static void read_cache(Foreign *foreign, Bytes cache)
{
    struct {
        uint32_t type, key_size, size;
    } object;
    for (size_t at = sizeof(VkPipelineCacheHeaderVersionOne) + 4; at + sizeof object < cache.size;
         at = round_up(at + object.size, 4)) {
        memcpy(&object, cache.data + at, sizeof object);
        at = round_up(at + sizeof object + object.key_size, 8);
        if (object.type == 0)
            read_shader(foreign, cache.data + at, cache.data + at + object.size);
    }
    if (!foreign->ranges)
        fail("hasvk's cache holds no shader");
}

/* From a line such as "inputs_read: 15-17,20". */
static uint64_t read_inputs(const char *ir)
{
    uint64_t inputs = 0;
    uint32_t first, last;
    const char *text = strstr(ir, "inputs_read: ");
    for (text = text ? strchr(text, ' ') + 1 : ""; take_number(&text, 63, &first);
         take_character(&text, ',')) {
        if (!take_character(&text, '-') || !take_number(&text, 63, &last))
            last = first;
        inputs |= low_mask(last + 1) & ~low_mask(first);
    }
    return inputs >> FIRST_GENERIC_INPUT;
}

static void add_shader(const lathe_result *ours, Bytes spirv)
{
    static Driver driver;
    if (!driver.device)
        driver = driver_open_target("hsw", false);
    Foreign *foreign = allocate(1, sizeof *foreign);
    const Module *module = module_parse(spirv);
    const Subject *subject = subject_create(driver, module, NULL, 0);
    *foreign = (Foreign){shaders, *ours, .inputs = read_inputs(subject_ir(subject))};
    module_add_bindings(module, &foreign->bindings);
    read_cache(foreign, subject_cache(subject));
    foreign->ours.output = copy(ours->output, ours->output_size);
    foreign->ours.kernel.bindings =
        copy(ours->kernel.bindings, ours->kernel.binding_count * sizeof(lathe_binding));
    foreign->ours.state.attributes =
        copy(ours->state.attributes, ours->state.attribute_count * sizeof(lathe_attribute));
    shaders = foreign;
}

/* ---- The driver's part ---- */

typedef struct {
    uint32_t offset; /* in the arguments */
    const lathe_binding *binding;
} Element;

static Element find_element(const Foreign *foreign, Entry entry)
{
    const lathe_kernel *kernel = &foreign->ours.kernel;
    for (size_t i = 0; i < kernel->binding_count; i++) {
        const lathe_binding *binding = &kernel->bindings[i];
        if (binding->set == entry.set && entry.descriptor < binding->count)
            return (Element){binding->offset + entry.descriptor * binding->stride, binding};
        entry.descriptor -= binding->set == entry.set ? binding->count : 0;
    }
    fail("hasvk uses a descriptor of set %u that the arguments lack", entry.set);
}

static bool is_uniform_buffer(const Foreign *foreign, const lathe_binding *binding)
{
    const Bindings *all = &foreign->bindings;
    for (const Binding *each = all->items; each < all->items + all->count; each++)
        if (each->set == binding->set && each->binding == binding->binding)
            return each->type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    return false;
}

/* Returns where they start. */
static uint16_t append(Text *arguments, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *LIST_ADD(&context, *arguments) = ((const char *)bytes)[i];
    return arguments->count - size;
}

/* The sampler reads a uniform buffer, as vectors that start at every byte. The last of them reach
 * beyond its end, so this is a view of a longer copy. */
static uint16_t add_view(lathe_simulator *simulator, Text *arguments, Bytes buffer)
{
    lathe_descriptor state;
    uint32_t size = buffer.size + sizeof(lathe_texel);
    void *padded = memcpy(allocate(size, 1), buffer.data, buffer.size);
    lathe_buffer_view view = {lathe_simulator_map(simulator, padded, size), size,
                              VK_FORMAT_R32G32B32A32_SFLOAT, 1};
    if (!lathe_simulator_describe_buffer(simulator, "hsw", &view, &state))
        fail("%s", lathe_simulator_error(simulator));
    return append(arguments, state.words, state.size);
}

/* They start at the first multiple of 32 bytes after the code. */
static Bytes find_constants(Bytes code)
{
    IntelInstr instr = {0};
    size_t end = 0;
    while (!instr.ends_thread &&
           intel_decode_for(INTEL_HASWELL, (uint8_t *)code.data + end, code.size - end, &instr))
        end += intel_length(&instr);
    end = min_u32(round_up(end, INTEL_REGISTER_SIZE), code.size);
    return (Bytes){code.data + end, code.size - end};
}

static IntelResource bind_surface(lathe_simulator *simulator, const Foreign *foreign, uint8_t index,
                                  const char *given, Text *arguments)
{
    Bytes viewed;
    if (foreign->surfaces[index].set == SHADER_CONSTANTS) {
        viewed = find_constants(foreign->code);
    } else {
        Element element = find_element(foreign, foreign->surfaces[index]);
        bool is_buffer = element.binding->kind == LATHE_BINDING_BUFFER;
        if (!is_uniform_buffer(foreign, element.binding))
            return (IntelResource){
                element.offset, is_buffer ? INTEL_RESOURCE_BUFFER : INTEL_RESOURCE_SURFACE, index};
        lathe_buffer_argument buffer;
        memcpy(&buffer, given + element.offset, sizeof buffer);
        viewed = (Bytes){(char *)sim_region_below(&simulator->memory, buffer.address).bytes,
                         buffer.size};
    }
    return (IntelResource){add_view(simulator, arguments, viewed), INTEL_RESOURCE_SURFACE, index};
}

static IntelResource *bind(lathe_simulator *simulator, const Foreign *foreign, const char *given,
                           Text *arguments)
{
    IntelResource *resources =
        NEW_ARRAY(&context, IntelResource, foreign->surface_count + foreign->sampler_count);
    for (uint32_t i = 0; i < foreign->surface_count; i++)
        resources[i] = bind_surface(simulator, foreign, i, given, arguments);
    for (uint32_t i = 0; i < foreign->sampler_count; i++) {
        Element element = find_element(foreign, foreign->samplers[i]);
        resources[foreign->surface_count + i] = (IntelResource){
            element.offset + element.binding->sampler_offset, INTEL_RESOURCE_SAMPLER, i};
    }
    return resources;
}

static uint32_t *add_command(WordList *batch, IntelCommand command)
{
    return intel_add_command(&context, batch, command, intel_haswell_dwords(command));
}

static void describe_pushes(const Foreign *foreign, WordList *batch, IntelStageRecord *record)
{
    uint32_t *command = add_command(batch, INTEL_3D_CONSTANT_VS);
    for (unsigned i = 0; i < INTEL_PUSH_RANGES && foreign->ranges[i].length; i++) {
        Entry range = foreign->ranges[i];
        uint32_t start = range.start * INTEL_REGISTER_SIZE;
        intel_set_field(command, INTEL_VS_PUSH_LENGTH, i, range.length);
        record->ranges[i] =
            range.set == PUSH_CONSTANTS
                ? (IntelPushRange){INTEL_PUSH_ARGUMENTS, 0,
                                   foreign->ours.kernel.push_offset + start}
                : (IntelPushRange){INTEL_PUSH_BUFFER, find_element(foreign, range).offset, start};
    }
}

static void describe_element(uint32_t *command, unsigned row, const uint8_t controls[4])
{
    intel_set_field(command, INTEL_ELEMENT_IS_VALID, row, 1);
    for (unsigned i = 0; i < 4; i++)
        intel_set_field(command, INTEL_ELEMENT_CONTROLS, row,
                        controls[i] << intel_control_shift(i));
}

/* After the attributes come the first vertex and instance, which are 0 here, and the two ids. */
static unsigned describe_elements(const Foreign *foreign, WordList *batch)
{
    const lathe_state *state = &foreign->ours.state;
    unsigned count = count_bits(foreign->inputs) + 1, row = 0;
    uint32_t *command = intel_add_command(&context, batch, INTEL_3D_VERTEX_ELEMENTS, 1 + 2 * count);
    for (uint64_t left = foreign->inputs; left; left &= left - 1, row++) {
        uint8_t controls[4] = {INTEL_STORE_ZERO, INTEL_STORE_ZERO, INTEL_STORE_ZERO,
                               INTEL_STORE_ONE_FLOAT};
        for (unsigned i = 0; i < state->attribute_count; i++) {
            TexelFormat format = texel_format(state->attributes[i].format);
            if (state->attributes[i].location != lowest_bit(left))
                continue;
            memset(controls, INTEL_STORE_SOURCE, texel_shapes[format.packing].channels);
            intel_set_field(command, INTEL_ELEMENT_FORMAT, row, intel_format_code(format));
            intel_set_field(command, INTEL_ELEMENT_BUFFER, row, i);
        }
        describe_element(command, row, controls);
    }
    describe_element(command, row,
                     (uint8_t[]){INTEL_STORE_ZERO, INTEL_STORE_ZERO, INTEL_STORE_VERTEX_ID,
                                 INTEL_STORE_INSTANCE_ID});
    return count;
}

static WordList describe_stage(const Foreign *foreign, IntelStageRecord *record)
{
    const lathe_state *state = &foreign->ours.state;
    WordList batch = {0};
    *record = (IntelStageRecord){
        INTEL_STAGE_VERSION,
        INTEL_STAGE_HASWELL,
        SCRATCH_BYTES,
        .attributes = state->attribute_count ? state->attributes->offset : 0,
        .has_point_size = state->writes_point_size,
        .slots = state->varyings << INTEL_SLOT_LOCATIONS | low_mask(INTEL_SLOT_LOCATIONS)};
    describe_pushes(foreign, &batch, record);
    unsigned elements = describe_elements(foreign, &batch);
    intel_set_field(add_command(&batch, INTEL_3D_URB_VS), INTEL_URB_ENTRY_SIZE, 0, WIDEST_ENTRY);
    intel_set_field(add_command(&batch, INTEL_3D_CLIP), INTEL_HSW_CLIP_MASK, 0,
                    low_mask(state->clip_distances));
    uint32_t *command = add_command(&batch, INTEL_3D_VS);
    intel_set_field(command, INTEL_HSW_VS_IS_ON, 0, 1);
    intel_set_field(command, INTEL_HSW_VS_FIRST_REGISTER, 0, 1);
    intel_set_field(command, INTEL_HSW_VS_READ_LENGTH, 0, divide_up(elements, 2));
    return batch;
}

static void add_section(ElfWriter *elf, const char *name, uint64_t flags, const void *bytes,
                        size_t size)
{
    elf_writer_add(elf, name, elf_section_of(SHT_PROGBITS, flags, size, 8), bytes);
}

static lathe_draw_stage replace(lathe_simulator *simulator, lathe_draw_stage ours)
{
    const Foreign *foreign = shaders;
    while (foreign->ours.output_size != ours.object_size ||
           memcmp(foreign->ours.output, ours.object, ours.object_size) != 0)
        foreign = foreign->next;
    Text arguments = {0};
    append(&arguments, ours.arguments, ours.argument_size);
    IntelStageRecord record;
    WordList batch = describe_stage(foreign, &record);
    ElfWriter elf;
    elf_writer_begin(&elf, &context, 0);
    add_section(&elf, INTEL_STAGE_SECTION, 0, &record, sizeof record);
    add_section(&elf, INTEL_COMMANDS_SECTION, 0, batch.items, batch.count * sizeof *batch.items);
    add_section(&elf, INTEL_RESOURCES_SECTION, 0,
                bind(simulator, foreign, ours.arguments, &arguments),
                (foreign->surface_count + foreign->sampler_count) * sizeof(IntelResource));
    add_section(&elf, ".text", SHF_EXECINSTR, foreign->code.data, foreign->code.size);
    elf_writer_finish(&elf, (Elf64_Ehdr){.e_type = ET_REL, .e_machine = EM_INTELGT});
    return (lathe_draw_stage){elf.bytes, elf.size, arguments.items, arguments.count};
}

/* ---- In the place of the libraries' functions ---- */

__typeof__(lathe_compile) real_compile __asm__("__real_lathe_compile"), compile
    __asm__("__wrap_lathe_compile");
__typeof__(lathe_simulator_draw) real_draw __asm__("__real_lathe_simulator_draw"), draw
    __asm__("__wrap_lathe_simulator_draw");

const lathe_result *compile(lathe_compiler *compiler, const void *spirv, size_t size,
                            const lathe_options *options)
{
    const lathe_result *ours = real_compile(compiler, spirv, size, options);
    if (!ours->error && ours->stage == LATHE_STAGE_VERTEX)
        add_shader(ours, (Bytes){copy(spirv, size), size});
    return ours;
}

bool draw(lathe_simulator *simulator, const lathe_draw *state,
          lathe_dispatch_statistics *statistics)
{
    if (setjmp(context.escape))
        fail("%s", context.message);
    context_reset(&context);
    lathe_draw replaced = *state;
    replaced.vertex = replace(simulator, state->vertex);
    return real_draw(simulator, &replaced, statistics);
}

void exit_with_help(void)
{
    fail("usage: hasvk -t tgl [OPTION]... FILE.vk_shader_test...");
}

int main(int count, char **arguments)
{
    Options options;
    options_parse(&options, COMMAND_RUN, count, arguments);
    return run_command(&options);
}
