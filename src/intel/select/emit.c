/* Single instructions, with their operands made legal. */
#include "intel/select/selector.h"

/* ---- Copies ---- */

Operand xe_copy(Selector *s, MirFile file, Operand operand)
{
    bool is_narrow = type_size(operand.type) < 4 && operand.type != INTEL_HF;
    IntelType type = !is_narrow                            ? operand.type
                     : intel_types[operand.type].is_signed ? INTEL_D
                                                           : INTEL_UD;
    Operand copy = xe_add_bundle(s, file, INTEL_MOV, type, (Operand[3]){operand});
    if (is_immediate(operand) && !is_narrow && file == MIR_VECTOR) {
        MirTempInfo *info = &s->mir->temps.items[copy.immediate];
        info->is_constant = true;
        info->constant = operand.immediate;
    }
    return copy;
}

/* Each use lengthens the life of a register, so an entry soon goes stale. */
Operand xe_recent(Selector *s, MirFile file, IntelOpcode opcode, Operand input, uint32_t constant)
{
    enum { FRESH = 48 };
    uint32_t key = (input.immediate + input.number * 8U + (uint32_t)input.offset) * 31 + constant;
    Recent *recent = &s->recent[(key * 0x9e3779b1U >> 16) % RECENT_COUNT];
    uint32_t now = s->mir->instrs.count;
    bool is_found = recent->instr > LIST_LAST(s->mir->blocks).first &&
                    recent->instr + FRESH > now && recent->opcode == opcode &&
                    recent->constant == constant &&
                    recent->result.file == INTEL_SCALAR_TEMP + file &&
                    !memcmp(&recent->input, &input, sizeof input);
    if (!is_found) {
        IntelType type = opcode == INTEL_ADD ? INTEL_D : INTEL_UD;
        Operand result = opcode == INTEL_MOV
                             ? xe_copy(s, file, input)
                             : xe_add_bundle(s, file, opcode, type,
                                             (Operand[3]){input, immediate(type, constant)});
        *recent = (Recent){input, result, opcode, constant, 0};
    }
    recent->instr = s->mir->instrs.count;
    return recent->result;
}

static Operand recent_copy(Selector *s, MirFile file, Operand input)
{
    return xe_recent(s, file, INTEL_MOV, input, 0);
}

Operand xe_add_in_vector(Selector *s, Operand operand, uint32_t addend)
{
    if (addend)
        return is_immediate(operand) ? recent_copy(s, MIR_VECTOR, dword(operand.immediate + addend))
                                     : xe_recent(s, MIR_VECTOR, INTEL_ADD, operand, addend);
    bool is_whole = operand.file == INTEL_VECTOR_TEMP && !operand.offset && !is_modified(operand) &&
                    (type_size(operand.type) == 4 || operand.type == INTEL_HF);
    return is_whole ? operand : recent_copy(s, MIR_VECTOR, operand);
}

Operand xe_in_vector(Selector *s, Operand operand)
{
    return xe_add_in_vector(s, operand, 0);
}

/* Where the pool has a constant, or -1 if it is full. */
static int find_pooled(Selector *s, uint32_t bits)
{
    IntelProgram *program = s->program;
    for (uint32_t i = 0; i < program->pool_count; i++)
        if (program->pool[i] == bits)
            return (int)i;
    IntelPacking packing = POOL_SMALL_INTEGERS;
    while (packing != POOL_DWORDS && intel_pack_constant(bits, packing) < 0)
        packing--;
    uint8_t *next = &s->next_pooled[packing];
    if (*next % 4 == 0) {
        if (program->pool_count == INTEL_POOL_SIZE)
            return -1;
        *next = program->pool_count;
        for (unsigned i = 0; i < 4; i++)
            program->pool[program->pool_count++] = bits;
    }
    program->pool[*next] = bits;
    return (*next)++;
}

Operand xe_in_register(Selector *s, Operand operand)
{
    if (!is_immediate(operand))
        return operand;
    int index = find_pooled(s, operand.immediate);
    return index < 0 ? retyped(recent_copy(s, MIR_SCALAR, dword(operand.immediate)), operand.type)
                     : prepared(INTEL_CONSTANTS + index / 4, index % 4 * 4, operand.type);
}

/* ---- Arithmetic ---- */

static bool is_narrow_integer(Operand operand)
{
    return type_size(operand.type) < 4 && !intel_types[operand.type].is_float;
}

static Operand widened(Selector *s, Operand operand)
{
    return recent_copy(s, is_per_channel(operand) ? MIR_VECTOR : MIR_SCALAR, operand);
}

/* Only the first source may be bytes, and only the second an immediate. Two narrow sources would
 * make the arithmetic narrow, which only sums and products can bear. */
static void make_pair_legal(Selector *s, IntelOpcode opcode, bool may_swap, Operand pair[2])
{
    bool prefers_swap = is_immediate(pair[0]) || type_size(pair[1].type) == 1;
    if (may_swap && prefers_swap && !is_immediate(pair[1])) {
        Operand first = pair[0];
        pair[0] = pair[1];
        pair[1] = first;
    }
    if (is_immediate(pair[0]))
        pair[0] = xe_in_register(s, pair[0]);
    if (type_size(pair[1].type) == 1 || (is_narrow_integer(pair[0]) && is_narrow_integer(pair[1]) &&
                                         opcode != INTEL_ADD && opcode != INTEL_MUL))
        pair[1] = widened(s, pair[1]);
}

void xe_make_comparable(Selector *s, Operand pair[2], IntelCondition *condition)
{
    if (!is_immediate(pair[1]) && (is_immediate(pair[0]) || type_size(pair[1].type) == 1))
        *condition = mirrored(*condition);
    make_pair_legal(s, INTEL_CMP, true, pair);
}

/* A multiply-add takes one immediate of 16 bits, but not in the middle. */
static void make_triple_legal(Selector *s, IntelOpcode opcode, Operand triple[3])
{
    bool has_room = opcode == INTEL_MAD;
    for (unsigned i = 3; i--;) {
        if (!is_immediate(triple[i]))
            continue;
        if (has_room && i != 1 && type_size(triple[i].type) == 2)
            has_room = false;
        else
            triple[i] = xe_in_register(s, triple[i]);
    }
}

static bool commutes(IntelOpcode opcode, IntelType type)
{
    return opcode == INTEL_ADD || opcode == INTEL_SEL || opcode == INTEL_AND ||
           opcode == INTEL_OR || opcode == INTEL_XOR ||
           (opcode == INTEL_MUL && intel_types[type].is_float);
}

Operand xe_alu(Selector *s, IntelOpcode opcode, IntelType type, Operand sources[3])
{
    MirFile file = xe_file_for(s, sources[0], sources[1], sources[2]);
    IntelFormat format = intel_opcodes[opcode].format;
    if (format == INTEL_FORMAT_TERNARY)
        make_triple_legal(s, opcode, sources);
    else if (format == INTEL_FORMAT_BINARY)
        make_pair_legal(s, opcode, commutes(opcode, type), sources);
    return xe_add_bundle(s, file, opcode, type, sources);
}

Operand xe_math(Selector *s, unsigned function, Operand a, Operand b)
{
    Operand sources[3] = {xe_in_register(s, a), xe_in_register(s, b)};
    Operand result =
        xe_add_bundle(s, xe_file_for(s, a, b, no_operand()), INTEL_MATH, a.type, sources);
    IntelTemplate *template = last_template(s);
    template->instr.function = function;
    if (template->piece && a.type != INTEL_F)
        template->piece = 8;
    return result;
}
