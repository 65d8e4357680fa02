/* The scalar ALU. Operands are held in 64 bits, zero-extended. */
#include "sim/amd/arithmetic.h"
#include "sim/amd/wave.h"

uint64_t read_scalar(const Wave *wave, AmdOperand operand, AmdType type)
{
    unsigned count = amd_type_registers(wave->machine->isa, type);
    if (amd_is_sgpr(operand))
        return read_sgprs(wave, operand, count);
    if (operand == AMD_LITERAL || amd_is_inline(operand))
        return amd_constant_value(operand, wave->step->decoded.instrs[0].literal, type);
    uint64_t mask = low_mask(32 * count);
    switch (operand) {
    case AMD_SCC: return wave->scc;
    case AMD_SHARED_BASE: return (uint64_t)SHARED_APERTURE << 32 & mask;
    case AMD_SHARED_LIMIT: return ((uint64_t)SHARED_APERTURE << 32 | UINT32_MAX) & mask;
    case AMD_PRIVATE_BASE: return (uint64_t)PRIVATE_APERTURE << 32 & mask;
    case AMD_PRIVATE_LIMIT: return ((uint64_t)PRIVATE_APERTURE << 32 | UINT32_MAX) & mask;
    default: return 0;
    }
}

uint64_t read_scalar_source(const Wave *wave, unsigned index)
{
    return read_scalar(wave, wave->step->decoded.instrs[0].src[index],
                       wave->step->info->src[index]);
}

#define BOTH_SIZES(name) \
    case name##_B32:     \
    case name##_B64

/* The new exec of the opcodes that combine a source with it. */
static uint64_t combine_with_exec(AmdOpcode opcode, uint64_t a, uint64_t exec)
{
    // clang-format off
    switch (opcode) {
    BOTH_SIZES(AMD_S_AND_SAVEEXEC): return a & exec;
    BOTH_SIZES(AMD_S_OR_SAVEEXEC): return a | exec;
    BOTH_SIZES(AMD_S_XOR_SAVEEXEC): return a ^ exec;
    BOTH_SIZES(AMD_S_NAND_SAVEEXEC): return ~(a & exec);
    BOTH_SIZES(AMD_S_NOR_SAVEEXEC): return ~(a | exec);
    BOTH_SIZES(AMD_S_XNOR_SAVEEXEC): return ~(a ^ exec);
    BOTH_SIZES(AMD_S_AND_NOT0_SAVEEXEC): BOTH_SIZES(AMD_S_AND_NOT0_WREXEC): return ~a & exec;
    BOTH_SIZES(AMD_S_AND_NOT1_SAVEEXEC): BOTH_SIZES(AMD_S_AND_NOT1_WREXEC): return a & ~exec;
    BOTH_SIZES(AMD_S_OR_NOT0_SAVEEXEC): return ~a | exec;
    default: return a | ~exec;
    }
    // clang-format on
}

static uint64_t write_exec(Wave *wave, AmdOpcode opcode, uint64_t a, unsigned bits)
{
    uint64_t old = read_sgprs(wave, AMD_EXEC, bits / 32);
    uint64_t exec = combine_with_exec(opcode, a, old) & low_mask(bits);
    write_scalar(wave, AMD_EXEC, bits / 32, exec);
    wave->scc = exec != 0;
    return opcode >= AMD_S_AND_NOT0_WREXEC_B32 && opcode <= AMD_S_AND_NOT1_WREXEC_B64 ? exec : old;
}

static bool compare(AmdOpcode opcode, uint64_t a, uint64_t b, uint16_t immediate)
{
#define CONDITION(name, relation)                                                \
    case AMD_S_CMP_##name##_I32: return (int32_t)a relation(int32_t) b;          \
    case AMD_S_CMP_##name##_U32: return a relation b;                            \
    case AMD_S_CMPK_##name##_I32: return (int32_t)a relation(int16_t) immediate; \
    case AMD_S_CMPK_##name##_U32: return a relation immediate

    // clang-format off
    switch (opcode) {
    CONDITION(EQ, ==);
    CONDITION(LG, !=);
    CONDITION(GT, >);
    CONDITION(GE, >=);
    CONDITION(LT, <);
    CONDITION(LE, <=);
    case AMD_S_CMP_EQ_U64: return a == b;
    case AMD_S_CMP_LG_U64: return a != b;
    case AMD_S_BITCMP0_B32: return !(a >> b % 32 & 1);
    case AMD_S_BITCMP1_B32: return a >> b % 32 & 1;
    case AMD_S_BITCMP0_B64: return !(a >> b % 64 & 1);
    default: return a >> b % 64 & 1;
    }
    // clang-format on
}

