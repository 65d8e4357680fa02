/* Turns constants into values or into tables of bytes, each only when it is first needed. */
#include "spirv/reader.h"

#include "base/float.h"

static const lathe_specialization *find_specialization(Reader *r)
{
    const Decoration *id = spirv_decoration(r, spirv_id(r, 2), SpvDecorationSpecId);
    for (size_t i = r->options->specialization_count; id && i--;)
        if (r->options->specializations[i].id == id->operand)
            return &r->options->specializations[i];
    return NULL;
}

static uint64_t specialize(Reader *r, const Type *type, uint64_t initial)
{
    const lathe_specialization *given = find_specialization(r);
    if (!given)
        return initial;
    if (type->kind == TYPE_FLOAT && given->kind != LATHE_SPEC_BITS) {
        double real = given->kind == LATHE_SPEC_REAL ? given->real : (double)given->integer;
        return float_from_double(real, type->bits, ROUND_NEAREST_EVEN);
    }
    if (given->kind == LATHE_SPEC_REAL)
        INVALID(r, "specialization constant %u is not a float", given->id);
    if (type->kind == TYPE_BOOL)
        return given->bits != 0;
    if (given->kind == LATHE_SPEC_INTEGER && given->bits > low_mask(type->bits) &&
        given->integer != sign_extend(given->bits, type->bits))
        INVALID(r, "%lld does not fit the %u bits of specialization constant %u",
                (long long)given->integer, type->bits, given->id);
    return given->bits;
}

/* The bits of the scalar constant that the current instruction declares. */
static uint64_t read_literal(Reader *r, const Type *type)
{
    SpvOp opcode = spirv_opcode(r);
    uint64_t value = opcode == SpvOpConstantTrue || opcode == SpvOpSpecConstantTrue;
    if (opcode == SpvOpConstant || opcode == SpvOpSpecConstant) {
        spirv_check_numbers(r, 1, type, type->kind == TYPE_FLOAT ? TYPE_FLOAT : TYPE_INT, 0, 1);
        value = spirv_word(r, 3) | (type->bits == 64 ? (uint64_t)spirv_word(r, 4) << 32 : 0);
    } else {
        spirv_check_numbers(r, 1, type, TYPE_BOOL, 0, 1);
    }
    return opcode >= SpvOpSpecConstantTrue ? specialize(r, type, value) : value;
}

static void fill(Reader *r, const Type *type, IrRef *scalars, bool undefined)
{
    spirv_spend(r, type->length);
    for (uint32_t i = 0; i < type->length; i++) {
        if (!type->bits)
            fill(r, type_part(type, i), scalars + type_part_offset(type, i, LAYOUT_SCALARS),
                 undefined);
        else if (undefined)
            scalars[i] = ir_pool_undef(r->shader, type->bits);
        else
            scalars[i] = ir_constant(&r->builder, type->bits, 0);
    }
}

void spirv_read_undef(Reader *r)
{
    const Type *type = spirv_type(r, 1);
    fill(r, type, spirv_result(r, type), true);
}

static bool is_composite(SpvOp opcode)
{
    return opcode == SpvOpConstantComposite || opcode == SpvOpSpecConstantComposite;
}

/* A constituent's type is shallower than the composite's, which bounds the recursion. */
static Id *constituent(Reader *r, const Type *type, uint32_t part)
{
    if (!type->depth || r->current.length != 3 + type->length)
        INVALID(r, "the constituents do not match the type");
    Id *id = spirv_id(r, 3 + part);
    if (!(id->flags & ID_IS_CONSTANT))
        spirv_wrong_id(r, 3 + part, "a constant");
    spirv_check_type(r, 3 + part, id->type, type_part(type, part));
    return id;
}

void spirv_make_constant(Reader *r, Id *id)
{
    Instruction user = r->current;
    spirv_seek(r, id->at);
    const Type *type = id->type;
    IrRef *scalars = spirv_new_scalars(r, type);
    SpvOp opcode = spirv_opcode(r);
    if (is_composite(opcode)) {
        for (uint32_t i = 0; i < type->length; i++) {
            const Type *part = constituent(r, type, i)->type;
            memcpy(scalars + type_part_offset(type, i, LAYOUT_SCALARS),
                   spirv_value(r, 3 + i).scalars, type_scalars(part) * sizeof *scalars);
        }
    } else if (opcode == SpvOpUndef || opcode == SpvOpConstantNull) {
        fill(r, type, scalars, opcode == SpvOpUndef);
    } else {
        uint64_t value = read_literal(r, type);
        scalars[0] = ir_constant(&r->builder, type->bits, value);
    }
    id->kind = ID_VALUE;
    id->scalars = scalars;
    r->current = user;
}

