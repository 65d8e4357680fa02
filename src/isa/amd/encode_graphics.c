/* Image, export and interpolation instructions, to words and back. */
#include "isa/amd/graphics.h"
#include "isa/amd/layout.h"

// clang-format off
enum {
    EXP_ENABLED = BITS(3, 0), EXP_TARGET = BITS(9, 4), EXP_COMPRESSED = BIT(10), EXP_DONE = BIT(11),
    EXP_VALID_MASK = BIT(12), EXP_SOURCE = BITS(39, 32), /* then three more */

    CHANNEL = BITS(9, 8), ATTRIBUTE = BITS(15, 10), VINTRP_SOURCE = BITS(7, 0),
    VINTRP_DST = BITS(25, 18), LDSDIR_WAIT_VDST = BITS(19, 16), LDSDIR_WAIT_VSRC = BIT(23),
    VINTERP_WAIT_EXP = BITS(10, 8),
};

/* `descriptor` and `sampler` leave out the two low bits of a register's number. */
typedef struct {
    Field addresses[5], data, descriptor, sampler, dmask, dim, has_layers, unorm, d16;
    Field has_third_word, residency;
    CacheLayout cache;
} ImageLayout;

#define OLD_IMAGE .data = BITS(47, 40), .descriptor = BITS(52, 48), .dmask = BITS(11, 8)
#define BEFORE_GFX11 \
    OLD_IMAGE, .sampler = BITS(57, 53), .unorm = BIT(12), .d16 = BIT(63), .cache.glc = BIT(13), \
    .cache.slc = BIT(25), .residency = BIT(16)
#define THIRD_WORD BITS(71, 64), BITS(79, 72), BITS(87, 80), BITS(95, 88)
#define GFX12_IMAGE \
    .data = BITS(39, 32), .descriptor = BITS(47, 43), .dmask = BITS(25, 22), .dim = BITS(2, 0), \
    .d16 = BIT(5), .cache.scope = BITS(51, 50), .cache.hint = BITS(54, 52)

/* By generation; the last is that of gfx12's VSAMPLE. */
static const ImageLayout image_layouts[AMD_GENERATION_COUNT + 1] = {
    {{BITS(39, 32)}, BEFORE_GFX11, .has_layers = BIT(14)},
    {{BITS(39, 32), THIRD_WORD}, BEFORE_GFX11, .dim = BITS(5, 3), .has_third_word = BIT(1),
     .cache.dlc = BIT(7)},
    {{BITS(39, 32), THIRD_WORD}, OLD_IMAGE, .sampler = BITS(62, 58), .dim = BITS(4, 2),
     .unorm = BIT(7), .d16 = BIT(17), .has_third_word = BIT(0), .cache.glc = BIT(14),
     .cache.slc = BIT(12), .cache.dlc = BIT(13), .residency = BIT(53)},
    {{THIRD_WORD, BITS(63, 56)}, GFX12_IMAGE, .residency = BIT(55)},
    {{THIRD_WORD}, GFX12_IMAGE, .sampler = BITS(61, 57), .unorm = BIT(13), .residency = BIT(3)},
};
// clang-format on

static const ImageLayout *image_layout(AmdIsa isa, const AmdInstr *instr)
{
    return &image_layouts[isa.generation + (amd_format(isa, instr->opcode) == AMD_FORMAT_VSAMPLE)];
}

static unsigned encode_image(AmdIsa isa, const AmdInstr *instr, uint32_t *words)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    const ImageLayout *layout = image_layout(isa, instr);
    AmdMemoryFields memory = instr->fields.memory;
    unsigned separate = amd_image_encoded_separate(isa, instr);
    for (unsigned i = 0; i <= separate; i++)
        put_in(words, layout->addresses[i], amd_image_address(instr, i));
    put_in(words, layout->has_third_word, separate > 0);
    put_in(words, layout->data, info->src[1] ? instr->src[1] : instr->dst);
    put_in(words, layout->descriptor, instr->src[2] / 4);
    put_in(words, layout->sampler, info->src[3] ? instr->src[3] / 4 : 0);
    put_in(words, layout->dmask, memory.dmask);
    put_in(words, layout->dim, memory.dim);
    put_in(words, layout->has_layers, amd_dim_has_layers(memory.dim));
    put_in(words, layout->unorm, memory.unorm);
    put_in(words, layout->d16, memory.d16);
    put_in(words, layout->residency, memory.residency);
    put_cache_policy(words, &layout->cache, amd_cache_policy(isa.generation, instr));
    return separate || isa.generation == AMD_GFX12 ? 3 : 2;
}

