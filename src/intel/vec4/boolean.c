/* Compares, tests and selects. A flag has a bit for each channel, and a predicate reads that
 * channel's own, one channel's for all four, or any or all of them. */
#include "intel/vec4/selector.h"

typedef struct {
    uint8_t type, condition;
    bool inverted;
} Comparison;

static const Comparison comparisons[] = {
    [IR_IEQ] = {INTEL_D, INTEL_EQ, false},  [IR_INE] = {INTEL_D, INTEL_NE, false},
    [IR_ILT] = {INTEL_D, INTEL_LT, false},  [IR_IGE] = {INTEL_D, INTEL_GE, false},
    [IR_ULT] = {INTEL_UD, INTEL_LT, false}, [IR_UGE] = {INTEL_UD, INTEL_GE, false},
    [IR_FEQ] = {INTEL_F, INTEL_EQ, false},  [IR_FNEU] = {INTEL_F, INTEL_NE, false},
    [IR_FLT] = {INTEL_F, INTEL_LT, false},  [IR_FGEU] = {INTEL_F, INTEL_LT, true},
    [IR_FGE] = {INTEL_F, INTEL_GE, false},  [IR_FLTU] = {INTEL_F, INTEL_GE, true},
    [IR_FNE] = {INTEL_F, INTEL_LT, false},  [IR_FEQU] = {INTEL_F, INTEL_LT, true},
};

/* The flags take turns, so that `cmod` finds a compare's still there at its test. */
static unsigned flag_of(Vec4Selector *s, IrId id)
{
    Value *value = &s->values[id];
    if (!value->flag) {
        value->flag = s->next_flag + 1;
        s->next_flag = value->flag % VEC4_SPARE_FLAG;
    }
    return value->flag - 1U;
}

typedef enum { TO_FLAG, TO_STEP, TO_RESULT } Destination;

static Operand compare(Vec4Selector *s, IrId id, IntelCondition condition, Destination destination)
{
    const IrInstr *instr = &s->instrs[id];
    IntelType type = comparisons[instr->op].type;
    bool swaps = vec4_lane(s, instr->src[0], 0).storage == IS_CONSTANT;
    Operand sides[2];
    for (unsigned i = 0; i < 2; i++)
        sides[i ^ swaps] = type == INTEL_F ? vec4_float_source(s, instr->src[i])
                                           : vec4_source(s, instr->src[i], type);
    sides[0] = is_immediate(sides[0]) ? vec4_in_temporary(s, sides[0]) : sides[0];
    vec4_begin(s, MIR_WRITES_FLAG);
    Operand dst = destination == TO_FLAG   ? nowhere(type, s->shape.mask)
                  : destination == TO_STEP ? vec4_define(s, 0, s->shape.mask, type)
                                           : vec4_define_result(s, type);
    IntelInstr *made = vec4_add(s, INTEL_CMP, dst, sides[0], sides[1]);
    made->condition = swaps ? mirrored(condition) : condition;
    made->flag = flag_of(s, id);
    made->switches_thread = destination == TO_FLAG;
    return vec4_temporary(dst.immediate, INTEL_UD);
}

void vec4_select_compare(Vec4Selector *s, const IrInstr *instr)
{
    Comparison how = comparisons[instr->op];
    bool either_way = instr->op == IR_FNE || instr->op == IR_FEQU;
    Operand holds =
        compare(s, s->id, how.condition, how.inverted || either_way ? TO_STEP : TO_RESULT);
    Operand greater = either_way ? compare(s, s->id, INTEL_GT, TO_STEP) : no_operand();
    if (either_way && !how.inverted)
        vec4_finish(s, INTEL_OR, INTEL_UD, holds, greater);
    else if (how.inverted)
        vec4_finish(s, INTEL_NOT, INTEL_UD,
                    either_way ? vec4_step(s, INTEL_OR, INTEL_UD, holds, greater) : holds,
                    no_operand());
}

/* ---- Tests ---- */

/* Sets the channels of a flag from the components of a boolean that `shape` names. */
static IntelGuard set_flag(Vec4Selector *s, IrId id, Shape shape)
{
    IntelGuard guard = {INTEL_PER_CHANNEL, flag_of(s, id), false};
    Shape own = s->shape;
    s->shape = shape;
    if (s->values[id].is_absorbed) {
        Comparison how = comparisons[s->instrs[id].op];
        compare(s, id, how.condition, TO_FLAG);
        guard.inverted = how.inverted;
    } else {
        Operand source = vec4_source(s, ir_ref(id), INTEL_D);
        vec4_begin(s, MIR_WRITES_FLAG);
        IntelInstr *test =
            vec4_add(s, INTEL_MOV, nowhere(INTEL_D, shape.mask), source, no_operand());
        test->condition = INTEL_NE;
        test->flag = guard.flag;
    }
    s->shape = own;
    return guard;
}

