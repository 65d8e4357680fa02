/* Expands linear algebra: matrix products, and the geometry of GLSL.std.450. */
#include "spirv/reader.h"

#include "spirv/expand.h"

#include <spirv/unified1/GLSL.std.450.h>

/* Column by column. A vector is one column. */
typedef struct {
    const IrRef *scalars;
    unsigned bits, rows, columns;
} Matrix;

static Matrix shape_of(Reader *r, unsigned index, const Type *type)
{
    bool is_matrix = type->kind == TYPE_MATRIX;
    const Type *column = is_matrix ? type->element : type;
    spirv_check_numbers(r, index, column, TYPE_FLOAT, 0, 0);
    return (Matrix){NULL, column->bits, column->length, is_matrix ? type->length : 1};
}

static Matrix read_matrix(Reader *r, unsigned index)
{
    Value value = spirv_value(r, index);
    Matrix matrix = shape_of(r, index, value.type);
    matrix.scalars = value.scalars;
    return matrix;
}

static IrRef *matrix_result(Reader *r, unsigned bits, unsigned rows, unsigned columns)
{
    const Type *type = spirv_type(r, 1);
    Matrix shape = shape_of(r, 1, type);
    if (shape.bits != bits || shape.rows != rows || shape.columns != columns)
        INVALID(r, "the result should have %u x %u floats of %u bits", columns, rows, bits);
    r->builder.flags = spirv_float_flags(r);
    return spirv_result(r, type);
}

/* A vector's scalars are also those of one row. */
static Matrix as_row(Reader *r, Matrix vector)
{
    if (vector.columns != 1)
        INVALID(r, "a matrix stands where a vector should");
    return (Matrix){vector.scalars, vector.bits, 1, vector.rows};
}

static IrRef dot(IrBuilder *b, const IrRef *x, unsigned x_stride, const IrRef *y, unsigned count)
{
    IrRef sum = float_multiply(b, x[0], y[0]);
    for (unsigned i = 1; i < count; i++)
        sum = float_multiply_add(b, x[i * x_stride], y[i], sum);
    return sum;
}

/* Takes the negation off a vector that has one in every component, and says whether it did. */
static bool strip_negation(const IrBuilder *b, const IrRef *x, unsigned count, IrRef *stripped)
{
    bool negated = true;
    for (unsigned i = 0; i < count; i++)
        negated &= ir_def(b, x[i])->op == IR_FNEG;
    for (unsigned i = 0; i < count; i++)
        stripped[i] = negated ? ir_def(b, x[i])->src[0] : x[i];
    return negated;
}

/* Lighting asks for dot(n, l) and reflects -l about n. With the sign outside they share a sum. */
static IrRef dot_of_vectors(IrBuilder *b, const IrRef *x, const IrRef *y, unsigned count)
{
    if (b->flags & IR_EXACT || b->shader->float_mode.preserve_signed_zero)
        return dot(b, x, 1, y, count);
    IrRef plain[2][4] = {0};
    bool negated = strip_negation(b, x, count, plain[0]) != strip_negation(b, y, count, plain[1]);
    IrRef sum = dot(b, plain[0], 1, plain[1], count);
    return negated ? ir_op1(b, IR_FNEG, sum) : sum;
}

static void multiply(Reader *r, Matrix x, Matrix y)
{
    if (x.bits != y.bits || x.columns != y.rows)
        INVALID(r, "the shapes of the operands do not match");
    IrRef *result = x.rows == 1 ? matrix_result(r, x.bits, y.columns, 1)
                                : matrix_result(r, x.bits, x.rows, y.columns);
    for (unsigned column = 0; column < y.columns; column++)
        for (unsigned row = 0; row < x.rows; row++)
            *result++ =
                dot(&r->builder, x.scalars + row, x.rows, y.scalars + column * y.rows, y.rows);
}

static void read_product(Reader *r, SpvOp opcode)
{
    Matrix x = read_matrix(r, 3);
    Matrix y = read_matrix(r, 4);
    multiply(r, opcode == SpvOpDot || opcode == SpvOpVectorTimesMatrix ? as_row(r, x) : x,
             opcode == SpvOpOuterProduct ? as_row(r, y) : y);
}

