/* Where the fields of a Haswell instruction lie.
 *
 * An Align16 source is decoded with the width and the horizontal stride that it has in effect.
 */
#include "isa/intel/codec.h"

enum { FILE_ARF, FILE_GRF, FILE_IMMEDIATE = 3, TYPE_UD = 0, TYPE_D, TYPE_W = 3, BRANCH_UNIT = 8 };

#define WORD_TYPES                                                                            \
    CODE(INTEL_UD, TYPE_UD), CODE(INTEL_D, TYPE_D), CODE(INTEL_UW, 2), CODE(INTEL_W, TYPE_W), \
        CODE(INTEL_F, 7)

static const Codes register_types = {WORD_TYPES, CODE(INTEL_UB, 4), CODE(INTEL_B, 5)};
static const Codes immediate_types = {WORD_TYPES, CODE(INTEL_UV, 4), CODE(INTEL_VF, 5),
                                      CODE(INTEL_V, 6)};
static const Codes files = {CODE(INTEL_ARF, FILE_ARF), CODE(INTEL_GRF, FILE_GRF),
                            CODE(INTEL_IMMEDIATE, FILE_IMMEDIATE), CODE(INTEL_INDIRECT, FILE_GRF)};

/* An offset whose low bits are not stored. */
static void code_offset(Codec *codec, unsigned high, unsigned low, unsigned shift,
                        IntelOperand *operand)
{
    REQUIRE(!(operand->offset & low_mask(shift)));
    DECODED(operand->offset,
            (int16_t)(field(codec, high, low, (uint16_t)operand->offset >> shift) << shift));
}

/* Align16 has other uses for the low four bits. */
static void code_place(Codec *codec, unsigned low, unsigned shift, IntelOperand *operand)
{
    if (!is_file(codec, low + 15, operand, INTEL_INDIRECT)) {
        code_offset(codec, low + 4, low + shift, shift, operand);
        FIELD(low + 12, low + 5, operand->number);
        return;
    }
    codec->failed |= operand->offset & low_mask(shift);
    DECODED(operand->offset,
            (int16_t)(signed_field(codec, low + 9, low + shift, operand->offset >> shift) *
                      (1 << shift)));
    FIELD(low + 12, low + 10, operand->number);
}

static void code_destination(Codec *codec, bool align16, IntelOperand *dst)
{
    CHOICE(33, 32, files, dst->file);
    CHOICE(36, 34, register_types, dst->type);
    REQUIRE(dst->file != INTEL_IMMEDIATE);
    if (!align16) {
        code_place(codec, 48, 0, dst);
        CHOICE(62, 61, intel_stride_codes, dst->horizontal);
        return;
    }
    code_place(codec, 48, 4, dst);
    FIELD(51, 48, dst->write_mask);
    field(codec, 62, 61, 1);
    DECODED(dst->horizontal, 1);
}

static void code_source(Codec *codec, bool align16, unsigned index, IntelOperand *source)
{
    unsigned file = index ? 42 : 37, base = index ? 96 : 64;
    CHOICE(file + 1, file, files, source->file);
    if (source->file == INTEL_IMMEDIATE) {
        CHOICE(file + 4, file + 2, immediate_types, source->type);
        FIELD(127, 96, source->immediate);
        return;
    }
    CHOICE(file + 4, file + 2, register_types, source->type);
    BIT(base + 13, source->absolute);
    BIT(base + 14, source->negate);
    CHOICE(base + 24, base + 21, intel_stride_codes, source->vertical);
    if (!align16) {
        code_place(codec, base, 0, source);
        CHOICE(base + 17, base + 16, intel_stride_codes, source->horizontal);
        CHOICE(base + 20, base + 18, intel_width_codes, source->width);
        return;
    }
    code_place(codec, base, 4, source);
    DECODED(source->swizzle, part(codec, base + 3, base, source->swizzle, 0));
    DECODED(source->swizzle, part(codec, base + 19, base + 16, source->swizzle, 4));
    DECODED(source->width, 4);
    DECODED(source->horizontal, 1);
}

