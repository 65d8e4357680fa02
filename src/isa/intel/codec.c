/* The Gen12LP encoding, described once for both directions.
 *
 * Each function below moves fields between an instruction and its bits. It is given a field's
 * value and returns it: unchanged when encoding, and as found in the bits when decoding.
 */
#include "isa/intel/compact.h"

typedef struct {
    IntelBits bits;
    bool decoding, failed;
} Codec;

enum { NONE = 254 }; /* a reserved code */

static uint32_t field(Codec *codec, unsigned high, unsigned low, uint32_t value)
{
    if (codec->decoding)
        return intel_bits(codec->bits, high, low);
    codec->failed |= value > low_mask(high - low + 1);
    codec->bits |= (IntelBits)value << low;
    return value;
}

#define FIELD(high, low, member) ((member) = field(codec, high, low, member))
#define BIT(position, member) FIELD(position, position, member)

/* The part of a value that starts at its bit `first`. */
static uint32_t part(Codec *codec, unsigned high, unsigned low, uint32_t value, unsigned first)
{
    uint32_t bits = value >> first & (uint32_t)low_mask(high - low + 1);
    return value | field(codec, high, low, bits) << first;
}

/* Encoding alone can fail to find a code. */
static unsigned code_of(Codec *codec, const uint8_t *meanings, unsigned count, unsigned value)
{
    for (unsigned code = 0; code < count; code++)
        if (meanings[code] == value)
            return code;
    codec->failed |= !codec->decoding;
    return 0;
}

static uint8_t meaning_of(Codec *codec, const uint8_t *meanings, unsigned code)
{
    codec->failed |= meanings[code] == NONE;
    return meanings[code] == NONE ? meanings[0] : meanings[code];
}

static uint8_t choice(Codec *codec, unsigned high, unsigned low, const uint8_t *meanings,
                      uint8_t value)
{
    unsigned code = code_of(codec, meanings, 2 << (high - low), value);
    return meaning_of(codec, meanings, field(codec, high, low, code));
}

#define CHOICE(high, low, meanings, member) ((member) = choice(codec, high, low, meanings, member))

static const uint8_t sizes[] = {1, 2, 4, 8, 16, 32, NONE, NONE};
static const uint8_t widths[] = {1, 2, 4, 8, 16, NONE, NONE, NONE};
static const uint8_t first_channels[] = {0, 4, 8, 12, 16, 20, 24, 28};
static const uint8_t strides[] = {0,    1,    2,    4,    8,    16,   32,   NONE,
                                  NONE, NONE, NONE, NONE, NONE, NONE, NONE, INTEL_ROW_ADDRESSES};
static const uint8_t ternary_strides[] = {0, 1, 4, 8};
static const uint8_t files[] = {INTEL_ARF, INTEL_GRF};
static const uint8_t register_types[] = {INTEL_UB, INTEL_UW, INTEL_UD, NONE,     INTEL_B, INTEL_W,
                                         INTEL_D,  NONE,     NONE,     INTEL_HF, INTEL_F, NONE,
                                         NONE,     NONE,     NONE,     NONE};
static const uint8_t immediate_types[] = {INTEL_UV, INTEL_UW, INTEL_UD, NONE,     INTEL_V, INTEL_W,
                                          INTEL_D,  NONE,     INTEL_VF, INTEL_HF, INTEL_F, NONE,
                                          NONE,     NONE,     NONE,     NONE};

static bool is_file(Codec *codec, unsigned position, IntelOperand *operand, IntelFile file)
{
    if (!field(codec, position, position, operand->file == file))
        return false;
    operand->file = file;
    return true;
}

static void code_register(Codec *codec, unsigned low, IntelOperand *operand)
{
    CHOICE(low, low, files, operand->file);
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
    int16_t offset = (int16_t)sign_extend(field(codec, low + 9, low, operand->offset & 0x3ff), 10);
    codec->failed |= !codec->decoding && offset != operand->offset;
    operand->offset = offset;
    FIELD(low + 13, low + 10, operand->number);
}

static void code_destination(Codec *codec, IntelOperand *dst)
{
    code_place(codec, 50, 35, dst);
    CHOICE(39, 36, register_types, dst->type);
    CHOICE(49, 48, strides, dst->horizontal);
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
    CHOICE(base + 1, base, strides, source->horizontal);
    CHOICE(base + 19, base + 17, widths, source->width);
    CHOICE(base + 23, base + 20, strides, source->vertical);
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
    if (intel_source_count(instr) == 1 && !instr->src[1].width)
        instr->src[1].width = 1;
    code_source(codec, 1, &instr->src[1]);
}

