/* Decides where each variable lives.
 *
 * A Function or Private variable is builder variables where it can be, a constant table if it only
 * ever holds one constant, and otherwise a private object. An output is always builder variables.
 * Most global variables get their memory at their first use.
 */
#include "spirv/reader.h"

#include "ir/shorthand.h"

enum { MAX_REGISTER_SCALARS = 512 };

Variable *spirv_declare_variable(Reader *r, bool lasts)
{
    const Type *type = spirv_type(r, 1);
    if (type->kind != TYPE_POINTER || !type->element || type->storage != spirv_word(r, 3))
        spirv_wrong_id(r, 1, "a pointer type of the variable's storage class");
    Variable *variable = NEW_ARRAY(r->context, Variable, 1);
    *variable = (Variable){.id = spirv_define(r, 2, ID_NONE), .storage = type->storage};
    variable->id->type = type;
    variable->id->root = variable;
    variable->restricts = lasts && spirv_decoration(r, variable->id, SpvDecorationRestrictPointer);
    if (r->current.length > 4) {
        variable->initializer = variable->constant = spirv_word(r, 4);
        variable->varies = !(spirv_id(r, 4)->flags & ID_IS_CONSTANT);
    }
    return variable;
}

/* ---- Placing ---- */

static bool fits_registers(const Variable *variable)
{
    return !variable->indexed && type_scalars(variable->id->type->element) <= MAX_REGISTER_SCALARS;
}

/* Before its one store such a variable is undefined, so the store need not dominate its loads. */
static bool is_table(const Variable *variable)
{
    return variable->constant && !variable->varies && !fits_registers(variable);
}

static void place_local(Reader *r, Variable *variable, Pointer *pointer)
{
    if (fits_registers(variable) || variable->storage == SpvStorageClassOutput) {
        pointer->space = SPACE_REGISTERS;
        pointer->layout = LAYOUT_SCALARS;
        pointer->object = spirv_new_variables(r, pointer->type);
        return;
    }
    if (is_table(variable)) {
        Id *constant = &r->ids[r->id_entries[variable->constant]];
        spirv_check_type(r, 2, constant->type, pointer->type);
        pointer->space = IR_SPACE_CONSTANT;
        pointer->access = IR_ACCESS_READ_ONLY;
        pointer->table = spirv_table(r, constant);
        return;
    }
    /* Calls of one function do not overlap, so they share the object. */
    if (!variable->object) {
        uint32_t size = pointer->type->size[LAYOUT_NATURAL];
        if (size > r->shader->target->max_private_bytes)
            OVER_LIMIT(r, "a variable is larger than the %u bytes of private memory",
                       r->shader->target->max_private_bytes);
        variable->object = ir_word(&r->builder, r->shader->private_sizes.count);
        *LIST_ADD(r->context, r->shader->private_sizes) = round_up(size, 4);
    }
    pointer->space = IR_SPACE_PRIVATE;
    pointer->object = variable->object;
}

static void place_shared(Reader *r, Pointer *pointer)
{
    IrShader *shader = r->shader;
    const Type *type = pointer->type;
    if (shader->stage != LATHE_STAGE_COMPUTE)
        spirv_wrong_stage(r, "shared memory");
    pointer->space = IR_SPACE_SHARED;
    if (type->is_block) {
        /* Blocks with an explicit layout all start at 0, and alias. */
        pointer->layout = LAYOUT_EXPLICIT;
    } else {
        /* Wide alignment lets the accesses of an array merge. */
        bool is_long = type->size[LAYOUT_NATURAL] >= 2 * IR_MAX_ALIGN;
        pointer->offset = round_up(shader->shared_bytes, is_long ? IR_MAX_ALIGN : type->align);
        *LIST_ADD(shader->context, shader->shared_starts) = pointer->offset;
        pointer->object = ir_word(&r->builder, shader->shared_starts.count);
    }
    uint64_t end = (uint64_t)pointer->offset + type->size[pointer->layout];
    if (end > shader->target->max_shared_bytes)
        OVER_LIMIT(r, "the shader needs more than the %u bytes of shared memory",
                   shader->target->max_shared_bytes);
    shader->shared_bytes = max_u32(shader->shared_bytes, round_up(end, 4));
}

static void note_push_size(Reader *r, const Type *type)
{
    if (type->kind != TYPE_STRUCT || type->size[LAYOUT_EXPLICIT] == UNSIZED)
        INVALID(r, "the push constants are not a struct with a complete layout");
    if (type->size[LAYOUT_EXPLICIT] > MAX_PUSH_BYTES)
        OVER_LIMIT(r, "the push constants take more than %d bytes", MAX_PUSH_BYTES);
    r->shader->push_bytes =
        max_u32(r->shader->push_bytes, round_up(type->size[LAYOUT_EXPLICIT], 4));
}

static void place_input(Reader *r, const Variable *variable, Pointer *pointer)
{
    pointer->space = SPACE_INPUT;
    pointer->layout = LAYOUT_SCALARS;
    pointer->object = spirv_add_ports(r, variable);
    if (variable->displaced && variable->listed && r->shader->stage == LATHE_STAGE_FRAGMENT)
        spirv_take_slopes(r, pointer->object);
}

