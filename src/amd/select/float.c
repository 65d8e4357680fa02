/* Floating-point arithmetic and conversions, all on the vector unit. */
#include "amd/select/selector.h"

#include "base/float.h"

#define EACH_SIZE(name)                    \
    {                                      \
        name##_F16, name##_F32, name##_F64 \
    }

static const uint16_t opcodes[IR_OP_COUNT][3] = {
    [IR_FADD] = EACH_SIZE(AMD_V_ADD),
    [IR_FMUL] = EACH_SIZE(AMD_V_MUL),
    [IR_FFMA] = EACH_SIZE(AMD_V_FMA),
    [IR_FMIN] = EACH_SIZE(AMD_V_MIN),
    [IR_FMAX] = EACH_SIZE(AMD_V_MAX),
    [IR_FFLOOR] = EACH_SIZE(AMD_V_FLOOR),
    [IR_FCEIL] = EACH_SIZE(AMD_V_CEIL),
    [IR_FTRUNC] = EACH_SIZE(AMD_V_TRUNC),
    [IR_FROUND] = EACH_SIZE(AMD_V_RNDNE),
    [IR_FFRACT] = EACH_SIZE(AMD_V_FRACT),
    [IR_FLDEXP] = EACH_SIZE(AMD_V_LDEXP),
    [IR_FREXP_FRACTION] = EACH_SIZE(AMD_V_FREXP_MANT),
    [IR_FREXP_EXPONENT] = {0, AMD_V_FREXP_EXP_I32_F32, AMD_V_FREXP_EXP_I32_F64},
    [IR_FMED3] = {AMD_V_MED3_F16, AMD_V_MED3_F32},
    [IR_FRCP] = {AMD_V_RCP_F16, AMD_V_RCP_F32},
    [IR_FSQRT] = {AMD_V_SQRT_F16, AMD_V_SQRT_F32},
    [IR_FRSQ] = {AMD_V_RSQ_F16, AMD_V_RSQ_F32},
    [IR_FEXP2] = {AMD_V_EXP_F16, AMD_V_EXP_F32},
    [IR_FLOG2] = {AMD_V_LOG_F16, AMD_V_LOG_F32},
    [IR_FSIN] = {AMD_V_SIN_F16, AMD_V_SIN_F32},
    [IR_FCOS] = {AMD_V_COS_F16, AMD_V_COS_F32},
};

/* Peels the sign operations off a value, into the modifiers of `modifiers`. */
static inline IrRef strip_signs(const Selector *s, IrRef ref, Source *modifiers)
{
    for (;;) {
        IrOp op = s->instrs[ir_id(ref)].op;
        const IrInstr *sign = op == IR_FNEG || op == IR_FABS ? made_by(s, ref, op) : NULL;
        if (!sign)
            return ref;
        modifiers->neg ^= op == IR_FNEG && !modifiers->abs;
        modifiers->abs |= op == IR_FABS;
        ref = sign->src[0];
    }
}

static Source with_modifiers(Source source, const Source *modifiers)
{
    source.neg = modifiers->neg;
    source.abs = modifiers->abs;
    return source;
}

static Source get_flipped(const Selector *s, IrRef ref)
{
    return from_unit(s->units.items[s->values[ir_id(ref)].first_unit + 1]);
}

static Source get_modified(Selector *s, IrRef ref)
{
    Source modifiers = {0};
    ref = strip_signs(s, ref, &modifiers);
    if (s->values[ir_id(ref)].is_flipped) {
        modifiers.neg ^= !modifiers.abs;
        return with_modifiers(get_flipped(s, ref), &modifiers);
    }
    return with_modifiers(get_half(s, ref), &modifiers);
}

Source get_float(Selector *s, IrRef ref)
{
    IrOp op = s->instrs[ir_id(ref)].op;
    if (is_plain_word(s, ref) && op != IR_FNEG && op != IR_FABS &&
        !s->values[ir_id(ref)].is_flipped)
        return plain_word(s, ref);
    return get_modified(s, ref);
}

