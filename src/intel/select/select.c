/* The walk over the IR. */
#include "intel/select/selector.h"

#include "ir/uses.h"

static void select_vector(Selector *s, const IrInstr *instr)
{
    Operand words[8];
    if (instr->op == IR_MOV)
        xe_get_words(s, instr->src[0], instr->components, words);
    for (unsigned i = 0, count = 0; instr->op == IR_VEC && i < instr->components; i++)
        count += xe_get_words(s, instr->src[i], 1, words + count);
    xe_set_words(s, s->id, words);
}

void xe_select_instr(Selector *s, const IrInstr *instr)
{
    s->wants_vector = s->values[s->id].per_channel || s->program->avoids_scalars;
    s->first_instr = s->mir->instrs.count;
    switch ((IrOp)instr->op) {
    case IR_VEC:
    case IR_MOV: select_vector(s, instr); break;
    case IR_SELECT: xe_select_select(s, instr); break;
    case IR_IADD ... IR_SUDOT: xe_select_integer(s, instr); break;
    case IR_AND ... IR_FIND_MSB: xe_select_bits(s, instr); break;
    case IR_IEQ ... IR_FLTU: xe_select_compare(s, instr); break;
    case IR_FNEG ... IR_FDIV: xe_select_float(s, instr); break;
    case IR_ZEXT ... IR_PACK_SAT_I16: xe_select_resize(s, instr); break;
    case IR_U2F ... IR_F2F_RTZ: xe_select_conversion(s, instr); break;
    case IR_LOCAL_ID_X ... IR_SUBGROUP_ID: xe_select_system_value(s, instr); break;
    case IR_BALLOT ... IR_SCAN_EXCLUSIVE: xe_select_subgroup(s, instr); break;
    case IR_LOAD ... IR_BUFFER_SIZE: xe_select_memory(s, instr); break;
    case IR_SAMPLE ... IR_IMAGE_ATOMIC: xe_select_image(s, instr); break;
    case IR_BARRIER: xe_select_barrier(s, instr); break;
    case IR_VIEW_INDEX ... IR_OUTPUT: xe_select_stage_instr(s, instr); break;
    default:
        context_fail(s->program->context, LATHE_UNSUPPORTED, "'%s' is not supported on Intel",
                     ir_ops[instr->op].name);
    }
}

/* Arrays come first in scratch memory, unless that would put the spills out of reach. */
static void place_private_arrays(Selector *s)
{
    IntelProgram *program = s->program;
    uint32_t count = s->shader->private_sizes.count;
    if (!count)
        return;
    s->private_offsets = NEW_ZEROED(program->context, uint32_t, count);
    for (IrId id = 1; id < s->shader->code.instrs.count; id++) {
        const IrInstr *instr = &s->instrs[id];
        if (ir_op_is(instr->op, IR_IS_MEMORY) && instr->access.space == IR_SPACE_PRIVATE &&
            s->uses[id])
            s->private_offsets[constant_value(s, instr->src[1])] = true;
    }
    program->private_bytes = ir_place_private_arrays(s->shader, s->private_offsets) * s->width;
    program->private_start = program->private_bytes > INTEL_SPILL_REACH / 2 ? INTEL_SPILL_REACH : 0;
}

void xe_select(IntelProgram *program)
{
    IrShader *shader = program->shader;
    Context *context = program->context;
    uint32_t count = shader->code.instrs.count;
    Selector s = {.program = program,
                  .shader = shader,
                  .instrs = shader->code.instrs.items,
                  .mir = &program->mir,
                  .width = program->width,
                  .piece = min_u32(program->width, 16),
                  .uses = ir_count_uses(shader),
                  .values = NEW_ZEROED(context, Value, count),
                  .flag_count = 4,
                  .reachable = true};
    LIST_RESERVE(context, s.units, count + count / 2);
    LIST_RESERVE(context, program->templates, count + count / 2 + 16);
    *LIST_ADD(context, program->blocks) = (IntelBlock){0};
    mir_begin(s.mir, context, shader->switches, count + count / 2 + 16);
    program->arguments = intel_lay_out_arguments(shader);
    xe_survey_values(&s);
    place_private_arrays(&s);
    (shader->stage == LATHE_STAGE_COMPUTE ? xe_begin_compute : xe_begin_stage)(&s);
    for (s.id = 1; s.id < count; s.id++) {
        const IrInstr *instr = &s.instrs[s.id];
        if (shader->stage == LATHE_STAGE_FRAGMENT && !s.open.count)
            xe_visit_outermost(&s, instr);
        if (ir_opens_construct(instr) && !s.uses[s.id])
            s.id = instr->end;
        else if (ir_op_is(instr->op, IR_IS_CONTROL))
            s.run_start = s.id = xe_select_control(&s, instr);
        else if (s.uses[s.id] && instr->op != IR_PHI && !s.values[s.id].is_selected)
            xe_select_instr(&s, instr);
    }
    (s.stage ? xe_end_stage : xe_end_compute)(&s);
    mir_finish(s.mir);
    mir_remove_dead_code(s.mir);
}
