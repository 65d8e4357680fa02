/* Writes out the allocated machine IR as one list of instructions and labels: with the allocator's
 * moves and spills in place, pseudo-instructions expanded, and a branch for each edge.
 * A block's label has the block's number, and the labels of skips follow those. */
#include "amd/lower.h"

#include "isa/amd/graphics.h"

typedef struct {
    AmdProgram *program;
    const Mir *mir;
    uint32_t next_move[MIR_FILE_COUNT], next_with_moves;
    uint32_t narrowed_end; /* the place after the last narrowed instruction, plus one */
    uint32_t marked;
    bool has_spills, has_origins;
} Lowering;

static void add_label(AmdProgram *program, uint32_t label)
{
    amd_append_unary(program, AMD_PSEUDO_LABEL, AMD_NO_OPERAND, AMD_NO_OPERAND)->literal = label;
}

static void add_branch(AmdProgram *program, AmdOpcode opcode, uint32_t label)
{
    amd_append_unary(program, opcode, AMD_NO_OPERAND, AMD_NO_OPERAND)->literal = label;
}

static AmdOperand register_of(const MirOperand *operand)
{
    _Static_assert(MIR_VECTOR == 1 && MIR_RAW == 2, "the lowest bit tells a vector register");
    return operand->reg + (operand->kind & 1) * AMD_VGPR;
}

static void store_if_spilled(Lowering *l, MirFile file, MirTemp temp, unsigned reg)
{
    if (l->mir->temps.items[temp].slot && reg != MIR_IN_MEMORY)
        amd_lower_move(l->program, file, &(MirMove){.to = MIR_MAX_REGISTERS + temp, .from = reg});
}

static void lower_constant_data(AmdProgram *program, AmdOperand dst)
{
    /* The assembler fills in the distance, once it knows where the first instruction is. */
    amd_append_unary(program, AMD_S_GETPC_B64, dst, AMD_NO_OPERAND);
    /* gfx12 gives 48 bits, which it does not extend to an address. */
    if (program->isa.generation >= AMD_GFX12)
        amd_append_unary(program, AMD_S_SEXT_I32_I16, dst + 1, dst + 1);
    amd_append(program, AMD_S_SUB_U32, dst, dst, AMD_LITERAL);
    amd_append(program, AMD_S_SUBB_U32, dst + 1, dst + 1, AMD_INLINE_ZERO);
}

/* The words of an address that stand apart come first. If they turn out to be in a row, the shorter
 * encoding serves. Returns the operand after the address. */
static unsigned lower_image_address(AmdInstr *real, const MirOperand *operands, unsigned first)
{
    AmdMemoryFields *fields = &real->fields.memory;
    unsigned last = first + fields->separate;
    bool in_a_row = true;
    real->src[0] = register_of(&operands[first]);
    for (unsigned i = first + 1; i <= last; i++)
        in_a_row &= register_of(&operands[i]) == register_of(&operands[i - 1]) + 1;
    fields->separate = in_a_row ? 0 : fields->separate;
    for (unsigned i = 0; i < fields->separate; i++)
        fields->addresses[i] = (uint8_t)(register_of(&operands[first + 1 + i]) - AMD_VGPR);
    return last + operands[last].size;
}

static inline void note_readers(const AmdProgram *program, AmdInstr *writer, const MirOperand *def)
{
    if (def->kind == MIR_RAW)
        return;
    const MirTempInfo *temps = program->mir.temps.items + def->value;
    bool whole = def->size == 1 || temps[0].uses == temps[1].uses;
    writer->is_unread = whole && !temps->uses;
    writer->readers = whole && temps->uses <= UINT16_MAX ? temps->uses : 0;
}

