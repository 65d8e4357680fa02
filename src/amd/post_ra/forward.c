/* Rules that let a vector instruction read past the move that feeds it. */
#include "amd/post_ra/post_ra.h"

enum { ALL_ROWS = 0xf };

static unsigned times_read(const AmdInstr *instr, AmdOperand reg)
{
    return (instr->src[0] == reg) + (instr->src[1] == reg) + (instr->src[2] == reg) +
           (amd_opcodes[instr->opcode].flags & AMD_ACCUMULATES && instr->dst == reg);
}

static bool is_complete_dpp(const AmdInstr *move)
{
    AmdAluFields alu = move->fields.alu;
    return move->opcode == AMD_V_MOV_B32 &&
           (move->form & AMD_FORM_DPP8 ||
            (move->form & AMD_FORM_DPP16 && alu.row_mask == ALL_ROWS && alu.bank_mask == ALL_ROWS &&
             alu.bound_ctrl));
}

static bool can_fold(const PostRa *p, const AmdInstr *move, const AmdInstr *user)
{
    if (!is_complete_dpp(move) || post_ra_position(p, move) < p->previous_block_start ||
        times_read(user, move->dst) > 1 ||
        !(move->fields.alu.fetch_inactive || post_ra_exec_unchanged(p, move)))
        return false;
    /* A move onto its own source leaves that intact only by going away. */
    return move->src[0] == move->dst ? move->readers == 1 : post_ra_sources_intact(p, move);
}

/* The user keeps its modifiers. A move has none, as LLVM could not read it with any. */
static bool fold_into_first(const PostRa *p, const AmdInstr *move, AmdInstr *user)
{
    AmdAluFields moved = move->fields.alu;
    AmdAluFields *alu = &user->fields.alu;
    alu->lanes = moved.lanes;
    alu->row_mask = moved.row_mask;
    alu->bank_mask = moved.bank_mask;
    alu->bound_ctrl = moved.bound_ctrl;
    alu->fetch_inactive = moved.fetch_inactive;
    user->form = move->form;
    user->src[0] = move->src[0];
    /* The tables know which opcodes and encodings take DPP on each generation. */
    AmdInstr encoded = *user;
    amd_shorten_vector(p->isa, &encoded);
    return !amd_check(p->isa, &encoded);
}

/*   v_mov_dpp t, a row_xmask:1  =>   v_add_dpp d, a, b row_xmask:1
 *   v_add d, b, t
 */
bool post_ra_fold_dpp(PostRa *p, AmdInstr *instr)
{
    for (unsigned i = 0; i < 2; i++) {
        AmdInstr *move = amd_is_vgpr(instr->src[i]) ? post_ra_writer(p, instr->src[i], 1) : NULL;
        if (!move || instr->form || amd_opcodes[instr->opcode].flags & AMD_WRITES_EXEC ||
            !can_fold(p, move, instr))
            continue;
        /* On a copy, so that a fold that fails leaves no swap behind. */
        AmdInstr folded = *instr;
        if ((i && !amd_swap_sources(&folded)) || !fold_into_first(p, move, &folded))
            continue;
        *instr = folded;
        if (move->src[0] != move->dst)
            post_ra_retain_sources(p, move);
        post_ra_release(p, move);
        return true;
    }
    return false;
}

/* The register of which an instruction only takes a part, or AMD_NO_OPERAND. */
static AmdOperand split_source(const AmdInstr *split, bool *high_half)
{
    *high_half = split->opcode == AMD_V_LSHRREV_B32 && split->src[0] == AMD_INLINE_ZERO + 16;
    AmdOperand source = split->src[*high_half];
    return (*high_half || split->opcode == AMD_V_MOV_B32) && !split->form && !split->fields.all &&
                   amd_is_vgpr(source)
               ? source
               : AMD_NO_OPERAND;
}

static bool is_intact(const PostRa *p, const AmdInstr *split, AmdOperand whole, bool high_half)
{
    uint32_t written = high_half ? p->high_half_written_at[whole - AMD_VGPR] : p->written_at[whole];
    /* A split onto its own source leaves that intact only by going away. */
    return written < post_ra_position(p, split) || (whole == split->dst && split->readers == 1);
}

static bool read_through(PostRa *p, AmdInstr *instr, unsigned index)
{
    AmdInstr *split = &p->code.items[p->written_at[instr->src[index]]];
    bool high_half;
    AmdOperand whole = split_source(split, &high_half);
    if (whole == AMD_NO_OPERAND || post_ra_writer(p, instr->src[index], 1) != split ||
        !is_intact(p, split, whole, high_half))
        return false;
    /* A move on an edge may have run for other lanes than these. And in lanes that have left a
     * loop, work across the wave may since have overwritten the source. */
    if (!post_ra_exec_unchanged(p, split))
        return false;
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    unsigned written = amd_dst_registers(p->isa, instr);
    if (amd_src_registers(p->isa, instr, index) > 1 || instr->opcode == AMD_V_SWAP_B32 ||
        (written > 1 && whole >= instr->dst && whole < instr->dst + written))
        return false;
    /* Other lanes, which the split did not run for, are none of its business. */
    if (instr->form || info->flags & (AMD_SCALAR_SRCS | AMD_VECTOR_SRC))
        return false;
    AmdInstr through = *instr;
    through.src[index] = whole;
    through.fields.alu.opsel |= high_half << index;
    bool takes_half = info->flags & AMD_MIXED ? instr->fields.alu.opsel_hi >> index & 1
                                              : amd_type_is_16_bit(info->src[index]);
    if (high_half && (!takes_half || instr->fields.alu.opsel >> index & 1 ||
                      !(amd_high_halves(p->isa, instr->opcode) >> index & 1)))
        return false;
    *instr = through;
    if (whole != split->dst)
        post_ra_retain_sources(p, split);
    post_ra_release(p, split);
    return true;
}

/*   v_lshrrev t, 16, a          =>   v_add_f16 d, a.h, b
 *   v_add_f16 d, t, b
 *
 * A whole register of a tuple needs no split, so what is left are halves, and the allocator's
 * copies.
 */
bool post_ra_read_through_split(PostRa *p, AmdInstr *instr)
{
    bool changed = false;
    for (unsigned i = 0; i < 3; i++)
        changed |= amd_is_vgpr(instr->src[i]) && read_through(p, instr, i);
    return changed;
}
