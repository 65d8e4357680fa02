/* Reads the core operations that work component by component. */
#include "spirv/reader.h"

#include "spirv/expand.h"

// clang-format off
static const LaneRule rules[] = {
    [SpvOpConvertFToU] = LANES("IF", IR_F2U), [SpvOpConvertFToS] = LANES("IF", IR_F2I),
    [SpvOpConvertSToF] = LANES("FI", IR_I2F), [SpvOpConvertUToF] = LANES("FI", IR_U2F),
    [SpvOpUConvert] = LANES("II"), [SpvOpSConvert] = LANES("II"), [SpvOpFConvert] = LANES("FF"),
    [SpvOpQuantizeToF16] = LANES("Ff"),

    [SpvOpSNegate] = LANES("Ii"),
    [SpvOpIAdd] = LANES("Iii", IR_IADD), [SpvOpISub] = LANES("Iii", IR_ISUB), [SpvOpIMul] = LANES("Iii", IR_IMUL),
    [SpvOpUDiv] = LANES("Iii", IR_UDIV), [SpvOpSDiv] = LANES("Iii", IR_IDIV),
    [SpvOpUMod] = LANES("Iii", IR_UREM), [SpvOpSRem] = LANES("Iii", IR_IREM), [SpvOpSMod] = LANES("Iii"),

    [SpvOpFNegate] = LANES("Ff", IR_FNEG),
    [SpvOpFAdd] = LANES("Fff", IR_FADD), [SpvOpFSub] = LANES("Fff"),
    [SpvOpFMul] = LANES("Fff", IR_FMUL), [SpvOpVectorTimesScalar] = LANES("Ffs", IR_FMUL),
    [SpvOpFDiv] = LANES("Fff"), [SpvOpFRem] = LANES("Fff"), [SpvOpFMod] = LANES("Fff"),
    [SpvOpIsNan] = LANES("BF"), [SpvOpIsInf] = LANES("BF"),

    [SpvOpLogicalEqual] = LANES("BBB"), [SpvOpLogicalNotEqual] = LANES("BBB", IR_XOR),
    [SpvOpLogicalOr] = LANES("BBB", IR_OR), [SpvOpLogicalAnd] = LANES("BBB", IR_AND),
    [SpvOpLogicalNot] = LANES("BB", IR_NOT),

    [SpvOpIEqual] = LANES("BIi", IR_IEQ), [SpvOpINotEqual] = LANES("BIi", IR_INE),
    [SpvOpULessThan] = LANES("BIi", IR_ULT), [SpvOpUGreaterThan] = LANES("BIi", IR_ULT, true),
    [SpvOpSLessThan] = LANES("BIi", IR_ILT), [SpvOpSGreaterThan] = LANES("BIi", IR_ILT, true),
    [SpvOpUGreaterThanEqual] = LANES("BIi", IR_UGE), [SpvOpULessThanEqual] = LANES("BIi", IR_UGE, true),
    [SpvOpSGreaterThanEqual] = LANES("BIi", IR_IGE), [SpvOpSLessThanEqual] = LANES("BIi", IR_IGE, true),

    [SpvOpFOrdEqual] = LANES("BFf", IR_FEQ), [SpvOpFUnordEqual] = LANES("BFf", IR_FEQU),
    [SpvOpFOrdNotEqual] = LANES("BFf", IR_FNE), [SpvOpFUnordNotEqual] = LANES("BFf", IR_FNEU),
    [SpvOpFOrdLessThan] = LANES("BFf", IR_FLT), [SpvOpFOrdGreaterThan] = LANES("BFf", IR_FLT, true),
    [SpvOpFUnordLessThan] = LANES("BFf", IR_FLTU), [SpvOpFUnordGreaterThan] = LANES("BFf", IR_FLTU, true),
    [SpvOpFOrdGreaterThanEqual] = LANES("BFf", IR_FGE),
    [SpvOpFOrdLessThanEqual] = LANES("BFf", IR_FGE, true),
    [SpvOpFUnordGreaterThanEqual] = LANES("BFf", IR_FGEU),
    [SpvOpFUnordLessThanEqual] = LANES("BFf", IR_FGEU, true),

    [SpvOpShiftRightLogical] = LANES("IiW", IR_USHR), [SpvOpShiftRightArithmetic] = LANES("IiW", IR_ISHR),
    [SpvOpShiftLeftLogical] = LANES("IiW", IR_SHL),
    [SpvOpBitwiseOr] = LANES("Iii", IR_OR), [SpvOpBitwiseXor] = LANES("Iii", IR_XOR),
    [SpvOpBitwiseAnd] = LANES("Iii", IR_AND), [SpvOpNot] = LANES("Ii", IR_NOT),
    [SpvOpBitFieldInsert] = LANES("Iiiww"),
    [SpvOpBitFieldSExtract] = LANES("Iiww"), [SpvOpBitFieldUExtract] = LANES("Iiww"),
    [SpvOpBitReverse] = LANES("Ii", IR_BIT_REVERSE), [SpvOpBitCount] = LANES("II"),

    [SpvOpDPdx ... SpvOpFwidthCoarse] = LANES("Ff"),
};
// clang-format on

