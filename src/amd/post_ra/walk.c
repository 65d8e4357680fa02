/* The walk, and what it knows of registers. */
#include "amd/post_ra/post_ra.h"

enum { SET_WORDS = AMD_REGISTER_NUMBERS / 64 };

typedef struct {
    uint64_t *loop_writes; /* of a loop's header */
    uint32_t first_branch; /* the position of the earliest forward branch to it, or 0 */
    uint32_t position;     /* once it is passed */
} Label;

/* ---- Questions ---- */

bool post_ra_unwritten_since(const PostRa *p, const AmdInstr *since, AmdOperand first,
                             unsigned size)
{
    for (unsigned i = 0; i < size; i++)
        if (p->written_at[first + i] > post_ra_position(p, since))
            return false;
    return true;
}

AmdInstr *post_ra_writer(const PostRa *p, AmdOperand first, unsigned size)
{
    if (first >= AMD_REGISTER_NUMBERS || !p->dominates[p->written_at[first]])
        return NULL;
    AmdInstr *writer = &p->code.items[p->written_at[first]];
    if (writer->opcode >= AMD_OPCODE_COUNT)
        return NULL;
    if (first == AMD_SCC)
        return writer;
    return writer->dst == first && amd_dst_registers(p->isa, writer) == size &&
                   post_ra_unwritten_since(p, writer, first, size)
               ? writer
               : NULL;
}

bool post_ra_sources_intact(const PostRa *p, const AmdInstr *instr)
{
    AmdOperand reads[AMD_MOST_READS];
    unsigned count = amd_find_reads(p->isa, instr, reads);
    /* One that overwrote its own source does not count. */
    for (unsigned i = 0; i < count; i++)
        if (p->written_at[reads[i]] >= post_ra_position(p, instr))
            return false;
    return true;
}

bool post_ra_reads(const PostRa *p, const AmdInstr *instr, AmdOperand first, unsigned size)
{
    if (instr->opcode >= AMD_OPCODE_COUNT)
        return false;
    AmdOperand reads[AMD_MOST_READS];
    unsigned count = amd_find_reads(p->isa, instr, reads);
    for (unsigned i = 0; i < count; i++)
        if (reads[i] >= first && reads[i] < first + size)
            return true;
    return false;
}

bool post_ra_read_since(const PostRa *p, const AmdInstr *since, AmdOperand first, unsigned size)
{
    for (const AmdInstr *instr = since + 1; instr < post_ra_here(p); instr++)
        if (instr - since > POST_RA_REACH || post_ra_reads(p, instr, first, size))
            return true;
    return false;
}

unsigned post_ra_scc_readers(const PostRa *p, const AmdInstr *first)
{
    unsigned readers = 0;
    for (const AmdInstr *instr = first; instr < p->end && instr->opcode != AMD_PSEUDO_LABEL;
         instr++) {
        unsigned flags = amd_flags_of(instr);
        readers += (flags & AMD_READS_SCC) != 0;
        if (readers == 2 || instr - first == POST_RA_REACH)
            return 2;
        if (flags & (AMD_WRITES_SCC | AMD_BRANCH))
            break;
    }
    return readers;
}

/* ---- Changes ---- */

/* Whether the scc that a finished instruction wrote is read, or may still be. The rules have it
 * outlive a branch that is not taken. */
static bool scc_is_used(const PostRa *p, const AmdInstr *writer)
{
    for (const AmdInstr *instr = writer + 1; instr < post_ra_here(p); instr++) {
        unsigned flags = amd_flags_of(instr);
        if (flags & AMD_READS_SCC || instr - writer == POST_RA_REACH)
            return true;
        if (flags & AMD_WRITES_SCC || instr->opcode == AMD_PSEUDO_LABEL)
            return false;
    }
    return true;
}

void post_ra_release(PostRa *p, AmdInstr *writer)
{
    if (!writer->readers || --writer->readers)
        return;
    if (amd_opcodes[writer->opcode].flags & AMD_WRITES_SCC && scc_is_used(p, writer))
        return;
    bool read_scc = amd_opcodes[writer->opcode].flags & AMD_READS_SCC;
    writer->opcode = AMD_PSEUDO_NOTHING;
    AmdInstr *source = &p->code.items[p->scc_source[post_ra_position(p, writer)]];
    if (read_scc && source->opcode < AMD_OPCODE_COUNT &&
        amd_opcodes[source->opcode].format == AMD_FORMAT_SOPC && !scc_is_used(p, source))
        source->opcode = AMD_PSEUDO_NOTHING;
}

void post_ra_retain_sources(const PostRa *p, const AmdInstr *instr)
{
    AmdOperand reads[AMD_MOST_READS];
    unsigned count = amd_find_reads(p->isa, instr, reads);
    for (unsigned i = 0; i < count; i++)
        p->code.items[p->written_at[reads[i]]].readers = 0;
}

