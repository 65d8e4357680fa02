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

/* ---- For control flow ---- */

static IntelGuard test(void *selector, IrRef condition)
{
    Selector *s = selector;
    s->wants_vector = false;
    return xe_test(s, condition);
}

static void bring(void *selector, const IrInstr *phi, IrRef source, MirTemp *temps)
{
    Selector *s = selector;
    Operand words[8];
    s->wants_vector = false;
    for (unsigned i = 0, count = xe_get_words(s, source, phi->components, words); i < count; i++)
        temps[i] = definition(s, source)->op == IR_UNDEF ? 0
                   : words[i].file == INTEL_VECTOR_TEMP
                       ? words[i].immediate
                       : xe_copy(s, MIR_VECTOR, words[i]).immediate;
}

static void define_phi(void *selector, IrId id, const MirTemp *temps)
{
    Selector *s = selector;
    Operand words[8];
    for (unsigned i = 0; i < (unsigned)s->instrs[id].components << (s->instrs[id].bits == 64); i++)
        words[i] = temps[i] ? temporary(MIR_VECTOR, temps[i], INTEL_UD) : dword(0);
    xe_set_words(s, id, words);
}

static Operand goals(void)
{
    return with_region(prepared(INTEL_GOALS, 0, INTEL_UW), 8, 8, 1);
}

static void set_goal(void *s, uint32_t depth, IntelGuard guard)
{
    xe_begin(s, MIR_HAS_EFFECT | (guard.control ? MIR_READS_FLAG : 0));
    set_guard(&xe_add(s, INTEL_MOV, goals(), immediate(INTEL_UW, depth), no_operand(), no_operand())
                   ->instr,
              guard);
}

static IntelGuard test_goal_below(void *s, uint32_t depth)
{
    xe_begin(s, MIR_HAS_EFFECT | MIR_WRITES_FLAG);
    IntelInstr *compare = &xe_add(s, INTEL_CMP, discarded(INTEL_UW), goals(),
                                  immediate(INTEL_UW, depth), no_operand())
                               ->instr;
    compare->condition = INTEL_LT;
    compare->flag = xe_take_flag(s);
    return (IntelGuard){INTEL_PER_CHANNEL, compare->flag, false};
}

static const IntelFlowHooks hooks = {test, bring, define_phi, set_goal, test_goal_below};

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
                  .flag_count = 4};
    LIST_RESERVE(context, s.units, count + count / 2);
    s.flow = intel_begin_flow(program, &hooks, &s, count + count / 2 + 16);
    xe_survey_values(&s);
    s.private_offsets = intel_place_private_arrays(program, s.width);
    (shader->stage == LATHE_STAGE_COMPUTE ? xe_begin_compute : xe_begin_stage)(&s);
    const uint32_t *origins = ir_origins(shader);
    for (s.id = 1; s.id < count; s.id++) {
        const IrInstr *instr = &s.instrs[s.id];
        if (origins)
            mir_set_origin(s.mir, origins[s.id]);
        if (shader->stage == LATHE_STAGE_FRAGMENT && !s.flow.open.count)
            xe_visit_outermost(&s, instr);
        if (ir_opens_construct(instr) && !s.uses[s.id])
            s.id = instr->end;
        else if (ir_op_is(instr->op, IR_IS_CONTROL))
            s.run_start = s.id = intel_select_control(&s.flow, s.id);
        else if (s.uses[s.id] && instr->op != IR_PHI && !s.values[s.id].is_selected)
            xe_select_instr(&s, instr);
    }
    (s.stage ? xe_end_stage : xe_end_compute)(&s);
    mir_finish(s.mir);
    mir_remove_dead_code(s.mir);
}
