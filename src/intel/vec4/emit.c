/* Writes machine instructions in Align16, and makes their sources legal. */
#include "intel/vec4/selector.h"

/* ---- Bundles ---- */

Operand vec4_define(Vec4Selector *s, MirTemp old, unsigned mask, IntelType type)
{
    return masked(old ? intel_define_over(s->program, temporary(MIR_VECTOR, old, type))
                      : intel_define(s->program, MIR_VECTOR, 1, 0, type),
                  mask);
}

Operand vec4_define_result(Vec4Selector *s, IntelType type)
{
    Value *leader = &s->values[s->values[s->id].leader];
    Operand dst = vec4_define(s, leader->at, s->shape.mask, type);
    leader->at = dst.immediate;
    return dst;
}

IntelInstr *vec4_add(Vec4Selector *s, unsigned opcode, Operand dst, Operand a, Operand b)
{
    IntelTemplate *template = intel_add_template(s->program);
    *template = (IntelTemplate){vec4_instr(opcode, dst, a, b), 0};
    intel_bind(s->program, &template->instr.dst);
    intel_bind(s->program, &template->instr.src[0]);
    intel_bind(s->program, &template->instr.src[1]);
    return &template->instr;
}

unsigned vec4_staging(Vec4Selector *s, unsigned count)
{
    s->program->staging_registers = max_u32(s->program->staging_registers, count);
    return s->program->payload_registers;
}

/* ---- Legal sources ---- */

static MirTemp copy_of(Vec4Selector *s, Operand original)
{
    for (const Copy *copy = s->copies; copy < s->copies + COPY_COUNT; copy++)
        if (copy->copy && copy->run == s->run && copy->original.type == original.type &&
            copy->original.number == original.number && copy->original.offset == original.offset &&
            copy->original.immediate == original.immediate)
            return copy->copy;
    vec4_begin(s, 0);
    Operand dst =
        vec4_define(s, 0, INTEL_ALL_CHANNELS, original.type == INTEL_VF ? INTEL_F : INTEL_UD);
    vec4_add(s, INTEL_MOV, dst, original, no_operand());
    MirTempInfo *info = &s->mir->temps.items[dst.immediate];
    info->is_constant = is_immediate(original) && original.type != INTEL_VF;
    info->constant = original.immediate;
    s->copies[s->next_copy++ % COPY_COUNT] = (Copy){original, dst.immediate, s->run};
    return dst.immediate;
}

Operand vec4_in_temporary(Vec4Selector *s, Operand operand)
{
    if (is_temporary(operand))
        return operand;
    if (operand.type == INTEL_VF)
        return vec4_temporary(copy_of(s, operand), INTEL_F);
    if (is_immediate(operand))
        return vec4_temporary(copy_of(s, dword(operand.immediate)), operand.type);
    uint32_t byte = operand.number * INTEL_REGISTER_SIZE + operand.offset;
    Operand copy = vec4_temporary(copy_of(s, uniform_at(byte, INTEL_UD)), operand.type);
    copy.swizzle = operand.swizzle;
    copy.negate = operand.negate;
    copy.absolute = operand.absolute;
    return copy;
}

static bool commutes(IntelOpcode opcode)
{
    return opcode == INTEL_ADD || opcode == INTEL_MUL || opcode == INTEL_SEL ||
           (opcode >= INTEL_AND && opcode <= INTEL_XOR) ||
           (opcode != INTEL_DPH && intel_opcodes[opcode].traits & INTEL_DOT);
}

/* Only the last source may be an immediate, and for math not even that. */
static inline void legalise(Vec4Selector *s, IntelOpcode opcode, Operand *a, Operand *b)
{
    if (is_immediate(*a) && commutes(opcode)) {
        Operand first = *a;
        *a = *b;
        *b = first;
    }
    if (is_immediate(*a) && opcode != INTEL_MOV)
        *a = vec4_in_temporary(s, *a);
    if (is_immediate(*b) && opcode == INTEL_MATH)
        *b = vec4_in_temporary(s, *b);
}

Operand vec4_step(Vec4Selector *s, IntelOpcode opcode, IntelType type, Operand a, Operand b)
{
    legalise(s, opcode, &a, &b);
    vec4_begin(s, 0);
    Operand dst = vec4_define(s, 0, s->shape.mask, type);
    vec4_add(s, opcode, dst, a, b);
    return vec4_temporary(dst.immediate, type);
}

IntelInstr *vec4_finish(Vec4Selector *s, IntelOpcode opcode, IntelType type, Operand a, Operand b)
{
    legalise(s, opcode, &a, &b);
    vec4_begin(s, 0);
    IntelInstr *instr = vec4_add(s, opcode, vec4_define_result(s, type), a, b);
    instr->saturate = s->saturates;
    return instr;
}

static Operand for_ternary(Vec4Selector *s, Operand source)
{
    unsigned channel = swizzle_at(source.swizzle, 0);
    if (source.file != INTEL_GRF || source.swizzle != replicated(channel))
        return vec4_in_temporary(s, source);
    source.offset = (int16_t)(source.offset + 4 * (int)channel);
    source.swizzle = source.horizontal = 0;
    return source;
}

void vec4_finish_ternary(Vec4Selector *s, IntelOpcode opcode, const Operand sources[3])
{
    Operand legal[3];
    for (unsigned i = 0; i < 3; i++)
        legal[i] = for_ternary(s, sources[i]);
    IntelInstr *instr = vec4_finish(s, opcode, legal[0].type, legal[0], legal[1]);
    instr->src[2] = legal[2];
    intel_bind(s->program, &instr->src[2]);
}

/* ---- Align1 ---- */

IntelInstr *vec4_add_unmasked(Vec4Selector *s, unsigned size, IntelOpcode opcode, Operand dst,
                              Operand a, Operand b)
{
    IntelInstr *instr = vec4_add(s, opcode, with_region(dst, 0, 0, 1), a, b);
    instr->align16 = false;
    instr->no_mask = true;
    instr->size = size;
    return instr;
}

void vec4_add_header(Vec4Selector *s, Operand header)
{
    vec4_add_unmasked(s, 8, INTEL_MOV, header, register_at(0, INTEL_UD), no_operand());
}