static inline void lower_real(AmdProgram *program, const MirInstr *instr,
                              const MirOperand *operands)
{
    AmdInstr *real = amd_append_unary(program, instr->opcode, AMD_NO_OPERAND, AMD_NO_OPERAND);
    real->is_inserted = false;
    real->form = instr->form;
    real->fields.all = instr->fields;
    if (instr->def_count) {
        real->dst = register_of(operands);
        note_readers(program, real, operands);
        if (instr->def_count > operands->size)
            real->carry = register_of(operands + operands->size);
    }
    AmdOperand *source = real->src;
    unsigned first = instr->def_count;
    if (instr->opcode < AMD_OPCODE_COUNT && amd_opcodes[instr->opcode].format == AMD_FORMAT_MIMG) {
        first = lower_image_address(real, operands, first);
        source++;
    }
    const MirOperand *end = operands + instr->operand_count;
    for (const MirOperand *use = operands + first; use < end; use += use->size) {
        *source++ = register_of(use);
        if (use->reg == AMD_LITERAL && use->kind == MIR_RAW)
            real->literal = use->value;
    }
}

/* Neighbours share one change of exec. */
static void lower_narrowed(Lowering *l, MirInstr instr, const MirOperand *operands)
{
    AmdProgram *program = l->program;
    instr.form = 0;
    instr.operand_count -= amd_mask_size(program);
    if (l->narrowed_end == program->instrs.count + 1)
        program->instrs.count--;
    else
        amd_append_unary(program, amd_mask_opcode(program, AMD_S_AND_SAVEEXEC_B32), AMD_SPARE_MASK,
                         register_of(operands + instr.operand_count));
    lower_real(program, &instr, operands);
    amd_append_unary(program, amd_mask_opcode(program, AMD_S_MOV_B32), AMD_EXEC, AMD_SPARE_MASK);
    l->narrowed_end = program->instrs.count + 1;
}

/* A graphics stage gives its registers back before its exports and stores are done. That only helps
 * where the next wave waits for registers, and not for a slot. */
static void end_program(AmdProgram *program)
{
    uint32_t hazards = program->processor->hazards;
    if (program->shader->stage != LATHE_STAGE_COMPUTE && program->isa.generation >= AMD_GFX11 &&
        program->vgprs > amd_vgprs_for_waves(program, program->processor->max_waves) &&
        !program->scratch_bytes && !(hazards & AMD_HAZARD_EXPORT_PRIORITY)) {
        if (hazards & AMD_HAZARD_DEALLOC_NOP)
            amd_append_unary(program, AMD_S_NOP, AMD_NO_OPERAND, AMD_NO_OPERAND);
        amd_append_unary(program, AMD_S_SENDMSG, AMD_NO_OPERAND, AMD_NO_OPERAND)->fields.immediate =
            AMD_MESSAGE_DEALLOC_VGPRS;
    }
    amd_append_unary(program, AMD_S_ENDPGM, AMD_NO_OPERAND, AMD_NO_OPERAND);
}

static void lower_special(Lowering *l, const MirInstr *instr, const MirOperand *operands)
{
    bool is_real = instr->opcode < AMD_OPCODE_COUNT;
    if (instr->opcode == AMD_PSEUDO_LABEL ||
        (is_real && amd_opcodes[instr->opcode].flags & AMD_BRANCH))
        add_branch(l->program, instr->opcode, l->mir->blocks.count + (uint32_t)instr->fields);
    else if (instr->opcode == AMD_S_ENDPGM)
        end_program(l->program);
    else if (instr->form & AMD_FORM_NARROWED)
        lower_narrowed(l, *instr, operands);
    else if (is_real)
        lower_real(l->program, instr, operands);
    else if (instr->opcode == AMD_PSEUDO_REDUCE)
        amd_lower_reduction(l->program, (AmdReduction){.all = instr->fields}, register_of(operands),
                            register_of(operands + 1));
    else if (instr->opcode == AMD_PSEUDO_PERMUTE_ACROSS)
        amd_lower_permute_across(l->program, register_of(operands), register_of(operands + 1),
                                 register_of(operands + 2));
    else if (instr->opcode == AMD_PSEUDO_FENCE && instr->fields)
        lower_real(l->program, instr, operands);
    else if (instr->opcode == AMD_PSEUDO_CONSTANT_DATA)
        lower_constant_data(l->program, register_of(operands));
    /* These end in a move of their result, which its readers may do without. */
    if (instr->opcode == AMD_PSEUDO_REDUCE || instr->opcode == AMD_PSEUDO_PERMUTE_ACROSS)
        note_readers(l->program, &LIST_LAST(l->program->instrs), operands);
    for (unsigned i = 0; l->has_spills && i < instr->def_count; i++)
        if (operands[i].kind != MIR_RAW)
            store_if_spilled(l, operands[i].kind, operands[i].value, operands[i].reg);
}

