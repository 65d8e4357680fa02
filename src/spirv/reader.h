/* The functions that the files of the SPIR-V reader share.
 *
 * Nothing in the module is trusted: operands are fetched only through the functions here, which
 * check them. An `index` counts words of the current instruction, so a result type is at 1 and a
 * result at 2.
 */
#ifndef SPIRV_READER_H
#define SPIRV_READER_H

#include "lathe/reflection.h"
#include "spirv/model.h"

/* ---- errors.c ---- */

/* Adds the place of the current instruction to the message. */
__attribute__((cold, format(printf, 3, 4))) _Noreturn void
spirv_fail(Reader *r, lathe_status status, const char *format, ...);

#define INVALID(r, ...) spirv_fail(r, LATHE_INVALID_INPUT, __VA_ARGS__)
#define UNSUPPORTED(r, ...) spirv_fail(r, LATHE_UNSUPPORTED, __VA_ARGS__)
#define OVER_LIMIT(r, ...) spirv_fail(r, LATHE_LIMIT_EXCEEDED, __VA_ARGS__)

/* The name of a value of an enumeration such as "Capability", or else its number. */
const char *spirv_name(Reader *r, const char *enumeration, uint32_t value);
__attribute__((cold)) _Noreturn void spirv_refuse_instruction(Reader *r);
__attribute__((cold)) _Noreturn void spirv_wrong_id(Reader *r, unsigned index, const char *wanted);
__attribute__((cold)) _Noreturn void spirv_wrong_numbers(Reader *r, unsigned index, TypeKind kind,
                                                         unsigned bits, unsigned components);

/* ---- Instructions and their operands ---- */

/* All work that a module can multiply is paid for here. */
static inline void spirv_spend(Reader *r, uint64_t steps)
{
    r->steps_left -= (int64_t)steps;
    if (r->steps_left < 0)
        OVER_LIMIT(r, "the shader takes more than %d steps to inline and scalarise", MAX_STEPS);
}

static inline SpvOp spirv_opcode(const Reader *r)
{
    return r->current.words[0] & SpvOpCodeMask;
}

/* Makes an instruction the current one, and gives the offset of the next. */
static inline uint32_t spirv_seek(Reader *r, uint32_t at)
{
    r->current = (Instruction){r->module + at, r->module[at] >> SpvWordCountShift, at};
    return at + r->current.length;
}

static inline uint32_t spirv_word(Reader *r, unsigned index)
{
    if (index >= r->current.length)
        INVALID(r, "too few operands");
    return r->current.words[index];
}

static inline uint32_t *spirv_id_entry(Reader *r, unsigned index)
{
    uint32_t number = spirv_word(r, index);
    if (number - 1 >= r->id_bound - 1)
        INVALID(r, "id %u is outside the module's bound of %u", number, r->id_bound);
    return &r->id_entries[number];
}

/* Not to be written to, unless its kind has been checked. */
static inline Id *spirv_id(Reader *r, unsigned index)
{
    return &r->ids[*spirv_id_entry(r, index)];
}

static inline Id *spirv_writable_id(Reader *r, unsigned index)
{
    uint32_t *entry = spirv_id_entry(r, index);
    if (!*entry) {
        *entry = r->id_count++;
        r->ids[*entry] = (Id){0};
    }
    return &r->ids[*entry];
}

/* Each inlined call defines its ids anew. */
static inline Id *spirv_define(Reader *r, unsigned index, IdKind kind)
{
    Id *id = spirv_writable_id(r, index);
    if (id->at && id->at != r->current.at)
        INVALID(r, "id %u is defined twice", r->current.words[index]);
    id->at = r->current.at;
    id->kind = kind;
    id->place = r->place;
    return id;
}

static inline bool spirv_in_scope(const Reader *r, const Id *id, IdKind kind)
{
    return id->kind == kind && r->places.items[id->place].dominates;
}

