/* Compares, tests and selects.
 *
 * A test stands right before the instruction that reads its flag, and `cmod` later moves it onto
 * whatever could have set that flag. So a compare's flag is remembered, and its tests use the same.
 */
#include "intel/select/selector.h"

typedef struct {
    Operand sides[2];
    IntelCondition condition;
    bool inverted; /* the hardware has only the opposite one */
} Comparison;

unsigned xe_take_flag(Selector *s)
{
    unsigned flag = s->next_flag;
    s->next_flag = (flag + (s->width == 32 ? 2 : 1)) % s->flag_count;
    s->flag_owners[flag] = 0;
    return flag;
}

static unsigned take_flag_for(Selector *s, IrId id)
{
    unsigned flag = xe_take_flag(s);
    s->flag_owners[flag] = id;
    s->values[id].flag = flag + 1;
    return flag;
}

static bool is_in_flag(const Selector *s, IrId id)
{
    unsigned flag = s->values[id].flag;
    return flag && s->flag_owners[flag - 1] == id && id > s->run_start;
}

/* ---- Compares ---- */

/* The hardware has no ordered inequality, but for one with zero there is 0 < |x|. */
static bool is_one_compare(const Selector *s, const IrInstr *instr)
{
    if (instr->op == IR_FNE || instr->op == IR_FEQU)
        return ir_is_constant(instr->src[1]) && !constant_value(s, instr->src[1]);
    return instr->op >= IR_IEQ && instr->op <= IR_FLTU;
}

static Comparison comparison_of(Selector *s, const IrInstr *instr)
{
    static const uint8_t conditions[] = {INTEL_EQ, INTEL_NE, INTEL_LT, INTEL_GE, INTEL_LT,
                                         INTEL_GE, INTEL_EQ, INTEL_NE, INTEL_LT, INTEL_LT,
                                         INTEL_LT, INTEL_LT, INTEL_GE, INTEL_GE};
    IrOp op = instr->op;
    Comparison c = {.condition = conditions[op - IR_IEQ],
                    .inverted = op == IR_FEQU || op == IR_FGEU || op == IR_FLTU};
    if (op >= IR_FEQ)
        xe_float_type(s, definition(s, instr->src[0])->bits);
    for (unsigned i = 0; i < 2; i++)
        c.sides[i] = op >= IR_FEQ
                         ? xe_get_float(s, instr->src[i])
                         : xe_get_integer(s, instr->src[i], op >= IR_ULT ? INTEL_UD : INTEL_D);
    if ((op == IR_FNE || op == IR_FEQU) && is_one_compare(s, instr)) {
        c.sides[0] = xe_in_register(s, c.sides[0]);
        c.sides[0].absolute = true;
        c.sides[0].negate = false;
        c.condition = INTEL_GT;
    }
    xe_make_comparable(s, c.sides, &c.condition);
    return c;
}

static IntelType result_type(const Comparison *c)
{
    IntelType type = c->sides[0].type;
    return type_size(type) == 4 || type == INTEL_HF ? type : c->sides[1].type;
}

static Operand write_comparison(Selector *s, const Comparison *c, unsigned flag)
{
    xe_begin(s, MIR_WRITES_FLAG);
    MirFile file = xe_file_for(s, c->sides[0], c->sides[1], no_operand());
    Operand result = xe_define(s, file, 1, 0, result_type(c));
    IntelInstr *compare =
        &xe_add(s, INTEL_CMP, result, c->sides[0], c->sides[1], no_operand())->instr;
    compare->condition = c->condition;
    compare->flag = flag;
    /* Of halves, it writes a word. */
    return result.type == INTEL_HF ? xe_alu1(s, INTEL_MOV, INTEL_D, retyped(result, INTEL_W))
                                   : result;
}

Operand xe_compare(Selector *s, IntelCondition condition, Operand a, Operand b)
{
    Comparison c = {{a, b}, condition, false};
    xe_make_comparable(s, c.sides, &c.condition);
    return write_comparison(s, &c, xe_take_flag(s));
}

