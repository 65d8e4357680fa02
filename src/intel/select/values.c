/* The record of where each value is, and the ways in which an instruction can read it. */
#include "intel/select/selector.h"

/* ---- Which uniform values are vectors ---- */

static void want_vector(Selector *s, IrRef ref)
{
    s->values[ir_id(ref)].per_channel = true;
}

static void note_payload(Selector *s, const IrInstr *instr)
{
    bool is_all = instr->op == IR_OUTPUT || ir_op_is(instr->op, IR_IS_IMAGE);
    bool has_plain_address = instr->op != IR_LOAD && !instr->access.offset;
    for (uint32_t i = 0; i < instr->source_count; i++) {
        bool names_resource = ir_op_is(instr->op, IR_IS_IMAGE) && !i;
        if (is_all ? names_resource : i == 1 || (!i && !has_plain_address))
            continue;
        const IrInstr *source = &s->instrs[ir_id(instr->src[i])];
        for (uint32_t k = 0; source->op == IR_VEC && k < source->source_count; k++)
            want_vector(s, source->src[k]);
        want_vector(s, instr->src[i]);
    }
}

void xe_survey_values(Selector *s)
{
    const IrCode *code = &s->shader->code;
    IrId *loops = NEW_ARRAY(s->program->context, IrId, code->instrs.count); /* around each */
    IrId loop = loops[0] = 0;
    bool has_loops = false;
    for (IrId id = 1; id < code->instrs.count; id++) {
        const IrInstr *instr = &s->instrs[id];
        loops[id] = loop;
        if (instr->op == IR_LOOP || (instr->op == IR_END && instr->start == loop)) {
            loop = instr->op == IR_LOOP ? id : loops[loop];
            has_loops = true;
        }
        if (!s->uses[id])
            continue;
        if (ir_op_is(instr->op, IR_IS_MEMORY | IR_IS_IMAGE) || instr->op == IR_OUTPUT)
            note_payload(s, instr);
        const IrRef *sources = ir_sources(code, instr);
        for (uint32_t i = 0; (has_loops || instr->op == IR_PHI) && i < instr->source_count; i++) {
            IrId source = ir_id(sources[i]);
            Value *value = &s->values[source];
            value->escapes |= source > id || (loops[source] && id > s->instrs[loops[source]].end);
            value->per_channel |= value->escapes || instr->op == IR_PHI;
        }
    }
}

/* ---- Reading ---- */

Operand xe_get_word(const Selector *s, IrRef ref, unsigned word)
{
    const IrInstr *def = definition(s, ref);
    if (ir_is_constant(ref))
        return dword((uint32_t)(def->bits == 1 ? -def->constant : def->constant >> 32 * word));
    return s->units
        .items[s->values[ir_id(ref)].first_unit + ((ref & 15) << (def->bits == 64)) + word];
}

unsigned xe_get_words(const Selector *s, IrRef ref, unsigned components, Operand *words)
{
    unsigned each = 1 + (definition(s, ref)->bits == 64);
    for (unsigned i = 0; i < components * each; i++) {
        IrRef scalar = ir_is_constant(ref) ? ref : ir_ref(ir_id(ref)) | ir_swizzle(ref, i / each);
        words[i] = xe_get_word(s, scalar, i % each);
    }
    return components * each;
}

static Operand view_of(const Selector *s, IrRef ref)
{
    return s->values[ir_id(ref)].view;
}

static bool is_extension(Operand view)
{
    return is_given(view) && type_size(view.type) < 4 && view.type != INTEL_HF;
}

Operand xe_get_part(const Selector *s, IrRef ref, unsigned byte, IntelType type)
{
    Operand view = view_of(s, ref);
    bool is_inside = is_extension(view) && byte + type_size(type) <= type_size(view.type);
    return part_of(is_inside ? view : xe_get(s, ref), byte, type);
}

Operand xe_get_float(const Selector *s, IrRef ref)
{
    const Value *value = &s->values[ir_id(ref)];
    const IrInstr *def = definition(s, ref);
    if (def->bits == 16)
        return value->view.type == INTEL_HF ? value->view : xe_get_part(s, ref, 0, INTEL_HF);
    if (ir_is_constant(ref))
        return immediate(INTEL_F, (uint32_t)def->constant);
    if (value->view.type == INTEL_F)
        return value->view;
    Operand word = s->units.items[value->first_unit + (ref & 15)];
    word.type = INTEL_F;
    return word;
}

Operand xe_get_integer(const Selector *s, IrRef ref, IntelType type)
{
    Operand view = view_of(s, ref);
    bool fits = is_extension(view) && (type == INTEL_D || !intel_types[view.type].is_signed);
    return fits ? view : retyped(xe_get(s, ref), type);
}

Operand xe_get_addend(const Selector *s, IrRef ref)
{
    Operand view = view_of(s, ref);
    return view.type == INTEL_D ? view : xe_get_integer(s, ref, INTEL_D);
}

Operand xe_get_bits(const Selector *s, IrRef ref)
{
    Operand view = view_of(s, ref);
    return view.type == INTEL_UD ? view : xe_get_integer(s, ref, INTEL_UD);
}

/* ---- Recording ---- */

static bool must_be_vector(const Selector *s, IrId id)
{
    return s->values[id].escapes || s->program->avoids_scalars;
}

static inline void add_unit(Selector *s, IrId id, Operand word)
{
    word.type = INTEL_UD;
    if (word.file == INTEL_SCALAR_TEMP && must_be_vector(s, id))
        word = xe_copy(s, MIR_VECTOR, word);
    *LIST_ADD(s->program->context, s->units) = word;
}

void xe_set_words(Selector *s, IrId id, const Operand *words)
{
    const IrInstr *instr = &s->instrs[id];
    s->values[id].first_unit = s->units.count;
    for (unsigned left = instr->components << (instr->bits == 64); left--;)
        add_unit(s, id, *words++);
}

void xe_set(Selector *s, Operand value)
{
    bool is_fresh = is_temporary(value) && s->mir->instrs.count > s->first_instr &&
                    last_template(s)->instr.dst.immediate == value.immediate;
    s->values[s->id].first_unit = s->units.count;
    add_unit(s, s->id, value);
    s->values[s->id].maker = is_fresh ? s->mir->instrs.count : 0;
}

/* Logic keeps the bits that a float move might flush. */
static Operand change_sign(Selector *s, Operand view)
{
    uint32_t sign = view.type == INTEL_HF ? 0x8000 : 0x80000000;
    IntelOpcode opcode = !view.absolute ? INTEL_XOR : view.negate ? INTEL_OR : INTEL_AND;
    Operand mask = dword(!is_modified(view) ? 0 : opcode == INTEL_AND ? sign - 1 : sign);
    view.negate = view.absolute = false;
    view.type = view.type == INTEL_HF ? INTEL_UW : INTEL_UD;
    return xe_alu2(s, opcode, INTEL_UD, view, mask);
}

void xe_set_view(Selector *s, Operand view)
{
    if (is_immediate(view))
        view = xe_in_register(s, view);
    if (intel_types[view.type].is_float) {
        xe_set(s, change_sign(s, view));
    } else if (view.type == INTEL_UD && view.negate) {
        xe_set(s, xe_alu1(s, INTEL_NOT, INTEL_UD, negated(view)));
    } else {
        xe_set(s,
               xe_alu1(s, INTEL_MOV, intel_types[view.type].is_signed ? INTEL_D : INTEL_UD, view));
    }
    if (view.file != INTEL_SCALAR_TEMP || !must_be_vector(s, s->id))
        s->values[s->id].view = view;
}
