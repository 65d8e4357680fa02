/* What a kernel starts with: the registers that the hardware fills, and its arguments.
 *
 * The arguments that it uses are fetched at once by a few wide loads, as far as scalar registers
 * can be spared for them; the rest are loaded where they are needed.
 */
#include "amd/select/inputs.h"

#include "amd/select/stage.h"

enum { MOST_PRELOADED = 56, FEWER_PRELOADED = 44, LOCAL_ID_BITS = 10 };

static AmdArguments lay_out_arguments(const IrShader *shader)
{
    AmdArguments arguments = {.push = shader->slot_count * sizeof(lathe_buffer_argument)};
    arguments.explicit_size = arguments.push + round_up(shader->push_bytes, 4);
    arguments.group_counts = round_up(arguments.explicit_size, 8);
    arguments.size = arguments.explicit_size;
    return arguments;
}

static uint64_t table_words(const IrShader *shader)
{
    uint64_t words = 0;
    for (uint32_t i = 0; i < shader->bindings.count; i++)
        if (!shader->bindings.items[i].count)
            words |=
                words_at((uint64_t)shader->bindings.items[i].slot * IR_SLOT_BYTES, IR_SLOT_BYTES);
    return words;
}

/* Notes the inputs of one instruction, and returns the argument words among them. */
static uint64_t note_inputs(Selector *s, const IrInstr *instr)
{
    AmdProgram *program = s->program;
    if (s->stage)
        note_stage_instr(s, instr);
    switch (instr->op) {
    case IR_LOCAL_ID_X ... IR_LOCAL_ID_Z:
        program->local_id_dimensions =
            max_u32(program->local_id_dimensions, instr->op - IR_LOCAL_ID_X + 1);
        return 0;
    case IR_SUBGROUP_ID:
        for (unsigned i = 0; i < 3; i++)
            if (s->shader->workgroup_size[i] > 1)
                program->local_id_dimensions = max_u32(program->local_id_dimensions, i + 1);
        return 0;
    case IR_GROUP_ID_X ... IR_GROUP_ID_Z:
        program->uses_group_id[instr->op - IR_GROUP_ID_X] = true;
        return 0;
    case IR_GROUP_COUNT_X ... IR_GROUP_COUNT_Z:
        program->uses_group_counts = true;
        return words_at(program->arguments.group_counts + 4 * (instr->op - IR_GROUP_COUNT_X), 4);
    default: break;
    }
    if (!ir_op_is(instr->op, IR_IS_MEMORY))
        return 0;
    program->uses_constant_data |= instr->access.space == IR_SPACE_CONSTANT;
    if (instr->access.space == IR_SPACE_PRIVATE)
        s->private_offsets[constant_value(s, instr->src[1])] = 1;
    if (instr->access.space == IR_SPACE_BUFFER && ir_is_constant(instr->src[1]) &&
        !is_table(s, constant_value(s, instr->src[1]))) {
        uint64_t words = words_at(constant_value(s, instr->src[1]) * sizeof(lathe_buffer_argument),
                                  sizeof(lathe_buffer_argument));
        s->vector_buffers |= suits_scalar_unit(instr) ? 0 : words;
        return words;
    }
    if (instr->access.space != IR_SPACE_PUSH || !ir_is_constant(instr->src[0]))
        return 0;
    uint32_t offset = (uint32_t)constant_value(s, instr->src[0]) + instr->access.offset;
    return offset < s->shader->push_bytes
               ? words_at(program->arguments.push + offset, instr->bits / 8U * instr->components)
               : 0;
}

Unit define_input(Selector *s, MirInstr *instr, MirFile file, unsigned reg, unsigned size)
{
    MirOperand *def = mir_add_def(s->mir, instr, file, size);
    def->flags = MIR_FIXED;
    def->reg = reg;
    return temp_unit(file, def->value);
}

