/* Memory accesses that take several instructions, or a loop. */
#include "opt/legalise/legalise.h"

enum { MOST_BYTES = 8 * IR_MAX_COMPONENTS };

static bool has_float_atomic(const IrTarget *target, IrAccess access)
{
    bool is_shared = access.space == IR_SPACE_SHARED;
    if (access.atomic == IR_FADD)
        return is_shared ? target->has_shared_atomic_fadd : target->has_atomic_fadd;
    return is_shared || target->has_atomic_fmin;
}

/* The most bytes that one component may have. */
static unsigned widest_unit(const IrTarget *target, IrAccess access)
{
    bool is_free = target->has_unaligned_words && access.space == IR_SPACE_GLOBAL;
    return is_free ? max_u32(access.align, 4) : access.align;
}

bool access_is_legal(const IrTarget *target, const IrInstr *instr)
{
    if (instr->op == IR_ATOMIC && ir_op_is(instr->access.atomic, IR_IS_FLOAT))
        return instr->bits == 32 && has_float_atomic(target, instr->access);
    if (instr->op != IR_LOAD && instr->op != IR_STORE)
        return instr->bits >= 32;
    return (instr->bits >= 32 && instr->access.align >= 4) ||
           (instr->components == 1 && widest_unit(target, instr->access) >= instr->bits / 8U);
}

IrRef lower_global_offset(IrBuilder *b, const IrInstr *instr)
{
    IrInstr access = *instr;
    access.src[0] = ir_op_constant(b, IR_IADD, instr->src[0], instr->access.offset);
    access.access.offset = 0;
    return ir_emit(b, &access);
}

/* ---- Small and misaligned accesses ---- */

/* Pieces of equal size, in the order of memory. */
typedef struct {
    IrRef items[MOST_BYTES];
    unsigned count, bits;
} Pieces;

static void add_pieces(IrBuilder *b, Pieces *pieces, IrRef x)
{
    unsigned bits = ir_bits(b, x);
    for (unsigned at = 0; at < bits; at += pieces->bits) {
        IrRef shifted = !at              ? x
                        : 2 * at == bits ? ir_op1(b, IR_HIGH_HALF, x)
                                         : ir_op_constant(b, IR_USHR, x, at);
        pieces->items[pieces->count++] = ir_resize(b, shifted, pieces->bits, false);
    }
}

/* The widest legal access of what is left from byte `done` on. */
static IrInstr next_part(const IrBuilder *b, const IrInstr *whole, unsigned done)
{
    unsigned left = whole->bits / 8U * whole->components - done;
    IrInstr part = *whole;
    part.access.offset += done;
    part.access.align = 1U << lowest_bit(whole->access.align | done);
    part.bits = 8 * min_u32(min_u32(widest_unit(b->shader->target, part.access), 4),
                            1U << highest_bit(left));
    part.components = part.bits == 32 && part.access.align >= 4 ? min_u32(left / 4, 4) : 1;
    return part;
}

static IrRef load_in_parts(IrBuilder *b, const IrInstr *instr, Pieces *pieces)
{
    while (pieces->count * pieces->bits < instr->bits * instr->components) {
        IrInstr part = next_part(b, instr, pieces->count * pieces->bits / 8);
        IrRef loaded = ir_emit(b, &part);
        for (unsigned i = 0; i < part.components; i++)
            add_pieces(b, pieces, ir_component(b, loaded, i));
    }
    IrRef components[4] = {0};
    unsigned each = instr->bits / pieces->bits;
    for (unsigned i = 0; i < instr->components; i++)
        components[i] = join_all(b, pieces->items + (size_t)i * each, each);
    return ir_vec(b, components, instr->components);
}

static IrRef store_in_parts(IrBuilder *b, const IrInstr *instr, Pieces *pieces)
{
    for (unsigned i = 0; i < instr->components; i++)
        add_pieces(b, pieces, ir_component(b, instr->src[2], i));
    IrRef last = 0;
    for (unsigned next = 0; next < pieces->count;) {
        IrInstr part = next_part(b, instr, next * pieces->bits / 8);
        IrRef components[4];
        unsigned each = part.bits / pieces->bits;
        for (unsigned i = 0; i < part.components; i++, next += each)
            components[i] = join_all(b, pieces->items + next, each);
        part.src[2] = ir_vec(b, components, part.components);
        last = ir_emit(b, &part);
    }
    return last;
}

IrRef lower_small_access(IrBuilder *b, const IrInstr *instr)
{
    Pieces pieces = {.bits =
                         min_u32(instr->bits, 8 * widest_unit(b->shader->target, instr->access))};
    return instr->op == IR_LOAD ? load_in_parts(b, instr, &pieces)
                                : store_in_parts(b, instr, &pieces);
}

/* ---- Loops ---- */

SwapLoop begin_swap_loop(IrBuilder *b, unsigned bits)
{
    SwapLoop loop = {.guess = ir_variable(b, bits, 1)};
    ir_write(b, loop.guess, ir_constant(b, bits, 0));
    loop.label = ir_loop(b, IR_HINT_KEEP);
    ir_carry(b, loop.guess);
    loop.expected = ir_read(b, loop.guess);
    return loop;
}

IrRef end_swap_loop(IrBuilder *b, const SwapLoop *loop, IrRef found)
{
    ir_write(b, loop->guess, found);
    IrRef done = ir_op2(b, IR_IEQ, found, loop->expected);
    /* A helper's swap never happens. */
    if (b->shader->stage == LATHE_STAGE_FRAGMENT)
        done = ir_op2(b, IR_OR, done, ir_op(b, IR_IS_HELPER, 1, 0, 0, 0));
    exit_if(b, done, loop->label);
    ir_end(b);
    ir_forget(b, loop->guess);
    return found;
}

IrRef lower_float_atomic(IrBuilder *b, const IrInstr *instr)
{
    if (instr->bits < 32)
        context_fail(b->shader->context, LATHE_UNSUPPORTED, "%u-bit atomics are not supported",
                     instr->bits);
    SwapLoop loop = begin_swap_loop(b, instr->bits);
    IrInstr swap = *instr;
    swap.op = IR_COMPARE_SWAP;
    swap.source_count = 4;
    swap.src[3] = loop.expected;
    swap.src[2] = ir_op2(b, instr->access.atomic, swap.src[3], instr->src[2]);
    swap.access.atomic = 0;
    return end_swap_loop(b, &loop, ir_emit(b, &swap));
}

IrRef access_each_buffer(IrBuilder *b, IrInstr instr, unsigned slot_source)
{
    IrRef slot = instr.src[slot_source];
    if (ir_is_constant(slot))
        return ir_emit(b, &instr);
    IrLabel loop = ir_loop(b, IR_HINT_KEEP);
    instr.src[slot_source] = ir_op1(b, IR_READ_FIRST, slot);
    ir_if(b, ir_op2(b, IR_IEQ, instr.src[slot_source], slot), 0);
    IrRef result = ir_emit(b, &instr);
    ir_exit(b, loop);
    ir_end(b);
    ir_end(b);
    return result;
}
