/* Builds values: folding, rules and value numbering, in that order. */
#include "ir/builder.h"

#include "base/float.h"
#include "ir/known.h"
#include "ir/rules/rules.h"

static void resize_buckets(IrBuilder *b, uint32_t wanted)
{
    b->bucket_count = 2U << highest_bit(wanted | 32);
    b->buckets = NEW_ZEROED(b->shader->context, uint32_t, b->bucket_count);
    LIST_RESERVE(b->shader->context, b->numbered, b->bucket_count - b->numbered.count);
    for (uint32_t i = 0; i < b->numbered.count; i++) {
        uint32_t *bucket = &b->buckets[b->numbered.items[i].hash & (b->bucket_count - 1)];
        b->numbered.items[i].next = *bucket;
        *bucket = i + 1;
    }
}

void ir_builder_begin(IrBuilder *b, IrShader *shader, uint32_t expected)
{
    *b = (IrBuilder){.shader = shader, .code = shader->spare, .reachable = true};
    shader->spare = (IrCode){0};
    b->code.instrs.count = b->code.long_sources.count = b->code.origins.count = 0;
    b->code.uses = NULL;
    b->code.properties = b->code.sizes = 0;
    LIST_RESERVE(shader->context, b->code.instrs, expected + 16);
    b->code.instrs.items[b->code.instrs.count++] = (IrInstr){.op = IR_NOP};
    resize_buckets(b, expected);
}

/* Origins are filled in afterwards, so that building never has to think of them. */
void ir_set_origin(IrBuilder *b, uint32_t origin)
{
    WordList *origins = &b->code.origins;
    origins->count = min_u32(origins->count, b->code.instrs.count);
    while (origins->count < b->code.instrs.count)
        *LIST_ADD(b->shader->context, *origins) = b->origin;
    b->origin = origin;
}

void ir_builder_finish(IrBuilder *b)
{
    if (b->shader->has_origins)
        ir_set_origin(b, 0);
    b->shader->spare = b->shader->code;
    b->shader->code = b->code;
}

/* The hints that follow from the sources. control.c gives phis their guess at divergence. */
static inline unsigned derive_hints(const IrBuilder *b, const IrInstr *instr, unsigned properties)
{
    if (properties & IR_IS_PER_LANE)
        return IR_DIVERGENT;
    if (!(properties & (IR_IS_PURE | IR_IS_MEMORY)) && instr->op != IR_SHUFFLE)
        return 0;
    const IrInstr *instrs = b->code.instrs.items;
    unsigned hints = instrs[ir_id(instr->src[0])].flags | instrs[ir_id(instr->src[1])].flags |
                     instrs[ir_id(instr->src[2])].flags;
    if (ir_is_constant(instr->src[0] | instr->src[1]) &&
        (instr->op == IR_IADD || instr->op == IR_ISUB || instr->op == IR_OR))
        hints |= IR_HAS_TERM;
    return hints & (properties & IR_IS_PURE ? IR_DIVERGENT | IR_HAS_TERM : IR_DIVERGENT);
}

static void make_room(IrBuilder *b)
{
    IrInstrList *instrs = &b->code.instrs;
    if (instrs->count >= IR_MAX_INSTRUCTIONS)
        context_fail(b->shader->context, LATHE_LIMIT_EXCEEDED,
                     "the shader grows past %d instructions", IR_MAX_INSTRUCTIONS);
    LIST_RESERVE(b->shader->context, *instrs, 1);
}

__attribute__((always_inline)) static inline IrId append(IrBuilder *b, const IrInstr *instr,
                                                         unsigned properties)
{
    IrId id = b->code.instrs.count;
    if (__builtin_expect(id == b->code.instrs.capacity || id == IR_MAX_INSTRUCTIONS, 0))
        make_room(b);
    unsigned flags = instr->flags | derive_hints(b, instr, properties);
    ir_note_kind(&b->code, instr);
    b->code.instrs.count = id + 1;
    IrInstr *added = &b->code.instrs.items[id];
    *added = *instr;
    added->flags = flags;
    if (properties & IR_IS_PURE)
        added->known = ir_compute_known(b, instr);
    return id;
}

