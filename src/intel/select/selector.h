/* Instruction selection for Gen12LP: one walk over the IR that builds machine IR.
 *
 * What depends on no channel is computed once, in a scalar temporary. Two fused threads share their
 * path, so a scalar instruction may run where its thread would not have gone: phis, and values that
 * are used after their loop, are therefore vectors. A boolean is a dword of zeros or ones. A value
 * of under 32 bits has a dword to itself, with junk above it.
 *
 * Every value is built, even one that its users absorb: dead code goes afterward.
 */
#ifndef INTEL_SELECT_SELECTOR_H
#define INTEL_SELECT_SELECTOR_H

#include "intel/flow.h"

typedef struct {
    /* The same value with no instruction, if there is such a way: a part of a register that its
     * type extends, or a register with modifiers. Those are float ones on a float type, a negation
     * on INTEL_D, and an inversion on INTEL_UD. */
    Operand view;
    uint32_t first_unit; /* of its dwords */
    uint32_t maker;      /* the machine instruction that ends by writing it, plus one */
    MirTemp interleaved; /* as an address in private memory, after the marker that follows */
    IrId interleaved_at;
    uint8_t flag;     /* where a boolean is tested, plus one */
    bool per_channel; /* its users want a vector */
    bool escapes;     /* it must be one: it is used after its loop */
    bool is_selected; /* already, ahead of its place */
} Value;

/* A copy, or an operation with a constant, made lately, which the same block can use again. */
typedef struct {
    Operand input, result;
    IntelOpcode opcode;
    uint32_t constant;
    uint32_t instr; /* how many there were when it was last used */
} Recent;

enum { RECENT_COUNT = 32 };

typedef struct Stage Stage;

typedef struct {
    IntelProgram *program;
    const IrShader *shader;
    const IrInstr *instrs;
    Mir *mir;
    unsigned width, piece; /* the shader's channels, and the most of one instruction */
    const uint32_t *uses;

    IrId id;              /* the instruction at hand */
    IrId run_start;       /* the last control marker */
    uint32_t first_instr; /* of the machine instructions made for it */
    uint32_t kept;        /* the staging registers that are not for one bundle */
    uint32_t staged;      /* the staging registers of the open bundle */
    bool wants_vector;    /* for what is built now, even from uniform sources */
    Value *values;        /* by id */
    LIST(Operand) units;
    uint8_t *read_components; /* by id, of image operations; NULL until the first */
    Recent recent[RECENT_COUNT];
    uint8_t next_pooled[POOL_PACKING_COUNT];
    uint8_t flag_count, next_flag; /* a stage may lower the count to 2, and keep f1 */
    IrId flag_owners[4];           /* the booleans that the flags last took */

    /* Inputs, as bytes from r0 */
    uint32_t push_start, sizes_start; /* the second: of the buffers, a dword for each slot */
    const uint32_t *private_offsets;
    Stage *stage;       /* NULL in a compute shader */
    IntelGuard writers; /* the channels whose stores and atomics count, if not all */

    IntelFlow flow;
} Selector;

static inline const IrInstr *definition(const Selector *s, IrRef ref)
{
    return ir_definition(s->shader, &s->shader->code, ref);
}

static inline uint64_t constant_value(const Selector *s, IrRef ref)
{
    return ir_pooled(s->shader, ref)->constant;
}

/* The instruction behind a scalar, if it has this opcode and its sources can be read from here. */
static inline const IrInstr *made_by(const Selector *s, IrRef ref, IrOp op)
{
    const IrInstr *def = &s->instrs[ir_id(ref)];
    return def->op == op && ir_id(ref) > s->run_start ? def : NULL;
}

/* The same, if nothing else needs it. */
static inline const IrInstr *only_use_of(const Selector *s, IrRef ref, IrOp op)
{
    return s->uses[ir_id(ref)] == 1 ? made_by(s, ref, op) : NULL;
}

/* ---- bundle.c: machine instructions, as they are written ---- */

/* Opens a bundle. Its definitions come first, and then its templates. */
MirInstr *xe_begin(Selector *s, unsigned traits);
/* A tuple of consecutive temporaries; returns the first. If a later template reads a source after
 * this is written, `flags` must have MIR_EARLY. */
