/* Writes bundles and their templates, with no thought for what is legal. */
#ifndef INTEL_BUNDLE_H
#define INTEL_BUNDLE_H

#include "intel/operands.h"

static inline MirInstr *intel_open_bundle(const IntelProgram *program)
{
    return &LIST_LAST(program->mir.instrs);
}

static inline MirInstr *intel_begin_bundle(IntelProgram *program, unsigned traits)
{
    MirInstr *instr = mir_add_instr(&program->mir, 0, traits);
    instr->fields = (IntelBundle){.first = program->templates.count}.all;
    return instr;
}

static inline Operand intel_define(IntelProgram *program, MirFile file, unsigned size,
                                   unsigned flags, IntelType type)
{
    MirOperand *def = mir_add_def(&program->mir, intel_open_bundle(program), file, size);
    def->flags = flags;
    return temporary(file, def->value, type);
}

static inline MirOperand intel_use_of(Operand operand, unsigned flags)
{
    return (MirOperand){operand.immediate, .kind = operand.file - INTEL_SCALAR_TEMP,
                        .flags = flags};
}

static inline Operand intel_define_over(IntelProgram *program, Operand old)
{
    MirOperand use = intel_use_of(old, MIR_TIED);
    Operand result = intel_define(program, use.kind, 1, MIR_TIED, old.type);
    mir_add_use(&program->mir, intel_open_bundle(program), &use, 1);
    return result;
}

static inline Operand intel_use_tuple(IntelProgram *program, const Operand *members, unsigned size,
                                      unsigned flags)
{
    MirOperand uses[MIR_MAX_OPERANDS];
    for (unsigned i = 0; i < size; i++)
        uses[i] = intel_use_of(members[i], flags);
    Operand tuple = members[0];
    tuple.number = intel_open_bundle(program)->operand_count + 1;
    mir_add_use(&program->mir, intel_open_bundle(program), uses, size);
    return tuple;
}

/* All but its operands starts as zeros. The caller fills those in, and binds them. */
static inline IntelTemplate *intel_add_template(IntelProgram *program, unsigned opcode)
{
    intel_open_bundle(program)->fields += (IntelBundle){.count = 1}.all;
    IntelTemplate *template = LIST_ADD(program->context, program->templates);
    memset(&template->instr, 0, offsetof(IntelInstr, operands));
    template->instr.opcode = opcode;
    template->piece = 0;
    return template;
}

/* Has each temporary name an operand of the open bundle, which is added unless it is there. */
static inline void intel_bind(IntelProgram *program, Operand *operand, unsigned count)
{
    MirInstr *bundle = intel_open_bundle(program);
    const MirOperand *bound = mir_operands(&program->mir, bundle);
    for (; count--; operand++) {
        if (operand->file < INTEL_SCALAR_TEMP)
            continue;
        if (operand->file == INTEL_PREPARED)
            bundle->form |= INTEL_FORM_PREPARED;
        if (!is_temporary(*operand) || operand->number)
            continue;
        unsigned index = 0;
        while (index < bundle->operand_count &&
               (bound[index].value != operand->immediate ||
                (index >= bundle->def_count && bound[index].flags & MIR_TIED)))
            index++;
        if (index == bundle->operand_count) {
            MirOperand use = intel_use_of(*operand, 0);
            mir_add_use(&program->mir, bundle, &use, 1);
        }
        operand->number = index + 1;
    }
}

#endif
