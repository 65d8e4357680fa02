/* Images and texel buffers. */
#include "amd/select/stage.h"

#include "amd/select/memory.h"
#include "ir/image.h"

enum { IMAGE_WORDS = 8, SAMPLER_WORDS = 4, COMBINED_WORDS = 16 };
enum { MOST_ADDRESS_WORDS = 14, FLOAT_HALF = 0x3f000000 };

typedef struct {
    const IrInstr *instr;
    Unit operands[IR_OPERAND_COUNT];
    uint32_t present;
    AmdOpcode opcode;
    AmdMemoryFields fields;
    Unit data[5]; /* what it writes; or, with residency, what its result starts as */
    unsigned data_size;
    Unit results[5];
    unsigned result_size;
} Access;

static bool takes(const Access *a, IrImageOperand operand)
{
    return a->present >> operand & 1;
}

static void supply(Access *a, IrImageOperand operand, uint32_t value)
{
    a->present |= 1U << operand;
    a->operands[operand] = constant_unit(value);
}

static void read_operands(Selector *s, Access *a)
{
    uint32_t left = a->present = a->instr->image.operands;
    for (uint32_t i = 0; i < a->instr->source_count; i++) {
        Unit units[4];
        unsigned count = ir_source_components(a->instr, i);
        get_vector(s, a->instr->src[i], count, units);
        for (unsigned lane = 0; lane < count; lane++, left &= left - 1)
            a->operands[lowest_bit(left)] = units[lane];
    }
    a->data_size = count_bits(a->present >> IR_OPERAND_DATA);
    memcpy(a->data, a->operands + IR_OPERAND_DATA, a->data_size * sizeof(Unit));
    a->present &= low_mask(IR_OPERAND_DATA);
}

/* A load of the last few serves again where it is sure to have run. Returns false then. */
static bool load_descriptor(Selector *s, const Access *a, IrImageOperand which, Unit *words,
                            unsigned count)
{
    IrRef slots = a->instr->src[0];
    IrRef ref = ir_is_constant(slots) ? slots : ir_ref(ir_id(slots)) | ir_swizzle(slots, which);
    Unit slot = a->operands[which];
    if (!is_constant(slot)) {
        load_slots(s, ref, words, count);
        return true;
    }
    RecentDescriptor *recent = &s->descriptors[slot.value % COUNT_OF(s->descriptors)];
    bool is_new = recent->count < count || recent->slot != slot.value ||
                  recent->last_block < s->mir->blocks.count ||
                  s->mir->instrs.count - recent->instr > 4 * RECENT_COUNT;
    if (is_new) {
        *recent =
            (RecentDescriptor){.slot = slot.value,
                               .count = count,
                               .last_block = s->open.count ? s->mir->blocks.count : UINT32_MAX};
        load_slots(s, ref, recent->words, count);
    }
    recent->instr = s->mir->instrs.count;
    memcpy(words, recent->words, count * sizeof *words);
    return is_new;
}

/* A sampler right after its image comes in the same load. */
static void load_image_and_sampler(Selector *s, const Access *a, Unit words[COMBINED_WORDS])
{
    enum { USED = IMAGE_WORDS + SAMPLER_WORDS };
    Unit image = a->operands[IR_OPERAND_IMAGE];
    uint32_t next = image.value + ir_image_slots(s->shader);
    if (takes(a, IR_OPERAND_SAMPLER) && is_constant(image) && next < s->shader->slot_count &&
        same_unit(a->operands[IR_OPERAND_SAMPLER], constant_unit(next))) {
        if (load_descriptor(s, a, IR_OPERAND_IMAGE, words, COMBINED_WORDS))
            hold_spare_words(s, words[USED], COMBINED_WORDS - USED);
        return;
    }
    load_descriptor(s, a, IR_OPERAND_IMAGE, words, IMAGE_WORDS);
    if (takes(a, IR_OPERAND_SAMPLER))
        load_descriptor(s, a, IR_OPERAND_SAMPLER, words + IMAGE_WORDS, SAMPLER_WORDS);
}

/* ---- What both kinds of instruction share ---- */

