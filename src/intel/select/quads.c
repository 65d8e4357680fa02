/* Helper lanes, discards and derivatives.
 *
 * Every lane of a quad runs. If it matters which are helpers, f1 has a bit for each of those, and
 * predicates what writes. A discard only sets bits there; a quad that is all helpers then leaves at
 * the next place outside all constructs.
 *
 * A lane that is off may have any other value in a register. So a derivative in divergent flow is
 * computed before the outermost construct, if its source allows. A sample's coordinates are copied
 * there, to the start of staging, which they keep.
 */
#include "intel/select/stage.h"

#include "ir/divergence.h"

enum { COVERED = INTEL_REGISTER_SIZE + 28 }; /* in the thread's header, a word for 16 lanes */

static bool has_derivatives(const Selector *s)
{
    return bit_field(survey_of(s)->opcodes, IR_DDX - IR_VIEW_INDEX, IR_QUAD_COPY - IR_DDX + 1);
}

void xe_prepare_quads(Selector *s)
{
    const IrStage *survey = survey_of(s);
    if (has_derivatives(s))
        ir_analyse_divergence(s->program->shader);
    for (IrId id = 1; ir_stage_has(survey, IR_QUAD_COPY) && id < s->shader->code.instrs.count; id++)
        s->kept += s->instrs[id].op == IR_QUAD_COPY && s->uses[id] ? s->width / 8 : 0;
    if (!survey->writes_memory && !survey->state.discards && !ir_stage_has(survey, IR_IS_HELPER))
        return;
    s->flag_count = live_lanes.flag;
    s->writers = live_lanes;
    xe_begin(s, MIR_HAS_EFFECT | MIR_IS_FENCE);
    for (unsigned half = 0; half < divide_up(s->width, 16); half++)
        xe_add_unmasked(s, 1, INTEL_NOT, flag_register(live_lanes.flag + half, INTEL_UW),
                        element_at(COVERED + half * INTEL_REGISTER_SIZE, INTEL_UW), no_operand());
}

/* The order of the other flags is the business of their traits, and that of this one of fences. */
static void demote(Selector *s, IrRef condition)
{
    xe_test_or(s, opposite_guard(live_lanes), condition);
    MirInstr *test = &LIST_LAST(s->mir->instrs);
    test->traits =
        (test->traits & ~(MIR_READS_FLAG | MIR_WRITES_FLAG)) | MIR_HAS_EFFECT | MIR_IS_FENCE;
    s->stage->has_demoted = true;
}

static Operand is_helper(Selector *s)
{
    Operand zero = xe_in_register(s, dword(0));
    xe_begin(s, MIR_IS_FENCE);
    Operand result = xe_define(s, MIR_VECTOR, 1, 0, INTEL_UD);
    set_guard(&xe_add(s, INTEL_SEL, result, zero, dword(UINT32_MAX), no_operand())->instr,
              live_lanes);
    return result;
}

static Operand from_lane(Operand vector, unsigned lane, unsigned vertical, unsigned width,
                         unsigned horizontal)
{
    vector.offset = (int16_t)(4 * lane);
    return with_region(vector, vertical, width, horizontal);
}

/* A region gives lanes 0, 1, 0 and 1 of one quad only,
 * so a fine step down takes a quad at a time. */
static Operand derivative(Selector *s, const IrInstr *instr)
{
    Operand value = xe_get(s, instr->src[0]);
    if (!is_per_channel(value))
        return dword(0);
    value = retyped(xe_in_vector(s, value), xe_float_type(s, 32));
    unsigned step = instr->op == IR_DDX || instr->op == IR_DDX_FINE ? 1 : 2;
    unsigned group = instr->op == IR_DDX_FINE ? 2 : 4;
    xe_begin(s, 0);
    Operand slope = xe_define(s, MIR_VECTOR, 1, MIR_EARLY, INTEL_F);
    if (instr->op != IR_DDY_FINE)
        xe_add(s, INTEL_ADD, slope, from_lane(value, step, group, group, 0),
               negated(from_lane(value, 0, group, group, 0)), no_operand());
    else
        xe_add(s, INTEL_ADD, slope, from_lane(value, step, 0, 2, 1),
               negated(from_lane(value, 0, 0, 2, 1)), no_operand())
            ->piece = 4;
    return slope;
}

/* A fragment shader has no shared memory,
 * so that can stand for the copies in the order of things. */
static Operand quad_copy(Selector *s, Operand value)
{
    Operand copy = register_at(s->program->payload_registers + s->stage->copied, INTEL_UD);
    s->stage->copied += s->width / 8;
    xe_begin(s, MIR_HAS_EFFECT | MIR_WRITES_SHARED);
    xe_staging(s, 0);
    xe_add(s, INTEL_MOV, copy, value, no_operand(), no_operand());
    return copy;
}

void xe_select_across_quads(Selector *s, const IrInstr *instr)
{
    if (instr->op == IR_DEMOTE)
        demote(s, instr->src[0]);
    else if (instr->op == IR_QUAD_COPY)
        xe_set(s, quad_copy(s, xe_get(s, instr->src[0])));
    else
        xe_set(s, instr->op == IR_IS_HELPER ? is_helper(s) : derivative(s, instr));
}

/* ---- Outside all constructs ---- */

static bool needs_quads(const void *self, const IrInstr *instr)
{
    (void)self;
    return ir_is_derivative(instr->op);
}

static void select_early(void *self, IrId id)
{
    Selector *s = self;
    s->id = id;
    if (!s->values[id].is_selected)
        xe_select_instr(s, &s->instrs[id]);
    s->values[id].is_selected = true;
}

/* Leaving takes two instructions, which only messages, constructs or long arithmetic repay. */
static bool is_worth_leaving(const Selector *s)
{
    enum { LONG = 32 };
    unsigned count = 0;
    for (IrId id = s->id; id < s->shader->code.instrs.count && count < LONG; id++)
        if (s->uses[id])
            count += ir_op_is(s->instrs[id].op, IR_IS_IMAGE | IR_IS_CONTROL) ? LONG : 1;
    return count >= LONG;
}

void xe_visit_outermost(Selector *s, const IrInstr *instr)
{
    Stage *stage = s->stage;
    IrId id = s->id;
    if (!s->uses[id] || instr->op == IR_PHI || instr->op == IR_DEMOTE)
        return;
    if (stage->has_demoted && is_worth_leaving(s)) {
        intel_leave_early(&s->flow, (IntelGuard){INTEL_ALL_4, live_lanes.flag, false});
        s->run_start = s->id - 1;
    }
    stage->has_demoted = false;
    if (ir_opens_construct(instr) && has_derivatives(s))
        ir_select_quad_work(&s->shader->code, id, &(IrQuadWork){s, needs_quads, select_early});
    s->id = id;
}
