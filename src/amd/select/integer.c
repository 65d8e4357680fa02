/* Integer arithmetic and bit operations. Below 32 bits, only those reach here whose low bits do not
 * depend on the junk above. */
#include "amd/select/selector.h"

#include "ir/known.h"

typedef struct {
    uint16_t scalar, vector;
    uint16_t chained; /* takes three sources, for two of these in a row; 0 for none */
} Opcodes;

static const Opcodes simple[IR_OP_COUNT] = {
    [IR_IADD] = {AMD_S_ADD_I32, AMD_V_ADD_NC_U32, AMD_V_ADD3_U32},
    [IR_ISUB] = {AMD_S_SUB_I32, AMD_V_SUB_NC_U32, 0},
    [IR_IMUL] = {AMD_S_MUL_I32, AMD_V_MUL_LO_U32, 0},
    [IR_UMUL_HIGH] = {AMD_S_MUL_HI_U32, AMD_V_MUL_HI_U32, 0},
    [IR_IMUL_HIGH] = {AMD_S_MUL_HI_I32, AMD_V_MUL_HI_I32, 0},
    [IR_IMIN] = {AMD_S_MIN_I32, AMD_V_MIN_I32, AMD_V_MIN3_I32},
    [IR_IMAX] = {AMD_S_MAX_I32, AMD_V_MAX_I32, AMD_V_MAX3_I32},
    [IR_UMIN] = {AMD_S_MIN_U32, AMD_V_MIN_U32, AMD_V_MIN3_U32},
    [IR_UMAX] = {AMD_S_MAX_U32, AMD_V_MAX_U32, AMD_V_MAX3_U32},
    [IR_AND] = {AMD_S_AND_B32, AMD_V_AND_B32, 0},
    [IR_OR] = {AMD_S_OR_B32, AMD_V_OR_B32, AMD_V_OR3_B32},
    [IR_XOR] = {AMD_S_XOR_B32, AMD_V_XOR_B32, AMD_V_XOR3_B32},
    [IR_NOT] = {AMD_S_NOT_B32, AMD_V_NOT_B32, 0},
    [IR_BIT_REVERSE] = {AMD_S_BREV_B32, AMD_V_BFREV_B32, 0},
    [IR_BIT_COUNT] = {AMD_S_BCNT1_I32_B32, AMD_V_BCNT_U32_B32, 0},
    [IR_FIND_LSB] = {AMD_S_CTZ_I32_B32, AMD_V_CTZ_I32_B32, 0},
    [IR_FIND_MSB] = {AMD_S_CLZ_I32_U32, AMD_V_CLZ_I32_U32, 0},
};

/* outer(inner(a, b), c) in one vector instruction. */
typedef struct {
    uint8_t outer, inner;
    uint16_t opcode;
} Fusion;

static const Fusion fusions[] = {
    {IR_IADD, IR_SHL, AMD_V_LSHL_ADD_U32}, {IR_IADD, IR_XOR, AMD_V_XAD_U32},
    {IR_OR, IR_SHL, AMD_V_LSHL_OR_B32},    {IR_OR, IR_AND, AMD_V_AND_OR_B32},
    {IR_IMIN, IR_IMAX, AMD_V_MAXMIN_I32},  {IR_IMAX, IR_IMIN, AMD_V_MINMAX_I32},
    {IR_UMIN, IR_UMAX, AMD_V_MAXMIN_U32},  {IR_UMAX, IR_UMIN, AMD_V_MINMAX_U32},
};

static Source apply(Selector *s, IrOp op, Source a, Source b)
{
    return alu2(s, in_vgprs(a) || in_vgprs(b) ? simple[op].vector : simple[op].scalar, a, b);
}

/* A vector instruction on the first two sources. SDWA takes no literal, so one forbids parts. */
static Source apply_to_parts(Selector *s, AmdOpcode opcode, const IrInstr *instr,
                             const Source *whole)
{
    Source sources[2] = {whole[0], whole[1]};
    for (unsigned i = 0; i < 2 && amd_limits_of(s->program)->has_sdwa; i++)
        if (!is_constant(whole[!i].lo) ||
            amd_inline_constant(whole[!i].lo.value, AMD_TYPE_B32) != AMD_LITERAL)
            sources[i] = get_part(s, instr->src[i], opcode);
    return alu2(s, opcode, sources[0], sources[1]);
}

