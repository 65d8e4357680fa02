/* Waits for each load where its result is first touched, and no sooner.
 *
 * Vector loads return in order, and so do LDS accesses: it is enough to wait until only the younger
 * ones are outstanding. Scalar loads share a counter with LDS and return in any order, so they need
 * it at zero. At a join a register is as young as on any path. A loop waits at its end for the
 * loads that it started, so its header knows everything on the first visit.
 *
 * The waits of barriers are in the code already. They stay only if something is outstanding.
 */
#include "amd/amd.h"

typedef enum { VECTOR, LDS, SCALAR, KIND_COUNT } Kind;
enum { STORES = KIND_COUNT }; /* in `busy` only */

enum { REGISTER_COUNT = AMD_VGPR + AMD_VGPR_COUNT, LARGEST_COUNT = 62 };

typedef struct {
    AmdOperand reg;
    uint8_t kind;
    uint8_t younger;
    uint32_t issued_at;
} Pending;

typedef struct {
    LIST(Pending) pending;
    unsigned busy;
    uint32_t position; /* plus one, once the label is passed */
} LabelState;

typedef struct {
    AmdProgram *program;
    LIST(Pending) pending; /* `younger` is stale here: `serials` has it */
    uint32_t serials[KIND_COUNT][REGISTER_COUNT];
    uint8_t kinds[REGISTER_COUNT]; /* a bit for each kind of load that may still write it */
    uint32_t issued[KIND_COUNT];
    unsigned busy; /* a bit for each kind, and for stores, that may be outstanding */
    LabelState *labels;
} Waits;

static unsigned younger_than(const Waits *w, Kind kind, AmdOperand reg)
{
    return kind == SCALAR ? 0 : min_u32(w->issued[kind] - w->serials[kind][reg], LARGEST_COUNT);
}

static void add_pending(Waits *w, Pending load)
{
    if (w->kinds[load.reg] >> load.kind & 1) {
        if (younger_than(w, load.kind, load.reg) < load.younger)
            return;
        /* The list must have the later place, for the sake of loops. */
        for (uint32_t i = 0; i < w->pending.count; i++)
            if (w->pending.items[i].reg == load.reg && w->pending.items[i].kind == load.kind)
                w->pending.items[i].issued_at =
                    max_u32(w->pending.items[i].issued_at, load.issued_at);
    } else {
        *LIST_ADD(w->program->context, w->pending) = load;
    }
    w->kinds[load.reg] |= 1U << load.kind;
    w->serials[load.kind][load.reg] = w->issued[load.kind] - load.younger;
}

static void need(const Waits *w, AmdWaitCounts *counts, Kind kind, AmdOperand reg)
{
    uint8_t *count = kind == VECTOR ? &counts->vm : &counts->lgkm;
    *count = min_u32(*count, younger_than(w, kind, reg));
}

static inline void need_run(const Waits *w, AmdWaitCounts *counts, AmdOperand first, unsigned size,
                            unsigned kinds)
{
    for (unsigned reg = first; reg < first + size && reg < REGISTER_COUNT; reg++)
        for (unsigned left = w->kinds[reg] & kinds; left; left &= left - 1)
            need(w, counts, lowest_bit(left), reg);
}

static void retire(Waits *w, AmdWaitCounts counts)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < w->pending.count; i++) {
        Pending load = w->pending.items[i];
        if (younger_than(w, load.kind, load.reg) >= (load.kind == VECTOR ? counts.vm : counts.lgkm))
            w->kinds[load.reg] &= ~(1U << load.kind);
        else
            w->pending.items[kept++] = load;
    }
    w->pending.count = kept;
    w->busy &= ~((counts.vm ? 0 : 1U << VECTOR) | (counts.lgkm ? 0 : 1U << LDS | 1U << SCALAR));
}

static void wait_before(Waits *w, uint32_t index, AmdWaitCounts counts)
{
    if (counts.vm == AMD_NO_WAIT && counts.lgkm == AMD_NO_WAIT)
        return;
    AmdPrefix *prefix = amd_prefix_of(w->program, index);
    if (prefix->waits) {
        counts.vm = min_u32(counts.vm, prefix->counts.vm);
        counts.lgkm = min_u32(counts.lgkm, prefix->counts.lgkm);
    }
    prefix->waits = true;
    prefix->counts = counts;
    retire(w, counts);
}

/* ---- Control flow ---- */

static void forget_all(Waits *w)
{
    retire(w, (AmdWaitCounts){0});
    w->busy = 0;
}

static void visit_label(Waits *w, LabelState *label, uint32_t index, bool heads_loop)
{
    for (uint32_t i = 0; i < label->pending.count; i++)
        add_pending(w, label->pending.items[i]);
    w->busy |= heads_loop ? (1U << (STORES + 1)) - 1 : label->busy;
    label->position = index + 1;
}

