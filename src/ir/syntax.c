#include "ir/syntax.h"

const char *const ir_flag_words[] = {"exact", "no_wrap", "",     "divergent", "escapes",
                                     "",      "expand",  "keep", NULL};
const char *const ir_access_words[] = {"read_only", "coherent", "volatile", NULL};
const char *const ir_space_words[] = {"buffer", "global",   "shared", "private",
                                      "push",   "constant", NULL};
const char *const ir_scope_words[] = {"subgroup", "workgroup", "device", NULL};
const char *const ir_stage_words[] = {"compute", "vertex", "fragment", NULL};

const char *const ir_binding_words[] = {"buffer",         "sampler",      "image", "storage_image",
                                        "combined_image", "texel_buffer", NULL};
const char *const ir_dimension_words[] = {"1d", "2d", "3d", "cube", "buffer", "face", NULL};
const char *const ir_trait_words[] = {"array",    "multisample", "residency",
                                      "integers", "storage",     NULL};
const char *const ir_texel_words[] = {"r", "rg", "rgb10_a2", "r11g11b10", NULL};
const char *const ir_operand_words[] = {
    "image", "sampler", "offset", "bias",  "compare", "dx0",   "dx1",   "dx2",
    "dy0",   "dy1",     "dy2",    "x",     "y",       "z",     "layer", "sample",
    "lod",   "min_lod", "data0",  "data1", "data2",   "data3", NULL};
const char *const ir_port_words[] = {"position", "point_size", "layer",       "second_colour",
                                     "depth",    "stencil",    "sample_mask", NULL};
const char *const ir_number_words[] = {"uint", "sint", "float", NULL};

const IrFieldWord ir_interface_words[] = {
    {"clip_distances", offsetof(IrInterface, clip_distances)},
    {"cull_distances", offsetof(IrInterface, cull_distances)},
    {"depth_layout", offsetof(IrInterface, depth_layout)},
    {"early_tests", offsetof(IrInterface, early_tests)},
    {"post_depth_coverage", offsetof(IrInterface, post_depth_coverage)},
    {"per_sample", offsetof(IrInterface, per_sample)},
    {NULL, 0},
};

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
    if (info->sources[0] == 'i')
        return 32;
    if (source >= info->source_count)
        return 0;
    switch (info->sources[source]) {
    case 'n': return instr->bits;
    case 'h': return instr->bits / 2;
    case 'p': return instr->access.space == IR_SPACE_GLOBAL ? 64 : 32;
    default: return letter_bits(info->sources[source]);
    }
}
