/* The lowerings, by topic. Each builds its result from any operations at all, which the builder
 * offers for lowering in turn. */
#ifndef OPT_LEGALISE_LEGALISE_H
#define OPT_LEGALISE_LEGALISE_H

#include "ir/shorthand.h"

typedef IrRef Lowering(IrBuilder *b, const IrInstr *instr);

Lowering lower_wide_integer, lower_narrow_integer, lower_division, lower_dot;
Lowering lower_conversion, lower_exponent, lower_narrow_exponent, lower_median, lower_funnel;
Lowering lower_in_words, lower_wide_conversion, lower_double_arithmetic, lower_double_bits;
Lowering lower_reduction, lower_small_access, lower_float_atomic, lower_global_offset;

bool conversion_is_legal(const IrTarget *target, const IrInstr *instr, unsigned from);
bool reduction_is_legal(const IrInstr *instr);
bool access_is_legal(const IrTarget *target, const IrInstr *instr);

/* Runs an access once for each buffer that the lanes name, with only the lanes that name it. */
IrRef access_each_buffer(IrBuilder *b, IrInstr instr, unsigned slot_source);

bool image_is_legal(const IrTarget *target, const IrInstr *instr);
/* `quad_copies` counts the copies of coordinates. It is NULL unless the quads may be split. */
IrRef lower_image(IrBuilder *b, const IrInstr *instr, bool slots_vary, unsigned *quad_copies);

/* A loop around a compare-and-swap, which ends once no other invocation has come between. */
typedef struct {
    IrLabel label;
    IrVariable guess;
    IrRef expected;
} SwapLoop;

SwapLoop begin_swap_loop(IrBuilder *b, unsigned bits);
IrRef end_swap_loop(IrBuilder *b, const SwapLoop *loop, IrRef found);

static inline IrRef low_word(IrBuilder *b, IrRef x)
{
    return ir_convert(b, IR_TRUNC, 32, x);
}

static inline IrRef high_word(IrBuilder *b, IrRef x)
{
    return ir_op1(b, IR_HIGH_HALF, x);
}

#endif