static void read_scaled_matrix(Reader *r)
{
    Matrix x = read_matrix(r, 3);
    IrRef factor = spirv_scalar(r, 4, TYPE_FLOAT, x.bits);
    IrRef *result = matrix_result(r, x.bits, x.rows, x.columns);
    for (unsigned i = 0; i < x.rows * x.columns; i++)
        result[i] = float_multiply(&r->builder, x.scalars[i], factor);
}

static void read_transpose(Reader *r)
{
    Matrix x = read_matrix(r, 3);
    IrRef *result = matrix_result(r, x.bits, x.columns, x.rows);
    for (unsigned i = 0; i < x.rows * x.columns; i++)
        result[i] = x.scalars[i % x.columns * x.rows + i / x.columns];
}

bool spirv_read_algebra(Reader *r)
{
    switch (spirv_opcode(r)) {
    case SpvOpVectorTimesMatrix ... SpvOpDot: read_product(r, spirv_opcode(r)); break;
    case SpvOpMatrixTimesScalar: read_scaled_matrix(r); break;
    case SpvOpTranspose: read_transpose(r); break;
    default: return false;
    }
    r->builder.flags = 0;
    return true;
}

/* ---- Determinants ---- */

/* Of the rows and columns in two masks. Value numbering shares the minors that recur. */
static IrRef determinant(IrBuilder *b, const Matrix *m, unsigned rows, unsigned columns)
{
    const IrRef *column = m->scalars + lowest_bit(columns) * m->rows;
    if (is_power_of_two(rows))
        return column[lowest_bit(rows)];
    IrRef sum = 0;
    bool subtracts = false;
    for (unsigned left = rows; left; left &= left - 1, subtracts = !subtracts) {
        IrRef minor = determinant(b, m, rows ^ (left & -left), columns & (columns - 1));
        IrRef term = float_multiply(b, column[lowest_bit(left)], minor);
        sum = !sum ? term : subtracts ? float_subtract(b, sum, term) : float_add(b, sum, term);
    }
    return sum;
}

static void read_determinant(Reader *r, bool inverts)
{
    IrBuilder *b = &r->builder;
    Matrix m = read_matrix(r, 5);
    unsigned size = m.rows;
    if (size != m.columns || size == 1)
        spirv_wrong_id(r, 5, "a square matrix");
    IrRef *result = matrix_result(r, m.bits, inverts ? size : 1, inverts ? size : 1);
    unsigned all = low_mask(size);
    result[0] = determinant(b, &m, all, all);
    if (!inverts)
        return;
    IrRef scale = float_divide(b, ir_float(b, m.bits, 1), result[0]);
    for (unsigned column = 0; column < size; column++) {
        for (unsigned row = 0; row < size; row++) {
            IrRef minor = determinant(b, &m, all ^ 1 << column, all ^ 1 << row);
            *result++ =
                float_multiply(b, minor, (row + column) % 2 ? ir_op1(b, IR_FNEG, scale) : scale);
        }
    }
}

/* ---- Geometry ---- */

static void read_length(Reader *r, Value x, const IrRef *from)
{
    IrBuilder *b = &r->builder;
    unsigned count = x.type->length;
    IrRef *result = matrix_result(r, x.type->bits, 1, 1);
    IrRef span[4] = {0};
    for (unsigned i = 0; i < count; i++)
        span[i] = from ? float_subtract(b, x.scalars[i], from[i]) : x.scalars[i];
    *result = count == 1 ? ir_op1(b, IR_FABS, span[0])
                         : ir_op1(b, IR_FSQRT, dot(b, span, 1, span, count));
}

static IrRef *result_like(Reader *r, Value x)
{
    return matrix_result(r, x.type->bits, x.type->length, 1);
}

static void read_cross(Reader *r, Value x)
{
    IrBuilder *b = &r->builder;
    spirv_check_numbers(r, 5, x.type, TYPE_FLOAT, 0, 3);
    const IrRef *y = spirv_value_of(r, 6, x.type);
    IrRef *result = result_like(r, x);
    for (unsigned i = 0; i < 3; i++) {
        IrRef forward = float_multiply(b, x.scalars[(i + 1) % 3], y[(i + 2) % 3]);
        result[i] =
            float_subtract(b, forward, float_multiply(b, x.scalars[(i + 2) % 3], y[(i + 1) % 3]));
    }
}

