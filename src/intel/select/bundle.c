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

IntelTemplate *xe_add(Selector *s, unsigned opcode, Operand dst, Operand a, Operand b, Operand c)
{
    bool is_single = is_given(dst) && !is_per_channel(dst);
    IntelTemplate *template = intel_add_template(s->program);
    *template = (IntelTemplate){
        {.opcode = opcode, .size = 1, .no_mask = is_single, .dst = dst, .src = {a, b, c}},
        is_single ? 0 : s->piece};
    intel_bind(s->program, &template->instr.dst);
    for (unsigned i = 0; i < 3; i++)
        intel_bind(s->program, &template->instr.src[i]);
    return template;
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
