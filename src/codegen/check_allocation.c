/* The symbolic checker. It knows nothing of liveness or of the allocator's choices: it runs the
 * moves and instructions on names instead of values, to a fixed point, and demands that every use
 * finds its own name in its register. */
#include "codegen/allocate.h"

typedef struct {
    const Mir *mir;
    MirFile file;
    const MirGraph *graph;
    const MirRegisterFile *registers;
    size_t width;      /* registers, then slots */
    MirTemp **entries; /* by block: what each place holds on all edges seen so far */
    bool changed;
} Checker;

static void require(const Checker *c, bool holds, const char *complaint, MirTemp temp)
{
    if (!holds)
        context_fail(c->mir->context, LATHE_INTERNAL_ERROR,
                     "internal error: register allocation: %s (%s temporary %u)", complaint,
                     c->file == MIR_SCALAR ? "scalar" : "vector", temp);
}

static size_t cell_of(const Checker *c, MirPlace place)
{
    if (place < MIR_MAX_REGISTERS) {
        require(c, set_has(&c->registers->usable, place), "a reserved register is written", 0);
        return place;
    }
    MirTemp temp = place - MIR_MAX_REGISTERS;
    uint32_t slot = c->mir->temps.items[temp].slot;
    require(c, slot && slot <= c->graph->slots, "a value in memory has no slot", temp);
    return MIR_MAX_REGISTERS + slot - 1;
}

static void run_move(const Checker *c, MirTemp *state, const MirMove *move)
{
    MirTemp *to = &state[cell_of(c, move->to)];
    MirTemp spilled = move->from - MIR_MAX_REGISTERS;
    if (move->from >= MIR_MAX_REGISTERS && c->mir->temps.items[spilled].is_constant) {
        *to = spilled;
        return;
    }
    MirTemp *from = &state[cell_of(c, move->from)];
    MirTemp old = *to;
    *to = *from;
    if (move->swaps)
        *from = old;
}

static void define(const Checker *c, MirTemp *state, MirTemp temp, MirPlace place)
{
    state[cell_of(c, place)] = temp;
    if (c->mir->temps.items[temp].slot)
        state[cell_of(c, MIR_MAX_REGISTERS + temp)] = temp;
}

static void check_constraints(const Checker *c, const MirInstr *instr, unsigned index)
{
    const MirOperand *operands = mir_operands(c->mir, instr);
    const MirOperand *operand = &operands[index];
    require(c,
            operand->size ? operand->reg % mir_tuple_alignment(c->registers, operand->size) == 0
                          : operand->reg == operand[-1].reg + 1,
            "a tuple is scattered or misaligned", operand->value);
    require(c, !(operand->flags & MIR_HIGH) || set_has(&c->registers->high, operand->reg),
            "a payload is not in the high registers", operand->value);
    for (unsigned i = 0; i < min_u32(index, instr->def_count); i++) {
        const MirOperand *def = &operands[i];
        if (def->kind != c->file || !def->size)
            continue;
        bool overlaps = operand->reg >= def->reg && operand->reg < def->reg + def->size;
        bool is_member = index < i + def->size;
        if (!is_member && (index < instr->def_count || def->flags & MIR_EARLY))
            require(c, !overlaps, "a result overlaps another operand", def->value);
        if (index >= instr->def_count && operand->size && operand->flags & def->flags & MIR_TIED)
            require(c, operand->reg == def->reg, "a tie is broken", def->value);
    }
}

static void run_instr(const Checker *c, MirTemp *state, const MirInstr *instr)
{
    const MirOperand *operands = mir_operands(c->mir, instr);
    for (unsigned i = instr->operand_count; i--;) {
        const MirOperand *operand = &operands[i];
        if (operand->kind != c->file)
            continue;
        check_constraints(c, instr, i);
        if (i < instr->def_count)
            define(c, state, operand->value, operand->reg);
        else
            require(c, !operand->value || state[operand->reg] == operand->value,
                    "a use finds another value in its register", operand->value);
    }
}

static MirPlace phi_place(const MirPhi *phi)
{
    return phi->reg == MIR_IN_MEMORY ? MIR_MAX_REGISTERS + phi->temp : phi->reg;
}

static void run_edge(Checker *c, MirTemp *state, const MirEdge *edge)
{
    const MirNode *node = mir_node(c->mir, c->file, edge->to);
    const MirPhi *phis = c->graph->phis.items + node->first_phi;
    for (uint32_t i = edge->first_move; i < edge->end_move; i++)
        run_move(c, state, &c->graph->edge_moves.items[i]);
    for (uint32_t i = 0; i < node->phi_count; i++) {
        MirTemp source = c->graph->sources.items[edge->first_source + i];
        require(c, !source || state[cell_of(c, phi_place(&phis[i]))] == source,
                "a phi finds another value in its place", phis[i].temp);
    }
    for (uint32_t i = 0; i < node->phi_count; i++)
        define(c, state, phis[i].temp, phi_place(&phis[i]));

    MirTemp *entry = c->entries[edge->to];
    if (!entry) {
        entry = NEW_ARRAY(c->mir->context, MirTemp, c->width);
        c->entries[edge->to] = memcpy(entry, state, c->width * sizeof *state);
    }
    for (size_t i = 0; i < c->width; i++)
        if (entry[i] && entry[i] != state[i]) {
            entry[i] = 0;
            c->changed |= edge->to <= edge->from;
        }
}

static void run_blocks(Checker *c, MirTemp *state, MirTemp *on_edge)
{
    uint32_t move = 0;
    for (uint32_t index = 0; index < c->mir->blocks.count; index++) {
        const MirBlock *block = &c->mir->blocks.items[index];
        if (!c->entries[index])
            continue;
        memcpy(state, c->entries[index], c->width * sizeof *state);
        for (uint32_t i = block->first; i < block->end; i++) {
            for (; move < c->graph->moves.count && c->graph->moves.items[move].before == i; move++)
                run_move(c, state, &c->graph->moves.items[move]);
            run_instr(c, state, &c->mir->instrs.items[i]);
        }
        for (unsigned k = 0; k < 2 && block->nodes[c->file].out[k]; k++)
            run_edge(c, memcpy(on_edge, state, c->width * sizeof *state),
                     &c->graph->edges.items[block->nodes[c->file].out[k]]);
    }
}

void mir_check_allocation(const Mir *mir, MirFile file, const MirRegisterFile *registers)
{
    Checker c = {.mir = mir,
                 .file = file,
                 .graph = &mir->graphs[file],
                 .registers = registers,
                 .width = MIR_MAX_REGISTERS + (size_t)mir->graphs[file].slots,
                 .entries = NEW_ZEROED(mir->context, MirTemp *, mir->blocks.count)};
    c.entries[0] = NEW_ZEROED(mir->context, MirTemp, c.width);
    MirTemp *states = NEW_ARRAY(mir->context, MirTemp, 2 * c.width);
    do {
        c.changed = false;
        run_blocks(&c, states, states + c.width);
    } while (c.changed);
}
