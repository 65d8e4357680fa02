/* Reads type declarations, and lays each type out in all three ways.
 *
 * A type's parts are older than it, so types have no cycles but through pointers.
 */
#include "spirv/reader.h"

static uint32_t saturate(uint64_t size)
{
    return size < UNSIZED ? size : UNSIZED;
}

static uint64_t align_size(uint64_t size, unsigned align)
{
    return (size + align - 1) & -(uint64_t)align;
}

static void set_leaf(Type *type, TypeKind kind, unsigned bits, unsigned components)
{
    type->kind = kind;
    type->bits = bits;
    type->length = components;
    unsigned bytes = type_memory_bits(type) / 8;
    type->align = components == 3 ? bytes : min_u32(components * bytes, 16);
    for (Layout layout = 0; layout < LAYOUT_COUNT; layout++) {
        type->stride[layout] = layout == LAYOUT_SCALARS ? 1 : bytes;
        type->size[layout] = components * type->stride[layout];
    }
}

static void set_opaque(Type *type, TypeKind kind)
{
    type->kind = kind;
    memset(type->size, 0xff, sizeof type->size);
}

static void read_scalar(Reader *r, Type *type, TypeKind kind)
{
    uint32_t bits = spirv_word(r, 2);
    if (!is_power_of_two(bits) || bits > 64 || bits < (kind == TYPE_INT ? 8 : 16))
        UNSUPPORTED(r, "numbers of %u bits are not supported", bits);
    if (bits == 64 && r->shader->target->has_only_narrow_types)
        UNSUPPORTED(r, "%s does not support 64-bit %s", r->options->target,
                    kind == TYPE_INT ? "integers" : "floats");
    if (kind == TYPE_FLOAT && r->current.length > 3)
        UNSUPPORTED(r, "float encoding %u is not supported", spirv_word(r, 3));
    type->is_signed = kind == TYPE_INT && spirv_word(r, 3);
    if (kind == TYPE_INT && bits == 64)
        r->wide_types[type->is_signed] = spirv_word(r, 1);
    set_leaf(type, kind, bits, 1);
}

static const Type *read_part(Reader *r, Type *type, unsigned index)
{
    const Type *part = spirv_type(r, index);
    if (part->depth == MAX_TYPE_DEPTH)
        OVER_LIMIT(r, "types are nested more than %d deep", MAX_TYPE_DEPTH);
    type->depth = max_u32(type->depth, part->depth + 1);
    type->align = max_u32(type->align, part->align);
    return part;
}

static unsigned read_small_count(Reader *r)
{
    uint32_t count = spirv_word(r, 3);
    if (count < 2 || count > 4)
        UNSUPPORTED(r, "a vector or matrix of length %u is not supported", count);
    return count;
}

static void read_vector(Reader *r, Type *type)
{
    const Type *element = type->element = read_part(r, type, 2);
    if (element->kind > TYPE_FLOAT || element->length != 1)
        spirv_wrong_id(r, 2, "a scalar type");
    type->is_signed = element->is_signed;
    set_leaf(type, element->kind, element->bits, read_small_count(r));
}

static void set_sequence(Type *type, TypeKind kind, uint32_t length)
{
    type->kind = kind;
    type->length = length;
    for (Layout layout = 0; layout < LAYOUT_EXPLICIT; layout++) {
        type->stride[layout] = type->element->size[layout];
        type->size[layout] = length ? saturate((uint64_t)length * type->stride[layout]) : UNSIZED;
    }
}

static void read_matrix(Reader *r, Type *type)
{
    type->element = read_part(r, type, 2);
    if (type->element->kind != TYPE_FLOAT || type->element->length == 1)
        spirv_wrong_id(r, 2, "a vector of floats");
    set_sequence(type, TYPE_MATRIX, read_small_count(r));
}

static uint32_t array_stride(Reader *r)
{
    const Decoration *stride = spirv_decoration(r, spirv_id(r, 1), SpvDecorationArrayStride);
    return stride ? stride->operand : UNSIZED;
}

static void read_array(Reader *r, Type *type, bool sized)
{
    type->element = read_part(r, type, 2);
    uint64_t length = sized ? spirv_constant(r, 3) : 0;
    /* Real shaders specialize the arrays that they will not use to a length of 0. */
    if (sized && !length && (r->module[spirv_id(r, 3)->at] & SpvOpCodeMask) != SpvOpConstant)
        length = 1;
    if (sized && (!length || length > INT32_MAX))
        INVALID(r, "an array has a length of %lld",
                (long long)sign_extend(length, spirv_value(r, 3).type->bits));
    set_sequence(type, TYPE_ARRAY, length);
    type->stride[LAYOUT_EXPLICIT] = array_stride(r);
}

/* Only a member has one, since the member's decorations lay out its matrices. */
static uint32_t explicit_size(const Member *member, const Type *type)
{
    if (type->kind == TYPE_ARRAY)
        return saturate((uint64_t)(type->length - 1) * type->stride[LAYOUT_EXPLICIT] +
                        explicit_size(member, type->element));
    if (type->kind != TYPE_MATRIX)
        return type->size[LAYOUT_EXPLICIT];
    uint64_t vectors = member->row_major ? type->element->length : type->length;
    uint64_t components = member->row_major ? type->length : type->element->length;
    return saturate((vectors - 1) * member->matrix_stride + components * type->element->bits / 8);
}

