#include "ir/syntax.h"

const char *const ir_flag_words[] = {"exact", "no_wrap", "",     "divergent", "escapes",
                                     "",      "expand",  "keep", NULL};
const char *const ir_access_words[] = {"read_only", "coherent", "volatile", NULL};
const char *const ir_space_words[] = {"buffer", "global",   "shared", "private",
                                      "push",   "constant", NULL};
const char *const ir_scope_words[] = {"subgroup", "workgroup", "device", NULL};
const char *const ir_stage_words[] = {"compute", "vertex", "fragment", NULL};

const IrFieldWord ir_barrier_words[] = {
    {"waits", offsetof(IrBarrier, waits)},     {"acquire", offsetof(IrBarrier, acquire)},
    {"release", offsetof(IrBarrier, release)}, {"shared", offsetof(IrBarrier, shared)},
    {"global", offsetof(IrBarrier, global)},   {NULL, 0},
};

const IrFieldWord ir_float_mode_words[] = {
    {"preserve_denormals", offsetof(IrFloatMode, preserve_denormals)},
    {"flush_denormals", offsetof(IrFloatMode, flush_denormals)},
    {"round_toward_zero", offsetof(IrFloatMode, round_toward_zero)},
    {"preserve_signed_zero", offsetof(IrFloatMode, preserve_signed_zero)},
    {NULL, 0},
};

uint8_t *ir_accept_field(Scanner *s, const IrFieldWord *words, void *record)
{
    for (; words->word; words++)
        if (scan_accept(s, words->word))
            return (uint8_t *)record + words->offset;
    return NULL;
}

static unsigned letter_bits(char letter)
{
    return letter == 'b' ? 1 : letter == 'w' ? 32 : letter == 'd' ? 64 : 0;
}

unsigned ir_fixed_bits(IrOp op)
{
    return letter_bits(ir_ops[op].result);
}

unsigned ir_source_bits(const IrInstr *instr, unsigned source)
{
    const IrOpInfo *info = &ir_ops[instr->op];
    if (info->sources[0] == '*')
        return instr->bits;
    if (source >= info->source_count)
        return 0;
    switch (info->sources[source]) {
    case 'n': return instr->bits;
    case 'h': return instr->bits / 2;
    case 'p': return instr->access.space == IR_SPACE_GLOBAL ? 64 : 32;
    default: return letter_bits(info->sources[source]);
    }
}
