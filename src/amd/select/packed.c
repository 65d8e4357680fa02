/* Operations on pairs of 16-bit components. Each source picks either half for each half. */
#include "amd/select/selector.h"

enum { BOTH_SIGNS = 0x80008000 };

static const uint16_t opcodes[IR_OP_COUNT] = {
    [IR_FADD] = AMD_V_PK_ADD_F16, [IR_FMUL] = AMD_V_PK_MUL_F16, [IR_FFMA] = AMD_V_PK_FMA_F16,
    [IR_FMIN] = AMD_V_PK_MIN_F16, [IR_FMAX] = AMD_V_PK_MAX_F16, [IR_FSAT] = AMD_V_PK_MAX_F16,
    [IR_IADD] = AMD_V_PK_ADD_U16, [IR_ISUB] = AMD_V_PK_SUB_U16, [IR_IMUL] = AMD_V_PK_MUL_LO_U16,
    [IR_AND] = AMD_V_AND_B32,     [IR_OR] = AMD_V_OR_B32,       [IR_XOR] = AMD_V_XOR_B32,
    [IR_FNEG] = AMD_V_XOR_B32,
};

bool amd_has_packed_form(IrOp op, unsigned bits)
{
    return bits == 16 && opcodes[op];
}

/* One lane of a source, seen through `vec` and negation. */
static Source get_lane(Selector *s, IrRef ref, unsigned lane, bool is_float, unsigned depth)
{
    const IrInstr *def = definition(s, ref);
    IrRef scalar = ir_is_constant(ref) ? ref : ir_ref(ir_id(ref)) | ir_swizzle(ref, lane);
    if (ir_id(ref) <= s->run_start || !depth)
        return get_half(s, scalar);
    if (def->op == IR_VEC)
        return get_lane(s, def->src[scalar & 15], 0, is_float, depth - 1);
    if (def->op != IR_FNEG || !is_float)
        return get_half(s, scalar);
    Source negated = get_lane(s, def->src[0], scalar & 15, is_float, depth - 1);
    negated.neg = !negated.neg;
    return negated;
}

static Source get_pair(Selector *s, const IrInstr *instr, unsigned index, AmdAluFields *fields)
{
    enum { DEPTH = 8 };
    bool is_float = ir_op_is(instr->op, IR_IS_FLOAT);
    Source low = get_lane(s, instr->src[index], 0, is_float, DEPTH);
    Source high = get_lane(s, instr->src[index], 1, is_float, DEPTH);
    if (!same_unit(low.lo, high.lo)) {
        Unit pair;
        get_vector(s, instr->src[index], 2, &pair);
        fields->opsel_hi |= 1U << index;
        return from_unit(pair);
    }
    fields->opsel_hi |= high.high_half << index;
    fields->abs |= high.neg << index;
    return low;
}

void select_packed(Selector *s, const IrInstr *instr)
{
    AmdOpcode opcode = opcodes[instr->op];
    Source sources[3] = {constant(0), constant(BOTH_SIGNS)};
    AluOptions options = {.fields.clamp = instr->op == IR_FSAT};
    for (unsigned i = 0; i < instr->source_count; i++) {
        if (amd_opcodes[opcode].format == AMD_FORMAT_VOP3P)
            sources[i] = get_pair(s, instr, i, &options.fields);
        else
            get_vector(s, instr->src[i], 2, &sources[i].lo);
    }
    if (instr->op == IR_FSAT) {
        sources[1] = sources[0];
        options.fields.opsel_hi *= 3;
        options.fields.abs *= 3;
    }
    set_value(s, s->id, alu_with(s, opcode, sources, &options));
}
