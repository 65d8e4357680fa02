/* Reads a module from its header to its last function.
 *
 * Every instruction's length is checked once, up front, so the rest of the reader may seek freely.
 */
#include "spirv/spirv.h"

#include "spirv/reader.h"

enum { NEWEST_VERSION = 0x10600 };

/* ---- The words ---- */

static const uint32_t *native_words(Reader *r, const void *bytes, size_t size)
{
    uint32_t magic = 0;
    if (size >= sizeof magic)
        memcpy(&magic, bytes, sizeof magic);
    bool swapped = magic == __builtin_bswap32(SpvMagicNumber);
    if (magic != SpvMagicNumber && !swapped)
        INVALID(r, "not SPIR-V: the magic number is missing");
    if (size % 4 || size / 4 < HEADER_WORDS)
        INVALID(r, "the module is truncated: it has %zu bytes", size);
    if (size / 4 > MAX_MODULE_WORDS)
        OVER_LIMIT(r, "the module has more than %d words", MAX_MODULE_WORDS);
    if (!swapped && (uintptr_t)bytes % 4 == 0)
        return bytes;
    uint32_t *copy = memcpy(NEW_ARRAY(r->context, uint32_t, size / 4), bytes, size);
    for (size_t i = 0; swapped && i < size / 4; i++)
        copy[i] = __builtin_bswap32(copy[i]);
    return copy;
}

static void read_header(Reader *r, const void *bytes, size_t size)
{
    r->module = native_words(r, bytes, size);
    r->word_count = size / 4;
    uint32_t version = r->module[1];
    if (version < 0x10000 || version > NEWEST_VERSION)
        UNSUPPORTED(r, "SPIR-V version %u.%u is not supported", version >> 16, version >> 8 & 255);
    r->id_bound = r->module[3];
    if (!r->id_bound)
        INVALID(r, "the module's id bound is 0");
    if (r->id_bound > MAX_ID_BOUND)
        OVER_LIMIT(r, "the id bound is %u, and the limit is %d", r->id_bound, MAX_ID_BOUND);
    r->id_entries = NEW_ZEROED(r->context, uint32_t, r->id_bound);
    r->ids = NEW_ARRAY(r->context, Id, min_u32(r->id_bound, r->word_count));
    r->ids[r->id_count++] = (Id){0};
    *LIST_ADD(r->context, r->places) = (Place){.dominates = true};
}

/* Checks all lengths, and gives the offset of the first function. */
static uint32_t find_functions(Reader *r)
{
    const uint32_t *module = r->module;
    uint32_t count = r->word_count;
    uint32_t first = count;
    for (uint32_t at = HEADER_WORDS, length = 0; at < count; at += length) {
        length = module[at] >> SpvWordCountShift;
        if (length - 1 >= count - at) {
            spirv_seek(r, at);
            INVALID(r, length ? "the module is truncated" : "an instruction has a length of 0");
        }
        if ((module[at] & SpvOpCodeMask) == SpvOpFunction) {
            spirv_seek(r, at);
            Function *function = NEW_ZEROED(r->context, Function, 1);
            function->start = at;
            spirv_define(r, 2, ID_FUNCTION)->function = function;
            first = min_u32(first, at);
        }
    }
    r->current.words = NULL;
    if (first == count)
        INVALID(r, "the module is truncated or empty: it has no function");
    return first;
}

const char *spirv_string(Reader *r, unsigned index)
{
    char *text = NEW_ARRAY(r->context, char, 4 * r->current.length);
    for (unsigned i = 0; index + i / 4 < r->current.length; i++) {
        text[i] = (char)(r->current.words[index + i / 4] >> 8 * (i % 4));
        if (!text[i])
            return text;
    }
    INVALID(r, "a string has no end");
}

/* ---- Decorations ---- */

