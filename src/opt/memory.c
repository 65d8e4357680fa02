/* Merges, shrinks, forwards and drops loads and stores, as memory_plan.c decides. */
#include "opt/opt.h"

#include "ir/rewrite.h"
#include "ir/uses.h"
#include "opt/memory_plan.h"

typedef struct {
    IrRewrite r;
    MemoryPlan plan;
} MemoryPass;

/* The `bits` at a byte position of a vector. */
static IrRef extract(IrBuilder *b, IrRef vector, unsigned position, unsigned bits)
{
    unsigned unit = ir_bits(b, vector);
    if (bits > unit)
        return ir_op2(b, IR_JOIN, extract(b, vector, position, bits / 2),
                      extract(b, vector, position + bits / 16, bits / 2));
    IrRef whole = ir_component(b, vector, position * 8 / unit);
    unsigned shift = position * 8 % unit;
    if (shift && 2 * bits == unit)
        return ir_op1(b, IR_HIGH_HALF, whole);
    return ir_resize(b, shift ? ir_op_constant(b, IR_USHR, whole, shift) : whole, bits, false);
}

/* A store out of bounds did nothing, and the load reads zero. */
static IrRef if_in_bounds(IrBuilder *b, const IrInstr *store, unsigned position, IrRef value)
{
    uint32_t last_byte = store->access.offset + (position | (store->bits / 8 - 1));
    IrRef inside = ir_op2(b, IR_ULT, ir_op_constant(b, IR_IADD, store->src[0], last_byte),
                          ir_op1(b, IR_BUFFER_SIZE, store->src[1]));
    return ir_op3(b, IR_SELECT, inside, value, ir_constant(b, ir_bits(b, value), 0));
}

/* Gives an old load's value from a wider vector: a new load, or else what `store` wrote. */
static IrRef read_from(MemoryPass *m, IrId id, IrRef vector, const IrInstr *store)
{
    IrBuilder *b = &m->r.b;
    const IrInstr *load = ir_old(&m->r, id);
    const MemoryStep *step = &m->plan.steps[id];
    IrRef lanes[4];
    for (unsigned lane = 0; lane < load->components; lane++) {
        unsigned position = step->position + lane * load->bits / 8;
        bool used = step->used >> lane & 1;
        lanes[lane] =
            used ? extract(b, vector, position, load->bits) : ir_pool_undef(b->shader, load->bits);
        if (used && store && store->access.space == IR_SPACE_BUFFER &&
            !b->shader->unchecked_buffers)
            lanes[lane] = if_in_bounds(b, store, position, lanes[lane]);
    }
    return ir_vec(b, lanes, load->components);
}

static void shape_as(IrInstr *access, const MemoryChunk *chunk)
{
    access->access.align = chunk->align;
    access->bits = chunk->bits;
    access->components = chunk->components;
}

/* The leader's access, moved and resized to be the whole chunk's. */
static IrInstr access_of(MemoryPass *m, const MemoryChunk *chunk)
{
    IrInstr instr = ir_rewrite_instr(&m->r, chunk->leader);
    int64_t offset = (int64_t)instr.access.offset - m->plan.steps[chunk->leader].position;
    if (offset < 0 || offset > UINT32_MAX) {
        instr.src[0] = ir_op_constant(&m->r.b, IR_IADD, instr.src[0], offset);
        offset = 0;
    }
    instr.access.offset = offset;
    shape_as(&instr, chunk);
    return instr;
}

/* Joins the parts, listed by the byte at which each starts, that make `bits` from `parts[0]`. */
static IrRef assemble(IrBuilder *b, const IrRef *parts, unsigned bits)
{
    if (ir_bits(b, parts[0]) == bits)
        return parts[0];
    return ir_op2(b, IR_JOIN, assemble(b, parts, bits / 2),
                  assemble(b, parts + bits / 16, bits / 2));
}

static void store_chunk(MemoryPass *m, const MemoryChunk *chunk)
{
    IrBuilder *b = &m->r.b;
    IrRef parts[16] = {0};
    for (IrId id = chunk->first_member; id; id = m->plan.steps[id].next_member) {
        const IrInstr *store = ir_old(&m->r, id);
        IrRef value = ir_rewrite_source(&m->r, store->src[2], store->components);
        unsigned bits = min_u32(store->bits, 32);
        for (unsigned at = 0; at < store->components * store->bits / 8; at += bits / 8)
            parts[m->plan.steps[id].position + at] = extract(b, value, at, bits);
    }
    IrRef words[4];
    for (size_t i = 0; i < chunk->components; i++)
        words[i] = assemble(b, parts + 4 * i, 32);
    IrInstr store = access_of(m, chunk);
    store.src[2] = ir_vec(b, words, chunk->components);
    ir_emit(b, &store);
}

