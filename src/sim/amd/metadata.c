/* Reads one kernel's or stage's entry from the MessagePack metadata note. */
#include <msgpack.h>

#include "sim/amd/object.h"

static const msgpack_object *find(const msgpack_object *map, const char *key)
{
    for (uint32_t i = 0; map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++) {
        const msgpack_object_kv *pair = &map->via.map.ptr[i];
        if (pair->key.type == MSGPACK_OBJECT_STR &&
            slice_equals((Slice){pair->key.via.str.ptr, pair->key.via.str.size}, key))
            return &pair->val;
    }
    return NULL;
}

static const msgpack_object *expect(Context *context, const msgpack_object *value,
                                    msgpack_object_type type, const char *key)
{
    if (!value || value->type != type ||
        (type == MSGPACK_OBJECT_POSITIVE_INTEGER && value->via.u64 > UINT32_MAX))
        REFUSE(context, "the metadata has no valid %s", key);
    return value;
}

static uint32_t as_number(Context *context, const msgpack_object *value, const char *key)
{
    return (uint32_t)expect(context, value, MSGPACK_OBJECT_POSITIVE_INTEGER, key)->via.u64;
}

static uint32_t number(Context *context, const msgpack_object *map, const char *key)
{
    return as_number(context, find(map, key), key);
}

/* Strings point into the note, so they outlive the unpacked objects. */
static Slice string(Context *context, const msgpack_object *map, const char *key)
{
    msgpack_object_str text = expect(context, find(map, key), MSGPACK_OBJECT_STR, key)->via.str;
    return (Slice){text.size ? text.ptr : "", text.size};
}

static msgpack_object_array optional_array(Context *context, const msgpack_object *map,
                                           const char *key)
{
    const msgpack_object *value = find(map, key);
    return value ? expect(context, value, MSGPACK_OBJECT_ARRAY, key)->via.array
                 : (msgpack_object_array){0};
}

static const msgpack_object *choose_kernel(Context *context, const msgpack_object *root,
                                           const char *name)
{
    msgpack_object_array kernels = optional_array(context, root, "amdhsa.kernels");
    if (!name && kernels.size == 1)
        return kernels.ptr;
    if (!name)
        REFUSE(context, "the code object has %u kernels, and the dispatch names none",
               kernels.size);
    for (uint32_t i = 0; i < kernels.size; i++)
        if (slice_equals(string(context, &kernels.ptr[i], ".name"), name))
            return &kernels.ptr[i];
    REFUSE(context, "the code object has no kernel named %s", name);
}

static void read_arguments(Context *context, const msgpack_object *kernel, KernelMetadata *metadata)
{
    msgpack_object_array list = optional_array(context, kernel, ".args");
    KernelArgument *arguments = NEW_ARRAY(context, KernelArgument, list.size);
    for (uint32_t i = 0; i < list.size; i++) {
        arguments[i].kind = string(context, &list.ptr[i], ".value_kind");
        arguments[i].offset = number(context, &list.ptr[i], ".offset");
        arguments[i].size = number(context, &list.ptr[i], ".size");
        if ((uint64_t)arguments[i].offset + arguments[i].size > metadata->kernarg_size)
            REFUSE(context, "argument %u ends beyond .kernarg_segment_size", i);
    }
    metadata->arguments = arguments;
    metadata->argument_count = list.size;
}

static void read_kernel(Context *context, const msgpack_object *kernel, KernelMetadata *metadata)
{
    metadata->symbol = string(context, kernel, ".symbol");
    metadata->kernarg_size = number(context, kernel, ".kernarg_segment_size");
    metadata->sgpr_count = number(context, kernel, ".sgpr_count");
    metadata->vgpr_count = number(context, kernel, ".vgpr_count");
    metadata->lds_size = number(context, kernel, ".group_segment_fixed_size");
    metadata->scratch_size = number(context, kernel, ".private_segment_fixed_size");
    metadata->wave_size = number(context, kernel, ".wavefront_size");
    metadata->max_workgroup_size = number(context, kernel, ".max_flat_workgroup_size");
    const char *key = ".reqd_workgroup_size";
    msgpack_object_array size = optional_array(context, kernel, key);
    for (uint32_t i = 0; size.size && i < 3; i++)
        metadata->required_size[i] = as_number(context, size.size == 3 ? &size.ptr[i] : NULL, key);
    read_arguments(context, kernel, metadata);
}

static const msgpack_object *inner_map(Context *context, const msgpack_object *outer,
                                       const char *key)
{
    return expect(context, find(outer, key), MSGPACK_OBJECT_MAP, key);
}

