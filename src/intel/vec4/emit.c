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

static inline IntelInstr *add(Vec4Selector *s, unsigned opcode, Operand dst,
                              const Operand sources[3])
{
    IntelInstr *instr = &intel_add_template(s->program, opcode)->instr;
    instr->generation = INTEL_HASWELL;
    instr->size = 8;
    instr->align16 = true;
    instr->dst = dst;
    memcpy(instr->src, sources, sizeof instr->src);
    intel_bind(s->program, instr->operands, 4);
    return instr;
}

IntelInstr *vec4_add(Vec4Selector *s, unsigned opcode, Operand dst, Operand a, Operand b)
{
    return add(s, opcode, dst, (Operand[3]){a, b});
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
static inline void legalise(Vec4Selector *s, IntelOpcode opcode, Operand pair[2])
{
    if (is_immediate(pair[0]) && commutes(opcode)) {
        Operand first = pair[0];
        pair[0] = pair[1];
        pair[1] = first;
    }
    if (is_immediate(pair[0]) && opcode != INTEL_MOV)
        pair[0] = vec4_in_temporary(s, pair[0]);
    if (is_immediate(pair[1]) && opcode == INTEL_MATH)
        pair[1] = vec4_in_temporary(s, pair[1]);
}

/* Each of three is a temporary, or one dword of a uniform. */
static void legalise_ternary(Vec4Selector *s, Operand sources[3])
{
    for (Operand *source = sources; source < sources + 3; source++) {
        unsigned channel = swizzle_at(source->swizzle, 0);
        if (source->file == INTEL_GRF && source->swizzle == replicated(channel)) {
            source->offset = (int16_t)(source->offset + 4 * (int)channel);
            source->swizzle = source->horizontal = 0;
        } else if (!is_temporary(*source)) {
            *source = vec4_in_temporary(s, *source);
        }
    }
}

Operand vec4_step(Vec4Selector *s, IntelOpcode opcode, IntelType type, Operand a, Operand b)
{
    Operand sources[3] = {a, b};
    legalise(s, opcode, sources);
    vec4_begin(s, 0);
    Operand dst = vec4_define(s, 0, s->shape.mask, type);
    add(s, opcode, dst, sources);
    return vec4_temporary(dst.immediate, type);
}

IntelInstr *vec4_finish_from(Vec4Selector *s, IntelOpcode opcode, IntelType type,
                             Operand sources[3])
{
    if (intel_opcodes[opcode].format == INTEL_FORMAT_TERNARY)
        legalise_ternary(s, sources);
    else
        legalise(s, opcode, sources);
    vec4_begin(s, 0);
    IntelInstr *instr = add(s, opcode, vec4_define_result(s, type), sources);
    instr->saturate = s->saturates;
    return instr;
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