uint32_t spirv_member_size(const Member *member)
{
    return explicit_size(member, member->type);
}

static void decorate_struct(Reader *r, Type *type)
{
    for (uint32_t at = spirv_id(r, 1)->decorations; at; at = r->decorations.items[at - 1].next) {
        const Decoration *decoration = &r->decorations.items[at - 1];
        type->is_block |= decoration->kind == SpvDecorationBlock;
        type->is_buffer_block |= decoration->kind == SpvDecorationBufferBlock;
        if (decoration->member == NO_MEMBER)
            continue;
        if (decoration->member >= type->length)
            INVALID(r, "member %u is decorated, but does not exist", decoration->member);
        Member *member = &type->members[decoration->member];
        if (decoration->kind == SpvDecorationOffset)
            member->offset[LAYOUT_EXPLICIT] = decoration->operand;
        if (decoration->kind == SpvDecorationMatrixStride)
            member->matrix_stride = decoration->operand;
        member->row_major |= decoration->kind == SpvDecorationRowMajor;
        member->access |= spirv_access_flag(decoration->kind);
        spirv_qualify(&member->qualifiers, decoration);
    }
}

static void read_struct(Reader *r, Type *type)
{
    type->kind = TYPE_STRUCT;
    type->length = max_u32(r->current.length, 2) - 2;
    type->members = NEW_ARRAY(r->context, Member, type->length);
    uint64_t scalars = 0;
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < type->length; i++) {
        const Type *part = read_part(r, type, 2 + i);
        bytes = align_size(bytes, part->align);
        type->members[i] = (Member){.type = part,
                                    .offset = {saturate(scalars), saturate(bytes), UNSIZED},
                                    .matrix_stride = UNSIZED};
        scalars += type_scalars(part);
        bytes += part->size[LAYOUT_NATURAL];
    }
    type->size[LAYOUT_SCALARS] = saturate(scalars);
    type->size[LAYOUT_NATURAL] = saturate(align_size(bytes, type->align));
    decorate_struct(r, type);
    for (uint32_t i = 0; i < type->length; i++) {
        const Member *member = &type->members[i];
        uint64_t end = member->offset[LAYOUT_EXPLICIT];
        end += spirv_member_size(member);
        type->size[LAYOUT_EXPLICIT] = max_u32(type->size[LAYOUT_EXPLICIT], saturate(end));
    }
}

/* As a value, a pointer is an address, or for variable pointers an address and an object. */
static void read_pointer(Reader *r, Type *type)
{
    type->storage = spirv_word(r, 2);
    if (type->storage == SpvStorageClassPhysicalStorageBuffer &&
        r->shader->target->has_only_narrow_types)
        UNSUPPORTED(r, "%s does not support physical addresses", r->options->target);
    switch (type->storage) {
    case SpvStorageClassPhysicalStorageBuffer: set_leaf(type, TYPE_POINTER, 64, 1); break;
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassWorkgroup: set_leaf(type, TYPE_POINTER, 32, 2); break;
    default: set_opaque(type, TYPE_POINTER); break;
    }
    type->stride[LAYOUT_EXPLICIT] = array_stride(r);
    if (spirv_opcode(r) == SpvOpTypePointer)
        type->element = spirv_type(r, 3);
}

static IrTexels texels_of(uint32_t format)
{
    switch (format) {
    case SpvImageFormatR32f:
    case SpvImageFormatR16f:
    case SpvImageFormatR16:
    case SpvImageFormatR8:
    case SpvImageFormatR16Snorm:
    case SpvImageFormatR8Snorm:
    case SpvImageFormatR32i:
    case SpvImageFormatR16i:
    case SpvImageFormatR8i:
    case SpvImageFormatR32ui:
    case SpvImageFormatR16ui:
    case SpvImageFormatR8ui: return IR_TEXELS_ONE_CHANNEL;
    case SpvImageFormatRg32f:
    case SpvImageFormatRg16f:
    case SpvImageFormatRg16:
    case SpvImageFormatRg8:
    case SpvImageFormatRg16Snorm:
    case SpvImageFormatRg8Snorm:
    case SpvImageFormatRg32i ... SpvImageFormatRg8i:
    case SpvImageFormatRg32ui ... SpvImageFormatRg8ui: return IR_TEXELS_TWO_CHANNELS;
    case SpvImageFormatRgb10A2:
    case SpvImageFormatRgb10a2ui: return IR_TEXELS_10_10_10_2;
    case SpvImageFormatR11fG11fB10f: return IR_TEXELS_11_11_10;
    default: return IR_TEXELS_ANY;
    }
}

