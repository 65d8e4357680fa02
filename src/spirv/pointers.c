/* Follows access chains, and converts between pointers and the values that stand for them.
 *
 * A pointer keeps its constant offset apart from its address for as long as it can. In registers
 * and in memory of our own layout, a constant index that is out of range is clamped.
 */
#include "spirv/reader.h"

#include "spirv/expand.h"

/* ---- Pointers as values ---- */

static IrRef whole_address(Reader *r, const Pointer *pointer)
{
    return ir_op_constant(&r->builder, IR_IADD, pointer->address, pointer->offset);
}

static Value value_of_pointer(Reader *r, unsigned index, const Id *id)
{
    if (!id->type->bits)
        INVALID(r, "pointer %u of storage class %s is used as a value", spirv_word(r, index),
                spirv_name(r, "StorageClass", id->type->storage));
    const Pointer *pointer = spirv_pointer(r, index);
    IrRef *scalars = NEW_ARRAY(r->context, IrRef, 2);
    scalars[0] = whole_address(r, pointer);
    /* Counted from 1, so that no pointer equals the null pointer. */
    scalars[1] = ir_op_constant(&r->builder, IR_IADD, pointer->object, 1);
    return (Value){id->type, scalars};
}

Value spirv_make_value(Reader *r, unsigned index)
{
    Id *id = spirv_id(r, index);
    if (id->kind == ID_CONSTANT) {
        spirv_make_constant(r, id);
        return (Value){id->type, id->scalars};
    }
    if (id->kind != ID_VARIABLE && !spirv_in_scope(r, id, ID_POINTER))
        spirv_wrong_id(r, index, "a value");
    return value_of_pointer(r, index, id);
}

static const Pointer *pointer_of_value(Reader *r, Value value, bool is_restrict)
{
    Pointer *pointer = NEW_ARRAY(r->context, Pointer, 1);
    *pointer = (Pointer){.type = value.type->element,
                         .address = value.scalars[0],
                         .object = r->zero,
                         .matrix_stride = UNSIZED,
                         .space = IR_SPACE_GLOBAL,
                         .layout = LAYOUT_EXPLICIT,
                         .access = is_restrict ? ACCESS_RESTRICT : 0,
                         .align = 1};
    if (value.type->storage == SpvStorageClassStorageBuffer) {
        pointer->space = IR_SPACE_BUFFER;
        /* An access through a null pointer may never run, but it must still name some slot. */
        IrRef not_null = ir_op_constant(&r->builder, IR_UMAX, value.scalars[1], 1);
        pointer->object = ir_op_constant(&r->builder, IR_IADD, not_null, -1);
        pointer->access = r->buffer_access;
    } else if (value.type->storage == SpvStorageClassWorkgroup) {
        pointer->space = IR_SPACE_SHARED;
        pointer->layout = r->shader->shared_starts.count ? LAYOUT_NATURAL : LAYOUT_EXPLICIT;
    }
    return pointer;
}

const Pointer *spirv_make_pointer(Reader *r, unsigned index)
{
    Id *id = spirv_id(r, index);
    if (id->kind == ID_VARIABLE) {
        if (!r->surveyed)
            spirv_wrong_id(r, index, "a constant");
        spirv_place_variable(r, id->root);
        return id->pointer;
    }
    if (id->kind != ID_CONSTANT && !spirv_in_scope(r, id, ID_VALUE))
        spirv_wrong_id(r, index, "a pointer");
    Value value = spirv_value(r, index);
    if (value.type->kind != TYPE_POINTER || !value.type->element)
        spirv_wrong_id(r, index, "a pointer");
    return pointer_of_value(r, value, id->flags & ID_IS_RESTRICT);
}

Id spirv_copy_of(Reader *r, unsigned index, const Type *type)
{
    if (type->kind != TYPE_POINTER)
        return (Id){.kind = ID_VALUE, .type = type, .scalars = spirv_value_of(r, index, type)};
    const Pointer *pointer = spirv_pointer(r, index);
    spirv_check_type(r, index, spirv_id(r, index)->type, type);
    return (Id){.kind = ID_POINTER, .type = type, .pointer = pointer};
}

void spirv_set_copy(Reader *r, const Id *copy)
{
    Id *id = spirv_define(r, 2, copy->kind);
    id->type = copy->type;
    if (copy->kind == ID_POINTER)
        id->pointer = copy->pointer;
    else
        id->scalars = copy->scalars;
}

/* ---- Access chains ---- */

static uint32_t laid_out(Reader *r, uint32_t distance)
{
    if (distance == UNSIZED)
        INVALID(r, "a type lacks an Offset, ArrayStride or MatrixStride");
    return distance;
}

