/* Whether an instruction has an encoding and keeps the hardware's rules for one instruction. Rules
 * that span instructions are the simulator's. */
#include "isa/amd/checker.h"

static bool lies_in(AmdOperand operand, unsigned size, unsigned first, unsigned count)
{
    return operand >= first && operand + size <= first + count;
}

static const char *check_sgprs(AmdIsa isa, AmdOperand operand, unsigned size)
{
    const AmdLimits *limits = &amd_limits[isa.generation];
    if (operand == AMD_NULL) {
        REQUIRE(limits->has_null, "gfx9 has no null register");
        return size <= 2 ? NULL : "null stands for two registers at most";
    }
    REQUIRE(operand % (size > 2 ? 4 : size) == 0, "scalar registers are misaligned");
    REQUIRE(lies_in(operand, size, 0, limits->sgprs == AMD_VCC ? AMD_VCC + 2 : limits->sgprs) ||
                lies_in(operand, size, AMD_VCC, 2) || lies_in(operand, size, AMD_FLAT_SCRATCH, 2) ||
                (lies_in(operand, size, AMD_TTMP, 16) && size <= 2) ||
                lies_in(operand, size, AMD_M0, 3),
            "no such scalar register");
    return NULL;
}

static const char *check_operand(AmdIsa isa, AmdOperand operand, unsigned size, unsigned allowed)
{
    if (operand >= AMD_NO_OPERAND)
        return allowed & ABSENT ? NULL : "an operand is missing";
    if (amd_is_vgpr(operand)) {
        REQUIRE(allowed & VGPR, "an operand cannot be a vector register");
        return operand + size <= AMD_NO_OPERAND ? NULL : "no such vector register";
    }
    if (operand < AMD_INLINE_ZERO)
        return allowed & SGPR ? check_sgprs(isa, operand, size)
                              : "an operand cannot be a scalar register";
    if (operand == AMD_LITERAL)
        return allowed & LITERAL ? NULL : "an operand cannot be a literal";
    REQUIRE(amd_is_inline(operand) || operand == AMD_SCC ||
                (operand >= AMD_SHARED_BASE && operand <= AMD_PRIVATE_LIMIT),
            "no such operand");
    return allowed & INLINE ? NULL : "an operand cannot be a constant";
}

const char *amd_check_operands(AmdIsa isa, const AmdInstr *instr, unsigned dst,
                               const unsigned src[4])
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    if (info->dst)
        TRY(check_operand(isa, instr->dst, amd_dst_registers(isa, instr), dst));
    for (unsigned i = 0; i < 4; i++)
        if (info->src[i])
            TRY(check_operand(isa, instr->src[i], amd_src_registers(isa, instr, i), src[i]));
    return NULL;
}

static const char *check_scalar(AmdIsa isa, const AmdOpcodeInfo *info, const AmdInstr *instr)
{
    unsigned allowed[4] = {SCALAR, info->flags & AMD_K_SRC1 ? LITERAL : SCALAR,
                           info->flags & AMD_K_SRC2 ? LITERAL : SCALAR};
    if (instr->opcode == AMD_S_SETREG_IMM32_B32)
        allowed[0] = LITERAL;
    else if (info->format == AMD_FORMAT_SOPK || instr->opcode == AMD_S_SETPC_B64 ||
             instr->opcode == AMD_S_MOVRELS_B32 || instr->opcode == AMD_S_MOVRELS_B64)
        allowed[0] = SGPR;
    int32_t immediate = instr->fields.immediate;
    if (instr->opcode == AMD_S_BARRIER_SIGNAL)
        REQUIRE(instr->src[0] == amd_inline_constant(UINT32_MAX, AMD_TYPE_B32), "no such barrier");
    if (instr->opcode == AMD_S_SET_GPR_IDX_ON)
        REQUIRE(immediate >= 0 && immediate < 16, "the immediate is too large");
    if (info->flags & AMD_BRANCH)
        REQUIRE(immediate >= INT16_MIN && immediate <= INT16_MAX, "the branch is too far");
    if (info->flags & AMD_IMMEDIATE)
        REQUIRE(immediate >= INT16_MIN && immediate <= UINT16_MAX, "the immediate is too large");
    return amd_check_operands(isa, instr, SGPR, allowed);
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
        if (instr->src[i] < AMD_VGPR && info->src[i] &&
            !(info->src[i] == AMD_TYPE_MASK && amd_is_short(isa, instr)))
            bus_add(bus, instr->src[i], amd_src_registers(isa, instr, i));
    /* An implied vcc counts apart from one that an operand names. */
    if (info->flags & AMD_READS_VCC || (info->src[2] == AMD_TYPE_MASK && amd_is_short(isa, instr)))
        bus_add(bus, AMD_VCC, 0);
}

