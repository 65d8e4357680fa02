/* The walk over the IR, and the record of where each value is. */
#include "amd/select/selector.h"

#include "ir/divergence.h"
#include "ir/uses.h"

unsigned unit_count(const Selector *s, unsigned bits, unsigned components)
{
    return bits == 1 ? s->mask_size : (bits * components + 31) / 32;
}

/* ---- Reading values ---- */

static bool escapes_to_here(const Selector *s, IrRef ref)
{
    return definition(s, ref)->flags & IR_ESCAPES && s->id > s->sealed_at[ir_id(ref)];
}

bool is_uniform_here(const Selector *s, IrRef ref)
{
    return !(definition(s, ref)->flags & IR_DIVERGENT) && !escapes_to_here(s, ref);
}

static Source locate(Selector *s, IrRef ref)
{
    const IrInstr *def = definition(s, ref);
    if (ir_is_constant(ref))
        return constant(def->bits == 1 ? -def->constant : def->constant);
    IrId id = ir_id(ref);
    bool escapes = escapes_to_here(s, ref);
    const Unit *units =
        s->units.items + (escapes ? s->values[id].kept_unit : s->values[id].first_unit);
    size_t component = ref & 15;
    switch (def->bits) {
    case 32: return from_unit(units[component]);
    case 64: return from_units(units + 2 * component, 2);
    case 1: return escapes ? word_to_mask(s, units[0]) : from_units(units, s->mask_size);
    default: {
        Source half = from_unit(units[component / 2]);
        half.high_half = component & 1;
        return half.high_half && is_constant(half.lo) ? constant(half.lo.value >> 16) : half;
    }
    }
}

Source get_half(Selector *s, IrRef ref)
{
    const IrInstr *split = made_by(s, ref, IR_HIGH_HALF);
    if (!split || split->bits != 16)
        return locate(s, ref);
    Source whole = locate(s, split->src[0]);
    whole.high_half = true;
    return is_constant(whole.lo) ? constant(whole.lo.value >> 16) : whole;
}

Source get(Selector *s, IrRef ref)
{
    if (is_plain_word(s, ref))
        return plain_word(s, ref);
    Source source = locate(s, ref);
    return source.high_half ? from_unit(shift_down(s, source.lo)) : source;
}

static IrRef lane_of(IrRef ref, unsigned lane)
{
    return ir_is_constant(ref) ? ref : ir_ref(ir_id(ref)) | ir_swizzle(ref, lane);
}

static void collect(Selector *s, const IrRef *scalars, unsigned components, Unit *units)
{
    unsigned bits = definition(s, scalars[0])->bits;
    unsigned size = unit_count(s, bits, 1);
    for (unsigned lane = 0; lane < components; lane++) {
        if (bits == 16 && lane + 1 < components) {
            Source low = get_half(s, scalars[lane++]);
            *units++ = pack_halves(s, low, get_half(s, scalars[lane]));
            continue;
        }
        Source source = get(s, scalars[lane]);
        *units++ = source.lo;
        if (size > 1)
            *units++ = source.hi;
    }
}

void get_vector(Selector *s, IrRef ref, unsigned components, Unit *units)
{
    IrRef scalars[4] = {ref};
    for (unsigned lane = 0; lane < components; lane++)
        scalars[lane] = lane_of(ref, lane);
    collect(s, scalars, components, units);
}

const IrInstr *made_by(const Selector *s, IrRef ref, IrOp op)
{
    const IrInstr *def = &s->instrs[ir_id(ref)];
    return def->op == op && ir_id(ref) > s->run_start && def->components == 1 ? def : NULL;
}

const IrInstr *only_use_of(const Selector *s, IrRef ref, IrOp op)
{
    return s->uses[ir_id(ref)] == 1 ? made_by(s, ref, op) : NULL;
}

/* ---- Recording values ---- */

static void keep_for_each_lane(Selector *s, IrId id, unsigned count)
{
    Value *value = &s->values[id];
    const Unit *units = s->units.items + value->first_unit;
    value->kept_unit = s->units.count;
    if (s->instrs[id].bits == 1) {
        s->units.items[s->units.count++] = mask_to_word(s, from_units(units, count));
        return;
    }
    for (unsigned i = 0; i < count; i++)
        s->units.items[s->units.count++] =
            units[i].kind == MIR_SCALAR ? copy_to(s, MIR_VECTOR, units[i]) : units[i];
}

void set_units(Selector *s, IrId id, const Unit *units)
{
    const IrInstr *instr = &s->instrs[id];
    unsigned count = unit_count(s, instr->bits, instr->components);
    LIST_RESERVE(s->program->context, s->units, 2 * (size_t)count);
    s->values[id].first_unit = s->units.count;
    /* Part of a divergent value may be uniform, but nothing tracks whether that part escapes. */
    bool per_lane = instr->flags & IR_DIVERGENT && instr->bits > 1;
    for (unsigned i = 0; i < count; i++)
        s->units.items[s->units.count++] =
            per_lane && units[i].kind == MIR_SCALAR ? copy_to(s, MIR_VECTOR, units[i]) : units[i];
    if (instr->flags & IR_ESCAPES)
        keep_for_each_lane(s, id, count);
}