/* The distance between the elements of the vector, matrix or array that is pointed to. */
static uint32_t element_stride(Reader *r, const Pointer *pointer)
{
    const Type *type = pointer->type;
    if (type->kind == TYPE_POINTER || !type->element)
        INVALID(r, "an index goes into a scalar");
    if (pointer->layout != LAYOUT_EXPLICIT || type->kind == TYPE_ARRAY)
        return laid_out(r, type->stride[pointer->layout]);
    bool crosses_vectors = (type->kind == TYPE_MATRIX) != pointer->row_major;
    return crosses_vectors             ? laid_out(r, pointer->matrix_stride)
           : type->kind == TYPE_MATRIX ? type->element->stride[LAYOUT_EXPLICIT]
                                       : type->stride[LAYOUT_EXPLICIT];
}

static void add_address(Reader *r, Pointer *pointer, IrRef distance, uint64_t multiple_of)
{
    pointer->address = pointer->address == r->zero
                           ? distance
                           : ir_op2(&r->builder, IR_IADD, pointer->address, distance);
    pointer->align = 1 << lowest_bit(pointer->align | multiple_of);
}

static void add_offset(Reader *r, Pointer *pointer, uint64_t distance)
{
    /* An offset has 32 bits and no sign, which is enough where addresses wrap at 32 bits. */
    if (pointer->space == IR_SPACE_GLOBAL && distance > (uint64_t)INT32_MAX - pointer->offset)
        add_address(r, pointer, ir_constant(&r->builder, 64, distance), distance);
    else
        pointer->offset += distance;
}

static void add_scaled(Reader *r, Pointer *pointer, IrRef index, uint32_t stride)
{
    IrBuilder *b = &r->builder;
    if (ir_is_constant(index)) {
        add_offset(r, pointer,
                   (uint64_t)sign_extend(ir_value(b, index), ir_bits(b, index)) * stride);
        return;
    }
    index = ir_resize(b, index, pointer->space == IR_SPACE_GLOBAL ? 64 : 32, true);
    add_address(r, pointer,
                is_power_of_two(stride) ? ir_op_constant(b, IR_SHL, index, lowest_bit(stride))
                                        : ir_op_constant(b, IR_IMUL, index, stride),
                stride);
}

static void step_into_member(Reader *r, Pointer *pointer, uint64_t index)
{
    if (index >= pointer->type->length)
        INVALID(r, "the struct has no member %llu", (unsigned long long)index);
    const Member *member = &pointer->type->members[index];
    add_offset(r, pointer, laid_out(r, member->offset[pointer->layout]));
    pointer->type = member->type;
    if (pointer->layout != LAYOUT_EXPLICIT)
        return;
    pointer->row_major = member->row_major && type_innermost(member->type)->kind == TYPE_MATRIX;
    pointer->matrix_stride = member->matrix_stride;
    /* Whether a buffer is read-only depends on all declarations of its binding. */
    pointer->access |=
        member->access & (pointer->space == IR_SPACE_GLOBAL ? ~0 : ~IR_ACCESS_READ_ONLY);
}

void spirv_step_into(Reader *r, Pointer *pointer, int64_t index)
{
    const Type *type = pointer->type;
    if (pointer->slots) {
        spirv_select_descriptor(r, pointer, ir_word(&r->builder, index));
        return;
    }
    if (type->kind == TYPE_STRUCT) {
        step_into_member(r, pointer, index);
        return;
    }
    if (pointer->layout != LAYOUT_EXPLICIT && (uint64_t)index >= type->length)
        index = (int64_t)type->length - 1;
    add_offset(r, pointer, (uint64_t)index * element_stride(r, pointer));
    pointer->type = type->element;
}

/* The address counts steps, so that one index is compared as it is. */
static void select_register(Reader *r, Pointer *pointer, IrRef index, uint32_t stride)
{
    IrBuilder *b = &r->builder;
    if (!stride)
        return;
    uint32_t step = pointer->step % stride ? 1 : stride;
    IrRef outer = ir_op_constant(b, IR_IMUL, pointer->address, pointer->step / step);
    IrRef inner = ir_op_constant(b, IR_IMUL, ir_resize(b, index, 32, false), stride / step);
    pointer->address = ir_op2(b, IR_IADD, outer, inner);
    pointer->last_address =
        (pointer->last_address * pointer->step + (pointer->type->length - 1) * stride) / step;
    pointer->step = step;
}

/* An index that is out of range is undefined. Clamped, it shows how little of a private object
 * it can reach, so that the object may yet go into registers. */
static IrRef bounded_index(Reader *r, const Pointer *pointer, IrRef index)
{
    enum { LONGEST = 16 };
    const Type *type = pointer->type;
    if (pointer->space != IR_SPACE_PRIVATE || type->length > LONGEST)
        return index;
    uint32_t whole = r->shader->private_sizes.items[ir_value(&r->builder, pointer->object)];
    return round_up(type->size[LAYOUT_NATURAL], 4) == whole
               ? index
               : ir_op_constant(&r->builder, IR_UMIN, index, type->length - 1);
}

