/* From a handle (arguments.h) to the fields of a send that name a surface or a sampler. */
#include "intel/select/image.h"

#include "ir/known.h"

enum { HEAP_SLOT_SHIFT = 6, SAMPLER_SHIFT = 4, EXTENDED_DWORD = 1 };

static Operand scalar_op(Selector *s, IntelOpcode opcode, Operand a, Operand b)
{
    bool wanted_vector = s->wants_vector;
    s->wants_vector = false;
    Operand result = xe_alu2(s, opcode, a.type, a, b);
    s->wants_vector = wanted_vector;
    return result;
}

static bool is_slot(const Selector *s, IrRef handle)
{
    return !s->program->arguments.has_tables ||
           ir_known_of(definition(s, handle)).max < INTEL_BINDLESS;
}

static bool is_start_of_table(const Selector *s, IrRef ref)
{
    const IrInstr *def = definition(s, ref);
    return def->op == IR_LOAD && def->access.space == IR_SPACE_PUSH &&
           ir_is_constant(def->src[0]) && def->access.offset >= s->shader->push_bytes &&
           !ir_swizzle(ref, 0);
}

static bool is_in_heap(const Selector *s, IrRef handle)
{
    const IrInstr *def = definition(s, handle);
    return def->op == IR_IADD
               ? is_start_of_table(s, def->src[0]) || is_start_of_table(s, def->src[1])
               : is_start_of_table(s, handle);
}

static Operand index_of_either(Selector *s, Operand handle)
{
    Operand index = scalar_op(s, INTEL_SEL, handle, dword(INTEL_BINDLESS));
    last_template(s)->instr.condition = INTEL_LT;
    return index;
}

Surface xe_find_surface(Selector *s, IrRef handle)
{
    Operand value = xe_uniform(s, xe_get(s, handle));
    if (is_slot(s, handle))
        return (Surface){value, no_operand()};
    if (is_in_heap(s, handle))
        return (Surface){dword(INTEL_BINDLESS), value};
    Operand index = index_of_either(s, value);
    return (Surface){index, scalar_op(s, INTEL_AND, value, dword(~0U << INTEL_BINDLESS_SHIFT))};
}

void xe_add_to_descriptor(Selector *s, IntelInstr *message, Operand bits)
{
    Operand address = architecture_register(INTEL_ADDRESS, 0, INTEL_UD);
    if (is_immediate(bits)) {
        message->descriptor |= bits.immediate;
        return;
    }
    if (message->indirect_descriptor)
        xe_add_unmasked(s, 1, INTEL_OR, address, address, bits);
    else
        xe_add_unmasked(s, 1, INTEL_OR, address, bits, dword(message->descriptor));
    message->indirect_descriptor = true;
}

void xe_set_surface(Selector *s, IntelInstr *message, Surface surface)
{
    xe_add_to_descriptor(s, message, surface.index);
    if (!is_given(surface.in_heap))
        return;
    /* The unit reads its own number from the register too. */
    xe_add_unmasked(s, 1, INTEL_OR,
                    architecture_register(INTEL_ADDRESS, 4 * EXTENDED_DWORD, INTEL_UD),
                    surface.in_heap, dword(message->extended | message->function));
    message->indirect_extended = true;
    message->extended |= EXTENDED_DWORD;
}

/* ---- Samplers ---- */

static Operand pointer_past(Selector *s, Operand number)
{
    Operand start =
        scalar_op(s, INTEL_AND, xe_state_pointers(), dword(-INTEL_SAMPLER_POINTER_ALIGNMENT));
    uint32_t group = 0xff & -INTEL_SAMPLERS_IN_REACH;
    Operand offset = is_immediate(number)
                         ? dword((number.immediate & group) << SAMPLER_SHIFT)
                         : scalar_op(s, INTEL_SHL, scalar_op(s, INTEL_AND, number, dword(group)),
                                     dword(SAMPLER_SHIFT));
    return scalar_op(s, INTEL_ADD, start, offset);
}

static Operand offset_in_heap(Selector *s, Operand handle)
{
    return xe_recent(s, MIR_SCALAR, INTEL_SHR, xe_in_register(s, handle),
                     INTEL_BINDLESS_SHIFT - HEAP_SLOT_SHIFT);
}

static void find_in_either(Selector *s, Operand handle, ImageMessage *m)
{
    Operand below = scalar_op(s, INTEL_ADD, retyped(index_of_either(s, handle), INTEL_D),
                              immediate(INTEL_D, -INTEL_BINDLESS));
    Operand if_slot = retyped(scalar_op(s, INTEL_ASR, below, dword(31)), INTEL_UD);
    Operand in_heap =
        scalar_op(s, INTEL_OR, offset_in_heap(s, handle), dword(INTEL_BINDLESS_SAMPLERS));
    Operand difference = scalar_op(s, INTEL_XOR, pointer_past(s, handle), in_heap);
    m->pointer = scalar_op(s, INTEL_XOR, in_heap, scalar_op(s, INTEL_AND, difference, if_slot));
}

void xe_find_sampler(Selector *s, IrRef handle, ImageMessage *m)
{
    if (ir_is_constant(handle) && constant_value(s, handle) < s->shader->slot_count) {
        uint32_t number = s->program->arguments.resources[constant_value(s, handle)].index;
        m->sampler = dword(number % INTEL_SAMPLERS_IN_REACH << INTEL_SAMPLER_INDEX_SHIFT);
        m->pointer =
            number < INTEL_SAMPLERS_IN_REACH ? no_operand() : pointer_past(s, dword(number));
        return;
    }
    Operand value = xe_uniform(s, xe_get(s, handle));
    if (is_in_heap(s, handle)) {
        m->pointer = offset_in_heap(s, value);
        m->is_in_heap = true;
        return;
    }
    bool is_in_reach =
        s->program->arguments.sampler_count <= INTEL_SAMPLERS_IN_REACH && is_slot(s, handle);
    is_in_reach |= ir_known_of(definition(s, handle)).max < INTEL_SAMPLERS_IN_REACH;
    Operand number =
        is_in_reach ? value : scalar_op(s, INTEL_AND, value, dword(INTEL_SAMPLERS_IN_REACH - 1));
    m->sampler = scalar_op(s, INTEL_SHL, number, dword(INTEL_SAMPLER_INDEX_SHIFT));
    if (!is_slot(s, handle))
        find_in_either(s, value, m);
    else if (!is_in_reach)
        m->pointer = pointer_past(s, value);
}
