/* The object's description, in MessagePack: that of code object version 5 for a kernel, and that of
 * AMDPAL for a graphics stage. */
#include "amd/amd.h"

#include <msgpack/pack_define.h>
#include <msgpack/timestamp.h>

typedef struct {
    Context *context;
    Text bytes;
} Writer;

/* The library's template, with our writer in place of its callback:
 * that is several times as fast. */
#define msgpack_pack_inline_func(name) __attribute__((unused)) static inline int msgpack_pack##name
#define msgpack_pack_inline_func_cint msgpack_pack_inline_func
#define msgpack_pack_inline_func_fixint(name) msgpack_pack_inline_func(_fix##name)
#define msgpack_pack_user Writer *
#define msgpack_pack_append_buffer(w, start, size) \
    return text_add((w)->context, &(w)->bytes, start, size), 0
#include <msgpack/pack_template.h>

/* Inline, a key's length is a constant and its copy a move or two. */
#define WITH_KEY __attribute__((always_inline)) static inline

WITH_KEY void put_text(Writer *w, const char *text)
{
    msgpack_pack_str(w, strlen(text));
    text_add(w->context, &w->bytes, text, strlen(text));
}

WITH_KEY void text_entry(Writer *w, const char *key, const char *value)
{
    put_text(w, key);
    put_text(w, value);
}

WITH_KEY void number_entry(Writer *w, const char *key, uint32_t value)
{
    put_text(w, key);
    msgpack_pack_uint32(w, value);
}

WITH_KEY void list_entry(Writer *w, const char *key, const uint32_t *values, unsigned count)
{
    put_text(w, key);
    msgpack_pack_array(w, count);
    for (unsigned i = 0; i < count; i++)
        msgpack_pack_uint32(w, values[i]);
}

static void put_argument(Writer *w, const char *kind, uint32_t offset, uint32_t size,
                         bool is_address)
{
    msgpack_pack_map(w, 3 + is_address);
    if (is_address)
        text_entry(w, ".address_space", "global");
    number_entry(w, ".offset", offset);
    number_entry(w, ".size", size);
    text_entry(w, ".value_kind", kind);
}

/* A buffer or a table has an address and a size. Descriptors are plain bytes. */
static uint32_t addresses_in(const IrBinding *binding)
{
    return !binding->count ? 1 : binding->kind == LATHE_BINDING_BUFFER ? binding->count : 0;
}

static void put_binding(Writer *w, const IrShader *shader, const IrBinding *binding)
{
    uint32_t offset = binding->slot * IR_SLOT_BYTES;
    if (!addresses_in(binding))
        put_argument(w, "by_value", offset,
                     binding->count * ir_slots_of(shader, binding->kind) * IR_SLOT_BYTES, false);
    for (uint32_t i = 0; i < addresses_in(binding); i++, offset += IR_SLOT_BYTES) {
        put_argument(w, "global_buffer", offset, sizeof(uint64_t), true);
        put_argument(w, "by_value", offset + offsetof(lathe_buffer_argument, size),
                     sizeof(uint32_t), false);
    }
}

static void put_arguments(Writer *w, const AmdProgram *program)
{
    static const char *const counts[] = {"hidden_block_count_x", "hidden_block_count_y",
                                         "hidden_block_count_z"};
    const AmdArguments *arguments = &program->arguments;
    const IrBinding *bindings = program->shader->bindings.items;
    uint32_t binding_count = program->shader->bindings.count;
    uint32_t push_bytes = arguments->explicit_size - arguments->push;
    unsigned hidden = program->uses_group_counts ? COUNT_OF(counts) : 0;
    uint32_t entries = (push_bytes > 0) + hidden;
    for (uint32_t i = 0; i < binding_count; i++)
        entries += max_u32(2 * addresses_in(&bindings[i]), 1);
    put_text(w, ".args");
    msgpack_pack_array(w, entries);
    for (uint32_t i = 0; i < binding_count; i++)
        put_binding(w, program->shader, &bindings[i]);
    if (push_bytes)
        put_argument(w, "by_value", arguments->push, push_bytes, false);
    for (unsigned i = 0; i < hidden; i++)
        put_argument(w, counts[i], arguments->group_counts + 4 * i, sizeof(uint32_t), false);
}

static void put_kernel(Writer *w, const AmdProgram *program, const char *symbol)
{
    const IrShader *shader = program->shader;
    const struct {
        const char *key;
        uint32_t value;
    } numbers[] = {
        {".group_segment_fixed_size", shader->shared_bytes},
        {".kernarg_segment_align", 8},
        {".kernarg_segment_size", program->arguments.size},
        {".max_flat_workgroup_size", ir_invocations(shader)},
        {".private_segment_fixed_size", program->scratch_bytes},
        {".sgpr_count", amd_allocated_sgprs(program)},
        {".uniform_work_group_size", 1},
        {".vgpr_count", program->vgprs},
        {".wavefront_size", program->isa.wave_size},
        {".workgroup_processor_mode", program->spans_two_units},
    };
    msgpack_pack_map(w, COUNT_OF(numbers) + 4);
    put_arguments(w, program);
    text_entry(w, ".name", shader->name);
    text_entry(w, ".symbol", symbol);
    list_entry(w, ".reqd_workgroup_size", shader->workgroup_size, 3);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        number_entry(w, numbers[i].key, numbers[i].value);
}

