/* Bounds each result from the bounds of its sources. Nothing here trusts an instruction's flags,
 * which value numbering may weaken later, nor a result that opcodes.def calls undefined. */
#include "ir/known.h"

static const IrKnown NOTHING = {UINT32_MAX, UINT32_MAX};

/* Ones from the highest set bit down. */
static inline uint32_t smear(uint32_t value)
{
    return (uint32_t)(UINT64_MAX >> (63 - highest_bit(2 * (uint64_t)value + 1)) >> 1);
}

/* A maximum beyond 32 bits means that the value may have wrapped. */
static inline IrKnown bounded(uint32_t possible, uint64_t max)
{
    return (IrKnown){possible, max > UINT32_MAX ? UINT32_MAX : (uint32_t)max};
}

static inline IrKnown at_most(uint32_t max)
{
    return (IrKnown){UINT32_MAX, max};
}

static inline unsigned trailing_zeros(IrKnown x)
{
    return lowest_bit(x.possible | 1ULL << 32);
}

/* No carry arises that adding all the possible bits would not also give. */
static inline IrKnown known_sum(IrKnown x, IrKnown y)
{
    return bounded(x.possible | y.possible | (x.possible + y.possible), (uint64_t)x.max + y.max);
}

static inline IrKnown known_product(IrKnown x, IrKnown y)
{
    uint32_t possible = ~(uint32_t)low_mask(trailing_zeros(x) + trailing_zeros(y));
    return bounded(possible, (uint64_t)x.max * y.max);
}

static inline IrKnown shifted_right(IrKnown x, bool is_constant, unsigned count)
{
    return is_constant ? (IrKnown){x.possible >> count, x.max >> count} : at_most(x.max);
}

static IrKnown known_of_place(const IrShader *shader, IrOp op)
{
    uint32_t lanes = shader->target->subgroup_size;
    switch (op) {
    case IR_LOCAL_ID_X:
    case IR_LOCAL_ID_Y:
    case IR_LOCAL_ID_Z: return at_most(shader->workgroup_size[op - IR_LOCAL_ID_X] - 1);
    case IR_LANE_ID: return at_most(lanes - 1);
    case IR_SUBGROUP_ID: return at_most((ir_invocations(shader) - 1) / lanes);
    default: return NOTHING;
    }
}

static inline IrKnown known_of_unary(const IrBuilder *b, const IrInstr *instr)
{
    const IrInstr *source = ir_def(b, instr->src[0]);
    IrKnown x = ir_known_of(source);
    switch (instr->op) {
    case IR_MOV:
    case IR_ZEXT:
    case IR_TRUNC: return x;
    case IR_SEXT:
    case IR_IABS: return x.max <= low_mask(source->bits - 1) ? x : NOTHING;
    case IR_HIGH_HALF: return instr->bits < 32 ? shifted_right(x, true, instr->bits) : NOTHING;
    case IR_BIT_COUNT: return at_most(source->bits > 32 ? 64 : count_bits(x.possible));
    case IR_COUNT_BELOW: return at_most(b->shader->target->subgroup_size - 1);
    default: return NOTHING;
    }
}

static inline IrKnown known_of_binary(const IrBuilder *b, const IrInstr *instr)
{
    IrKnown x = ir_known(b, instr->src[0]);
    IrKnown y = ir_known(b, instr->src[1]);
    bool constant = ir_is_constant(instr->src[1]);
    uint32_t largest_signed = (uint32_t)low_mask(instr->bits - 1);
    bool non_negative = (x.max | y.max) <= largest_signed;
    unsigned count = y.max & (instr->bits - 1) & 31;
    switch (instr->op) {
    case IR_IADD: return known_sum(x, y);
    case IR_ISUB:
        return (IrKnown){(x.possible | y.possible) | -(x.possible | y.possible),
                         ir_is_constant(instr->src[0]) && x.max >= y.max ? x.max : UINT32_MAX};
    case IR_IMUL: return known_product(x, y);
    case IR_UMUL_HIGH: return at_most((uint32_t)((uint64_t)x.max * y.max >> instr->bits));
    case IR_UDIV: return constant && y.max ? at_most(x.max / y.max) : NOTHING;
    case IR_UREM: return constant && y.max ? at_most(min_u32(x.max, y.max - 1)) : NOTHING;
    case IR_IMIN:
        if (!non_negative)
            return ir_known_either(x, y);
        __attribute__((fallthrough));
    case IR_UMIN: return (IrKnown){x.possible | y.possible, min_u32(x.max, y.max)};
    case IR_IMAX:
        return (IrKnown){x.possible | y.possible,
                         min_u32(x.max, y.max) <= largest_signed
                             ? min_u32(max_u32(x.max, y.max), largest_signed)
                             : max_u32(x.max, y.max)};
    case IR_UMAX: return ir_known_either(x, y);
    case IR_AND: return (IrKnown){x.possible & y.possible, min_u32(x.max, y.max)};
    case IR_OR:
    case IR_XOR: return bounded(x.possible | y.possible, (uint64_t)x.max + y.max);
    case IR_SHL:
        if (constant)
            return bounded(x.possible << count, (uint64_t)x.max << count);
        return bounded(x.possible | -x.possible, (uint64_t)x.max << min_u32(y.max, 31));
    case IR_USHR: return shifted_right(x, constant, count);
    case IR_ISHR: return x.max <= largest_signed ? shifted_right(x, constant, count) : NOTHING;
    case IR_JOIN:
        return (IrKnown){x.possible | y.possible << instr->bits / 2,
                         x.max | y.max << instr->bits / 2};
    default: return NOTHING;
    }
}

static IrKnown known_of_ternary(const IrBuilder *b, const IrInstr *instr)
{
    IrKnown x = ir_known(b, instr->src[0]);
    IrKnown y = ir_known(b, instr->src[1]);
    IrKnown z = ir_known(b, instr->src[2]);
    IrKnown either = ir_known_either(y, z);
    switch (instr->op) {
    case IR_SELECT: return either;
    case IR_IMED3: return either.max <= INT32_MAX ? at_most(either.max) : NOTHING;
    case IR_UMED3: return at_most(either.max);
    case IR_BITSELECT: return (IrKnown){(x.possible & y.possible) | z.possible, UINT32_MAX};
    case IR_UDOT: return known_sum(at_most(4 * 255 * 255), z);
    case IR_UBFE: {
        IrKnown field = shifted_right(x, ir_is_constant(instr->src[1]), y.max & 31);
        return (IrKnown){field.possible & (uint32_t)low_mask(min_u32(z.max, 31)), field.max};
    }
    default: return NOTHING;
    }
}

static IrKnown known_of_vector(const IrBuilder *b, const IrInstr *instr)
{
    IrKnown known = {0, 0};
    for (uint32_t i = 0; i < instr->source_count; i++)
        known = ir_known_either(known, ir_known(b, instr->src[i]));
    return known;
}

IrKnown ir_bound_integer(const IrBuilder *b, const IrInstr *instr)
{
    IrKnown known = instr->op == IR_VEC        ? known_of_vector(b, instr)
                    : instr->source_count == 2 ? known_of_binary(b, instr)
                    : instr->source_count == 1 ? known_of_unary(b, instr)
                    : instr->source_count == 3 ? known_of_ternary(b, instr)
                                               : known_of_place(b->shader, instr->op);
    /* Each bound tightens the other. */
    known.possible &= smear(known.max) & (uint32_t)low_mask(instr->bits);
    known.max = min_u32(known.max, known.possible);
    return known;
}
