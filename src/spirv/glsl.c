/* Reads the instructions of GLSL.std.450. Their operands start at index 5. */
#include "spirv/reader.h"

#include "spirv/expand.h"

#include <spirv/unified1/GLSL.std.450.h>

// clang-format off
static const LaneRule rules[GLSLstd450Count] = {
    [GLSLstd450Round] = LANES("Ff", IR_FROUND), [GLSLstd450RoundEven] = LANES("Ff", IR_FROUND),
    [GLSLstd450Trunc] = LANES("Ff", IR_FTRUNC), [GLSLstd450Fract] = LANES("Ff", IR_FFRACT),
    [GLSLstd450Floor] = LANES("Ff", IR_FFLOOR), [GLSLstd450Ceil] = LANES("Ff", IR_FCEIL),
    [GLSLstd450FAbs] = LANES("Ff", IR_FABS), [GLSLstd450SAbs] = LANES("Ii", IR_IABS),
    [GLSLstd450FSign] = LANES("Ff"), [GLSLstd450SSign] = LANES("Ii"),

    [GLSLstd450Radians ... GLSLstd450Atanh] = LANES("Ff"),
    [GLSLstd450Atan2] = LANES("Fff"), [GLSLstd450Pow] = LANES("Fff"),
    [GLSLstd450Exp ... GLSLstd450Log2] = LANES("Ff"),
    [GLSLstd450Sqrt] = LANES("Ff", IR_FSQRT), [GLSLstd450InverseSqrt] = LANES("Ff", IR_FRSQ),

    [GLSLstd450FMin] = LANES("Fff", IR_FMIN), [GLSLstd450FMax] = LANES("Fff", IR_FMAX),
    [GLSLstd450NMin] = LANES("Fff", IR_FMIN), [GLSLstd450NMax] = LANES("Fff", IR_FMAX),
    [GLSLstd450UMin] = LANES("Iii", IR_UMIN), [GLSLstd450UMax] = LANES("Iii", IR_UMAX),
    [GLSLstd450SMin] = LANES("Iii", IR_IMIN), [GLSLstd450SMax] = LANES("Iii", IR_IMAX),
    [GLSLstd450FClamp] = LANES("Ffff"), [GLSLstd450NClamp] = LANES("Ffff"),
    [GLSLstd450UClamp] = LANES("Iiii"), [GLSLstd450SClamp] = LANES("Iiii"),

    [GLSLstd450FMix] = LANES("Ffff"), [GLSLstd450Step] = LANES("Fff"), [GLSLstd450SmoothStep] = LANES("Ffff"),
    [GLSLstd450Fma] = LANES("Ffff", IR_FFMA), [GLSLstd450Ldexp] = LANES("FfI"),
    [GLSLstd450FindILsb] = LANES("II"), [GLSLstd450FindSMsb] = LANES("II"), [GLSLstd450FindUMsb] = LANES("II"),
};
// clang-format on

static IrRef smooth_step(IrBuilder *b, IrRef low, IrRef high, IrRef x)
{
    IrRef progress = float_subtract(b, x, low);
    IrRef t = ir_op1(b, IR_FSAT, float_divide(b, progress, float_subtract(b, high, low)));
    IrRef square = float_multiply(b, t, t);
    return float_multiply(b, square, float_op(b, IR_FADD, float_op(b, IR_FMUL, t, -2), 3));
}

static IrRef mix(IrBuilder *b, IrRef x, IrRef y, IrRef weight)
{
    IrRef kept = float_multiply(b, x, float_subtract(b, float_like(b, x, 1), weight));
    return float_add(b, kept, float_multiply(b, y, weight));
}

static IrRef scale_by_power(IrBuilder *b, IrRef x, IrRef exponent)
{
    if (ir_bits(b, exponent) == 64)
        exponent = clamp_signed(b, exponent, INT32_MIN, INT32_MAX);
    return ir_op2(b, IR_FLDEXP, x, ir_resize(b, exponent, 32, true));
}

static IrRef find_bit(IrBuilder *b, const Lane *lane)
{
    IrRef x = lane->operands[0];
    if (lane->opcode == GLSLstd450FindSMsb)
        x = ir_op2(b, IR_XOR, x, ir_op_constant(b, IR_ISHR, x, ir_bits(b, x) - 1));
    IrRef place = ir_op1(b, lane->opcode == GLSLstd450FindILsb ? IR_FIND_LSB : IR_FIND_MSB, x);
    return ir_resize(b, place, lane->bits, true);
}

