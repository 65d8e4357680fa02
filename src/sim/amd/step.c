#include "sim/amd/step.h"

#include "base/bits.h"
#include "isa/amd/graphics.h"

#define TWINS(name) \
    [AMD_S_##name##_F16] = AMD_V_##name##_F16, [AMD_S_##name##_F32] = AMD_V_##name##_F32
#define PSEUDO_TWINS(name) \
    [AMD_V_S_##name##_F16] = AMD_V_##name##_F16, [AMD_V_S_##name##_F32] = AMD_V_##name##_F32
#define TWIN(name) [AMD_S_##name] = AMD_V_##name

/* The vector opcode that does to each lane what a scalar float opcode does; zero for the others. */
// clang-format off
static const uint16_t vector_twins[AMD_OPCODE_COUNT] = {
    TWINS(ADD), TWINS(SUB), TWINS(MUL), TWINS(MIN), TWINS(MAX), TWINS(FMAC),
    TWINS(CEIL), TWINS(FLOOR), TWINS(TRUNC), TWINS(RNDNE), TWIN(FMAAK_F32), TWIN(FMAMK_F32),
    TWIN(CVT_F32_I32), TWIN(CVT_F32_U32), TWIN(CVT_I32_F32), TWIN(CVT_U32_F32), TWIN(CVT_F16_F32),
    TWIN(CVT_F32_F16), TWIN(CVT_PK_RTZ_F16_F32), [AMD_S_CVT_HI_F32_F16] = AMD_V_CVT_F32_F16,
    TWINS(CMP_LT), TWINS(CMP_EQ), TWINS(CMP_LE), TWINS(CMP_GT), TWINS(CMP_LG), TWINS(CMP_GE),
    TWINS(CMP_O), TWINS(CMP_U), TWINS(CMP_NGE), TWINS(CMP_NLG), TWINS(CMP_NGT), TWINS(CMP_NLE),
    TWINS(CMP_NEQ), TWINS(CMP_NLT),
    PSEUDO_TWINS(EXP), PSEUDO_TWINS(LOG), PSEUDO_TWINS(RCP), PSEUDO_TWINS(RSQ), PSEUDO_TWINS(SQRT),
};
// clang-format on

static Unit choose_memory_unit(const AmdInstr *instr)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    if (info->format > AMD_FORMAT_MIMG)
        return info->format == AMD_FORMAT_EXP ? UNIT_EXPORT : UNIT_INTERPOLATION;
    if (info->format == AMD_FORMAT_MIMG)
        return UNIT_IMAGE;
    return info->flags & AMD_FORMATTED || instr->fields.memory.idxen ? UNIT_STRUCTURED
                                                                     : UNIT_MEMORY;
}

static Unit choose_unit(const AmdInstr *instr)
{
    AmdOpcode opcode = instr->opcode;
    const AmdOpcodeInfo *info = &amd_opcodes[opcode];
    switch (opcode) {
    case AMD_S_GETPC_B64:
    case AMD_S_SETPC_B64:
    case AMD_S_SWAPPC_B64:
    case AMD_S_WAITCNT_VSCNT:
    case AMD_S_BARRIER_SIGNAL:
    case AMD_S_SET_GPR_IDX_ON:
    case AMD_S_GETREG_B32:
    case AMD_S_SETREG_B32:
    case AMD_S_SETREG_IMM32_B32: return UNIT_CONTROL;
    case AMD_V_NOP:
    case AMD_V_MOVRELD_B32:
    case AMD_V_MOVRELS_B32:
    case AMD_V_READFIRSTLANE_B32:
    case AMD_V_READLANE_B32:
    case AMD_V_WRITELANE_B32:
    case AMD_V_PERMLANE16_B32:
    case AMD_V_PERMLANEX16_B32:
    case AMD_V_PERMLANE64_B32:
    case AMD_DS_SWIZZLE_B32:
    case AMD_DS_PERMUTE_B32:
    case AMD_DS_BPERMUTE_B32: return UNIT_CROSS_LANE;
    default:
        if (vector_twins[opcode])
            return UNIT_SCALAR_FLOAT;
        if (amd_is_salu(info))
            return info->format == AMD_FORMAT_SOPP ? UNIT_CONTROL : UNIT_SCALAR;
        return amd_is_valu(info) ? UNIT_VECTOR : choose_memory_unit(instr);
    }
}

/* ---- Operations ---- */

enum {
    LOW_WORD = AMD_PART_WORD0 | AMD_PART_PRESERVE,
    HIGH_WORD = AMD_PART_WORD1 | AMD_PART_PRESERVE
};

static Source make_source(const AmdInstr *instr, AmdOperand operand, AmdType type, bool high)
{
    Source source = {.operand = operand, .type = type, .part = AMD_PART_WHOLE, .high = high};
    if (operand == AMD_LITERAL || amd_is_inline(operand))
        source.constant = amd_constant_value(operand, instr->literal, type);
    return source;
}

static Source read_source(const AmdInstr *instr, unsigned i)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    AmdAluFields alu = instr->fields.alu;
    bool opsel_hi = alu.opsel_hi >> i & 1, packed = info->format == AMD_FORMAT_VOP3P;
    AmdType type = info->flags & AMD_MIXED && opsel_hi ? AMD_TYPE_F16 : info->src[i];
    Source source = make_source(instr, instr->src[i], type, alu.opsel >> i & 1);
    if (instr->form & AMD_FORM_SDWA && i < 2)
        source.part = alu.parts.src[i];
    if (packed && type == AMD_TYPE_B32)
        return source; /* its `neg` is not a sign change */
    source.neg = alu.neg >> i & 1;
    source.abs = alu.abs >> i & 1;
    if (amd_type_is_packed(type)) {
        /* Outside VOP3P, both values get an inline constant. */
        source.second_high = packed ? opsel_hi : !amd_is_inline(source.operand);
        source.second_neg = packed ? source.abs : source.neg;
        source.abs &= !packed;
    }
    return source;
}