static void step_by(Reader *r, Pointer *pointer, unsigned operand)
{
    IrBuilder *b = &r->builder;
    IrRef index = spirv_scalar(r, operand, TYPE_INT, 0);
    const Type *type = pointer->type;
    if (ir_is_constant(index)) {
        const IrInstr *constant = ir_def(b, index);
        spirv_step_into(r, pointer, sign_extend(constant->constant, constant->bits));
    } else if (pointer->slots) {
        spirv_select_descriptor(r, pointer, ir_resize(b, index, 32, false));
    } else if (type->kind == TYPE_STRUCT) {
        spirv_wrong_id(r, operand, "a constant");
    } else {
        uint32_t stride = element_stride(r, pointer);
        if (pointer->layout == LAYOUT_SCALARS)
            select_register(r, pointer, index, stride);
        else if (pointer->layout == LAYOUT_EXPLICIT || type->length > 1)
            add_scaled(r, pointer, bounded_index(r, pointer, index), stride);
        pointer->type = type->element;
    }
}

/* The distance between neighbours of what a pointer operand points to. */
static uint32_t pointer_stride(Reader *r, unsigned index, const Pointer *pointer)
{
    const Type *type = spirv_id(r, index)->type;
    if (!type->bits)
        spirv_wrong_id(r, index, "a pointer that allows arithmetic");
    return laid_out(r, pointer->layout == LAYOUT_EXPLICIT ? type->stride[LAYOUT_EXPLICIT]
                                                          : pointer->type->size[LAYOUT_NATURAL]);
}

void spirv_read_access_chain(Reader *r)
{
    const Type *type = spirv_type(r, 1);
    Pointer *pointer = NEW_ARRAY(r->context, Pointer, 1);
    *pointer = *spirv_pointer(r, 3);
    unsigned index = 4;
    if (spirv_opcode(r) == SpvOpPtrAccessChain || spirv_opcode(r) == SpvOpInBoundsPtrAccessChain) {
        IrRef element = spirv_scalar(r, index++, TYPE_INT, 0);
        if (!ir_is_value(&r->builder, element, 0))
            add_scaled(r, pointer, element, pointer_stride(r, 3, pointer));
    }
    for (; index < r->current.length; index++)
        step_by(r, pointer, index);
    if (type->kind != TYPE_POINTER || !type->element ||
        type->storage != spirv_id(r, 3)->type->storage)
        spirv_wrong_id(r, 1, "a pointer type of the base's storage class");
    spirv_check_type(r, 2, type->element, pointer->type);
    spirv_set_copy(r, &(Id){.kind = ID_POINTER, .type = type, .pointer = pointer});
}

/* ---- Questions about pointers ---- */

void spirv_read_array_length(Reader *r)
{
    IrBuilder *b = &r->builder;
    Pointer array = *spirv_pointer(r, 3);
    if (array.space != IR_SPACE_BUFFER || array.type->kind != TYPE_STRUCT)
        spirv_wrong_id(r, 3, "a pointer to a buffer");
    step_into_member(r, &array, spirv_word(r, 4));
    if (array.type->kind != TYPE_ARRAY || !element_stride(r, &array))
        INVALID(r, "the member is not an array with a stride");
    IrRef start = whole_address(r, &array);
    IrRef end = ir_op2(b, IR_UMAX, ir_op1(b, IR_BUFFER_SIZE, array.object), start);
    IrRef length =
        ir_op_constant(b, IR_UDIV, ir_op2(b, IR_ISUB, end, start), element_stride(r, &array));
    spirv_set_unsigned(r, length);
}

void spirv_read_pointer_comparison(Reader *r)
{
    IrBuilder *b = &r->builder;
    const Pointer *pointer = spirv_pointer(r, 3);
    Value x = spirv_value(r, 3);
    const IrRef *y = spirv_value_of(r, 4, x.type);
    if (spirv_opcode(r) == SpvOpPtrDiff) {
        const Type *type = spirv_result_type(r, TYPE_INT, 0, 1);
        IrRef bytes = ir_op2(b, IR_ISUB, x.scalars[0], y[0]);
        IrRef elements = ir_op_constant(b, IR_IDIV, bytes, pointer_stride(r, 3, pointer));
        *spirv_result(r, type) = ir_resize(b, elements, type->bits, true);
        return;
    }
    IrRef equal = ir_op2(b, IR_IEQ, x.scalars[0], y[0]);
    if (x.type->length == 2)
        equal = ir_op2(b, IR_AND, equal, ir_op2(b, IR_IEQ, x.scalars[1], y[1]));
    spirv_set_bool(r, spirv_opcode(r) == SpvOpPtrEqual ? equal : ir_op1(b, IR_NOT, equal));
}