static IrRef expand(Reader *r, const Lane *lane)
{
    IrBuilder *b = &r->builder;
    IrRef x = lane->operands[0];
    IrRef y = lane->operands[1];
    IrRef z = lane->operands[2];
    switch (lane->opcode) {
    case GLSLstd450FSign: return float_sign(b, x);
    case GLSLstd450SSign: return clamp_signed(b, x, -1, 1);
    case GLSLstd450FClamp:
    case GLSLstd450NClamp: return ir_op2(b, IR_FMIN, ir_op2(b, IR_FMAX, x, y), z);
    case GLSLstd450UClamp: return ir_op2(b, IR_UMIN, ir_op2(b, IR_UMAX, x, y), z);
    case GLSLstd450SClamp: return ir_op2(b, IR_IMIN, ir_op2(b, IR_IMAX, x, y), z);
    case GLSLstd450FMix: return mix(b, x, y, z);
    case GLSLstd450Step:
        return ir_select(b, ir_op2(b, IR_FLT, y, x), float_like(b, x, 0), float_like(b, x, 1));
    case GLSLstd450SmoothStep: return smooth_step(b, x, y, z);
    case GLSLstd450Ldexp: return scale_by_power(b, x, y);
    case GLSLstd450FindILsb ... GLSLstd450FindUMsb: return find_bit(b, lane);
    default:
        if (lane->bits == 64)
            INVALID(r, "GLSL.std.450 function %u takes no 64-bit floats", lane->opcode);
        return spirv_elementary(b, lane->opcode, x, y);
    }
}

/* ---- Functions with a second result, in a struct or through a pointer ---- */

static void split_floats(IrBuilder *b, Value x, const Type *second_type, IrRef *first,
                         IrRef *second)
{
    for (unsigned i = 0; i < x.type->length; i++) {
        IrRef value = x.scalars[i];
        if (second_type->kind == TYPE_FLOAT) {
            second[i] = ir_op1(b, IR_FTRUNC, value);
            IrRef fraction = float_subtract(b, value, second[i]);
            first[i] = ir_select(b, float_is_infinite(b, value), float_like(b, value, 0), fraction);
        } else {
            first[i] = ir_op1(b, IR_FREXP_FRACTION, value);
            second[i] = ir_resize(b, ir_op1(b, IR_FREXP_EXPONENT, value), second_type->bits, true);
        }
    }
}

static void read_split(Reader *r, bool has_exponent, bool has_pointer)
{
    Value x = spirv_numbers(r, 5, TYPE_FLOAT, 0, 0);
    unsigned count = x.type->length;
    const Type *type = spirv_type(r, 1);
    const Pointer *pointer = has_pointer ? spirv_pointer(r, 6) : NULL;
    const Type *second_type = pointer                              ? pointer->type
                              : type->members && type->length == 2 ? type->members[1].type
                                                                   : type;
    spirv_check_numbers(r, pointer ? 6 : 1, second_type, has_exponent ? TYPE_INT : TYPE_FLOAT,
                        has_exponent ? 0 : x.type->bits, count);
    if (pointer) {
        IrRef second[4];
        spirv_check_type(r, 5, x.type, type);
        split_floats(&r->builder, x, second_type, spirv_result(r, type), second);
        spirv_store(r, pointer, second);
    } else {
        IrRef *pair = spirv_pair_result(r, x.type, second_type);
        split_floats(&r->builder, x, second_type, pair, pair + count);
    }
}

/* ---- Packing ---- */

typedef enum { PACK_SNORM, PACK_UNORM, PACK_HALF, PACK_DOUBLE } Packing;

typedef struct {
    uint8_t packing, count, bits;
} PackedFormat;

static const PackedFormat formats[] = {
    [GLSLstd450PackSnorm4x8] = {PACK_SNORM, 4, 8},
    [GLSLstd450PackUnorm4x8] = {PACK_UNORM, 4, 8},
    [GLSLstd450PackSnorm2x16] = {PACK_SNORM, 2, 16},
    [GLSLstd450PackUnorm2x16] = {PACK_UNORM, 2, 16},
    [GLSLstd450PackHalf2x16] = {PACK_HALF, 2, 16},
    [GLSLstd450PackDouble2x32] = {PACK_DOUBLE, 2, 32},
    [GLSLstd450UnpackSnorm2x16] = {PACK_SNORM, 2, 16},
    [GLSLstd450UnpackUnorm2x16] = {PACK_UNORM, 2, 16},
    [GLSLstd450UnpackHalf2x16] = {PACK_HALF, 2, 16},
    [GLSLstd450UnpackSnorm4x8] = {PACK_SNORM, 4, 8},
    [GLSLstd450UnpackUnorm4x8] = {PACK_UNORM, 4, 8},
    [GLSLstd450UnpackDouble2x32] = {PACK_DOUBLE, 2, 32},
};

