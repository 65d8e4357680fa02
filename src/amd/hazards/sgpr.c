/* Once the vector unit has read a pair of scalar registers, a later write of either may not have
 * landed when the next arithmetic reads it. On gfx12 any read counts; on gfx11 in wave64, a read as
 * a lane mask. The cure is a wait for the unit that wrote. */
#include "amd/hazards/hazards.h"

enum { PAIR_COUNT = AMD_VCC / 2 + 1, SAFE_SCALAR_DISTANCE = 11 };

/* Each is a set of pairs. */
typedef struct {
    uint64_t by_scalar, by_vector;
} Unlanded;

typedef struct {
    AmdProgram *program;
    bool masks_only;
    uint64_t exposed; /* read by the vector unit on some way here */
    Unlanded now;
    Unlanded *labels;
    uint64_t *loop_reads; /* by label: for a loop's header, all the reads up to the loop's end */
    uint32_t scalar_time, written_at[PAIR_COUNT];
} Hazards;

static uint64_t pairs_of(const AmdOperand *registers, unsigned count)
{
    uint64_t pairs = 0;
    for (unsigned i = 0; i < count; i++)
        if (registers[i] < 2 * PAIR_COUNT)
            pairs |= (uint64_t)1 << registers[i] / 2;
    return pairs;
}

static uint64_t exposed_by(const Hazards *h, const AmdInstr *instr, const AmdAccess *access)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    if (!amd_is_valu(info))
        return 0;
    if (!h->masks_only)
        return pairs_of(access->reads, access->read_count);
    AmdOperand mask = info->flags & AMD_READS_VCC ? AMD_VCC : instr->src[2];
    return info->src[2] == AMD_TYPE_MASK || info->flags & AMD_READS_VCC ? pairs_of(&mask, 1) : 0;
}

static void survey_loops(Hazards *h)
{
    uint64_t exposed = 0;
    for (uint32_t i = 0; i < h->program->instrs.count; i++) {
        const AmdInstr *instr = &h->program->instrs.items[i];
        if (instr->opcode == AMD_PSEUDO_LABEL) {
            h->loop_reads[instr->literal] = 0;
        } else if (amd_is_branch(instr)) {
            h->loop_reads[instr->literal] = exposed;
        } else if (instr->opcode < AMD_OPCODE_COUNT && amd_is_valu(&amd_opcodes[instr->opcode])) {
            const AmdAccess *access = amd_access_of(h->program, instr);
            exposed |= exposed_by(h, instr, access);
        }
    }
}

static void land(Hazards *h, uint32_t index, uint64_t scalar_pairs, uint64_t vector_pairs)
{
    const uint64_t vcc = (uint64_t)1 << AMD_VCC / 2;
    AmdPrefix *prefix = amd_prefix_of(h->program, index);
    for (uint64_t left = scalar_pairs & h->now.by_scalar; left; left &= left - 1)
        if (h->masks_only ||
            h->scalar_time - h->written_at[lowest_bit(left)] <= SAFE_SCALAR_DISTANCE)
            prefix->dependencies |= AMD_DEPCTR_SA_SDST;
    vector_pairs &= h->now.by_vector;
    prefix->dependencies |= (vector_pairs & vcc ? AMD_DEPCTR_VA_VCC : 0) |
                            (vector_pairs & ~vcc ? AMD_DEPCTR_VA_SDST : 0);
    h->now.by_scalar = prefix->dependencies & AMD_DEPCTR_SA_SDST ? 0 : h->now.by_scalar;
    h->now.by_vector &= ~((prefix->dependencies & AMD_DEPCTR_VA_VCC ? vcc : 0) |
                          (prefix->dependencies & AMD_DEPCTR_VA_SDST ? ~vcc : 0));
}

static void stamp(Hazards *h, uint64_t pairs)
{
    h->now.by_scalar |= pairs;
    for (; pairs; pairs &= pairs - 1)
        h->written_at[lowest_bit(pairs)] = h->scalar_time;
}

static void visit_instr(Hazards *h, const AmdInstr *instr, uint32_t index)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    bool is_valu = amd_is_valu(info);
    if (!is_valu && !amd_is_salu(info)) {
        if (!h->masks_only && info->bytes && info->format != AMD_FORMAT_DS)
            h->now = (Unlanded){0};
        return;
    }
    const AmdAccess *access = amd_access_of(h->program, instr);
    uint64_t read = pairs_of(access->reads, access->read_count);
    if (h->now.by_scalar | h->now.by_vector)
        land(h, index, read, is_valu || h->masks_only ? read : 0);
    h->exposed |= h->masks_only ? exposed_by(h, instr, access) : is_valu ? read : 0;
    uint64_t written = pairs_of(amd_writes_of(access), access->write_count) & h->exposed;
    if (is_valu) {
        h->now.by_vector |= written;
    } else {
        stamp(h, written);
        h->scalar_time += info->format != AMD_FORMAT_SOPP;
    }
}

void amd_avoid_sgpr_hazards(AmdProgram *program)
{
    Hazards h = {.program = program,
                 .masks_only = !(program->processor->hazards & AMD_HAZARD_SGPR_READ),
                 .labels = NEW_ZEROED(program->context, Unlanded, program->label_count),
                 .loop_reads = NEW_ZEROED(program->context, uint64_t, program->label_count)};
    bool *passed = NEW_ZEROED(program->context, bool, program->label_count);
    if (!program->is_loop_free)
        survey_loops(&h);
    for (uint32_t i = 0; i < program->instrs.count; i++) {
        const AmdInstr *instr = &program->instrs.items[i];
        if (instr->opcode == AMD_PSEUDO_LABEL) {
            passed[instr->literal] = true;
            h.exposed |= h.loop_reads[instr->literal];
            stamp(&h, h.labels[instr->literal].by_scalar);
            h.now.by_vector |= h.labels[instr->literal].by_vector;
        } else if (instr->opcode < AMD_OPCODE_COUNT) {
            visit_instr(&h, instr, i);
        }
        if (!amd_is_branch(instr))
            continue;
        if (passed[instr->literal])
            land(&h, i, UINT64_MAX, UINT64_MAX);
        h.labels[instr->literal].by_scalar |= h.now.by_scalar;
        h.labels[instr->literal].by_vector |= h.now.by_vector;
    }
}
