/* Bit fields. Shifts, low masks, extracts, truncations and extensions all pick a run of bits, so
 * any chain of them is followed to its source and built again as one instruction. */
#include "ir/rules/match.h"

enum { MAX_CHAIN = 6 };

/* Bits of a value, which hold them all, and how they extend. */
typedef struct {
    IrRef value;
    unsigned offset, width;
    bool is_signed;
} Field;

/* The field that an instruction's result is; its value is 0 if it is none. */
static inline Field as_field(const Match *m, const IrInstr *def)
{
    IrRef source = def->src[0];
    switch (def->op) {
    case IR_USHR:
    case IR_ISHR:
        if (!ir_is_constant(def->src[1]))
            break;
        return (Field){source, count_of(m, def), def->bits - count_of(m, def), def->op == IR_ISHR};
    case IR_AND:
        if (!ir_is_constant(def->src[1]) || !is_power_of_two(constant_of(m, def) + 1))
            break;
        return (Field){source, 0, lowest_bit(constant_of(m, def) + 1), false};
    case IR_UBFE:
    case IR_IBFE:
        if (!ir_is_constant(def->src[1] & def->src[2]))
            break;
        return (Field){source, count_of(m, def),
                       min_u32(ir_value(m->b, def->src[2]) & 31, 32 - count_of(m, def)),
                       def->op == IR_IBFE};
    case IR_ZEXT:
    case IR_SEXT: return (Field){source, 0, ir_bits(m->b, source), def->op == IR_SEXT};
    case IR_TRUNC: return (Field){source, 0, def->bits, false};
    case IR_HIGH_HALF: return (Field){source, def->bits, def->bits, false};
    default: break;
    }
    return (Field){0};
}

static Field field_of_field(Field outer, Field inner)
{
    Field both = {inner.value, inner.offset + outer.offset, outer.width, outer.is_signed};
    if (outer.offset + outer.width <= inner.width)
        return both;
    if (outer.offset >= inner.width || (inner.is_signed && !outer.is_signed))
        return (Field){0};
    return (Field){both.value, both.offset, inner.width - outer.offset, inner.is_signed};
}

/* A mask such as 0x0f0f0f0f and four `byte2f` beat four extracts and four conversions. So it stands
 * while SPIR-V is read, until those have formed. */
static bool may_serve_conversions(const Match *m, const IrInstr *mask)
{
    uint64_t kept = constant_of(m, mask);
    return m->b->shader->phase == IR_PHASE_READ && kept & (kept + (kept & -kept));
}

/* The same bits, one instruction nearer their source. */
static inline Field step_back(const Match *m, Field field)
{
    const IrInstr *def = producer(m->b, field.value);
    uint64_t wanted = low_mask(field.width) << field.offset;
    if (is_by_constant(def, IR_AND)) {
        uint64_t kept = (constant_of(m, def) & wanted) >> field.offset;
        if (!kept || !is_power_of_two(kept + 1) || may_serve_conversions(m, def))
            return (Field){0};
        return field_of_field(field,
                              (Field){def->src[0], 0, field.offset + lowest_bit(kept + 1), 0});
    }
    if (is_by_constant(def, IR_SHL) && count_of(m, def) <= field.offset)
        return (Field){def->src[0], field.offset - count_of(m, def), field.width, field.is_signed};
    if (def->op == IR_JOIN) {
        unsigned half = def->bits / 2U;
        if (field.offset / half != (field.offset + field.width - 1) / half)
            return (Field){0};
        return (Field){def->src[field.offset / half], field.offset % half, field.width,
                       field.is_signed};
    }
    Field inner = as_field(m, def);
    if (inner.value)
        return field_of_field(field, inner);
    field.value = rule_bypass(m, field.value, wanted);
    return field;
}

/* Stops at a word, or at a narrow value if that passes real work: extending it costs something.
 * A field that must stay `whole` keeps its width, and an offset that is a multiple of it. */
static inline Field trace(const Match *m, Field field, bool whole)
{
    Field best = field;
    for (unsigned steps = 0; steps < MAX_CHAIN && field.width; steps++) {
        IrRef passed = field.value;
        field = step_back(m, field);
        if (!field.value || ir_bits(m->b, field.value) > 32 || (whole && field.width != best.width))
            break;
        if (whole && field.offset % field.width)
            continue;
        const IrInstr *def = producer(m->b, passed);
        if (ir_bits(m->b, field.value) == 32 || !(is_extension(def) || def->op == IR_TRUNC))
            best = field;
    }
    return best;
}

/* The cheapest opcode that gives a field as a word. IR_NOP if the target has none. */
static IrOp cheapest_op(const Match *m, Field field)
{
    uint64_t possible = bounds_of(m, field.value).possible >> field.offset;
    if (!(possible & low_mask(field.width)))
        return IR_CONSTANT;
    bool is_signed = field.is_signed && possible & sign_bit(field.width);
    unsigned above = 32 - field.offset - field.width;
    bool at_top = is_signed
                      ? ir_bits(m->b, field.value) == 32 && rule_sign_bits(m, field.value) > above
                      : !(possible >> field.width);
    if (at_top)
        return !field.offset ? IR_MOV : is_signed ? IR_ISHR : IR_USHR;
    if (!is_signed && !field.offset)
        return IR_AND;
    return !target(m)->has_bit_fields ? IR_NOP : is_signed ? IR_IBFE : IR_UBFE;
}