static Source change_sign(Selector *s, const IrInstr *instr)
{
    if (instr->op == IR_FNEG && s->values[ir_id(instr->src[0])].is_flipped)
        return get_flipped(s, instr->src[0]);
    Source value = get(s, instr->src[0]);
    Unit *top = instr->bits == 64 ? &value.hi : &value.lo;
    uint32_t sign = 1U << (instr->bits - 1) % 32;
    bool negates = instr->op == IR_FNEG;
    AmdOpcode opcode = top->kind == MIR_VECTOR ? (negates ? AMD_V_XOR_B32 : AMD_V_AND_B32)
                                               : (negates ? AMD_S_XOR_B32 : AMD_S_AND_B32);
    *top = alu2(s, opcode, constant(negates ? sign : sign - 1), from_unit(*top)).lo;
    return value;
}

/* An output has no modifiers, and a value's other users mostly do.
 * But with one they cannot pair. */
void note_output_sign(Selector *s, IrRef ref)
{
    const IrInstr *negation = definition(s, ref);
    s->values[ir_id(ref)].is_output = true;
    s->values[ir_id(ref)].is_flipped = false;
    if (negation->op != IR_FNEG || (amd_limits_of(s->program)->has_dual_issue && s->mask_size == 1))
        return;
    const IrInstr *def = definition(s, negation->src[0]);
    Value *value = &s->values[ir_id(negation->src[0])];
    value->is_flipped = !value->is_output && def->op >= IR_FADD && def->op <= IR_FFMA &&
                        def->components == 1 &&
                        !((def->flags | negation->flags) & (IR_EXACT | IR_ESCAPES)) &&
                        !(s->shader->float_mode.preserve_signed_zero & 32);
}

void select_flipped(Selector *s, const IrInstr *instr)
{
    Source sources[3];
    for (unsigned i = 0; i < instr->source_count; i++) {
        sources[i] = get_float(s, instr->src[i]);
        sources[i].neg ^= i || instr->op == IR_FADD;
    }
    Source flipped = alu_with(s, opcodes[instr->op][1], sources, NULL);
    set_value(s, s->id, alu2(s, AMD_V_XOR_B32, constant(1U << 31), flipped));
    *LIST_ADD(s->program->context, s->units) = flipped.lo;
}

static bool has_literal(const Mir *mir, const MirInstr *instr)
{
    const MirOperand *operands = mir_operands(mir, instr);
    for (unsigned i = instr->def_count; i < instr->operand_count; i++)
        if (is_constant(operands[i]))
            return true;
    return false;
}

/* Emits the one instruction of a value, which a saturation may then claim. */
static inline Source emit_result(Selector *s, AmdOpcode opcode, Source *sources,
                                 const AluOptions *options)
{
    Source result = alu_with(s, opcode, sources, options);
    if (opcode == AMD_V_FMA_F32 || opcode == AMD_V_FMA_F16)
        mir_operands(s->mir, &LIST_LAST(s->mir->instrs))->flags |= MIR_LIKES_LAST;
    /* On gfx9 a literal needs the short encoding, which cannot clamp. */
    if (s->takes_literals || !has_literal(s->mir, &LIST_LAST(s->mir->instrs)))
        s->values[s->id].instr = s->mir->instrs.count;
    return (Source){.lo = result.lo, .hi = result.hi};
}

static Source saturate(Selector *s, const IrInstr *instr)
{
    const Value *value = &s->values[ir_id(instr->src[0])];
    IrOp source = definition(s, instr->src[0])->op;
    if (value->instr && source != IR_LOAD && only_use_of(s, instr->src[0], source)) {
        MirInstr *producer = &s->mir->instrs.items[value->instr - 1];
        AmdFields fields = {.all = producer->fields};
        fields.alu.clamp = true;
        producer->fields = fields.all;
        return get(s, instr->src[0]);
    }
    Source sources[2];
    sources[0] = sources[1] = get_float(s, instr->src[0]);
    return alu_with(s, opcodes[IR_FMAX][instr->bits / 32], sources,
                    &(AluOptions){.fields.clamp = true});
}