static bool fits_24_bits(const Selector *s, IrRef ref)
{
    return ir_known_of(definition(s, ref)).max < 1U << 24;
}

static bool fits_24_signed_bits(const Selector *s, IrRef ref)
{
    const IrInstr *def = definition(s, ref);
    if (ir_is_constant(ref))
        return sign_extend(def->constant, 24) == sign_extend(def->constant, 32);
    if (def->op == IR_IBFE && ir_is_constant(def->src[2]))
        return constant_value(s, def->src[2]) % 32 <= 24;
    if (def->op == IR_ISHR && ir_is_constant(def->src[1]))
        return constant_value(s, def->src[1]) % 32 >= 8;
    return def->op == IR_SEXT || ir_known_of(def).max < 1U << 23;
}

/* Of two opcodes for 24-bit factors, the one that can serve; or 0. */
static AmdOpcode short_multiply(const Selector *s, const IrInstr *product, AmdOpcode if_unsigned,
                                AmdOpcode if_signed)
{
    if (fits_24_bits(s, product->src[0]) && fits_24_bits(s, product->src[1]))
        return if_unsigned;
    return fits_24_signed_bits(s, product->src[0]) && fits_24_signed_bits(s, product->src[1])
               ? if_signed
               : 0;
}

static AmdOpcode fused_opcode(const Selector *s, const IrInstr *outer, const IrInstr *inner)
{
    if (inner->op == outer->op)
        return simple[outer->op].chained;
    if (outer->op == IR_IADD && inner->op == IR_IMUL)
        return short_multiply(s, inner, AMD_V_MAD_U32_U24, AMD_V_MAD_I32_I24);
    for (size_t i = 0; i < COUNT_OF(fusions); i++)
        if (fusions[i].outer == outer->op && fusions[i].inner == inner->op)
            return fusions[i].opcode;
    return 0;
}

static bool is_bool_to_int(const Selector *s, const IrInstr *instr)
{
    return instr->op == IR_SELECT && ir_is_constant(instr->src[1]) &&
           ir_is_constant(instr->src[2]) && constant_value(s, instr->src[1]) == 1 &&
           constant_value(s, instr->src[2]) == 0;
}

/* The forms of `inner + other` that need more than a row in `fusions`. */
static bool fuse_into_sum(Selector *s, const IrInstr *inner, Source other, Source *result)
{
    if (is_bool_to_int(s, inner)) {
        *result = alu3(s, AMD_V_ADD_CO_CI_U32, constant(0), other, get(s, inner->src[0]));
    } else if (inner->op == IR_BIT_COUNT) {
        *result = alu2(s, AMD_V_BCNT_U32_B32, get(s, inner->src[0]), other);
    } else if (inner->op == IR_IMUL) {
        /* The 64-bit multiply-add is no slower than the multiply alone; its high word is junk. */
        if (!is_constant(other.lo))
            other.hi = temp_unit(other.lo.kind, 0);
        Source x = get(s, inner->src[0]);
        *result = from_unit(alu3(s, AMD_V_MAD_U64_U32, x, get(s, inner->src[1]), other).lo);
    } else {
        return false;
    }
    return true;
}

static bool fuse_scalar(Selector *s, const IrInstr *outer, const IrInstr *inner, Source other,
                        Source *result)
{
    AmdOpcode opcode = 0;
    if (inner->op == IR_NOT && (outer->op == IR_AND || outer->op == IR_OR)) {
        opcode = outer->op == IR_AND ? AMD_S_AND_NOT1_B32 : AMD_S_OR_NOT1_B32;
        *result = alu2(s, opcode, other, get(s, inner->src[0]));
    } else if (outer->op == IR_IADD && inner->op == IR_SHL && ir_is_constant(inner->src[1]) &&
               constant_value(s, inner->src[1]) - 1 < 4) {
        opcode = AMD_S_LSHL1_ADD_U32 + constant_value(s, inner->src[1]) - 1;
        *result = alu2(s, opcode, get(s, inner->src[0]), other);
    }
    if (outer->op == IR_IADD && is_bool_to_int(s, inner)) {
        opcode = AMD_S_ADDC_U32;
        set_scc(s, inner->src[0]);
        *result = alu2(s, opcode, other, constant(0));
    }
    return opcode != 0;
}

