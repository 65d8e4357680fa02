/* Instructions to text in LLVM's syntax. */
#include "isa/amd/printer.h"

/* Leaves out the first `skipped` letters. */
static void print_mnemonic(Printer *p, unsigned skipped)
{
    char name[MNEMONIC_SIZE];
    amd_mnemonic(p->isa.generation, p->instr->opcode, name);
    PRINT(p, "%s", name + skipped);
}

static const char *special_name(AmdIsa isa, AmdOperand operand, unsigned size)
{
    if (isa.generation == AMD_GFX9 && operand / 2 == AMD_FLAT_SCRATCH / 2)
        return size == 2 ? "flat_scratch" : operand % 2 ? "flat_scratch_hi" : "flat_scratch_lo";
    switch (operand) {
    case AMD_VCC: return size == 2 ? "vcc" : "vcc_lo";
    case AMD_VCC + 1: return "vcc_hi";
    case AMD_EXEC: return size == 2 ? "exec" : "exec_lo";
    case AMD_EXEC + 1: return "exec_hi";
    case AMD_NULL: return "null";
    case AMD_M0: return "m0";
    case AMD_SCC: return "src_scc";
    case AMD_SHARED_BASE: return "src_shared_base";
    case AMD_SHARED_LIMIT: return "src_shared_limit";
    case AMD_PRIVATE_BASE: return "src_private_base";
    case AMD_PRIVATE_LIMIT: return "src_private_limit";
    case AMD_NO_OPERAND: return "off";
    default: return NULL;
    }
}

void amd_print_registers(Printer *p, AmdOperand operand, unsigned size)
{
    const char *name = special_name(p->isa, operand, size);
    bool is_ttmp = operand >= AMD_TTMP && operand < AMD_NULL;
    const char *file = amd_is_vgpr(operand) ? "v" : is_ttmp ? "ttmp" : "s";
    unsigned first = is_ttmp ? operand - AMD_TTMP : operand % AMD_VGPR;
    if (name)
        PRINT(p, "%s", name);
    else if (size > 1)
        PRINT(p, "%s[%u:%u]", file, first, first + size - 1);
    else
        PRINT(p, "%s%u", file, first);
}

static void print_constant(Printer *p, AmdOperand operand, AmdType type)
{
    static const char *const floats[] = {"0.5",  "-0.5", "1.0",  "-1.0",      "2.0",
                                         "-2.0", "4.0",  "-4.0", "0.15915494"};
    uint32_t literal = p->instr->literal;
    if (operand == AMD_LITERAL) {
        /* Without `lit`, the assembler would choose the inline form. */
        bool could_inline =
            amd_inline_constant(amd_constant_value(operand, literal, type), type) != AMD_LITERAL ||
            amd_inline_constant(literal, literal_type(p->info, type)) != AMD_LITERAL;
        PRINT(p, could_inline ? "lit(0x%x)" : "0x%x", literal);
    } else if (operand < AMD_INLINE_HALF) {
        PRINT(p, "%d", (int32_t)amd_constant_value(operand, 0, AMD_TYPE_B32));
    } else if (p->instr->opcode == AMD_V_PK_FMAC_F16 && p->isa.generation >= AMD_GFX11) {
        /* It gives both halves the constant. */
        PRINT(p, "0x%x", (uint32_t)amd_constant_value(operand, 0, type) * 0x10001);
    } else if (operand == AMD_INLINE_HALF + 8 && amd_type_registers(p->isa, type) == 2) {
        PRINT(p, "0.15915494309189532");
    } else {
        PRINT(p, "%s", floats[operand - AMD_INLINE_HALF]);
    }
}

static void print_value(Printer *p, AmdOperand operand, AmdType type, unsigned size, bool high)
{
    if (operand == AMD_LITERAL || amd_is_inline(operand)) {
        print_constant(p, operand, type);
        return;
    }
    amd_print_registers(p, operand, size);
    if (amd_is_vgpr(operand) && amd_type_is_16_bit(type) && p->info->format != AMD_FORMAT_VOP3P &&
        amd_limits[p->isa.generation].has_halves)
        PRINT(p, high ? ".h" : ".l");
}

static void print_dst(Printer *p, bool high)
{
    if (!p->info->dst || p->instr->dst == AMD_NO_OPERAND)
        return;
    separate(p);
    print_value(p, p->instr->dst, p->info->dst, amd_dst_registers(p->isa, p->instr), high);
}

