/* Waits for each load where its result is first touched, and no sooner.
 *
 * Vector loads return in order, and so do LDS accesses: it is enough to wait until only the younger
 * ones are outstanding. Scalar loads return in any order, so their counter must reach zero.
 *
 * At a join a register is as young as on any path. A loop waits at its end for the loads that it
 * started, so its header knows everything on the first visit.
 *
 * An export reads its registers and exec late, so any write of those waits for all exports.
 *
 * A fence waits only for the kinds of access that may be outstanding.
 */
#include "amd/operands.h"

enum { KIND_COUNT = AMD_COUNT_STORES }; /* of those that fill registers */

typedef struct {
    uint8_t of[AMD_COUNTER_COUNT];
} Counts;

enum { EXPORTING = 1 << AMD_COUNTER_COUNT }; /* one more bit of `busy` */
enum { REGISTER_COUNT = AMD_VGPR + AMD_VGPR_COUNT };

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
    uint8_t largest[KIND_COUNT]; /* count that a wait can name */
    unsigned busy;               /* a bit for each kind, and for stores, that may be outstanding */
    LabelState *labels;
} Waits;

static unsigned younger_than(const Waits *w, AmdCounter kind, AmdOperand reg)
{
    return min_u32(w->issued[kind] - w->serials[kind][reg], w->largest[kind]);
}

static Counts no_wait(void)
{
    Counts counts;
    memset(&counts, AMD_NO_WAIT, sizeof counts);
    return counts;
}

static inline void add_pending(Waits *w, Pending load)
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

static void need(const Waits *w, Counts *counts, AmdCounter kind, AmdOperand reg)
{
    counts->of[kind] = min_u32(counts->of[kind], younger_than(w, kind, reg));
}

static inline void need_all(const Waits *w, Counts *counts, const AmdOperand *registers,
                            unsigned count, unsigned kinds)
{
    for (unsigned i = 0; i < count; i++)
        for (unsigned left = w->kinds[registers[i]] & kinds; left; left &= left - 1)
            need(w, counts, lowest_bit(left), registers[i]);
}

static void retire(Waits *w, Counts counts)
{
    if (w->program->isa.generation < AMD_GFX12)
        counts.of[AMD_COUNT_LDS] = counts.of[AMD_COUNT_SCALAR] =
            min_u32(counts.of[AMD_COUNT_LDS], counts.of[AMD_COUNT_SCALAR]);
    Pending *kept = w->pending.items;
    for (const Pending *load = kept, *end = load + w->pending.count; load < end; load++) {
        if (younger_than(w, load->kind, load->reg) >= counts.of[load->kind])
            w->kinds[load->reg] &= ~(1U << load->kind);
        else
            *kept++ = *load;
    }
    w->pending.count = (uint32_t)(kept - w->pending.items);
    for (AmdCounter kind = 0; kind < AMD_COUNTER_COUNT; kind++)
        w->busy &= ~((unsigned)!counts.of[kind] << kind);
}

static inline void wait_before(Waits *w, uint32_t index, Counts counts)
{
    Counts none = no_wait();
    if (!memcmp(&counts, &none, sizeof none))
        return;
    AmdPrefix *prefix = amd_prefix_of(w->program, index);
    for (AmdCounter kind = 0; kind < AMD_COUNTER_COUNT; kind++)
        prefix->counts[kind] =
            prefix->waits ? min_u32(counts.of[kind], prefix->counts[kind]) : counts.of[kind];
    prefix->waits = true;
    retire(w, counts);
}

/* ---- Control flow ---- */

static void visit_label(Waits *w, LabelState *label, uint32_t index, bool heads_loop)
{
    for (uint32_t i = 0; i < label->pending.count; i++)
        add_pending(w, label->pending.items[i]);
    w->busy |= heads_loop ? (1U << (AMD_COUNT_STORES + 1)) - 1 : label->busy;
    label->position = index + 1;
}

static void visit_branch(Waits *w, const AmdInstr *branch, uint32_t index, Counts counts)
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
        retire(w, (Counts){0});
}

/* ---- Instructions ---- */

static void visit_fence(Waits *w, const AmdInstr *fence, uint32_t index)
{
    unsigned global = 1U << AMD_COUNT_VECTOR |
                      (w->program->isa.generation > AMD_GFX9 ? 1U << AMD_COUNT_STORES : 0);
    unsigned kinds = (fence->fields.immediate & AMD_FENCE_GLOBAL ? global : 0) |
                     (fence->fields.immediate & AMD_FENCE_SHARED ? 1U << AMD_COUNT_LDS : 0);
    Counts counts = no_wait();
    for (kinds &= w->busy; kinds; kinds &= kinds - 1)
        counts.of[lowest_bit(kinds)] = 0;
    wait_before(w, index, counts);
}

static void issue(Waits *w, const AmdInstr *instr, AmdCounter kind, uint32_t index)
{
    unsigned size = amd_dst_registers(w->program->isa, instr);
    if (kind == AMD_COUNT_VECTOR && !amd_opcodes[instr->opcode].src[0])
        return;
    /* gfx9 counts stores along with loads. */
    if (kind == AMD_COUNT_VECTOR && !size && w->program->isa.generation > AMD_GFX9) {
        w->busy |= 1U << AMD_COUNT_STORES;
        return;
    }
    w->busy |= 1U << kind;
    w->issued[kind]++;
    for (unsigned i = 0; i < size; i++)
        add_pending(w, (Pending){instr->dst + i, kind, 0, index});
}