/* The widening of a half, under any sign operations. */
static const IrInstr *widened_half(const Selector *s, IrRef ref, Source *modifiers)
{
    const IrInstr *widening = made_by(s, strip_signs(s, ref, modifiers), IR_F2F);
    return widening && definition(s, widening->src[0])->bits == 16 ? widening : NULL;
}

static bool is_worth_mixing(const Selector *s, const IrInstr *instr)
{
    bool worthwhile = false;
    for (unsigned i = 0; s->has_widened_half && i < instr->source_count; i++) {
        const IrInstr *widening = widened_half(s, instr->src[i], &(Source){0});
        worthwhile |= widening && (instr->op == IR_FFMA || s->uses[widening - s->instrs] == 1);
    }
    return worthwhile && has_opcode(s, AMD_V_FMA_MIX_F32);
}

/* The mixed multiply-adds widen their sources for free, can narrow their result, and also serve as
 * an add or a multiply. */
static Source select_mixed(Selector *s, AmdOpcode opcode, const IrInstr *instr)
{
    Source sources[3] = {constant(0), constant(float_from_double(1, 32, ROUND_NEAREST_EVEN)),
                         constant(0)};
    sources[2].neg = true; /* adding -0 changes no product */
    AluOptions options = {0};
    for (unsigned i = 0; i < instr->source_count; i++) {
        unsigned place = instr->op == IR_FADD ? 2 * i : i;
        Source modifiers = {0};
        const IrInstr *widening = widened_half(s, instr->src[i], &modifiers);
        if (widening) {
            IrRef half = strip_signs(s, widening->src[0], &modifiers);
            sources[place] = with_modifiers(get_half(s, half), &modifiers);
            if (is_constant(sources[place].lo))
                sources[place].lo = in_file(s, MIR_VECTOR, sources[place].lo);
            options.fields.opsel_hi |= 1U << place;
        } else {
            sources[place] = get_float(s, instr->src[i]);
        }
    }
    return emit_result(s, opcode, sources, &options);
}

/* Two minima or maxima in a row are one instruction. */
static bool select_three_way(Selector *s, const IrInstr *instr, Source *result)
{
    static const uint16_t fused[2][2][2] = {
        {{AMD_V_MIN3_F16, AMD_V_MIN3_F32}, {AMD_V_MAXMIN_F16, AMD_V_MAXMIN_F32}},
        {{AMD_V_MINMAX_F16, AMD_V_MINMAX_F32}, {AMD_V_MAX3_F16, AMD_V_MAX3_F32}},
    };
    for (unsigned i = 0; i < 2; i++) {
        const IrInstr *inner = only_use_of(s, instr->src[i], IR_FMIN);
        inner = inner ? inner : only_use_of(s, instr->src[i], IR_FMAX);
        AmdOpcode opcode =
            inner ? fused[instr->op == IR_FMAX][inner->op == IR_FMAX][instr->bits / 32] : 0;
        if (!inner || !s->values[ir_id(instr->src[i])].absorbs_nothing || !has_opcode(s, opcode))
            continue;
        Source sources[3];
        sources[0] = get_float(s, inner->src[0]);
        sources[1] = get_float(s, inner->src[1]);
        sources[2] = get_float(s, instr->src[1 - i]);
        *result = emit_result(s, opcode, sources, NULL);
        return true;
    }
    s->values[s->id].absorbs_nothing = true;
    return false;
}

