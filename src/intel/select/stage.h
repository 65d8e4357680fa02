/* Selection for vertex and fragment shaders on Gen12LP. */
#ifndef INTEL_SELECT_STAGE_H
#define INTEL_SELECT_STAGE_H

#include "intel/fragment_format.h"
#include "intel/select/selector.h"

/* The values that the fetcher makes, from IR_BASE_VERTEX to IR_INSTANCE_INDEX. */
enum { GENERATED_VALUES = IR_INSTANCE_INDEX - IR_BASE_VERTEX + 1 };

struct Stage {
    const IrInstr *outputs[IR_PORT_COUNT];

    /* Vertex. An input has a number: its dword in the URB. */
    uint8_t generated[GENERATED_VALUES], attributes[4 * LATHE_MAX_LOCATIONS];
    uint32_t first_input, pushed_inputs; /* the register of input 0, and how many have one */
    uint32_t lasting_inputs;
    uint8_t written[INTEL_SLOT_COUNT + 1]; /* the dwords of each slot */
    MirTemp input_temps; /* would be that of input 0, which may be a lasting one */

    /* Fragment */
    IntelPixelPayload payload;
    Operand coordinates[2];
    uint32_t copied;  /* the registers that quad copies have taken */
    bool has_demoted; /* since the last quads left */
};

static inline const IrStage *survey_of(const Selector *s)
{
    return &s->program->graphics->stage;
}

/* ---- stage.c ---- */

/* The undefined temporary if the shader does not write the component. */
Operand xe_get_output(Selector *s, unsigned port, unsigned component);
/* A vector temporary. A copy is a new one, which is free to lie where its payload does. */
Operand xe_own_vector(Selector *s, Operand operand);
Operand xe_view_index(const Selector *s);
/* A payload, which lies in the last registers if its message ends the thread. */
Operand xe_use_payload(Selector *s, const Operand *members, unsigned size, bool ends_thread);

/* ---- vertex.c ---- */

void xe_begin_vertex(Selector *s);
void xe_select_vertex_input(Selector *s, const IrInstr *instr);
void xe_end_vertex(Selector *s);

/* ---- fragment.c ---- */

void xe_begin_fragment(Selector *s);
void xe_select_fragment_input(Selector *s, const IrInstr *instr);

/* ---- quads.c ---- */

/* The lanes that are not helpers, in a shader that tracks them. */
static const IntelGuard live_lanes = {INTEL_PER_CHANNEL, 2, true};

void xe_prepare_quads(Selector *s);
void xe_select_across_quads(Selector *s, const IrInstr *instr);

/* ---- colours.c ---- */

void xe_end_fragment(Selector *s);

#endif
