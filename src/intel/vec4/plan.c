/* Plans selection, from the last instruction to the first.
 *
 * A user absorbs a source that nothing else needs, where the hardware does both at once. A user
 * that wants several values in one register has them placed there: each then writes its own
 * channels, and no move gathers them. Outputs come first, as only their exact channels will do.
 */
#include "intel/vec4/selector.h"

#include "ir/image.h"

/* ---- Placing ---- */

static bool is_placeable(const Vec4Selector *s, IrId id)
{
    IrOp op = s->instrs[id].op;
    return s->values[id].storage == IS_COMPUTED && !s->values[id].leader &&
           (ir_op_is(op, IR_IS_ALU) || ir_is_float_dot(op));
}

/* The scalar behind one component of a source, past vectors. */
static IrRef scalar_of(const Vec4Selector *s, IrRef ref, unsigned component)
{
    if (!ir_id(ref))
        return ref;
    const IrInstr *def = &s->instrs[ir_id(ref)];
    component = ir_swizzle(ref, component);
    return def->op == IR_VEC ? def->src[component] : ir_ref(ir_id(ref)) | component;
}

static void put(Value *value, unsigned component, unsigned channel)
{
    value->shape.mask |= 1U << channel;
    value->shape.components = with_swizzle_at(value->shape.components, channel, component);
    value->channels = with_swizzle_at(value->channels, component, channel);
}

/* Gives a value the channels in which `scalars` name it, and `spare` ones for its other components.
 * Returns the channels, or 0 if there are too few. */
static unsigned place(Vec4Selector *s, IrId id, const IrRef scalars[4], unsigned spare)
{
    Value value = s->values[id];
    unsigned left = low_mask(s->instrs[id].components);
    value.shape.mask = 0;
    for (unsigned channel = 0; scalars && channel < 4; channel++) {
        if (ir_id(scalars[channel]) == id) {
            put(&value, scalars[channel] & 3, channel);
            left &= ~(1U << (scalars[channel] & 3));
        }
    }
    for (; left && spare; left &= left - 1, spare &= spare - 1)
        put(&value, lowest_bit(left), lowest_bit(spare));
    if (left)
        return 0;
    s->values[id] = value;
    return value.shape.mask;
}

/* Places what it can of the scalars, in one register: that of `leader`, in any channels, or else a
 * new one, each in its own. */
static void place_all(Vec4Selector *s, const IrRef scalars[4], IrId leader)
{
    const IrRef *exact = leader ? NULL : scalars;
    unsigned wanted = 0;
    for (unsigned channel = 0; exact && channel < 4; channel++)
        wanted |= (scalars[channel] && definition_of(s, scalars[channel])->op != IR_UNDEF)
                  << channel;
    for (unsigned channel = 0; channel < 4; channel++) {
        IrId id = ir_id(scalars[channel]);
        if (!is_placeable(s, id) || (leader && s->values[leader].run != s->values[id].run))
            continue;
        unsigned spare = INTEL_ALL_CHANNELS & ~wanted & ~s->values[leader].taken;
        unsigned mask = place(s, id, exact, spare);
        if (!mask)
            continue;
        leader = leader ? leader : id;
        s->values[id].leader = leader;
        s->values[leader].taken |= mask;
    }
}

/* The scalar that is negated in another, or 0. */
static IrRef negated_in(const Vec4Selector *s, IrRef scalar)
{
    const IrInstr *def = &s->instrs[ir_id(scalar)];
    return def->op == IR_FNEG && def->bits == 32 ? scalar_of(s, def->src[0], scalar & 3) : 0;
}

static void place_together(Vec4Selector *s, const IrRef scalars[4])
{
    IrId leader = 0;
    for (unsigned i = 0; i < 4 && !leader; i++)
        leader = s->values[ir_id(scalars[i])].leader;
    place_all(s, scalars, leader);
}

/* Those that are negated go to a register of their own, from which one move brings them all. */
static void want_lanes(Vec4Selector *s, const IrRef scalars[4], bool are_exact)
{
    IrRef positive[4];
    for (unsigned i = 0; i < 4; i++)
        positive[i] = negated_in(s, scalars[i]);
    if (are_exact)
        place_all(s, scalars, 0);
    else
        place_together(s, scalars);
    if (positive[0] | positive[1] | positive[2] | positive[3])
        place_together(s, positive);
}

static void want_exactly(Vec4Selector *s, IrRef ref, unsigned components)
{
    IrRef scalars[4] = {0};
    for (unsigned i = 0; i < components; i++)
        scalars[i] = scalar_of(s, ref, i);
    want_lanes(s, scalars, true);
}

static void mark_gathered(Vec4Selector *s, IrRef ref)
{
    while (s->values[ir_id(ref)].storage == IS_VIEW && s->instrs[ir_id(ref)].op != IR_VEC)
        ref = s->instrs[ir_id(ref)].src[0];
    s->values[ir_id(ref)].is_gathered = s->instrs[ir_id(ref)].op == IR_VEC;
}

/* ---- Absorbing ---- */