void xe_select_compare(Selector *s, const IrInstr *instr)
{
    Comparison c = comparison_of(s, instr);
    Operand result = retyped(write_comparison(s, &c, take_flag_for(s, s->id)), INTEL_UD);
    if (!is_one_compare(s, instr)) {
        c.condition = mirrored(c.condition);
        Operand other = retyped(write_comparison(s, &c, take_flag_for(s, s->id)), INTEL_UD);
        result = xe_alu2(s, INTEL_OR, INTEL_UD, result, other);
    }
    if (c.inverted)
        xe_set_view(s, negated(result));
    else
        xe_set(s, result);
}

/* ---- Tests ---- */

/* A test for all channels, or for one with no mask. With `among`, it changes only their bits. */
typedef struct {
    bool is_single;
    IntelGuard among;
} Reach;

static void write_test(Selector *s, IntelOpcode opcode, const Comparison *c, unsigned flag,
                       Reach reach)
{
    xe_begin(s, MIR_WRITES_FLAG | (reach.among.control ? MIR_READS_FLAG : 0));
    IntelType type = opcode == INTEL_CMP ? result_type(c) : c->sides[0].type;
    IntelTemplate *test =
        xe_add(s, opcode, discarded(type), c->sides[0], c->sides[1], no_operand());
    if (reach.is_single)
        xe_once(test, 1, 0)->no_mask = true;
    set_guard(&test->instr, reach.among);
    test->instr.condition = c->condition;
    test->instr.flag = flag;
}

static Comparison against_zero(Selector *s, IrRef ref)
{
    Operand view = xe_get_bits(s, ref);
    bool inverted = view.negate;
    view.negate = false;
    return (Comparison){{retyped(xe_in_register(s, view), INTEL_D)}, INTEL_NE, inverted};
}

/* Turns a comparison into the opposite one, where the hardware has that. */
static bool flip(Comparison *c)
{
    if (c->condition > INTEL_NE && intel_types[c->sides[0].type].is_float)
        return false;
    c->condition = c->condition <= INTEL_NE ? INTEL_EQ + INTEL_NE - c->condition
                                            : INTEL_GT + INTEL_LE - c->condition;
    c->inverted ^= true;
    return true;
}

static const IrInstr *nearby_compare(const Selector *s, IrRef ref)
{
    const IrInstr *def = &s->instrs[ir_id(ref)];
    return ir_id(ref) > s->run_start && is_one_compare(s, def) ? def : NULL;
}

/* A predicated test leaves the other channels' bits, which makes an `and` or an `or` of two. */
static IntelGuard chain(Selector *s, IntelGuard first, IrRef second, bool is_and, bool is_single)
{
    Reach reach = {is_single, is_and ? first : opposite_guard(first)};
    const IrInstr *compare = nearby_compare(s, second);
    Comparison c = compare ? comparison_of(s, compare) : against_zero(s, second);
    if (c.inverted != first.inverted && !flip(&c)) {
        compare = NULL;
        c = against_zero(s, second);
        if (c.inverted != first.inverted)
            flip(&c);
    }
    write_test(s, compare ? INTEL_CMP : INTEL_MOV, &c, first.flag, reach);
    s->flag_owners[first.flag] = 0;
    return first;
}

static bool is_chained(const Selector *s, IrRef ref)
{
    return s->uses[ir_id(ref)] == 1 && nearby_compare(s, ref);
}

