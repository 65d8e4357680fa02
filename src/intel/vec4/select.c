/* The walk over the IR, and what Haswell refuses. */
#include "intel/vec4/selector.h"

#include "ir/uses.h"

void vec4_refuse(const Vec4Selector *s, const char *what)
{
    context_fail(s->program->context, LATHE_UNSUPPORTED, "hsw does not support %s", what);
}

static void set_float_mode(Vec4Selector *s)
{
    IrFloatMode mode = s->shader->float_mode;
    if (mode.preserve_denormals & 32)
        vec4_refuse(s, "DenormPreserve for 32-bit floats");
    if (mode.flush_denormals & 16)
        vec4_refuse(s, "DenormFlushToZero for 16-bit floats");
    if (!mode.round_toward_zero)
        return;
    /* Nothing else waits for a write to cr0. */
    Operand control = architecture_register(INTEL_CONTROL, 0, INTEL_UD);
    vec4_begin(s, MIR_HAS_EFFECT | MIR_IS_FENCE);
    vec4_add_unmasked(s, 1, INTEL_OR, control, control, dword(INTEL_TOWARD_ZERO))->switches_thread =
        true;
}

/* ---- Values that need no instruction ---- */

static bool is_view(const IrInstr *instr)
{
    switch (instr->op) {
    case IR_FNEG:
    case IR_FABS: return instr->bits == 32;
    case IR_VEC:
    case IR_MOV:
    case IR_TRUNC:
    case IR_READ_FIRST ... IR_SCAN_INCLUSIVE: return true; /* a subgroup is one vertex */
    default: return false;
    }
}

static void survey_load(const Vec4Selector *s, const IrInstr *load, Value *value)
{
    int32_t pushed = vec4_find_pushed(s, load);
    if (pushed != INTEL_NOT_PUSHED && pushed % 4 == 0) {
        value->storage = IS_UNIFORM;
        value->at = (uint32_t)pushed;
    }
}

static void survey(Vec4Selector *s)
{
    IrId run = 0;
    s->values[0] = (Value){0};
    for (IrId id = 1; id < s->shader->code.instrs.count; id++) {
        const IrInstr *instr = &s->instrs[id];
        Value *value = &s->values[id];
        run = ir_op_is(instr->op, IR_IS_CONTROL) ? id : run;
        *value = (Value){.run = run,
                         .shape = plain_shape(instr->components),
                         .storage = is_view(instr) ? IS_VIEW : IS_COMPUTED,
                         .channels = INTEL_XYZW};
        if (instr->op < IR_LOAD || !s->uses[id])
            continue;
        if (instr->op == IR_LOAD)
            survey_load(s, instr, value);
        else if (instr->op == IR_OUTPUT)
            vec4_note_output(s, instr);
        else if (instr->op == IR_ATTRIBUTE ||
                 (instr->op >= IR_VIEW_INDEX && instr->op <= IR_DRAW_INDEX))
            vec4_find_input(s, id);
    }
}

/* ---- Control flow ---- */

static IntelGuard test(void *s, IrRef condition)
{
    return vec4_test(s, condition);
}

static void bring(void *s, const IrInstr *phi, IrRef source, MirTemp *temps)
{
    *temps = vec4_gather_value(s, source, phi->components);
}

static void define_phi(void *selector, IrId id, const MirTemp *temps)
{
    Vec4Selector *s = selector;
    vec4_set_temporary(s, id, *temps);
    s->values[id].taken = INTEL_ALL_CHANNELS;
}

/* No bundle reaches the last register of staging. */
static Operand goals(Vec4Selector *s)
{
    return vec4_register(vec4_staging(s, VEC4_MOST_STAGING + 1) + VEC4_MOST_STAGING, INTEL_UD);
}