static inline void lower_instr(Lowering *l, uint32_t index)
{
    const MirInstr *instr = &l->mir->instrs.items[index];
    const MirOperand *operands = mir_operands(l->mir, instr);
    if (instr->opcode < AMD_OPCODE_COUNT && instr->def_count && !instr->form && !l->has_spills)
        lower_real(l->program, instr, operands);
    else
        lower_special(l, instr, operands);
}

static void lower_moves_before(Lowering *l, uint32_t index)
{
    l->next_with_moves = UINT32_MAX;
    for (MirFile file = 0; file < MIR_FILE_COUNT; file++) {
        const MirGraph *graph = &l->mir->graphs[file];
        uint32_t *next = &l->next_move[file];
        for (; *next < graph->moves.count && graph->moves.items[*next].before == index; ++*next)
            amd_lower_move(l->program, file, &graph->moves.items[*next]);
        if (*next < graph->moves.count)
            l->next_with_moves = min_u32(l->next_with_moves, graph->moves.items[*next].before);
    }
}

/* ---- Edges ---- */

/* Edge 0 stands in for an absent one, and has no moves. */
static const MirEdge *out_edge(const Lowering *l, const MirBlock *block, MirFile file,
                               unsigned which)
{
    return &l->mir->graphs[file].edges.items[block->nodes[file].out[which]];
}

static bool has_moves(const MirEdge *edge)
{
    return edge->end_move > edge->first_move;
}

static void lower_edge(Lowering *l, const MirEdge *edge, MirFile file)
{
    for (uint32_t i = edge->first_move; i < edge->end_move; i++)
        amd_lower_move(l->program, file, &l->mir->graphs[file].edge_moves.items[i]);
}

/* The block's last instruction, and the moves of the lanes that it turns off. */
static void lower_split(Lowering *l, const MirBlock *block)
{
    AmdProgram *program = l->program;
    const MirEdge *leaving = out_edge(l, block, MIR_VECTOR, 0);
    bool apart = has_moves(leaving) && !leaving->moves_are_harmless;
    if (apart)
        amd_append_unary(program, amd_mask_opcode(program, AMD_S_MOV_B32), AMD_SPARE_MASK,
                         AMD_EXEC);
    else
        lower_edge(l, leaving, MIR_VECTOR);
    lower_instr(l, block->end - 1);
    if (!apart)
        return;
    AmdOpcode flip = amd_mask_opcode(program, AMD_S_XOR_B32);
    amd_append(program, flip, AMD_EXEC, AMD_EXEC, AMD_SPARE_MASK);
    lower_edge(l, leaving, MIR_VECTOR);
    amd_append(program, flip, AMD_EXEC, AMD_EXEC, AMD_SPARE_MASK);
}

/* Moves that only the taken edge may make go behind the opposite branch. */
static void lower_two_ways(Lowering *l, const MirBlock *block)
{
    const MirEdge *taken[MIR_FILE_COUNT];
    bool apart = false;
    for (MirFile file = 0; file < MIR_FILE_COUNT; file++) {
        bool forks_here = file == MIR_SCALAR || !block->splits_lanes;
        taken[file] = forks_here ? out_edge(l, block, file, 0) : l->mir->graphs[file].edges.items;
        apart |= has_moves(taken[file]) && !taken[file]->moves_are_harmless;
    }
    uint32_t not_taken = l->program->label_count;
    l->program->label_count += apart;
    if (apart)
        add_branch(l->program, amd_opposite_branch(block->branch), not_taken);
    for (MirFile file = 0; file < MIR_FILE_COUNT; file++)
        lower_edge(l, taken[file], file);
    add_branch(l->program, apart ? AMD_S_BRANCH : block->branch, taken[MIR_SCALAR]->to);
    if (apart)
        add_label(l->program, not_taken);
}

