/* What each vector opcode with a float operand computes, in doubles; vector.c rounds the result. */
#include <math.h>

#include "base/float.h"
#include "sim/amd/lanes.h"

#define X SOURCE(double, 0)
#define Y SOURCE(double, 1)
#define Z SOURCE(double, 2)

/* For what is too slow to compute in idle lanes. */
#define ACTIVE_REALS(value) REALS(lanes->active >> i & 1 ? (value) : 0)

#define ALL_SIZES(name) \
    case name##_F16:    \
    case name##_F32:    \
    case name##_F64
#define NARROW(name) \
    case name##_F16: \
    case name##_F32

enum { QUIET_BIT = 51, HALF_QUIET_BIT = 9 };

static bool is_signalling(double x)
{
    return isnan(x) && !(float_from_double(x, 64, ROUND_NEAREST_EVEN) >> QUIET_BIT & 1);
}

static double rounded_product(double x, double y, AmdType type)
{
    double product = type == AMD_TYPE_F32
                         ? (float)(x * y)
                         : float_to_double(float_from_double(x * y, 16, ROUND_NEAREST_EVEN), 16);
    return fabs(product) < smallest_normal(type) ? copysign(0, product) : product;
}

/* ---- Minimum and maximum ---- */

static double extreme(double x, double y, bool greatest, bool ieee)
{
    if (isunordered(x, y)) {
        if (ieee && (is_signalling(x) || is_signalling(y)))
            return x + y;
        return isnan(y) ? x : y;
    }
    bool x_is_less = x == y ? signbit(x) : x < y;
    return x_is_less == greatest ? y : x;
}

#define MIN(x, y) extreme(x, y, false, ieee)
#define MAX(x, y) extreme(x, y, true, ieee)

static double median(double x, double y, double z, bool ieee)
{
    if (isnan(x) || isunordered(y, z))
        return MIN(MIN(x, y), z);
    double greatest = MAX(MAX(x, y), z);
    return greatest == x ? MAX(y, z) : greatest == y ? MAX(x, z) : MAX(x, y);
}

/* ---- Parts of a number ---- */

static double fraction(double x, AmdType type)
{
    double below_one = 1 - (type == AMD_TYPE_F64   ? 0x1p-53
                            : type == AMD_TYPE_F32 ? 0x1p-24
                                                   : 0x1p-11);
    double result = x - floor(x);
    return result > below_one ? below_one : result;
}

static double mantissa_of(double x)
{
    int exponent;
    return frexp(x, &exponent);
}

static int exponent_of(double x)
{
    return isfinite(x) && x != 0 ? ilogb(x) + 1 : 0;
}

/* Within these bounds a double neither overflows nor underflows before the narrow type does. */
static double scale_narrow(double x, int32_t exponent)
{
    return ldexp(x, exponent < -400 ? -400 : exponent > 400 ? 400 : exponent);
}

/* The bit of v_cmp_class's mask that describes x. */
static unsigned class_of(double x, AmdType type)
{
    if (isnan(x))
        return !is_signalling(x);
    unsigned size = isinf(x) ? 3 : fabs(x) >= smallest_normal(type) ? 2 : x != 0;
    return signbit(x) ? 5 - size : 6 + size;
}

/* ---- Transcendentals ---- */

/* Angles are in turns. Reducing first keeps the multiples of a quarter exact. */
static double sine(double turns)
{
    double x = remainder(turns, 1);
    return sin((fabs(x) > 0.25 ? copysign(0.5, x) - x : x) * 0x1.921fb54442d18p2);
}

static double cosine(double turns)
{
    return sine(0.25 - fabs(remainder(turns, 1)));
}

/* The f64 reciprocal and roots are only as precise as f32, and software has to refine them. */
static double estimate(double x)
{
    uint64_t bits = float_from_double(x, 64, ROUND_NEAREST_EVEN);
    return isnormal(x) ? float_to_double(bits & ~low_mask(28), 64) : x;
}

/* ---- Division ---- */

typedef struct {
    int scale, huge_gap, tiny_exponent;
} DivisionRanges;

static DivisionRanges division_ranges(AmdType type)
{
    return type == AMD_TYPE_F64 ? (DivisionRanges){128, 768, 53 - 1022}
                                : (DivisionRanges){64, 96, 23 - 126};
}

/* Scales x, which is the numerator or the denominator, so that Newton's steps meet no denormal.
 * `rescale` says that only one of them is scaled, which v_div_fmas has to undo. */
