/* Instructions of Intel's execution units, and their machine code on Gen12LP and Haswell.
 *
 * An instruction holds meanings, not codes: sizes and strides count elements, and places count
 * bytes. Only the opcode table, the codec and compaction know a generation's bits.
 */
#ifndef ISA_INTEL_ISA_H
#define ISA_INTEL_ISA_H

#include "base/bits.h"
#include "base/text.h"

enum {
    INTEL_REGISTER_COUNT = 128,
    INTEL_REGISTER_SIZE = 32,
    INTEL_FIRST_END_REGISTER = 112, /* of the message that ends a thread */
    INTEL_TOKEN_COUNT = 16,
    INTEL_MAX_DISTANCE = 7,
    INTEL_NATIVE_SIZE = 16,
    INTEL_COMPACT_SIZE = 8,
    INTEL_ROW_ADDRESSES = 255, /* as a vertical stride: each row has an address register */
    INTEL_ABSENT = 128,        /* as the code of an opcode that a generation lacks */
};

typedef enum { INTEL_GEN12LP, INTEL_HASWELL, INTEL_GENERATION_COUNT } IntelGeneration;

typedef enum {
#define OPCODE(enumerator, ...) INTEL_##enumerator,
#include "isa/intel/opcodes.def"
    INTEL_OPCODE_COUNT
} IntelOpcode;

typedef enum {
    INTEL_FORMAT_BARE,
    INTEL_FORMAT_UNARY,
    INTEL_FORMAT_BINARY,
    INTEL_FORMAT_TERNARY,
    INTEL_FORMAT_SYNC,
    INTEL_FORMAT_SEND,
    INTEL_FORMAT_JUMP, /* src[0] is JIP, in bytes from the instruction's start */
    INTEL_FORMAT_FORK, /* and src[1] is UIP */
} IntelFormat;

enum {
    INTEL_UNORDERED = 1, /* it finishes at a time of its own, which a token tracks */
    INTEL_FLOATS_ONLY = 2,
    INTEL_INTEGERS_ONLY = 4,
    INTEL_LOGIC = 8,
    INTEL_UNMODIFIED = 16, /* it takes no source modifiers */
    INTEL_UNSATURATED = 32,
    INTEL_FLAGLESS = 64, /* it takes no condition */
    INTEL_DOT = 128,     /* each group of four channels gets one sum */
    INTEL_BIT_FIELD = INTEL_INTEGERS_ONLY | INTEL_UNMODIFIED | INTEL_UNSATURATED | INTEL_FLAGLESS,
};

typedef struct {
    char name[8];
    uint8_t codes[INTEL_GENERATION_COUNT], format, traits;
} IntelOpcodeInfo;

extern const IntelOpcodeInfo intel_opcodes[INTEL_OPCODE_COUNT];

/* The last three are immediates that pack a value for each channel. */
typedef enum {
    INTEL_UB,
    INTEL_UW,
    INTEL_UD,
    INTEL_B,
    INTEL_W,
    INTEL_D,
    INTEL_HF,
    INTEL_F,
    INTEL_UV,
    INTEL_V,
    INTEL_VF,
    INTEL_TYPE_COUNT
} IntelType;

typedef struct {
    char name[3];
    uint8_t size;
    bool is_signed, is_float;
} IntelTypeInfo;

extern const IntelTypeInfo intel_types[INTEL_TYPE_COUNT];

typedef enum { INTEL_ARF, INTEL_GRF, INTEL_IMMEDIATE, INTEL_INDIRECT } IntelFile;

/* Architecture registers. The low four bits of a number choose among those of one kind. */
enum {
    INTEL_NULL = 0x00,
    INTEL_ADDRESS = 0x10,
    INTEL_ACCUMULATOR = 0x20,
    INTEL_FLAG = 0x30,
    INTEL_CHANNEL_ENABLE = 0x40,
    INTEL_STATE = 0x70,
    INTEL_CONTROL = 0x80,
    INTEL_NOTIFICATION = 0x90,
    INTEL_IP = 0xa0,
    INTEL_THREAD_DEPENDENCY = 0xb0,
    INTEL_TIMESTAMP = 0xc0,
};