static const char *check_constant_bus(AmdIsa isa, const AmdInstr *instr)
{
    ConstantBus bus = {0};
    bus_add_sources(&bus, isa, instr);
    bool shifts_64 = instr->opcode == AMD_V_LSHLREV_B64 || instr->opcode == AMD_V_LSHRREV_B64 ||
                     instr->opcode == AMD_V_ASHRREV_I64;
    unsigned limit = shifts_64 ? 1 : amd_limits[isa.generation].constant_bus;
    if (instr->opcode == AMD_V_WRITELANE_B32 &&
        (instr->src[0] == AMD_M0 || instr->src[1] == AMD_M0))
        limit = 2;
    return bus.count <= limit ? NULL : "too many scalar operands";
}

static unsigned allowed_vector_source(AmdIsa isa, const AmdOpcodeInfo *info, const AmdInstr *instr,
                                      unsigned i)
{
    bool is_short = amd_is_short(isa, instr);
    unsigned scalar =
        is_short || amd_limits[isa.generation].has_vop3_literal ? SCALAR : SGPR | INLINE;
    if (info->src[i] == AMD_TYPE_MASK)
        return SGPR;
    if ((i == 1 && info->flags & AMD_K_SRC1) || (i == 2 && info->flags & AMD_K_SRC2))
        return LITERAL;
    if (instr->form & AMD_FORM_SDWA)
        return VGPR | SGPR | INLINE;
    if (i == 0 ? info->flags & AMD_VECTOR_SRC : is_short)
        return VGPR;
    if (instr->opcode == AMD_V_READLANE_B32 || (instr->opcode == AMD_V_WRITELANE_B32 && i == 1))
        return SGPR | INLINE;
    if (info->flags & AMD_SCALAR_SRCS || amd_is_pseudo_scalar(info))
        return scalar;
    if (instr->form & AMD_FORM_DPP)
        return i < (isa.features & AMD_FEATURE_DPP_SCALAR && info->format != AMD_FORMAT_VOP3P ? 1U
                                                                                              : 2U)
                   ? VGPR
                   : VGPR | SGPR | INLINE;
    return VGPR | scalar;
}

