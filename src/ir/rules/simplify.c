/* Folds constants, and offers every other scalar instruction to the table for its opcode. */
#include "ir/rules/rules.h"

#include "ir/evaluate.h"
#include "ir/rules/match.h"

enum { MAX_RULE_DEPTH = 6 };

// clang-format off
static RuleTable *const tables[IR_OP_COUNT] = {
    [IR_SELECT] = rules_select,
    [IR_IADD] = rules_add, [IR_ISUB] = rules_subtract, [IR_IABS] = rules_abs,
    [IR_IMUL] = rules_multiply,
    [IR_UMUL_HIGH] = rules_multiply_high, [IR_IMUL_HIGH] = rules_multiply_high,
    [IR_UDIV] = rules_divide, [IR_IDIV] = rules_divide,
    [IR_UREM] = rules_divide, [IR_IREM] = rules_divide,
    [IR_IMIN] = rules_min_max, [IR_IMAX] = rules_min_max,
    [IR_UMIN] = rules_min_max, [IR_UMAX] = rules_min_max,
    [IR_AND] = rules_and, [IR_OR] = rules_or_xor, [IR_XOR] = rules_or_xor, [IR_NOT] = rules_not,
    [IR_SHL] = rules_shift, [IR_USHR] = rules_shift, [IR_ISHR] = rules_shift,
    [IR_UBFE] = rules_field, [IR_IBFE] = rules_field,
    [IR_IEQ] = rules_compare, [IR_INE] = rules_compare, [IR_ILT] = rules_compare,
    [IR_IGE] = rules_compare, [IR_ULT] = rules_compare, [IR_UGE] = rules_compare,

    [IR_FLT] = rules_float_less, [IR_FGEU] = rules_float_less,
    [IR_FNEG] = rules_float_sign, [IR_FABS] = rules_float_sign,
    [IR_FADD] = rules_float_add, [IR_FMUL] = rules_float_multiply, [IR_FFMA] = rules_float_fma,
    [IR_FMIN] = rules_float_min_max, [IR_FMAX] = rules_float_min_max,
    [IR_FSAT] = rules_float_unary, [IR_FRCP] = rules_float_unary,
    [IR_FFLOOR] = rules_float_unary, [IR_FCEIL] = rules_float_unary,
    [IR_FTRUNC] = rules_float_unary, [IR_FROUND] = rules_float_unary,
    [IR_F2U] = rules_float_unary, [IR_F2I] = rules_float_unary, [IR_F2F] = rules_float_unary,
    [IR_F2F_RTE] = rules_float_unary, [IR_F2F_RTZ] = rules_float_unary,

    [IR_ZEXT] = rules_extend, [IR_SEXT] = rules_extend, [IR_TRUNC] = rules_truncate,
    [IR_HIGH_HALF] = rules_high_half, [IR_JOIN] = rules_join,
    [IR_U2F] = rules_to_float, [IR_I2F] = rules_to_float,

    [IR_LOCAL_ID_X] = rules_place, [IR_LOCAL_ID_Y] = rules_place, [IR_LOCAL_ID_Z] = rules_place,
    [IR_SUBGROUP_ID] = rules_place,
    [IR_BALLOT] = rules_subgroup, [IR_COUNT_BELOW] = rules_subgroup,
    [IR_READ_FIRST] = rules_subgroup, [IR_SHUFFLE] = rules_subgroup, [IR_REDUCE] = rules_subgroup,
    [IR_SCAN_INCLUSIVE] = rules_subgroup, [IR_SCAN_EXCLUSIVE] = rules_subgroup,
    [IR_LOAD] = rules_memory, [IR_STORE] = rules_memory,
    [IR_ATOMIC] = rules_memory, [IR_COMPARE_SWAP] = rules_memory,
};
// clang-format on

/* The instruction's value with `first` for its first source, if they are all constants. */
static IrRef fold(IrBuilder *b, const IrInstr *instr, IrRef first)
{
    IrOperation operation = {instr->op, instr->bits, ir_bits(b, first),
                             .in_radians = b->shader->target->angles_in_radians};
    for (uint32_t i = 0; i < instr->source_count; i++) {
        IrRef source = i ? instr->src[i] : first;
        if (!ir_is_constant(source))
            return 0;
        operation.src[i] = ir_value(b, source);
    }
    uint64_t value;
    bool folds = ir_evaluate(&b->shader->float_mode, &operation, &value);
    return folds ? ir_constant(b, instr->bits, value) : 0;
}

/* op(p ? A : B, C)  ->  p ? op(A, C) : op(B, C) */
static IrRef fold_select(const Match *m)
{
    const IrInstr *select = m->first;
    if (!ir_op_is(m->op, IR_IS_ALU) || !ir_is_constant(select->src[1] & select->src[2]) ||
        !may_build_integers(m, m->bits))
        return 0;
    IrRef if_true = fold(m->b, m->instr, select->src[1]);
    IrRef if_false = if_true ? fold(m->b, m->instr, select->src[2]) : 0;
    return if_false ? ir_op3(m->b, IR_SELECT, select->src[0], if_true, if_false) : 0;
}

static inline IrRef apply_table(const Match *m)
{
    if (m->first->op == IR_SELECT)
        RULE(m, FOLD_SELECT, fold_select(m));
    return tables[m->op] ? tables[m->op](m) : 0;
}

static IrRef apply_rules(IrBuilder *b, IrInstr *instr)
{
    if (b->rule_depth == MAX_RULE_DEPTH || b->shader->switches->off[SWITCH_COMBINE])
        return 0;
    const IrInstr *first = producer(b, instr->src[0]);
    if (!tables[instr->op] && first->op != IR_SELECT)
        return 0;
    const IrInstr *second = producer(b, instr->src[1]);
    Match m = {.b = b,
               .off = b->shader->switches->off,
               .instr = instr,
               .op = instr->op,
               .bits = instr->bits,
               .x = instr->src[0],
               .y = instr->src[1],
               .z = instr->src[2],
               .first = first,
               .second = second,
               .by_constant = ir_is_constant(instr->src[1]),
               .c = second->constant};
    /* What a rule builds on the way has one use; its result has the uses of the instruction. */
    uint8_t outer_flags = b->flags;
    b->flags = (instr->flags & IR_EXACT) | (b->shader->phase == IR_PHASE_READ ? 0 : IR_ONE_USE);
    b->rule_depth++;
    IrRef result = apply_table(&m);
    b->rule_depth--;
    b->flags = outer_flags;
    if (result && !has_one_use(instr))
        b->code.instrs.items[ir_id(result)].flags &= ~IR_ONE_USE;
    return result;
}

static IrRef simplify_on_constant(IrBuilder *b, IrInstr *instr)
{
    if (instr->op == IR_SELECT)
        return instr->src[ir_value(b, instr->src[0]) ? 1 : 2];
    IrRef folded = fold(b, instr, instr->src[0]);
    return folded || instr->components != 1 ? folded : apply_rules(b, instr);
}

IrRef ir_simplify(IrBuilder *b, IrInstr *instr)
{
    if (!ir_op_is(instr->op, IR_IS_ALU))
        return tables[instr->op] ? apply_rules(b, instr) : 0;
    if (instr->op == IR_MOV)
        return instr->src[0];
    if (ir_is_constant(instr->src[0]))
        return simplify_on_constant(b, instr);
    return instr->components != 1 || rules_pass_over_product(b, instr) ? 0 : apply_rules(b, instr);
}
