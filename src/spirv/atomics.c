/* Atomics and barriers. The ordering that an atomic asks for becomes fences around it. */
#include "spirv/reader.h"

#include "spirv/expand.h"

enum {
    BOTH_WAYS = SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask,
    ACQUIRES = SpvMemorySemanticsAcquireMask | BOTH_WAYS,
    RELEASES = SpvMemorySemanticsReleaseMask | BOTH_WAYS,
    GLOBAL_MEMORY = SpvMemorySemanticsUniformMemoryMask |
                    SpvMemorySemanticsCrossWorkgroupMemoryMask | SpvMemorySemanticsImageMemoryMask,
};

static IrScope read_scope(Reader *r, unsigned index)
{
    uint64_t scope = spirv_constant(r, index);
    if (scope > SpvScopeQueueFamily)
        spirv_wrong_id(r, index, "a scope of this stage");
    return scope == SpvScopeWorkgroup                                 ? IR_SCOPE_WORKGROUP
           : scope == SpvScopeSubgroup || scope == SpvScopeInvocation ? IR_SCOPE_SUBGROUP
                                                                      : IR_SCOPE_DEVICE;
}

static IrBarrier fence_of(IrScope scope, uint32_t semantics)
{
    return (IrBarrier){.acquire = semantics & ACQUIRES,
                       .release = semantics & RELEASES,
                       .shared = semantics & SpvMemorySemanticsWorkgroupMemoryMask,
                       .global = semantics & GLOBAL_MEMORY,
                       .scope = scope};
}

static void emit_barrier(Reader *r, IrBarrier barrier)
{
    bool orders = (barrier.acquire || barrier.release) && (barrier.shared || barrier.global);
    if (!orders)
        barrier = (IrBarrier){.waits = barrier.waits, .scope = IR_SCOPE_WORKGROUP};
    if (orders || barrier.waits)
        ir_emit(&r->builder, &(IrInstr){.op = IR_BARRIER, .barrier = barrier});
}

void spirv_read_barrier(Reader *r)
{
    bool is_control = spirv_opcode(r) == SpvOpControlBarrier;
    bool waits = is_control && read_scope(r, 1) != IR_SCOPE_SUBGROUP;
    if (waits && r->shader->stage != LATHE_STAGE_COMPUTE)
        spirv_wrong_stage(r, "a barrier of a workgroup");
    IrScope scope = read_scope(r, 1 + is_control);
    uint32_t semantics = spirv_constant(r, 2 + is_control);
    if (!r->vulkan_memory_model) {
        /* Older front ends leave out the ordering, and that barrier() covers shared memory. */
        if (!(semantics & (ACQUIRES | RELEASES)))
            semantics |= BOTH_WAYS;
        if (waits) {
            semantics |= BOTH_WAYS | SpvMemorySemanticsWorkgroupMemoryMask;
            scope =
                semantics & GLOBAL_MEMORY ? max_u32(scope, IR_SCOPE_WORKGROUP) : IR_SCOPE_WORKGROUP;
        }
    }
    IrBarrier barrier = fence_of(scope, semantics);
    barrier.waits = waits;
    emit_barrier(r, barrier);
}

static IrOp atomic_operation(SpvOp opcode)
{
    switch (opcode) {
    case SpvOpAtomicIIncrement ... SpvOpAtomicISub: return IR_IADD;
    case SpvOpAtomicSMin: return IR_IMIN;
    case SpvOpAtomicUMin: return IR_UMIN;
    case SpvOpAtomicSMax: return IR_IMAX;
    case SpvOpAtomicUMax: return IR_UMAX;
    case SpvOpAtomicAnd: return IR_AND;
    case SpvOpAtomicOr: return IR_OR;
    case SpvOpAtomicXor: return IR_XOR;
    case SpvOpAtomicFAddEXT: return IR_FADD;
    case SpvOpAtomicFMinEXT: return IR_FMIN;
    case SpvOpAtomicFMaxEXT: return IR_FMAX;
    default: return IR_MOV;
    }
}

