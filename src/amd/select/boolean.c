/* Compares, logic on booleans, and selects.
 *
 * A uniform compare also becomes a mask. Its users on the scalar unit want scc instead, so they
 * make the compare again if scc has changed since, and the mask usually dies.
 */
#include "amd/select/selector.h"

#define INTEGER(name, kind)                                             \
    {                                                                   \
        0, AMD_V_CMP_##name##_##kind##32, AMD_V_CMP_##name##_##kind##64 \
    }
#define FLOAT(name)                                                            \
    {                                                                          \
        AMD_V_CMP_##name##_F16, AMD_V_CMP_##name##_F32, AMD_V_CMP_##name##_F64 \
    }

static const struct {
    uint16_t vector[3], scalar[3]; /* by bit size */
} compares[] = {
    {INTEGER(EQ, U), {0, AMD_S_CMP_EQ_U32, AMD_S_CMP_EQ_U64}},
    {INTEGER(NE, U), {0, AMD_S_CMP_LG_U32, AMD_S_CMP_LG_U64}},
    {INTEGER(LT, I), {0, AMD_S_CMP_LT_I32}},
    {INTEGER(GE, I), {0, AMD_S_CMP_GE_I32}},
    {INTEGER(LT, U), {0, AMD_S_CMP_LT_U32}},
    {INTEGER(GE, U), {0, AMD_S_CMP_GE_U32}},
    {FLOAT(EQ), {0}},
    {FLOAT(NEQ), {0}},
    {FLOAT(LG), {0}},
    {FLOAT(NLG), {0}},
    {FLOAT(LT), {0}},
    {FLOAT(NLT), {0}},
    {FLOAT(GE), {0}},
    {FLOAT(NGE), {0}},
};
_Static_assert(COUNT_OF(compares) == IR_FLTU - IR_IEQ + 1, "one row for each compare, in order");

static bool is_whole(const Selector *s, IrRef ref)
{
    IrId id = ir_id(ref);
    return ir_is_constant(ref) || (s->values[id].is_whole && s->id <= s->sealed_at[id]);
}

static Source mask_from_scc(Selector *s)
{
    s->values[s->id].is_whole = true;
    s->scc = ir_ref(s->id);
    return alu2(s, mask_opcode(s, AMD_S_CSELECT_B32), constant(UINT64_MAX), constant(0));
}

Unit mask_to_word(Selector *s, Source mask)
{
    bool same_for_all = is_constant(mask.lo) && mask.lo.value + 1 <= 1 &&
                        (s->mask_size == 1 || mask.hi.value == mask.lo.value);
    return same_for_all ? constant_unit(mask.lo.value & 1)
                        : alu3(s, AMD_V_CNDMASK_B32, constant(0), constant(1), mask).lo;
}

Source word_to_mask(Selector *s, Unit word)
{
    return alu2(s, AMD_V_CMP_NE_U32, constant(0), from_unit(word));
}

/* Returns true if the result is in scc. */
static bool compare(Selector *s, const IrInstr *instr, Source *mask)
{
    unsigned size = definition(s, instr->src[0])->bits / 32;
    Source sources[2];
    for (unsigned i = 0; i < 2; i++)
        sources[i] =
            ir_op_is(instr->op, IR_IS_FLOAT) ? get_float(s, instr->src[i]) : get(s, instr->src[i]);
    AmdOpcode scalar = compares[instr->op - IR_IEQ].scalar[size];
    bool in_scc = scalar && !in_vgprs(sources[0]) && !in_vgprs(sources[1]);
    *mask = alu2(s, in_scc ? scalar : compares[instr->op - IR_IEQ].vector[size], sources[0],
                 sources[1]);
    return in_scc;
}

/* A compare of the lane's number with a constant is a constant mask. */
static bool compare_lane_numbers(Selector *s, const IrInstr *instr, Source *mask)
{
    unsigned side = ir_is_constant(instr->src[0]);
    if (instr->op > IR_UGE || !ir_is_constant(instr->src[!side]) ||
        !is_lane_number(s, instr->src[side]))
        return false;
    uint64_t bound = constant_value(s, instr->src[!side]);
    if (bound >= s->program->isa.wave_size)
        return false;
    uint64_t lanes = instr->op <= IR_INE ? (uint64_t)1 << bound
                     : side              ? ~low_mask(bound + 1)
                                         : low_mask(bound);
    bool inverted = instr->op == IR_INE || instr->op == IR_IGE || instr->op == IR_UGE;
    *mask = constant((inverted ? ~lanes : lanes) & low_mask(s->program->isa.wave_size));
    return true;
}