static double division_scale(double x, double denominator, double numerator, AmdType type,
                             uint32_t *rescale)
{
    DivisionRanges ranges = division_ranges(type);
    double normal = smallest_normal(type);
    double up = ldexp(x, ranges.scale), down = ldexp(x, -ranges.scale);
    bool tiny_quotient = fabs(numerator / denominator) < normal;
    *rescale = 0;
    if (numerator == 0 || denominator == 0)
        return NAN;
    if (exponent_of(numerator) - exponent_of(denominator) >= ranges.huge_gap) {
        *rescale = 1;
        return x == denominator ? up : x;
    }
    if (fabs(denominator) < normal)
        return up;
    *rescale = tiny_quotient;
    if (fabs(1 / denominator) < normal)
        return !tiny_quotient || x == denominator ? down : x;
    if (tiny_quotient)
        return x == numerator ? up : x;
    return exponent_of(numerator) <= ranges.tiny_exponent ? up : x;
}

static double division_fma(double x, double y, double z, AmdType type, bool rescale)
{
    if (!rescale)
        return type == AMD_TYPE_F64 ? fma(x, y, z) : fmaf((float)x, (float)y, (float)z);
    /* A denormal result is rounded once only, so a trace of what the sum lost has to break ties. */
    double sum = fma(x, y, z), lost = fma(x, y, z - sum);
    long double trace = lost == 0 || !isfinite(sum) ? 0 : copysignl(sum * 0x1p-60L, lost);
    int scale = division_ranges(type).scale;
    return (double)ldexpl(sum + trace, fabs(z) >= 2 ? scale : -scale);
}

static double division_fixup(double quotient, double denominator, double numerator, AmdType type)
{
    double exact = numerator / denominator;
    if (!isfinite(numerator) || !isfinite(denominator) || numerator == 0 || denominator == 0)
        return exact;
    int underflow = type == AMD_TYPE_F64 ? -1075 : -150;
    if (exponent_of(numerator) - exponent_of(denominator) < underflow)
        return copysign(0, exact);
    return copysign(isnan(quotient) ? INFINITY : quotient, exact);
}

/* ---- Conversions ---- */

/* Truncates and saturates; NaN gives zero. */
static int64_t to_integer(double x, double lowest, double highest)
{
    return isnan(x) ? 0 : (int64_t)(x < lowest ? lowest : x > highest ? highest : x);
}

static int64_t to_unorm16(double x)
{
    return to_integer(rint(x * UINT16_MAX), 0, UINT16_MAX);
}

static int64_t to_snorm16(double x)
{
    return to_integer(rint(x * INT16_MAX), -INT16_MAX, INT16_MAX);
}

static uint32_t pack(int64_t low, int64_t high)
{
    return (uint16_t)low | (uint32_t)high << 16;
}

static uint32_t insert_byte(uint32_t word, unsigned index, int64_t byte)
{
    return (word & ~(0xffU << 8 * index)) | (uint32_t)byte << 8 * index;
}

/* One half of a packed result, rounded toward zero. Outside IEEE mode v_pack copies any NaN. */
static int64_t to_half(const Lanes *lanes, double x)
{
    const Wave *wave = lanes->wave;
    if (lanes->fields.clamp)
        x = fmin(fmax(x, 0), 1);
    if (fabs(x) < smallest_normal(AMD_TYPE_F16) && !keeps_denormals(wave, AMD_TYPE_F16, true))
        x = copysign(0, x);
    bool signals = lanes->operation->opcode == AMD_V_PACK_B32_F16 && !(wave->mode & MODE_IEEE) &&
                   is_signalling(x);
    return (int64_t)float_from_double(x, 16, ROUND_TOWARD_ZERO) ^ signals << HALF_QUIET_BIT;
}

static double dot_halves(uint32_t a, uint32_t b)
{
    return float_to_double(a & 0xffff, 16) * float_to_double(b & 0xffff, 16) +
           float_to_double(a >> 16, 16) * float_to_double(b >> 16, 16);
}

/* ---- Cube maps ---- */

typedef struct {
    double face, s, t, major;
} CubePoint;

static CubePoint on_cube(double x, double y, double z)
{
    if (fabs(z) >= fabs(x) && fabs(z) >= fabs(y))
        return (CubePoint){4 + (z < 0), z < 0 ? -x : x, -y, z};
    if (fabs(y) >= fabs(x))
        return (CubePoint){2 + (y < 0), x, y < 0 ? -z : z, y};
    return (CubePoint){x < 0, x < 0 ? z : -z, -y, x};
}

static void compare(const Lanes *lanes, Results *restrict out)
{
    const Source *sources = lanes->operation->sources;
    if (!amd_type_is_float(sources[1].type))
        WORDS(B >> class_of(X, sources[0].type) & 1);
    unsigned code = comparison_code(lanes);
    WORDS(!!(code & (isless(X, Y) * LESS | (X == Y) * EQUAL | isgreater(X, Y) * GREATER |
                     isunordered(X, Y) * UNORDERED)));
}

