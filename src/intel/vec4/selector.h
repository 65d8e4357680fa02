/* Instruction selection for Haswell: a backward walk that plans, and a forward one that builds.
 *
 * Each component of a value lies in some channel of a register, and values that a user wants side
 * by side are computed into one. In machine IR such a register is a chain of tied temporaries, all
 * in one block; whoever reads it takes the latest. A boolean is a dword of zeros or ones. A value
 * of under 32 bits has a dword to itself, with junk above it.
 */
#ifndef INTEL_VEC4_SELECTOR_H
#define INTEL_VEC4_SELECTOR_H

#include "intel/bundle.h"
#include "intel/flow.h"
#include "intel/vec4/vec4.h"

/* The channels that an instruction writes, and the component that it computes in each. */
typedef struct {
    uint8_t mask, components;
} Shape;

typedef enum {
    IS_UNDEFINED,
    IS_CONSTANT,
    IS_UNIFORM,  /* pushed: both vertices read the same half of a register */
    IS_INPUT,    /* a temporary that starts in the payload */
    IS_COMPUTED, /* any other temporary */
    IS_VIEW,     /* a vector of others, a sign or a copy, which is read through its sources */
} Storage;

typedef struct {
    uint32_t at; /* a constant's bits, a uniform's byte from r0, or a leader's latest temporary */
    IrId leader; /* of the values that share its register */
    IrId run;    /* the last control marker before it */
    Shape shape; /* where it is computed */
    uint8_t storage;
    uint8_t channels;     /* of its components, as a swizzle */
    uint8_t taken;        /* of a leader: the channels that values have */
    uint8_t flag;         /* where a boolean is tested, plus one */
    bool is_absorbed : 1; /* its user computes it */
    bool is_gathered : 1; /* a vector that arithmetic reads, and so needs in one register */
} Value;

/* Where one component is. All zeros is an undefined one. */
typedef struct {
    uint32_t at; /* as in a Value, but the start of a uniform's four channels */
    IrId leader; /* or 0 */
    uint8_t storage, channel;
    bool negate, absolute;
} Lane;

/* A constant or a uniform that was lately copied to a temporary. */
typedef struct {
    Operand original;
    MirTemp copy;
    IrId run;
} Copy;

enum { COPY_COUNT = 8 };

typedef struct {
    IntelProgram *program;
    IrShader *shader;
    const IrInstr *instrs;
    Mir *mir;
    const uint32_t *uses;
    Value *values; /* by id */

    IrId id, run; /* the instruction at hand, and the last control marker */
    Shape shape;  /* in which it is computed */
    bool saturates;
    Copy copies[COPY_COUNT];
    uint8_t next_copy, next_flag;

    IrRef slots[INTEL_SLOT_COUNT][4]; /* of the vertex that goes out; 0 where nothing does */
    uint64_t written_slots;
    MirTemp attributes[LATHE_MAX_LOCATIONS], generated_ids;
    const uint32_t *private_offsets;
    Operand private_lanes; /* the byte in scratch memory at which each channel's share starts */
    IntelFlow flow;
} Vec4Selector;

_Noreturn void vec4_refuse(const Vec4Selector *s, const char *what);

/* ---- Swizzles and shapes ---- */

static inline Shape plain_shape(unsigned components)
{
    return (Shape){(1U << components) - 1, INTEL_XYZW};
}

/* The shape in which a source is computed, if its user has this one. */
static inline Shape shape_through(Shape shape, IrRef ref)
{
    unsigned components = 0;
    for (unsigned channel = 0; channel < 4; channel++)
        components |= (ir_swizzle(ref, swizzle_at(shape.components, channel)) & 3) << 2 * channel;
    return (Shape){shape.mask, components};
}

static inline const IrInstr *definition_of(const Vec4Selector *s, IrRef ref)
{
    return ir_definition(s->shader, &s->shader->code, ref);
}

static inline uint32_t constant_of(const Vec4Selector *s, IrRef ref)
{
    return (uint32_t)ir_pooled(s->shader, ref)->constant;
}

/* The instruction behind a source, if its user is to compute it. */
static inline const IrInstr *absorbed(const Vec4Selector *s, IrRef ref)
{
    return s->values[ir_id(ref)].is_absorbed ? &s->instrs[ir_id(ref)] : NULL;
}

static inline Lane constant_lane(uint32_t bits)
{
    return (Lane){.at = bits, .storage = IS_CONSTANT};
}

static inline bool vec4_is_one_compare(IrOp op)
{
    return op >= IR_IEQ && op <= IR_FLTU && op != IR_FNE && op != IR_FEQU;
}

/* ---- plan.c ---- */

/* Decides what users absorb, and which values share a register. */
void vec4_plan(Vec4Selector *s);
/* The booleans that an `and` or an `or` joins, if they are up to four components of one vector.
 * Returns how many, or 0. */
unsigned vec4_list_votes(const Vec4Selector *s, IrId id, IrRef votes[4]);
/* Whether a select is an `and` of its condition with a constant. */
bool vec4_is_masking(const Vec4Selector *s, const IrInstr *select);

/* ---- lanes.c ---- */

Lane vec4_lane(const Vec4Selector *s, IrRef ref, unsigned component);
/* A source for an instruction of this shape. Only floats come with modifiers. */
Operand vec4_source_in(Vec4Selector *s, IrRef ref, Shape shape, IntelType type);
/* The same from lanes, by channel. */
Operand vec4_join(Vec4Selector *s, const Lane lanes[4], IntelType type);
/* A temporary that has each lane in its own channel. */
MirTemp vec4_gather(Vec4Selector *s, const Lane lanes[4]);
/* The same for the first components of a value. */
MirTemp vec4_gather_value(Vec4Selector *s, IrRef ref, unsigned components);
void vec4_select_vector(Vec4Selector *s, const IrInstr *instr);
/* Records a value whose components are the first channels of a temporary of its own. */
void vec4_set_temporary(Vec4Selector *s, IrId id, MirTemp temp);