/* `expected` is 0 unless it compares. */
static IrRef emit_atomic(Reader *r, const Pointer *pointer, IrOp operation, IrRef operand,
                         IrRef expected)
{
    if (pointer->space == SPACE_TEXEL) {
        ImageAccess access = *pointer->texel;
        access.image.detail = operation;
        access.operands.at[IR_OPERAND_DATA] = operand;
        access.operands.at[IR_OPERAND_DATA + 1] = expected;
        return spirv_emit_image(r, IR_IMAGE_ATOMIC, &access);
    }
    IrInstr atomic = {.op = expected ? IR_COMPARE_SWAP : IR_ATOMIC,
                      .bits = pointer->type->bits,
                      .components = 1,
                      .source_count = expected ? 4 : 3,
                      .src = {pointer->address, pointer->object, operand, expected},
                      .access = spirv_access(r, pointer, true)};
    atomic.access.atomic = expected ? 0 : operation;
    return ir_emit(&r->builder, &atomic);
}

static IrRef modify(Reader *r, const Pointer *pointer)
{
    IrBuilder *b = &r->builder;
    SpvOp opcode = spirv_opcode(r);
    const Type *type = pointer->type;
    IrOp operation = atomic_operation(opcode);
    if (opcode != SpvOpAtomicExchange)
        spirv_result_type(r, ir_op_is(operation, IR_IS_FLOAT) ? TYPE_FLOAT : TYPE_INT, 0, 1);
    if (opcode == SpvOpAtomicCompareExchange || opcode == SpvOpAtomicCompareExchangeWeak) {
        IrRef replacement = *spirv_value_of(r, 7, type);
        return emit_atomic(r, pointer, operation, replacement, *spirv_value_of(r, 8, type));
    }
    bool counts = opcode == SpvOpAtomicIIncrement || opcode == SpvOpAtomicIDecrement;
    IrRef operand = counts ? ir_constant(b, type->bits, 1) : *spirv_value_of(r, 6, type);
    if (opcode == SpvOpAtomicIDecrement || opcode == SpvOpAtomicISub)
        operand = integer_negate(b, operand);
    return emit_atomic(r, pointer, operation, operand, 0);
}

/* With no `stored`, it loads. */
static IrRef move(Reader *r, Pointer pointer, IrRef stored)
{
    IrRef loaded = 0;
    pointer.access |= IR_ACCESS_VOLATILE | IR_ACCESS_COHERENT;
    if (pointer.space == SPACE_TEXEL) {
        ImageAccess access = *pointer.texel;
        access.image.flags = pointer.access;
        for (unsigned i = 0; i < 4; i++)
            access.operands.at[IR_OPERAND_DATA + i] = stored;
        loaded = spirv_emit_image(r, stored ? IR_IMAGE_STORE : IR_IMAGE_LOAD, &access);
    } else if (stored) {
        spirv_store(r, &pointer, &stored);
    } else {
        spirv_load(r, &pointer, &loaded);
    }
    return loaded;
}

void spirv_read_atomic(Reader *r)
{
    SpvOp opcode = spirv_opcode(r);
    unsigned index = opcode == SpvOpAtomicStore ? 1 : 3;
    Pointer pointer = *spirv_pointer(r, index);
    const Type *type = pointer.type;
    if ((pointer.space > IR_SPACE_SHARED && pointer.space != SPACE_TEXEL) || type->length != 1 ||
        (type->kind != TYPE_INT && type->kind != TYPE_FLOAT))
        spirv_wrong_id(r, index, "a pointer to a number in a buffer, an image or shared memory");
    bool moves = opcode == SpvOpAtomicLoad || opcode == SpvOpAtomicStore;
    if (type->bits < 32 && !moves)
        UNSUPPORTED(r, "atomics of %u bits are not supported", type->bits);
    if (opcode != SpvOpAtomicStore)
        spirv_check_type(r, index, type, spirv_type(r, 1));

    /* The ordering always covers the atomic's own kind of memory. */
    IrScope scope = read_scope(r, index + 1);
    uint32_t semantics = spirv_constant(r, index + 2) |
                         (pointer.space == IR_SPACE_SHARED ? SpvMemorySemanticsWorkgroupMemoryMask
                                                           : SpvMemorySemanticsUniformMemoryMask);
    IrBarrier before = fence_of(scope, semantics);
    IrBarrier after = before;
    before.acquire = after.release = false;

    emit_barrier(r, before);
    if (opcode == SpvOpAtomicStore) {
        move(r, pointer, *spirv_value_of(r, 4, type));
    } else {
        IrRef old = moves ? move(r, pointer, 0) : modify(r, &pointer);
        *spirv_result(r, type) = old;
    }
    emit_barrier(r, after);
}