MirInstr *begin_inputs(Selector *s, AmdOperand arguments)
{
    MirInstr *instr = mir_add_instr(s->mir, AMD_PSEUDO_INPUTS, MIR_HAS_EFFECT | MIR_IS_FENCE);
    s->arguments[0] = s->arguments[1] = define_input(s, instr, MIR_SCALAR, arguments, 2);
    s->arguments[1].value++;
    return instr;
}

static bool has_packed_ids(const Selector *s)
{
    return s->program->isa.generation >= AMD_GFX11;
}

static void define_inputs(Selector *s)
{
    const bool *used = s->program->uses_group_id;
    MirInstr *instr = begin_inputs(s, AMD_SGPR);
    s->program->first_reserved_vgpr =
        has_packed_ids(s) ? 1 : max_u32(s->program->local_id_dimensions, 1);
    for (unsigned i = 0; i < s->program->first_reserved_vgpr; i++)
        s->local_ids[i] = define_input(s, instr, MIR_VECTOR, i, 1);
    for (unsigned i = 3, reg = AMD_INITIAL_SGPRS; i-- && s->program->isa.generation < AMD_GFX12;)
        if (used[i])
            s->group_ids[i] = define_input(s, instr, MIR_SCALAR, --reg, 1);
}

static void preload(Selector *s, uint64_t wanted)
{
    AmdArguments *arguments = &s->program->arguments;
    /* On gfx9 scalar registers cost occupancy. */
    while (count_bits(wanted) >
           (amd_limits_of(s->program)->sgpr_file ? FEWER_PRELOADED : MOST_PRELOADED))
        wanted &= low_mask(highest_bit(wanted) / BUFFER_WORDS * BUFFER_WORDS);
    s->preloaded_mask = wanted;
    while (wanted) {
        unsigned first = lowest_bit(wanted);
        unsigned span = highest_bit(wanted >> first & low_mask(WIDEST_LOAD)) + 1;
        unsigned count = span == 1 ? 1 : 2U << highest_bit(span - 1);
        Unit words[WIDEST_LOAD];
        scalar_load(s, s->arguments, 2, constant_unit(0), 4 * first, words, count);
        memcpy(s->preloaded + first, words, span * sizeof *words);
        wanted &= ~(low_mask(span) << first);
        arguments->size = max_u32(arguments->size, 4 * (first + count));
    }
    /* Scalar loads ignore a descriptor's last word. */
    for (unsigned word = BUFFER_WORDS - 1; word < min_u32(arguments->push / 4, PRELOADED_WORDS);
         word += BUFFER_WORDS)
        if ((s->preloaded_mask & s->vector_buffers) >> word & 1)
            s->preloaded[word] = raw_buffer_word(s);
}

void select_inputs(Selector *s)
{
    AmdProgram *program = s->program;
    program->arguments = lay_out_arguments(s->shader);
    s->private_offsets = NEW_ZEROED(program->context, uint32_t, s->shader->private_sizes.count);
    uint64_t wanted = 0;
    for (IrId id = 1; id < s->shader->code.instrs.count; id++)
        if (s->instrs[id].op >= IR_LOCAL_ID_X && s->uses[id])
            wanted |= note_inputs(s, &s->instrs[id]);
    if (!amd_limits_of(program)->sgpr_file)
        wanted |= table_words(s->shader);
    if (program->uses_group_counts)
        program->arguments.size = program->arguments.group_counts + 3 * sizeof(uint32_t);
    program->private_bytes = ir_place_private_arrays(s->shader, s->private_offsets);
    if (s->stage)
        begin_stage(s);
    else
        define_inputs(s);
    const lathe_state *state = &program->graphics.stage.state;
    for (size_t i = 0; i < state->attribute_count; i++)
        wanted |= words_at(state->attributes[i].offset, sizeof(lathe_attribute_argument));
    preload(s, wanted);
    if (state->attribute_count)
        fetch_attributes(s);
    if (program->uses_constant_data) {
        MirInstr *instr = mir_add_instr(s->mir, AMD_PSEUDO_CONSTANT_DATA, MIR_WRITES_FLAG);
        MirTemp first = mir_add_def(s->mir, instr, MIR_SCALAR, 2)->value;
        s->constant_data[0] = temp_unit(MIR_SCALAR, first);
        s->constant_data[1] = temp_unit(MIR_SCALAR, first + 1);
    }
}

