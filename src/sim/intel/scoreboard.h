/* Checks software scoreboarding (SWSB): that code waits for every register that is still in use.
 *
 * The same rules follow a running thread, or every path through code that does not run.
 */
#ifndef SIM_INTEL_SCOREBOARD_H
#define SIM_INTEL_SCOREBOARD_H

#include "isa/intel/message.h"

enum {
    PIPELINE_DEPTH = 10, /* ordered instructions, after which an earlier one has finished */
    MAX_PARTS = 72,      /* an address for each of 32 channels, and two more sources */
    CAUSE_SIZE = 160,
};

typedef struct {
    unsigned count;
    struct {
        uint8_t first, count; /* registers */
        uint32_t bytes;       /* of each */
    } parts[MAX_PARTS];
} Footprint;

/* An instruction, and the registers that it may still read and write. */
typedef struct {
    const IntelInstr *instr;
    uint32_t place;
    unsigned age;       /* the ordered instructions since */
    unsigned followers; /* the tokens of those that read their sources after it */
    bool is_reading, is_writing;
    Footprint reads, writes;
} Pending;

/* Starts as all zeros. */
typedef struct {
    Pending ordered[PIPELINE_DEPTH], tokens[INTEL_TOKEN_COUNT];
    unsigned next_ordered;
} Scoreboard;

/* What only a running thread knows. */
typedef struct {
    const uint16_t *addresses; /* a0, or NULL to leave indirect operands out */
    uint32_t channels;
    IntelLengths lengths;
} Circumstances;

/* The byte of the general registers at which a channel's element lies. */
int intel_locate(const IntelOperand *operand, unsigned channel, const uint16_t *addresses);

/* A jump takes long enough for the ordered instructions to finish. */
void scoreboard_jump(Scoreboard *scoreboard);

/* These two return false, with the cause, if a dependency is missing. */
bool scoreboard_issue(Scoreboard *scoreboard, const IntelInstr *instr, uint32_t place,
                      Circumstances circumstances, char cause[CAUSE_SIZE]);

/* Follows immediate branches. `place` is set to the byte of the instruction that does not wait. */
bool scoreboard_check_paths(Context *context, const IntelInstr *code, size_t count, uint32_t *place,
                            char cause[CAUSE_SIZE]);

#endif