Operand xe_define(Selector *s, MirFile file, unsigned size, unsigned flags, IntelType type);
/* A definition that starts as a copy of a temporary, for templates that write a part of it. */
Operand xe_define_over(Selector *s, Operand old);
/* Reads temporaries of one file as a tuple. The operand serves in any template of the bundle. */
Operand xe_use_tuple(Selector *s, const Operand *members, unsigned size);
/* A template for all the shader's channels, or for one with no mask if `dst` is a scalar temporary
 * or one element of a register. The pointer lasts until the next template. */
IntelTemplate *xe_add(Selector *s, unsigned opcode, Operand dst, Operand a, Operand b, Operand c);
/* A whole bundle: one template with legal sources, and the new temporary that it returns. */
Operand xe_add_bundle(Selector *s, MirFile file, IntelOpcode opcode, IntelType type,
                      const Operand sources[3]);
/* Has a template issued once, for these channels. */
IntelInstr *xe_once(IntelTemplate *template, unsigned size, unsigned first_channel);
/* A template of so many channels that ignores the mask. */
IntelInstr *xe_add_unmasked(Selector *s, unsigned size, unsigned opcode, Operand dst, Operand a,
                            Operand b);
/* Registers for the open bundle alone, such as a header. Returns the byte at which they start. */
uint32_t xe_staging(Selector *s, unsigned registers);

static inline IntelTemplate *last_template(const Selector *s)
{
    return &LIST_LAST(s->program->templates);
}

/* ---- emit.c: single instructions, with their operands made legal ---- */

/* The result is a scalar if every source is uniform, unless `wants_vector`. */
Operand xe_alu(Selector *s, IntelOpcode opcode, IntelType type, Operand sources[3]);

static inline Operand xe_alu3(Selector *s, IntelOpcode opcode, IntelType type, Operand a, Operand b,
                              Operand c)
{
    return xe_alu(s, opcode, type, (Operand[]){a, b, c});
}

static inline Operand xe_alu2(Selector *s, IntelOpcode opcode, IntelType type, Operand a, Operand b)
{
    return xe_alu3(s, opcode, type, a, b, no_operand());
}

static inline Operand xe_alu1(Selector *s, IntelOpcode opcode, IntelType type, Operand a)
{
    return xe_alu3(s, opcode, type, a, no_operand(), no_operand());
}

static inline MirFile xe_file_for(const Selector *s, Operand a, Operand b, Operand c)
{
    return s->wants_vector || is_per_channel(a) || is_per_channel(b) || is_per_channel(c);
}

/* Makes two sides legal for a compare, and mirrors the condition if they change places. */
void xe_make_comparable(Selector *s, Operand pair[2], IntelCondition *condition);
Operand xe_math(Selector *s, unsigned function, Operand a, Operand b);
/* An immediate as a uniform register; anything else as it is. */
Operand xe_in_register(Selector *s, Operand operand);
/* A new temporary with the same value. To a scalar, only from a uniform operand. */
Operand xe_copy(Selector *s, MirFile file, Operand operand);
/* A copy of a register, or the result of it and a constant. A recent one serves again. */
Operand xe_recent(Selector *s, MirFile file, IntelOpcode opcode, Operand input, uint32_t constant);
/* A whole vector temporary: the operand itself if it is one, or a copy, perhaps a recent one. */
Operand xe_in_vector(Selector *s, Operand operand);
/* The same for a sum. */
Operand xe_add_in_vector(Selector *s, Operand operand, uint32_t addend);

/* ---- values.c ---- */

/* Marks the values that are vectors even if they are uniform. */
void xe_survey_values(Selector *s);

/* A dword of a scalar, as INTEL_UD. Only 64-bit values have a second. */
Operand xe_get_word(const Selector *s, IrRef ref, unsigned word);

static inline Operand xe_get(const Selector *s, IrRef ref)
{
    return xe_get_word(s, ref, 0);
}

/* All the dwords of a vector. Returns how many. */
unsigned xe_get_words(const Selector *s, IrRef ref, unsigned components, Operand *words);
/* With the modifiers that it can absorb. */
Operand xe_get_float(const Selector *s, IrRef ref);
/* As INTEL_D or INTEL_UD, or as a narrower operand that extends to the same. */
Operand xe_get_integer(const Selector *s, IrRef ref, IntelType type);
/* The same as INTEL_D, which may also be negated. */
Operand xe_get_addend(const Selector *s, IrRef ref);
/* The same as INTEL_UD, which may also be inverted. */
Operand xe_get_bits(const Selector *s, IrRef ref);
/* The part of a value at a byte, as a narrower type. */
Operand xe_get_part(const Selector *s, IrRef ref, unsigned byte, IntelType type);

