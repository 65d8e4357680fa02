/* Conditional-modifier propagation: lets an instruction set the flag that a test of its result
 * would, and drops the test.
 *
 *     add      x, a, b                      add.lt.f0  x, a, b
 *     cmp.lt.f0  null, x, 0          =>
 *     (f0) sel  y, c, d                     (f0) sel   y, c, d
 *
 * It runs on SSA form, so no operand changes between the two. Each block is walked backward: a
 * compare whose result was only tested is by then a test itself.
 *
 * In Align16 each channel has its own bit of the flag, and the earlier instruction must set every
 * bit that the test would, from the same number.
 */
#include "intel/align16.h"

enum { REACH = 64 }; /* how far back a test looks, in bundles */

typedef struct {
    IntelProgram *program;
    Mir *mir;
    MirInstr *bundle;
    const IntelTemplate *template;
    const IntelInstr *instr;
    MirTemp tested;    /* that has the first source's channels, at the bundle at hand */
    bool flag_is_read; /* between it and the bundle at hand */
} Test;

/* ---- Reading instructions ---- */

static IntelTemplate *only_template(const IntelProgram *program, const MirInstr *bundle)
{
    return intel_template_count(bundle) == 1 ? intel_templates(program, bundle) : NULL;
}

static bool sets_flag(const IntelInstr *instr)
{
    return instr->condition && instr->opcode != INTEL_SEL && instr->opcode != INTEL_CSEL;
}

/* A dword of f0 or f1 covers two flags. */
static bool names_flag(const IntelOperand *operand, unsigned flag)
{
    return intel_is_arf(operand, INTEL_FLAG) && operand->number % 2 == flag / 2 &&
           (type_size(operand->type) == 4 || operand->offset / 2U == flag % 2);
}

/* MIR_READS_FLAG and MIR_WRITES_FLAG, for one flag alone. */
static unsigned uses_of_flag(const IntelProgram *program, const MirInstr *bundle, unsigned flag)
{
    unsigned uses = 0;
    const IntelTemplate *templates = intel_templates(program, bundle);
    for (uint32_t i = 0;
         bundle->traits & (MIR_READS_FLAG | MIR_WRITES_FLAG) && i < intel_template_count(bundle);
         i++) {
        const IntelInstr *instr = &templates[i].instr;
        if ((sets_flag(instr) && instr->flag == flag) || names_flag(&instr->dst, flag))
            uses |= MIR_WRITES_FLAG;
        if ((instr->predicate && instr->flag == flag) || names_flag(instr->src, flag) ||
            names_flag(instr->src + 1, flag))
            uses |= MIR_READS_FLAG;
    }
    return uses;
}

static bool is_float(IntelOperand operand)
{
    return intel_types[operand.type].is_float;
}

static bool is_zero(IntelOperand operand)
{
    return is_immediate(operand) && !operand.immediate;
}

static bool is_equality(IntelCondition condition)
{
    return condition == INTEL_EQ || condition == INTEL_NE;
}

/* Staging registers are no part of SSA form. */
static bool is_steady(const Test *t, IntelOperand operand)
{
    return operand.file == INTEL_GRF ? operand.number < t->program->lasting_registers
                                     : operand.file != INTEL_INDIRECT &&
                                           (operand.file != INTEL_ARF || !is_given(operand));
}

static bool are_alike(IntelOperand a, IntelOperand b, IntelCondition condition)
{
    return a.type == b.type || (is_equality(condition) && !is_float(a) && !is_float(b) &&
                                type_size(a.type) == 4 && type_size(b.type) == 4);
}

/* Whether two swizzles agree in the channels that the test sets. It sets none in Align1. */
static bool swizzles_agree(const Test *t, unsigned a, unsigned b)
{
    for (unsigned left = t->instr->dst.write_mask; left; left &= left - 1)
        if (swizzle_at(a ^ b, lowest_bit(left)))
            return false;
    return true;
}

static unsigned channels_read(const IntelInstr *test)
{
    unsigned read = 0;
    for (unsigned left = test->dst.write_mask; left; left &= left - 1)
        read |= 1U << swizzle_at(test->src->swizzle, lowest_bit(left));
    return read;
}

/* Whether two operands give the same number, as far as a condition can tell. */
static bool are_same(const Test *t, IntelOperand a, IntelOperand b, IntelCondition condition)
{
    if (!are_alike(a, b, condition) || !swizzles_agree(t, a.swizzle, b.swizzle))
        return false;
    b.type = a.type;
    b.swizzle = a.swizzle;
    b.number = is_temporary(b) ? a.number : b.number;
    return !memcmp(&a, &b, sizeof a);
}