static unsigned result_part(AmdIsa isa, const AmdInstr *instr)
{
    AmdOpcode opcode = instr->opcode;
    if (instr->form & AMD_FORM_SDWA)
        return instr->fields.alu.parts.dst;
    if (!amd_type_is_16_bit(amd_opcodes[opcode].dst))
        return AMD_PART_WHOLE;
    if (instr->fields.alu.opsel & AMD_OPSEL_DST || opcode == AMD_V_FMA_MIXHI_F16 ||
        opcode == AMD_V_MAD_MIXHI_F16)
        return HIGH_WORD;
    return amd_clears_high_half(isa, opcode) ? AMD_PART_WORD0 : LOW_WORD;
}

static Operation make_operation(AmdIsa isa, const AmdInstr *instr)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    Operation operation = {.opcode = instr->opcode, .dst = instr->dst, .type = info->dst};
    operation.part = (uint8_t)result_part(isa, instr);
    operation.on_floats = amd_type_is_float(info->dst) || amd_type_is_float(info->src[0]);
    Source *next = operation.sources;
    for (unsigned i = 0; i < 3 && info->src[i]; i++)
        *next++ = read_source(instr, i);
    if (info->flags & AMD_ACCUMULATES) {
        *next = make_source(instr, instr->dst, info->dst, operation.part == HIGH_WORD);
        next++->second_high = true;
    }
    operation.source_count = (uint8_t)(next - operation.sources);
    return operation;
}

/* What a packed opcode does to each half; AMD_OPCODE_COUNT for any other opcode. */
static AmdOpcode opcode_for_halves(AmdOpcode opcode)
{
    switch (opcode) {
    case AMD_V_PK_ADD_I16: return AMD_V_ADD_NC_I16;
    case AMD_V_PK_SUB_I16: return AMD_V_SUB_NC_I16;
    case AMD_V_PK_ADD_U16: return AMD_V_ADD_NC_U16;
    case AMD_V_PK_SUB_U16: return AMD_V_SUB_NC_U16;
    case AMD_V_PK_MUL_LO_U16: return AMD_V_MUL_LO_U16;
    case AMD_V_PK_LSHLREV_B16: return AMD_V_LSHLREV_B16;
    case AMD_V_PK_LSHRREV_B16: return AMD_V_LSHRREV_B16;
    case AMD_V_PK_ASHRREV_I16: return AMD_V_ASHRREV_I16;
    case AMD_V_PK_MAX_I16: return AMD_V_MAX_I16;
    case AMD_V_PK_MIN_I16: return AMD_V_MIN_I16;
    case AMD_V_PK_MAX_U16: return AMD_V_MAX_U16;
    case AMD_V_PK_MIN_U16: return AMD_V_MIN_U16;
    case AMD_V_PK_MAD_I16: return AMD_V_MAD_I16;
    case AMD_V_PK_MAD_U16: return AMD_V_MAD_U16;
    case AMD_V_PK_ADD_F16: return AMD_V_ADD_F16;
    case AMD_V_PK_MUL_F16: return AMD_V_MUL_F16;
    case AMD_V_PK_MIN_F16: return AMD_V_MIN_F16;
    case AMD_V_PK_MAX_F16: return AMD_V_MAX_F16;
    case AMD_V_PK_FMA_F16:
    case AMD_V_PK_FMAC_F16: return AMD_V_FMA_F16;
    default: return AMD_OPCODE_COUNT;
    }
}

static void split_packed(Step *step, AmdOpcode opcode)
{
    Operation *low = &step->operations[0], *high = &step->operations[1];
    low->opcode = opcode;
    low->type = amd_opcodes[opcode].dst;
    *high = *low;
    low->part = LOW_WORD;
    high->part = HIGH_WORD;
    for (unsigned i = 0; i < low->source_count; i++) {
        low->sources[i].type = high->sources[i].type = low->type;
        high->sources[i].high = low->sources[i].second_high;
        high->sources[i].neg = low->sources[i].second_neg;
    }
    step->operation_count = 2;
}

