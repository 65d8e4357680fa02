/* Division and roots of doubles. The hardware only estimates them, to about single precision, so
 * Newton's method brings them to the last bit or so. */
#include "amd/select/selector.h"

#include "base/float.h"

/* Bits of v_cmp_class. */
enum { NEGATIVE_ZERO = 1 << 5, POSITIVE_ZERO = 1 << 6, POSITIVE_INFINITY = 1 << 9 };

static Source number(double value)
{
    return constant(float_from_double(value, 64, ROUND_NEAREST_EVEN));
}

static Source multiply(Selector *s, Source a, Source b)
{
    return alu2(s, AMD_V_MUL_F64, a, b);
}

static Source multiply_add(Selector *s, Source a, Source b, Source c)
{
    return alu3(s, AMD_V_FMA_F64, a, b, c);
}

/* c - a * b */
static Source residue(Selector *s, Source a, Source b, Source c)
{
    a.neg = !a.neg;
    return multiply_add(s, a, b, c);
}

/* v_div_scale moves both terms away from overflow and denormals; the last two steps undo that, and
 * put in the results for zeros, infinities and NaNs. */
static Source divide(Selector *s, Source dividend, Source divisor)
{
    /* v_div_scale tells its roles apart by which sources are equal, so each is in one place. */
    Unit terms[4] = {dividend.lo, dividend.hi, divisor.lo, divisor.hi};
    gather(s, MIR_VECTOR, terms, 4);
    dividend = from_units(terms, 2);
    divisor = from_units(terms + 2, 2);

    Source scaled_divisor = alu3(s, AMD_V_DIV_SCALE_F64, divisor, divisor, dividend);
    Source inverse = alu1(s, AMD_V_RCP_F64, scaled_divisor);
    for (unsigned step = 0; step < 2; step++)
        inverse = multiply_add(s, inverse, residue(s, scaled_divisor, inverse, number(1)), inverse);
    Source was_scaled;
    Source scaled_dividend =
        alu_with(s, AMD_V_DIV_SCALE_F64, (Source[]){dividend, divisor, dividend},
                 &(AluOptions){.carry = &was_scaled});
    Source quotient = multiply(s, scaled_dividend, inverse);
    Source remainder = residue(s, scaled_divisor, quotient, scaled_dividend);
    quotient = alu_with(s, AMD_V_DIV_FMAS_F64, (Source[]){remainder, inverse, quotient},
                        &(AluOptions){.implied = &was_scaled});
    return alu3(s, AMD_V_DIV_FIXUP_F64, quotient, divisor, dividend);
}

/* Takes an even power of two out first. The estimates of the root and of half its inverse then
 * improve together. */
static Source take_root(Selector *s, Source value, bool inverted)
{
    Source half_exponent =
        alu2(s, AMD_V_ASHRREV_I32, constant(1), alu1(s, AMD_V_FREXP_EXP_I32_F64, value));
    Source scaled =
        alu2(s, AMD_V_LDEXP_F64, value, alu2(s, AMD_V_MUL_I32_I24, constant(-2U), half_exponent));
    Source estimate = alu1(s, AMD_V_RSQ_F64, scaled);
    Source root = multiply(s, scaled, estimate);
    Source half_inverse = multiply(s, number(0.5), estimate);
    for (unsigned step = 0; step < 2; step++) {
        Source error = residue(s, half_inverse, root, number(0.5));
        root = multiply_add(s, root, error, root);
        half_inverse = multiply_add(s, half_inverse, error, half_inverse);
    }
    root = multiply_add(s, residue(s, root, root, scaled), half_inverse, root);
    Source exponent =
        inverted ? alu2(s, AMD_V_SUB_NC_U32, constant(1), half_exponent) : half_exponent;
    Source result = alu2(s, AMD_V_LDEXP_F64, inverted ? half_inverse : root, exponent);

    Source special = inverted ? estimate : scaled;
    Source is_special = alu2(s, AMD_V_CMP_CLASS_F64, scaled,
                             constant(NEGATIVE_ZERO | POSITIVE_ZERO | POSITIVE_INFINITY));
    result.lo =
        alu3(s, AMD_V_CNDMASK_B32, from_unit(result.lo), from_unit(special.lo), is_special).lo;
    result.hi =
        alu3(s, AMD_V_CNDMASK_B32, from_unit(result.hi), from_unit(special.hi), is_special).lo;
    return result;
}

Source select_double(Selector *s, const IrInstr *instr)
{
    Source first = get(s, instr->src[0]);
    switch (instr->op) {
    case IR_FDIV: return divide(s, first, get(s, instr->src[1]));
    case IR_FRCP: return divide(s, number(1), first);
    default: return take_root(s, first, instr->op == IR_FRSQ);
    }
}
