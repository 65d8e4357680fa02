/* Unpacking and rounding in integer code, and the conversions that are little more than that. */
#include "opt/legalise/real.h"

/* Of the top word, or the only one. */
typedef struct {
    unsigned bits, fraction_bits;
    uint32_t bias, infinity;
} Format;

static Format format_of(unsigned bits)
{
    unsigned fraction_bits = bits == 64 ? DOUBLE_FRACTION_BITS : bits == 32 ? 23 : 10;
    uint32_t exponents = (uint32_t)low_mask(min_u32(bits, 32) - 1 - fraction_bits);
    return (Format){bits, fraction_bits, exponents / 2, exponents << fraction_bits};
}

/* ---- Unpacking ---- */

/* Of a magnitude. */
static Words flush(IrBuilder *b, Words x, Format format)
{
    if (!(b->shader->float_mode.flush_denormals & format.bits))
        return x;
    IrRef is_tiny = ir_op_constant(b, IR_ULT, top_word(x), 1U << format.fraction_bits);
    return words_select(b, is_tiny, words_from(b, ir_word(b, 0), x.count), x);
}

static Words magnitude_of(IrBuilder *b, Words x)
{
    x.at[x.count - 1] = ir_op_constant(b, IR_AND, top_word(x), ~SIGN_BIT);
    return x;
}

static Words with_sign(IrBuilder *b, Words magnitude, IrRef sign, Format format)
{
    IrRef bit = ir_op_constant(b, IR_AND, sign, SIGN_BIT);
    bit = format.bits == 16 ? ir_op_constant(b, IR_USHR, bit, 16) : bit;
    magnitude.at[magnitude.count - 1] = ir_op2(b, IR_OR, top_word(magnitude), bit);
    return magnitude;
}

Words real_bits(IrBuilder *b, IrRef x)
{
    Format format = format_of(ir_bits(b, x));
    Words words = words_of(b, x);
    if (!(b->shader->float_mode.flush_denormals & format.bits))
        return words;
    return with_sign(b, flush(b, magnitude_of(b, words), format), top_word(words), format);
}

IrRef real_summary(IrBuilder *b, Words bits)
{
    return words_keep_top(b, magnitude_of(b, bits), 1).at[0];
}

Real real_unpack(IrBuilder *b, IrRef x, unsigned headroom)
{
    Format format = format_of(ir_bits(b, x));
    Words bits = real_bits(b, x);
    Real real = {.sign = top_word(bits), .summary = real_summary(b, bits)};
    real.mantissa = magnitude_of(b, bits);
    IrRef *top = &real.mantissa.at[bits.count - 1];
    IrRef exponent = ir_op_constant(b, IR_USHR, *top, format.fraction_bits);
    real.exponent = ir_op_constant(b, IR_IADD, ir_op_constant(b, IR_UMAX, exponent, 1), headroom);
    /* With the hidden bit set, only a denormal would grow. */
    uint32_t hidden = 1U << format.fraction_bits;
    IrRef fraction = ir_op_constant(b, IR_AND, real.sign, hidden - 1);
    *top = ir_op2(b, IR_UMIN, *top, ir_op_constant(b, IR_OR, fraction, hidden));
    IrRef count = ir_word(b, 31 - format.fraction_bits - headroom);
    real.mantissa = words_shift_left(b, real.mantissa, count);
    return real;
}

Real real_shift_up(IrBuilder *b, Real x, IrRef count)
{
    x.mantissa = words_shift_left(b, x.mantissa, count);
    x.exponent = ir_op2(b, IR_ISUB, x.exponent, count);
    return x;
}

Real real_unpack_normal(IrBuilder *b, IrRef x)
{
    Real real = real_unpack(b, x, 0);
    IrRef zeros = words_leading_zeros(b, real.mantissa);
    return real_shift_up(b, real, ir_op_constant(b, IR_UMIN, zeros, REAL_DEPTH));
}

/* ---- Rounding ---- */

Real real_normalise(IrBuilder *b, Real x)
{
    IrRef room = ir_op_constant(b, IR_ISUB, x.exponent, 1);
    return real_shift_up(b, x, ir_op2(b, IR_UMIN, room, words_leading_zeros(b, x.mantissa)));
}

Real real_denormalise(IrBuilder *b, Real x)
{
    IrRef least = ir_op_constant(b, IR_IMAX, x.exponent, 1);
    IrRef count = ir_op2(b, IR_ISUB, least, x.exponent);
    count = ir_op_constant(b, IR_UMIN, count, 32 * x.mantissa.count - 1);
    x.mantissa = words_shift_right(b, x.mantissa, count, SHIFT_STICKY);
    x.exponent = least;
    return x;
}

/* The hidden bit adds the last 1 to the exponent, and so does a mantissa that rounds up to 2. */
static Words round_magnitude(IrBuilder *b, Real x, Format format, bool truncates)
{
    unsigned extra = 31 - format.fraction_bits;
    Words all = words_keep_top(b, x.mantissa, divide_up(format.bits, 32));
    Words kept = words_shift_right(b, all, ir_word(b, extra), SHIFT_UNSIGNED);
    if (!truncates) {
        IrRef rest = ir_op_constant(b, IR_AND, all.at[0], low_mask(extra));
        rest = ir_op2(b, IR_OR, rest, ir_op_constant(b, IR_AND, kept.at[0], 1));
        IrRef up = ir_op2(b, IR_ULT, ir_word(b, 1U << (extra - 1)), rest);
        kept = words_add(b, kept, words_from(b, one_if(b, up), kept.count));
    }
    IrRef field = ir_op_constant(b, IR_ISUB, x.exponent, 1);
    field = ir_op_constant(b, IR_SHL, field, format.fraction_bits);
    kept.at[kept.count - 1] = ir_op2(b, IR_IADD, top_word(kept), field);
    return kept;
}

