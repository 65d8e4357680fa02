/* Image instructions: takes the address apart, and leaves the rest to the sampler. */
#include <math.h>

#include "base/float.h"
#include "sim/amd/descriptors.h"
#include "sim/amd/stage.h"

enum { MAX_ADDRESS_WORDS = 12, CUBE_LAYER_STRIDE = 8 };

/* The parts of an address are rows of lanes, or NULL. */
typedef struct {
    Wave *wave;
    AmdInstr instr;
    unsigned features;
    Image image;
    Sampler sampler;
    const uint32_t *words[MAX_ADDRESS_WORDS];
    const uint32_t *offsets, *bias, *reference, *level, *layer, *sample;
    const uint32_t **gradients, **position;
} ImageAccess;

/* ---- Operands ---- */

/* gfx9's instructions say only whether there is a layer. */
static AmdDim gfx9_dim(AmdDim described, bool has_layers)
{
    switch (described) {
    case AMD_DIM_3D: return described;
    case AMD_DIM_CUBE: return has_layers ? described : AMD_DIM_2D;
    case AMD_DIM_2D_MSAA:
    case AMD_DIM_2D_MSAA_ARRAY: return AMD_DIM_2D_MSAA + has_layers;
    default: return has_layers ? AMD_DIM_2D_ARRAY : AMD_DIM_2D;
    }
}

static void check_dim(const ImageAccess *access, AmdDim described)
{
    AmdDim dim = access->instr.fields.memory.dim;
    bool samples = access->wave->step->info->src[3];
    if (access->instr.opcode != AMD_IMAGE_GET_RESINFO &&
        (amd_dim_axes(dim) != amd_dim_axes(described) ||
         (dim >= AMD_DIM_2D_MSAA) != (described >= AMD_DIM_2D_MSAA) ||
         (samples && (dim == AMD_DIM_CUBE) != (described == AMD_DIM_CUBE))))
        wave_fail(access->wave,
                  "the image's descriptor has another dimension than the instruction");
}

static void read_descriptors(ImageAccess *access)
{
    const Wave *wave = access->wave;
    AmdGeneration generation = wave->machine->isa.generation;
    AmdInstr *instr = &access->instr;
    AmdDim dim;
    uint64_t address;
    check_descriptor(
        wave, instr->src[2],
        amd_read_image(generation, &wave->sgprs[instr->src[2]], &access->image, &dim, &address));
    if (generation == AMD_GFX9)
        instr->fields.memory.dim = gfx9_dim(dim, amd_dim_has_layers(instr->fields.memory.dim));
    check_dim(access, dim);
    access->image.bytes = wave_memory(wave, address, access->image.layout.size);
    if (!wave->step->info->src[3])
        return;
    check_descriptor(wave, instr->src[3],
                     amd_read_sampler(generation, &wave->sgprs[instr->src[3]], &access->sampler));
    access->sampler.is_unnormalised |= instr->fields.memory.unorm;
}

static void split_address(ImageAccess *access)
{
    const AmdInstr *instr = &access->instr;
    for (unsigned i = 0, count = amd_image_address_count(instr); i < count; i++) {
        AmdOperand reg = amd_image_address(instr, i);
        /* On gfx9 only the descriptor tells how long the address is. */
        if (!amd_is_vgpr(reg) || !bit_set_has(access->wave->step->touched.words, reg))
            wave_relative_register(access->wave, instr->src[0], i, 1, false);
        access->words[i] = vgpr(access->wave, reg);
    }
    const uint32_t **next = access->words;
    AmdDim dim = instr->fields.memory.dim;
    size_t axes = amd_dim_axes(dim);
    access->offsets = access->features & AMD_IMAGE_OFFSET ? *next++ : NULL;
    access->bias = access->features & AMD_IMAGE_BIAS ? *next++ : NULL;
    access->reference = access->features & AMD_IMAGE_COMPARE ? *next++ : NULL;
    access->gradients = next;
    next += access->features & AMD_IMAGE_GRADIENTS ? 2 * axes : 0;
    access->position = next;
    next += axes;
    access->layer = amd_dim_has_layers(dim) ? *next++ : NULL;
    access->sample = dim >= AMD_DIM_2D_MSAA ? *next++ : NULL;
    access->level = access->features & (AMD_IMAGE_LEVEL | AMD_IMAGE_CLAMP) ? *next : NULL;
}

