/* What a send asks of a shared unit, and the descriptor that says so. */
#ifndef ISA_INTEL_MESSAGE_H
#define ISA_INTEL_MESSAGE_H

#include "isa/intel/isa.h"

typedef enum {
#define MESSAGE(enumerator, ...) INTEL_##enumerator,
#include "isa/intel/messages.def"
    INTEL_MESSAGE_COUNT
} IntelMessageKind;

enum { INTEL_DUAL_LANES = 2 }; /* of a SIMD4x2 message */

typedef enum { INTEL_LOAD, INTEL_STORE, INTEL_UPDATE, INTEL_SIGNAL } IntelAction;

enum {
    INTEL_A64 = 1,         /* addresses have 64 bits, and there is no surface */
    INTEL_BLOCK = 2,       /* one address, in a header, serves all the data */
    INTEL_OWORD_UNITS = 4, /* which counts units of 16 bytes */
    INTEL_SCRATCH = 8,     /* the descriptor has the address, in registers */
    INTEL_COMPONENTS = 16, /* a mask chooses among four dwords */
    INTEL_FLOAT_UPDATE = 32,
    INTEL_SURFACE = 64,
    INTEL_HEADER = 128,
    INTEL_OPTIONAL_HEADER =
        256,           /* with which the stateless surface is the thread's scratch memory */
    INTEL_TYPED = 512, /* an address is up to four coordinates of a texel */
    /* Haswell's SIMD4x2: each of two lanes has half of a register. An address is in x, data are
     * where their components say, and an atomic has its operands in x and y. */
    INTEL_DUAL = 1024,
};

/* Surfaces that are not in the binding table. A bindless one is the slot of the heap that the
 * extended descriptor has from INTEL_BINDLESS_SHIFT up. */
enum { INTEL_BINDLESS_SHIFT = 12 };
enum { INTEL_BINDLESS = 252, INTEL_INCOHERENT, INTEL_SHARED_MEMORY, INTEL_STATELESS };

typedef enum {
    INTEL_ATOMIC_AND = 1,
    INTEL_ATOMIC_OR,
    INTEL_ATOMIC_XOR,
    INTEL_ATOMIC_EXCHANGE,
    INTEL_ATOMIC_INCREMENT,
    INTEL_ATOMIC_DECREMENT,
    INTEL_ATOMIC_ADD,
    INTEL_ATOMIC_SUBTRACT,
    INTEL_ATOMIC_REVERSE_SUBTRACT,
    INTEL_ATOMIC_SIGNED_MAX,
    INTEL_ATOMIC_SIGNED_MIN,
    INTEL_ATOMIC_MAX,
    INTEL_ATOMIC_MIN,
    INTEL_ATOMIC_COMPARE_EXCHANGE,
    INTEL_ATOMIC_PREDECREMENT,
    INTEL_ATOMIC_FLOAT_MAX = 1,
    INTEL_ATOMIC_FLOAT_MIN,
    INTEL_ATOMIC_FLOAT_COMPARE_EXCHANGE,
} IntelAtomic;

/* A field of a descriptor, and what each of its codes means; 0 marks one that is reserved. */
typedef struct {
    uint8_t low, width, meanings[8];
} IntelChoice;

typedef struct {
    uint8_t unit, action;
    uint16_t traits;
    uint32_t mask, match; /* the bits of a descriptor that tell the kind */
    IntelChoice lanes, size, count;
} IntelMessageInfo;

extern const IntelMessageInfo intel_messages[INTEL_MESSAGE_COUNT];

/* Each of `lanes` addresses reaches `count` elements of `size` bytes. */
typedef struct {
    uint8_t kind, lanes, size, count;
    uint8_t surface, components, atomic;
    bool responds;   /* for an atomic or a fence */
    uint16_t offset; /* in scratch */
    bool has_header; /* where that is optional */
    /* Of a typed message: how many of u, v, r and the level it has, and whether its channels are
     * the second eight of sixteen. */
    uint8_t coordinates;
    bool is_upper_half;
} IntelMessage;

/* In registers. */
typedef struct {
    unsigned first, second, response;
} IntelLengths;

static inline IntelLengths intel_lengths(uint32_t descriptor, uint32_t extended)
{
    return (IntelLengths){bit_field(descriptor, 25, 4), bit_field(extended, 6, 5),
                          bit_field(descriptor, 20, 5)};
}

/* Moves the boundary between a send's payloads, so that the first has so many registers. */
static inline void intel_split_payload(IntelInstr *send, unsigned first)
{
    uint32_t moved = first - intel_lengths(send->descriptor, send->extended).first;
    send->descriptor += moved << 25;
    send->extended -= moved << 6;
}

/* Fails for a message that the table lacks. It leaves `coordinates` at 0. */
bool intel_read_descriptor(unsigned unit, uint32_t descriptor, IntelMessage *message);

/* Whether a generation has a kind of message, in the shape that the table gives it. */
bool intel_has_message(IntelGeneration generation, IntelMessageKind kind);

/* For a send whose first payload is the header, or without one the addresses. */
IntelLengths intel_message_lengths(const IntelMessage *message);

/* Sets the unit and both descriptors of such a send, or on Haswell of one with a single payload.
 * Fails if the kind lacks the shape. */
bool intel_set_message(IntelInstr *send, const IntelMessage *message);

/* The rules that depend on lengths, which may be known only when the send runs. */
const char *intel_check_payloads(const IntelInstr *instr, IntelLengths lengths);

#endif
