/* Loads that need no message for each channel: from the payload, or in blocks. */
#include "intel/select/memory.h"

#include "intel/graphics.h"

/* Reads 4, 8 or 16 dwords into scalars. The header is built where the answer will go. */
static void read_block(Selector *s, const IrInstr *instr, unsigned first, unsigned count,
                       Operand *words)
{
    Operand address = xe_get(s, instr->src[0]);
    Operand offset = dword(instr->access.offset + 4 * first);
    Surface surface = xe_find_surface(s, instr->src[1]);
    IntelInstr message =
        xe_message(s, (IntelMessage){INTEL_UNALIGNED_CONSTANT_READ, 1, 16, .count = count / 4});
    xe_begin(s, MIR_IS_FAR_LOAD);
    Operand block = xe_define(s, MIR_SCALAR, max_u32(count, 8), 0, INTEL_UD);
    Operand place = temporary(MIR_SCALAR, block.immediate + 2, INTEL_UD);
    for (unsigned i = 0; i < count; i++)
        words[first + i] = temporary(MIR_SCALAR, block.immediate + i, INTEL_UD);
    xe_set_surface(s, &message, surface);
    if (is_immediate(address))
        xe_add_unmasked(s, 1, INTEL_MOV, place, dword(address.immediate + offset.immediate),
                        no_operand());
    else
        xe_add_unmasked(s, 1, INTEL_ADD, place, address, offset);
    xe_add_unmasked_send(s, &message, xe_guard_unmasked_send(s), block, block);
}

static bool suits_blocks(const Selector *s, const IrInstr *instr, unsigned count)
{
    return instr->access.space == IR_SPACE_BUFFER && instr->access.flags == IR_ACCESS_READ_ONLY &&
           count >= MOST_WORDS && !s->wants_vector && !is_per_channel(xe_get(s, instr->src[0]));
}

/* No block reaches past the last word, which may be the buffer's:
 * a short one steps back instead. */
static void read_blocks(Selector *s, const IrInstr *instr, Operand *words, unsigned count)
{
    for (unsigned done = 0, part; done < count; done += part) {
        part = min_u32(2U << highest_bit(max_u32(count - done, MOST_WORDS) - 1), 16);
        part = part > count ? part / 2 : part;
        read_block(s, instr, min_u32(done, count - part), part, words);
    }
}

static IntelType element_type(const IrInstr *load)
{
    return load->bits >= 32 ? INTEL_UD : load->bits == 16 ? INTEL_UW : INTEL_UB;
}

static void read_push_constants(Selector *s, const IrInstr *instr, Operand *words, unsigned count)
{
    IntelType type = element_type(instr);
    Operand address = xe_get(s, instr->src[0]);
    uint32_t size = s->program->arguments.pushed;
    uint32_t offset = instr->access.offset;
    if (!is_immediate(address) && (offset >= size || offset % type_size(type))) {
        address = xe_alu2(s, INTEL_ADD, INTEL_UD, address, dword(offset));
        offset = 0;
    }
    for (unsigned i = 0; i < count; i++, offset += 4) {
        if (!is_immediate(address))
            words[i] = xe_read_indirect(s, s->push_start + offset, address, size - 1, type);
        else if (address.immediate + offset >= size)
            words[i] = dword(0);
        else
            words[i] = element_at(s->push_start + address.immediate + offset, type);
    }
}

bool xe_load_uniform(Selector *s, const IrInstr *load, Operand *words, unsigned count)
{
    int32_t pushed = intel_find_pushed(s->program, load);
    if (load->access.space == IR_SPACE_PUSH)
        read_push_constants(s, load, words, count);
    else if (pushed != INTEL_NOT_PUSHED)
        for (unsigned i = 0; i < count; i++)
            words[i] = element_at(s->push_start + (uint32_t)pushed + 4 * i, element_type(load));
    else if (suits_blocks(s, load, count))
        read_blocks(s, load, words, count);
    else
        return false;
    return true;
}
