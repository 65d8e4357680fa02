/* Writes bundles and their templates, with no thought for what is legal. */
#include "intel/select/selector.h"

static MirInstr *open_bundle(const Selector *s)
{
    return &LIST_LAST(s->mir->instrs);
}

MirInstr *xe_begin(Selector *s, unsigned traits)
{
    MirInstr *instr = mir_add_instr(s->mir, 0, traits);
    instr->fields = (IntelBundle){.first = s->program->templates.count}.all;
    s->staged = 0;
    return instr;
}

Operand xe_define(Selector *s, MirFile file, unsigned size, unsigned flags, IntelType type)
{
    MirOperand *def = mir_add_def(s->mir, open_bundle(s), file, size);
    def->flags = flags;
    return temporary(file, def->value, type);
}

static MirOperand use_of(Operand operand)
{
    return (MirOperand){.value = operand.immediate, .kind = operand.file - INTEL_SCALAR_TEMP};
}

Operand xe_define_over(Selector *s, Operand old)
{
    MirOperand use = use_of(old);
    Operand result = xe_define(s, use.kind, 1, MIR_TIED, old.type);
    use.flags = MIR_TIED;
    mir_add_use(s->mir, open_bundle(s), &use, 1);
    return result;
}

Operand xe_use_tuple(Selector *s, const Operand *members, unsigned size)
{
    MirOperand uses[MIR_MAX_OPERANDS];
    for (unsigned i = 0; i < size; i++)
        uses[i] = use_of(members[i]);
    Operand tuple = members[0];
    tuple.number = open_bundle(s)->operand_count + 1;
    mir_add_use(s->mir, open_bundle(s), uses, size);
    return tuple;
}

/* Has a temporary name an operand of the bundle, which is added unless it is there. */
static inline void bind(Selector *s, MirInstr *bundle, Operand *operand)
{
    if (operand->file == INTEL_PREPARED)
        bundle->form |= INTEL_FORM_PREPARED;
    if (!is_temporary(*operand) || operand->number)
        return;
    const MirOperand *operands = mir_operands(s->mir, bundle);
    unsigned index = 0;
    while (index < bundle->operand_count &&
           (operands[index].value != operand->immediate ||
            (index >= bundle->def_count && operands[index].flags & MIR_TIED)))
        index++;
    if (index == bundle->operand_count) {
        MirOperand use = use_of(*operand);
        mir_add_use(s->mir, bundle, &use, 1);
    }
    operand->number = index + 1;
}

IntelTemplate *xe_add(Selector *s, unsigned opcode, Operand dst, Operand a, Operand b, Operand c)
{
    MirInstr *bundle = open_bundle(s);
    bundle->fields += (IntelBundle){.count = 1}.all;
    bool is_single = is_given(dst) && !is_per_channel(dst);
    IntelTemplate *template = LIST_ADD(s->program->context, s->program->templates);
    *template = (IntelTemplate){
        {.opcode = opcode, .size = 1, .no_mask = is_single, .dst = dst, .src = {a, b, c}},
        is_single ? 0 : s->piece};
    bind(s, bundle, &template->instr.dst);
    for (unsigned i = 0; i < 3; i++)
        bind(s, bundle, &template->instr.src[i]);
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