static void print_source_with(Printer *p, unsigned index, AmdAluFields alu)
{
    if (!p->info->src[index])
        return;
    AmdOperand operand = p->instr->src[index];
    bool neg = alu.neg >> index & 1, abs = alu.abs >> index & 1;
    /* A minus sign would become part of a number. */
    bool spelled = neg && !abs && (operand == AMD_LITERAL || amd_is_inline(operand));
    bool extends =
        p->instr->form & AMD_FORM_SDWA && index < 2 && alu.parts.src[index] & AMD_PART_SIGNED;
    separate(p);
    PRINT(p, "%s%s", extends ? "sext(" : spelled ? "neg(" : neg ? "-" : "", abs ? "|" : "");
    print_value(p, operand, p->info->src[index], amd_src_registers(p->isa, p->instr, index),
                alu.opsel >> index & 1);
    PRINT(p, "%s", spelled || extends ? ")" : abs ? "|" : "");
}

void amd_print_source(Printer *p, unsigned index)
{
    print_source_with(p, index, (AmdAluFields){0});
}

static void print_number(Printer *p, const char *name, int32_t value)
{
    if (value)
        PRINT(p, " %s:%d", name, value);
}

static void print_list(Printer *p, const char *name, uint32_t bits, unsigned count, unsigned width)
{
    PRINT(p, " %s:[", name);
    for (unsigned i = 0; i < count; i++)
        PRINT(p, "%u%c", (unsigned)(bits >> i * width & low_mask(width)),
              i + 1 < count ? ',' : ']');
}

/* ---- Scalar ---- */

static bool print_waitcnt(Printer *p, uint16_t immediate)
{
    AmdWaitCounts counts = amd_unpack_waitcnt(p->isa, immediate);
    if (amd_pack_waitcnt(p->isa, counts) != immediate ||
        (counts.vm & counts.exp & counts.lgkm) == AMD_NO_WAIT)
        return false;
    if (counts.vm != AMD_NO_WAIT)
        PRINT(p, " vmcnt(%u)", counts.vm);
    if (counts.exp != AMD_NO_WAIT)
        PRINT(p, " expcnt(%u)", counts.exp);
    if (counts.lgkm != AMD_NO_WAIT)
        PRINT(p, " lgkmcnt(%u)", counts.lgkm);
    return true;
}

static void print_scalar(Printer *p)
{
    AmdOpcode opcode = p->instr->opcode;
    uint16_t immediate = (uint16_t)p->instr->fields.immediate;
    if (opcode == AMD_S_WAITCNT && print_waitcnt(p, immediate))
        return;
    if (opcode == AMD_S_WAITCNT_VSCNT && p->isa.generation < AMD_GFX12) {
        PRINT(p, " null, %u", immediate);
    } else if (opcode == AMD_S_BARRIER_WAIT) {
        PRINT(p, " %d", (int16_t)immediate);
    } else if (opcode == AMD_S_SETREG_B32) {
        PRINT(p, " 0x%x,", immediate);
        amd_print_source(p, 0);
    } else if (opcode == AMD_S_SETREG_IMM32_B32) {
        PRINT(p, " 0x%x, 0x%x", immediate, p->instr->literal);
    } else if (p->info->flags & AMD_BRANCH) {
        PRINT(p, " %d", p->instr->fields.immediate);
    } else {
        print_dst(p, false);
        for (unsigned i = 0; i < 3; i++)
            amd_print_source(p, i);
        if (p->info->flags & AMD_IMMEDIATE) {
            separate(p);
            PRINT(p, immediate < 10 ? "%u" : "0x%x", immediate);
        }
    }
}

/* ---- Vector ALU ---- */

static unsigned count_sources(const AmdOpcodeInfo *info)
{
    unsigned count = 0;
    while (count < 3 && info->src[count] && info->src[count] != AMD_TYPE_MASK)
        count++;
    return count;
}

static void print_packed_modifiers(Printer *p, AmdAluFields alu)
{
    unsigned count = count_sources(p->info);
    bool mixed = p->info->flags & AMD_MIXED;
    unsigned opsel_hi = (alu.opsel_hi | ~opsel_hi_mask(p->info)) & 7;
    if (alu.opsel)
        print_list(p, "op_sel", alu.opsel, count, 1);
    if (opsel_hi != (mixed ? 0 : 7))
        print_list(p, "op_sel_hi", opsel_hi, count, 1);
    if (alu.neg && !mixed)
        print_list(p, "neg_lo", alu.neg, count, 1);
    if (alu.abs && !mixed)
        print_list(p, "neg_hi", alu.abs, count, 1);
}