static MirInstr *begin_access(Selector *s, Access *a)
{
    unsigned flags = a->instr ? a->instr->image.flags : IR_ACCESS_READ_ONLY;
    bool writes = amd_opcodes[a->opcode].flags & (AMD_STORE | AMD_ATOMIC);
    if (!(amd_opcodes[a->opcode].flags & AMD_ATOMIC))
        a->fields.glc = flags & (IR_ACCESS_COHERENT | IR_ACCESS_VOLATILE);
    gather(s, MIR_VECTOR, a->data, a->data_size);
    MirInstr *instr = begin_instr(s, a->opcode);
    instr->traits |= writes || flags & IR_ACCESS_VOLATILE ? MIR_HAS_EFFECT | MIR_WRITES_GLOBAL
                     : flags & IR_ACCESS_READ_ONLY        ? 0
                                                          : MIR_READS_GLOBAL;
    AmdFields fields = {.all = 0};
    fields.memory = a->fields;
    instr->fields = fields.all;
    if (a->result_size) {
        MirOperand *def = mir_add_def(s->mir, instr, MIR_VECTOR, a->result_size);
        def->flags = a->data_size ? MIR_TIED : 0;
        for (unsigned i = 0; i < a->result_size; i++)
            a->results[i] = temp_unit(MIR_VECTOR, def[i].value);
    }
    return instr;
}

static void end_access(Selector *s, MirInstr *instr)
{
    if (amd_opcodes[instr->opcode].flags & (AMD_STORE | AMD_ATOMIC))
        keep_from_helpers(s, instr);
}

/* Returns its operation, with IR_COMPARE_SWAP for that. An atomic counts as one use of itself. */
static IrOp prepare_atomic(const Selector *s, Access *a)
{
    a->result_size = a->fields.glc = s->uses[s->id] > 1;
    return a->data_size == 2 ? IR_COMPARE_SWAP : a->instr->image.detail;
}

/* ---- Texel buffers ---- */

static void access_buffer(Selector *s, Access *a, const Unit *descriptor, Unit index)
{
    index = in_file(s, MIR_VECTOR, index);
    a->fields.idxen = true;
    MirInstr *instr = begin_access(s, a);
    mir_add_use(s->mir, instr, &index, 1);
    add_data(s, instr, a->data, a->data_size, a->result_size);
    mir_add_use(s->mir, instr, descriptor, 4);
    add_raw_use(s, instr, AMD_INLINE_ZERO);
    end_access(s, instr);
}

void load_texel(Selector *s, const Unit *descriptor, Unit index, Unit *channels, unsigned count)
{
    Access a = {.opcode = AMD_BUFFER_LOAD_FORMAT_X + count - 1, .result_size = count};
    access_buffer(s, &a, descriptor, index);
    memcpy(channels, a.results, count * sizeof *channels);
}

static void select_texel_buffer(Selector *s, Access *a)
{
    Unit descriptor[4];
    load_descriptor(s, a, IR_OPERAND_IMAGE, descriptor, 4);
    switch (a->instr->op) {
    case IR_IMAGE_LOAD:
        a->opcode = AMD_BUFFER_LOAD_FORMAT_XYZW;
        a->result_size = 4;
        a->results[4] = constant_unit(0);
        break;
    case IR_IMAGE_STORE: a->opcode = AMD_BUFFER_STORE_FORMAT_XYZW; break;
    case IR_IMAGE_ATOMIC: a->opcode = buffer_atomic_opcode(prepare_atomic(s, a)); break;
    default:
        a->results[0] = a->instr->op == IR_IMAGE_SIZE ? descriptor[2] : constant_unit(1);
        return;
    }
    access_buffer(s, a, descriptor, a->operands[IR_OPERAND_X]);
}

/* ---- Images ---- */

static bool is_flat_2d(const Selector *s, const IrImage *image)
{
    return image->dimension == IR_DIMENSION_1D && !is_at_least(s, AMD_GFX10_3);
}

static AmdDim dim_of(const Selector *s, const IrImage *image)
{
    bool array = image->traits & IR_IMAGE_ARRAY;
    if (image->traits & IR_IMAGE_MULTISAMPLE)
        return array ? AMD_DIM_2D_MSAA_ARRAY : AMD_DIM_2D_MSAA;
    if (image->dimension == IR_DIMENSION_1D && !is_flat_2d(s, image))
        return array ? AMD_DIM_1D_ARRAY : AMD_DIM_1D;
    if (image->dimension <= IR_DIMENSION_2D)
        return array ? AMD_DIM_2D_ARRAY : AMD_DIM_2D;
    return image->dimension == IR_DIMENSION_3D ? AMD_DIM_3D : AMD_DIM_CUBE;
}

static bool is_quad_copy(Unit unit)
{
    return unit.kind == MIR_RAW && amd_is_vgpr(unit.reg);
}

