/* Images and texel buffers: which message an operation is, and what goes in its payload. What
 * nothing writes is read through the sampler, which takes sixteen lanes and converts every format.
 */
#include "intel/select/image.h"

#include "ir/image.h"

typedef struct {
    const IrInstr *instr;
    IrRef at[IR_OPERAND_COUNT];
    ImageMessage message;
} Access;

static bool is_zero(const Selector *s, IrRef ref)
{
    return !ref || (ir_is_constant(ref) && !constant_value(s, ref));
}

static Operand get_or_zero(const Selector *s, IrRef ref)
{
    return ref ? xe_get(s, ref) : dword(0);
}

/* The layer follows the axes. */
static unsigned find_coordinates(const Access *a, IrRef coordinates[4])
{
    unsigned count = 0;
    for (unsigned i = IR_OPERAND_X; i <= IR_OPERAND_LAYER; i++)
        if (a->at[i])
            coordinates[count++] = a->at[i];
    return count;
}

/* By id, from the first image operation on: a bit for each component that something reads. */
static uint8_t *find_read_components(const Selector *s)
{
    const IrCode *code = &s->shader->code;
    uint8_t *read = NEW_ZEROED(s->program->context, uint8_t, code->instrs.count);
    for (IrId id = 1; id < code->instrs.count; id++) {
        const IrInstr *instr = &s->instrs[id];
        const IrRef *sources = ir_sources(code, instr);
        for (uint32_t i = 0; s->uses[id] && i < instr->source_count; i++)
            if (ir_op_is(s->instrs[ir_id(sources[i])].op, IR_IS_IMAGE))
                for (unsigned lane = 0; lane < ir_source_components(instr, i); lane++)
                    read[ir_id(sources[i])] |= 1U << ir_swizzle(sources[i], lane);
    }
    return read;
}

static unsigned read_components(Selector *s)
{
    if (!s->read_components)
        s->read_components = find_read_components(s);
    return s->read_components[s->id];
}

/* ---- The data port ---- */

static void add_to_payload(ImageMessage *m, Operand operand)
{
    m->payload[m->length++] = operand;
}

static void add_atomic_operands(Selector *s, Access *a)
{
    ImageMessage *m = &a->message;
    IrRef value = a->at[IR_OPERAND_DATA], expected = a->at[IR_OPERAND_DATA + 1];
    m->typed.kind = INTEL_TYPED_ATOMIC;
    m->typed.count = 1;
    m->channels = m->typed.responds = s->uses[s->id] > 1;
    m->typed.atomic =
        expected ? INTEL_ATOMIC_COMPARE_EXCHANGE
                 : intel_atomic_operation(a->instr->image.detail,
                                          ir_is_constant(value) ? constant_value(s, value) : 0);
    if (expected)
        add_to_payload(m, xe_get(s, expected));
    if (m->typed.atomic != INTEL_ATOMIC_INCREMENT && m->typed.atomic != INTEL_ATOMIC_DECREMENT)
        add_to_payload(m, xe_get(s, value));
}

static void choose_typed_message(Selector *s, Access *a)
{
    const IrInstr *instr = a->instr;
    ImageMessage *m = &a->message;
    IrRef coordinates[4] = {0};
    unsigned count = find_coordinates(a, coordinates);
    if (!is_zero(s, a->at[IR_OPERAND_LOD]))
        coordinates[(count = 4) - 1] = a->at[IR_OPERAND_LOD];
    for (unsigned i = 0; i < count; i++)
        add_to_payload(m, get_or_zero(s, coordinates[i]));
    m->typed = (IntelMessage){INTEL_TYPED_READ, 8, 4, 4, .coordinates = count};
    m->traits = instr->op != IR_IMAGE_LOAD || instr->image.flags & IR_ACCESS_VOLATILE
                    ? MIR_HAS_EFFECT | MIR_WRITES_GLOBAL
                    : MIR_READS_GLOBAL | MIR_IS_FAR_LOAD;
    if (instr->op == IR_IMAGE_LOAD) {
        m->channels = m->typed.components = max_u32(read_components(s), 1);
    } else if (instr->op == IR_IMAGE_STORE) {
        IrTexels texels = instr->image.detail;
        unsigned channels = texels == IR_TEXELS_ONE_CHANNEL    ? 1
                            : texels == IR_TEXELS_TWO_CHANNELS ? 2
                                                               : 4;
        m->typed.kind = INTEL_TYPED_WRITE;
        m->typed.components = low_mask(channels);
        for (unsigned i = 0; i < channels; i++)
            add_to_payload(m, xe_get(s, a->at[IR_OPERAND_DATA + i]));
    } else {
        add_atomic_operands(s, a);
    }
}

/* ---- The sampler ---- */