static void decode_image(AmdIsa isa, const uint32_t *words, AmdInstr *instr)
{
    const ImageLayout *layout = image_layout(isa, instr);
    AmdMemoryFields *memory = &instr->fields.memory;
    instr->src[0] = AMD_VGPR + get_from(words, layout->addresses[0]);
    instr->dst = instr->src[1] = AMD_VGPR + get_from(words, layout->data);
    instr->src[2] = get_from(words, layout->descriptor) * 4;
    instr->src[3] = get_from(words, layout->sampler) * 4;
    memory->dmask = get_from(words, layout->dmask);
    memory->dim =
        get_from(words, layout->has_layers) ? AMD_DIM_1D_ARRAY : get_from(words, layout->dim);
    memory->unorm = get_from(words, layout->unorm);
    memory->d16 = get_from(words, layout->d16);
    memory->residency = get_from(words, layout->residency);
    if (get_from(words, layout->has_third_word) || isa.generation == AMD_GFX12)
        memory->separate =
            amd_image_max_separate(isa, instr->opcode, amd_image_address_count(instr));
    for (unsigned i = 0; i < memory->separate; i++)
        memory->addresses[i] = (uint8_t)get_from(words, layout->addresses[i + 1]);
    amd_set_cache_policy(isa.generation, instr, get_cache_policy(words, &layout->cache));
    if (amd_opcodes[instr->opcode].flags & AMD_ATOMIC && !memory->glc)
        instr->dst = AMD_NO_OPERAND;
}

static Field export_source(const AmdInstr *instr, unsigned index)
{
    return EXP_SOURCE + 8 * (instr->fields.exp.compressed ? index / 2 : index);
}

static void encode_export(const AmdInstr *instr, uint32_t *words)
{
    for (unsigned i = 0; i < 4; i++) {
        if (instr->src[i] != AMD_NO_OPERAND) {
            put_in(words, EXP_ENABLED, 1U << i);
            put_in(words, export_source(instr, i), instr->src[i]);
        }
    }
    put_in(words, EXP_TARGET, instr->fields.exp.target);
    put_in(words, EXP_COMPRESSED, instr->fields.exp.compressed);
    put_in(words, EXP_DONE, instr->fields.exp.done);
    put_in(words, EXP_VALID_MASK, instr->fields.exp.valid_mask);
}

/* Clears the fields that `off` leaves unread, which compilers fill differently. */
static void decode_export(uint32_t *words, AmdInstr *instr)
{
    instr->fields.exp =
        (AmdExportFields){(uint8_t)get_from(words, EXP_TARGET), get_from(words, EXP_DONE),
                          get_from(words, EXP_VALID_MASK), get_from(words, EXP_COMPRESSED)};
    uint32_t used[2] = {0};
    for (unsigned i = 0; i < 4; i++) {
        bool enabled = get_from(words, EXP_ENABLED) >> i & 1;
        Field field = export_source(instr, i);
        instr->src[i] = enabled ? AMD_VGPR + get_from(words, field) : AMD_NO_OPERAND;
        put_in(used, field, enabled ? ~0U : 0);
    }
    words[1] &= used[1];
}

static const Field vinterp_sources[] = {VOP3_SRC0, VOP3_SRC1, VOP3_SRC2};

unsigned amd_encode_graphics(AmdIsa isa, const AmdInstr *instr, uint32_t *words)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    AmdInterpolationFields fields = instr->fields.interpolation;
    switch (info->format) {
    case AMD_FORMAT_MIMG: return encode_image(isa, instr, words);
    case AMD_FORMAT_EXP: encode_export(instr, words); return 2;
    case AMD_FORMAT_VINTERP:
        put_in(words, VOP3_DST, instr->dst);
        put_in(words, VINTERP_WAIT_EXP, fields.wait_exp);
        for (unsigned i = 0; i < 3; i++)
            put_in(words, vinterp_sources[i], instr->src[i]);
        return 2;
    case AMD_FORMAT_VINTRP:
        put_in(words, VINTRP_DST, instr->dst);
        put_in(words, VINTRP_SOURCE, info->src[0] ? instr->src[0] : fields.parameter);
        break;
    default:
        put_in(words, VOP3_DST, instr->dst);
        put_in(words, LDSDIR_WAIT_VDST, fields.wait_vdst);
        put_in(words, LDSDIR_WAIT_VSRC, fields.wait_vsrc && isa.generation == AMD_GFX12);
    }
    put_in(words, ATTRIBUTE, fields.attribute);
    put_in(words, CHANNEL, fields.channel);
    return 1;
}

void amd_decode_graphics(AmdIsa isa, uint32_t *words, AmdInstr *instr)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    AmdInterpolationFields *fields = &instr->fields.interpolation;
    instr->dst = AMD_VGPR + get_from(words, VOP3_DST);
    switch (info->format) {
    case AMD_FORMAT_MIMG: decode_image(isa, words, instr); return;
    case AMD_FORMAT_EXP: decode_export(words, instr); return;
    case AMD_FORMAT_VINTERP:
        fields->wait_exp = (uint8_t)get_from(words, VINTERP_WAIT_EXP);
        for (unsigned i = 0; i < 3; i++)
            instr->src[i] = get_from(words, vinterp_sources[i]);
        return;
    case AMD_FORMAT_VINTRP:
        instr->dst = AMD_VGPR + get_from(words, VINTRP_DST);
        instr->src[0] = AMD_VGPR + get_from(words, VINTRP_SOURCE);
        fields->parameter = info->src[0] ? 0 : (uint8_t)get_from(words, VINTRP_SOURCE);
        break;
    default:
        fields->wait_vdst = (uint8_t)get_from(words, LDSDIR_WAIT_VDST);
        fields->wait_vsrc = (uint8_t)get_from(words, LDSDIR_WAIT_VSRC);
    }
    fields->attribute = (uint8_t)get_from(words, ATTRIBUTE);
    fields->channel = (uint8_t)get_from(words, CHANNEL);
}
