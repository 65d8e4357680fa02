/* Turns a case into its near misses, where a rule with a missing condition goes wrong. Floats and
 * integers are kept apart, since integer operations would see the bits of a NaN. */
#include "check.h"

static unsigned random_below(unsigned limit)
{
    return random_bits() % limit;
}

static bool has_floats(const Expression *expression)
{
    for (unsigned i = 0; i < expression->count; i++)
        if (ir_op_is(expression->terms[i].op, IR_IS_FLOAT) || gives_float(expression->terms[i].op))
            return true;
    return false;
}

static bool are_alike(IrOp a, IrOp b)
{
    unsigned kind = IR_IS_ALU | IR_IS_FLOAT;
    return !strcmp(ir_ops[a].sources, ir_ops[b].sources) && ir_ops[a].result == ir_ops[b].result &&
           (ir_ops[a].properties & kind) == (ir_ops[b].properties & kind) &&
           gives_float(a) == gives_float(b);
}

/* Neighbours in the table are the likeliest to be confused. */
static void change_op(Term *term)
{
    IrOp op;
    do
        op = random_below(2) ? random_below(IR_OP_COUNT)
                             : (term->op + random_below(5) - 2) % IR_OP_COUNT;
    while (!are_alike(op, term->op));
    term->op = op;
    term->flags &= ~IR_NO_WRAP;
}

static void change_constant(Term *term, const Term *other, bool floats)
{
    static const double factors[] = {-1, 0, 0.5, 2, 3, 1e-30, 1e30};
    if (term->is_real && random_below(2)) {
        term->real *= factors[random_below(COUNT_OF(factors))];
        return;
    }
    switch (random_below(6)) {
    case 0: term->integer += random_below(2) ? 1 : -1; break;
    case 1: term->integer ^= 1ULL << random_below(8 << random_below(4)); break;
    case 2: term->integer = random_below(2) ? other->integer : ~other->integer; break;
    default: term->integer = random_value(8 << random_below(4), floats); break;
    }
    term->is_real = false;
}

/* Puts the whole of another case in the place of a term. */
static void graft(Expression *expression, Term *place, const Expression *donor)
{
    unsigned first = expression->count;
    if (first + donor->count > MAX_TERMS || has_floats(expression) || has_floats(donor))
        return;
    for (unsigned i = 0; i < donor->count; i++) {
        Term *term = &expression->terms[expression->count++];
        *term = donor->terms[i];
        for (unsigned k = 0; k < source_count(term); k++)
            term->sources[k] += first;
    }
    *place = expression->terms[first];
}

static void change_variable(Expression *expression, Term *term, const Expression *donor)
{
    unsigned bits = 8 << random_below(3);
    switch (random_below(6)) {
    case 0: term->variable = random_below(FIRST_BOOLEAN); break;
    case 1: expression->possible[term->variable] = random_value(bits, false); break;
    case 2: expression->max[term->variable] = random_value(bits, false); break;
    case 3: *term = (Term){.op = IR_CONSTANT, .integer = random_value(bits, false)}; break;
    default: graft(expression, term, donor); break;
    }
}

/* A pattern may need its equal constants to stay equal. */
static void change_constants(Expression *expression, Term *term, const Term *other)
{
    Term old = *term;
    if (random_below(8))
        change_constant(term, other, has_floats(expression));
    else
        *term = (Term){.op = IR_PHI, .variable = random_below(FIRST_BOOLEAN)};
    for (unsigned i = random_below(2) ? 0 : MAX_TERMS; i < expression->count; i++) {
        Term *twin = &expression->terms[i];
        if (twin->op == IR_CONSTANT && twin->integer == old.integer && twin->real == old.real)
            *twin = *term;
    }
}

void mutate(Expression *expression, const Expression *donor)
{
    do {
        Term *term = &expression->terms[random_below(expression->count)];
        const Term *other = &expression->terms[random_below(expression->count)];
        unsigned choice = random_below(6);
        if (term->op == IR_CONSTANT) {
            change_constants(expression, term, other);
        } else if (term->op == IR_PHI) {
            change_variable(expression, term, donor);
        } else if (choice == 0 && term->bits && term->op != IR_LOAD) {
            term->bits = 8 << random_below(4);
        } else if (choice == 1 && source_count(term) > 1) {
            unsigned *pair = &term->sources[source_count(term) == 3 && term->op == IR_SELECT];
            unsigned first = pair[0];
            pair[0] = pair[1];
            pair[1] = first;
        } else if (ir_op_is(term->op, IR_IS_ALU)) {
            change_op(term);
        }
    } while (random_below(2));
}

void mutate_setting(Setting *setting)
{
    if (random_below(2))
        setting->bits = 8 << random_below(4);
    if (!random_below(3))
        setting->phase = random_below(2) ? IR_PHASE_LEGAL : IR_PHASE_READ;
    setting->float_mode.preserve_signed_zero = random_below(2) ? 0 : ALL_SIZES;
    setting->float_mode.flush_denormals = random_below(4) ? 0 : ALL_SIZES;
    setting->float_mode.round_toward_zero = random_below(4) ? 0 : ALL_SIZES;
    setting->workgroup_size[random_below(3)] = 1 + random_below(40);
    setting->target.has_bit_fields = random_below(8);
    for (unsigned count = random_below(4) ? 0 : SWITCH_COUNT / 4; count; count--)
        setting->switches.off[1 + random_below(SWITCH_COUNT - 1)] = true;
}

Expression expression_of_op(IrOp op)
{
    Expression expression;
    parse_expression("iadd(x, y)", &expression);
    bool is_conversion = ir_ops[op].result == 'n' && ir_ops[op].sources[0] == 'a';
    expression.terms[0] = (Term){.op = op, .bits = is_conversion ? 32 : 0, .sources = {1, 2, 3}};
    expression.terms[3] = (Term){.op = IR_PHI, .variable = 2};
    expression.count = 1 + ir_ops[op].source_count;
    return expression;
}