static inline const Type *spirv_type(Reader *r, unsigned index)
{
    const Id *id = spirv_id(r, index);
    if (id->kind != ID_TYPE)
        spirv_wrong_id(r, index, "a type");
    return id->type;
}

Value spirv_make_value(Reader *r, unsigned index);

static inline Value spirv_value(Reader *r, unsigned index)
{
    const Id *id = spirv_id(r, index);
    return spirv_in_scope(r, id, ID_VALUE) ? (Value){id->type, id->scalars}
                                           : spirv_make_value(r, index);
}

/* Checks the type of an operand or the result. A size or count of 0 allows any. */
static inline const Type *spirv_check_numbers(Reader *r, unsigned index, const Type *type,
                                              TypeKind kind, unsigned bits, unsigned components)
{
    if (type->kind != kind || (bits && type->bits != bits) ||
        (components && type->length != components))
        spirv_wrong_numbers(r, index, kind, bits, components);
    return type;
}

static inline Value spirv_numbers(Reader *r, unsigned index, TypeKind kind, unsigned bits,
                                  unsigned components)
{
    Value value = spirv_value(r, index);
    spirv_check_numbers(r, index, value.type, kind, bits, components);
    return value;
}

static inline IrRef spirv_scalar(Reader *r, unsigned index, TypeKind kind, unsigned bits)
{
    return spirv_numbers(r, index, kind, bits, 1).scalars[0];
}

static inline const Type *spirv_result_type(Reader *r, TypeKind kind, unsigned bits,
                                            unsigned components)
{
    return spirv_check_numbers(r, 1, spirv_type(r, 1), kind, bits, components);
}

__attribute__((cold)) _Noreturn void spirv_refuse_value(Reader *r, const Type *type);

static inline IrRef *spirv_new_scalars(Reader *r, const Type *type)
{
    if (type_scalars(type) > MAX_VALUE_SCALARS)
        spirv_refuse_value(r, type);
    spirv_spend(r, type_scalars(type));
    return NEW_ARRAY(r->context, IrRef, type_scalars(type));
}

/* Must come after the operands are fetched, so that no instruction can use its own result. */
static inline void spirv_set_result(Reader *r, const Type *type, const IrRef *scalars)
{
    Id *id = spirv_define(r, 2, ID_VALUE);
    id->type = type;
    id->scalars = scalars;
}

/* The same, for scalars that the caller then fills in. */
static inline IrRef *spirv_result(Reader *r, const Type *type)
{
    IrRef *scalars = spirv_new_scalars(r, type);
    spirv_set_result(r, type, scalars);
    return scalars;
}

static inline void spirv_set_bool(Reader *r, IrRef value)
{
    *spirv_result(r, spirv_result_type(r, TYPE_BOOL, 1, 1)) = value;
}

/* Resizes the value to the result's type. */
static inline void spirv_set_unsigned(Reader *r, IrRef value)
{
    const Type *type = spirv_result_type(r, TYPE_INT, 0, 1);
    *spirv_result(r, type) = ir_resize(&r->builder, value, type->bits, false);
}

/* As spirv_result, for a struct of two members. */
IrRef *spirv_pair_result(Reader *r, const Type *first, const Type *second);

/* The IR flags of the current float operation. */
static inline uint8_t spirv_float_flags(Reader *r)
{
    return spirv_id(r, 2)->flags & ID_IS_EXACT ? IR_EXACT : r->float_flags;
}

/* ---- module.c ---- */

/* A copy of a literal string. */
const char *spirv_string(Reader *r, unsigned index);
const Decoration *spirv_decoration(const Reader *r, const Id *id, SpvDecoration kind);
/* The access flag that a decoration stands for, if any. */
unsigned spirv_access_flag(SpvDecoration kind);

/* ---- entry_point.c ---- */