static AmdCounter counter_of(AmdIsa isa, const AmdOpcodeInfo *info)
{
    switch (info->format) {
    case AMD_FORMAT_SMEM: return AMD_COUNT_SCALAR;
    case AMD_FORMAT_DS: return AMD_COUNT_LDS;
    case AMD_FORMAT_LDSDIR: return AMD_COUNT_EXPORTS;
    case AMD_FORMAT_MIMG:
        return info->src[3] && isa.generation >= AMD_GFX12 ? AMD_COUNT_SAMPLES : AMD_COUNT_VECTOR;
    default: return amd_is_vmem(info) ? AMD_COUNT_VECTOR : AMD_COUNTER_COUNT;
    }
}

static inline void need_operands(const Waits *w, Counts *counts, const AmdInstr *instr,
                                 AmdCounter kind)
{
    AmdIsa isa = w->program->isa;
    const AmdAccess *access = amd_access_of(w->program, instr);
    need_all(w, counts, access->reads, access->read_count, ~0U);
    /* A load that writes in order may follow another into the same register. Samples and other
     * loads are counted in order, but not written so. */
    bool in_order =
        kind == AMD_COUNT_LDS ||
        (kind == AMD_COUNT_VECTOR && isa.generation < AMD_GFX12 && !w->program->uses_images);
    need_all(w, counts, amd_writes_of(access), access->write_count, in_order ? ~(1U << kind) : ~0U);
}

/* An interpolation has a field in which to wait for its parameter. */
static void wait_within(Waits *w, AmdInstr *instr, Counts *counts)
{
    Counts own = no_wait();
    own.of[AMD_COUNT_EXPORTS] = counts->of[AMD_COUNT_EXPORTS];
    counts->of[AMD_COUNT_EXPORTS] = AMD_NO_WAIT;
    instr->fields.interpolation.wait_exp = min_u32(own.of[AMD_COUNT_EXPORTS], AMD_NO_WAIT_EXP);
    if (own.of[AMD_COUNT_EXPORTS] != AMD_NO_WAIT)
        retire(w, own);
}

static void visit_instr(Waits *w, AmdInstr *instr, uint32_t index)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    AmdCounter kind = counter_of(w->program->isa, info);
    Counts counts = no_wait();
    if (w->pending.count)
        need_operands(w, &counts, instr, kind);
    if (w->busy & EXPORTING &&
        (amd_is_vgpr(instr->dst) || instr->dst == AMD_EXEC || info->flags & AMD_WRITES_EXEC)) {
        counts.of[AMD_COUNT_EXPORTS] = 0;
        w->busy &= ~EXPORTING;
    }
    if (info->flags & AMD_BRANCH) {
        visit_branch(w, instr, index, counts);
        return;
    }
    if (info->format == AMD_FORMAT_VINTERP)
        wait_within(w, instr, &counts);
    wait_before(w, index, counts);
    if (kind != AMD_COUNTER_COUNT)
        issue(w, instr, kind, index);
    else if (instr->opcode == AMD_EXP)
        w->busy |= EXPORTING;
    else if (instr->opcode == AMD_S_ENDPGM)
        retire(w, (Counts){0});
}

/* The common case: vector arithmetic on registers that nothing is loading or exporting. */
static inline bool is_undisturbed(const Waits *w, const AmdAccess *access)
{
    if (access->unit < AMD_UNIT_VALU || w->busy & EXPORTING)
        return false;
    const AmdOperand *end = amd_writes_of(access) + access->write_count;
    for (const AmdOperand *reg = access->reads; w->pending.count && reg < end; reg++)
        if (w->kinds[*reg])
            return false;
    return true;
}

static bool *find_loop_headers(const AmdProgram *program)
{
    bool *heads_loop = NEW_ZEROED(program->context, bool, program->label_count);
    bool *passed = NEW_ZEROED(program->context, bool, program->label_count);
    for (uint32_t i = 0; !program->is_loop_free && i < program->instrs.count; i++) {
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
    w->pending.count = w->pending.capacity = w->busy = 0;
    LIST_RESERVE(program->context, w->pending, 128);
    memset(w->kinds, 0, sizeof w->kinds);
    memset(w->issued, 0, sizeof w->issued);
    memset(w->largest, amd_limits_of(program)->max_vm_count, sizeof w->largest);
    w->largest[AMD_COUNT_SCALAR] = 0;
    w->largest[AMD_COUNT_LDS] = amd_limits_of(program)->max_lgkm_count;
    w->largest[AMD_COUNT_EXPORTS] = AMD_NO_WAIT_EXP - 1;
    w->labels = NEW_ZEROED(program->context, LabelState, program->label_count);
    program->prefixes = NEW_ZEROED(program->context, AmdPrefix, program->instrs.count);
    const bool *heads_loop = find_loop_headers(program);
    for (uint32_t i = 0; i < program->instrs.count; i++) {
        AmdInstr *instr = &program->instrs.items[i];
        if (is_undisturbed(w, &program->accesses[i]))
            continue;
        if (instr->opcode == AMD_PSEUDO_LABEL)
            visit_label(w, &w->labels[instr->literal], i, heads_loop[instr->literal]);
        else if (instr->opcode == AMD_PSEUDO_FENCE)
            visit_fence(w, instr, i);
        else
            visit_instr(w, instr, i);
    }
}
