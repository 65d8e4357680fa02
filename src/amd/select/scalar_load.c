/* Loads through the scalar unit, in as few instructions as their sizes allow. */
#include "amd/select/selector.h"

void hold_spare_words(Selector *s, Unit first, unsigned count)
{
    MirInstr *instr = mir_add_instr(s->mir, AMD_PSEUDO_NOTHING, MIR_HAS_EFFECT);
    for (; count--; first.value++)
        mir_add_use(s->mir, instr, &first, 1);
}

void scalar_load(Selector *s, const Unit *base, unsigned base_size, Unit offset, uint32_t immediate,
                 Unit *words, unsigned count)
{
    static const uint16_t opcodes[5][2] = {{AMD_S_LOAD_B32, AMD_S_BUFFER_LOAD_B32},
                                           {AMD_S_LOAD_B64, AMD_S_BUFFER_LOAD_B64},
                                           {AMD_S_LOAD_B128, AMD_S_BUFFER_LOAD_B128},
                                           {AMD_S_LOAD_B256, AMD_S_BUFFER_LOAD_B256},
                                           {AMD_S_LOAD_B512, AMD_S_BUFFER_LOAD_B512}};
    Unit registers[4];
    memcpy(registers, base, base_size * sizeof *base);
    gather(s, MIR_SCALAR, registers, base_size);
    offset =
        is_constant(offset) && !offset.value ? raw_unit(AMD_NULL) : in_file(s, MIR_SCALAR, offset);
    bool checked = base_size == 4;
    for (unsigned done = 0; done < count;) {
        /* Only a bounds-checked load may read more than it was asked for. */
        unsigned left = min_u32(count - done, 16);
        unsigned order = highest_bit(left) + (checked && !is_power_of_two(left));
        MirInstr *instr = begin_instr(s, opcodes[order][checked]);
        instr->fields = (AmdFields){.memory.offset = (int32_t)(immediate + 4 * done)}.all;
        MirTemp first = mir_add_def(s->mir, instr, MIR_SCALAR, 1U << order)->value;
        mir_add_use(s->mir, instr, registers, base_size);
        mir_add_use(s->mir, instr, &offset, 1);
        for (unsigned i = 0; i < min_u32(left, 1U << order); i++)
            words[done++] = temp_unit(MIR_SCALAR, first + i);
        if (left < 1U << order && order > 2)
            hold_spare_words(s, temp_unit(MIR_SCALAR, first + left), (1U << order) - left);
    }
}
