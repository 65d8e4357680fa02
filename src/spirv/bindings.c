/* Gives buffers, images and samplers their slots, and follows arrays of them.
 *
 * All declarations of one binding share its slots, whatever their types.
 */
#include "spirv/reader.h"

#include <stdlib.h>

enum { TABLE_SLOTS = 1 << IR_TABLE_SHIFT };

typedef struct {
    IrBinding binding;
    Variable *variable;
} Declaration;

/* ---- Declarations ---- */

/* 0 for a runtime array. It stops counting at the size of a table. */
static uint32_t descriptor_count(const Type *type)
{
    uint64_t count = 1;
    for (; type->kind == TYPE_ARRAY; type = type->element)
        count = count * type->length < TABLE_SLOTS ? count * type->length : TABLE_SLOTS;
    return count;
}

bool spirv_is_resource(const Variable *variable)
{
    if (variable->storage == SpvStorageClassUniformConstant)
        return type_is_handle(type_innermost(variable->id->type->element));
    return variable->storage == SpvStorageClassUniform ||
           variable->storage == SpvStorageClassStorageBuffer;
}

lathe_binding_kind spirv_kind_of_handle(const Type *type)
{
    return type->kind == TYPE_SAMPLER                     ? LATHE_BINDING_SAMPLER
           : type->image.dimension == IR_DIMENSION_BUFFER ? LATHE_BINDING_TEXEL_BUFFER
           : type->kind == TYPE_SAMPLED_IMAGE             ? LATHE_BINDING_COMBINED_IMAGE
           : type->image.is_storage                       ? LATHE_BINDING_STORAGE_IMAGE
                                                          : LATHE_BINDING_IMAGE;
}

static bool is_uniform_buffer(const Variable *variable, const Type *block)
{
    return variable->storage == SpvStorageClassUniform && !block->is_buffer_block;
}

/* Adds what is common to all members of the block. */
static void add_block_access(Reader *r, Variable *variable, const Type *block)
{
    if (block->kind != TYPE_STRUCT)
        INVALID(r, "a buffer is neither a struct nor an array of structs");
    unsigned all = IR_ACCESS_READ_ONLY;
    unsigned any = variable->access;
    spirv_spend(r, block->length);
    for (uint32_t i = 0; i < block->length; i++) {
        all &= block->members[i].access;
        any |= block->members[i].access;
    }
    r->buffer_access |= any & ~IR_ACCESS_READ_ONLY;
    if (is_uniform_buffer(variable, block))
        all = IR_ACCESS_READ_ONLY;
    variable->access |= all;
}

static Declaration declare(Reader *r, Variable *variable)
{
    spirv_seek(r, variable->id->at);
    const Type *type = variable->id->type->element;
    const Type *element = type_innermost(type);
    IrBinding binding = {.count = descriptor_count(type),
                         .kind = LATHE_BINDING_BUFFER,
                         .is_uniform = is_uniform_buffer(variable, element)};
    bool is_bound = false;
    for (uint32_t at = variable->id->decorations; at; at = r->decorations.items[at - 1].next) {
        const Decoration *decoration = &r->decorations.items[at - 1];
        if (decoration->kind == SpvDecorationDescriptorSet)
            binding.set = decoration->operand;
        if (decoration->kind == SpvDecorationBinding)
            binding.binding = decoration->operand;
        is_bound |= decoration->kind == SpvDecorationBinding;
        variable->access |= spirv_access_flag(decoration->kind);
    }
    if (!is_bound)
        INVALID(r, "a buffer, an image or a sampler has no Binding");
    if (variable->storage == SpvStorageClassUniformConstant) {
        binding.kind = spirv_kind_of_handle(element);
        r->image_access |= variable->access & ~IR_ACCESS_READ_ONLY;
        variable->access |= element->image.is_storage ? 0 : IR_ACCESS_READ_ONLY;
    } else {
        add_block_access(r, variable, element);
    }
    return (Declaration){binding, variable};
}

static int compare_declarations(const void *left, const void *right)
{
    const IrBinding *a = &((const Declaration *)left)->binding;
    const IrBinding *b = &((const Declaration *)right)->binding;
    uint64_t x = (uint64_t)a->set << 32 | a->binding;
    uint64_t y = (uint64_t)b->set << 32 | b->binding;
    return (x > y) - (x < y);
}

/* ---- Bindings ---- */

/* HLSL declares a combined image as an image and a sampler. Other mixtures take the widest. */
static lathe_binding_kind common_kind(const Declaration *aliases, uint32_t count)
{
    unsigned kinds = 0;
    bool has_loaded_handle = false;
    for (uint32_t i = 0; i < count; i++) {
        kinds |= 1U << aliases[i].binding.kind;
        has_loaded_handle |=
            aliases[i].binding.kind != LATHE_BINDING_BUFFER && aliases[i].variable->loaded;
    }
    if (kinds & 1U << LATHE_BINDING_BUFFER && !has_loaded_handle)
        return LATHE_BINDING_BUFFER;
    unsigned images = kinds & (1U << LATHE_BINDING_IMAGE | 1U << LATHE_BINDING_STORAGE_IMAGE);
    if (kinds & 1U << LATHE_BINDING_COMBINED_IMAGE ||
        (images && kinds & 1U << LATHE_BINDING_SAMPLER))
        return LATHE_BINDING_COMBINED_IMAGE;
    return highest_bit(images ? images : kinds);
}