/* The IR's operands are in the order of the hardware's address. */
static void access_image(Selector *s, Access *a)
{
    Unit address[MOST_ADDRESS_WORDS] = {0};
    unsigned count = 0;
    for (uint32_t left = a->present & ~3U; left; left &= left - 1)
        address[count++] = a->operands[lowest_bit(left)];
    unsigned separate = a->fields.separate =
        amd_image_max_separate(s->program->isa, a->opcode, count);
    for (unsigned i = 0; i <= separate; i++)
        if (!is_quad_copy(address[i]))
            gather(s, MIR_VECTOR, address + i, i < separate ? 1 : count - separate);
    Unit image[COMBINED_WORDS];
    load_image_and_sampler(s, a, image);

    MirInstr *instr = begin_access(s, a);
    for (unsigned i = 0; i < separate; i++)
        mir_add_use(s->mir, instr, &address[i], 1);
    mir_add_use(s->mir, instr, address + separate, count - separate);
    add_data(s, instr, a->data, a->data_size, a->result_size);
    mir_add_use(s->mir, instr, image, IMAGE_WORDS);
    if (takes(a, IR_OPERAND_SAMPLER))
        mir_add_use(s->mir, instr, image + IMAGE_WORDS, SAMPLER_WORDS);
    end_access(s, instr);
    s->program->uses_images = true;
}

/* Takes an operand away if it is 0, and says whether it did. */
static bool drop_zero(Access *a, IrImageOperand operand)
{
    bool zero = takes(a, operand) && same_unit(a->operands[operand], constant_unit(0));
    a->present &= ~((uint32_t)zero << operand);
    return zero;
}

static AmdOpcode sample_opcode(Access *a)
{
    static const struct {
        uint8_t operand, feature;
    } features[] = {{IR_OPERAND_OFFSET, AMD_IMAGE_OFFSET},   {IR_OPERAND_BIAS, AMD_IMAGE_BIAS},
                    {IR_OPERAND_COMPARE, AMD_IMAGE_COMPARE}, {IR_OPERAND_DX, AMD_IMAGE_GRADIENTS},
                    {IR_OPERAND_LOD, AMD_IMAGE_LEVEL},       {IR_OPERAND_MIN_LOD, AMD_IMAGE_CLAMP}};
    unsigned wanted = a->instr->op == IR_GATHER ? AMD_IMAGE_GATHER | AMD_IMAGE_LEVEL_ZERO : 0;
    wanted |= drop_zero(a, IR_OPERAND_LOD) ? AMD_IMAGE_LEVEL_ZERO : 0;
    drop_zero(a, IR_OPERAND_OFFSET);
    drop_zero(a, IR_OPERAND_BIAS);
    for (size_t i = 0; i < COUNT_OF(features); i++)
        wanted |= takes(a, features[i].operand) ? features[i].feature : 0;
    return amd_sample_opcode(wanted);
}

static AmdOpcode atomic_opcode(IrOp op)
{
    switch (op) {
    case IR_IADD: return AMD_IMAGE_ATOMIC_ADD;
    case IR_ISUB: return AMD_IMAGE_ATOMIC_SUB;
    case IR_IMIN: return AMD_IMAGE_ATOMIC_SMIN;
    case IR_IMAX: return AMD_IMAGE_ATOMIC_SMAX;
    case IR_UMIN: return AMD_IMAGE_ATOMIC_UMIN;
    case IR_UMAX: return AMD_IMAGE_ATOMIC_UMAX;
    case IR_AND: return AMD_IMAGE_ATOMIC_AND;
    case IR_OR: return AMD_IMAGE_ATOMIC_OR;
    case IR_XOR: return AMD_IMAGE_ATOMIC_XOR;
    case IR_COMPARE_SWAP: return AMD_IMAGE_ATOMIC_CMPSWAP;
    default: return AMD_IMAGE_ATOMIC_SWAP;
    }
}

static void choose_texel_access(Selector *s, Access *a)
{
    const IrInstr *instr = a->instr;
    a->fields.residency = instr->image.traits & IR_IMAGE_RESIDENCY;
    a->result_size = instr->components;
    a->fields.dmask = low_mask(instr->components - a->fields.residency + a->data_size);
    a->fields.unorm = !takes(a, IR_OPERAND_SAMPLER) && !is_at_least(s, AMD_GFX12);
    if (instr->op == IR_GATHER)
        a->fields.dmask = 1U << (takes(a, IR_OPERAND_COMPARE) ? 0 : instr->image.detail);

    if (instr->op <= IR_GATHER) {
        a->opcode = sample_opcode(a);
    } else if (instr->op == IR_QUERY_LOD) {
        a->opcode = AMD_IMAGE_GET_LOD;
        a->fields.dim = dim_of(s, &(IrImage){.dimension = instr->image.dimension});
    } else if (instr->op == IR_IMAGE_ATOMIC) {
        a->fields.dmask = low_mask(a->data_size);
        a->opcode = atomic_opcode(prepare_atomic(s, a));
    } else {
        drop_zero(a, IR_OPERAND_LOD);
        a->opcode = (a->data_size ? AMD_IMAGE_STORE : AMD_IMAGE_LOAD) + takes(a, IR_OPERAND_LOD);
    }
    /* The hardware writes nothing where memory is not resident. */
    for (; a->fields.residency && a->data_size < a->result_size; a->data_size++)
        a->data[a->data_size] = constant_unit(0);
}