static void visit_branch(Waits *w, const AmdInstr *branch, uint32_t index, AmdWaitCounts counts)
{
    LabelState *label = &w->labels[branch->literal];
    for (uint32_t i = 0; i < w->pending.count && label->position; i++)
        if (w->pending.items[i].issued_at >= label->position)
            need(w, &counts, w->pending.items[i].kind, w->pending.items[i].reg);
    wait_before(w, index, counts);
    for (uint32_t i = 0; i < w->pending.count && !label->position; i++) {
        Pending load = w->pending.items[i];
        load.younger = younger_than(w, load.kind, load.reg);
        *LIST_ADD(w->program->context, label->pending) = load;
    }
    label->busy |= w->busy;
    if (branch->opcode == AMD_S_BRANCH)
        forget_all(w);
}

/* ---- Instructions ---- */

static void visit_barrier_wait(Waits *w, AmdInstr *instr, uint32_t index)
{
    if (instr->opcode == AMD_S_WAITCNT_VSCNT) {
        if (!(w->busy >> STORES & 1))
            instr->opcode = AMD_PSEUDO_NOTHING;
        w->busy &= ~(1U << STORES);
        return;
    }
    AmdWaitCounts counts = amd_unpack_waitcnt(w->program->isa, instr->fields.immediate);
    counts.vm = !counts.vm && w->busy >> VECTOR & 1 ? 0 : AMD_NO_WAIT;
    counts.lgkm = !counts.lgkm && w->busy >> LDS & 1 ? 0 : AMD_NO_WAIT;
    counts.exp = AMD_NO_WAIT;
    instr->opcode = AMD_PSEUDO_NOTHING;
    wait_before(w, index, counts);
}

static void issue(Waits *w, const AmdInstr *instr, Kind kind, uint32_t index)
{
    unsigned size = amd_dst_registers(w->program->isa, instr);
    if (kind == VECTOR && !size) {
        w->busy |= amd_opcodes[instr->opcode].src[0] ? 1U << STORES : 0;
        return;
    }
    w->busy |= 1U << kind;
    w->issued[kind]++;
    for (unsigned i = 0; i < size; i++)
        add_pending(w, (Pending){instr->dst + i, kind, 0, index});
}

static void visit_instr(Waits *w, AmdInstr *instr, uint32_t index)
{
    AmdIsa isa = w->program->isa;
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    bool is_memory = info->format >= AMD_FORMAT_SMEM;
    Kind kind = info->format == AMD_FORMAT_SMEM ? SCALAR
                : info->format == AMD_FORMAT_DS ? LDS
                                                : VECTOR;
    AmdWaitCounts counts = {AMD_NO_WAIT, AMD_NO_WAIT, AMD_NO_WAIT};
    if (w->pending.count) {
        for (unsigned i = 0; i < 4; i++)
            if (instr->src[i] != AMD_NO_OPERAND)
                need_run(w, &counts, instr->src[i], amd_src_registers(isa, instr, i), ~0U);
        /* A load that returns in order may follow another into the same register. */
        unsigned overwritten = is_memory && kind != SCALAR ? ~(1U << kind) : ~0U;
        need_run(w, &counts, instr->dst, amd_dst_registers(isa, instr), overwritten);
        need_run(w, &counts, instr->carry, amd_carry_registers(isa, instr), ~0U);
        if (info->flags & AMD_READS_VCC)
            need_run(w, &counts, AMD_VCC, amd_mask_size(w->program), ~0U);
    }
    if (info->flags & AMD_BRANCH) {
        visit_branch(w, instr, index, counts);
        return;
    }
    wait_before(w, index, counts);
    if (is_memory)
        issue(w, instr, kind, index);
}

static bool *find_loop_headers(const AmdProgram *program)
{
    bool *heads_loop = NEW_ZEROED(program->context, bool, program->label_count);
    bool *passed = NEW_ZEROED(program->context, bool, program->label_count);
    for (uint32_t i = 0; i < program->instrs.count; i++) {
        const AmdInstr *instr = &program->instrs.items[i];
        if (instr->opcode == AMD_PSEUDO_LABEL)
            passed[instr->literal] = true;
        else if (amd_is_branch(instr))
            heads_loop[instr->literal] |= passed[instr->literal];
    }
    return heads_loop;
}

void amd_insert_waits(AmdProgram *program)
{
    Waits *w = NEW_ARRAY(program->context, Waits, 1);
    w->program = program;
    w->pending.items = NULL;
    w->pending.count = w->pending.capacity = w->busy = 0;
    memset(w->kinds, 0, sizeof w->kinds);
    memset(w->issued, 0, sizeof w->issued);
    w->labels = NEW_ZEROED(program->context, LabelState, program->label_count);
    program->prefixes = NEW_ZEROED(program->context, AmdPrefix, program->instrs.count);
    const bool *heads_loop = find_loop_headers(program);
    for (uint32_t i = 0; i < program->instrs.count; i++) {
        AmdInstr *instr = &program->instrs.items[i];
        if (instr->opcode == AMD_PSEUDO_LABEL)
            visit_label(w, &w->labels[instr->literal], i, heads_loop[instr->literal]);
        else if (instr->opcode == AMD_S_WAITCNT || instr->opcode == AMD_S_WAITCNT_VSCNT)
            visit_barrier_wait(w, instr, i);
        else
            visit_instr(w, instr, i);
    }
}