static IrRef convert_float(Reader *r, IrRef x, unsigned bits)
{
    IrBuilder *b = &r->builder;
    const Id *id = spirv_id(r, 2);
    if (!(id->flags & ID_ROUNDS) || bits >= ir_bits(b, x))
        return float_resize(b, x, bits);
    return ir_convert(b, id->flags & ID_ROUNDS_TO_ZERO ? IR_F2F_RTZ : IR_F2F_RTE, bits, x);
}

/* What would be a denormal half becomes a zero of the same sign. */
static IrRef quantize_to_half(IrBuilder *b, IrRef x)
{
    unsigned bits = ir_bits(b, x);
    if (bits == 16)
        return x;
    b->flags = IR_EXACT;
    IrRef rounded = ir_convert(b, IR_F2F, bits, ir_convert(b, IR_F2F_RTE, 16, x));
    IrRef is_tiny = float_op(b, IR_FLT, ir_op1(b, IR_FABS, x), 0x1p-14);
    return ir_select(b, is_tiny, ir_op_constant(b, IR_AND, x, ~low_mask(bits - 1)), rounded);
}

/* Takes the sign of the divisor. */
static IrRef signed_modulo(IrBuilder *b, IrRef x, IrRef y)
{
    if (ir_is_constant(y) && is_power_of_two(ir_value(b, y)) &&
        sign_extend(ir_value(b, y), ir_bits(b, y)) > 0)
        return ir_op_constant(b, IR_AND, x, ir_value(b, y) - 1);
    IrRef remainder = ir_op2(b, IR_IREM, x, y);
    IrRef signs_differ = ir_op_constant(b, IR_ILT, ir_op2(b, IR_XOR, remainder, y), 0);
    IrRef corrects = ir_op2(b, IR_AND, signs_differ, ir_op_constant(b, IR_INE, remainder, 0));
    return ir_select(b, corrects, ir_op2(b, IR_IADD, remainder, y), remainder);
}

static IrRef float_remainder(IrBuilder *b, IrRef x, IrRef y, IrOp rounding)
{
    return float_subtract(b, x, float_multiply(b, y, ir_op1(b, rounding, float_divide(b, x, y))));
}

/* The opcodes come in threes: x, y and both; plain, fine and coarse. */
static IrRef derivative(Reader *r, const Lane *lane)
{
    IrBuilder *b = &r->builder;
    spirv_require_fragment(r);
    unsigned axis = (lane->opcode - SpvOpDPdx) % 3;
    IrOp along_x = (lane->opcode - SpvOpDPdx) / 3 == 1 ? IR_DDX_FINE : IR_DDX;
    IrRef x = float_resize(b, lane->operands[0], 32);
    IrRef slope = ir_op1(b, along_x + axis % 2, x);
    if (axis == 2) {
        IrRef across = ir_op1(b, IR_FABS, slope);
        slope = float_add(b, across, ir_op1(b, IR_FABS, ir_op1(b, along_x + 1, x)));
    }
    return float_resize(b, slope, lane->bits);
}