static IntelGuard test_votes(Vec4Selector *s, IrId id)
{
    IrRef votes[4];
    unsigned count = vec4_list_votes(s, id, votes);
    Shape shape = {INTEL_ALL_CHANNELS, replicated(votes[0] & 3)};
    for (unsigned i = 0; i < count; i++)
        shape.components = with_swizzle_at(shape.components, votes[i] & 3, votes[i] & 3);
    IntelGuard guard = set_flag(s, ir_id(votes[0]), shape);
    guard.control = (s->instrs[id].op == IR_AND) != guard.inverted ? INTEL_ALL_4 : INTEL_ANY_4;
    return guard;
}

/* In the channel where its producer works, which can then set the flag itself. */
static IntelGuard test_component(Vec4Selector *s, IrId id, unsigned component)
{
    IrRef ref = ir_ref(id);
    if (s->values[id].is_absorbed)
        ref = s->instrs[id].src[ir_is_constant(s->instrs[id].src[0])];
    unsigned channel = vec4_lane(s, ref, component).channel;
    IntelGuard guard = set_flag(s, id, (Shape){1U << channel, replicated(component)});
    guard.control = INTEL_REPLICATE_X + channel;
    return guard;
}

static bool has_one_component(Shape shape)
{
    unsigned first = swizzle_at(shape.components, lowest_bit(shape.mask));
    for (unsigned left = shape.mask; left; left &= left - 1)
        if (swizzle_at(shape.components, lowest_bit(left)) != first)
            return false;
    return true;
}

static IntelGuard test_constant(Vec4Selector *s, IrRef ref)
{
    Operand bits = vec4_in_temporary(s, vec4_scalar(s, ref, INTEL_D));
    vec4_begin(s, MIR_WRITES_FLAG);
    vec4_add(s, INTEL_MOV, nowhere(INTEL_D, INTEL_ALL_CHANNELS), bits, no_operand())->condition =
        INTEL_NE;
    return (IntelGuard){INTEL_REPLICATE_X, 0, false};
}

static IntelGuard test(Vec4Selector *s, IrRef ref, Shape shape, bool is_branch)
{
    IrId id = ir_id(ref);
    shape = shape_through(shape, ref);
    if (!id)
        return test_constant(s, ref);
    const IrInstr *maker = &s->instrs[id];
    bool is_absorbed = s->values[id].is_absorbed;
    if (is_absorbed && maker->op == IR_NOT)
        return opposite_guard(test(s, maker->src[0], shape, is_branch));
    if (is_absorbed && (maker->op == IR_AND || maker->op == IR_OR))
        return test_votes(s, id);
    if (!has_one_component(shape))
        return set_flag(s, id, shape);
    /* All selects make the same test of a lone compare, so that one setting of the flag serves. */
    if (!is_branch && !is_absorbed && maker->components == 1 && vec4_is_one_compare(maker->op))
        return set_flag(s, id, (Shape){INTEL_ALL_CHANNELS, 0});
    return test_component(s, id, swizzle_at(shape.components, lowest_bit(shape.mask)));
}

IntelGuard vec4_test(Vec4Selector *s, IrRef condition)
{
    return test(s, condition, plain_shape(1), true);
}

/* ---- Selects ---- */

/* Whether reading it as a float keeps what its users may see. */
static bool is_real(const Vec4Selector *s, IrRef ref)
{
    const IrInstr *def = definition_of(s, ref);
    if (def->op == IR_CONSTANT)
        return !def->constant || bit_field(def->constant, 23, 8) - 1 < 254;
    return def->bits == 32 && def->op >= IR_FNEG && def->op <= IR_FCOS;
}

void vec4_select_select(Vec4Selector *s, const IrInstr *instr)
{
    const IrRef *src = instr->src;
    if (vec4_is_masking(s, instr)) {
        Operand mask = vec4_source(s, src[0], INTEL_UD);
        vec4_finish(s, INTEL_AND, INTEL_UD, mask, vec4_source(s, src[1], INTEL_UD));
        return;
    }
    IntelType type =
        instr->bits == 32 && is_real(s, src[1]) && is_real(s, src[2]) ? INTEL_F : INTEL_UD;
    bool swaps = vec4_lane(s, src[1], 0).storage == IS_CONSTANT;
    Operand a = vec4_source(s, src[1 + swaps], type);
    Operand b = vec4_source(s, src[2 - swaps], type);
    a = is_immediate(a) ? vec4_in_temporary(s, a) : a;
    IntelGuard guard = test(s, src[0], s->shape, false);
    set_guard(vec4_finish(s, INTEL_SEL, type, a, b), swaps ? opposite_guard(guard) : guard);
    LIST_LAST(s->mir->instrs).traits |= MIR_READS_FLAG;
}