/* Makes one binding of the declarations that alias it, still without its slot. */
static IrBinding merge(const Declaration *aliases, uint32_t count)
{
    IrBinding binding = aliases[0].binding;
    binding.kind = common_kind(aliases, count);
    unsigned kept = ~0U;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t length = aliases[i].binding.count;
        binding.count = length && binding.count ? max_u32(length, binding.count) : 0;
        binding.is_uniform &= aliases[i].binding.is_uniform;
        kept &= aliases[i].variable->access | ~IR_ACCESS_READ_ONLY;
    }
    for (uint32_t i = 0; i < count; i++)
        aliases[i].variable->access &= kept;
    return binding;
}

/* An array can do with the one slot of a table. */
static uint32_t least_slots(const IrShader *shader, const IrBinding *binding)
{
    return binding->count == 1 ? ir_slots_of(shader, binding->kind) : 1;
}

/* Arrays take the `spare` slots in order, and those that find too few become tables. */
static void assign_slots(IrShader *shader, uint32_t spare)
{
    for (uint32_t i = 0; i < shader->bindings.count; i++) {
        IrBinding *binding = &shader->bindings.items[i];
        uint32_t least = least_slots(shader, binding);
        uint32_t extra =
            binding->count ? binding->count * ir_slots_of(shader, binding->kind) - least : 0;
        if (extra > spare)
            binding->count = extra = 0;
        binding->slot = shader->slot_count;
        shader->slot_count += least + extra;
        spare -= extra;
    }
}

static void point_at(Reader *r, const Declaration *declaration, const IrBinding *binding)
{
    uint32_t slot = binding->count ? binding->slot : ir_table_slot(binding->slot);
    if (declaration->binding.kind == LATHE_BINDING_SAMPLER &&
        binding->kind == LATHE_BINDING_COMBINED_IMAGE)
        slot += ir_image_slots(r->shader);
    declaration->variable->object = ir_word(&r->builder, slot);
    declaration->variable->slots = ir_slots_of(r->shader, binding->kind);
}

void spirv_bind_resources(Reader *r)
{
    IrShader *shader = r->shader;
    Declaration *declared = NEW_ARRAY(r->context, Declaration, r->globals.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < r->globals.count; i++)
        if (spirv_is_resource(r->globals.items[i]))
            declared[count++] = declare(r, r->globals.items[i]);
    qsort(declared, count, sizeof *declared, compare_declarations);
    uint32_t needed = 0;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && !compare_declarations(&declared[first], &declared[end]))
            end++;
        *LIST_ADD(r->context, shader->bindings) = merge(declared + first, end - first);
        needed += least_slots(shader, &LIST_LAST(shader->bindings));
        spirv_seek(r, declared[first].variable->id->at);
        if (needed > IR_MAX_SLOTS)
            OVER_LIMIT(r, "the bindings take more than %d slots of %d bytes", IR_MAX_SLOTS,
                       IR_SLOT_BYTES);
    }
    assign_slots(shader, IR_MAX_SLOTS - needed);
    for (uint32_t i = 0, binding = 0; i < count; i++) {
        binding += i && compare_declarations(&declared[i - 1], &declared[i]);
        point_at(r, &declared[i], &shader->bindings.items[binding]);
    }
}

/* ---- Uses ---- */

void spirv_select_descriptor(Reader *r, Pointer *pointer, IrRef index)
{
    IrBuilder *b = &r->builder;
    const Type *array = pointer->type;
    uint32_t stride = pointer->slots * descriptor_count(array->element);
    if (!stride || stride > TABLE_SLOTS)
        INVALID(r, "an array holds arrays of descriptors that are unsized or immense");
    /* The module promises that the live lanes agree, which spares a loop over the descriptors. */
    bool lanes_agree = !r->non_uniform_indices && !r->kills;
    if (pointer->space == SPACE_HANDLES && lanes_agree && ir_seems_divergent(b, index))
        index = ir_op1(b, IR_READ_FIRST, index);
    index = ir_op_constant(b, IR_UMIN, index, min_u32(array->length - 1, TABLE_SLOTS / stride - 1));
    pointer->object =
        ir_op2(b, IR_IADD, pointer->object, ir_op_constant(b, IR_IMUL, index, stride));
    pointer->type = array->element;
    if (pointer->type->kind != TYPE_ARRAY)
        pointer->slots = 0;
}

void spirv_load_handle(Reader *r, const Pointer *pointer, IrRef *scalars)
{
    IrBuilder *b = &r->builder;
    scalars[0] = pointer->object;
    if (pointer->type->kind == TYPE_IMAGE)
        scalars[1] = ir_word(b, pointer->access);
    else if (pointer->type->kind == TYPE_SAMPLED_IMAGE)
        scalars[1] = ir_op_constant(b, IR_IADD, pointer->object, ir_image_slots(r->shader));
}