static inline Operand vec4_source(Vec4Selector *s, IrRef ref, IntelType type)
{
    return vec4_source_in(s, ref, s->shape, type);
}

/* A scalar, in every channel. */
static inline Operand vec4_scalar(Vec4Selector *s, IrRef ref, IntelType type)
{
    return vec4_source_in(s, ref, (Shape){INTEL_ALL_CHANNELS, 0}, type);
}

/* One channel of a temporary. */
static inline Lane lane_of(Operand operand, unsigned channel)
{
    return (Lane){operand.immediate, 0, IS_COMPUTED, swizzle_at(operand.swizzle, channel), 0, 0};
}

/* ---- emit.c ---- */

/* Opens a bundle. Its definition comes first, and then its templates. */
static inline void vec4_begin(Vec4Selector *s, unsigned traits)
{
    intel_begin_bundle(s->program, traits);
}

/* A new temporary, which starts as `old` unless that is 0. */
Operand vec4_define(Vec4Selector *s, MirTemp old, unsigned mask, IntelType type);
/* The place of the value at hand. */
Operand vec4_define_result(Vec4Selector *s, IntelType type);
/* A template in Align16, whose operands are legal. The pointer lasts until the next. */
IntelInstr *vec4_add(Vec4Selector *s, unsigned opcode, Operand dst, Operand a, Operand b);
/* One in Align1 that ignores the mask. In a construct, it must write no temporary: the register may
 * hold a value of the vertex that is off. */
IntelInstr *vec4_add_unmasked(Vec4Selector *s, unsigned size, IntelOpcode opcode, Operand dst,
                              Operand a, Operand b);
/* Copies r0, with which the header of every message starts. */
void vec4_add_header(Vec4Selector *s, Operand header);
/* Registers for the open bundle alone. Returns the number of the first. */
unsigned vec4_staging(Vec4Selector *s, unsigned count);
/* An immediate or a uniform as a temporary. */
Operand vec4_in_temporary(Vec4Selector *s, Operand operand);

/* These make their sources legal, and write the channels of `s->shape`: a step to a new temporary,
 * and the last one to the place of the value at hand. */
Operand vec4_step(Vec4Selector *s, IntelOpcode opcode, IntelType type, Operand a, Operand b);
IntelInstr *vec4_finish_from(Vec4Selector *s, IntelOpcode opcode, IntelType type,
                             Operand sources[3]);

static inline IntelInstr *vec4_finish(Vec4Selector *s, IntelOpcode opcode, IntelType type,
                                      Operand a, Operand b)
{
    return vec4_finish_from(s, opcode, type, (Operand[3]){a, b});
}

static inline IntelInstr *last_added(const Vec4Selector *s)
{
    return &LIST_LAST(s->program->templates).instr;
}

/* ---- One file for each family of opcodes ---- */

void vec4_select_integer(Vec4Selector *s, const IrInstr *instr);
void vec4_select_float(Vec4Selector *s, const IrInstr *instr);
/* A half comes widened. */
Operand vec4_float_source(Vec4Selector *s, IrRef ref);

void vec4_select_compare(Vec4Selector *s, const IrInstr *instr);
void vec4_select_select(Vec4Selector *s, const IrInstr *instr);
/* Leaves a boolean in a flag, for a branch. */
IntelGuard vec4_test(Vec4Selector *s, IrRef condition);

/* memory.c */
void vec4_begin_private(Vec4Selector *s);
/* The byte from r0 at which a load's value stands, or INTEL_NOT_PUSHED. */
int32_t vec4_find_pushed(const Vec4Selector *s, const IrInstr *load);
void vec4_select_memory(Vec4Selector *s, const IrInstr *instr);

/* image.c */
void vec4_select_buffer_size(Vec4Selector *s, const IrInstr *instr);
void vec4_select_image(Vec4Selector *s, const IrInstr *instr);

/* send.c */
typedef struct {
    unsigned unit, traits;
    uint32_t descriptor;    /* but for the surface and the sampler */
    IrRef surface, sampler; /* slots, or 0 */
    bool has_header;
    uint32_t control; /* of a sampler's header */
    unsigned length;
    MirTemp payload[3];
} Vec4Message;

/* Adds a send to the open bundle. */
IntelInstr *vec4_add_send(Vec4Selector *s, unsigned unit, uint32_t descriptor, Operand response,
                          Operand payload);
/* Reads temporaries as a tuple of the open bundle, and gives the first. */
Operand vec4_use_tuple(Vec4Selector *s, const MirTemp *temps, unsigned count, unsigned flags);
/* Whether a message to this sampler needs a header to reach it. */
bool vec4_is_far_sampler(const Vec4Selector *s, IrRef slot);
/* Returns the response, if there is one. */
MirTemp vec4_send(Vec4Selector *s, const Vec4Message *message);

/* vertex.c */
void vec4_begin_vertex(Vec4Selector *s);
/* Of a value that the payload has. */
void vec4_find_input(Vec4Selector *s, IrId id);
void vec4_note_output(Vec4Selector *s, const IrInstr *output);
void vec4_select_index(Vec4Selector *s, const IrInstr *instr);
void vec4_end_vertex(Vec4Selector *s);

#endif
