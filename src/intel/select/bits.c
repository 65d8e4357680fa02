/* Logic, shifts and bit fields. A field that is a byte or a word of its source is a view. */
#include "intel/select/selector.h"

static bool set_field_view(Selector *s, IrRef value, uint64_t offset, uint64_t width,
                           bool is_signed)
{
    if ((width != 8 && width != 16) || offset % width || offset >= 32 || ir_is_constant(value))
        return false;
    IntelType type =
        width == 8 ? (is_signed ? INTEL_B : INTEL_UB) : (is_signed ? INTEL_W : INTEL_UW);
    xe_set_view(s, xe_get_part(s, value, (unsigned)offset / 8, type));
    return true;
}

static bool select_as_view(Selector *s, const IrInstr *instr)
{
    const IrRef *src = instr->src;
    if (instr->op == IR_NOT) {
        xe_set_view(s, negated(xe_in_register(s, xe_get(s, src[0]))));
        return true;
    }
    if (instr->bits != 32 || !ir_is_constant(src[1]))
        return false;
    uint64_t second = constant_value(s, src[1]);
    switch (instr->op) {
    case IR_AND:
        return is_power_of_two(second + 1) &&
               set_field_view(s, src[0], 0, count_bits(second), false);
    case IR_USHR:
    case IR_ISHR: return set_field_view(s, src[0], second, 32 - second, instr->op == IR_ISHR);
    case IR_UBFE:
    case IR_IBFE:
        return ir_is_constant(src[2]) &&
               set_field_view(s, src[0], second, constant_value(s, src[2]), instr->op == IR_IBFE);
    default: return false;
    }
}

static Operand logic(Selector *s, IntelOpcode opcode, Operand a, Operand b)
{
    return xe_alu2(s, opcode, INTEL_UD, a, b);
}

static Operand shift(Selector *s, IntelOpcode opcode, IntelType type, const IrRef *src)
{
    Operand value = xe_get_integer(s, src[0], type);
    if (opcode == INTEL_ASR && !intel_types[value.type].is_signed)
        value = retyped(xe_get(s, src[0]), type);
    return xe_alu2(s, opcode, type, value, xe_get_integer(s, src[1], INTEL_UD));
}

/* bfi2 first shifts the new bits up to the mask's lowest one. */
static Operand select_by_mask(Selector *s, const IrRef *src)
{
    Operand mask = xe_get(s, src[0]);
    Operand clear = xe_get(s, src[2]);
    const IrInstr *raised = made_by(s, src[1], IR_SHL);
    if (is_immediate(mask) && mask.immediate & 1)
        return xe_alu3(s, INTEL_BFI2, INTEL_UD, mask, xe_get(s, src[1]), clear);
    if (is_immediate(mask) && !(mask.immediate & 1) &&
        (!raised || !mask.immediate || !ir_is_constant(raised->src[1]) ||
         constant_value(s, raised->src[1]) != lowest_bit(mask.immediate)))
        return xe_alu3(s, INTEL_BFI2, INTEL_UD, dword(~mask.immediate), clear, xe_get(s, src[1]));
    if (is_immediate(mask))
        return xe_alu3(s, INTEL_BFI2, INTEL_UD, mask, xe_get(s, raised->src[0]), clear);
    Operand difference = logic(s, INTEL_XOR, xe_get_bits(s, src[1]), clear);
    return logic(s, INTEL_XOR, logic(s, INTEL_AND, difference, xe_get_bits(s, src[0])), clear);
}

static Operand extract(Selector *s, const IrRef *src, IntelType type)
{
    return xe_alu3(s, INTEL_BFE, type, retyped(xe_get(s, src[2]), type),
                   retyped(xe_get(s, src[1]), type), retyped(xe_get(s, src[0]), type));
}

static Operand unary(Selector *s, IntelOpcode opcode, IrRef source)
{
    return xe_alu1(s, opcode, INTEL_UD, xe_in_register(s, xe_get(s, source)));
}

static Operand compute(Selector *s, const IrInstr *instr)
{
    const IrRef *src = instr->src;
    switch (instr->op) {
    case IR_AND ... IR_XOR:
        return logic(s, INTEL_AND + (instr->op - IR_AND), xe_get_bits(s, src[0]),
                     xe_get_bits(s, src[1]));
    case IR_SHL: return shift(s, INTEL_SHL, INTEL_D, src);
    case IR_USHR: return shift(s, INTEL_SHR, INTEL_UD, src);
    case IR_ISHR: return shift(s, INTEL_ASR, INTEL_D, src);
    case IR_FUNNEL: return logic(s, INTEL_ROR, xe_get(s, src[0]), xe_get(s, src[2]));
    case IR_UBFE: return extract(s, src, INTEL_UD);
    case IR_IBFE: return extract(s, src, INTEL_D);
    case IR_BITSELECT: return select_by_mask(s, src);
    case IR_BIT_REVERSE: return unary(s, INTEL_BFREV, src[0]);
    case IR_BIT_COUNT: return unary(s, INTEL_CBIT, src[0]);
    case IR_FIND_LSB: return unary(s, INTEL_FBL, src[0]);
    default: {
        Operand zeros = retyped(unary(s, INTEL_LZD, src[0]), INTEL_D);
        return xe_alu2(s, INTEL_ADD, INTEL_D, negated(zeros), immediate(INTEL_D, 31));
    }
    }
}

void xe_select_bits(Selector *s, const IrInstr *instr)
{
    if (!select_as_view(s, instr))
        xe_set(s, compute(s, instr));
}
