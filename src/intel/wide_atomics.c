/* Gen12LP has 64-bit atomics only at 64-bit addresses. So one on a buffer finds the buffer's
 * address among the arguments, and checks the bounds itself; one on shared memory takes a lock. */
#include "intel/arguments.h"

#include "ir/known.h"
#include "ir/rewrite.h"

typedef struct {
    IrRewrite r;
    IntelArguments arguments;
    uint32_t lock; /* its address in shared memory */
    bool needs_lock;
} Lowerer;

static bool is_wide_atomic(const IrInstr *instr, IrSpace space)
{
    return (instr->op == IR_ATOMIC || instr->op == IR_COMPARE_SWAP) && instr->bits == 64 &&
           instr->access.space == space;
}

/* ---- Buffers ---- */

static bool may_name(const IrInstr *slot, const IrBinding *binding)
{
    uint32_t first = binding->count ? binding->slot : ir_table_slot(binding->slot);
    uint32_t count = binding->count ? binding->count : 1 << IR_TABLE_SHIFT;
    return binding->kind == LATHE_BINDING_BUFFER && !binding->is_uniform &&
           (slot->op == IR_CONSTANT ? slot->constant - first < count
                                    : ir_known_of(slot).max >= first);
}

static void mark_addressed(IrShader *shader, const IrInstr *atomic)
{
    for (IrBinding *binding = shader->bindings.items; binding <= &LIST_LAST(shader->bindings);
         binding++) {
        if (!may_name(ir_definition(shader, &shader->code, atomic->src[1]), binding))
            continue;
        if (!binding->count)
            context_fail(
                shader->context, LATHE_UNSUPPORTED,
                "on Intel, a 64-bit atomic cannot reach the table of buffers at set %u, binding %u",
                binding->set, binding->binding);
        binding->is_addressed = true;
    }
}

/* The words of a slot's lathe_buffer_argument. */
static IrRef load_argument(Lowerer *l, IrRef slot)
{
    IrBuilder *b = &l->r.b;
    IrRef start = ir_word(b, 0);
    for (uint32_t i = 0; i < b->shader->bindings.count; i++) {
        const IrBinding *binding = &b->shader->bindings.items[i];
        if (!binding->is_addressed)
            continue;
        uint32_t first = l->arguments.resources[binding->slot].offset - l->arguments.push;
        start = ir_select(b, ir_op_constant(b, IR_UGE, slot, binding->slot),
                          ir_word(b, first - binding->slot * IR_SLOT_BYTES), start);
    }
    IrRef place = ir_op2(b, IR_IADD, ir_op_constant(b, IR_IMUL, slot, IR_SLOT_BYTES), start);
    return ir_emit(b, &(IrInstr){IR_LOAD, 32, 3, .source_count = 2, .src = {place, ir_word(b, 0)},
                                 .access = {0, IR_SPACE_PUSH, 16, .flags = IR_ACCESS_READ_ONLY}});
}

static IrRef update_by_address(Lowerer *l, IrInstr atomic)
{
    IrBuilder *b = &l->r.b;
    IrRef argument = load_argument(l, atomic.src[1]);
    IrRef offset = ir_op_constant(b, IR_IADD, atomic.src[0], atomic.access.offset);
    IrRef base = ir_op2(b, IR_JOIN, ir_component(b, argument, 0), ir_component(b, argument, 1));
    IrRef is_inside =
        ir_op2(b, IR_ULT, ir_op_constant(b, IR_OR, offset, 7), ir_component(b, argument, 2));
    IrVariable result = ir_variable(b, 64, 1);
    ir_write(b, result, ir_constant(b, 64, 0));
    ir_if(b, is_inside, 0);
    atomic.src[0] = ir_op2(b, IR_IADD, base, ir_resize(b, offset, 64, false));
    atomic.src[1] = ir_word(b, 0);
    atomic.access.space = IR_SPACE_GLOBAL;
    atomic.access.offset = 0;
    ir_write(b, result, ir_emit(b, &atomic));
    ir_end(b);
    IrRef found = ir_read(b, result);
    ir_forget(b, result);
    return found;
}

/* ---- Shared memory ---- */