/* The first channel is a quarter and a nibble within it. */
static void code_channels(Codec *codec, unsigned flag, IntelInstr *instr)
{
    unsigned code = codec->decoding ? 0 : intel_channel_codes[instr->first_channel] - 1U;
    code = part(codec, 47, 47, code, 0) | field(codec, 13, 12, code >> 1) << 1;
    DECODED(instr->first_channel, 4 * code);
    FIELD(flag + 1, flag, instr->flag);
}

/* An absent second source is null. Math gives it the type of the first. */
static void code_basic(Codec *codec, IntelInstr *instr)
{
    bool is_math = instr->opcode == INTEL_MATH;
    if (is_math)
        FIELD(27, 24, instr->function);
    else
        FIELD(27, 24, instr->condition);
    code_destination(codec, instr->align16, &instr->dst);
    code_source(codec, instr->align16, 0, &instr->src[0]);
    if (is_math ? intel_source_count(instr) == 2 : intel_format(instr) == INTEL_FORMAT_BINARY) {
        codec->failed |= instr->src[0].file == INTEL_IMMEDIATE;
        code_source(codec, instr->align16, 1, &instr->src[1]);
        return;
    }
    filler(codec, 46, 44, is_math ? register_types[instr->src[0].type] - 1U : TYPE_UD);
    if (instr->src[0].file != INTEL_IMMEDIATE) {
        filler(codec, 99, 96, 0);
        filler(codec, 120, 112, 0);
    }
}

static void code_ternary_source(Codec *codec, unsigned index, IntelOperand *source)
{
    static const Codes replicates = {CODE(4, 0), CODE(0, 1)};
    unsigned base = 64 + 21 * index;
    DECODED(source->file, INTEL_GRF);
    REQUIRE(source->file == INTEL_GRF);
    BIT(36 + 2 * index, source->absolute);
    BIT(37 + 2 * index, source->negate);
    CHOICE(base, base, replicates, source->vertical);
    FIELD(base + 8, base + 1, source->swizzle);
    code_offset(codec, base + 11, base + 9, 2, source);
    FIELD(base + 19, base + 12, source->number);
    DECODED(source->width, 4);
    DECODED(source->horizontal, source->vertical / 4);
}

/* All are general registers, and the sources have one type. */
static void code_ternary(Codec *codec, IntelInstr *instr)
{
    static const Codes types = {CODE(INTEL_F, 0), CODE(INTEL_D, 1), CODE(INTEL_UD, 2)};
    IntelOperand *dst = &instr->dst, *sources = instr->src;
    FIELD(27, 24, instr->condition);
    CHOICE(43, 42, types, sources[0].type);
    DECODED(sources[1].type, sources[0].type);
    DECODED(sources[2].type, sources[0].type);
    DECODED(dst->file, INTEL_GRF);
    DECODED(dst->horizontal, 1);
    REQUIRE(instr->align16 && dst->file == INTEL_GRF && sources[1].type == sources[0].type &&
            sources[2].type == sources[0].type);
    CHOICE(45, 44, types, dst->type);
    FIELD(52, 49, dst->write_mask);
    code_offset(codec, 55, 53, 2, dst);
    FIELD(63, 56, dst->number);
    code_ternary_source(codec, 0, &sources[0]);
    code_ternary_source(codec, 1, &sources[1]);
    code_ternary_source(codec, 2, &sources[2]);
}

/* The second source is the descriptor: an immediate, or a0.0. */
static void code_send(Codec *codec, IntelInstr *instr)
{
    FIELD(27, 24, instr->function);
    code_destination(codec, instr->align16, &instr->dst);
    code_source(codec, instr->align16, 0, &instr->src[0]);
    codec->failed |= instr->src[0].file == INTEL_IMMEDIATE;
    DECODED(instr->indirect_descriptor,
            field(codec, 43, 42, instr->indirect_descriptor ? FILE_ARF : FILE_IMMEDIATE) ==
                FILE_ARF);
    filler(codec, 46, 44, TYPE_UD);
    BIT(127, instr->ends_thread);
    if (!instr->indirect_descriptor) {
        FIELD(124, 96, instr->descriptor);
        return;
    }
    field(codec, 108, 101, INTEL_ADDRESS);
}