static void place_resource(Reader *r, const Variable *variable, Pointer *pointer)
{
    if (!variable->slots)
        UNSUPPORTED(r, "a uniform that is not an image or a sampler must stand in a block");
    pointer->space =
        variable->storage == SpvStorageClassUniformConstant ? SPACE_HANDLES : IR_SPACE_BUFFER;
    pointer->layout = LAYOUT_EXPLICIT;
    pointer->access = variable->access;
    pointer->object = variable->object;
    pointer->slots = pointer->type->kind == TYPE_ARRAY ? variable->slots : 0;
}

void spirv_place_variable(Reader *r, Variable *variable)
{
    Id *id = variable->id;
    Instruction user = r->current;
    spirv_seek(r, id->at);
    Pointer *pointer = NEW_ARRAY(r->context, Pointer, 1);
    *pointer = (Pointer){.type = id->type->element,
                         .address = r->zero,
                         .object = r->zero,
                         .layout = LAYOUT_NATURAL,
                         .align = IR_MAX_ALIGN};
    if (variable->storage == SpvStorageClassFunction)
        id->place = r->place;
    switch (variable->storage) {
    case SpvStorageClassOutput:
        if (variable->initializer && !(spirv_id(r, 4)->flags & ID_IS_CONSTANT))
            spirv_wrong_id(r, 4, "a constant");
        spirv_add_ports(r, variable);
        /* fallthrough */
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
        place_local(r, variable, pointer);
        if (variable->initializer && !pointer->table)
            spirv_store(r, pointer, spirv_value_of(r, 4, pointer->type));
        break;
    case SpvStorageClassWorkgroup: place_shared(r, pointer); break;
    case SpvStorageClassInput: place_input(r, variable, pointer); break;
    case SpvStorageClassPushConstant:
        pointer->space = IR_SPACE_PUSH;
        pointer->layout = LAYOUT_EXPLICIT;
        pointer->access = IR_ACCESS_READ_ONLY;
        break;
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassUniformConstant: place_resource(r, variable, pointer); break;
    default:
        UNSUPPORTED(r, "variables of storage class %s are not supported",
                    spirv_name(r, "StorageClass", variable->storage));
    }
    id->kind = ID_POINTER;
    id->pointer = pointer;
    r->current = user;
}

/* ---- Initializers ---- */

/* Clears all shared memory placed so far: the invocations take its words in turn. */
static void clear_shared_memory(Reader *r)
{
    IrBuilder *b = &r->builder;
    IrVariable next = ir_variable(b, 32, 1);
    IrRef invocation = spirv_local_index(r);
    ir_write(b, next, ir_op_constant(b, IR_SHL, invocation, 2));
    IrLabel loop = ir_loop(b, 0);
    ir_carry(b, next);
    IrRef address = ir_read(b, next);
    exit_if(b, ir_op_constant(b, IR_UGE, address, r->shader->shared_bytes), loop);
    ir_emit(b, &(IrInstr){.op = IR_STORE,
                          .bits = 32,
                          .components = 1,
                          .source_count = 3,
                          .src = {address, r->zero, r->zero},
                          .access = {.space = IR_SPACE_SHARED, .align = 4}});
    ir_write(b, next, ir_op_constant(b, IR_IADD, address, 4 * ir_invocations(r->shader)));
    ir_end(b);
    IrBarrier barrier = {.waits = true,
                         .acquire = true,
                         .release = true,
                         .shared = true,
                         .scope = IR_SCOPE_WORKGROUP};
    ir_emit(b, &(IrInstr){.op = IR_BARRIER, .barrier = barrier});
}

static bool must_exist_from_the_start(Reader *r, const Variable *variable)
{
    /* An input may make the shader run for each sample without being read. */
    if (variable->storage == SpvStorageClassInput)
        return variable->listed && r->shader->stage == LATHE_STAGE_FRAGMENT;
    if (variable->storage == SpvStorageClassPrivate)
        return fits_registers(variable) || (variable->initializer && !is_table(variable));
    if (variable->storage != SpvStorageClassWorkgroup || !variable->initializer)
        return false;
    if ((r->module[spirv_id(r, 4)->at] & SpvOpCodeMask) != SpvOpConstantNull)
        spirv_wrong_id(r, 4, "an OpConstantNull, which alone may initialize shared memory");
    return true;
}

static void place_outputs(Reader *r)
{
    for (uint32_t i = 0; i < r->globals.count; i++) {
        Variable *variable = r->globals.items[i];
        if (variable->storage == SpvStorageClassOutput &&
            (variable->written || (variable->listed && variable->initializer)))
            spirv_place_variable(r, variable);
    }
    r->output_count = r->ports.count;
}

void spirv_initialize_globals(Reader *r)
{
    place_outputs(r);
    for (uint32_t i = 0; i < r->globals.count; i++) {
        Variable *variable = r->globals.items[i];
        spirv_seek(r, variable->id->at);
        if (variable->storage == SpvStorageClassPushConstant)
            note_push_size(r, variable->id->type->element);
        if (variable->id->kind == ID_VARIABLE && must_exist_from_the_start(r, variable))
            spirv_place_variable(r, variable);
    }
    if (r->shader->shared_bytes)
        clear_shared_memory(r);
}
