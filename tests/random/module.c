/* Declares types, constants and the variables of interface.h. */
#include "module.h"

#include "base/float.h"

enum { VERSION_1_5 = 0x10500, KEY_PRIVATE = SPACE_COUNT };

static void append(Module *m, WordList *list, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *LIST_ADD(m->context, *list) = words[i];
}

void add_instruction(Module *m, WordList *list, SpvOp opcode, const uint32_t *words, size_t count)
{
    *LIST_ADD(m->context, *list) = (uint32_t)(count + 1) << 16 | opcode;
    append(m, list, words, count);
}

static bool has_capability(const Module *m, SpvCapability capability)
{
    for (uint32_t i = 1; i < m->capabilities.count; i += 2)
        if (m->capabilities.items[i] == capability)
            return true;
    return false;
}

void require(Module *m, SpvCapability capability)
{
    if (!has_capability(m, capability))
        ADD(m, &m->capabilities, SpvOpCapability, capability);
}

/* ---- Types and constants ---- */

/* `words` has a 0 where the result goes. An equal declaration serves again. */
static uint32_t declare(Module *m, SpvOp opcode, const uint32_t *words, size_t count)
{
    unsigned result = opcode >= SpvOpConstantTrue;
    for (uint32_t i = 0; i < m->known.count; i++) {
        const uint32_t *known = m->declarations.items + m->known.items[i];
        size_t same = 0;
        if (*known++ != ((count + 1) << 16 | opcode))
            continue;
        while (same < count && (same == result || known[same] == words[same]))
            same++;
        if (same == count)
            return known[result];
    }
    *LIST_ADD(m->context, m->known) = m->declarations.count;
    add_instruction(m, &m->declarations, opcode, words, count);
    return m->declarations.items[m->declarations.count - count + result] = new_id(m);
}

#define DECLARE(m, opcode, ...) declare(m, opcode, WORDS_OF(__VA_ARGS__))

static uint32_t declare_type(Module *m, Type type)
{
    static const SpvCapability capabilities[SCALAR_COUNT] = {[U8] = SpvCapabilityInt8,
                                                             [U16] = SpvCapabilityInt16,
                                                             [U64] = SpvCapabilityInt64,
                                                             [F16] = SpvCapabilityFloat16,
                                                             [F64] = SpvCapabilityFloat64};
    if (type.shape != SHAPE_SCALAR) {
        uint32_t scalar = type_id(m, scalar_type(type.scalar));
        uint32_t second = type.shape == SHAPE_SPLIT ? type_id(m, scalar_type(U32)) : scalar;
        return type.shape < SHAPE_PAIR ? DECLARE(m, SpvOpTypeVector, 0, scalar, type.shape)
                                       : DECLARE(m, SpvOpTypeStruct, 0, scalar, second);
    }
    if (capabilities[type.scalar])
        require(m, capabilities[type.scalar]);
    switch (type.scalar) {
    case VOID: return DECLARE(m, SpvOpTypeVoid, 0);
    case BOOL: return DECLARE(m, SpvOpTypeBool, 0);
    case U8 ... U64: return DECLARE(m, SpvOpTypeInt, 0, scalar_bits(type.scalar), 0);
    default: return DECLARE(m, SpvOpTypeFloat, 0, scalar_bits(type.scalar));
    }
}

uint32_t type_id(Module *m, Type type)
{
    uint32_t *id = &m->types[type.scalar][type.shape];
    return *id ? *id : (*id = declare_type(m, type));
}

uint32_t function_type(Module *m)
{
    uint32_t result = type_id(m, scalar_type(VOID));
    return DECLARE(m, SpvOpTypeFunction, 0, result);
}

uint32_t pointer_type(Module *m, SpvStorageClass storage, uint32_t pointee)
{
    return DECLARE(m, SpvOpTypePointer, 0, storage, pointee);
}

uint32_t constant_id(Module *m, Type type, uint64_t value)
{
    uint32_t id = type_id(m, type);
    unsigned bits = scalar_bits(type.scalar);
    if (type.shape != SHAPE_SCALAR)
        return DECLARE(m, SpvOpConstantNull, id, 0);
    if (type.scalar == BOOL)
        return DECLARE(m, value & 1 ? SpvOpConstantTrue : SpvOpConstantFalse, id, 0);
    return bits == 64 ? DECLARE(m, SpvOpConstant, id, 0, (uint32_t)value, (uint32_t)(value >> 32))
                      : DECLARE(m, SpvOpConstant, id, 0, (uint32_t)(value & low_mask(bits)));
}

/* A length of 0 is unstated. */
static uint32_t array_type(Module *m, Type element, uint32_t length)
{
    uint32_t element_id = type_id(m, element);
    uint32_t length_id = length ? constant_id(m, scalar_type(U32), length) : 0;
    uint32_t id = new_id(m);
    add_instruction(m, &m->declarations, length ? SpvOpTypeArray : SpvOpTypeRuntimeArray,
                    (uint32_t[]){id, element_id, length_id}, length ? 3 : 2);
    return id;
}

/* ---- Variables ---- */

