/* A draw's two hardware stages, which are set up from their objects' registers alone, and the
 * units that only they have. docs/abi.md says what the simulator does as their driver. */
#ifndef SIM_AMD_STAGE_H
#define SIM_AMD_STAGE_H

#include "isa/amd/graphics.h"
#include "sim/amd/machine.h"
#include "sim/graphics/pipeline.h"

enum { EXPORT_TARGETS = 64, MAX_PARAMETERS = 32, MAX_USER_SGPRS = 32 };

typedef enum {
    REG_RSRC1_GS,
    REG_RSRC2_GS,
    REG_USER_DATA_GS,
    REG_STAGES_EN,
    REG_VS_OUT_CONFIG,
    REG_POS_FORMAT,
    REG_VS_OUT_CNTL,
    REG_RSRC1_PS,
    REG_RSRC2_PS,
    REG_USER_DATA_PS,
    REG_PS_INPUT_ENA,
    REG_PS_INPUT_ADDR,
    REG_PS_IN_CONTROL,
    REG_PS_INPUT_CNTL,
    REG_BARYC_CNTL,
    REG_Z_FORMAT,
    REG_COL_FORMAT,
    REG_CB_SHADER_MASK,
    REG_DB_SHADER_CONTROL,
    REG_COUNT
} Register;

typedef struct {
    uint32_t values[4][MAX_LANES]; /* poison where nothing was exported */
    uint64_t lanes;
} Export;

/* What one wave has sent. The masks have a bit for each target. */
typedef struct {
    uint64_t used, done;
    bool has_valid_mask, has_allocated;
    uint64_t valid_mask;  /* of lanes */
    uint64_t ring_ticket; /* of the last store to the attribute ring */
    Export targets[EXPORT_TARGETS];
} Exports;

typedef struct Draw Draw;

struct Stage {
    Machine machine;
    Draw *draw;
    bool is_vertex;
    ShaderMetadata metadata;
    uint32_t rsrc1, rsrc2;
    uint32_t user_sgprs[MAX_USER_SGPRS], user_sgpr_count;
    uint64_t targets; /* that its registers let it export to */
    Exports *exports; /* by wave */
};

typedef enum {
    INPUT_SMOOTH,
    INPUT_FLAT,
    INPUT_PER_VERTEX,
    INPUT_PER_PRIMITIVE,
    INPUT_DEFAULT
} InputMode;

/* An attribute of the fragment shader, after linking. */
typedef struct {
    InputMode mode;
    unsigned parameter; /* or which default */
    bool is_point_coordinate;
} Input;

struct Draw {
    const lathe_draw *state;
    Stage vertex, fragment;
    lathe_dispatch one_group;
    lathe_dispatch_statistics statistics;

    Batch *batch;
    bool needs_allocation;
    unsigned parameter_count, primitive_parameters; /* the second follow the first */
    uint32_t (*parameters)[MAX_PARAMETERS][4];      /* by vertex, or by primitive */
    uint32_t *ring;
    uint32_t ring_descriptor[4];

    Input inputs[MAX_PARAMETERS];
    unsigned input_count;
    uint32_t input_addresses, input_enables, barycentric_control, colour_formats, depth_control;
    const Quad *quads; /* of the running wave */
    unsigned quad_count;
    uint64_t covered;
    uint32_t primitive_mask;
};

/* In SPI_SHADER_COL_FORMAT and SPI_SHADER_Z_FORMAT. The 16-bit ones start with FP16. */
enum { EXPORT_32_R = 1, EXPORT_32_GR, EXPORT_32_AR, EXPORT_FP16, EXPORT_32_ABGR = 9 };

static inline bool is_packed_export(unsigned format)
{
    return format >= EXPORT_FP16 && format < EXPORT_32_ABGR;
}

static inline Texel exported(const Exports *exports, unsigned target, unsigned lane)
{
    Texel texel;
    for (unsigned i = 0; i < 4; i++)
        texel.u[i] =
            exports->used >> target & 1 ? exports->targets[target].values[i][lane] : SIM_POISON;
    return texel;
}

static inline void copy_lanes(const Wave *wave, uint32_t *to, const uint32_t *from, uint64_t lanes)
{
    if (lanes == low_mask(wave->size))
        memcpy(to, from, wave->size * sizeof *to);
    else
        FOR_EACH_LANE (lane, lanes)
            to[lane] = from[lane];
}

static inline uint64_t target_bits(unsigned first, unsigned count)
{
    return low_mask(count) << first;
}

/* stage.c */
/* Zero if neither object sets it. `index` counts on from the register. */
uint32_t draw_register(const Draw *draw, Register name, unsigned index);
/* Runs `wave_count` waves to their end; `start` gives them their first registers. */
void stage_run(Stage *stage, unsigned wave_count, void (*start)(void *, const uint32_t[3]));
/* All but a wave's system registers and exec. */
void stage_start(Stage *stage);

/* vertices.c */
void vertices_prepare(Draw *draw);
void vertices_shade(void *self, Batch *batch);

/* pixels.c */
void pixels_prepare(Draw *draw, Shaders *shaders);
void pixels_shade(void *self, const Quad *quads, unsigned count, Fragment *fragments);

/* exports.c */
void note_ring_store(Wave *wave);

#endif