IrRef ir_append(IrBuilder *b, const IrInstr *instr)
{
    return ir_ref(append(b, instr, ir_ops[instr->op].properties));
}

/* ---- Value numbering ---- */

static inline uint32_t hash_instr(const IrInstr *instr)
{
    uint64_t low = instr->src[0] | (uint64_t)instr->src[1] << 32;
    uint64_t high = instr->src[2] + (instr->op == IR_LOAD ? instr->access.offset : instr->op);
    uint64_t mixed = (low ^ low >> 25) * 0x9e3779b97f4a7c15 + high * 0xd6e8feb86659fd93;
    return (uint32_t)(mixed >> 40);
}

static IrId *last_write(IrBuilder *b, const IrInstr *access)
{
    return &b->last_write[max_u32(access->access.space, IR_SPACE_GLOBAL)];
}

void ir_hide_loads(IrBuilder *b)
{
    for (unsigned space = IR_SPACE_GLOBAL; space <= IR_SPACE_PRIVATE; space++)
        b->last_write[space] = b->code.instrs.count;
}

/* Unrolled code repeats itself at long range, and holding all of it would take every register. */
static bool is_stale(const IrBuilder *b, const IrNumbered *entry)
{
    const IrInstr *value = &b->code.instrs.items[entry->id];
    return b->code.instrs.count - entry->last_asked > b->shader->target->reuse_distance &&
           value->source_count && value->flags & IR_DIVERGENT;
}

static inline IrRef number_value(IrBuilder *b, const IrInstr *instr, unsigned properties)
{
    if (b->numbered.count == b->bucket_count)
        resize_buckets(b, 2 * b->bucket_count);
    uint32_t hash = hash_instr(instr);
    uint32_t *bucket = &b->buckets[hash & (b->bucket_count - 1)];
    for (uint32_t at = *bucket; at; at = b->numbered.items[at - 1].next) {
        IrNumbered *entry = &b->numbered.items[at - 1];
        IrInstr *older = &b->code.instrs.items[entry->id];
        if (entry->hash == hash && ir_same_value(older, instr)) {
            if (instr->op == IR_LOAD && !instr->access.flags && entry->id < *last_write(b, instr))
                break;
            if (is_stale(b, entry))
                break;
            entry->last_asked = b->code.instrs.count;
            /* The older one now serves both: it is as strict as either, and promises no more. */
            older->flags =
                ((older->flags | instr->flags) & (IR_EXACT | IR_DIVERGENT | IR_HAS_TERM)) |
                (older->flags & instr->flags & IR_NO_WRAP);
            b->shader->switches->fired[SWITCH_VALUE_NUMBERING]++;
            return ir_ref(entry->id);
        }
    }
    IrId id = b->code.instrs.count;
    b->numbered.items[b->numbered.count] = (IrNumbered){id, id, hash, *bucket};
    *bucket = ++b->numbered.count;
    return ir_ref(append(b, instr, properties));
}

void ir_hide_values(IrBuilder *b, uint32_t mark)
{
    while (b->numbered.count > mark) {
        const IrNumbered *entry = &b->numbered.items[--b->numbered.count];
        b->buckets[entry->hash & (b->bucket_count - 1)] = entry->next;
    }
}

/* ---- Values ---- */

/* An earlier derivative serves too: it had at least the same lanes around it. */
static bool is_repeatable(const IrInstr *instr)
{
    if (ir_op_is(instr->op, IR_IS_IMAGE))
        return instr->image.flags == IR_ACCESS_READ_ONLY;
    return instr->op == IR_LOAD ? instr->access.flags <= IR_ACCESS_READ_ONLY
                                : ir_is_derivative(instr->op);
}

