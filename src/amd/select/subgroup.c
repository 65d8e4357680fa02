/* Operations across the lanes of a wave. */
#include "amd/select/selector.h"

enum { ROW = 16, ALL_ROWS = 0xf };

static Source count_below(Selector *s, Source mask)
{
    Source low = alu2(s, AMD_V_MBCNT_LO_U32_B32, from_unit(mask.lo), constant(0));
    return s->mask_size == 1 ? low : alu2(s, AMD_V_MBCNT_HI_U32_B32, from_unit(mask.hi), low);
}

Source lane_id(Selector *s)
{
    return count_below(s, constant(UINT64_MAX));
}

bool is_lane_number(Selector *s, IrRef ref)
{
    const IrInstr *def = definition(s, ref);
    if (def->op == IR_COUNT_BELOW && made_by(s, ref, IR_COUNT_BELOW)) {
        Source mask = get(s, def->src[0]);
        return is_constant(mask.lo) && is_constant(mask.hi) && is_constant(s->exec.lo) &&
               constant_bits(mask) == constant_bits(s->exec) &&
               !(constant_bits(mask) & (constant_bits(mask) + 1));
    }
    return def->op == IR_LANE_ID ||
           (def->op == IR_LOCAL_ID_X && s->shader->workgroup_size[0] == ir_invocations(s->shader) &&
            ir_invocations(s->shader) <= s->program->isa.wave_size);
}

static Source select_ballot(Selector *s, const IrInstr *instr)
{
    const IrInstr *def = made_by(s, instr->src[0], definition(s, instr->src[0])->op);
    Source mask = get(s, instr->src[0]);
    if (is_constant(mask.lo) && is_constant(s->exec.lo))
        return constant(constant_bits(mask) & constant_bits(s->exec));
    /* A vector compare leaves zeros for the lanes that are off. */
    if (def && !is_constant(mask.lo) && def->op >= IR_IEQ && def->op <= IR_FLTU &&
        !s->values[ir_id(instr->src[0])].is_whole)
        return mask;
    return alu2(s, mask_opcode(s, AMD_S_AND_B32), mask, exec_mask());
}

/* Works out, for each lane, an index that is computed from the lane's number and constants. */
static bool evaluate_index(const Selector *s, IrRef ref, unsigned depth, uint32_t lanes[64])
{
    const IrInstr *def = definition(s, ref);
    unsigned count = s->program->isa.wave_size;
    if (def->op == IR_LANE_ID) {
        for (unsigned lane = 0; lane < count; lane++)
            lanes[lane] = lane;
        return true;
    }
    bool known = def->op == IR_XOR || def->op == IR_AND || def->op == IR_OR || def->op == IR_IADD;
    if (!known || !depth || def->components > 1 || !ir_is_constant(def->src[1]) ||
        !evaluate_index(s, def->src[0], depth - 1, lanes))
        return false;
    uint32_t operand = (uint32_t)constant_value(s, def->src[1]);
    for (unsigned lane = 0; lane < count; lane++)
        lanes[lane] = def->op == IR_XOR   ? lanes[lane] ^ operand
                      : def->op == IR_AND ? lanes[lane] & operand
                      : def->op == IR_OR  ? lanes[lane] | operand
                                          : lanes[lane] + operand;
    return true;
}

/* Whether each group of `period` lanes reads the same places of the group `across` lanes away. */
static bool repeats(const Selector *s, const uint32_t *lanes, unsigned period, unsigned across)
{
    for (unsigned lane = 0; lane < s->program->isa.wave_size; lane++)
        if (lanes[lane] != ((lane - lane % period) ^ across) + lanes[lane % period] % period)
            return false;
    return true;
}

static uint32_t pack_selects(const uint32_t *lanes, unsigned count, unsigned bits)
{
    uint32_t selects = 0;
    for (unsigned lane = 0; lane < count; lane++)
        selects |= (lanes[lane] & low_mask(bits)) << lane * bits;
    return selects;
}

