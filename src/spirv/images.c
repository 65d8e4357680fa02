/* Reads the operations on images. The IR's take and give words, so other sizes are converted. */
#include "spirv/reader.h"

#include "spirv/expand.h"

/* What an opcode adds to its IR operation. */
enum { EXPLICIT = 1 << 0, COMPARES = 1 << 1, PROJECTS = 1 << 2, SPARSE = 1 << 3 };

enum {
    SCOPED_TEXEL = SpvImageOperandsMakeTexelAvailableMask | SpvImageOperandsMakeTexelVisibleMask,
    HINTS = SpvImageOperandsNonPrivateTexelMask | SpvImageOperandsNontemporalMask |
            SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask,
};

typedef struct {
    ImageAccess access;
    IrOp op;
    unsigned axes;
    const IrRef *four_offsets; /* of a gather that has one for each texel */
} Request;

static bool has_sampler(IrOp op)
{
    return op == IR_SAMPLE || op == IR_GATHER || op == IR_QUERY_LOD;
}

IrRef spirv_emit_image(Reader *r, IrOp op, const ImageAccess *access)
{
    IrInstr model = {.op = op, .image = access->image};
    for (unsigned i = 0; i < IR_OPERAND_COUNT; i++)
        model.image.operands |= (uint32_t)(access->operands.at[i] != 0) << i;
    model.components = ir_image_components(op, model.image);
    model.bits = model.components ? 32 : 0;
    const char *fault = ir_find_image_fault(r->shader, &model);
    if (fault)
        INVALID(r, "the operation does not suit its image or its stage: %s", fault);
    return ir_emit_image(&r->builder, op, access->image, &access->operands);
}

/* ---- Operands ---- */

static Value read_handle(Reader *r, unsigned index, TypeKind kind)
{
    Value handle = spirv_value(r, index);
    if (handle.type->kind != kind)
        spirv_wrong_id(r, index,
                       kind == TYPE_IMAGE     ? "an image"
                       : kind == TYPE_SAMPLER ? "a sampler"
                                              : "a sampled image");
    return handle;
}

/* The flags travel with the handle. If lanes or paths may disagree on them, the strictest hold. */
static unsigned storage_access(Reader *r, IrRef declared, bool writes)
{
    unsigned flags = ir_is_constant(declared) ? ir_value(&r->builder, declared) : r->image_access;
    return spirv_trusted_access(r, flags, writes);
}

static Request begin_request(Reader *r, IrOp op, unsigned index, Value handle)
{
    const ImageShape *shape = &handle.type->image;
    Request request = {.access.image = {.dimension = shape->dimension,
                                        .traits = shape->traits,
                                        .flags = IR_ACCESS_READ_ONLY},
                       .op = op,
                       .axes = ir_axes(shape->dimension)};
    bool writes = ir_op_is(op, IR_IS_EFFECT);
    if (writes && !shape->is_storage)
        spirv_wrong_id(r, index, "a storage image");
    if (has_sampler(op) && shape->traits & IR_IMAGE_MULTISAMPLE)
        spirv_wrong_id(r, index, "an image that can be sampled");
    if (op == IR_IMAGE_LOAD || op == IR_IMAGE_STORE)
        request.access.image.detail = shape->texels;
    if (shape->is_storage && (writes || op == IR_IMAGE_LOAD))
        request.access.image.flags = storage_access(r, handle.scalars[1], writes);
    request.access.operands.at[IR_OPERAND_IMAGE] = handle.scalars[0];
    request.access.operands.at[IR_OPERAND_SAMPLER] = has_sampler(op) ? handle.scalars[1] : 0;
    return request;
}

/* The first `count` components of an operand, as words. */
static void read_words(Reader *r, unsigned index, TypeKind kind, unsigned count, IrRef *words)
{
    Value value = spirv_numbers(r, index, kind, 0, 0);
    if (value.type->length < count)
        spirv_wrong_numbers(r, index, kind, 0, count);
    for (unsigned i = 0; i < count; i++)
        words[i] = number_resize(&r->builder, value.scalars[i], 32, kind, value.type->is_signed);
}