/* Bits of cr0.0. */
enum {
    INTEL_TOWARD_ZERO = 3 << 4,
    INTEL_KEEP_FLOAT_DENORMALS = 1 << 7,
    INTEL_KEEP_HALF_DENORMALS = 1 << 10
};

/* Channel i is element i / width * vertical + i % width * horizontal. A destination, and the last
 * of three sources, has a horizontal stride alone. All zeros is the null register.
 *
 * In Align16, channels come in groups of four dwords and offsets are 0 or 16. A destination has a
 * write mask and a horizontal stride of 1. A source has a swizzle and a vertical stride alone: 4,
 * or 0 for both groups to read the same vector. With three sources, 0 gives all channels the one
 * dword at the offset, whatever the swizzle. */
typedef struct {
    uint8_t file, type;
    uint8_t number; /* if indirect, which word of a0 holds the address */
    uint8_t vertical, width, horizontal;
    bool negate, absolute;
    uint8_t write_mask; /* bit 0 is x */
    uint8_t swizzle;    /* two bits for each channel, x lowest */
    int16_t offset;     /* into the register, or from the address */
    uint32_t immediate; /* one of 16 bits fills both halves */
} IntelOperand;

enum { INTEL_ALL_CHANNELS = 0xf, INTEL_XYZW = 0xe4 };

typedef enum {
    INTEL_ALWAYS,
    INTEL_PER_CHANNEL,
    INTEL_ANY_VERTICAL, /* the channel's bits in f0 and f1 */
    INTEL_ALL_VERTICAL,
    INTEL_ANY_2,           /* then "all", and the same two for groups of 4, 8, 16 and 32 channels */
    INTEL_REPLICATE_X = 2, /* Align16 has this, y, z, w, and the next two */
    INTEL_ANY_4 = 6,
    INTEL_ALL_4,
    INTEL_ANY_8,
    INTEL_ANY_16 = 10,
    INTEL_ANY_32 = 12,
    INTEL_PREDICATE_COUNT = 14
} IntelPredicate;

typedef enum {
    INTEL_NO_CONDITION,
    INTEL_EQ,
    INTEL_NE,
    INTEL_GT,
    INTEL_GE,
    INTEL_LT,
    INTEL_LE,
    INTEL_OVERFLOW = 8,
    INTEL_UNORDERED_PAIR,
} IntelCondition;

/* What `function` means for math, for sync, and for a send. */
enum {
    INTEL_INV = 1,
    INTEL_LOG,
    INTEL_EXP,
    INTEL_SQRT,
    INTEL_RSQRT,
    INTEL_SIN,
    INTEL_COS,
    INTEL_FLOAT_DIVIDE = 9, /* this and the next are Haswell's alone */
    INTEL_POW,
    INTEL_DIVIDE, /* the remainders follow the quotients */
    INTEL_QUOTIENT,
    INTEL_REMAINDER,
};
enum { INTEL_SYNC_NOP, INTEL_SYNC_READS = 2, INTEL_SYNC_WRITES, INTEL_SYNC_BARRIER = 14 };
enum {
    INTEL_SAMPLER = 2,
    INTEL_GATEWAY,
    INTEL_RENDER_CACHE = 5,
    INTEL_URB,
    INTEL_SPAWNER,
    INTEL_CONSTANT_CACHE = 9,
    INTEL_DATA_PORT_0,
    INTEL_INTERPOLATOR,
    INTEL_DATA_PORT_1,
};

typedef enum {
    INTEL_NO_TOKEN,
    INTEL_AWAIT_DESTINATION,
    INTEL_AWAIT_SOURCES,
    INTEL_SET_TOKEN
} IntelTokenUse;

