/* What the selection of images and of the graphics stages shares. */
#ifndef AMD_SELECT_STAGE_H
#define AMD_SELECT_STAGE_H

#include "amd/select/selector.h"
#include "isa/amd/graphics.h"

enum { FLOAT_ONE = 0x3f800000 };

/* Vertex and fragment shaders hold their outputs back until the end, where they leave together. */
typedef struct {
    Unit units[4];
    uint8_t written; /* a bit for each unit */
} Output;

struct Stage {
    Output outputs[IR_PORT_COUNT];
    Unit draw_values[IR_DRAW_VALUE_COUNT];
    uint32_t skip; /* where a wave goes that has no lanes left */

    /* Vertex */
    Unit attributes[LATHE_MAX_LOCATIONS][4];
    Unit vertex_index, instance_index, unbased_indices[2], ring[4], ring_offset;

    /* Fragment */
    Unit inputs[AMD_INPUT_COUNT][2];
    /* By place: a read that ran outside all constructs. */
    IrId outermost_reads[4 * LATHE_VARYING_COUNT];
    Unit corner_of, corner; /* the last derivative's source, and that of its quad's first lane */
    uint32_t corner_until;  /* the end of its instructions */
    AmdOperand next_copy;
    IrId last_in_quads; /* the last instruction that needs helper lanes */
    bool tracks_lanes;  /* the first of the selector's `masks` has the lanes that are no helpers */
    bool in_quads, has_helpers, has_demoted;
    bool ends_early; /* something goes to `skip` */
};

static inline AmdGraphics *graphics_of(const Selector *s)
{
    return &s->program->graphics;
}

static inline bool is_at_least(const Selector *s, AmdGeneration generation)
{
    return s->program->isa.generation >= generation;
}

/* ---- inputs.c ---- */

/* The instruction that defines the inputs, so far with the address of the arguments. */
MirInstr *begin_inputs(Selector *s, AmdOperand arguments);

/* ---- stage.c ---- */

/* An instruction on physical registers and constants, which nothing moves across. */
void emit_fixed(Selector *s, AmdOpcode opcode, AmdOperand dst, Unit a, Unit b);
void emit_immediate(Selector *s, unsigned opcode, uint32_t immediate);
/* A skip is a branch that the graphs of blocks do not show. Whatever it passes over must not matter
 * to what runs after its label. */
uint32_t new_skip(Selector *s);

typedef struct {
    Output output;
    uint8_t target;
    bool compressed;
} Export;

/* Moves the units to vector registers. */
Export make_export(Selector *s, unsigned target, Output output);
MirInstr *emit_export(Selector *s, const Export *export, bool done);
/* Follows each run of exports. */
void end_exports(Selector *s);

/* ---- vertex.c, attributes.c ---- */

void begin_vertex_shader(Selector *s);
void fetch_attributes(Selector *s);
Source select_vertex_input(Selector *s, const IrInstr *instr);
void end_vertex_shader(Selector *s);

/* ---- fragment.c, quads.c, colours.c ---- */

void note_fragment_input(Selector *s, const IrInstr *instr);
void begin_fragment_shader(Selector *s);
Source select_fragment_input(Selector *s, const IrInstr *instr);

bool needs_quads(const void *selector, const IrInstr *instr);
Source live_lanes(const Selector *s);
void enter_quads(Selector *s);
/* Leaves exec with just the lanes that were not discarded. */
void drop_helpers(Selector *s);
Source select_derivative(Selector *s, const IrInstr *instr);
Source select_quad_copy(Selector *s, const IrInstr *instr);
void select_demote(Selector *s, const IrInstr *instr);

void end_fragment_shader(Selector *s);

#endif
