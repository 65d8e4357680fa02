/* Tells the caller what the module calls its entry points, resources and constants. */
#include "spirv/reader.h"

typedef struct {
    Reader *r;
    const char **names; /* by id */
    uint32_t push_block;
    LIST(lathe_variable) variables;
    LIST(lathe_constant) constants;
    lathe_push_constant *members;
    uint32_t member_count;
} Reflector;

void spirv_reflect_entry_points(Reader *r, lathe_reflection *reflection)
{
    LIST(lathe_entry_point) found = {0};
    for (uint32_t at = HEADER_WORDS; at < r->word_count;) {
        at = spirv_seek(r, at);
        if (spirv_opcode(r) == SpvOpEntryPoint)
            *LIST_ADD(r->context, found) = (lathe_entry_point){
                spirv_string(r, 3), spirv_name(r, "ExecutionModel", spirv_word(r, 1))};
    }
    reflection->entry_points = found.items;
    reflection->entry_point_count = found.count;
}

/* Names have no bearing on the code, so a malformed one is passed over. */
static bool holds_name(const Reader *r, unsigned index)
{
    const Instruction *current = &r->current;
    return index < current->length && !(current->words[current->length - 1] >> 24) &&
           current->words[1] < r->id_bound;
}

static const char *name_of(const Reflector *f, uint32_t id)
{
    return f->names[id] ? f->names[id] : "";
}

/* The id of what a pointer type points to, inside any arrays. The reader has checked each step. */
static uint32_t innermost_id(const Reader *r, uint32_t id)
{
    for (unsigned depth = 0; depth <= MAX_TYPE_DEPTH; depth++) {
        const uint32_t *words = r->module + r->ids[r->id_entries[id]].at;
        SpvOp opcode = words[0] & SpvOpCodeMask;
        if (opcode == SpvOpTypePointer && !depth)
            id = words[3];
        else if (opcode == SpvOpTypeArray || opcode == SpvOpTypeRuntimeArray)
            id = words[2];
        else
            break;
    }
    return id;
}

static uint32_t decoration_value(const Reader *r, const Id *id, SpvDecoration kind)
{
    const Decoration *decoration = spirv_decoration(r, id, kind);
    return decoration ? decoration->operand : 0;
}

static void add_push_constants(Reflector *f, const Type *block, uint32_t id)
{
    f->push_block = id;
    f->member_count = block->length;
    f->members = NEW_ARRAY(f->r->context, lathe_push_constant, block->length);
    for (uint32_t i = 0; i < block->length; i++) {
        const Member *member = &block->members[i];
        f->members[i] =
            (lathe_push_constant){"", member->offset[LAYOUT_EXPLICIT], spirv_member_size(member)};
    }
}

static void add_variable(Reflector *f, const Variable *variable)
{
    Reader *r = f->r;
    const Id *id = variable->id;
    const uint32_t *words = r->module + id->at;
    const Type *element = type_innermost(id->type->element);
    uint32_t block = innermost_id(r, words[1]);
    /* Each entry point may have its own; the one that was read has become a pointer. */
    if (variable->storage == SpvStorageClassPushConstant && element->kind == TYPE_STRUCT &&
        (!f->members || id->kind == ID_POINTER))
        add_push_constants(f, element, block);
    if (!spirv_is_resource(variable))
        return;
    const char *name = name_of(f, words[2]);
    *LIST_ADD(r->context, f->variables) = (lathe_variable){
        .name = *name ? name : name_of(f, block),
        .set = decoration_value(r, id, SpvDecorationDescriptorSet),
        .binding = decoration_value(r, id, SpvDecorationBinding),
        .kind = type_is_handle(element) ? spirv_kind_of_handle(element) : LATHE_BINDING_BUFFER,
        .read_only = variable->access & IR_ACCESS_READ_ONLY};
}

static void add_constant(Reflector *f)
{
    Reader *r = f->r;
    const Decoration *id = spirv_decoration(r, spirv_id(r, 2), SpvDecorationSpecId);
    const Type *type = spirv_type(r, 1);
    if (!id || type->kind > TYPE_FLOAT)
        return;
    uint64_t bits = spirv_opcode(r) == SpvOpSpecConstantTrue;
    for (unsigned i = 3; i < min_u32(r->current.length, 5); i++)
        bits |= (uint64_t)spirv_word(r, i) << 32 * (i - 3);
    *LIST_ADD(r->context, f->constants) =
        (lathe_constant){.name = name_of(f, spirv_word(r, 2)),
                         .id = id->operand,
                         .type = type->kind == TYPE_BOOL    ? LATHE_TYPE_BOOL
                                 : type->kind == TYPE_FLOAT ? LATHE_TYPE_FLOAT
                                 : type->is_signed          ? LATHE_TYPE_INT
                                                            : LATHE_TYPE_UINT,
                         .bit_size = type_memory_bits(type),
                         .default_bits = bits & low_mask(type->bits)};
}

void spirv_reflect(Reader *r, uint32_t first_function, lathe_reflection *reflection)
{
    Reflector f = {.r = r, .names = NEW_ZEROED(r->context, const char *, r->id_bound)};
    for (uint32_t at = HEADER_WORDS; at < first_function;) {
        at = spirv_seek(r, at);
        if (spirv_opcode(r) == SpvOpName && holds_name(r, 2))
            f.names[spirv_word(r, 1)] = spirv_string(r, 2);
        if (spirv_opcode(r) >= SpvOpSpecConstantTrue && spirv_opcode(r) <= SpvOpSpecConstant)
            add_constant(&f);
    }
    for (uint32_t i = 0; i < r->globals.count; i++)
        add_variable(&f, r->globals.items[i]);
    for (uint32_t at = HEADER_WORDS; at < first_function;) {
        at = spirv_seek(r, at);
        if (spirv_opcode(r) == SpvOpMemberName && holds_name(r, 3) &&
            spirv_word(r, 1) == f.push_block && spirv_word(r, 2) < f.member_count)
            f.members[spirv_word(r, 2)].name = spirv_string(r, 3);
    }
    reflection->variables = f.variables.items;
    reflection->variable_count = f.variables.count;
    reflection->push_constants = f.members;
    reflection->push_constant_count = f.member_count;
    reflection->constants = f.constants.items;
    reflection->constant_count = f.constants.count;
}