static uint32_t word_of(const uint32_t *row, size_t lane)
{
    return row ? row[lane] : 0;
}

static float real_of(const uint32_t *row, size_t lane)
{
    return (Texel){.u = {word_of(row, lane)}}.f[0];
}

static uint32_t narrow(TexelFormat format, uint32_t word)
{
    return texel_is_integer(format)
               ? (uint16_t)word
               : (uint32_t)float_from_double(float_to_double(word, 32), 16, ROUND_NEAREST_EVEN);
}

static uint32_t widen(TexelFormat format, uint16_t half)
{
    if (texel_is_integer(format))
        return format.number == TEXEL_SINT ? (uint32_t)sign_extend(half, 16) : half;
    return (uint32_t)float_from_double(float_to_double(half, 16), 32, ROUND_NEAREST_EVEN);
}

static void write_result(const ImageAccess *access, size_t lane, Texel texel)
{
    AmdMemoryFields memory = access->instr.fields.memory;
    unsigned count = 0;
    FOR_EACH_LANE (component, access->features & AMD_IMAGE_GATHER ? 15 : memory.dmask) {
        uint32_t *word = &vgpr(access->wave, access->instr.dst + (count >> memory.d16))[lane];
        uint32_t value =
            memory.d16 ? narrow(access->image.format, texel.u[component]) : texel.u[component];
        *word = memory.d16 && count++ % 2 ? *word | value << 16 : value;
        count += !memory.d16;
    }
}

/* Components that `dmask` leaves out are stored too: as zero, or on gfx12 as the first one. */
static Texel read_data(const ImageAccess *access, size_t lane)
{
    AmdMemoryFields memory = access->instr.fields.memory;
    Texel texel = {0};
    for (unsigned i = 0, next = 0; i < 4; i++) {
        bool is_given = memory.dmask >> i & 1;
        unsigned index = is_given ? next++ : 0;
        uint32_t word = vgpr(access->wave, access->instr.src[1] + (index >> memory.d16))[lane];
        if (is_given || access->wave->machine->isa.generation == AMD_GFX12)
            texel.u[i] =
                memory.d16 ? widen(access->image.format, (uint16_t)(word >> index % 2 * 16)) : word;
    }
    return texel;
}

/* ---- Sampling ---- */

/* A layer loses its fraction: how hardware rounds depends on the driver. */
static void read_position(const ImageAccess *access, size_t lane, SamplePoint *point)
{
    for (unsigned axis = 0; axis < access->image.axes; axis++)
        point->position[axis] =
            real_of(access->position[axis], lane) - (float)access->image.is_cube;
    point->layer = (int32_t)clamp_real(real_of(access->layer, lane), 0, 1 << 20);
    if (access->image.is_cube) {
        point->face = min_u32((uint32_t)point->layer % CUBE_LAYER_STRIDE, CUBE_FACES - 1);
        point->layer /= CUBE_LAYER_STRIDE;
    }
}

/* A quad has one level of detail, from the registers of three of its lanes, active or not. */
static float quad_lod(const ImageAccess *access, size_t lane)
{
    SamplePoint points[3] = {0};
    for (unsigned i = 0; i < 3; i++)
        read_position(access, lane / QUAD_PIXELS * QUAD_PIXELS + i, &points[i]);
    return image_quad_lod(&access->image, points);
}

static float find_lod(const ImageAccess *access, size_t lane)
{
    if (amd_image_needs_quads(access->wave->step->info))
        return quad_lod(access, lane) + real_of(access->bias, lane);
    if (!(access->features & AMD_IMAGE_GRADIENTS))
        return real_of(access->level, lane);
    float changes[2][3] = {0};
    for (unsigned i = 0, axes = access->image.axes; i < 2 * axes; i++)
        changes[i / axes][i % axes] = real_of(access->gradients[i], lane);
    return image_lod(&access->image, changes[0], changes[1]);
}