/* Reads what stands before the types, but for annotations, and gives the offset after it. */
uint32_t spirv_read_preamble(Reader *r, uint32_t start);
/* `built_in` is the offset of the WorkgroupSize constant, if there is one. */
void spirv_read_id_modes(Reader *r, uint32_t built_in);
bool spirv_fast_math_is_exact(uint32_t mode);
/* Marks the variables that the entry point lists. */
void spirv_read_interface(Reader *r);
__attribute__((cold)) _Noreturn void spirv_wrong_stage(Reader *r, const char *what);

static inline void spirv_require_fragment(Reader *r)
{
    if (r->shader->stage != LATHE_STAGE_FRAGMENT)
        spirv_wrong_stage(r, spirv_name(r, "Op", spirv_opcode(r)));
}

/* ---- reflect.c ---- */

void spirv_reflect_entry_points(Reader *r, lathe_reflection *reflection);
/* The rest, once the entry point has been read. */
void spirv_reflect(Reader *r, uint32_t first_function, lathe_reflection *reflection);

/* ---- types.c ---- */

/* False if the instruction declares no type. */
bool spirv_read_type(Reader *r);
/* In bytes, as it is decorated. */
uint32_t spirv_member_size(const Member *member);
void spirv_check_shapes(Reader *r, unsigned index, const Type *found, const Type *wanted);

/* Passes for types that differ only in signedness, layout and what their pointers point to. */
static inline void spirv_check_type(Reader *r, unsigned index, const Type *found,
                                    const Type *wanted)
{
    if (found != wanted)
        spirv_check_shapes(r, index, found, wanted);
}

static inline const IrRef *spirv_value_of(Reader *r, unsigned index, const Type *type)
{
    Value value = spirv_value(r, index);
    spirv_check_type(r, index, value.type, type);
    return value.scalars;
}

/* One variable per scalar; gives the first. */
IrVariable spirv_new_variables(Reader *r, const Type *type);

/* ---- constants.c ---- */

void spirv_read_spec_op(Reader *r);
void spirv_read_undef(Reader *r);
void spirv_make_constant(Reader *r, Id *id);
uint64_t spirv_constant(Reader *r, unsigned index);
Table *spirv_table(Reader *r, Id *constant);

/* ---- survey.c, flow.c and instructions.c ---- */

Function *spirv_survey(Reader *r, unsigned index, unsigned depth);
void spirv_inline(Reader *r, Function *function, bool is_entry_point);
void spirv_read_instruction(Reader *r);
void spirv_demote(Reader *r, IrRef condition);
/* Whether the instruction is debug information, or otherwise means nothing to us. */
bool spirv_is_remark(Reader *r);

/* ---- variables.c and bindings.c ---- */

/* `lasts` says that it lives as long as the invocation. */
Variable *spirv_declare_variable(Reader *r, bool lasts);
void spirv_initialize_globals(Reader *r);
/* Gives the variable its memory, and makes its id a pointer. */
void spirv_place_variable(Reader *r, Variable *variable);
bool spirv_is_resource(const Variable *variable);
lathe_binding_kind spirv_kind_of_handle(const Type *type);
void spirv_bind_resources(Reader *r);
/* Steps into an array of buffers, images or samplers. */
void spirv_select_descriptor(Reader *r, Pointer *pointer, IrRef index);
void spirv_load_handle(Reader *r, const Pointer *pointer, IrRef *scalars);

/* ---- ports.c, inputs.c and built_ins.c ---- */

void spirv_qualify(Qualifiers *qualifiers, const Decoration *decoration);
/* Adds a port for each scalar of an input or an output, and gives the first. */
uint32_t spirv_add_ports(Reader *r, const Variable *variable);
void spirv_write_outputs(Reader *r);
IrRef spirv_input(Reader *r, const Port *port, const Site *site);
/* Takes the derivatives of the ports from `first` on, while all lanes are still together. */
void spirv_take_slopes(Reader *r, uint32_t first);
void spirv_read_interpolation(Reader *r, uint32_t opcode);
IrRef spirv_local_index(Reader *r);
/* A word or a boolean. `interpolation` is an IrInterpolation. */
IrRef spirv_built_in(Reader *r, SpvBuiltIn built_in, unsigned component, unsigned interpolation);