/* ---- The rules. Each gives the condition that the earlier instruction needs, or none ---- */

static bool tests_against_zero(const IntelInstr *test)
{
    return test->opcode == INTEL_MOV || (test->opcode == INTEL_CMP && is_zero(test->src[1]));
}

static bool reads_result(const Test *t, const IntelInstr *maker)
{
    IntelOperand source = t->instr->src[0];
    return is_temporary(source) && maker->dst.file == source.file &&
           maker->dst.immediate == t->tested && !source.offset &&
           (maker->align16 || !source.width) && !maker->dst.offset && !source.absolute;
}

static bool tests_result(const Test *t, const IntelInstr *maker)
{
    return reads_result(t, maker) && swizzles_agree(t, t->instr->src->swizzle, INTEL_XYZW);
}

/* A compare leaves all ones where its flag is set. */
static bool tests_boolean(const Test *t, const IntelInstr *compare)
{
    const IntelInstr *test = t->instr;
    bool is_low_bit = test->opcode == INTEL_AND && is_immediate(test->src[1]) &&
                      test->src[1].immediate == 1 && !test->src->negate;
    return compare->opcode == INTEL_CMP && test->condition == INTEL_NE && !is_float(test->src[0]) &&
           type_size(test->src->type) == type_size(compare->dst.type) &&
           (is_low_bit || tests_against_zero(test));
}

static IntelCondition test_of_compare(const Test *t, const IntelInstr *compare)
{
    return tests_boolean(t, compare) && tests_result(t, compare) ? compare->condition
                                                                 : INTEL_NO_CONDITION;
}

/* The flags of an integer product are undefined, and those of a conversion may come before it. */
static bool can_take_condition(const IntelInstr *instr)
{
    bool multiplies =
        instr->opcode == INTEL_MUL || instr->opcode == INTEL_MAD || instr->opcode == INTEL_DP4A;
    if (instr->opcode >= INTEL_OPCODE_COUNT || !intel_is_alu(instr) ||
        intel_has_trait(instr, INTEL_FLAGLESS | INTEL_UNORDERED) || instr->opcode == INTEL_CMP ||
        instr->opcode == INTEL_SEL || instr->opcode == INTEL_CSEL || instr->saturate ||
        (multiplies && !is_float(instr->dst)))
        return false;
    for (unsigned i = 0; i < intel_source_count(instr); i++) {
        IntelOperand source = instr->src[i];
        bool converts = is_float(source) || is_float(instr->dst)
                            ? source.type != instr->dst.type
                            : type_size(source.type) > type_size(instr->dst.type);
        if (converts || (source.negate && !intel_types[source.type].is_signed &&
                         !is_float(source) && !intel_inverts(instr)))
            return false;
    }
    return true;
}

/* The negation of the least integer is itself. */
static IntelCondition test_of_result(const Test *t, const IntelInstr *maker)
{
    const IntelInstr *test = t->instr;
    IntelOperand source = test->src[0];
    if (!tests_against_zero(test) || !tests_result(t, maker) ||
        !are_alike(source, maker->dst, test->condition) || !can_take_condition(maker) ||
        (source.negate && !is_float(source) && !is_equality(test->condition)))
        return INTEL_NO_CONDITION;
    return source.negate ? mirrored(test->condition) : test->condition;
}

/* Integers wrap. Equal infinities differ by NaN, and a tiny difference may be flushed: neither can
 * happen beside a constant of moderate size. */
static bool difference_tells(const Test *t, IntelCondition condition)
{
    enum { LEAST_EXPONENT = 25, INFINITE = 255 };
    IntelOperand b = t->instr->src[1];
    if (!is_float(b))
        return is_equality(condition);
    unsigned exponent = bit_field(b.immediate, 23, 8);
    if (b.type == INTEL_F && is_immediate(b) && exponent >= LEAST_EXPONENT && exponent < INFINITE)
        return true;
    return (condition == INTEL_LT || condition == INTEL_GT) &&
           t->program->control_bits &
               (b.type == INTEL_F ? INTEL_KEEP_FLOAT_DENORMALS : INTEL_KEEP_HALF_DENORMALS);
}

