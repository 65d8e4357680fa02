/* Where the fields of a Gen12LP instruction lie. */
#include "isa/intel/codec.h"

#define INTEGER_TYPES                                                                            \
    CODE(INTEL_UB, 0), CODE(INTEL_UW, 1), CODE(INTEL_UD, 2), CODE(INTEL_B, 4), CODE(INTEL_W, 5), \
        CODE(INTEL_D, 6)

static const Codes register_types = {INTEGER_TYPES, CODE(INTEL_HF, 9), CODE(INTEL_F, 10)};
static const Codes immediate_types = {CODE(INTEL_UV, 0), CODE(INTEL_UW, 1), CODE(INTEL_UD, 2),
                                      CODE(INTEL_V, 4),  CODE(INTEL_W, 5),  CODE(INTEL_D, 6),
                                      CODE(INTEL_VF, 8), CODE(INTEL_HF, 9), CODE(INTEL_F, 10)};
static const Codes ternary_strides = {CODE(0, 0), CODE(1, 1), CODE(4, 2), CODE(8, 3)};

static void code_register(Codec *codec, unsigned low, IntelOperand *operand)
{
    BIT(low, operand->file);
    FIELD(low + 13, low + 6, operand->number);
}

static void code_direct(Codec *codec, unsigned low, IntelOperand *operand)
{
    code_register(codec, low, operand);
    FIELD(low + 5, low + 1, operand->offset);
}

static void code_place(Codec *codec, unsigned low, unsigned mode, IntelOperand *operand)
{
    if (!is_file(codec, mode, operand, INTEL_INDIRECT)) {
        code_direct(codec, low, operand);
        return;
    }
    DECODED(operand->offset, (int16_t)signed_field(codec, low + 9, low, operand->offset));
    FIELD(low + 13, low + 10, operand->number);
}

static void code_destination(Codec *codec, IntelOperand *dst)
{
    code_place(codec, 50, 35, dst);
    CHOICE(39, 36, register_types, dst->type);
    CHOICE(49, 48, intel_stride_codes, dst->horizontal);
}

static void code_source(Codec *codec, unsigned index, IntelOperand *source)
{
    unsigned base = index ? 96 : 64, type = index ? 88 : 40, modifiers = index ? 120 : 44;
    if (is_file(codec, 46 + index, source, INTEL_IMMEDIATE)) {
        CHOICE(type + 3, type, immediate_types, source->type);
        FIELD(127, 96, source->immediate);
        return;
    }
    code_place(codec, base + 2, base + 16, source);
    CHOICE(type + 3, type, register_types, source->type);
    CHOICE(base + 1, base, intel_stride_codes, source->horizontal);
    CHOICE(base + 19, base + 17, intel_width_codes, source->width);
    CHOICE(base + 23, base + 20, intel_stride_codes, source->vertical);
    BIT(modifiers, source->absolute);
    BIT(modifiers + 1, source->negate);
}

static void code_alu_controls(Codec *codec, IntelInstr *instr)
{
    BIT(33, instr->writes_accumulator);
    BIT(34, instr->saturate);
    if (instr->opcode == INTEL_MATH || instr->opcode == INTEL_SYNC)
        FIELD(95, 92, instr->function);
    else
        FIELD(95, 92, instr->condition);
}

/* Sync ignores its destination, and math a second source that its function does not take. */
static void code_basic(Codec *codec, IntelInstr *instr)
{
    code_alu_controls(codec, instr);
    code_destination(codec, &instr->dst);
    code_source(codec, 0, &instr->src[0]);
    if (intel_format(instr) != INTEL_FORMAT_BINARY)
        return;
    if (instr->src[0].file == INTEL_IMMEDIATE) {
        codec->failed |= intel_source_count(instr) == 2;
        return;
    }
    if (codec->decoding || instr->src[1].width || instr->src[1].file ||
        intel_source_count(instr) == 2)
        code_source(codec, 1, &instr->src[1]);
}

static void code_ternary_source(Codec *codec, unsigned index, const Codes types,
                                IntelOperand *source)
{
    static const struct {
        uint8_t base, type, modifiers, immediate, vertical[2];
    } places[] = {{64, 40, 44, 46, {35, 43}}, {96, 88, 86, 0, {83, 91}}, {112, 80, 84, 47, {0}}};
    unsigned base = places[index].base;
    CHOICE(places[index].type + 2, places[index].type, types, source->type);
    if (places[index].immediate &&
        is_file(codec, places[index].immediate, source, INTEL_IMMEDIATE)) {
        DECODED(source->immediate,
                field(codec, base + 15, base, source->immediate & 0xffff) * 0x10001);
        return;
    }
    code_direct(codec, base + 2, source);
    CHOICE(base + 1, base, intel_stride_codes, source->horizontal);
    BIT(places[index].modifiers, source->absolute);
    BIT(places[index].modifiers + 1, source->negate);
    if (index == 2)
        return;
    unsigned code = codec->decoding ? 0 : ternary_strides[source->vertical] - 1U;
    code = part(codec, places[index].vertical[0], places[index].vertical[0], code, 0);
    code |= field(codec, places[index].vertical[1], places[index].vertical[1], code >> 1) << 1;
    DECODED(source->vertical, codec->decoding ? meaning_of(codec, ternary_strides, code) : 0);
    unsigned width = max_u32(source->vertical >> (source->horizontal >> 1), 1);
    REQUIRE(codec->decoding || source->width == width);
    DECODED(source->width, width);
}