/* All that has been added since the last call comes from this machine instruction. */
static void mark_lowered(Lowering *l, uint32_t index)
{
    AmdInstrList *instrs = &l->program->instrs;
    for (; l->marked < instrs->count; l->marked++)
        amd_set_mark(&instrs->items[l->marked], index + 1);
}

static void lower_block(Lowering *l, uint32_t index)
{
    const MirBlock *block = &l->mir->blocks.items[index];
    l->marked = l->program->instrs.count;
    l->program->is_loop_free &= !block->loop;
    add_label(l->program, index);
    for (MirFile file = 0; l->has_spills && file < MIR_FILE_COUNT; file++) {
        const MirPhi *phis = l->mir->graphs[file].phis.items + block->nodes[file].first_phi;
        for (uint32_t i = 0; i < block->nodes[file].phi_count; i++)
            store_if_spilled(l, file, phis[i].temp, phis[i].reg);
    }
    for (uint32_t i = block->first; i < block->end; i++) {
        if (i >= l->next_with_moves)
            lower_moves_before(l, i);
        if (block->splits_lanes && i == block->end - 1)
            lower_split(l, block);
        else
            lower_instr(l, i);
        if (l->has_origins)
            mark_lowered(l, i);
    }

    /* The second of two edges leads to the next block, which has no other,
     * and so needs no moves. */
    if (block->nodes[MIR_SCALAR].out[1]) {
        lower_two_ways(l, block);
    } else if (block->nodes[MIR_SCALAR].out[0]) {
        for (MirFile file = 0; file < MIR_FILE_COUNT; file++)
            lower_edge(l, out_edge(l, block, file, 0), file);
        if (out_edge(l, block, MIR_SCALAR, 0)->to != index + 1)
            add_branch(l->program, AMD_S_BRANCH, out_edge(l, block, MIR_SCALAR, 0)->to);
    }
}

static void set_up_scratch(AmdProgram *program)
{
    /* Where the base and the wave's offset arrive. */
    static const AmdOperand inputs[][2] = {
        [LATHE_STAGE_COMPUTE] = {AMD_SPARE_MASK, AMD_INITIAL_SGPRS},
        [LATHE_STAGE_VERTEX] = {AMD_VERTEX_RING, AMD_VERTEX_RING_OFFSET},
        [LATHE_STAGE_FRAGMENT] = {AMD_FRAGMENT_SCRATCH, AMD_FRAGMENT_SCRATCH_OFFSET},
    };
    AmdOperand base = inputs[program->shader->stage][0];
    AmdOperand sum = program->isa.generation == AMD_GFX9 ? AMD_FLAT_SCRATCH : base;
    amd_append(program, AMD_S_ADD_U32, sum, base, inputs[program->shader->stage][1]);
    amd_append(program, AMD_S_ADDC_U32, sum + 1, base + 1, AMD_INLINE_ZERO);
    for (int i = 0; i < 2 && sum == base; i++)
        amd_append_unary(program, AMD_S_SETREG_B32, AMD_NO_OPERAND, sum + i)->fields.immediate =
            (AMD_HWREG_FLAT_SCRATCH_LO + i) | AMD_HWREG_WHOLE;
    /* No access may move above this. */
    amd_append_unary(program, AMD_PSEUDO_FENCE, AMD_NO_OPERAND, AMD_NO_OPERAND);
}

void amd_lower(AmdProgram *program)
{
    const Mir *mir = &program->mir;
    Lowering l = {.program = program,
                  .mir = mir,
                  .has_origins = program->shader->has_origins,
                  .has_spills = mir->graphs[MIR_SCALAR].spills || mir->graphs[MIR_VECTOR].spills};
    program->is_loop_free = true;
    program->label_count = mir->blocks.count + program->skip_count;
    LIST_RESERVE(program->context, program->instrs,
                 mir->instrs.count + 3 * (size_t)mir->blocks.count + 16);
    if (amd_sets_up_scratch(program))
        set_up_scratch(program);
    for (uint32_t index = 0; index < mir->blocks.count; index++)
        lower_block(&l, index);
    end_program(program);
}
