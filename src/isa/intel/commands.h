/* What the object of a graphics stage tells a driver. docs/abi-intel.md describes it. */
#ifndef ISA_INTEL_COMMANDS_H
#define ISA_INTEL_COMMANDS_H

#include "base/bits.h"
#include "base/list.h"

#define INTEL_COMMANDS_SECTION ".lathe.commands"
#define INTEL_STAGE_SECTION ".lathe.stage"

typedef enum {
#define COMMAND(name, opcode, dwords) INTEL_3D_##name = (opcode),
#include "isa/intel/commands.def"
} IntelCommand;

/* A field's command, and its place in that, as one number. */
typedef enum {
#define ROW(name, command, dword, low, width, stride) \
    INTEL_##name =                                    \
        INTEL_3D_##command << 24 | (stride) << 16 | (width) << 10 | (32 * (dword) + (low)),
#include "isa/intel/commands.def"
} IntelField;

enum { INTEL_3D_STATE = 0x78, INTEL_COMMAND_KINDS = 128 };

/* Two commands are shorter on Haswell. Returns 0 for the others. */
static inline unsigned intel_haswell_dwords(IntelCommand command)
{
    return command == INTEL_3D_VS ? 6 : command == INTEL_3D_CONSTANT_VS ? 7 : 0;
}

/* Appends a command with zeros in its fields. A `dwords` of 0 takes the table's length. */
uint32_t *intel_add_command(Context *context, WordList *batch, IntelCommand command,
                            unsigned dwords);

static inline unsigned intel_command_dwords(uint32_t header)
{
    return bit_field(header, 0, 8) + 2;
}

static inline IntelCommand intel_command_of(IntelField field)
{
    return (IntelCommand)(field >> 24);
}

/* From the start of the command. `row` is 0 for a field that does not repeat. */
static inline unsigned intel_field_bit(IntelField field, unsigned row)
{
    return bit_field(field, 0, 10) + row * bit_field(field, 16, 8);
}

static inline void intel_set_field(uint32_t *command, IntelField field, unsigned row,
                                   uint32_t value)
{
    unsigned bit = intel_field_bit(field, row);
    command[bit / 32] |= value << bit % 32;
}

static inline uint32_t intel_get_field(const uint32_t *command, IntelField field, unsigned row)
{
    unsigned bit = intel_field_bit(field, row);
    return (uint32_t)(command[bit / 32] >> bit % 32 & low_mask(bit_field(field, 10, 6)));
}

/* ---- Vertices ---- */

enum { INTEL_MAX_ELEMENTS = 34, INTEL_PACKED_ELEMENTS = 32 };

/* Where a component of a vertex element comes from. The two ids are Haswell's. */
typedef enum {
    INTEL_STORE_NOTHING,
    INTEL_STORE_SOURCE,
    INTEL_STORE_ZERO,
    INTEL_STORE_ONE_FLOAT,
    INTEL_STORE_ONE_INTEGER,
    INTEL_STORE_VERTEX_ID,
    INTEL_STORE_INSTANCE_ID,
} IntelComponentControl;

static inline unsigned intel_control_shift(unsigned component)
{
    return 4 * (3 - component);
}

/* An IntelGenerated has the element in its low six bits. The second parameter with IS_LOCATION is
 * the base instance; the others are those that the driver adds to 3DPRIMITIVE. */
enum {
    INTEL_GENERATED_IS_LOCATION = 1 << 12,
    INTEL_GENERATED_COMPONENT_SHIFT = 13,
    INTEL_GENERATED_IS_ON = 1 << 15,
};

/* A vertex's entry in the URB is slots of four dwords. */
enum {
    INTEL_SLOT_HEADER, /* zero, the layer, the viewport and the point size */
    INTEL_SLOT_POSITION,
    INTEL_SLOT_DISTANCES, /* two: clip distances from the start, cull distances from the end */
    INTEL_SLOT_LOCATIONS = 4,
    INTEL_SLOT_COUNT = INTEL_SLOT_LOCATIONS + 32,
};
enum { INTEL_HEADER_LAYER = 1, INTEL_HEADER_VIEWPORT, INTEL_HEADER_POINT_SIZE };

/* ---- Fragments ---- */

enum { INTEL_MAX_ATTRIBUTES = 32, INTEL_SWIZZLED_ATTRIBUTES = 16 };
enum { INTEL_BARYCENTRIC_KINDS = 6, INTEL_LINEAR_BARYCENTRICS = 3 }; /* centre, centroid, sample */
enum { INTEL_SITE_CENTROID = 2, INTEL_SITE_SAMPLE };
enum { INTEL_TESTS_NEVER_SKIP_SHADER = 1, INTEL_TESTS_BEFORE_SHADER };
enum { INTEL_COVERAGE_NORMAL = 1, INTEL_COVERAGE_AFTER_DEPTH = 3 };

/* ---- What no command can say ---- */

enum { INTEL_PUSH_RANGES = 4, INTEL_MAX_PUSHED_REGISTERS = 64 };

typedef enum {
    INTEL_PUSH_ARGUMENTS,
    INTEL_PUSH_BUFFER, /* the one that the arguments name at `argument` */
    INTEL_PUSH_DRAW,   /* the view index, the base vertex, the base instance and the draw index */
} IntelPushSource;

typedef struct {
    uint32_t source, argument;
    uint32_t start; /* in bytes */
} IntelPushRange;

enum { INTEL_STAGE_VERSION = 1, INTEL_STAGE_GEN12LP = 120, INTEL_STAGE_HASWELL = 75 };

typedef struct {
    uint32_t version;
    uint32_t generation;    /* times ten */
    uint32_t scratch_bytes; /* for each thread */
    uint32_t attributes;    /* in the arguments, that of the first vertex buffer */
    uint32_t has_point_size, has_viewport;
    uint64_t slots;        /* a bit for each that a vertex shader writes */
    uint32_t first_target; /* in the binding table, the entry of colour 0 */
    uint32_t colours;      /* a bit for each that a fragment shader writes */
    IntelPushRange ranges[INTEL_PUSH_RANGES];
} IntelStageRecord;

#endif
