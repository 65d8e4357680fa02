/* What the code of a graphics stage and its metadata must agree on. docs/abi.md describes it. */
#ifndef AMD_GRAPHICS_H
#define AMD_GRAPHICS_H

#include "ir/stage.h"

/* Scalar registers at the start of a vertex shader. User data begins at AMD_VERTEX_USER_DATA. */
enum {
    AMD_VERTEX_GROUP_INFO = 2,
    AMD_VERTEX_WAVE_INFO = 3,
    AMD_VERTEX_RING_OFFSET = 5, /* in the scratch ring, or from gfx11 in the attribute ring */
    AMD_VERTEX_USER_DATA = 8,
    AMD_VERTEX_ARGUMENTS = 10,
    AMD_VERTEX_RING = 12,        /* the first's address, or the second's descriptor */
    AMD_VERTEX_DRAW_VALUES = 16, /* in the order of the opcodes from IR_VIEW_INDEX on */
};

/* The same of a fragment shader, whose user data begins at 0. */
enum {
    AMD_FRAGMENT_SCRATCH = 2,
    AMD_FRAGMENT_VIEW_INDEX = 5,
    AMD_FRAGMENT_ARGUMENTS = 6,
    AMD_FRAGMENT_PRIMITIVE_MASK = 8, /* the first after the user data */
    AMD_FRAGMENT_SCRATCH_OFFSET = 9,
};

/* The bits of SPI_PS_INPUT_ENA. Those below AMD_INPUT_POSITION stand for two registers. */
typedef enum {
    AMD_INPUT_SAMPLE,
    AMD_INPUT_CENTRE,
    AMD_INPUT_CENTROID,
    AMD_INPUT_LINEAR = 4,   /* added to one of those */
    AMD_INPUT_POSITION = 8, /* x, y, z, w */
    AMD_INPUT_FRONT_FACE = 12,
    AMD_INPUT_ANCILLARY,
    AMD_INPUT_COVERAGE,
    AMD_INPUT_COUNT
} AmdFragmentInput;

/* Values of SPI_SHADER_COL_FORMAT and SPI_SHADER_Z_FORMAT. */
typedef enum {
    AMD_EXPORT_NOTHING,
    AMD_EXPORT_ONE_WORD,
    AMD_EXPORT_TWO_WORDS,
    AMD_EXPORT_HALVES = 4,
    AMD_EXPORT_UINT16 = 7,
    AMD_EXPORT_SINT16,
    AMD_EXPORT_WORDS,
} AmdExportFormat;

enum { AMD_MAX_PARAMETERS = 32 };

/* The one varying that has a value for each primitive. Hardware wants it after the others. */
#define AMD_PRIMITIVE_VARYING (1ULL << LATHE_VARYING_PRIMITIVE_ID)

static inline unsigned amd_parameter_of(uint64_t varyings, unsigned varying)
{
    uint64_t earlier = varying == LATHE_VARYING_PRIMITIVE_ID ? UINT64_MAX : low_mask(varying);
    return count_bits(varyings & earlier & ~AMD_PRIMITIVE_VARYING);
}

typedef struct {
    IrStage stage;
    uint8_t draw_values; /* a bit for each that is read */
    /* Vertex */
    bool uses_instance, writes_viewport;
    uint8_t positions;
    /* Fragment */
    uint16_t inputs;                                         /* a bit for each AmdFragmentInput */
    uint8_t colour_formats[LATHE_MAX_COLOURS], depth_format; /* AmdExportFormats */
} AmdGraphics;

#endif