static void place_at_fragment(Reader *r, ImageAccess *access)
{
    IrBuilder *b = &r->builder;
    IrRef *at = access->operands.at;
    if (r->shader->stage != LATHE_STAGE_FRAGMENT)
        spirv_wrong_stage(r, "an input attachment");
    for (unsigned axis = 0; axis < 2; axis++) {
        IrRef pixel = ir_convert(b, IR_F2I, 32, ir_op1(b, IR_FRAG_COORD, ir_word(b, axis)));
        at[IR_OPERAND_X + axis] = ir_op2(b, IR_IADD, at[IR_OPERAND_X + axis], pixel);
    }
    at[IR_OPERAND_LAYER] = ir_op1(b, IR_LAYER, 0);
    access->image.traits |= IR_IMAGE_ARRAY;
}

/* Gives the component that follows them, by which a projection divides. */
static IrRef read_coordinates(Reader *r, Request *request, unsigned index, bool projects)
{
    IrImage *image = &request->access.image;
    IrRef *at = request->access.operands.at;
    if (image->dimension == IR_DIMENSION_CUBE && !has_sampler(request->op)) {
        image->dimension = IR_DIMENSION_2D;
        image->traits |= IR_IMAGE_ARRAY;
        request->axes = 2;
    }
    bool has_layer = image->traits & IR_IMAGE_ARRAY && request->op != IR_QUERY_LOD;
    IrRef words[4] = {0};
    read_words(r, index, has_sampler(request->op) ? TYPE_FLOAT : TYPE_INT,
               request->axes + (has_layer || projects), words);
    memcpy(at + IR_OPERAND_X, words, request->axes * sizeof *words);
    at[IR_OPERAND_LAYER] = has_layer ? words[request->axes] : 0;
    return words[request->axes];
}

static void project(Reader *r, Request *request, IrRef divisor)
{
    IrBuilder *b = &r->builder;
    IrRef *at = request->access.operands.at;
    b->flags = r->float_flags;
    for (unsigned axis = 0; axis < request->axes; axis++)
        at[IR_OPERAND_X + axis] = float_divide(b, at[IR_OPERAND_X + axis], divisor);
    if (at[IR_OPERAND_COMPARE])
        at[IR_OPERAND_COMPARE] = float_divide(b, at[IR_OPERAND_COMPARE], divisor);
    b->flags = 0;
}

static void apply_offset(Reader *r, Request *request, const IrRef *offset)
{
    IrBuilder *b = &r->builder;
    IrRef *at = request->access.operands.at;
    IrRef packed = r->zero;
    if (request->access.image.dimension == IR_DIMENSION_CUBE)
        INVALID(r, "a cube takes no offset");
    for (unsigned axis = 0; axis < request->axes; axis++) {
        IrRef word = ir_resize(b, offset[axis], 32, true);
        if (has_sampler(request->op))
            packed =
                ir_op2(b, IR_OR, packed,
                       ir_op_constant(b, IR_SHL, ir_op_constant(b, IR_AND, word, 63), 8 * axis));
        else
            at[IR_OPERAND_X + axis] = ir_op2(b, IR_IADD, at[IR_OPERAND_X + axis], word);
    }
    at[IR_OPERAND_OFFSET] = packed == r->zero ? 0 : packed;
}

static const IrRef *read_four_offsets(Reader *r, const Request *request, unsigned index)
{
    Value offsets = spirv_value(r, index);
    if (request->op != IR_GATHER || offsets.type->kind != TYPE_ARRAY || offsets.type->length != 4)
        spirv_wrong_id(r, index, "an array of the four offsets of a gather");
    spirv_check_numbers(r, index, offsets.type->element, TYPE_INT, 0, request->axes);
    return offsets.scalars;
}

