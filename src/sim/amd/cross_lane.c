/* Instructions that move values between lanes, or to a register that m0 picks. */
#include "sim/amd/wave.h"

enum {
    NO_LANE = MAX_LANES,
    ROW = 16,
    SWIZZLE_QUADS = 0x8000,
    SWIZZLE_ROTATE = 0xc000,
    SWIZZLE_FFT = 0xe000
};

static unsigned quad_source(unsigned lane, uint32_t selects)
{
    return (lane & ~3U) | (selects >> lane % 4 * 2 & 3);
}

static unsigned dpp16_source(unsigned lane, uint32_t control)
{
    unsigned amount = control % ROW, place = lane % ROW, row = lane - place;
    switch (control) {
    case AMD_DPP_WAVE_SHL: return lane + 1;
    case AMD_DPP_WAVE_ROL: return (lane + 1) % MAX_LANES;
    case AMD_DPP_WAVE_SHR: return lane ? lane - 1 : NO_LANE;
    case AMD_DPP_WAVE_ROR: return (lane - 1) % MAX_LANES;
    case AMD_DPP_ROW_BCAST15: return row ? row - 1 : NO_LANE;
    case AMD_DPP_ROW_BCAST31: return lane > 31 ? 31 : NO_LANE;
    default: break;
    }
    switch (control - amount) {
    case AMD_DPP_ROW_SHL: return place + amount < ROW ? lane + amount : NO_LANE;
    case AMD_DPP_ROW_SHR: return place >= amount ? lane - amount : NO_LANE;
    case AMD_DPP_ROW_ROR: return row + (place - amount) % ROW;
    case AMD_DPP_ROW_MIRROR: return lane ^ (control == AMD_DPP_ROW_MIRROR ? 15 : 7);
    case AMD_DPP_ROW_SHARE: return row + amount;
    case AMD_DPP_ROW_XMASK: return lane ^ amount;
    default: return quad_source(lane, control);
    }
}

uint32_t apply_dpp(const Wave *wave, const uint32_t *in, unsigned first, uint32_t *out)
{
    const AmdInstr *instr = wave->step->decoded.instrs;
    AmdAluFields alu = instr->fields.alu;
    bool by_eights = instr->form & AMD_FORM_DPP8;
    uint64_t readable = alu.fetch_inactive ? UINT64_MAX : exec_mask(wave);
    uint32_t writing = 0;
    for (unsigned lane = first; lane < first + 32; lane++) {
        unsigned source = by_eights ? (lane & ~7U) | (alu.lanes >> lane % 8 * 3 & 7)
                                    : dpp16_source(lane, alu.lanes);
        bool valid = source != NO_LANE && readable >> source & 1;
        bool enabled = alu.row_mask >> lane / ROW & alu.bank_mask >> lane / 4 % 4 & 1;
        out[lane - first] = valid ? in[source] : 0;
        writing |= (uint32_t)(by_eights || (enabled && (valid || alu.bound_ctrl)))
                   << (lane - first);
    }
    return writing;
}

static unsigned swizzle_source(const Wave *wave, unsigned lane, uint32_t pattern)
{
    if (pattern >= SWIZZLE_FFT)
        wave_fail(wave, "the simulator does not model the FFT swizzle");
    unsigned kept = pattern & 31, middle = pattern >> 5 & 31, last = pattern >> 10 & 31;
    if (pattern >= SWIZZLE_ROTATE) {
        unsigned rotated = last & 1 ? lane - middle : lane + middle;
        return (lane & (32 | kept)) | (rotated & 31 & ~kept);
    }
    if (pattern >= SWIZZLE_QUADS)
        return quad_source(lane, pattern);
    return ((lane & (32 | kept)) | middle) ^ last;
}

/* The lane that an address of ds_permute or ds_bpermute names. */
static unsigned addressed_lane(const Wave *wave, const AmdInstr *instr, unsigned lane)
{
    uint32_t address = vgpr(wave, instr->src[0])[lane] + (uint32_t)instr->fields.memory.offset;
    bool wide = amd_limits[wave->machine->isa.generation].has_wide_permute;
    return wide ? address / 4 % wave->size : (lane & 32) | address / 4 % 32;
}

static unsigned source_lane(const Wave *wave, const AmdInstr *instr, unsigned lane)
{
    switch (instr->opcode) {
    case AMD_V_PERMLANE64_B32: return lane ^ 32;
    case AMD_DS_SWIZZLE_B32:
        return swizzle_source(wave, lane, (uint32_t)instr->fields.memory.offset);
    case AMD_DS_BPERMUTE_B32: return addressed_lane(wave, instr, lane);
    default: {
        uint64_t selects = read_scalar_source(wave, 1) | read_scalar_source(wave, 2) << 32;
        unsigned row = (lane & ~15U) ^ (instr->opcode == AMD_V_PERMLANEX16_B32 ? ROW : 0);
        return row | (selects >> lane % ROW * 4 & 15);
    }
    }
}