SpvStorageClass storage_of(Space space)
{
    switch (space) {
    case SPACE_BLOCK: return SpvStorageClassUniform;
    case SPACE_PUSH: return SpvStorageClassPushConstant;
    case SPACE_SHARED: return SpvStorageClassWorkgroup;
    case SPACE_PRIVATE: return SpvStorageClassPrivate;
    case SPACE_ATTRIBUTE:
    case SPACE_BUILT_IN: return SpvStorageClassInput;
    case SPACE_OUTPUT: return SpvStorageClassOutput;
    case SPACE_FAR: return SpvStorageClassPhysicalStorageBuffer;
    default: return SpvStorageClassStorageBuffer;
    }
}

/* The id is 0 until the variable is declared. */
static uint32_t *find_global(Module *m, uint32_t space, Type type, uint32_t number)
{
    uint32_t key = number << 12 | space << 8 | type.scalar << 4 | type.shape;
    for (uint32_t i = 0; i < m->globals.count; i++)
        if (m->globals.items[i].key == key)
            return &m->globals.items[i].id;
    *LIST_ADD(m->context, m->globals) = (Global){key, 0};
    return &LIST_LAST(m->globals).id;
}

static uint32_t add_variable(Module *m, SpvStorageClass storage, uint32_t type, uint32_t initial)
{
    uint32_t pointer = pointer_type(m, storage, type);
    uint32_t id = new_id(m);
    add_instruction(m, &m->declarations, SpvOpVariable, (uint32_t[]){pointer, id, storage, initial},
                    initial ? 4 : 3);
    *LIST_ADD(m->context, m->interface) = id;
    return id;
}

uint32_t private_variable(Module *m, Type type, uint32_t number)
{
    uint32_t *id = find_global(m, KEY_PRIVATE, type, number);
    if (!*id) {
        uint32_t zero = constant_id(m, type, 0);
        *id = add_variable(m, SpvStorageClassPrivate, type_id(m, type), zero);
    }
    return *id;
}

static uint32_t private_array(Module *m, Type type)
{
    uint32_t words[2 + ROW_LENGTH] = {array_type(m, type, ROW_LENGTH)};
    for (uint32_t i = 0; i < ROW_LENGTH; i++) {
        uint64_t real = float_from_double(i * 1.5 - 4, max_u32(16, scalar_bits(type.scalar)), 0);
        words[2 + i] = constant_id(m, type, type.scalar >= F16 ? real : i * i * 7 + 1);
    }
    uint32_t initial = declare(m, SpvOpConstantComposite, words, COUNT_OF(words));
    return add_variable(m, SpvStorageClassPrivate, words[0], initial);
}

typedef struct {
    uint32_t binding, start, length;
} Placement;

static uint32_t block_variable(Module *m, Space space, Type type)
{
    uint32_t table = (uint32_t)(type.scalar - F16) * TABLE_BYTES;
    const Placement places[] = {
        [SPACE_INPUT] = {BUFFER_INPUT, INTEGERS_START},
        [SPACE_REALS] = {BUFFER_INPUT, REALS_START + table},
        [SPACE_SMALL] = {BUFFER_INPUT, SMALL_START + table},
        [SPACE_CHOSEN] = {BINDING_ARRAY},
        [SPACE_BLOCK] = {BUFFER_BLOCK, 0, BLOCK_BYTES / 16},
        [SPACE_ROWS] = {BUFFER_ROWS},
        [SPACE_RESULTS] = {BUFFER_RESULTS},
        [SPACE_TOTALS] = {BUFFER_TOTALS},
        [SPACE_PUSH] = {0, 0, PUSH_WORDS},
    };
    const Placement *place = &places[space];
    uint32_t array = array_type(m, type, place->length);
    uint32_t block = DECLARE(m, SpvOpTypeStruct, 0, array);
    uint32_t length = space == SPACE_CHOSEN ? constant_id(m, scalar_type(U32), ARRAY_LENGTH) : 0;
    uint32_t whole = length ? DECLARE(m, SpvOpTypeArray, 0, block, length) : block;
    uint32_t id = add_variable(m, storage_of(space), whole, 0);
    WordList *notes = &m->decorations;
    ADD(m, notes, SpvOpDecorate, array, SpvDecorationArrayStride, type_bytes(type));
    ADD(m, notes, SpvOpDecorate, block, SpvDecorationBlock);
    ADD(m, notes, SpvOpMemberDecorate, block, 0, SpvDecorationOffset, place->start);
    if (space == SPACE_PUSH)
        return id;
    ADD(m, notes, SpvOpDecorate, id, SpvDecorationDescriptorSet, 0);
    ADD(m, notes, SpvOpDecorate, id, SpvDecorationBinding, place->binding);
    if (space != SPACE_BLOCK)
        ADD(m, notes, SpvOpDecorate, id,
            space < SPACE_BLOCK ? SpvDecorationNonWritable : SpvDecorationAliased);
    if (scalar_bits(type.scalar) < 32)
        require(m, type.scalar == U8 ? SpvCapabilityStorageBuffer8BitAccess
                                     : SpvCapabilityStorageBuffer16BitAccess);
    return id;
}