static bool is_row_xor(const uint32_t *lanes)
{
    for (unsigned lane = 0; lane < ROW; lane++)
        if (lanes[lane] != (lane ^ lanes[0]))
            return false;
    return true;
}

Source move_dpp(Selector *s, Source value, unsigned form, uint32_t control)
{
    AluOptions options = {.form = form, .fields.lanes = control};
    if (form == AMD_FORM_DPP16) {
        options.fields.row_mask = options.fields.bank_mask = ALL_ROWS;
        options.fields.bound_ctrl = true;
    }
    s->program->has_dpp_moves = true;
    return alu_with(s, AMD_V_MOV_B32, &value, &options);
}

static Source permute_rows(Selector *s, AmdOpcode opcode, Source value, const uint32_t *lanes)
{
    Source sources[3] = {value, constant(pack_selects(lanes, 8, 4)),
                         constant(pack_selects(lanes + 8, 8, 4))};
    return alu_with(s, opcode, sources, NULL);
}

static Source emit_permute(Selector *s, MirInstr *instr, const Unit *operands, unsigned count)
{
    MirTemp result = mir_add_def(s->mir, instr, MIR_VECTOR, 1)->value;
    for (unsigned i = 0; i < count; i++)
        mir_add_use(s->mir, instr, &operands[i], 1);
    return from_unit(temp_unit(MIR_VECTOR, result));
}

static Source permute_any(Selector *s, Source value, Source index)
{
    enum { HALF = 32 };
    Unit operands[2] = {alu2(s, AMD_V_LSHLREV_B32, constant(2), index).lo, value.lo};
    Source near = emit_permute(s, begin_instr(s, AMD_DS_BPERMUTE_B32), operands, 2);
    if (s->mask_size == 1 || amd_limits_of(s->program)->has_wide_permute)
        return near;
    s->scc = 0;
    s->program->uses_whole_wave = true;
    Source far = emit_permute(s, mir_add_instr(s->mir, AMD_PSEUDO_PERMUTE_ACROSS, MIR_WRITES_FLAG),
                              operands, 2);
    Source apart =
        alu2(s, AMD_V_AND_B32, constant(HALF), alu2(s, AMD_V_XOR_B32, index, lane_id(s)));
    return alu3(s, AMD_V_CNDMASK_B32, near, far, word_to_mask(s, apart.lo));
}

/* Within 32 lanes, ds_swizzle needs no address for an xor of the lane's number. */
static Source permute_on_gfx9(Selector *s, Source value, Source index, const uint32_t *lanes)
{
    enum { HALF = 32, XOR_SHIFT = 10 };
    for (unsigned lane = 0; lane < 2 * HALF; lane++)
        if (lanes[lane] != (lane ^ lanes[0] % HALF))
            return permute_any(s, value, index);
    if (lanes[0] == ROW / 2)
        return move_dpp(s, value, AMD_FORM_DPP16, AMD_DPP_ROW_ROR + ROW / 2);
    MirInstr *instr = begin_instr(s, AMD_DS_SWIZZLE_B32);
    instr->fields = (AmdFields){.memory.offset = (int32_t)(lanes[0] << XOR_SHIFT | (HALF - 1))}.all;
    return emit_permute(s, instr, &value.lo, 1);
}