Source select_compare(Selector *s, const IrInstr *instr)
{
    Source mask;
    if (compare_lane_numbers(s, instr, &mask))
        return mask;
    if (compare(s, instr, &mask))
        return mask_from_scc(s);
    if (s->uses[s->id] == 1)
        s->mir->temps.items[mask.lo.value].hint = AMD_VCC + 1;
    return mask;
}

void set_scc(Selector *s, IrRef condition)
{
    if (s->scc == condition)
        return;
    const IrInstr *def = made_by(s, condition, definition(s, condition)->op);
    Source mask;
    if (!is_whole(s, condition))
        alu2(s, mask_opcode(s, AMD_S_AND_B32), get(s, condition), exec_mask());
    else if (def && def->op >= IR_IEQ && def->op <= IR_UGE)
        compare(s, def, &mask);
    else
        alu2(s, s->mask_size == 1 ? AMD_S_CMP_LG_U32 : AMD_S_CMP_LG_U64, get(s, condition),
             constant(0));
    s->scc = condition;
}

Source select_logic(Selector *s, const IrInstr *instr)
{
    static const uint16_t opcodes[][2] = {{AMD_S_AND_B32, AMD_S_AND_NOT1_B32},
                                          {AMD_S_OR_B32, AMD_S_OR_NOT1_B32},
                                          {AMD_S_XOR_B32, AMD_S_XNOR_B32},
                                          {AMD_S_NOT_B32, AMD_S_NOT_B32}};
    IrRef first = instr->src[0];
    IrRef second = instr->op == IR_NOT ? first : instr->src[1];
    if (made_by(s, first, IR_NOT)) {
        first = second;
        second = instr->src[0];
    }
    const IrInstr *negation = instr->op == IR_NOT ? NULL : made_by(s, second, IR_NOT);
    second = negation ? negation->src[0] : second;
    Source a = get(s, first);
    Source result = alu2(s, mask_opcode(s, opcodes[instr->op - IR_AND][negation != NULL]), a,
                         instr->op == IR_NOT ? a : get(s, second));
    /* These set scc to whether any bit is set. */
    s->values[s->id].is_whole = is_whole(s, first) && is_whole(s, second);
    s->scc = s->values[s->id].is_whole ? ir_ref(s->id) : 0;
    return result;
}

static Source select_masks(Selector *s, const IrInstr *instr, Source chosen, Source other)
{
    if (is_whole(s, instr->src[0])) {
        set_scc(s, instr->src[0]);
        s->values[s->id].is_whole = is_whole(s, instr->src[1]) && is_whole(s, instr->src[2]);
        return alu2(s, mask_opcode(s, AMD_S_CSELECT_B32), chosen, other);
    }
    Source condition = get(s, instr->src[0]);
    chosen = alu2(s, mask_opcode(s, AMD_S_AND_B32), chosen, condition);
    other = alu2(s, mask_opcode(s, AMD_S_AND_NOT1_B32), other, condition);
    return alu2(s, mask_opcode(s, AMD_S_OR_B32), chosen, other);
}

Source select_select(Selector *s, const IrInstr *instr)
{
    Source chosen = get(s, instr->src[1]);
    Source other = get(s, instr->src[2]);
    if (instr->bits == 1)
        return select_masks(s, instr, chosen, other);
    if (is_whole(s, instr->src[0]) && !in_vgprs(chosen) && !in_vgprs(other)) {
        set_scc(s, instr->src[0]);
        return alu2(s, AMD_S_CSELECT_B32, chosen, other);
    }
    /* The modifiers of a select only touch the sign bit, as the IR's sign operations do. */
    if (instr->bits == 32) {
        chosen = get_float(s, instr->src[1]);
        other = get_float(s, instr->src[2]);
    }
    return alu3(s, AMD_V_CNDMASK_B32, other, chosen, get(s, instr->src[0]));
}
