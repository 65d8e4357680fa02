/* Gen12LP's bundles, whose templates are for all channels or for one. */
#include "intel/select/selector.h"

#include "intel/bundle.h"

MirInstr *xe_begin(Selector *s, unsigned traits)
{
    s->staged = s->kept;
    return intel_begin_bundle(s->program, traits);
}

Operand xe_define(Selector *s, MirFile file, unsigned size, unsigned flags, IntelType type)
{
    return intel_define(s->program, file, size, flags, type);
}

Operand xe_define_over(Selector *s, Operand old)
{
    return intel_define_over(s->program, old);
}

Operand xe_use_tuple(Selector *s, const Operand *members, unsigned size)
{
    return intel_use_tuple(s->program, members, size, 0);
}

static inline IntelTemplate *add(Selector *s, unsigned opcode, Operand dst,
                                 const Operand sources[3], bool is_single)
{
    IntelTemplate *template = intel_add_template(s->program, opcode);
    template->piece = is_single ? 0 : s->piece;
    template->instr.size = 1;
    template->instr.no_mask = is_single;
    template->instr.dst = dst;
    memcpy(template->instr.src, sources, sizeof template->instr.src);
    return template;
}

IntelTemplate *xe_add(Selector *s, unsigned opcode, Operand dst, Operand a, Operand b, Operand c)
{
    IntelTemplate *template =
        add(s, opcode, dst, (Operand[]){a, b, c}, is_given(dst) && !is_per_channel(dst));
    intel_bind(s->program, template->instr.operands, 4);
    return template;
}

Operand xe_add_bundle(Selector *s, MirFile file, IntelOpcode opcode, IntelType type,
                      const Operand sources[3])
{
    xe_begin(s, 0);
    /* With three sources, a destination starts at a multiple of 8 bytes. */
    Operand result = file == MIR_SCALAR && intel_opcodes[opcode].format == INTEL_FORMAT_TERNARY
                         ? xe_define(s, MIR_SCALAR, 2, 0, type)
                         : intel_define(s->program, file, 1, 0, type);
    IntelInstr *instr = &add(s, opcode, result, sources, file == MIR_SCALAR)->instr;
    instr->dst.number = 1;
    intel_bind(s->program, instr->src, 3);
    return result;
}

IntelInstr *xe_once(IntelTemplate *template, unsigned size, unsigned first_channel)
{
    template->piece = 0;
    template->instr.size = size;
    template->instr.first_channel = first_channel;
    return &template->instr;
}

IntelInstr *xe_add_unmasked(Selector *s, unsigned size, unsigned opcode, Operand dst, Operand a,
                            Operand b)
{
    IntelInstr *instr = xe_once(xe_add(s, opcode, dst, a, b, no_operand()), size, 0);
    instr->no_mask = true;
    return instr;
}

uint32_t xe_staging(Selector *s, unsigned registers)
{
    IntelProgram *program = s->program;
    uint32_t first = program->payload_registers + s->staged;
    s->staged += registers;
    program->staging_registers = max_u32(program->staging_registers, s->staged);
    return first * INTEL_REGISTER_SIZE;
}
