/* The Intel back ends, stage by stage. The driver calls these in order.
 *
 * A machine instruction is a bundle of templates: real instructions, whose operands may name the
 * bundle's temporaries. Lowering fills in the registers, and knows nothing of what they compute.
 *
 * On Gen12LP a vector temporary is a dword for each channel, and a scalar one is a single dword.
 * The registers are, in order: the payload; staging; what the prologue prepares; scalars; vectors.
 */
#ifndef INTEL_INTEL_H
#define INTEL_INTEL_H

#include "codegen/allocate.h"
#include "intel/arguments.h"
#include "isa/intel/message.h"

/* Opcodes of the compiler's own, which never reach the encoder. */
enum {
    INTEL_PSEUDO_AWAIT = INTEL_OPCODE_COUNT, /* waits until its source is written */
    INTEL_PSEUDO_SETTLE, /* waits for what the loop with the label in src[0] has started */
    INTEL_PSEUDO_LABEL,  /* src[0] numbers it, as do the sources of a branch */
};

/* Files of the compiler's own. In a template, `number` says which operand of the bundle holds a
 * temporary, plus one. `offset` is into each channel's dword; with a region, it may skip channels.
 */
enum {
    INTEL_SCALAR_TEMP = INTEL_INDIRECT + 1,
    INTEL_VECTOR_TEMP,
    INTEL_PREPARED,   /* `number` is an IntelPrepared */
    INTEL_RELOCATION, /* an immediate: the word `number` of the constant data's address */
};

/* Registers that the prologue fills, if the code reads them. */
typedef enum {
    INTEL_LANE_IDS, /* a word for each channel */
    INTEL_GOALS,    /* the same, which the code itself writes: see flow.h */
    INTEL_BARRIER_HEADER,
    INTEL_SCRATCH_HEADER,
    INTEL_CONSTANTS, /* four dwords, for sources that cannot be immediates; more such follow */
    INTEL_PREPARED_COUNT = INTEL_CONSTANTS + 12
} IntelPrepared;

enum { INTEL_POOL_SIZE = 4 * (INTEL_PREPARED_COUNT - INTEL_CONSTANTS) };

/* Four constants take one move if each fits a byte of a vector immediate. */
typedef enum {
    POOL_DWORDS,
    POOL_SHORT_FLOATS,
    POOL_SMALL_INTEGERS,
    POOL_PACKING_COUNT
} IntelPacking;

/* With a `piece`, it is issued over all the shader's channels, that many at a time. A region of
 * real registers then moves on with the channels; from channel 16, by its `immediate` bytes if that
 * is not 0. Without one it is issued once, as written. A vector temporary is always taken at the
 * instruction's first channel. */
typedef struct {
    IntelInstr instr;
    uint8_t piece;
} IntelTemplate;

/* In MirInstr's `fields`. */
typedef union {
    struct {
        uint32_t first, count;
    };
    uint64_t all;
} IntelBundle;

enum { INTEL_FORM_PREPARED = 1 }; /* in MirInstr's `form`: it reads a prepared register */

typedef struct {
    uint8_t control; /* an IntelPredicate */
    uint8_t flag;
    bool inverted;
} IntelGuard;

/* A branch between labels. `opcode` is INTEL_ILLEGAL for none. */
typedef struct {
    uint8_t opcode;
    IntelGuard guard;
    uint32_t label; /* that stands just before it, or 0 */
    uint32_t jip, uip;
} IntelBranch;

/* What surrounds the instructions of a block. The moves of its edges come before `closing`. If it
 * has two, the first is for the channels that `parting` chooses. */
typedef struct {
    IntelBranch opening, closing;
    IntelGuard parting;
} IntelBlock;

/* Where a compute thread finds its inputs. */
typedef struct {
    uint8_t local_id_axes; /* from r1, each in whole registers */
    bool has_barrier, uses_group_counts, uses_buffer_sizes;
    uint32_t first_register; /* of the cross-thread data, in which the rest are byte offsets */
    uint32_t push, group_counts, buffer_sizes; /* the last: a dword for each slot */
    uint32_t size;
} IntelComputeInputs;

typedef struct {
    uint32_t offset; /* of the immediate in the code */
    bool is_high;
} IntelRelocation;

typedef LIST(IntelInstr) IntelInstrList;
typedef struct IntelGraphics IntelGraphics;

