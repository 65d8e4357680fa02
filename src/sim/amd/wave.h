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
    /* Before gfx11 a kernel is told where its scratch lies, and tells the hardware. These make
     * addresses for that purpose alone, with a carry for every wave but the first. */
    SCRATCH_BASE_HIGH = 0x3000,
    SCRATCH_BASE_LOW = -0x1000,
    SCRATCH_WAVE_STRIDE = 1 << 24,
    DESCRIPTOR_SWIZZLE_SHIFT = 31, /* in word 1, before gfx11 */
    DESCRIPTOR_ADD_LANE = 1 << 23, /* in word 3 */
};

/* The MODE register. Rounding and denormals have two bits for f32, then two for f16 and f64. */
enum {
    MODE_ROUNDING_SHIFT = 0,
    MODE_DENORMAL_SHIFT = 4,
    MODE_DX10_CLAMP = 1 << 8,
    MODE_IEEE = 1 << 9,
};

/* Operations in one queue finish in order, except in the scalar queue. Only gfx12 has a queue for
 * samples. Exports and parameter loads share a counter, but not an order. */
typedef enum {
    QUEUE_VECTOR,
    QUEUE_LDS,
    QUEUE_SCALAR,
    QUEUE_SAMPLE,
    QUEUE_EXPORT,
    QUEUE_PARAMETER,
    QUEUE_STORE,
    QUEUE_COUNT,
} Queue;

typedef struct {
    uint64_t issued, finished;
} LdsProgress;

/* An operation's ticket is its place in its queue, from 1. */
typedef struct {
    uint64_t issued[QUEUE_COUNT], finished[QUEUE_COUNT];
    LdsProgress on_arrival, at_barrier; /* at the next barrier, and at the last */
    OperandSet pending;
    OperandSet sampled; /* of those, the ones whose last load has a sampler */
    uint64_t tickets[AMD_NO_OPERAND][QUEUE_COUNT]; /* valid for the pending registers */
    uint64_t lanes[AMD_NO_OPERAND];                /* that their loads write */
} Waits;

enum { COMPLETION_WINDOW = 64 }; /* more than any wait can leave outstanding */

/* The cycle estimate. Each time says when something is there to be used. */
typedef struct {
    uint64_t now;
    uint64_t registers[AMD_NO_OPERAND][2]; /* by half; scc has its operand's number */
    uint64_t vector_results, vector_masks, scalar_results;
    uint64_t completions[QUEUE_COUNT][COMPLETION_WINDOW]; /* by ticket */
} Timing;

/* Times count the wave's vector ALU instructions, from 1. */
typedef struct {
    const Step *step;
    uint64_t time;
} PastStep;

enum { HAZARD_WINDOW = 16 };

typedef struct {
    uint64_t now;
    uint64_t drained; /* the results up to this time have reached their registers */
    PastStep transcendentals[2];
    const Step *recent[HAZARD_WINDOW]; /* by time, modulo the window */
    uint64_t exec_changes;             /* bit i: a scalar write of exec followed time `now - i` */
    bool after_cmpx, after_nop;
    OperandSet lane_masks, overwritten_masks;
    uint64_t pairs_read;                     /* scalar pairs, by vector instructions */
    OperandSet written_by_vectors;           /* of those pairs */
    uint64_t scalar_count, scalar_drained;   /* these count scalar ALU instructions */
    uint64_t scalar_writes[AMD_INLINE_ZERO]; /* to those pairs */
    uint32_t reading_queues; /* of the memory instructions since the last vector one */
    OperandSet read_by_queue[QUEUE_COUNT]; /* valid for those queues */
} Hazards;

/* Times count wait states, and are those just after an instruction; zero is never. */
typedef struct {
    uint64_t now;
    uint64_t vector_writes[AMD_NO_OPERAND];
    uint64_t m0_write, float_atomic;
    PastStep wide_store, setreg;
} WaitStates;

typedef struct Machine Machine;
typedef struct Stage Stage;

typedef struct {
    Machine *machine;
    unsigned index, size;
    const Step *step; /* the instruction being run */
    uint64_t pc;      /* the address of the next one */
    uint32_t mode;
    bool scc, indexing, has_signalled, has_ended;
    uint32_t flat_scratch[2]; /* gfx10's hardware register */
    uint32_t sgprs[AMD_INLINE_ZERO];
    uint32_t *vgprs;        /* by register, then by lane */
    uint32_t *shared_vgprs; /* the last value of each, in 32 lanes */
    uint8_t *scratch;       /* by lane, then by address */
    Hazards hazards;
    WaitStates states;
    Timing timing;
    Waits waits;
} Wave;

