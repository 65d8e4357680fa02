/* Expands bit fields, arithmetic with a second result, and integer dot products. */
#include "spirv/reader.h"

#include "spirv/expand.h"

/* ---- Bit fields. The IR takes a full width as 0, so that case is selected apart. ---- */

static IrRef field_mask(IrBuilder *b, unsigned bits, IrRef width)
{
    IrRef ones = ir_constant(b, bits, UINT64_MAX);
    IrRef mask = ir_op2(b, IR_IADD, ir_op2(b, IR_SHL, ir_constant(b, bits, 1), width), ones);
    return ir_select(b, ir_op_constant(b, IR_UGE, width, bits), ones, mask);
}

static IrRef insert_field(IrBuilder *b, IrRef base, IrRef field, IrRef offset, IrRef width)
{
    unsigned bits = ir_bits(b, base);
    IrRef mask = ir_op2(b, IR_SHL, field_mask(b, bits, width), offset);
    IrRef placed = ir_op2(b, IR_SHL, field, offset);
    if (bits == 32 && b->shader->target->has_bit_fields)
        return ir_op3(b, IR_BITSELECT, mask, placed, base);
    return ir_op2(b, IR_OR, ir_op2(b, IR_AND, placed, mask),
                  ir_op2(b, IR_AND, base, ir_op1(b, IR_NOT, mask)));
}

static IrRef extract_field(IrBuilder *b, IrRef base, IrRef offset, IrRef width, bool is_signed)
{
    unsigned bits = ir_bits(b, base);
    if (bits == 32 && b->shader->target->has_bit_fields)
        return ir_select(b, ir_op_constant(b, IR_UGE, width, bits), base,
                         ir_op3(b, is_signed ? IR_IBFE : IR_UBFE, base, offset, width));
    if (!is_signed)
        return ir_op2(b, IR_AND, ir_op2(b, IR_USHR, base, offset), field_mask(b, bits, width));
    IrRef spare = ir_op2(b, IR_ISUB, ir_word(b, bits), width);
    IrRef at_top = ir_op2(b, IR_SHL, base, ir_op2(b, IR_ISUB, spare, offset));
    return ir_select(b, ir_op_constant(b, IR_IEQ, width, 0), ir_constant(b, bits, 0),
                     ir_op2(b, IR_ISHR, at_top, spare));
}

IrRef spirv_bit_field(Reader *r, const Lane *lane)
{
    const IrRef *x = lane->operands;
    if (lane->opcode == SpvOpBitFieldInsert)
        return insert_field(&r->builder, x[0], x[1], x[2], x[3]);
    return extract_field(&r->builder, x[0], x[1], x[2], lane->opcode == SpvOpBitFieldSExtract);
}

/* ---- Carries and high halves ---- */

void spirv_read_extended_arithmetic(Reader *r)
{
    IrBuilder *b = &r->builder;
    SpvOp opcode = spirv_opcode(r);
    Value x = spirv_numbers(r, 3, TYPE_INT, 0, 0);
    const IrRef *y = spirv_value_of(r, 4, x.type);
    IrRef *low = spirv_pair_result(r, x.type, x.type);
    IrRef *high = low + x.type->length;
    for (unsigned i = 0; i < x.type->length; i++) {
        if (opcode == SpvOpIAddCarry) {
            low[i] = ir_op2(b, IR_IADD, x.scalars[i], y[i]);
            high[i] = bool_to_integer(b, ir_op2(b, IR_ULT, low[i], x.scalars[i]), x.type->bits);
        } else if (opcode == SpvOpISubBorrow) {
            low[i] = ir_op2(b, IR_ISUB, x.scalars[i], y[i]);
            high[i] = bool_to_integer(b, ir_op2(b, IR_ULT, x.scalars[i], y[i]), x.type->bits);
        } else {
            low[i] = ir_op2(b, IR_IMUL, x.scalars[i], y[i]);
            high[i] = ir_op2(b, opcode == SpvOpUMulExtended ? IR_UMUL_HIGH : IR_IMUL_HIGH,
                             x.scalars[i], y[i]);
        }
    }
}

/* ---- Dot products ---- */

static IrRef add_saturated(IrBuilder *b, IrRef x, IrRef y, bool is_signed)
{
    unsigned bits = ir_bits(b, x);
    IrRef sum = ir_op2(b, IR_IADD, x, y);
    if (!is_signed)
        return ir_select(b, ir_op2(b, IR_ULT, sum, x), ir_constant(b, bits, UINT64_MAX), sum);
    IrRef sign_changes = ir_op2(b, IR_AND, ir_op2(b, IR_XOR, sum, x), ir_op2(b, IR_XOR, sum, y));
    IrRef limit =
        ir_op_constant(b, IR_XOR, ir_op_constant(b, IR_ISHR, x, bits - 1), low_mask(bits - 1));
    return ir_select(b, ir_op_constant(b, IR_ILT, sign_changes, 0), limit, sum);
}

static IrRef dot_of_bytes(Reader *r, IrOp op, Value x, const IrRef *y)
{
    IrRef packed[2];
    spirv_regroup(&r->builder, x.scalars, x.type->length, &packed[0], 32);
    spirv_regroup(&r->builder, y, x.type->length, &packed[1], 32);
    return ir_op3(&r->builder, op, packed[0], packed[1], r->zero);
}

void spirv_read_integer_dot(Reader *r)
{
    IrBuilder *b = &r->builder;
    static const uint8_t forms[] = {IR_SDOT, IR_UDOT, IR_SUDOT};
    IrOp op = forms[(spirv_opcode(r) - SpvOpSDot) % COUNT_OF(forms)];
    const Type *type = spirv_result_type(r, TYPE_INT, 0, 1);
    Value x = spirv_numbers(r, 3, TYPE_INT, 0, 0);
    const IrRef *y = spirv_value_of(r, 4, x.type);
    if (x.type->length == 1)
        spirv_check_numbers(r, 3, x.type, TYPE_INT, 32, 1);

    IrRef dot = ir_constant(b, type->bits, 0);
    if (x.type->length == 1 || (x.type->length == 4 && x.type->bits == 8)) {
        dot = ir_resize(b, dot_of_bytes(r, op, x, y), type->bits, op != IR_UDOT);
    } else {
        for (unsigned i = 0; i < x.type->length; i++) {
            IrRef left = ir_resize(b, x.scalars[i], type->bits, op != IR_UDOT);
            IrRef right = ir_resize(b, y[i], type->bits, op == IR_SDOT);
            dot = ir_op2(b, IR_IADD, dot, ir_op2(b, IR_IMUL, left, right));
        }
    }
    if (spirv_opcode(r) >= SpvOpSDotAccSat)
        dot = add_saturated(b, dot, *spirv_value_of(r, 5, type), op != IR_UDOT);
    *spirv_result(r, type) = dot;
}
