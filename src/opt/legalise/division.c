/* Integer division, through a floating-point reciprocal that errs on the low side. The quotient is
 * then never too large, the remainder never wraps, and a step or two of correction finishes it. */
#include "opt/legalise/words.h"

#include "ir/known.h"

typedef struct {
    IrRef quotient, remainder;
} Division;

static Division with_remainder(IrBuilder *b, IrRef quotient, IrRef dividend, IrRef divisor)
{
    return (Division){quotient,
                      ir_op2(b, IR_ISUB, dividend, ir_op2(b, IR_IMUL, quotient, divisor))};
}

static Division correct(IrBuilder *b, Division d, IrRef divisor)
{
    unsigned bits = ir_bits(b, divisor);
    IrRef short_by_one = ir_op2(b, IR_UGE, d.remainder, divisor);
    IrRef step = one_if(b, short_by_one);
    IrRef less = ir_op2(b, IR_ISUB, d.remainder, divisor);
    d.quotient = ir_op2(b, IR_IADD, d.quotient, ir_resize(b, step, bits, false));
    /* If the divisor did not fit, the subtraction wrapped to something larger. */
    d.remainder = bits == 32 ? ir_op2(b, IR_UMIN, less, d.remainder)
                             : ir_select(b, short_by_one, less, d.remainder);
    return d;
}

/* `scale` / divisor, made a little smaller than all the roundings could make it larger. */
static IrRef low_reciprocal(IrBuilder *b, IrRef divisor, unsigned bits, double scale, double margin)
{
    IrRef inverse = ir_op1(b, IR_FRCP, ir_convert(b, IR_U2F, bits, divisor));
    return ir_op2(b, IR_FMUL, inverse, ir_float(b, bits, scale * (1 - margin)));
}

static IrRef estimate(IrBuilder *b, IrRef dividend, IrRef inverse, unsigned bits)
{
    IrRef real = ir_convert(b, IR_U2F, ir_bits(b, inverse), dividend);
    return ir_convert(b, IR_F2U, bits, ir_op2(b, IR_FMUL, real, inverse));
}

static Division divide_32(IrBuilder *b, IrRef dividend, IrRef divisor)
{
    /* The estimate is within a part in 2^19, and so short by one at most below that. */
    if (ir_known(b, dividend).max < 1U << 19) {
        IrRef quotient = estimate(b, dividend, low_reciprocal(b, divisor, 32, 1, 0x1p-21), 32);
        return correct(b, with_remainder(b, quotient, dividend, divisor), divisor);
    }
    /* 2^32 / divisor, and one step of Newton's method on it in integers. */
    IrRef inverse = ir_convert(b, IR_F2U, 32, low_reciprocal(b, divisor, 32, 0x1p32, 0x1p-21));
    IrRef error = ir_op2(b, IR_IMUL, integer_negate(b, divisor), inverse);
    inverse = ir_op2(b, IR_IADD, inverse, ir_op2(b, IR_UMUL_HIGH, inverse, error));
    Division d = with_remainder(b, ir_op2(b, IR_UMUL_HIGH, dividend, inverse), dividend, divisor);
    return correct(b, correct(b, d, divisor), divisor);
}

/* The first estimate has 47 good bits; the second divides what that leaves. */
static Division divide_64(IrBuilder *b, IrRef dividend, IrRef divisor)
{
    IrRef inverse = low_reciprocal(b, divisor, 64, 1, 0x1p-48);
    Division first = with_remainder(b, estimate(b, dividend, inverse, 64), dividend, divisor);
    IrRef rest = ir_resize(b, estimate(b, first.remainder, inverse, 32), 64, false);
    Division d = with_remainder(b, rest, first.remainder, divisor);
    d.quotient = ir_op2(b, IR_IADD, first.quotient, d.quotient);
    return correct(b, d, divisor);
}

/* Without doubles. Each step leaves a 2^29th of the quotient, and 1 more, to the next. */
static Division divide_64_in_words(IrBuilder *b, IrRef dividend, IrRef divisor)
{
    enum { STEPS = 3 };
    Words y = words_of(b, divisor);
    IrRef zeros = ir_op_constant(b, IR_AND, words_leading_zeros(b, y), 63);
    Words inverse = two_words(ir_word(b, 0), words_reciprocal(b, words_shift_left(b, y, zeros)));
    IrRef back = ir_op_constant(b, IR_XOR, zeros, 63);
    Division d = {ir_constant(b, 64, 0), dividend};
    for (unsigned step = 1; step <= STEPS; step++) {
        Words part = words_multiply(b, IR_UMUL_HIGH, words_of(b, d.remainder), inverse);
        part = words_shift_right(b, part, back, SHIFT_UNSIGNED);
        part.at[1] = step == STEPS ? ir_word(b, 0) : part.at[1];
        Division next = with_remainder(b, words_join(b, part), d.remainder, divisor);
        d = (Division){ir_op2(b, IR_IADD, d.quotient, next.quotient), next.remainder};
    }
    return correct(b, d, divisor);
}

IrRef lower_division(IrBuilder *b, const IrInstr *instr)
{
    bool is_signed = instr->op == IR_IDIV || instr->op == IR_IREM;
    bool wants_quotient = instr->op == IR_UDIV || instr->op == IR_IDIV;
    IrRef x = is_signed ? ir_op1(b, IR_IABS, instr->src[0]) : instr->src[0];
    IrRef y = is_signed ? ir_op1(b, IR_IABS, instr->src[1]) : instr->src[1];
    Division d = instr->bits == 32                ? divide_32(b, x, y)
                 : b->shader->target->has_doubles ? divide_64(b, x, y)
                                                  : divide_64_in_words(b, x, y);
    IrRef result = wants_quotient ? d.quotient : d.remainder;
    if (!is_signed)
        return result;
    IrRef signs = wants_quotient ? ir_op2(b, IR_XOR, instr->src[0], instr->src[1]) : instr->src[0];
    IrRef negative = ir_op_constant(b, IR_ISHR, signs, instr->bits - 1U);
    return ir_op2(b, IR_ISUB, ir_op2(b, IR_XOR, result, negative), negative);
}