/* Bit i of the result stands for the i-th group of `from` bits, and is `to` bits wide. */
static uint64_t regroup(uint64_t value, unsigned from, unsigned to)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < 64 / max_u32(from, to); i++)
        if (value >> i * from & low_mask(from))
            result |= low_mask(to) << i * to;
    return result;
}

/* These set scc to something other than whether the result is zero. */
static uint64_t with_carry(Wave *wave, uint64_t sum)
{
    wave->scc = sum >> 32;
    return sum;
}

static uint64_t with_overflow(Wave *wave, int64_t sum)
{
    wave->scc = sum != (int32_t)sum;
    return (uint64_t)sum;
}

static uint64_t choose(Wave *wave, bool first, uint64_t a, uint64_t b)
{
    wave->scc = first;
    return first ? a : b;
}

static uint64_t absolute(uint32_t value)
{
    return value >> 31 ? -value : value;
}

/* The opcodes whose scc, if they write it, says that the result is not zero. */
static uint64_t compute_bits(const Wave *wave, uint64_t a, uint64_t b, uint64_t old, unsigned bits)
{
    const AmdInstr *instr = wave->step->decoded.instrs;
    uint64_t immediate = (uint64_t)(int16_t)instr->fields.immediate;
    unsigned shift = (unsigned)b & (bits - 1), width = b >> 16 & 0x7f;
    uint64_t bit = (uint64_t)1 << (a & (bits - 1));
    // clang-format off
    switch (instr->opcode) {
    BOTH_SIZES(AMD_S_MOV): BOTH_SIZES(AMD_S_MOVRELS): BOTH_SIZES(AMD_S_MOVRELD): return a;
    BOTH_SIZES(AMD_S_CMOV): return wave->scc ? a : old;
    BOTH_SIZES(AMD_S_CSELECT): return wave->scc ? a : b;
    case AMD_S_MOVK_I32: return immediate;
    case AMD_S_CMOVK_I32: return wave->scc ? immediate : old;
    case AMD_S_MULK_I32: return old * immediate;
    case AMD_S_MUL_I32: case AMD_S_MUL_U64: return a * b;
    case AMD_S_ADD_NC_U64: return a + b;
    case AMD_S_SUB_NC_U64: return a - b;
    case AMD_S_MUL_HI_U32: return a * b >> 32;
    case AMD_S_MUL_HI_I32: return (uint64_t)(sign_extend(a, 32) * sign_extend(b, 32)) >> 32;
    case AMD_S_ABS_I32: return absolute((uint32_t)a);
    case AMD_S_ABSDIFF_I32: return absolute((uint32_t)(a - b));
    case AMD_S_SEXT_I32_I8: return (uint64_t)sign_extend(a, 8);
    case AMD_S_SEXT_I32_I16: return (uint64_t)sign_extend(a, 16);
    BOTH_SIZES(AMD_S_NOT): return ~a;
    BOTH_SIZES(AMD_S_AND): return a & b;
    BOTH_SIZES(AMD_S_OR): return a | b;
    BOTH_SIZES(AMD_S_XOR): return a ^ b;
    BOTH_SIZES(AMD_S_NAND): return ~(a & b);
    BOTH_SIZES(AMD_S_NOR): return ~(a | b);
    BOTH_SIZES(AMD_S_XNOR): return ~(a ^ b);
    BOTH_SIZES(AMD_S_AND_NOT1): return a & ~b;
    BOTH_SIZES(AMD_S_OR_NOT1): return a | ~b;
    BOTH_SIZES(AMD_S_LSHL): return a << shift;
    BOTH_SIZES(AMD_S_LSHR): return a >> shift;
    case AMD_S_ASHR_I32: case AMD_S_ASHR_I64: return (uint64_t)(sign_extend(a, bits) >> shift);
    case AMD_S_BFE_U32: case AMD_S_BFE_U64: return a >> shift & low_mask(width);
    case AMD_S_BFE_I32: case AMD_S_BFE_I64: return signed_field(sign_extend(a, bits), shift, width);
    BOTH_SIZES(AMD_S_BFM): return (bit - 1) << shift;
    BOTH_SIZES(AMD_S_BITSET0): return old & ~bit;
    BOTH_SIZES(AMD_S_BITSET1): return old | bit;
    BOTH_SIZES(AMD_S_BREV): return reverse_bits(a, bits);
    BOTH_SIZES(AMD_S_QUADMASK): return regroup(a, 4, 1);
    BOTH_SIZES(AMD_S_WQM): return regroup(a, 4, 4);
    case AMD_S_BITREPLICATE_B64_B32: return regroup(a, 1, 2);
    BOTH_SIZES(AMD_S_CTZ_I32): return trailing_zeros(a);
    case AMD_S_CLZ_I32_U32: return leading_zeros(a, 32);
    case AMD_S_CLZ_I32_U64: return leading_zeros(a, 64);
    case AMD_S_CLS_I32: return leading_signs(a, 32);
    case AMD_S_CLS_I32_I64: return leading_signs(a, 64);
    case AMD_S_BCNT0_I32_B32: return 32 - count_bits(a);
    case AMD_S_BCNT0_I32_B64: return 64 - count_bits(a);
    BOTH_SIZES(AMD_S_BCNT1_I32): return count_bits(a);
    case AMD_S_PACK_LL_B32_B16: return (a & 0xffff) | b << 16;
    case AMD_S_PACK_LH_B32_B16: return (a & 0xffff) | (b & 0xffff0000);
    case AMD_S_PACK_HL_B32_B16: return a >> 16 | b << 16;
    case AMD_S_PACK_HH_B32_B16: return a >> 16 | (b & 0xffff0000);
    default: wave_fail(wave, "the simulator does not model this opcode");
    }
    // clang-format on
}

