/* What a vertex or fragment shader reads and writes, and the pipeline state that follows. */
#ifndef IR_STAGE_H
#define IR_STAGE_H

#include "ir/ir.h"

enum { IR_DRAW_VALUE_COUNT = IR_DRAW_INDEX - IR_VIEW_INDEX + 1 };

typedef struct {
    lathe_state state;
    uint32_t opcodes;                  /* a bit for each from IR_VIEW_INDEX on: use ir_stage_has */
    uint64_t ports;                    /* a bit for each that has an output */
    uint8_t written[IR_PORT_COUNT];    /* a bit for each component that is not undefined */
    uint8_t read[LATHE_VARYING_COUNT]; /* the same for those of each attribute or varying */
    uint8_t interpolations;            /* a bit for each IrInterpolation */
    uint8_t frag_coords;               /* and for each component */
    uint64_t varyings_at_vertices;
    bool writes_memory;
} IrStage;

/* The attributes' arguments start at the next multiple of 16 from `*argument_size`, which grows. */
void ir_survey_stage(IrShader *shader, const lathe_options *options, uint32_t *argument_size,
                     IrStage *stage);

/* Instructions that read across a quad, and what a back end does to select one ahead of its place.
 * It may be given the same one again. */
typedef struct {
    void *self;
    bool (*needs_quads)(const void *self, const IrInstr *instr);
    void (*select)(void *self, IrId id);
} IrQuadWork;

/* Selects those in the divergent parts of a construct that can stand before it, each after its
 * sources. Needs divergence. */
void ir_select_quad_work(const IrCode *code, IrId construct, const IrQuadWork *work);

static inline bool ir_stage_has(const IrStage *stage, IrOp op)
{
    return stage->opcodes >> (op - IR_VIEW_INDEX) & 1;
}

static inline bool ir_stage_writes(const IrStage *stage, unsigned port)
{
    return stage->ports >> port & 1;
}

#endif