static void split_swap(Step *step)
{
    Operation *first = &step->operations[0], *second = &step->operations[1];
    first->opcode = AMD_V_MOV_B32;
    first->source_count = 1;
    *second = *first;
    second->dst = first->sources[0].operand;
    if (amd_type_is_16_bit(first->type))
        second->part = first->sources[0].high ? HIGH_WORD : LOW_WORD;
    second->sources[0] = first->sources[1];
    step->operation_count = 2;
}

static void become_twin(Operation *operation)
{
    if (operation->opcode == AMD_S_CVT_HI_F32_F16) {
        operation->sources[0].type = AMD_TYPE_F16;
        operation->sources[0].high = true;
    }
    operation->opcode = vector_twins[operation->opcode];
    operation->type = amd_opcodes[operation->opcode].dst;
}

static void make_operations(AmdIsa isa, Step *step)
{
    AmdOpcode opcode = step->decoded.instrs[0].opcode;
    step->operation_count = step->decoded.count;
    for (unsigned i = 0; i < step->decoded.count; i++)
        step->operations[i] = make_operation(isa, &step->decoded.instrs[i]);
    if (opcode_for_halves(opcode) != AMD_OPCODE_COUNT)
        split_packed(step, opcode_for_halves(opcode));
    else if (opcode == AMD_V_SWAP_B32 || opcode == AMD_V_SWAP_B16)
        split_swap(step);
    else if (vector_twins[opcode])
        become_twin(step->operations);
}

/* ---- Registers ---- */

static void add_uses(Step *step, AmdOperand first, unsigned count, unsigned halves, bool written)
{
    if (!amd_is_sgpr(first) && !amd_is_vgpr(first))
        return;
    for (unsigned reg = first; reg < first + count; reg++) {
        step->uses[step->use_count++] = (Use){(AmdOperand)reg, (uint8_t)halves, written};
        bit_set_add(step->touched.words, reg);
    }
}

static unsigned halves_of(AmdType type, bool high)
{
    return !amd_type_is_16_bit(type) ? BOTH_HALVES : high ? HIGH_HALF : LOW_HALF;
}

static void add_operation_uses(AmdIsa isa, Step *step, const Operation *operation)
{
    for (unsigned i = 0; i < operation->source_count; i++) {
        const Source *source = &operation->sources[i];
        add_uses(step, source->operand, amd_type_registers(isa, source->type),
                 halves_of(source->type, source->high), false);
    }
    add_uses(step, operation->dst, amd_type_registers(isa, operation->type),
             operation->part == LOW_WORD    ? LOW_HALF
             : operation->part == HIGH_WORD ? HIGH_HALF
                                            : BOTH_HALVES,
             true);
}

static void add_instruction_uses(AmdIsa isa, Step *step, const AmdInstr *instr)
{
    for (unsigned i = 0; i < COUNT_OF(instr->src); i++)
        add_uses(step, instr->src[i], amd_src_registers(isa, instr, i), BOTH_HALVES, false);
    if (step->unit == UNIT_IMAGE && instr->fields.memory.separate)
        for (unsigned i = 1; i < amd_image_address_count(instr); i++)
            add_uses(step, amd_image_address(instr, i), 1, BOTH_HALVES, false);
    if (step->unit == UNIT_EXPORT) /* it reads exec as late as its sources */
        add_uses(step, AMD_EXEC, amd_type_registers(isa, AMD_TYPE_MASK), BOTH_HALVES, false);
    if (step->info->flags & AMD_ACCUMULATES)
        add_uses(step, instr->dst, amd_dst_registers(isa, instr), BOTH_HALVES, false);
    add_uses(step, instr->dst, amd_dst_registers(isa, instr), BOTH_HALVES, true);
}

void step_prepare(AmdIsa isa, Step *step)
{
    const AmdInstr *instr = step->decoded.instrs;
    unsigned mask_size = amd_type_registers(isa, AMD_TYPE_MASK);
    step->info = &amd_opcodes[instr->opcode];
    step->unit = choose_unit(instr);
    step->latency = (uint16_t)timing_latency(isa, instr->opcode);
    step->issue_cycles = (uint16_t)timing_issue_cycles(isa, instr);
    if (step->unit == UNIT_VECTOR || step->unit == UNIT_SCALAR_FLOAT)
        make_operations(isa, step);
    else
        add_instruction_uses(isa, step, instr);
    for (unsigned i = 0; i < step->operation_count; i++)
        add_operation_uses(isa, step, &step->operations[i]);
    add_uses(step, instr->carry, amd_carry_registers(isa, instr), BOTH_HALVES, true);
    if (step->info->flags & AMD_READS_VCC)
        add_uses(step, AMD_VCC, mask_size, BOTH_HALVES, false);
    if (step->info->flags & AMD_WRITES_EXEC &&
        (step->unit == UNIT_SCALAR || instr->dst != AMD_EXEC))
        add_uses(step, AMD_EXEC, amd_dst_registers(isa, instr), BOTH_HALVES, true);
}
