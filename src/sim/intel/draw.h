/* A draw on an Intel GPU. Each stage is set up from its object's commands, as a driver would. */
#ifndef SIM_INTEL_DRAW_H
#define SIM_INTEL_DRAW_H

#include "isa/intel/commands.h"
#include "isa/intel/outputs.h"
#include "sim/graphics/pipeline.h"
#include "sim/intel/thread.h"

typedef struct {
    Device device;
    lathe_dispatch dispatch; /* of one thread, with the stage's arguments */
    IntelStageRecord record;
    const uint32_t *batch, *batch_end;
    const uint32_t *commands[INTEL_COMMAND_KINDS]; /* the last of each kind */
    uint8_t pushed[INTEL_MAX_PUSHED_REGISTERS * INTEL_REGISTER_SIZE];
    unsigned pushed_registers;
} Stage;

/* A vertex comes from the fetcher and goes to the clipper in one entry of the URB. */
enum { ENTRY_WORDS = 4 * INTEL_SLOT_COUNT + 16 };
typedef uint32_t Entry[ENTRY_WORDS];

typedef struct {
    uint8_t controls[4], kept; /* IntelComponentControls; the components that packing keeps */
    TexelFormat format;
    lathe_attribute_argument buffer;
    uint32_t step; /* in instances, or 0 to step by vertex */
} Element;

struct Draw {
    Context *context;
    const lathe_draw *state;
    Stage vertex, fragment;
    lathe_dispatch_statistics statistics;

    Element elements[INTEL_MAX_ELEMENTS];
    unsigned element_count, entry_words;
    const Batch *batch;
    Entry entries[BATCH_LIMIT];

    /* Of the fragment thread that runs: */
    unsigned width;
    Fragment *fragments;
    uint32_t covered, finished; /* lanes with coverage, and those that had their last write */
    uint32_t written[LATHE_MAX_COLOR_TARGETS];
};

/* ---- draw.c ---- */

/* A field of a command that is absent is 0. */
uint32_t stage_field(const Stage *stage, IntelField field, unsigned row);
void stage_read_argument(const Stage *stage, uint64_t offset, void *into, size_t size);

/* Gives a poisoned thread, with its header and with the pushed data from register `first` on. */
Thread *stage_start_thread(Stage *stage, uint32_t channels, unsigned first);
void stage_run_thread(Draw *draw, Stage *stage);

/* Fails if the payload does not fit. */
uint32_t *payload_register(Thread *thread, unsigned number);

/* ---- fetch.c ---- */

void fetch_prepare(Draw *draw);
/* Fills the entry of each of the batch's vertices. */
void fetch_vertices(Draw *draw, const Batch *batch);

/* ---- vertices.c ---- */

void urb_prepare(Draw *draw);
void urb_shade_vertices(void *self, Batch *batch);
/* The handle that a thread gets for one of the batch's vertices, and the way back. */
uint32_t urb_handle(unsigned vertex);
uint32_t *urb_find(Thread *thread, uint32_t handle, unsigned first_word, unsigned count);

/* ---- vertex_pairs.c ---- */

void pairs_prepare(Draw *draw);
void pairs_shade(Draw *draw, Batch *batch);

/* ---- pixels.c, targets.c ---- */

void windower_prepare(Draw *draw, Shaders *shaders);
void windower_shade(void *self, const Quad *quads, unsigned count, Fragment *fragments);
void targets_write(Thread *thread, uint32_t channels, const uint8_t *payload);
void targets_check_finished(Draw *draw);

#endif
