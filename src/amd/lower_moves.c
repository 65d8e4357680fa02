/* The allocator's moves, as instructions. They leave scc and exec as they find them. */
#include "amd/lower.h"

static bool is_slot(MirPlace place)
{
    return place >= MIR_MAX_REGISTERS;
}

static const MirTempInfo *owner(const AmdProgram *program, MirPlace slot)
{
    return &program->mir.temps.items[slot - MIR_MAX_REGISTERS];
}

static void set_constant(AmdProgram *program, AmdOperand reg, uint32_t value)
{
    amd_append_unary(program, amd_is_vgpr(reg) ? AMD_V_MOV_B32 : AMD_S_MOV_B32, reg,
                     amd_inline_constant(value, AMD_TYPE_B32))
        ->literal = value;
}

static void transfer_scratch(AmdProgram *program, AmdOperand reg, uint32_t word, bool stores)
{
    uint32_t offset = program->private_bytes + 4 * word;
    /* gfx9 always wants a register in the address. */
    bool far = offset > (uint32_t)amd_limits_of(program)->scratch_offset.highest ||
               program->isa.generation == AMD_GFX9;
    if (far)
        set_constant(program, amd_spare_sgpr(program), offset);
    AmdInstr *instr =
        amd_append(program, stores ? AMD_SCRATCH_STORE_B32 : AMD_SCRATCH_LOAD_B32,
                   stores ? AMD_NO_OPERAND : reg, AMD_NO_OPERAND, stores ? reg : AMD_NO_OPERAND);
    instr->src[2] = far ? amd_spare_sgpr(program) : AMD_NO_OPERAND;
    instr->fields.memory.offset = far ? 0 : (int32_t)offset;
}

/* The first lane carries it, whether that is active or not. */
static void transfer_scalar_to_scratch(AmdProgram *program, AmdOperand reg, uint32_t word,
                                       bool stores)
{
    AmdOperand carrier =
        AMD_VGPR + program->first_spill_vgpr + program->lane_slots / program->isa.wave_size;
    AmdOpcode move_mask = amd_mask_opcode(program, AMD_S_MOV_B32);
    amd_append_unary(program, move_mask, AMD_SPARE_MASK, AMD_EXEC);
    amd_append_unary(program, move_mask, AMD_EXEC, AMD_INLINE_ZERO + 1);
    if (stores)
        amd_append_unary(program, AMD_V_MOV_B32, carrier, reg);
    transfer_scratch(program, carrier, word, stores);
    if (!stores)
        amd_append_unary(program, AMD_V_READFIRSTLANE_B32, reg, carrier);
    amd_append_unary(program, move_mask, AMD_EXEC, AMD_SPARE_MASK);
}

/* Stores a register in a slot, or loads it. In scratch memory the scalar slots come first. */
static void transfer(AmdProgram *program, AmdOperand reg, uint32_t slot, bool stores)
{
    if (amd_is_vgpr(reg)) {
        transfer_scratch(program, reg,
                         program->mir.graphs[MIR_SCALAR].slots - program->lane_slots + slot,
                         stores);
    } else if (slot >= program->lane_slots) {
        transfer_scalar_to_scratch(program, reg, slot - program->lane_slots, stores);
    } else {
        AmdOperand lanes = AMD_VGPR + program->first_spill_vgpr + slot / program->isa.wave_size;
        amd_append(program, stores ? AMD_V_WRITELANE_B32 : AMD_V_READLANE_B32, stores ? lanes : reg,
                   stores ? reg : lanes, AMD_INLINE_ZERO + slot % program->isa.wave_size);
    }
}

static void reload(AmdProgram *program, AmdOperand reg, MirPlace slot)
{
    const MirTempInfo *info = owner(program, slot);
    if (info->is_constant)
        set_constant(program, reg, info->constant);
    else
        transfer(program, reg, info->slot - 1, false);
}

static void move_between_slots(AmdProgram *program, MirFile file, const MirMove *move)
{
    AmdOperand borrowed = file == MIR_VECTOR ? AMD_VGPR : amd_spare_sgpr(program);
    uint32_t keep = program->mir.graphs[file].slots;
    if (file == MIR_VECTOR)
        transfer(program, borrowed, keep, true);
    reload(program, borrowed, move->from);
    transfer(program, borrowed, owner(program, move->to)->slot - 1, true);
    if (file == MIR_VECTOR)
        transfer(program, borrowed, keep, false);
}

static void swap(AmdProgram *program, AmdOperand a, AmdOperand b)
{
    if (amd_is_vgpr(a)) {
        amd_append_unary(program, AMD_V_SWAP_B32, a, b);
        return;
    }
    amd_append_unary(program, AMD_S_MOV_B32, amd_spare_sgpr(program), a);
    amd_append_unary(program, AMD_S_MOV_B32, a, b);
    amd_append_unary(program, AMD_S_MOV_B32, b, amd_spare_sgpr(program));
}

void amd_lower_move(AmdProgram *program, MirFile file, const MirMove *move)
{
    AmdOperand base = file == MIR_VECTOR ? AMD_VGPR : AMD_SGPR;
    if (is_slot(move->to) && is_slot(move->from))
        move_between_slots(program, file, move);
    else if (is_slot(move->to))
        transfer(program, base + move->from, owner(program, move->to)->slot - 1, true);
    else if (is_slot(move->from))
        reload(program, base + move->to, move->from);
    else if (move->swaps)
        swap(program, base + move->to, base + move->from);
    else
        amd_append_unary(program, file == MIR_VECTOR ? AMD_V_MOV_B32 : AMD_S_MOV_B32,
                         base + move->to, base + move->from);
}
