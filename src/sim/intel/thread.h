/* The state of a dispatch or of a stage, and of its threads. */
#ifndef SIM_INTEL_THREAD_H
#define SIM_INTEL_THREAD_H

#include "sim/intel/bindings.h"
#include "sim/intel/scoreboard.h"
#include "sim/intel/zebin.h"
#include "sim/memory.h"
#include "sim/schedule.h"

enum {
    REGISTER_BYTES = INTEL_REGISTER_COUNT * INTEL_REGISTER_SIZE,
    MAX_CHANNELS = 32,
    FIRST_OF_FOURS = 0x11111111, /* of the channels */
    DESTINATION = 3,             /* among the operands */
    BARRIER_ID = 0x2a << 24,     /* in r0.2; any will do, and a message has to repeat it */
};

#define FUSION_HAZARD "Wa_1407528679: a send that ignores the mask needs a predicate here, because "

#define FOR_EACH_CHANNEL(channel, mask)                                                   \
    for (uint32_t left = (mask), (channel); left && ((channel) = lowest_bit(left), true); \
         left &= left - 1)

typedef struct Step Step;

/* An instruction that has been decoded and checked. */
struct Step {
    IntelInstr instr;
    uint32_t place;
    uint32_t channels, cycles; /* the first: those that its size and its write mask leave */
    uint16_t bytes[DESTINATION + 1][MAX_CHANNELS]; /* where the elements of direct operands lie */
    Access access;
    bool is_indirect; /* the access depends on a0 */
    /* For a send with no mask and no predicate: how often each thread of the workgroup ran it. */
    uint32_t *unguarded_runs;
    Step *next_unguarded;
};

typedef struct Device Device;
typedef struct Draw Draw;

typedef struct {
    Device *device;
    unsigned index;
    const Step *step;
    uint32_t ip;
    uint32_t dispatched, active, call_mask;
    uint32_t waiting, resume[MAX_CHANNELS]; /* a channel that waits runs again at its `resume` */
    bool has_signalled, has_ended;
    uint64_t cycles;

    _Alignas(uint32_t) uint8_t registers[REGISTER_BYTES];
    uint16_t addresses[16];
    uint32_t flags[2], control[3];
    int64_t accumulators[32]; /* one for each two bytes, because integers keep more bits here */
    uint8_t *scratch;
    Scoreboard scoreboard;
} Thread;

struct Device {
    Context *context;
    SimMemory *memory;
    const lathe_dispatch *dispatch;
    IntelGeneration generation;
    IntelKernel kernel;
    Step **steps; /* for each 8 bytes of code, once it has run */
    Step *unguarded;
    Bindings bindings;
    SimRegion shared;
    uint32_t scratch_size, group[3];
    bool has_barrier;
    unsigned thread_count;
    Thread *threads;
    /* In a draw: what serves the messages to the URB or to render targets. */
    Draw *draw;
    void (*serve_output)(Thread *thread, uint32_t channels, const uint8_t *payload);
};

enum { SCRATCH_UNIT = 1024 };

/* What every stage has in r0.3: where its samplers are, and the logarithm of its scratch size. */
static inline uint32_t thread_state_pointers(const Thread *thread)
{
    return SAMPLER_POINTER |
           highest_bit(2 * max_u32(divide_up(thread->device->scratch_size, SCRATCH_UNIT), 1) - 1);
}

/* And in r0.5: where its scratch memory is, and the hardware's id of the thread. */
static inline uint32_t thread_scratch_pointer(const Thread *thread)
{
    return (thread->index + 1) << 21 | thread->index;
}

/* Stops the dispatch with a message located at the thread's instruction. */
__attribute__((format(printf, 2, 3))) _Noreturn void thread_fail(const Thread *thread,
                                                                 const char *format, ...);

/* Poisons all but the general registers. */
Thread *thread_start(Device *device, unsigned index, uint32_t channels);
Step *thread_fetch(Thread *thread, uint32_t place);
SimWaveState thread_run(Thread *thread, uint32_t *steps);

/* Once the code, the threads' number and their scratch size are known. */
void device_allocate(Device *device);
SimMachine device_for_scheduler(Device *device, void (*start_group)(void *, const uint32_t[3]));

/* Masks count from the instruction's first channel. */
uint32_t thread_predicate(const Thread *thread);
void thread_set_flags(Thread *thread, uint32_t channels, uint32_t values);

/* An integer comes extended to 64 bits, and a float as its bits. Modifiers are not applied. */
int64_t thread_read(Thread *thread, const IntelOperand *source, unsigned channel);
void thread_write(Thread *thread, const IntelOperand *dst, unsigned channel, int64_t value);

void thread_compute(Thread *thread, uint32_t channels);

void thread_branch(Thread *thread, uint32_t channels);
void thread_wake(Thread *thread);

uint32_t thread_descriptor(const Thread *thread);
uint32_t thread_extended_descriptor(const Thread *thread);
IntelLengths thread_lengths(const Thread *thread);
void thread_send(Thread *thread, uint32_t channels);

#endif