typedef struct {
    Context *context;
    IrShader *shader;
    const lathe_options *options;
    IntelGeneration generation;
    uint32_t width;      /* channels in a thread */
    bool avoids_scalars; /* they did not fit: none may outlive its block */
    bool validate;

    /* From selection */
    Mir mir;
    LIST(IntelTemplate) templates;
    LIST(IntelBlock) blocks;
    uint32_t label_count;
    IntelArguments arguments;
    IntelComputeInputs compute;
    IntelGraphics *graphics; /* NULL in a compute shader */
    lathe_state state;
    bool has_constant_surface; /* Haswell's way to the constant data */
    uint32_t pool[INTEL_POOL_SIZE];
    uint32_t pool_count;        /* a multiple of four */
    uint32_t control_bits;      /* to set in cr0 */
    uint32_t payload_registers; /* all that the hardware fills; staging follows */
    uint32_t lasting_registers; /* the start of the payload, which no temporary may take */
    uint32_t staging_registers;
    uint32_t private_start, private_bytes; /* in a thread's scratch memory */

    /* From the layout of registers */
    uint16_t prepared[INTEL_PREPARED_COUNT]; /* the byte at which each starts, or 0 if unused */
    uint64_t used_constants;                 /* a bit for each of the pool's */
    uint32_t first_scalar, first_vector;
    uint32_t vector_room; /* how many vector temporaries fit */
    uint32_t bank; /* SIMD32: how far below a temporary's register its first 16 channels lie */

    /* From allocation */
    uint32_t spill_start, scratch_bytes;         /* of a thread */
    uint32_t vector_registers, scalar_registers; /* the most temporaries that they hold */

    /* From lowering on */
    IntelInstrList instrs;

    /* From assembly */
    LIST(uint8_t) code;
    LIST(IntelRelocation) relocations;
    uint32_t instruction_count;
} IntelProgram;

/* The registers of one vector temporary, or of its half in SIMD32. Temporary `n` is at `n` times
 * this. */
static inline unsigned intel_unit(const IntelProgram *program)
{
    return program->width == 8 ? 1 : 2;
}

static inline IntelTemplate *intel_templates(const IntelProgram *program, const MirInstr *instr)
{
    return program->templates.items + (IntelBundle){.all = instr->fields}.first;
}

static inline uint32_t intel_template_count(const MirInstr *instr)
{
    return (IntelBundle){.all = instr->fields}.count;
}

/* Scratch messages reach this far into a thread's memory, which has that much at most. */
enum { INTEL_SPILL_REACH = 128 << 10, INTEL_MAX_SCRATCH = 2 << 20 };
enum { XE_MAX_THREADS = 64, XE_MIN_REGISTERS = 16 }; /* of a workgroup; for `max_registers` */

IrTarget xe_describe_target(uint32_t width);

/* width.c: how many channels a thread has, where that is left to the compiler. */
bool xe_has_free_width(const IrShader *shader, const lathe_options *options);
uint32_t xe_first_width(const IrShader *shader);
/* Some fragment shaders cannot be as wide as others. Fails if one would notice. */
uint32_t xe_limit_width(const IrShader *shader, const lathe_options *options, uint32_t width);
/* Judges by a program whose registers are planned. */
uint32_t xe_better_width(const IntelProgram *program);

/* Returns where each starts in an invocation's share, or NULL if the shader declares none. */
const uint32_t *intel_place_private_arrays(IntelProgram *program, uint32_t invocations);
void intel_place_spills(IntelProgram *program);

/* `known_operand` is 0 unless the operand is a constant. */
IntelAtomic intel_atomic_operation(IrOp op, uint32_t known_operand);

/* Legal IR to machine IR. */
void xe_select(IntelProgram *program);
/* Lets instructions set the flags that tests of their results would. */
void intel_propagate_conditions(IntelProgram *program);
/* Finds liveness, and lays out the registers as far as that is known before allocation. */
void xe_plan_registers(IntelProgram *program);
/* Schedules and allocates. Fails if the scalars do not fit. */
bool xe_allocate(IntelProgram *program);
/* Machine IR to a list of real instructions and labels. */
void intel_lower(IntelProgram *program);
void xe_add_dependencies(IntelProgram *program);
void intel_assemble(IntelProgram *program);

#endif