static Operand pack_computed_offsets(Selector *s, Operand offsets)
{
    s->wants_vector = false;
    Operand moved[] = {xe_alu2(s, INTEL_SHL, INTEL_UD, offsets, dword(8)),
                       xe_alu2(s, INTEL_SHR, INTEL_UD, offsets, dword(4)),
                       xe_alu2(s, INTEL_SHR, INTEL_UD, offsets, dword(16))};
    for (unsigned axis = 0; axis < 3; axis++) {
        moved[axis] = xe_alu2(s, INTEL_AND, INTEL_UD, moved[axis],
                              dword(15U << (INTEL_CONTROL_OFFSET_U - 4 * axis)));
        if (axis)
            moved[0] = xe_alu2(s, INTEL_OR, INTEL_UD, moved[0], moved[axis]);
    }
    return moved[0];
}

static void choose_gather(Selector *s, Access *a, Operand *parameters)
{
    ImageMessage *m = &a->message;
    IrRef offsets = a->at[IR_OPERAND_OFFSET];
    bool compares = a->at[IR_OPERAND_COMPARE];
    uint32_t control = 0;
    m->type = compares ? INTEL_GATHER4_C : INTEL_GATHER4;
    if (offsets &&
        !(ir_is_constant(offsets) && intel_pack_offsets(constant_value(s, offsets), &control))) {
        m->type = compares ? INTEL_GATHER4_PO_C : INTEL_GATHER4_PO;
        for (unsigned axis = 0; axis < 2; axis++)
            parameters[INTEL_PARAMETER_OFFU + axis] =
                ir_is_constant(offsets)
                    ? dword(bit_field(constant_value(s, offsets), 8 * axis, INTEL_OFFSET_BITS))
                    : xe_in_vector(s, xe_get_part(s, offsets, axis, INTEL_UB));
    }
    control |= compares ? 0 : (uint32_t)a->instr->image.detail << INTEL_CONTROL_GATHERED;
    m->control = control ? dword(control) : no_operand();
}

static void choose_sample(Selector *s, Access *a)
{
    ImageMessage *m = &a->message;
    const IrRef *at = a->at;
    bool compares = at[IR_OPERAND_COMPARE];
    if (at[IR_OPERAND_DX])
        m->type = compares ? INTEL_SAMPLE_D_C : INTEL_SAMPLE_D;
    else if (!is_zero(s, at[IR_OPERAND_LOD]))
        m->type = compares ? INTEL_SAMPLE_L_C : INTEL_SAMPLE_L;
    else if (at[IR_OPERAND_LOD])
        m->type = compares ? INTEL_SAMPLE_C_LZ : INTEL_SAMPLE_LZ;
    else if (!is_zero(s, at[IR_OPERAND_BIAS]))
        m->type = compares ? INTEL_SAMPLE_B_C : INTEL_SAMPLE_B;
    else
        m->type = compares ? INTEL_SAMPLE_C : INTEL_SAMPLE;

    IrRef offsets = at[IR_OPERAND_OFFSET];
    uint32_t control = 0;
    if (is_zero(s, offsets))
        return;
    if (ir_is_constant(offsets) && !intel_pack_offsets(constant_value(s, offsets), &control))
        context_fail(s->program->context, LATHE_LIMIT_EXCEEDED,
                     "a sample's texel offset must lie from -8 to 7 on this target");
    m->control =
        control ? dword(control) : pack_computed_offsets(s, xe_uniform(s, xe_get(s, offsets)));
}

static void choose_sampler_message(Selector *s, Access *a, Operand *parameters)
{
    ImageMessage *m = &a->message;
    const IrRef *at = a->at;
    switch (a->instr->op) {
    case IR_SAMPLE: choose_sample(s, a); break;
    case IR_GATHER: choose_gather(s, a, parameters); break;
    case IR_QUERY_LOD: m->type = INTEL_LOD; break;
    case IR_SAMPLE_MAP: m->type = INTEL_LD_MCS; break;
    case IR_IMAGE_SIZE: m->type = INTEL_RESINFO; break;
    case IR_IMAGE_LEVELS:
        m->type = INTEL_RESINFO;
        m->channels = 1 << 3;
        break;
    case IR_IMAGE_SAMPLES:
        m->type = INTEL_SAMPLEINFO;
        m->channels = a->instr->image.traits & IR_IMAGE_STORAGE ? 1 << 3 : 1;
        break;
    default:
        m->type = at[IR_OPERAND_SAMPLE]            ? INTEL_LD2DMS_W
                  : is_zero(s, at[IR_OPERAND_LOD]) ? INTEL_LD_LZ
                                                   : INTEL_LD;
    }
}