/* `.h` says it all, unless a bit is for something other than a half of a vector register. */
static void print_opsel(Printer *p, unsigned opsel)
{
    unsigned count = count_sources(p->info);
    bool needed = opsel && !amd_limits[p->isa.generation].has_halves;
    for (unsigned i = 0; i < count; i++)
        needed |= opsel >> i & 1 &&
                  !(amd_is_vgpr(p->instr->src[i]) && amd_type_is_16_bit(p->info->src[i]));
    if (!needed)
        return;
    if (p->info->flags & (AMD_SCALAR_SRCS | AMD_WRITES_EXEC)) {
        print_list(p, "op_sel", opsel, 2, 1);
        return;
    }
    if (p->info->flags & AMD_ACCUMULATES)
        opsel |= opsel >> 3 << count++;
    print_list(p, "op_sel", (opsel & 7) | (opsel >> 3) << count, count + 1, 1);
}

static void print_dpp16(Printer *p, AmdAluFields alu)
{
    static const char *const rows[] = {"shl", "shr", "ror", "", "", "share", "xmask", ""};
    static const char *const waves[] = {"shl", "rol", "shr", "ror"};
    if (alu.lanes < AMD_DPP_ROW_SHL)
        print_list(p, "quad_perm", alu.lanes, 4, 2);
    else if (alu.lanes == AMD_DPP_ROW_MIRROR || alu.lanes == AMD_DPP_ROW_HALF_MIRROR)
        PRINT(p, alu.lanes == AMD_DPP_ROW_MIRROR ? " row_mirror" : " row_half_mirror");
    else if (alu.lanes == AMD_DPP_ROW_BCAST15 || alu.lanes == AMD_DPP_ROW_BCAST31)
        PRINT(p, " row_bcast:%u", alu.lanes == AMD_DPP_ROW_BCAST15 ? 15 : 31);
    else if (alu.lanes / 16 == AMD_DPP_WAVE_SHL / 16)
        PRINT(p, " wave_%s:1", waves[alu.lanes / 4 % 4]);
    else
        PRINT(p, " row_%s:%u", rows[alu.lanes / 16 % 8], alu.lanes % 16);
    PRINT(p, " row_mask:0x%x bank_mask:0x%x", alu.row_mask, alu.bank_mask);
    print_number(p, "bound_ctrl", alu.bound_ctrl);
}

static void print_sdwa(Printer *p, AmdAluFields alu)
{
    static const char *const parts[] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
                                        "WORD_0", "WORD_1", "DWORD",  "7"};
    static const char *const rests[] = {"UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE", "3"};
    if (p->info->format != AMD_FORMAT_VOPC)
        PRINT(p, " dst_sel:%s dst_unused:%s", parts[alu.parts.dst & AMD_PART_MASK],
              rests[alu.parts.dst / AMD_PART_SIGNED % 4]);
    for (unsigned i = 0; i < 2 && p->info->src[i]; i++)
        PRINT(p, " src%u_sel:%s", i, parts[alu.parts.src[i] & AMD_PART_MASK]);
}

static void print_vector(Printer *p)
{
    static const char *const output_modifiers[] = {"", " mul:2", " mul:4", " div:2"};
    const AmdInstr *instr = p->instr;
    AmdAluFields alu = instr->fields.alu;
    bool packed = p->info->format == AMD_FORMAT_VOP3P;
    bool has_dpp = instr->form & AMD_FORM_DPP;
    if (!amd_is_short(p->isa, instr) &&
        (has_dpp || amd_format(p->isa, instr->opcode) < AMD_FORMAT_VOP3))
        PRINT(p, "_e64");
    PRINT(p, "%s", has_dpp ? "_dpp" : instr->form & AMD_FORM_SDWA ? "_sdwa" : "");
    if (!(p->info->flags & AMD_WRITES_EXEC) || p->isa.generation == AMD_GFX9)
        print_dst(p, alu.opsel & AMD_OPSEL_DST);
    if (p->info->flags & AMD_HAS_CARRY) {
        separate(p);
        amd_print_registers(p, instr->carry == AMD_NO_OPERAND ? AMD_NULL : instr->carry,
                            amd_carry_registers(p->isa, instr));
    }
    for (unsigned i = 0; i < 3; i++)
        print_source_with(p, i, packed && !(p->info->flags & AMD_MIXED) ? (AmdAluFields){0} : alu);
    if (packed)
        print_packed_modifiers(p, alu);
    else
        print_opsel(p, alu.opsel);
    print_flag(p, alu.clamp, "clamp");
    PRINT(p, "%s", output_modifiers[alu.omod]);
    if (instr->form & AMD_FORM_DPP16)
        print_dpp16(p, alu);
    else if (instr->form & AMD_FORM_DPP8)
        print_list(p, "dpp8", alu.lanes, 8, 3);
    else if (instr->form & AMD_FORM_SDWA)
        print_sdwa(p, alu);
    print_number(p, "fi", has_dpp && alu.fetch_inactive);
}