/* These record the instruction at hand. Its dwords have no modifiers. */
void xe_set_words(Selector *s, IrId id, const Operand *words);
void xe_set(Selector *s, Operand value);
/* Builds the value from a view of it, which its users may take instead. */
void xe_set_view(Selector *s, Operand view);

/* ---- One file for each family of opcodes ---- */

void xe_select_instr(Selector *s, const IrInstr *instr);

void xe_select_integer(Selector *s, const IrInstr *instr);
void xe_select_bits(Selector *s, const IrInstr *instr);
void xe_select_resize(Selector *s, const IrInstr *instr);
/* Notes that the code needs the float modes of this size. */
IntelType xe_float_type(Selector *s, unsigned bits);
void xe_select_float(Selector *s, const IrInstr *instr);
void xe_select_conversion(Selector *s, const IrInstr *instr);

/* A boolean, from two dwords. */
Operand xe_compare(Selector *s, IntelCondition condition, Operand a, Operand b);
void xe_select_compare(Selector *s, const IrInstr *instr);
void xe_select_select(Selector *s, const IrInstr *instr);
/* The flag that was set longest ago. Whoever sets it must read it before anything else is built. */
unsigned xe_take_flag(Selector *s);
/* Leaves a boolean in a flag, for the next bundle, which must have MIR_READS_FLAG. */
IntelGuard xe_test(Selector *s, IrRef condition);
/* Makes a guard hold also where a boolean does. */
void xe_test_or(Selector *s, IntelGuard guard, IrRef condition);

void xe_select_subgroup(Selector *s, const IrInstr *instr);
/* A value that all active channels share, as a uniform operand. */
Operand xe_uniform(Selector *s, Operand operand);
Operand xe_lane_ids(void);
/* The element at a byte offset from `start` in the real registers. No offset is above `most`. */
Operand xe_read_indirect(Selector *s, uint32_t start, Operand offset, uint32_t most,
                         IntelType type);

/* memory.c, send.c */
void xe_select_memory(Selector *s, const IrInstr *instr);
void xe_select_barrier(Selector *s, const IrInstr *instr);
/* The unit and the descriptors of a send. */
IntelInstr xe_message(const Selector *s, IntelMessage message);
/* Adds a send to the open bundle. `message` has its unit and descriptors, for `s->piece` channels;
 * the operands are tuples, real registers, or none. */
IntelTemplate *xe_add_send(Selector *s, const IntelInstr *message, Operand response, Operand first,
                           Operand second);
IntelInstr *xe_add_unmasked_send(Selector *s, const IntelInstr *message, IntelGuard guard,
                                 Operand response, Operand header);
/* Readies a flag in the open bundle, for sends with no mask: one must not act where a fused thread
 * runs with every channel off (Wa_1407528679). */
IntelGuard xe_guard_unmasked_send(Selector *s);

/* surface.c. Both operands are uniform. */
typedef struct {
    Operand index;
    Operand in_heap; /* its handle if the index may be INTEL_BINDLESS */
} Surface;

/* Before the bundle opens. */
Surface xe_find_surface(Selector *s, IrRef handle);
/* These complete a message. What they add to the open bundle may use a0. */
void xe_set_surface(Selector *s, IntelInstr *message, Surface surface);
void xe_add_to_descriptor(Selector *s, IntelInstr *message, Operand bits);

/* image.c */
void xe_select_image(Selector *s, const IrInstr *instr);
Operand xe_query_buffer_size(Selector *s, Surface surface);

/* compute.c. A stage sets `payload_registers`, `lasting_registers` and `push_start` first. */
void xe_begin_compute(Selector *s);
void xe_select_system_value(Selector *s, const IrInstr *instr);
void xe_end_compute(Selector *s);

/* stage.c, quads.c */
void xe_begin_stage(Selector *s);
void xe_select_stage_instr(Selector *s, const IrInstr *instr);
void xe_end_stage(Selector *s);
/* In a fragment shader, before each instruction that no construct holds. */
void xe_visit_outermost(Selector *s, const IrInstr *instr);

#endif
