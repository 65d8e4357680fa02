/* Extension, truncation, and the halves of a value. Work moves to the narrowest size that holds it,
 * since the hardware computes 64 bits as two words. */
#include "ir/rules/match.h"

static IrRef low_word(const Match *m, IrRef x)
{
    return ir_resize(m->b, x, 32, false);
}

static IrRef high_half(const Match *m, IrRef x)
{
    return ir_op1(m->b, IR_HIGH_HALF, x);
}

/* After legalisation, 64 bits are only joined from words and split into them. */
static IrRef resize_if_legal(const Match *m, IrRef x, bool is_signed)
{
    unsigned from = ir_bits(m->b, x);
    bool legal = from == m->bits || (m->bits < 64 && (from < 64 || m->bits == 32));
    return legal || !is_legalised(m) ? ir_resize(m->b, x, m->bits, is_signed) : 0;
}

/* ---- Chains ---- */

/* zext(zext(x)), sext(zext(x)), trunc(zext(x)), trunc(trunc(x))  ->  one conversion, or none */
static IrRef conversion_chain(const Match *m)
{
    IrOp inner = m->first->op;
    bool merges = inner == m->op || inner == IR_ZEXT || (inner == IR_SEXT && m->op == IR_TRUNC);
    return merges ? resize_if_legal(m, m->first->src[0], inner == IR_SEXT) : 0;
}

/* zext(trunc(x))  ->  x, where x fits        sext(x)  ->  zext(x), where x is not negative */
static IrRef known_extension(const Match *m)
{
    bool is_signed = m->op == IR_SEXT;
    if (m->first->op == IR_TRUNC) {
        IrRef wide = m->first->src[0];
        unsigned dropped = ir_bits(m->b, wide) - m->first->bits;
        if (is_signed ? rule_sign_bits(m, wide) > dropped
                      : !(bounds_of(m, wide).max >> m->first->bits))
            return resize_if_legal(m, wide, is_signed);
    }
    return is_signed && is_non_negative(m, m->x) ? resize_if_legal(m, m->x, false) : 0;
}

/* trunc(join(x, y))  ->  x        high_half(join(x, y))  ->  y        high_half(zext(x))  ->  0 */
static IrRef split_join(const Match *m)
{
    const IrInstr *whole = m->first;
    if (whole->op == IR_JOIN)
        return ir_resize(m->b, whole->src[m->op == IR_HIGH_HALF], m->bits, false);
    if (m->op != IR_HIGH_HALF)
        return 0;
    if (!(bounds_of(m, m->x).max >> m->bits))
        return constant(m, 0);
    if (whole->op != IR_SEXT || m->bits != 32)
        return 0;
    return ir_op_constant(m->b, IR_ISHR, ir_resize(m->b, whole->src[0], 32, true), 31);
}

/* join(trunc(x), high_half(x))  ->  x        join(x, 0)  ->  zext(x) */
static IrRef join_split(const Match *m)
{
    if (m->first->op == IR_TRUNC && m->second->op == IR_HIGH_HALF &&
        m->first->src[0] == m->second->src[0])
        return m->first->src[0];
    return m->second->op == IR_CONSTANT && !m->c ? resize_if_legal(m, m->x, false) : 0;
}

/* zext(x) | zext(y) << 16  ->  join(x, y) */
IrRef rule_join_halves(const Match *m, const IrInstr *shift, IrRef other)
{
    unsigned half = m->bits / 2;
    if (!is_by_constant(shift, IR_SHL) || half < 16 || count_of(m, shift) != half)
        return 0;
    const IrInstr *low = producer(m->b, other);
    if (low->op != IR_ZEXT || ir_bits(m->b, low->src[0]) != half)
        return 0;
    return ir_op2(m->b, IR_JOIN, low->src[0], ir_resize(m->b, shift->src[0], half, false));
}

/* ---- Narrowing ---- */

static bool low_bits_stand_alone(IrOp op)
{
    return op == IR_IADD || op == IR_ISUB || op == IR_IMUL || (op >= IR_AND && op <= IR_XOR);
}

static bool truncates_for_free(const Match *m, IrRef ref)
{
    const IrInstr *def = producer(m->b, ref);
    return ir_is_constant(ref) || (is_extension(def) && ir_bits(m->b, def->src[0]) == m->bits);
}

/* trunc(x + y)  ->  trunc(x) + trunc(y): always from 64 bits, and else where extensions go */
static IrRef narrow_result(const Match *m)
{
    IrBuilder *b = m->b;
    const IrInstr *wide = m->first;
    if (!has_one_use(wide) || is_legalised(m))
        return 0;
    unsigned bits = wide->bits == 64 ? 32 : m->bits;
    IrRef x = wide->src[0];
    IrRef y = wide->src[1];
    IrRef narrow = 0;
    if (low_bits_stand_alone(wide->op) &&
        (bits == 32 || (truncates_for_free(m, x) && truncates_for_free(m, y))))
        narrow = ir_op2(b, wide->op, ir_resize(b, x, bits, false), ir_resize(b, y, bits, false));
    else if (bits == 32 && is_by_constant(wide, IR_SHL) && count_of(m, wide) < 32)
        narrow = ir_op2(b, IR_SHL, low_word(m, x), y);
    else if (bits == 32 && wide->op == IR_SELECT)
        narrow = ir_select(b, x, low_word(m, y), low_word(m, wide->src[2]));
    return narrow ? ir_resize(b, narrow, m->bits, false) : 0;
}