void set_value(Selector *s, IrId id, Source source)
{
    const IrInstr *instr = &s->instrs[id];
    if (source.lo.kind == MIR_VECTOR && instr->bits == 32 && instr->components == 1 &&
        !(instr->flags & IR_ESCAPES)) {
        s->values[id].first_unit = s->units.count;
        *LIST_ADD(s->program->context, s->units) = source.lo;
    } else {
        set_units(s, id, (Unit[]){source.lo, source.hi});
    }
}

/* ---- The walk ---- */

static Source select_scalar(Selector *s, const IrInstr *instr)
{
    switch ((IrOp)instr->op) {
    case IR_SELECT: return select_select(s, instr);
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_NOT: return instr->bits == 1 ? select_logic(s, instr) : select_bits(s, instr);
    case IR_IADD ... IR_SUDOT: return select_integer(s, instr);
    case IR_SHL ... IR_FIND_MSB: return select_bits(s, instr);
    case IR_IEQ ... IR_FLTU: return select_compare(s, instr);
    case IR_FNEG ... IR_FDIV: return select_float(s, instr);
    case IR_ZEXT ... IR_PACK_SAT_I16: return select_resize(s, instr);
    case IR_U2F ... IR_F2F_RTZ: return select_conversion(s, instr);
    case IR_BALLOT ... IR_SCAN_EXCLUSIVE: return select_subgroup(s, instr);
    case IR_CUBE_FACE ... IR_CUBE_MAJOR: return select_cube(s, instr);
    default: return select_system_value(s, instr);
    }
}

void select_instr(Selector *s, const IrInstr *instr)
{
    Unit units[8];
    if (ir_op_is(instr->op, IR_IS_ALU) && instr->components == 1 && instr->op != IR_MOV) {
        if (s->values[s->id].is_flipped)
            select_flipped(s, instr);
        else
            set_value(s, s->id, select_scalar(s, instr));
    } else if (instr->op == IR_VEC) {
        collect(s, instr->src, instr->components, units);
        set_units(s, s->id, units);
    } else if (instr->op == IR_MOV) {
        get_vector(s, instr->src[0], instr->components, units);
        set_units(s, s->id, units);
    } else if (ir_op_is(instr->op, IR_IS_MEMORY)) {
        select_memory(s, instr);
    } else if (instr->op == IR_BARRIER) {
        select_barrier(s, instr);
    } else if (ir_op_is(instr->op, IR_IS_IMAGE)) {
        select_image(s, instr);
    } else if (instr->op >= IR_VIEW_INDEX) {
        select_stage_instr(s, instr);
    } else if (instr->components > 1) {
        select_packed(s, instr);
    } else {
        set_value(s, s->id, select_scalar(s, instr));
    }
}

static bool is_dead_construct(const Selector *s, const IrInstr *instr)
{
    return ir_opens_construct(instr) && !s->uses[s->id];
}

void amd_select(AmdProgram *program)
{
    IrShader *shader = program->shader;
    uint32_t count = shader->code.instrs.count;
    program->spans_two_units = amd_needs_two_units(program);
    Selector s = {.program = program,
                  .shader = shader,
                  .instrs = shader->code.instrs.items,
                  .mir = &program->mir,
                  .mask_size = amd_mask_size(program),
                  .scalar_ports = amd_limits_of(program)->constant_bus,
                  .takes_literals = amd_limits_of(program)->has_vop3_literal,
                  .uses = ir_count_uses(shader),
                  .sealed_at = ir_analyse_divergence(shader),
                  .values = NEW_ZEROED(program->context, Value, count),
                  .reachable = true};
    LIST_RESERVE(program->context, s.units, count + count / 2);
    mir_begin(s.mir, program->context, shader->switches, count + count / 2 + 16);
    prepare_control(&s);
    s.stage = prepare_stage(&s);
    select_inputs(&s);
    const uint32_t *origins = ir_origins(shader);
    for (s.id = 1; s.id < count; s.id++) {
        const IrInstr *instr = &s.instrs[s.id];
        if (origins)
            mir_set_origin(s.mir, origins[s.id]);
        if (ir_op_is(instr->op, IR_IS_PURE)) {
            if (s.uses[s.id] && !s.values[s.id].is_selected)
                select_instr(&s, instr);
            continue;
        }
        if (s.stage && !s.open.count)
            visit_outermost(&s, instr);
        if (is_dead_construct(&s, instr))
            s.id = instr->end;
        else if (ir_op_is(instr->op, IR_IS_CONTROL))
            s.run_start = s.id = select_control(&s, instr);
        else if (s.uses[s.id] && instr->op != IR_PHI && !s.values[s.id].is_selected)
            select_instr(&s, instr);
    }
    if (s.stage)
        end_stage(&s);
    mir_finish(s.mir);
    mir_remove_dead_code(s.mir);
    if (program->uses_images)
        narrow_image_results(s.mir);
}
