/* The address of each channel, in the form that its kind of memory takes. */
#include "intel/select/memory.h"

static void add_wide(Selector *s, Transfer *t, Operand addend)
{
    Operand carry;
    if (is_immediate(addend)) {
        carry = xe_compare(s, INTEL_GE, t->address[0], negated(addend));
        t->addends[0] = addend;
    } else {
        t->address[0] = xe_alu2(s, INTEL_ADD, INTEL_UD, t->address[0], addend);
        carry = xe_compare(s, INTEL_LT, t->address[0], addend);
    }
    t->addends[1] = negated(retyped(carry, INTEL_D));
}

/* Takes over the sums that only this address needs. */
static void absorb_sums(Selector *s, Transfer *t, IrRef address)
{
    const IrInstr *join = only_use_of(s, address, IR_JOIN);
    for (unsigned i = 0; join && i < 2; i++) {
        const IrInstr *sum = only_use_of(s, join->src[i], IR_IADD);
        if (!sum || only_use_of(s, sum->src[0], IR_IMUL) || only_use_of(s, sum->src[1], IR_IMUL))
            continue;
        Operand terms[2] = {xe_get_addend(s, sum->src[0]), xe_get_addend(s, sum->src[1])};
        if (type_size(terms[0].type) == 4 && type_size(terms[1].type) > 1) {
            t->address[i] = terms[0];
            t->addends[i] = terms[1];
        }
    }
}

static void find_wide_address(Selector *s, const IrInstr *instr, uint32_t offset, Transfer *t)
{
    Operand addend = dword(offset);
    if (instr->access.space == IR_SPACE_GLOBAL) {
        xe_get_words(s, instr->src[0], 1, t->address);
    } else {
        for (unsigned i = 0; i < 2; i++)
            t->address[i] =
                xe_copy(s, MIR_SCALAR, (Operand){INTEL_RELOCATION, INTEL_UD, .number = i});
        Operand index = xe_get(s, instr->src[0]);
        addend = is_immediate(index) ? dword(index.immediate + offset)
                 : offset            ? xe_alu2(s, INTEL_ADD, INTEL_UD, index, addend)
                                     : index;
    }
    if (!is_immediate(addend) || addend.immediate)
        add_wide(s, t, addend);
    else if (instr->access.space == IR_SPACE_GLOBAL)
        absorb_sums(s, t, instr->src[0]);
    for (unsigned i = 0; i < 2; i++)
        if (is_given(t->addends[i]))
            t->address[i] = retyped(xe_in_register(s, t->address[i]), INTEL_D);
}

/* The channels' dwords are interleaved. The address of a dword counts dwords. */
static Operand private_address(Selector *s, const IrInstr *instr, uint32_t offset)
{
    offset +=
        s->private_offsets[constant_value(s, instr->src[1])] + s->program->private_start / s->width;
    Operand place = xe_get_integer(s, instr->src[0], INTEL_UD);
    Operand scale = immediate(INTEL_UW, instr->bits >= 32 ? s->width / 4 : s->width);
    if (instr->bits >= 32 && is_immediate(place))
        return xe_add_in_vector(s, xe_lane_ids(), (place.immediate + offset) * (s->width / 4));
    if (instr->bits >= 32) {
        Value *value = &s->values[ir_id(instr->src[0])];
        if (!value->interleaved || value->interleaved_at != s->run_start) {
            value->interleaved =
                xe_alu3(s, INTEL_MAD, INTEL_UD, xe_lane_ids(), place, scale).immediate;
            value->interleaved_at = s->run_start;
        }
        return xe_add_in_vector(s, temporary(MIR_VECTOR, value->interleaved, INTEL_UD),
                                offset * (s->width / 4));
    }
    place = xe_alu2(s, INTEL_ADD, INTEL_UD, place, dword(offset));
    Operand within =
        xe_alu3(s, INTEL_MAD, INTEL_UD, xe_alu2(s, INTEL_AND, INTEL_UD, place, dword(3)),
                xe_lane_ids(), immediate(INTEL_UW, 4));
    return xe_alu3(s, INTEL_MAD, INTEL_UD, within,
                   xe_alu2(s, INTEL_AND, INTEL_UD, place, dword(~3U)), scale);
}

void xe_find_address(Selector *s, const IrInstr *instr, uint32_t offset, Transfer *t)
{
    Operand *address = t->address;
    offset += instr->access.offset;
    if (is_wide(instr))
        find_wide_address(s, instr, offset, t);
    else if (instr->access.space == IR_SPACE_PRIVATE)
        address[0] = private_address(s, instr, offset);
    else if (offset)
        address[0] = xe_add_in_vector(s, xe_get_integer(s, instr->src[0], INTEL_D), offset);
    else
        address[0] = xe_in_vector(s, xe_get(s, instr->src[0]));
}
