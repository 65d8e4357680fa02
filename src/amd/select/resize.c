/* Extends, truncates, splits and joins integers. */
#include "amd/select/selector.h"

static Source extend(Selector *s, const IrInstr *instr)
{
    bool is_signed = instr->op == IR_SEXT;
    unsigned from = definition(s, instr->src[0])->bits;
    if (!is_signed && s->values[ir_id(instr->src[0])].is_zero_extended)
        return get(s, instr->src[0]);
    /* A load that serves nothing else can extend the sign itself. */
    const Value *loaded = &s->values[ir_id(instr->src[0])];
    if (loaded->instr && only_use_of(s, instr->src[0], IR_LOAD) && instr->bits == 32) {
        make_load_signed(&s->mir->instrs.items[loaded->instr - 1]);
        return get(s, instr->src[0]);
    }
    Source value = get_half(s, instr->src[0]);
    unsigned offset = value.high_half ? 16 : 0;
    value.high_half = false;
    if (in_vgprs(value))
        return is_signed || offset ? alu3(s, is_signed ? AMD_V_BFE_I32 : AMD_V_BFE_U32, value,
                                          constant(offset), constant(from))
                                   : alu2(s, AMD_V_AND_B32, constant(low_mask(from)), value);
    return alu2(s, is_signed ? AMD_S_BFE_I32 : AMD_S_BFE_U32, value,
                constant(amd_bfe_field(offset, from)));
}

/* The field of its first source that an instruction extracts, if it is that simple. */
static bool find_field(const Selector *s, const IrInstr *def, unsigned *offset, unsigned *width)
{
    uint64_t second = ir_is_constant(def->src[1]) ? constant_value(s, def->src[1]) : UINT64_MAX;
    *offset = def->op == IR_AND || def->source_count == 1 ? 0 : (unsigned)second;
    switch (def->op) {
    case IR_ZEXT:
    case IR_SEXT: *width = definition(s, def->src[0])->bits; break;
    case IR_AND: *width = second == 0xff ? 8 : second == 0xffff ? 16 : 0; break;
    case IR_USHR:
    case IR_ISHR: *width = 32 - *offset; break;
    case IR_UBFE:
    case IR_IBFE:
        *width = ir_is_constant(def->src[2]) ? (unsigned)constant_value(s, def->src[2]) : 0;
        break;
    default: return false;
    }
    return def->bits == 32 && (*width == 8 || *width == 16) && *offset < 32 &&
           *offset % *width == 0;
}

Source get_part(Selector *s, IrRef ref, AmdOpcode opcode)
{
    Source whole = get(s, ref);
    if (!amd_limits_of(s->program)->has_sdwa || !in_vgprs(whole))
        return whole;
    const IrInstr *def = made_by(s, ref, definition(s, ref)->op);
    unsigned offset;
    unsigned width;
    if (!def || !find_field(s, def, &offset, &width) ||
        !amd_has_sdwa_form(s->program->isa, opcode) ||
        (def->source_count == 1 && same_unit(whole.lo, get(s, def->src[0]).lo)))
        return whole;
    Source source = get(s, def->src[0]);
    bool is_signed = def->op == IR_SEXT || def->op == IR_ISHR || def->op == IR_IBFE;
    source.part = 1 + (width == 8 ? AMD_PART_BYTE0 : AMD_PART_WORD0) + offset / width +
                  (is_signed ? AMD_PART_SIGNED : 0);
    return source;
}

/* v_perm_b32 numbers the bytes of its second source 0 to 3, and those of its first 4 to 7. */
static Unit permute(Selector *s, Unit low, Unit high, uint32_t selector)
{
    return alu3(s, AMD_V_PERM_B32, from_unit(high), from_unit(low), constant(selector)).lo;
}

Unit pack_halves(Selector *s, Source low, Source high)
{
    if (is_constant(low.lo) && is_constant(high.lo))
        return constant_unit((low.lo.value & 0xffff) | high.lo.value << 16);
    if (same_unit(low.lo, high.lo) && !low.high_half && high.high_half)
        return low.lo;
    if (in_vgprs(low) || in_vgprs(high)) {
        uint32_t high_bytes = high.high_half ? 0x0706 : 0x0504;
        return permute(s, low.lo, high.lo, (low.high_half ? 0x0302 : 0x0100) | high_bytes << 16);
    }
    if (low.high_half && !high.high_half && !has_opcode(s, AMD_S_PACK_HL_B32_B16))
        low = from_unit(shift_down(s, low.lo));
    static const uint16_t opcodes[2][2] = {{AMD_S_PACK_LL_B32_B16, AMD_S_PACK_LH_B32_B16},
                                           {AMD_S_PACK_HL_B32_B16, AMD_S_PACK_HH_B32_B16}};
    return alu2(s, opcodes[low.high_half][high.high_half], from_unit(low.lo), from_unit(high.lo))
        .lo;
}

static Source join(Selector *s, const IrInstr *instr)
{
    if (instr->bits == 32) {
        Source low = get_half(s, instr->src[0]);
        return from_unit(pack_halves(s, low, get_half(s, instr->src[1])));
    }
    Source low = get(s, instr->src[0]);
    Source high = get(s, instr->src[1]);
    if (instr->bits == 64)
        return (Source){.lo = low.lo, .hi = high.lo};
    if (in_vgprs(low) || in_vgprs(high))
        return from_unit(permute(s, low.lo, high.lo, 0x0400));
    Source byte = alu2(s, AMD_S_AND_B32, low, constant(0xff));
    return alu2(s, AMD_S_OR_B32, byte, alu2(s, AMD_S_LSHL_B32, high, constant(8)));
}

Source select_resize(Selector *s, const IrInstr *instr)
{
    if (instr->op == IR_ZEXT || instr->op == IR_SEXT)
        return extend(s, instr);
    if (instr->op == IR_JOIN)
        return join(s, instr);
    Source value = get(s, instr->src[0]);
    if (instr->op == IR_TRUNC)
        return from_unit(value.lo);
    if (instr->op == IR_PACK_SAT_I16)
        return alu2(s, AMD_V_CVT_PK_I16_I32, value, get(s, instr->src[1]));
    if (instr->bits == 32)
        return from_unit(value.hi);
    s->values[s->id].is_zero_extended = instr->bits == 16;
    return in_vgprs(value) ? alu2(s, AMD_V_LSHRREV_B32, constant(instr->bits), value)
                           : alu2(s, AMD_S_LSHR_B32, value, constant(instr->bits));
}