/* The field that stands for 1.0. */
static double normalized_one(PackedFormat format)
{
    return (double)low_mask(format.bits - (format.packing == PACK_SNORM));
}

static IrRef pack_field(IrBuilder *b, PackedFormat format, IrRef x)
{
    if (format.packing == PACK_DOUBLE)
        return x;
    if (format.packing == PACK_HALF)
        return ir_convert(b, IR_F2F_RTE, 16, x);
    x = format.packing == PACK_UNORM ? ir_op1(b, IR_FSAT, x)
                                     : float_op(b, IR_FMIN, float_op(b, IR_FMAX, x, -1), 1);
    IrRef rounded = ir_op1(b, IR_FROUND, float_op(b, IR_FMUL, x, normalized_one(format)));
    return ir_convert(b, IR_TRUNC, format.bits, ir_convert(b, IR_F2I, 32, rounded));
}

static IrRef unpack_field(IrBuilder *b, PackedFormat format, IrRef field)
{
    if (format.packing == PACK_DOUBLE)
        return field;
    if (format.packing == PACK_HALF)
        return float_resize(b, field, 32);
    bool is_signed = format.packing == PACK_SNORM;
    IrRef whole =
        ir_convert(b, is_signed ? IR_I2F : IR_U2F, 32, ir_resize(b, field, 32, is_signed));
    IrRef x = float_divide(b, whole, float_like(b, whole, normalized_one(format)));
    return is_signed ? float_op(b, IR_FMAX, x, -1) : x;
}

static void read_packing(Reader *r, PackedFormat format, bool packs)
{
    IrBuilder *b = &r->builder;
    TypeKind packed_kind = format.packing == PACK_DOUBLE ? TYPE_FLOAT : TYPE_INT;
    TypeKind field_kind = format.packing == PACK_DOUBLE ? TYPE_INT : TYPE_FLOAT;
    unsigned bits = format.count * format.bits;
    IrRef fields[4] = {0};
    if (packs) {
        const IrRef *x = spirv_numbers(r, 5, field_kind, 32, format.count).scalars;
        for (unsigned i = 0; i < format.count; i++)
            fields[i] = pack_field(b, format, x[i]);
        IrRef *result = spirv_result(r, spirv_result_type(r, packed_kind, bits, 1));
        spirv_regroup(b, fields, format.count, result, bits);
    } else {
        spirv_regroup(b, spirv_numbers(r, 5, packed_kind, bits, 1).scalars, 1, fields, format.bits);
        IrRef *result = spirv_result(r, spirv_result_type(r, field_kind, 32, format.count));
        for (unsigned i = 0; i < format.count; i++)
            result[i] = unpack_field(b, format, fields[i]);
    }
}

void spirv_read_glsl(Reader *r)
{
    uint32_t opcode = spirv_word(r, 4);
    switch (opcode) {
    case GLSLstd450Modf:
    case GLSLstd450ModfStruct: read_split(r, false, opcode == GLSLstd450Modf); break;
    case GLSLstd450Frexp:
    case GLSLstd450FrexpStruct: read_split(r, true, opcode == GLSLstd450Frexp); break;
    case GLSLstd450PackSnorm4x8 ... GLSLstd450UnpackDouble2x32:
        read_packing(r, formats[opcode], opcode <= GLSLstd450PackDouble2x32);
        break;
    case GLSLstd450InterpolateAtCentroid ... GLSLstd450InterpolateAtOffset:
        spirv_read_interpolation(r, opcode);
        break;
    default:
        if (opcode < COUNT_OF(rules) && rules[opcode].signature[0])
            spirv_read_lanes(r, &rules[opcode], opcode, 5, expand);
        else if (!spirv_read_glsl_algebra(r, opcode))
            UNSUPPORTED(r, "GLSL.std.450 function %u is not supported here", opcode);
    }
}
