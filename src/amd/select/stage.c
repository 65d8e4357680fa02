/* What vertex and fragment shaders have in common. */
#include "amd/select/stage.h"

#include "ir/image.h"

/* ---- Instructions ---- */

static void add_fixed_source(Selector *s, MirInstr *instr, Unit unit)
{
    if (is_constant(unit))
        unit.reg = amd_inline_constant(unit.value, AMD_TYPE_B32);
    mir_add_use(s->mir, instr, &unit, 1);
}

void emit_fixed(Selector *s, AmdOpcode opcode, AmdOperand dst, Unit a, Unit b)
{
    MirInstr *instr = begin_instr(s, opcode);
    instr->traits |= MIR_HAS_EFFECT | MIR_IS_FENCE;
    add_raw_def(s, instr, dst);
    add_fixed_source(s, instr, a);
    if (amd_opcodes[opcode].src[1])
        add_fixed_source(s, instr, b);
}

void emit_immediate(Selector *s, unsigned opcode, uint32_t immediate)
{
    unsigned reads = opcode == AMD_S_CBRANCH_SCC1 ? MIR_READS_FLAG : 0;
    mir_add_instr(s->mir, opcode, MIR_HAS_EFFECT | MIR_IS_FENCE | reads)->fields =
        (AmdFields){.immediate = (int32_t)immediate}.all;
    s->scc = 0;
}

uint32_t new_skip(Selector *s)
{
    return s->program->skip_count++;
}

/* ---- Exports ---- */

Export make_export(Selector *s, unsigned target, Output output)
{
    for (unsigned i = 0; i < 4; i++)
        output.units[i] = output.written >> i & 1 ? in_file(s, MIR_VECTOR, output.units[i])
                                                  : raw_unit(AMD_NO_OPERAND);
    return (Export){.output = output, .target = target};
}

MirInstr *emit_export(Selector *s, const Export *export, bool done)
{
    bool tells_lanes = done && s->shader->stage == LATHE_STAGE_FRAGMENT;
    MirInstr *instr = mir_add_instr(s->mir, AMD_EXP, MIR_HAS_EFFECT | MIR_IS_FENCE);
    AmdFields fields = {.all = 0};
    fields.exp = (AmdExportFields){.target = export->target,
                                   .done = done,
                                   .valid_mask = tells_lanes && !is_at_least(s, AMD_GFX11),
                                   .compressed = export->compressed};
    instr->fields = fields.all;
    for (unsigned i = 0; i < 4; i++)
        mir_add_use(s->mir, instr, &export->output.units[export->compressed ? i / 2 : i], 1);
    return instr;
}

static bool has_priority_hazard(const Selector *s)
{
    return s->program->processor->hazards & AMD_HAZARD_EXPORT_PRIORITY;
}

enum { RAISED_PRIORITY = 2 };

void end_exports(Selector *s)
{
    if (!has_priority_hazard(s))
        return;
    AmdWaitCounts exports = {AMD_NO_WAIT, AMD_NO_WAIT, 0};
    emit_immediate(s, AMD_S_SETPRIO, 0);
    emit_immediate(s, AMD_S_WAITCNT, amd_pack_waitcnt(s->program->isa, exports));
    emit_immediate(s, AMD_S_NOP, 0);
    emit_immediate(s, AMD_S_NOP, 0);
    emit_immediate(s, AMD_S_SETPRIO, RAISED_PRIORITY);
}

/* ---- The stage as a whole ---- */

void note_stage_instr(Selector *s, const IrInstr *instr)
{
    if (s->shader->stage == LATHE_STAGE_FRAGMENT)
        note_fragment_input(s, instr);
    for (unsigned i = 0; i < 4 && instr->op == IR_OUTPUT; i++)
        note_output_sign(s, instr->src[i]);
}

Stage *prepare_stage(Selector *s)
{
    if (s->shader->stage == LATHE_STAGE_COMPUTE)
        return NULL;
    if (!is_at_least(s, AMD_GFX10_3))
        context_fail(s->program->context, LATHE_UNSUPPORTED, "%s takes only compute shaders",
                     s->program->processor->identity.name);
    return NEW_ZEROED(s->program->context, Stage, 1);
}

void begin_stage(Selector *s)
{
    AmdGraphics *graphics = graphics_of(s);
    AmdArguments *arguments = &s->program->arguments;
    ir_survey_stage(s->program->shader, s->program->options, &arguments->explicit_size,
                    &graphics->stage);
    arguments->size = arguments->explicit_size;
    graphics->draw_values = graphics->stage.opcodes & low_mask(IR_DRAW_VALUE_COUNT);
    if (has_priority_hazard(s))
        emit_immediate(s, AMD_S_SETPRIO, RAISED_PRIORITY);
    s->stage->skip = new_skip(s);
    if (s->shader->stage == LATHE_STAGE_VERTEX)
        begin_vertex_shader(s);
    else
        begin_fragment_shader(s);
    if (count_bits(graphics->stage.state.varyings) > AMD_MAX_PARAMETERS)
        context_fail(s->program->context, LATHE_LIMIT_EXCEEDED,
                     "the shader has more than %d varyings, built-in ones included",
                     AMD_MAX_PARAMETERS);
}

static void hold_output(Selector *s, const IrInstr *instr)
{
    Output *output = &s->stage->outputs[instr->port];
    output->written = graphics_of(s)->stage.written[instr->port];
    for (unsigned i = 0; i < 4; i++)
        output->units[i] = get(s, instr->src[i]).lo;
}

void select_stage_instr(Selector *s, const IrInstr *instr)
{
    switch (instr->op) {
    case IR_VIEW_INDEX ... IR_DRAW_INDEX:
        set_units(s, s->id, &s->stage->draw_values[instr->op - IR_VIEW_INDEX]);
        break;
    case IR_VERTEX_INDEX ... IR_ATTRIBUTE:
        set_value(s, s->id, select_vertex_input(s, instr));
        break;
    case IR_DDX ... IR_DDY_FINE: set_value(s, s->id, select_derivative(s, instr)); break;
    case IR_QUAD_COPY: set_value(s, s->id, select_quad_copy(s, instr)); break;
    case IR_DEMOTE: select_demote(s, instr); break;
    case IR_OUTPUT: hold_output(s, instr); break;
    default: set_value(s, s->id, select_fragment_input(s, instr)); break;
    }
}

void end_stage(Selector *s)
{
    /* After a loop that never ends, only the skips come here. */
    if (!s->reachable) {
        mir_add_block(s->mir);
        memset(s->stage->outputs, 0, sizeof s->stage->outputs);
    }
    if (s->shader->stage == LATHE_STAGE_VERTEX)
        end_vertex_shader(s);
    else
        end_fragment_shader(s);
}
