/* Rules about the execution mask. */
#include "amd/post_ra/post_ra.h"

enum { LONGEST_LOOP = 512 }; /* beyond this, one instruction more is not felt */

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

static bool is_mask_move(const PostRa *p, const AmdInstr *instr)
{
    return instr->opcode == amd_mask_opcode(p->program, AMD_S_MOV_B32);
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
    if (amd_flags_of(producer) & AMD_WRITES_SCC && post_ra_read_since(p, producer, AMD_SCC, 1))
        post_ra_retain_sources(p, producer);
    else
        producer->opcode = AMD_PSEUDO_NOTHING;
    return true;
}

/*   v_cmp_lt m, a, b            =>   s_mov t, exec
 *   s_and_saveexec t, m              v_cmpx_lt a, b
 *
 * The compare moves down, so that nothing in between sees the new exec. A mask that is used later
 * is copied back from exec, where that takes no more instructions than before.
 */
bool post_ra_write_exec_directly(PostRa *p, AmdInstr *instr)
{
    if (is_mask_move(p, instr))
        return compute_into_exec(p, instr);
    bool inverted;
    bool saves;
    AmdOperand mask = narrowing_mask(p, instr, &inverted, &saves);
    AmdInstr *compare = post_ra_writer(p, mask, p->mask_size);
    if (!compare || amd_opcodes[compare->opcode].format != AMD_FORMAT_VOPC ||
        amd_flags_of(compare) & AMD_WRITES_EXEC || compare->form & AMD_FORM_DPP ||
        !can_sink(p, compare))
        return false;
    saves &= !instr->is_unread;
    /* Before gfx10 the compare also writes its ordinary result. */
    bool writes_mask = p->isa.generation < AMD_GFX10_3 && !(saves && instr->dst == mask);
    bool stays_live = compare->readers != 1;
    if (stays_live &&
        (inverted || (saves && !writes_mask) || post_ra_read_since(p, compare, mask, p->mask_size)))
        return false;
    if ((inverted && !opposites[compare->opcode]) || (compare->form && !writes_mask) ||
        (saves && post_ra_reads(p, compare, instr->dst, p->mask_size)))
        return false;

    AmdInstr direct = *compare;
    direct.opcode = (inverted ? opposites[compare->opcode] : compare->opcode) + 1;
    direct.dst = writes_mask ? mask : AMD_EXEC;
    direct.readers = 0;
    compare->opcode = AMD_PSEUDO_NOTHING;
    if (saves) {
        AmdInstr save = mask_move(p, instr->dst, AMD_EXEC);
        save.readers = instr->readers;
        post_ra_append(p, &save);
    }
    *instr = direct;
    if (stays_live && !writes_mask) {
        post_ra_append(p, &direct);
        *instr = mask_move(p, mask, AMD_EXEC);
    }
    return true;
}

/* Whether anything between the two reads the save's register, or writes it or exec. */
static bool is_touched_before(const PostRa *p, const AmdInstr *label, const AmdInstr *save)
{
    for (const AmdInstr *instr = label + 1; instr < save; instr++) {
        if (instr->opcode >= AMD_OPCODE_COUNT)
            continue;
        if (post_ra_reads(p, instr, save->dst, p->mask_size))
            return true;
        AmdOperand writes[AMD_MOST_WRITES];
        unsigned count = amd_find_writes(p->isa, instr, writes);
        for (unsigned i = 0; i < count; i++)
            if (writes[i] == AMD_EXEC ||
                (writes[i] >= save->dst && writes[i] < save->dst + p->mask_size))
                return true;
    }
    return false;
}

/* Then no phi carries it round the loop, and so its register is free at the header. */
static bool has_met_all_readers(const PostRa *p, const AmdInstr *save)
{
    unsigned readers = 0;
    for (const AmdInstr *instr = save + 1; instr < post_ra_here(p); instr++)
        readers += !instr->is_inserted && post_ra_reads(p, instr, save->dst, p->mask_size);
    return save->readers && readers == save->readers;
}

/*   L: ...                           s_mov t, exec
 *      s_mov t, exec                 L: ...
 *      ...                      =>   ...
 *      s_mov exec, t                 s_mov exec, t
 *      s_branch L                    s_branch L
 */
bool post_ra_hoist_exec_save(PostRa *p, uint32_t header)
{
    const AmdInstr *restore = post_ra_writer(p, AMD_EXEC, p->mask_size);
    if (!restore || !is_mask_move(p, restore) || p->code.count - header > LONGEST_LOOP)
        return false;
    AmdInstr *save = post_ra_writer(p, restore->src[0], p->mask_size);
    AmdInstr *label = &p->code.items[header];
    if (!save || save < label || save > restore || !is_mask_move(p, save) ||
        save->src[0] != AMD_EXEC || is_touched_before(p, label, save) ||
        !has_met_all_readers(p, save))
        return false;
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