// NOLINTNEXTLINE(readability-function-size,readability-function-cognitive-complexity): a table
void compute_floats(const Lanes *lanes, Results *restrict out)
{
    AmdType type = lanes->operation->type;
    if (type == AMD_TYPE_MASK) {
        compare(lanes, out);
        return;
    }
    bool ieee = lanes->wave->mode & MODE_IEEE;
    uint32_t vcc = lanes->wave->sgprs[AMD_VCC + lanes->first / LANES];
    // clang-format off
    switch (lanes->operation->opcode) {
    ALL_SIZES(AMD_V_ADD): REALS(X + Y);
    NARROW(AMD_V_SUB): REALS(X - Y);
    NARROW(AMD_V_SUBREV): REALS(Y - X);
    ALL_SIZES(AMD_V_MUL): REALS(X * Y);
    case AMD_V_MUL_DX9_ZERO_F32: REALS(X == 0 || Y == 0 ? 0 : X * Y);
    case AMD_V_FMA_F16: case AMD_V_FMAC_F16: case AMD_V_FMAAK_F16: case AMD_V_FMAMK_F16:
    case AMD_V_FMA_LEGACY_F16:
        REALS(X * Y + Z);
    case AMD_V_FMA_F32: case AMD_V_FMAC_F32: case AMD_V_FMAAK_F32: case AMD_V_FMAMK_F32:
    case AMD_V_FMA_MIX_F32: case AMD_V_FMA_MIXLO_F16: case AMD_V_FMA_MIXHI_F16:
        REALS(fmaf((float)X, (float)Y, (float)Z));
    case AMD_V_FMA_F64: REALS(fma(X, Y, Z));
    case AMD_V_FMA_DX9_ZERO_F32: case AMD_V_FMAC_DX9_ZERO_F32:
        REALS(X == 0 || Y == 0 ? Z : fmaf((float)X, (float)Y, (float)Z));
    NARROW(AMD_V_MAD): NARROW(AMD_V_MAC): NARROW(AMD_V_MADAK): NARROW(AMD_V_MADMK):
    case AMD_V_MAD_LEGACY_F16: REALS(rounded_product(X, Y, type) + Z);
    case AMD_V_MAD_MIX_F32: case AMD_V_MAD_MIXLO_F16: case AMD_V_MAD_MIXHI_F16:
        REALS((float)(rounded_product(X, Y, AMD_TYPE_F32) + Z));
    case AMD_V_MAD_LEGACY_F32: REALS((X == 0 || Y == 0 ? 0 : rounded_product(X, Y, type)) + Z);
    case AMD_V_DOT2_F32_F16: case AMD_V_DOT2ACC_F32_F16: case AMD_V_DOT2_F16_F16:
        REALS(dot_halves(A, B) + Z);

    ALL_SIZES(AMD_V_MIN): REALS(MIN(X, Y));
    ALL_SIZES(AMD_V_MAX): REALS(MAX(X, Y));
    NARROW(AMD_V_MIN3): REALS(MIN(MIN(X, Y), Z));
    NARROW(AMD_V_MAX3): REALS(MAX(MAX(X, Y), Z));
    NARROW(AMD_V_MINMAX): REALS(MAX(MIN(X, Y), Z));
    NARROW(AMD_V_MAXMIN): REALS(MIN(MAX(X, Y), Z));
    NARROW(AMD_V_MED3): REALS(median(X, Y, Z, ieee));

    ALL_SIZES(AMD_V_TRUNC): REALS(trunc(X));
    ALL_SIZES(AMD_V_CEIL): REALS(ceil(X));
    ALL_SIZES(AMD_V_FLOOR): REALS(floor(X));
    ALL_SIZES(AMD_V_RNDNE): ACTIVE_REALS(isinf(X) ? X : copysign(X - remainder(X, 1), X));
    ALL_SIZES(AMD_V_FRACT): REALS(fraction(X, type));
    ALL_SIZES(AMD_V_FREXP_MANT): REALS(mantissa_of(X));
    case AMD_V_FREXP_EXP_I16_F16: case AMD_V_FREXP_EXP_I32_F32: case AMD_V_FREXP_EXP_I32_F64:
        WORDS(exponent_of(X));
    case AMD_V_LDEXP_F16: ACTIVE_REALS(scale_narrow(X, (int16_t)B));
    case AMD_V_LDEXP_F32: ACTIVE_REALS(scale_narrow(X, (int32_t)B));
    case AMD_V_LDEXP_F64: ACTIVE_REALS(ldexp(X, (int32_t)B));

    NARROW(AMD_V_RCP): case AMD_V_RCP_IFLAG_F32: REALS(1 / X);
    NARROW(AMD_V_RSQ): ACTIVE_REALS(1 / sqrt(X));
    NARROW(AMD_V_SQRT): ACTIVE_REALS(sqrt(X));
    case AMD_V_RCP_F64: REALS(estimate(1 / X));
    case AMD_V_RSQ_F64: ACTIVE_REALS(estimate(1 / sqrt(X)));
    case AMD_V_SQRT_F64: ACTIVE_REALS(estimate(sqrt(X)));
    NARROW(AMD_V_EXP): ACTIVE_REALS(exp2(X));
    NARROW(AMD_V_LOG): ACTIVE_REALS(log2(X));
    NARROW(AMD_V_SIN): ACTIVE_REALS(sine(X));
    NARROW(AMD_V_COS): ACTIVE_REALS(cosine(X));

    case AMD_V_DIV_SCALE_F32: case AMD_V_DIV_SCALE_F64:
        REALS(division_scale(X, Y, Z, type, &out->carries[i]));
    case AMD_V_DIV_FMAS_F32: case AMD_V_DIV_FMAS_F64:
        ACTIVE_REALS(division_fma(X, Y, Z, type, vcc >> i & 1));
    ALL_SIZES(AMD_V_DIV_FIXUP): case AMD_V_DIV_FIXUP_LEGACY_F16:
        ACTIVE_REALS(division_fixup(X, Y, Z, type));

    case AMD_V_CUBEID_F32: REALS(on_cube(X, Y, Z).face);
    case AMD_V_CUBESC_F32: REALS(on_cube(X, Y, Z).s);
    case AMD_V_CUBETC_F32: REALS(on_cube(X, Y, Z).t);
    case AMD_V_CUBEMA_F32: REALS(on_cube(X, Y, Z).major * 2);

    case AMD_V_CVT_F16_F32: case AMD_V_CVT_F32_F16: case AMD_V_CVT_F32_F64: case AMD_V_CVT_F64_F32:
        REALS(X);
    case AMD_V_CVT_F16_U16: case AMD_V_CVT_F32_U32: case AMD_V_CVT_F64_U32: REALS(A);
    case AMD_V_CVT_F32_I32: case AMD_V_CVT_F64_I32: REALS((int32_t)A);
    case AMD_V_CVT_F16_I16: REALS((int16_t)A);
    case AMD_V_CVT_F32_UBYTE0: REALS(A & 0xff);
    case AMD_V_CVT_F32_UBYTE1: REALS(A >> 8 & 0xff);
    case AMD_V_CVT_F32_UBYTE2: REALS(A >> 16 & 0xff);
    case AMD_V_CVT_F32_UBYTE3: REALS(A >> 24);
    case AMD_V_CVT_U32_F32: case AMD_V_CVT_U32_F64: WORDS(to_integer(X, 0, UINT32_MAX));
    case AMD_V_CVT_I32_F32: case AMD_V_CVT_I32_F64: WORDS(to_integer(X, INT32_MIN, INT32_MAX));
    case AMD_V_CVT_NEAREST_I32_F32: WORDS(to_integer(floor(X + 0.5), INT32_MIN, INT32_MAX));
    case AMD_V_CVT_FLOOR_I32_F32: WORDS(to_integer(floor(X), INT32_MIN, INT32_MAX));
    case AMD_V_CVT_U16_F16: WORDS(to_integer(X, 0, UINT16_MAX));
    case AMD_V_CVT_I16_F16: WORDS(to_integer(X, INT16_MIN, INT16_MAX));
    case AMD_V_CVT_NORM_U16_F16: WORDS(to_unorm16(X));
    case AMD_V_CVT_NORM_I16_F16: WORDS(to_snorm16(X));
    case AMD_V_CVT_PK_RTZ_F16_F32: case AMD_V_PACK_B32_F16:
        WORDS(pack(to_half(lanes, X), to_half(lanes, Y)));
    case AMD_V_CVT_PK_U16_F32:
        WORDS(pack(to_integer(X, 0, UINT16_MAX), to_integer(Y, 0, UINT16_MAX)));
    case AMD_V_CVT_PK_I16_F32:
        WORDS(pack(to_integer(X, INT16_MIN, INT16_MAX), to_integer(Y, INT16_MIN, INT16_MAX)));
    NARROW(AMD_V_CVT_PK_NORM_U16): WORDS(pack(to_unorm16(X), to_unorm16(Y)));
    NARROW(AMD_V_CVT_PK_NORM_I16): WORDS(pack(to_snorm16(X), to_snorm16(Y)));
    case AMD_V_CVT_PK_U8_F32: WORDS(insert_byte(C, B % 4, to_integer(rint(X), 0, UINT8_MAX)));
    default: wave_fail(lanes->wave, "the simulator does not model this opcode");
    }
    // clang-format on
}