static void write_lanes(const Wave *wave, unsigned dst, const uint32_t *values, uint64_t mask)
{
    FOR_EACH_LANE (lane, mask)
        vgpr(wave, dst)[lane] = values[lane];
}

/* Each lane reads another's `data`. An idle lane gives zero, unless v_permlane says otherwise. */
static void gather(const Wave *wave, const AmdInstr *instr, AmdOperand data)
{
    bool has_controls = wave->step->info->format == AMD_FORMAT_VOP3;
    bool fetch_inactive =
        has_controls ? instr->fields.alu.opsel & 1 : instr->opcode == AMD_V_PERMLANE64_B32;
    bool writes_zero = !has_controls || instr->fields.alu.opsel & 2;
    uint64_t exec = exec_mask(wave), writing = 0;
    uint32_t values[MAX_LANES];
    FOR_EACH_LANE (lane, exec) {
        unsigned source = source_lane(wave, instr, (unsigned)lane);
        bool valid = fetch_inactive || exec >> source & 1;
        values[lane] = valid ? vgpr(wave, data)[source] : 0;
        writing |= (uint64_t)(valid || writes_zero) << lane;
    }
    write_lanes(wave, instr->dst, values, writing);
}

static void scatter(const Wave *wave, const AmdInstr *instr)
{
    uint32_t values[MAX_LANES] = {0};
    FOR_EACH_LANE (lane, exec_mask(wave))
        values[addressed_lane(wave, instr, (unsigned)lane)] = vgpr(wave, instr->src[1])[lane];
    write_lanes(wave, instr->dst, values, exec_mask(wave));
}

static void move_relative(const Wave *wave, bool moves_dst, bool moves_source, uint32_t distance)
{
    const AmdInstr *instr = wave->step->decoded.instrs;
    unsigned dst = instr->dst, source = instr->src[0];
    if (moves_dst)
        dst = wave_relative_register(wave, instr->dst, distance, 1, true);
    if (moves_source && amd_is_vgpr(source))
        source = wave_relative_register(wave, instr->src[0], distance, 1, false);
    FOR_EACH_LANE (lane, exec_mask(wave))
        vgpr(wave, dst)[lane] =
            amd_is_vgpr(source) ? vgpr(wave, source)[lane] : (uint32_t)read_scalar_source(wave, 0);
}

void run_indexed(Wave *wave)
{
    enum { INDEXES_SOURCE = 1 << 12, INDEXES_DST = 1 << 15 };
    const AmdInstr *instr = wave->step->decoded.instrs;
    uint32_t m0 = wave->sgprs[AMD_M0];
    if (instr->opcode != AMD_V_MOV_B32 || instr->form)
        wave_fail(wave, "the simulator models only v_mov_b32 after s_set_gpr_idx_on");
    move_relative(wave, m0 & INDEXES_DST, m0 & INDEXES_SOURCE, m0 & 0xff);
}

void run_cross_lane(Wave *wave)
{
    const AmdInstr *instr = wave->step->decoded.instrs;
    uint64_t exec = exec_mask(wave);
    switch (instr->opcode) {
    case AMD_V_NOP: break;
    case AMD_V_MOVRELD_B32: move_relative(wave, true, false, wave->sgprs[AMD_M0]); break;
    case AMD_V_MOVRELS_B32: move_relative(wave, false, true, wave->sgprs[AMD_M0]); break;
    case AMD_V_READFIRSTLANE_B32:
        write_scalar(wave, instr->dst, 1, vgpr(wave, instr->src[0])[exec ? lowest_bit(exec) : 0]);
        break;
    case AMD_V_READLANE_B32:
        write_scalar(wave, instr->dst, 1,
                     vgpr(wave, instr->src[0])[read_scalar_source(wave, 1) % wave->size]);
        break;
    case AMD_V_WRITELANE_B32:
        vgpr(wave, instr->dst)[read_scalar_source(wave, 1) % wave->size] =
            (uint32_t)read_scalar_source(wave, 0);
        break;
    case AMD_V_PERMLANE64_B32:
        if (wave->size == 64) /* it does nothing in wave32 */
            gather(wave, instr, instr->src[0]);
        break;
    case AMD_DS_PERMUTE_B32: scatter(wave, instr); break;
    case AMD_DS_BPERMUTE_B32: gather(wave, instr, instr->src[1]); break;
    default: gather(wave, instr, instr->src[0]);
    }
}