unsigned spirv_access_flag(SpvDecoration kind)
{
    switch (kind) {
    case SpvDecorationNonWritable: return IR_ACCESS_READ_ONLY;
    case SpvDecorationCoherent: return IR_ACCESS_COHERENT;
    case SpvDecorationVolatile: return IR_ACCESS_VOLATILE | IR_ACCESS_COHERENT;
    case SpvDecorationRestrict: return ACCESS_RESTRICT;
    case SpvDecorationAliased: return ACCESS_ALIASED;
    default: return 0;
    }
}

const Decoration *spirv_decoration(const Reader *r, const Id *id, SpvDecoration kind)
{
    for (uint32_t at = id->decorations; at; at = r->decorations.items[at - 1].next) {
        const Decoration *decoration = &r->decorations.items[at - 1];
        if (decoration->kind == kind && decoration->member == NO_MEMBER)
            return decoration;
    }
    return NULL;
}

static void add_decoration(Reader *r, Id *id, Decoration decoration)
{
    decoration.next = id->decorations;
    *LIST_ADD(r->context, r->decorations) = decoration;
    id->decorations = r->decorations.count;
}

static void read_decoration(Reader *r, uint32_t member, unsigned index)
{
    Decoration decoration = {.kind = spirv_word(r, index), .member = member};
    Id *id = spirv_writable_id(r, 1);
    switch (decoration.kind) {
    case SpvDecorationNoContraction: id->flags |= ID_IS_EXACT; return;
    case SpvDecorationFPFastMathMode:
        id->flags |= spirv_fast_math_is_exact(spirv_word(r, index + 1)) ? ID_IS_EXACT : 0;
        return;
    case SpvDecorationFPRoundingMode:
        if (spirv_word(r, index + 1) > SpvFPRoundingModeRTZ)
            UNSUPPORTED(r, "only the rounding modes RTE and RTZ are supported");
        id->flags |= spirv_word(r, index + 1) ? ID_ROUNDS_TO_ZERO : ID_ROUNDS_TO_EVEN;
        return;
    case SpvDecorationSpecId:
    case SpvDecorationArrayStride:
    case SpvDecorationMatrixStride:
    case SpvDecorationBuiltIn:
    case SpvDecorationLocation:
    case SpvDecorationComponent:
    case SpvDecorationIndex:
    case SpvDecorationBinding:
    case SpvDecorationDescriptorSet:
    case SpvDecorationOffset: decoration.operand = spirv_word(r, index + 1); break;
    case SpvDecorationBlock:
    case SpvDecorationBufferBlock:
    case SpvDecorationNoPerspective:
    case SpvDecorationFlat:
    case SpvDecorationCentroid:
    case SpvDecorationSample:
    case SpvDecorationInvariant:
    case SpvDecorationPerVertexKHR:
    case SpvDecorationRestrictPointer:
    case SpvDecorationRowMajor: break;
    default:
        if (!spirv_access_flag(decoration.kind))
            return;
    }
    add_decoration(r, id, decoration);
}

static uint32_t member_number(Reader *r, unsigned index)
{
    if (spirv_word(r, index) >= NO_MEMBER)
        INVALID(r, "no struct has a member %u", spirv_word(r, index));
    return spirv_word(r, index);
}

static void read_group_decoration(Reader *r, bool of_members)
{
    Id group = *spirv_id(r, 1);
    for (unsigned index = 2; index < r->current.length; index += 1 + of_members) {
        Id *target = spirv_writable_id(r, index);
        target->flags |= group.flags & (ID_IS_EXACT | ID_ROUNDS);
        for (uint32_t at = group.decorations; at; at = r->decorations.items[at - 1].next) {
            Decoration decoration = r->decorations.items[at - 1];
            decoration.member = of_members ? member_number(r, index + 1) : NO_MEMBER;
            spirv_spend(r, sizeof decoration / 4);
            add_decoration(r, target, decoration);
        }
    }
}

/* ---- Globals ---- */