static void code_distance(Codec *codec, unsigned low, IntelOperand *target)
{
    int32_t bytes = (int32_t)target->immediate;
    codec->failed |= bytes % BRANCH_UNIT != 0;
    DECODED(target->file, INTEL_IMMEDIATE);
    DECODED(target->immediate,
            (uint32_t)(signed_field(codec, low + 15, low, bytes / BRANCH_UNIT) * BRANCH_UNIT));
}

/* The other operands are null, or for a cont the instruction pointer. Else has no UIP. */
static void code_branch(Codec *codec, IntelInstr *instr)
{
    bool is_cont = instr->opcode == INTEL_CONT,
         has_dwords = is_cont || instr->opcode == INTEL_BREAK || instr->opcode == INTEL_HALT;
    unsigned type = is_cont ? TYPE_UD : TYPE_D, place = (is_cont ? INTEL_IP : INTEL_NULL) << 5;
    filler(codec, 36, 34, type);
    filler(codec, 41, 39, type);
    filler(codec, 63, 48, 1 << 13 | place | (instr->align16 ? INTEL_ALL_CHANNELS : 0));
    filler(codec, 88, 64, place);
    field(codec, 43, 42, FILE_IMMEDIATE);
    filler(codec, 46, 44, has_dwords ? TYPE_D : TYPE_W);
    code_distance(codec, 96, &instr->src[0]);
    if (intel_format(instr) == INTEL_FORMAT_FORK && instr->opcode != INTEL_ELSE)
        code_distance(codec, 112, &instr->src[1]);
    else
        filler(codec, 127, 112, 0);
    if (instr->opcode == INTEL_ELSE)
        DECODED(instr->src[1], instr->src[0]);
}

static void code_instruction(Codec *codec, IntelInstr *instr)
{
    field(codec, 6, 0, intel_opcodes[instr->opcode].codes[INTEL_HASWELL]);
    BIT(8, instr->align16);
    BIT(9, instr->no_mask);
    BIT(10, instr->no_dependency_clear);
    BIT(11, instr->no_dependency_check);
    BIT(14, instr->atomic);
    BIT(15, instr->switches_thread);
    FIELD(19, 16, instr->predicate);
    BIT(20, instr->invert);
    CHOICE(23, 21, intel_size_codes, instr->size);
    BIT(28, instr->writes_accumulator);
    BIT(30, instr->breakpoint);
    BIT(31, instr->saturate);
    if (intel_format(instr) == INTEL_FORMAT_TERNARY) {
        code_channels(codec, 33, instr);
        code_ternary(codec, instr);
        return;
    }
    code_channels(codec, 89, instr);
    if (intel_is_alu(instr))
        code_basic(codec, instr);
    else if (intel_is_branch(instr))
        code_branch(codec, instr);
    else if (intel_format(instr) == INTEL_FORMAT_SEND)
        code_send(codec, instr);
}

__attribute__((flatten)) IntelBits intel_encode_haswell(const IntelInstr *instr)
{
    Codec codec = {0};
    code_instruction(&codec, (IntelInstr *)instr);
    return encoded_bits(&codec);
}

__attribute__((flatten, noinline)) unsigned intel_encode_shortest_haswell(const IntelInstr *instr,
                                                                          uint8_t *bytes)
{
    Codec codec = {.trusts = true};
    IntelFormat format = intel_format(instr);
    code_instruction(&codec, (IntelInstr *)instr);
    return store_shortest(&codec, INTEL_HASWELL, format, bytes);
}

void intel_decode_haswell(Codec *codec, IntelInstr *instr)
{
    code_instruction(codec, instr);
}