static void find_parameters(const Selector *s, const Access *a, Operand *parameters)
{
    static const struct {
        uint8_t parameter, operand, count;
    } sources[] = {
        {INTEL_PARAMETER_DUDX, IR_OPERAND_DX, 6},   {INTEL_PARAMETER_LOD, IR_OPERAND_LOD, 2},
        {INTEL_PARAMETER_BIAS, IR_OPERAND_BIAS, 2}, {INTEL_PARAMETER_SAMPLE, IR_OPERAND_SAMPLE, 1},
        {INTEL_PARAMETER_MCS, IR_OPERAND_DATA, 2},
    };
    IrRef coordinates[4] = {0};
    find_coordinates(a, coordinates);
    for (unsigned i = 0; i < 4; i++)
        parameters[INTEL_PARAMETER_U + i] = get_or_zero(s, coordinates[i]);
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        for (unsigned k = 0; k < sources[i].count; k++)
            parameters[sources[i].parameter + k] = get_or_zero(s, a->at[sources[i].operand + k]);
}

/* Zeros at the end are left off. */
static void fill_payload(ImageMessage *m, const Operand *parameters)
{
    for (const uint8_t *each = intel_sampler_types[m->type].parameters; *each; each++)
        add_to_payload(m, parameters[*each]);
    while (m->length > 1 && is_immediate(m->payload[m->length - 1]) &&
           !m->payload[m->length - 1].immediate)
        m->length--;
}

static void choose_read(Selector *s, Access *a)
{
    const IrInstr *instr = a->instr;
    ImageMessage *m = &a->message;
    bool is_sparse = instr->image.traits & IR_IMAGE_RESIDENCY;
    unsigned texel = instr->components - is_sparse;
    Operand parameters[INTEL_PARAMETER_COUNT];
    m->traits = MIR_IS_FAR_LOAD;
    m->channels = max_u32(read_components(s) & low_mask(texel), 1);
    m->asks_residency = read_components(s) >> texel;
    find_parameters(s, a, parameters);
    choose_sampler_message(s, a, parameters);
    m->channels |= m->asks_residency << RESIDENCY;
    fill_payload(m, parameters);
    m->is_uniform =
        !a->at[IR_OPERAND_X] && !is_per_channel(m->payload[0]) && !s->program->avoids_scalars;
    if (a->at[IR_OPERAND_SAMPLER])
        xe_find_sampler(s, a->at[IR_OPERAND_SAMPLER], m);
}

/* ---- Results ---- */

/* The mask has a bit for each of eight lanes that found all its texels. */
static Operand residency_code(Selector *s, Operand mask)
{
    Operand lane = xe_alu2(s, INTEL_AND, INTEL_UD, xe_lane_ids(), dword(7));
    return xe_alu2(s, INTEL_AND, INTEL_UD, negated(xe_alu2(s, INTEL_SHR, INTEL_UD, mask, lane)),
                   dword(1));
}

static void set_results(Selector *s, const IrInstr *instr, ImageMessage *m)
{
    Operand *results = m->results;
    if (instr->op == IR_IMAGE_LEVELS)
        results[0] = results[3];
    /* A storage image has the logarithm for its palette, and the sampler adds one. */
    if (instr->op == IR_IMAGE_SAMPLES && instr->image.traits & IR_IMAGE_STORAGE)
        results[0] = xe_alu2(s, INTEL_SHR, INTEL_UD,
                             xe_alu2(s, INTEL_SHL, INTEL_UD, dword(1), results[3]), dword(1));
    if (m->asks_residency)
        results[instr->components - 1] = residency_code(s, results[RESIDENCY]);
    for (unsigned i = 0; i < instr->components; i++)
        results[i] = is_given(results[i]) ? results[i] : dword(0);
    xe_set_words(s, s->id, results);
}

void xe_select_image(Selector *s, const IrInstr *instr)
{
    Access a = {instr, .message.length = 0};
    memcpy(a.at, ir_image_operands(&s->shader->code, instr).at, sizeof a.at);
    a.message.surface = xe_find_surface(s, a.at[IR_OPERAND_IMAGE]);
    if (instr->op > IR_IMAGE_LOAD ||
        (instr->op == IR_IMAGE_LOAD && instr->image.flags != IR_ACCESS_READ_ONLY))
        choose_typed_message(s, &a);
    else
        choose_read(s, &a);
    xe_send_image_message(s, &a.message);
    set_results(s, instr, &a.message);
}

/* The surface's size is a whole number of dwords, plus the bytes by which it was rounded up. */
Operand xe_query_buffer_size(Selector *s, Surface surface)
{
    ImageMessage m = {MIR_IS_FAR_LOAD,       surface,     .type = INTEL_RESINFO, .is_uniform = true,
                      .payload = {dword(0)}, .length = 1, .channels = 1};
    xe_send_image_message(s, &m);
    Operand padding = xe_alu2(s, INTEL_AND, INTEL_D, m.results[0], dword(3));
    return xe_alu3(s, INTEL_MAD, INTEL_D, retyped(m.results[0], INTEL_D), padding,
                   immediate(INTEL_W, -2));
}
