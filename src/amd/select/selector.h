/* Instruction selection: one walk over the IR that builds machine IR.
 *
 * A uniform value lives in scalar registers where the scalar unit can compute it, and otherwise in
 * vector registers, like a divergent one. A boolean is a lane mask in scalar registers, whose bits
 * mean nothing for inactive lanes. A value of under 32 bits has a register to itself, with junk
 * above it; the components of a 16-bit vector go two to a register.
 *
 * Every value is built, even one that its users absorb: dead code goes afterward.
 */
#ifndef AMD_SELECT_SELECTOR_H
#define AMD_SELECT_SELECTOR_H

#include "amd/amd.h"

/* A value is made of 32-bit units: temporaries, physical registers, or constants. A constant stays
 * an AMD_LITERAL until an instruction takes it. */
typedef MirOperand Unit;

/* One scalar value, as an instruction would read it. */
typedef struct {
    Unit lo, hi;
    bool high_half, neg, abs;
    uint8_t part; /* an SDWA part plus one, for an opcode that takes it */
} Source;

typedef struct {
    uint32_t first_unit;
    uint32_t kept_unit; /* each lane's own copy of a value that escapes (divergence.h) */
    uint32_t instr; /* the one instruction that made it, plus one, if a sole user may change that */
    bool is_whole;  /* a boolean that is all zeros or all ones, inactive lanes included */
    bool is_zero_extended, is_vector_phi;
    bool is_selected; /* ahead of its place */
    /* Only its negation is an output, so that is computed instead, and kept in the next unit. */
    bool is_flipped, is_output;
    bool absorbs_nothing; /* else a user that absorbed it would bring the absorbed back to life */
} Value;

/* A copy or a sum made lately, which the same block can use again. */
typedef struct {
    Unit result;
    uint32_t input, addend;
    uint32_t instr;
    uint8_t input_kind;
} Recent;

enum { RECENT_COUNT = 32, PRELOADED_WORDS = 64 };

typedef struct {
    Unit words[16];
    uint32_t slot, count;
    uint32_t instr, last_block; /* its last use; how many blocks there may be while it serves */
} RecentDescriptor;

/* The last global address that took an offset too large for its field. */
typedef struct {
    Source address, sum;
    uint32_t excess, instr;
} RecentAddress;

typedef struct OpenConstruct OpenConstruct;
typedef struct Stage Stage;

typedef struct {
    AmdProgram *program;
    const IrShader *shader;
    const IrInstr *instrs;
    Mir *mir;
    unsigned mask_size;
    uint8_t scalar_ports; /* these two of a vector instruction in any encoding */
    bool takes_literals;
    const uint32_t *uses;
    const IrId *sealed_at;

    IrId id;        /* the instruction at hand */
    IrId run_start; /* the last control marker */
    Value *values;  /* by id */
    LIST(Unit) units;
    IrRef scc; /* the uniform boolean that scc holds, or 0 */
    Recent recent[RECENT_COUNT];
    RecentAddress far_address;

    /* Inputs */
    Unit arguments[2], local_ids[3], group_ids[3], constant_data[2];
    Unit preloaded[PRELOADED_WORDS];
    uint64_t preloaded_mask;
    uint64_t vector_buffers; /* the words of those that the vector unit accesses */
    uint32_t *private_offsets;
    RecentDescriptor descriptors[8];
    Stage *stage; /* NULL in a compute shader */

    /* Control flow */
    LIST(OpenConstruct) open;
    LIST(Unit) masks; /* the saved exec of each open construct that exits pass through */
    WordList edge_values;
    const bool *is_passed; /* ir/exits.h */
    Source exec;           /* a constant where the active lanes are known */
    bool reachable;
    bool has_widened_half; /* so far: without one there is nothing to mix */
} Selector;

static inline Unit raw_unit(AmdOperand reg)
{
    return (Unit){.reg = reg, .kind = MIR_RAW};
}

static inline Unit constant_unit(uint32_t value)
{
    return (Unit){.value = value, .reg = AMD_LITERAL, .kind = MIR_RAW};
}

static inline Unit temp_unit(MirFile file, MirTemp temp)
{
    return (Unit){.value = temp, .kind = file};
}

static inline bool is_constant(Unit unit)
{
    return unit.kind == MIR_RAW && unit.reg == AMD_LITERAL;
}

static inline bool same_unit(Unit a, Unit b)
{
    return a.kind == b.kind && a.value == b.value && (a.kind != MIR_RAW || a.reg == b.reg);
}

static inline Source from_unit(Unit unit)
{
    return (Source){.lo = unit, .hi = constant_unit(0)};
}

