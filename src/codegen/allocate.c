/* Walks the blocks in order, and gives each instruction's operands their registers.
 *
 * A value has one home at a time. tuples.c moves it when it is in the way, and edges.c mends the
 * difference where control joins. When nothing is free, the value that is needed last is spilled.
 */
#include "codegen/allocator.h"

/* ---- Uses ---- */

/* The common case: values that are where they should be. */
static inline bool place_plain_uses(Allocator *a, MirOperand *uses, const MirOperand *end,
                                    MirFile file)
{
    const uint16_t *home = a->home;
    for (MirOperand *use = uses; use < end; use++) {
        if (use->kind != file)
            continue;
        unsigned reg = home[use->value];
        if (reg == MIR_IN_MEMORY || use->flags & (MIR_TIED | MIR_FIXED | MIR_HIGH))
            return false;
        if (use->size != 1 && (use->size ? reg & (mir_tuple_alignment(a->registers, use->size) - 1)
                                         : reg != use[-1].reg + 1U))
            return false;
        use->reg = reg;
    }
    return true;
}

static inline void release(Allocator *a, const MirOperand *operands, const MirOperand *end,
                           MirFile file)
{
    for (const MirOperand *operand = operands; operand < end; operand++) {
        if (!(operand->flags & MIR_LAST_USE) || operand->kind != file)
            continue;
        unsigned reg = a->home[operand->value];
        if (reg == MIR_IN_MEMORY)
            continue;
        set_add(&a->free, reg);
        if (set_has(&a->wished, reg) && a->wanted[reg].dies <= a->position)
            set_remove(&a->wished, reg);
    }
}

/* ---- Definitions ---- */

static void lock_operands(Allocator *a, const MirOperand *operands, const MirOperand *end)
{
    for (const MirOperand *operand = operands; operand < end; operand++)
        if (operand->kind == a->file)
            set_add(&a->locked, operand->reg);
}

static unsigned forced_register(const MirOperand *def, const MirOperand *uses,
                                const MirOperand *end)
{
    if (def->flags & MIR_FIXED)
        return def->reg;
    for (const MirOperand *use = uses; def->flags & MIR_TIED && use < end; use++)
        if (use->flags & MIR_TIED)
            return use->reg;
    return NO_REGISTER;
}

/* The instruction still reads a value that moves aside here from its old register. */
static unsigned clear_for_def(Allocator *a, const MirInstr *instr, const MirOperand *def,
                              unsigned first)
{
    const MirOperand *defs = mir_operands(a->mir, instr);
    const MirOperand *uses = defs + instr->def_count;
    const MirOperand *end = defs + instr->operand_count;
    first = first == NO_REGISTER ? forced_register(def, uses, end) : first;
    lock_operands(a, defs, def);
    if (first == NO_REGISTER) {
        tuples_open_run(a, def->size);
        tuples_make_room(a, def->size);
        first = coalesce_choose(a, def);
    }
    RegisterSet barred = a->locked;
    lock_operands(a, uses, end);
    if (first == NO_REGISTER)
        first = tuples_choose_run(a, &barred, NULL, def->size);
    lock_run(a, first, def->size);
    for (unsigned reg = first; reg < first + def->size; reg++)
        if (!set_has(&a->free, reg))
            tuples_move_aside(a, reg);
    return first;
}

static inline void place_def(Allocator *a, const MirInstr *instr, MirOperand *def)
{
    const MirOperand *operands = mir_operands(a->mir, instr);
    if (def->flags & MIR_EARLY)
        lock_operands(a, operands + instr->def_count, operands + instr->operand_count);
    else if (def->flags & MIR_LIKES_LAST)
        coalesce_follow(a, def->value, &operands[instr->operand_count - 1]);
    unsigned first = def->flags & (MIR_FIXED | MIR_TIED) ? NO_REGISTER : coalesce_choose(a, def);
    if (first == NO_REGISTER || !set_has(&a->free, first))
        first = clear_for_def(a, instr, def, first);
    a->locked = (RegisterSet){0};
    for (unsigned i = 0; i < def->size; i++) {
        def[i].reg = first + i;
        define(a, first + i, def[i].value);
    }
}

static inline void allocate_instr(Allocator *a, const MirInstr *instr, MirFile file)
{
    MirOperand *defs = mir_operands(a->mir, instr);
    MirOperand *uses = defs + instr->def_count;
    MirOperand *end = defs + instr->operand_count;
    if (instr->traits & MIR_USES_APART || !place_plain_uses(a, uses, end, file)) {
        tuples_place_uses(a, uses, end);
        a->locked = (RegisterSet){0};
    }
    release(a, uses, end, file);
    for (MirOperand *def = defs; def < uses; def += def->size)
        if (def->kind == file)
            place_def(a, instr, def);
    release(a, defs, uses, file);
}

static void allocate_block(Allocator *a, const MirBlock *block)
{
    const MirFile file = a->file;
    const MirInstr *instr = a->mir->instrs.items + block->first;
    for (uint32_t position = block->first, end = block->end; position < end; position++, instr++) {
        if (!(instr->traits >> file & 1))
            continue;
        a->position = position;
        allocate_instr(a, instr, file);
    }
    a->position = block->end;
}

void mir_allocate(Mir *mir, MirFile file, const MirRegisterFile *registers)
{
    Context *context = mir->context;
    MirGraph *graph = &mir->graphs[file];
    Allocator a = {.mir = mir,
                   .file = file,
                   .graph = graph,
                   .registers = registers,
                   .free = registers->usable,
                   .holder = NEW_ARRAY(context, MirTemp, MIR_MAX_REGISTERS),
                   .wanted = NEW_ARRAY(context, MirSpan, MIR_MAX_REGISTERS),
                   .home = NEW_ARRAY(context, uint16_t, mir->temps.count),
                   .departures = NEW_ARRAY(context, uint16_t *, graph->edges.count),
                   .free_at_departure = NEW_ARRAY(context, RegisterSet, graph->edges.count),
                   .arrivals = NEW_ARRAY(context, uint16_t *, mir->blocks.count)};
    a.home[0] = MIR_IN_MEMORY;
    uint32_t needed = max_u32(graph->pressure, 1);
    while ((a.open_limit < needed || set_count(&a.open) < needed) && spill_raise_limit(&a))
        continue;
    coalesce_prepare(&a);

    for (a.block = 0; a.block < mir->blocks.count; a.block++) {
        const MirBlock *block = &mir->blocks.items[a.block];
        if (a.block && !block->nodes[file].first_in)
            continue;
        a.position = block->first;
        if (a.block)
            edges_enter_block(&a);
        allocate_block(&a, block);
        edges_leave_block(&a);
    }

    graph->registers = set_end(set_both(set_below(registers->limit), &a.touched));
    if (a.spilled.count)
        spill_assign_slots(&a);
}
