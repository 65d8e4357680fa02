/* Reads the operations that only move scalars about, or reinterpret their bits. */
#include "spirv/reader.h"

#include "spirv/expand.h"

static void copy_scalars(IrRef *to, const IrRef *from, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        to[i] = from[i];
}

static Value read_vector(Reader *r, unsigned index)
{
    Value value = spirv_value(r, index);
    if (value.type->kind > TYPE_FLOAT || value.type->length == 1)
        spirv_wrong_id(r, index, "a vector");
    return value;
}

IrRef *spirv_pair_result(Reader *r, const Type *first, const Type *second)
{
    const Type *type = spirv_type(r, 1);
    if (type->kind != TYPE_STRUCT || type->length != 2)
        spirv_wrong_id(r, 1, "a struct of two members");
    spirv_check_type(r, 1, type->members[0].type, first);
    spirv_check_type(r, 1, type->members[1].type, second);
    return spirv_result(r, type);
}

/* ---- Parts ---- */

static void read_construct(Reader *r)
{
    const Type *type = spirv_type(r, 1);
    if (!type->depth && type->kind != TYPE_STRUCT)
        spirv_wrong_id(r, 1, "a composite type");
    IrRef *scalars = spirv_new_scalars(r, type);
    uint32_t parts = 0;
    for (unsigned index = 3; index < r->current.length; index++) {
        Value value = spirv_value(r, index);
        /* A vector may be made of shorter vectors. */
        uint32_t count = type->bits ? value.type->length : 1;
        if (count > type->length - parts)
            INVALID(r, "too many constituents");
        if (type->bits)
            spirv_check_numbers(r, index, value.type, type->kind, type->bits, 0);
        else
            spirv_check_type(r, index, value.type, type_part(type, parts));
        copy_scalars(scalars + type_part_offset(type, parts, LAYOUT_SCALARS), value.scalars,
                     type_scalars(value.type));
        parts += count;
    }
    if (parts != type->length)
        INVALID(r, "too few constituents");
    spirv_set_result(r, type, scalars);
}

/* Follows the literal indices from `index` on. */
static Value find_part(Reader *r, Value value, unsigned index)
{
    for (; index < r->current.length; index++) {
        uint32_t part = r->current.words[index];
        if (!value.type->depth || part >= value.type->length)
            INVALID(r, "index %u is out of range", part);
        value.scalars += type_part_offset(value.type, part, LAYOUT_SCALARS);
        value.type = type_part(value.type, part);
    }
    return value;
}

static void read_extract(Reader *r)
{
    const Type *type = spirv_type(r, 1);
    Value part = find_part(r, spirv_value(r, 3), 4);
    spirv_check_type(r, 3, part.type, type);
    spirv_set_result(r, type, part.scalars);
}

static void read_insert(Reader *r)
{
    const Type *type = spirv_type(r, 1);
    Value whole = {type, spirv_value_of(r, 4, type)};
    Value part = find_part(r, whole, 5);
    const IrRef *inserted = spirv_value_of(r, 3, part.type);
    IrRef *scalars = spirv_result(r, type);
    copy_scalars(scalars, whole.scalars, type_scalars(type));
    copy_scalars(scalars + (part.scalars - whole.scalars), inserted, type_scalars(part.type));
}

static void read_shuffle(Reader *r)
{
    Value x = read_vector(r, 3);
    Value y = spirv_numbers(r, 4, x.type->kind, x.type->bits, 0);
    const Type *type = spirv_result_type(r, x.type->kind, x.type->bits, 0);
    IrRef *scalars = spirv_result(r, type);
    for (unsigned i = 0; i < type->length; i++) {
        uint32_t component = spirv_word(r, 5 + i);
        if (component < x.type->length)
            scalars[i] = x.scalars[component];
        else if (component - x.type->length < y.type->length)
            scalars[i] = y.scalars[component - x.type->length];
        else if (component == UINT32_MAX)
            scalars[i] = ir_pool_undef(r->shader, type->bits);
        else
            INVALID(r, "component %u is out of range", component);
    }
}

static void read_dynamic_extract(Reader *r)
{
    IrBuilder *b = &r->builder;
    Value vector = read_vector(r, 3);
    IrRef index = spirv_scalar(r, 4, TYPE_INT, 0);
    IrRef chosen = vector.scalars[0];
    for (unsigned i = 1; i < vector.type->length; i++)
        chosen = ir_select(b, ir_op_constant(b, IR_IEQ, index, i), vector.scalars[i], chosen);
    *spirv_result(r, spirv_result_type(r, vector.type->kind, vector.type->bits, 1)) = chosen;
}

static void read_dynamic_insert(Reader *r)
{
    IrBuilder *b = &r->builder;
    Value vector = read_vector(r, 3);
    const Type *type = spirv_type(r, 1);
    spirv_check_type(r, 3, vector.type, type);
    IrRef inserted = spirv_scalar(r, 4, type->kind, type->bits);
    IrRef index = spirv_scalar(r, 5, TYPE_INT, 0);
    IrRef *scalars = spirv_result(r, type);
    for (unsigned i = 0; i < type->length; i++)
        scalars[i] = ir_select(b, ir_op_constant(b, IR_IEQ, index, i), inserted, vector.scalars[i]);
}