/* Whether a vector instruction could read both sources of a scalar one where they are. */
static bool fits_ports(const Selector *s, const IrInstr *inner)
{
    return inner->source_count == 2 &&
           (amd_limits_of(s->program)->constant_bus > 1 ||
            (ir_is_constant(inner->src[1]) &&
             amd_inline_constant(constant_value(s, inner->src[1]), AMD_TYPE_B32) != AMD_LITERAL));
}

/* A commutative operation, which absorbs one of its sources if it can. */
static Source select_binary(Selector *s, const IrInstr *instr)
{
    Source sources[2];
    sources[0] = get(s, instr->src[0]);
    sources[1] = get(s, instr->src[1]);
    for (unsigned i = 2; i--;) {
        const IrInstr *inner = only_use_of(s, instr->src[i], s->instrs[ir_id(instr->src[i])].op);
        Source other = sources[1 - i];
        Source result;
        if (!inner ||
            (simple[inner->op].chained && !s->values[ir_id(instr->src[i])].absorbs_nothing))
            continue;
        if (!in_vgprs(sources[i])) {
            if (!in_vgprs(other) && fuse_scalar(s, instr, inner, other, &result))
                return result;
            if (!in_vgprs(other) || !fits_ports(s, inner))
                continue;
        }
        AmdOpcode opcode = fused_opcode(s, instr, inner);
        if (opcode && has_opcode(s, opcode)) {
            Source first = get(s, inner->src[0]);
            return alu3(s, opcode, first, get(s, inner->src[1]), other);
        }
        if (instr->op == IR_IADD && in_vgprs(sources[i]) && fuse_into_sum(s, inner, other, &result))
            return result;
        if (instr->op == IR_AND && inner->op == IR_NOT)
            return alu3(s, AMD_V_BFI_B32, get(s, inner->src[0]), constant(0), other);
    }
    s->values[s->id].absorbs_nothing = true;
    return in_vgprs(sources[0]) || in_vgprs(sources[1])
               ? apply_to_parts(s, simple[instr->op].vector, instr, sources)
               : apply(s, instr->op, sources[0], sources[1]);
}

Source add_64(Selector *s, bool subtracts, Source a, Source b)
{
    Source low[2] = {from_unit(a.lo), from_unit(b.lo)};
    Source high[3] = {from_unit(a.hi), from_unit(b.hi)};
    bool vector = in_vgprs(a) || in_vgprs(b);
    AmdOpcode first = vector ? (subtracts ? AMD_V_SUB_CO_U32 : AMD_V_ADD_CO_U32)
                             : (subtracts ? AMD_S_SUB_U32 : AMD_S_ADD_U32);
    AmdOpcode second = vector ? (subtracts ? AMD_V_SUB_CO_CI_U32 : AMD_V_ADD_CO_CI_U32)
                              : (subtracts ? AMD_S_SUBB_U32 : AMD_S_ADDC_U32);
    Source result = alu_with(s, first, low, &(AluOptions){.carry = vector ? &high[2] : NULL});
    result.hi = alu_with(s, second, high, NULL).lo;
    return result;
}

static Source select_dot(Selector *s, const IrInstr *instr, Source *sources)
{
    /* `neg` marks the signed sources, and the halves are all high as in any packed instruction. */
    AluOptions options = {.fields.opsel_hi = 7};
    options.fields.neg = instr->op == IR_SDOT ? 3 : instr->op == IR_SUDOT ? 1 : 0;
    return alu_with(s, instr->op == IR_UDOT ? AMD_V_DOT4_U32_U8 : AMD_V_DOT4_I32_IU8, sources,
                    &options);
}

static void get_sources(Selector *s, const IrInstr *instr, Source sources[3])
{
    for (unsigned i = 0; i < 3; i++)
        sources[i] = i < instr->source_count ? get(s, instr->src[i]) : constant(0);
}