static void read_image(Reader *r, Type *type)
{
    const Type *texel = spirv_type(r, 2);
    uint32_t dimension = spirv_word(r, 3);
    bool is_array = spirv_word(r, 5);
    bool is_multisample = spirv_word(r, 6);
    if (dimension == SpvDimRect || dimension > SpvDimSubpassData)
        UNSUPPORTED(r, "images of dimension %s are not supported", spirv_name(r, "Dim", dimension));
    if (texel->bits == 64 && texel->kind == TYPE_INT)
        UNSUPPORTED(r, "images of 64-bit texels are not supported");
    ImageShape *shape = &type->image;
    shape->is_attachment = dimension == SpvDimSubpassData;
    shape->is_storage = spirv_word(r, 7) == 2 && !shape->is_attachment;
    shape->dimension = shape->is_attachment        ? IR_DIMENSION_2D
                       : dimension == SpvDimBuffer ? IR_DIMENSION_BUFFER
                                                   : IR_DIMENSION_1D + dimension;
    shape->traits = (is_array ? IR_IMAGE_ARRAY : 0) | (is_multisample ? IR_IMAGE_MULTISAMPLE : 0) |
                    (texel->kind == TYPE_INT ? IR_IMAGE_INTEGERS : 0) |
                    (shape->is_storage ? IR_IMAGE_STORAGE : 0);
    shape->texels = shape->is_storage ? texels_of(spirv_word(r, 8)) : IR_TEXELS_ANY;
    if ((is_multisample && shape->dimension != IR_DIMENSION_2D) ||
        (is_array && (dimension == SpvDim3D || dimension > SpvDimCube)))
        INVALID(r, "an image of dimension %s cannot be %s", spirv_name(r, "Dim", dimension),
                is_multisample ? "multisampled" : "arrayed");
    set_leaf(type, TYPE_IMAGE, 32, 2);
}

static void read_sampled_image(Reader *r, Type *type)
{
    const Type *image = spirv_type(r, 2);
    if (image->kind != TYPE_IMAGE)
        spirv_wrong_id(r, 2, "an image type");
    type->image = image->image;
    set_leaf(type, TYPE_SAMPLED_IMAGE, 32, 2);
}

static bool complete_forward_pointer(Reader *r)
{
    const Id *id = spirv_id(r, 1);
    if (id->kind != ID_TYPE || id->type->kind != TYPE_POINTER || id->type->element)
        return false;
    if (id->type->storage != spirv_word(r, 2))
        INVALID(r, "the storage class differs from that of the forward declaration");
    ((Type *)id->type)->element = spirv_type(r, 3);
    return true;
}

bool spirv_read_type(Reader *r)
{
    if (spirv_opcode(r) == SpvOpTypePointer && complete_forward_pointer(r))
        return true;
    Type *type = NEW_ARRAY(r->context, Type, 1);
    *type = (Type){.align = 1};
    switch (spirv_opcode(r)) {
    case SpvOpTypeVoid: type->kind = TYPE_STRUCT; break;
    case SpvOpTypeBool: set_leaf(type, TYPE_BOOL, 1, 1); break;
    case SpvOpTypeInt: read_scalar(r, type, TYPE_INT); break;
    case SpvOpTypeFloat: read_scalar(r, type, TYPE_FLOAT); break;
    case SpvOpTypeVector: read_vector(r, type); break;
    case SpvOpTypeMatrix: read_matrix(r, type); break;
    case SpvOpTypeArray: read_array(r, type, true); break;
    case SpvOpTypeRuntimeArray: read_array(r, type, false); break;
    case SpvOpTypeStruct: read_struct(r, type); break;
    case SpvOpTypePointer:
    case SpvOpTypeForwardPointer: read_pointer(r, type); break;
    case SpvOpTypeImage: read_image(r, type); break;
    case SpvOpTypeSampledImage: read_sampled_image(r, type); break;
    case SpvOpTypeSampler: set_leaf(type, TYPE_SAMPLER, 32, 1); break;
    case SpvOpTypeFunction: set_opaque(type, TYPE_OPAQUE); break;
    default: return false;
    }
    spirv_define(r, 1, ID_TYPE)->type = type;
    return true;
}

void spirv_check_shapes(Reader *r, unsigned index, const Type *found, const Type *wanted)
{
    uint32_t members = found->kind == TYPE_STRUCT ? found->length : 0;
    spirv_spend(r, 1 + members);
    if (found->kind != wanted->kind || found->bits != wanted->bits ||
        found->length != wanted->length || found->storage != wanted->storage)
        INVALID(r, "the type of id %u does not fit its use", spirv_word(r, index));
    if (found->kind == TYPE_MATRIX || found->kind == TYPE_ARRAY)
        spirv_check_type(r, index, found->element, wanted->element);
    for (uint32_t i = 0; i < members; i++)
        spirv_check_type(r, index, found->members[i].type, wanted->members[i].type);
}

IrVariable spirv_new_variables(Reader *r, const Type *type)
{
    IrVariable first = r->builder.variables.count;
    if (type_scalars(type) > MAX_VALUE_SCALARS)
        spirv_refuse_value(r, type);
    spirv_spend(r, type->length);
    for (uint32_t i = 0; i < type->length; i++) {
        if (type->bits)
            ir_variable(&r->builder, type->bits, 1);
        else
            spirv_new_variables(r, type_part(type, i));
    }
    return first;
}
