/* Work across a whole wave: reductions, inclusive scans, and shuffles between its halves.
 *
 * Every lane takes part, the inactive ones too. The allocator's registers may hold those lanes' own
 * values, so the work is done in two reserved ones.
 */
#include "amd/lower.h"

enum {
    ROW = 16,
    HALF = 32,
    ALL_ROWS = 0xf,
    ODD_ROWS = 0xa,
    UPPER_ROWS = 0xc,
    STRAIGHT_QUAD = 0xe4
};
enum { SWIZZLE_OTHER_ROW = ROW << 10 | 0x1f }; /* xor with 16, of the lane's low five bits */

typedef struct {
    AmdProgram *program;
    AmdOpcode opcode;
    AmdOperand sum, other;
} Work;

static void enable_all_lanes(AmdProgram *program)
{
    amd_append_unary(program, amd_mask_opcode(program, AMD_S_OR_SAVEEXEC_B32), AMD_SPARE_MASK,
                     AMD_INLINE_ONES);
}

static void restore_lanes(AmdProgram *program)
{
    amd_append_unary(program, amd_mask_opcode(program, AMD_S_MOV_B32), AMD_EXEC, AMD_SPARE_MASK);
}

/* sum = op(`source` in the lane that `control` names, sum). A lane with no such source keeps its
 * sum. */
static void combine(const Work *w, AmdOperand source, uint32_t control, unsigned rows)
{
    AmdInstr *instr = amd_append(w->program, w->opcode, w->sum, source, w->sum);
    instr->form = AMD_FORM_DPP16;
    instr->fields.alu = (AmdAluFields){.lanes = control, .row_mask = rows, .bank_mask = ALL_ROWS};
}

/* other = the sum in the last lane of the other row of the pair. */
static void fetch_other_row(const Work *w)
{
    amd_append(w->program, AMD_V_PERMLANEX16_B32, w->other, w->sum, AMD_INLINE_ONES)->src[2] =
        AMD_INLINE_ONES;
}

static AmdOperand read_lane(AmdProgram *program, AmdOperand source, unsigned lane)
{
    amd_append(program, AMD_V_READLANE_B32, amd_spare_sgpr(program), source,
               AMD_INLINE_ZERO + lane);
    return amd_spare_sgpr(program);
}

/* Each row takes in the last lanes of the rows before it. */
static void carry_across_rows(const Work *w)
{
    if (w->program->isa.generation == AMD_GFX9) {
        combine(w, w->sum, AMD_DPP_ROW_BCAST15, ODD_ROWS);
        combine(w, w->sum, AMD_DPP_ROW_BCAST31, UPPER_ROWS);
        return;
    }
    fetch_other_row(w);
    combine(w, w->other, STRAIGHT_QUAD, ODD_ROWS);
    if (w->program->isa.wave_size > HALF) {
        amd_append_unary(w->program, AMD_V_MOV_B32, w->other,
                         read_lane(w->program, w->sum, HALF - 1));
        combine(w, w->other, STRAIGHT_QUAD, UPPER_ROWS);
    }
}

static void scan(const Work *w)
{
    for (unsigned distance = 1; distance < ROW; distance *= 2)
        combine(w, w->sum, AMD_DPP_ROW_SHR + distance, ALL_ROWS);
    carry_across_rows(w);
}

/* The result of a whole wave is only in its last lane. */
static void reduce(const Work *w, unsigned cluster)
{
    static const uint16_t partners[] = {0xb1, 0x4e, AMD_DPP_ROW_HALF_MIRROR, AMD_DPP_ROW_MIRROR};
    for (unsigned step = 0; step < highest_bit(min_u32(cluster, ROW)); step++)
        combine(w, w->sum, partners[step], ALL_ROWS);
    if (cluster > HALF) {
        carry_across_rows(w);
    } else if (cluster == HALF) {
        if (w->program->isa.generation == AMD_GFX9)
            amd_append_unary(w->program, AMD_DS_SWIZZLE_B32, w->other, w->sum)
                ->fields.memory.offset = SWIZZLE_OTHER_ROW;
        else
            fetch_other_row(w);
        amd_append(w->program, w->opcode, w->sum, w->other, w->sum);
    }
}

static void fill_inactive_lanes(const Work *w, AmdOperand source, uint32_t identity)
{
    AmdOperand filler = amd_inline_constant(identity, AMD_TYPE_B32);
    enable_all_lanes(w->program);
    if (filler == AMD_LITERAL && !amd_limits[w->program->isa.generation].has_vop3_literal) {
        amd_append_unary(w->program, AMD_V_MOV_B32, w->sum, filler)->literal = identity;
        filler = w->sum;
    }
    AmdInstr *fill = amd_append(w->program, AMD_V_CNDMASK_B32, w->sum, filler, source);
    fill->src[2] = AMD_SPARE_MASK;
    fill->literal = identity;
}

void amd_lower_reduction(AmdProgram *program, AmdReduction reduction, AmdOperand dst,
                         AmdOperand source)
{
    AmdOperand sum = AMD_VGPR + program->first_reserved_vgpr;
    Work w = {program, reduction.opcode, sum, sum + 1};
    if (reduction.all_lanes_active)
        amd_append_unary(program, AMD_V_MOV_B32, sum, source);
    else
        fill_inactive_lanes(&w, source, reduction.identity);
    if (reduction.cluster)
        reduce(&w, reduction.cluster);
    else
        scan(&w);
    if (!reduction.all_lanes_active)
        restore_lanes(program);
    if (amd_is_vgpr(dst))
        amd_append_unary(program, AMD_V_MOV_B32, dst, sum);
    else
        amd_append(program, AMD_V_READLANE_B32, dst, sum,
                   AMD_INLINE_ZERO + program->isa.wave_size - 1);
}

void amd_lower_permute_across(AmdProgram *program, AmdOperand dst, AmdOperand address,
                              AmdOperand source)
{
    AmdOperand swapped = AMD_VGPR + program->first_reserved_vgpr;
    enable_all_lanes(program);
    if (amd_has_opcode(program->isa, AMD_V_PERMLANE64_B32))
        amd_append_unary(program, AMD_V_PERMLANE64_B32, swapped, source);
    else
        for (unsigned lane = 0; lane < 2 * HALF; lane++)
            amd_append(program, AMD_V_WRITELANE_B32, swapped,
                       read_lane(program, source, lane ^ HALF), AMD_INLINE_ZERO + lane);
    amd_append(program, AMD_DS_BPERMUTE_B32, swapped, address, swapped);
    restore_lanes(program);
    amd_append_unary(program, AMD_V_MOV_B32, dst, swapped);
}
