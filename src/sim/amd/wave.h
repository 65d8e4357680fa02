/* The state of a running workgroup and its waves, and the units that work on it.
 *
 * Every instruction takes effect at once. Waits and hazards are bookkeeping beside the values:
 * they never change a result, and only stop a program that hardware might run differently. */
#ifndef SIM_AMD_WAVE_H
#define SIM_AMD_WAVE_H

#include "base/bits.h"
#include "sim/amd/object.h"
#include "sim/amd/step.h"
#include "sim/schedule.h"

enum {
    MAX_LANES = 64,
    /* The high words of the flat addresses of LDS and of scratch. */
    SHARED_APERTURE = 0x10000000,
    PRIVATE_APERTURE = 0x20000000,
};

/* The MODE register. Rounding and denormals have two bits for f32, then two for f16 and f64. */
enum {
    MODE_ROUNDING_SHIFT = 0,
    MODE_DENORMAL_SHIFT = 4,
    MODE_DX10_CLAMP = 1 << 8,
    MODE_IEEE = 1 << 9,
};

/* Operations in one queue finish in order, except in the scalar queue. */
typedef enum { QUEUE_VECTOR, QUEUE_LDS, QUEUE_SCALAR, QUEUE_COUNT } Queue;

/* An operation's ticket is its place in its queue, from 1. */
typedef struct {
    uint64_t issued[QUEUE_COUNT], finished[QUEUE_COUNT];
    uint64_t lds_issued_at_barrier, lds_finished_at_barrier;
    RegisterSet pending;
    uint64_t tickets[AMD_NO_OPERAND][QUEUE_COUNT]; /* valid for the pending registers */
} Waits;

/* Times count the wave's vector ALU instructions, from 1. */
typedef struct {
    const Step *step;
    uint64_t time;
} PastStep;

enum { HAZARD_WINDOW = 8 };

typedef struct {
    uint64_t now;
    uint64_t drained; /* the results up to this time have reached their registers */
    PastStep transcendentals[2];
    const Step *recent[HAZARD_WINDOW]; /* by time, modulo the window */
    uint64_t exec_changes;             /* bit i: a scalar write of exec followed time `now - i` */
    bool after_cmpx, after_nop;
    RegisterSet lane_masks, overwritten_masks;
} Hazards;

typedef struct Machine Machine;

typedef struct {
    Machine *machine;
    unsigned index, size;
    const Step *step; /* the instruction being run */
    uint64_t pc;      /* the address of the next one */
    uint32_t mode;
    bool scc;
    uint32_t sgprs[AMD_INLINE_ZERO];
    uint32_t *vgprs;  /* by register, then by lane */
    uint8_t *scratch; /* by lane, then by address */
    Hazards hazards;
    Waits waits;
} Wave;

struct Machine {
    Context *context;
    SimMemory *memory;
    Kernel kernel;
    AmdIsa isa;
    const Step **steps; /* by word of the code segment */
    uint32_t group[3];
    Wave *waves;
    unsigned wave_count;
    uint32_t lds_size, scratch_size;
    uint8_t *lds;
    uint64_t *lds_writers; /* by word: the ticket and the wave of the last write */
    bool lds_in_flight;    /* some wave passed the last barrier with LDS operations unfinished */
};

/* Declares `lane`, and runs the statement that follows for each bit of the mask. */
#define FOR_EACH_LANE(lane, mask)             \
    for (uint64_t lanes_left_ = (mask), lane; \
         lanes_left_ && ((lane) = lowest_bit(lanes_left_), 1); lanes_left_ &= lanes_left_ - 1)

static inline bool has_hazard(const Machine *machine, uint32_t hazard)
{
    return machine->kernel.processor->hazards & hazard;
}

static inline uint32_t *vgpr(const Wave *wave, unsigned operand)
{
    return wave->vgprs + (size_t)(operand - AMD_VGPR) * wave->size;
}

static inline uint64_t read_sgprs(const Wave *wave, unsigned operand, unsigned count)
{
    return wave->sgprs[operand] | (count > 1 ? (uint64_t)wave->sgprs[operand + 1] << 32 : 0);
}

static inline uint64_t exec_mask(const Wave *wave)
{
    return read_sgprs(wave, AMD_EXEC, wave->size / 32);
}

static inline void write_scalar(Wave *wave, unsigned operand, unsigned count, uint64_t value)
{
    if (!amd_is_sgpr(operand))
        return;
    wave->sgprs[operand] = (uint32_t)value;
    if (count > 1)
        wave->sgprs[operand + 1] = (uint32_t)(value >> 32);
}

/* wave.c */
SimWaveState wave_run(Wave *wave, uint32_t *steps);
const Step *wave_fetch(Wave *wave);
__attribute__((format(printf, 2, 3))) _Noreturn void wave_fail(const Wave *wave, const char *format,
                                                               ...);
__attribute__((format(printf, 3, 4))) _Noreturn void
wave_fail_on_register(const Wave *wave, unsigned reg, const char *format, ...);
/* The register that is m0 places after `operand`, checked as if the instruction had named it. */
unsigned wave_relative_register(const Wave *wave, AmdOperand operand, unsigned count, bool written);

/* waits.c */
void waits_start_group(Machine *machine);
void waits_check_register(const Wave *wave, unsigned reg, bool written);
void waits_issue(Wave *wave);
void waits_wait(Wave *wave, AmdWaitCounts counts);
void waits_pass_barrier(Machine *machine);
void waits_note_lds_write(Wave *wave, uint32_t address);
void waits_check_lds_read(const Wave *wave, uint32_t address);

/* hazards.c */
void hazards_check_once(const Wave *wave);
void hazards_advance(Wave *wave);

/* The units, each of which runs `wave->step`. */
void run_scalar(Wave *wave);
SimWaveState run_control(Wave *wave);
void run_vector(Wave *wave);
void run_cross_lane(Wave *wave);
void run_memory(Wave *wave);

/* scalar.c: any operand but a vector register. An absent one is zero. */
uint64_t read_scalar(const Wave *wave, AmdOperand operand, AmdType type);
/* The same for a source of the instruction being run. */
uint64_t read_scalar_source(const Wave *wave, unsigned index);

/* cross_lane.c: applies DPP to 32 lanes from `first`, and returns those that may still write. */
uint32_t apply_dpp(const Wave *wave, const uint32_t *in, unsigned first, uint32_t *out);

/* atomics.c: the new value in memory. */
uint64_t apply_atomic(const AmdOpcodeInfo *info, uint64_t old, uint64_t data, uint64_t second);

#endif
