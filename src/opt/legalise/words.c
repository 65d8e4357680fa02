/* Arithmetic on several words, and with it the 64-bit operations that AMD has and Intel lacks. */
#include "opt/legalise/words.h"

#include "ir/known.h"

Words words_of(IrBuilder *b, IrRef x)
{
    const IrInstr *def = ir_def(b, x);
    if (def->bits == 32)
        return (Words){{x}, 1};
    if (def->op == IR_JOIN && def->components == 1)
        return two_words(def->src[0], def->src[1]);
    IrRef low = low_word(b, x);
    return two_words(low, high_word(b, x));
}

IrRef words_join(IrBuilder *b, Words x)
{
    return x.count == 1 ? x.at[0] : ir_op2(b, IR_JOIN, x.at[0], x.at[1]);
}

Words words_from(IrBuilder *b, IrRef low, unsigned count)
{
    IrRef zero = ir_word(b, 0);
    return (Words){{low, zero, zero, zero}, count};
}

Words words_select(IrBuilder *b, IrRef condition, Words chosen, Words other)
{
    for (unsigned i = 0; i < chosen.count; i++)
        chosen.at[i] = ir_select(b, condition, chosen.at[i], other.at[i]);
    return chosen;
}

Words words_apply(IrBuilder *b, IrOp op, Words x, IrRef word)
{
    for (unsigned i = 0; i < x.count; i++)
        x.at[i] = ir_op2(b, op, x.at[i], word);
    return x;
}

/* ---- Sums and products ---- */

/* `*carry` is a boolean, or 0 while there can be none. A NULL `carry` asks for none. */
static IrRef add_word(IrBuilder *b, IrRef x, IrRef y, IrRef *carry)
{
    IrRef sum = ir_is_value(b, y, 0) ? x : ir_op2(b, IR_IADD, x, y);
    if (carry && (uint64_t)ir_known(b, x).max + ir_known(b, y).max > UINT32_MAX) {
        /* Beside a constant the sum has no part in the test, and may be made where it is wanted. */
        IrRef wrapped = ir_is_constant(y) ? ir_op_constant(b, IR_UGE, x, -ir_value(b, y))
                                          : ir_op2(b, IR_ULT, sum, y);
        *carry = *carry ? ir_op2(b, IR_OR, *carry, wrapped) : wrapped;
    }
    return sum;
}

Words words_add(IrBuilder *b, Words x, Words y)
{
    IrRef carry = 0;
    for (unsigned i = 0; i < x.count; i++) {
        IrRef incoming = carry;
        IrRef *outgoing = i + 1 < x.count ? &carry : NULL;
        carry = 0;
        x.at[i] = add_word(b, x.at[i], y.at[i], outgoing);
        if (incoming)
            x.at[i] = add_word(b, one_if(b, incoming), x.at[i], outgoing);
    }
    return x;
}

Words words_subtract(IrBuilder *b, Words x, Words y)
{
    Words difference = x;
    for (unsigned i = 0; i < x.count; i++)
        difference.at[i] = ir_op2(b, IR_ISUB, x.at[i], y.at[i]);
    if (x.count == 2) {
        IrRef borrows = ir_op2(b, IR_ULT, x.at[0], y.at[0]);
        IrRef borrow = ir_select(b, borrows, ir_word(b, UINT32_MAX), ir_word(b, 0));
        difference.at[1] = ir_op2(b, IR_IADD, difference.at[1], borrow);
    }
    return difference;
}

Words words_multiply(IrBuilder *b, IrOp op, Words x, Words y)
{
    IrRef first = words_join(b, x);
    return words_of(b, ir_op2(b, op, first, words_join(b, y)));
}

Words words_negate_if(IrBuilder *b, Words x, IrRef mask)
{
    return words_subtract(b, words_apply(b, IR_XOR, x, mask), two_words(mask, mask));
}

IrRef words_compare(IrBuilder *b, IrOp op, Words x, Words y)
{
    IrRef high = ir_op2(b, op, x.at[1], y.at[1]);
    if (op == IR_IEQ || op == IR_INE)
        return ir_op2(b, op == IR_IEQ ? IR_AND : IR_OR, high, ir_op2(b, op, x.at[0], y.at[0]));
    if (ir_is_value(b, y.at[0], 0))
        return high;
    IrRef low = ir_op2(b, op == IR_ILT || op == IR_ULT ? IR_ULT : IR_UGE, x.at[0], y.at[0]);
    return ir_select(b, ir_op2(b, IR_IEQ, x.at[1], y.at[1]), low, high);
}

/* ---- Shifts: by whole words for each high bit of the count, and then within words ---- */

/* Whether the count has this bit. Returns 0 if it surely has not. */
static IrRef has_bit(IrBuilder *b, IrRef count, uint32_t bit)
{
    IrKnown known = ir_known(b, count);
    if (!(known.possible & bit))
        return 0;
    return known.max < 2 * bit
               ? ir_op_constant(b, IR_UGE, count, bit)
               : ir_op_constant(b, IR_INE, ir_op_constant(b, IR_AND, count, bit), 0);
}

/* What a shift pushes out of a word, as it arrives in the next one. `back` goes the other way.
 * It takes two steps, since a count of 0 must leave nothing. */
static IrRef pushed_out(IrBuilder *b, IrOp back, IrRef word, IrRef count)
{
    if (ir_is_constant(count)) {
        uint32_t rest = -ir_value(b, count) & 31;
        return rest ? ir_op_constant(b, back, word, rest) : ir_word(b, 0);
    }
    IrRef moved = ir_op_constant(b, back, word, 1);
    return ir_op2(b, back, moved, ir_op1(b, IR_NOT, count));
}