void get_arguments(Selector *s, uint32_t offset, Unit *words, unsigned count)
{
    if (is_preloaded(s, offset, count))
        memcpy(words, s->preloaded + offset / 4, count * sizeof *words);
    else
        scalar_load(s, s->arguments, 2, constant_unit(0), offset, words, count);
}

/* ---- Built-in values ---- */

static Source local_id(Selector *s, const Unit *registers, unsigned dimension)
{
    if (!has_packed_ids(s) || s->program->local_id_dimensions <= 1)
        return from_unit(registers[dimension]);
    Source packed = from_unit(registers[0]);
    if (!in_vgprs(packed))
        return scalar_op(s, AMD_S_BFE_U32, packed,
                         amd_bfe_field(dimension * LOCAL_ID_BITS, LOCAL_ID_BITS));
    return dimension ? alu3(s, AMD_V_BFE_U32, packed, constant(dimension * LOCAL_ID_BITS),
                            constant(LOCAL_ID_BITS))
                     : alu2(s, AMD_V_AND_B32, constant(low_mask(LOCAL_ID_BITS)), packed);
}

/* Waves take the invocations of a workgroup in order, so any lane's index tells the wave. */
static Source subgroup_id(Selector *s)
{
    Unit packed[3] = {0};
    for (unsigned i = 0; i < s->program->first_reserved_vgpr; i++)
        packed[i] = copy_to(s, MIR_SCALAR, s->local_ids[i]);
    unsigned dimension = max_u32(s->program->local_id_dimensions, 1) - 1;
    Source index = local_id(s, packed, dimension);
    while (dimension--) {
        index = scalar_op(s, AMD_S_MUL_I32, index, s->shader->workgroup_size[dimension]);
        index = alu2(s, AMD_S_ADD_I32, index, local_id(s, packed, dimension));
    }
    return scalar_op(s, AMD_S_LSHR_B32, index, lowest_bit(s->program->isa.wave_size));
}

static Source group_id(Selector *s, unsigned dimension)
{
    enum { X = AMD_TTMP + 9, Y_AND_Z = AMD_TTMP + 7 };
    if (s->program->isa.generation < AMD_GFX12)
        return from_unit(s->group_ids[dimension]);
    if (!dimension)
        return from_unit(copy_to(s, MIR_SCALAR, raw_unit(X)));
    Source both = from_unit(raw_unit(Y_AND_Z));
    return dimension == 1 ? scalar_op(s, AMD_S_AND_B32, both, 0xffff)
                          : scalar_op(s, AMD_S_LSHR_B32, both, 16);
}

Source select_system_value(Selector *s, const IrInstr *instr)
{
    Unit words[BUFFER_WORDS];
    switch (instr->op) {
    case IR_LOCAL_ID_X ... IR_LOCAL_ID_Z:
        return local_id(s, s->local_ids, instr->op - IR_LOCAL_ID_X);
    case IR_GROUP_ID_X ... IR_GROUP_ID_Z: return group_id(s, instr->op - IR_GROUP_ID_X);
    case IR_GROUP_COUNT_X ... IR_GROUP_COUNT_Z:
        get_arguments(s, s->program->arguments.group_counts + 4 * (instr->op - IR_GROUP_COUNT_X),
                      words, 1);
        return from_unit(words[0]);
    case IR_LANE_ID: return lane_id(s);
    case IR_SUBGROUP_ID: return subgroup_id(s);
    case IR_BUFFER_SIZE:
        get_descriptor(s, instr->src[0], words);
        return from_unit(words[SIZE_WORD]);
    default:
        context_fail(s->program->context, LATHE_INTERNAL_ERROR,
                     "internal error: `%s` has no instruction", ir_ops[instr->op].name);
    }
}