static void put_kernels(Writer *w, const AmdProgram *program, const char *symbol)
{
    static const char triple[] = "amdgcn-amd-amdhsa--";
    const char *processor = program->processor->identity.name;
    const char *features = program->isa.generation == AMD_GFX9 ? ":xnack-" : "";
    msgpack_pack_map(w, 3);
    put_text(w, "amdhsa.kernels");
    msgpack_pack_array(w, 1);
    put_kernel(w, program, symbol);
    put_text(w, "amdhsa.target");
    msgpack_pack_str(w, strlen(triple) + strlen(processor) + strlen(features));
    msgpack_pack_str_body(w, triple, strlen(triple));
    msgpack_pack_str_body(w, processor, strlen(processor));
    msgpack_pack_str_body(w, features, strlen(features));
    list_entry(w, "amdhsa.version", (uint32_t[]){1, 2}, 2);
}

/* ---- Graphics ---- */

WITH_KEY void map_entry(Writer *w, const char *key, size_t count)
{
    put_text(w, key);
    msgpack_pack_map(w, count);
}

WITH_KEY void hash_entry(Writer *w, const char *key, uint64_t hash)
{
    put_text(w, key);
    msgpack_pack_array(w, 2);
    msgpack_pack_uint64(w, hash);
    msgpack_pack_uint64(w, hash);
}

static uint64_t hash_code(const AmdProgram *program, const AmdRegisterList *registers)
{
    const uint64_t prime = 0x100000001b3;
    uint64_t hash = 0xcbf29ce484222325;
    for (uint32_t i = 0; i < program->words.count; i++)
        hash = (hash ^ program->words.items[i]) * prime;
    for (uint32_t i = 0; i < registers->count; i++)
        hash = (hash ^ registers->items[i].value) * prime;
    return hash;
}

static void put_stage(Writer *w, const AmdProgram *program, const char *symbol, uint64_t hash)
{
    bool is_vertex = program->shader->stage == LATHE_STAGE_VERTEX;
    const char *hardware_stage = is_vertex ? ".gs" : ".ps";
    map_entry(w, ".shaders", 1);
    map_entry(w, is_vertex ? ".vertex" : ".pixel", 2);
    hash_entry(w, ".api_shader_hash", hash);
    put_text(w, ".hardware_mapping");
    msgpack_pack_array(w, 1);
    put_text(w, hardware_stage);

    map_entry(w, ".hardware_stages", 1);
    map_entry(w, hardware_stage, 5);
    text_entry(w, ".entry_point", symbol);
    number_entry(w, ".scratch_memory_size", program->scratch_bytes);
    number_entry(w, ".sgpr_count", program->sgprs);
    number_entry(w, ".vgpr_count", program->vgprs);
    number_entry(w, ".wavefront_size", program->isa.wave_size);
}

static void put_pipelines(Writer *w, const AmdProgram *program, const char *symbol)
{
    enum { USER_DATA_ENTRIES = 8 };
    AmdRegisterList registers = amd_list_registers(program);
    uint64_t hash = hash_code(program, &registers);
    msgpack_pack_map(w, 2);
    put_text(w, "amdpal.pipelines");
    msgpack_pack_array(w, 1);
    msgpack_pack_map(w, 9);
    text_entry(w, ".name", program->shader->name);
    text_entry(w, ".type", "Ngg");
    text_entry(w, ".api", "Vulkan");
    hash_entry(w, ".internal_pipeline_hash", hash);
    put_stage(w, program, symbol, hash);
    map_entry(w, ".registers", registers.count);
    for (uint32_t i = 0; i < registers.count; i++) {
        msgpack_pack_uint32(w, registers.items[i].offset);
        msgpack_pack_uint32(w, registers.items[i].value);
    }
    number_entry(w, ".user_data_limit", USER_DATA_ENTRIES);
    put_text(w, "lathe.varyings");
    msgpack_pack_uint64(w, program->graphics.stage.state.varyings);
    list_entry(w, "amdpal.version", (uint32_t[]){2, 6}, 2);
}

Text amd_build_metadata(const AmdProgram *program, const char *symbol)
{
    Writer w = {.context = program->context};
    LIST_RESERVE(w.context, w.bytes, 1024);
    if (program->shader->stage == LATHE_STAGE_COMPUTE)
        put_kernels(&w, program, symbol);
    else
        put_pipelines(&w, program, symbol);
    return w.bytes;
}
