/* What the graphics stages of every generation share: the data that is pushed into their threads,
 * the commands that set them up, and their object. docs/abi-intel.md has the contract. */
#ifndef INTEL_GRAPHICS_H
#define INTEL_GRAPHICS_H

#include "intel/intel.h"
#include "ir/stage.h"
#include "isa/intel/commands.h"

enum { INTEL_NOT_PUSHED = -1 };

struct IntelGraphics {
    IrStage stage;
    IntelStageRecord record;

    /* The pushed data starts with the push constants and the tables. */
    uint8_t push_lengths[INTEL_PUSH_RANGES], push_slots[INTEL_PUSH_RANGES];
    uint32_t pushed_registers;
    uint32_t draw_values; /* their byte in the pushed data, if they are there */

    WordList commands;
    uint16_t command_starts[INTEL_COMMAND_KINDS]; /* of the last of each kind, plus one */
    IntelField scratch_field;
};

/* ---- graphics.c ---- */

/* Needs `arguments`, which grow by the attributes. Sets `graphics` and `state`. */
IntelGraphics *intel_begin_graphics(IntelProgram *program);

/* Adds a command, even if there is one of its kind. See intel_add_command for `dwords`. */
void intel_begin_command(IntelProgram *program, IntelCommand command, unsigned dwords);
/* In the last command of the field's kind, which is added if there is none. */
void intel_set_row(IntelProgram *program, IntelField field, unsigned row, uint32_t value);

static inline void intel_set(IntelProgram *program, IntelField field, uint32_t value)
{
    intel_set_row(program, field, 0, value);
}

/* Of an assembled vertex or fragment shader. */
const void *intel_build_stage_object(IntelProgram *program, size_t *size);

/* ---- push.c ---- */

/* Ranges of uniform buffers take what the rest leaves of `budget` registers. `lengths` is the field
 * of the stage's 3DSTATE_CONSTANT. */
void intel_plan_pushes(IntelProgram *program, uint32_t budget, bool has_draw_values,
                       IntelField lengths);

/* The byte of the pushed data that holds what a load from a buffer reads, or INTEL_NOT_PUSHED. */
int32_t intel_find_pushed(const IntelProgram *program, const IrInstr *load);

/* ---- vertex_format.c ---- */

/* Of the eight distances in the URB. */
static inline unsigned intel_clip_mask(const lathe_state *state)
{
    return (unsigned)low_mask(state->clip_distances);
}

static inline unsigned intel_cull_mask(const lathe_state *state)
{
    return 0xff00U >> state->cull_distances & 0xff;
}

/* Where one component of a vertex shader's output lies in the URB, in dwords. */
unsigned intel_output_word(unsigned port, unsigned component);

/* A bit for each dword of each slot that the shader must write. The header's first is a zero. */
void intel_lay_out_outputs(IntelProgram *program, uint8_t written[INTEL_SLOT_COUNT]);

/* Where the fetcher puts the place of an attribute. It has few formats with blue first, and takes
 * the others as if red were. */
unsigned intel_fetched_place(const IntelProgram *program, unsigned place);

/* Fills a row of 3DSTATE_VERTEX_ELEMENTS from the `index`th attribute, or with no source. */
void intel_describe_attribute(IntelProgram *program, unsigned element, unsigned index);
void intel_describe_element(IntelProgram *program, unsigned element, const uint8_t controls[4]);

/* Sets the size of a URB entry, which holds the inputs first and the outputs later. */
void intel_describe_entry(IntelProgram *program, unsigned input_words);

#endif
