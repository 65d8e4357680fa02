/* An instruction as the simulator keeps it: decoded and checked once, when first reached. */
#ifndef SIM_AMD_STEP_H
#define SIM_AMD_STEP_H

#include "base/bit_set.h"
#include "isa/amd/isa.h"

/* One bit for each AmdOperand. */
typedef struct {
    uint64_t words[AMD_NO_OPERAND / 64];
} OperandSet;

static inline bool sets_meet(const OperandSet *a, const OperandSet *b)
{
    uint64_t common = 0;
    for (unsigned i = 0; i < AMD_NO_OPERAND / 64; i++)
        common |= a->words[i] & b->words[i];
    return common;
}

enum { LOW_HALF = 1, HIGH_HALF = 2, BOTH_HALVES = 3 };

/* One register that an instruction reads or writes. */
typedef struct {
    AmdOperand reg;
    uint8_t halves;
    bool written;
} Use;

typedef struct {
    AmdOperand operand;
    uint8_t type;
    uint8_t part; /* AMD_PART_WHOLE, unless SDWA picks one */
    bool high, neg, abs;
    bool second_high, second_neg; /* for the second value of a packed source */
    uint64_t constant;
} Source;

/* Lane-wise work with one result. A dual-issue pair, a packed instruction and a swap are two. */
typedef struct {
    uint16_t opcode;
    AmdOperand dst;
    uint8_t type; /* of `dst` */
    uint8_t part; /* where the result goes in `dst`, and what becomes of the rest */
    bool on_floats;
    uint8_t source_count;
    Source sources[3];
} Operation;

typedef enum {
    UNIT_SCALAR,
    UNIT_CONTROL,
    UNIT_VECTOR,
    UNIT_SCALAR_FLOAT,
    UNIT_CROSS_LANE,
    UNIT_MEMORY,
    UNIT_STRUCTURED,
    UNIT_IMAGE,
    UNIT_EXPORT,
    UNIT_INTERPOLATION,
} Unit;

typedef struct {
    AmdDecoded decoded;
    const AmdOpcodeInfo *info; /* of the first instruction */
    uint64_t address;
    uint8_t unit, use_count, operation_count;
    uint16_t issue_cycles, latency;
    OperandSet touched;
    Use uses[28];
    Operation operations[2];
} Step;

// NOLINTBEGIN(bugprone-macro-parentheses): it declares `use`
#define FOR_EACH_USE(use, step) \
    for (const Use *use = (step)->uses; (use) < (step)->uses + (step)->use_count; (use)++)
// NOLINTEND(bugprone-macro-parentheses)

/* Fills in all but `decoded` and `address`. */
void step_prepare(AmdIsa isa, Step *step);

/* timing.c: the cycles until an opcode's result is there, and until the next instruction issues. */
unsigned timing_latency(AmdIsa isa, AmdOpcode opcode);
unsigned timing_issue_cycles(AmdIsa isa, const AmdInstr *instr);

#endif