/* Reads what one bit of the mask brings, and gives the number of words that it takes. */
static unsigned read_option(Reader *r, Request *request, uint32_t bit, unsigned index)
{
    IrRef *at = request->access.operands.at;
    switch (bit) {
    case SpvImageOperandsBiasMask: read_words(r, index, TYPE_FLOAT, 1, at + IR_OPERAND_BIAS); break;
    case SpvImageOperandsLodMask:
        read_words(r, index, has_sampler(request->op) ? TYPE_FLOAT : TYPE_INT, 1,
                   at + IR_OPERAND_LOD);
        if (!has_sampler(request->op) && at[IR_OPERAND_LOD] == r->zero)
            at[IR_OPERAND_LOD] = 0;
        break;
    case SpvImageOperandsGradMask:
        read_words(r, index, TYPE_FLOAT, request->axes, at + IR_OPERAND_DX);
        read_words(r, index + 1, TYPE_FLOAT, request->axes, at + IR_OPERAND_DY);
        return 2;
    case SpvImageOperandsConstOffsetMask:
    case SpvImageOperandsOffsetMask:
        apply_offset(r, request, spirv_numbers(r, index, TYPE_INT, 0, request->axes).scalars);
        break;
    case SpvImageOperandsConstOffsetsMask:
    case SpvImageOperandsOffsetsMask:
        request->four_offsets = read_four_offsets(r, request, index);
        break;
    case SpvImageOperandsSampleMask:
        read_words(r, index, TYPE_INT, 1, at + IR_OPERAND_SAMPLE);
        break;
    case SpvImageOperandsMinLodMask:
        read_words(r, index, TYPE_FLOAT, 1, at + IR_OPERAND_MIN_LOD);
        break;
    case SpvImageOperandsMakeTexelAvailableMask:
    case SpvImageOperandsMakeTexelVisibleMask: break;
    case SpvImageOperandsVolatileTexelMask: return 0;
    default: UNSUPPORTED(r, "image operand 0x%x is not supported", bit);
    }
    return 1;
}

static void read_options(Reader *r, Request *request, unsigned index)
{
    uint32_t mask = index < r->current.length ? spirv_word(r, index++) : 0;
    for (uint32_t left = mask & ~HINTS; left; left &= left - 1)
        index += read_option(r, request, left & -left, index);
    unsigned ordering = mask & SpvImageOperandsVolatileTexelMask
                            ? IR_ACCESS_VOLATILE | IR_ACCESS_COHERENT
                        : mask & SCOPED_TEXEL ? IR_ACCESS_COHERENT
                                              : 0;
    IrImage *image = &request->access.image;
    if (ordering && !has_sampler(request->op))
        image->flags = (image->flags & ~IR_ACCESS_READ_ONLY) | ordering;
}

/* ---- Texels ---- */

/* The components of the IR's result, with the residency code last. */
static void emit_texel(Reader *r, Request *request, IrRef texel[5])
{
    IrBuilder *b = &r->builder;
    bool is_sparse = request->access.image.traits & IR_IMAGE_RESIDENCY;
    texel[4] = r->zero;
    for (unsigned k = 0; k < (request->four_offsets ? 4 : 1); k++) {
        if (request->four_offsets)
            apply_offset(r, request, request->four_offsets + (size_t)k * request->axes);
        IrRef result = spirv_emit_image(r, request->op, &request->access);
        unsigned count = ir_def(b, result)->components - is_sparse;
        /* A gather's last texel is the one at its offset. */
        if (request->four_offsets)
            texel[k] = ir_component(b, result, 3);
        for (unsigned i = 0; i < 4 && !request->four_offsets; i++)
            texel[i] = ir_component(b, result, min_u32(i, count - 1));
        if (is_sparse)
            texel[4] = ir_op2(b, IR_OR, texel[4], ir_component(b, result, count));
    }
}

/* Of a surface, only a fetch tells what is resident, and it does not see stores. */
static void load_sparse_texel(Reader *r, Request *request, IrRef texel[5])
{
    Request fetch = *request;
    IrRef fetched[5];
    fetch.access.image.flags = IR_ACCESS_READ_ONLY;
    request->access.image.traits &= ~IR_IMAGE_RESIDENCY;
    emit_texel(r, &fetch, fetched);
    emit_texel(r, request, texel);
    texel[4] = fetched[4];
}

static const Type *check_texel(Reader *r, unsigned index, const Type *type, const Request *request)
{
    bool has_integers = request->access.image.traits & IR_IMAGE_INTEGERS;
    return spirv_check_numbers(r, index, type, has_integers ? TYPE_INT : TYPE_FLOAT, 0, 0);
}

static void give_texel(Reader *r, Request *request)
{
    const Type *result_type = spirv_type(r, 1);
    const Type *type = result_type;
    bool is_sparse = request->access.image.traits & IR_IMAGE_RESIDENCY;
    if (is_sparse) {
        if (type->kind != TYPE_STRUCT || type->length != 2)
            spirv_wrong_id(r, 1, "a struct of a residency code and a texel");
        spirv_check_numbers(r, 1, type->members[0].type, TYPE_INT, 32, 1);
        type = type->members[1].type;
    }
    check_texel(r, 1, type, request);
    IrRef texel[5];
    if (is_sparse && r->shader->target->has_surfaces &&
        request->access.image.flags != IR_ACCESS_READ_ONLY)
        load_sparse_texel(r, request, texel);
    else
        emit_texel(r, request, texel);
    IrRef *result = spirv_result(r, result_type);
    if (is_sparse)
        *result++ = texel[4];
    for (unsigned i = 0; i < type->length; i++)
        result[i] = number_resize(&r->builder, texel[i], type->bits, type->kind, type->is_signed);
}