static void code_ternary_source(Codec *codec, unsigned index, const uint8_t *types,
                                IntelOperand *source)
{
    static const struct {
        uint8_t base, type, modifiers, immediate, vertical[2];
    } places[] = {{64, 40, 44, 46, {35, 43}}, {96, 88, 86, 0, {83, 91}}, {112, 80, 84, 47, {0}}};
    unsigned base = places[index].base;
    CHOICE(places[index].type + 2, places[index].type, types, source->type);
    if (places[index].immediate &&
        is_file(codec, places[index].immediate, source, INTEL_IMMEDIATE)) {
        source->immediate = field(codec, base + 15, base, source->immediate & 0xffff) * 0x10001;
        return;
    }
    code_direct(codec, base + 2, source);
    CHOICE(base + 1, base, strides, source->horizontal);
    BIT(places[index].modifiers, source->absolute);
    BIT(places[index].modifiers + 1, source->negate);
    if (index == 2)
        return;
    unsigned code = code_of(codec, ternary_strides, 4, source->vertical);
    for (unsigned i = 0; i < 2; i++)
        code = part(codec, places[index].vertical[i], places[index].vertical[i], code, i);
    source->vertical = ternary_strides[code];
    unsigned width = max_u32(source->vertical / max_u32(source->horizontal, 1), 1);
    codec->failed |= !codec->decoding && source->width != width;
    source->width = width;
}

static void code_ternary(Codec *codec, IntelInstr *instr)
{
    const uint8_t *types =
        register_types + 8 * field(codec, 39, 39, intel_types[instr->dst.type].is_float);
    code_alu_controls(codec, instr);
    code_direct(codec, 50, &instr->dst);
    CHOICE(38, 36, types, instr->dst.type);
    CHOICE(48, 48, strides + 1, instr->dst.horizontal);
    codec->failed |= instr->dst.type >= INTEL_TYPE_COUNT;
    for (unsigned i = 0; i < 3 && !codec->failed; i++)
        code_ternary_source(codec, i, types, &instr->src[i]);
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
    for (size_t i = 0; i < COUNT_OF(descriptor); i++) {
        if (!instr->indirect_descriptor)
            instr->descriptor = part(codec, descriptor[i].high, descriptor[i].low,
                                     instr->descriptor, descriptor[i].first);
        if (!instr->indirect_extended)
            instr->extended =
                part(codec, extended[i].high, extended[i].low, instr->extended, extended[i].first);
    }
    if (instr->indirect_extended)
        FIELD(42, 40, instr->extended);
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
    IntelTokenUse paired =
        intel_has_trait(instr, INTEL_UNORDERED) ? INTEL_SET_TOKEN : INTEL_AWAIT_DESTINATION;
    if (field(codec, 15, 15, instr->distance && instr->token_use)) {
        codec->failed |= !codec->decoding && instr->token_use != paired;
        instr->token_use = paired;
        FIELD(14, 12, instr->distance);
    } else {
        static const uint8_t uses[] = {INTEL_NO_TOKEN,
                                       NONE,
                                       INTEL_AWAIT_DESTINATION,
                                       INTEL_AWAIT_SOURCES,
                                       INTEL_SET_TOKEN,
                                       NONE,
                                       NONE,
                                       NONE};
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
    CHOICE(18, 16, sizes, instr->size);
    CHOICE(21, 19, first_channels, instr->first_channel);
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

unsigned intel_encode(const IntelInstr *instr, uint8_t bytes[INTEL_NATIVE_SIZE])
{
    Codec codec = {0};
    IntelInstr copy = *instr;
    code_instruction(&codec, &copy);
    if (instr->compact && !codec.failed) {
        codec.bits = intel_compact(codec.bits, intel_format(instr));
        codec.failed = !codec.bits;
    }
    memcpy(bytes, &codec.bits, intel_length(instr));
    return codec.failed ? 0 : intel_length(instr);
}

unsigned intel_encode_shortest(const IntelInstr *instr, uint8_t bytes[INTEL_NATIVE_SIZE])
{
    IntelInstr copy = *instr;
    copy.compact = true;
    if (intel_encode(&copy, bytes))
        return INTEL_COMPACT_SIZE;
    copy.compact = false;
    return intel_encode(&copy, bytes);
}

unsigned intel_decode(const uint8_t *bytes, size_t size, IntelInstr *instr)
{
    static const uint8_t opcodes[INTEL_ABSENT + INTEL_OPCODE_COUNT] = {
#define OPCODE(enumerator, name, code, ...) \
    [(code) + ((code) == INTEL_ABSENT) * INTEL_##enumerator] = INTEL_##enumerator,
#include "isa/intel/opcodes.def"
    };
    Codec codec = {.decoding = true};
    memcpy(&codec.bits, bytes, size < INTEL_NATIVE_SIZE ? size : INTEL_NATIVE_SIZE);
    *instr = (IntelInstr){.opcode = opcodes[intel_bits(codec.bits, 6, 0)],
                          .compact = intel_bits(codec.bits, INTEL_COMPACT_BIT, INTEL_COMPACT_BIT)};
    if (instr->compact)
        codec.bits = intel_expand((uint64_t)codec.bits, intel_format(instr));
    code_instruction(&codec, instr);

    /* This finds unknown opcodes and reserved bits. */
    uint8_t again[INTEL_NATIVE_SIZE];
    unsigned length = codec.failed ? 0 : intel_encode(instr, again);
    return length <= size && !memcmp(bytes, again, length) ? length : 0;
}
