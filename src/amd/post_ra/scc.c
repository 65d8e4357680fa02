/* Rules that spare the scalar unit a test. */
#include "amd/post_ra/post_ra.h"

/* A question of whether some registers are zero. */
typedef struct {
    AmdOperand tested; /* AMD_NO_OPERAND if the instruction asks no such thing */
    unsigned size;
    bool for_zero; /* the answer that sets scc */
} ZeroTest;

static AmdOperand source_beside(const AmdInstr *instr, AmdOperand known)
{
    return instr->src[1] == known   ? instr->src[0]
           : instr->src[0] == known ? instr->src[1]
                                    : AMD_NO_OPERAND;
}

static ZeroTest as_zero_test(const AmdInstr *compare)
{
    AmdOpcode opcode = compare->opcode;
    bool wide = opcode == AMD_S_CMP_EQ_U64 || opcode == AMD_S_CMP_LG_U64;
    bool for_zero = opcode == AMD_S_CMP_EQ_U32 || opcode == AMD_S_CMP_EQ_U64;
    bool tests = wide || for_zero || opcode == AMD_S_CMP_LG_U32;
    return (ZeroTest){tests ? source_beside(compare, AMD_INLINE_ZERO) : AMD_NO_OPERAND, 1 + wide,
                      for_zero};
}

/*   v_cmp vcc, a, b                  v_cmp vcc, a, b
 *   s_and t, vcc, exec          =>   s_cbranch_vccz L
 *   s_cbranch_scc0 L
 *
 * A vote compares vcc with zero instead, and goes the same way.
 */
bool post_ra_branch_on_vcc(PostRa *p, AmdInstr *branch)
{
    if (branch->opcode != AMD_S_CBRANCH_SCC0 && branch->opcode != AMD_S_CBRANCH_SCC1)
        return false;
    AmdInstr *test = post_ra_writer(p, AMD_SCC, 1);
    if (!test)
        return false;
    bool masks = test->opcode == amd_mask_opcode(p->program, AMD_S_AND_B32);
    ZeroTest question =
        masks ? (ZeroTest){source_beside(test, AMD_EXEC), p->mask_size, false} : as_zero_test(test);
    const AmdInstr *compare = post_ra_writer(p, AMD_VCC, p->mask_size);
    if (question.tested != AMD_VCC || question.size != p->mask_size || !compare || compare > test ||
        amd_opcodes[compare->opcode].format != AMD_FORMAT_VOPC ||
        !post_ra_in_this_block(p, compare) || !post_ra_exec_unchanged(p, compare))
        return false;
    bool on_zero = (branch->opcode == AMD_S_CBRANCH_SCC1) == question.for_zero;
    branch->opcode = on_zero ? AMD_S_CBRANCH_VCCZ : AMD_S_CBRANCH_VCCNZ;
    if ((!masks || test->is_unread) && !post_ra_read_since(p, test, AMD_SCC, 1))
        test->opcode = AMD_PSEUDO_NOTHING;
    return true;
}

static bool scc_says_not_zero(AmdOpcode opcode)
{
    return (opcode >= AMD_S_AND_B32 && opcode <= AMD_S_BFE_I64 &&
            amd_opcodes[opcode].flags & AMD_WRITES_SCC) ||
           opcode == AMD_S_NOT_B32 || opcode == AMD_S_NOT_B64 || opcode == AMD_S_ABS_I32 ||
           opcode == AMD_S_BCNT1_I32_B32 || opcode == AMD_S_BCNT1_I32_B64;
}

/* Scc does not outlive a block: a far branch overwrites it. */
static bool scc_is_from(const PostRa *p, const AmdInstr *producer)
{
    return post_ra_writer(p, AMD_SCC, 1) == producer && post_ra_in_this_block(p, producer);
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
    ZeroTest question = as_zero_test(compare);
    AmdInstr *producer = post_ra_writer(p, question.tested, question.size);
    if (!producer || !scc_says_not_zero(producer->opcode))
        return false;
    bool scc_intact = scc_is_from(p, producer);
    if (!scc_intact && (producer->readers != 1 || !post_ra_sources_intact(p, producer)))
        return false;
    if (question.for_zero && !invert_reader(p))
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

static bool is_scc_save(const AmdInstr *instr)
{
    AmdOperand other = source_beside(instr, AMD_INLINE_ZERO);
    return (instr->opcode == AMD_S_CSELECT_B32 || instr->opcode == AMD_S_CSELECT_B64) &&
           amd_is_inline(other) && other != AMD_INLINE_ZERO;
}

static bool can_run_again(const PostRa *p, const AmdInstr *producer)
{
    if (producer->opcode >= AMD_OPCODE_COUNT || producer->dst == AMD_EXEC ||
        amd_opcodes[producer->opcode].flags & (AMD_READS_SCC | AMD_WRITES_EXEC) ||
        !post_ra_sources_intact(p, producer))
        return false;
    /* Its result is written again, so that must still be there. */
    unsigned size = amd_dst_registers(p->isa, producer);
    return !size || post_ra_writer(p, producer->dst, size) == producer;
}

/*   s_cmp_lt a, b
 *   s_cselect t, -1, 0          =>   ...
 *   ...                              s_cmp_lt a, b
 *   s_cmp_lg t, 0
 */
bool post_ra_scc_rematerialise(PostRa *p, AmdInstr *restore)
{
    ZeroTest question = as_zero_test(restore);
    AmdInstr *save = post_ra_writer(p, question.tested, question.size);
    if (!save || !is_scc_save(save))
        return false;
    const AmdInstr *producer = &p->code.items[p->scc_source[post_ra_position(p, save)]];
    bool scc_intact = scc_is_from(p, producer);
    bool inverts = question.for_zero != (save->src[0] == AMD_INLINE_ZERO);
    if (!(scc_intact || can_run_again(p, producer)) || (inverts && !invert_reader(p)))
        return false;
    if (scc_intact) {
        restore->opcode = AMD_PSEUDO_NOTHING;
    } else {
        *restore = *producer;
        restore->readers = 0;
        post_ra_retain_sources(p, restore);
    }
    post_ra_release(p, save);
    return true;
}
