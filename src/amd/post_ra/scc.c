/* Rules that spare the scalar unit a test. */
#include "amd/post_ra/post_ra.h"

/*   v_cmp vcc, a, b                  v_cmp vcc, a, b
 *   s_and t, vcc, exec          =>   s_cbranch_vccz L
 *   s_cbranch_scc0 L
 */
bool post_ra_branch_on_vcc(PostRa *p, AmdInstr *branch)
{
    if (branch->opcode != AMD_S_CBRANCH_SCC0 && branch->opcode != AMD_S_CBRANCH_SCC1)
        return false;
    AmdInstr *test = post_ra_writer(p, AMD_SCC, 1);
    if (!test || test->opcode != amd_mask_opcode(p->program, AMD_S_AND_B32) ||
        test->src[0] != AMD_VCC || test->src[1] != AMD_EXEC)
        return false;
    const AmdInstr *compare = post_ra_writer(p, AMD_VCC, p->mask_size);
    if (!compare || compare > test || amd_opcodes[compare->opcode].format != AMD_FORMAT_VOPC ||
        !post_ra_in_this_block(p, compare) || !post_ra_exec_unchanged(p, compare))
        return false;
    branch->opcode =
        branch->opcode == AMD_S_CBRANCH_SCC0 ? AMD_S_CBRANCH_VCCZ : AMD_S_CBRANCH_VCCNZ;
    if (test->is_unread && !post_ra_is_read(p, test + 1, p->code.items + p->code.count, AMD_SCC))
        test->opcode = AMD_PSEUDO_NOTHING;
    return true;
}

/* The register that a compare tests against zero, or AMD_NO_OPERAND. */
static AmdOperand tested_register(const AmdInstr *compare, unsigned *size, bool *for_zero)
{
    *size = compare->opcode == AMD_S_CMP_EQ_U64 || compare->opcode == AMD_S_CMP_LG_U64 ? 2 : 1;
    *for_zero = compare->opcode == AMD_S_CMP_EQ_U32 || compare->opcode == AMD_S_CMP_EQ_U64;
    bool tests = *size == 2 || *for_zero || compare->opcode == AMD_S_CMP_LG_U32;
    return tests && compare->src[1] == AMD_INLINE_ZERO && amd_is_sgpr(compare->src[0])
               ? compare->src[0]
               : AMD_NO_OPERAND;
}

static bool scc_says_not_zero(AmdOpcode opcode)
{
    return (opcode >= AMD_S_AND_B32 && opcode <= AMD_S_BFE_I64 &&
            amd_opcodes[opcode].flags & AMD_WRITES_SCC) ||
           opcode == AMD_S_NOT_B32 || opcode == AMD_S_NOT_B64 || opcode == AMD_S_ABS_I32 ||
           opcode == AMD_S_BCNT1_I32_B32;
}

/* Makes the one reader of the coming scc do the opposite. */
static bool invert_reader(const PostRa *p)
{
    if (post_ra_scc_readers(p, p->next) != 1)
        return false;
    AmdInstr *reader = p->next;
    while (!(amd_flags_of(reader) & AMD_READS_SCC))
        reader++;
    if (amd_is_branch(reader)) {
        reader->opcode = amd_opposite_branch(reader->opcode);
    } else if (reader->opcode == AMD_S_CSELECT_B32 || reader->opcode == AMD_S_CSELECT_B64) {
        AmdOperand chosen = reader->src[0];
        reader->src[0] = reader->src[1];
        reader->src[1] = chosen;
    } else {
        return false;
    }
    return true;
}

/*   s_and t, a, b                    s_and t, a, b
 *   s_cmp_eq t, 0               =>   s_cbranch_scc0 L
 *   s_cbranch_scc1 L
 *
 * If scc has changed in between, the operation takes the compare's place.
 */
bool post_ra_scc_no_compare(PostRa *p, AmdInstr *compare)
{
    unsigned size;
    bool for_zero;
    AmdOperand tested = tested_register(compare, &size, &for_zero);
    AmdInstr *producer = post_ra_writer(p, tested, size);
    if (!producer || !scc_says_not_zero(producer->opcode))
        return false;
    bool scc_intact =
        post_ra_writer(p, AMD_SCC, 1) == producer && post_ra_in_this_block(p, producer);
    if (!scc_intact && (producer->readers != 1 || !post_ra_sources_intact(p, producer)))
        return false;
    if (for_zero && !invert_reader(p))
        return false;
    if (scc_intact) {
        compare->opcode = AMD_PSEUDO_NOTHING;
        producer->readers = 0;
        return true;
    }
    *compare = *producer;
    compare->readers = 0;
    post_ra_retain_sources(p, compare);
    post_ra_release(p, producer);
    return true;
}

/*   s_cmp_lt a, b
 *   s_cselect t, -1, 0          =>   ...
 *   ...                              s_cmp_lt a, b
 *   s_cmp_lg t, 0
 */
bool post_ra_scc_rematerialise(PostRa *p, AmdInstr *restore)
{
    if (restore->opcode != AMD_S_CMP_LG_U32 || restore->src[1] != AMD_INLINE_ZERO)
        return false;
    AmdInstr *save = post_ra_writer(p, restore->src[0], p->mask_size);
    if (!save || save->opcode != amd_mask_opcode(p->program, AMD_S_CSELECT_B32) ||
        save->src[0] != AMD_INLINE_ONES || save->src[1] != AMD_INLINE_ZERO)
        return false;
    const AmdInstr *producer = &p->code.items[p->scc_source[post_ra_position(p, save)]];
    if (producer->opcode >= AMD_OPCODE_COUNT ||
        amd_opcodes[producer->opcode].flags & (AMD_READS_SCC | AMD_WRITES_EXEC) ||
        producer->dst == AMD_EXEC || !post_ra_sources_intact(p, producer))
        return false;
    /* Its result is written again, so that must still be there. */
    unsigned size = amd_dst_registers(p->isa, producer);
    if (size && post_ra_writer(p, producer->dst, size) != producer)
        return false;
    *restore = *producer;
    restore->readers = 0;
    post_ra_retain_sources(p, restore);
    post_ra_release(p, save);
    return true;
}