/* ---- Booleans ---- */

static void read_select(Reader *r)
{
    const Type *type = spirv_type(r, 1);
    Value condition = spirv_numbers(r, 3, TYPE_BOOL, 1, 0);
    bool is_shared = condition.type->length == 1;
    if (!is_shared && (type->kind > TYPE_FLOAT || type->length != condition.type->length))
        spirv_wrong_id(r, 3, "a scalar, nor as long as the result");
    const IrRef *yes = spirv_value_of(r, 4, type);
    const IrRef *no = spirv_value_of(r, 5, type);
    IrRef *scalars = spirv_result(r, type);
    for (uint32_t i = 0; i < type_scalars(type); i++)
        scalars[i] = ir_select(&r->builder, condition.scalars[is_shared ? 0 : i], yes[i], no[i]);
}

static void read_any_or_all(Reader *r, IrOp op)
{
    Value vector = spirv_numbers(r, 3, TYPE_BOOL, 1, 0);
    IrRef result = vector.scalars[0];
    for (unsigned i = 1; i < vector.type->length; i++)
        result = ir_op2(&r->builder, op, result, vector.scalars[i]);
    spirv_set_bool(r, result);
}

/* ---- Bits ---- */

static IrRef part_of_bits(IrBuilder *b, IrRef whole, unsigned bits, unsigned offset)
{
    unsigned half = ir_bits(b, whole) / 2;
    if (half < bits)
        return whole;
    if (half == 16 && bits == 8)
        return ir_convert(b, IR_TRUNC, bits, ir_op_constant(b, IR_USHR, whole, offset));
    IrRef part = ir_convert(b, offset < half ? IR_TRUNC : IR_HIGH_HALF, half, whole);
    return part_of_bits(b, part, bits, offset & (half - 1));
}

void spirv_regroup(IrBuilder *b, const IrRef *from, unsigned count, IrRef *to, unsigned bits)
{
    unsigned old_bits = ir_bits(b, from[0]);
    for (unsigned at = 0; at < count * old_bits; at += bits)
        *to++ = bits > old_bits ? join_all(b, from + at / old_bits, bits / old_bits)
                                : part_of_bits(b, from[at / old_bits], bits, at % old_bits);
}

static bool has_bits(const Type *type)
{
    return type->kind == TYPE_POINTER ? type->bits == 64 : type->bits > 1 && !type_is_handle(type);
}

static void read_bitcast(Reader *r)
{
    const Type *type = spirv_type(r, 1);
    Value value = spirv_value(r, 3);
    if (!has_bits(type) || !has_bits(value.type) ||
        type->bits * type->length != value.type->bits * value.type->length)
        INVALID(r, "the two types are not numbers or addresses of the same total size");
    if (type->bits == value.type->bits)
        spirv_set_result(r, type, value.scalars);
    else
        spirv_regroup(&r->builder, value.scalars, value.type->length, spirv_result(r, type),
                      type->bits);
}

static void read_address_conversion(Reader *r, bool to_pointer)
{
    const Type *type = spirv_type(r, 1);
    Value value = spirv_value(r, 3);
    const Type *pointer = to_pointer ? type : value.type;
    spirv_check_numbers(r, to_pointer ? 3 : 1, to_pointer ? value.type : type, TYPE_INT, 0, 1);
    if (pointer->kind != TYPE_POINTER || !has_bits(pointer))
        spirv_wrong_id(r, to_pointer ? 1 : 3, "a physical pointer");
    *spirv_result(r, type) = ir_resize(&r->builder, value.scalars[0], type->bits, false);
}

static void read_copy(Reader *r)
{
    Id copy = spirv_copy_of(r, 3, spirv_type(r, 1));
    spirv_set_copy(r, &copy);
}

bool spirv_read_composite(Reader *r)
{
    switch (spirv_opcode(r)) {
    case SpvOpCompositeConstruct: read_construct(r); break;
    case SpvOpCompositeExtract: read_extract(r); break;
    case SpvOpCompositeInsert: read_insert(r); break;
    case SpvOpVectorShuffle: read_shuffle(r); break;
    case SpvOpVectorExtractDynamic: read_dynamic_extract(r); break;
    case SpvOpVectorInsertDynamic: read_dynamic_insert(r); break;
    case SpvOpSelect: read_select(r); break;
    case SpvOpAny: read_any_or_all(r, IR_OR); break;
    case SpvOpAll: read_any_or_all(r, IR_AND); break;
    case SpvOpBitcast: read_bitcast(r); break;
    case SpvOpConvertUToPtr: read_address_conversion(r, true); break;
    case SpvOpConvertPtrToU: read_address_conversion(r, false); break;
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
    case SpvOpExpectKHR: read_copy(r); break;
    default: return false;
    }
    return true;
}
