/* Float arithmetic and conversions. A half lies in the low word of its channel's dword. */
#include "intel/select/selector.h"

/* Halves keep their denormals unless told otherwise: small weights would vanish without them. */
IntelType xe_float_type(Selector *s, unsigned bits)
{
    IrFloatMode mode = s->shader->float_mode;
    s->program->control_bits |=
        (mode.round_toward_zero ? INTEL_TOWARD_ZERO : 0) |
        (mode.preserve_denormals & 32 ? INTEL_KEEP_FLOAT_DENORMALS : 0) |
        (bits == 16 && !(mode.flush_denormals & 16) ? INTEL_KEEP_HALF_DENORMALS : 0);
    return bits == 16 ? INTEL_HF : INTEL_F;
}

/* Has the instruction that made a value clamp it, if nothing else needs it. */
static bool saturate_maker(Selector *s, IrRef source)
{
    const Value *value = &s->values[ir_id(source)];
    if (!value->maker || s->uses[ir_id(source)] > 1 || is_given(value->view))
        return false;
    const MirInstr *bundle = &s->mir->instrs.items[value->maker - 1];
    IntelInstr *maker = &intel_templates(s->program, bundle)->instr;
    IrOp op = s->instrs[ir_id(source)].op;
    bool is_float = (op >= IR_FADD && op <= IR_FDIV) || (op >= IR_U2F && op <= IR_F2F);
    if (!is_float || !intel_types[maker->dst.type].is_float ||
        intel_has_trait(maker, INTEL_UNSATURATED))
        return false;
    maker->saturate = true;
    return true;
}

static Operand saturate(Selector *s, IrRef source, IntelType type)
{
    if (saturate_maker(s, source))
        return xe_get(s, source);
    Operand result = xe_alu1(s, INTEL_MOV, type, xe_get_float(s, source));
    last_template(s)->instr.saturate = true;
    return result;
}

/* These take no halves. */
static Operand round_with(Selector *s, IntelOpcode opcode, Operand x)
{
    if (x.type == INTEL_F)
        return xe_alu1(s, opcode, INTEL_F, x);
    Operand wide = xe_alu1(s, INTEL_MOV, INTEL_F, x);
    return xe_alu1(s, INTEL_MOV, INTEL_HF, xe_alu1(s, opcode, INTEL_F, wide));
}

/* The addend is first, and an immediate factor last. */
static Operand multiply_add(Selector *s, IntelType type, const IrRef src[3])
{
    Operand sources[3] = {xe_get_float(s, src[2]), xe_get_float(s, src[0]),
                          xe_get_float(s, src[1])};
    if (is_immediate(sources[1])) {
        Operand factor = sources[1];
        sources[1] = sources[2];
        sources[2] = factor;
    }
    return xe_alu(s, INTEL_MAD, type, sources);
}

static Operand compute(Selector *s, const IrInstr *instr, IntelType type)
{
    static const uint8_t roundings[] = {INTEL_RNDD, INTEL_RNDU, INTEL_RNDZ, INTEL_RNDE, INTEL_FRC};
    static const uint8_t functions[] = {INTEL_INV, INTEL_SQRT, INTEL_RSQRT, INTEL_EXP,
                                        INTEL_LOG, INTEL_SIN,  INTEL_COS};
    if (instr->op == IR_FFMA)
        return multiply_add(s, type, instr->src);
    Operand sources[3] = {xe_get_float(s, instr->src[0]),
                          instr->source_count > 1 ? xe_get_float(s, instr->src[1]) : no_operand()};
    switch (instr->op) {
    case IR_FADD: return xe_alu(s, INTEL_ADD, type, sources);
    case IR_FMUL: return xe_alu(s, INTEL_MUL, type, sources);
    case IR_FMIN:
    case IR_FMAX: {
        Operand result = xe_alu(s, INTEL_SEL, type, sources);
        last_template(s)->instr.condition = instr->op == IR_FMIN ? INTEL_LT : INTEL_GE;
        return result;
    }
    case IR_FSAT: return saturate(s, instr->src[0], type);
    case IR_FFLOOR ... IR_FFRACT: return round_with(s, roundings[instr->op - IR_FFLOOR], *sources);
    default: return xe_math(s, functions[instr->op - IR_FRCP], *sources, no_operand());
    }
}

void xe_select_float(Selector *s, const IrInstr *instr)
{
    if (instr->op > IR_FABS) {
        xe_set(s, compute(s, instr, xe_float_type(s, instr->bits)));
        return;
    }
    Operand view = xe_in_register(s, xe_get_float(s, instr->src[0]));
    view.negate = instr->op == IR_FNEG && !view.negate;
    view.absolute |= instr->op == IR_FABS;
    xe_set_view(s, view);
}

void xe_select_conversion(Selector *s, const IrInstr *instr)
{
    IrRef source = instr->src[0];
    IntelType type = xe_float_type(s, min_u32(instr->bits, definition(s, source)->bits));
    Operand from = instr->op <= IR_I2F
                       ? xe_get_integer(s, source, instr->op == IR_I2F ? INTEL_D : INTEL_UD)
                       : xe_get_float(s, source);
    type = instr->op == IR_F2U   ? INTEL_UD
           : instr->op == IR_F2I ? INTEL_D
           : instr->bits == 32   ? INTEL_F
                                 : type;
    xe_set(s, xe_alu1(s, INTEL_MOV, type, from));
}