/* zext(x) / zext(y)  ->  zext(x / y), from 64 bits; so too compares, minima and maxima */
IrRef rule_narrow_sources(const Match *m)
{
    if (ir_bits(m->b, m->x) != 64)
        return 0;
    IrOp op = m->op;
    bool is_unsigned = op == IR_UDIV || op == IR_UREM || op == IR_UMIN || op == IR_UMAX ||
                       op == IR_ULT || op == IR_UGE || op == IR_IEQ || op == IR_INE;
    bool zero_extended = is_unsigned && !((bounds_of(m, m->x).max | bounds_of(m, m->y).max) >> 32);
    /* The least word divided by -1 needs 33 bits. Sign extension keeps the unsigned order too. */
    bool sign_extended =
        !ir_op_is(op, IR_IS_COSTLY) && rule_sign_bits(m, m->x) > 32 && rule_sign_bits(m, m->y) > 32;
    if (!zero_extended && !sign_extended)
        return 0;
    IrRef narrow = ir_op2(m->b, op, low_word(m, m->x), low_word(m, m->y));
    return m->bits == 1 ? narrow : ir_resize(m->b, narrow, 64, !zero_extended);
}

/* ---- 64 bits as two words ---- */

static bool has_trivial_half(const Match *m, IrRef ref)
{
    const IrInstr *def = producer(m->b, ref);
    if (def->op == IR_JOIN)
        return ir_is_value(m->b, def->src[0], 0);
    if (!ir_is_constant(ref))
        return def->op == IR_ZEXT;
    return (uint32_t)(def->constant + 1) <= 1 || (uint32_t)((def->constant >> 32) + 1) <= 1;
}

/* x & 0xffffffff0000000f  ->  join(trunc(x) & 15, high_half(x))
 * x << 40  ->  join(0, trunc(x) << 8)        x >> 40  ->  zext(high_half(x) >> 8) */
IrRef rule_split_halves(const Match *m)
{
    IrBuilder *b = m->b;
    if (m->op >= IR_AND && m->op <= IR_XOR) {
        if (!has_trivial_half(m, m->x) && !has_trivial_half(m, m->y))
            return 0;
        IrRef low = ir_op2(b, m->op, low_word(m, m->x), low_word(m, m->y));
        return ir_op2(b, IR_JOIN, low, ir_op2(b, m->op, high_half(m, m->x), high_half(m, m->y)));
    }
    if (!(m->c & 32))
        return 0;
    IrRef half = m->op == IR_SHL ? low_word(m, m->x) : high_half(m, m->x);
    IrRef shifted = ir_op_constant(b, m->op, half, m->c & 31);
    return m->op == IR_SHL ? ir_op2(b, IR_JOIN, ir_word(b, 0), shifted)
                           : ir_resize(b, shifted, 64, m->op == IR_ISHR);
}

/* high_half(zext(x) * zext(y))  ->  umul_high(x, y); so too with signs */
static IrRef high_product(const Match *m)
{
    const IrInstr *product = m->first;
    if (product->op != IR_IMUL || m->bits != 32 || is_legalised(m))
        return 0;
    IrRef x = product->src[0];
    IrRef y = product->src[1];
    bool is_unsigned = !((bounds_of(m, x).max | bounds_of(m, y).max) >> 32);
    if (!is_unsigned && min_u32(rule_sign_bits(m, x), rule_sign_bits(m, y)) <= 32)
        return 0;
    return ir_op2(m->b, is_unsigned ? IR_UMUL_HIGH : IR_IMUL_HIGH, low_word(m, x), low_word(m, y));
}

/* ---- Tables ---- */

IrRef rules_extend(const Match *m)
{
    RULE(m, CONVERSION_CHAIN, conversion_chain(m));
    RULE(m, KNOWN_EXTENSION, known_extension(m));
    RULE(m, FIELD_CHAIN, rule_field_chain(m));
    return 0;
}

IrRef rules_truncate(const Match *m)
{
    RULE(m, CONVERSION_CHAIN, conversion_chain(m));
    RULE(m, SPLIT_JOIN, split_join(m));
    RULE(m, CLAMP_I64_TO_I16, rule_clamp_i64_to_i16(m));
    RULE(m, SELECT_HALF, rule_select_half(m));
    RULE(m, NARROW_RESULT, narrow_result(m));
    return 0;
}

IrRef rules_high_half(const Match *m)
{
    RULE(m, SPLIT_JOIN, split_join(m));
    RULE(m, SELECT_HALF, rule_select_half(m));
    RULE(m, HIGH_PRODUCT, high_product(m));
    return 0;
}

IrRef rules_join(const Match *m)
{
    RULE(m, SPLIT_JOIN, join_split(m));
    RULE(m, REUNITE, rule_reunite(m));
    RULE(m, JOIN_LOGIC, rule_join_logic(m));
    RULE(m, SATURATING_TRUNCATION, rule_saturating_truncation(m));
    return 0;
}