struct Machine {
    Context *context;
    SimMemory *memory;
    Kernel kernel;
    const lathe_dispatch *dispatch;
    Stage *stage; /* NULL in compute */
    const char *stage_name;
    AmdIsa isa;
    unsigned plain_sgprs, special_sgprs; /* that the code reached so far needs, on gfx9 */
    const Step **steps;                  /* by word of the code segment */
    uint32_t group[3];
    Wave *waves;
    unsigned wave_count;
    unsigned first_shared_vgpr, vgpr_count; /* the two halves of a wave64 share the last ones */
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

static inline uint64_t wave_scratch_base(unsigned wave_index)
{
    return ((uint64_t)SCRATCH_BASE_HIGH << 32) + (uint32_t)SCRATCH_BASE_LOW +
           (uint64_t)wave_index * SCRATCH_WAVE_STRIDE;
}

/* wave.c */
SimWaveState wave_run(Wave *wave, uint32_t *steps);
const Step *wave_fetch(Wave *wave);
__attribute__((format(printf, 2, 3))) _Noreturn void wave_fail(const Wave *wave, const char *format,
                                                               ...);
__attribute__((format(printf, 3, 4))) _Noreturn void
wave_fail_on_register(const Wave *wave, unsigned reg, const char *format, ...);
/* The register that is `distance` after `operand`, checked as if the instruction had named it. */
unsigned wave_relative_register(const Wave *wave, AmdOperand operand, uint32_t distance,
                                unsigned count, bool written);

/* waits.c */
void waits_start_group(Machine *machine);
void waits_check_register(const Wave *wave, unsigned reg, bool written);
unsigned waits_queues(const Wave *wave); /* a bit for each that the instruction joins */
void waits_issue(Wave *wave);
void waits_run(Wave *wave); /* does nothing unless the instruction is a wait */
void waits_arrive(Wave *wave);
void waits_pass_barrier(Machine *machine);
void waits_note_lds_write(Wave *wave, uint32_t address);
void waits_check_lds_read(const Wave *wave, uint32_t address);

/* hazards.c */
void hazards_check_once(const Wave *wave);
void hazards_advance(Wave *wave);

/* wait_states.c */
void wait_states_advance(Wave *wave);

/* timing.c */
void timing_issue(Wave *wave);
void timing_enqueue(Wave *wave, Queue queue, uint64_t ticket);
void timing_await(Wave *wave, Queue queue, uint64_t ticket);
void timing_jump(Wave *wave);
void timing_pass_barrier(Machine *machine);

/* The units, each of which runs `wave->step`. */
void run_scalar(Wave *wave);
SimWaveState run_control(Wave *wave);
void run_vector(Wave *wave);
void run_scalar_float(Wave *wave);
void run_cross_lane(Wave *wave);
void run_indexed(Wave *wave);
void run_memory(Wave *wave);
void run_structured(Wave *wave);
void run_image(Wave *wave);
void run_export(Wave *wave);
void run_allocation(Wave *wave);
void run_interpolation(Wave *wave);

/* access.c. The first stops the run unless the instruction may reach all the bytes. */
uint8_t *wave_memory(const Wave *wave, uint64_t address, uint64_t size);
/* On the data at src[1] and, for some, at `second`. `bytes` is NULL out of range. */
void run_lane_atomic(const Wave *wave, const AmdOpcodeInfo *info, size_t lane, uint8_t *bytes,
                     unsigned second);
void check_descriptor(const Wave *wave, AmdOperand first, const char *complaint);

/* exports.c: stops the run if the instruction writes to memory in a helper lane. */
void check_helpers(const Wave *wave);

/* scalar.c: any operand but a vector register. An absent one is zero. */
uint64_t read_scalar(const Wave *wave, AmdOperand operand, AmdType type);
/* The same for a source of the instruction being run. */
uint64_t read_scalar_source(const Wave *wave, unsigned index);

/* cross_lane.c: applies DPP to a register for 32 lanes from `first`, and returns those that may
 * still write. */
uint32_t apply_dpp(const Wave *wave, const uint32_t *in, unsigned first, uint32_t *out);

/* atomics.c: the new value in memory. */
uint64_t apply_atomic(const AmdOpcodeInfo *info, uint64_t old, uint64_t data, uint64_t second);

#endif
