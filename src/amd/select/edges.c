#include "amd/select/edges.h"

static bool prefers_vgprs(const Selector *s, IrRef ref, IrId phi)
{
    const IrInstr *def = definition(s, ref);
    if (ir_id(ref) < phi && def->op == IR_PHI && s->uses[ir_id(ref)])
        return s->values[ir_id(ref)].is_vector_phi;
    if (ir_op_is(def->op, IR_IS_IMAGE))
        return true;
    if (def->op == IR_LOAD)
        return !(def->access.flags & IR_ACCESS_READ_ONLY);
    return (def->op >= IR_FADD && def->op <= IR_FDIV) || def->op == IR_U2F || def->op == IR_I2F ||
           def->op == IR_F2F;
}

void choose_phi_files(Selector *s, IrId marker, bool lanes_arrive_apart)
{
    const IrCode *code = &s->shader->code;
    for (IrId id = marker + 1, end = ir_after_phis(code, marker); id < end; id++) {
        const IrInstr *phi = &s->instrs[id];
        bool vector = phi->bits == 1 ? lanes_arrive_apart : phi->flags & IR_DIVERGENT;
        for (uint32_t i = 0; i < phi->source_count && phi->bits > 1 && !vector; i++)
            vector = prefers_vgprs(s, ir_sources(code, phi)[i], id);
        s->values[id].is_vector_phi = vector;
    }
}

static bool is_phi_of(const Selector *s, IrId id, MirFile file)
{
    return s->instrs[id].op == IR_PHI && s->uses[id] && s->values[id].is_vector_phi == file;
}

static unsigned phi_size(const Selector *s, IrId id)
{
    const IrInstr *phi = &s->instrs[id];
    return phi->bits == 1 && s->values[id].is_vector_phi
               ? 1
               : unit_count(s, phi->bits, phi->components);
}

static void push_phi_source(Selector *s, IrId id, uint32_t edge, MirFile file)
{
    const IrInstr *phi = &s->instrs[id];
    IrRef source = ir_sources(&s->shader->code, phi)[edge];
    bool undefined = definition(s, source)->op == IR_UNDEF;
    Unit units[8];
    get_vector(s, source, phi->components, units);
    if (phi->bits == 1 && file == MIR_VECTOR)
        units[0] = mask_to_word(s, from_units(units, s->mask_size));
    for (unsigned i = 0; i < phi_size(s, id); i++) {
        Unit unit = undefined               ? temp_unit(file, 0)
                    : units[i].kind == file ? units[i]
                                            : copy_to(s, file, units[i]);
        *LIST_ADD(s->program->context, s->edge_values) = unit.value;
    }
}

void list_edge_values(Selector *s, MirFile file, IrId marker, uint32_t edge, uint32_t mask_count)
{
    s->edge_values.count = 0;
    for (IrId id = marker + 1, end = marker ? ir_after_phis(&s->shader->code, marker) : 0; id < end;
         id++)
        if (is_phi_of(s, id, file))
            push_phi_source(s, id, edge, file);
    for (uint32_t i = 0; i < mask_count && file == MIR_SCALAR; i++)
        *LIST_ADD(s->program->context, s->edge_values) = s->masks.items[i].value;
}

void add_edge(Selector *s, MirFile file, Join *join, IrId marker, uint32_t edge,
              uint32_t mask_count)
{
    list_edge_values(s, file, marker, edge, mask_count);
    mir_add_edge(s->mir, file, &join->edges[file], s->edge_values.items, s->edge_values.count);
}

void join_edges(Selector *s, MirFile file, const Join *join, IrId marker, uint32_t mask_count)
{
    uint32_t phi_units = 0;
    for (IrId id = marker + 1, end = marker ? ir_after_phis(&s->shader->code, marker) : 0; id < end;
         id++)
        phi_units += is_phi_of(s, id, file) ? phi_size(s, id) : 0;
    mask_count = file == MIR_SCALAR ? mask_count : 0;
    uint32_t first = s->edge_values.count;
    LIST_RESERVE(s->program->context, s->edge_values, phi_units + mask_count);
    mir_join(s->mir, file, join->edges[file], s->edge_values.items + first, phi_units + mask_count);
    s->edge_values.count += phi_units;
    for (uint32_t i = 0; i < mask_count; i++)
        s->masks.items[i].value = s->edge_values.items[s->edge_values.count + i];
}

void define_phis(Selector *s, IrId marker)
{
    const MirTemp *next = s->edge_values.items;
    for (MirFile file = 0; file < MIR_FILE_COUNT; file++) {
        for (IrId id = marker + 1, end = ir_after_phis(&s->shader->code, marker); id < end; id++) {
            if (!is_phi_of(s, id, file))
                continue;
            Unit units[8] = {0};
            for (unsigned i = 0; i < phi_size(s, id); i++, next++)
                units[i] = *next ? temp_unit(file, *next) : constant_unit(0);
            if (s->instrs[id].bits == 1 && file == MIR_VECTOR)
                set_value(s, id, word_to_mask(s, units[0]));
            else
                set_units(s, id, units);
        }
    }
}