static IrRef stick(IrBuilder *b, IrRef word, IrRef lost)
{
    return ir_op2(b, IR_OR, word, ir_op_constant(b, IR_UMIN, lost, 1));
}

static IrRef any_bits(IrBuilder *b, const IrRef *words, unsigned count)
{
    IrRef any = words[0];
    for (unsigned i = 1; i < count; i++)
        any = ir_op2(b, IR_OR, any, words[i]);
    return any;
}

Words words_shift_left(IrBuilder *b, Words x, IrRef count)
{
    for (unsigned step = x.count / 2; step; step /= 2) {
        IrRef moves = has_bit(b, count, 32 * step);
        for (unsigned i = x.count; moves && i--;)
            x.at[i] = ir_select(b, moves, i >= step ? x.at[i - step] : ir_word(b, 0), x.at[i]);
    }
    for (unsigned i = x.count; i--;) {
        x.at[i] = ir_op2(b, IR_SHL, x.at[i], count);
        if (i)
            x.at[i] = ir_op2(b, IR_OR, x.at[i], pushed_out(b, IR_USHR, x.at[i - 1], count));
    }
    return x;
}

static Words move_down(IrBuilder *b, Words x, unsigned step, ShiftKind kind)
{
    IrRef fill = kind == SHIFT_SIGNED ? sign_mask(b, top_word(x)) : ir_word(b, 0);
    Words moved = x;
    for (unsigned i = 0; i < x.count; i++)
        moved.at[i] = i + step < x.count ? x.at[i + step] : fill;
    if (kind == SHIFT_STICKY)
        moved.at[0] = stick(b, moved.at[0], any_bits(b, x.at, step));
    return moved;
}

Words words_shift_right(IrBuilder *b, Words x, IrRef count, ShiftKind kind)
{
    for (unsigned step = x.count / 2; step; step /= 2) {
        IrRef moves = has_bit(b, count, 32 * step);
        if (moves)
            x = words_select(b, moves, move_down(b, x, step, kind), x);
    }
    IrRef lowest = x.at[0];
    for (unsigned i = 0; i < x.count; i++) {
        bool is_top = i + 1 == x.count;
        x.at[i] = ir_op2(b, is_top && kind == SHIFT_SIGNED ? IR_ISHR : IR_USHR, x.at[i], count);
        if (!is_top)
            x.at[i] = ir_op2(b, IR_OR, x.at[i], pushed_out(b, IR_SHL, x.at[i + 1], count));
    }
    if (kind == SHIFT_STICKY)
        x.at[0] = stick(b, x.at[0], pushed_out(b, IR_SHL, lowest, count));
    return x;
}

/* An exclusive or takes a bit's place from that of the top, and leaves a zero's -1 negative. */
IrRef words_leading_zeros(IrBuilder *b, Words x)
{
    IrRef least = 0;
    for (unsigned i = 0; i < x.count; i++) {
        IrRef place = ir_op1(b, IR_FIND_MSB, x.at[i]);
        IrRef zeros = ir_op_constant(b, IR_XOR, place, 32 * (x.count - i) - 1);
        least = i ? ir_op2(b, IR_UMIN, least, zeros) : zeros;
    }
    return least;
}

Words words_keep_top(IrBuilder *b, Words x, unsigned count)
{
    Words kept = words_from(b, ir_word(b, 0), count);
    for (unsigned i = 1; i <= min_u32(count, x.count); i++)
        kept.at[count - i] = x.at[x.count - i];
    if (count < x.count)
        kept.at[0] = stick(b, kept.at[0], any_bits(b, x.at, x.count - count));
    return kept;
}

/* A float's estimate that is surely too small, and one step of Newton's method, which also errs
 * that way. The error gives up 2 for the low word and the product's truncation. */
IrRef words_reciprocal(IrBuilder *b, Words x)
{
    IrRef real = ir_op1(b, IR_FRCP, ir_convert(b, IR_U2F, 32, x.at[1]));
    real = ir_op2(b, IR_FMUL, real, ir_float(b, 32, 0x1p63 * (1 - 0x1p-20)));
    IrRef guess = ir_convert(b, IR_F2U, 32, real);
    IrRef product = ir_op2(b, IR_UMUL_HIGH, guess, x.at[1]);
    IrRef error = ir_op2(b, IR_ISUB, ir_word(b, (1U << 31) - 2), product);
    error = ir_op_constant(b, IR_SHL, error, 1);
    return ir_op2(b, IR_IADD, guess, ir_op2(b, IR_UMUL_HIGH, guess, error));
}

/* ---- Lowerings ---- */

IrRef lower_in_words(IrBuilder *b, const IrInstr *instr)
{
    Words x = words_of(b, instr->src[0]);
    IrRef count = instr->src[1];
    switch (instr->op) {
    case IR_SHL: return words_join(b, words_shift_left(b, x, count));
    case IR_USHR: return words_join(b, words_shift_right(b, x, count, SHIFT_UNSIGNED));
    case IR_ISHR: return words_join(b, words_shift_right(b, x, count, SHIFT_SIGNED));
    default: break;
    }
    Words y = words_of(b, instr->src[1]);
    switch (instr->op) {
    case IR_IADD: return words_join(b, words_add(b, x, y));
    case IR_ISUB: return words_join(b, words_subtract(b, x, y));
    default: return words_compare(b, instr->op, x, y);
    }
}

IrRef lower_funnel(IrBuilder *b, const IrInstr *instr)
{
    IrRef low = ir_op2(b, IR_USHR, instr->src[1], instr->src[2]);
    return ir_op2(b, IR_OR, low, pushed_out(b, IR_SHL, instr->src[0], instr->src[2]));
}
