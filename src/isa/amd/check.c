/* Whether an instruction has an encoding and keeps the hardware's rules for one instruction. Rules
 * that span instructions are the simulator's. */
#include "isa/amd/layout.h"

#define REQUIRE(condition, complaint) \
    do {                              \
        if (!(condition))             \
            return complaint;         \
    } while (0)

#define TRY(check)                       \
    do {                                 \
        const char *complaint = (check); \
        REQUIRE(!complaint, complaint);  \
    } while (0)

/* What an operand may be. */
enum { VGPR = 1, SGPR = 2, INLINE = 4, LITERAL = 8, ABSENT = 16, SCALAR = SGPR | INLINE | LITERAL };

static const char *check_sgprs(AmdOperand operand, unsigned size)
{
    unsigned end = operand + size;
    if (operand == AMD_NULL)
        return size <= 2 ? NULL : "null stands for two registers at most";
    REQUIRE(operand % min_u32(size, 4) == 0, "scalar registers are misaligned");
    REQUIRE(end <= AMD_SGPR_COUNT || (operand >= AMD_VCC && end <= AMD_VCC + 2) ||
                (operand >= AMD_M0 && end <= AMD_EXEC + 2),
            "no such scalar register");
    return NULL;
}

static const char *check_operand(AmdOperand operand, unsigned size, unsigned allowed)
{
    if (operand >= AMD_NO_OPERAND)
        return allowed & ABSENT ? NULL : "an operand is missing";
    if (amd_is_vgpr(operand)) {
        REQUIRE(allowed & VGPR, "an operand cannot be a vector register");
        return operand + size <= AMD_NO_OPERAND ? NULL : "no such vector register";
    }
    if (operand < AMD_INLINE_ZERO)
        return allowed & SGPR ? check_sgprs(operand, size)
                              : "an operand cannot be a scalar register";
    if (operand == AMD_LITERAL)
        return allowed & LITERAL ? NULL : "an operand cannot be a literal";
    REQUIRE(amd_is_inline(operand) || operand == AMD_SCC ||
                (operand >= AMD_SHARED_BASE && operand <= AMD_PRIVATE_LIMIT),
            "no such operand");
    return allowed & INLINE ? NULL : "an operand cannot be a constant";
}

static const char *check_operands(AmdIsa isa, const AmdInstr *instr, unsigned dst,
                                  const unsigned src[4])
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    if (info->dst)
        TRY(check_operand(instr->dst, amd_dst_registers(isa, instr), dst));
    for (unsigned i = 0; i < 4; i++)
        if (info->src[i])
            TRY(check_operand(instr->src[i], amd_src_registers(isa, instr, i), src[i]));
    return NULL;
}

static const char *check_scalar(AmdIsa isa, const AmdOpcodeInfo *info, const AmdInstr *instr)
{
    unsigned allowed[4] = {SCALAR, SCALAR};
    if (instr->opcode == AMD_S_SETREG_IMM32_B32)
        allowed[0] = LITERAL;
    else if (info->format == AMD_FORMAT_SOPK || instr->opcode == AMD_S_SETPC_B64 ||
             instr->opcode == AMD_S_MOVRELS_B32 || instr->opcode == AMD_S_MOVRELS_B64)
        allowed[0] = SGPR;
    int32_t immediate = instr->fields.immediate;
    if (info->flags & AMD_BRANCH)
        REQUIRE(immediate >= INT16_MIN && immediate <= INT16_MAX, "the branch is too far");
    if (info->flags & AMD_IMMEDIATE)
        REQUIRE(immediate >= INT16_MIN && immediate <= UINT16_MAX, "the immediate is too large");
    return check_operands(isa, instr, SGPR, allowed);
}

/* ---- Vector ALU ---- */

/* The different scalar values that an instruction, or a pair, reads. */
typedef struct {
    uint32_t values[8];
    unsigned count;
} ConstantBus;

static void bus_add(ConstantBus *bus, AmdOperand operand, unsigned size)
{
    if (operand >= AMD_VGPR || operand == AMD_NULL || amd_is_inline(operand))
        return;
    uint32_t value = operand | size << 16;
    for (unsigned i = 0; i < bus->count; i++)
        if (bus->values[i] == value)
            return;
    bus->values[bus->count++] = value;
}