static bool keeps_high_half(const PostRa *p, const AmdInstr *instr)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    return info->dst == AMD_TYPE_F16 && amd_is_valu(info) && !instr->form &&
           !(info->flags & (AMD_MIXED | AMD_ACCUMULATES)) &&
           !(instr->fields.alu.opsel & AMD_OPSEL_DST) &&
           !amd_clears_high_half(p->isa, instr->opcode);
}

static inline void note_write(PostRa *p, AmdOperand reg, uint32_t position, bool low_half_only)
{
    p->written_at[reg] = position;
    if (amd_is_vgpr(reg) && !low_half_only)
        p->high_half_written_at[reg - AMD_VGPR] = position;
}

/* A copy, a move with DPP, or a shift that takes a half. */
static bool may_be_read_past(const AmdInstr *instr)
{
    return (instr->opcode == AMD_V_MOV_B32 && amd_is_vgpr(instr->src[0])) ||
           instr->opcode == AMD_V_LSHRREV_B32;
}

void post_ra_append(PostRa *p, const AmdInstr *instr)
{
    uint32_t position = p->code.count++;
    p->code.items[position] = *instr;
    p->dominates[position] = true;
    p->scc_source[position] = p->written_at[AMD_SCC];
    if (instr->opcode >= AMD_OPCODE_COUNT)
        return;
    p->has_moves |= may_be_read_past(instr);
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    if (info->plain_sources && info->dst != AMD_TYPE_F16) {
        note_write(p, instr->dst, position, false);
        return;
    }
    AmdOperand writes[AMD_MOST_WRITES];
    unsigned count = amd_find_writes(p->isa, instr, writes);
    bool low_half_only = keeps_high_half(p, instr);
    for (unsigned i = 0; i < count; i++)
        note_write(p, writes[i], position, low_half_only);
}

/* ---- Loops ---- */

static void add_writes(const PostRa *p, const AmdInstr *instr, uint64_t *set)
{
    AmdOperand writes[AMD_MOST_WRITES];
    unsigned count = amd_find_writes(p->isa, instr, writes);
    for (unsigned i = 0; i < count; i++)
        set[writes[i] / 64] |= (uint64_t)1 << writes[i] % 64;
}

/* Backward, a loop opens at the branch that repeats it. */
static void find_loop_writes(const PostRa *p, Label *labels)
{
    const AmdProgram *program = p->program;
    bool *passed = NEW_ZEROED(program->context, bool, program->label_count);
    WordList open = {0};
    for (const AmdInstr *instr = p->end; instr-- > p->next;) {
        if (instr->opcode == AMD_PSEUDO_LABEL) {
            passed[instr->literal] = true;
            const uint64_t *inner = labels[instr->literal].loop_writes;
            if (!inner || !open.count)
                continue;
            open.count--;
            for (unsigned i = 0; i < SET_WORDS && open.count; i++)
                labels[LIST_LAST(open)].loop_writes[i] |= inner[i];
        } else if (amd_is_branch(instr) && !passed[instr->literal]) {
            labels[instr->literal].loop_writes = NEW_ZEROED(program->context, uint64_t, SET_WORDS);
            *LIST_ADD(program->context, open) = instr->literal;
        } else if (open.count && instr->opcode < AMD_OPCODE_COUNT) {
            add_writes(p, instr, labels[LIST_LAST(open)].loop_writes);
        }
    }
}

/* ---- The walk ---- */

static void visit_label(PostRa *p, const AmdInstr *instr, Label *label, WordList *skippable)
{
    if (!label->first_branch && !label->loop_writes) {
        p->previous_block_start = p->block_start;
        p->block_start = p->code.count;
        return;
    }
    /* `skippable` has the starts of the runs of code that still dominate. */
    for (uint32_t end = p->code.count;
         label->first_branch && skippable->count && LIST_LAST(*skippable) > label->first_branch;) {
        uint32_t start = skippable->items[--skippable->count];
        for (uint32_t i = start; i < end && p->dominates[i]; i++)
            p->dominates[i] = false;
    }
    if (label->loop_writes)
        post_ra_append(p, &(AmdInstr){.opcode = AMD_PSEUDO_NOTHING}); /* room for a hoisted save */
    p->previous_block_start = p->block_start = label->position = p->code.count;
    *LIST_ADD(p->program->context, *skippable) = label->position;
    post_ra_append(p, instr);
    for (unsigned i = 0; i < SET_WORDS && label->loop_writes; i++)
        for (uint64_t word = label->loop_writes[i]; word; word &= word - 1)
            note_write(p, 64 * i + lowest_bit(word), label->position, false);
}

static inline bool try_rule(PostRa *p, Switch rule, PostRaRule *apply, AmdInstr *instr)
{
    Switches *switches = p->program->shader->switches;
    bool fired = !switches->off[rule] && apply(p, instr);
    switches->fired[rule] += fired;
    return fired;
}