static bool is_private_to(const Vec4Selector *s, IrRef ref, IrId user, unsigned uses)
{
    IrId id = ir_id(ref);
    return id && s->uses[id] == uses && s->values[id].run == s->values[user].run;
}

static bool can_saturate(const IrInstr *instr)
{
    return instr->bits == 32 && ((instr->op >= IR_FADD && instr->op <= IR_FMAX) ||
                                 (instr->op >= IR_FDOT2 && instr->op <= IR_FCOS));
}

static unsigned add_votes(const Vec4Selector *s, IrId id, IrRef votes[4], unsigned count,
                          unsigned depth)
{
    const IrInstr *instr = &s->instrs[id];
    for (unsigned i = 0; i < 2 && count <= 4; i++) {
        IrRef ref = instr->src[i];
        const IrInstr *def = &s->instrs[ir_id(ref)];
        if (depth && def->op == instr->op && def->components == 1 && is_private_to(s, ref, id, 1))
            count = add_votes(s, ir_id(ref), votes, count, depth - 1);
        else if (count < 4 && ir_id(ref) && (!count || ir_id(ref) == ir_id(votes[0])))
            votes[count++] = ref;
        else
            count = 5;
    }
    return count;
}

unsigned vec4_list_votes(const Vec4Selector *s, IrId id, IrRef votes[4])
{
    const IrInstr *instr = &s->instrs[id];
    bool joins = (instr->op == IR_AND || instr->op == IR_OR) && instr->components == 1;
    return joins ? add_votes(s, id, votes, 0, 2) % 5 : 0;
}

static void absorb_votes(Vec4Selector *s, IrId id, IrId vector)
{
    s->values[id].is_absorbed = true;
    for (unsigned i = 0; i < 2; i++)
        if (ir_id(s->instrs[id].src[i]) != vector)
            absorb_votes(s, ir_id(s->instrs[id].src[i]), vector);
}

static void absorb_condition(Vec4Selector *s, IrRef ref, IrId user)
{
    for (; is_private_to(s, ref, user, 1) && s->instrs[ir_id(ref)].op == IR_NOT;
         ref = s->instrs[ir_id(ref)].src[0])
        s->values[ir_id(ref)].is_absorbed = true;
    IrRef votes[4];
    unsigned count = is_private_to(s, ref, user, 1) ? vec4_list_votes(s, ir_id(ref), votes) : 0;
    if (count) {
        absorb_votes(s, ir_id(ref), ir_id(votes[0]));
        ref = votes[0];
    }
    if (is_private_to(s, ref, user, max_u32(count, 1)) &&
        vec4_is_one_compare(s->instrs[ir_id(ref)].op))
        s->values[ir_id(ref)].is_absorbed = true;
}

bool vec4_is_masking(const Vec4Selector *s, const IrInstr *select)
{
    return ir_is_constant(select->src[1] & select->src[2]) && !constant_of(s, select->src[2]);
}

/* ---- The walk ---- */

static void plan_arithmetic(Vec4Selector *s, IrId id, const IrInstr *instr)
{
    if (instr->components > 1 || ir_is_float_dot(instr->op))
        for (unsigned i = 0; i < instr->source_count; i++)
            mark_gathered(s, instr->src[i]);
    if (instr->op == IR_SELECT && !vec4_is_masking(s, instr))
        absorb_condition(s, instr->src[0], id);
    else if (instr->op == IR_FSAT && is_private_to(s, instr->src[0], id, 1))
        s->values[ir_id(instr->src[0])].is_absorbed = can_saturate(definition_of(s, instr->src[0]));
}

static void plan_coordinates(Vec4Selector *s, const IrInstr *instr)
{
    IrImageOperands operands = ir_image_operands(&s->shader->code, instr);
    IrRef scalars[4] = {0};
    for (unsigned i = 0, count = 0; i < 4; i++)
        if (operands.at[IR_OPERAND_X + i])
            scalars[count++] = operands.at[IR_OPERAND_X + i];
    want_lanes(s, scalars, true);
}

static void plan_instr(Vec4Selector *s, IrId id, const IrInstr *instr)
{
    switch (instr->op) {
    case IR_IF: absorb_condition(s, instr->src[0], id - 1); break;
    case IR_PHI:
        for (uint32_t i = 0; i < instr->source_count; i++)
            want_exactly(s, ir_sources(&s->shader->code, instr)[i], instr->components);
        break;
    case IR_VEC:
        if (s->values[id].is_gathered)
            want_lanes(s, instr->src, false);
        break;
    case IR_STORE: want_exactly(s, instr->src[2], instr->components); break;
    case IR_SAMPLE ... IR_IMAGE_LOAD: plan_coordinates(s, instr); break;
    default:
        if (s->values[id].storage == IS_COMPUTED && ir_op_is(instr->op, IR_IS_PURE))
            plan_arithmetic(s, id, instr);
        break;
    }
}

void vec4_plan(Vec4Selector *s)
{
    for (uint64_t left = s->written_slots; left; left &= left - 1)
        want_lanes(s, s->slots[lowest_bit(left)], true);
    for (IrId id = s->shader->code.instrs.count; --id;)
        if (s->uses[id])
            plan_instr(s, id, &s->instrs[id]);
}
