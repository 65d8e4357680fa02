/* Runs GPU code objects on the CPU, from their machine code, as a runtime would launch them.
 *
 * The simulator is stricter than hardware: it stops with a located message at a result used before
 * its wait, a documented hazard, a register beyond the declared count, an unknown encoding or an
 * access to unmapped memory.
 */
#ifndef LATHE_SIMULATOR_H
#define LATHE_SIMULATOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One device and its address space. */
typedef struct lathe_simulator lathe_simulator;

/* What a graphics driver sets up for code that does not follow the runtime's conventions. */
typedef struct {
    const uint32_t *registers; /* user registers, after those that the object asks for */
    size_t register_count;
    const void *tables; /* read-only memory at a fixed address, which is 2^47 or more */
    size_t table_size;
    uint64_t table_address;
} lathe_driver_state;

typedef struct {
    const void *object; /* an AMD code object or an Intel zebin, which names its target */
    size_t object_size;
    const char *kernel; /* may be NULL if the object has one kernel */
    uint32_t groups[3];
    uint32_t workgroup_size[3]; /* zeros take the size that the object requires */
    const void *arguments;      /* the explicit arguments; the simulator adds the hidden ones */
    size_t argument_size;
    uint64_t max_steps; /* instructions that one workgroup may execute; 0 takes the default */
    const lathe_driver_state *driver; /* may be NULL */
    /* If not NULL, it is given each instruction's text the first time that a wave runs it. */
    void (*on_reached)(void *user, const char *instruction);
    void *user;
    uint64_t reserved[8]; /* must be zero */
} lathe_dispatch;

typedef struct {
    uint64_t waves;
    uint64_t instructions; /* executed, summed over the waves */
    uint64_t cycles;       /* estimated for each wave as if it had its SIMD to itself, and summed */
} lathe_dispatch_statistics;

/* Returns NULL when out of memory. */
lathe_simulator *lathe_simulator_create(void);
void lathe_simulator_destroy(lathe_simulator *simulator);

/* Lets kernels reach the caller's memory, which must outlive the simulator's use of it.
 * Returns its device address, or 0 when out of memory. */
uint64_t lathe_simulator_map(lathe_simulator *simulator, void *memory, size_t size);

/* Runs one dispatch to its end. `statistics` may be NULL. */
bool lathe_simulator_run(lathe_simulator *simulator, const lathe_dispatch *dispatch,
                         lathe_dispatch_statistics *statistics);

/* The cause and the place of the last failure. */
const char *lathe_simulator_error(const lathe_simulator *simulator);

#ifdef __cplusplus
}
#endif

#endif