static const char *check_modifiers(AmdIsa isa, const AmdOpcodeInfo *info, const AmdInstr *instr)
{
    AmdAluFields alu = instr->fields.alu;
    bool packed = info->format == AMD_FORMAT_VOP3P;
    unsigned signs = 0, halves = amd_high_halves(isa, instr->opcode);
    for (unsigned i = 0; i < 3; i++)
        signs |= (unsigned)amd_type_is_float(info->src[i]) << i;
    unsigned absolutes = info->flags & AMD_HAS_CARRY ? 0 : signs;
    switch (instr->opcode) {
    case AMD_V_CNDMASK_B16:
        halves = AMD_OPSEL_DST | amd_is_vgpr(instr->src[0]) | amd_is_vgpr(instr->src[1]) << 1;
        signs = absolutes = 3;
        break;
    case AMD_V_CNDMASK_B32: signs = absolutes = 3; break;
    case AMD_V_DOT4_I32_IU8:
    case AMD_V_DOT8_I32_IU4:
        REQUIRE(isa.generation >= AMD_GFX11 || alu.neg == BOTH_SIGNED,
                "before gfx11 a dot product cannot mix signs");
        signs = 3;
        break;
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

static const char *check_short(AmdIsa isa, const AmdOpcodeInfo *info, const AmdInstr *instr)
{
    AmdAluFields alu = instr->fields.alu;
    bool sdwa = instr->form & AMD_FORM_SDWA;
    REQUIRE(sdwa ||
                (!alu.clamp && !alu.omod && (instr->form & AMD_FORM_DPP16 || !(alu.neg | alu.abs))),
            "modifiers need VOP3");
    bool compares = info->format == AMD_FORMAT_VOPC &&
                    (info->flags & AMD_WRITES_EXEC ? isa.generation == AMD_GFX9 : !sdwa);
    REQUIRE((!compares || instr->dst == AMD_VCC) &&
                (!(info->flags & AMD_HAS_CARRY) || instr->carry == AMD_VCC) &&
                (info->src[2] != AMD_TYPE_MASK || instr->src[2] == AMD_VCC),
            "a mask other than vcc needs VOP3");
    if (!amd_limits[isa.generation].has_halves)
        return NULL;
    for (unsigned i = 0; i < 3; i++)
        TRY(check_short_half(instr->src[i], info->src[i], alu.opsel >> i & 1));
    return check_short_half(instr->dst, info->dst, alu.opsel & AMD_OPSEL_DST);
}

static const char *check_sdwa(AmdIsa isa, const AmdOpcodeInfo *info, const AmdInstr *instr)
{
    AmdAluFields alu = instr->fields.alu;
    REQUIRE(instr->form == AMD_FORM_SDWA && amd_has_sdwa_form(isa, instr->opcode),
            "the opcode has no SDWA form");
    REQUIRE((alu.parts.dst & AMD_PART_MASK) <= AMD_PART_WHOLE &&
                alu.parts.dst < AMD_PART_PRESERVE + AMD_PART_SIGNED,
            "no such part of a register");
    for (unsigned i = 0; i < 2; i++) {
        bool has_sign = amd_type_is_float(info->src[i]) || instr->opcode == AMD_V_CNDMASK_B32;
        REQUIRE((alu.parts.src[i] & ~(has_sign ? 0 : AMD_PART_SIGNED)) <= AMD_PART_WHOLE,
                "no such part of a register");
    }
    return NULL;
}

static bool is_dpp16_control(AmdIsa isa, uint32_t lanes)
{
    if (lanes < AMD_DPP_ROW_ROR + 16)
        return lanes < AMD_DPP_ROW_SHL || lanes % 16;
    if (isa.generation == AMD_GFX9)
        return lanes < AMD_DPP_ROW_MIRROR ? lanes % 4 == 0 : lanes <= AMD_DPP_ROW_BCAST31;
    return lanes == AMD_DPP_ROW_MIRROR || lanes == AMD_DPP_ROW_HALF_MIRROR ||
           (lanes >= AMD_DPP_ROW_SHARE && lanes < AMD_DPP_ROW_XMASK + 16);
}

static const char *check_dpp(AmdIsa isa, const AmdOpcodeInfo *info, const AmdInstr *instr)
{
    REQUIRE(!amd_is_wide(isa, info) && !(info->flags & AMD_NO_DPP), "the opcode has no DPP form");
    const AmdLimits *limits = &amd_limits[isa.generation];
    REQUIRE(limits->has_vop3_dpp || amd_is_short(isa, instr),
            "before gfx11 DPP needs a short encoding");
    REQUIRE(limits->has_dpp8 ||
                (!(instr->form & AMD_FORM_DPP8) && !instr->fields.alu.fetch_inactive),
            "gfx9 has neither DPP8 nor fetch_inactive");
    uint32_t lanes = instr->fields.alu.lanes;
    if (instr->form & AMD_FORM_DPP8)
        return instr->form & AMD_FORM_DPP16 || lanes >> 24 ? "no such DPP8 control" : NULL;
    return is_dpp16_control(isa, lanes) ? NULL : "no such DPP control";
}

static const char *check_vector(AmdIsa isa, const AmdOpcodeInfo *info, const AmdInstr *instr)
{
    unsigned allowed[4] = {0};
    for (unsigned i = 0; i < 3; i++)
        allowed[i] = allowed_vector_source(isa, info, instr, i);
    TRY(amd_check_operands(isa, instr, info->flags & AMD_SCALAR_DST ? SGPR : VGPR, allowed));
    if (info->flags & AMD_HAS_CARRY)
        TRY(check_operand(isa, instr->carry, amd_carry_registers(isa, instr),
                          amd_limits[isa.generation].has_null ? SGPR | ABSENT : SGPR));
    REQUIRE(!amd_is_pseudo_scalar(info) || instr->dst < AMD_EXEC, "the opcode cannot write exec");
    REQUIRE(instr->dst != AMD_M0 || !info->dst, "a vector instruction cannot write m0");
    REQUIRE(!(info->flags & AMD_WRITES_EXEC) || instr->dst == AMD_EXEC ||
                isa.generation == AMD_GFX9,
            "v_cmpx writes exec only");
    REQUIRE(!(instr->form & AMD_FORM_E64) || !(info->flags & AMD_NO_E64),
            "the opcode has no VOP3 form");
    TRY(check_modifiers(isa, info, instr));
    if (amd_is_short(isa, instr))
        TRY(check_short(isa, info, instr));
    if (instr->form & AMD_FORM_SDWA)
        TRY(check_sdwa(isa, info, instr));
    if (instr->form & AMD_FORM_DPP)
        TRY(check_dpp(isa, info, instr));
    return check_constant_bus(isa, instr);
}

/* ---- Memory ---- */

const char *amd_check_cache_policy(AmdIsa isa, const AmdOpcodeInfo *info, AmdMemoryFields memory)
{
    REQUIRE(!memory.dlc || isa.generation == AMD_GFX10_3 || isa.generation == AMD_GFX11,
            "only gfx10 and gfx11 have dlc");
    REQUIRE(!memory.dlc || isa.generation != AMD_GFX10_3 || info->flags & AMD_LOAD,
            "on gfx10 only a load takes dlc");
    REQUIRE(!memory.slc || info->format != AMD_FORMAT_SMEM, "a scalar load takes no slc");
    REQUIRE(!memory.last_use || (isa.generation == AMD_GFX12 && info->flags & AMD_LOAD &&
                                 memory.scope != AMD_SCOPE_SYSTEM),
            "this access cannot be a last use");
    REQUIRE(!(info->flags & AMD_ATOMIC) || !memory.slc || memory.scope != AMD_SCOPE_SYSTEM,
            "an atomic in the system's scope takes no slc");
    return memory.scope <= AMD_SCOPE_SYSTEM ? NULL : "no such scope";
}

/* Null is as good as no offset, even on gfx9. */
static const char *check_with_offset(AmdIsa isa, AmdInstr instr, unsigned index, unsigned dst,
                                     const unsigned src[4])
{
    AmdOperand *offset = &instr.src[index];
    if (*offset == AMD_NULL || (*offset == AMD_INLINE_ZERO && index == 3))
        *offset = AMD_NO_OPERAND;
    return amd_check_operands(isa, &instr, dst, src);
}

static const char *check_buffer(AmdIsa isa, const AmdInstr *instr, unsigned dst)
{
    AmdMemoryFields memory = instr->fields.memory;
    unsigned address = memory.offen || memory.idxen ? VGPR : ABSENT;
    unsigned offset = isa.generation == AMD_GFX12 ? SGPR | ABSENT : SGPR | INLINE | ABSENT;
    REQUIRE(!(amd_opcodes[instr->opcode].flags & AMD_ATOMIC) || !memory.glc ||
                instr->dst == instr->src[1],
            "a buffer atomic returns in its data registers");
    REQUIRE(!amd_is_typed(instr->opcode) || (memory.format && memory.format < 128),
            "no such format");
    return check_with_offset(isa, *instr, 3, dst, (unsigned[4]){address, VGPR, SGPR, offset});
}

static const char *check_scratch_address(AmdIsa isa, const AmdInstr *instr)
{
    unsigned parts = amd_is_vgpr(instr->src[0]) + amd_is_sgpr(instr->src[2]);
    int32_t offset = instr->fields.memory.offset;
    REQUIRE(parts < 2 || isa.generation >= AMD_GFX11,
            "before gfx11 a scratch address is one register");
    REQUIRE(parts || isa.generation != AMD_GFX9, "on gfx9 a scratch address needs a register");
    REQUIRE(isa.generation != AMD_GFX10_3 || !amd_is_vgpr(instr->src[0]) || offset >= 0 ||
                offset % 4 == 0,
            "on gfx10 a negative scratch offset has to be a multiple of 4");
    return NULL;
}

static const char *check_memory(AmdIsa isa, const AmdOpcodeInfo *info, const AmdInstr *instr)
{
    AmdMemoryFields memory = instr->fields.memory;
    AmdRange range = amd_offset_range(isa, instr->opcode);
    unsigned dst = info->flags & AMD_ATOMIC && !memory.glc ? ABSENT : VGPR, address = VGPR;
    REQUIRE(memory.offset >= range.lowest && memory.offset <= range.highest,
            "the offset is out of range");
    TRY(amd_check_cache_policy(isa, info, memory));
    switch (info->format) {
    case AMD_FORMAT_SMEM:
        REQUIRE(instr->dst < AMD_M0, "a scalar load cannot write m0 or exec");
        REQUIRE(instr->src[0] != AMD_NULL, "a scalar load needs a base");
        return check_with_offset(isa, *instr, 1, SGPR, (unsigned[4]){SGPR, SGPR | ABSENT});
    case AMD_FORMAT_DS:
        return amd_check_operands(isa, instr, VGPR, (unsigned[4]){VGPR, VGPR, VGPR});
    case AMD_FORMAT_MUBUF: return check_buffer(isa, instr, dst);
    case AMD_FORMAT_SCRATCH:
        TRY(check_scratch_address(isa, instr));
        address |= ABSENT;
        break;
    default: break;
    }
    REQUIRE(!info->src[2] || instr->src[2] / 2 != AMD_EXEC / 2, "exec cannot be an address");
    return amd_check_operands(isa, instr, dst, (unsigned[4]){address, VGPR, SGPR | ABSENT});
}

const char *amd_check_hardware(AmdIsa isa, const AmdInstr *instr)
{
    REQUIRE(instr->opcode < AMD_OPCODE_COUNT && amd_has_opcode(isa, instr->opcode),
            "the processor has no such opcode");
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    if (amd_is_valu(info))
        return check_vector(isa, info, instr);
    if (amd_is_salu(info))
        return check_scalar(isa, info, instr);
    if (info->format >= AMD_FORMAT_MIMG)
        return amd_check_graphics(isa, instr);
    return info->src[0] ? check_memory(isa, info, instr) : NULL;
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

const char *amd_check_pairing(AmdIsa isa, const AmdInstr *x, const AmdInstr *y)
{
    REQUIRE(isa.wave_size == 32 && amd_limits[isa.generation].has_dual_issue,
            "dual issue needs wave32 and gfx11 or later");
    int code_x = amd_dual_code(x->opcode), code_y = amd_dual_code(y->opcode);
    REQUIRE(code_x != AMD_DUAL_NONE && code_x < AMD_DUAL_Y_ONLY && code_y != AMD_DUAL_NONE &&
                !x->form && !y->form,
            "an instruction has no dual-issue form");
    REQUIRE((x->dst ^ y->dst) & 1, "a pair needs one even and one odd destination");
    /* On gfx12 the second of two moves reads through the third port. */
    bool moves =
        isa.generation == AMD_GFX12 && x->opcode == AMD_V_MOV_B32 && y->opcode == x->opcode;
    for (unsigned port = 0; port < 3 && !moves; port++) {
        AmdOperand a = dual_port(x, port), b = dual_port(y, port);
        REQUIRE(!amd_is_vgpr(a) || !amd_is_vgpr(b) || (a ^ b) & (port == 2 ? 1 : 3),
                "a pair reads one register bank twice");
    }
    REQUIRE(!amd_has_literal(x) || !amd_has_literal(y) || x->literal == y->literal,
            "a pair has one literal at most");
    ConstantBus bus = {0};
    bus_add_sources(&bus, isa, x);
    bus_add_sources(&bus, isa, y);
    return bus.count <= 2 ? NULL : "too many scalar operands";
}

const char *amd_check_dual(AmdIsa isa, const AmdInstr *x, const AmdInstr *y)
{
    TRY(amd_check_pairing(isa, x, y));
    TRY(amd_check(isa, x));
    return amd_check(isa, y);
}