static Words pack(IrBuilder *b, Real x, Format format, bool truncates)
{
    x.exponent = ir_op_constant(b, IR_UMIN, x.exponent, 2 * format.bias + 1);
    Words number = flush(b, round_magnitude(b, x, format, truncates), format);
    IrRef overflows = ir_op_constant(b, IR_UGE, top_word(number), format.infinity);
    IrRef is_special = ir_op_constant(b, IR_UGE, x.summary, format.infinity);
    if (truncates) {
        Words largest = words_from(b, ir_word(b, UINT32_MAX), number.count);
        largest.at[number.count - 1] = ir_word(b, format.infinity - 1);
        number = words_select(b, overflows, largest, number);
    } else {
        is_special = ir_op2(b, IR_OR, is_special, overflows);
    }
    Words special = words_from(b, ir_word(b, 0), number.count);
    special.at[number.count - 1] = ir_op_constant(b, IR_UMAX, x.summary, format.infinity);
    return with_sign(b, words_select(b, is_special, special, number), x.sign, format);
}

static bool mode_truncates(const IrBuilder *b, unsigned bits)
{
    return b->shader->float_mode.round_toward_zero & bits;
}

IrRef real_pack(IrBuilder *b, Real x)
{
    return words_join(b, pack(b, x, format_of(64), mode_truncates(b, 64)));
}

/* ---- Conversions ---- */

static IrRef integer_to_double(IrBuilder *b, IrRef integer, bool is_signed)
{
    Words x = words_of(b, ir_resize(b, integer, max_u32(ir_bits(b, integer), 32), is_signed));
    Real real = {.sign = is_signed ? top_word(x) : ir_word(b, 0), .mantissa = x};
    real.exponent = ir_word(b, DOUBLE_BIAS + 32 * x.count - 1);
    if (is_signed)
        real.mantissa = words_negate_if(b, x, sign_mask(b, real.sign));
    Format format = format_of(64);
    Words number = round_magnitude(b, real_normalise(b, real), format, mode_truncates(b, 64));
    return words_join(b, with_sign(b, number, real.sign, format));
}

static IrRef float_to_integer(IrBuilder *b, IrRef x, unsigned to, bool is_signed)
{
    uint32_t bias = format_of(ir_bits(b, x)).bias;
    Real real = real_unpack(b, x, 0);
    Words whole =
        to == 64 ? words_keep_top(b, real.mantissa, 2) : words_from(b, top_word(real.mantissa), 1);
    IrRef count = ir_op2(b, IR_ISUB, ir_word(b, bias + 32 * whole.count - 1), real.exponent);
    whole = words_shift_right(b, whole, count, SHIFT_UNSIGNED);
    IrRef below_one = ir_op_constant(b, IR_ULT, real.exponent, bias);
    whole = words_select(b, below_one, words_from(b, ir_word(b, 0), whole.count), whole);
    if (is_signed)
        whole = words_negate_if(b, whole, sign_mask(b, real.sign));
    return ir_resize(b, words_join(b, whole), to, false);
}

static IrRef convert_summary(IrBuilder *b, IrRef summary, Format from, Format to)
{
    IrRef nan = ir_word(b, to.infinity | 1U << (to.fraction_bits - 1));
    IrRef is_infinite = ir_op_constant(b, IR_IEQ, summary, from.infinity);
    IrRef special = ir_select(b, is_infinite, ir_word(b, to.infinity), nan);
    return ir_select(b, ir_op_constant(b, IR_UGE, summary, from.infinity), special, ir_word(b, 0));
}

/* A double's denormal is far too small to matter to a narrower float. */
static IrRef float_to_float(IrBuilder *b, IrRef x, Format to, bool truncates)
{
    Format from = format_of(ir_bits(b, x));
    Real real = to.bits == 64 ? real_unpack_normal(b, x) : real_unpack(b, x, 0);
    real.summary = convert_summary(b, real.summary, from, to);
    real.exponent = ir_op_constant(b, IR_IADD, real.exponent, to.bias - from.bias);
    if (to.bits == 64) {
        real.exponent = ir_op_constant(b, IR_IMAX, real.exponent, 1);
    } else {
        real.mantissa = words_keep_top(b, real.mantissa, 1);
        real = real_denormalise(b, real);
    }
    return ir_resize(b, words_join(b, pack(b, real, to, truncates)), to.bits, false);
}

IrRef lower_wide_conversion(IrBuilder *b, const IrInstr *instr)
{
    IrOp op = instr->op;
    IrRef x = instr->src[0];
    if (op == IR_U2F || op == IR_I2F)
        return integer_to_double(b, x, op == IR_I2F);
    if (ir_bits(b, x) == 16)
        x = ir_convert(b, IR_F2F, 32, x);
    if (op == IR_F2U || op == IR_F2I)
        return float_to_integer(b, x, instr->bits, op == IR_F2I);
    bool truncates = op == IR_F2F_RTZ || (op == IR_F2F && mode_truncates(b, instr->bits));
    return float_to_float(b, x, format_of(instr->bits), truncates && instr->bits < 64);
}