Source select_float(Selector *s, const IrInstr *instr)
{
    Source result;
    switch (instr->op) {
    case IR_FNEG:
    case IR_FABS: return change_sign(s, instr);
    case IR_FSAT: return saturate(s, instr);
    case IR_FADD:
    case IR_FMUL:
    case IR_FFMA:
        if (instr->bits == 32 && is_worth_mixing(s, instr))
            return select_mixed(s, AMD_V_FMA_MIX_F32, instr);
        break;
    case IR_FMIN:
    case IR_FMAX:
        if (instr->bits < 64 && select_three_way(s, instr, &result))
            return result;
        break;
    default: break;
    }
    unsigned bits =
        instr->op == IR_FREXP_EXPONENT ? definition(s, instr->src[0])->bits : instr->bits;
    AmdOpcode opcode = opcodes[instr->op][bits / 32];
    if (!opcode)
        return select_double(s, instr);
    Source sources[3];
    for (unsigned i = 0, count = instr->source_count - (instr->op == IR_FLDEXP); i < count; i++)
        sources[i] = get_float(s, instr->src[i]);
    if (instr->op == IR_FLDEXP)
        sources[1] = get(s, instr->src[1]);
    /* gfx9 only takes angles of a few hundred turns. */
    if ((instr->op == IR_FSIN || instr->op == IR_FCOS) && s->program->isa.generation == AMD_GFX9)
        sources[0] = alu1(s, opcodes[IR_FFRACT][instr->bits / 32], sources[0]);
    return instr->op == IR_FREXP_EXPONENT ? alu1(s, opcode, sources[0])
                                          : emit_result(s, opcode, sources, NULL);
}

static AmdOpcode conversion_opcode(IrOp op, unsigned from, unsigned to)
{
    switch (op) {
    case IR_U2F: return to == 64 ? AMD_V_CVT_F64_U32 : AMD_V_CVT_F32_U32;
    case IR_I2F: return to == 64 ? AMD_V_CVT_F64_I32 : AMD_V_CVT_F32_I32;
    case IR_F2U: return from == 64 ? AMD_V_CVT_U32_F64 : AMD_V_CVT_U32_F32;
    case IR_F2I: return from == 64 ? AMD_V_CVT_I32_F64 : AMD_V_CVT_I32_F32;
    default:
        return from == 32 ? (to == 16 ? AMD_V_CVT_F16_F32 : AMD_V_CVT_F64_F32)
                          : (from == 16 ? AMD_V_CVT_F32_F16 : AMD_V_CVT_F32_F64);
    }
}

/* A sum or a product that is only wanted as a half, and may be rounded just once. */
static const IrInstr *narrowed_arithmetic(const Selector *s, const IrInstr *instr)
{
    const IrInstr *def = only_use_of(s, instr->src[0], definition(s, instr->src[0])->op);
    bool fits = def && instr->op == IR_F2F && instr->bits == 16 && def->op >= IR_FADD &&
                def->op <= IR_FFMA && !((def->flags | instr->flags) & IR_EXACT) &&
                has_opcode(s, AMD_V_FMA_MIXLO_F16) && !s->shader->float_mode.round_toward_zero;
    return fits ? def : NULL;
}

Source select_conversion(Selector *s, const IrInstr *instr)
{
    if (instr->op == IR_BYTE2F)
        return alu1(s, AMD_V_CVT_F32_UBYTE0 + constant_value(s, instr->src[1]),
                    get(s, instr->src[0]));
    if (instr->op == IR_F2F_RTZ)
        return alu2(s, AMD_V_CVT_PK_RTZ_F16_F32, get_float(s, instr->src[0]), constant(0));
    s->has_widened_half |= instr->op == IR_F2F && definition(s, instr->src[0])->bits == 16;
    const IrInstr *narrowed = narrowed_arithmetic(s, instr);
    if (narrowed)
        return select_mixed(s, AMD_V_FMA_MIXLO_F16, narrowed);
    AmdOpcode opcode =
        conversion_opcode(instr->op, definition(s, instr->src[0])->bits, instr->bits);
    Source result = alu1(s, opcode,
                         ir_op_is(instr->op, IR_IS_FLOAT) ? get_float(s, instr->src[0])
                                                          : get_part(s, instr->src[0], opcode));
    /* A uniform integer goes back to the scalar unit, where its arithmetic is cheap. */
    if ((instr->op == IR_F2U || instr->op == IR_F2I) && !(instr->flags & IR_DIVERGENT))
        result.lo = copy_to(s, MIR_SCALAR, result.lo);
    return result;
}