static void add_second_axis(Access *a)
{
    supply(a, IR_OPERAND_Y, takes(a, IR_OPERAND_SAMPLER) ? FLOAT_HALF : 0);
    if (takes(a, IR_OPERAND_DX)) {
        supply(a, IR_OPERAND_DX + 1, 0);
        supply(a, IR_OPERAND_DY + 1, 0);
    }
}

/* The hardware gives the sizes, and then the number of levels. */
static void choose_size_query(const Selector *s, Access *a)
{
    const IrInstr *instr = a->instr;
    a->opcode = AMD_IMAGE_GET_RESINFO;
    a->result_size = instr->components;
    a->fields.dmask = instr->op == IR_IMAGE_LEVELS ? 8
                      : is_flat_2d(s, &instr->image) && instr->components > 1
                          ? 5
                          : low_mask(instr->components);
    if (!takes(a, IR_OPERAND_LOD))
        supply(a, IR_OPERAND_LOD, 0);
}

/* Its logarithm stands in the descriptor, in place of the last level. */
static Unit count_samples(Selector *s, const Access *a)
{
    Unit image[IMAGE_WORDS];
    load_descriptor(s, a, IR_OPERAND_IMAGE, image, IMAGE_WORDS);
    uint32_t last_level = is_at_least(s, AMD_GFX12) ? amd_bfe_field(15, 5) : amd_bfe_field(16, 4);
    return alu2(s, AMD_S_LSHL_B32, constant(1),
                alu2(s, AMD_S_BFE_U32, from_unit(image[3]), constant(last_level)))
        .lo;
}

void select_image(Selector *s, const IrInstr *instr)
{
    Access a = {.instr = instr};
    read_operands(s, &a);
    if (instr->image.dimension == IR_DIMENSION_BUFFER) {
        select_texel_buffer(s, &a);
    } else if (instr->op == IR_IMAGE_SAMPLES) {
        a.results[0] = count_samples(s, &a);
    } else {
        a.fields.dim = dim_of(s, &instr->image);
        if (takes(&a, IR_OPERAND_X) && is_flat_2d(s, &instr->image))
            add_second_axis(&a);
        if (takes(&a, IR_OPERAND_X))
            choose_texel_access(s, &a);
        else
            choose_size_query(s, &a);
        access_image(s, &a);
    }
    if (a.result_size || !ir_op_is(instr->op, IR_IS_EFFECT))
        set_units(s, s->id, a.results);
}

Source select_cube(Selector *s, const IrInstr *instr)
{
    return alu3(s, AMD_V_CUBEID_F32 + (instr->op - IR_CUBE_FACE), get_float(s, instr->src[0]),
                get_float(s, instr->src[1]), get_float(s, instr->src[2]));
}

/* ---- Afterward ---- */

static void drop_unused_channels(Mir *mir, MirInstr *instr)
{
    AmdFields fields = {.all = instr->fields};
    MirOperand *defs = mir_operands(mir, instr);
    unsigned first = instr->def_count;
    for (unsigned i = instr->def_count, left = fields.memory.dmask; i--;) {
        unsigned channel = 1U << highest_bit(left);
        left &= ~channel;
        if (mir->temps.items[defs[i].value].uses)
            defs[--first] = (MirOperand){.value = defs[i].value, .kind = MIR_VECTOR};
        else
            fields.memory.dmask &= ~channel;
    }
    instr->first_operand += first;
    instr->operand_count -= first;
    instr->def_count -= first;
    defs[first].size = instr->def_count;
    instr->fields = fields.all;
}

void narrow_image_results(Mir *mir)
{
    for (uint32_t i = mir->blocks.items[0].first; i < mir->instrs.count; i++) {
        MirInstr *instr = &mir->instrs.items[i];
        if (instr->def_count < 2 || instr->opcode >= AMD_OPCODE_COUNT)
            continue;
        const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
        if (info->format == AMD_FORMAT_MIMG && !(info->bytes & AMD_IMAGE_GATHER) &&
            !(instr->traits & MIR_HAS_EFFECT) && !(mir_operands(mir, instr)->flags & MIR_TIED))
            drop_unused_channels(mir, instr);
    }
}