static void set_goal(void *s, uint32_t depth, IntelGuard guard)
{
    vec4_begin(s, MIR_HAS_EFFECT | (guard.control ? MIR_READS_FLAG : 0));
    set_guard(
        vec4_add(s, INTEL_MOV, masked(goals(s), INTEL_ALL_CHANNELS), dword(depth), no_operand()),
        guard);
}

static IntelGuard test_goal_below(void *s, uint32_t depth)
{
    vec4_begin(s, MIR_HAS_EFFECT);
    IntelInstr *compare =
        vec4_add(s, INTEL_CMP, nowhere(INTEL_UD, INTEL_ALL_CHANNELS), goals(s), dword(depth));
    compare->condition = INTEL_LT;
    compare->flag = VEC4_SPARE_FLAG;
    compare->switches_thread = true;
    return (IntelGuard){INTEL_REPLICATE_X, VEC4_SPARE_FLAG, false};
}

static const IntelFlowHooks hooks = {test, bring, define_phi, set_goal, test_goal_below};

/* ---- The walk ---- */

static void select_instr(Vec4Selector *s, const IrInstr *instr)
{
    Value *value = &s->values[s->id];
    if (!value->leader) {
        value->leader = s->id;
        value->taken = value->shape.mask;
    }
    s->shape = value->shape;
    s->saturates = false;
    switch ((IrOp)instr->op) {
    case IR_PHI:
    case IR_OUTPUT: break;
    case IR_SELECT: vec4_select_select(s, instr); break;
    case IR_IADD ... IR_FIND_MSB:
    case IR_ZEXT ... IR_JOIN:
    case IR_LANE_ID ... IR_COUNT_BELOW: vec4_select_integer(s, instr); break;
    case IR_IEQ ... IR_FLTU: vec4_select_compare(s, instr); break;
    case IR_FNEG ... IR_FCOS:
    case IR_U2F ... IR_F2F: vec4_select_float(s, instr); break;
    case IR_LOAD ... IR_COMPARE_SWAP:
    case IR_BARRIER: vec4_select_memory(s, instr); break;
    case IR_BUFFER_SIZE: vec4_select_buffer_size(s, instr); break;
    case IR_VERTEX_INDEX:
    case IR_INSTANCE_INDEX: vec4_select_index(s, instr); break;
    default:
        if (!ir_op_is(instr->op, IR_IS_IMAGE))
            vec4_refuse(s, ir_ops[instr->op].name);
        vec4_select_image(s, instr);
    }
}

void vec4_select(IntelProgram *program)
{
    IrShader *shader = program->shader;
    uint32_t count = shader->code.instrs.count;
    Vec4Selector s = {.program = program,
                      .shader = shader,
                      .instrs = shader->code.instrs.items,
                      .mir = &program->mir,
                      .uses = ir_count_uses(shader),
                      .values = NEW_ARRAY(program->context, Value, count)};
    s.flow = intel_begin_flow(program, &hooks, &s, count / 2 + 16);
    vec4_staging(&s, VEC4_LEAST_STAGING);
    vec4_begin_vertex(&s);
    set_float_mode(&s);
    survey(&s);
    vec4_plan(&s);
    vec4_begin_private(&s);
    const uint32_t *origins = ir_origins(shader);
    for (s.id = 1; s.id < count; s.id++) {
        const IrInstr *instr = &s.instrs[s.id];
        const Value *value = &s.values[s.id];
        if (origins)
            mir_set_origin(s.mir, origins[s.id]);
        if (ir_opens_construct(instr) && !s.uses[s.id])
            s.id = instr->end;
        else if (ir_op_is(instr->op, IR_IS_CONTROL))
            s.run = s.id = intel_select_control(&s.flow, s.id);
        else if (value->is_gathered)
            vec4_select_vector(&s, instr);
        else if (s.uses[s.id] && value->storage == IS_COMPUTED && !value->is_absorbed &&
                 instr->op != IR_PHI)
            select_instr(&s, instr);
    }
    vec4_end_vertex(&s);
    mir_finish(s.mir);
}