static void bus_add_sources(ConstantBus *bus, AmdIsa isa, const AmdInstr *instr)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    for (unsigned i = 0; i < 3; i++)
        if (info->src[i] && !(info->src[i] == AMD_TYPE_MASK && amd_is_short(instr)))
            bus_add(bus, instr->src[i], amd_src_registers(isa, instr, i));
    /* An implied vcc counts apart from one that an operand names. */
    if (info->flags & AMD_READS_VCC || (info->src[2] == AMD_TYPE_MASK && amd_is_short(instr)))
        bus_add(bus, AMD_VCC, 0);
}

static const char *check_constant_bus(AmdIsa isa, const AmdInstr *instr)
{
    ConstantBus bus = {0};
    bus_add_sources(&bus, isa, instr);
    bool shifts_64 = instr->opcode == AMD_V_LSHLREV_B64 || instr->opcode == AMD_V_LSHRREV_B64 ||
                     instr->opcode == AMD_V_ASHRREV_I64;
    return bus.count <= (shifts_64 ? 1U : 2U) ? NULL : "too many scalar operands";
}

static unsigned allowed_vector_source(const AmdOpcodeInfo *info, const AmdInstr *instr, unsigned i)
{
    bool has_dpp = instr->form & (AMD_FORM_DPP16 | AMD_FORM_DPP8);
    if (info->src[i] == AMD_TYPE_MASK)
        return SGPR;
    if ((i == 1 && info->flags & AMD_K_SRC1) || (i == 2 && info->flags & AMD_K_SRC2))
        return LITERAL;
    if (i == 0 ? info->flags & AMD_VECTOR_SRC : amd_is_short(instr))
        return VGPR;
    if (instr->opcode == AMD_V_READLANE_B32 || (instr->opcode == AMD_V_WRITELANE_B32 && i == 1))
        return SGPR | INLINE;
    if (info->flags & AMD_SCALAR_SRCS)
        return SCALAR;
    if (has_dpp)
        return i < 2 ? VGPR : VGPR | SGPR | INLINE;
    return VGPR | SCALAR;
}

/* Refuses the literals that no assembly text gives. */
static const char *check_literal(const AmdOpcodeInfo *info, const AmdInstr *instr, unsigned i)
{
    AmdType type = literal_type(info, info->src[i]);
    bool modified = (instr->fields.alu.neg | instr->fields.alu.abs) >> i & 1;
    bool could_inline = amd_inline_constant(instr->literal, type) != AMD_LITERAL;
    REQUIRE(type != AMD_TYPE_F16 || instr->literal <= UINT16_MAX, "the literal exceeds 16 bits");
    REQUIRE(!modified || (type != AMD_TYPE_F64 && !could_inline),
            "this literal takes no neg or abs");
    REQUIRE(!could_inline || !amd_type_is_packed(type) || !amd_is_short(instr),
            "this literal has to be inline");
    return NULL;
}

static const char *check_modifiers(const AmdOpcodeInfo *info, const AmdInstr *instr)
{
    AmdAluFields alu = instr->fields.alu;
    bool packed = info->format == AMD_FORMAT_VOP3P;
    unsigned signs = 0, halves = packed ? opsel_hi_mask(info) : 0;
    for (unsigned i = 0; i < 3; i++) {
        signs |= (unsigned)amd_type_is_float(info->src[i]) << i;
        halves |= (unsigned)amd_type_is_16_bit(info->src[i]) << i;
    }
    if (amd_type_is_16_bit(info->dst) && !packed)
        halves |= AMD_OPSEL_DST;
    unsigned absolutes = info->flags & AMD_HAS_CARRY ? 0 : signs;
    switch (instr->opcode) {
    case AMD_V_CNDMASK_B16:
        halves = AMD_OPSEL_DST | amd_is_vgpr(instr->src[0]) | amd_is_vgpr(instr->src[1]) << 1;
        signs = absolutes = 3;
        break;
    case AMD_V_CNDMASK_B32: signs = absolutes = 3; break;
    case AMD_V_DOT4_I32_IU8:
    case AMD_V_DOT8_I32_IU4: signs = 3; break;
    case AMD_V_PERMLANE16_B32:
    case AMD_V_PERMLANEX16_B32: halves = 3; break; /* fetch_inactive and bound_ctrl */
    default: break;
    }
    REQUIRE(!(alu.neg & ~signs) && !(alu.abs & ~absolutes), "a source takes no neg or abs");
    REQUIRE(!(alu.opsel & ~halves), "an operand has no high half");
    bool scales = amd_type_is_float(info->dst) && instr->opcode != AMD_V_DOT2_F16_F16;
    REQUIRE(!alu.clamp || scales || info->flags & AMD_SATURATES, "the opcode takes no clamp");
    REQUIRE(!alu.omod || (scales && !packed && !amd_type_is_packed(info->dst)),
            "the opcode takes no output modifier");
    return NULL;
}