/* ---- images.c ---- */

/* False if the instruction has nothing to do with images. */
bool spirv_read_image(Reader *r);
/* Checks the operands first. */
IrRef spirv_emit_image(Reader *r, IrOp op, const ImageAccess *access);

/* ---- pointers.c, memory.c and atomics.c ---- */

const Pointer *spirv_make_pointer(Reader *r, unsigned index);

static inline const Pointer *spirv_pointer(Reader *r, unsigned index)
{
    const Id *id = spirv_id(r, index);
    return spirv_in_scope(r, id, ID_POINTER) ? id->pointer : spirv_make_pointer(r, index);
}

/* An operand as another id of the given type would hold it, and the result made such a copy. */
Id spirv_copy_of(Reader *r, unsigned index, const Type *type);
void spirv_set_copy(Reader *r, const Id *copy);
void spirv_step_into(Reader *r, Pointer *pointer, int64_t index);
void spirv_read_access_chain(Reader *r);
void spirv_read_array_length(Reader *r);
void spirv_read_pointer_comparison(Reader *r);

/* The IR_ACCESS flags of an access to a buffer or an image. */
unsigned spirv_trusted_access(const Reader *r, unsigned declared, bool writes);
IrAccess spirv_access(Reader *r, const Pointer *pointer, bool writes);
void spirv_load(Reader *r, const Pointer *pointer, IrRef *scalars);
void spirv_store(Reader *r, const Pointer *pointer, const IrRef *scalars);
void spirv_read_load(Reader *r);
void spirv_read_store(Reader *r);
void spirv_read_copy_memory(Reader *r);

void spirv_read_atomic(Reader *r);
void spirv_read_barrier(Reader *r);

/* ---- Computation. Those that give a bool say whether the instruction was theirs. ---- */

/* One component of an operation that works component by component. */
typedef struct {
    uint32_t opcode;
    unsigned bits; /* of the result */
    IrRef operands[4];
} Lane;

/* The signature has a letter for the result and for each operand:
 *   B I F  booleans, integers or floats of any size      i f  of the size of the letter before
 *   W  integers, made words      w  the same, but one for all lanes      s  one `f` for all lanes
 */
typedef struct {
    char signature[6];
    uint8_t op; /* IR_NOP for one that must be expanded */
    bool swaps;
} LaneRule;

#define LANES(...)               \
    {                            \
        .signature = __VA_ARGS__ \
    }

typedef IrRef LaneExpander(Reader *r, const Lane *lane);

void spirv_read_lanes(Reader *r, const LaneRule *rule, uint32_t opcode, unsigned first_operand,
                      LaneExpander *expand_lane);
bool spirv_read_arithmetic(Reader *r);
bool spirv_read_composite(Reader *r);
bool spirv_read_algebra(Reader *r);
bool spirv_read_glsl_algebra(Reader *r, uint32_t opcode);
bool spirv_read_subgroup(Reader *r);
void spirv_read_glsl(Reader *r);
void spirv_read_integer_dot(Reader *r);
void spirv_read_extended_arithmetic(Reader *r);
IrRef spirv_bit_field(Reader *r, const Lane *lane);
/* A GLSL.std.450 function from Radians to Log2, of one or two scalars. */
IrRef spirv_elementary(IrBuilder *b, uint32_t opcode, IrRef x, IrRef y);
/* The same bits as scalars of another size, the lowest first. */
void spirv_regroup(IrBuilder *b, const IrRef *from, unsigned count, IrRef *to, unsigned bits);
/* The lanes whose numbers compare with this lane's as a Subgroup..Mask built-in says. */
IrRef spirv_lane_mask(IrBuilder *b, SpvBuiltIn built_in);
/* A mask as one of the four words of a ballot. */
IrRef spirv_mask_word(IrBuilder *b, IrRef mask, unsigned word);

#endif