/* What an instruction is to the rules. */
typedef enum { IS_NOTHING, IS_READER, IS_SCALAR_COMPARE, IS_BRANCH, IS_EXEC_CHANGE } Subject;

/* `has_moves` says whether there may be a move before it to read past. */
static inline Subject subject_of(const AmdProgram *program, const AmdInstr *instr, bool has_moves)
{
    if (instr->opcode >= AMD_OPCODE_COUNT)
        return IS_NOTHING;
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    /* The writers of an inserted one's sources do not know of it, and it may run for other lanes
     * than they did. */
    if (amd_is_valu(info))
        return has_moves && !instr->is_inserted ? IS_READER : IS_NOTHING;
    if (info->format == AMD_FORMAT_SOPC)
        return IS_SCALAR_COMPARE;
    if (info->flags & AMD_BRANCH)
        return IS_BRANCH;
    bool changes_exec = instr->dst == AMD_EXEC || info->flags & AMD_WRITES_EXEC;
    return changes_exec && instr->opcode != amd_mask_opcode(program, AMD_S_WQM_B32) ? IS_EXEC_CHANGE
                                                                                    : IS_NOTHING;
}

static void apply_rules(PostRa *p, AmdInstr *instr)
{
    switch (subject_of(p->program, instr, p->has_moves)) {
    case IS_READER:
        try_rule(p, SWITCH_READ_THROUGH_SPLIT, post_ra_read_through_split, instr);
        if (p->program->has_dpp_moves)
            try_rule(p, SWITCH_FOLD_DPP, post_ra_fold_dpp, instr);
        break;
    case IS_SCALAR_COMPARE:
        if (!try_rule(p, SWITCH_SCC_REMATERIALISE, post_ra_scc_rematerialise, instr))
            try_rule(p, SWITCH_SCC_NO_COMPARE, post_ra_scc_no_compare, instr);
        break;
    case IS_BRANCH:
        if (!try_rule(p, SWITCH_BRANCH_ON_VCC, post_ra_branch_on_vcc, instr))
            try_rule(p, SWITCH_SKIP_CONSTANT_BRANCH, post_ra_skip_constant_branch, instr);
        break;
    case IS_EXEC_CHANGE:
        try_rule(p, SWITCH_WRITE_EXEC_DIRECTLY, post_ra_write_exec_directly, instr);
        break;
    case IS_NOTHING: break;
    }
}

static void visit_branch(PostRa *p, Label *label, WordList *skippable)
{
    Switches *switches = p->program->shader->switches;
    if (label->position && !label->first_branch && !switches->off[SWITCH_HOIST_EXEC_SAVE])
        switches->fired[SWITCH_HOIST_EXEC_SAVE] += post_ra_hoist_exec_save(p, label->position);
    else if (!label->position && !label->first_branch)
        label->first_branch = p->code.count;
    *LIST_ADD(p->program->context, *skippable) = p->code.count + 1;
}

static bool has_subjects(const AmdProgram *program)
{
    bool has_moves = false;
    const AmdInstr *end = program->instrs.items + program->instrs.count;
    for (const AmdInstr *instr = program->instrs.items; instr < end; instr++) {
        if (subject_of(program, instr, has_moves) != IS_NOTHING)
            return true;
        has_moves |= may_be_read_past(instr);
    }
    return false;
}

void amd_optimise_post_ra(AmdProgram *program)
{
    if (program->shader->switches->off[SWITCH_POST_RA] || !has_subjects(program))
        return;
    Context *context = program->context;
    /* A loop's header takes one more place, and so may a pair of instructions that a rule meets. */
    size_t room = (size_t)program->instrs.count * 3 / 2 + program->label_count + 2;
    PostRa *p = NEW_ZEROED(context, PostRa, 1);
    p->program = program;
    p->isa = program->isa;
    p->mask_size = amd_mask_size(program);
    p->next = program->instrs.items;
    p->end = p->next + program->instrs.count;
    p->scc_source = NEW_ARRAY(context, uint32_t, room);
    p->dominates = NEW_ARRAY(context, bool, room);
    LIST_RESERVE(context, p->code, room);
    post_ra_append(p, &(AmdInstr){.opcode = AMD_PSEUDO_NOTHING});

    Label *labels = NEW_ZEROED(context, Label, program->label_count);
    WordList skippable = {0};
    if (!program->is_loop_free)
        find_loop_writes(p, labels);
    while (p->next < p->end) {
        AmdInstr instr = *p->next++;
        if (instr.opcode == AMD_PSEUDO_LABEL) {
            visit_label(p, &instr, &labels[instr.literal], &skippable);
            continue;
        }
        /* A branch that a rule drops still marks where lanes were turned off. */
        if (amd_is_branch(&instr))
            visit_branch(p, &labels[instr.literal], &skippable);
        apply_rules(p, &instr);
        post_ra_append(p, &instr);
    }
    program->instrs = p->code;
}