static IrRef access_lock(Lowerer *l, IrOp op, uint32_t value)
{
    IrBuilder *b = &l->r.b;
    return ir_emit(b, &(IrInstr){op, 32, 1, .source_count = 3,
                                 .src = {ir_word(b, l->lock), ir_word(b, 0), ir_word(b, value)},
                                 .access = {0, IR_SPACE_SHARED, 4, IR_ACCESS_VOLATILE,
                                            op == IR_ATOMIC ? IR_MOV : 0}});
}

static void order_shared(IrBuilder *b, bool waits)
{
    ir_emit(b, &(IrInstr){IR_BARRIER, .barrier = {waits, true, true, .shared = true,
                                                  .scope = IR_SCOPE_WORKGROUP}});
}

static IrRef update_unguarded(IrBuilder *b, const IrInstr *atomic)
{
    if (atomic->op <= IR_STORE)
        return ir_emit(b, atomic);
    IrInstr access = {IR_LOAD,
                      64,
                      1,
                      .source_count = 2,
                      .src = {atomic->src[0], atomic->src[1]},
                      .access = atomic->access};
    access.access.flags |= IR_ACCESS_VOLATILE;
    access.access.atomic = 0;
    IrRef old = ir_emit(b, &access);
    access.op = IR_STORE;
    access.source_count = 3;
    access.src[2] = atomic->op == IR_COMPARE_SWAP
                        ? ir_select(b, ir_op2(b, IR_IEQ, old, atomic->src[3]), atomic->src[2], old)
                    : atomic->access.atomic == IR_MOV
                        ? atomic->src[2]
                        : ir_op2(b, atomic->access.atomic, old, atomic->src[2]);
    ir_emit(b, &access);
    return old;
}

/* The winner frees the lock in the same turn of the loop, or the rest of its thread would spin. */
static IrRef update_under_lock(Lowerer *l, const IrInstr *atomic)
{
    IrBuilder *b = &l->r.b;
    IrLabel loop = ir_loop(b, IR_HINT_KEEP);
    ir_if(b, ir_op_constant(b, IR_IEQ, access_lock(l, IR_ATOMIC, 1), 0), 0);
    IrRef old = update_unguarded(b, atomic);
    order_shared(b, false);
    access_lock(l, IR_STORE, 0);
    ir_exit(b, loop);
    ir_end(b);
    ir_end(b);
    return old;
}

/* ---- The pass ---- */

static IrRef visit(IrRewrite *r, IrId id)
{
    Lowerer *l = (Lowerer *)r;
    const IrInstr *old = ir_old(r, id);
    if (is_wide_atomic(old, IR_SPACE_BUFFER))
        return update_by_address(l, ir_rewrite_instr(r, id));
    /* An atomic load or store is a volatile one. */
    bool is_locked = l->needs_lock && ir_op_is(old->op, IR_IS_MEMORY) && old->bits == 64 &&
                     old->access.space == IR_SPACE_SHARED &&
                     (old->op > IR_STORE || old->access.flags & IR_ACCESS_VOLATILE);
    if (!is_locked)
        return ir_rewrite_copy(r, id);
    IrInstr instr = ir_rewrite_instr(r, id);
    return update_under_lock(l, &instr);
}

static void add_lock(Lowerer *l, IrShader *shader)
{
    l->lock = round_up(shader->shared_bytes, 4);
    shader->shared_bytes = l->lock + 4;
    if (shader->shared_bytes > shader->target->max_shared_bytes)
        context_fail(shader->context, LATHE_LIMIT_EXCEEDED,
                     "64-bit atomics need 4 bytes of shared memory, and all %u are taken",
                     shader->target->max_shared_bytes);
    access_lock(l, IR_STORE, 0);
    order_shared(&l->r.b, true);
}

void intel_lower_wide_atomics(IrShader *shader)
{
    bool any = false, needs_lock = false;
    for (IrId id = 1; id < shader->code.instrs.count; id++) {
        const IrInstr *instr = &shader->code.instrs.items[id];
        if (instr->bits != 64)
            continue;
        if (is_wide_atomic(instr, IR_SPACE_BUFFER)) {
            mark_addressed(shader, instr);
            any = true;
        }
        needs_lock |= is_wide_atomic(instr, IR_SPACE_SHARED);
    }
    if (!any && !needs_lock)
        return;
    Lowerer l = {.arguments = intel_lay_out_arguments(shader), .needs_lock = needs_lock};
    ir_rewrite_begin(&l.r, shader);
    l.r.visit = visit;
    if (needs_lock)
        add_lock(&l, shader);
    ir_rewrite_run(&l.r);
}
