/* The opcode table, and the pool of constants. */
#include "ir/ir.h"

#include "base/float.h"

#include <math.h>

enum {
    PURE = IR_IS_PURE,
    ALU = IR_IS_PURE | IR_IS_ALU,
    COMMUTES = IR_IS_COMMUTES,
    FLOAT = IR_IS_FLOAT,
    COSTLY = IR_IS_COSTLY,
    PER_LANE = IR_IS_PER_LANE,
    CONVERGENT = IR_IS_CONVERGENT,
    MEMORY = IR_IS_MEMORY,
    EFFECT = IR_IS_EFFECT,
    CONTROL = IR_IS_CONTROL,
    IMAGE = IR_IS_IMAGE,
    DOT = IR_IS_DOT,
    LOOPS = IR_IS_LOOP,
    ENDS = IR_IS_END,
};

const IrOpInfo ir_ops[IR_OP_COUNT] = {
#define OP(id, name, result, sources, properties) \
    {name, sources, result, sizeof(sources) - 1, properties},
#include "ir/opcodes.def"
#undef OP
};

/* The entry that holds this constant's place in the pool plus one, or else an empty one. */
static uint32_t *find_constant(const IrShader *shader, IrOp op, unsigned bits, uint64_t value)
{
    uint32_t mask = shader->constant_table_size - 1;
    uint64_t hash = ((value ^ value >> 29) + bits) * 0x9e3779b97f4a7c15;
    for (uint32_t at = (uint32_t)(hash >> 40);; at++) {
        uint32_t *entry = &shader->constant_table[at & mask];
        if (!*entry)
            return entry;
        const IrInstr *known = &shader->constants.items[*entry - 1];
        if (known->constant == value && known->bits == bits && known->op == op)
            return entry;
    }
}

static void grow_constant_table(IrShader *shader)
{
    if (shader->constants.count >= IR_MAX_INSTRUCTIONS / 2)
        context_fail(shader->context, LATHE_LIMIT_EXCEEDED,
                     "the shader has more than %d distinct constants", IR_MAX_INSTRUCTIONS / 2);
    shader->constant_table_size = max_u32(256, 4 * shader->constant_table_size);
    shader->constant_table = NEW_ZEROED(shader->context, uint32_t, shader->constant_table_size);
    LIST_RESERVE(shader->context, shader->constants,
                 shader->constant_table_size / 2 - shader->constants.count);
    for (uint32_t i = 0; i < shader->constants.count; i++) {
        const IrInstr *constant = &shader->constants.items[i];
        *find_constant(shader, constant->op, constant->bits, constant->constant) = i + 1;
    }
}

static IrRef intern(IrShader *shader, IrOp op, unsigned bits, uint64_t value)
{
    if (2 * shader->constants.count >= shader->constant_table_size)
        grow_constant_table(shader);
    uint32_t *entry = find_constant(shader, op, bits, value);
    if (!*entry) {
        shader->constants.items[shader->constants.count++] =
            (IrInstr){.op = op, .bits = bits, .components = 1, .constant = value};
        *entry = shader->constants.count;
    }
    return IR_REF_POOLED | ir_ref(*entry - 1);
}

IrRef ir_pool_constant(IrShader *shader, unsigned bits, uint64_t value)
{
    return intern(shader, IR_CONSTANT, bits, value & low_mask(bits));
}

IrRef ir_pool_undef(IrShader *shader, unsigned bits)
{
    return intern(shader, IR_UNDEF, bits, 0);
}

unsigned ir_edges_at(const IrCode *code, IrId id, IrPhiEdge edges[2])
{
    const IrInstr *instr = &code->instrs.items[id];
    switch (instr->op) {
    case IR_LOOP: edges[0] = (IrPhiEdge){id, id, 0}; return 1;
    case IR_ELSE: edges[0] = (IrPhiEdge){instr->end, id, 0}; return !(instr->flags & IR_UNREACHED);
    case IR_EXIT:
        edges[0] = (IrPhiEdge){code->instrs.items[instr->start].end, id, instr->edge};
        return 1;
    case IR_END: break;
    default: return 0;
    }
    const IrInstr *opening = &code->instrs.items[instr->start];
    unsigned count = 0;
    if (opening->op == IR_LOOP)
        edges[count++] = (IrPhiEdge){instr->start, id, 1};
    else if (!(instr->flags & IR_UNREACHED))
        edges[count++] =
            (IrPhiEdge){id, id, opening->op == IR_IF ? opening->middle != 0 : instr->edge};
    if (opening->op == IR_IF && !opening->middle)
        edges[count++] = (IrPhiEdge){id, instr->start, 1};
    return count;
}

bool ir_can_speculate(const IrInstr *instr)
{
    if (instr->op == IR_LOAD)
        return instr->access.space == IR_SPACE_PUSH && ir_is_constant(instr->src[0]);
    return ir_op_is(instr->op, IR_IS_PURE);
}

bool ir_is_free(const IrShader *shader, const IrInstr *instr)
{
    switch (instr->op) {
    case IR_FNEG:
    case IR_FABS: return shader->target->has_source_modifiers;
    case IR_TRUNC:
    case IR_MOV:
    case IR_VEC: return true;
    case IR_HIGH_HALF: return instr->bits == 32;
    case IR_JOIN: return instr->bits == 64;
    case IR_LOAD: return ir_can_speculate(instr);
    default: return false;
    }
}

uint64_t ir_identity(IrOp op, unsigned bits)
{
    switch (op) {
    case IR_IMUL: return 1;
    case IR_AND:
    case IR_UMIN: return low_mask(bits);
    case IR_IMIN: return low_mask(bits - 1);
    case IR_IMAX: return low_mask(bits - 1) + 1;
    case IR_FMUL: return float_from_double(1, bits, ROUND_NEAREST_EVEN);
    case IR_FMIN: return float_from_double(INFINITY, bits, ROUND_NEAREST_EVEN);
    case IR_FMAX: return float_from_double(-INFINITY, bits, ROUND_NEAREST_EVEN);
    default: return 0;
    }
}

uint32_t ir_place_private_arrays(const IrShader *shader, uint32_t *offsets)
{
    uint64_t size = 0;
    for (uint32_t i = 0; i < shader->private_sizes.count; i++) {
        bool used = offsets[i];
        offsets[i] = (uint32_t)size;
        size += used ? round_up(shader->private_sizes.items[i], 16) : 0;
    }
    if (size > shader->target->max_private_bytes)
        context_fail(shader->context, LATHE_LIMIT_EXCEEDED,
                     "private arrays take %llu bytes, and the limit is %u",
                     (unsigned long long)size, shader->target->max_private_bytes);
    return (uint32_t)size;
}