static IrRef build_field(const Match *m, Field field, IrOp op)
{
    IrBuilder *b = m->b;
    if (op == IR_NOP || op == IR_CONSTANT)
        return op == IR_NOP ? 0 : ir_word(b, 0);
    if (op == IR_IBFE && !field.offset && field.width == ir_bits(b, field.value))
        return ir_convert(b, IR_SEXT, 32, field.value);
    IrRef word = ir_resize(b, field.value, 32, false);
    switch (op) {
    case IR_MOV: return word;
    case IR_AND: return ir_op_constant(b, op, word, low_mask(field.width));
    case IR_USHR:
    case IR_ISHR: return ir_op_constant(b, op, word, field.offset);
    default: return ir_op3(b, op, word, ir_word(b, field.offset), ir_word(b, field.width));
    }
}

/* (x >> A) & mask, (x << A) >> B, (x & mask) >> A, sext(trunc(x >> A))  ->  one extract of x */
IrRef rule_field_chain(const Match *m)
{
    bool has_chain = m->bits == 32 && ir_op_is(m->first->op, IR_IS_ALU);
    Field field = has_chain ? as_field(m, m->instr) : (Field){0};
    if (!field.value)
        return 0;
    field = trace(m, field, false);
    return field.value == m->x ? 0 : build_field(m, field, cheapest_op(m, field));
}

/* (x >> n) & 15  ->  ubfe(x, n, 4)        (x >> n << 4) & 16  ->  ubfe(x, n, 1) << 4
 * The scalar unit would have to pack n and the width first. */
IrRef rule_variable_field(const Match *m)
{
    bool moves = is_by_constant(m->first, IR_SHL) && has_one_use(m->first);
    const IrInstr *shift = moves ? producer(m->b, m->first->src[0]) : m->first;
    unsigned place = moves ? count_of(m, m->first) : 0;
    uint32_t limit = (m->c >> place) + 1;
    if (shift->op != IR_USHR || ir_is_constant(shift->src[1]) || m->bits != 32 ||
        !is_power_of_two(limit) || !has_one_use(shift) || !seems_divergent(m, m->x) ||
        !target(m)->has_bit_fields)
        return 0;
    IrRef width = ir_word(m->b, lowest_bit(limit));
    IrRef field = ir_op3(m->b, IR_UBFE, shift->src[0], shift->src[1], width);
    return moves ? ir_op_constant(m->b, IR_SHL, field, place) : field;
}

/* trunc(x >> 16)  ->  high_half(x)        trunc(x & 0xffff), high_half(x << 16)  ->  trunc(x) */
IrRef rule_select_half(const Match *m)
{
    if (m->bits > 16)
        return 0;
    Field field = trace(m, as_field(m, m->instr), true);
    if (field.value == m->x)
        return 0;
    if (!field.offset)
        return ir_resize(m->b, field.value, m->bits, false);
    bool is_half = field.offset == m->bits && ir_bits(m->b, field.value) == 2 * m->bits;
    return is_half ? ir_op1(m->b, IR_HIGH_HALF, field.value) : 0;
}

/* u2f((x >> 8) & 255)  ->  byte2f(x, 1) */
IrRef rule_byte_to_float(const Match *m)
{
    unsigned from = ir_bits(m->b, m->x);
    if (m->bits != 32 || from > 32 || !target(m)->has_byte_to_float || !seems_divergent(m, m->x) ||
        bounds_of(m, m->x).max > UINT8_MAX)
        return 0;
    Field field = trace(m, (Field){m->x, 0, 8, false}, true);
    if (field.value == m->x)
        return 0;
    IrRef word = ir_resize(m->b, field.value, 32, false);
    return ir_op2(m->b, IR_BYTE2F, word, ir_word(m->b, field.offset / 8));
}

/* ubfe(x, 0, 8)  ->  x & 255        ubfe(x, 24, 8)  ->  x >> 24 */
static IrRef plain_field(const Match *m)
{
    Field field = as_field(m, m->instr);
    IrOp op = field.value ? cheapest_op(m, field) : m->op;
    return op == m->op ? 0 : build_field(m, field, op);
}

/* ubfe(x, n & 31, w & 31)  ->  ubfe(x, n, w) */
static IrRef field_masks(const Match *m)
{
    IrRef offset = rule_bypass(m, m->y, 31);
    IrRef width = rule_bypass(m, m->z, 31);
    return offset || width ? ir_op3(m->b, m->op, m->x, offset ? offset : m->y, width ? width : m->z)
                           : 0;
}

/* ubfe(x & 255, n, 4)  ->  ubfe(x, n, 4), where n is at most 4 */
static IrRef field_source(const Match *m)
{
    uint64_t reach = bounds_of(m, m->y).max + bounds_of(m, m->z).max;
    IrRef source = reach <= 32 ? rule_bypass(m, m->x, low_mask(reach)) : 0;
    return source ? again(m, source, m->y) : 0;
}

IrRef rules_field(const Match *m)
{
    RULE(m, FIELD_CHAIN, rule_field_chain(m));
    RULE(m, PLAIN_FIELD, plain_field(m));
    if (m->by_constant && ir_is_constant(m->z))
        return 0;
    RULE(m, COUNT_MASK, field_masks(m));
    RULE(m, UNUSED_BITS, field_source(m));
    return 0;
}