/* ---- Memory ---- */

static void print_scalar_offset(Printer *p, unsigned index)
{
    AmdOperand offset = p->instr->src[index];
    if (offset == AMD_NO_OPERAND || offset == AMD_NULL ||
        (offset == AMD_INLINE_ZERO && p->isa.generation == AMD_GFX12))
        PRINT(p, p->isa.generation == AMD_GFX9 ? ", 0" : ", null");
    else
        amd_print_source(p, index);
}

void amd_print_cache_policy(Printer *p)
{
    static const char *const scopes[] = {"", " scope:SCOPE_SE", " scope:SCOPE_DEV",
                                         " scope:SCOPE_SYS"};
    static const char *const atomic_hints[] = {"", "RETURN", "NT", "NT_RETURN"};
    CachePolicy policy = amd_cache_policy(p->isa.generation, p->instr);
    print_flag(p, policy.glc, "glc");
    print_flag(p, policy.slc, "slc");
    print_flag(p, policy.dlc, "dlc");
    if (policy.hint && p->info->flags & AMD_ATOMIC)
        PRINT(p, " th:TH_ATOMIC_%s", atomic_hints[policy.hint]);
    else if (policy.hint)
        PRINT(p, " th:TH_%s_%s", p->info->flags & AMD_LOAD ? "LOAD" : "STORE",
              policy.hint == HINT_LAST_USE ? "LU" : "NT");
    PRINT(p, "%s", scopes[policy.scope]);
}

static void print_memory(Printer *p)
{
    AmdMemoryFields memory = p->instr->fields.memory;
    if (p->info->format == AMD_FORMAT_SMEM) {
        print_dst(p, false);
        amd_print_source(p, 0);
        if (p->isa.generation == AMD_GFX9 && !amd_is_sgpr(p->instr->src[1])) {
            PRINT(p, ", %d", memory.offset);
            memory.offset = 0;
        } else {
            print_scalar_offset(p, 1);
        }
    } else if (p->info->format == AMD_FORMAT_MUBUF) {
        if (p->info->src[1])
            amd_print_source(p, 1);
        else
            print_dst(p, false);
        amd_print_source(p, 0);
        amd_print_source(p, 2);
        print_scalar_offset(p, 3);
        if (amd_is_typed(p->instr->opcode))
            PRINT(p, " format:%u", memory.format);
        print_flag(p, memory.idxen, "idxen");
        print_flag(p, memory.offen, "offen");
    } else {
        print_dst(p, false);
        for (unsigned i = 0; i < 3; i++)
            amd_print_source(p, i);
    }
    if (p->info->flags & AMD_TWO_ADDRESSES) {
        print_number(p, "offset0", memory.offset & 0xff);
        print_number(p, "offset1", memory.offset >> 8);
    } else {
        print_number(p, "offset", memory.offset);
    }
    if (p->info->format != AMD_FORMAT_DS)
        amd_print_cache_policy(p);
}

/* ---- Whole instructions ---- */

void amd_print(Context *context, AmdIsa isa, const AmdInstr *instr, Text *text)
{
    AmdInstr written = *instr;
    if (isa.generation < AMD_GFX11)
        amd_reorder(&written);
    Printer printer = {context, text, isa, &written, &amd_opcodes[instr->opcode], " "};
    print_mnemonic(&printer, 0);
    if (amd_is_salu(printer.info))
        print_scalar(&printer);
    else if (amd_is_valu(printer.info))
        print_vector(&printer);
    else if (printer.info->format >= AMD_FORMAT_MIMG)
        amd_print_graphics(&printer);
    else if (printer.info->src[0] || printer.info->format == AMD_FORMAT_GLOBAL)
        print_memory(&printer);
}

void amd_print_decoded(Context *context, AmdIsa isa, const AmdDecoded *decoded, Text *text)
{
    if (decoded->count == 1) {
        amd_print(context, isa, decoded->instrs, text);
        return;
    }
    for (unsigned half = 0; half < 2; half++) {
        const AmdInstr *instr = &decoded->instrs[half];
        Printer printer = {context, text, isa, instr, &amd_opcodes[instr->opcode], " "};
        PRINT(&printer, "%sv_dual", half ? " :: " : "");
        print_mnemonic(&printer, 1);
        print_dst(&printer, false);
        for (unsigned i = 0; i < count_sources(printer.info); i++)
            amd_print_source(&printer, i);
    }
}