static inline Source from_units(const Unit *units, unsigned count)
{
    return (Source){.lo = units[0], .hi = count > 1 ? units[1] : constant_unit(0)};
}

static inline Source constant(uint64_t value)
{
    return (Source){.lo = constant_unit((uint32_t)value), .hi = constant_unit(value >> 32)};
}

static inline Source exec_mask(void)
{
    return (Source){.lo = raw_unit(AMD_EXEC), .hi = raw_unit(AMD_EXEC + 1)};
}

static inline uint64_t constant_bits(Source source)
{
    return source.lo.value | (uint64_t)source.hi.value << 32;
}

static inline bool in_vgprs(Source source)
{
    return source.lo.kind == MIR_VECTOR || source.hi.kind == MIR_VECTOR;
}

static inline const IrInstr *definition(const Selector *s, IrRef ref)
{
    return ir_definition(s->shader, &s->shader->code, ref);
}

static inline uint64_t constant_value(const Selector *s, IrRef ref)
{
    return ir_pooled(s->shader, ref)->constant;
}

static inline AmdOpcode mask_opcode(const Selector *s, AmdOpcode narrow)
{
    return amd_mask_opcode(s->program, narrow);
}

static inline bool has_opcode(const Selector *s, AmdOpcode opcode)
{
    return amd_has_opcode(s->program->isa, opcode);
}

/* Whether what was made or last used at that place may serve again. If it is older, it is made
 * anew, so that it does not hold a register for long. */
static inline bool is_recent(const Selector *s, uint32_t instr)
{
    enum { RECENT_INSTRUCTIONS = 96 };
    return instr > LIST_LAST(s->mir->blocks).first &&
           s->mir->instrs.count - instr < RECENT_INSTRUCTIONS;
}

/* ---- emit.c: instructions, with their operands made legal ---- */

typedef struct {
    AmdAluFields fields;
    uint8_t form;
    bool to_exec;          /* the result goes to exec, and nothing comes back */
    Source *carry;         /* receives the carry; without it that is dropped */
    const Source *implied; /* what an accumulator or a reader of vcc reads besides its sources */
} AluOptions;

MirInstr *begin_instr(Selector *s, AmdOpcode opcode);
void add_raw_def(Selector *s, MirInstr *instr, AmdOperand reg);
void add_raw_use(Selector *s, MirInstr *instr, AmdOperand reg);

/* `options` may be NULL. */
Source alu_with(Selector *s, AmdOpcode opcode, Source *sources, const AluOptions *options);

static inline Source alu3(Selector *s, AmdOpcode opcode, Source a, Source b, Source c)
{
    return alu_with(s, opcode, (Source[]){a, b, c}, NULL);
}

static inline Source alu2(Selector *s, AmdOpcode opcode, Source a, Source b)
{
    return alu_with(s, opcode, (Source[]){a, b}, NULL);
}

static inline Source alu1(Selector *s, AmdOpcode opcode, Source a)
{
    return alu_with(s, opcode, &a, NULL);
}

/* The high half, as the low one. */
Unit shift_down(Selector *s, Unit unit);
/* A new temporary with the same value. To scalar registers, only for a uniform one. */
Unit copy_to(Selector *s, MirFile file, Unit unit);
/* The unit itself if it is a temporary of that file, or else a copy, which may be a recent one. */
Unit in_file(Selector *s, MirFile file, Unit unit);
/* The same for a sum. */
Unit add_in_file(Selector *s, MirFile file, Unit unit, uint32_t addend);
/* Makes all of them temporaries of the file. */
void gather(Selector *s, MirFile file, Unit *units, unsigned count);

/* ---- select.c: values ---- */

/* The common case: a word that does not escape, and is one unit. */
static inline bool is_plain_word(const Selector *s, IrRef ref)
{
    const IrInstr *def = &s->instrs[ir_id(ref)];
    return def->bits == 32 && !(def->flags & IR_ESCAPES);
}

static inline Source plain_word(const Selector *s, IrRef ref)
{
    return from_unit(s->units.items[s->values[ir_id(ref)].first_unit + (ref & 15)]);
}

unsigned unit_count(const Selector *s, unsigned bits, unsigned components);
bool is_uniform_here(const Selector *s, IrRef ref);
/* One scalar. A 16-bit one may be in the high half. */
Source get_half(Selector *s, IrRef ref);
Source get(Selector *s, IrRef ref);
void get_vector(Selector *s, IrRef ref, unsigned components, Unit *units);
/* The instruction behind a scalar, if it has this opcode and its sources can be read from here. */
const IrInstr *made_by(const Selector *s, IrRef ref, IrOp op);
/* The same, if nothing else needs it. */
const IrInstr *only_use_of(const Selector *s, IrRef ref, IrOp op);
void set_units(Selector *s, IrId id, const Unit *units);
void set_value(Selector *s, IrId id, Source source);
void select_instr(Selector *s, const IrInstr *instr);