static IntelCondition compare_by_add(const Test *t, const IntelInstr *add)
{
    const IntelInstr *test = t->instr;
    IntelCondition condition = test->condition;
    if (add->opcode != INTEL_ADD || test->opcode != INTEL_CMP || is_zero(test->src[1]) ||
        add->dst.offset || !are_alike(add->dst, test->src[0], condition))
        return INTEL_NO_CONDITION;
    IntelOperand a = test->src[0];
    IntelOperand b = test->src[1];
    for (unsigned i = 0; i < 2; i++) {
        IntelOperand x = add->src[i];
        IntelOperand y = add->src[!i];
        bool is_forward = are_same(t, x, a, condition) && are_same(t, y, negated(b), condition);
        if ((is_forward ||
             (are_same(t, x, negated(a), condition) && are_same(t, y, b, condition))) &&
            can_take_condition(add) && difference_tells(t, condition))
            return is_forward ? condition : mirrored(condition);
    }
    return INTEL_NO_CONDITION;
}

static IntelCondition repeated_test(const Test *t, const IntelInstr *earlier)
{
    const IntelInstr *test = t->instr;
    bool repeats = earlier->opcode == test->opcode && earlier->condition == test->condition &&
                   !earlier->saturate && are_same(t, earlier->src[0], test->src[0], INTEL_LT) &&
                   are_same(t, earlier->src[1], test->src[1], INTEL_LT);
    return repeats ? earlier->condition : INTEL_NO_CONDITION;
}

static const struct {
    Switch name;
    IntelCondition (*apply)(const Test *t, const IntelInstr *earlier);
} rules[] = {
    {SWITCH_TEST_OF_COMPARE, test_of_compare},
    {SWITCH_TEST_OF_RESULT, test_of_result},
    {SWITCH_COMPARE_BY_ADD, compare_by_add},
    {SWITCH_REPEATED_TEST, repeated_test},
};

/* ---- The walk ---- */

/* The flag is now live from `earlier` on, whichever others are set in between. Machine IR knows of
 * one flag, so a write that another flag outlives counts as a read too: `earlier` may be one. */
static void drop_test(const Test *t, MirInstr *earlier)
{
    const MirInstr *next = earlier + 1;
    while (!(next->traits & (MIR_READS_FLAG | MIR_WRITES_FLAG)))
        next++;
    earlier->traits |= next->traits & MIR_READS_FLAG;
    const MirOperand *operands = mir_operands(t->mir, t->bundle);
    for (unsigned i = t->bundle->def_count; i < t->bundle->operand_count; i++)
        t->mir->temps.items[operands[i].value].uses--;
    *t->bundle = (MirInstr){0};
    earlier->traits |= MIR_WRITES_FLAG;
    for (MirInstr *between = earlier + 1; between < t->bundle; between++)
        between->traits |= between->traits & MIR_WRITES_FLAG ? MIR_READS_FLAG : 0;
}

static bool has_same_channels(const IntelTemplate *a, const IntelTemplate *b)
{
    return a->piece == b->piece && a->instr.size == b->instr.size &&
           a->instr.first_channel == b->instr.first_channel && a->instr.no_mask == b->instr.no_mask;
}

/* Has each channel that the test sets compare what the channel that it reads did. */
static void take_channels(IntelInstr *compare, const IntelInstr *test, unsigned kept)
{
    for (IntelOperand *source = compare->src; source < compare->src + 2; source++) {
        unsigned old = source->swizzle;
        for (unsigned left = test->dst.write_mask; left && !is_immediate(*source); left &= left - 1)
            source->swizzle =
                with_swizzle_at(source->swizzle, lowest_bit(left),
                                swizzle_at(old, swizzle_at(test->src->swizzle, lowest_bit(left))));
    }
    compare->dst.write_mask = test->dst.write_mask | kept;
}

/* The compare goes to staging, and a move gives its old destination the one channel that it had. */
static void add_restoring_move(const Test *t, MirInstr *bundle, IntelOperand old)
{
    IntelProgram *program = t->program;
    IntelTemplate compare = *intel_templates(program, bundle);
    IntelOperand staged = vec4_register(program->payload_registers, INTEL_UD);
    compare.instr.dst = masked(retyped(staged, old.type), compare.instr.dst.write_mask);
    staged.swizzle = replicated(lowest_bit(compare.instr.dst.write_mask));
    bundle->fields = (IntelBundle){.first = program->templates.count, .count = 2}.all;
    *LIST_ADD(program->context, program->templates) = compare;
    *LIST_ADD(program->context, program->templates) =
        (IntelTemplate){vec4_instr(INTEL_MOV, retyped(old, INTEL_UD), staged, no_operand()), 0};
}

/* A compare whose result is tested in other channels is made in those. If it has one channel and
 * other readers, it keeps that one as well, unless other values share its register. */
