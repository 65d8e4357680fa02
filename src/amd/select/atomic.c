/* Atomics on buffers, addresses and LDS. */
#include "amd/select/memory.h"

// clang-format off
#define ATOMIC(name, bits, lds, lds_returning) \
    {AMD_BUFFER_ATOMIC_##name##bits, AMD_GLOBAL_ATOMIC_##name##bits, \
     AMD_DS_##lds##bits, AMD_DS_##lds_returning##bits}
#define BOTH_SIZES(name, kind) \
    {ATOMIC(name##_##kind, 32, name##_##kind, name##_RTN_##kind), \
     ATOMIC(name##_##kind, 64, name##_##kind, name##_RTN_##kind)}
#define FLOAT_ATOMIC(name) \
    {ATOMIC(name##_F, 32, name##_F, name##_RTN_F)}
// clang-format on

typedef struct {
    uint16_t buffer, global, lds, lds_returning;
} AtomicOpcodes;

static const AtomicOpcodes atomics[IR_OP_COUNT][2] = {
    [IR_IADD] = BOTH_SIZES(ADD, U),
    [IR_IMIN] = BOTH_SIZES(MIN, I),
    [IR_IMAX] = BOTH_SIZES(MAX, I),
    [IR_UMIN] = BOTH_SIZES(MIN, U),
    [IR_UMAX] = BOTH_SIZES(MAX, U),
    [IR_AND] = BOTH_SIZES(AND, B),
    [IR_OR] = BOTH_SIZES(OR, B),
    [IR_XOR] = BOTH_SIZES(XOR, B),
    [IR_FADD] = FLOAT_ATOMIC(ADD),
    [IR_FMIN] = FLOAT_ATOMIC(MIN),
    [IR_FMAX] = FLOAT_ATOMIC(MAX),
    [IR_MOV] = {ATOMIC(SWAP_B, 32, STOREXCHG_RTN_B, STOREXCHG_RTN_B),
                ATOMIC(SWAP_B, 64, STOREXCHG_RTN_B, STOREXCHG_RTN_B)},
    [IR_COMPARE_SWAP] = {ATOMIC(CMPSWAP_B, 32, CMPSTORE_B, CMPSTORE_RTN_B),
                         ATOMIC(CMPSWAP_B, 64, CMPSTORE_B, CMPSTORE_RTN_B)},
};

AmdOpcode buffer_atomic_opcode(IrOp op)
{
    return atomics[op][0].buffer;
}

void select_atomic(Selector *s, const IrInstr *instr, Place place)
{
    /* An atomic counts as one use of itself. */
    bool returns = s->uses[s->id] > 1;
    bool compares = instr->op == IR_COMPARE_SWAP;
    unsigned size = instr->bits / 32U;
    Unit data[4];
    Unit results[2];
    for (unsigned i = 2; i < instr->source_count; i++)
        get_vector(s, instr->src[i], 1, data + (size_t)(i - 2) * size);
    fit_offset(s, instr, &place, MIR_VECTOR, offset_limit(s, place.path));

    Transfer transfer = {.fields.offset = (int32_t)place.offset,
                         .data = data,
                         .data_size = size,
                         .results = results};
    const AtomicOpcodes *row =
        &atomics[compares ? IR_COMPARE_SWAP : instr->access.atomic][size - 1];
    if (place.path == VIA_LDS) {
        transfer.opcode = returns ? row->lds_returning : row->lds;
        transfer.second_data_size = compares ? size : 0;
        returns = amd_opcodes[transfer.opcode].dst;
    } else {
        transfer.opcode = place.path == VIA_BUFFER ? row->buffer : row->global;
        transfer.data_size += compares ? size : 0;
        transfer.fields.glc = returns;
    }
    transfer.result_size = returns ? size : 0;
    emit_transfer(s, instr, &place, transfer);
    if (returns)
        set_units(s, s->id, results);
}
