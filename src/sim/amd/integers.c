/* What each vector opcode on integers computes. A 16-bit result may leave junk above it. */
#include "sim/amd/arithmetic.h"
#include "sim/amd/lanes.h"

#define SIGNED(word) ((int64_t)(int32_t)(word))
#define SHORT(word) ((int64_t)(int16_t)(word))
#define SIGNED24(word) sign_extend(word, 24)
#define UNSIGNED24(word) ((int64_t)((word)&0xffffff))

/* `value` is exact, in 64 bits. */
#define CLAMPED(value, lowest, highest)              \
    do {                                             \
        if (lanes->fields.clamp)                     \
            WORDS(saturate(value, lowest, highest)); \
        WORDS(value);                                \
    } while (0)

#define WITH_CARRY(value)                                  \
    do {                                                   \
        for (unsigned i = 0; i < LANES; i++)               \
            out->carries[i] = (uint64_t)(value) >> 32 & 1; \
        CLAMPED(value, 0, UINT32_MAX);                     \
    } while (0)

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t greatest(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static int64_t median(int64_t a, int64_t b, int64_t c)
{
    return saturate(c, least(a, b), greatest(a, b));
}

static int64_t element(uint32_t word, unsigned shift, unsigned bits, bool is_signed)
{
    return is_signed ? sign_extend(word >> shift, bits) : (int64_t)(word >> shift & low_mask(bits));
}

/* Bits 0 and 1 of `signs` mark `a` and `b` as signed. */
static int64_t dot(uint32_t a, uint32_t b, unsigned bits, unsigned signs)
{
    int64_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += bits)
        sum += element(a, shift, bits, signs & 1) * element(b, shift, bits, signs & 2);
    return sum;
}

static int64_t sum_of_distances(uint32_t a, uint32_t b, unsigned bits)
{
    int64_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += bits) {
        int64_t difference = element(a, shift, bits, false) - element(b, shift, bits, false);
        sum += greatest(difference, -difference);
    }
    return sum;
}

static uint32_t average_bytes(uint32_t a, uint32_t b, uint32_t rounding)
{
    uint32_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8)
        result |= ((a >> shift & 0xff) + (b >> shift & 0xff) + (rounding >> shift & 1)) / 2
                  << shift;
    return result;
}

static uint64_t join(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* A selector picks a byte (0 to 7), spreads a sign (8 to 11), or gives zeros (12) or ones. */
static uint32_t permute_bytes(uint64_t bytes, uint32_t selectors)
{
    uint32_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        unsigned selector = selectors >> shift & 0xff;
        uint64_t byte = selector < 8    ? bytes >> 8 * selector
                        : selector < 12 ? -(bytes >> (16 * (selector - 8) + 15) & 1)
                                        : -(uint64_t)(selector > 12);
        result |= (uint32_t)(byte & 0xff) << shift;
    }
    return result;
}

static uint32_t pack_saturated(int64_t low, int64_t high, unsigned bits, int64_t lowest)
{
    int64_t highest = lowest + (int64_t)low_mask(bits);
    return (uint32_t)(((uint64_t)saturate(low, lowest, highest) & low_mask(bits)) |
                      (uint64_t)saturate(high, lowest, highest) << bits);
}

/* The carry is bit 64 of the exact sum. */
static void multiply_add_wide(const Lanes *lanes, bool is_signed, Results *restrict out)
{
    for (unsigned i = 0; i < LANES; i++) {
        uint64_t product = is_signed ? (uint64_t)(SIGNED(A) * SIGNED(B)) : (uint64_t)A * B;
        uint64_t addend = SOURCE(uint64_t, 2);
        out->value.wide[i] = product + addend;
        out->carries[i] = (product + addend < addend) ^ (is_signed && (product ^ addend) >> 63);
    }
}