typedef struct {
    uint8_t generation, opcode, function;
    uint8_t size, first_channel;
    uint8_t predicate, condition;
    uint8_t flag; /* 0 to 3, for f0.0 to f1.1 */
    uint8_t distance, token, token_use;
    bool invert, no_mask, saturate, writes_accumulator, atomic, breakpoint, compact;
    bool branch_control;
    /* Haswell's, which has no distances or tokens, and sends with one payload. */
    bool align16, no_dependency_clear, no_dependency_check, switches_thread;
    bool ends_thread, serialize;
    /* The first comes from a0.0; for the second, the low three bits of `extended` say which dword
     * of a0. Neither's other bits are encoded. */
    bool indirect_descriptor, indirect_extended;
    uint32_t descriptor, extended;
    uint32_t mark; /* the compiler's note for a listing, which no encoding holds */
    union {
        struct {
            IntelOperand dst, src[3];
        };
        IntelOperand operands[4];
    };
} IntelInstr;

static inline IntelFormat intel_format(const IntelInstr *instr)
{
    return intel_opcodes[instr->opcode].format;
}

static inline bool intel_has_trait(const IntelInstr *instr, unsigned trait)
{
    return intel_opcodes[instr->opcode].traits & trait;
}

static inline bool intel_is_alu(const IntelInstr *instr)
{
    return intel_format(instr) >= INTEL_FORMAT_UNARY && intel_format(instr) <= INTEL_FORMAT_TERNARY;
}

static inline bool intel_is_branch(const IntelInstr *instr)
{
    return intel_format(instr) >= INTEL_FORMAT_JUMP;
}

/* Whether negation inverts a source's bits. Haswell negates even in logic. */
static inline bool intel_inverts(const IntelInstr *instr)
{
    return intel_has_trait(instr, INTEL_LOGIC) && instr->generation != INTEL_HASWELL;
}

/* The channel whose element an Align16 source gives to another. */
static inline unsigned intel_swizzle(const IntelOperand *source, unsigned channel)
{
    return (channel & ~3U) | bit_field(source->swizzle, channel % 4 * 2, 2);
}

static inline bool intel_is_arf(const IntelOperand *operand, unsigned kind)
{
    return operand->file == INTEL_ARF && (operand->number & 0xf0) == kind;
}

static inline unsigned intel_length(const IntelInstr *instr)
{
    return instr->compact ? INTEL_COMPACT_SIZE : INTEL_NATIVE_SIZE;
}

/* Bytes from an operand's first element to that of a channel. */
static inline unsigned intel_element(const IntelOperand *operand, unsigned channel)
{
    unsigned width = operand->width, size = intel_types[operand->type].size;
    if (!width)
        return channel * operand->horizontal * size;
    unsigned row = operand->vertical == INTEL_ROW_ADDRESSES ? 0 : channel / width;
    return (row * operand->vertical + channel % width * operand->horizontal) * size;
}

unsigned intel_source_count(const IntelInstr *instr);

/* The bytes in each channel of the arithmetic. */
unsigned intel_execution_size(const IntelInstr *instr);

/* NULL for what does not exist. */
const char *intel_function_name(const IntelInstr *instr);
const char *intel_condition_name(unsigned condition);
const char *intel_arf_name(unsigned number);

/* Returns the length, or 0 if a field, or the compact form if that is asked for, cannot hold it. */
unsigned intel_encode(const IntelInstr *instr, uint8_t bytes[INTEL_NATIVE_SIZE]);

/* The same, but compact where that is possible, whatever `compact` says. Branches never are. For
 * speed it checks only the fields wider than a byte, such as distances. */
unsigned intel_encode_shortest(const IntelInstr *instr, uint8_t bytes[INTEL_NATIVE_SIZE]);

/* Of Gen12LP. Returns the length, or 0 unless the bytes are just what `intel_encode` makes of
 * `instr`. */
unsigned intel_decode(const uint8_t *bytes, size_t size, IntelInstr *instr);

unsigned intel_decode_for(IntelGeneration generation, const uint8_t *bytes, size_t size,
                          IntelInstr *instr);

/* The first rule that an encodable instruction breaks, or NULL. */
const char *intel_check(const IntelInstr *instr);

/* One line in iga's syntax with numeric labels and floats as their bits, without a line end. */
void intel_print(Context *context, Text *text, const IntelInstr *instr);

#endif
