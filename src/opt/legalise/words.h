/* Integers of one, two or four words, for targets that compute only on words. Nothing here
 * branches, and what known bits rule out is never built. */
#ifndef OPT_LEGALISE_WORDS_H
#define OPT_LEGALISE_WORDS_H

#include "opt/legalise/legalise.h"

typedef struct {
    IrRef at[4]; /* the lowest first */
    unsigned count;
} Words;

/* What a shift to the right does at its ends. */
typedef enum {
    SHIFT_UNSIGNED,
    SHIFT_SIGNED,
    SHIFT_STICKY, /* unsigned; the lowest bit is also set if any that fell out was */
} ShiftKind;

static inline Words two_words(IrRef low, IrRef high)
{
    return (Words){{low, high}, 2};
}

static inline IrRef top_word(Words x)
{
    return x.at[x.count - 1];
}

/* All ones for a negative word, and otherwise 0. */
static inline IrRef sign_mask(IrBuilder *b, IrRef word)
{
    return ir_op_constant(b, IR_ISHR, word, 31);
}

static inline IrRef one_if(IrBuilder *b, IrRef condition)
{
    return bool_to_integer(b, condition, 32);
}

/* From and to a value of 32 or 64 bits. */
Words words_of(IrBuilder *b, IrRef x);
IrRef words_join(IrBuilder *b, Words x);
/* A word, extended with zeros. */
Words words_from(IrBuilder *b, IrRef low, unsigned count);

Words words_select(IrBuilder *b, IrRef condition, Words chosen, Words other);
/* Each word of `x` with the same other source. */
Words words_apply(IrBuilder *b, IrOp op, Words x, IrRef word);
Words words_add(IrBuilder *b, Words x, Words y);
/* These three take at most two words. The product is an `imul` or a `umul_high`. */
Words words_subtract(IrBuilder *b, Words x, Words y);
Words words_multiply(IrBuilder *b, IrOp op, Words x, Words y);
Words words_negate_if(IrBuilder *b, Words x, IrRef mask);
/* Any integer compare, of two words. */
IrRef words_compare(IrBuilder *b, IrOp op, Words x, Words y);

/* The count is taken modulo the size. */
Words words_shift_left(IrBuilder *b, Words x, IrRef count);
Words words_shift_right(IrBuilder *b, Words x, IrRef count, ShiftKind kind);
/* Negative for zero. */
IrRef words_leading_zeros(IrBuilder *b, Words x);
/* The same fraction in another number of words. Those that go leave a sticky bit. */
Words words_keep_top(IrBuilder *b, Words x, unsigned count);

/* For two words with the top bit set: 2^95 / x, too small by up to a part in 2^29. */
IrRef words_reciprocal(IrBuilder *b, Words x);

#endif