static void compare(const Lanes *lanes, Results *restrict out)
{
    unsigned code = comparison_code(lanes);
    uint32_t less = !!(code & LESS), equal = !!(code & EQUAL), greater = !!(code & GREATER);
    bool is_signed = !(code & 8);
#define HOLDS(a, b) ((((a) < (b)) & less) | (((a) == (b)) & equal) | (((a) > (b)) & greater))
    AmdType type = lanes->operation->sources[0].type;
    if (type == AMD_TYPE_B64 || type == AMD_TYPE_I64) {
        uint64_t sign = (uint64_t)is_signed << 63;
        WORDS(HOLDS(SOURCE(uint64_t, 0) ^ sign, SOURCE(uint64_t, 1) ^ sign));
    }
    uint32_t sign = (uint32_t)is_signed << (type == AMD_TYPE_B16 ? 15 : 31);
    WORDS(HOLDS(A ^ sign, B ^ sign));
}

// NOLINTNEXTLINE(readability-function-size,readability-function-cognitive-complexity): a table
void compute_integers(const Lanes *lanes, Results *restrict out)
{
    if (lanes->operation->type == AMD_TYPE_MASK) {
        compare(lanes, out);
        return;
    }
    unsigned first = lanes->first, signs = lanes->fields.neg;
    // clang-format off
    switch (lanes->operation->opcode) {
    case AMD_V_MOV_B32: case AMD_V_MOV_B16: WORDS(A);
    case AMD_V_CNDMASK_B32: case AMD_V_CNDMASK_B16: WORDS(A ^ ((A ^ B) & -C));
    case AMD_V_MBCNT_LO_U32_B32: WORDS(count_bits(A & low_mask(first + i)) + B);
    case AMD_V_MBCNT_HI_U32_B32: WORDS(count_bits(A & low_mask(first + i) >> 32) + B);

    case AMD_V_ADD_NC_U32: CLAMPED((int64_t)A + B, 0, UINT32_MAX);
    case AMD_V_SUB_NC_U32: CLAMPED((int64_t)A - B, 0, UINT32_MAX);
    case AMD_V_SUBREV_NC_U32: CLAMPED((int64_t)B - A, 0, UINT32_MAX);
    case AMD_V_ADD_NC_I32: CLAMPED(SIGNED(A) + SIGNED(B), INT32_MIN, INT32_MAX);
    case AMD_V_SUB_NC_I32: CLAMPED(SIGNED(A) - SIGNED(B), INT32_MIN, INT32_MAX);
    case AMD_V_ADD_NC_U16: CLAMPED((int64_t)A + B, 0, UINT16_MAX);
    case AMD_V_SUB_NC_U16: CLAMPED((int64_t)A - B, 0, UINT16_MAX);
    case AMD_V_SUBREV_U16: CLAMPED((int64_t)B - A, 0, UINT16_MAX);
    case AMD_V_ADD_NC_I16: CLAMPED(SHORT(A) + SHORT(B), INT16_MIN, INT16_MAX);
    case AMD_V_SUB_NC_I16: CLAMPED(SHORT(A) - SHORT(B), INT16_MIN, INT16_MAX);
    case AMD_V_ADD_CO_U32: WITH_CARRY((int64_t)A + B);
    case AMD_V_SUB_CO_U32: WITH_CARRY((int64_t)A - B);
    case AMD_V_SUBREV_CO_U32: WITH_CARRY((int64_t)B - A);
    case AMD_V_ADD_CO_CI_U32: WITH_CARRY((int64_t)A + B + C);
    case AMD_V_SUB_CO_CI_U32: WITH_CARRY((int64_t)A - B - C);
    case AMD_V_SUBREV_CO_CI_U32: WITH_CARRY((int64_t)B - A - C);
    case AMD_V_ADD3_U32: WORDS(A + B + C);
    case AMD_V_XAD_U32: WORDS((A ^ B) + C);
    case AMD_V_ADD_LSHL_U32: WORDS((A + B) << C % 32);
    case AMD_V_LSHL_ADD_U32: WORDS((A << B % 32) + C);
    case AMD_V_SAD_U8: WORDS(sum_of_distances(A, B, 8) + C);
    case AMD_V_SAD_U16: WORDS(sum_of_distances(A, B, 16) + C);
    case AMD_V_SAD_U32: WORDS(sum_of_distances(A, B, 32) + C);
    case AMD_V_LERP_U8: WORDS(average_bytes(A, B, C));

    case AMD_V_MUL_LO_U32: case AMD_V_MUL_LO_U16: WORDS(A * B);
    case AMD_V_MUL_HI_U32: WORDS((uint64_t)A * B >> 32);
    case AMD_V_MUL_HI_I32: WORDS(SIGNED(A) * SIGNED(B) >> 32);
    case AMD_V_MUL_U32_U24: WORDS(UNSIGNED24(A) * UNSIGNED24(B));
    case AMD_V_MUL_I32_I24: WORDS(SIGNED24(A) * SIGNED24(B));
    case AMD_V_MUL_HI_U32_U24: WORDS(UNSIGNED24(A) * UNSIGNED24(B) >> 32);
    case AMD_V_MUL_HI_I32_I24: WORDS(SIGNED24(A) * SIGNED24(B) >> 32);
    case AMD_V_MAD_U32_U24: CLAMPED(UNSIGNED24(A) * UNSIGNED24(B) + C, 0, UINT32_MAX);
    case AMD_V_MAD_I32_I24: CLAMPED(SIGNED24(A) * SIGNED24(B) + SIGNED(C), INT32_MIN, INT32_MAX);
    case AMD_V_MAD_U16: case AMD_V_MAD_LEGACY_U16: CLAMPED((int64_t)A * B + C, 0, UINT16_MAX);
    case AMD_V_MAD_I16: case AMD_V_MAD_LEGACY_I16:
        CLAMPED(SHORT(A) * SHORT(B) + SHORT(C), INT16_MIN, INT16_MAX);
    case AMD_V_MAD_U32_U16: CLAMPED((int64_t)A * B + C, 0, UINT32_MAX);
    case AMD_V_MAD_I32_I16: CLAMPED(SHORT(A) * SHORT(B) + SIGNED(C), INT32_MIN, INT32_MAX);
    case AMD_V_MAD_U64_U32: multiply_add_wide(lanes, false, out); return;
    case AMD_V_MAD_I64_I32: multiply_add_wide(lanes, true, out); return;
    case AMD_V_DOT4_U32_U8: CLAMPED(dot(A, B, 8, 0) + C, 0, UINT32_MAX);
    case AMD_V_DOT4C_I32_I8: WORDS(dot(A, B, 8, 3) + C);
    case AMD_V_DOT2_U32_U16: CLAMPED(dot(A, B, 16, 0) + C, 0, UINT32_MAX);
    case AMD_V_DOT2_I32_I16: CLAMPED(dot(A, B, 16, 3) + SIGNED(C), INT32_MIN, INT32_MAX);
    case AMD_V_DOT8_U32_U4: CLAMPED(dot(A, B, 4, 0) + C, 0, UINT32_MAX);
    case AMD_V_DOT4_I32_IU8: CLAMPED(dot(A, B, 8, signs) + SIGNED(C), INT32_MIN, INT32_MAX);
    case AMD_V_DOT8_I32_IU4: CLAMPED(dot(A, B, 4, signs) + SIGNED(C), INT32_MIN, INT32_MAX);

    case AMD_V_MIN_U32: case AMD_V_MIN_U16: WORDS(min_u32(A, B));
    case AMD_V_MAX_U32: case AMD_V_MAX_U16: WORDS(max_u32(A, B));
    case AMD_V_MIN_I32: WORDS(least(SIGNED(A), SIGNED(B)));
    case AMD_V_MAX_I32: WORDS(greatest(SIGNED(A), SIGNED(B)));
    case AMD_V_MIN_I16: WORDS(least(SHORT(A), SHORT(B)));
    case AMD_V_MAX_I16: WORDS(greatest(SHORT(A), SHORT(B)));
    case AMD_V_MIN3_U32: case AMD_V_MIN3_U16: WORDS(min_u32(min_u32(A, B), C));
    case AMD_V_MAX3_U32: case AMD_V_MAX3_U16: WORDS(max_u32(max_u32(A, B), C));
    case AMD_V_MED3_U32: case AMD_V_MED3_U16: WORDS(median(A, B, C));
    case AMD_V_MIN3_I32: WORDS(least(least(SIGNED(A), SIGNED(B)), SIGNED(C)));
    case AMD_V_MAX3_I32: WORDS(greatest(greatest(SIGNED(A), SIGNED(B)), SIGNED(C)));
    case AMD_V_MED3_I32: WORDS(median(SIGNED(A), SIGNED(B), SIGNED(C)));
    case AMD_V_MIN3_I16: WORDS(least(least(SHORT(A), SHORT(B)), SHORT(C)));
    case AMD_V_MAX3_I16: WORDS(greatest(greatest(SHORT(A), SHORT(B)), SHORT(C)));
    case AMD_V_MED3_I16: WORDS(median(SHORT(A), SHORT(B), SHORT(C)));
    case AMD_V_MAXMIN_U32: WORDS(min_u32(max_u32(A, B), C));
    case AMD_V_MINMAX_U32: WORDS(max_u32(min_u32(A, B), C));
    case AMD_V_MAXMIN_I32: WORDS(least(greatest(SIGNED(A), SIGNED(B)), SIGNED(C)));
    case AMD_V_MINMAX_I32: WORDS(greatest(least(SIGNED(A), SIGNED(B)), SIGNED(C)));

    case AMD_V_NOT_B32: case AMD_V_NOT_B16: WORDS(~A);
    case AMD_V_AND_B32: case AMD_V_AND_B16: WORDS(A & B);
    case AMD_V_OR_B32: case AMD_V_OR_B16: WORDS(A | B);
    case AMD_V_XOR_B32: case AMD_V_XOR_B16: WORDS(A ^ B);
    case AMD_V_XNOR_B32: WORDS(~(A ^ B));
    case AMD_V_AND_OR_B32: WORDS((A & B) | C);
    case AMD_V_OR3_B32: WORDS(A | B | C);
    case AMD_V_XOR3_B32: WORDS(A ^ B ^ C);
    case AMD_V_LSHL_OR_B32: WORDS(A << B % 32 | C);
    case AMD_V_LSHLREV_B32: WORDS(B << A % 32);
    case AMD_V_LSHRREV_B32: WORDS(B >> A % 32);
    case AMD_V_ASHRREV_I32: WORDS((int32_t)B >> A % 32);
    case AMD_V_LSHLREV_B16: WORDS(B << A % 16);
    case AMD_V_LSHRREV_B16: WORDS(B >> A % 16);
    case AMD_V_ASHRREV_I16: WORDS(SHORT(B) >> A % 16);
    case AMD_V_LSHLREV_B64: WIDE(SOURCE(uint64_t, 1) << A % 64);
    case AMD_V_LSHRREV_B64: WIDE(SOURCE(uint64_t, 1) >> A % 64);
    case AMD_V_ASHRREV_I64: WIDE(SOURCE(int64_t, 1) >> A % 64);
    case AMD_V_BFREV_B32: WORDS(reverse_bits(A, 32));
    case AMD_V_CLZ_I32_U32: WORDS(leading_zeros(A, 32));
    case AMD_V_CTZ_I32_B32: WORDS(trailing_zeros(A));
    case AMD_V_CLS_I32: WORDS(leading_signs(A, 32));
    case AMD_V_BCNT_U32_B32: WORDS(count_bits(A) + B);
    case AMD_V_BFM_B32: WORDS(low_mask(A % 32) << B % 32);
    case AMD_V_BFE_U32: WORDS(A >> B % 32 & low_mask(C % 32));
    case AMD_V_BFE_I32: WORDS(signed_field(SIGNED(A), B % 32, C % 32));
    case AMD_V_BFI_B32: WORDS((A & B) | (~A & C));
    case AMD_V_ALIGNBIT_B32: WORDS(join(A, B) >> C % 32);
    case AMD_V_ALIGNBYTE_B32: WORDS(join(A, B) >> C % 4 * 8);
    case AMD_V_PERM_B32: WORDS(permute_bytes(join(A, B), C));

    case AMD_V_CVT_U32_U16: WORDS(A);
    case AMD_V_CVT_I32_I16: WORDS(SHORT(A));
    case AMD_V_CVT_PK_U16_U32: WORDS(pack_saturated(A, B, 16, 0));
    case AMD_V_CVT_PK_I16_I32: WORDS(pack_saturated(SIGNED(A), SIGNED(B), 16, INT16_MIN));
    case AMD_V_SAT_PK_U8_I16: WORDS(pack_saturated(SHORT(A), SHORT(A >> 16), 8, 0));
    default: wave_fail(lanes->wave, "the simulator does not model this opcode");
    }
    // clang-format on
}