static void code_ternary(Codec *codec, IntelInstr *instr)
{
    static const Codes integers = {INTEGER_TYPES}, floats = {CODE(INTEL_HF, 1), CODE(INTEL_F, 2)};
    static const Codes strides = {CODE(1, 0), CODE(2, 1)};
    const uint8_t *types = field(codec, 39, 39, instr->dst.type >= INTEL_HF) ? floats : integers;
    code_alu_controls(codec, instr);
    code_direct(codec, 50, &instr->dst);
    CHOICE(38, 36, types, instr->dst.type);
    CHOICE(48, 48, strides, instr->dst.horizontal);
    code_ternary_source(codec, 0, types, &instr->src[0]);
    code_ternary_source(codec, 1, types, &instr->src[1]);
    code_ternary_source(codec, 2, types, &instr->src[2]);
}

/* The descriptors lie in the gaps between the other fields. */
static void code_send(Codec *codec, IntelInstr *instr)
{
    static const struct {
        uint8_t high, low, first;
    } descriptor[] = {{91, 81, 0}, {121, 113, 11}, {55, 51, 20}, {71, 67, 25}, {123, 122, 30}},
      extended[] = {{103, 99, 6}, {47, 35, 11}, {65, 64, 24}, {97, 96, 26}, {127, 124, 28}};
    BIT(33, instr->serialize);
    BIT(34, instr->ends_thread);
    BIT(48, instr->indirect_descriptor);
    BIT(49, instr->indirect_extended);
    FIELD(95, 92, instr->function);
    code_register(codec, 50, &instr->dst);
    code_register(codec, 66, &instr->src[0]);
    code_register(codec, 98, &instr->src[1]);
#pragma GCC unroll 5
    for (size_t i = 0; i < COUNT_OF(descriptor); i++) {
        if (!instr->indirect_descriptor)
            DECODED(instr->descriptor, part(codec, descriptor[i].high, descriptor[i].low,
                                            instr->descriptor, descriptor[i].first));
        if (!instr->indirect_extended)
            DECODED(instr->extended, part(codec, extended[i].high, extended[i].low, instr->extended,
                                          extended[i].first));
    }
    if (instr->indirect_extended)
        DECODED(instr->extended, field(codec, 42, 40, instr->extended % 8));
    else
        codec->failed |= (instr->extended & low_mask(extended[0].first)) != 0;
}

static void code_branch(Codec *codec, IntelInstr *instr)
{
    BIT(33, instr->branch_control);
    code_destination(codec, &instr->dst);               /* which all but a call ignore */
    CHOICE(43, 40, register_types, instr->src[0].type); /* ignored */
    if (is_file(codec, 46, &instr->src[0], INTEL_IMMEDIATE))
        FIELD(127, 96, instr->src[0].immediate);
    else
        code_direct(codec, 66, &instr->src[0]);
    if (intel_format(instr) != INTEL_FORMAT_FORK)
        return;
    codec->failed |= !is_file(codec, 47, &instr->src[1], INTEL_IMMEDIATE) ||
                     instr->src[0].file != INTEL_IMMEDIATE;
    FIELD(95, 64, instr->src[1].immediate);
}

/* With both a distance and a token, the opcode decides what the token is for. */
static void code_dependencies(Codec *codec, IntelInstr *instr)
{
    if (is_set(codec, 15, instr->token_use && instr->distance)) {
        IntelTokenUse paired =
            intel_has_trait(instr, INTEL_UNORDERED) ? INTEL_SET_TOKEN : INTEL_AWAIT_DESTINATION;
        codec->failed |= !codec->decoding && instr->token_use != paired;
        DECODED(instr->token_use, paired);
        FIELD(14, 12, instr->distance);
    } else {
        static const Codes uses = {CODE(INTEL_NO_TOKEN, 0), CODE(INTEL_AWAIT_DESTINATION, 2),
                                   CODE(INTEL_AWAIT_SOURCES, 3), CODE(INTEL_SET_TOKEN, 4)};
        CHOICE(14, 12, uses, instr->token_use);
    }
    if (instr->token_use)
        FIELD(11, 8, instr->token);
    else
        FIELD(10, 8, instr->distance);
}

static void code_instruction(Codec *codec, IntelInstr *instr)
{
    field(codec, 6, 0, intel_opcodes[instr->opcode].codes[INTEL_GEN12LP]);
    code_dependencies(codec, instr);
    CHOICE(18, 16, intel_size_codes, instr->size);
    CHOICE(21, 19, intel_channel_codes, instr->first_channel);
    FIELD(23, 22, instr->flag);
    FIELD(27, 24, instr->predicate);
    BIT(28, instr->invert);
    BIT(30, instr->breakpoint);
    BIT(31, instr->no_mask);
    BIT(32, instr->atomic);
    switch (intel_format(instr)) {
    case INTEL_FORMAT_BARE: break;
    case INTEL_FORMAT_TERNARY: code_ternary(codec, instr); break;
    case INTEL_FORMAT_SEND: code_send(codec, instr); break;
    case INTEL_FORMAT_JUMP:
    case INTEL_FORMAT_FORK: code_branch(codec, instr); break;
    default: code_basic(codec, instr);
    }
}

__attribute__((flatten)) IntelBits intel_encode_gen12lp(const IntelInstr *instr)
{
    Codec codec = {0};
    code_instruction(&codec, (IntelInstr *)instr);
    return encoded_bits(&codec);
}

__attribute__((flatten, noinline)) unsigned intel_encode_shortest_gen12lp(const IntelInstr *instr,
                                                                          uint8_t *bytes)
{
    Codec codec = {.trusts = true};
    IntelFormat format = intel_format(instr);
    code_instruction(&codec, (IntelInstr *)instr);
    return store_shortest(&codec, INTEL_GEN12LP, format, bytes);
}

void intel_decode_gen12lp(Codec *codec, IntelInstr *instr)
{
    code_instruction(codec, instr);
}