uint64_t spirv_constant(Reader *r, unsigned index)
{
    IrRef value = spirv_scalar(r, index, TYPE_INT, 0);
    if (!ir_is_constant(value))
        spirv_wrong_id(r, index, "a constant");
    return ir_value(&r->builder, value);
}

/* Reads the operation as the instruction that it wraps; the builder folds it. */
void spirv_read_spec_op(Reader *r)
{
    uint32_t opcode = spirv_word(r, 3) & SpvOpCodeMask;
    uint32_t length = r->current.length - 1;
    uint32_t *words = NEW_ARRAY(r->context, uint32_t, length);
    words[0] = opcode;
    memcpy(words + 1, r->current.words + 1, 2 * sizeof *words);
    memcpy(words + 3, r->current.words + 4, (length - 3) * sizeof *words);
    r->current.words = words;
    r->current.length = length;
    if (!spirv_read_arithmetic(r) && !spirv_read_composite(r))
        spirv_refuse_instruction(r);
    Id *id = spirv_id(r, 2);
    if (id->kind != ID_VALUE)
        spirv_refuse_instruction(r);
    id->flags |= ID_IS_CONSTANT;
}

/* ---- Tables ---- */

static void write_bits(uint8_t *bytes, unsigned bits, uint64_t value)
{
#pragma GCC unroll 4
    for (unsigned i = 0; i < bits / 8; i++)
        bytes[i] = value >> 8 * i;
}

static void write_scalars(Reader *r, uint8_t *bytes, const Type *type, const IrRef *scalars)
{
    spirv_spend(r, type->length);
    for (uint32_t i = 0; i < type->length; i++) {
        uint8_t *part = bytes + type_part_offset(type, i, LAYOUT_NATURAL);
        if (!type->bits)
            write_scalars(r, part, type_part(type, i),
                          scalars + type_part_offset(type, i, LAYOUT_SCALARS));
        else if (ir_is_constant(scalars[i]))
            write_bits(part, type_memory_bits(type), ir_value(&r->builder, scalars[i]));
        else
            UNSUPPORTED(r, "a constant cannot be worked out at compile time");
    }
}

/* Nearly every element of a large table is one. */
static bool is_plain_word(const Reader *r, const Id *id)
{
    return r->module[id->at] == (4U << SpvWordCountShift | SpvOpConstant) && id->type->bits == 32 &&
           id->type->length == 1;
}

/* Goes straight from the module's words to the bytes, so that elements never become values. */
static void write_constant(Reader *r, uint8_t *bytes, const Id *id)
{
    const Type *type = id->type;
    if (id->kind == ID_VALUE) {
        write_scalars(r, bytes, type, id->scalars);
        return;
    }
    Instruction user = r->current;
    spirv_seek(r, id->at);
    SpvOp opcode = spirv_opcode(r);
    if (is_composite(opcode)) {
        spirv_spend(r, type->length);
        for (uint32_t i = 0; i < type->length; i++) {
            const Id *part = constituent(r, type, i);
            uint8_t *place = bytes + type_part_offset(type, i, LAYOUT_NATURAL);
            if (is_plain_word(r, part))
                write_bits(place, 32, r->module[part->at + 3]);
            else
                write_constant(r, place, part);
        }
    } else if (opcode != SpvOpUndef && opcode != SpvOpConstantNull) {
        write_bits(bytes, type_memory_bits(type), read_literal(r, type));
    }
    r->current = user;
}

Table *spirv_table(Reader *r, Id *constant)
{
    if (!constant->table) {
        uint32_t size = constant->type->size[LAYOUT_NATURAL];
        spirv_spend(r, size / 4);
        constant->table = NEW_ARRAY(r->context, Table, 1);
        *constant->table = (Table){NEW_ZEROED(r->context, uint8_t, size), size, UNSIZED};
        write_constant(r, constant->table->bytes, constant);
    }
    return constant->table;
}