/* ---- One file for each family of opcodes ---- */

Source select_integer(Selector *s, const IrInstr *instr);
Source add_64(Selector *s, bool subtracts, Source a, Source b);
Source select_bits(Selector *s, const IrInstr *instr);
Source select_resize(Selector *s, const IrInstr *instr);
/* A word for this opcode: as a part of another register, if it is one and SDWA can reach that. */
Source get_part(Selector *s, IrRef ref, AmdOpcode opcode);
/* Two 16-bit values in one register. */
Unit pack_halves(Selector *s, Source low, Source high);

Source select_float(Selector *s, const IrInstr *instr);
Source select_double(Selector *s, const IrInstr *instr);
Source select_conversion(Selector *s, const IrInstr *instr);
/* With the modifiers that it can absorb. */
Source get_float(Selector *s, IrRef ref);
/* For the source of an output, before the walk. */
void note_output_sign(Selector *s, IrRef ref);
void select_flipped(Selector *s, const IrInstr *instr);
void select_packed(Selector *s, const IrInstr *instr);

Source select_compare(Selector *s, const IrInstr *instr);
Source select_logic(Selector *s, const IrInstr *instr);
Source select_select(Selector *s, const IrInstr *instr);
/* Leaves a uniform boolean in scc. */
void set_scc(Selector *s, IrRef condition);
Unit mask_to_word(Selector *s, Source mask);
Source word_to_mask(Selector *s, Unit word);

Source select_subgroup(Selector *s, const IrInstr *instr);
/* Whether the value is the number of its lane. */
bool is_lane_number(Selector *s, IrRef ref);
Source lane_id(Selector *s);
Source move_dpp(Selector *s, Source value, unsigned form, uint32_t control);

void select_memory(Selector *s, const IrInstr *instr);
bool suits_scalar_unit(const IrInstr *instr);
/* Turns a load of a byte or a half into one that extends its sign. */
void make_load_signed(MirInstr *load);
/* Right after a plain LDS load or store of one word. */
void pair_lds_word(Selector *s);
void select_barrier(Selector *s, const IrInstr *instr);
/* Loads words from `base`, an address or a descriptor. `offset` may be a constant 0. */
void scalar_load(Selector *s, const Unit *base, unsigned base_size, Unit offset, uint32_t immediate,
                 Unit *words, unsigned count);

/* Keeps the end of a load, which nothing reads, taken up to here. The loads that are issued with it
 * then get other registers, and need not wait for it. */
void hold_spare_words(Selector *s, Unit first, unsigned count);

AmdOpcode buffer_atomic_opcode(IrOp op);

void select_image(Selector *s, const IrInstr *instr);
Source select_cube(Selector *s, const IrInstr *instr);
void load_texel(Selector *s, const Unit *descriptor, Unit index, Unit *channels, unsigned count);
/* Once uses are known: loads only the channels that have one. */
void narrow_image_results(Mir *mir);

/* Vertex and fragment shaders (stage.h). Each live instruction is noted before the stage begins. */
Stage *prepare_stage(Selector *s);
void note_stage_instr(Selector *s, const IrInstr *instr);
void begin_stage(Selector *s);
/* Comes before each instruction that is in no construct, unless it is pure. */
void visit_outermost(Selector *s, const IrInstr *instr);
void select_stage_instr(Selector *s, const IrInstr *instr);
/* HLSL takes the base off an index again, which gives what the hardware supplied. */
bool find_unbased_index(const Selector *s, const IrInstr *difference, Source *index);
/* For a finished instruction that writes what others can see. */
void keep_from_helpers(Selector *s, MirInstr *instr);
void end_stage(Selector *s);

void select_inputs(Selector *s);
Unit define_input(Selector *s, MirInstr *instr, MirFile file, unsigned reg, unsigned size);
/* Words of the arguments or of a table, as they are. */
void load_slots(Selector *s, IrRef ref, Unit *words, unsigned count);
Source select_system_value(Selector *s, const IrInstr *instr);
void get_arguments(Selector *s, uint32_t offset, Unit *words, unsigned count);
void get_descriptor(Selector *s, IrRef slot, Unit descriptor[4]);

void prepare_control(Selector *s);
/* Returns the last id that it dealt with. */
IrId select_control(Selector *s, const IrInstr *instr);

#endif