static IrRef visit(IrRewrite *r, IrId id)
{
    MemoryPass *m = (MemoryPass *)r;
    const MemoryStep *step = &m->plan.steps[id];
    if (step->fate == MEMORY_KEPT)
        return ir_rewrite_copy(r, id);
    if (step->fate == MEMORY_DEAD)
        return 0;
    if (step->fate == MEMORY_FORWARDED) {
        IrInstr store = ir_rewrite_instr(r, step->source);
        return read_from(m, id, store.src[2], &store);
    }
    MemoryChunk *chunk = &m->plan.chunks.items[step->source];
    if (ir_old(r, id)->op == IR_STORE) {
        if (id == chunk->leader)
            store_chunk(m, chunk);
        return 0;
    }
    if (id == chunk->leader) {
        IrInstr load = access_of(m, chunk);
        chunk->value = ir_emit(&r->b, &load);
    }
    return read_from(m, id, chunk->value, NULL);
}

/* ---- Without a rewrite, where loads of words only become wider ---- */

static IrRef within_chunk(const MemoryPlan *plan, IrRef old, unsigned components)
{
    const MemoryStep *step = &plan->steps[ir_id(old)];
    int first = step->position / 4;
    IrRef ref = ir_ref(plan->chunks.items[step->source].leader) | ((old & 15) + first);
    for (unsigned lane = 1; lane < components; lane++)
        ref = ir_with_lane(ref, lane, ir_swizzle(old, lane) + first);
    return ref;
}

static void widen_in_place(IrShader *shader, const MemoryPlan *plan)
{
    IrCode *code = &shader->code;
    const MemoryStep *steps = plan->steps;
    bool frees_addresses = false;
    for (IrId id = 1; id < code->instrs.count; id++) {
        IrInstr *instr = &code->instrs.items[id];
        if (!code->uses[id] && !ir_has_control(code))
            *instr = (IrInstr){.op = IR_NOP};
        IrRef *sources = (IrRef *)ir_sources(code, instr);
        for (uint32_t i = 0, count = instr->source_count; i < count; i++) {
            if (steps[ir_id(sources[i])].fate == MEMORY_KEPT)
                continue;
            /* What is dead may read a component that is no longer loaded. */
            sources[i] = !code->uses[id] ? ir_pool_undef(shader, 32)
                         : ir_is_scalar(instr)
                             ? within_chunk(plan, sources[i], 1)
                             : within_chunk(plan, sources[i], ir_source_components(instr, i));
        }
        if (steps[id].fate == MEMORY_KEPT)
            continue;
        const MemoryChunk *chunk = &plan->chunks.items[steps[id].source];
        if (id == chunk->leader) {
            instr->access.offset -= steps[id].position;
            shape_as(instr, chunk);
            continue;
        }
        frees_addresses |= !ir_is_constant(instr->src[0] & instr->src[1]);
        code->uses[chunk->leader] += code->uses[id];
        code->uses[id] = 0;
        *instr = (IrInstr){.op = IR_NOP};
    }
    code->uses = frees_addresses ? NULL : code->uses;
}

/* ---- The whole ---- */

static PushedBuffers find_pushed_buffers(IrShader *shader)
{
    PushedBuffers pushed = {0};
    unsigned count = 0;
    bool pushes = shader->target->pushed_buffer_bytes && shader->stage != LATHE_STAGE_COMPUTE;
    for (uint32_t i = 0; pushes && i < shader->bindings.count; i++) {
        const IrBinding *binding = &shader->bindings.items[i];
        if (!binding->is_uniform)
            continue;
        if (binding->count != 1 || count == COUNT_OF(pushed.slots))
            return (PushedBuffers){0};
        pushed.slots[count++] = ir_pool_constant(shader, 32, binding->slot);
    }
    return pushed;
}

/* Whether a vector is loaded, or some straight-line code reaches one kind of memory twice. */
static bool may_gain(const IrShader *shader, PushedBuffers pushed)
{
    const IrInstrList *instrs = &shader->code.instrs;
    unsigned spaces = 0;
    for (IrId id = 1; id < instrs->count; id++) {
        const IrInstr *instr = &instrs->items[id];
        if (ir_op_is(instr->op, IR_IS_CONTROL))
            spaces = 0;
        if (!opt_reaches_memory(shader, pushed, instr))
            continue;
        unsigned kind =
            1U << (2 * instr->access.space + (instr->access.flags & IR_ACCESS_READ_ONLY));
        if (instr->components > 1 || spaces & kind)
            return true;
        spaces |= kind;
    }
    return false;
}

void opt_memory(IrShader *shader)
{
    PushedBuffers pushed = find_pushed_buffers(shader);
    if (shader->switches->off[SWITCH_MEMORY] || !(shader->code.properties & IR_IS_MEMORY) ||
        !may_gain(shader, pushed))
        return;
    MemoryPass m;
    uint32_t *uses = ir_count_uses(shader);
    m.plan = opt_plan_memory(shader, uses, pushed);
    if (!m.plan.changes)
        return;
    shader->switches->fired[SWITCH_MEMORY] += m.plan.changes;
    if (!m.plan.builds_values && !shader->wants_sweep) {
        widen_in_place(shader, &m.plan);
        return;
    }
    ir_rewrite_begin(&m.r, shader);
    m.r.visit = visit;
    ir_rewrite_run(&m.r);
}
