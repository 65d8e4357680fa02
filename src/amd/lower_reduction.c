/* Reductions and inclusive scans, in a logarithmic number of steps across lanes.
 *
 * Every lane takes part, the inactive ones with the identity. The allocator's registers may hold
 * those lanes' own values, so the work is done in two reserved ones.
 */
#include "amd/lower.h"

enum { SUM = AMD_VGPR + AMD_FIRST_RESERVED_VGPR, OTHER = SUM + 1 };
enum { ROW = 16, ALL_ROWS = 0xf, ODD_ROWS = 0xa, UPPER_ROWS = 0xc, STRAIGHT_QUAD = 0xe4 };
enum { ALL_ONES = AMD_INLINE_ZERO + 65 };

/* SUM = op(`source` in the lane that `control` names, SUM). A lane with no such source keeps SUM.
 */
static void combine(AmdProgram *program, AmdOpcode opcode, AmdOperand source, uint32_t control,
                    unsigned rows)
{
    AmdInstr *instr = amd_append(program, opcode, SUM, source, SUM);
    instr->form = AMD_FORM_DPP16;
    instr->fields.alu = (AmdAluFields){.lanes = control, .row_mask = rows, .bank_mask = ALL_ROWS};
}

/* OTHER = SUM in the last lane of the other row of the pair. */
static void fetch_other_row(AmdProgram *program)
{
    amd_append(program, AMD_V_PERMLANEX16_B32, OTHER, SUM, ALL_ONES)->src[2] = ALL_ONES;
}

static void scan(AmdProgram *program, AmdOpcode opcode)
{
    for (unsigned distance = 1; distance < ROW; distance *= 2)
        combine(program, opcode, SUM, AMD_DPP_ROW_SHR + distance, ALL_ROWS);
    fetch_other_row(program);
    combine(program, opcode, OTHER, STRAIGHT_QUAD, ODD_ROWS);
}

static void reduce(AmdProgram *program, AmdOpcode opcode, unsigned cluster)
{
    for (unsigned distance = 1; distance < min_u32(cluster, ROW); distance *= 2)
        combine(program, opcode, SUM, AMD_DPP_ROW_XMASK + distance, ALL_ROWS);
    if (cluster > ROW) {
        fetch_other_row(program);
        amd_append(program, opcode, SUM, OTHER, SUM);
    }
}

void amd_lower_reduction(AmdProgram *program, AmdReduction reduction, AmdOperand dst,
                         AmdOperand source)
{
    if (reduction.all_lanes_active) {
        amd_append_unary(program, AMD_V_MOV_B32, SUM, source);
    } else {
        amd_append_unary(program, amd_mask_opcode(program, AMD_S_OR_SAVEEXEC_B32), AMD_SPARE_MASK,
                         ALL_ONES);
        AmdInstr *fill = amd_append(program, AMD_V_CNDMASK_B32, SUM,
                                    amd_inline_constant(reduction.identity, AMD_TYPE_B32), source);
        fill->src[2] = AMD_SPARE_MASK;
        fill->literal = reduction.identity;
    }
    if (reduction.cluster)
        reduce(program, reduction.opcode, reduction.cluster);
    else
        scan(program, reduction.opcode);
    if (!reduction.all_lanes_active)
        amd_append_unary(program, amd_mask_opcode(program, AMD_S_MOV_B32), AMD_EXEC,
                         AMD_SPARE_MASK);
    amd_append_unary(program, amd_is_vgpr(dst) ? AMD_V_MOV_B32 : AMD_V_READFIRSTLANE_B32, dst, SUM);
}