static uint64_t compute(Wave *wave, uint64_t a, uint64_t b, unsigned bits)
{
    const AmdOpcodeInfo *info = wave->step->info;
    const AmdInstr *instr = wave->step->decoded.instrs;
    uint64_t old = info->flags & AMD_ACCUMULATES ? read_scalar(wave, instr->dst, info->dst) : 0;
    int64_t signed_a = (int32_t)a, signed_b = (int32_t)b;
    switch (instr->opcode) {
    case AMD_S_ADD_U32: return with_carry(wave, a + b);
    case AMD_S_SUB_U32: return with_carry(wave, a - b);
    case AMD_S_ADDC_U32: return with_carry(wave, a + b + wave->scc);
    case AMD_S_SUBB_U32: return with_carry(wave, a - b - wave->scc);
    case AMD_S_LSHL1_ADD_U32: return with_carry(wave, (a << 1) + b);
    case AMD_S_LSHL2_ADD_U32: return with_carry(wave, (a << 2) + b);
    case AMD_S_LSHL3_ADD_U32: return with_carry(wave, (a << 3) + b);
    case AMD_S_LSHL4_ADD_U32: return with_carry(wave, (a << 4) + b);
    case AMD_S_ADD_I32: return with_overflow(wave, signed_a + signed_b);
    case AMD_S_SUB_I32: return with_overflow(wave, signed_a - signed_b);
    case AMD_S_ADDK_I32:
        return with_overflow(wave, sign_extend(old, 32) + (int16_t)instr->fields.immediate);
    case AMD_S_MIN_I32: return choose(wave, signed_a < signed_b, a, b);
    case AMD_S_MIN_U32: return choose(wave, a < b, a, b);
    case AMD_S_MAX_I32: return choose(wave, signed_a >= signed_b, a, b);
    case AMD_S_MAX_U32: return choose(wave, a >= b, a, b);
    default: break;
    }
    if (info->flags & AMD_WRITES_EXEC)
        return write_exec(wave, instr->opcode, a, bits);
    uint64_t result = compute_bits(wave, a, b, old, bits) & low_mask(bits);
    if (info->flags & AMD_WRITES_SCC)
        wave->scc = result != 0;
    return result;
}

void run_scalar(Wave *wave)
{
    const AmdOpcodeInfo *info = wave->step->info;
    const AmdInstr *instr = wave->step->decoded.instrs;
    uint64_t a = read_scalar_source(wave, 0), b = read_scalar_source(wave, 1);
    if (!info->dst) {
        wave->scc = compare(instr->opcode, a, b, (uint16_t)instr->fields.immediate);
        return;
    }
    unsigned dst = instr->dst, count = info->dst == AMD_TYPE_B64 ? 2 : 1;
    uint32_t m0 = wave->sgprs[AMD_M0];
    if (instr->opcode == AMD_S_MOVRELS_B32 || instr->opcode == AMD_S_MOVRELS_B64)
        a = read_sgprs(wave, wave_relative_register(wave, instr->src[0], m0, count, false), count);
    else if (info->flags & AMD_READS_M0)
        dst = wave_relative_register(wave, instr->dst, m0, count, true);
    write_scalar(wave, dst, count, compute(wave, a, b, 32 * count));
}