static const char *check_short_half(AmdOperand operand, AmdType type, bool high)
{
    if (!amd_is_vgpr(operand))
        return high ? "the high half of a scalar needs VOP3" : NULL;
    REQUIRE(!amd_type_is_16_bit(type) || operand < AMD_VGPR + HIGH_HALF,
            "a 16-bit operand above v127 needs VOP3");
    return NULL;
}

static const char *check_short(const AmdOpcodeInfo *info, const AmdInstr *instr)
{
    AmdAluFields alu = instr->fields.alu;
    REQUIRE(!alu.clamp && !alu.omod && (instr->form & AMD_FORM_DPP16 || !(alu.neg | alu.abs)),
            "modifiers need VOP3");
    bool compares = info->format == AMD_FORMAT_VOPC && !(info->flags & AMD_WRITES_EXEC);
    REQUIRE((!compares || instr->dst == AMD_VCC) &&
                (!(info->flags & AMD_HAS_CARRY) || instr->carry == AMD_VCC) &&
                (info->src[2] != AMD_TYPE_MASK || instr->src[2] == AMD_VCC),
            "a mask other than vcc needs VOP3");
    for (unsigned i = 0; i < 3; i++)
        TRY(check_short_half(instr->src[i], info->src[i], alu.opsel >> i & 1));
    return check_short_half(instr->dst, info->dst, alu.opsel & AMD_OPSEL_DST);
}

static bool is_dpp16_control(uint32_t lanes)
{
    if (lanes < AMD_DPP_ROW_ROR + 16)
        return lanes < AMD_DPP_ROW_SHL || lanes % 16;
    return lanes == AMD_DPP_ROW_MIRROR || lanes == AMD_DPP_ROW_HALF_MIRROR ||
           (lanes >= AMD_DPP_ROW_SHARE && lanes < AMD_DPP_ROW_XMASK + 16);
}

static const char *check_dpp(AmdIsa isa, const AmdOpcodeInfo *info, const AmdInstr *instr)
{
    bool wide = amd_type_registers(isa, info->src[0]) > 1 ||
                (info->dst != AMD_TYPE_MASK && amd_type_registers(isa, info->dst) > 1);
    REQUIRE(!wide && !(info->flags & AMD_NO_DPP), "the opcode has no DPP form");
    REQUIRE(info->src[2] != AMD_TYPE_B16 || instr->src[2] < AMD_INLINE_HALF ||
                !amd_is_inline(instr->src[2]),
            "a 16-bit integer with DPP takes no float constant");
    uint32_t lanes = instr->fields.alu.lanes;
    if (instr->form & AMD_FORM_DPP8)
        return instr->form & AMD_FORM_DPP16 || lanes >> 24 ? "no such DPP8 control" : NULL;
    return is_dpp16_control(lanes) ? NULL : "no such DPP control";
}

static const char *check_vector(AmdIsa isa, const AmdOpcodeInfo *info, const AmdInstr *instr)
{
    unsigned allowed[4] = {0};
    for (unsigned i = 0; i < 3; i++)
        allowed[i] = allowed_vector_source(info, instr, i);
    TRY(check_operands(isa, instr, info->flags & AMD_SCALAR_DST ? SGPR : VGPR, allowed));
    if (info->flags & AMD_HAS_CARRY)
        TRY(check_operand(instr->carry, amd_carry_registers(isa, instr), SGPR | ABSENT));
    REQUIRE(instr->dst != AMD_M0 || !info->dst, "a vector instruction cannot write m0");
    REQUIRE(!(info->flags & AMD_WRITES_EXEC) || instr->dst == AMD_EXEC, "v_cmpx writes exec only");
    REQUIRE(!(instr->form & AMD_FORM_E64) || !(info->flags & AMD_NO_E64),
            "the opcode has no VOP3 form");
    TRY(check_modifiers(info, instr));
    for (unsigned i = 0; i < 3; i++)
        if (info->src[i] && instr->src[i] == AMD_LITERAL)
            TRY(check_literal(info, instr, i));
    if (amd_is_short(instr))
        TRY(check_short(info, instr));
    if (instr->form & (AMD_FORM_DPP16 | AMD_FORM_DPP8))
        TRY(check_dpp(isa, info, instr));
    return check_constant_bus(isa, instr);
}

/* ---- Memory ---- */