static Source shuffle_word(Selector *s, const IrInstr *instr, Source value)
{
    /* The first lane's index must not stand for all: it may name a lane that is off. */
    if (!in_vgprs(value) || is_uniform_here(s, instr->src[0]))
        return value;
    Source index = get(s, instr->src[1]);
    if (!(instr->flags & IR_DIVERGENT) || !in_vgprs(index))
        return alu2(s, AMD_V_READLANE_B32, value,
                    is_constant(index.lo) ? constant(index.lo.value % 64) : index);
    uint32_t lanes[64] = {0};
    if (!evaluate_index(s, instr->src[1], 3, lanes))
        return permute_any(s, value, index);
    if (repeats(s, lanes, 4, 0))
        return move_dpp(s, value, AMD_FORM_DPP16, pack_selects(lanes, 4, 2));
    if (s->program->isa.generation == AMD_GFX9)
        return permute_on_gfx9(s, value, index, lanes);
    if (repeats(s, lanes, 8, 0))
        return move_dpp(s, value, AMD_FORM_DPP8, pack_selects(lanes, 8, 3));
    if (repeats(s, lanes, ROW, 0))
        return is_row_xor(lanes) ? move_dpp(s, value, AMD_FORM_DPP16, AMD_DPP_ROW_XMASK + lanes[0])
                                 : permute_rows(s, AMD_V_PERMLANE16_B32, value, lanes);
    return repeats(s, lanes, ROW, ROW) ? permute_rows(s, AMD_V_PERMLANEX16_B32, value, lanes)
                                       : permute_any(s, value, index);
}

static AmdOpcode reduction_opcode(IrOp op, unsigned bits)
{
    switch (op) {
    case IR_IADD: return AMD_V_ADD_NC_U32;
    case IR_IMIN: return AMD_V_MIN_I32;
    case IR_IMAX: return AMD_V_MAX_I32;
    case IR_UMIN: return AMD_V_MIN_U32;
    case IR_UMAX: return AMD_V_MAX_U32;
    case IR_AND: return AMD_V_AND_B32;
    case IR_OR: return AMD_V_OR_B32;
    case IR_XOR: return AMD_V_XOR_B32;
    case IR_FADD: return bits == 16 ? AMD_V_ADD_F16 : AMD_V_ADD_F32;
    case IR_FMUL: return bits == 16 ? AMD_V_MUL_F16 : AMD_V_MUL_F32;
    case IR_FMIN: return bits == 16 ? AMD_V_MIN_F16 : AMD_V_MIN_F32;
    default: return bits == 16 ? AMD_V_MAX_F16 : AMD_V_MAX_F32;
    }
}

static Source select_reduction(Selector *s, const IrInstr *instr)
{
    unsigned wave_size = s->program->isa.wave_size;
    AmdReduction reduction = {
        .opcode = reduction_opcode(instr->reduction.op, instr->bits),
        .cluster = instr->op == IR_REDUCE ? min_u32(instr->reduction.cluster, wave_size) : 0,
        .all_lanes_active =
            is_constant(s->exec.lo) && constant_bits(s->exec) == low_mask(wave_size),
        .identity = (uint32_t)ir_identity(instr->reduction.op, instr->bits)};
    Source value = get(s, instr->src[0]);
    if (reduction.cluster == 1)
        return value;
    Unit input = in_file(s, MIR_VECTOR, value.lo);
    MirFile file = reduction.cluster == wave_size ? MIR_SCALAR : MIR_VECTOR;
    MirInstr *pseudo = mir_add_instr(s->mir, AMD_PSEUDO_REDUCE, MIR_WRITES_FLAG);
    pseudo->fields = reduction.all;
    MirTemp result = mir_add_def(s->mir, pseudo, file, 1)->value;
    mir_add_use(s->mir, pseudo, &input, 1);
    s->scc = 0;
    s->program->uses_whole_wave = true;
    return from_unit(temp_unit(file, result));
}

Source select_subgroup(Selector *s, const IrInstr *instr)
{
    switch (instr->op) {
    case IR_BALLOT: return select_ballot(s, instr);
    case IR_COUNT_BELOW: return count_below(s, get(s, instr->src[0]));
    case IR_READ_FIRST:
    case IR_SHUFFLE: break;
    default: return select_reduction(s, instr);
    }
    Source value = get(s, instr->src[0]);
    Unit units[2] = {value.lo, value.hi};
    for (unsigned i = 0; i < unit_count(s, instr->bits, 1); i++)
        if (instr->op == IR_SHUFFLE)
            units[i] = shuffle_word(s, instr, from_unit(units[i])).lo;
        else if (units[i].kind == MIR_VECTOR)
            units[i] = copy_to(s, MIR_SCALAR, units[i]);
    return from_units(units, 2);
}
