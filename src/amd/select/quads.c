/* Helper lanes: derivatives, whole-quad mode, and discards.
 *
 * A shader runs in whole quads from its start to the last instruction that needs them. Exec gains
 * or loses helpers only outside all constructs, so the saved masks never have to change. While
 * there may be helpers, each access that writes is narrowed to the live lanes for just that
 * instruction.
 *
 * A lane that is off may have any other value in a register. So what reads across a quad in
 * divergent flow is computed before the outermost construct, if its sources allow. A sample's
 * coordinates are copied there, to registers that nothing else gets.
 */
#include "amd/select/stage.h"

#include "ir/image.h"

bool needs_quads(const void *selector, const IrInstr *instr)
{
    if (instr->op >= IR_FLAT && instr->op <= IR_INTERPOLATE)
        return is_at_least(selector, AMD_GFX11);
    return ir_takes_derivatives(instr) || instr->op == IR_SHUFFLE;
}

/* ---- Live lanes ---- */

Source live_lanes(const Selector *s)
{
    return from_units(s->masks.items, s->mask_size);
}

static void set_exec_from(Selector *s, AmdOpcode narrow, Source lanes)
{
    alu_with(s, mask_opcode(s, narrow), &lanes, &(AluOptions){.to_exec = true});
}

void enter_quads(Selector *s)
{
    set_exec_from(s, AMD_S_WQM_B32, exec_mask());
    s->stage->in_quads = s->stage->has_helpers = true;
}

void keep_from_helpers(Selector *s, MirInstr *instr)
{
    if (!s->stage || !s->stage->has_helpers)
        return;
    mir_add_use(s->mir, instr, s->masks.items, s->mask_size);
    instr->form = AMD_FORM_NARROWED;
    instr->traits |= MIR_WRITES_FLAG;
    s->scc = 0;
}

/* Turns off the lanes that are of no more use, and ends the wave if that is all of them. */
static void update_exec(Selector *s)
{
    Stage *stage = s->stage;
    stage->has_helpers = stage->in_quads = stage->last_in_quads >= s->id;
    set_exec_from(s, stage->in_quads ? AMD_S_WQM_B32 : AMD_S_MOV_B32, live_lanes(s));
    if (stage->has_demoted)
        emit_immediate(s, AMD_S_CBRANCH_EXECZ, stage->skip);
    stage->ends_early |= stage->has_demoted;
    stage->has_demoted = false;
}

/* Only the exports are left, and those end a wave with no lanes as well as any. */
void drop_helpers(Selector *s)
{
    if (s->stage->has_helpers || s->stage->has_demoted) {
        s->stage->has_demoted = false;
        update_exec(s);
    }
}

void select_demote(Selector *s, const IrInstr *instr)
{
    const IrInstr *negation = made_by(s, instr->src[0], IR_NOT);
    bool inverted = negation && !s->open.count;
    Source lanes = get(s, inverted ? negation->src[0] : instr->src[0]);
    if (s->open.count)
        lanes = is_constant(lanes.lo) && constant_bits(lanes)
                    ? exec_mask()
                    : alu2(s, mask_opcode(s, AMD_S_AND_B32), exec_mask(), lanes);
    Source rest = alu2(s, mask_opcode(s, inverted ? AMD_S_AND_B32 : AMD_S_AND_NOT1_B32),
                       live_lanes(s), lanes);
    memcpy(s->masks.items, (Unit[]){rest.lo, rest.hi}, s->mask_size * sizeof(Unit));
    s->stage->has_demoted = true;
}

/* ---- Derivatives ---- */

Source select_derivative(Selector *s, const IrInstr *instr)
{
    /* For each lane of a quad, in two bits: the lane that it subtracts, and the one it takes. */
    static const uint8_t lanes[][2] = {{0x00, 0x55}, {0x00, 0xaa}, {0xa0, 0xf5}, {0x44, 0xee}};
    const uint8_t *pair = lanes[instr->op - IR_DDX];
    Source value = get(s, instr->src[0]);
    if (!in_vgprs(value))
        return constant(0);
    AluOptions options = {
        .form = AMD_FORM_DPP16,
        .fields = {.lanes = pair[1], .row_mask = 15, .bank_mask = 15, .bound_ctrl = true}};
    Stage *stage = s->stage;
    bool shares = !pair[0] && stage->corner_until == s->mir->instrs.count &&
                  same_unit(stage->corner_of, value.lo) &&
                  stage->corner_until > LIST_LAST(s->mir->blocks).first;
    if (!shares)
        stage->corner = move_dpp(s, value, AMD_FORM_DPP16, pair[0]).lo;
    Source slope =
        alu_with(s, AMD_V_SUB_F32, (Source[]){value, from_unit(stage->corner)}, &options);
    stage->corner_of = value.lo;
    stage->corner_until = pair[0] ? 0 : s->mir->instrs.count;
    return slope;
}

Source select_quad_copy(Selector *s, const IrInstr *instr)
{
    AmdOperand copy = s->stage->next_copy++;
    emit_fixed(s, AMD_V_MOV_B32, copy, get(s, instr->src[0]).lo, constant_unit(0));
    return from_unit(raw_unit(copy));
}

/* ---- Outside all constructs ---- */

static void select_early(void *self, IrId id)
{
    Selector *s = self;
    s->id = id;
    if (!s->values[id].is_selected)
        select_instr(s, &s->instrs[id]);
    s->values[id].is_selected = true;
}

static void prepare_construct(Selector *s, IrId start)
{
    for (IrId id = start; graphics_of(s)->stage.state.discards && id < s->instrs[start].end; id++)
        s->stage->has_helpers |= s->instrs[id].op == IR_DEMOTE && s->uses[id];
    ir_select_quad_work(&s->shader->code, start, &(IrQuadWork){s, needs_quads, select_early});
    s->id = start;
}

void visit_outermost(Selector *s, const IrInstr *instr)
{
    Stage *stage = s->stage;
    if (s->shader->stage != LATHE_STAGE_FRAGMENT || !s->uses[s->id] || instr->op == IR_PHI)
        return;
    bool is_construct = ir_opens_construct(instr);
    bool minds_lanes =
        is_construct || ir_op_is(instr->op, IR_IS_MEMORY | IR_IS_IMAGE | IR_IS_CONVERGENT);
    bool spare_helpers = stage->in_quads && stage->tracks_lanes && stage->last_in_quads < s->id;
    if (minds_lanes && (stage->has_demoted || spare_helpers))
        update_exec(s);
    if (is_construct)
        prepare_construct(s, s->id);
}