Source select_integer(Selector *s, const IrInstr *instr)
{
    if (simple[instr->op].chained && instr->bits <= 32)
        return select_binary(s, instr);
    Source x[3];
    get_sources(s, instr, x);
    bool vector = in_vgprs(x[0]) || in_vgprs(x[1]);
    AmdOpcode opcode = 0;
    switch (instr->op) {
    case IR_IADD:
    case IR_ISUB:
        if (instr->bits == 64)
            return add_64(s, instr->op == IR_ISUB, x[0], x[1]);
        if (s->stage && instr->op == IR_ISUB && find_unbased_index(s, instr, x))
            return x[0];
        break;
    case IR_IMUL: opcode = short_multiply(s, instr, AMD_V_MUL_U32_U24, AMD_V_MUL_I32_I24); break;
    case IR_UMUL_HIGH: opcode = short_multiply(s, instr, AMD_V_MUL_HI_U32_U24, 0); break;
    case IR_IABS:
        return vector ? apply(s, IR_IMAX, x[0], apply(s, IR_ISUB, constant(0), x[0]))
                      : alu1(s, AMD_S_ABS_I32, x[0]);
    case IR_IMED3: return alu3(s, AMD_V_MED3_I32, x[0], x[1], x[2]);
    case IR_UMED3: return alu3(s, AMD_V_MED3_U32, x[0], x[1], x[2]);
    case IR_UDOT:
    case IR_SDOT:
    case IR_SUDOT: return select_dot(s, instr, x);
    default: break;
    }
    return vector ? apply_to_parts(s, opcode ? opcode : simple[instr->op].vector, instr, x)
                  : apply(s, instr->op, x[0], x[1]);
}

/* ---- Bits ---- */

static Source select_shift(Selector *s, const IrInstr *instr, Source value, Source count)
{
    static const uint16_t opcodes[3][2][2] = {
        {{AMD_S_LSHL_B32, AMD_S_LSHL_B64}, {AMD_V_LSHLREV_B32, AMD_V_LSHLREV_B64}},
        {{AMD_S_LSHR_B32, AMD_S_LSHR_B64}, {AMD_V_LSHRREV_B32, AMD_V_LSHRREV_B64}},
        {{AMD_S_ASHR_I32, AMD_S_ASHR_I64}, {AMD_V_ASHRREV_I32, AMD_V_ASHRREV_I64}},
    };
    bool vector = in_vgprs(value) || in_vgprs(count);
    const IrInstr *sum = only_use_of(s, instr->src[0], IR_IADD);
    if (sum && instr->op == IR_SHL && instr->bits == 32 && in_vgprs(value) &&
        s->values[ir_id(instr->src[0])].absorbs_nothing) {
        Source first = get(s, sum->src[0]);
        return alu3(s, AMD_V_ADD_LSHL_U32, first, get(s, sum->src[1]), count);
    }
    AmdOpcode opcode = opcodes[instr->op - IR_SHL][vector][instr->bits == 64];
    return vector ? alu2(s, opcode, count,
                         instr->bits == 32 ? get_part(s, instr->src[0], opcode) : value)
                  : alu2(s, opcode, value, count);
}

static Source select_field(Selector *s, bool is_signed, const Source *x)
{
    if (in_vgprs(x[0]) || !is_constant(x[1].lo) || !is_constant(x[2].lo))
        return alu3(s, is_signed ? AMD_V_BFE_I32 : AMD_V_BFE_U32, x[0], x[1], x[2]);
    return alu2(s, is_signed ? AMD_S_BFE_I32 : AMD_S_BFE_U32, x[0],
                constant(amd_bfe_field(x[1].lo.value % 32, x[2].lo.value % 32)));
}

Source select_bits(Selector *s, const IrInstr *instr)
{
    if (ir_op_is(instr->op, IR_IS_COMMUTES))
        return select_binary(s, instr);
    Source x[3];
    get_sources(s, instr, x);
    switch (instr->op) {
    case IR_SHL:
    case IR_USHR:
    case IR_ISHR: return select_shift(s, instr, x[0], x[1]);
    case IR_UBFE:
    case IR_IBFE: return select_field(s, instr->op == IR_IBFE, x);
    case IR_FUNNEL:
        return alu3(s, AMD_V_ALIGNBIT_B32, x[0], x[1],
                    is_constant(x[2].lo) ? constant(x[2].lo.value % 32) : x[2]);
    case IR_BITSELECT: return alu3(s, AMD_V_BFI_B32, x[0], x[1], x[2]);
    case IR_FIND_MSB: {
        /* The count of leading zeros is -1 for zero, which the maximum restores. */
        Source flipped = apply(s, IR_XOR, constant(31), apply(s, IR_FIND_MSB, x[0], x[1]));
        return apply(s, IR_IMAX, constant(UINT32_MAX), flipped);
    }
    default: return apply(s, instr->op, x[0], x[1]);
    }
}