static bool retarget(const Test *t, MirInstr *bundle, IntelInstr *compare)
{
    if (!compare->align16 || t->mir->switches->off[SWITCH_RETARGET] || t->flag_is_read ||
        !tests_boolean(t, compare) || !reads_result(t, compare) ||
        compare->flag != t->instr->flag || channels_read(t->instr) & ~compare->dst.write_mask)
        return false;
    IntelOperand old = compare->dst;
    bool shares =
        mir_operands(t->mir, bundle)->flags & MIR_TIED || t->tested != t->instr->src->immediate;
    bool is_read = shares || t->mir->temps.items[t->tested].uses > 1;
    if (compare->src[1].type == INTEL_VF || (is_read && !is_power_of_two(old.write_mask)))
        return false;
    take_channels(compare, t->instr, is_read && !shares ? old.write_mask : 0);
    t->mir->switches->fired[SWITCH_RETARGET]++;
    drop_test(t, bundle);
    if (shares)
        add_restoring_move(t, bundle, old);
    return true;
}

static bool merge_into(const Test *t, MirInstr *bundle)
{
    IntelTemplate *template = only_template(t->program, bundle);
    if (!template || template->instr.predicate || !has_same_channels(template, t->template))
        return false;
    IntelInstr *earlier = &template->instr;
    bool has_channels = !(t->instr->dst.write_mask & ~earlier->dst.write_mask);
    for (size_t i = 0; has_channels && i < COUNT_OF(rules); i++) {
        IntelCondition condition =
            t->mir->switches->off[rules[i].name] ? 0 : rules[i].apply(t, earlier);
        bool is_set = earlier->condition == condition && earlier->flag == t->instr->flag;
        if (!condition || (!is_set && (earlier->condition || t->flag_is_read)))
            continue;
        earlier->condition = condition;
        earlier->flag = t->instr->flag;
        t->mir->switches->fired[rules[i].name]++;
        drop_test(t, bundle);
        return true;
    }
    return (!has_channels || !tests_result(t, earlier)) && retarget(t, bundle, earlier);
}

/* A write to the register's other channels leaves those that are tested as
 * its tied use had them. */
static void look_through_write(Test *t, const MirInstr *bundle)
{
    const MirOperand *def = mir_operands(t->mir, bundle);
    if (!t->instr->align16 || !bundle->def_count || def->value != t->tested ||
        !(def->flags & MIR_TIED))
        return;
    const IntelInstr *last =
        &intel_templates(t->program, bundle)[intel_template_count(bundle) - 1].instr;
    if (!(last->dst.write_mask & channels_read(t->instr)))
        t->tested = def[1].value;
}

static void propagate(Test *t, MirInstr *first)
{
    for (MirInstr *bundle = t->bundle; bundle-- > first && t->bundle - bundle <= REACH;) {
        if (merge_into(t, bundle))
            return;
        unsigned uses = uses_of_flag(t->program, bundle, t->instr->flag);
        if (uses & MIR_WRITES_FLAG)
            return;
        t->flag_is_read |= uses;
        look_through_write(t, bundle);
    }
}

/* With three sources, the hardware needs a destination. */
static void discard_unused_result(Mir *mir, MirInstr *bundle, IntelInstr *instr)
{
    MirOperand *def = mir_operands(mir, bundle);
    if (bundle->def_count != 1 || mir->temps.items[def->value].uses || def->flags & MIR_TIED ||
        intel_format(instr) == INTEL_FORMAT_TERNARY)
        return;
    def->kind = MIR_RAW;
    instr->dst = instr->align16 ? nowhere(instr->dst.type, instr->dst.write_mask)
                                : discarded(instr->dst.type);
    instr->switches_thread = instr->align16 && instr->opcode == INTEL_CMP; /* Haswell demands it */
}

void intel_propagate_conditions(IntelProgram *program)
{
    Mir *mir = &program->mir;
    if (mir->switches->off[SWITCH_CMOD])
        return;
    for (const MirBlock *block = mir->blocks.items; block <= &LIST_LAST(mir->blocks); block++) {
        MirInstr *first = mir->instrs.items + block->first;
        for (MirInstr *bundle = mir->instrs.items + block->end; bundle-- > first;) {
            IntelTemplate *template =
                bundle->traits & MIR_WRITES_FLAG ? only_template(program, bundle) : NULL;
            if (!template || !sets_flag(&template->instr))
                continue;
            IntelInstr *instr = &template->instr;
            discard_unused_result(mir, bundle, instr);
            Test test = {program, mir, bundle, template, instr, instr->src->immediate, false};
            if (intel_is_arf(&instr->dst, INTEL_NULL) && !instr->predicate &&
                is_steady(&test, instr->src[0]) && is_steady(&test, instr->src[1]))
                propagate(&test, first);
        }
    }
}