static void read_normalize(Reader *r, Value x)
{
    IrBuilder *b = &r->builder;
    IrRef *result = result_like(r, x);
    if (x.type->length == 1) {
        *result = float_sign(b, x.scalars[0]);
        return;
    }
    IrRef scale = ir_op1(b, IR_FRSQ, dot(b, x.scalars, 1, x.scalars, x.type->length));
    for (unsigned i = 0; i < x.type->length; i++)
        result[i] = float_multiply(b, x.scalars[i], scale);
}

static void read_face_forward(Reader *r, Value normal)
{
    IrBuilder *b = &r->builder;
    const IrRef *incident = spirv_value_of(r, 6, normal.type);
    const IrRef *reference = spirv_value_of(r, 7, normal.type);
    IrRef *result = result_like(r, normal);
    IrRef faces = float_op(b, IR_FLT, dot(b, reference, 1, incident, normal.type->length), 0);
    for (unsigned i = 0; i < normal.type->length; i++)
        result[i] = ir_select(b, faces, normal.scalars[i], ir_op1(b, IR_FNEG, normal.scalars[i]));
}

static void read_reflect(Reader *r, Value incident)
{
    IrBuilder *b = &r->builder;
    const IrRef *normal = spirv_value_of(r, 6, incident.type);
    IrRef *result = result_like(r, incident);
    IrRef shift = float_op(b, IR_FMUL,
                           dot_of_vectors(b, normal, incident.scalars, incident.type->length), -2);
    for (unsigned i = 0; i < incident.type->length; i++)
        result[i] = float_add(b, incident.scalars[i], float_multiply(b, shift, normal[i]));
}

static IrRef one_less_square(IrBuilder *b, IrRef factor, IrRef x)
{
    IrRef square = float_multiply(b, x, x);
    return float_subtract(b, float_like(b, x, 1),
                          factor ? float_multiply(b, square, factor) : square);
}

static void read_refract(Reader *r, Value incident)
{
    IrBuilder *b = &r->builder;
    const IrRef *normal = spirv_value_of(r, 6, incident.type);
    IrRef ratio = float_resize(b, spirv_scalar(r, 7, TYPE_FLOAT, 0), incident.type->bits);
    IrRef *result = result_like(r, incident);
    IrRef cosine = dot(b, normal, 1, incident.scalars, incident.type->length);
    IrRef k = one_less_square(b, one_less_square(b, 0, cosine), ratio);
    IrRef root = ir_op1(b, IR_FSQRT, k);
    IrRef shift = float_add(b, float_multiply(b, ratio, cosine), root);
    IrRef reflects = float_op(b, IR_FLT, k, 0);
    for (unsigned i = 0; i < incident.type->length; i++) {
        IrRef scaled = float_multiply(b, ratio, incident.scalars[i]);
        IrRef bent = float_subtract(b, scaled, float_multiply(b, shift, normal[i]));
        result[i] = ir_select(b, reflects, float_like(b, k, 0), bent);
    }
}

static void read_geometry(Reader *r, uint32_t opcode)
{
    Value x = spirv_numbers(r, 5, TYPE_FLOAT, 0, 0);
    switch (opcode) {
    case GLSLstd450Length: read_length(r, x, NULL); break;
    case GLSLstd450Distance: read_length(r, x, spirv_value_of(r, 6, x.type)); break;
    case GLSLstd450Cross: read_cross(r, x); break;
    case GLSLstd450Normalize: read_normalize(r, x); break;
    case GLSLstd450FaceForward: read_face_forward(r, x); break;
    case GLSLstd450Reflect: read_reflect(r, x); break;
    default: read_refract(r, x); break;
    }
}

bool spirv_read_glsl_algebra(Reader *r, uint32_t opcode)
{
    switch (opcode) {
    case GLSLstd450Determinant: read_determinant(r, false); break;
    case GLSLstd450MatrixInverse: read_determinant(r, true); break;
    case GLSLstd450Length ... GLSLstd450Refract: read_geometry(r, opcode); break;
    default: return false;
    }
    r->builder.flags = 0;
    return true;
}