IrRef ir_emit_draft(IrBuilder *b, IrInstr *instr)
{
    unsigned properties = ir_ops[instr->op].properties;
    /* Constants have the highest references, so they go second. */
    if (properties & IR_IS_COMMUTES && instr->src[0] > instr->src[1]) {
        IrRef first = instr->src[0];
        instr->src[0] = instr->src[1];
        instr->src[1] = first;
    }
    IrRef simpler = ir_simplify(b, instr);
    if (!simpler && b->lower)
        simpler = b->lower(b, instr);
    if (simpler)
        return simpler;
    bool repeatable = properties & IR_IS_PURE || is_repeatable(instr);
    if (!repeatable && instr->op == IR_STORE && !instr->access.flags)
        *last_write(b, instr) = b->code.instrs.count;
    else if (!repeatable && properties & (IR_IS_MEMORY | IR_IS_EFFECT))
        ir_hide_loads(b);
    return repeatable && !b->shader->switches->off[SWITCH_VALUE_NUMBERING]
               ? number_value(b, instr, properties)
               : ir_append(b, instr);
}

IrRef ir_emit(IrBuilder *b, const IrInstr *instr)
{
    IrInstr copy = *instr;
    return ir_emit_draft(b, &copy);
}

IrRef ir_op(IrBuilder *b, IrOp op, unsigned bits, IrRef x, IrRef y, IrRef z)
{
    IrInstr instr = {.op = op,
                     .bits = bits,
                     .components = 1,
                     .flags = b->flags,
                     .source_count = ir_ops[op].source_count,
                     .src = {x, y, z}};
    return ir_emit_draft(b, &instr);
}

IrRef ir_op3(IrBuilder *b, IrOp op, IrRef x, IrRef y, IrRef z)
{
    unsigned bits = ir_ops[op].result == 'b' ? 1 : 32;
    if (ir_ops[op].result == 'n')
        bits = op == IR_JOIN        ? 2 * ir_bits(b, x)
               : op == IR_HIGH_HALF ? ir_bits(b, x) / 2
               : op == IR_BALLOT    ? max_u32(32, b->shader->target->subgroup_size)
                                    : ir_bits(b, op == IR_SELECT ? y : x);
    return ir_op(b, op, bits, x, y, z);
}

IrRef ir_float(IrBuilder *b, unsigned bits, double value)
{
    return ir_constant(b, bits, float_from_double(value, bits, ROUND_NEAREST_EVEN));
}

IrRef ir_op_constant(IrBuilder *b, IrOp op, IrRef x, uint64_t constant)
{
    unsigned bits = ir_ops[op].sources[1] == 'w' ? 32 : ir_bits(b, x);
    return ir_op2(b, op, x, ir_constant(b, bits, constant));
}

IrRef ir_resize(IrBuilder *b, IrRef x, unsigned bits, bool is_signed)
{
    unsigned from = ir_bits(b, x);
    if (from == bits)
        return x;
    return ir_convert(b, bits < from ? IR_TRUNC : is_signed ? IR_SEXT : IR_ZEXT, bits, x);
}

IrRef ir_vec(IrBuilder *b, const IrRef *scalars, unsigned count)
{
    IrRef swizzled = scalars[0];
    bool one_value = true;
    for (unsigned lane = 1; lane < count; lane++) {
        one_value &= (scalars[lane] ^ scalars[0]) < 4;
        if (!ir_is_constant(scalars[0]))
            swizzled = ir_with_lane(swizzled, lane, scalars[lane] & 15);
    }
    if (one_value)
        return swizzled;
    IrInstr instr = {
        .op = IR_VEC, .bits = ir_bits(b, scalars[0]), .components = count, .source_count = count};
    for (unsigned lane = 0; lane < 4; lane++)
        instr.src[lane] = lane < count ? scalars[lane] : 0;
    return ir_emit_draft(b, &instr);
}