static unsigned read_component(Reader *r, unsigned index)
{
    uint64_t component = spirv_constant(r, index);
    if (component > 3)
        spirv_wrong_id(r, index, "a component from 0 to 3");
    return component;
}

static void read_texel(Reader *r, IrOp op, unsigned form)
{
    Value handle = read_handle(r, 3, has_sampler(op) ? TYPE_SAMPLED_IMAGE : TYPE_IMAGE);
    Request request = begin_request(r, op, 3, handle);
    IrImage *image = &request.access.image;
    IrRef *at = request.access.operands.at;
    IrRef divisor = read_coordinates(r, &request, 4, form & PROJECTS);
    if (op == IR_GATHER && image->dimension != IR_DIMENSION_2D &&
        image->dimension != IR_DIMENSION_CUBE)
        spirv_wrong_id(r, 3, "a 2D or cube image");
    if (form & COMPARES)
        read_words(r, 5, TYPE_FLOAT, 1, at + IR_OPERAND_COMPARE);
    else if (op == IR_GATHER)
        image->detail = read_component(r, 5);
    read_options(r, &request, 5 + (form & COMPARES || op == IR_GATHER));
    if (op == IR_SAMPLE && !(form & EXPLICIT) != !(at[IR_OPERAND_LOD] || at[IR_OPERAND_DX]))
        INVALID(r, "a sample has a Lod or a Grad if it is explicit, and only then");
    if (form & PROJECTS)
        project(r, &request, divisor);
    if (handle.type->image.is_attachment && op == IR_IMAGE_LOAD)
        place_at_fragment(r, &request.access);
    image->traits |= form & SPARSE ? IR_IMAGE_RESIDENCY : 0;
    give_texel(r, &request);
}

/* The opcodes count through explicit, then compare, then projection. */
static void read_sample(Reader *r, SpvOp first, unsigned form)
{
    read_texel(r, IR_SAMPLE, form | (spirv_opcode(r) - first));
}

static void read_write(Reader *r)
{
    Request request = begin_request(r, IR_IMAGE_STORE, 1, read_handle(r, 1, TYPE_IMAGE));
    IrRef *data = request.access.operands.at + IR_OPERAND_DATA;
    read_coordinates(r, &request, 2, false);
    const Type *type = check_texel(r, 3, spirv_value(r, 3).type, &request);
    read_words(r, 3, type->kind, type->length, data);
    for (unsigned i = type->length; i < 4; i++)
        data[i] = ir_pool_undef(r->shader, 32);
    read_options(r, &request, 4);
    spirv_emit_image(r, IR_IMAGE_STORE, &request.access);
}

static void read_texel_pointer(Reader *r)
{
    const Type *type = spirv_type(r, 1);
    if (type->kind != TYPE_POINTER || type->storage != SpvStorageClassImage || !type->element)
        spirv_wrong_id(r, 1, "a pointer type of storage class Image");
    const Pointer *image = spirv_pointer(r, 3);
    if (image->type->kind != TYPE_IMAGE)
        spirv_wrong_id(r, 3, "a pointer to an image");
    IrRef handle[2];
    spirv_load(r, image, handle);
    Request request = begin_request(r, IR_IMAGE_ATOMIC, 3, (Value){image->type, handle});
    spirv_check_numbers(r, 1, type->element, check_texel(r, 1, type->element, &request)->kind, 32,
                        1);
    read_coordinates(r, &request, 4, false);
    if (request.access.image.traits & IR_IMAGE_MULTISAMPLE)
        read_option(r, &request, SpvImageOperandsSampleMask, 5);
    ImageAccess *texel = NEW_ARRAY(r->context, ImageAccess, 1);
    *texel = request.access;
    Pointer *pointer = NEW_ARRAY(r->context, Pointer, 1);
    *pointer = (Pointer){
        .type = type->element, .texel = texel, .space = SPACE_TEXEL, .layout = LAYOUT_NATURAL};
    spirv_set_copy(r, &(Id){.kind = ID_POINTER, .type = type, .pointer = pointer});
}

