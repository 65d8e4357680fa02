/* Rules about the execution mask. */
#include "amd/post_ra/post_ra.h"

enum { REACH = 64 }; /* of a search through the code */

#define OPPOSITES(a, b, type)                          \
    [AMD_V_CMP_##a##_##type] = AMD_V_CMP_##b##_##type, \
    [AMD_V_CMP_##b##_##type] = AMD_V_CMP_##a##_##type
#define INTEGERS(type) OPPOSITES(EQ, NE, type), OPPOSITES(LT, GE, type), OPPOSITES(LE, GT, type)
#define FLOATS(type)                                                              \
    OPPOSITES(EQ, NEQ, type), OPPOSITES(LG, NLG, type), OPPOSITES(LT, NLT, type), \
        OPPOSITES(LE, NLE, type), OPPOSITES(GT, NGT, type), OPPOSITES(GE, NGE, type)

/* Exact, for NaNs too. */
static const uint16_t opposites[AMD_OPCODE_COUNT] = {
    INTEGERS(I32), INTEGERS(U32), INTEGERS(I64), INTEGERS(U64),
    FLOATS(F16),   FLOATS(F32),   FLOATS(F64),
};

static AmdInstr mask_move(const PostRa *p, AmdOperand dst, AmdOperand source)
{
    return (AmdInstr){.opcode = amd_mask_opcode(p->program, AMD_S_MOV_B32),
                      .dst = dst,
                      .carry = AMD_NO_OPERAND,
                      .src = {source, AMD_NO_OPERAND, AMD_NO_OPERAND, AMD_NO_OPERAND}};
}

/* The mask that an instruction ands into exec, or AMD_NO_OPERAND. */
static AmdOperand narrowing_mask(const PostRa *p, const AmdInstr *instr, bool *inverted,
                                 bool *saves)
{
    AmdOpcode narrow = instr->opcode - (p->mask_size - 1);
    *saves = narrow == AMD_S_AND_SAVEEXEC_B32 || narrow == AMD_S_AND_NOT0_SAVEEXEC_B32;
    *inverted = narrow == AMD_S_AND_NOT0_SAVEEXEC_B32 || narrow == AMD_S_AND_NOT1_B32;
    if (*saves)
        return instr->src[0];
    return (*inverted || narrow == AMD_S_AND_B32) && instr->src[0] == AMD_EXEC ? instr->src[1]
                                                                               : AMD_NO_OPERAND;
}

static bool can_sink(const PostRa *p, const AmdInstr *producer)
{
    return post_ra_in_this_block(p, producer) && post_ra_exec_unchanged(p, producer) &&
           post_ra_sources_intact(p, producer) && !post_ra_scc_readers(p, p->next);
}

/*   s_and_not1 t, a, b          =>   s_and_not1 exec, a, b
 *   s_mov exec, t
 */
static bool compute_into_exec(PostRa *p, AmdInstr *copy)
{
    AmdInstr *producer = post_ra_writer(p, copy->src[0], p->mask_size);
    if (!producer || producer->readers != 1 || !amd_is_salu(&amd_opcodes[producer->opcode]) ||
        amd_opcodes[producer->opcode].flags & (AMD_WRITES_EXEC | AMD_ACCUMULATES) ||
        !can_sink(p, producer))
        return false;
    *copy = *producer;
    copy->dst = AMD_EXEC;
    copy->readers = 0;
    post_ra_release(p, producer);
    return true;
}

static bool reads_register(const PostRa *p, const AmdInstr *instr, AmdOperand first)
{
    return post_ra_is_read(p, instr, instr + 1, first) ||
           post_ra_is_read(p, instr, instr + 1, first + p->mask_size - 1);
}

/*   v_cmp_lt m, a, b            =>   s_mov t, exec
 *   s_and_saveexec t, m              v_cmpx_lt a, b
 *
 * The compare moves down, so that nothing in between sees the new exec. A mask that is used later
 * is copied back from exec, where that takes no more instructions than before.
 */
bool post_ra_write_exec_directly(PostRa *p, AmdInstr *instr)
{
    if (instr->opcode == amd_mask_opcode(p->program, AMD_S_MOV_B32))
        return compute_into_exec(p, instr);
    bool inverted;
    bool saves;
    AmdOperand mask = narrowing_mask(p, instr, &inverted, &saves);
    AmdInstr *compare = post_ra_writer(p, mask, p->mask_size);
    if (!compare || amd_opcodes[compare->opcode].format != AMD_FORMAT_VOPC ||
        compare->form & AMD_FORM_DPP || (compare->form && p->isa.generation > AMD_GFX9) ||
        !can_sink(p, compare))
        return false;
    const AmdInstr *end = p->code.items + p->code.count;
    bool stays_live = compare->readers != 1;
    saves &= !instr->is_unread;
    if (stays_live &&
        (inverted || saves || end - compare > REACH || post_ra_is_read(p, compare + 1, end, mask)))
        return false;
    /* Before gfx10 the compare also writes its ordinary result. */
    bool writes_mask = p->isa.generation < AMD_GFX10_3;
    if ((inverted && !opposites[compare->opcode]) ||
        (saves && (reads_register(p, compare, instr->dst) || (writes_mask && instr->dst == mask))))
        return false;

    AmdInstr direct = *compare;
    direct.opcode = (inverted ? opposites[compare->opcode] : compare->opcode) + 1;
    direct.dst = writes_mask ? mask : AMD_EXEC;
    direct.readers = 0;
    compare->opcode = AMD_PSEUDO_NOTHING;
    if (saves) {
        AmdInstr save = mask_move(p, instr->dst, AMD_EXEC);
        post_ra_append(p, &save);
    }
    *instr = direct;
    if (stays_live && !writes_mask) {
        post_ra_append(p, &direct);
        *instr = mask_move(p, mask, AMD_EXEC);
    }
    return true;
}

static bool is_mask_move(const PostRa *p, const AmdInstr *instr)
{
    return instr->opcode == amd_mask_opcode(p->program, AMD_S_MOV_B32);
}

/*   L: s_mov t, exec                 s_mov t, exec
 *      ...                      =>   L: ...
 *      s_mov exec, t                 s_mov exec, t
 *      s_branch L                    s_branch L
 */
bool post_ra_hoist_exec_save(PostRa *p, uint32_t header)
{
    const AmdInstr *restore = post_ra_writer(p, AMD_EXEC, p->mask_size);
    if (!restore || !is_mask_move(p, restore))
        return false;
    AmdOperand reg = restore->src[0];
    AmdInstr *save = post_ra_writer(p, reg, p->mask_size);
    AmdInstr *label = &p->code.items[header];
    if (!save || save < label || save > restore || save - label > REACH || !is_mask_move(p, save) ||
        save->src[0] != AMD_EXEC)
        return false;
    /* From the header to the save, nothing may touch the register or change exec. */
    for (const AmdInstr *instr = label + 1; instr < save; instr++) {
        if (instr->opcode >= AMD_OPCODE_COUNT && instr->opcode != AMD_PSEUDO_LABEL)
            continue;
        if (instr->opcode == AMD_PSEUDO_LABEL || reads_register(p, instr, reg))
            return false;
        AmdAccess access;
        amd_find_writes(p->isa, instr, &access);
        for (unsigned i = 0; i < access.write_count; i++)
            if (access.writes[i] == AMD_EXEC ||
                (access.writes[i] >= reg && access.writes[i] < reg + p->mask_size))
                return false;
        /* The register may be live where a branch leads. */
        if (amd_is_branch(instr))
            return false;
    }
    label[-1] = *save;
    save->opcode = AMD_PSEUDO_NOTHING;
    return true;
}

/*   s_mov exec, 15              =>   s_mov exec, 15
 *   s_cbranch_execz L
 */
bool post_ra_skip_constant_branch(PostRa *p, AmdInstr *branch)
{
    const AmdInstr *writer =
        branch->opcode == AMD_S_CBRANCH_EXECZ ? post_ra_writer(p, AMD_EXEC, p->mask_size) : NULL;
    if (!writer || !is_mask_move(p, writer) ||
        !(amd_is_inline(writer->src[0]) || writer->src[0] == AMD_LITERAL) ||
        !amd_constant_value(writer->src[0], writer->literal, AMD_TYPE_B32))
        return false;
    branch->opcode = AMD_PSEUDO_NOTHING;
    return true;
}