static Texel sample(const ImageAccess *access, size_t lane)
{
    const Image *image = &access->image;
    SamplePoint point = {
        .lod = find_lod(access, lane),
        .min_lod = access->features & AMD_IMAGE_CLAMP ? real_of(access->level, lane) : 0,
        .compares = access->reference,
        .reference = real_of(access->reference, lane),
    };
    read_position(access, lane, &point);
    for (unsigned axis = 0; axis < 3; axis++)
        point.offsets[axis] = (int32_t)sign_extend(word_of(access->offsets, lane) >> 8 * axis, 6);
    if (access->instr.opcode == AMD_IMAGE_GET_LOD)
        return (Texel){.f = {sampler_level(image, &access->sampler, &point),
                             point.lod + access->sampler.bias}};
    if (access->features & AMD_IMAGE_GATHER)
        return sampler_gather(image, &access->sampler, &point,
                              lowest_bit(access->instr.fields.memory.dmask));
    return sampler_sample(image, &access->sampler, &point);
}

/* ---- Texels and sizes ---- */

static uint8_t *locate(const ImageAccess *access, size_t lane)
{
    uint32_t at[3] = {0, 0, word_of(access->layer, lane)};
    for (unsigned axis = 0; axis < access->image.axes; axis++)
        at[axis] = access->position[axis][lane];
    return image_locate(&access->image, word_of(access->level, lane), at[0], at[1], at[2],
                        word_of(access->sample, lane));
}

static void run_atomic(const ImageAccess *access, size_t lane)
{
    const Wave *wave = access->wave;
    const AmdInstr *instr = &access->instr;
    AmdOpcodeInfo info = *wave->step->info;
    bool has_second = info.atomic == AMD_ATOMIC_CMPSWAP;
    unsigned count = amd_image_data_count(instr) >> has_second;
    info.bytes = (uint8_t)(count * sizeof(uint32_t));
    if (access->image.bytes && texel_shapes[access->image.format.packing].bytes != info.bytes)
        wave_fail(wave, "the atomic has another size than the image's texels");
    run_lane_atomic(wave, &info, lane, access->image.bytes ? locate(access, lane) : NULL,
                    has_second ? instr->src[1] + count : AMD_NO_OPERAND);
}

static void run_lane(const ImageAccess *access, size_t lane)
{
    const AmdOpcodeInfo *info = access->wave->step->info;
    const Image *image = &access->image;
    if (info->flags & AMD_ATOMIC) {
        run_atomic(access, lane);
    } else if (info->flags & AMD_STORE) {
        uint8_t *bytes = image->bytes ? locate(access, lane) : NULL;
        Texel texel = texel_unswizzle(image->swizzle, read_data(access, lane));
        if (bytes)
            texel_write(image->format, &texel, bytes);
    } else {
        write_result(access, lane,
                     !image->bytes ? (Texel){0}
                     : access->instr.opcode == AMD_IMAGE_GET_RESINFO
                         ? image_size(image, access->words[0][lane])
                         : image_read(image, locate(access, lane)));
    }
}

void run_image(Wave *wave)
{
    const AmdOpcodeInfo *info = wave->step->info;
    ImageAccess access = {wave, wave->step->decoded.instrs[0], .features = info->bytes};
    const uint32_t *words = &wave->sgprs[access.instr.src[2]];
    if (!exec_mask(wave))
        return;
    check_helpers(wave);
    if (words[1] || words[3]) { /* a null descriptor reads zeros */
        read_descriptors(&access);
        split_address(&access);
    }
    if (!info->src[3] || !access.image.bytes) {
        FOR_EACH_LANE (lane, exec_mask(wave))
            run_lane(&access, lane);
        return;
    }
    Texel texels[MAX_LANES]; /* a result may replace an address that the quad still needs */
    FOR_EACH_LANE (lane, exec_mask(wave))
        texels[lane] = sample(&access, lane);
    FOR_EACH_LANE (lane, exec_mask(wave))
        write_result(&access, lane, texels[lane]);
}