/* ---- Queries and handles ---- */

static void read_query(Reader *r, IrOp op)
{
    IrBuilder *b = &r->builder;
    Value handle = read_handle(r, 3, has_sampler(op) ? TYPE_SAMPLED_IMAGE : TYPE_IMAGE);
    Request request = begin_request(r, op, 3, handle);
    IrRef *level = &request.access.operands.at[IR_OPERAND_LOD];
    if (op == IR_QUERY_LOD)
        read_coordinates(r, &request, 4, false);
    else if (spirv_opcode(r) == SpvOpImageQuerySizeLod)
        read_words(r, 4, TYPE_INT, 1, level);
    else if (op == IR_IMAGE_SIZE && request.access.image.dimension != IR_DIMENSION_BUFFER)
        *level = r->zero;
    const Type *type = spirv_result_type(r, op == IR_QUERY_LOD ? TYPE_FLOAT : TYPE_INT, 0,
                                         ir_image_components(op, request.access.image));
    IrRef answer = spirv_emit_image(r, op, &request.access);
    IrRef *result = spirv_result(r, type);
    for (unsigned i = 0; i < type->length; i++)
        result[i] = number_resize(b, ir_component(b, answer, i), type->bits, type->kind, false);
}

static void read_residency(Reader *r)
{
    IrRef is_resident = ir_op_constant(&r->builder, IR_IEQ, spirv_scalar(r, 3, TYPE_INT, 0), 0);
    spirv_set_bool(r, is_resident);
}

/* Makes a handle of one kind from the image of another. */
static void convert_handle(Reader *r, TypeKind from, TypeKind to, IrRef second)
{
    const Type *type = spirv_type(r, 1);
    IrRef image = read_handle(r, 3, from).scalars[0];
    if (type->kind != to)
        spirv_wrong_id(r, 1, to == TYPE_IMAGE ? "an image type" : "a sampled image type");
    IrRef *result = spirv_result(r, type);
    result[0] = image;
    result[1] = second;
}

bool spirv_read_image(Reader *r)
{
    switch (spirv_opcode(r)) {
    case SpvOpSampledImage:
        convert_handle(r, TYPE_IMAGE, TYPE_SAMPLED_IMAGE,
                       read_handle(r, 4, TYPE_SAMPLER).scalars[0]);
        break;
    case SpvOpImage: convert_handle(r, TYPE_SAMPLED_IMAGE, TYPE_IMAGE, r->zero); break;
    case SpvOpImageSampleImplicitLod ... SpvOpImageSampleProjDrefExplicitLod:
        read_sample(r, SpvOpImageSampleImplicitLod, 0);
        break;
    case SpvOpImageSparseSampleImplicitLod ... SpvOpImageSparseSampleProjDrefExplicitLod:
        read_sample(r, SpvOpImageSparseSampleImplicitLod, SPARSE);
        break;
    case SpvOpImageFetch:
    case SpvOpImageRead: read_texel(r, IR_IMAGE_LOAD, 0); break;
    case SpvOpImageSparseFetch:
    case SpvOpImageSparseRead: read_texel(r, IR_IMAGE_LOAD, SPARSE); break;
    case SpvOpImageGather: read_texel(r, IR_GATHER, 0); break;
    case SpvOpImageDrefGather: read_texel(r, IR_GATHER, COMPARES); break;
    case SpvOpImageSparseGather: read_texel(r, IR_GATHER, SPARSE); break;
    case SpvOpImageSparseDrefGather: read_texel(r, IR_GATHER, COMPARES | SPARSE); break;
    case SpvOpImageSparseTexelsResident: read_residency(r); break;
    case SpvOpImageWrite: read_write(r); break;
    case SpvOpImageTexelPointer: read_texel_pointer(r); break;
    case SpvOpImageQuerySizeLod:
    case SpvOpImageQuerySize: read_query(r, IR_IMAGE_SIZE); break;
    case SpvOpImageQueryLod: read_query(r, IR_QUERY_LOD); break;
    case SpvOpImageQueryLevels: read_query(r, IR_IMAGE_LEVELS); break;
    case SpvOpImageQuerySamples: read_query(r, IR_IMAGE_SAMPLES); break;
    default: return false;
    }
    return true;
}