static const char *check_offset(const AmdInstr *instr, int32_t lowest, int32_t limit)
{
    int32_t offset = instr->fields.memory.offset;
    return offset >= lowest && offset < limit ? NULL : "the offset is out of range";
}

static const char *check_scalar_memory(AmdIsa isa, const AmdOpcodeInfo *info, const AmdInstr *instr)
{
    TRY(check_operands(isa, instr, SGPR, (unsigned[4]){SGPR, SGPR | ABSENT}));
    REQUIRE(instr->dst < AMD_M0, "a scalar load cannot write m0 or exec");
    REQUIRE(!instr->fields.memory.slc, "a scalar load takes no slc");
    return check_offset(instr, info->src[0] == AMD_TYPE_B128 ? 0 : -(1 << 20), 1 << 20);
}

static const char *check_vector_memory(AmdIsa isa, const AmdOpcodeInfo *info, const AmdInstr *instr)
{
    AmdMemoryFields memory = instr->fields.memory;
    unsigned dst = info->flags & AMD_ATOMIC && !memory.glc ? ABSENT : VGPR;
    if (info->format == AMD_FORMAT_MUBUF) {
        unsigned address = memory.offen || memory.idxen ? VGPR : ABSENT;
        TRY(check_operands(isa, instr, dst,
                           (unsigned[4]){address, VGPR, SGPR, SGPR | INLINE | ABSENT}));
        REQUIRE(!(info->flags & AMD_ATOMIC) || !memory.glc || instr->dst == instr->src[1],
                "a buffer atomic returns in its data registers");
        return check_offset(instr, 0, 1 << 12);
    }
    unsigned address = info->format == AMD_FORMAT_SCRATCH ? VGPR | ABSENT : VGPR;
    TRY(check_operands(isa, instr, dst, (unsigned[4]){address, VGPR, SGPR | ABSENT}));
    REQUIRE(!info->src[2] || instr->src[2] / 2 != AMD_EXEC / 2, "exec cannot be an address");
    return check_offset(instr, info->format == AMD_FORMAT_FLAT ? 0 : -(1 << 12), 1 << 12);
}

const char *amd_check(AmdIsa isa, const AmdInstr *instr)
{
    REQUIRE(isa.generation == AMD_GFX11 && instr->opcode < AMD_OPCODE_COUNT, "no such opcode");
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    if (amd_is_valu(info))
        return check_vector(isa, info, instr);
    if (amd_is_salu(info))
        return check_scalar(isa, info, instr);
    if (!info->src[0])
        return NULL;
    if (info->format == AMD_FORMAT_SMEM)
        return check_scalar_memory(isa, info, instr);
    if (info->format != AMD_FORMAT_DS)
        return check_vector_memory(isa, info, instr);
    TRY(check_operands(isa, instr, VGPR, (unsigned[4]){VGPR, VGPR, VGPR}));
    return check_offset(instr, 0, 1 << 16);
}

/* ---- Dual issue ---- */

/* The register that a half of a pair reads through one of the three ports. */
static AmdOperand dual_port(const AmdInstr *instr, unsigned port)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    if (port == 2 && info->flags & AMD_ACCUMULATES)
        return instr->dst;
    return info->src[port] ? instr->src[port] : AMD_NO_OPERAND;
}

const char *amd_check_dual(AmdIsa isa, const AmdInstr *x, const AmdInstr *y)
{
    REQUIRE(isa.wave_size == 32, "dual issue needs wave32");
    int code_x = amd_dual_code(x->opcode), code_y = amd_dual_code(y->opcode);
    REQUIRE(code_x != AMD_DUAL_NONE && code_x < AMD_DUAL_Y_ONLY && code_y != AMD_DUAL_NONE &&
                !x->form && !y->form,
            "an instruction has no dual-issue form");
    REQUIRE((x->dst ^ y->dst) & 1, "a pair needs one even and one odd destination");
    for (unsigned port = 0; port < 3; port++) {
        AmdOperand a = dual_port(x, port), b = dual_port(y, port);
        REQUIRE(!amd_is_vgpr(a) || !amd_is_vgpr(b) || (a ^ b) & (port == 2 ? 1 : 3),
                "a pair reads one register bank twice");
    }
    REQUIRE(!amd_has_literal(x) || !amd_has_literal(y) || x->literal == y->literal,
            "a pair has one literal at most");
    ConstantBus bus = {0};
    bus_add_sources(&bus, isa, x);
    bus_add_sources(&bus, isa, y);
    REQUIRE(bus.count <= 2, "too many scalar operands");
    TRY(amd_check(isa, x));
    return amd_check(isa, y);
}