uint32_t array_variable(Module *m, Space space, Type type)
{
    const uint32_t *size = m->program->size;
    uint32_t *id = find_global(m, space, type, 0);
    if (*id)
        return *id;
    if (space != SPACE_SHARED)
        return *id =
                   space == SPACE_PRIVATE ? private_array(m, type) : block_variable(m, space, type);
    uint32_t array = array_type(m, type, size[0] * size[1] * size[2] * ROW_LENGTH);
    return *id = add_variable(m, SpvStorageClassWorkgroup, array, 0);
}

uint32_t port_variable(Module *m, Space space, Type type, uint32_t number)
{
    uint32_t *id = find_global(m, space, type, number);
    if (*id)
        return *id;
    bool is_built_in = space == SPACE_BUILT_IN;
    bool is_written = is_built_in && number <= SpvBuiltInPointSize;
    /* The partner reads all components, and only Lathe promises that the written ones arrive. */
    bool is_cleared = space == SPACE_OUTPUT && !(m->program->features & PROMISES);
    uint32_t initial = is_cleared ? constant_id(m, type, 0) : 0;
    *id = add_variable(m, is_written ? SpvStorageClassOutput : storage_of(space), type_id(m, type),
                       initial);
    ADD(m, &m->decorations, SpvOpDecorate, *id,
        is_built_in ? SpvDecorationBuiltIn : SpvDecorationLocation, number);
    if (space == SPACE_ATTRIBUTE && m->program->stage == LATHE_STAGE_FRAGMENT)
        ADD(m, &m->decorations, SpvOpDecorate, *id, SpvDecorationFlat);
    if (is_built_in && number >= SpvBuiltInSubgroupSize && number != SpvBuiltInVertexIndex)
        require(m, SpvCapabilityGroupNonUniformBallot);
    return *id;
}

/* ---- The module ---- */

/* Adds operands to the last instruction, which starts at `start`. */
static void extend(Module *m, WordList *list, uint32_t start, const void *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += 4) {
        uint32_t word = 0;
        memcpy(&word, (const char *)bytes + at, size - at < 4 ? size - at : 4);
        *LIST_ADD(m->context, *list) = word;
        list->items[start] += 1 << 16;
    }
}

static uint32_t add_named(Module *m, WordList *list, const char *name, SpvOp opcode,
                          const uint32_t *words, size_t count)
{
    uint32_t start = list->count;
    add_instruction(m, list, opcode, words, count);
    extend(m, list, start, name, strlen(name) + 1);
    return start;
}

WordList module_finish(Module *m, uint32_t entry)
{
    static const SpvExecutionModel models[] = {SpvExecutionModelGLCompute, SpvExecutionModelVertex,
                                               SpvExecutionModelFragment};
    const Program *program = m->program;
    WordList words = {0}, modes = {0};
    for (Scalar real = F16; program->float_mode && real <= F64; real++)
        if (m->types[real][SHAPE_SCALAR]) {
            require(m, program->float_mode - SpvExecutionModeDenormPreserve +
                           SpvCapabilityDenormPreserve);
            ADD(m, &modes, SpvOpExecutionMode, entry, program->float_mode, scalar_bits(real));
        }
    require(m, SpvCapabilityShader);
    append(m, &words, WORDS_OF(SpvMagicNumber, VERSION_1_5, 0, m->bound + 1, 0));
    append(m, &words, m->capabilities.items, m->capabilities.count);
    if (has_capability(m, SpvCapabilityDotProduct))
        add_named(m, &words, "SPV_KHR_integer_dot_product", SpvOpExtension, NULL, 0);
    if (has_capability(m, SpvCapabilityDemoteToHelperInvocation))
        add_named(m, &words, "SPV_EXT_demote_to_helper_invocation", SpvOpExtension, NULL, 0);
    if (m->glsl)
        add_named(m, &words, "GLSL.std.450", SpvOpExtInstImport, &m->glsl, 1);
    ADD(m, &words, SpvOpMemoryModel,
        has_capability(m, SpvCapabilityPhysicalStorageBufferAddresses)
            ? SpvAddressingModelPhysicalStorageBuffer64
            : SpvAddressingModelLogical,
        SpvMemoryModelGLSL450);
    uint32_t start =
        add_named(m, &words, "main", SpvOpEntryPoint, WORDS_OF(models[program->stage], entry));
    extend(m, &words, start, m->interface.items, m->interface.count * sizeof(uint32_t));
    if (program->stage == LATHE_STAGE_COMPUTE)
        ADD(m, &words, SpvOpExecutionMode, entry, SpvExecutionModeLocalSize, program->size[0],
            program->size[1], program->size[2]);
    if (program->stage == LATHE_STAGE_FRAGMENT)
        ADD(m, &words, SpvOpExecutionMode, entry, SpvExecutionModeOriginUpperLeft);
    append(m, &words, modes.items, modes.count);
    append(m, &words, m->decorations.items, m->decorations.count);
    append(m, &words, m->declarations.items, m->declarations.count);
    append(m, &words, m->functions.items, m->functions.count);
    return words;
}