static bool is_workgroup_size(const Reader *r, const Id *id)
{
    const Decoration *built_in = spirv_decoration(r, id, SpvDecorationBuiltIn);
    return built_in && built_in->operand == SpvBuiltInWorkgroupSize;
}

static Id *declare_constant(Reader *r)
{
    const Type *type = spirv_type(r, 1);
    Id *id = spirv_define(r, 2, ID_CONSTANT);
    id->type = type;
    id->flags |= ID_IS_CONSTANT;
    return id;
}

/* Gives the offset of the WorkgroupSize constant, or 0. */
static uint32_t read_globals(Reader *r, uint32_t at, uint32_t end)
{
    uint32_t workgroup_size = 0;
    while (at < end) {
        at = spirv_seek(r, at);
        switch (spirv_opcode(r)) {
        case SpvOpDecorate: read_decoration(r, NO_MEMBER, 2); break;
        case SpvOpMemberDecorate: read_decoration(r, member_number(r, 2), 3); break;
        case SpvOpGroupDecorate: read_group_decoration(r, false); break;
        case SpvOpGroupMemberDecorate: read_group_decoration(r, true); break;
        case SpvOpUndef:
        case SpvOpConstantTrue:
        case SpvOpConstantFalse:
        case SpvOpConstant:
        case SpvOpConstantNull:
        case SpvOpSpecConstantTrue:
        case SpvOpSpecConstantFalse:
        case SpvOpSpecConstant: declare_constant(r); break;
        case SpvOpConstantComposite:
        case SpvOpSpecConstantComposite:
            if (is_workgroup_size(r, declare_constant(r)))
                workgroup_size = r->current.at;
            break;
        case SpvOpSpecConstantOp: spirv_read_spec_op(r); break;
        case SpvOpVariable: {
            Variable *variable = spirv_declare_variable(r, true);
            if (variable->storage == SpvStorageClassFunction)
                INVALID(r, "a Function variable stands outside a function");
            variable->id->kind = ID_VARIABLE;
            *LIST_ADD(r->context, r->globals) = variable;
            break;
        }
        case SpvOpDecorationGroup:
        case SpvOpDecorateId:
        case SpvOpDecorateString:
        case SpvOpMemberDecorateString: break;
        default:
            if (!spirv_is_remark(r) && !spirv_read_type(r))
                spirv_refuse_instruction(r);
        }
    }
    return workgroup_size;
}

void spirv_read(IrShader *shader, const void *bytes, size_t size, const lathe_options *options,
                SpirvExtras *extras)
{
    Reader reader = {
        .context = shader->context, .shader = shader, .options = options, .steps_left = MAX_STEPS};
    Reader *r = &reader;
    shader->phase = IR_PHASE_READ;
    read_header(r, bytes, size);
    uint32_t functions = find_functions(r);
    if (options->with_reflection)
        spirv_reflect_entry_points(r, &extras->reflection);
    if (options->with_listing)
        extras->debug = spirv_read_debug(r->context, r->module, r->word_count);
    shader->has_origins = options->with_listing;
    uint32_t preamble_end = spirv_read_preamble(r, HEADER_WORDS);

    ir_builder_begin(&r->builder, shader, min_u32((r->word_count - functions) / 4, 1 << 16));
    r->zero = ir_word(&r->builder, 0);
    uint32_t workgroup_size = read_globals(r, preamble_end, functions);
    spirv_read_id_modes(r, workgroup_size);

    spirv_seek(r, r->entry_at);
    r->entry = spirv_survey(r, 2, 0);
    r->surveyed = true;
    spirv_read_interface(r);
    spirv_bind_resources(r);
    spirv_initialize_globals(r);
    spirv_seek(r, r->entry_at);
    spirv_inline(r, r->entry, true);
    spirv_write_outputs(r);
    ir_builder_finish(&r->builder);
    if (options->with_reflection)
        spirv_reflect(r, functions, &extras->reflection);
}