static void read_stage(Context *context, const msgpack_object *root, const char *name,
                       KernelMetadata *metadata, ShaderMetadata *shader)
{
    msgpack_object_array pipelines = optional_array(context, root, "amdpal.pipelines");
    const msgpack_object *pipeline = expect(context, pipelines.size ? pipelines.ptr : NULL,
                                            MSGPACK_OBJECT_MAP, "amdpal.pipelines");
    const msgpack_object *stage =
        inner_map(context, inner_map(context, pipeline, ".hardware_stages"), name);
    metadata->symbol = string(context, stage, ".entry_point");
    metadata->sgpr_count = number(context, stage, ".sgpr_count");
    metadata->vgpr_count = number(context, stage, ".vgpr_count");
    metadata->wave_size = number(context, stage, ".wavefront_size");
    metadata->scratch_size = number(context, stage, ".scratch_memory_size");
    msgpack_object_map pairs = inner_map(context, pipeline, ".registers")->via.map;
    RegisterValue *registers = NEW_ARRAY(context, RegisterValue, pairs.size);
    for (uint32_t i = 0; i < pairs.size; i++)
        registers[i] = (RegisterValue){as_number(context, &pairs.ptr[i].key, ".registers"),
                                       as_number(context, &pairs.ptr[i].val, ".registers")};
    const msgpack_object *varyings = find(pipeline, "lathe.varyings");
    bool has_varyings = varyings && varyings->type == MSGPACK_OBJECT_POSITIVE_INTEGER;
    *shader = (ShaderMetadata){registers, pairs.size, has_varyings ? varyings->via.u64 : 0};
}

/* Whether the note holds every item that its arrays and maps claim. The library reserves memory for
 * them before it looks. */
static bool is_complete(Slice note)
{
    /* From tag 0xc0 on: the bytes of a count, other bytes, and the items that each of the count
     * stands for. With no items, it counts bytes. */
    // clang-format off
    static const struct {
        uint8_t count_bytes, more_bytes, items;
    } tags[32] = {[4] = {1, 0, 0}, {2, 0, 0}, {4, 0, 0},  /* bin */
                  {1, 1, 0}, {2, 1, 0}, {4, 1, 0}, /* ext */
                  {0, 4, 0}, {0, 8, 0}, /* float */
                  {0, 1, 0}, {0, 2, 0}, {0, 4, 0}, {0, 8, 0}, /* uint */
                  {0, 1, 0}, {0, 2, 0}, {0, 4, 0}, {0, 8, 0}, /* int */
                  {0, 2, 0}, {0, 3, 0}, {0, 5, 0}, {0, 9, 0}, {0, 17, 0}, /* fixext */
                  {1, 0, 0}, {2, 0, 0}, {4, 0, 0}, /* str */
                  {2, 0, 1}, {4, 0, 1}, {2, 0, 2}, {4, 0, 2}}; /* array, map */
    // clang-format on
    const uint8_t *bytes = (const uint8_t *)note.data;
    uint64_t at = 0, owed = 1;
    for (; owed && at < note.size && owed <= note.size - at; owed--) {
        uint64_t tag = bytes[at++], count = 0;
        if (tag >> 5 == 4) { /* fixmap, fixarray */
            owed += tag % 16 * (tag & 16 ? 1 : 2);
        } else if (tag >> 5 == 5) { /* fixstr */
            at += tag % 32;
        } else if (tag >> 5 == 6) {
            for (unsigned i = 0; i < tags[tag % 32].count_bytes; i++, at++)
                count = count << 8 | (at < note.size ? bytes[at] : 0);
            owed += count * tags[tag % 32].items;
            at += tags[tag % 32].more_bytes + (tags[tag % 32].items ? 0 : count);
        }
    }
    return !owed;
}

static bool try_read(Context *context, Slice note, const char *name, msgpack_unpacked *unpacked,
                     KernelMetadata *metadata, ShaderMetadata *shader)
{
    if (setjmp(context->escape))
        return false;
    if (!is_complete(note) ||
        msgpack_unpack_next(unpacked, note.data, note.size, NULL) != MSGPACK_UNPACK_SUCCESS)
        REFUSE(context, "the metadata note is not valid MessagePack");
    if (shader)
        read_stage(context, &unpacked->data, name, metadata, shader);
    else
        read_kernel(context, choose_kernel(context, &unpacked->data, name), metadata);
    return true;
}

KernelMetadata amd_read_metadata(Context *context, Slice note, const char *name,
                                 ShaderMetadata *shader)
{
    /* The library's memory is not the arena's, so a failure stops here on its way out. */
    jmp_buf outer;
    memcpy(outer, context->escape, sizeof outer);
    KernelMetadata metadata = {0};
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    bool ok = try_read(context, note, name, &unpacked, &metadata, shader);
    msgpack_unpacked_destroy(&unpacked);
    memcpy(context->escape, outer, sizeof outer);
    if (!ok)
        longjmp(context->escape, 1);
    return metadata;
}