static IrRef expand(Reader *r, const Lane *lane)
{
    IrBuilder *b = &r->builder;
    IrRef x = lane->operands[0];
    IrRef y = lane->operands[1];
    switch (lane->opcode) {
    case SpvOpUConvert: return ir_resize(b, x, lane->bits, false);
    case SpvOpSConvert: return ir_resize(b, x, lane->bits, true);
    case SpvOpFConvert: return convert_float(r, x, lane->bits);
    case SpvOpQuantizeToF16: return quantize_to_half(b, x);
    case SpvOpSNegate: return integer_negate(b, x);
    case SpvOpSMod: return signed_modulo(b, x, y);
    case SpvOpFSub: return float_subtract(b, x, y);
    case SpvOpFDiv: return float_divide(b, x, y);
    case SpvOpFRem: return float_remainder(b, x, y, IR_FTRUNC);
    case SpvOpFMod: return float_remainder(b, x, y, IR_FFLOOR);
    case SpvOpIsNan: return ir_op2(b, IR_FNEU, x, x);
    case SpvOpIsInf: return float_is_infinite(b, x);
    case SpvOpLogicalEqual: return ir_op1(b, IR_NOT, ir_op2(b, IR_XOR, x, y));
    case SpvOpBitCount: return ir_resize(b, ir_op1(b, IR_BIT_COUNT, x), lane->bits, false);
    case SpvOpDPdx ... SpvOpFwidthCoarse: return derivative(r, lane);
    default: return spirv_bit_field(r, lane);
    }
}

/* ---- Signatures ---- */

static TypeKind kind_of_letter(char letter)
{
    return letter == 'B' ? TYPE_BOOL : letter == 'F' ? TYPE_FLOAT : TYPE_INT;
}

typedef struct {
    const IrRef *scalars;
    bool is_shared, needs_resize;
} LaneOperand;

/* `model` is the type of the letter before, and becomes that of this one. */
static LaneOperand lane_operand(Reader *r, unsigned index, char letter, const Type **model)
{
    unsigned components = (*model)->length;
    switch (letter) {
    case 'i':
    case 'f':
    case 's': {
        Value value =
            spirv_numbers(r, index, (*model)->kind, (*model)->bits, letter == 's' ? 1 : components);
        return (LaneOperand){value.scalars, letter == 's', false};
    }
    case 'W':
    case 'w': {
        Value value = spirv_numbers(r, index, TYPE_INT, 0, letter == 'w' ? 1 : components);
        return (LaneOperand){value.scalars, letter == 'w', value.type->bits != 32};
    }
    default: {
        Value value = spirv_numbers(r, index, kind_of_letter(letter), 0, components);
        *model = value.type;
        return (LaneOperand){value.scalars, false, false};
    }
    }
}

void spirv_read_lanes(Reader *r, const LaneRule *rule, uint32_t opcode, unsigned first_operand,
                      LaneExpander *expand_lane)
{
    IrBuilder *b = &r->builder;
    const Type *type = spirv_result_type(r, kind_of_letter(rule->signature[0]), 0, 0);
    const Type *model = type;
    LaneOperand operands[4];
    unsigned count = 0;
    for (; rule->signature[1 + count]; count++)
        operands[count] =
            lane_operand(r, first_operand + count, rule->signature[1 + count], &model);
    if (r->current.length > first_operand + count)
        INVALID(r, "too many operands");

    IrRef *result = spirv_result(r, type);
    if (type->kind == TYPE_FLOAT || model->kind == TYPE_FLOAT)
        b->flags = spirv_float_flags(r);
    Lane lane = {.opcode = opcode, .bits = type->bits};
    for (unsigned i = 0; i < type->length; i++) {
        for (unsigned k = 0; k < count; k++) {
            IrRef scalar = operands[k].scalars[operands[k].is_shared ? 0 : i];
            lane.operands[k ^ rule->swaps] =
                operands[k].needs_resize ? ir_resize(b, scalar, 32, false) : scalar;
        }
        result[i] = rule->op ? ir_op(b, rule->op, type->bits, lane.operands[0], lane.operands[1],
                                     lane.operands[2])
                             : expand_lane(r, &lane);
    }
    b->flags = 0;
}

bool spirv_read_arithmetic(Reader *r)
{
    SpvOp opcode = spirv_opcode(r);
    if (opcode >= COUNT_OF(rules) || !rules[opcode].signature[0])
        return false;
    spirv_read_lanes(r, &rules[opcode], opcode, 3, expand);
    return true;
}
