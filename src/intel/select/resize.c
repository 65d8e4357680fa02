/* Changes of size. Most are views, or other names for the same dwords. */
#include "intel/select/selector.h"

static IntelType integer_of(unsigned bits, bool is_signed)
{
    return (is_signed ? INTEL_B : INTEL_UB) + bits / 16;
}

/* A byte is written from a byte or a dword: narrower arithmetic could not skip three. */
static void write_part(Selector *s, Operand whole, unsigned index, IrRef ref, IntelType type)
{
    Operand part =
        ir_is_constant(ref) && type == INTEL_UB ? xe_get(s, ref) : xe_get_part(s, ref, 0, type);
    xe_add(s, INTEL_MOV, part_of(whole, index * type_size(type), type), part, no_operand(),
           no_operand());
}

static Operand join(Selector *s, const IrInstr *instr)
{
    IntelType type = integer_of(instr->bits / 2, false);
    Operand low = xe_get(s, instr->src[0]);
    MirFile file = xe_file_for(s, low, xe_get(s, instr->src[1]), no_operand());
    bool is_in_place =
        low.file == INTEL_VECTOR_TEMP && !is_given(s->values[ir_id(instr->src[0])].view);
    xe_begin(s, 0);
    Operand result =
        is_in_place ? xe_define_over(s, low) : xe_define(s, file, 1, MIR_EARLY, INTEL_UD);
    if (!is_in_place)
        write_part(s, result, 0, instr->src[0], type);
    write_part(s, result, 1, instr->src[1], type);
    return result;
}

static void extend(Selector *s, IrRef source, unsigned byte, IntelType type)
{
    if (ir_is_constant(source))
        xe_set_view(s, part_of(xe_in_register(s, xe_get(s, source)), byte, type));
    else
        xe_set_view(s, xe_get_part(s, source, byte, type));
}

void xe_select_resize(Selector *s, const IrInstr *instr)
{
    IrRef source = instr->src[0];
    unsigned from = definition(s, source)->bits;
    switch (instr->op) {
    case IR_ZEXT:
    case IR_SEXT: extend(s, source, 0, integer_of(from, instr->op == IR_SEXT)); break;
    case IR_TRUNC: {
        Value *value = &s->values[s->id];
        Operand view = s->values[ir_id(source)].view;
        xe_set(s, xe_get(s, source));
        if (!intel_types[view.type].is_float && (view.file != INTEL_SCALAR_TEMP || !value->escapes))
            value->view = view;
        break;
    }
    case IR_HIGH_HALF:
        if (from == 64)
            xe_set(s, xe_get_word(s, source, 1));
        else
            extend(s, source, instr->bits / 8, integer_of(instr->bits, false));
        break;
    default:
        if (instr->bits == 64)
            xe_set_words(s, s->id, (Operand[]){xe_get(s, source), xe_get(s, instr->src[1])});
        else
            xe_set(s, join(s, instr));
    }
}