static IntelGuard test(Selector *s, IrRef ref, bool is_single, unsigned depth)
{
    IrId id = ir_id(ref);
    const IrInstr *def = &s->instrs[id];
    if (depth && made_by(s, ref, IR_NOT))
        return opposite_guard(test(s, def->src[0], is_single, depth - 1));
    if (depth && (only_use_of(s, ref, IR_AND) || only_use_of(s, ref, IR_OR))) {
        unsigned last = is_chained(s, def->src[1]);
        if (is_chained(s, def->src[last]))
            return chain(s, test(s, def->src[!last], is_single, depth - 1), def->src[last],
                         def->op == IR_AND, is_single);
    }

    /* A compare is made again where no test of its result could be moved onto it. */
    const IrInstr *compare = nearby_compare(s, ref);
    bool is_held = is_in_flag(s, id);
    bool repeats =
        compare && (is_per_channel(xe_get(s, ref)) == is_single ||
                    definition(s, def->src[0])->bits == 16 || (!is_held && s->uses[id] == 1));
    Comparison c = repeats ? comparison_of(s, compare) : against_zero(s, ref);
    unsigned flag = is_held ? s->values[id].flag - 1U : take_flag_for(s, id);
    write_test(s, repeats ? INTEL_CMP : INTEL_MOV, &c, flag, (Reach){.is_single = is_single});
    return (IntelGuard){INTEL_PER_CHANNEL, flag, c.inverted};
}

enum { DEEPEST_TEST = 8 };

IntelGuard xe_test(Selector *s, IrRef condition)
{
    return test(s, condition, false, DEEPEST_TEST);
}

void xe_test_or(Selector *s, IntelGuard guard, IrRef condition)
{
    chain(s, guard, condition, false, false);
}

/* ---- Selects ---- */

static bool is_value(Operand operand, uint32_t bits)
{
    return is_immediate(operand) && operand.immediate == bits;
}

/* A boolean is already a mask, and its negation is 1. */
static bool select_by_arithmetic(Selector *s, const IrRef *src)
{
    Operand yes = xe_get(s, src[1]);
    Operand no = xe_get(s, src[2]);
    bool inverts = is_value(yes, 0);
    Operand kept = inverts ? no : yes;
    if ((!inverts && !is_value(no, 0)) || ir_is_constant(src[0]) ||
        (!is_immediate(kept) && is_chained(s, src[0])))
        return false;
    Operand mask = xe_get_bits(s, src[0]);
    mask.negate ^= inverts;
    if (is_value(kept, 1) && !mask.negate)
        xe_set_view(s, negated(retyped(mask, INTEL_D)));
    else if (is_value(kept, UINT32_MAX))
        xe_set_view(s, mask);
    else
        xe_set(s, xe_alu2(s, INTEL_AND, INTEL_UD, mask, xe_get_bits(s, src[1 + inverts])));
    return true;
}

/* A select of floats can take their signs with it. */
static void get_arms(Selector *s, const IrInstr *instr, Operand arms[2])
{
    bool has_signs = false;
    for (unsigned i = 0; i < 2 && instr->bits >= 16; i++)
        has_signs |= is_modified(arms[i] = xe_get_float(s, instr->src[1 + i]));
    if (has_signs)
        xe_float_type(s, instr->bits);
    for (unsigned i = 0; i < 2 && !has_signs; i++)
        arms[i] = xe_get(s, instr->src[1 + i]);
}

void xe_select_select(Selector *s, const IrInstr *instr)
{
    if (select_by_arithmetic(s, instr->src))
        return;
    Operand arms[2];
    get_arms(s, instr, arms);
    bool swaps = is_immediate(arms[0]);
    Operand first = xe_in_register(s, arms[swaps]);
    MirFile file = xe_file_for(s, arms[0], arms[1], xe_get(s, instr->src[0]));
    IntelGuard guard = test(s, instr->src[0], file == MIR_SCALAR, DEEPEST_TEST);
    xe_begin(s, MIR_READS_FLAG);
    Operand result = xe_define(s, file, 1, 0, first.type);
    set_guard(&xe_add(s, INTEL_SEL, result, first, arms[!swaps], no_operand())->instr,
              swaps ? opposite_guard(guard) : guard);
    xe_set(s, result);
}
