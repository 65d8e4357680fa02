/* What the encodings are written in: each is described once, for both directions.
 *
 * A function that takes a codec moves fields between an instruction and its bits. Encoders are
 * flattened, so that the direction and every place are constants, and leave the instruction as it
 * is.
 */
#ifndef ISA_INTEL_CODEC_H
#define ISA_INTEL_CODEC_H

#include "isa/intel/compact.h"

enum { WIDEST_CHECKED = 8 };

typedef struct {
    bool decoding;
    bool trusts; /* that narrow fields and codes fit, and that what is REQUIREd holds */
    uint32_t failed;
    uint64_t words[2];
    IntelBits ignored;
    uint32_t seen[WIDEST_CHECKED + 1]; /* all values of each width, to find an overflow at once */
} Codec;

/* For each meaning, one more than its code. */
typedef uint8_t Codes[256];
#define CODE(meaning, code) [meaning] = ((code) + 1)

extern const Codes intel_size_codes, intel_width_codes, intel_stride_codes, intel_channel_codes;

/* Returns the value: unchanged when encoding, and as found in the bits when decoding. */
static inline uint32_t field(Codec *codec, unsigned high, unsigned low, uint32_t value)
{
    unsigned width = high - low + 1;
    if (codec->decoding)
        return (uint32_t)(codec->words[low / 64] >> low % 64 & low_mask(width));
    if (width <= WIDEST_CHECKED)
        codec->seen[width] |= codec->trusts ? 0 : value;
    else
        codec->failed |= (uint32_t)((uint64_t)value >> width);
    codec->words[low / 64] += (uint64_t)value << low % 64;
    return value;
}

/* The part of a value that starts at its bit `first`. */
static inline uint32_t part(Codec *codec, unsigned high, unsigned low, uint32_t value,
                            unsigned first)
{
    return value | field(codec, high, low, bit_field(value, first, high - low + 1)) << first;
}

static inline int32_t signed_field(Codec *codec, unsigned high, unsigned low, int32_t value)
{
    unsigned width = high - low + 1;
    int32_t found =
        (int32_t)sign_extend(field(codec, high, low, bit_field(value, 0, width)), width);
    codec->failed |= !codec->decoding && found != value;
    return found;
}

static inline uint8_t meaning_of(Codec *codec, const Codes codes, unsigned code)
{
    const uint8_t *found = memchr(codes, (int)code + 1, sizeof(Codes));
    codec->failed |= !found;
    return found ? found - codes : 0;
}

static inline uint8_t choice(Codec *codec, unsigned high, unsigned low, const Codes codes,
                             uint8_t value)
{
    if (codec->trusts) { /* in a sum, the constants fold together */
        codec->words[low / 64] += ((uint64_t)codes[value] << low % 64) - ((uint64_t)1 << low % 64);
        return value;
    }
    unsigned code = field(codec, high, low, codes[value] - 1U);
    return codec->decoding ? meaning_of(codec, codes, code) : value;
}

/* Bits that the hardware does not look at. We write `value`, and read past anything. */
static inline void filler(Codec *codec, unsigned high, unsigned low, uint32_t value)
{
    field(codec, high, low, value);
    codec->ignored |= (IntelBits)low_mask(high - low + 1) << low;
}

#define DECODED(member, value)          \
    do {                                \
        __auto_type decoded_ = (value); \
        if (codec->decoding)            \
            (member) = decoded_;        \
    } while (0)
#define REQUIRE(condition) (codec->failed |= !codec->trusts && !(condition))
#define FIELD(high, low, member) DECODED(member, field(codec, high, low, member))
#define BIT(position, member) FIELD(position, position, member)
#define CHOICE(high, low, codes, member) DECODED(member, choice(codec, high, low, codes, member))

/* A bit that chooses between two layouts. */
static inline bool is_set(Codec *codec, unsigned position, bool value)
{
    if (codec->decoding ? !field(codec, position, position, 0) : !value)
        return false;
    field(codec, position, position, 1);
    return true;
}

/* One that says whether an operand is in a file. */
static inline bool is_file(Codec *codec, unsigned position, IntelOperand *operand, IntelFile file)
{
    if (!is_set(codec, position, operand->file == file))
        return false;
    DECODED(operand->file, file);
    return true;
}

/* The bits, or 0 if a field could not hold its value. Only `illegal` is all zeros. */
static inline IntelBits encoded_bits(const Codec *codec)
{
    uint32_t failed = codec->failed;
#pragma GCC unroll 8
    for (unsigned width = 1; width <= WIDEST_CHECKED; width++)
        failed |= codec->seen[width] >> width;
    return failed ? 0 : (IntelBits)codec->words[1] << 64 | codec->words[0];
}

/* Returns the length, or 0 if a field has failed. */
static inline unsigned store_shortest(const Codec *codec, IntelGeneration generation,
                                      IntelFormat format, uint8_t *bytes)
{
    uint64_t low = codec->words[0], high = codec->words[1];
    IntelBits native = (IntelBits)high << 64 | low;
    if (codec->failed)
        return 0;
    memcpy(bytes, &low, sizeof low);
    memcpy(bytes + sizeof low, &high, sizeof high);
    uint64_t compact = format < INTEL_FORMAT_SEND ? intel_compact(generation, native, format) : 0;
    if (!compact)
        return INTEL_NATIVE_SIZE;
    memcpy(bytes, &compact, sizeof compact);
    return INTEL_COMPACT_SIZE;
}

IntelBits intel_encode_gen12lp(const IntelInstr *instr);
IntelBits intel_encode_haswell(const IntelInstr *instr);
unsigned intel_encode_shortest_gen12lp(const IntelInstr *instr, uint8_t *bytes);
unsigned intel_encode_shortest_haswell(const IntelInstr *instr, uint8_t *bytes);

/* The instruction comes with its opcode. */
void intel_decode_gen12lp(Codec *codec, IntelInstr *instr);
void intel_decode_haswell(Codec *codec, IntelInstr *instr);

#endif
