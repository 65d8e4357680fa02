/* What a rule is given, what it may ask, and how it builds. rules.h has the contract.
 *
 * In the sketches above the rules, capitals are constants. A constant is the second source of an
 * opcode that commutes.
 */
#ifndef IR_RULES_MATCH_H
#define IR_RULES_MATCH_H

#include "ir/known.h"
#include "ir/shorthand.h"

typedef struct {
    IrBuilder *b;
    const bool *off;
    IrInstr *instr;
    IrOp op;
    unsigned bits;                 /* of the result */
    IrRef x, y, z;                 /* the sources */
    const IrInstr *first, *second; /* the producers of x and y */
    bool by_constant;              /* y is a constant */
    uint64_t c;                    /* and this is its value */
} Match;

/* ---- Tables of rules ---- */

static inline void count_rule(const Match *m, Switch rule)
{
    m->b->shader->switches->fired[rule]++;
}

static inline bool is_on(const Match *m, Switch rule)
{
    return !m->off[rule];
}

/* A row of a table: if the rule is on and `call` gives a value, counts it and returns that. */
#define RULE(m, NAME, call)                                       \
    do {                                                          \
        IrRef replacement = is_on(m, SWITCH_##NAME) ? (call) : 0; \
        if (replacement)                                          \
            return count_rule(m, SWITCH_##NAME), replacement;     \
    } while (0)

/* For `rule(m, producer of one source, other source)`, tried in both orders. */
#define RULE_EITHER_WAY(m, NAME, rule)               \
    do {                                             \
        RULE(m, NAME, rule(m, (m)->first, (m)->y));  \
        RULE(m, NAME, rule(m, (m)->second, (m)->x)); \
    } while (0)

/* A row that stands for a whole table. */
#define RULES(call)                 \
    do {                            \
        IrRef replacement = (call); \
        if (replacement)            \
            return replacement;     \
    } while (0)

/* Each topic's tables. simplify.c says which opcodes they serve. */
typedef IrRef RuleTable(const Match *m);
RuleTable rules_add, rules_subtract, rules_multiply, rules_multiply_high, rules_abs;
RuleTable rules_divide;
RuleTable rules_and, rules_or_xor, rules_not;
RuleTable rules_shift, rules_field;
RuleTable rules_min_max;
RuleTable rules_compare, rules_select;
RuleTable rules_extend, rules_truncate, rules_high_half, rules_join;
RuleTable rules_float_sign, rules_float_add, rules_float_multiply, rules_float_fma;
RuleTable rules_float_less, rules_float_min_max, rules_float_unary, rules_to_float;
RuleTable rules_memory;
RuleTable rules_place, rules_subgroup;
bool rules_pass_over_product(const IrBuilder *b, const IrInstr *instr);

/* Rules that stand in another topic's tables. */
RuleTable rules_binary; /* the table that every integer operation of two sources starts with */
RuleTable rule_no_wrap, rule_split_halves, rule_narrow_sources, rule_field_chain, rule_select_half;
RuleTable rule_clamp_i64_to_i16, rule_saturating_truncation, rule_byte_to_float;
RuleTable rule_merge_moves, rule_test_in_place;
RuleTable rule_scale_sum, rule_variable_field, rule_piece_in_place, rule_reunite, rule_join_logic;
RuleTable rule_zero_product;
IrRef rule_zero_term(const Match *m, const IrInstr *term, IrRef other);
IrRef rule_funnel(const Match *m, const IrInstr *left, IrRef other);
IrRef rule_join_halves(const Match *m, const IrInstr *shift, IrRef other);

/* ---- Questions ---- */

/* The instruction behind a value, or a `nop` for one component of a vector. */
static inline const IrInstr *producer(const IrBuilder *b, IrRef ref)
{
    const IrInstr *def = ir_def(b, ref);
    return def->components == 1 ? def : b->code.instrs.items;
}

/* Whether it is `something op constant`. */
static inline bool is_by_constant(const IrInstr *def, IrOp op)
{
    return def->op == op && ir_is_constant(def->src[1]);
}

static inline uint64_t constant_of(const Match *m, const IrInstr *def)
{
    return ir_value(m->b, def->src[1]);
}

/* Of a shift by a constant. */
static inline unsigned count_of(const Match *m, const IrInstr *shift)
{
    return constant_of(m, shift) & (shift->bits - 1U);
}

/* The source of a binary instruction that is not `ref`, or 0 if neither is. */
static inline IrRef other_source(const IrInstr *def, IrRef ref)
{
    return def->src[0] == ref ? def->src[1] : def->src[1] == ref ? def->src[0] : 0;
}

static inline bool is_negation(const Match *m, const IrInstr *def)
{
    return def->op == IR_ISUB && ir_is_value(m->b, def->src[0], 0);
}

static inline bool is_extension(const IrInstr *def)
{
    return def->op == IR_ZEXT || def->op == IR_SEXT;
}

/* Of a compare: the one that is false exactly where it is true. */
static inline IrOp inverse_compare(IrOp op)
{
    return IR_IEQ + ((op - IR_IEQ) ^ 1);
}

static inline bool has_one_use(const IrInstr *def)
{
    return def->flags & IR_ONE_USE;
}

static inline bool seems_divergent(const Match *m, IrRef ref)
{
    return ir_seems_divergent(m->b, ref);
}

static inline const IrTarget *target(const Match *m)
{
    return m->b->shader->target;
}

static inline bool is_legalised(const Match *m)
{
    return m->b->shader->phase == IR_PHASE_LEGAL;
}

static inline bool may_build_integers(const Match *m, unsigned bits)
{
    return bits == 32 || bits == 1 || !is_legalised(m);
}

static inline uint64_t sign_bit(unsigned bits)
{
    return low_mask(bits - 1) + 1;
}

/* IrKnown, but also of a 64-bit constant or extension. */
typedef struct {
    uint64_t possible, max;
} Bounds;

Bounds rule_wide_bounds(const Match *m, const IrInstr *def);

static inline Bounds bounds_of(const Match *m, IrRef ref)
{
    if (ir_is_constant(ref))
        return (Bounds){ir_value(m->b, ref), ir_value(m->b, ref)};
    const IrInstr *def = &m->b->code.instrs.items[ir_id(ref)];
    if (def->bits == 64)
        return rule_wide_bounds(m, def);
    IrKnown known = ir_known_of(def);
    return (Bounds){known.possible, known.max};
}

static inline bool is_non_negative(const Match *m, IrRef ref)
{
    return bounds_of(m, ref).max < sign_bit(ir_bits(m->b, ref));
}

/* How many of the highest bits surely equal the sign bit, itself included. */
unsigned rule_sign_bits(const Match *m, IrRef ref);

/* The source of `ref` that has the same `wanted` bits as `ref`, or 0. */
IrRef rule_bypass(const Match *m, IrRef ref, uint64_t wanted);

/* Whether one has exactly the bits that the other lacks. */
bool rule_are_inverse(const Match *m, IrRef x, IrRef y);

/* Whether the sign of a zero result of this size is free. */
static inline bool zero_may_change_sign(const Match *m, unsigned bits)
{
    return !(m->instr->flags & IR_EXACT) && !(m->b->shader->float_mode.preserve_signed_zero & bits);
}

/* ---- Building ---- */

/* Of the result's size. */
static inline IrRef constant(const Match *m, uint64_t value)
{
    return ir_constant(m->b, m->bits, value);
}

/* The matched operation on other sources. */
static inline IrRef again(const Match *m, IrRef x, IrRef y)
{
    return ir_op(m->b, m->op, m->bits, x, y, m->z);
}

#endif
